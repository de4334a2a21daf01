//! The reading thread: it recognises the format, then sends batches of rows until the trace ends or a row is bad.
//! What it holds is sent before each read, so no row waits for later ones.

use super::batch::Batch;
use super::cells::{Cells, Format, first_line};
use super::decode::{Census, Decoder, Fields};
use super::header::{Candidate, MOST_LINES_ABOVE};
use super::json::JsonLines;
use super::number::Marks;
use super::signals::Signals;
use super::table::Table;
use super::window::Window;
use crate::error::{Error, Result};
use std::sync::mpsc::{Receiver, SyncSender};

/// What comes before a table's rows.
pub struct Head {
    /// The lines above the header.
    pub titles: Vec<u8>,
    /// The header, with its line end.
    pub header: Vec<u8>,
    pub(super) table: Table,
}

impl Head {
    pub fn separator(&self) -> u8 {
        self.table.splitter.separator
    }
}

/// What the reading thread sends. JSON Lines have no head.
pub enum Message {
    Head(Head),
    Rows(Batch),
    End(Result<Census>),
}

/// The reading thread's state.
pub struct Reader {
    pub decoder: Decoder,
    pub keeps_text: bool,
    /// Whether the file's name says that it is JSON.
    pub is_json: bool,
    pub messages: SyncSender<Message>,
    /// Batches that have been used.
    pub spares: Receiver<Batch>,
}

impl Reader {
    /// Reads the whole trace.
    pub fn run(mut self, window: Result<Window>) {
        let result = window.and_then(|mut window| self.read(&mut window));
        // If nobody listens, the command has already stopped for a reason of its own.
        _ = self.messages.send(Message::End(result.map(|()| self.decoder.census)));
    }

    fn read(&mut self, window: &mut Window) -> Result<()> {
        let first_line = loop {
            match first_line(window.bytes(), window.at_end) {
                Some((_, 0)) => return Err(Error::new("the trace is empty")),
                Some((line, length)) if line.trim_ascii().is_empty() => window.consume(length, 1),
                Some((line, _)) => break line.trim_ascii(),
                None => window.extend()?,
            }
        };
        if first_line.contains(&0) || first_line.starts_with(b"PK\x03\x04") {
            let help = "save it as CSV or JSON Lines; for UTF-16 with no byte-order mark, use `--encoding utf-16le`";
            return Err(Error::new("the trace is not text").help(help));
        }
        if self.is_json || first_line.starts_with(b"{") || first_line.starts_with(b"[{") || first_line == b"[" {
            // JSON's numbers have a decimal point, whatever `--decimal` says.
            self.decoder.marks = Marks::new(None);
            return self.read_rows(JsonLines::new(&self.decoder.schema.columns), None, window);
        }
        let table = self.read_head(window)?;
        let signals = Signals::of(&table, &self.decoder, window.follows_crlf());
        self.read_rows(table, signals, window)
    }

    fn read_head(&mut self, window: &mut Window) -> Result<Table> {
        let (columns, last_line) = (&self.decoder.schema.columns, window.line + MOST_LINES_ABOVE);
        let (mut titles, mut best) = (Vec::new(), None::<(Candidate, u64)>);
        while window.line <= last_line {
            let (input, at_end) = (window.bytes(), window.at_end);
            let Some((line, length)) = first_line(input, at_end).filter(|&(_, length)| length > 0) else {
                // A line with some of the columns was meant as the header, so do not keep a stream's user waiting.
                if at_end || best.as_ref().is_some_and(|(best, _)| best.likeness().0 > 0) {
                    break;
                }
                window.extend()?;
                continue;
            };
            match Candidate::best(input, at_end, columns) {
                Some(found) if found.is_header(columns) => {
                    let (header, length, lines) = (input[..found.length].to_vec(), found.length, found.lines);
                    let table = found.into_table(columns).map_err(|error| error.at_line(window.line))?;
                    self.send(Message::Head(Head { titles, header, table: table.clone() }))?;
                    window.consume(length, lines);
                    return Ok(table);
                }
                Some(found) if best.as_ref().is_none_or(|(best, _)| found.likeness() > best.likeness()) => {
                    best = Some((found, window.line));
                }
                _ => {}
            }
            self.decoder.census.title_lines += u64::from(!line.trim_ascii().is_empty());
            titles.extend_from_slice(if self.keeps_text { &input[..length] } else { &[] });
            window.consume(length, 1);
        }
        let (best, line) = best.ok_or_else(|| Error::new("the trace has no header"))?;
        if best.looks_like_json() {
            let message = format!("line {line} is JSON, but the first line is not");
            return Err(Error::new(message).help("JSON Lines have no title: each line must be one whole object"));
        }
        best.into_table(columns).map_err(|error| error.at_line(line))
    }

    fn read_rows(&mut self, mut format: impl Format, mut signals: Option<Signals>, window: &mut Window) -> Result<()> {
        let mut cells = Cells::default();
        loop {
            let mut batch = self.empty_batch();
            let filled = self.fill(&mut batch, (&mut format, &mut signals), &mut cells, window);
            let wants_input = !batch.is_full();
            // The rows before a bad one are still judged.
            if !batch.entries.is_empty() {
                (batch.notation, batch.arrived) = (self.decoder.stamps.notation, window.arrived);
                batch.marks = self.decoder.marks;
                self.send(Message::Rows(batch))?;
            }
            filled.map_err(|error| error.at_line(window.line))?;
            match (wants_input, window.at_end) {
                (true, true) => return Ok(()),
                (true, false) => window.extend()?,
                (false, _) => {}
            }
        }
    }

    /// Adds rows until the batch is full or the window has no whole record.
    fn fill(
        &mut self,
        batch: &mut Batch,
        (format, signals): (&mut impl Format, &mut Option<Signals>),
        cells: &mut Cells,
        window: &mut Window,
    ) -> Result<()> {
        while let (input @ [_, ..], false) = (window.bytes(), batch.is_full()) {
            let Some(record) = format.split(input, window.at_end, cells)? else { break };
            if !record.is_blank {
                if self.keeps_text {
                    batch.text.extend_from_slice(&input[..record.length]);
                }
                self.decoder.add_row(&Fields { format, cells, input }, window.line, batch)?;
            }
            window.consume(record.length, record.lines);
            if let Some(signals) = signals {
                signals.read(&mut self.decoder, window, batch, self.keeps_text);
            }
        }
        Ok(())
    }

    fn empty_batch(&self) -> Batch {
        let mut batch = self.spares.try_recv().unwrap_or_else(|_| Batch::new(self.decoder.schema.blank_row.clone()));
        batch.clear();
        batch
    }

    fn send(&self, message: Message) -> Result<()> {
        self.messages.send(message).map_err(|_| Error::ClosedPipe)
    }
}
