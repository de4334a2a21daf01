//! The meaning of a clause: when it holds, and where evaluating it panics. What is outside the fragment is a `Doubt`.

mod calls;
mod compare;
mod expression;
mod integers;
mod optional;
mod patterns;

use super::smt::{self, Term};
use super::source::{Block, Source, place};
use super::value::Value;
use enforce_compiler::Span;
use enforce_rust::contract::syntax::{Condition, Form, Rust};
use quote::ToTokens;

/// Why something cannot be decided.
#[derive(Clone, PartialEq)]
pub struct Doubt {
    pub span: Span,
    pub why: String,
}

pub type Known<T> = Result<T, Doubt>;

/// A way in which evaluating a clause panics.
#[derive(Clone)]
pub struct Fault {
    pub when: Term,
    pub span: Span,
    /// `overflow`, `divide by zero`.
    pub what: &'static str,
    /// Whether it is in an `old`, and so comes before the body.
    pub is_at_entry: bool,
}

/// What a clause says. One that is in doubt says nothing.
#[derive(Clone)]
pub struct Fact {
    pub span: Span,
    pub holds: Term,
    pub faults: Vec<Fault>,
    pub doubt: Option<Doubt>,
    pub forks: Vec<Fork>,
}

/// A place in a clause where it matters which way things are.
#[derive(Clone)]
pub enum Fork {
    /// The premise of an implication, or the test of an `if`.
    Premise(Span, Term),
    /// The operands of `||`. With `false`, those of `&&`, whose negations are the disjuncts.
    Disjuncts(bool, Vec<(Span, Term)>),
    /// The operands of an ordering, and by how much the left is the greater just past the point where they are equal.
    Order([(Span, Term); 2], i8),
}

/// The names that a clause can read, and what has been met in it so far.
pub struct Scope<'s> {
    source: &'s Source,
    block: &'s Block,
    pub names: Vec<Name>,
    /// What must hold for evaluation to have come here, each with whether it is known at entry.
    guards: Vec<(Term, bool)>,
    /// How often something was read that is known only at the exit.
    late_reads: usize,
    is_in_old: bool,
    /// Definitions that may still be unfolded.
    fuel: usize,
    faults: Vec<Fault>,
    forks: Vec<Fork>,
}

#[derive(Clone)]
pub struct Name {
    pub name: String,
    pub value: Value,
    /// What `old` reads, unless the woven checks know at entry that the value will stay.
    pub old: Option<Value>,
}

impl Fact {
    pub fn new(span: Span, holds: Term) -> Fact {
        Fact { span, holds, faults: Vec::new(), doubt: None, forks: Vec::new() }
    }

    pub fn doubted(span: Span, doubt: Doubt) -> Fact {
        Fact { doubt: Some(doubt), ..Fact::new(span, smt::truth(true)) }
    }

    /// That its check succeeds.
    pub fn passes(&self) -> Term {
        smt::all(self.faults.iter().map(|fault| smt::not(&fault.when)).chain([self.holds.clone()]))
    }

    /// That its check does not find it false.
    pub fn is_not_false(&self) -> Term {
        smt::any(self.faults.iter().map(|fault| &fault.when).chain([&self.holds]))
    }

    /// The same, checked only where `applies` passes.
    pub fn under(mut self, applies: &Fact) -> Fact {
        if let Some(doubt) = &applies.doubt {
            return Fact::doubted(self.span, doubt.clone());
        }
        let applies = applies.passes();
        self.holds = smt::implies(&applies, &self.holds);
        self.faults.iter_mut().for_each(|fault| fault.when = smt::all([&applies, &fault.when]));
        self
    }

    /// That all of them pass.
    pub fn all<'f>(span: Span, facts: impl IntoIterator<Item = &'f Fact>) -> Fact {
        let facts: Vec<_> = facts.into_iter().collect();
        let doubt = facts.iter().find_map(|fact| fact.doubt.clone());
        Fact { doubt, ..Fact::new(span, smt::all(facts.iter().map(|fact| fact.passes()))) }
    }

    /// That one of them passes.
    pub fn any<'f>(span: Span, facts: impl IntoIterator<Item = &'f Fact> + Clone) -> Fact {
        Fact { holds: smt::any(facts.clone().into_iter().map(Fact::passes)), ..Fact::all(span, facts) }
    }
}

impl<'s> Scope<'s> {
    pub fn new(source: &'s Source, block: &'s Block) -> Self {
        let (names, guards, faults, forks) = Default::default();
        let fuel = crate::limits::UNFOLDINGS;
        Scope { source, block, names, guards, late_reads: 0, is_in_old: false, fuel, faults, forks }
    }

    pub fn fact(&mut self, condition: &Condition) -> Fact {
        self.finish(place(&condition.source), |scope| scope.condition(condition))
    }

    /// `signals(pattern => condition)`, and when the pattern matches the result.
    pub fn signal(&mut self, pattern: &Rust, condition: &Condition, result: &Value) -> (Fact, Option<Term>) {
        let mut matches = None;
        let fact = self.finish(place(pattern).to(place(&condition.source)), |scope| {
            let test = scope.matches_tokens(pattern.to_token_stream(), result)?;
            let holds = scope.guarded(&test, false, |scope| scope.condition(condition))?;
            Ok(smt::implies(matches.insert(test), &holds))
        });
        (fact, matches)
    }

    fn finish(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Known<Term>) -> Fact {
        let mut scope = Scope { names: self.names.clone(), ..Scope::new(self.source, self.block) };
        match read(&mut scope) {
            Ok(holds) => Fact { span, holds, faults: scope.faults, doubt: None, forks: scope.forks },
            Err(doubt) => Fact::doubted(span, doubt),
        }
    }

    fn condition(&mut self, condition: &Condition) -> Known<Term> {
        let late_reads = self.late_reads;
        match &condition.form {
            Form::And(parts) | Form::Or(parts) => {
                let (is_or, guards) = (matches!(condition.form, Form::Or(_)), self.guards.len());
                let terms = self.in_turn(parts, is_or)?;
                self.guards.truncate(guards);
                Ok(if is_or { smt::any(terms) } else { smt::all(terms) })
            }
            Form::Implies(parts) => {
                let guards = self.guards.len();
                let premises = if let Form::And(all) = &parts[0].form { &all[..] } else { &parts[..1] };
                let premise = smt::all(self.in_turn(premises, false)?);
                self.forks.push(Fork::Premise(place(&parts[0].source), premise.clone()));
                let conclusion = self.condition(&parts[1])?;
                self.guards.truncate(guards);
                Ok(smt::implies(&premise, &conclusion))
            }
            Form::Not(inner) => Ok(smt::not(&self.condition(inner)?)),
            Form::If(parts) => {
                let test = self.condition(&parts[0])?;
                let is_early = late_reads == self.late_reads;
                self.forks.push(Fork::Premise(place(&parts[0].source), test.clone()));
                let then = self.guarded(&test, is_early, |scope| scope.condition(&parts[1]))?;
                let otherwise = self.guarded(&smt::not(&test), is_early, |scope| scope.condition(&parts[2]))?;
                Ok(smt::choose(&test, &then, &otherwise))
            }
            Form::Quantified(..) => outside(&condition.source, "a quantifier"),
            Form::Compare(..) | Form::Other => self.boolean(&parse(&condition.source)?),
        }
    }

    /// The operands of `||` or `&&`. Each is left as a guard of what follows.
    fn in_turn(&mut self, parts: &[Condition], is_or: bool) -> Known<Vec<Term>> {
        let mut terms = Vec::new();
        for part in parts {
            let late_reads = self.late_reads;
            let term = self.condition(part)?;
            self.guards.push((if is_or { smt::not(&term) } else { term.clone() }, late_reads == self.late_reads));
            terms.push(term);
        }
        if parts.len() > 1 {
            let places = parts.iter().map(|part| place(&part.source));
            self.forks.push(Fork::Disjuncts(is_or, places.zip(terms.iter().cloned()).collect()));
        }
        Ok(terms)
    }

    fn guarded<T>(&mut self, guard: &str, is_early: bool, read: impl FnOnce(&mut Self) -> Known<T>) -> Known<T> {
        self.guards.push((guard.into(), is_early));
        let outcome = read(self);
        self.guards.pop();
        outcome
    }

    fn is_local(&self, qualifiers: &[String]) -> bool {
        self.source.names.is_local(qualifiers, self.block)
    }

    fn fault(&mut self, when: &str, code: &impl ToTokens, what: &'static str) {
        let guards = self.guards.iter().filter(|(_, is_early)| *is_early || !self.is_in_old);
        let when = smt::all(guards.map(|(guard, _)| guard.as_str()).chain([when]));
        if when != "false" {
            self.faults.push(Fault { when, span: place(code), what, is_at_entry: self.is_in_old });
        }
    }
}

fn parse(code: &Rust) -> Known<syn::Expr> {
    syn::parse2(code.without_implications()).or_else(|_| outside(code, "this expression"))
}

fn outside<T>(code: &impl ToTokens, what: &str) -> Known<T> {
    Err(Doubt { span: place(code), why: format!("{what} is outside the fragment") })
}
