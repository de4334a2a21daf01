//! Lets the code at a function's entry see the caller's location.
//!
//! `#[track_caller]` would also move the body's own panics to the caller, so the body goes in a closure, which does
//! not inherit it.

use super::{Advice, closure, exits, never_returns, parameters, return_type, runtime};
use crate::item::{Attribute, Function, Receiver, is_standard};
use crate::token::{Kind, Token, find};
use proc_macro2::TokenStream;
use quote::quote;

/// Whether the function can be given `#[track_caller]`, and lacks it.
pub fn can_track(function: &Function) -> bool {
    let signature = &function.signature;
    let fixes_abi =
        |one: &Attribute| ["track_caller", "no_mangle", "export_name", "panic_handler"].iter().any(|name| one.is(name));
    !signature.is_async
        && signature.constness.is_none()
        && !signature.has_qualifier("extern")
        && signature.ident != "main"
        && !function.attributes.iter().any(fixes_abi)
}

/// Adds the attribute, and keeps it from `rest`, which is all that follows the advice's `on_call`.
pub fn track(function: &mut Function, advice: &Advice, rest: TokenStream) -> TokenStream {
    function.attributes.push(Attribute::new(quote!(track_caller)));
    let is_bare = advice.entry.is_empty() && !advice.has_exits();
    let is_typed = closure::can_be_typed(function);
    if is_bare && !may_panic(function.body.inside()) || closure::is_returned(function) && !is_typed {
        return rest;
    }
    let rest = if is_typed { closure::typed(function, quote!({ #rest })) } else { rest };
    let (runtime, ty) = (runtime(), return_type(function));
    let output = &function.signature.output;
    // A type that is not standard may hide a lifetime.
    let may_lend = function.receiver() == Receiver::Unique && !output.is_empty() && !is_standard(output);
    let hold_self = exits::hold_self(function, may_lend || !function.keeps_self(), &ty);
    let rebind =
        parameters::move_in(function, &[&advice.on_call, &advice.entry, &advice.read_at_exit], &quote!()).rebind;
    let block = function.body.around(rest);
    let call = match hold_self.is_empty() && rebind.is_empty() {
        true => quote!(::enforce::__call_once::<#ty>(|| #block)),
        false => {
            quote!(::enforce::__call_once::<#ty>(|| { #hold_self #rebind if true #block else { #runtime::absurd() } }))
        }
    };
    if never_returns(function) { quote!(match #call {}) } else { call }
}

/// Whether it has a call, an index or arithmetic.
fn may_panic(body: &[Token]) -> bool {
    let acts = &mut |tokens: &[Token], place: usize| match tokens[place].kind() {
        Kind::Mark => !matches!(
            tokens[place].text(),
            "." | "," | ";" | ":" | "::" | "=" | "=>" | "==" | "!=" | "<" | ">" | "<=" | ">=" | "&" | "&&" | "||"
        ),
        Kind::Group => !tokens[place].is("{"),
        _ => false,
    };
    find(body, acts).is_some()
}
