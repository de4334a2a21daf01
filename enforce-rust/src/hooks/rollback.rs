//! The code that saves a value before a call under `enforce rollback`, and may restore it at the return.

use super::{Access, Hook};
use crate::item::Function;
use crate::weave::{self, Advice, local, local_at, runtime};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// Goes around the advice of all the function's properties, so that the copy has seen none of the call's steps.
pub fn surround(advice: &mut Advice, function: &Function, hook: &Hook) {
    let (Some(most_steps), Access::Field { place, .. }) = (hook.rollback, &hook.access) else { return };
    let (runtime, trial, result, ty) = (runtime(), local("trial"), weave::result(), weave::return_type(function));
    let (this, value, steps) = (function.self_alias(), local("value"), u64::from(hook.call.is_some()));
    let (finder, entry) = (quote!(|#value| &mut #value.monitor), &advice.entry);
    advice.entry = quote! {
        let mut #trial = #runtime::Trial::begin::<Self, _>(#this, #finder);
        #entry
        #trial.admit(&mut #place, #steps);
    };

    let refusal = local_at("refusal", function.signature.ident.span());
    let error = quote_spanned!(refusal.span()=> ::enforce::runtime::woven::Fallback::fallback(#refusal));
    let fallback = hook.events().find_map(|event| event.fallback.as_ref()).unwrap_or(&error);
    advice.read_at_exit.extend(fallback.clone());
    let fallback = weave::as_result(function, fallback);
    advice.on_return.extend(quote! {
        let #result: #ty = match #trial.end::<Self, _>(#this, #finder, #most_steps) {
            ::core::result::Result::Ok(()) => #result,
            ::core::result::Result::Err(#refusal) => { let _ = #refusal; #fallback }
        };
    });
}

/// An expression that notes whether an outcome `violates`. It is false, since only [`surround`] replaces the result.
pub fn outcome(place: &TokenStream, violates: TokenStream) -> TokenStream {
    let (runtime, answer) = (runtime(), local("violates"));
    quote!({ let #answer = #violates; #runtime::Trial::outcome(&mut #place, #answer); false })
}
