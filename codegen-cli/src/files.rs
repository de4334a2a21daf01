//! Opens inputs and outputs. `-` is standard input, and no output may be an input.

use crate::error::{Error, Result};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, StdoutLock};
use std::path::Path;

/// An open spec or trace.
pub struct Input {
    /// What messages call it.
    pub name: String,
    /// Whether it is a pipe or a terminal, which may fall silent, and not a file.
    pub is_stream: bool,
    pub bytes: Box<dyn Read + Send>,
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// The extension in lower case; empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn open(path: &Path) -> Result<Input> {
    let is_stream = regular_file(path).is_none();
    if is_stdin(path) {
        return Ok(Input { name: "<stdin>".into(), is_stream, bytes: Box::new(io::stdin()) });
    }
    let file = File::open(path).map_err(|error| cannot("read", path, &error))?;
    Ok(Input { name: path.display().to_string(), is_stream, bytes: Box::new(file) })
}

/// `bytes` as UTF-8. A byte-order mark decides their encoding, or else `encoding`; with neither they pass as they are.
pub fn decoded(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// Standard output, unless the shell has sent it to one of `inputs`.
pub fn stdout(inputs: &[&Path]) -> Result<BufWriter<StdoutLock<'static>>> {
    refuse_input(Handle::stdout().ok(), "standard output", inputs)?;
    Ok(BufWriter::with_capacity(64 << 10, io::stdout().lock()))
}

/// Creates or empties a file, unless it is one of `inputs`.
pub fn create(path: &Path, inputs: &[&Path]) -> Result<File> {
    if is_stdin(path) {
        return Err(Error::new("`-` cannot name an output").help("name a file"));
    }
    refuse_input(regular_file(path), &format!("the output `{}`", path.display()), inputs)?;
    File::create(path).map_err(|error| cannot("write", path, &error))
}

/// Whether both paths lead to one regular file.
pub fn are_same(one: &Path, other: &Path) -> bool {
    regular_file(one).is_some_and(|file| Some(file) == regular_file(other))
}

pub fn cannot(verb: &str, path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot {verb} `{}`: {error}", path.display()))
}

fn refuse_input(output: Option<Handle>, name: &str, inputs: &[&Path]) -> Result<()> {
    match output.is_some() && inputs.iter().any(|input| regular_file(input) == output) {
        true => Err(Error::new(format!("{name} is also an input")).help("write to another file")),
        false => Ok(()),
    }
}

/// Only a regular file is opened to learn its identity: opening a named pipe would wait for its other end.
fn regular_file(path: &Path) -> Option<Handle> {
    let is_file = |metadata: io::Result<fs::Metadata>| metadata.is_ok_and(|metadata| metadata.is_file());
    match is_stdin(path) {
        true => Handle::stdin().ok().filter(|handle| is_file(handle.as_file().metadata())),
        false => is_file(fs::metadata(path)).then(|| Handle::from_path(path).ok()).flatten(),
    }
}
