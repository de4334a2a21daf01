//! The prover for a model with finitely many states. One survey of them finds faults, deadlocks and broken invariants.

use super::{Found, Prover, Question, Summary};
use crate::engine::{Decided, Engines, Goal, Options, Run, Stop, Survey};
use crate::finite::System;
use crate::model::{Ctl, Fairness};
use crate::observe::Observer;
use crate::replay::Replayed;
use std::cell::RefCell;

pub struct Bounded<'v> {
    system: &'v System,
    engines: Engines<'v>,
    summary: Summary,
    /// What the survey found, less what has been asked for, and whether it saw every state.
    fault: Option<Run>,
    found: std::vec::IntoIter<Option<Decided<Run>>>,
    surveyed: Decided<()>,
}

impl<'v> Bounded<'v> {
    pub(super) fn new(
        system: &'v System,
        questions: impl Iterator<Item = &'v Question<'v>>,
        options: Options<'v>,
    ) -> Self {
        let goal =
            |question: &Question<'_>| if let Question::Never(goal) = question { Some(goal.clone()) } else { None };
        let (goals, mut engines) = (Vec::from_iter(questions.filter_map(goal)), Engines::new(system, options));
        let survey = RefCell::new(Survey { found: vec![None; goals.len()], ..Survey::default() });
        let surveyed = engines.ask(None, &|engine, _| engine.survey(&goals, &survey));
        let Survey { found, fault, states } = survey.into_inner();
        let (summary, surveyed) = (
            Summary { states, engine: engines.last },
            surveyed.and(fault.as_ref().map_or(Ok(()), |_| Err(Stop::Fault))),
        );
        Bounded { system, engines, summary, fault, found: found.into_iter(), surveyed }
    }

    fn replayed(&self, run: Decided<Option<Run>>) -> Found<'v> {
        Ok(run?.map(|run| Replayed::of(&self.system.model, run)))
    }

    fn surveyed(&self, run: Option<Run>) -> Found<'v> {
        self.replayed(if run.is_some() { Ok(run) } else { self.surveyed.clone().map(|()| None) })
    }
}

impl<'v> Prover<'v> for Bounded<'v> {
    fn summary(&self) -> Summary {
        self.summary
    }

    fn fault(&mut self) -> Found<'v> {
        let run = self.fault.take();
        self.surveyed(run)
    }

    fn reach(&mut self, _: &Goal) -> Found<'v> {
        let run = self.found.next().flatten().transpose()?;
        self.surveyed(run)
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Found<'v> {
        let run = self.engines.ask(None, &|engine, _| engine.branching(formula, fairness));
        self.replayed(run)
    }

    fn violation(&mut self, observer: &mut Observer<'_>) -> Found<'v> {
        let run =
            self.engines.ask(Some(observer), &|engine, observer| engine.violation(observer.expect("it was given")));
        self.replayed(run)
    }

    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Found<'v> {
        let run = self
            .engines
            .ask(Some(observer), &|engine, observer| engine.lasso(observer.expect("it was given"), fairness));
        self.replayed(run)
    }
}
