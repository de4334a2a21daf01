//! Runs the checks that a model states, on a prover for `bounded` models, for `regions`, or for `wide` ranges,
//! and has `show` turn the runs that it finds into counterexamples.
//!
//! A formula or a property takes several searches: first for a violation, and then for a fair run that never meets it.

mod bounded;
mod prepare;
mod regions;
mod show;
mod wide;

pub use prepare::{Design, Selection};

use crate::engine::{Decided, Engine, Goal, Options, Stop};
use crate::finding::{Counterexample, Finding, Replay, Verdict};
use crate::finite::System;
use crate::limits;
use crate::model::{Atom, Check, Ctl, Expr, Fairness, Fault};
use crate::observe::{Aim, Alphabet, Filter, Observer, Party, Subject, Watch};
use crate::replay::Replayed;
use bounded::Bounded;
use enforce_compiler::Diagnostic;
use enforce_compiler::runs::Runs;
use regions::Regions;

/// A model whose checks are ready to run.
pub struct Verification<'d> {
    design: &'d Design,
    /// Or why the model cannot be searched.
    system: Decided<System>,
    tasks: Vec<Task<'d>>,
    /// The guards that stand between the model and its properties.
    filters: Vec<&'d Runs>,
    /// What in the file is probably not meant.
    pub warnings: Vec<Diagnostic>,
}

/// What is known of a model once its checks have run.
#[derive(Clone, Copy, Debug)]
pub struct Summary {
    /// How many states it can reach, if they were all seen. It is exact up to 2^53.
    pub states: Option<f64>,
    /// The engine that counted them.
    pub engine: Engine,
}

struct Task<'d> {
    check: Check,
    question: Question<'d>,
}

enum Question<'d> {
    /// That no state is of this kind.
    Never(Goal),
    Branching(Ctl),
    Property(&'d Runs),
    /// A `require` line, with its text and atoms.
    Formula(Box<Runs>, String, Vec<Atom>),
}

/// A run of the kind that was asked for, or nothing if the model has none.
type Found<'v> = Decided<Option<Replayed<'v>>>;

/// The searches that checks come down to.
trait Prover<'v> {
    fn summary(&self) -> Summary;

    fn fault(&mut self) -> Found<'v>;

    fn reach(&mut self, goal: &Goal) -> Found<'v>;

    /// A run that shows why a first state does not satisfy `formula`.
    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Found<'v>;

    fn violation(&mut self, observer: &mut Observer<'_>) -> Found<'v>;

    /// A fair lasso that the observer accepts.
    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Found<'v>;

    fn has_no_fair_run(&mut self, fairness: &[Fairness]) -> bool {
        let some_run = Ctl::Unless(Box::new([Ctl::State(Expr::TRUE), Ctl::State(Expr::FALSE)]));
        Fairness::can_strand(fairness) && matches!(self.branching(&!some_run, fairness), Ok(None))
    }
}

/// The checks of one system.
struct Session<'v> {
    verification: &'v Verification<'v>,
    system: &'v System,
    prover: Box<dyn Prover<'v> + 'v>,
}

/// Exploring a property alone takes a step for this many states of the model, and at most so many steps.
const STATES_PER_STEP: f64 = 64.0;
const EXPLORED_STEPS: f64 = 4096.0;

impl Verification<'_> {
    /// Whether the selection has left any check.
    pub fn has_checks(&self) -> bool {
        !self.tasks.is_empty()
    }

    /// Gives `report` each finding as soon as it is known. It is a mistake for the model to have no first state.
    pub fn run(&self, options: Options<'_>, report: &mut dyn FnMut(Finding)) -> Result<Summary, Diagnostic> {
        let mut give_up = |stop: &Stop, engine| {
            report(Finding::new("every check", Verdict::Undecided(stop.to_string())));
            Ok(Summary { states: None, engine })
        };
        let system = match &self.system {
            Ok(system) => system,
            Err(stop) => return give_up(stop, Engine::Explicit),
        };
        let (model, space) = (&system.model, std::cell::OnceCell::new());
        let refuse = |message, help| Err(Diagnostic::error(model.name.span, message).help(help));
        let questions = self.tasks.iter().map(|task| &task.question);
        let on_regions = |allowance| {
            let space = space.get_or_init(|| regions::space(model, questions.clone(), allowance, options));
            space.as_ref().map(|space| Regions::new(space, allowance, options))
        };
        let prover: Box<dyn Prover<'_>> = match (options.engine, model.is_finite()) {
            (Some(Engine::Regions), _) | (None, false) => {
                match on_regions(options.deadline.map_or(limits::REGION_WORK, |_| u64::MAX)) {
                    Ok(regions) => Box::new(regions),
                    Err(stop) => return give_up(stop, Engine::Regions),
                }
            }
            (None, true) if options.states.is_none() && wide::has_wide_ranges(system) => {
                let mut bounded = Bounded::new(system, questions.clone(), options, true);
                if !matches!(bounded.surveyed, Err(Stop::Turn | Stop::Memory)) {
                    Box::new(bounded)
                } else if let Ok(regions) = on_regions(wide::WORK) {
                    Box::new(wide::Wide::new(bounded, regions))
                } else {
                    bounded.survey(false);
                    Box::new(bounded)
                }
            }
            (_, true) => Box::new(Bounded::new(system, questions.clone(), options, false)),
            _ => return refuse("this model is unbounded, so only the region engine takes it", "leave out `--engine`"),
        };
        // FAST's files ask only whether one region leads to another, which an empty one does not.
        if prover.summary().states == Some(0.0) && !model.assigns_at_once {
            return refuse("this model has no first state", "no values meet its `initially` lines and its guards");
        }
        let mut session = Session { verification: self, system, prover };
        session.run(report);
        Ok(session.prover.summary())
    }
}

pub fn verdict(answer: Decided<Option<Counterexample>>) -> Verdict {
    match answer {
        Ok(None) => Verdict::Holds,
        Ok(Some(counterexample)) => Verdict::Fails(counterexample.into()),
        Err(stop) => Verdict::Undecided(stop.to_string()),
    }
}

fn title(check: &Check) -> String {
    let mut hypotheses: Vec<_> = check.fairness.iter().map(|hypothesis| hypothesis.text.as_str()).collect();
    hypotheses.dedup();
    format!("{}{}{}", check.title.text, if hypotheses.is_empty() { "" } else { " under " }, hypotheses.join(", "))
}

impl<'v> Session<'v> {
    fn run(&mut self, report: &mut dyn FnMut(Finding)) {
        let model = &self.system.model;
        let fault = if model.faults.is_empty() { Ok(None) } else { self.fault() };
        // Runs that may go past the table of a guard are not all there, so no check can hold.
        let cut = self.system.past_table.and(fault.as_ref().err().cloned());
        let is_faulty = matches!(fault, Ok(Some(_)));
        if !model.faults.is_empty() {
            report(Finding::new("no fault", verdict(fault)));
        }
        for Task { check, question } in self.verification.tasks.iter().filter(|_| !is_faulty) {
            let fairness = [&model.fairness[..], &check.fairness].concat();
            let answer = match question {
                Question::Never(goal) => self.prover.reach(goal).map(|run| run.map(|run| self.reached(&run, goal))),
                Question::Branching(formula) => self.branching(formula, &fairness),
                Question::Property(runs) => self.property(runs, None, &fairness),
                Question::Formula(runs, text, atoms) => self.property(runs, Some((text, atoms)), &fairness),
            };
            let answer = match (answer, &cut) {
                (Ok(None) | Err(Stop::Fault), Some(stop)) => Err(stop.clone()),
                (answer, _) => answer,
            };
            let warning = match answer {
                Ok(None) if self.prover.summary().states == Some(0.0) => Some("there is no first state"),
                Ok(None) if !matches!(question, Question::Never(_)) && self.prover.has_no_fair_run(&fairness) => {
                    Some("no run of the model is fair, so no infinite run was judged")
                }
                _ => None,
            };
            let (doc, should_fail, warning) = (check.doc.clone(), check.should_fail, warning.map(String::from));
            report(Finding { title: title(check), doc, should_fail, verdict: verdict(answer), warning });
        }
    }

    fn fault(&mut self) -> Decided<Option<Counterexample>> {
        let Some(run) = self.prover.fault()? else { return Ok(None) };
        let (fault, transition) = run.fault().expect("the engines find only faults that are there");
        let Fault { message, span } = &self.system.model.faults[fault];
        if Some(fault) == self.system.past_table {
            return Err(Stop::Beyond(message.clone()));
        }
        let step = transition.map(|transition| self.system.model.name_step(transition, &run.last().values));
        let place = step.map(|step| format!(", when {} next takes {}", step.actors.join(" and "), step.event));
        let reason = message.clone() + &place.unwrap_or_default();
        Ok(Some(Counterexample { span: Some(*span), ..self.marked(&run, "fault", &reason) }))
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Decided<Option<Counterexample>> {
        Ok(self.prover.branching(formula, fairness)?.map(|run| self.witness(&run, formula)))
    }

    /// `inline` has the text and the atoms of a `require` line.
    fn property(
        &mut self,
        runs: &Runs,
        inline: Option<(&str, &[Atom])>,
        fairness: &[Fairness],
    ) -> Decided<Option<Counterexample>> {
        let subject = Subject::new(runs);
        let guards = self.verification.filters.iter().filter(|_| inline.is_none());
        let guards: Vec<_> = guards.map(|guard| Subject::new(guard)).collect();
        let plans: Vec<_> = guards.iter().chain([&subject]).map(|one| one.plan).collect();
        let atoms = inline.map_or(&[][..], |(_, atoms)| atoms);
        let alphabet = Alphabet::new(self.system, &plans, atoms).map_err(|error| Stop::Beyond(error.message))?;
        let (filters, bindings) = (Filter::all(&guards, &alphabet)?, subject.bindings_in(&alphabet)?);

        let (mut can_be_unfinished, mut stopped) = (true, None);
        for aim in [Aim::Violation, Aim::Unfinished].into_iter().chain(runs.promises.iter().copied().map(Aim::Breach)) {
            let mut search = || -> Decided<_> {
                let unit = self.system.model.time_unit();
                let observer = || -> Decided<_> {
                    let requirements = (0..subject.plan.requirements.len()).collect();
                    let party = Party::new(&subject, aim, requirements, bindings.clone(), unit)?;
                    Ok(Observer::new(&alphabet, Watch::new(vec![party], &filters, None)?))
                };
                let steps = self.prover.summary().states.map_or(f64::MAX, |states| states / STATES_PER_STEP);
                let mut watching = observer()?;
                let run = match aim {
                    Aim::Violation if watching.is_never_violated(steps.min(EXPLORED_STEPS) as usize) => None,
                    Aim::Violation => {
                        // It forgets what it saw on letters that the model may not have.
                        watching = observer()?;
                        self.violation(&mut watching, fairness)?
                    }
                    Aim::Unfinished if !can_be_unfinished => None,
                    _ => self.prover.lasso(&mut watching, fairness)?,
                };
                can_be_unfinished &= watching.watch.parties[0].saw_pending || !filters.is_empty();
                Ok(run.map(|run| (watching.watch.explain(run.last().observer), run)))
            };
            match search() {
                Ok(Some((explanation, run))) => {
                    let replay = Replay {
                        subject: inline.map_or(&subject.plan.name[..], |(text, _)| text).into(),
                        is_formula: inline.is_some(),
                        is_complete: run.returns_to.is_some(),
                        filters: guards.iter().map(|guard| guard.plan.name.clone()).collect(),
                    };
                    return Ok(Some(self.broken(&run, (&subject, atoms), explanation, replay)));
                }
                Ok(None) => {}
                // A later search can still find a counterexample.
                Err(stop) => stopped = stopped.or(Some(stop)),
            }
        }
        stopped.map_or(Ok(None), Err)
    }

    /// A run to a violation, after which some run is fair.
    fn violation(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Found<'v> {
        let shortest = self.prover.violation(observer)?;
        if shortest.is_none() || !Fairness::can_strand(fairness) {
            return Ok(shortest);
        }
        Ok(self.prover.lasso(observer, fairness)?.map(|mut run| {
            let length = 1 + run.moments.iter().take_while(|moment| !observer.is_violated(moment.observer)).count();
            run.cut(length);
            run
        }))
    }
}
