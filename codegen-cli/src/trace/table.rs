//! Splits CSV and TSV records (RFC 4180), in place.
//!
//! CSV libraries copy each cell, take a quote after `, ` for text, and let an unclosed quote swallow the rest of the
//! file. A monitor must not lose rows that way, and `apply` needs each row's own bytes.

use super::cells::{Cells, Format, Record, after_line_end, marks_in, scan};
use crate::error::{Error, Result};
use crate::text::count;

/// A table whose header has been found.
#[derive(Clone)]
pub struct Table {
    pub splitter: Splitter,
    pub titles: Vec<String>,
    /// For each column of the schema, its position among the titles.
    pub positions: Vec<Option<usize>>,
}

impl Format for Table {
    #[inline(always)]
    fn split(&mut self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>> {
        let record = self.splitter.split(input, at_end, cells)?;
        match record {
            Some(Record { is_blank: false, .. }) if cells.len() != self.titles.len() => self.check_width(cells)?,
            _ => {}
        }
        Ok(record)
    }

    #[inline]
    fn position(&self, column: usize) -> Option<usize> {
        self.positions[column]
    }

    fn titles(&self) -> Vec<String> {
        self.titles.clone()
    }
}

impl Table {
    /// Only empty cells may be added or left out at the end: any other difference may have shifted the columns.
    fn check_width(&self, cells: &Cells) -> Result<()> {
        let are_untitled = |rest: &[String]| rest.iter().all(String::is_empty);
        if cells.are_empty_from(self.titles.len()) && self.titles.get(cells.len()..).is_none_or(are_untitled) {
            return Ok(());
        }
        let message = format!("the row has {}, but the header has {}", count(cells.len(), "cell"), self.titles.len());
        Err(Error::new(message).help("give each column a cell, and put quotes around a cell that holds the separator"))
    }
}

/// Splits records at one separator.
#[derive(Clone)]
pub struct Splitter {
    pub separator: u8,
}

/// What a cell that starts with a quote turned out to be.
enum Quoted {
    /// A quoted cell, which ends before this position and holds this many line ends.
    Cell(usize, u64),
    /// Text that merely starts with a quotation.
    Text,
    Incomplete,
}

impl Splitter {
    /// As [`Format::split`]. Spaces around a cell are no part of it, unless they are inside its quotes.
    #[inline(always)]
    pub fn split(&self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>> {
        match self.split_bare(input, cells).and_then(|end| Some((end, after_line_end(input, end, at_end)?))) {
            Some((end, length)) => Ok(Some(Record { length, lines: 1, is_blank: end < cells.len() })),
            None => self.split_any(input, at_end, cells),
        }
    }

    /// Splits a line in one pass and returns its end, unless a cell may start or end with a quote or a space.
    #[inline(always)]
    fn split_bare(&self, input: &[u8], cells: &mut Cells) -> Option<usize> {
        cells.clear();
        let mut start = 0;
        for (number, &bytes) in input.as_chunks().0.iter().enumerate() {
            let mut marked = marks_in(u64::from_le_bytes(bytes), self.separator, b'"' + 1);
            while marked != 0 {
                let place = marked.trailing_zeros() as usize / 8;
                let (at, byte) = (8 * number + place, bytes[place]);
                marked &= marked - 1;
                if byte == self.separator {
                    cells.push(std::mem::replace(&mut start, at + 1)..at);
                } else if byte == b'\n' || byte == b'\r' {
                    cells.push(start..at);
                    return Some(at);
                } else if at == start || input.get(at + 1).is_none_or(|&next| next == self.separator || next < b' ') {
                    return None;
                }
            }
        }
        None
    }

    #[inline(never)]
    fn split_any(&self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>> {
        cells.clear();
        let (mut at, mut lines) = (0, 1);
        loop {
            at = self.after_spaces(input, at);
            let quoted =
                if input.get(at) == Some(&b'"') { self.quoted(input, at, at_end, cells)? } else { Quoted::Text };
            match quoted {
                Quoted::Cell(end, more_lines) => (at, lines) = (end, lines + more_lines),
                Quoted::Text => at = self.plain(input, at, cells),
                Quoted::Incomplete => return Ok(None),
            }
            if input.get(at) != Some(&self.separator) {
                let record = |length| Record { length, lines, is_blank: cells.are_empty_from(0) };
                return Ok(after_line_end(input, at, at_end).map(record));
            }
            at += 1;
        }
    }

    #[inline]
    fn is_space(&self, byte: u8) -> bool {
        byte <= b' ' && (byte == b' ' || byte == b'\t' && self.separator != b'\t')
    }

    #[inline]
    fn after_spaces(&self, input: &[u8], mut at: usize) -> usize {
        while input.get(at).is_some_and(|&byte| self.is_space(byte)) {
            at += 1;
        }
        at
    }

    #[inline(always)]
    fn plain(&self, input: &[u8], start: usize, cells: &mut Cells) -> usize {
        let at = scan(input, start, [self.separator, b'\n', b'\r'], 0);
        let mut end = at;
        while end > start && self.is_space(input[end - 1]) {
            end -= 1;
        }
        cells.push(start..end);
        at
    }

    #[inline]
    fn quoted(&self, input: &[u8], open: usize, at_end: bool, cells: &mut Cells) -> Result<Quoted> {
        let unclosed = || Error::new("a quote is never closed").help("a quote inside a quoted cell is written twice");
        let (mut close, mut has_escapes, mut lines) = (open + 1, false, 0);
        loop {
            close = scan(input, close, *b"\"\n", 0);
            match input[close..] {
                [] => return if at_end { Err(unclosed()) } else { Ok(Quoted::Incomplete) },
                [b'\n', ..] => (close, lines) = (close + 1, lines + 1),
                [_, b'"', ..] => (close, has_escapes) = (close + 2, true),
                _ => break,
            }
        }
        let (text, end) = (&input[open + 1..close], self.after_spaces(input, close + 1));
        if input.get(end).is_some_and(|&byte| ![self.separator, b'\n', b'\r'].contains(&byte)) {
            return if lines == 0 { Ok(Quoted::Text) } else { Err(unclosed()) };
        }
        if has_escapes {
            let mut is_escape = false;
            cells.push_unescaped(
                open + 1..close,
                text.iter().copied().filter(|&byte| {
                    is_escape = byte == b'"' && !is_escape;
                    !is_escape
                }),
            );
        } else {
            cells.push(open + 1..close);
        }
        Ok(Quoted::Cell(end, lines))
    }
}
