//! A returned closure learns its signature from the function's `impl Fn(A) -> B`, which an enclosed body cannot see.
//! So the signature is told to it again.

use crate::item::{Function, is_standard};
use crate::token::{self, Kind, Token, at, before, find, has, listed};
use proc_macro2::TokenStream;
use quote::quote;

/// Whether it returns an `impl Fn`, perhaps inside another type.
pub fn is_returned(function: &Function) -> bool {
    let output = &function.signature.output;
    has(output, "impl") && ["Fn", "FnMut", "FnOnce"].iter().any(|name| has(output, name))
}

/// Whether a nested function can repeat the bound, as [`typed`] needs.
pub fn can_be_typed(function: &Function) -> bool {
    let is_lifetime = &mut |tokens: &[Token], place: usize| tokens[place].kind() == Kind::Lifetime;
    bound(function).is_some_and(|bound| find(bound, is_lifetime).is_none() && is_standard(&bound[1..]))
}

/// `block`, whose value is a closure that learns its signature from the function's return type.
pub fn typed(function: &Function, block: TokenStream) -> TokenStream {
    let bound = token::stream(bound(function).unwrap_or_default());
    quote!({ const fn __typed<F: #bound>(closure: F) -> F { closure } __typed(#block) })
}

/// Writes out the types of the parameters of a closure that ends the body. They may be generic, unlike in [`typed`].
pub fn annotate(function: &mut Function) {
    if let Some(body) = annotated(function) {
        function.set_body(body);
    }
}

fn annotated(function: &Function) -> Option<TokenStream> {
    let (types, body) = (listed(bound(function)?.get(1)?.inside()), function.body.inside());
    let tail = body.iter().rposition(|token| token.is(";")).map_or(0, |place| place + 1);
    let opens = |&place: &usize| body[place].is("|") && matches!(before(body, place), " " | ";" | "{" | "move");
    let start = (tail..body.len()).find(opens)? + 1;
    let end = (start..body.len()).find(|&place| at(body, place) == "|")?;
    let patterns = listed(&body[start..end]);
    (patterns.len() == types.len()).then_some(())?;
    let mut annotated = token::stream(&body[..start]);
    for (pattern, ty) in patterns.iter().zip(types) {
        let is_typed = pattern.iter().any(|token| token.is(":"));
        annotated.extend([if is_typed { quote!(#(#pattern)*,) } else { quote!(#(#pattern)*: #(#ty)*,) }]);
    }
    token::append(&mut annotated, &body[end..]);
    Some(annotated)
}

/// The `Fn(A) -> B` of a return type `impl Fn(A) -> B`.
fn bound(function: &Function) -> Option<&[Token]> {
    let [word, rest @ ..] = &function.signature.output[..] else { return None };
    let is_closure = |bound: &&[Token]| matches!(at(bound, 0), "Fn" | "FnMut" | "FnOnce");
    word.is("impl").then(|| rest.split(|token| token.is("+")).find(is_closure))?
}
