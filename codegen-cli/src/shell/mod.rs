//! Runs rhai, from files and from a prompt, with the functions on regions.

mod functions;

use crate::commands::Outcome;
use crate::error::{Error, Result};
use crate::{diagnostics, spec};
use enforce_compiler::{Diagnostic, Span};
use functions::Halt;
use rhai::{AST, Dynamic, Engine, EvalAltResult, ParseErrorType, Position, Scope};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use std::cell::RefCell;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Session {
    engine: Engine,
    scope: Scope<'static>,
    /// The functions that earlier input has defined.
    defined: AST,
    /// Where `load` starts from: the folder of the script that is running.
    folder: Rc<RefCell<PathBuf>>,
}

impl Session {
    pub fn new() -> Session {
        let (mut engine, folder) = (Engine::new(), Rc::default());
        // The defaults differ between debug and release builds.
        engine.set_max_expr_depths(64, 32).set_max_call_levels(32);
        engine.on_print(print);
        functions::register(&mut engine, &folder);
        Session { engine, scope: Scope::new(), defined: AST::empty(), folder }
    }

    /// Makes a file's first model the variable `model`, with its regions `init` and `bad`.
    pub fn open(&mut self, path: &Path) -> Result<()> {
        let model = functions::load(path, None)?;
        let bad = model.bad().map_err(|failure| Error::new(Halt::from(failure).message))?;
        self.scope.push("init", model.initial()).push("bad", bad).push("model", model);
        Ok(())
    }

    pub fn script(&mut self, path: &Path) -> Result<Outcome> {
        let (name, text) = spec::read(path)?;
        self.folder.replace(path.parent().map(Path::to_owned).unwrap_or_default());
        self.evaluate(&name, &text).map_or_else(|status| status.ok_or(Error::Reported), |_| Ok(Outcome::Fine))
    }

    /// Prints the value of each input. At a terminal it goes on after a mistake.
    pub fn converse(&mut self) -> Result<Outcome> {
        let (mut editor, mut input) = (DefaultEditor::new().map_err(Error::new)?, String::new());
        let is_terminal = std::io::stdin().is_terminal();
        if is_terminal {
            diagnostics::say("`help` lists the functions, and `quit` or Ctrl-D leaves");
        }
        loop {
            let prompt = if !is_terminal { "" } else { ["> ", ". "][usize::from(!input.is_empty())] };
            let is_last = match editor.readline(prompt) {
                Ok(line) => {
                    input += &(line + "\n");
                    false
                }
                Err(ReadlineError::Eof) => true,
                Err(ReadlineError::Interrupted) => {
                    input.clear();
                    continue;
                }
                Err(error) => return Err(Error::new(error)),
            };
            match input.trim().trim_end_matches(';').trim_end_matches("()") {
                "quit" | "exit" => return Ok(Outcome::Fine),
                "help" => input = "help()".into(),
                _ => {}
            }
            if !is_last && self.is_unfinished(&input) {
                continue;
            }
            _ = editor.add_history_entry(input.trim_end());
            match self.evaluate("<input>", &std::mem::take(&mut input)) {
                Ok(value) if !value.is_unit() => print(&self.text_of(value)),
                Err(status) if !is_terminal => return status.ok_or(Error::Reported),
                _ => {}
            }
            if is_last {
                return Ok(Outcome::Fine);
            }
        }
    }

    /// Whether all that is wrong with it is that it ends.
    fn is_unfinished(&self, input: &str) -> bool {
        self.engine.compile(input).is_err_and(|error| {
            matches!(*error.0, ParseErrorType::UnexpectedEOF) || offset(input, error.1) >= input.trim_end().len()
        })
    }

    fn text_of(&self, value: Dynamic) -> String {
        let mut scope = Scope::new();
        scope.push_dynamic("value", value);
        self.engine.eval_with_scope(&mut scope, "value.to_string()").unwrap_or_default()
    }

    /// If it fails, that has been shown, and the error has the outcome unless the input was wrong.
    fn evaluate(&mut self, name: &str, text: &str) -> std::result::Result<Dynamic, Option<Outcome>> {
        let text = text.trim_start_matches('\u{feff}');
        let ran = self.engine.compile(text).map_err(Box::<EvalAltResult>::from).and_then(|program| {
            self.defined += program;
            let value = self.engine.eval_ast_with_scope(&mut self.scope, &self.defined);
            self.defined.clear_statements();
            value
        });
        ran.map_err(|mut error| {
            let start = offset(text, error.take_position());
            let halt = match error.unwrap_inner() {
                EvalAltResult::ErrorRuntime(value, _) => value.clone().try_cast::<Halt>(),
                _ => None,
            };
            let message = halt.as_ref().map_or_else(|| error.to_string(), |halt| halt.message.clone());
            diagnostics::show(&[Diagnostic::error(Span { start, end: start }, message)], name, text);
            halt.and_then(|halt| halt.outcome)
        })
    }
}

/// A reader that has gone does not stop a script, whose exit status still matters.
fn print(text: &str) {
    _ = writeln!(std::io::stdout(), "{text}");
}

fn offset(text: &str, position: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(position.line().unwrap_or(1) - 1).map(str::len).sum();
    let column = text[start..].char_indices().nth(position.position().unwrap_or(1) - 1);
    column.map_or(text.len(), |(at, _)| start + at)
}
