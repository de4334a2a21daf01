//! What the formats have in common: each finds one record at a time, and the cells in it, without copying them.

use crate::error::{Error, Result};
use std::ops::Range;

/// A way to write records.
pub trait Format {
    /// Finds the record that `input` starts with and puts its cells in `cells`; nothing if it is not all there yet.
    /// `input` is not empty, and `at_end` says that no more will come.
    fn split(&mut self, input: &[u8], at_end: bool, cells: &mut Cells) -> Result<Option<Record>>;

    /// Which cell of the latest record holds the schema's `column`.
    fn position(&self, column: usize) -> Option<usize>;

    /// What the latest record's cells are called.
    fn titles(&self) -> Vec<String>;
}

/// The extent of one record.
#[derive(Clone, Copy)]
pub struct Record {
    /// Its bytes, with its line end.
    pub length: usize,
    pub lines: u64,
    /// Whether it holds nothing, and so is no row.
    pub is_blank: bool,
}

/// The cells of one record.
#[derive(Default)]
pub struct Cells {
    spans: Vec<Span>,
    /// The cells that had escapes, without them.
    unescaped: Vec<u8>,
    /// For each of those, where it is in the input and in `unescaped`.
    escapes: Vec<(Range<usize>, Range<usize>)>,
}

enum Span {
    Input(Range<usize>),
    Unescaped(usize),
    Null,
}

impl Cells {
    #[inline]
    pub fn clear(&mut self) {
        self.spans.clear();
        self.unescaped.clear();
        self.escapes.clear();
    }

    /// Adds a cell that is these bytes of the input.
    #[inline]
    pub fn push(&mut self, range: Range<usize>) {
        self.spans.push(Span::Input(range));
    }

    /// Adds a cell that is written at `range` of the input, and means `bytes`.
    pub fn push_unescaped(&mut self, range: Range<usize>, bytes: impl IntoIterator<Item = u8>) {
        let start = self.unescaped.len();
        self.unescaped.extend(bytes);
        self.spans.push(Span::Unescaped(self.escapes.len()));
        self.escapes.push((range, start..self.unescaped.len()));
    }

    pub fn push_null(&mut self) {
        self.spans.push(Span::Null);
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// A cell of the record that `input` starts with; nothing for JSON's `null`.
    #[inline]
    pub fn get<'a>(&'a self, input: &'a [u8], position: usize) -> Option<&'a [u8]> {
        match self.spans.get(position)? {
            Span::Input(range) => Some(&input[range.clone()]),
            Span::Unescaped(number) => Some(&self.unescaped[self.escapes[*number].1.clone()]),
            Span::Null => None,
        }
    }

    /// Where a cell is written in its record, inside any quotes.
    pub fn range(&self, position: usize) -> Option<Range<usize>> {
        match self.spans.get(position)? {
            Span::Input(range) => Some(range.clone()),
            Span::Unescaped(number) => Some(self.escapes[*number].0.clone()),
            Span::Null => None,
        }
    }

    /// Whether every cell from this position on is empty.
    #[inline]
    pub fn are_empty_from(&self, position: usize) -> bool {
        self.spans.iter().skip(position).all(|span| matches!(span, Span::Input(range) if range.is_empty()))
    }
}

/// The position of the first byte from `at` on that is one of `marks` or less than `below`; else the input's length.
///
/// Cells are short and of irregular length. Eight bytes at a time, most are found with no branch to mispredict, and
/// sooner than `memchr` gets going.
#[inline(always)]
pub fn scan<const N: usize>(input: &[u8], mut at: usize, marks: [u8; N], below: u8) -> usize {
    let spread = |byte: u8| u64::from_ne_bytes([byte; 8]);
    // The lowest bit of the result is in the first byte that is less than `limit`.
    let less = |word: u64, limit: u8| word.wrapping_sub(spread(limit)) & !word & spread(0x80);
    while let Some(&bytes) = input[at..].first_chunk() {
        let word = u64::from_le_bytes(bytes);
        match marks.iter().fold(less(word, below), |found, &mark| found | less(word ^ spread(mark), 1)) {
            0 => at += 8,
            found => return at + found.trailing_zeros() as usize / 8,
        }
    }
    at + input[at..].iter().take_while(|&&byte| byte >= below && !marks.contains(&byte)).count()
}

/// The top bit of each byte of `word` that is `mark`, or less than `below`.
#[inline(always)]
pub fn marks_in(word: u64, mark: u8, below: u8) -> u64 {
    let spread = |byte: u8| u64::from_ne_bytes([byte; 8]);
    let at_least = |word: u64, limit: u8| ((word & spread(0x7f)) + spread(0x80 - limit)) | word;
    !(at_least(word, below) & at_least(word ^ spread(mark), 1)) & spread(0x80)
}

/// Where the next line starts, if a line ends at `at`. Nothing if none does, or if more input could change the answer.
#[inline]
pub fn after_line_end(input: &[u8], at: usize, at_end: bool) -> Option<usize> {
    match input[at..] {
        [b'\n', ..] => Some(at + 1),
        [b'\r', b'\n', ..] => Some(at + 2),
        [b'\r', _, ..] => Some(at + 1),
        [] | [b'\r'] if at_end => Some(input.len()),
        _ => None,
    }
}

/// The first line without its end, and where the next starts; nothing if it is not all there yet.
pub fn first_line(input: &[u8], at_end: bool) -> Option<(&[u8], usize)> {
    let end = memchr::memchr2(b'\n', b'\r', input).unwrap_or(input.len());
    Some((&input[..end], after_line_end(input, end, at_end)?))
}

/// A line's text, and its line end, which may be empty.
pub fn split_line_end(line: &[u8]) -> (&[u8], &[u8]) {
    let text = line.strip_suffix(b"\n").unwrap_or(line);
    line.split_at(text.strip_suffix(b"\r").unwrap_or(text).len())
}

#[cold]
pub fn not_utf8() -> Error {
    Error::new("this is not UTF-8 text").help("name the trace's encoding, such as `--encoding windows-1252`")
}
