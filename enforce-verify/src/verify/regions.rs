//! The prover for a model with infinitely many states, on the region engine.

use super::{Found, Prover, Question, Summary};
use crate::engine::{Decided, Engine, Goal, Options, Stop};
use crate::model::{Ctl, Expr, Fairness, Model};
use crate::observe::Observer;
use crate::unbounded::{Location, Purpose, Solver, Space, Target, Work, fair_lasso, replay, with_products};

/// The work of each try at a check that multiplies variables, before the search that has all the rest.
const PRODUCT_TURNS: [u64; 3] = [1 << 20, 1 << 22, 1 << 24];

pub struct Regions<'v> {
    model: &'v Model,
    /// The work of one search.
    allowance: u64,
    options: Options<'v>,
    solver: Solver<'v>,
}

/// A space that can hold the states that the questions are about.
pub(super) fn space<'q>(
    model: &Model,
    questions: impl Iterator<Item = &'q Question<'q>>,
    allowance: u64,
    options: Options<'_>,
) -> Decided<Space> {
    let condition = |question: &Question<'_>| match question {
        Question::Never(goal) => Some(goal.condition.clone()),
        Question::Branching(formula) => formula.forbidden().cloned(),
        _ => None,
    };
    let conditions: Vec<_> = questions.filter_map(condition).chain([undefined(model)]).collect();
    Space::new(
        model.clone().into(),
        Purpose { conditions: &conditions, ..Purpose::default() },
        &Work::new(allowance, options),
    )
    .map_err(worded)
}

/// That a signal or a check has no value.
fn undefined(model: &Model) -> Expr {
    Expr::any(model.assertions.iter().map(|(needed, _)| !needed.clone()))
}

fn worded(stop: Stop) -> Stop {
    match stop {
        Stop::Turn => Stop::Beyond("the model is too large to write out; give it longer with `--max-time`".into()),
        Stop::Time | Stop::States | Stop::Memory => {
            Stop::Beyond(format!("{stop}; raise it, or steer it in `enforce shell`"))
        }
        other => other,
    }
}

impl<'v> Regions<'v> {
    pub fn new(space: &'v Space, allowance: u64, options: Options<'v>) -> Self {
        Regions { model: &space.model, allowance, options, solver: Solver::new(space, options) }
    }

    fn work(&self) -> Work<'v> {
        Work::new(self.allowance, self.options)
    }

    fn reach_goal(&mut self, Goal { condition, is_stuck }: &Goal) -> Found<'v> {
        let (space, model, work) = (self.solver.space, self.model, self.work());
        let target =
            if *is_stuck { space.where_stuck(condition, &work)? } else { space.where_holds(condition, &work)? };
        let is_exact = target.is_exact && space.is_exact;
        let mut confirm = |path: &_| {
            let mut run = replay(space, model, path)?;
            // A replay shows only that there is no step now. That no wait leads to one rests on the target.
            let is_final = !is_stuck || run.stop().is_some() && (is_exact || !model.has_clocks());
            (is_final && run.ends_in(std::slice::from_ref(condition))).then_some(run)
        };
        let allowance = self.allowance;
        for share in PRODUCT_TURNS.into_iter().filter(|&share| !is_stuck && !is_exact && share < allowance) {
            if let Ok(answer) = self.solver.reach(&target, share / 2, &mut confirm) {
                return Ok(answer);
            } else if self.is_excluded_by_products(condition, share) {
                return Ok(None);
            }
        }
        self.solver.reach(&target, self.allowance, &mut confirm)
    }

    /// Whether a short search proves that a condition never holds, once its products are variables.
    fn is_excluded_by_products(&self, condition: &Expr, share: u64) -> bool {
        with_products(self.model, condition).any(|(model, condition)| {
            let work = Work::new(share, self.options);
            let found = Space::new(model.into(), Purpose::default(), &work).and_then(|space| {
                let target = space.where_holds(&condition, &work)?;
                Solver::new(&space, self.options).reach(&target, share, &mut |_| Some(()))
            });
            found == Ok(None)
        })
    }

    fn reach_violation(&self, observer: &mut Observer<'_>) -> Found<'v> {
        let purpose = Purpose { observer: Some(observer), ..Purpose::default() };
        let space = Space::new(self.solver.space.model.clone(), purpose, &self.work())?;
        let target = Target { region: space.at(|location| observer.is_violated(location.watch())), is_exact: true };
        // Where a product was guessed, the run may show the observer other values than its path did.
        let mut confirm = |path: &_| replay(&space, self.model, path).filter(|run| observer.can_follow(run));
        Solver::new(&space, self.options).reach(&target, self.allowance, &mut confirm)
    }
}

impl<'v> Prover<'v> for Regions<'v> {
    fn summary(&self) -> Summary {
        Summary { states: self.solver.space.initial.is_empty().then_some(0.0), engine: Engine::Regions }
    }

    fn fault(&mut self) -> Found<'v> {
        let (space, model) = (self.solver.space, self.model);
        let mut target = space.where_holds(&undefined(model), &self.work()).map_err(worded)?;
        target.region.0.extend(space.at(|location| matches!(location, Location::Fault(_))).0);
        let mut confirm = |path: &_| replay(space, model, path).filter(|run| run.fault().is_some());
        self.solver.reach(&target, self.allowance, &mut confirm).map_err(worded)
    }

    fn reach(&mut self, goal: &Goal) -> Found<'v> {
        self.reach_goal(goal).map_err(worded)
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Found<'v> {
        let beyond = |reason: &str| Stop::Beyond(reason.into());
        let only_always =
            "of CTL, the region engine decides only `AG` of a condition; use a `require`, or a finite model";
        let condition = formula.forbidden().ok_or_else(|| beyond(only_always))?.clone();
        match self.reach(&Goal { condition, is_stuck: false })? {
            Some(_) if Fairness::can_strand(fairness) => {
                Err(beyond("a run fails it, but may have no fair continuation; leave out `unconditional`"))
            }
            answer => Ok(answer),
        }
    }

    fn violation(&mut self, observer: &mut Observer<'_>) -> Found<'v> {
        self.reach_violation(observer).map_err(worded)
    }

    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Found<'v> {
        fair_lasso(self.model, observer, fairness, self.allowance, self.options).map_err(worded)
    }
}
