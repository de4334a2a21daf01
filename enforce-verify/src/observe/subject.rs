//! One property's plan, run on rows in the compiler's interpreter, one binding of its keys at a time.

use super::{Alphabet, Row};
use crate::engine::{Decided, Stop};
use crate::limits;
use enforce_compiler::Plan;
use enforce_compiler::interpret::{Instance, Interpreter, Step};
use enforce_compiler::plan::{Input, InputKind, Integer, Type, Value};
use enforce_compiler::runs::{Likeness, Runs};
use enforce_runtime::{Cause, Checker, Logic, Mode, Moment, Place, Standing, Time, Verdict};

/// For each key, its value if it has one.
pub type Binding = Vec<Option<Value>>;

pub struct Subject<'p> {
    pub runs: &'p Runs,
    pub plan: &'p Plan,
    pub interpreter: Interpreter<'p>,
    /// The positions of the keys among the inputs.
    keys: Vec<usize>,
}

/// A row as the plan reads it.
pub struct Reading {
    pub event: usize,
    pub values: Vec<Value>,
}

/// The instance of one binding, once its trace has begun.
#[derive(Clone, Default)]
pub struct Slice(pub Option<Instance>);

impl Reading {
    pub fn step(&self) -> Step<'_> {
        Step { event: self.event, values: &self.values }
    }
}

impl<'p> Subject<'p> {
    pub fn new(runs: &'p Runs) -> Self {
        let plan = runs.plan();
        let keys = (0..plan.inputs.len()).filter(|&input| plan.inputs[input].kind == InputKind::Key).collect();
        Subject { runs, plan, interpreter: Interpreter::new(plan), keys }
    }

    /// Every binding, partial ones included, that some event can belong to, given the `values` of each key.
    pub fn bindings(&self, values: impl Fn(&str) -> Option<Vec<Value>>) -> Decided<Vec<Binding>> {
        let too_many = || Stop::Beyond(format!("`{}` has more than {} bindings", self.plan.name, limits::BINDINGS));
        let (mut choices, mut count) = (Vec::new(), 1usize);
        for input in self.keys.iter().map(|&key| &self.plan.inputs[key]) {
            let values = values(&input.name).ok_or_else(too_many)?;
            count = Some(count.saturating_mul(values.len() + 1))
                .filter(|&count| count <= limits::BINDINGS)
                .ok_or_else(too_many)?;
            choices.push(values.iter().map(|value| Some(typed(value, input.ty))).chain([None]).collect());
        }
        let sees = |binding: &Binding| {
            self.plan
                .events
                .iter()
                .any(|event| self.keys.iter().zip(binding).all(|(&key, value)| value.is_some() || !event.has(key)))
        };
        Ok(product(choices).into_iter().filter(sees).collect())
    }

    pub fn bindings_in(&self, alphabet: &Alphabet) -> Decided<Vec<Binding>> {
        self.bindings(|key| alphabet.column(key, limits::BINDINGS))
    }

    /// ` for i = 0`, or nothing if it binds no key.
    pub fn describe_binding(&self, binding: &Binding) -> String {
        let describe = |(&key, value): (&usize, &Option<Value>)| {
            Some(format!("{} = {}", self.plan.inputs[key].name, text(value.as_ref()?)))
        };
        let bound = self.keys.iter().zip(binding).filter_map(describe).collect::<Vec<_>>().join(", ");
        if bound.is_empty() { bound } else { format!(" for {bound}") }
    }

    /// Nothing if the row is none of its events.
    pub fn read(&self, row: &Row) -> Option<Reading> {
        let event = self.plan.events.iter().position(|event| event.name.is_empty() || event.name == row.event)?;
        let value = |input: &Input| row.cells.get(&input.name).map_or(input.ty.zero(), |cell| typed(cell, input.ty));
        Some(Reading { event, values: self.plan.inputs.iter().map(value).collect() })
    }

    /// The same, if the row is also in the trace of `binding`, which `has_begun` or else must begin with it.
    pub fn read_for(&self, row: Option<&Row>, binding: &Binding, has_begun: bool) -> Option<Reading> {
        self.read(row?).filter(|Reading { event, values }| {
            let agrees = |(&key, value): (&usize, &Option<Value>)| {
                !self.plan.events[*event].has(key) || value.as_ref() == Some(&values[key])
            };
            self.keys.iter().zip(binding).all(agrees) && (has_begun || self.plan.can_begin(*event))
        })
    }

    pub fn first_slice(&self) -> Slice {
        Slice((!self.plan.starts_at_first_event()).then(|| (&self.interpreter).initial(Time::ZERO)))
    }

    /// Lets time pass until `now`, takes the step if there is one, and returns the requirements that failed, with why.
    pub fn advance(
        &self,
        Slice(slice): &mut Slice,
        step: Option<&Reading>,
        now: Time,
        mode: Mode,
    ) -> Decided<Vec<(usize, Cause)>> {
        let (logic, mut failed) = (&self.interpreter, Vec::new());
        let instance = match slice {
            None if step.is_none() => return Ok(failed),
            _ => slice.get_or_insert_with(|| logic.initial(now)),
        };
        let due = |instance: &Instance| {
            (0..self.plan.parts()).filter_map(|part| Some((logic.deadline(instance, part)?, part))).min()
        };
        while let Some((_, part)) = due(instance).filter(|&(last, _)| last < now) {
            failed.extend(logic.expire(instance, part).map(|_| (part, Cause::Deadline)));
        }
        if let Some(reading) = step {
            failed.extend(logic.step(instance, reading.step(), Moment { now, place: Place::Row(0) }, mode).causes());
        }
        if failed.iter().any(|&(_, cause)| cause == Cause::Capacity) {
            return Err(Stop::Beyond(format!("a queue of `{}` reaches its capacity", self.plan.name)));
        }
        Ok(failed.into_iter().map(|(part, cause)| (self.plan.requirement_of(part), cause)).collect())
    }

    /// Whether a requirement would fail if the trace ended here.
    pub fn is_pending(&self, Slice(slice): &Slice, requirement: usize, now: Time) -> bool {
        let lacks = |bit: u8| {
            let mut parts = (0..self.plan.parts()).filter(|&part| self.plan.requirement_of(part) == requirement);
            slice.as_ref().is_some_and(|instance| {
                parts.any(|part| (&self.interpreter).standing(instance, part, now).0 & bit == 0)
            })
        };
        lacks(Standing::ACCEPTING) && lacks(Standing::SETTLED)
    }

    /// The fewest rows, from `least` on, after which a monitor reports a failure, and whether it must be told that the
    /// trace is complete.
    pub fn failure_in(&self, rows: &[(Row, u64)], least: usize) -> Option<(usize, bool)> {
        let mut checker = Checker::new(&self.interpreter);
        checker.start(Time::ZERO);
        rows.iter().zip(1..).find_map(|((row, nanos), count)| {
            let now = Time::from_nanos(*nanos);
            _ = self.read(row).map(|reading| checker.push(reading.step(), now).is_ok());
            let verdict = if checker.poll(now).is_err() { Verdict::Violated } else { checker.verdict() };
            (count >= least && verdict <= Verdict::Pending).then_some((count, verdict == Verdict::Pending))
        })
    }

    pub fn describe(&self, Slice(slice): &Slice, now: Time, out: &mut Likeness) {
        out.words.push(slice.is_some().into());
        slice.iter().for_each(|instance| self.interpreter.describe(instance, now, out));
    }
}

/// A cell as a value of a property's type.
fn typed(cell: &Value, ty: Type) -> Value {
    match (cell, ty) {
        (&Value::Int(value), Type::Int(Integer::U128)) => Value::Wide(value as u128),
        (&Value::Int(value), Type::Float) => Value::Float(value as f64),
        (Value::Int(value), Type::Text | Type::Id) => Value::Text(value.to_string()),
        _ => cell.clone(),
    }
}

/// A value as a trace holds it.
pub fn text(value: &Value) -> String {
    match value {
        Value::Bool(value) => value.to_string(),
        Value::Int(value) => value.to_string(),
        Value::Wide(value) => value.to_string(),
        Value::Float(value) => format!("{value:?}"),
        Value::Text(value) => value.clone(),
    }
}

/// Each way to take one from every list, the last changing fastest.
pub fn product<T: Clone>(lists: impl IntoIterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.into_iter().fold(vec![Vec::new()], |ways, list| {
        ways.iter().flat_map(|way| list.iter().map(move |one| [&way[..], std::slice::from_ref(one)].concat())).collect()
    })
}
