//! Why a command stops early. A user's mistake names its cause and, where there is one, the way out.

use std::fmt::Display;
use std::io;

/// The result of anything that can stop a command.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a command stops early.
#[derive(Debug)]
pub enum Error {
    /// Bad input, yet to be shown.
    Problem(Box<Problem>),
    /// Bad input whose diagnostics have been shown.
    Reported,
    /// Nobody reads the output any more.
    ClosedPipe,
}

/// What is wrong with the input.
#[derive(Debug)]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
}

impl Error {
    #[cold]
    pub fn new(message: impl Display) -> Error {
        Error::Problem(Box::new(Problem { message: message.to_string(), help: None }))
    }

    /// Sets the way out.
    pub fn help(self, help: impl Display) -> Error {
        self.change(|problem| problem.help = Some(help.to_string()))
    }

    /// Puts a file, a line or a column before the message.
    #[cold]
    pub fn at(self, place: impl Display) -> Error {
        self.change(|problem| problem.message = format!("{place}: {}", problem.message))
    }

    /// Puts a line of the input before the message.
    #[cold]
    pub fn at_line(self, line: u64) -> Error {
        self.at(format_args!("line {line}"))
    }

    fn change(mut self, change: impl FnOnce(&mut Problem)) -> Error {
        if let Error::Problem(problem) = &mut self {
            change(problem);
        }
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::ClosedPipe,
            _ => Error::new(error),
        }
    }
}

/// An error for a name that is none of `known`, with the nearest of them or else the list.
pub fn unknown(what: &str, name: &str, known: &[&str]) -> Error {
    let error = Error::new(format!("the spec has no {what} `{name}`"));
    match enforce_compiler::nearest(name, known.iter().copied()) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None if known.is_empty() => error,
        None => error.help(format!("it has {}", crate::text::list(known))),
    }
}
