//! Contracts: `syntax` parses them, `validate` finds their misuse, and the rest turns them into advice for the weaver.

mod advice;
mod clause;
mod docs;
mod frame;
mod invariant;
mod loops;
mod made;
mod recursion;
pub mod syntax;
pub(crate) mod traits;
mod validate;
mod watched;

pub(crate) use advice::advice;
pub(crate) use invariant::TypeContract;

use crate::item::{Attribute, Function, Member, Meta, Parameter};
use crate::token::Token;
use enforce_compiler::collections::PushAll;
use proc_macro2::TokenStream;
use quote::quote;
use syn::Error;
use syntax::{Clause, operators::split};

/// The clauses that were written on one item.
#[derive(Default)]
pub(crate) struct Written {
    pub clauses: Vec<Clause>,
    /// Items that expand to nothing. They keep the imports of the attributes that were taken in use.
    pub uses: TokenStream,
    used: Vec<String>,
}

/// What a function's contract takes from around it.
#[derive(Default)]
pub(crate) struct Setting<'a> {
    pub ty: Option<&'a TypeContract>,
    pub inheritance: Option<traits::Inheritance>,
}

impl Written {
    /// The clauses of the attribute that is being expanded.
    pub fn new(name: &str, arguments: &[Token], errors: &mut Vec<Error>) -> Written {
        let mut written = Written { used: vec![name.to_owned()], ..Written::default() };
        let span = proc_macro2::Span::call_site();
        errors.extend(syntax::parse_clause(name, span, arguments, &[], &mut written.clauses).err());
        written
    }

    /// Takes the contract's attributes out of `attributes`.
    pub fn take(&mut self, attributes: &mut Vec<Attribute>, errors: &mut Vec<Error>) {
        attributes.retain(|attribute| {
            let meta = attribute.meta();
            let is_contract = syntax::is_contract(meta);
            if is_contract {
                errors.extend(syntax::parse_meta(meta, &[], &mut self.clauses).err());
                let uses = self.use_of(meta);
                self.uses.extend(uses);
            }
            !is_contract
        });
    }

    /// Expanding an attribute on an empty item is much cheaper than expanding it again on the woven function.
    fn use_of(&mut self, meta: Meta<'_>) -> Option<TokenStream> {
        let name = meta.name();
        if name == "cfg_attr" {
            let parts = split(meta.arguments?.inside(), ",");
            let (predicate, used) = (crate::token::stream(parts[0]), self.used.len());
            let mut uses = TokenStream::new();
            for part in &parts[1..] {
                uses.extend(self.use_of(Meta::new(part)).map(|one| quote!(#[cfg(#predicate)] #one)));
            }
            self.used.truncate(used);
            return Some(uses);
        } else if meta.path.len() > 1 || self.used.iter().any(|earlier| earlier == name) {
            return None;
        }
        self.used.push(name.to_owned());
        let name = &meta.path[0];
        Some(quote!(#[#name(@used)] struct Used;))
    }
}

pub(crate) fn has_contract(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| syntax::is_contract(attribute.meta()))
}

/// The attributes and the rest of a member that is a call of a macro.
fn macro_member(member: &Member) -> Option<(Vec<Attribute>, &[Token])> {
    let Member::Other(tokens) = member else { return None };
    let mut call = &tokens[..];
    let attributes = Attribute::take(&mut call);
    let bang = Meta::new(call).path.len();
    (bang > 0 && crate::token::at(call, bang) == "!").then_some((attributes, call))
}

/// `parts` with `separator` between them. Each repetition in a `quote!` would be more for every user to compile.
fn joined(parts: &[TokenStream], separator: TokenStream) -> TokenStream {
    let mut all = TokenStream::new();
    for part in parts {
        all.extend([if all.is_empty() { part.clone() } else { quote!(#separator #part) }]);
    }
    all
}

/// The conjunction of `parts`, if there are any.
fn all_of(parts: &[TokenStream]) -> Option<TokenStream> {
    (!parts.is_empty()).then(|| joined(parts, quote!(&&)))
}

/// The receiver and the other parameters.
fn inputs(function: &Function) -> Vec<&Parameter> {
    let mut all = Vec::from_iter(function.signature.receiver());
    all.push_all(function.signature.parameters());
    all
}

fn runtime() -> TokenStream {
    quote!(::enforce::runtime::contract)
}
