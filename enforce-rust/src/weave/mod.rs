//! The weaver: puts code at a function's entry and at every exit, and keeps the function's meaning.
//!
//! With nothing to do at the exits, the body is left alone. Otherwise `exits` encloses it.

mod caller;
mod closure;
mod exits;
mod label;
mod parameters;

pub use exits::labelled;

use crate::item::Function;
use crate::token::{Concatenate, Token, angles, rewrite, unwrapped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

/// The code to weave, in the order in which it runs. Its own locals should be made with [`local`].
#[derive(Default)]
pub struct Advice {
    /// Items that the rest needs.
    pub items: TokenStream,
    /// Statements that run first.
    pub on_call: TokenStream,
    /// Whether they should see the caller's location, where the function can have one.
    pub sees_caller: bool,
    /// Statements that run before the body. They may `return`.
    pub entry: TokenStream,
    /// A function that is given an async body, pinned, and returns the future to await in its place.
    pub around_future: TokenStream,
    /// Statements that run when the body has panicked, and can read its parameters. Then the panic goes on.
    pub on_panic: TokenStream,
    /// Statements that look at the body's [`result`]. If they panic, so has the function.
    pub on_result: TokenStream,
    /// Statements that run when the function returns. They may bind the result anew.
    pub on_return: TokenStream,
    /// Statements that run when the function panics or its future is dropped. They find which in [`abort`].
    pub on_abort: TokenStream,
    /// The user's expressions at the exits, whose parameters must outlive the body.
    pub read_at_exit: TokenStream,
}

impl Advice {
    fn has_exits(&self) -> bool {
        [&self.on_result, &self.on_return, &self.on_abort, &self.on_panic, &self.around_future]
            .iter()
            .any(|code| !code.is_empty())
    }
}

/// A local that the user's code cannot see or capture.
pub fn local(name: &str) -> Ident {
    local_at(name, Span::mixed_site())
}

/// The same local, which errors show at `place`.
pub fn local_at(name: &str, place: Span) -> Ident {
    // Hygiene does not cover items: without the prefix, a user's `const place` would turn `let place` into a pattern.
    let prefix = if name.starts_with('_') { "" } else { "__" };
    Ident::new(&format!("{prefix}{name}"), Span::mixed_site().located_at(place))
}

pub fn result() -> Ident {
    Ident::new("ret", Span::mixed_site())
}

pub fn abort() -> Ident {
    local("abort")
}

pub fn runtime() -> TokenStream {
    quote!(::enforce::runtime::woven)
}

pub fn weave(function: &mut Function, advice: Advice) -> syn::Result<()> {
    parameters::keep_used_in_box(function, &advice);
    let mut rest = advice.entry.clone();
    rest.extend([if advice.has_exits() { exits::watch(function, &advice)? } else { statements(&function.body) }]);
    if advice.sees_caller && caller::can_track(function) {
        rest = caller::track(function, &advice, rest);
    }
    function.set_body([advice.items, advice.on_call, rest].into_iter().concatenate());
    Ok(())
}

/// A body's items are seen in all of its block, so with any it keeps its braces, and they hide nothing from our code.
fn statements(body: &Token) -> TokenStream {
    let declares =
        |one: &Token| matches!(one.text(), "fn" | "const" | "static" | "use" | "struct" | "enum" | "type" | "mod");
    if body.inside().iter().any(declares) { quote!(#body) } else { body.contents() }
}

/// The return type as a local can have it.
pub fn return_type(function: &Function) -> TokenStream {
    if function.signature.output.is_empty() {
        return quote!(());
    } else if never_returns(function) {
        return quote!(::core::convert::Infallible);
    }
    inferred(&function.signature.output)
}

/// The type with `_` for each `impl Trait`.
pub fn inferred(ty: &[Token]) -> TokenStream {
    rewrite(ty, &mut |ty: &[Token], start| {
        ty[start].is("impl").then_some(())?;
        let (mut depth, mut end) = (0, start);
        while end < ty.len() && depth >= 0 && (depth > 0 || !matches!(ty[end].text(), "," | ";")) {
            (depth, end) = (depth + angles(&ty[end]), end + 1);
        }
        // A `>>` can close brackets of the bounds and of the types around them.
        let closing = (depth..0).map(|_| quote!(>));
        Some((end, quote!(_ #(#closing)*)))
    })
}

/// The user's `value` as the function's result. Wherever this stands, a wrong type gives the same error, which rustc
/// shows once.
pub fn as_result(function: &Function, value: &TokenStream) -> TokenStream {
    let (runtime, ty, typed) = (runtime(), return_type(function), local("typed"));
    quote!({ let #typed: #ty = if true { #value } else { #runtime::absurd() }; #typed })
}

/// A statement that leaves the function with the user's `value`.
pub fn leave_with(function: &Function, value: &TokenStream) -> TokenStream {
    let (value, result) = (as_result(function, value), result());
    let leave = if never_returns(function) { quote!(match #result {}) } else { quote!(return #result;) };
    quote!(let #result = #value; #leave)
}

fn never_returns(function: &Function) -> bool {
    matches!(unwrapped(&function.signature.output), [only] if only.is("!"))
}
