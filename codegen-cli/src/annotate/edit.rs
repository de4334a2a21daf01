//! Adds lines to a source file, and takes an earlier run's out again, leaving every other byte as it is.
//!
//! Each added line ends in a mark. Where lines must go in the middle of one, a second mark shows where it was split.

use super::outline::{below, is_comment, parse};
use enforce_compiler::Span;
use enforce_templates::annotate::Notation;
use std::ops::Range;

const MARK: &str = " // by enforce annotate";
const SPLIT: &str = " // split by enforce annotate";
const BOM: &[u8] = b"\xef\xbb\xbf";

/// A source file without the lines of an earlier run.
pub struct Source {
    has_bom: bool,
    bytes: Vec<u8>,
    /// The same, with `_` for each byte that is not UTF-8, so that offsets agree.
    pub text: String,
    /// Where bytes were taken out, and how many so far.
    removed: Vec<(usize, usize)>,
    insertions: Vec<Insertion>,
}

struct Insertion {
    at: usize,
    splits: bool,
    lines: Vec<String>,
}

/// `bytes` as text of the same length.
pub fn readable(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix(BOM).unwrap_or(bytes);
    bytes.utf8_chunks().map(|chunk| chunk.valid().to_string() + &"_".repeat(chunk.invalid().len())).collect()
}

fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()]
}

/// The strings and plain comments of several lines, in order. A mark in one of them is the user's text.
fn quotations(text: &str, notation: Notation) -> Vec<Range<usize>> {
    if !text.contains(MARK) && !text.contains(SPLIT) {
        return Vec::new();
    }
    let tree = parse(text, notation);
    let quoted = below(tree.root_node()).filter(|node| {
        let (own, kind) = (&text[node.byte_range()], node.kind());
        let is_plain_comment = is_comment(node) && own.starts_with("/*") && !own[2..].starts_with(['@', '^']);
        let is_text = is_plain_comment || kind.ends_with("string_literal") || kind == "interpolated_string_expression";
        is_text && own.contains('\n')
    });
    let mut ranges: Vec<_> = quoted.map(|node| node.byte_range()).collect();
    ranges.dedup_by(|inner, outer| inner.start < outer.end);
    ranges
}

impl Source {
    pub fn new(file: &[u8], notation: Notation) -> Source {
        let quotations = quotations(&readable(file), notation);
        let content = file.strip_prefix(BOM).unwrap_or(file);
        let (mut bytes, mut removed, mut read) = (Vec::new(), Vec::new(), 0);
        // After a split, the indentation that the rest of the line was given.
        let mut given: Option<&[u8]> = None;
        for line in content.split_inclusive(|&byte| byte == b'\n') {
            let start = read;
            read += line.len();
            let around = quotations.get(quotations.partition_point(|range| range.end < read));
            let is_quoted = around.is_some_and(|range| range.start < read);
            if !is_quoted && line.trim_ascii_end().ends_with(MARK.as_bytes()) {
                given = given.map(|_| indentation(line));
                continue;
            }
            let rest = given.take().and_then(|indent| line.strip_prefix(indent)).unwrap_or(line);
            removed.push((bytes.len(), start + line.len() - rest.len() - bytes.len()));
            let head = rest.trim_ascii_end().strip_suffix(SPLIT.as_bytes()).filter(|_| !is_quoted);
            given = head.map(|_| &[][..]);
            bytes.extend(head.unwrap_or(rest));
        }
        let text = readable(&[BOM, &bytes].concat());
        Source { has_bom: content.len() < file.len(), bytes, text, removed, insertions: Vec::new() }
    }

    /// Where a place is in the file as it was read.
    pub fn as_read(&self, span: Span) -> Span {
        let before = self.removed.partition_point(|&(at, _)| at <= span.start);
        span.shifted(before.checked_sub(1).map_or(0, |last| self.removed[last].1))
    }

    fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    /// The indentation of the line that `at` is in.
    pub fn indent(&self, at: usize) -> String {
        String::from_utf8_lossy(indentation(&self.bytes[self.line_start(at)..])).into()
    }

    /// Whether only spaces come before `at` on its line.
    pub fn starts_line(&self, at: usize) -> bool {
        self.text[self.line_start(at)..at].trim_ascii().is_empty()
    }

    /// Puts lines between what is before `at` and what is after it, and after any lines that were put there already.
    pub fn insert(&mut self, at: usize, indent: &str, lines: impl IntoIterator<Item = String>) {
        let lines: Vec<_> = lines.into_iter().map(|line| format!("{indent}{line}")).collect();
        let (start, rest) = (self.line_start(at), self.text[at..].split_once('\n').map(|(rest, _)| rest));
        let is_idle = |rest: &&str| {
            let comment = rest.trim_ascii().strip_prefix("//");
            rest.trim_ascii().is_empty()
                || comment.is_some_and(|it| !it.starts_with(['@', '^']) && !it.contains("*/") && !it.ends_with('\\'))
        };
        let (at, splits) = match rest.filter(is_idle) {
            _ if self.text[start..at].trim_ascii().trim_start_matches('@').is_empty() => (start, false),
            Some(rest) => (at + rest.len() + 1, false),
            None => (at, true),
        };
        self.insertions.extend((!lines.is_empty()).then_some(Insertion { at, splits, lines }));
    }

    /// The file with its new lines, which end as its first line does.
    pub fn finish(mut self) -> Vec<u8> {
        let newline =
            if self.text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
        let (mut out, mut copied) = (if self.has_bom { BOM.to_vec() } else { Vec::new() }, 0);
        self.insertions.sort_by_key(|one| one.at);
        for group in self.insertions.chunk_by(|one, other| one.at == other.at) {
            let (Insertion { at, splits, .. }, lines) = (&group[0], group.iter().flat_map(|one| &one.lines));
            out.extend(&self.bytes[copied..*at]);
            copied = *at;
            out.extend(if *splits { format!("{SPLIT}{newline}") } else { String::new() }.bytes());
            lines.clone().for_each(|line| out.extend(format!("{line}{MARK}{newline}").bytes()));
            out.extend(lines.last().filter(|_| *splits).map_or(&[][..], |last| indentation(last.as_bytes())));
        }
        out.extend(&self.bytes[copied..]);
        out
    }
}
