//! The code that calls the functions of `enforce insert` before a call that needs them.

use super::EventUse;
use super::entry::Entry;
use super::values::{Timing, Values};
use crate::emit::variant_name;
use crate::item::{Function, Receiver};
use crate::weave::{local, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

/// What a property may insert.
#[derive(Clone)]
pub struct Insertion {
    pub listed: Vec<Callee>,
    /// The name of the property's key.
    pub key: Option<String>,
}

/// A listed function.
#[derive(Clone)]
pub struct Callee {
    pub function: Ident,
    pub event: String,
    pub receiver: Receiver,
    pub key: Option<KeyPassing>,
}

/// How a function takes the key that an event carries.
#[derive(Clone, Copy)]
pub enum KeyPassing {
    Copied,
    Borrowed,
    /// Text, as whichever type its parameter has.
    Converted,
}

/// The statements that go before the steps of `entry`. Its events must be of kept values, as they are built twice.
pub fn calls(function: &Function, entry: &Entry<'_>, values: &mut Values<'_>) -> Option<TokenStream> {
    let Entry { hook, events, target, names: [call, outcomes], .. } = entry;
    let (Insertion { listed, key }, property) = (hook.insertion.as_ref()?, &hook.property);
    let mut arguments = hook.events().flat_map(|event| &event.arguments).filter(|one| one.result().is_none());
    let own_key = arguments.find(|argument| key.as_ref().is_some_and(|key| argument.field.unraw() == key));
    let candidates = listed.iter().map(|callee| {
        let (name, arguments) = (callee.event.clone(), Vec::from_iter(own_key.cloned()));
        let event = EventUse { name, span: Span::call_site(), arguments, refusable: Some(true), fallback: None };
        values.event(property, &event, Timing::Kept)
    });
    let (runtime, place, step, value, run) = (runtime(), local("place"), local("step"), local("key"), local("run"));
    let arms = listed.iter().map(|Callee { function: name, event, receiver, key }| {
        let (variant, field) = (Ident::new(&variant_name(event), Span::call_site()), own_key.map(|key| &key.field));
        let argument = key.map(|passing| match passing {
            KeyPassing::Copied => quote!(#value),
            KeyPassing::Borrowed => quote!(&#value),
            KeyPassing::Converted => quote!(::core::convert::Into::into(#value)),
        });
        let (this, field) = (function.self_alias(), field.into_iter());
        let callee = if *receiver == Receiver::None { quote!(self::#name) } else { quote!(#this.#name) };
        quote!(::enforce::Event::<#property>::#variant { #(#field: #value)* } => { let _ = #callee(#argument); })
    });
    Some(quote! {
        let #run = {
            let (#call, #outcomes) = #events;
            #runtime::insertions::<#property>(#target, (#call, &#outcomes), &[#(#candidates),*], #place)
        };
        for #step in #run {
            match #step { #(#arms)* _ => {} }
        }
    })
}
