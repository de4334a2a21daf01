//! What the tests of one function aim at: each behaviour, its disjuncts, and the boundaries of its data.

use super::Split;
use super::extremes::{extremes, numbers};
use super::operation::Operation;
use crate::contracts::Error;
use crate::contracts::call::{Behaviour, Call};
use crate::contracts::clause::{Fact, Fork};
use crate::contracts::smt::{self, Term};
use crate::contracts::solver::Solver;
use crate::contracts::value::Value;
use crate::limits;
use enforce_compiler::Span;

#[derive(Clone)]
pub struct Target {
    pub label: String,
    pub holds: Term,
    /// What it needs of `self` alone, where that may be far away.
    pub of_state: Option<Term>,
}

struct Finder<'a> {
    call: &'a Call<'a>,
    text: &'a str,
    solver: &'a mut Solver,
    /// Those that the contract names.
    numbers: Vec<u128>,
    found: Vec<Target>,
}

/// Only those that the contract allows.
pub fn of(operation: &Operation<'_>, text: &str, split: Split, solver: &mut Solver) -> Result<Vec<Target>, Error> {
    let call = &operation.call;
    let context = smt::declare(call.inputs.iter().chain(&call.outputs)) + &smt::assert(&operation.runs());
    solver.within(&context, |solver| {
        let mut finder = Finder { call, text, solver, numbers: numbers(&operation.runs()), found: Vec::new() };
        let cases: Vec<_> = call.layers.iter().flat_map(|layer| &layer.behaviours[1..]).collect();
        let common: Vec<_> = call.layers.iter().map(|layer| &layer.behaviours[0]).collect();
        for (number, &case) in cases.iter().enumerate() {
            let whole = Target { label: format!("case {}", number + 1), holds: case.applies.clone(), of_state: None };
            finder.behaviour(&whole, &[&common[..], &[case]].concat(), split)?;
        }
        if cases.is_empty() {
            finder.behaviour(
                &Target { label: String::new(), holds: smt::truth(true), of_state: None },
                &common,
                split,
            )?;
        }
        Ok(finder.found)
    })
}

impl Target {
    fn and(&self, label: &str, holds: &str) -> Target {
        let label = [&self.label, label].into_iter().filter(|one| !one.is_empty()).collect::<Vec<_>>().join(", ");
        let of_state = (!holds.contains("|in.") && !holds.contains("|out")).then(|| holds.into());
        Target { label, holds: smt::all([&self.holds, holds]), of_state }
    }
}

impl Finder<'_> {
    fn behaviour(&mut self, whole: &Target, parts: &[&Behaviour], split: Split) -> Result<(), Error> {
        let said = |one: &&'_ Behaviour| {
            one.requires.iter().chain(one.stated()).chain(&one.on_panic).cloned().collect::<Vec<_>>()
        };
        let facts: Vec<Fact> = parts.iter().flat_map(said).collect();
        let forks = || facts.iter().flat_map(|fact| &fact.forks);

        let mut ways = self.outcomes(parts);
        for fork in forks() {
            let Fork::Premise(span, term) = fork else { continue };
            if ways.iter().all(|(_, known)| known != term) {
                ways.extend([
                    (self.quote(*span), term.clone()),
                    (format!("not {}", self.quote(*span)), smt::not(term)),
                ]);
            }
        }
        let mut behaviours: Vec<Target> = Vec::new();
        for (label, holds) in ways {
            let target = whole.and(&label, &holds);
            let differs = |other: &Target| smt::not(&smt::equal(&other.holds, &target.holds));
            let mut is_new = !self.solver.is_impossible(&target.holds)?;
            for other in &behaviours {
                is_new = is_new && !self.solver.is_impossible(&differs(other))?;
            }
            behaviours.extend(is_new.then_some(target));
        }
        for behaviour in &behaviours {
            let label = if behaviour.label.is_empty() { "a call" } else { &behaviour.label };
            self.found.push(Target { label: label.into(), ..behaviour.clone() });
            self.boundaries(behaviour, &facts)?;
        }
        for fork in forks() {
            let Fork::Disjuncts(is_or, parts) = fork else { continue };
            self.disjuncts(whole, *is_or, parts, split)?;
        }
        Ok(())
    }

    /// The ways in which a call can end.
    fn outcomes(&self, parts: &[&Behaviour]) -> Vec<(String, Term)> {
        let mut ways = match &self.call.result {
            Value::Bool(term) => {
                vec![("returns `true`".into(), term.clone()), ("returns `false`".into(), smt::not(term))]
            }
            Value::Data(data) if data.variants.len() > 1 => {
                data.variants.iter().map(|one| (format!("returns `{}`", one.name), data.is(one))).collect()
            }
            _ => vec![(String::new(), smt::truth(true))],
        };
        let errors = parts.iter().flat_map(|one| &one.errors);
        ways.extend(errors.map(|(span, matches)| (format!("returns {}", self.quote(*span)), matches.clone())));
        let panicked = self.call.panicked().holds;
        if panicked != "false" {
            let returned = self.call.returned().holds;
            ways.iter_mut().for_each(|(_, holds)| *holds = smt::all([&*holds, &returned]));
            ways.push(("may panic".into(), panicked));
        }
        ways
    }

    fn disjuncts(&mut self, whole: &Target, is_or: bool, parts: &[(Span, Term)], split: Split) -> Result<(), Error> {
        let text = self.text;
        let literal = |place: usize, is_met: bool| match (&parts[place], is_met == is_or) {
            ((span, term), true) => (quote(text, *span), term.clone()),
            ((span, term), false) => (format!("not {}", quote(text, *span)), smt::not(term)),
        };
        let exactly = |is_met: &dyn Fn(usize) -> bool| {
            let (labels, terms): (Vec<_>, Vec<_>) = (0..parts.len()).map(|place| literal(place, is_met(place))).unzip();
            whole.and(&labels.join(", "), &smt::all(terms))
        };
        if split == Split::All && parts.len() <= limits::COMBINED_DISJUNCTS {
            for set in 1..1 << parts.len() {
                self.add(exactly(&|place| set >> place & 1 == 1))?;
            }
        } else if split != Split::None {
            for one in 0..parts.len() {
                if !self.add(exactly(&|place| place == one))? {
                    let (label, holds) = literal(one, true);
                    self.add(whole.and(&label, &holds))?;
                }
            }
        }
        Ok(())
    }

    fn boundaries(&mut self, behaviour: &Target, facts: &[Fact]) -> Result<(), Error> {
        let (mut parts, mut numbers) = (Vec::new(), Vec::new());
        for parameter in &self.call.parameters {
            parameter.entry.walk(&parameter.name, "true", &mut |path, exists, part| {
                let is_read = |term: &Term| facts.iter().any(|fact| fact.holds.contains(term));
                if part.term().is_some_and(|term| term.starts_with('|') && (parameter.name != "self" || is_read(term)))
                {
                    parts.push((path.to_owned(), exists.to_owned(), part));
                }
            });
        }
        for (path, exists, part) in parts {
            let there = Target { holds: smt::all([&behaviour.holds, &exists]), ..behaviour.clone() };
            let is = |term: &str, value: &str| smt::equal(term, &smt::number(value));
            let choices: Vec<(String, Term)> = match part {
                Value::Bool(term) => {
                    vec![(format!("{path} = true"), term.clone()), (format!("{path} = false"), smt::not(term))]
                }
                Value::Data(data) => {
                    data.variants.iter().map(|one| (format!("{path} is `{}`", one.name), data.is(one))).collect()
                }
                Value::Int(term, _) => {
                    numbers.push(term);
                    for (which, value) in self.extremes(&there.holds, term)? {
                        let target = there.and(&format!("{which} {path} = {value}"), &is(term, &value));
                        self.found.extend((!self.has(&target)).then_some(target));
                    }
                    Vec::new()
                }
                Value::Collection(all) => {
                    let mut lengths = vec!["0".to_owned(), "1".to_owned()];
                    // No collection can be as long as its type alone allows.
                    let extremes = self.extremes(&there.holds, &all.length)?.into_iter().map(|(_, value)| value);
                    lengths.extend(extremes.filter(|value| value.parse::<u32>().is_ok()));
                    lengths.iter().map(|one| (format!("{path}.len() = {one}"), is(&all.length, one))).collect()
                }
                Value::Opaque(_) => Vec::new(),
            };
            for (label, holds) in choices {
                self.add(there.and(&label, &holds))?;
            }
        }
        for fork in facts.iter().flat_map(|fact| &fact.forks) {
            let Fork::Order([(one, left), (other, right)], past) = fork else { continue };
            let (difference, [one, other]) =
                (smt::apply("-", left, right), [*one, *other].map(|span| self.quote(span)));
            let beside = if *past > 0 { "just above" } else { "just below" };
            for (words, by) in [("equals", 0), (beside, *past)] {
                self.add(behaviour.and(&format!("{one} {words} {other}"), &smt::equal(&difference, &smt::number(by))))?;
            }
        }
        self.ordinary(behaviour, &numbers)
    }

    /// At 0 and 1, and on equal operands, different operators agree. So one target has none of those.
    fn ordinary(&mut self, behaviour: &Target, numbers: &[&Term]) -> Result<(), Error> {
        let (mut wishes, mut taken) = (Vec::new(), Vec::<&Term>::new());
        for &number in numbers {
            let differs = taken.iter().map(|other| smt::not(&smt::equal(number, other)));
            let wish = smt::all(differs.chain([smt::between("2", number, "100")]));
            if !self.solver.is_impossible(&smt::all(wishes.iter().chain([&behaviour.holds, &wish])))? {
                wishes.push(wish);
                taken.push(number);
            }
        }
        self.found.extend((!wishes.is_empty()).then(|| behaviour.and("ordinary values", &smt::all(wishes))));
        Ok(())
    }

    fn extremes(&mut self, given: &str, name: &Term) -> Result<Vec<(&'static str, String)>, Error> {
        let variable = self.call.inputs.iter().find(|one| one.name == *name);
        variable.map_or(Ok(Vec::new()), |variable| extremes(variable, given, &self.numbers, self.solver))
    }

    fn has(&self, target: &Target) -> bool {
        self.found.iter().any(|known| known.holds == target.holds)
    }

    /// Says whether the contract allows the target.
    fn add(&mut self, target: Target) -> Result<bool, Error> {
        if self.has(&target) {
            return Ok(true);
        }
        let is_possible = !self.solver.is_impossible(&target.holds)?;
        self.found.extend(is_possible.then_some(target));
        Ok(is_possible)
    }

    fn quote(&self, span: Span) -> String {
        quote(self.text, span)
    }
}

/// The user's own text, on one line.
fn quote(text: &str, span: Span) -> String {
    format!("`{}`", text.get(span.range()).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "))
}
