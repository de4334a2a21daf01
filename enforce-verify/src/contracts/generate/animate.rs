//! Symbolic animation: the contracts of a type are unrolled from its constructors, one call at a time, and the solver
//! picks the calls and their arguments. So each target gets one of the shortest sequences.
//!
//! A contract may allow several outcomes. A sequence is kept only if each call is admitted whatever the earlier ones do.

use super::movers::{Choice, Mover};
use super::operation::Operation;
use super::targets::Target;
use crate::contracts::Error;
use crate::contracts::smt::{self, Term, Variable};
use crate::contracts::solver::{Answer, CHECK, Model, Solver};
use rustc_hash::FxHashMap;

/// A function under test.
pub struct Goal<'a> {
    pub operation: &'a Operation<'a>,
    /// The targets that no test has yet, each with why.
    pub open: Vec<(Target, &'static str)>,
    pub tests: Vec<Test<'a>>,
}

pub struct Test<'a> {
    /// Each with its arguments. The last is under test.
    pub calls: Vec<(&'a Operation<'a>, Model)>,
    pub labels: Vec<String>,
    /// Whether the contracts foresee a panic of one of these calls.
    pub may_panic: bool,
}

pub struct Animation<'a, 's> {
    movers: &'s [Mover<'a>],
    solver: &'s mut Solver,
    /// For each step so far, the operations that it may be.
    steps: Vec<Vec<&'a Operation<'a>>>,
    /// Whether a condition on `self` can hold after those steps.
    is_reachable: FxHashMap<Term, bool>,
}

const TOO_FAR: &str = "no sequence of calls within the depth gets there";
const NO_CONSTRUCTOR: &str = "a test can neither call a constructor of the type nor write out a value";
const UNWRITABLE: &str = "no arguments that can be written down get there";
const UNSURE: &str = "the contracts do not promise that the calls that were found are admitted";
const GAVE_UP: &str = "z3 found no answer within its limit";

impl<'a> Goal<'a> {
    pub fn new(operation: &'a Operation<'a>, targets: Vec<Target>) -> Self {
        let why = if operation.call.receiver().is_some() { NO_CONSTRUCTOR } else { UNWRITABLE };
        Goal { operation, open: targets.into_iter().map(|target| (target, why)).collect(), tests: Vec::new() }
    }

    /// What has no test, each with why.
    pub fn unreached(&self) -> Vec<String> {
        let title = self.operation.call.block.title(self.operation.call.function);
        if self.open.is_empty() && self.tests.is_empty() {
            let why = self.operation.obstacle.as_deref().unwrap_or("no call was found that meets its contract");
            return vec![format!("{title}: {why}")];
        }
        self.open.iter().map(|(target, why)| format!("{title}: {}: {why}", target.label)).collect()
    }
}

/// Names the variables of one call in a `run`: `self` goes from state `step` to the next, and the rest are `choice`'s.
fn at(text: &str, run: char, step: usize, choice: usize) -> String {
    let text = text.replace("|in:", &format!("|{run}{step}:")).replace("|out:", &format!("|{run}{}:", step + 1));
    text.replace("|in.", &format!("|{run}{step}.{choice}.in.")).replace("|out.", &format!("|{run}{step}.{choice}.out."))
}

fn declare(operation: &Operation<'_>) -> String {
    smt::declare(operation.locals().chain(&operation.state))
}

impl<'a, 's> Animation<'a, 's> {
    pub fn new(movers: &'s [Mover<'a>], solver: &'s mut Solver) -> Self {
        Animation { movers, solver, steps: Vec::new(), is_reachable: FxHashMap::default() }
    }

    pub fn run(mut self, goals: &mut [Goal<'a>], Choice { exact, all }: &Choice, depth: usize) -> Result<(), Error> {
        let (mut goals, functions): (Vec<_>, _) =
            goals.iter_mut().partition(|goal| goal.operation.call.receiver().is_some());
        functions.into_iter().try_for_each(|goal| self.cover(goal))?;
        let movers = self.movers;
        let chosen = |places: &[usize], is_constructor: bool| -> Vec<_> {
            let all = places.iter().map(|&place| &movers[place]);
            all.filter(|mover| mover.is_constructor() == is_constructor).map(|mover| mover.operation).collect()
        };
        // Calls with one outcome go first, since what follows them is sure to be admitted.
        let mut last = (0, 0);
        for (first, then) in [(exact, exact), (exact, all), (all, exact), (all, all)] {
            let (constructors, methods) = (chosen(first, true), chosen(then, false));
            if !constructors.is_empty() && (constructors.len(), methods.len()) > last {
                self.search(&mut goals, &constructors, &methods, depth)?;
                last = (constructors.len(), methods.len());
            }
        }
        Ok(())
    }

    fn search(
        &mut self,
        goals: &mut [&mut Goal<'a>],
        constructors: &[&'a Operation<'a>],
        movers: &[&'a Operation<'a>],
        depth: usize,
    ) -> Result<(), Error> {
        goals.iter_mut().flat_map(|goal| &mut goal.open).for_each(|(_, why)| *why = TOO_FAR);
        self.solver.send("(push)")?;
        for choices in [constructors].into_iter().chain(std::iter::repeat_n(movers, depth)) {
            if choices.is_empty() || goals.iter().flat_map(|goal| &goal.open).all(|(_, why)| *why != TOO_FAR) {
                break;
            }
            self.unroll(choices)?;
            goals.iter_mut().try_for_each(|goal| self.cover(goal))?;
        }
        self.steps.clear();
        self.solver.send("(pop)")
    }

    fn unroll(&mut self, choices: &[&'a Operation<'a>]) -> Result<(), Error> {
        let step = self.steps.len();
        let chosen =
            Variable { name: format!("|call{step}|"), bounds: Some(["0".into(), smt::number(choices.len() - 1)]) };
        let mut commands = smt::declare([&chosen]) + &at(&smt::declare(&choices[0].state), 's', step, 0);
        for (choice, operation) in choices.iter().enumerate() {
            let moves =
                smt::implies(&smt::equal(&chosen.name, &smt::number(choice)), &operation.moves().unwrap_or_default());
            commands += &at(&(smt::declare(operation.locals()) + &smt::assert(&moves)), 's', step, choice);
        }
        self.steps.push(choices.to_vec());
        self.is_reachable.clear();
        self.solver.send(&commands)
    }

    /// Finds tests for the targets that a call after the steps so far can meet.
    fn cover(&mut self, goal: &mut Goal<'a>) -> Result<(), Error> {
        let (operation, step) = (goal.operation, self.steps.len());
        let here = |text: &str| at(text, 's', step, 0);
        let mut wanted = Vec::new();
        for (place, (target, why)) in goal.open.iter().enumerate() {
            if (step == 0 || *why == TOO_FAR) && self.may_reach(target)? {
                wanted.push((place, here(&target.holds)));
            }
        }
        if wanted.is_empty() {
            return Ok(());
        }
        let context = declare(operation) + &smt::assert(&smt::all([&operation.runs(), &operation.writable]));
        self.solver.send(&format!("(push)\n{}", here(&context)))?;
        let mut covered = Vec::new();
        while !wanted.is_empty() {
            let terms: Vec<_> = wanted.iter().map(|(_, term)| term.clone()).collect();
            self.solver.send(&format!("(push)\n{}", smt::assert(&smt::any(&terms))))?;
            let answer = self.solver.check(CHECK, &terms)?;
            let calls = if matches!(answer, Answer::Yes(_)) { self.calls(operation)? } else { Vec::new() };
            self.solver.send("(pop)")?;
            let met: Vec<_> = match &answer {
                Answer::Yes(model) => wanted.extract_if(.., |(_, term)| model.holds(term)).collect(),
                _ => Vec::new(),
            };
            if matches!(answer, Answer::No) {
                break;
            } else if met.is_empty() {
                wanted.drain(..).for_each(|(place, _)| goal.open[place].1 = GAVE_UP);
            } else if self.is_certain(&calls) || !self.can_come_to(&calls, |one| smt::not(&one.begins))? {
                goal.tests.push(Test {
                    may_panic: calls.iter().any(|(operation, _)| operation.call.panicked().holds != "false")
                        && self.can_come_to(&calls, |operation| operation.call.panicked().holds)?,
                    calls,
                    labels: met.iter().map(|&(place, _)| goal.open[place].0.label.clone()).collect(),
                });
                covered.extend(met.into_iter().map(|(place, _)| place));
            } else {
                met.into_iter().for_each(|(place, _)| goal.open[place].1 = UNSURE);
            }
        }
        let mut places = 0..;
        goal.open.retain(|_| places.next().is_some_and(|place| !covered.contains(&place)));
        self.solver.send("(pop)")
    }

    /// Many targets ask the same of `self`, and ruling that out is most of the work.
    fn may_reach(&mut self, target: &Target) -> Result<bool, Error> {
        let Some(term) = &target.of_state else { return Ok(true) };
        if !self.is_reachable.contains_key(term) {
            let is_impossible = self.solver.is_impossible(&at(term, 's', self.steps.len(), 0))?;
            self.is_reachable.insert(term.clone(), !is_impossible);
        }
        Ok(self.is_reachable[term])
    }

    /// The calls in the solver's last answer.
    fn calls(&mut self, last: &'a Operation<'a>) -> Result<Vec<(&'a Operation<'a>, Model)>, Error> {
        let names: Vec<_> = (0..self.steps.len()).map(|step| format!("|call{step}|")).collect();
        let model = self.solver.values(&names)?;
        let chosen = names.iter().zip(&self.steps).map(|(name, choices)| {
            let choice = model.get(name).parse().unwrap_or(0);
            (choice, choices[choice])
        });
        let chosen: Vec<_> = chosen.chain([(0, last)]).enumerate().collect();
        let names = |&(step, (choice, operation)): &(usize, (usize, &'a Operation<'a>))| {
            operation.arguments().map(move |one| (one.name.clone(), at(&one.name, 's', step, choice)))
        };
        let model = self.solver.values(&chosen.iter().flat_map(names).map(|(_, name)| name).collect::<Vec<_>>())?;
        let arguments = |call| names(call).map(|(own, name)| (own, model.get(&name).to_owned())).collect();
        Ok(chosen.iter().map(|call| (call.1.1, arguments(call))).collect())
    }

    /// Whether the last call can only meet the state that the solver chose.
    fn is_certain(&self, calls: &[(&Operation<'a>, Model)]) -> bool {
        calls[..calls.len() - 1].iter().all(|(operation, _)| {
            self.movers.iter().any(|mover| std::ptr::eq(mover.operation, *operation) && mover.has_one_outcome())
        })
    }

    /// Whether `mishap` can hold of one of the calls, after some outcome that the contracts allow the earlier ones.
    fn can_come_to(
        &mut self,
        calls: &[(&Operation<'_>, Model)],
        mishap: fn(&Operation<'_>) -> Term,
    ) -> Result<bool, Error> {
        let (mut context, mut rest_fails) = (String::new(), smt::truth(false));
        for (step, (operation, arguments)) in calls.iter().enumerate().rev() {
            let pinned = smt::all(operation.arguments().map(|one| arguments.pin(&one.name)));
            context.insert_str(0, &at(&(declare(operation) + &smt::assert(&pinned)), 'v', step, 0));
            let goes_wrong = match &operation.leaves {
                Some((exists, is_state)) if step + 1 < calls.len() => {
                    let then = smt::any([smt::not(exists), smt::all([is_state, &rest_fails])]);
                    smt::all([operation.call.returned().holds, then])
                }
                _ => smt::truth(false),
            };
            rest_fails = at(&smt::any([mishap(operation), goes_wrong]), 'v', step, 0);
        }
        Ok(!self.solver.within(&context, |solver| solver.is_impossible(&rest_fails))?)
    }
}
