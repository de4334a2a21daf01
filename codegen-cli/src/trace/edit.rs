//! Changes a cell of a row and leaves its other bytes alone, and makes new rows that look like the trace's own.
//!
//! Rows do not remember where their cells are, since most are never changed. One that is gets split again here.

use super::batch::{Batch, Row};
use super::cells::{Cells, Format};
use super::compose::{self, Template};
use super::consumer::Moment;
use super::decode::{Decoder, Fields};
use super::json::JsonLines;
use super::reader::Head;
use super::restamp::Style;
use super::table::Table;
use super::value;
use crate::error::Result;
use enforce_runtime::Datum;
use smallvec::SmallVec;
use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

/// Changes and makes the rows of one trace.
pub struct Editor {
    decoder: Decoder,
    records: Records,
    /// For each column of the schema, the first cell that was [studied](Self::study).
    models: Vec<Option<Model>>,
    /// For each event and its keys, how a new row is written.
    templates: Vec<(String, Vec<usize>, Template)>,
    /// The new text of a cell.
    cell: String,
}

/// Splits single records: of the table if the trace has one, and otherwise of JSON Lines.
struct Records {
    table: Option<Table>,
    json: JsonLines,
    cells: Cells,
}

/// A cell that is not empty.
struct Found<'a> {
    text: Cow<'a, str>,
    /// Its position among the cells.
    position: usize,
    /// Where it is in its record, with any quotes.
    range: Range<usize>,
    is_quoted: bool,
}

struct Model {
    text: String,
    title: String,
    position: usize,
    is_quoted: bool,
}

impl Editor {
    pub(super) fn new(decoder: Decoder) -> Editor {
        let columns = &decoder.schema.columns;
        let records = Records { table: None, json: JsonLines::new(columns), cells: Cells::default() };
        let models = columns.iter().map(|_| None).collect();
        Editor { decoder, records, models, templates: Vec::new(), cell: String::new() }
    }

    pub fn head(&mut self, head: &Head) {
        self.records.table = Some(head.table.clone());
    }

    /// Room for the row that is [read](Self::read).
    pub fn room(&self) -> Batch {
        Batch::new(self.decoder.schema.blank_row.clone())
    }

    /// Reads the row of `moment` as the trace's reader would, so that every property sees what is written.
    pub fn read<'a>(&mut self, text: &'a [u8], moment: Moment<'_>, room: &'a mut Batch) -> Result<Row<'a>> {
        room.clear();
        self.decoder.marks = moment.timeline.marks;
        self.decoder.add_untimed_row(&self.records.split(text)?, moment.place.line, room)?;
        Ok(Row { place: moment.place, text, ..room.row(0) })
    }

    /// The cell of a row's `text` in the column that the spec calls `name`, unless it is empty.
    pub fn cell(&mut self, text: &[u8], name: &str) -> Option<String> {
        Some(self.records.find(text, self.decoder.schema.column(name)?)?.text.trim().into())
    }

    /// Gives a row the time of `moment`, if it has a time.
    pub fn retime(&mut self, text: &mut Vec<u8>, moment: Moment<'_>) -> Result<()> {
        let Some(old) = self.decoder.schema.time.and_then(|column| self.records.find(text, column)) else {
            return Ok(());
        };
        time_like(old.text.trim(), moment, &mut self.decoder, &mut self.cell)?;
        let (range, is_quoted) = (old.range, old.is_quoted);
        self.replace(text, range, is_quoted);
        Ok(())
    }

    /// Gives a row the opposite of this boolean signal.
    pub fn negate(&mut self, text: &mut Vec<u8>, signal: &str) {
        if let Some(old) = self.decoder.schema.column(signal).and_then(|column| self.records.find(text, column)) {
            value::negate(old.text.trim(), &mut self.cell);
            let (range, is_quoted) = (old.range, old.is_quoted);
            self.replace(text, range, is_quoted);
        }
    }

    /// Learns from `row` how the trace writes its event, its time and the `keys`, until it has seen each.
    #[inline]
    pub fn study<'k>(&mut self, row: Row<'_>, keys: impl Iterator<Item = &'k str>) {
        let schema = &self.decoder.schema;
        for column in [schema.event, schema.time].into_iter().chain(keys.map(|key| schema.column(key))).flatten() {
            if self.models[column].is_none()
                && self.records.table.as_ref().is_none_or(|table| table.position(column).is_some())
                && let Some(Found { text, position, is_quoted, .. }) = self.records.find(row.text, column)
            {
                let text = text.trim().into();
                let title = self.records.format().titles().swap_remove(position);
                self.models[column] = Some(Model { text, title, position, is_quoted });
                self.templates.clear();
            }
        }
    }

    /// Writes a new row for `event` at `moment`, with the name and the value of each key. It has no line end.
    pub fn compose<'k>(
        &mut self,
        text: &mut Vec<u8>,
        event: &str,
        keys: impl Iterator<Item = (&'k str, Datum<'k>)>,
        moment: Moment<'_>,
    ) -> Result<()> {
        let keys = keys.filter_map(|(name, value)| Some((self.decoder.schema.column(name)?, value)));
        let (columns, values): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) = keys.unzip();
        let known = self.templates.iter().position(|(name, keys, _)| name == event && keys[..] == columns[..]);
        let number = known.unwrap_or_else(|| {
            self.templates.push((event.into(), columns.to_vec(), self.template(&columns)));
            self.templates.len() - 1
        });
        let template = &self.templates[number].2;
        text.clear();
        for (before, column) in &template.holes {
            let (model, key) = (self.models[*column].as_ref(), columns.iter().position(|key| key == column));
            self.cell.clear();
            match (key.map(|key| values[key]), model) {
                (Some(Datum::Text(key)), _) => self.cell += key,
                (Some(key), _) => _ = write!(self.cell, "{key}"),
                (None, Some(model)) if self.decoder.schema.time == Some(*column) => {
                    time_like(&model.text, moment, &mut self.decoder, &mut self.cell)?;
                }
                (None, _) => self.cell += self.decoder.kinds.vocabulary.spelling(event),
            }
            let cell =
                compose::cell(&self.cell, self.records.table.as_ref(), model.is_some_and(|model| model.is_quoted));
            text.extend_from_slice(before.as_bytes());
            text.extend_from_slice(cell.as_bytes());
        }
        text.extend_from_slice(template.tail.as_bytes());
        Ok(())
    }

    /// How a row is written that has an event, a time and these keys.
    fn template(&self, keys: &[usize]) -> Template {
        let (schema, model) = (&self.decoder.schema, |column: usize| self.models[column].as_ref());
        let time = schema.time.filter(|&column| model(column).is_some());
        let mut columns = Vec::from_iter(time.iter().chain(&schema.event).chain(keys).copied());
        columns.sort_by_key(|&column| model(column).map(|model| model.position));
        let title = |column: usize| model(column).map_or(&schema.columns[column].title, |model| &model.title).as_str();
        Template::of(
            &Vec::from_iter(columns.iter().map(|&column| (title(column), column))),
            self.records.table.as_ref(),
        )
    }

    fn replace(&self, text: &mut Vec<u8>, old: Range<usize>, is_quoted: bool) {
        match compose::cell(&self.cell, self.records.table.as_ref(), is_quoted).as_bytes() {
            new if new.len() == old.len() => text[old].copy_from_slice(new),
            new => _ = text.splice(old, new.iter().copied()),
        }
    }
}

/// Makes `cell` the time of `moment`, written like `model`.
fn time_like(model: &str, moment: Moment<'_>, decoder: &mut Decoder, cell: &mut String) -> Result<()> {
    let (timeline, stamps) = (moment.timeline, &mut decoder.stamps);
    stamps.learn_day(model);
    cell.clear();
    let style = Style { notation: timeline.notation, stamps, decimal: timeline.marks.decimal() };
    style.write(timeline.stamp(moment.time).unwrap_or_default(), model, cell)
}

impl Records {
    fn format(&self) -> &dyn Format {
        self.table.as_ref().map_or(&self.json, |table| table)
    }

    fn split<'a>(&'a mut self, input: &'a [u8]) -> Result<Fields<'a, dyn Format + 'a>> {
        match &mut self.table {
            Some(table) => table.split(input, true, &mut self.cells)?,
            None => self.json.split(input, true, &mut self.cells)?,
        };
        Ok(Fields { format: self.format(), cells: &self.cells, input })
    }

    fn find<'a>(&'a mut self, record: &'a [u8], column: usize) -> Option<Found<'a>> {
        let Fields { format, cells, .. } = self.split(record).ok()?;
        let position = format.position(column)?;
        let text = cells.get(record, position).filter(|text| !text.is_empty())?;
        let inside = cells.range(position)?;
        let is_quoted = record[..inside.start].ends_with(b"\"");
        let range = inside.start - usize::from(is_quoted)..inside.end + usize::from(is_quoted);
        let text = str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from);
        Some(Found { text, position, range, is_quoted })
    }
}
