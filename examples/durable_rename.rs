//! Saving a file by writing a temporary one and renaming it is safe only if the data is on disk before the rename.
//! Otherwise a power cut can leave an empty file where the old one was. No ordinary test notices; a property does.
//!
//! Run it with `cargo run --example durable_rename`.

use enforce::{Monitor, property};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// The next version of a file, under a temporary name.
struct Draft {
    file: File,
    path: PathBuf,
    monitor: Monitor<Durable>,
}

#[property(Durable {
    /// A draft is renamed only when all that was written to it is on disk.
    require always (rename -> (!write since sync.ok));
})]
impl Draft {
    fn create(target: &Path) -> io::Result<Draft> {
        let path = target.with_extension("draft");
        Ok(Draft { file: File::create(&path)?, path, monitor: Monitor::new() })
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.write_all(bytes)
    }

    fn sync(&mut self) -> io::Result<()> {
        self.file.sync_all()
    }

    fn rename(self, target: &Path) -> io::Result<()> {
        fs::rename(self.path, target)
    }
}

/// The checksum was added later, and went in one line too low.
fn save_with_bug(target: &Path, contents: &[u8]) -> io::Result<()> {
    let mut draft = Draft::create(target)?;
    draft.write(contents)?;
    draft.sync()?;
    draft.write(&checksum(contents))?;
    draft.rename(target)
}

fn save(target: &Path, contents: &[u8]) -> io::Result<()> {
    let mut draft = Draft::create(target)?;
    draft.write(contents)?;
    draft.write(&checksum(contents))?;
    draft.sync()?;
    draft.rename(target)
}

fn checksum(contents: &[u8]) -> [u8; 4] {
    contents.iter().fold(0u32, |sum, &byte| sum.rotate_left(5) ^ u32::from(byte)).to_le_bytes()
}

fn main() -> io::Result<()> {
    // A violation panics, unless there is a handler.
    enforce::set_handler(|violation| println!("{violation}"));
    let target = std::env::temp_dir().join(format!("durable-rename-{}.conf", std::process::id()));

    println!("Saving with the checksum written after the sync:\n");
    save_with_bug(&target, b"volume = 11\n")?;

    println!("\nSaving with the sync last:\n");
    enforce::handler::reset_handler();
    save(&target, b"volume = 11\n")?;
    println!("no violation");
    fs::remove_file(target)
}
