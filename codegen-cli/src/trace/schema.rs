//! What the properties need from a trace: which columns, and where each one's value goes.

use super::options::{Clock, TraceOptions};
use crate::error::{self, Error, Result};
use crate::spec::Spec;
use crate::text::{list, quoted};
use enforce_compiler::Plan;
use enforce_compiler::plan::{InputKind, Type, Value};
use std::ops::Range;
use std::sync::Arc;

/// A column that some property reads.
#[derive(Clone)]
pub struct Column {
    /// Its name in the spec.
    pub name: String,
    /// Its name in the trace.
    pub title: String,
    /// Whether a table's header must have it. The others are missed only by a row that needs them.
    pub essential: bool,
}

/// One value that an event carries.
#[derive(Clone, Copy, PartialEq)]
pub struct Read {
    pub column: usize,
    /// Its position among a row's values.
    pub slot: usize,
    pub ty: Type,
    pub is_key: bool,
}

/// What one property reads.
#[derive(Clone)]
pub struct Reads {
    /// Its part of a row's values. Properties with the same inputs share it.
    pub inputs: Range<usize>,
    /// For each of its events.
    pub by_event: Vec<Vec<Read>>,
    /// What a `drop` row can end.
    pub ids: Vec<Read>,
}

/// What the properties need from a trace.
#[derive(Clone, Default)]
pub struct Schema {
    pub columns: Vec<Column>,
    pub event: Option<usize>,
    pub time: Option<usize>,
    /// Whether every row must have a time.
    pub needs_time: bool,
    pub properties: Vec<Reads>,
    /// A row's values before any is read.
    pub blank_row: Arc<[Value]>,
}

impl Schema {
    /// With `wants_time`, a time column is read even if no property needs one.
    pub fn new(spec: &Spec, options: &TraceOptions, wants_time: bool) -> Result<Schema> {
        check_names(spec, options)?;
        let (mut schema, plans) = (Schema::default(), spec.plans());
        let mut slots = Vec::new();
        for plan in &plans {
            schema.add_property(plan, options, &mut slots);
        }
        schema.blank_row = slots.iter().map(|(_, ty, _)| ty.zero()).collect();
        let has_events = plans.iter().any(|plan| plan.has_events());
        if has_events || schema.properties.iter().any(|reads| !reads.ids.is_empty()) {
            schema.event = Some(schema.add_column("event", None, has_events, options));
        }
        schema.needs_time = options.needs_time(&plans);
        if (schema.needs_time || wants_time) && options.clock != Clock::Arrival {
            schema.time = Some(schema.add_column("time", None, schema.needs_time, options));
        }
        Ok(schema)
    }

    /// The column that the spec calls `name`.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// For each of a row's values, `slots` has its column, its type and whether it is a key.
    fn add_property(&mut self, plan: &Plan, options: &TraceOptions, slots: &mut Vec<(usize, Type, bool)>) {
        let own = Vec::from_iter(plan.inputs.iter().map(|input| {
            let column = self.add_column(&input.name, input.title.as_deref(), input.kind == InputKind::Signal, options);
            (column, input.ty, input.kind == InputKind::Key)
        }));
        let first = (0..=slots.len()).find(|&first| slots[first..].starts_with(&own)).unwrap_or_else(|| {
            slots.extend(&own);
            slots.len() - own.len()
        });
        let read = |(&(column, ty, is_key), slot)| Read { column, slot, ty, is_key };
        let inputs = Vec::from_iter(own.iter().zip(first..).map(read));
        let by_event = plan.events.iter().map(|event| event.arguments.iter().map(|one| inputs[one.input]).collect());
        let ids =
            inputs.iter().copied().filter(|read| read.ty == Type::Id && (read.is_key || plan.tables_ids())).collect();
        self.properties.push(Reads { inputs: first..first + own.len(), by_event: by_event.collect(), ids });
    }

    fn add_column(&mut self, name: &str, title: Option<&str>, essential: bool, options: &TraceOptions) -> usize {
        let renamed = options.columns.iter().rfind(|(other, _)| other == name).map(|(_, title)| title.as_str());
        let title = renamed.or(title).unwrap_or(name);
        let known = self.columns.iter().position(|column| column.name == name && column.title == title);
        let column = known.unwrap_or_else(|| {
            self.columns.push(Column { name: name.into(), title: title.into(), essential: renamed.is_some() });
            self.columns.len() - 1
        });
        self.columns[column].essential |= essential;
        column
    }
}

impl Column {
    /// The error for a trace that has only `titles`, of which this column is none.
    #[cold]
    pub fn missing(&self, titles: &[String]) -> Error {
        let Column { name, title, .. } = self;
        let near = enforce_compiler::nearest(title, titles.iter().map(String::as_str)).unwrap_or("COLUMN");
        let stamp = if name == "time" { ", or stamp rows as they come with `--clock arrival`" } else { "" };
        let among = if titles.is_empty() { String::new() } else { format!(" among {}", list(titles)) };
        Error::new(format!("there is no column {}{among}", quoted(title)))
            .help(format!("say which column holds `{name}` with `--column {name}={near}`{stamp}"))
    }
}

/// Options may name what only the other properties have, so that one set of them serves every `--property`.
fn check_names(spec: &Spec, options: &TraceOptions) -> Result<()> {
    let plans = || spec.chosen.iter().chain(&spec.others).map(|property| &property.plan);
    let inputs = plans().flat_map(|plan| &plan.inputs).map(|input| input.name.as_str());
    let events = plans().flat_map(|plan| &plan.events).map(|event| event.name.as_str());
    let check = |option: &str, given: &[(String, String)], known: Vec<&str>| {
        let unknown = given.iter().find(|(name, _)| !known.contains(&name.as_str()));
        unknown.map_or(Ok(()), |(name, _)| Err(error::unknown(option, name, &known).at(format_args!("--{option}"))))
    };
    check("column", &options.columns, ["event", "time"].into_iter().chain(inputs).collect())?;
    check("event", &options.events, events.filter(|name| !name.is_empty()).chain([super::events::DROP]).collect())
}
