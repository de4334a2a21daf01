//! The values of Rust expressions: names, fields, literals, branches and comparisons.

use super::{Fork, Known, Name, Scope, outside};
use crate::contracts::smt::{self, Term};
use crate::contracts::source::{last_name, names, place};
use crate::contracts::types::{Unknowns, integer};
use crate::contracts::value::{Value, Variant};
use crate::limits;
use enforce_compiler::plan::Integer;
use quote::ToTokens;
use syn::{BinOp, Expr, Item, Lit, Stmt, UnOp};

impl Scope<'_> {
    pub(super) fn value(&mut self, code: &Expr) -> Known<Value> {
        self.operand(code, None)
    }

    /// `expected` is its type, if that is an integer and known. Its literals take that.
    pub fn operand(&mut self, code: &Expr, expected: Option<Integer>) -> Known<Value> {
        let value = match code {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Group(syn::ExprGroup { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => self.operand(expr, expected)?,
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(one) => Value::Bool(smt::truth(one.value)),
                Lit::Int(one) if !one.suffix().starts_with('f') => {
                    Value::Int(smt::number(one.base10_digits()), integer(one.suffix()))
                }
                Lit::Str(one) => Value::text(one.value().len()),
                Lit::Byte(one) => Value::Int(smt::number(one.value()), integer("u8")),
                _ => return outside(code, "this kind of literal"),
            },
            Expr::Path(path) if path.qself.is_none() => self.path(&path.path)?,
            Expr::Field(field) => match self.value(&field.base)?.field(&field.member.to_token_stream().to_string()) {
                Some(value) => value.clone(),
                None => return outside(code, "the value that has this field"),
            },
            Expr::Tuple(tuple) => Value::tuple(self.values(&tuple.elems)?),
            Expr::Struct(literal) if literal.rest.is_none() => {
                let Some((name, mut variant)) = self.variant(&literal.path) else { return outside(code, "this type") };
                for field in &literal.fields {
                    variant.fields.push((field.member.to_token_stream().to_string(), self.value(&field.expr)?));
                }
                self.construct(&name, variant)
            }
            Expr::Unary(unary) => match (&unary.op, self.operand(&unary.expr, expected)?) {
                (UnOp::Deref(_), Value::Data(data)) if self.source.function(&data.name, "deref").is_some() => {
                    return outside(code, "a `Deref` of your own");
                }
                (UnOp::Deref(_), value) => value,
                (UnOp::Not(_), Value::Bool(term)) => Value::Bool(smt::not(&term)),
                (UnOp::Not(_), Value::Int(term, Some(ty))) => {
                    let ones = if ty.signed { smt::number(-1) } else { smt::number(ty.max()) };
                    Value::Int(smt::minus(&ones, &term), Some(ty))
                }
                (UnOp::Neg(_), Value::Int(term, None)) => {
                    Value::Int(smt::constant(&term).map_or(format!("(- {term})"), |one| smt::number(-one)), None)
                }
                (UnOp::Neg(_), Value::Int(term, ty)) => self.arithmetic("-", ("0", &term), ty, code)?,
                _ => return outside(code, "this operator"),
            },
            Expr::Binary(binary) => self.binary(binary, expected)?,
            Expr::Cast(cast) => self.cast(cast)?,
            Expr::Call(call) => self.call(call)?,
            Expr::MethodCall(call) => self.method(call)?,
            Expr::Macro(call) if call.mac.path.is_ident("matches") => Value::Bool(self.matches_macro(&call.mac)?),
            Expr::Match(choice) => self.arms(choice, expected)?,
            Expr::Let(test) => {
                let value = self.value(&test.expr)?;
                Value::Bool(self.matches(&test.pat, &value)?)
            }
            Expr::Block(block) => self.statements(&block.block, expected)?,
            Expr::If(syn::ExprIf { cond, then_branch, else_branch: Some((_, otherwise)), .. }) => {
                let known = self.names.len();
                let test = self.boolean(cond)?;
                self.forks.push(Fork::Premise(place(cond), test.clone()));
                let then = self.guarded(&test, self.is_in_old, |scope| scope.statements(then_branch, expected))?;
                self.names.truncate(known);
                let otherwise =
                    self.guarded(&smt::not(&test), self.is_in_old, |scope| scope.operand(otherwise, expected))?;
                Value::choose(&test, &then, &otherwise)
            }
            Expr::Index(_) => return outside(code, "an item of a collection"),
            _ => return outside(code, "this expression"),
        };
        within_limit(if let Value::Int(term, None) = value { Value::Int(term, expected) } else { value }, code)
    }

    pub(super) fn values<'e>(&mut self, list: impl IntoIterator<Item = &'e Expr>) -> Known<Vec<Value>> {
        list.into_iter().map(|one| self.value(one)).collect()
    }

    pub(super) fn boolean(&mut self, code: &Expr) -> Known<Term> {
        if let Value::Bool(term) = self.value(code)? { Ok(term) } else { outside(code, "this value") }
    }

    pub(super) fn bind(&mut self, name: String, value: Value) {
        self.names.push(Name { name, old: Some(value.clone()), value });
    }

    fn statements(&mut self, block: &syn::Block, expected: Option<Integer>) -> Known<Value> {
        let known = self.names.len();
        for statement in &block.stmts {
            match statement {
                Stmt::Local(syn::Local { pat, init: Some(init), .. }) if init.diverge.is_none() => {
                    let ty = if let syn::Pat::Type(typed) = pat { self.integer_type(&typed.ty) } else { None };
                    let value = self.operand(&init.expr, ty)?;
                    self.matches(pat, &value)?;
                }
                Stmt::Expr(last, None) if block.stmts.last().is_some_and(|one| std::ptr::eq(one, statement)) => {
                    let value = self.operand(last, expected);
                    self.names.truncate(known);
                    return value;
                }
                _ => break,
            }
        }
        outside(block, "a block with statements other than `let`")
    }

    pub(super) fn path(&mut self, path: &syn::Path) -> Known<Value> {
        let all = self.resolved(path);
        if let Some(found) = self.names.iter().rfind(|one| path.is_ident(&one.name)) {
            self.late_reads += usize::from(found.old.is_some() && !self.is_in_old);
            return Ok(found.old.as_ref().filter(|_| self.is_in_old).unwrap_or(&found.value).clone());
        } else if self.block.const_parameters().any(|one| path.is_ident(&one.ident)) {
            let constants = Unknowns::new(self.source, self.block, &syn::Generics::default()).add_constants();
            return constants
                .into_iter()
                .find(|(name, _)| *name == all[0])
                .map_or(outside(path, "this name"), |one| Ok(one.1));
        } else if self
            .block
            .functions
            .iter()
            .flat_map(|one| one.signature.generics.const_params())
            .any(|one| path.is_ident(&one.ident))
        {
            return outside(path, "a `const` parameter of a method");
        } else if let [ty @ .., name] = &all[..]
            && let Some(ty) = self.integer_named(ty)
        {
            match name.as_str() {
                "MIN" => return Ok(Value::Int(smt::number(ty.min()), Some(ty))),
                "MAX" => return Ok(Value::Int(smt::number(ty.max()), Some(ty))),
                "BITS" => return Ok(Value::Int(smt::number(ty.bits), integer("u32"))),
                _ => {}
            }
        }
        let source = self.source;
        let mut starts = (0..all.len()).filter(|&start| source.names.is_local(&all[..start], self.block));
        if let Some(Some((ty, code))) = starts.find_map(|start| source.constants.get(&all[start..].join("::"))) {
            let owner = all.iter().rev().nth(1).and_then(|name| source.blocks.iter().find(|one| one.name == *name));
            let read = |scope: &mut Self| scope.operand(code, scope.integer_type(ty));
            return self.unfold(owner.unwrap_or(self.block), Vec::new(), path, read);
        }
        match self.variant(path) {
            Some((name, variant)) => Ok(Value::of_variant(&name, variant)),
            None => outside(path, "a name that this file does not define once"),
        }
    }

    /// The names of a path, with the type's own for `Self`.
    pub(super) fn resolved(&self, path: &syn::Path) -> Vec<String> {
        names(path).into_iter().map(|name| if name == "Self" { self.block.name.clone() } else { name }).collect()
    }

    /// The type and the variant that a path constructs, as yet without fields.
    pub(super) fn variant(&self, path: &syn::Path) -> Option<(String, Variant)> {
        let all = self.resolved(path);
        let (name, before) = all.split_last()?;
        let owner = before.last().map(String::as_str);
        match (owner, name.as_str()) {
            (None | Some("Option"), "None" | "Some") => {
                return Some(("Option".into(), Variant::new(usize::from(name == "Some"), name, [])));
            }
            (None | Some("Result"), "Ok" | "Err") => {
                return Some(("Result".into(), Variant::new(usize::from(name == "Err"), name, [])));
            }
            _ if self.is_local(before) && matches!(self.source.types.get(name), Some(Some(Item::Struct(_)))) => {
                return Some((name.clone(), Variant::new(0, "", [])));
            }
            _ => {}
        }
        let item = match before {
            [] => self.source.enum_with(name)?,
            [qualifiers @ .., owner] => match self.source.types.get(owner)? {
                Some(Item::Enum(item)) if self.is_local(qualifiers) => item,
                _ => return None,
            },
        };
        let number = item.variants.iter().position(|one| one.ident == name)?;
        Some((item.ident.to_string(), Variant::new(number, name, [])))
    }

    /// A value of a variant, whose fields take their declared order, and whose literals the types of their fields.
    pub(super) fn construct(&self, name: &str, mut variant: Variant) -> Value {
        let fields = match self.source.types.get(name) {
            Some(Some(Item::Struct(one))) => Some(&one.fields),
            Some(Some(Item::Enum(one))) => Some(&one.variants[variant.number].fields),
            _ => None,
        };
        for (place, field) in fields.into_iter().flatten().enumerate() {
            let own = field.ident.as_ref().map_or(place.to_string(), ToString::to_string);
            if let Some(written) = variant.fields.iter().position(|(name, _)| *name == own) {
                let (own, value) = variant.fields.remove(written);
                variant.fields.push((own, self.typed(value, &field.ty)));
            }
        }
        Value::of_variant(name, variant)
    }

    /// Gives a literal its type.
    pub(super) fn typed(&self, value: Value, ty: &syn::Type) -> Value {
        match value {
            Value::Int(term, None) => Value::Int(term, self.integer_type(ty)),
            value => value,
        }
    }

    /// The integer type that `ty` is, perhaps through aliases.
    pub(super) fn integer_type(&self, ty: &syn::Type) -> Option<Integer> {
        if let syn::Type::Path(ty) = ty { self.integer_named(&self.resolved(&ty.path)) } else { None }
    }

    /// The same for the names of a path.
    pub(super) fn integer_named(&self, path: &[String]) -> Option<Integer> {
        let name = |ty: &syn::Type| if let syn::Type::Path(ty) = ty { Some(last_name(&ty.path)) } else { None };
        let aliased = |alias: &String| match self.source.types.get(alias) {
            Some(Some(Item::Type(item))) => name(&item.ty),
            _ => None,
        };
        let (last, qualifiers) = path.split_last()?;
        let steps = if self.is_local(qualifiers) { limits::UNFOLDINGS } else { 1 };
        integer(&std::iter::successors(Some(last.clone()), aliased).take(steps).last()?)
    }

    fn binary(&mut self, code: &syn::ExprBinary, expected: Option<Integer>) -> Known<Value> {
        let (late_reads, operator) = (self.late_reads, code.op.to_token_stream().to_string());
        let is_shift = matches!(code.op, BinOp::Shl(_) | BinOp::Shr(_));
        let gives_type = !is_shift && is_untyped(&code.left) && !is_untyped(&code.right);
        let right = gives_type.then(|| self.operand(&code.right, expected)).transpose()?;
        let left = self.operand(&code.left, right.as_ref().and_then(Value::integer_type).or(expected))?;
        if let (BinOp::And(_) | BinOp::Or(_), Value::Bool(left)) = (&code.op, &left) {
            let is_or = operator == "||";
            let guard = if is_or { smt::not(left) } else { left.clone() };
            let right = self.guarded(&guard, late_reads == self.late_reads, |scope| scope.boolean(&code.right))?;
            let parts = vec![(place(&code.left), left.clone()), (place(&code.right), right.clone())];
            self.forks.push(Fork::Disjuncts(is_or, parts));
            return Ok(Value::Bool(if is_or { smt::any([left, &right]) } else { smt::all([left, &right]) }));
        }
        let right = right.map_or_else(|| self.operand(&code.right, left.integer_type().filter(|_| !is_shift)), Ok)?;
        Ok(Value::Bool(match (operator.as_str(), &left, &right) {
            ("==", ..) => self.equal(&left, &right, code)?,
            ("!=", ..) | ("^", Value::Bool(_), _) => smt::not(&self.equal(&left, &right, code)?),
            ("&", Value::Bool(left), Value::Bool(right)) => smt::all([left, right]),
            ("|", Value::Bool(left), Value::Bool(right)) => smt::any([left, right]),
            ("<" | "<=" | ">" | ">=", Value::Int(left, _), Value::Int(right, _)) => {
                let sides = [(place(&code.left), left.clone()), (place(&code.right), right.clone())];
                self.forks.push(Fork::Order(sides, if matches!(&*operator, "<=" | ">") { 1 } else { -1 }));
                smt::apply(&operator, left, right)
            }
            ("<", ..) => self.less(&left, &right, code)?,
            (">", ..) => self.less(&right, &left, code)?,
            ("<=", ..) => smt::not(&self.less(&right, &left, code)?),
            (">=", ..) => smt::not(&self.less(&left, &right, code)?),
            ("<<" | ">>", Value::Int(left, ty), Value::Int(right, _)) => {
                return self.arithmetic(&operator, (left, right), *ty, code);
            }
            (_, Value::Int(left, ty), Value::Int(right, also)) => {
                return self.arithmetic(&operator, (left, right), ty.or(*also), code);
            }
            _ => return outside(code, &format!("`{operator}` on values of this type")),
        }))
    }
}

/// Whether it is an integer whose type only its surroundings tell.
fn is_untyped(code: &Expr) -> bool {
    let ends_so = |block: &syn::Block| matches!(block.stmts.last(), Some(Stmt::Expr(last, None)) if is_untyped(last));
    match code {
        Expr::Lit(literal) => matches!(&literal.lit, Lit::Int(one) if one.suffix().is_empty()),
        Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => is_untyped(expr),
        Expr::Binary(syn::ExprBinary { op, left, right, .. }) => match &*op.to_token_stream().to_string() {
            "<<" | ">>" => is_untyped(left),
            "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" => is_untyped(left) && is_untyped(right),
            _ => false,
        },
        Expr::Block(block) => ends_so(&block.block),
        Expr::If(choice) => {
            ends_so(&choice.then_branch) && choice.else_branch.as_ref().is_some_and(|(_, other)| is_untyped(other))
        }
        _ => false,
    }
}

fn within_limit(value: Value, code: &Expr) -> Known<Value> {
    match value.term().is_some_and(|term| term.len() > limits::TERM_BYTES) {
        true => outside(code, "an expression of this size"),
        false => Ok(value),
    }
}
