//! Writes JSON that stays text on a terminal.

use crate::text::{is_plain, steers};
use serde::Serialize;
use std::io::{self, Write};

/// Writes `value` as one line of JSON.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Inert))?;
    out.write_all(b"\n")
}

/// Adds `text` to `out` as a JSON string.
#[inline]
pub fn push_string(out: &mut String, text: &str) {
    if is_plain(text) {
        out.push('"');
        out.push_str(text);
        out.push('"');
    } else {
        let mut line = Vec::with_capacity(2 * text.len());
        _ = write_json(&mut line, &text);
        out.push_str(String::from_utf8_lossy(&line).trim_end());
    }
}

/// JSON lets a string hold some characters that steer a terminal, or that other readers take for the end of a line.
struct Inert;

impl serde_json::ser::Formatter for Inert {
    fn write_raw_fragment<W: ?Sized + Write>(&mut self, out: &mut W, json: &str) -> io::Result<()> {
        self.write_string_fragment(out, json)
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, text: &str) -> io::Result<()> {
        if text.bytes().fold(0, u8::max) < 0x7f {
            return out.write_all(text.as_bytes());
        }
        text.chars().try_for_each(|c| match steers(c) {
            true => write!(out, "\\u{:04x}", u32::from(c)),
            false => write!(out, "{c}"),
        })
    }
}
