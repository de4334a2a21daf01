//! The methods of `Option` and `Result`.

use super::{Known, Scope, outside};
use crate::contracts::smt;
use crate::contracts::value::{Data, Value, Variant};
use syn::Expr;

impl Scope<'_> {
    pub(super) fn optional(&mut self, data: &Data, code: &syn::ExprMethodCall) -> Known<Value> {
        let (name, arguments) = (code.method.to_string(), Vec::from_iter(&code.args));
        let is_about_error = name.contains("err");
        let held = if is_about_error { data.variant("Err") } else { data.variant("Some").or(data.variant("Ok")) };
        let is_held = held.map_or(smt::truth(false), |variant| data.is(variant));
        let inner = held.and_then(|variant| variant.field("0").cloned()).unwrap_or(Value::Opaque("_".into()));
        Ok(match (name.as_str(), &arguments[..]) {
            ("as_ref" | "as_deref" | "clone" | "cloned" | "copied", [])
                if name != "as_deref" || !matches!(inner, Value::Data(_)) =>
            {
                Value::Data(data.clone())
            }
            ("is_some" | "is_ok" | "is_err", []) => Value::Bool(is_held),
            ("is_none", []) => Value::Bool(smt::not(&is_held)),
            ("ok" | "err", []) => Value::option(&is_held, inner),
            ("unwrap" | "unwrap_err" | "expect" | "expect_err", _) => {
                self.fault(&smt::not(&is_held), code, "panic");
                inner
            }
            ("unwrap_or", [default]) => Value::choose(&is_held, &inner, &self.value(default)?),
            ("unwrap_or_default", []) if matches!(inner, Value::Int(..) | Value::Bool(_)) => {
                let default = if let Value::Bool(_) = inner {
                    Value::Bool(smt::truth(false))
                } else {
                    Value::Int("0".into(), None)
                };
                Value::choose(&is_held, &inner, &default)
            }
            ("and_then", [closure]) if data.name == "Option" => {
                let none = Value::of_variant("Option", Variant::new(0, "None", []));
                Value::choose(&is_held, &self.closure(closure, &is_held, &inner)?, &none)
            }
            ("or", [other]) => Value::choose(&is_held, &Value::Data(data.clone()), &self.value(other)?),
            ("ok_or", [error]) => {
                let error = Value::of_variant("Result", Variant::new(1, "Err", [self.value(error)?]));
                Value::choose(&is_held, &Value::of_variant("Result", Variant::new(0, "Ok", [inner])), &error)
            }
            ("map", [closure]) if data.name == "Option" => {
                Value::option(&is_held, self.closure(closure, &is_held, &inner)?)
            }
            ("map_or", [default, closure]) => {
                let default = self.value(default)?;
                Value::choose(&is_held, &self.closure(closure, &is_held, &inner)?, &default)
            }
            ("is_some_and" | "is_ok_and" | "is_err_and" | "is_none_or", [closure]) => {
                let default = Value::Bool(smt::truth(name == "is_none_or"));
                Value::choose(&is_held, &self.closure(closure, &is_held, &inner)?, &default)
            }
            _ => return outside(code, &format!("`{name}`")),
        })
    }

    fn closure(&mut self, code: &Expr, is_called: &str, argument: &Value) -> Known<Value> {
        let (Expr::Closure(closure), known) = (code, self.names.len()) else { return outside(code, "this function") };
        closure.inputs.iter().try_for_each(|pattern| self.matches(pattern, argument).map(drop))?;
        let value = self.guarded(is_called, self.is_in_old, |scope| scope.value(&closure.body));
        self.names.truncate(known);
        value
    }
}
