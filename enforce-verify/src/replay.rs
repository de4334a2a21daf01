//! Runs that have been replayed on the plain meaning of the model. Only these are shown, whichever engine found them.

use crate::engine::{Run, Via};
use crate::finding::ShownStep;
use crate::finite::System;
use crate::model::{Domain, Expr, Halt, Model, Post};
use enforce_compiler::plan::duration_text;

const SHOWN_MESSAGES: usize = 16;

/// One state of a run, and how the run came to it.
pub struct Moment {
    pub cause: Cause,
    pub values: Vec<i64>,
    /// What each lossy channel holds, in words.
    queues: Vec<String>,
    pub nanos: u64,
    /// The state of the observer, if there is one.
    pub observer: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Step(Via),
    Wait(u64),
    /// This channel loses its first messages.
    Loss(usize),
}

/// Each way to extend one gives nothing if the model cannot go on so.
pub struct Replayed<'m> {
    model: &'m Model,
    unit: u64,
    post: Post,
    pub moments: Vec<Moment>,
    /// The moment after which the steps repeat for ever.
    pub returns_to: Option<usize>,
    /// Whether it is known to have no next step.
    pub is_stuck: bool,
    /// The fault that comes next, and its transition.
    pub next_fault: Option<(usize, usize)>,
}

impl<'m> Replayed<'m> {
    pub fn start(model: &'m Model, values: Vec<i64>) -> Option<Self> {
        let starts = model.variables.iter().zip(&values).all(|(variable, &value)| {
            let interval = variable.domain.interval();
            variable.initial.is_none_or(|first| first == value)
                && (interval.least..=interval.most).contains(&value.into())
        });
        let (unit, post) =
            (model.time_unit(), Post { queues: vec![[].into(); model.channels.len()], ..Post::default() });
        let mut run =
            Replayed { model, unit, post, moments: Vec::new(), returns_to: None, is_stuck: false, next_fault: None };
        run.push(Cause::Step(Via::Start), values, 0);
        (starts && run.ends_in(&model.initially)).then_some(run)
    }

    /// A run that a finite engine has found.
    pub fn of(model: &'m Model, found: Run) -> Self {
        let replay = || {
            let mut run = Replayed::start(model, found.steps[0].state.clone())?;
            for step in found.steps {
                match step.via {
                    Via::Start => {}
                    Via::Stutter => run.stop().and_then(|()| run.stutter())?,
                    Via::Transition(transition) => run.take(transition, Vec::new())?,
                }
                (run.last().cause == Cause::Step(step.via) && run.last().values == step.state).then_some(())?;
                run.moments.last_mut()?.observer = step.observer;
            }
            _ = run.stop();
            let faults =
                model.outcomes(&run.last().values).enumerate().find_map(|(transition, outcome)| match outcome {
                    Some(Err(Halt::Fault(fault))) => Some((fault, transition)),
                    _ => None,
                });
            let closes = |at: usize| at + 1 < run.moments.len() && run.moments[at].values == run.last().values;
            found.returns_to.is_none_or(closes).then_some(Replayed {
                returns_to: found.returns_to,
                next_fault: faults,
                ..run
            })
        };
        replay().expect("an engine finds only runs that the model has")
    }

    fn push(&mut self, cause: Cause, values: Vec<i64>, elapsed: u64) {
        let lossy = self.model.channels.iter().zip(&self.post.queues).filter(|(channel, _)| channel.is_lossy);
        let queues = lossy.map(|(channel, queue)| {
            let messages: Vec<_> = queue.iter().take(SHOWN_MESSAGES).map(|one| channel.show(one)).collect();
            format!("[{}{}]", messages.join(", "), if queue.len() > SHOWN_MESSAGES { ", …" } else { "" })
        });
        let (nanos, observer) = self.moments.last().map_or((0, 0), |last| (last.nanos, last.observer));
        self.moments.push(Moment {
            cause,
            values,
            queues: queues.collect(),
            nanos: nanos.saturating_add(elapsed),
            observer,
        });
    }

    /// Takes a transition, which receives these messages from these lossy channels.
    pub fn take(&mut self, transition: usize, arriving: Vec<(usize, Vec<i64>)>) -> Option<()> {
        if let Some((channel, message)) = arriving.first() {
            self.lose(*channel, self.post.queues[*channel].iter().position(|one| one == message).unwrap_or(0));
        }
        self.post.arriving = arriving.into_iter().map(|(_, message)| message).collect();
        let (own, before) = (&self.model.transitions[transition], &self.moments.last()?.values);
        own.fields.iter().try_for_each(|field| field.value.checked(before).map(drop))?;
        match self.model.take(transition, before, &mut self.post)? {
            Ok(values) => self.push(Cause::Step(Via::Transition(transition)), values, own.duration),
            Err(Halt::Fault(fault)) => self.next_fault = Some((fault, transition)),
            Err(Halt::Blocked) => return None,
        }
        Some(())
    }

    pub fn wait(&mut self, nanos: u64) -> Option<()> {
        let mut values = self.last().values.clone();
        for (value, _) in values.iter_mut().zip(&self.model.variables).filter(|(_, one)| one.domain == Domain::Clock) {
            *value = value.checked_add_unsigned(nanos)?;
        }
        if nanos > 0 {
            self.push(Cause::Wait(nanos), values, nanos);
        }
        self.ends_in(&self.model.stays).then_some(())
    }

    fn lose(&mut self, channel: usize, count: usize) {
        if count > 0 {
            self.post.queues[channel].drain(..count);
            self.push(Cause::Loss(channel), self.last().values.clone(), 0);
        }
    }

    /// Loses every message, after which there must be no step.
    pub fn stop(&mut self) -> Option<()> {
        (0..self.post.queues.len()).for_each(|channel| self.lose(channel, self.post.queues[channel].len()));
        self.is_stuck =
            self.is_stuck || self.model.outcomes(&self.last().values).all(|one| one == Some(Err(Halt::Blocked)));
        self.is_stuck.then_some(())
    }

    /// Repeats the last state, in which it has stopped.
    pub fn stutter(&mut self) -> Option<()> {
        self.is_stuck.then(|| self.push(Cause::Step(Via::Stutter), self.last().values.clone(), self.unit))
    }

    /// Leaves only its first moments, which are no lasso.
    pub fn cut(&mut self, length: usize) {
        self.is_stuck &= self.moments.iter().skip(length).all(|later| later.cause == Cause::Step(Via::Stutter));
        self.moments.truncate(length);
        self.returns_to = None;
    }

    pub fn last(&self) -> &Moment {
        &self.moments[self.moments.len() - 1]
    }

    /// Whether these hold in its last state.
    pub fn ends_in(&self, conditions: &[Expr]) -> bool {
        conditions.iter().all(|condition| condition.holds(&self.last().values))
    }

    /// The fault of its last state, or else the next one, with its transition.
    pub fn fault(&self) -> Option<(usize, Option<usize>)> {
        let own = self.model.assertions.iter().find(|(needed, _)| needed.checked(&self.last().values) == Some(0));
        own.map(|(_, fault)| (*fault, None)).or(self.next_fault.map(|(fault, transition)| (fault, Some(transition))))
    }

    /// Each step of the model from the moment `first` on, with the moments before and after it.
    pub fn steps(&self, first: usize) -> impl Iterator<Item = (Via, [&Moment; 2])> {
        self.moments.iter().enumerate().skip(first).filter_map(|(at, after)| match after.cause {
            Cause::Step(via) => Some((via, [&self.moments[at.saturating_sub(1)], after])),
            _ => None,
        })
    }

    /// The run in the model's own words.
    pub fn show(&self, system: &System) -> Vec<ShownStep> {
        let (model, mut shown, mut steps) = (self.model, Vec::new(), Vec::new());
        let is_timed = model.has_clocks() || self.unit > 0;
        for (at, moment) in self.moments.iter().enumerate() {
            let named = |event: String| ShownStep { event, ..ShownStep::default() };
            let name = match moment.cause {
                Cause::Step(Via::Transition(number)) => model.name_step(number, &self.moments[at - 1].values),
                Cause::Step(Via::Start) => named("start".into()),
                Cause::Step(Via::Stutter) => break,
                Cause::Wait(nanos) => named(format!("wait {}", duration_text(nanos.into()))),
                Cause::Loss(channel) => {
                    ShownStep { actors: vec![model.channels[channel].name.clone()], ..named("loses".into()) }
                }
            };
            let lossy = model.channels.iter().filter(|channel| channel.is_lossy).map(|channel| channel.name.clone());
            let mut values = system.values(&moment.values);
            values.extend(lossy.zip(moment.queues.iter().cloned()));
            let changes = values.iter().enumerate().filter(|(at, value)| shown.get(*at) != Some(*value));
            let changes = changes.map(|(_, value)| value.clone()).collect();
            steps.push(ShownStep { time: is_timed.then_some(moment.nanos), changes, ..name });
            shown = values;
        }
        steps
    }
}

impl Model {
    pub(crate) fn name_step(&self, transition: usize, before: &[i64]) -> ShownStep {
        let transition = &self.transitions[transition];
        let fields = transition.fields.iter().filter(|field| !field.is_implied);
        let fields: Vec<_> =
            fields.map(|field| format!("{} = {}", field.name, field.domain.show(field.value.value(before)))).collect();
        let label = if transition.event.is_empty() { "_" } else { &transition.event };
        let event = if fields.is_empty() { label.into() } else { format!("{label}({})", fields.join(", ")) };
        let actors = transition.actors.iter().map(|&actor| self.processes[actor].name.clone()).collect();
        ShownStep { actors, event, ..ShownStep::default() }
    }
}
