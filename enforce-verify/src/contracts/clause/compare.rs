//! Equality and order of values, as `derive` and the standard library define them.

use super::{Known, Scope, outside};
use crate::contracts::smt::{self, Term};
use crate::contracts::value::Value;
use quote::ToTokens;

impl Scope<'_> {
    pub(super) fn equal(&self, left: &Value, right: &Value, code: &impl ToTokens) -> Known<Term> {
        match (left, right) {
            (Value::Bool(left), Value::Bool(right)) | (Value::Int(left, _), Value::Int(right, _)) => {
                Ok(smt::equal(left, right))
            }
            (Value::Data(left), Value::Data(_)) if left.name == "Ghost" => Ok(smt::truth(true)),
            (Value::Data(left), Value::Data(right))
                if left.name == right.name && self.source.derives(&left.name, "PartialEq") =>
            {
                let mut parts = vec![smt::equal(&left.tag, &right.tag)];
                for (own, theirs) in left.shared(right) {
                    for (value, other) in own.fields.iter().filter_map(|(name, one)| Some((one, theirs.field(name)?))) {
                        parts.push(smt::implies(&left.is(own), &self.equal(value, other, code)?));
                    }
                }
                Ok(smt::all(parts))
            }
            (Value::Collection(left), Value::Collection(right)) if left.length == "0" || right.length == "0" => {
                Ok(smt::equal(&left.length, &right.length))
            }
            (Value::Data(_), _) => outside(code, "an equality that is not derived"),
            (Value::Opaque(name), _) | (_, Value::Opaque(name)) => outside(code, &format!("a value of type `{name}`")),
            _ => outside(code, "comparing the items of collections"),
        }
    }

    /// Earlier variants come first, and within one the first field that differs decides.
    pub(super) fn less(&mut self, left: &Value, right: &Value, code: &syn::ExprBinary) -> Known<Term> {
        match (left, right) {
            (Value::Bool(left), Value::Bool(right)) => Ok(smt::all([&smt::not(left), right])),
            (Value::Int(left, _), Value::Int(right, _)) => Ok(smt::apply("<", left, right)),
            (Value::Data(left), Value::Data(right))
                if left.name == right.name && left.name != "Ghost" && self.source.derives(&left.name, "PartialOrd") =>
            {
                let mut ways = vec![match self.numbers_its_variants(&left.name) {
                    true => smt::apply("<", &self.discriminant(left, code)?, &self.discriminant(right, code)?),
                    false => smt::apply("<", &left.tag, &right.tag),
                }];
                for (own, theirs) in left.shared(right) {
                    let mut is_less = smt::truth(false);
                    for (name, one) in own.fields.iter().rev() {
                        let Some(other) = theirs.field(name) else { return outside(code, "this order") };
                        let goes_on = smt::all([self.equal(one, other, code)?, is_less]);
                        is_less = smt::any([self.less(one, other, code)?, goes_on]);
                    }
                    ways.push(smt::all([left.is(own), right.is(theirs), is_less]));
                }
                Ok(smt::any(ways))
            }
            _ => outside(code, "this order"),
        }
    }

    fn numbers_its_variants(&self, ty: &str) -> bool {
        matches!(self.source.types.get(ty), Some(Some(syn::Item::Enum(item)))
            if item.variants.iter().any(|one| one.discriminant.is_some()))
    }
}
