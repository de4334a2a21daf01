//! Tells apart the objects that a trace gives one name, for a quantifier's tables, which remember an `id` after its
//! `drop`. Each name gets a serial number that lasts until then, and that reports leave out.

use super::subject::Subject;
use crate::error::{Error, Result};
use crate::trace::{Meaning, Row};
use enforce_compiler::plan::{Type, Value};
use enforce_runtime::Datum;
use rustc_hash::FxHashMap;

/// What comes between a name and its serial. It sorts first, so that objects keep the order of their names.
const MARK: &str = "\0\u{ffff}";

/// The objects of one property that have not ended.
#[derive(Default)]
pub struct Lives {
    serials: FxHashMap<String, u64>,
    made: u64,
    /// The values of the rows that were [numbered](Self::number), each at its position.
    values: Vec<Value>,
}

impl Lives {
    /// Nothing if no `id` of the property reaches a table.
    pub fn of(subject: &Subject<'_>) -> Option<Lives> {
        subject.tables_ids.then(Lives::default)
    }

    /// Keeps the values of the property's next row at `position`, with a serial on each `id`.
    pub fn number(&mut self, subject: &Subject<'_>, row: Row<'_>, position: usize) {
        let (width, meaning) = (row.values.len(), subject.meaning(row));
        self.values.resize(self.values.len().max((position + 1) * width), Value::Bool(false));
        let values = &mut self.values[position * width..][subject.inputs.clone()];
        values.clone_from_slice(&row.values[subject.inputs.clone()]);
        let is_carried = |input: usize| match meaning {
            Meaning::Step(event) => subject.plan.events[usize::from(event)].has(input),
            _ => meaning == Meaning::Drop,
        };
        let mut ended = Vec::new();
        for (input, value) in values.iter_mut().enumerate() {
            if let (Value::Text(name), Type::Id) = (value, subject.plan.inputs[input].ty)
                && is_carried(input)
                && !name.is_empty()
            {
                let serial = self.serials.get(name).copied().unwrap_or_else(|| {
                    self.made += 1;
                    *self.serials.entry(name.clone()).or_insert(self.made)
                });
                ended.extend((meaning == Meaning::Drop).then(|| name.clone()));
                name.extend([MARK, itoa::Buffer::new().format(serial)]);
            }
        }
        ended.iter().for_each(|name| _ = self.serials.remove(name));
    }

    /// Refuses to go on from this line with too many objects. Each takes about twice the memory of a value in a table.
    pub fn keep_to_limit(&self, Subject { plan, .. }: &Subject<'_>, line: u64) -> Result<()> {
        let (name, most) = (&plan.name, plan.most_table_values() / 2);
        if self.serials.len() <= most {
            return Ok(());
        }
        let help =
            format!("end them with `drop` rows, declare them as `str`, or allow more with `capacity {};`", 4 * most);
        let problem = format!("`{name}` cannot be checked any further: {most} `id`s have not ended, its limit");
        Err(Error::new(problem).help(help).at_line(line))
    }

    /// The row that was numbered at `position`.
    #[inline]
    pub fn row<'a>(&'a self, row: Row<'a>, position: usize) -> Row<'a> {
        Row { values: &self.values[position * row.values.len()..], ..row }
    }
}

/// The next row of a property, as it must see it.
#[inline(always)]
pub fn numbered<'a>(lives: &'a mut Option<Lives>, subject: &Subject<'_>, row: Row<'a>) -> Result<Row<'a>> {
    let Some(lives) = lives else { return Ok(row) };
    lives.number(subject, row, 0);
    lives.keep_to_limit(subject, row.place.line)?;
    Ok(lives.row(row, 0))
}

/// A value as the trace has it.
pub fn without_serial(value: Datum<'_>) -> Datum<'_> {
    match value {
        Datum::Text(text) => Datum::Text(text.rsplit_once(MARK).map_or(text, |(name, _)| name)),
        _ => value,
    }
}
