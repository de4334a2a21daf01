//! The prover for a model with infinitely many states, on the region engine.

use super::{Found, Prover, Question, Summary};
use crate::engine::{Decided, Engine, Goal, Options, Stop};
use crate::limits;
use crate::model::{Ctl, Expr, Fairness, Model};
use crate::observe::Observer;
use crate::unbounded::{Location, Purpose, Solver, Space, Target, Work, fair_lasso, replay, with_products};

/// The work of each try at a check that multiplies variables, before the search that has all the rest.
const PRODUCT_TURNS: [u64; 3] = [1 << 20, 1 << 22, 1 << 24];

pub struct Regions<'v> {
    model: &'v Model,
    options: Options<'v>,
    solver: Solver<'v>,
}

fn allowance(options: Options<'_>) -> u64 {
    if options.deadline.is_some() { u64::MAX } else { limits::REGION_WORK }
}

fn work(options: Options<'_>) -> Work<'_> {
    Work::new(allowance(options), options)
}

/// A space that can hold the states that the questions are about.
pub(super) fn space<'q>(
    model: &Model,
    questions: impl Iterator<Item = &'q Question<'q>>,
    options: Options<'_>,
) -> Decided<Space> {
    let condition = |question: &Question<'_>| match question {
        Question::Never(goal) => Some(goal.condition.clone()),
        Question::Branching(formula) => formula.forbidden().cloned(),
        _ => None,
    };
    let conditions: Vec<_> = questions.filter_map(condition).chain([undefined(model)]).collect();
    Space::new(model.clone().into(), Purpose { conditions: &conditions, ..Purpose::default() }, &work(options))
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
    pub fn new(space: &'v Space, options: Options<'v>) -> Self {
        Regions { model: &space.model, options, solver: Solver::new(space, options) }
    }

    fn reach_goal(&mut self, Goal { condition, is_stuck }: &Goal) -> Found<'v> {
        let (space, model, work) = (self.solver.space, self.model, work(self.options));
        let target =
            if *is_stuck { space.where_stuck(condition, &work)? } else { space.where_holds(condition, &work)? };
        let is_exact = target.is_exact && space.is_exact;
        let mut confirm = |path: &_| {
            let mut run = replay(space, model, path)?;
            // A replay shows only that there is no step now. That no wait leads to one rests on the target.
            let is_final = !is_stuck || run.stop().is_some() && (is_exact || !model.has_clocks());
            (is_final && run.ends_in(std::slice::from_ref(condition))).then_some(run)
        };
        for share in PRODUCT_TURNS.into_iter().filter(|_| !is_stuck && !is_exact) {
            if let Ok(answer) = self.solver.reach(&target, share / 2, &mut confirm) {
                return Ok(answer);
            } else if self.is_excluded_by_products(condition, share) {
                return Ok(None);
            }
        }
        self.solver.reach(&target, allowance(self.options), &mut confirm)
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
        let space = Space::new(self.solver.space.model.clone(), purpose, &work(self.options))?;
        let target = Target { region: space.at(|location| observer.is_violated(location.watch())), is_exact: true };
        // Where a product was guessed, the run may show the observer other values than its path did.
        let mut confirm = |path: &_| replay(&space, self.model, path).filter(|run| observer.can_follow(run));
        Solver::new(&space, self.options).reach(&target, allowance(self.options), &mut confirm)
    }
}

impl<'v> Prover<'v> for Regions<'v> {
    fn summary(&self) -> Summary {
        Summary { states: self.solver.space.initial.is_empty().then_some(0.0), engine: Engine::Regions }
    }

    fn fault(&mut self) -> Found<'v> {
        let (space, model) = (self.solver.space, self.model);
        let mut target = space.where_holds(&undefined(model), &work(self.options)).map_err(worded)?;
        target.region.0.extend(space.at(|location| matches!(location, Location::Fault(_))).0);
        let mut confirm = |path: &_| replay(space, model, path).filter(|run| run.fault().is_some());
        self.solver.reach(&target, allowance(self.options), &mut confirm).map_err(worded)
    }

    fn reach(&mut self, goal: &Goal) -> Found<'v> {
        self.reach_goal(goal).map_err(worded)
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Found<'v> {
        let beyond = |reason: &str| Stop::Beyond(reason.into());
        let only_always = "on an unbounded model, CTL is decided only for `AG` of a condition; say it in a `require`";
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
        fair_lasso(self.model, observer, fairness, allowance(self.options), self.options).map_err(worded)
    }
}
