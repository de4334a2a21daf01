//! The kinds of requirement, with regexes and automata.
//! Formulas have their own file.

use super::{Formula, Term};

/// One requirement of a property.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Requirement {
    /// `require FORMULA;`
    Require(Formula),
    /// `match REGEX;`
    Match(Regex),
    /// `never REGEX;`
    Never(Regex),
    /// `automaton { … }`
    Automaton(Automaton),
}

/// A regular expression over steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Regex {
    /// `_`
    Any,
    /// One step that is this event.
    Event(usize),
    /// `!e`
    Except(usize),
    /// `[condition]`
    Condition(Formula),
    /// `~R`
    Complement(Box<Regex>),
    /// `R*`
    Star(Box<Regex>),
    /// `R+`
    Plus(Box<Regex>),
    /// `R?`
    Optional(Box<Regex>),
    /// `R{m,n}`
    Repeat(Box<Regex>, u32, u32),
    /// Juxtaposition.
    Sequence(Box<Regex>, Box<Regex>),
    /// `&`
    Both(Box<Regex>, Box<Regex>),
    /// `|`
    Either(Box<Regex>, Box<Regex>),
}

/// An automaton with guards and actions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    /// Its states. The first is initial.
    pub states: Vec<State>,
}

/// A state of an automaton.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    /// Whether a trace may end here.
    pub accepting: bool,
    /// Its edges, tried in order.
    pub edges: Vec<Edge>,
}

/// An edge of an automaton.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edge {
    /// The events that can take it.
    pub events: Vec<usize>,
    /// What must also hold.
    pub guard: Option<Formula>,
    /// The state it leads to, or `None` to stay.
    pub target: Option<usize>,
    /// Its statements, run in order.
    pub actions: Vec<Action>,
}

/// A statement on an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// Resets these clocks.
    Reset(Vec<usize>),
    /// Writes a variable.
    Assign(usize, Assignment, Term),
}

/// An assignment operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignment {
    /// `=`
    Set,
    /// `+=`
    Add,
    /// `-=`
    Subtract,
}

impl Requirement {
    /// Every formula in it, with all their subformulas.
    pub(crate) fn subformulas(&self) -> Vec<&Formula> {
        let formulas = match self {
            Self::Require(formula) => vec![formula],
            Self::Match(regex) | Self::Never(regex) => regex.conditions(),
            Self::Automaton(automaton) => {
                automaton.states.iter().flat_map(|state| &state.edges).flat_map(|edge| &edge.guard).collect()
            }
        };
        formulas.into_iter().flat_map(Formula::subformulas).collect()
    }
}

impl Regex {
    fn conditions(&self) -> Vec<&Formula> {
        match self {
            Self::Any | Self::Event(_) | Self::Except(_) => vec![],
            Self::Condition(condition) => vec![condition],
            Self::Complement(inner)
            | Self::Star(inner)
            | Self::Plus(inner)
            | Self::Optional(inner)
            | Self::Repeat(inner, ..) => inner.conditions(),
            Self::Sequence(left, right) | Self::Both(left, right) | Self::Either(left, right) => {
                [left.conditions(), right.conditions()].concat()
            }
        }
    }

    pub(crate) fn matches_empty(&self) -> bool {
        match self {
            Self::Any | Self::Event(_) | Self::Except(_) | Self::Condition(_) => false,
            Self::Complement(inner) => !inner.matches_empty(),
            Self::Star(_) | Self::Optional(_) | Self::Repeat(_, 0, _) => true,
            Self::Plus(inner) | Self::Repeat(inner, ..) => inner.matches_empty(),
            Self::Sequence(left, right) | Self::Both(left, right) => left.matches_empty() && right.matches_empty(),
            Self::Either(left, right) => left.matches_empty() || right.matches_empty(),
        }
    }
}
