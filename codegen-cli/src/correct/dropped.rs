//! The file of dropped rows: the input's format and columns, and one more with the reason.

use crate::error::Result;
use crate::files;
use crate::trace::{Head, csv_quoted, split_line_end};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

const REASON: &str = "drop_reason";

/// The file of dropped rows.
pub struct DroppedRows {
    path: PathBuf,
    file: BufWriter<File>,
    /// A table's separator; none for JSON Lines.
    separator: Option<char>,
}

impl DroppedRows {
    pub fn create(path: &Path, inputs: &[&Path]) -> Result<DroppedRows> {
        Ok(DroppedRows { path: path.into(), file: BufWriter::new(files::create(path, inputs)?), separator: None })
    }

    pub fn head(&mut self, head: &Head) -> Result<()> {
        self.separator = Some(head.separator().into());
        self.write(split_line_end(&head.header).0, &format!("{}{REASON}", char::from(head.separator())))
    }

    pub fn add(&mut self, row: &[u8], reason: &str) -> Result<()> {
        match self.separator {
            Some(separator) => self.write(split_line_end(row).0, &format!("{separator}{}", csv_quoted(reason))),
            None => {
                let members = row.trim_ascii().strip_suffix(b"}").unwrap_or_default().trim_ascii();
                let comma = if members == b"{" { "" } else { "," };
                self.write(members, &format!("{comma}\"{REASON}\":{}}}", serde_json::Value::from(reason)))
            }
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.file.flush().map_err(|error| files::cannot("write", &self.path, &error))
    }

    fn write(&mut self, row: &[u8], addition: &str) -> Result<()> {
        let written = self.file.write_all(row).and_then(|()| writeln!(self.file, "{addition}"));
        written.map_err(|error| files::cannot("write", &self.path, &error))
    }
}
