//! Writes cells, and whole records of a few cells, in a trace's format.

use super::table::Table;
use serde::de::IgnoredAny;

/// One cell of a new record.
pub struct Cell {
    /// Its column of the schema.
    pub column: usize,
    /// Its column's name in the trace; in JSON, a dotted path.
    pub title: String,
    /// Its text, with any quotes.
    pub written: String,
}

/// `text` as a cell of `table`, or else as a JSON value. It has quotes if it `wants_quotes` or needs them.
pub fn cell(text: &str, table: Option<&Table>, wants_quotes: bool) -> String {
    let is_bare = !wants_quotes && text.trim() == text;
    match table.map(|table| char::from(table.splitter.separator)) {
        Some(separator) if is_bare && !text.contains([separator, '"', '\n', '\r']) => text.into(),
        Some(_) => csv_quoted(text),
        None if is_bare && is_json_scalar(text) => text.into(),
        None => json_quoted(text),
    }
}

/// `text` in quotes, as RFC 4180 has them.
pub fn csv_quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

fn json_quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn is_json_scalar(text: &str) -> bool {
    text != "null" && !text.starts_with(['"', '[', '{']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// A row of `table` whose other cells are empty, or else a JSON object with no other member. It has no line end.
pub fn record(cells: &[Cell], table: Option<&Table>) -> String {
    let Some(table) = table else {
        return object(&cells.iter().map(|cell| (cell.title.as_str(), cell.written.as_str())).collect::<Vec<_>>());
    };
    let at = |position| cells.iter().find(|cell| table.positions[cell.column] == Some(position));
    let row: Vec<_> = (0..table.titles.len()).map(|position| at(position).map_or("", |cell| &cell.written)).collect();
    row.join(&char::from(table.splitter.separator).to_string())
}

/// An object with these values at these dotted paths.
fn object(values: &[(&str, &str)]) -> String {
    let (mut names, mut members) = (Vec::new(), Vec::new());
    for &(path, value) in values {
        let name = path.split_once('.').map_or(path, |(name, _)| name);
        if !names.contains(&name) {
            names.push(name);
            let inside =
                values.iter().filter_map(|&(path, value)| Some((path.strip_prefix(name)?.strip_prefix('.')?, value)));
            let value = if name == path { value.into() } else { object(&inside.collect::<Vec<_>>()) };
            members.push(format!("{}:{value}", json_quoted(name)));
        }
    }
    format!("{{{}}}", members.join(","))
}
