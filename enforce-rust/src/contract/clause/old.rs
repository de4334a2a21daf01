//! What a postcondition reads at entry: each `old(…)`, and each by-value parameter that the body changes or moves.
//!
//! A snapshot is taken only if the exit can reach it. So a part of the clause that is known at entry, and has an `old`
//! after it, is evaluated there as a *guard*.

use super::moves::{self, Fate};
use super::{Writer, shown};
use crate::contract::syntax::operators::{first_of, is_place, past_fields};
use crate::contract::syntax::{Condition, text};
use crate::contract::validate::is_old;
use crate::contract::{all_of, joined};
use crate::item::{Parameter, is_primitive, is_standard, is_standard_name, reference};
use crate::token::{Token, at, before, find, has, is_macro_call, is_name, parentheses, unwrapped};
use enforce_runtime::Obligation;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// When the tokens at hand are evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Time {
    Now,
    Entry,
    /// At the exit, on copies made at entry. That is how an `old` reads a quantifier's variable.
    Recalled,
}

pub struct Snapshot {
    /// The tokens that it stands for.
    pub name: String,
    pub local: Ident,
    /// Whether the leaf may move it, so that it cannot be reported.
    pub may_move: bool,
    pub is_length: bool,
}

/// What must have been true at entry for a condition to be true, or false, at the exit.
#[derive(Default)]
pub struct Known {
    pub if_true: Option<TokenStream>,
    pub if_false: Option<TokenStream>,
}

pub fn count(tokens: &[Token]) -> usize {
    let mut count = 0;
    find(tokens, &mut |tokens, place| {
        count += usize::from(is_old(tokens, place));
        false
    });
    count
}

impl Writer<'_, '_> {
    /// The code of `write`, after the statements that unpack its snapshots. A quantifier's are unpacked before its loop.
    pub(super) fn with_prelude(&mut self, write: &mut dyn FnMut(&mut Self) -> TokenStream) -> TokenStream {
        if self.is_quantified {
            return write(self);
        }
        let outer = (std::mem::take(&mut self.prelude), std::mem::take(&mut self.snapshots), self.values.len());
        let code = write(self);
        let prelude = std::mem::replace(&mut self.prelude, outer.0);
        self.snapshots = outer.1;
        self.values.truncate(outer.2);
        if prelude.is_empty() { code } else { quote!({ #prelude #code }) }
    }

    pub(super) fn old(&mut self, tokens: &[Token], place: usize) -> TokenStream {
        let (argument, span) = (unwrapped(tokens[place + 1].inside()), tokens[place].span());
        self.olds = self.olds.saturating_sub(1);
        let time = self.time;
        if time != Time::Now || self.reads_bound_variable(argument) {
            self.time = if time == Time::Now { Time::Recalled } else { time };
            let code = self.lower(argument);
            self.time = time;
            return parentheses(code, Span::mixed_site().located_at(span)).into_token_stream();
        }
        let mut value = self.at_entry(argument);
        let is_ghost = matches!(argument, [ghost, _] if ghost.is("ghost"));
        let is_indexed = matches!(argument, [collection @ .., index] if index.is("[") && is_place(collection));
        let whole = if let [name] = argument { self.checks.parameter(name.text()) } else { None };
        if whole.is_some_and(|one| one.reference().is_some_and(|to| to.is_unique)) {
            value = self.copy(quote!(*#value), span);
        } else if !whole.is_some_and(Parameter::is_inert) && (is_place(argument) || is_ghost || is_indexed) {
            value = self.copy(value, span);
        }
        let may_move = moves::may_move(tokens, place, place + 2, !has(argument, "clone"));
        let local = self.take(text(&tokens[place..place + 2]), value, may_move, span);
        if let Some(snapshot) = self.snapshots.last_mut() {
            snapshot.is_length = shown::is_length(argument);
        }
        local.into_token_stream()
    }

    /// The copy from the entry that stands for the parameter at `place`, if it needs one, and where that ends.
    pub(super) fn recall(&mut self, tokens: &[Token], place: usize) -> Option<(usize, TokenStream)> {
        let (name, span) = (&tokens[place], tokens[place].span());
        let parameter =
            self.checks.parameter(name.text()).filter(|parameter| !parameter.is_inert() || name.is("self"))?;
        let is_recalled = self.time == Time::Recalled && (parameter.reference().is_some() || name.is("self"));
        let fate = if is_recalled { Fate::Goes } else { self.fate(name.text()) };
        if fate == Fate::Stays {
            return None;
        }
        let (mut end, is_scalar) = (past_fields(tokens, place), !is_recalled && is_scalar(parameter));
        let is_size = !is_recalled && is_size(tokens, end);
        end += if is_size { 3 } else { 0 };
        let is_whole = |tokens: &[Token], place: usize| {
            let end = past_fields(tokens, place);
            tokens[place].is(name.text()) && is_name(tokens, place) && end == place + 1 && !self::is_size(tokens, end)
        };
        // Binding the name again leaves it to rustc to tell whether the clause shadows it.
        let rebinds = fate == Fate::Goes
            && !is_recalled
            && !name.is("self")
            && (is_scalar || find(&self.source, &mut { is_whole }).is_some());
        let is_probed = fate == Fate::MayGo && !is_size;
        end = if rebinds { place + 1 } else { end };
        let (path, borrows) = (&tokens[place..end], end == place + 1 && is_recalled && parameter.reference().is_some());
        let label = if is_recalled { format!("old({})", text(path)) } else { text(path) };
        let may_move = !is_scalar && !is_probed && moves::may_move(tokens, place, end, false);
        let local = match self.snapshots.iter_mut().find(|earlier| earlier.name == label) {
            Some(earlier) => {
                earlier.may_move |= may_move;
                earlier.local.clone()
            }
            None => {
                let value = self.at_entry(path);
                let value = match borrows {
                    true => self.copy(quote!(*#value), span),
                    false if is_scalar || is_size && !rebinds => value,
                    false if is_probed => {
                        name.to_tokens(&mut self.checks.read_at_exit);
                        quote!(::enforce::__probe(&#value).kept())
                    }
                    false => self.copy(value, span),
                };
                let local = self.take(label, value, may_move, span);
                if rebinds && let Some(last) = self.snapshots.last_mut() {
                    self.prelude.extend(quote!(let #name = #local;));
                    last.local = name.ident()?.clone();
                }
                local
            }
        };
        Some((
            end,
            if rebinds {
                quote!(#name)
            } else if borrows {
                quote!((&#local))
            } else if is_probed {
                quote!((*#local))
            } else {
                quote!(#local)
            },
        ))
    }

    /// What becomes of the parts of a parameter that the clause reads, if it is taken by value.
    pub(super) fn fate(&self, name: &str) -> Fate {
        let is_postcondition = self.check.obligation == Obligation::Postcondition;
        let Some(parameter) = self.checks.parameter(name).filter(|one| is_postcondition && !one.is_inert()) else {
            return Fate::Stays;
        };
        let reads_more = &mut |tokens: &[Token], place: usize| tokens[place].is(name) && !is_size(tokens, place + 1);
        let goes = match parameter.reference() {
            Some(to) => !to.is_unique && parameter.is_mutable(),
            // A `Pin<&mut T>` is a borrow too. Of an `Option<&mut T>`, only the variant is passed by value.
            None if holds_unique(&parameter.ty) => {
                at(&parameter.ty, 0) == "Option" && !outside_old(&self.source, reads_more)
            }
            None if parameter.is_mutable() => true,
            None => return moves::fate(self.checks.function, parameter, name, &self.source),
        };
        if goes { Fate::Goes } else { Fate::Stays }
    }

    fn at_entry(&mut self, tokens: &[Token]) -> TokenStream {
        let time = std::mem::replace(&mut self.time, Time::Entry);
        let code = self.lower(tokens);
        self.time = time;
        code
    }

    fn copy(&self, place: TokenStream, span: Span) -> TokenStream {
        let span = Span::mixed_site().located_at(span);
        if self.checks.is_const() {
            place
        } else {
            quote_spanned!(span=> ::enforce::runtime::contract::Keep::keep(&#place))
        }
    }

    /// Evaluates `value` at entry, if the exit can reach the leaf at hand.
    fn take(&mut self, name: String, value: TokenStream, may_move: bool, span: Span) -> Ident {
        let (mut local, value) = (self.checks.fresh("old"), self.nested(value));
        local.set_span(local.span().located_at(span));
        let statement = match self.is_reached() {
            Some(is_reached) => {
                self.prelude.extend(quote!(let #local = #local.unwrap();));
                quote!(let #local = if #is_reached { ::core::option::Option::Some(#value) } else { ::core::option::Option::None };)
            }
            None => quote!(let #local = #value;),
        };
        self.checks.at_entry.extend([statement]);
        self.snapshots.push(Snapshot { name, local: local.clone(), may_move, is_length: false });
        local
    }

    fn nested(&self, value: TokenStream) -> TokenStream {
        if self.is_nested { quote!(::enforce::runtime::nested!(#value)) } else { value }
    }

    fn is_reached(&mut self) -> Option<TokenStream> {
        if self.switch.is_none()
            && let Some(is_on) = self.is_on()
        {
            let switch = self.checks.fresh("is_on");
            self.checks.at_entry.extend(quote!(let #switch = #is_on;));
            self.switch = Some(switch);
        }
        let mut conditions = self.reached.clone();
        if let Some(switch) = &self.switch {
            conditions.insert(0, quote!(#switch));
        }
        all_of(&conditions)
    }

    /// Whether `argument` names a variable that the clause binds outside it.
    fn reads_bound_variable(&self, argument: &[Token]) -> bool {
        let is_bound = &mut |tokens: &[Token], place: usize| {
            let name = tokens[place].text();
            is_variable(tokens, place)
                && self.checks.parameter(name).is_none()
                && find(argument, &mut |tokens, place| tokens[place].is(name) && before(tokens, place) == "|").is_none()
                && outside_old(&self.source, &mut |tokens, place| tokens[place].is(name) && is_variable(tokens, place))
        };
        find(argument, is_bound).is_some()
    }

    pub(super) fn is_guard(&self, condition: &Condition) -> bool {
        let tokens = &condition.source.0;
        let may_change = &mut |tokens: &[Token], place: usize| match self.checks.parameter(tokens[place].text()) {
            _ if !is_name(tokens, place) => is_macro_call(tokens, place) && !tokens[place].is("matches"),
            Some(one) => tokens[place].is("self") || may_differ_at_exit(&one.ty, is_size(tokens, place + 1)),
            None if tokens[place].text().starts_with(char::is_uppercase) => at(tokens, place + 1) == ".",
            None => is_variable(tokens, place) || at(tokens, place + 1) == "(",
        };
        let is_free = |tokens: &[Token], place: usize| {
            is_old(tokens, place) && self.reads_bound_variable(tokens[place + 1].inside())
        };
        self.olds > 0
            && !self.is_quantified
            && self.olds > count(tokens)
            && !outside_old(tokens, may_change)
            && find(tokens, &mut { is_free }).is_none()
    }

    pub(super) fn guard(&mut self, condition: &Condition) -> (TokenStream, Known) {
        let (guard, value) = (self.checks.fresh("guard"), self.at_entry(&condition.source.0));
        let (value, is_reached) = (
            self.nested(super::enclose(value, &condition.source).into_token_stream()),
            self.is_reached().map(|all| quote!(#all &&)),
        );
        self.checks.at_entry.extend(quote!(let #guard: bool = #is_reached #value;));
        self.snapshots.push(Snapshot {
            name: condition.source.to_string(),
            local: guard.clone(),
            may_move: false,
            is_length: false,
        });
        (quote!(#guard), Known { if_true: Some(quote!(#guard)), if_false: Some(quote!(!#guard)) })
    }

    /// The conjunction, or the disjunction, of parts that are each taken as they are (`true`) or negated.
    pub(super) fn sequence(&mut self, parts: &[(&Condition, bool)], is_all: bool) -> (TokenStream, Known) {
        let (mut codes, mut to_go_on, mut to_stop) = (Vec::new(), Vec::new(), Vec::new());
        for &(part, sign) in parts {
            let (code, Known { if_true, if_false }) = self.evaluate(part);
            let (goes_on, stops) = if sign == is_all { (if_true, if_false) } else { (if_false, if_true) };
            codes.push(if sign { quote!(#code) } else { quote!(!#code) });
            self.reached.extend(goes_on.clone());
            to_go_on.extend(goes_on);
            to_stop.extend(stops);
        }
        let (ends, ways) = (all_of(&to_go_on).map(|all| quote!((#all))), joined(&to_stop, quote!(||)));
        let stops = (to_stop.len() == parts.len()).then(|| quote!((#ways)));
        match is_all {
            true => (joined(&codes, quote!(&&)), Known { if_true: ends, if_false: stops }),
            false => (joined(&codes, quote!(||)), Known { if_true: stops, if_false: ends }),
        }
    }
}

fn is_scalar(parameter: &Parameter) -> bool {
    is_primitive(&parameter.ty) || parameter.reference().is_some()
}

/// Whether a call follows that is cheaper to keep than its receiver.
fn is_size(tokens: &[Token], dot: usize) -> bool {
    at(tokens, dot) == "."
        && matches!(at(tokens, dot + 1), "len" | "is_empty" | "is_some" | "is_none" | "is_ok" | "is_err")
        && at(tokens, dot + 2) == "("
}

/// Whether a `&mut` is part of a value of the type.
pub fn holds_unique(ty: &[Token]) -> bool {
    let is_unique = &mut |ty: &[Token], place: usize| ty[place].is("mut") && before(ty, place) != "*";
    find(ty, is_unique).is_some() && first_of(ty, 0, &["fn", "Fn", "FnMut", "FnOnce"]) == ty.len()
}

/// Whether the body can change what is read of a parameter of this type: all of it, or only its size.
fn may_differ_at_exit(ty: &[Token], is_size: bool) -> bool {
    let head = at(reference(ty).map_or(ty, |reference| reference.to), 0);
    let is_shared = reference(ty).is_some() || has(ty, "&") || has(ty, "Rc") || has(ty, "Arc");
    has(ty, "mut") || is_shared && !is_standard(ty) && !(is_size && (head == "[" || is_standard_name(head)))
}

pub fn is_variable(tokens: &[Token], place: usize) -> bool {
    let word = &tokens[place..=place];
    is_name(tokens, place)
        && at(tokens, place + 1) != "("
        && !at(word, 0).starts_with(char::is_uppercase)
        && !matches!(
            at(word, 0),
            "as" | "true" | "false" | "if" | "else" | "match" | "let" | "in" | "mut" | "_" | "unsafe"
        )
        && !is_primitive(word)
}

/// Whether a token that is in no `old` passes `test`.
pub fn outside_old(tokens: &[Token], test: &mut dyn FnMut(&[Token], usize) -> bool) -> bool {
    let is_in_old = |place: usize| is_old(tokens, place) || place > 0 && is_old(tokens, place - 1);
    (0..tokens.len())
        .any(|place| !is_in_old(place) && (test(tokens, place) || outside_old(tokens[place].inside(), test)))
}
