//! Reads, imports and compiles the spec that a command names, and picks its properties.

use crate::error::{self, Error, Result};
use crate::import::{self, ImportOptions, Translation};
use crate::{diagnostics, files, memory};
use enforce_compiler::{CompiledProperty, Depth, Diagnostic, Plan, Source, Span, compile, limits};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The arguments that name a spec.
#[derive(clap::Args)]
pub struct SpecOptions {
    /// A .enf file, another tool's (.hoa, .pml, .xml, .dot, .ltl, .jtpl), or - for standard input
    #[arg(value_name = "SPEC")]
    pub path: Option<PathBuf>,
    /// A formula to use instead of SPEC; each name in it is a boolean signal
    #[arg(long, value_name = "FORMULA")]
    pub ltl: Option<String>,
    /// Use only this property of the spec
    #[arg(long, value_name = "NAME")]
    property: Option<String>,
    #[command(flatten)]
    import: ImportOptions,
}

/// A spec with no errors.
pub struct Spec {
    /// What messages call it.
    pub name: String,
    text: String,
    /// What was compiled, if `text` is another tool's.
    pub translation: Option<Translation>,
    /// The properties that the command works on.
    pub chosen: Vec<CompiledProperty>,
    /// Those that `--property` left out.
    pub others: Vec<CompiledProperty>,
}

impl SpecOptions {
    /// Compiles the spec and shows its diagnostics.
    pub fn load(&self, depth: Depth) -> Result<Spec> {
        let (name, text) = match (&self.path, &self.ltl) {
            (Some(path), None) => read(path)?,
            (None, Some(formula)) => ("<formula>".into(), formula.clone()),
            (Some(_), Some(_)) => return Err(Error::new("both a SPEC and `--ltl` were given").help("give only one")),
            (None, None) => {
                return Err(Error::new("no spec was given").help("name a .enf file, or use `--ltl FORMULA`"));
            }
        };
        let translation = self.translate(&name, &text)?;
        let source = translation.as_ref().map_or(&text, |translation| &translation.text);
        let mut compiled = compile(if self.ltl.is_some() { Source::Ltl(source) } else { Source::File(source) }, depth);
        if depth == Depth::Analysis && self.ltl.is_none() && !compiled.has_errors() {
            let plans: Vec<_> = compiled.properties.iter().map(|property| &property.plan).collect();
            compiled.diagnostics.extend(enforce_verify::unreachable_parts(&plans, source));
        }
        relocate(&mut compiled.diagnostics, translation.as_ref());
        diagnostics::show(&compiled.diagnostics, &name, &text);
        if compiled.has_errors() {
            return Err(Error::Reported);
        }
        if depth == Depth::Analysis && self.ltl.is_none() && translation.is_none() {
            crate::verification::check_models(&name, &text)?;
        } else if compiled.properties.is_empty() {
            return Err(Error::new(format!("`{name}` has models, but no property")).help("use `enforce verify`"));
        }
        let is_chosen = |one: &CompiledProperty| self.property.as_ref().is_none_or(|name| *name == one.plan.name);
        let (chosen, others): (Vec<_>, Vec<_>) = compiled.properties.into_iter().partition(is_chosen);
        if let (Some(wanted), true) = (&self.property, chosen.is_empty()) {
            let names: Vec<_> = others.iter().map(|one| one.plan.name.as_str()).collect();
            return Err(error::unknown("property", wanted, &names));
        }
        Ok(Spec { name, text, translation, chosen, others })
    }

    /// The spec as `.enf` text, if it is another tool's.
    fn translate(&self, name: &str, text: &str) -> Result<Option<Translation>> {
        let path = self.path.as_deref().unwrap_or(Path::new(""));
        if files::extension(path) == "fst" {
            return Err(Error::new(format!("`{name}` is a model, with no property")).help("use `enforce verify`"));
        }
        let Some(format) = self.import.format(&files::extension(path), text)? else { return Ok(None) };
        let translation =
            import::translate(format, text, &path.file_stem().unwrap_or_default().to_string_lossy(), &self.import);
        // What an importer had to assume changes verdicts, so every command shows it.
        diagnostics::show(translation.as_ref().map_or_else(std::slice::from_ref, |done| &done.warnings), name, text);
        translation.map(Some).map_err(|_| Error::Reported)
    }

    /// The files that the spec comes from.
    pub fn inputs(&self) -> Vec<&Path> {
        self.path.as_deref().into_iter().collect()
    }
}

impl Spec {
    /// Gives each property that states no limit on its instances the command's own, since they are to be interpreted.
    pub fn interpreted(mut self, is_enforced: bool) -> Spec {
        let plans = self.chosen.iter_mut().map(|property| &mut property.plan);
        for plan in plans.filter(|plan| plan.stated_instances().is_none()) {
            plan.slicing.most_instances = memory::most_instances(plan, is_enforced);
        }
        self
    }

    /// The plans of the chosen properties.
    pub fn plans(&self) -> Vec<&Plan> {
        self.chosen.iter().map(|property| &property.plan).collect()
    }

    /// Shows errors that a later stage found in the spec.
    pub fn refuse(&self, errors: &[Diagnostic]) -> Error {
        self.show(errors);
        Error::Reported
    }

    /// Shows what a later stage found in the spec.
    pub fn show(&self, found: &[Diagnostic]) {
        let mut found = found.to_vec();
        relocate(&mut found, self.translation.as_ref());
        diagnostics::show(&found, &self.name, &self.text);
    }

    /// What another tool's file has where the `.enf` text has `span`.
    pub fn imported(&self, span: Span) -> Option<&str> {
        let mut place = Diagnostic::error(span, "");
        self.translation.as_ref()?.relocate(&mut place);
        self.text.get(place.span.range())
    }
}

fn relocate(diagnostics: &mut [Diagnostic], translation: Option<&Translation>) {
    if let Some(translation) = translation {
        diagnostics.iter_mut().for_each(|diagnostic| translation.relocate(diagnostic));
    }
}

/// What messages call a spec file, and its text.
pub fn read(path: &Path) -> Result<(String, String)> {
    refuse_a_trace(path)?;
    let (input, mut bytes) = (files::open(path)?, Vec::new());
    let mut text = files::decoded(input.bytes, None).take(limits::SPEC_BYTES as u64 + 1);
    text.read_to_end(&mut bytes).map_err(|error| files::cannot("read", path, &error))?;
    match str::from_utf8(&bytes) {
        // A spec that is too large was cut, perhaps inside a character. The compiler refuses it for its size.
        Err(error) if bytes.len() <= limits::SPEC_BYTES => {
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() as u64;
            Err(Error::new("this is not UTF-8 text").help("save the spec as UTF-8").at_line(line).at(input.name))
        }
        _ => Ok((input.name, String::from_utf8_lossy(&bytes).into_owned())),
    }
}

fn refuse_a_trace(path: &Path) -> Result<()> {
    let (extension, name) = (files::extension(path), path.display());
    if ["csv", "tsv", "jsonl", "ndjson", "gz"].contains(&extension.as_str()) {
        let message = format!("`{name}` is a trace by its extension, not a spec");
        return Err(Error::new(message).help("the spec comes first: `enforce monitor SPEC TRACE`"));
    }
    Ok(())
}
