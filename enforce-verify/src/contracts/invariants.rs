//! What the invariants and constraints assume of a call's entry, and demand of its exit.

use super::call::{Call, Parameter};
use super::clause::{Fact, Name, Scope};
use super::source::{Block, Function, Source};
use super::value::Value;
use enforce_compiler::Span;
use enforce_rust::contract::syntax::{Claim, Clause};
use quote::ToTokens;
use syn::Type;

impl<'s> Call<'s> {
    /// Adds what no woven check sees, but each relies on: the invariants and constraints of the type's other impl
    /// blocks, and those of each parameter that is a `Self`.
    pub fn bind_to_type(&mut self, source: &'s Source) {
        if self.function.is_helper() {
            return;
        }
        let own = self.block;
        for block in source.blocks_of_type(own) {
            if !std::ptr::eq(block, own) {
                self.add_type_contract(source, &block.clauses);
            }
            for (place, (name, ty)) in self.function.parameters().iter().enumerate() {
                let ty = if let Type::Reference(to) = ty { &to.elem } else { ty }.to_token_stream().to_string();
                if name != "self" && (ty == "Self" || ty == own.self_type.to_token_stream().to_string()) {
                    self.add_of_parameter(source, &block.clauses, place);
                }
            }
        }
    }

    pub(super) fn add_own_invariants(&mut self, source: &'s Source, function: &Function) {
        let [mut entry, mut exit] = [false, true].map(|is_exit| self.scope(source, function, is_exit));
        for clause in &function.clauses {
            let Claim::Invariant(condition) = &clause.claim else { continue };
            self.assumed.push(entry.fact(condition));
            self.invariants.push(exit.fact(condition));
        }
    }

    pub(super) fn find_made(&mut self) {
        let name = &self.block.name;
        let is_own = |value: &Value| matches!(value, Value::Data(data) if data.name == *name && !name.is_empty());
        // The invariants of `impl<T> Stack<T>` hold of every stack, and those of `impl File<Open>` of no other file.
        let is_general = self.block.is_general();
        self.result.walk("out.return", "true", &mut |path, exists, part| {
            if !is_general && self.siblings.iter().any(|one| one == path) {
                return;
            }
            let mut is_hidden = matches!(part, Value::Opaque(ty) if !name.is_empty() && ty.split(|one: char| !one.is_alphanumeric() && one != '_').any(|word| word == name || word == "Self" && !ty.contains("Self::")));
            if let Value::Collection(all) = part {
                all.item.walk("", "true", &mut |_, _, item| is_hidden |= is_own(item));
            }
            if is_hidden || is_own(part) {
                self.made.push((exists.into(), if is_hidden { Value::Opaque(name.clone()) } else { part.clone() }));
            }
        });
    }

    pub(super) fn add_type_contract(&mut self, source: &'s Source, clauses: &[Clause]) {
        if self.receiver().is_some() {
            self.add_of_parameter(source, clauses, 0);
        }
        // A value that is taken and given back has a history too.
        let taken =
            self.receiver().filter(|one| !one.is_reference && self.made.len() == 1).map(|one| one.entry.clone());
        for clause in clauses {
            let (at_exit, condition) = match &clause.claim {
                Claim::Invariant(condition) => (&mut self.invariants, condition),
                Claim::Constraint(condition) if taken.is_some() => (&mut self.constraints, condition),
                _ => continue,
            };
            for (exists, value) in &self.made {
                let fact = about(source, self.block, value, taken.as_ref().unwrap_or(value)).fact(condition);
                at_exit.push(fact.under(&Fact::new(Span::default(), exists.clone())));
            }
        }
    }

    fn add_of_parameter(&mut self, source: &'s Source, clauses: &[Clause], place: usize) {
        let Parameter { name, entry, exit, is_reference, .. } = &self.parameters[place];
        let mut now = about(source, self.block, exit.as_ref().unwrap_or(entry), entry);
        for clause in clauses {
            match &clause.claim {
                Claim::Invariant(condition) => {
                    self.assumed.push(about(source, self.block, entry, entry).fact(condition));
                    self.invariants.extend((*is_reference && exit.is_some()).then(|| now.fact(condition)));
                }
                Claim::Constraint(condition) if *is_reference && (name == "self" || exit.is_some()) => {
                    self.constraints.push(now.fact(condition));
                }
                _ => {}
            }
        }
    }
}

/// Where `self` is `value`, and was `old`.
fn about<'s>(source: &'s Source, block: &'s Block, value: &Value, old: &Value) -> Scope<'s> {
    let mut scope = Scope::new(source, block);
    scope.names.push(Name { name: "self".into(), value: value.clone(), old: Some(old.clone()) });
    scope
}
