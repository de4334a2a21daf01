//! Writes cells, and whole records of a few cells, in a trace's format.

use super::table::Table;
use crate::text::is_plain;
use serde::de::IgnoredAny;
use std::borrow::Cow;

/// `text` as a cell of `table`, or else as a JSON value. It has quotes if it `wants_quotes` or needs them.
pub fn cell<'a>(text: &'a str, table: Option<&Table>, wants_quotes: bool) -> Cow<'a, str> {
    let is_bare = !wants_quotes && text.trim().len() == text.len();
    match table.map(|table| table.splitter.separator) {
        Some(separator)
            if is_bare && !text.bytes().any(|byte| matches!(byte, b'"' | b'\n' | b'\r') | (byte == separator)) =>
        {
            text.into()
        }
        Some(_) => csv_quoted(text).into(),
        None if is_bare && is_json_scalar(text) => text.into(),
        None => json_quoted(text).into(),
    }
}

/// `text` in quotes, as RFC 4180 has them.
pub fn csv_quoted(text: &str) -> String {
    ["\"", &text.replace('"', "\"\""), "\""].concat()
}

fn json_quoted(text: &str) -> String {
    if is_plain(text) { ["\"", text, "\""].concat() } else { serde_json::Value::from(text).to_string() }
}

fn is_json_scalar(text: &str) -> bool {
    text != "null" && !text.starts_with(['"', '[', '{']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// A record with holes for some cells. It has no line end.
#[derive(Default)]
pub struct Template {
    /// The text before each, and its column of the schema.
    pub holes: Vec<(String, usize)>,
    pub tail: String,
}

impl Template {
    /// A row of `table` whose other cells are empty, or else a JSON object with no other member. Each of the `columns`
    /// comes with its dotted path.
    pub fn of(columns: &[(&str, usize)], table: Option<&Table>) -> Template {
        let mut template = Template::default();
        match table {
            Some(table) => template.add_row(columns, table),
            None => template.add_object(columns),
        }
        template
    }

    fn add_row(&mut self, columns: &[(&str, usize)], table: &Table) {
        for position in 0..table.titles.len() {
            self.tail.extend((position > 0).then_some(char::from(table.splitter.separator)));
            if let Some(&(_, column)) = columns.iter().find(|&&(_, column)| table.positions[column] == Some(position)) {
                self.add_hole(column);
            }
        }
    }

    fn add_object(&mut self, columns: &[(&str, usize)]) {
        let mut names = Vec::new();
        self.tail.push('{');
        for &(path, column) in columns {
            let name = path.split_once('.').map_or(path, |(name, _)| name);
            if !names.contains(&name) {
                self.tail += &format!("{}{}:", if names.is_empty() { "" } else { "," }, json_quoted(name));
                names.push(name);
                let inside = columns
                    .iter()
                    .filter_map(|&(path, column)| Some((path.strip_prefix(name)?.strip_prefix('.')?, column)));
                if name == path { self.add_hole(column) } else { self.add_object(&Vec::from_iter(inside)) }
            }
        }
        self.tail.push('}');
    }

    fn add_hole(&mut self, column: usize) {
        self.holes.push((std::mem::take(&mut self.tail), column));
    }
}
