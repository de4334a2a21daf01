//! The rows and the waits that are worth trying from an instance: those on either side of what it compares them with.

use crate::limits;
use enforce_compiler::Plan;
use enforce_compiler::interpret::{Instance, Interpreter};
use enforce_compiler::plan::{Ages, InputKind, Integer, Term, TermKind, Type, Value, duration_text};
use enforce_compiler::runs::Likeness;
use enforce_runtime::{Datum, Logic};
use std::collections::BTreeSet;

pub struct Inputs<'p> {
    plan: &'p Plan,
    /// For each input, the constants that matter to it, and whether it is only compared with them.
    constants: Vec<(BTreeSet<Value>, bool)>,
    /// The last nanosecond on the near side of each bound on a clock, and of each end of a range.
    clock_bounds: BTreeSet<u64>,
    range_ends: BTreeSet<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timing {
    AtOnce,
    /// Near a bound on a clock, which the machine's own conditions name.
    Clock,
    Edge(Edge),
}

/// An instant beside which the property changes, each with whether it is the one just after.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    /// That of this part.
    Deadline(usize, bool),
    /// An earlier step is this old.
    Age(u64, bool),
    /// An earlier step enters or leaves a range about the past.
    Window(bool),
}

impl Edge {
    pub fn part(self) -> Option<usize> {
        if let Edge::Deadline(part, _) = self { Some(part) } else { None }
    }

    pub fn is_past(self) -> bool {
        let (Edge::Deadline(_, is_past) | Edge::Age(_, is_past) | Edge::Window(is_past)) = self;
        is_past
    }

    pub fn describe(self) -> String {
        match self {
            Edge::Deadline(_, false) => "at the deadline".into(),
            Edge::Deadline(_, true) => "1ns past the deadline".into(),
            Edge::Age(age, is_past) => {
                format!("{} after an earlier step", duration_text(i128::from(age) + i128::from(is_past)))
            }
            Edge::Window(false) => "1ns before a range moves on".into(),
            Edge::Window(true) => "as a range moves on".into(),
        }
    }
}

impl<'p> Inputs<'p> {
    pub fn new(plan: &'p Plan) -> Self {
        let terms = plan.terms();
        let literal =
            |(_, term): &(_, &Term)| if let TermKind::Literal(value) = &term.kind { Some(value.clone()) } else { None };
        let constants = |input: usize| {
            let readers = terms.iter().filter(|(_, term)| term.kind == TermKind::Input(input));
            let compared: Option<_> =
                readers.map(|(reader, _)| reader.and_then(Term::compared_constant).cloned()).collect();
            let is_free = plan.queries.is_empty();
            compared
                .filter(|_| is_free)
                .map_or_else(|| (terms.iter().filter_map(literal).collect(), false), |all| (all, true))
        };
        let ranges = plan.circuits.iter().flat_map(|circuit| &circuit.operators).map(|operator| operator.ages);
        let ranges = ranges.chain(plan.queries.iter().flat_map(|query| query.gaps()));
        let ends = |ages: Ages| ages.from.checked_sub(1).into_iter().chain(ages.ends().then_some(ages.to));
        Inputs {
            plan,
            constants: (0..plan.inputs.len()).map(constants).collect(),
            clock_bounds: plan
                .clock_bounds()
                .iter()
                .map(|bound| bound.at_most.max(-1 - bound.at_most) as u64)
                .collect(),
            range_ends: ranges.flat_map(ends).collect(),
        }
    }

    /// Each event with each choice of values, given those of the variables.
    pub fn rows(&self, variables: &[Value]) -> impl Iterator<Item = (usize, Vec<Value>)> {
        let choices: Vec<_> = (0..self.plan.inputs.len()).map(|input| self.values(input, variables)).collect();
        let first: Vec<_> = choices.iter().map(|all| all[0].clone()).collect();
        let mut rows = Vec::new();
        for (number, event) in self.plan.events.iter().enumerate() {
            let inputs = || event.arguments.iter().map(|argument| argument.input);
            let count = inputs().fold(1usize, |count, input| count.saturating_mul(choices[input].len()));
            for mut rest in 0..count.min(limits::LETTERS) {
                let mut values = first.clone();
                for input in inputs() {
                    values[input] = choices[input][rest % choices[input].len()].clone();
                    rest /= choices[input].len();
                }
                rows.push((number, values));
            }
        }
        rows.into_iter()
    }

    /// At least one. A key has only one, so that all steps go to the same instance.
    fn values(&self, number: usize, variables: &[Value]) -> Vec<Value> {
        let (input, (constants, is_only_compared)) = (&self.plan.inputs[number], &self.constants[number]);
        let variables = if *is_only_compared { &[][..] } else { &variables[..self.plan.variables.len()] };
        let known = || constants.iter().chain(variables);
        let mut values: Vec<Value> = match input.ty {
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Int(ty) => {
                let whole = |value: &Value| match *value {
                    Value::Int(value) => Some(value),
                    Value::Wide(value) => i128::try_from(value).ok(),
                    _ => None,
                };
                // What a total still lacks of its limit.
                let gaps = variables
                    .iter()
                    .filter_map(whole)
                    .flat_map(|own| known().filter_map(whole).map(move |one| one.saturating_sub(own).saturating_abs()));
                let near = known()
                    .filter_map(whole)
                    .chain(gaps)
                    .flat_map(|one| [one, one.saturating_add(1), one.saturating_sub(1)]);
                let spare = if *is_only_compared { &[1][..] } else { &[1, 0, 2] };
                let typed = |one: i128| if ty == Integer::U128 { Value::Wide(one as u128) } else { Value::Int(one) };
                near.chain(spare.iter().copied()).filter(|&one| ty.fit(Datum::Int(one)).is_some()).map(typed).collect()
            }
            Type::Float => {
                let numbers =
                    known().filter_map(|value| if let Value::Float(value) = *value { Some(value) } else { None });
                let near = numbers.flat_map(|one| [one, one.next_up(), one.next_down(), one + 1.0, one - 1.0]);
                near.filter(|one| one.is_finite()).chain([0.0, 1.0]).map(Value::Float).collect()
            }
            Type::Text | Type::Id => {
                let fresh = (1..)
                    .map(|count| Value::Text(format!("{}{count}", input.name)))
                    .filter(|one| !constants.contains(one));
                let texts = known().filter(|one| matches!(one, Value::Text(text) if !text.is_empty())).cloned();
                fresh.take(if *is_only_compared { 1 } else { 2 }).chain(texts).collect()
            }
        };
        let mut seen = BTreeSet::new();
        values.retain(|value| seen.insert(value.clone()));
        values.truncate(if input.kind == InputKind::Key { 1 } else { usize::MAX });
        values
    }

    /// How long to wait after the step at `now`, so as to be on either side of some bound.
    pub fn waits(
        &self,
        logic: &Interpreter<'_>,
        instance: &Instance,
        like: &Likeness,
        now: u64,
    ) -> BTreeSet<(u64, Timing)> {
        let mut waits = BTreeSet::new();
        let mut around = |last: i128, timing: &dyn Fn(bool) -> Timing| {
            for is_past in [false, true] {
                let wait = u64::try_from(last + i128::from(is_past))
                    .ok()
                    .filter(|wait| wait.checked_add(now).is_some_and(|time| time < u64::MAX));
                waits.extend(wait.map(|wait| (wait, timing(is_past))));
            }
        };
        for part in 0..self.plan.parts() {
            let Some(last) = logic.deadline(instance, part) else { continue };
            around(i128::from(last.as_nanos()) - i128::from(now), &|is_past| {
                Timing::Edge(Edge::Deadline(part, is_past))
            });
        }
        for &instant in like.instants.iter().chain(&[0]) {
            if instant > 0 {
                around(instant - 1, &|is_past| Timing::Edge(Edge::Window(is_past)));
                continue;
            }
            self.clock_bounds.iter().for_each(|&bound| around(instant + i128::from(bound), &|_| Timing::Clock));
            for &end in &self.range_ends {
                around(instant + i128::from(end), &|is_past| Timing::Edge(Edge::Age(end, is_past)));
            }
        }
        waits
    }
}
