//! A checked model, as guarded transitions over typed variables and channels. This is all that engines see.
//!
//! Arrays, families, choices, loops and synchronisation vectors are written out, and a process's state is a variable.
//! Every [`Expr`] is total: what could go wrong in it is tested by a [`Statement::Assert`] before it.

mod checks;
mod execute;
mod expr;
mod interval;
mod starts;

pub use checks::{Atom, Check, Claim, Ctl, Fairness, Formula, Meaning, Strength};
pub use execute::Halt;
pub(crate) use execute::Post;
pub use expr::{Expr, arithmetic};
pub(crate) use expr::{gcd, position};
pub use interval::Interval;
pub(crate) use starts::Starts;

use enforce_compiler::Span;
use std::rc::Rc;

/// A model. Its lists refer to each other by position.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// Its name.
    pub name: Named,
    /// The scalar variables.
    pub variables: Vec<Variable>,
    /// The channels, which start empty.
    pub channels: Vec<Channel>,
    /// The processes, one for each member of a family.
    pub processes: Vec<Process>,
    /// What the first state meets, besides the variables' own first values.
    pub initially: Vec<Expr>,
    /// The steps. Any one that is enabled can come next.
    pub transitions: Vec<Transition>,
    /// The values that properties can read by name: signals, and shared variables and constants that are not arrays.
    pub signals: Vec<Field>,
    /// What can go wrong.
    pub faults: Vec<Fault>,
    /// What must hold in every state for the signals and checks to have a value, each with its fault.
    pub assertions: Vec<(Expr, usize)>,
    /// What the model says of itself.
    pub checks: Vec<Check>,
    /// The hypotheses of its `fair` lines, which every check has.
    pub fairness: Vec<Fairness>,
    /// The properties whose enforcers guard it.
    pub guards: Vec<Named>,
    /// Whether it says `allow deadlock;`.
    pub allows_deadlock: bool,
    /// The bounds on clocks that its states have. Time passes only while all hold, and each step assumes them.
    pub stays: Vec<Expr>,
    /// The variables that its `represent` lines name.
    pub representations: Vec<(usize, Representation)>,
    /// The variables that have any value before each step. No step assigns one.
    pub inputs: Vec<usize>,
    /// Whether all the statements of a step read the state before it, as FAST's do.
    pub assigns_at_once: bool,
}

/// How the region engine holds the values of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Representation {
    /// One by one.
    Values,
    /// By linear constraints.
    Linear,
    /// In a zone.
    Zone,
}

/// A name, and where it is written.
#[derive(Clone, Debug, Default)]
pub struct Named {
    /// The name.
    pub text: String,
    /// Its place.
    pub span: Span,
}

/// One scalar of the state.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name as a check would write it: `flag[1]`, `P[0].k`. That of a process's state is the process's.
    pub name: String,
    /// Its values.
    pub domain: Domain,
    /// Its first value, unless it can start with any.
    pub initial: Option<i64>,
    /// The process that declares it.
    pub process: Option<usize>,
}

/// The values of a variable, or of a part of a message. All are integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    /// 0 and 1.
    Bool,
    /// From the first to the second, inclusive.
    Range(i64, i64),
    /// The positions of these names: an `enum`, or the states of a process.
    Names(Rc<[String]>),
    /// Every integer.
    Integer,
    /// The time since it was assigned, in nanoseconds.
    Clock,
}

/// A queue of messages, first in and first out.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Its name, with its index if it is one of an array.
    pub name: String,
    /// The parts of a message.
    pub parts: Vec<Domain>,
    /// How much it holds, unless that is unbounded.
    pub bound: Option<Bound>,
    /// Whether it can lose any message at any time.
    pub is_lossy: bool,
}

/// The size of a bounded [`Channel`].
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// The most messages.
    pub capacity: usize,
    /// The variable that reads as the number of messages. Only sending and receiving change it.
    pub length: usize,
}

/// One process.
#[derive(Clone, Debug)]
pub struct Process {
    /// Its name, with its index if it is one of a family.
    pub name: String,
    /// The variable that holds its state.
    pub state: usize,
    /// The states in which it may stay for good.
    pub accepting: Vec<i64>,
}

/// One atomic step. It is enabled where its guard holds and its body does not block.
#[derive(Clone, Debug)]
pub struct Transition {
    /// The event that properties see: its label, or the name of its vector. It is empty for `_`.
    pub event: String,
    /// The processes that take it together.
    pub actors: Vec<usize>,
    /// What it carries, computed in the state before it.
    pub fields: Vec<Field>,
    /// When it can start.
    pub guard: Expr,
    /// What it does, in order.
    pub body: Vec<Statement>,
    /// The nanoseconds that it takes.
    pub duration: u64,
    /// Where its label or vector is written.
    pub span: Span,
}

/// A named value.
#[derive(Clone, Debug)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// How to read its values.
    pub domain: Domain,
    /// Its value.
    pub value: Expr,
    /// Whether it is only the index of the process, which the process's name already shows.
    pub is_implied: bool,
}

/// One action of a [`Transition`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Statement {
    /// Gives a variable a value, which is in its domain.
    Assign(usize, Expr),
    /// Runs the statements at this position, or the last ones if it is out of range. `if` has `else` first.
    Switch(Expr, Vec<Vec<Statement>>),
    /// Blocks unless this holds.
    Assume(Expr),
    /// Ends in this fault unless this holds.
    Assert(Expr, usize),
    /// Appends a message to a channel. It blocks if the channel is full.
    Send(usize, Vec<Expr>),
    /// Takes the first message of a channel. It blocks if there is none, or it does not match.
    Receive(usize, Vec<Pattern>),
}

/// What [`Statement::Receive`] does with one part of a message. All are matched before any is stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// Ignores it.
    Any,
    /// Needs this value.
    Equals(Expr),
    /// Stores it in this variable, whose domain holds it.
    Into(usize),
}

/// A mistake that a run of the model can make, such as an index out of bounds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fault {
    /// What went wrong.
    pub message: String,
    /// Where.
    pub span: Span,
}

impl Model {
    /// Whether its types allow it only so many states, and its steps are as the finite engines take them.
    pub fn is_finite(&self) -> bool {
        self.variables.iter().all(|variable| variable.domain.interval().is_bounded())
            && self.channels.iter().all(|channel| !channel.is_lossy)
            && !self.assigns_at_once
    }

    /// Whether it has a clock.
    pub fn has_clocks(&self) -> bool {
        self.variables.iter().any(|variable| variable.domain == Domain::Clock)
    }

    /// That some step is enabled.
    pub fn can_move(&self) -> Expr {
        Expr::any(self.transitions.iter().map(Transition::is_enabled))
    }

    /// The greatest duration of which that of every step is a multiple; 0 if no step takes time.
    pub fn time_unit(&self) -> u64 {
        self.transitions.iter().fold(0, |unit, transition| gcd(unit, transition.duration))
    }

    /// That every process is in an `accepting` state, so that having no step is an end and not a deadlock.
    pub fn has_ended(&self) -> Expr {
        Expr::all(
            self.processes.iter().map(|process| {
                Expr::any(process.accepting.iter().map(|&state| Expr::Variable(process.state).is(state)))
            }),
        )
    }
}

impl Transition {
    /// That it is enabled, even if every lossy channel is empty.
    pub fn is_enabled(&self) -> Expr {
        let can_block = |statement: &Statement| !matches!(statement, Statement::Assign(..));
        let runs = self.body.iter().any(can_block).then(|| Expr::Can(self.body.as_slice().into()));
        Expr::all([self.guard.clone()].into_iter().chain(runs))
    }
}

impl Channel {
    /// A message as a model would write it.
    pub fn show(&self, message: &[i64]) -> String {
        let parts = Vec::from_iter(self.parts.iter().zip(message).map(|(part, &value)| part.show(value))).join(", ");
        if self.parts.len() == 1 { parts } else { format!("({parts})") }
    }
}

impl Domain {
    /// The least and the greatest value.
    pub fn interval(&self) -> Interval {
        match self {
            Domain::Bool => Interval::BOOL,
            Domain::Range(least, most) => Interval { least: (*least).into(), most: (*most).into() },
            Domain::Names(names) => Interval { least: 0, most: names.len() as i128 - 1 },
            Domain::Integer => Interval::ALL,
            Domain::Clock => Interval { least: 0, ..Interval::ALL },
        }
    }

    /// A value as a model would write it.
    pub fn show(&self, value: i64) -> String {
        match self {
            Domain::Bool => (value != 0).to_string(),
            Domain::Names(names) => names[value as usize].clone(),
            Domain::Range(..) | Domain::Integer => value.to_string(),
            Domain::Clock => enforce_compiler::plan::duration_text(value.into()),
        }
    }
}

impl Statement {
    /// Calls `visit` on each variable that it reads, and with `true` on each that it assigns.
    pub fn variables(&self, visit: &mut dyn FnMut(usize, bool)) {
        let mut read = |expr: &Expr| expr.variables(&mut |variable| visit(variable, false));
        match self {
            Statement::Assign(variable, value) => {
                read(value);
                visit(*variable, true);
            }
            Statement::Switch(index, cases) => {
                read(index);
                cases.iter().flatten().for_each(|statement| statement.variables(visit));
            }
            Statement::Assume(condition) | Statement::Assert(condition, _) => read(condition),
            Statement::Send(_, parts) => parts.iter().for_each(read),
            Statement::Receive(_, patterns) => patterns.iter().for_each(|pattern| match pattern {
                Pattern::Any => {}
                Pattern::Equals(value) => value.variables(&mut |variable| visit(variable, false)),
                Pattern::Into(variable) => visit(*variable, true),
            }),
        }
    }
}
