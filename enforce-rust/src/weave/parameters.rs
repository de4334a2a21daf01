//! Moves a function's parameters into its enclosed body.
//!
//! A closure would capture only those that the body moves, and drop them out of turn. Moved in together, they drop in
//! their usual order, and before the code at the exit runs, as they would before the caller went on.

use super::local;
use crate::item::{Function, bindings, find_word};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{FnArg, Pat};

/// The statements that rebind the parameters. Those that `read_at_exit` names stay, and so do all before them,
/// since later parameters drop first.
pub fn move_in(function: &mut Function, read_at_exit: &TokenStream) -> TokenStream {
    let mut statements = Vec::new();
    let body = function.body.stream();
    for (place, input) in function.signature.inputs.iter_mut().enumerate().rev() {
        let FnArg::Typed(parameter) = input else { continue };
        let names = bindings(&mut parameter.pat, &mut |_| {});
        if find_word(read_at_exit.clone(), &|word| names.contains(word)).is_some() {
            break;
        }
        if let Pat::Wild(_) = *parameter.pat {
            let name = local(&format!("_parameter_{place}"));
            *parameter.pat = syn::parse_quote!(#name);
        }
        let (attributes, mut rebindings) = (&parameter.attrs, TokenStream::new());
        bindings(&mut parameter.pat, &mut |binding| {
            let (name, mutability) = (&binding.ident, binding.by_ref.is_none().then(|| binding.mutability.take()));
            // A parameter that only an event reads is still used.
            let unread = find_word(body.clone(), &|word| word == name).is_none();
            let mark_used = unread.then(|| quote!(#(#attributes)* let _ = &#name;));
            rebindings.extend(quote!(#(#attributes)* let #mutability #name = #name; #mark_used));
        });
        statements.push(rebindings);
    }
    statements.into_iter().rev().collect()
}
