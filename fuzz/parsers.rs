//! Fuzzes every parser of specs and models. An input's first byte chooses one, and what it accepts is compiled or checked.
//!
//! The command is not a library, so its importers are compiled in from their source.

#![no_main]
#![allow(dead_code, unused_imports, reason = "the rest of the command uses them")]

#[path = "../codegen-cli/src/error.rs"]
mod error;
#[path = "../codegen-cli/src/import/mod.rs"]
mod import;
#[path = "../codegen-cli/src/text.rs"]
mod text;
#[path = "../codegen-cli/src/trace"]
mod trace {
    mod arguments;
    mod number;
    pub use arguments::{duration, pair};
}

use clap::Parser;
use enforce_compiler::{Depth, Source, compile};
use enforce_verify::{Design, Options, Selection};
use import::{Format, ImportOptions};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

#[derive(Parser)]
struct Arguments {
    /// The options of imports name it.
    #[arg(long)]
    ltl: Option<String>,
    #[command(flatten)]
    import: ImportOptions,
}

static OPTIONS: LazyLock<ImportOptions> = LazyLock::new(|| Arguments::parse_from(["enforce"]).import);

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((parser, text)) = input.split_at_checked(1) else { return };
    let format = match parser {
        "e" => return drop(compile(Source::File(text), Depth::Analysis)),
        "m" => return models(text),
        "c" => {
            return drop(
                enforce_verify::read_fast(text)
                    .map(|model| check(&Design { models: vec![model], properties: Vec::new() })),
            );
        }
        "f" => return formula(text),
        "h" => Format::Hoa,
        "n" => Format::Never,
        "j" => Format::Jtpl,
        "u" => Format::Uppaal,
        "d" => Format::LinuxDot,
        "l" => Format::LinuxLtl,
        _ => return,
    };
    if let Ok(translation) = import::translate(format, text, "fuzzed", &OPTIONS) {
        compile_written(&translation.text);
    }
});

fn models(text: &str) {
    Design::read(text).iter().for_each(check);
}

/// A short search, which replays whatever it finds.
fn check(design: &Design) {
    let deadline = Some(Instant::now() + Duration::from_millis(50));
    let options = Options { states: Some(2000), bytes: 1 << 26, deadline, ..Options::default() };
    for verification in design.models.iter().flat_map(|model| design.prepare(model, &Selection::default())) {
        _ = verification.run(options, &mut drop);
    }
}

fn formula(text: &str) {
    if !compile(Source::Ltl(text), Depth::Analysis).has_errors() {
        compile_written(&import::translate_formula(text).expect("an accepted formula converts").text);
    }
}

/// What an importer writes may be refused for its meaning, but it must parse.
fn compile_written(text: &str) {
    let compiled = compile(Source::File(text), Depth::Plan);
    assert!(!compiled.properties.is_empty(), "{text}\n{:?}", compiled.diagnostics);
}
