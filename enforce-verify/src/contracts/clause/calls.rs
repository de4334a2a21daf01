//! Calls in a clause: `old` and `ghost`, the standard library's usual methods, and the file's own functions.
//!
//! No body is read, so a function of the file means what its `ensures(ret == …)` says.

use super::{Doubt, Known, Name, Scope, outside, parse};
use crate::contracts::smt::{self, Term};
use crate::contracts::source::{Block, Function, place};
use crate::contracts::types::integer;
use crate::contracts::value::{Value, Variant};
use enforce_rust::contract::syntax::{Claim, Clause, Form, Rust};
use quote::ToTokens;
use syn::{Expr, ReturnType, Type};

impl<'s> Scope<'s> {
    pub(super) fn call(&mut self, code: &syn::ExprCall) -> Known<Value> {
        let Expr::Path(syn::ExprPath { path, qself: None, .. }) = &*code.func else {
            return outside(code, "this call");
        };
        if path.is_ident("old") && code.args.len() == 1 {
            let was_in_old = std::mem::replace(&mut self.is_in_old, true);
            let value = self.value(&code.args[0]);
            self.is_in_old = was_in_old;
            return value;
        }
        let (mut names, arguments) = (self.resolved(path), self.values(&code.args)?);
        let name = names.pop().unwrap_or_default();
        let ty = self.integer_named(&names);
        let owner = if self.is_local(&names) { String::new() } else { names.pop().unwrap_or_default() };
        match (ty, name.as_str(), &arguments[..]) {
            (_, "ghost", [Value::Data(ghost)]) if ghost.name == "Ghost" => Ok(ghost.variants[0].fields[0].1.clone()),
            (ty @ Some(_), "from", [Value::Int(term, _)]) => Ok(Value::Int(term.clone(), ty)),
            (ty @ Some(_), "from", [Value::Bool(term)]) => Ok(Value::Int(smt::choose(term, "1", "0"), ty)),
            (Some(ty), "try_from", [Value::Int(term, _)]) => {
                Ok(Value::result(&smt::fits(term, ty), Value::Int(term.clone(), Some(ty))))
            }
            (ty @ Some(_), _, [Value::Int(term, _), rest @ ..]) => self.integer_call((term, ty), &name, rest, code),
            (_, "min" | "max", [Value::Int(term, ty), rest @ ..]) if self.is_from_cmp(path) => {
                self.integer_call((term, *ty), &name, rest, code)
            }
            _ => match (self.variant(path), self.source.function(&owner, &name)) {
                (Some((ty, variant)), _) => {
                    Ok(self.construct(&ty, Variant::new(variant.number, &variant.name, arguments)))
                }
                (_, Some(callee)) if self.is_local(&names) => self.defined(callee, arguments, code),
                _ => outside(code, &format!("`{name}`")),
            },
        }
    }

    fn is_from_cmp(&self, path: &syn::Path) -> bool {
        let path = self.source.names.for_tests(&self.resolved(path), self.block, None);
        matches!(&path[..], [root, module, _] if matches!(&**root, "std" | "core") && module == "cmp")
    }

    pub(super) fn method(&mut self, code: &syn::ExprMethodCall) -> Known<Value> {
        let name = code.method.to_string();
        if let (Expr::Paren(inner), "contains", 1) = (&*code.receiver, name.as_str(), code.args.len())
            && let Expr::Range(range) = &*inner.expr
        {
            let value = self.value(&code.args[0])?;
            return Ok(Value::Bool(self.contains(range, &value)?));
        }
        let this = self.value(&code.receiver)?;
        match (&this, name.as_str()) {
            (Value::Data(data), _) if matches!(&*data.name, "Option" | "Result") => self.optional(data, code),
            (Value::Data(data), _) => match (this.field(&format!("{name}()")), self.source.function(&data.name, &name))
            {
                (Some(observed), _) => Ok(observed.clone()),
                (_, Some(callee)) => {
                    let arguments = [vec![this.clone()], self.values(&code.args)?].concat();
                    self.defined(callee, arguments, code)
                }
                _ if name == "clone" && self.source.derives(&data.name, "Clone") => Ok(this),
                _ => outside(code, &format!("`{name}`")),
            },
            (_, "clone") | (Value::Collection(_), "as_slice" | "as_str" | "as_bytes") => Ok(this),
            (Value::Collection(all), "len") => Ok(Value::Int(all.length.clone(), integer("usize"))),
            (Value::Collection(all), "is_empty") => Ok(Value::Bool(smt::equal(&all.length, "0"))),
            (Value::Collection(all), "first" | "last" | "front" | "back" | "peek") if code.args.is_empty() => {
                Ok(Value::option(&smt::not(&smt::equal(&all.length, "0")), Value::Opaque("an item".into())))
            }
            (Value::Bool(test), "then_some") if code.args.len() == 1 => {
                Ok(Value::option(test, self.value(&code.args[0])?))
            }
            (Value::Int(term, ty), _) => {
                let expected = ty.filter(|_| name != "pow");
                let arguments: Known<Vec<_>> = code.args.iter().map(|one| self.operand(one, expected)).collect();
                self.integer_call((term, *ty), &name, &arguments?, code)
            }
            (Value::Opaque(ty), _) => outside(code, &format!("a value of type `{ty}`")),
            _ => outside(code, &format!("`{name}`")),
        }
    }

    fn defined(
        &mut self,
        (block, function): (&'s Block, &'s Function),
        arguments: Vec<Value>,
        code: &impl ToTokens,
    ) -> Known<Value> {
        // The woven checks do not know at entry what a call will give at the exit.
        self.late_reads += usize::from(!self.is_in_old);
        let name = function.signature.ident.to_string();
        let inherited = self.source.parent(block).and_then(|parent| parent.function(&name));
        let is_lent = |(_, ty): &(String, Type)| matches!(ty, Type::Reference(to) if to.mutability.is_some());
        let found = [Some(function), inherited].into_iter().flatten().find_map(|one| Some((one, definition(one)?)));
        let Some((definer, meaning)) = found.filter(|_| !function.parameters().iter().any(is_lent)) else {
            let why = format!("`{name}` has no `ensures(ret == …)` to say what it returns, and bodies are not read");
            return Err(Doubt { span: place(code), why });
        };
        let is_on_self = matches!(code.to_token_stream().to_string().split(' ').next(), Some("self" | "Self"));
        let shares_constants = is_on_self && block.name == self.block.name && std::ptr::eq(block, self.block);
        if block.const_parameters().next().is_some() && !shares_constants {
            return outside(code, "a call with other `const` parameters");
        }
        let parameters = definer.parameters().into_iter().zip(arguments);
        let names = parameters.map(|((name, ty), value)| Name { name, value: self.typed(value, &ty), old: None });
        let names = names.collect();
        self.unfold(block, names, code, |scope| {
            let admitted = scope.precondition(&definer.clauses)?;
            scope.fault(&smt::not(&admitted), code, "break the precondition of what it calls");
            let ty =
                if let ReturnType::Type(_, ty) = &function.signature.output { scope.integer_type(ty) } else { None };
            scope.operand(&parse(meaning)?, ty)
        })
    }

    fn precondition(&mut self, clauses: &[Clause]) -> Known<Term> {
        let (mut required, mut cases, guards) = (Vec::new(), Vec::new(), self.guards.len());
        for clause in clauses {
            let Claim::Requires(condition) = &clause.claim else { continue };
            required.extend(self.in_turn(std::slice::from_ref(condition), false)?);
        }
        for clause in clauses {
            let Claim::Case(case) = &clause.claim else { continue };
            cases.push(self.precondition(case)?);
        }
        self.guards.truncate(guards);
        required.extend((!cases.is_empty()).then(|| smt::any(cases)));
        Ok(smt::all(required))
    }

    /// Reads a definition, which sees only `names`. Its faults are those of the `code` that uses it.
    pub(super) fn unfold(
        &mut self,
        block: &'s Block,
        names: Vec<Name>,
        code: &impl ToTokens,
        read: impl FnOnce(&mut Self) -> Known<Value>,
    ) -> Known<Value> {
        let Some(fuel) = self.fuel.checked_sub(1) else {
            return outside(code, "a definition that is this deep or recursive");
        };
        let mut inner = Scope { names, fuel, ..Scope::new(self.source, block) };
        let value = read(&mut inner)?;
        self.fuel = inner.fuel;
        inner.faults.iter().for_each(|fault| self.fault(&fault.when, code, fault.what));
        Ok(value)
    }
}

/// The other side of its `ensures(ret == …)`.
fn definition(function: &Function) -> Option<&Rust> {
    function.clauses.iter().find_map(|clause| {
        let Claim::Ensures(condition) = &clause.claim else { return None };
        let Form::Compare(left, operator, right) = &condition.form else { return None };
        let is_result = |side: &Rust| matches!(&*side.to_string(), "ret" | "*ret");
        let sides = [(left, right), (right, left)].into_iter().filter(|_| operator.to_string() == "==");
        sides.filter(|(one, _)| is_result(one)).map(|(_, other)| other).next()
    })
}
