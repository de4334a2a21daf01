//! `enforce annotate`: writes a spec into a source file as JML, ACSL or Spec# annotations.

use super::Outcome;
use crate::annotate::{Placer, Source, find_class, readable};
use crate::error::{Error, Result};
use crate::import::progress;
use crate::spec::{Spec, SpecOptions};
use crate::trace::pair;
use crate::{diagnostics, files};
use enforce_compiler::{Depth, Diagnostic};
use enforce_templates::annotate::{self, Notation, Options, Progress, Refusal};
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

const MOST_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[command(override_usage = "enforce annotate [OPTIONS] <SPEC|--ltl FORMULA> <SOURCE>")]
#[command(after_help = "Examples:\n  enforce annotate card.jtpl Card.java --in-place\n  \
                        enforce annotate port.enf port.c --err 'ret < 0' > annotated.c")]
pub struct Annotate {
    #[command(flatten)]
    spec: SpecOptions,
    /// A Java, C or C# file, or - for standard input
    source: Option<PathBuf>,
    /// Replace SOURCE, instead of printing the result
    #[arg(long, short)]
    in_place: bool,
    /// Write nothing, and exit with 1 if SOURCE would change
    #[arg(long, conflicts_with = "in_place")]
    check: bool,
    /// The language of SOURCE [default: by its extension]
    #[arg(long, value_enum, ignore_case = true)]
    lang: Option<Language>,
    /// The class to annotate [default: the one that has the spec's methods]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// The value of a key, field or signal [default: the parameter or field of that name]
    #[arg(long, value_name = "NAME=EXPRESSION", value_parser = pair)]
    bind: Vec<(String, String)>,
    /// When the result `ret` of a C function makes its outcome `err`
    #[arg(long, value_name = "[FUNCTION=]CONDITION")]
    err: Vec<String>,
    /// An integer that shows progress while a requirement is pending
    #[arg(long, value_name = "EXPRESSION", requires = "decreases")]
    variant: Option<String>,
    /// The methods that must decrease the variant
    #[arg(long, value_name = "METHOD,...", value_delimiter = ',', requires = "variant")]
    decreases: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    Java,
    C,
    Csharp,
}

impl Annotate {
    pub fn run(mut self) -> Result<Outcome> {
        let path = self.source.take().or_else(|| self.spec.path.take_if(|_| self.spec.ltl.is_some()));
        let path = path.ok_or_else(|| Error::new("no source file was given").help("name it after the spec"))?;
        let notation = self.notation(&path)?;
        let spec = self.spec.load(Depth::Plan)?;
        let (name, bytes) = read(&path)?;
        let mut source = Source::new(&bytes, notation);
        let show = |found: &[Diagnostic], source: &Source| {
            let moved = found.iter().map(|one| Diagnostic { span: source.as_read(one.span), ..one.clone() });
            diagnostics::show(&moved.collect::<Vec<_>>(), &name, &readable(&bytes));
        };
        let mut place = || -> std::result::Result<(), Refusal> {
            let outline = find_class(&source, &name, notation, &spec.plans(), self.class.as_deref())?;
            let options = self.options(&spec);
            let is_missing = |name: &&String| outline.class.methods.iter().all(|method| method.name != **name);
            if let Some(function) = options.failures.iter().filter_map(|(name, _)| name.as_ref()).find(is_missing) {
                return Err(Refusal::Other(format!("--err: `{name}` has no function `{function}`")));
            }
            let annotated = annotate::annotate(&spec.plans(), &outline.class, notation, &options)?;
            Placer { source: &mut source, outline: &outline, notation, annotated: &annotated }.place()?;
            spec.show(annotated.warnings().0);
            show(annotated.warnings().1, &source);
            Ok(())
        };
        match place() {
            Ok(()) => self.deliver(&path, &name, &bytes, &source.finish()),
            Err(Refusal::Spec(error)) => Err(spec.refuse(&[*error])),
            Err(Refusal::Other(message)) => Err(Error::new(message)),
            Err(Refusal::Source(error)) => {
                show(&[*error], &source);
                Err(Error::Reported)
            }
        }
    }

    fn notation(&self, path: &Path) -> Result<Notation> {
        let notation = match (self.lang, files::extension(path).as_str()) {
            (Some(Language::Java), _) | (None, "java") => Notation::Jml,
            (Some(Language::C), _) | (None, "c" | "h") => Notation::Acsl,
            (Some(Language::Csharp), _) | (None, "cs") => Notation::SpecSharp,
            _ => {
                let message = format!("`{}` is not a .java, .c, .h or .cs file", path.display());
                return Err(Error::new(message).help("the spec comes first; `--lang` names the source's language"));
            }
        };
        match notation {
            Notation::Acsl if self.class.is_some() => Err(Error::new("C has no classes").help("remove `--class`")),
            Notation::Jml | Notation::SpecSharp if !self.err.is_empty() => {
                Err(Error::new("`--err` is for C").help("remove it: here an exception is the outcome `err`"))
            }
            _ if self.in_place && files::is_stdin(path) => Err(Error::new("standard input cannot be replaced")),
            _ => Ok(notation),
        }
    }

    fn options(&self, spec: &Spec) -> Options {
        let failure = |text: &String| match text.split_once('=') {
            Some((name, rest))
                if !rest.starts_with('=') && name.trim().chars().all(|one| one.is_alphanumeric() || one == '_') =>
            {
                (Some(name.trim().into()), rest.into())
            }
            _ => (None, text.clone()),
        };
        let given = Progress { invariant: None, variant: self.variant.clone(), methods: self.decreases.clone() };
        let requirements = spec.plans().into_iter().flat_map(|plan| &plan.requirements);
        let written =
            requirements.filter_map(|one| Some((Some(one.span), progress(spec.imported(one.span)?, &given)?)));
        let progress = written.chain([(None, given.clone())]).collect();
        Options { bindings: self.bind.clone(), failures: self.err.iter().map(failure).collect(), progress }
    }

    fn deliver(&self, path: &Path, name: &str, old: &[u8], new: &[u8]) -> Result<Outcome> {
        if !self.in_place && !self.check {
            let mut out = files::stdout(&[self.spec.inputs(), vec![path]].concat())?;
            out.write_all(new).and_then(|()| out.flush())?;
        } else if old == new {
            diagnostics::say(&format!("{name} is up to date"));
        } else if self.check {
            diagnostics::say(&format!("out of date: {name}"));
            return Ok(Outcome::Violated);
        } else {
            replace(path, new).map_err(|error| files::cannot("write", path, &error))?;
            diagnostics::say(&format!("annotated {name}"));
        }
        Ok(Outcome::Fine)
    }
}

fn read(path: &Path) -> Result<(String, Vec<u8>)> {
    let (input, mut bytes) = (files::open(path)?, Vec::new());
    let read = input.bytes.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| files::cannot("read", path, &error))?;
    let problem = if bytes.len() > MOST_BYTES {
        format!("this is larger than {} MiB", MOST_BYTES >> 20)
    } else if bytes.contains(&0) {
        "this is UTF-16, or not text: save it as UTF-8".into()
    } else if bytes.split(|&byte| byte == b'\r').skip(1).any(|rest| !rest.starts_with(b"\n")) {
        "a line ends in a carriage return alone: save it with LF or CRLF".into()
    } else {
        return Ok((input.name, bytes));
    };
    Err(Error::new(problem).at(input.name))
}

/// Replaces a file in one step, so that no reader and no crash sees half of it. A link still leads to it.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let permissions = fs::metadata(&path)?.permissions();
    if permissions.readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
    file.write_all(bytes)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|error| error.error)
}
