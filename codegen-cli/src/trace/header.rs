//! Finds a table's header and its separator: the first line that, split some way, names the columns that are needed.
//! Lines above it are titles and notes.

use super::cells::Cells;
use super::schema::Column;
use super::table::{Splitter, Table};
use crate::error::{Error, Result};
use crate::text::{named, quoted};

const SEPARATORS: [u8; 4] = *b",;\t|";

/// How far down the header may be.
pub const MOST_LINES_ABOVE: u64 = 100;

/// One reading of a line as the header.
pub struct Candidate {
    splitter: Splitter,
    titles: Vec<String>,
    /// For each column of the schema, the titles that could be it.
    matches: Vec<Vec<usize>>,
    /// The bytes of the line, or of several if a title has a line break.
    pub length: usize,
    pub lines: u64,
}

impl Candidate {
    /// The best reading of the record that `input` starts with.
    pub fn best(input: &[u8], at_end: bool, columns: &[Column]) -> Option<Candidate> {
        let read = |&separator: &u8| {
            let (splitter, mut cells) = (Splitter { separator }, Cells::default());
            let record = splitter.split(input, at_end, &mut cells).ok().flatten().filter(|record| !record.is_blank)?;
            let title =
                |position| String::from_utf8_lossy(cells.get(input, position).unwrap_or_default()).trim().into();
            let titles: Vec<String> = (0..cells.len()).map(title).collect();
            let matches = columns.iter().map(|column| named(&column.title, titles.iter().zip(0..))).collect();
            Some(Candidate { splitter, titles, matches, length: record.length, lines: record.lines })
        };
        // The last of equals wins, and a lone title should count as comma-separated.
        SEPARATORS.iter().rev().filter_map(read).max_by_key(Candidate::likeness)
    }

    /// How much it looks like the header: the columns that it names, then its width.
    pub fn likeness(&self) -> (usize, usize) {
        (self.matches.iter().filter(|found| !found.is_empty()).count(), self.titles.len())
    }

    /// Whether it names every essential column, and at least one if any is wanted.
    pub fn is_header(&self, columns: &[Column]) -> bool {
        self.first_missing(columns).is_none()
    }

    pub fn looks_like_json(&self) -> bool {
        self.titles.first().is_some_and(|first| first.starts_with("{\""))
    }

    fn first_missing<'c>(&self, columns: &'c [Column]) -> Option<&'c Column> {
        let missing = columns.iter().zip(&self.matches).find(|(column, found)| column.essential && found.is_empty());
        missing.map(|(column, _)| column).or(columns.first().filter(|_| self.likeness().0 == 0))
    }

    pub fn into_table(self, columns: &[Column]) -> Result<Table> {
        if let Some(column) = self.first_missing(columns) {
            return Err(column.missing(&self.titles));
        }
        if let Some((column, _)) = columns.iter().zip(&self.matches).find(|(_, found)| found.len() > 1) {
            return Err(Error::new(format!("several columns are called {}", quoted(&column.title))).help("rename one"));
        }
        let positions = self.matches.iter().map(|found| found.first().copied()).collect();
        Ok(Table { splitter: self.splitter, titles: self.titles, positions })
    }
}
