//! The product of machines that use memory, with that memory folded into its states.
//!
//! A state has the value of each variable, and says of each register how many dates it holds; those are clocks in
//! rotation. Each step is run on unknown data, and split at the first condition that is not yet decided.

mod registers;
mod step;

use super::joint::{Effect, Joint};
use super::{moves, too_large};
use crate::analysis::enforce::Obstacle;
use crate::analysis::{Part, Parts, parts, verdicts};
use crate::automata::{Context, Graph};
use crate::collections::{Gather, Interner, PushAll, Set};
use crate::diagram::Diagram;
use crate::limits;
use crate::plan::{Term, TermKind, Test, Value};
use registers::{Fold, Ring};
use step::Step;

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    machines: Vec<usize>,
    variables: Vec<Value>,
    rings: Vec<Ring>,
}

/// What ends the run of a step early.
enum Stop {
    /// It violates, or its arithmetic faults.
    Violation,
    /// It depends on this condition.
    Ask(u32),
    /// This register must remember so many steps.
    Deepen(usize, usize),
    Unfit(Obstacle),
}

struct Unfolder<'a> {
    parts: &'a [Part],
    /// For each machine and state, when a deadline has passed.
    overdue: Vec<Vec<Diagram>>,
    /// Whether sliding windows stay conditions, for the driver to follow.
    keeps_limits: bool,
    /// For each register, how it is folded, if it is.
    folds: Vec<Option<Fold>>,
    /// The names of the clocks: the plan's, then those of the folds.
    clocks: Vec<String>,
}

/// The conditions on data that some machine tests.
fn tested<'c>(context: &'c Context, parts: &[Part]) -> impl Iterator<Item = &'c Term> + use<'c> {
    let of_part = |part: &Part| Graph::new(&context.diagrams, &part.automaton).decisions;
    let mut conditions: Vec<_> = parts.iter().flat_map(of_part).map(|it| it.condition as usize).gather();
    conditions.sort_unstable();
    conditions.dedup();
    conditions.into_iter().filter_map(|condition| match &context.conditions[condition].test {
        Test::Data(term) => Some(term),
        Test::Clock(_) => None,
    })
}

/// Whether a table cannot hold the machines as they are.
pub fn is_needed(context: &Context, parts: &[Part], keeps_limits: bool) -> bool {
    let fits = |term: &Term| term.is_question() || keeps_limits && moves::is_limit(&context.plan, term);
    let may_not_fit = |test: &Test| matches!(test, Test::Data(term) if !fits(term));
    !context.plan.variables.is_empty()
        || context.conditions.iter().any(|one| may_not_fit(&one.test)) && !tested(context, parts).all(fits)
}

/// The product of `machines`, which are those of `all` in their smallest form.
pub fn product(context: &mut Context, all: &Parts, machines: &[Part], keeps_limits: bool) -> Result<Joint, Obstacle> {
    let (plan, mut read) = (&context.plan, Vec::new());
    let actions = |parts: &[Part]| {
        parts.iter().flat_map(|it| it.automaton.edges.iter().flat_map(|it| it.action)).gather::<Vec<_>>()
    };
    let assignments = |parts| actions(parts).into_iter().flat_map(|action| &plan.actions[action as usize].assignments);
    let terms = tested(context, machines).filter(|term| !(keeps_limits && moves::is_limit(plan, term)));
    let mut stack: Vec<_> = terms.chain(assignments(machines).map(|(_, term)| term)).gather();
    while let Some(term) = stack.pop() {
        match term.kind {
            TermKind::Register(register) if !read.contains(&register) => {
                read.push(register);
                stack.push_all([&plan.registers[register].left, &plan.registers[register].right]);
            }
            TermKind::Variable(variable)
                if assignments(&all.assumed_machines).any(|(written, _)| *written == variable) =>
            {
                let reason =
                    format!("a requirement reads `{}`, which an assumption writes", plan.variables[variable].name);
                let help =
                    "an assumption follows the input and a requirement the output, so give each its own variables";
                return Err(Obstacle::whole(&reason, help));
            }
            _ => stack.push_all(term.children()),
        }
    }
    let folds = (0..plan.registers.len())
        .map(|register| read.contains(&register).then(|| Fold::new(&plan.registers[register])));
    let folds = folds.gather();
    let overdue = machines.iter().map(|part| verdicts::overdue(context, &part.automaton)).gather();
    let mut unfolder = Unfolder { parts: machines, overdue, keeps_limits, folds, clocks: Vec::new() };
    loop {
        match unfolder.explore(context) {
            Ok(joint) => return Ok(joint),
            Err(Stop::Deepen(register, depth)) => {
                for fold in unfolder.folds[register].iter_mut() {
                    fold.depth = depth;
                }
            }
            Err(Stop::Unfit(obstacle)) => return Err(obstacle),
            Err(Stop::Violation | Stop::Ask(_)) => unreachable!("cells handle those"),
        }
    }
}

impl Unfolder<'_> {
    fn explore(&mut self, context: &mut Context) -> Result<Joint, Stop> {
        self.lay_out_clocks(context)?;
        let (mut states, mut effects, mut cells) = (Interner::default(), Interner::default(), Vec::new());
        states.intern(State {
            machines: vec![0; self.parts.len()],
            variables: context.plan.variables.iter().map(|variable| variable.initial.clone()).gather(),
            rings: vec![Ring::default(); self.folds.len()],
        });
        let events = context.plan.events.len();
        while let Some(state) = states.get(cells.len() / events).cloned() {
            let mut number = |outcome: Option<(State, u64)>| {
                let effect: Effect = outcome.map(|(target, resets)| (states.intern(target) as u32, resets));
                effects.intern(effect)
            };
            for event in 0..events {
                cells.push(self.cell(context, (&state, event), &mut Vec::new(), &mut number)?);
            }
            if states.len() > limits::JOINT_STATES {
                return Err(Stop::Unfit(too_many_states(context, &states)));
            }
        }
        let accepting = states.iter().map(|state| parts::accept(self.parts, &state.machines)).gather();
        Ok(Joint { accepting, cells, effects: effects.to_vec(), clocks: self.clocks.len() })
    }

    fn lay_out_clocks(&mut self, context: &Context) -> Result<(), Stop> {
        self.clocks = context.plan.clocks.clone();
        for (fold, register) in self.folds.iter_mut().zip(&context.plan.registers) {
            let Some(fold) = fold else { continue };
            fold.first_clock = self.clocks.len();
            if fold.clocks() > limits::ZONE_CLOCKS || self.clocks.len() + fold.clocks() >= limits::ALL_CLOCKS {
                let reason =
                    format!("a range here takes {} clocks, and the limit is {}", fold.clocks(), limits::ZONE_CLOCKS);
                let help = "a `count` can be of any size under `delay` or `transaction`, if time sets only lower bounds \
                    and no uncontrollable event can leave the property pending or violate it";
                return Err(Stop::Unfit(Obstacle::new(context, register.requirement, &reason, None, help)));
            }
            self.clocks.push_all((0..fold.clocks()).map(|slot| format!("age{}", fold.first_clock + slot)));
        }
        Ok(())
    }

    /// The diagram of a step from a state, given the conditions that are `decided`. `number` makes its leaves.
    fn cell(
        &self,
        context: &mut Context,
        from: (&State, usize),
        decided: &mut Vec<(u32, bool)>,
        number: &mut dyn FnMut(Option<(State, u64)>) -> usize,
    ) -> Result<Diagram, Stop> {
        context.diagrams.spend(8 + decided.len() * decided.len()).map_err(|_| Stop::Unfit(too_large()))?;
        let outcome = match Step::run(self, context, from, decided) {
            Ok(outcome) => Some(outcome),
            Err(Stop::Violation) => None,
            Err(Stop::Ask(condition)) => {
                let mut branches = [Diagram::FALSE; 2];
                for answer in [false, true] {
                    decided.push((condition, answer));
                    branches[usize::from(answer)] = self.cell(context, from, decided, number)?;
                    decided.pop();
                }
                let condition = context.diagrams.variable(condition);
                return Ok(context.diagrams.choose(condition, branches[1], branches[0]));
            }
            Err(stop) => return Err(stop),
        };
        Ok(context.diagrams.leaf(number(outcome)))
    }
}

/// Blames the variable with the most values, if it has many.
fn too_many_states(context: &Context, states: &[State]) -> Obstacle {
    let values = |variable: usize| states.iter().map(|it| &it.variables[variable]).gather::<Set<_>>().len();
    let most =
        context.plan.variables.iter().enumerate().map(|(number, variable)| (values(number), &variable.name)).max();
    most.filter(|&(values, _)| values > 64).map_or_else(too_large, |(values, name)| {
        Obstacle::whole(&format!("`{name}` can take {values} values or more, too many to foresee"), step::BOUND_IT)
    })
}
