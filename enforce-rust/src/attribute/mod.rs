//! The attributes, and the hooks that each asks of a function.

mod check;
pub mod event;
mod insert;
pub mod property;
mod rollback;

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Meta};

/// Takes the arguments of each attribute with this name. The first of our attributes to expand weaves for all of them,
/// so that they see the same calls. The others stay, emptied, so that their imports are still used.
pub fn take_arguments(attributes: &mut [Attribute], name: &str) -> Vec<TokenStream> {
    let take = |attribute: &mut Attribute| match &mut attribute.meta {
        Meta::List(list) if !is_taken(&list.tokens) => Some(std::mem::replace(&mut list.tokens, quote!(@woven))),
        _ => None,
    };
    attributes.iter_mut().filter(|attribute| is_ours(attribute, name)).filter_map(take).collect()
}

pub fn is_taken(arguments: &TokenStream) -> bool {
    let mut tokens = arguments.clone().into_iter();
    matches!(
        (tokens.next(), tokens.next()),
        (Some(TokenTree::Punct(mark)), Some(TokenTree::Ident(word))) if mark.as_char() == '@' && word == "woven"
    )
}

pub fn is_ours(attribute: &Attribute, name: &str) -> bool {
    let segments = &attribute.path().segments;
    segments.last().is_some_and(|last| last.ident == name) && (segments.len() == 1 || segments[0].ident == "enforce")
}
