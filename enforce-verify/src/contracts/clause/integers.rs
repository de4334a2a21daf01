//! Rust's integers: operators that panic past their type's range, casts that wrap, and the usual methods.

use super::{Known, Scope, outside};
use crate::contracts::smt::{self, Term, apply, choose};
use crate::contracts::value::{Data, Value};
use enforce_compiler::plan::Integer;
use quote::ToTokens;
use syn::Item;

impl Scope<'_> {
    pub(super) fn arithmetic(
        &mut self,
        operator: &str,
        (left, right): (&str, &str),
        ty: Option<Integer>,
        code: &impl ToTokens,
    ) -> Known<Value> {
        let folded = smt::constant(left).zip(smt::constant(right)).and_then(|(left, right)| match operator {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "/" => left.checked_div(right),
            "%" => left.checked_rem(right),
            "&" => Some(left & right),
            "|" => Some(left | right),
            "^" => Some(left ^ right),
            ">>" if (0..ty.map_or(8, |ty| ty.bits.into())).contains(&right) => Some(left >> right),
            // Bits that are shifted out are lost without an error, and how many depends on the type.
            "<<" if ty.is_none() && left == 1 && (0..127).contains(&right) && right % 8 != 7 => Some(1 << right),
            _ => None,
        });
        let Some(ty) = ty else {
            let Some(value) = folded else { return outside(code, "arithmetic on literals without a suffix") };
            return Ok(Value::Int(smt::number(value), None));
        };
        let term = match operator {
            "&" | "|" | "^" | ">>" if folded.is_some() => smt::number(folded.unwrap_or(0)),
            "+" | "-" | "*" => {
                let exact = folded.map_or(apply(operator, left, right), smt::number);
                self.fault(&smt::not(&smt::fits(&exact, ty)), code, "overflow");
                exact
            }
            "/" | "%" => {
                self.fault(&smt::equal(right, "0"), code, "divide by zero");
                let symbol = if operator == "/" { "div" } else { "mod" };
                let of_size = apply(symbol, left, right);
                if ty.signed {
                    let is_least = smt::equal(left, &smt::number(ty.min()));
                    self.fault(&smt::all([is_least, smt::equal(right, &smt::number(-1))]), code, "overflow");
                }
                // Rust rounds towards zero, and SMT-LIB so that the remainder is not negative.
                let of_negative = format!("(- ({symbol} (- {left}) {right}))");
                let exact = if ty.signed { choose(&apply(">=", left, "0"), &of_size, &of_negative) } else { of_size };
                folded.map_or(exact, smt::number)
            }
            "<<" | ">>" => {
                self.fault(&smt::not(&smt::between("0", right, &smt::number(ty.bits - 1))), code, "overflow");
                let shifted = |term: &str| {
                    (0..ty.bits).fold(smt::number(0), |others, by| {
                        let factor = smt::number(1u128 << by);
                        let moved = if operator == "<<" {
                            wrap(&smt::times(term, &factor), ty)
                        } else {
                            apply("div", term, &factor)
                        };
                        choose(&smt::equal(right, &smt::number(by)), &moved, &others)
                    })
                };
                // A name keeps `left` from being written out for each distance.
                let is_short = smt::constant(left).or(smt::constant(right)).is_some();
                if is_short { shifted(left) } else { format!("(let ((n {left})) {})", shifted("n")) }
            }
            "&" | "|" | "^" => {
                let common = common_bits(left, right, ty);
                let exact = match operator {
                    "&" => common,
                    "|" => format!("(- (+ {left} {right}) {common})"),
                    _ => format!("(- (+ {left} {right}) (* 2 {common}))"),
                };
                // It fits anyway, but z3 would have to try the bits to see that.
                format!("(let ((n {exact})) {})", choose(&smt::fits("n", ty), "n", "0"))
            }
            _ => return outside(code, "this operator"),
        };
        Ok(Value::Int(term, Some(ty)))
    }

    pub(super) fn cast(&mut self, code: &syn::ExprCast) -> Known<Value> {
        let Some(ty) = self.integer_type(&code.ty) else { return outside(code, "a cast to this type") };
        let term = match self.value(&code.expr)? {
            Value::Int(term, Some(from)) if ty.min() <= from.min() && from.max() <= ty.max() => term,
            Value::Int(term, _) => wrap(&term, ty),
            Value::Bool(term) => choose(&term, "1", "0"),
            Value::Data(data) => wrap(&self.discriminant(&data, code)?, ty),
            _ => return outside(code, "a cast from this type"),
        };
        Ok(Value::Int(term, Some(ty)))
    }

    /// That of an enum without fields.
    pub(super) fn discriminant(&mut self, data: &Data, code: &impl ToTokens) -> Known<Term> {
        let (source, mut own, mut term) = (self.source, smt::number(-1), smt::number(0));
        let Some(Some(Item::Enum(item))) = source.types.get(&data.name) else { return outside(code, "this order") };
        for (number, variant) in item.variants.iter().enumerate() {
            own = match variant.discriminant.as_ref().map(|(_, value)| self.value(value)).transpose()? {
                _ if !variant.fields.is_empty() => return outside(code, "the order of an enum with fields"),
                Some(Value::Int(term, _)) => term,
                _ => smt::constant(&own).map_or(apply("+", &own, "1"), |own| smt::number(own.saturating_add(1))),
            };
            term = choose(&smt::equal(&data.tag, &smt::number(number)), &own, &term);
        }
        Ok(term)
    }

    /// A method of an integer, however the call is written.
    pub(super) fn integer_call(
        &mut self,
        (this, mut ty): (&str, Option<Integer>),
        name: &str,
        arguments: &[Value],
        code: &impl ToTokens,
    ) -> Known<Value> {
        let mut terms = Vec::new();
        for argument in arguments {
            let Value::Int(term, also) = argument else { return outside(code, &format!("`{name}`")) };
            ty = ty.or(also.filter(|_| name != "pow"));
            terms.push(term.as_str());
        }
        let Some(ty) = ty else { return outside(code, "a method of a literal without a suffix") };
        self.integer_method((this, ty), name, &terms, code)
    }

    fn integer_method(
        &mut self,
        (this, ty): (&str, Integer),
        name: &str,
        arguments: &[&str],
        code: &impl ToTokens,
    ) -> Known<Value> {
        let unsigned = Integer { signed: false, ..ty };
        let size = |term: &str| choose(&apply(">=", term, "0"), term, &format!("(- {term})"));
        let clamp = |term: &str, low: &str, high: &str| {
            choose(&apply("<", term, low), low, &choose(&apply(">", term, high), high, term))
        };
        let term = match (name, arguments) {
            ("min", [other]) => choose(&apply("<=", this, other), this, other),
            ("max", [other]) => choose(&apply(">=", this, other), this, other),
            ("clamp", [low, high]) => {
                self.fault(&apply(">", low, high), code, "panic");
                clamp(this, low, high)
            }
            ("abs", []) => return self.arithmetic("+", (&size(this), "0"), Some(ty), code),
            ("signum", []) => clamp(this, &smt::number(-1), "1"),
            ("unsigned_abs", []) => return Ok(Value::Int(size(this), Some(unsigned))),
            ("abs_diff", [other]) => return Ok(Value::Int(size(&apply("-", this, other)), Some(unsigned))),
            ("is_positive", []) => return Ok(Value::Bool(apply(">", this, "0"))),
            ("is_negative", []) => return Ok(Value::Bool(apply("<", this, "0"))),
            ("is_multiple_of", [other]) => {
                let rest = choose(&smt::equal(other, "0"), this, &apply("mod", this, other));
                return Ok(Value::Bool(smt::equal(&rest, "0")));
            }
            ("is_power_of_two", []) => {
                return Ok(Value::Bool(smt::any((0..ty.bits).map(|bit| smt::equal(this, &smt::number(1u128 << bit))))));
            }
            ("checked_div" | "checked_rem", [other]) => {
                let (operator, is_defined) = (if name == "checked_div" { "/" } else { "%" }, divides(this, other, ty));
                let value =
                    self.guarded(&is_defined, true, |scope| scope.arithmetic(operator, (this, other), Some(ty), code))?;
                return Ok(Value::option(&is_defined, value));
            }
            ("div_euclid" | "rem_euclid" | "div_ceil", [other]) => {
                self.fault(&smt::not(&divides(this, other, ty)), code, "panic");
                match name {
                    "div_ceil" => apply("div", &format!("(+ {this} {other} (- 1))"), other),
                    _ => apply(if name == "div_euclid" { "div" } else { "mod" }, this, other),
                }
            }
            ("pow", [power]) => {
                let most = if smt::constant(this).is_some() { 128 } else { 8 };
                let Some(power) = smt::constant(power).filter(|&power| power <= most) else {
                    return outside(code, "this power");
                };
                let all = (0..power).fold(smt::number(1), |all, _| smt::times(&all, this));
                return self.arithmetic("+", (&all, "0"), Some(ty), code);
            }
            (_, [other]) => {
                let (manner, operation) = name.split_once('_').unwrap_or_default();
                let symbol = match operation {
                    "add" => "+",
                    "sub" => "-",
                    "mul" => "*",
                    _ => return outside(code, &format!("`{name}`")),
                };
                let exact = apply(symbol, this, other);
                match manner {
                    "checked" => return Ok(Value::option(&smt::fits(&exact, ty), Value::Int(exact, Some(ty)))),
                    "saturating" => clamp(&exact, &smt::number(ty.min()), &smt::number(ty.max())),
                    "wrapping" if symbol == "*" => wrap(&exact, ty),
                    "wrapping" => wrap_once(&exact, ty),
                    _ => return outside(code, &format!("`{name}`")),
                }
            }
            _ => return outside(code, &format!("`{name}`")),
        };
        Ok(Value::Int(term, Some(ty)))
    }
}

/// That the quotient is defined, and fits.
fn divides(left: &str, right: &str, ty: Integer) -> Term {
    let overflows = smt::all([smt::equal(left, &smt::number(ty.min())), smt::equal(right, &smt::number(-1))]);
    smt::not(&smt::any([smt::equal(right, "0"), overflows]))
}

/// How many values the type has.
fn count(ty: Integer) -> Term {
    format!("(* 2 {})", 1u128 << (ty.bits - 1))
}

/// [`wrap`] for a sum or a difference. z3 can take minutes over a remainder by 2^32.
fn wrap_once(term: &str, ty: Integer) -> Term {
    let ([least, most], count) = ([smt::number(ty.min()), smt::number(ty.max())], count(ty));
    format!("(let ((n {term})) (ite (< n {least}) (+ n {count}) (ite (> n {most}) (- n {count}) n)))")
}

/// The value of the type that has the same low bits.
fn wrap(term: &str, ty: Integer) -> Term {
    if let Some(value) = smt::constant(term) {
        let spare = 128 - ty.bits;
        let high = value << spare;
        return if ty.signed { smt::number(high >> spare) } else { smt::number(high as u128 >> spare) };
    }
    let (count, least) = (count(ty), smt::number(ty.min()));
    if ty.signed { format!("(+ (mod (- {term} {least}) {count}) {least})") } else { apply("mod", term, &count) }
}

/// `left & right`, as the sum of the bits that both have.
fn common_bits(left: &str, right: &str, ty: Integer) -> Term {
    let masked = |(term, mask): (&str, &str)| Some(masked(term, smt::constant(mask)?));
    if let Some(term) = masked((left, right)).or_else(|| masked((right, left))) {
        return term;
    }
    let has = |name: &str, bit: u8| format!("(= (mod (div {name} {}) 2) 1)", 1u128 << bit);
    let weight =
        |bit: u8| if ty.signed && bit + 1 == ty.bits { smt::number(ty.min()) } else { smt::number(1u128 << bit) };
    let bits = (0..ty.bits).map(|bit| choose(&smt::all([has("l", bit), has("r", bit)]), &weight(bit), "0"));
    format!("(let ((l {left}) (r {right})) (+ {}))", bits.collect::<Vec<_>>().join(" "))
}

/// `term & mask`. A run of ones is the difference of two remainders, and the run of a negative mask has no end.
fn masked(term: &str, mask: i128) -> Term {
    let has = |bit: u8| mask >> bit & 1 == 1;
    let ends = (0..128).filter(|&bit| has(bit) != (bit > 0 && has(bit - 1)));
    let parts = ends.map(|bit| format!(" ({} (mod n {}))", if has(bit) { "-" } else { "+" }, 1u128 << bit));
    format!("(let ((n {term})) (+ 0 {}{}))", if mask < 0 { "n" } else { "0" }, parts.collect::<String>())
}
