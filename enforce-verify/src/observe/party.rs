//! An automaton on infinite runs for one way in which a property can fail, or for its holding.
//!
//! A run can have finitely many of the property's events. Its trace then ends, and is judged as a complete one.

use super::subject::Reading;
use super::{Binding, Row, Slice, Subject, product};
use crate::engine::{Decided, Marks, Stop, first_marks};
use enforce_compiler::runs::{Buchi, Claims, Likeness, Promise};
use enforce_runtime::{Cause, Logic, Mode, Time};

#[derive(Clone, Copy)]
pub enum Aim {
    /// A monitor reports a violation.
    Violation,
    /// The trace ends pending, or a requirement that is no formula is pending from some point on.
    Unfinished,
    /// The trace is infinite, and breaks this promise.
    Breach(Promise),
    /// None of those.
    Holds,
    /// The same, of a trace that ends.
    HoldsAtTheEnd,
}

pub struct Party<'p> {
    subject: &'p Subject<'p>,
    aim: Aim,
    /// The requirements that it is about.
    requirements: Vec<usize>,
    /// Those of them that must be accepted again and again.
    languages: Vec<usize>,
    /// It picks one at the start.
    bindings: Vec<Binding>,
    automata: Vec<Buchi>,
    has_instance: bool,
    /// Whether a model's trace was seen that would fail for staying as it is. If none was, nothing is unfinished.
    pub saw_pending: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    Running,
    /// It has guessed that the trace ends here, with this requirement pending if there is one.
    Ended(Option<usize>),
    /// It has guessed that this requirement stays pending.
    Stuck(usize),
    Violated(usize, Cause),
}

/// The state of a party.
#[derive(Clone)]
pub struct Standpoint {
    binding: usize,
    phase: Phase,
    /// In a party that has no instance, it only says whether the trace has begun.
    slice: Slice,
    claims: Vec<Claims>,
    /// When the trace had its last step.
    last: Option<Time>,
}

/// What of a standpoint is not in a [`Likeness`].
#[derive(PartialEq, Eq, Hash)]
pub struct Outline(usize, Phase, Vec<Claims>);

type Moves = Vec<(Standpoint, Marks)>;

impl<'p> Party<'p> {
    /// Steps come at multiples of `unit` nanoseconds.
    pub fn new(
        subject: &'p Subject<'p>,
        aim: Aim,
        requirements: Vec<usize>,
        bindings: Vec<Binding>,
        unit: u64,
    ) -> Decided<Self> {
        let is_holding = matches!(aim, Aim::Holds);
        let promises = match aim {
            Aim::Breach(promise) => vec![promise],
            _ => subject
                .runs
                .promises
                .iter()
                .copied()
                .filter(|one| is_holding && requirements.contains(&one.requirement))
                .collect(),
        };
        let automaton = |promise| Buchi::new(subject.runs, promise, is_holding, unit).ok_or_else(|| too_large(subject));
        let automata = promises.into_iter().map(automaton).collect::<Decided<Vec<_>>>()?;
        let has_instance = !matches!(aim, Aim::Breach(_)) || automata.iter().any(Buchi::reads_memory);
        let languages =
            requirements.iter().copied().filter(|&one| is_holding && !subject.runs.is_formula(one)).collect();
        Ok(Party { subject, aim, requirements, languages, bindings, automata, has_instance, saw_pending: false })
    }

    fn conditions(&self) -> usize {
        self.automata.iter().map(Buchi::marks).sum::<usize>() + self.languages.len()
    }

    pub fn marks(&self) -> usize {
        self.conditions().max(1)
    }

    pub fn is_timed(&self) -> bool {
        self.subject.plan.is_timed()
    }

    pub fn starts(&self) -> Vec<Standpoint> {
        let (slice, claims) = (self.subject.first_slice(), Vec::from_iter(self.automata.iter().map(Buchi::start)));
        let start = |binding| Standpoint {
            binding,
            phase: Phase::Running,
            slice: slice.clone(),
            claims: claims.clone(),
            last: None,
        };
        (0..self.bindings.len()).map(start).collect()
    }

    /// Where it can be at `now`, after the row if there is one, with the marks on the way.
    pub fn step(&mut self, from: &Standpoint, row: Option<&Row>, now: Time) -> Decided<Moves> {
        let (subject, all) = (self.subject, first_marks(self.marks()));
        let has_begun = from.slice.0.is_some() || matches!(from.phase, Phase::Ended(_));
        let (reading, mut next) = (subject.read_for(row, &self.bindings[from.binding], has_begun), from.clone());
        match from.phase {
            Phase::Ended(_) if reading.is_some() => return Ok(Vec::new()),
            Phase::Ended(_) | Phase::Violated(..) => return Ok(vec![(next, all)]),
            _ if self.has_instance => {
                let failed = subject.advance(&mut next.slice, reading.as_ref(), now, Mode::Observe)?;
                if let Some((requirement, cause)) = failed.into_iter().find(|(one, _)| self.requirements.contains(one))
                {
                    let is_wanted = matches!(self.aim, Aim::Violation);
                    return Ok(Vec::from_iter(
                        is_wanted.then(|| (from.closed(Phase::Violated(requirement, cause)), all)),
                    ));
                }
            }
            _ if reading.is_some() && !has_begun => next.slice = Slice(Some((&subject.interpreter).initial(now))),
            _ => {}
        }
        let pending: Vec<_> =
            self.requirements.iter().copied().filter(|&one| subject.is_pending(&next.slice, one, now)).collect();
        if let Phase::Stuck(requirement) = from.phase {
            return Ok(Vec::from_iter(pending.contains(&requirement).then_some((next, all))));
        }
        self.saw_pending |= pending.iter().any(|&one| subject.plan.has_events() || !subject.runs.is_formula(one));
        let guesses = self.guesses(&next, &pending).into_iter().map(|guess| (guess, 0));
        let moves = match (reading, self.aim) {
            (Some(reading), Aim::Holds | Aim::Breach(_)) => self.follow([from, &next], &reading, &pending, now)?,
            // A trace that never begins is not judged.
            (_, Aim::Holds | Aim::HoldsAtTheEnd) if next.slice.0.is_none() => vec![(next, all)],
            _ => vec![(next, 0)],
        };
        Ok(moves.into_iter().chain(guesses).collect())
    }

    /// What it can guess of the rest of the trace, where these requirements are pending.
    fn guesses(&self, here: &Standpoint, pending: &[usize]) -> Vec<Standpoint> {
        let stays_pending = |&requirement: &usize| match self.subject.runs.is_formula(requirement) {
            true => here.closed(Phase::Ended(Some(requirement))),
            false => Standpoint { phase: Phase::Stuck(requirement), ..here.clone() },
        };
        match self.aim {
            Aim::Unfinished => pending.iter().map(stays_pending).collect(),
            Aim::Holds | Aim::HoldsAtTheEnd if pending.is_empty() && here.slice.0.is_some() => {
                vec![here.closed(Phase::Ended(None))]
            }
            _ => Vec::new(),
        }
    }

    /// Moves the Büchi automata by a step that has taken the instance from one standpoint to the next.
    fn follow(
        &mut self,
        [from, next]: [&Standpoint; 2],
        reading: &Reading,
        pending: &[usize],
        now: Time,
    ) -> Decided<Moves> {
        let (subject, fresh) = (self.subject, (&self.subject.interpreter).initial(now));
        let step = (reading.event, from.last.map_or(0, |last| now.since(last)));
        let answer = subject.interpreter.answers_at(from.slice.0.as_ref().unwrap_or(&fresh), reading.step(), now);
        let each = self
            .automata
            .iter_mut()
            .zip(&from.claims)
            .map(|(automaton, &claims)| automaton.step(claims, step, &answer));
        let each = each.collect::<Option<Vec<_>>>().ok_or_else(|| too_large(subject))?;
        let accepted = self.languages.iter().fold(0, |marks, one| marks << 1 | Marks::from(!pending.contains(one)));
        let joined = |way: Vec<(Claims, Marks)>| {
            let marks = way.iter().zip(&self.automata).fold(accepted, |all, ((_, own), one)| all << one.marks() | own);
            let claims = way.into_iter().map(|(claims, _)| claims).collect();
            (Standpoint { claims, last: Some(now), ..next.clone() }, marks | Marks::from(self.conditions() == 0))
        };
        Ok(product(each).into_iter().map(joined).collect())
    }

    pub fn describe(&self, standpoint: &Standpoint, now: Time, out: &mut Likeness) -> Outline {
        match self.has_instance {
            true => self.subject.describe(&standpoint.slice, now, out),
            false => out.words.push(standpoint.slice.0.is_some().into()),
        }
        let horizon = standpoint.last.and(self.automata.iter().filter_map(Buchi::horizon).max());
        out.add_age(standpoint.last.unwrap_or(now), now, horizon);
        Outline(standpoint.binding, standpoint.phase, standpoint.claims.clone())
    }

    /// The requirement that a run which ends in `standpoint` fails, and how, in words.
    pub fn explain(&self, standpoint: &Standpoint) -> Option<(usize, String)> {
        let (requirement, how) = match (standpoint.phase, self.aim) {
            (Phase::Violated(requirement, Cause::Deadline), _) => (requirement, "misses a deadline"),
            (Phase::Violated(requirement, Cause::Overflow), _) => (requirement, "overflows"),
            (Phase::Violated(requirement, Cause::DivisionByZero), _) => (requirement, "divides by zero"),
            (Phase::Violated(requirement, _), _) => (requirement, "is violated"),
            (Phase::Ended(Some(requirement)) | Phase::Stuck(requirement), _) => (requirement, "stays pending"),
            (_, Aim::Breach(promise)) => (promise.requirement, "is false"),
            _ => return None,
        };
        Some((requirement, format!("{how}{}", self.subject.describe_binding(&self.bindings[standpoint.binding]))))
    }
}

impl Standpoint {
    pub fn is_violated(&self) -> bool {
        matches!(self.phase, Phase::Violated(..))
    }

    /// The same binding, in a phase that needs no memory.
    fn closed(&self, phase: Phase) -> Standpoint {
        Standpoint { binding: self.binding, phase, slice: Slice(None), claims: Vec::new(), last: None }
    }
}

fn too_large(subject: &Subject<'_>) -> Stop {
    Stop::Beyond(format!("`{}` is past the limits on formulas over infinite runs", subject.plan.name))
}
