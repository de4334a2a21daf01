//! A service's log, the ways in which it can be written, and the least that any reader of it must do.

use anyhow::Result;
use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Read, Write};

/// How many sessions are open at once.
const SESSIONS: usize = 1000;
pub const SERVICES: u32 = 25;
const FILLERS: usize = 44;

/// One row. An `item` of 0 marks a row that was inserted, and has only a time, an event and a user.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub micros: u64,
    pub event: &'static str,
    pub user: u32,
    pub item: u32,
    pub size: u32,
    pub busy: bool,
    /// Whether it closes a session that is still owed an answer.
    pub is_fault: bool,
}

/// Interleaved sessions of ever new users, each `open (ask answer)* close`, at irregular times.
pub fn sessions(rows: usize) -> Vec<Line> {
    let (mut random, mut micros) = (fastrand::Rng::with_seed(13), 0);
    let mut latest = [Line { event: "close", ..Line::default() }; SESSIONS];
    let next = |row: usize| {
        let line = &mut latest[random.usize(..SESSIONS.min(rows / 20))];
        let is_fault = line.event == "ask" && random.usize(..rows / 50) == 0;
        (line.event, line.user, line.item) = match line.event {
            "close" => ("open", row as u32, 1),
            "ask" => (if is_fault { "close" } else { "answer" }, line.user, line.item),
            _ if random.u8(..5) == 0 => ("close", line.user, 1),
            _ => ("ask", line.user, random.u32(1..5000)),
        };
        let scale = 1 << random.u8(..14);
        micros += 1 + random.u64(..scale);
        *line = Line { micros, size: random.u32(..10_000), busy: random.bool(), is_fault, ..*line };
        *line
    };
    (0..rows).map(next).collect()
}

/// How a log differs from the plainest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Dress {
    Plain,
    /// Each CSV cell has quotes, and there is a message with escapes.
    Quoted,
    Dates,
    Wide,
    /// In JSON the user is inside an object, beside others that no property reads.
    Nested,
    /// In JSON, each of twelve more members may be missing.
    Sparse,
    Gzip,
    Piped,
    /// Each event's name ends in the number of its service.
    Services,
}

/// A log's format.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Style {
    pub is_json: bool,
    pub dress: Dress,
}

impl Style {
    pub fn write(self, lines: &[Line]) -> Result<Vec<u8>> {
        let mut text = String::new();
        if !self.is_json {
            self.cells(&lines[0], |name, _, _| write!(text, "{name},"))?;
            text.replace_range(text.len() - 1.., "\n");
        }
        for line in lines {
            text.extend(self.is_json.then_some('{'));
            self.cells(line, |name, value, is_text| match (self.is_json, self.dress) {
                (true, _) if value.is_empty() => Ok(()),
                (true, Dress::Nested) if name == "user" => {
                    write!(text, r#""http":{{"tags":["a","b"],"user":"{value}","peer":{{"port":{}}}}},"#, line.size)
                }
                (true, _) if is_text => write!(text, "\"{name}\":{},", serde_json::Value::from(value)),
                (true, _) => write!(text, "\"{name}\":{value},"),
                (false, Dress::Quoted) => write!(text, "\"{}\",", value.replace('"', "\"\"")),
                (false, _) => write!(text, "{value},"),
            })?;
            text.replace_range(text.len() - 1.., if self.is_json { "}\n" } else { "\n" });
        }
        if self.dress != Dress::Gzip {
            return Ok(text.into());
        }
        let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
        zipped.write_all(text.as_bytes())?;
        Ok(zipped.finish()?)
    }

    /// Shows `put` each cell's name and value, and whether it is text.
    fn cells(self, line: &Line, mut put: impl FnMut(&str, &str, bool) -> std::fmt::Result) -> std::fmt::Result {
        let Line { event, user, item, size, busy, .. } = *line;
        let (seconds, micros) = (line.micros / 1_000_000, line.micros % 1_000_000);
        match (self.dress, [seconds / 3600, seconds / 60 % 60, seconds % 60]) {
            (Dress::Dates, [h, m, s]) => {
                put("time", &format!("2026-03-29T{h:02}:{m:02}:{s:02}.{micros:06}+02:00"), true)?
            }
            _ => put("time", &format!("{seconds}.{micros:06}"), false)?,
        }
        let service = if self.dress == Dress::Services { (user % SERVICES).to_string() } else { String::new() };
        put("event", &format!("{event}{service}"), true)?;
        put("user", &format!("{:x}@example.org", user.wrapping_mul(2_654_435_761)), true)?;
        let values = [("item", format!("/files/{item}")), ("size", size.to_string()), ("busy", busy.to_string())];
        values.iter().try_for_each(|(name, value)| put(name, if item == 0 { "" } else { value }, *name == "item"))?;
        let fillers = match self.dress {
            Dress::Quoted => return put("message", &format!("said \"{event}\", twice"), true),
            Dress::Wide => FILLERS,
            Dress::Sparse => 12,
            _ => 0,
        };
        (0..fillers).try_for_each(|column| {
            let is_missing = self.dress == Dress::Sparse && size >> column & 1 == 1;
            let value = if is_missing { String::new() } else { (size * 7 % (3 << (column % 16))).to_string() };
            put(&format!("extra{column}"), &value, column % 3 == 0)
        })
    }

    /// Parses a log, and counts each row's user in each of so many hash tables.
    pub fn floor(self, bytes: impl Read, tables: usize) -> Result<()> {
        #[derive(Default, Deserialize)]
        #[serde(default)]
        struct Object<'a> {
            time: Option<&'a RawValue>,
            event: &'a str,
            user: &'a str,
            item: &'a str,
            size: u32,
            busy: bool,
            http: Option<Http<'a>>,
        }
        #[derive(Deserialize)]
        struct Http<'a> {
            user: &'a str,
        }
        let mut tables = vec![HashMap::<Box<[u8]>, u32>::new(); tables];
        let mut count = |user: &[u8]| {
            for table in &mut tables {
                match table.get_mut(user) {
                    Some(rows) => *rows += 1,
                    None => _ = table.insert(user.into(), 1),
                }
            }
        };
        let buffered = |bytes| BufReader::with_capacity(1 << 16, bytes);
        let mut bytes: Box<dyn BufRead> = match self.dress {
            Dress::Gzip => Box::new(BufReader::with_capacity(1 << 16, GzDecoder::new(buffered(bytes)))),
            _ => Box::new(buffered(bytes)),
        };
        if self.is_json {
            let mut line = String::new();
            while bytes.read_line(&mut line)? > 0 {
                let object: Object = std::hint::black_box(serde_json::from_str(&line)?);
                count(object.http.map_or(object.user, |http| http.user).as_bytes());
                line.clear();
            }
        } else {
            let mut reader = csv::ReaderBuilder::new().buffer_capacity(1 << 16).from_reader(bytes);
            let mut record = csv::ByteRecord::new();
            while reader.read_byte_record(&mut record)? {
                count(&record[2]);
            }
        }
        std::hint::black_box(tables);
        Ok(())
    }
}
