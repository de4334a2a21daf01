//! Expands the attributes. Whatever goes wrong, the item is still emitted, so that the user sees only our errors.

use crate::attribute::event::EventAttribute;
use crate::attribute::property::{Owner, Property};
use crate::attribute::{is_ours, is_taken, take_arguments};
use crate::fragments::parenthesise;
use crate::hooks::{self, Hook, Limit};
use crate::item::{Container, Function, Item};
use crate::weave::{Advice, weave};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Error, Expr};

/// Expands `#[property]`.
pub fn property(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |arguments, item, errors| match item {
        Item::Function(function) => weave_function(function, &mut [], vec![arguments], Vec::new(), errors),
        Item::Container(container) => weave_container(container, arguments, errors),
    })
}

/// Expands `#[event]`.
pub fn event(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |arguments, item, errors| match item {
        Item::Function(function) => weave_function(function, &mut [], Vec::new(), vec![arguments], errors),
        Item::Container(_) => errors.push(Error::new(Span::call_site(), "`#[event]` goes on a function")),
    })
}

/// Expands an `#[otherwise]` that no attribute above it has taken.
pub fn otherwise(arguments: TokenStream, item: TokenStream) -> TokenStream {
    hand_down("otherwise", arguments, item)
}

/// Expands a `#[wait_at_most]` that no attribute above it has taken.
pub fn wait_at_most(arguments: TokenStream, item: TokenStream) -> TokenStream {
    hand_down("wait_at_most", arguments, item)
}

/// Moves an option below the attributes that will weave the function.
fn hand_down(option: &str, arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item, |arguments, item, errors| match item {
        Item::Function(function) if has_own_events(function) => {
            let option = Ident::new(option, Span::call_site());
            function.attributes.push(syn::parse_quote!(#[::enforce::#option(#arguments)]));
        }
        _ => {
            errors.push(Error::new(Span::call_site(), format!("`#[{option}]` goes on a function under `#[property]`")))
        }
    })
}

fn expand(
    arguments: TokenStream,
    tokens: TokenStream,
    change: impl FnOnce(TokenStream, &mut Item, &mut Vec<Error>),
) -> TokenStream {
    if is_taken(&arguments) {
        return tokens;
    }
    let mut errors = Vec::new();
    let mut output = match syn::parse2(parenthesise(tokens.clone())) {
        Ok(mut item) => {
            change(parenthesise(arguments), &mut item, &mut errors);
            // What only the property would have read is no further mistake.
            let allowance = (!errors.is_empty()).then(|| quote!(#[allow(unused)]));
            quote!(#allowance #item)
        }
        Err(error) => {
            errors.push(error);
            tokens
        }
    };
    output.extend(errors.into_iter().map(Error::into_compile_error));
    output
}

fn weave_container(container: &mut Container, arguments: TokenStream, errors: &mut Vec<Error>) {
    let owner = if container.is_module { Owner::Module } else { Owner::Impl };
    let written = [arguments].into_iter().chain(take_arguments(&mut container.attributes, "property"));
    let functions: Vec<_> = container.functions().map(|function| &*function).collect();
    let mut properties: Vec<_> = written.filter_map(|one| Property::new(one, owner, &functions, errors)).collect();
    for function in container.functions() {
        if properties.is_empty() || properties.iter().any(|property| property.concerns(function)) {
            weave_function(function, &mut properties, Vec::new(), Vec::new(), errors);
        } else if !has_own_events(function) {
            let strays =
                [(take_fallback(function, errors), "is never refused"), (take_limit(function, errors), "never waits")];
            for (stray, so) in strays {
                let message = format!("no property here names `{}`, so it {so}", function.name());
                errors.extend(stray.map(|stray| Error::new_spanned(stray, message)));
            }
        }
    }
    container.declarations = properties.iter().map(Property::declaration).collect();
}

/// Weaves the item's properties, the attribute at hand and all others of ours on the function.
fn weave_function(
    function: &mut Function,
    inherited: &mut [Property],
    mut properties: Vec<TokenStream>,
    mut events: Vec<TokenStream>,
    errors: &mut Vec<Error>,
) {
    properties.extend(take_arguments(&mut function.attributes, "property"));
    events.extend(take_arguments(&mut function.attributes, "event"));
    let (fallback, is_const) = (take_fallback(function, errors), function.signature.constness.is_some());
    let own = properties.into_iter().filter_map(|one| Property::new(one, Owner::Function, &[function], errors));
    let mut own: Vec<_> = own.collect();

    let (mut hooks, mut advice): (Vec<Hook>, _) = (Vec::new(), Advice::default());
    for property in inherited.iter_mut().chain(&mut own) {
        match property.hook(function) {
            Ok(Some(hook)) if is_const => advice.entry.extend(property.const_entry(&hook)),
            Ok(hook) => hooks.extend(hook),
            Err(error) => errors.push(error),
        }
    }
    for event in events {
        errors.extend(syn::parse2::<EventAttribute>(event).and_then(|event| event.add_to(&mut hooks, function)).err());
    }
    let limit = take_limit(function, errors);
    if errors.is_empty() && !hooks.iter().any(Hook::may_be_gate) {
        errors.extend(limit.as_ref().map(|limit| Error::new_spanned(limit, hooks::NEVER_WAITS)));
    }
    let [fallback, limit] = [fallback, limit].map(|value| {
        let value = value?.into_token_stream();
        Some(if function.signature.receiver().is_some() { function.adopt(value) } else { value })
    });
    if let Some(fallback) = fallback {
        hooks.iter_mut().for_each(|hook| hook.fall_back_on(&fallback));
    }
    if hooks.iter().any(Hook::inserts_mutably) {
        function.make_self_mutable();
    }
    if !hooks.is_empty() {
        advice = hooks::advice(function, &hooks, limit.map(Limit).as_ref());
    } else if !advice.entry.is_empty() {
        function.make_self_mutable();
    }
    // Declared inside the body, a function's own property can go wherever a function can.
    advice.items = own.iter().map(Property::declaration).collect();
    errors.extend(weave(function, advice).err());
}

fn has_own_events(function: &Function) -> bool {
    function.attributes.iter().any(|one| is_ours(one, "property") || is_ours(one, "event"))
}

fn take_fallback(function: &mut Function, errors: &mut Vec<Error>) -> Option<Expr> {
    take_option(function, "otherwise", "a function has one fallback", errors)
}

fn take_limit(function: &mut Function, errors: &mut Vec<Error>) -> Option<Expr> {
    take_option(function, "wait_at_most", "a function has one limit on its wait", errors)
}

fn take_option(function: &mut Function, name: &str, if_repeated: &str, errors: &mut Vec<Error>) -> Option<Expr> {
    let mut written = function.attributes.extract_if(.., |attribute| is_ours(attribute, name));
    let value = written.next()?.parse_args().map_err(|error| errors.push(error)).ok();
    errors.extend(written.map(|second| Error::new_spanned(second, if_repeated)));
    value
}
