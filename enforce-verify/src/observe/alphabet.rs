//! Makes a row of a trace out of each step of a model. Properties find their events and values by name, as in a log.
//!
//! A field is read before its step, and a signal after it. Steps whose rows are made in the same way are of one kind.

use crate::engine::Via;
use crate::finite::System;
use crate::model::{Atom, Domain, Expr, Interval, Meaning};
use enforce_compiler::plan::{Input, InputKind, Type, Value};
use enforce_compiler::{Diagnostic, Plan};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Letters are numbered until there are this many.
const NUMBERED: usize = 4096;

/// One step of a trace. Its values are booleans, integers and texts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Row {
    pub event: String,
    pub cells: BTreeMap<String, Value>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kind {
    /// The event and the cells that are constant. There is none if no property sees the step.
    constant: Option<Row>,
    /// The cell of each probe, and how to read its value.
    varying: Vec<(String, Domain)>,
    /// What is computed in the state before the step, and in the one after.
    pub probes: [Vec<Expr>; 2],
    pub duration: u64,
}

/// The number of a kind's first letter, and the least value and the count of values of each probe.
type Numbering = (usize, Box<[(i64, usize)]>);

pub struct Alphabet {
    pub kinds: Vec<Kind>,
    /// For each [`Via`].
    pub kind_of: Vec<u32>,
    /// For each kind, the bounds on its probes.
    pub bounds: Vec<Vec<Interval>>,
    /// For each kind that has few letters.
    numbering: Vec<Option<Numbering>>,
    /// How many letters are numbered.
    pub letters: usize,
}

impl Kind {
    /// The row of a step whose probes have these values.
    pub fn row(&self, values: &[i64]) -> Option<Row> {
        let mut row = self.constant.clone()?;
        row.cells.extend(
            self.varying.iter().zip(values).map(|((name, domain), &value)| (name.clone(), cell(domain, value))),
        );
        Some(row)
    }
}

impl Alphabet {
    /// The rows that `plans` read. `atoms` are further signals.
    pub fn new(system: &System, plans: &[&Plan], atoms: &[Atom]) -> Result<Alphabet, Diagnostic> {
        let (mut numbers, mut kinds) = (FxHashMap::default(), Vec::new());
        let (is_timed, unit) = (plans.iter().any(|plan| plan.is_timed()), system.model.time_unit());
        let mut kind_of = Vec::new();
        for via in (0..system.model.transitions.len() as u32 + 2).map(Via::numbered) {
            // Time goes on in a state that has no step, a `unit` at each repeat.
            let duration = match via {
                Via::Stutter if is_timed => unit,
                Via::Transition(transition) if is_timed => system.model.transitions[transition].duration,
                _ => 0,
            };
            kind_of.push(*numbers.entry(Kind { duration, ..kind(system, via, plans, atoms)? }).or_insert_with_key(
                |kind| {
                    kinds.push(kind.clone());
                    kinds.len() as u32 - 1
                },
            ));
        }
        let bounds_of =
            |kind: &Kind| kind.probes.iter().flatten().map(|probe| probe.interval(&system.model.variables)).collect();
        let (bounds, mut letters): (Vec<Vec<Interval>>, _) = (kinds.iter().map(bounds_of).collect(), 0);
        let number = |bounds: &Vec<Interval>| {
            let count = combinations(bounds).filter(|&count| count <= NUMBERED - letters)?;
            letters += count;
            Some((letters - count, bounds.iter().map(|one| (one.least as i64, one.size() as usize)).collect()))
        };
        let numbering = bounds.iter().map(number).collect();
        Ok(Alphabet { kinds, kind_of, bounds, numbering, letters })
    }

    /// The number of a letter, if it has one.
    #[inline(always)]
    pub fn letter(&self, kind: u32, values: &[i64]) -> Option<usize> {
        let (first, digits) = self.numbering[kind as usize].as_ref()?;
        Some(
            first
                + digits
                    .iter()
                    .zip(values)
                    .fold(0, |all, (&(least, count), value)| all * count + (value - least) as usize),
        )
    }

    /// Each list of values that a kind's probes can have, the last changing fastest. Nothing if there are over `most`.
    pub fn valuations(&self, kind: usize, most: usize) -> Option<Vec<Vec<i64>>> {
        combinations(&self.bounds[kind]).filter(|&count| count <= most)?;
        Some(super::product(self.bounds[kind].iter().map(|one| (one.least as i64..=one.most as i64).collect())))
    }

    /// The values that rows can have in a column. Nothing if one probe has more than `most`.
    pub fn column(&self, name: &str, most: usize) -> Option<Vec<Value>> {
        let mut values = BTreeSet::new();
        for (kind, bounds) in self.kinds.iter().zip(&self.bounds) {
            values.extend(kind.constant.iter().filter_map(|row| row.cells.get(name).cloned()));
            for ((_, domain), bounds) in kind.varying.iter().zip(bounds).filter(|((own, _), _)| own == name) {
                (bounds.size() <= most as u128).then_some(())?;
                values.extend((bounds.least..=bounds.most).map(|value| cell(domain, value as i64)));
            }
        }
        Some(values.into_iter().collect())
    }

    /// The row of a step between two states.
    pub fn row(&self, via: Via, states: [&[i64]; 2]) -> Option<Row> {
        let (kind, values) = self.read(via, states);
        self.kinds[kind as usize].row(&values)
    }

    /// The kind of that step, and the values of its probes.
    pub fn read(&self, via: Via, states: [&[i64]; 2]) -> (u32, Vec<i64>) {
        let kind = self.kind_of[via.number() as usize];
        let sides = self.kinds[kind as usize].probes.iter().zip(states);
        (kind, sides.flat_map(|(side, state)| side.iter().map(|probe| probe.value(state))).collect())
    }
}

fn combinations(bounds: &[Interval]) -> Option<usize> {
    bounds.iter().try_fold(1usize, |count, one| count.checked_mul(one.size().try_into().ok()?))
}

fn cell(domain: &Domain, value: i64) -> Value {
    match domain {
        Domain::Bool => Value::Bool(value != 0),
        Domain::Names(_) => Value::Text(domain.show(value)),
        _ => Value::Int(value.into()),
    }
}

fn kind(system: &System, via: Via, plans: &[&Plan], atoms: &[Atom]) -> Result<Kind, Diagnostic> {
    let model = &system.model;
    let transition = if let Via::Transition(number) = via { Some(&model.transitions[number]) } else { None };
    let label = transition.map_or("", |transition| &transition.event);
    let (mut constant, mut cells) = (None::<Row>, BTreeMap::new());
    for plan in plans {
        let Some(event) = plan.events.iter().find(|event| !plan.has_events() || event.name == label) else { continue };
        let row = constant.get_or_insert_default();
        if plan.has_events() {
            row.event = label.into();
        }
        for input in event.arguments.iter().map(|argument| &plan.inputs[argument.input]) {
            let atom = atoms.iter().find(|atom| atom.name == input.name).map(|atom| match &atom.meaning {
                Meaning::State(condition) => (1, Domain::Bool, condition.clone()),
                Meaning::Taken(steps) => (1, Domain::Bool, Expr::Constant(via.is_among(steps).into())),
            });
            let fields = transition.iter().flat_map(|transition| &transition.fields).map(|field| (0, field));
            let mut named =
                fields.chain(model.signals.iter().map(|signal| (1, signal))).filter(|(_, one)| one.name == input.name);
            let found = atom.or_else(|| named.next().map(|(side, one)| (side, one.domain.clone(), one.value.clone())));
            let (side, domain, value) = found.ok_or_else(|| missing(system, input, &event.name))?;
            check_type(input, &domain)?;
            cells.insert((side, input.name.clone()), (domain, value));
        }
    }
    let (mut varying, mut probes) = (Vec::new(), [Vec::new(), Vec::new()]);
    for ((side, name), (domain, value)) in cells {
        if let (Expr::Constant(value), Some(row)) = (&value, &mut constant) {
            row.cells.insert(name, cell(&domain, *value));
        } else {
            varying.push((name, domain));
            probes[side].push(value);
        }
    }
    Ok(Kind { constant, varying, probes, duration: 0 })
}

fn missing(system: &System, Input { name, span, kind, .. }: &Input, event: &str) -> Diagnostic {
    let (model, signals) = (&system.model.name.text, system.model.signals.iter().map(|signal| signal.name.as_str()));
    let (message, help) = match kind {
        InputKind::Signal => {
            (format!("`{model}` has no signal `{name}`"), format!("add `signal {name} = …;` to the model"))
        }
        _ => (format!("`{event}` has no `{name}` in `{model}`"), format!("give it on the edge: `{event}({name} = …)`")),
    };
    Diagnostic::error(*span, message).suggest(name, signals, help)
}

fn check_type(Input { name, span, ty, .. }: &Input, domain: &Domain) -> Result<(), Diagnostic> {
    let Interval { least, most } = domain.interval();
    let has = match (domain, ty) {
        (Domain::Bool, Type::Bool) | (Domain::Names(_), Type::Text | Type::Id) => return Ok(()),
        (Domain::Range(..), Type::Float | Type::Text | Type::Id) => return Ok(()),
        (Domain::Range(..), Type::Int(int)) if int.min() <= least && most.max(0) as u128 <= int.max() => return Ok(()),
        (Domain::Bool, _) => "is a `bool`".into(),
        (Domain::Integer | Domain::Clock, _) => "has no bound".into(),
        (Domain::Names(_), _) => "is a name, which a property reads as `str`".into(),
        _ => format!("can be any of {least}..={most}"),
    };
    let error = Diagnostic::error(*span, format!("`{name}` is `{ty}` here, but in the model it {has}"));
    Err(error.help("change this type, or convert the model's value with `as`"))
}
