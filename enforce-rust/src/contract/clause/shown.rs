//! Picks the values that a report shows: the operands of the comparisons on the way to the failure, the variables, and
//! the `old`s. None is evaluated a second time, and none that the clause may have moved is read.

use super::{Writer, moves};
use crate::contract::syntax::operators::{first_of, is_place, past_fields};
use crate::contract::syntax::{Claim, Condition, Form, Rust, text};
use crate::contract::validate::is_old;
use crate::item::{Parameter, is_primitive};
use crate::token::{Kind, Token, at, before, find, find_name, has, is_macro_call, is_name, listed, unwrapped};
use enforce_runtime::Obligation;
use proc_macro2::{Group, Ident, TokenStream};
use quote::{ToTokens, quote};

/// Each failure lists its values, so without a limit a long conjunction would take quadratic room.
const MOST_VALUES: usize = 16;

pub struct Value {
    pub name: String,
    /// An expression that is `Debug`, and moves nothing.
    pub code: TokenStream,
}

/// An operand that is evaluated before its comparison, so that a report can show it.
pub struct Operand {
    pub name: Ident,
    pub value: Group,
    /// A number is held by value, and needs no search for `Debug`. Anything else is borrowed with its temporaries.
    pub is_number: bool,
}

impl Writer<'_, '_> {
    /// A comparison, and the operands to bind before it.
    pub(super) fn compare(&mut self, operands: [&Rust; 2], operator: &Rust, decides: bool) -> (Group, Vec<Operand>) {
        // A user's `len` may give anything, but not if it meets an integer.
        let (mut bound, counts) = (Vec::new(), self.has_integer(&operands[0].0) || self.has_integer(&operands[1].0));
        let mut operand = |side: usize| {
            let (source, other) = (operands[side], unwrapped(&operands[1 - side].0));
            let (tokens, code) = (unwrapped(&source.0), self.lower(&source.0));
            if self.is_signal_binding(tokens) && at(other, 0) != "&" && !self.is_signal_binding(other) {
                return quote!(*#code);
            }
            let is_snapshot = tokens.len() == 2 && is_old(tokens, 0) && !self.is_quantified;
            let is_named = tokens.len() == 1 && !tokens[0].text().starts_with(char::is_uppercase);
            if self.checks.is_const()
                || is_snapshot
                || is_named && tokens[0].kind() != Kind::Group
                || is_constant(tokens)
            {
                return code;
            } else if is_place(tokens) {
                self.show(text(tokens), &|| probe(&quote!(&#code)));
                return code;
            }
            let is_number = counts && (is_length(tokens) || is_length(other) && is_sum(tokens));
            if !decides && !is_number && may_hold_guard(tokens) || has(tokens, "await") {
                return code;
            }
            let name = self.checks.fresh("operand");
            self.show(text(tokens), &|| if is_number { quote!(#name) } else { probe(&name) });
            bound.push(Operand { name: name.clone(), value: super::enclose(code, source), is_number });
            if is_number { quote!(#name) } else { quote!(*#name) }
        };
        let (left, right) = (operand(0), operand(1));
        self.show_snapshots(counts);
        (super::enclose(quote!(#left #operator #right), operands[0]), bound)
    }

    fn has_integer(&self, operand: &[Token]) -> bool {
        terms(unwrapped(operand)).iter().any(|term| match term {
            [only] if only.kind() == Kind::Literal => only.text().parse::<usize>().is_ok(),
            [name] => self.checks.parameter(name.text()).is_some_and(|one| is_primitive(&one.ty)),
            _ => false,
        })
    }

    /// Whether it is a name that the pattern of `signals` binds, by reference.
    fn is_signal_binding(&self, tokens: &[Token]) -> bool {
        let (Claim::Signals(Some(arm), _), [name]) = (&self.check.clause.claim, tokens) else { return false };
        let pattern = &arm.0[..first_of(&arm.0, 0, &["if"])];
        let binds = &mut |tokens: &[Token], place: usize| tokens[place].is(name.text()) && at(tokens, place + 1) != ":";
        name.is_word() && name.text().starts_with(char::is_lowercase) && find(pattern, binds).is_some()
    }

    fn show(&mut self, name: String, code: &dyn Fn() -> TokenStream) {
        if self.values.len() < MOST_VALUES
            && !self.checks.is_const()
            && !self.values.iter().any(|value| value.name == name)
        {
            self.values.push(Value { name, code: code() });
        }
    }

    pub(super) fn show_snapshots(&mut self, counts: bool) {
        for number in 0..self.snapshots.len() {
            let snapshot = &self.snapshots[number];
            if !snapshot.may_move {
                let (local, is_number) = (snapshot.local.clone(), snapshot.is_length && counts);
                self.show(snapshot.name.clone(), &|| if is_number { quote!(#local) } else { probe(&quote!(&#local)) });
            }
        }
    }

    pub(super) fn show_result(&mut self) {
        let result = crate::weave::result();
        self.show("ret".into(), &|| probe(&quote!(&#result)));
    }

    pub(super) fn show_bound(&mut self, pattern: &[Token]) {
        for name in Parameter::new(pattern).names() {
            self.show(name.to_string(), &|| probe(&quote!(&#name)));
        }
    }

    /// Shows the variables of the whole condition. The receiver of `password.len() > 8` is not one: the length is.
    pub(super) fn show_variables(&mut self, condition: &Condition) {
        match &condition.form {
            _ if self.checks.is_const() => {}
            Form::Implies(parts) => self.show_all(&parts[..]),
            Form::Or(parts) | Form::And(parts) => self.show_all(parts),
            Form::Compare(left, _, right) => {
                self.show_among(&left.0, true, false);
                self.show_among(&right.0, true, false);
            }
            _ => self.show_among(&condition.source.0, false, false),
        }
    }

    fn show_all(&mut self, conditions: &[Condition]) {
        for condition in conditions {
            self.show_variables(condition);
        }
    }

    fn show_among(&mut self, tokens: &[Token], is_operand: bool, mut may_be_shadowed: bool) {
        let mut place = 0;
        while place < tokens.len() {
            let (word, mut next) = (&tokens[place], place + 1);
            may_be_shadowed |= tokens.len() > 1 && matches!(word.text(), "|" | "let" | "=>" | "in" | "if" | "match");
            if is_old(tokens, place) || word.is("unsafe") {
                next += 1;
            } else if word.kind() == Kind::Group {
                let binds = word.is("{") || matches!(before(tokens, place), "!" | "forall" | "exists");
                self.show_among(word.inside(), is_operand, may_be_shadowed || binds);
            } else if is_name(tokens, place) && at(tokens, next) != "(" {
                next = if may_be_shadowed && !word.is("self") { next } else { past_fields(tokens, place) };
                let is_shown_behind_star = place > 0 && next == tokens.len() && is_place(tokens) && tokens[0].is("*");
                if !is_operand || !matches!(at(tokens, next), "." | "[") && !is_shown_behind_star {
                    let is_operand_itself = is_operand && place == 0 && next == tokens.len();
                    let may_move = moves::may_move(tokens, place, next, false) && !is_operand_itself;
                    self.show_variable(&tokens[place..next], may_move, may_be_shadowed);
                }
            }
            place = next;
        }
    }

    fn show_variable(&mut self, path: &[Token], may_move: bool, may_be_shadowed: bool) {
        let (root, function) = (path[0].text(), self.checks.function);
        let is_result = root == "ret" && self.check.obligation == Obligation::Postcondition;
        let (is_scalar, is_unique) = match self.checks.parameter(root) {
            _ if is_result => (is_plain_copy(&function.signature.output), false),
            _ if root == "self" && self.check.subject.is_some() => (false, false),
            // A loop's variables are not known, but one that it moved could not be there for the next check.
            _ if self.check.obligation == Obligation::LoopInvariant => {
                if may_be_shadowed && root != "self" || !super::old::is_variable(path, 0) {
                    return;
                }
                (false, false)
            }
            None => return,
            Some(_) if self.fate(root) != moves::Fate::Stays => return,
            Some(one) => {
                let is_used_later = || !self.is_at_exit && find_name(function.body.inside(), root).is_some();
                if may_move && !is_plain_copy(&one.ty) && one.reference().is_none() && !is_used_later() {
                    return;
                }
                (is_plain_copy(&one.ty), one.reference().is_some_and(|to| to.is_unique))
            }
        };
        let is_whole = is_result || self.checks.parameter(root).is_some_and(|one| one.name().is_some());
        let code = self.lower(path);
        self.show(text(path), &|| match path.len() {
            // A copy keeps the variable itself out of memory, and needs no search for `Debug`.
            1 if is_scalar && is_whole => code.clone(),
            1 if is_unique => probe(&quote!(&*#code)),
            _ => probe(&quote!(&#code)),
        });
    }
}

fn probe(reference: &dyn ToTokens) -> TokenStream {
    quote!(::enforce::__probe(#reference).shown())
}

/// Whether the type is known to be small, `Copy` and `Debug`.
fn is_plain_copy(ty: &[Token]) -> bool {
    match unwrapped(ty) {
        [option, _, inner @ .., close] if option.is("Option") && close.is(">") => is_plain_copy(inner),
        [and, text] if and.is("&") => text.is("str") || text.is("[") && is_primitive(text.inside()),
        [tuple] if tuple.is("(") => {
            listed(tuple.inside()).len() < 4 && listed(tuple.inside()).into_iter().all(is_primitive)
        }
        other => is_primitive(other),
    }
}

pub fn is_length(tokens: &[Token]) -> bool {
    match tokens {
        [_, argument] if is_old(tokens, 0) => is_length(argument.inside()),
        [receiver @ .., dot, len, arguments] => {
            dot.is(".")
                && len.is("len")
                && arguments.is("(")
                && receiver.iter().all(|one| one.kind() != Kind::Mark || one.is("."))
        }
        _ => false,
    }
}

/// Whether it adds a literal or a length to something, or takes one from it.
fn is_sum(tokens: &[Token]) -> bool {
    let terms = terms(tokens);
    terms.len() > 1
        && terms.iter().any(|term| is_length(term) || matches!(term, [only] if only.kind() == Kind::Literal))
}

/// What lies between the signs of a sum.
fn terms(tokens: &[Token]) -> Vec<&[Token]> {
    let (mut terms, mut start) = (Vec::new(), 0);
    while start <= tokens.len() {
        let end = first_of(tokens, start, &["+", "-"]);
        terms.push(&tokens[start..end]);
        start = end + 1;
    }
    terms
}

/// Whether its text says all about its value.
fn is_constant(tokens: &[Token]) -> bool {
    let is_variant = |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    let varies = &mut |tokens: &[Token], place: usize| {
        tokens[place].is_word()
            && !is_variant(tokens[place].text())
            && at(tokens, place + 1) != "::"
            && !is_macro_call(tokens, place)
    };
    find(tokens, varies).is_none()
}

/// Whether a temporary such as a lock's guard may last as long as the value, and so into the rest of the clause.
fn may_hold_guard(tokens: &[Token]) -> bool {
    let mut calls = 0;
    let takes_guard = &mut |tokens: &[Token], place: usize| {
        calls += usize::from(tokens[place].is("(") && before(tokens, place) != "old");
        calls > 1
            || matches!(tokens[place].text(), "lock" | "borrow" | "borrow_mut" | "read" | "write")
            || place == 0 && tokens[0].is("*")
    };
    find(tokens, takes_guard).is_some()
}
