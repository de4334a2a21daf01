//! The prover for a model with finitely many states. One survey of them finds faults, deadlocks and broken invariants.

use super::{Found, Prover, Question, Summary};
use crate::engine::{Decided, Engine, Engines, Goal, Options, Run, Stop, Survey};
use crate::finite::System;
use crate::model::{Ctl, Fairness};
use crate::observe::Observer;
use crate::replay::Replayed;
use std::cell::RefCell;

pub struct Bounded<'v> {
    system: &'v System,
    options: Options<'v>,
    pub goals: Vec<Goal>,
    survey: Survey,
    /// Whether the survey saw every state that it had to.
    pub surveyed: Decided<()>,
    engine: Engine,
}

impl<'v> Bounded<'v> {
    /// A search that `is_brief` gives up after a fraction of a second's work.
    pub(super) fn new(
        system: &'v System,
        questions: impl Iterator<Item = &'v Question<'v>>,
        options: Options<'v>,
        is_brief: bool,
    ) -> Self {
        let goal =
            |question: &Question<'_>| if let Question::Never(goal) = question { Some(goal.clone()) } else { None };
        let goals = Vec::from_iter(questions.filter_map(goal));
        let survey = Survey { found: vec![None; goals.len()], ..Survey::default() };
        let mut bounded = Bounded { system, options, goals, survey, surveyed: Ok(()), engine: Engine::Explicit };
        bounded.survey(is_brief);
        bounded
    }

    pub fn survey(&mut self, is_brief: bool) {
        let (mut engines, survey) = (self.engines(is_brief), RefCell::new(std::mem::take(&mut self.survey)));
        let ended = engines.ask(None, &|engine, _| engine.survey(&self.goals, &survey));
        (self.survey, self.engine) = (survey.into_inner(), engines.last);
        self.surveyed = if self.survey.fault.is_some() { Err(Stop::Fault) } else { ended };
    }

    pub fn violation_by(&self, is_brief: bool, observer: &mut Observer<'_>) -> Found<'v> {
        let mut engines = self.engines(is_brief);
        self.replayed(
            engines.ask(Some(observer), &|engine, observer| engine.violation(observer.expect("it was given"))),
        )
    }

    fn engines(&self, is_brief: bool) -> Engines<'v> {
        Engines::new(self.system, self.options, is_brief)
    }

    fn replayed(&self, run: Decided<Option<Run>>) -> Found<'v> {
        Ok(run?.map(|run| Replayed::of(&self.system.model, run)))
    }

    fn found(&self, run: Option<Run>) -> Found<'v> {
        self.replayed(if run.is_some() { Ok(run) } else { self.surveyed.clone().map(|()| None) })
    }
}

impl<'v> Prover<'v> for Bounded<'v> {
    fn summary(&self) -> Summary {
        Summary { states: self.survey.states, engine: self.engine }
    }

    fn fault(&mut self) -> Found<'v> {
        self.found(self.survey.fault.clone())
    }

    fn reach(&mut self, goal: &Goal) -> Found<'v> {
        let own = self.goals.iter().position(|one| one == goal).expect("it is the goal of a task");
        self.found(self.survey.found[own].clone().transpose()?)
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Found<'v> {
        self.replayed(self.engines(false).ask(None, &|engine, _| engine.branching(formula, fairness)))
    }

    fn violation(&mut self, observer: &mut Observer<'_>) -> Found<'v> {
        self.violation_by(false, observer)
    }

    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Found<'v> {
        let mut engines = self.engines(false);
        self.replayed(
            engines.ask(Some(observer), &|engine, observer| engine.lasso(observer.expect("it was given"), fairness)),
        )
    }
}
