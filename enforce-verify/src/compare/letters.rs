//! The rows and the waits from which the traces of a question are made.
//!
//! A value that is only compared with constants needs a few stand-ins: each constant, and its neighbours. Where
//! stand-ins may miss a case, a counterexample is still a real one, but finding none decides nothing.

use super::Traces;
use crate::engine::{Decided, Stop};
use crate::limits;
use crate::model::gcd;
use crate::observe::{Row, Subject, product, regions};
use enforce_compiler::plan::{Input, InputKind, Term, TermKind, Type, Value, duration_text};
use enforce_compiler::{Diagnostic, Plan};
use std::collections::{BTreeMap, BTreeSet};

/// How time passes between rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Untimed,
    /// In multiples of this many nanoseconds.
    Units(u64),
    /// Freely. Every bound is a multiple of this many nanoseconds.
    Regions(u64),
}

pub struct Letters {
    pub columns: BTreeMap<String, Vec<Value>>,
    pub rows: Vec<Row>,
    pub pace: Pace,
    /// Why they may not cover every trace.
    pub doubt: Option<String>,
}

pub fn check_types([one, other]: [&Plan; 2]) -> Result<(), Diagnostic> {
    for (input, twin) in other.inputs.iter().filter_map(|input| Some((input, named(one, &input.name)?))) {
        if input.ty != twin.ty && [input.ty, twin.ty].iter().any(|ty| !matches!(ty, Type::Text | Type::Id)) {
            let message = format!("`{}` is `{}` here, but `{}` in `{}`", input.name, input.ty, twin.ty, one.name);
            return Err(Diagnostic::error(input.span, message).help("give it one type in both"));
        }
    }
    Ok(())
}

fn named<'p>(plan: &'p Plan, name: &str) -> Option<&'p Input> {
    plan.inputs.iter().find(|input| input.name == name)
}

impl Letters {
    pub fn new(subjects: &[Subject<'_>; 2], traces: Traces) -> Decided<Letters> {
        let plans = subjects.each_ref().map(|subject| subject.plan);
        let mut letters = Letters { columns: BTreeMap::new(), rows: Vec::new(), pace: Pace::Untimed, doubt: None };
        let mut events: BTreeSet<_> =
            plans.iter().flat_map(|plan| &plan.events).map(|event| event.name.as_str()).collect();
        // A property without events also sees the rows of events that neither has.
        if events.len() > 1 && events.remove("") {
            events.insert("(other)");
        }
        // One value for each key is enough if both slice the trace alike. Otherwise a second stands for all the others.
        let keys = |event| plans.map(|plan| carried(plan, event, Some(InputKind::Key)));
        let shared: Vec<_> = events
            .iter()
            .filter_map(|event| if let [Some(one), Some(other)] = keys(event) { Some([one, other]) } else { None })
            .collect();
        if shared.iter().any(|[premise, conclusion]| !premise.is_subset(conclusion)) {
            letters.doubt =
                Some("there is no counterexample with two values for each key, but more may give one".into());
        }
        let key_values = if shared.iter().all(|[premise, conclusion]| premise == conclusion) { 1 } else { 2 };
        for input in plans.iter().flat_map(|plan| &plan.inputs) {
            let values = letters.stand_ins(plans, input, key_values);
            letters.columns.insert(input.name.clone(), values);
        }
        for event in events {
            let names: BTreeSet<_> = plans.iter().filter_map(|plan| carried(plan, event, None)).flatten().collect();
            let count = names.iter().fold(1usize, |count, &name| count.saturating_mul(letters.columns[name].len()));
            if letters.rows.len().saturating_add(count) > limits::LETTERS {
                return Err(Stop::Beyond(format!("the properties tell more than {} rows apart", limits::LETTERS)));
            }
            let row = |values| Row {
                event: event.into(),
                cells: names.iter().map(|&name| name.to_owned()).zip(values).collect(),
            };
            letters.rows.extend(product(names.iter().map(|&name| letters.columns[name].clone())).into_iter().map(row));
        }
        letters.set_pace(subjects, traces);
        Ok(letters)
    }

    fn stand_ins(&mut self, plans: [&Plan; 2], input: &Input, key_values: usize) -> Vec<Value> {
        let (mut constants, mut is_only_compared) = (Vec::new(), true);
        for plan in plans {
            let reads = |term: &Term| matches!(term.kind, TermKind::Input(one) if plan.inputs[one].name == input.name);
            for (reader, _) in plan.terms().into_iter().filter(|(_, term)| reads(term)) {
                let constant = reader.and_then(Term::compared_constant);
                is_only_compared &= constant.is_some();
                constants.extend(constant.cloned());
            }
        }
        if !is_only_compared {
            let terms = plans.iter().flat_map(|plan| plan.terms());
            constants.extend(terms.filter_map(|(_, term)| {
                if let TermKind::Literal(value) = &term.kind { Some(value.clone()) } else { None }
            }));
        }
        let is_key = plans.iter().any(|plan| named(plan, &input.name).is_some_and(|own| own.kind == InputKind::Key));
        let spare = if is_only_compared && (!is_key || key_values == 1) { 1 } else { 2 };
        let values: BTreeSet<_> = match input.ty {
            Type::Bool => return vec![Value::Bool(false), Value::Bool(true)],
            Type::Int(int) if int.bits == 8 && !is_only_compared => {
                return (int.min()..=int.max() as i128).map(Value::Int).collect();
            }
            Type::Int(int) => {
                let number = |value: &Value| match *value {
                    Value::Int(value) => Some(value),
                    Value::Wide(value) => value.try_into().ok(),
                    _ => None,
                };
                is_only_compared &= constants.iter().all(|value| number(value).is_some_and(|value| value < i128::MAX));
                let near = constants
                    .iter()
                    .filter_map(number)
                    .flat_map(|value| value.saturating_sub(spare)..=value.saturating_add(spare));
                near.chain(0..spare)
                    .filter(|&value| int.fit(enforce_runtime::Datum::Int(value)).is_some())
                    .map(Value::Int)
                    .collect()
            }
            Type::Float => {
                let numbers = constants
                    .iter()
                    .filter_map(|value| if let Value::Float(value) = *value { Some(value) } else { None });
                numbers
                    .flat_map(|value| [value.next_down(), value, value.next_up(), f64::NAN])
                    .chain([0.0])
                    .map(Value::Float)
                    .collect()
            }
            Type::Text | Type::Id => {
                constants.retain(|value| matches!(value, Value::Text(_)));
                let fresh = (1..)
                    .map(|number| Value::Text(format!("{}{number}", input.name)))
                    .filter(|one| !constants.contains(one));
                fresh.take(spare as usize).chain(constants.iter().cloned()).collect()
            }
        };
        if !is_only_compared {
            self.doubt =
                Some(format!("there is no counterexample with the values of `{}` that were tried", input.name));
        }
        values.into_iter().collect()
    }

    fn set_pace(&mut self, subjects: &[Subject<'_>; 2], traces: Traces) {
        let mut bounds = Vec::new();
        for plan in subjects.iter().map(|subject| subject.plan) {
            let operators = plan.circuits.iter().flat_map(|circuit| &circuit.operators).map(|operator| operator.ages);
            let ranges = operators.chain(plan.registers.iter().map(|register| register.setting.ages));
            let tables =
                plan.queries.iter().flat_map(|query| query.tables.iter().map(|one| one.ages).chain(query.gaps()));
            bounds.extend(ranges.chain(tables).flat_map(|ages| [ages.from, if ages.ends() { ages.to } else { 0 }]));
            bounds.extend(plan.clock_bounds().iter().map(|bound| bound.at_most.unsigned_abs() as u64));
        }
        // A strict bound is a nanosecond from the one that was written.
        let written = |nanos: u64| if matches!(nanos % 1000, 1 | 999) { (nanos + 1) / 1000 * 1000 } else { nanos };
        let grain =
            Some(bounds.into_iter().map(written).fold(0, gcd)).filter(|&grain| grain > 0).unwrap_or(1_000_000_000);
        let needs_unit =
            traces != Traces::Finite && subjects.iter().flat_map(|one| &one.runs.promises).any(|one| one.needs_unit);
        self.pace = if subjects.iter().all(|subject| !subject.plan.is_timed()) {
            Pace::Untimed
        } else if !grain.is_multiple_of(2 * regions::STEP as u64) {
            Pace::Units(1)
        } else if needs_unit {
            self.doubt = Some(format!(
                "there is no counterexample with steps at multiples of {}",
                duration_text((grain / 2).into())
            ));
            Pace::Units(grain / 2)
        } else {
            Pace::Regions(grain)
        };
    }
}

/// The names of what a property reads of an event, or of one kind of that. Nothing if it does not see the event.
fn carried<'p>(plan: &'p Plan, event: &str, kind: Option<InputKind>) -> Option<BTreeSet<&'p str>> {
    let event = plan.events.iter().find(|own| own.name.is_empty() || own.name == event)?;
    let inputs = event.arguments.iter().map(|argument| &plan.inputs[argument.input]);
    Some(inputs.filter(|input| kind.is_none_or(|kind| input.kind == kind)).map(|input| input.name.as_str()).collect())
}
