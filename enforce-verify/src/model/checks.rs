//! What a model says of itself, and under which hypotheses.

use super::{Expr, Named};

/// One check that a model states.
#[derive(Clone, Debug)]
pub struct Check {
    /// Its claim as it is written, and where.
    pub title: Named,
    /// Its doc comment.
    pub doc: String,
    /// What it claims.
    pub claim: Claim,
    /// The hypotheses after `under`.
    pub fairness: Vec<Fairness>,
    /// Whether it starts with `fails`, and so says that the claim has a counterexample.
    pub should_fail: bool,
}

/// What a [`Check`] claims.
#[derive(Clone, Debug)]
pub enum Claim {
    /// This holds in every reachable state.
    Invariant(Expr),
    /// This holds of every run.
    Formula(Formula),
    /// This holds in every first state.
    Ctl(Ctl),
    /// Every run satisfies the property that the title names.
    Property,
}

/// A `require` line.
#[derive(Clone, Debug)]
pub struct Formula {
    /// The formula as `--ltl` reads it, over the quoted names of its atoms.
    pub text: String,
    /// Its largest parts that have no temporal operator.
    pub atoms: Vec<Atom>,
}

/// A part of a [`Formula`] that is true or false of one step.
#[derive(Clone, Debug)]
pub struct Atom {
    /// Its text.
    pub name: String,
    /// When it holds.
    pub meaning: Meaning,
}

/// What an [`Atom`] or a [`Fairness`] is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// A condition on a state.
    State(Expr),
    /// That the step is one of these transitions, which are in increasing order.
    Taken(Vec<usize>),
}

/// A formula of computation tree logic, over the operators that all others are written with.
#[derive(Clone, Debug)]
pub enum Ctl {
    /// A condition on the state.
    State(Expr),
    /// Negation.
    Not(Box<Ctl>),
    /// Conjunction.
    All(Vec<Ctl>),
    /// That both or neither hold.
    Same(Box<[Ctl; 2]>),
    /// `EX`.
    Next(Box<Ctl>),
    /// `E(left until right)`.
    Until(Box<[Ctl; 2]>),
    /// `E(left unless right)`. `EG` has `false` on the right.
    Unless(Box<[Ctl; 2]>),
}

/// A hypothesis on infinite runs.
#[derive(Clone, Debug)]
pub struct Fairness {
    /// The line that it comes from, as it is written.
    pub text: String,
    /// When it asks anything of a run.
    pub strength: Strength,
    /// What must then happen again and again. Only an unconditional one can be about states.
    pub subject: Meaning,
}

/// When a [`Fairness`] asks anything of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// If its transitions are enabled from some point on.
    Weak,
    /// If they are enabled again and again.
    Strong,
    /// Always.
    Unconditional,
}

impl Fairness {
    /// Whether these hypotheses can leave a state with no fair run. Weak and strong ones never do.
    pub fn can_strand(hypotheses: &[Fairness]) -> bool {
        hypotheses.iter().any(|one| one.strength == Strength::Unconditional)
    }
}

impl Strength {
    /// Every strength.
    pub const ALL: [Strength; 3] = [Strength::Weak, Strength::Strong, Strength::Unconditional];

    /// Its keyword.
    pub fn word(self) -> &'static str {
        ["weak", "strong", "unconditional"][self as usize]
    }
}

impl Ctl {
    /// Its operands.
    pub fn operands(&self) -> &[Ctl] {
        match self {
            Ctl::State(_) => &[],
            Ctl::Not(one) | Ctl::Next(one) => std::slice::from_ref(one),
            Ctl::All(all) => all,
            Ctl::Same(both) | Ctl::Until(both) | Ctl::Unless(both) => &both[..],
        }
    }

    /// How many parts it has.
    pub fn size(&self) -> usize {
        1 + self.operands().iter().map(Ctl::size).sum::<usize>()
    }

    /// If it is `AG` of a condition, the opposite condition.
    pub fn forbidden(&self) -> Option<&Expr> {
        let Ctl::Not(inner) = self else { return None };
        let Ctl::Until(both) = &**inner else { return None };
        if let [Ctl::State(Expr::TRUE), Ctl::State(bad)] = &**both { Some(bad) } else { None }
    }
}

impl std::ops::Not for Ctl {
    type Output = Ctl;

    fn not(self) -> Ctl {
        match self {
            Ctl::State(condition) => Ctl::State(!condition),
            Ctl::Not(inner) => *inner,
            other => Ctl::Not(Box::new(other)),
        }
    }
}
