//! The weaver: puts code at a function's entry and at every exit, and keeps the function's meaning.
//!
//! With nothing to do at the exits, the body is left alone. Otherwise it is enclosed so that all its exits meet: in a
//! closure or an async block, which also catch a `return` that a macro hides, or, where a closure would change the
//! meaning, in a labelled block.

mod label;
mod parameters;

use crate::item::{Function, Receiver};
use crate::words::may_leave;
use parameters::MovedIn;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{ReturnType, Type};

/// The code to weave. Its own locals should be made with [`local`].
#[derive(Default)]
pub struct Advice {
    /// Items that the rest needs.
    pub items: TokenStream,
    /// Statements that run before the body. They may `return`.
    pub entry: TokenStream,
    /// Statements that run when the body has returned. They find its value in [`result`], and may bind that anew.
    pub on_return: TokenStream,
    /// Statements that run when the body panics or its future is dropped. They find which in [`abort`].
    pub on_abort: TokenStream,
    /// The user's expressions in `on_return`, whose parameters must outlive the body.
    pub read_at_exit: TokenStream,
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
    local("result")
}

pub fn abort() -> Ident {
    local("abort")
}

pub fn runtime() -> TokenStream {
    quote!(::enforce::runtime::woven)
}

pub fn weave(function: &mut Function, advice: Advice) -> syn::Result<()> {
    let rest = match advice.on_return.is_empty() && advice.on_abort.is_empty() {
        true => function.body.stream(),
        false => watch_exits(function, &advice)?,
    };
    let span = function.body.span();
    function.body = Group::new(Delimiter::Brace, TokenStream::from_iter([advice.items, advice.entry, rest]));
    function.body.set_span(span);
    Ok(())
}

/// The return type as a local can have it, with `_` for each `impl Trait`.
pub fn return_type(function: &Function) -> TokenStream {
    struct Infer;
    impl VisitMut for Infer {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                Type::ImplTrait(_) => *ty = syn::parse_quote!(_),
                _ => syn::visit_mut::visit_type_mut(self, ty),
            }
        }
    }
    match &function.signature.output {
        ReturnType::Default => quote!(()),
        _ if never_returns(function) => quote!(::core::convert::Infallible),
        ReturnType::Type(_, ty) => {
            let mut ty = ty.as_ref().clone();
            Infer.visit_type_mut(&mut ty);
            ty.into_token_stream()
        }
    }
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
    matches!(&function.signature.output, ReturnType::Type(_, ty) if ty.to_token_stream().to_string() == "!")
}

fn watch_exits(function: &mut Function, advice: &Advice) -> syn::Result<TokenStream> {
    let (runtime, ty, result, abort, watch) = (runtime(), return_type(function), result(), abort(), local("watch"));
    let (is_async, receiver) = (function.signature.asyncness.is_some(), function.receiver());
    let Advice { on_return, on_abort, .. } = advice;
    let needs_label = !is_async && (function.signature.constness.is_some() || function.has_attribute("track_caller"));
    let (MovedIn { rebind, is_all }, label) = (parameters::move_in(function, advice), label::label());
    let body = if needs_label { label::redirect_exits(&function.body)? } else { function.body.to_token_stream() };
    // The `if` hides a body that never finishes, so that our code after it is not called unreachable.
    let run = quote!(#rebind let #result: #ty = if true #body else { #runtime::absurd() }; #result);

    // Capturing all of `self`, in the way that the function holds it, keeps its drop order and its auto traits.
    let this = function.signature.receiver().map(|receiver| receiver.self_token);
    let (takes_self, moved) = (receiver == Receiver::Owned && (is_all || is_async), local("moved"));
    let hold_self = match receiver {
        // Unlike `move`, this leaves the parameters that an exit reads where they are.
        Receiver::Owned if takes_self => quote!(if false { let #moved = #this; return #runtime::absurd::<#ty>(); }),
        Receiver::Unique if is_async => quote!(let _ = &mut *#this;),
        _ => quote!(),
    };
    let is_plain = !may_leave(function.body.stream()) && !takes_self && (!is_async || on_abort.is_empty());
    let enclosed = if is_plain {
        quote!({ #run })
    } else if needs_label {
        let (unseen, name) = (local("unseen"), function.name());
        quote!({
            let #unseen = #runtime::Unseen(#name);
            let #result: #ty = #label: { if false { break #label #runtime::absurd(); } #run };
            ::core::mem::forget(#unseen);
            #result
        })
    } else if is_async {
        // The first `return` tells an async block its type, which `?` and coercions need.
        let (future, body) =
            (quote!(async { if false { return #runtime::absurd::<#ty>(); } #hold_self #run }), local("body"));
        match on_abort.is_empty() {
            true => quote!(#future.await),
            // Pinned here, the body takes its room in the function's future once.
            false => quote!({ let #body = #future; let #body = ::core::pin::pin!(#body); #watch.over(#body).await }),
        }
    } else {
        quote!(#runtime::call_once::<#ty>(|| { #hold_self #run }))
    };
    let mutability = is_async.then(|| quote!(mut));
    let (start_watch, end_watch) = match on_abort.is_empty() {
        true => (quote!(), quote!()),
        false => {
            (quote!(let #mutability #watch = #runtime::Watch::new(|#abort| { #on_abort });), quote!(#watch.returned();))
        }
    };
    let finish = if never_returns(function) { quote!(match #result {}) } else { quote!(#on_return #result) };
    Ok(quote!(#start_watch let #result: #ty = #enclosed; #end_watch #finish))
}
