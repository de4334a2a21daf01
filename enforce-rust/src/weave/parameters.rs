//! Moves a function's parameters into its enclosed body.
//!
//! A closure would capture only those that the body moves, and drop them out of turn. Moved in together, they drop in
//! their usual order, and before the code at the exit runs, as they would before the caller went on.

use super::{Advice, local};
use crate::item::{Function, bindings};
use crate::words::find_word;
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::{Attribute, FnArg, Pat, PatType};

pub struct MovedIn {
    /// The statements that rebind the parameters.
    pub rebind: TokenStream,
    /// Whether no parameter stayed behind.
    pub is_all: bool,
}

/// The parameters that an exit reads stay, and so do all before them, since later parameters drop first.
pub fn move_in(function: &mut Function, advice: &Advice) -> MovedIn {
    let (mut statements, mut is_all) = (Vec::new(), true);
    for (place, input) in function.signature.inputs.iter_mut().enumerate().rev() {
        let FnArg::Typed(parameter) = input else { continue };
        let names = bindings(&mut parameter.pat, &mut |_| {});
        if mentions(&advice.read_at_exit, &names) {
            is_all = false;
            break;
        }
        let name = match &*parameter.pat {
            Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => Some(name.ident.unraw().to_string()),
            _ => None,
        };
        statements.push(match name {
            _ if mentions(&advice.entry, &names) => rebind_names(parameter, &advice.entry),
            // Clippy objects to any use of a name that says it is unused.
            Some(name) if name.starts_with('_') => rebind_whole(parameter, &local(&name)),
            Some(_) => rebind_names(parameter, &advice.entry),
            None => rebind_whole(parameter, &local(&format!("_parameter_{place}"))),
        });
        // The lints about a parameter now fire where it is bound again.
        parameter.attrs.retain(|attribute| !attribute.path().is_ident("expect"));
    }
    MovedIn { rebind: statements.into_iter().rev().collect(), is_all }
}

fn rebind_names(parameter: &mut PatType, entry: &TokenStream) -> TokenStream {
    let (attributes, mut statements) = (&parameter.attrs, TokenStream::new());
    let conditions = conditions(attributes);
    bindings(&mut parameter.pat, &mut |binding| {
        let (name, mutability) = (&binding.ident, binding.by_ref.is_none().then(|| binding.mutability.take()));
        // A parameter that only an event reads is still used.
        let mark_used = mentions(entry, std::slice::from_ref(name)).then(|| quote!(#conditions let _ = &#name;));
        statements.extend(quote!(#(#attributes)* let #mutability #name = #name; #mark_used));
    });
    statements
}

/// Takes the pattern apart inside the body, so that what it leaves unbound also drops there.
fn rebind_whole(parameter: &mut PatType, whole: &Ident) -> TokenStream {
    let pattern = std::mem::replace(&mut *parameter.pat, syn::parse_quote!(#whole));
    let attributes = &parameter.attrs;
    let conditions = conditions(attributes);
    // To Clippy, `let _name = whole` would be a statement without effect.
    let source = match pattern {
        Pat::Ident(_) => quote!(::core::convert::identity(#whole)),
        _ => quote!(#whole),
    };
    quote!(#conditions let mut #whole = #whole; #(#attributes)* let #pattern = #source;)
}

fn conditions(attributes: &[Attribute]) -> TokenStream {
    let conditions = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    quote!(#(#conditions)*)
}

fn mentions(code: &TokenStream, names: &[Ident]) -> bool {
    find_word(code.clone(), &|word| names.contains(word)).is_some()
}
