//! A function, and what its signature tells the weaver.

use crate::words::{replace_self, with_contents};
use enforce_compiler::nearest;
use proc_macro2::{Delimiter, Group, Span, TokenStream};
use quote::{ToTokens, TokenStreamExt};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{Attribute, FnArg, Ident, Pat, ReceiverKind, Signature, Token, Type, Visibility};

pub struct Function {
    /// The outer attributes.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub inner_attributes: Vec<Attribute>,
    /// The statements, in their braces.
    pub body: Group,
}

/// How a function takes `self`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    None,
    Shared,
    Unique,
    /// By value, or as a `Box`, `Arc` or `Pin`.
    Owned,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Function> {
        let (attributes, visibility, signature) = (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        if input.peek(Token![;]) {
            return Err(input.error("a function without a body has no calls to watch; put this on its implementations"));
        }
        let content;
        let braces = syn::braced!(content in input);
        let inner_attributes = content.call(Attribute::parse_inner)?;
        let mut body = Group::new(Delimiter::Brace, content.parse()?);
        body.set_span(braces.span.join());
        Ok(Function { attributes, visibility, signature, inner_attributes, body })
    }
}

impl Function {
    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    pub fn receiver(&self) -> Receiver {
        match self.self_borrow() {
            Some((_, true)) => Receiver::Unique,
            Some((_, false)) => Receiver::Shared,
            None if self.signature.receiver().is_some() => Receiver::Owned,
            None => Receiver::None,
        }
    }

    /// Whether it takes `&mut self` or `self`, so that nothing else can use the value during a call.
    pub fn has_self_alone(&self) -> bool {
        let is_plain = self.signature.receiver().is_some_and(|one| !matches!(one.kind, ReceiverKind::Typed(..)));
        self.receiver() == Receiver::Unique || self.receiver() == Receiver::Owned && is_plain
    }

    /// The lifetime of a borrowed `self`, and whether the borrow is mutable.
    fn self_borrow(&self) -> Option<(Option<&syn::Lifetime>, bool)> {
        match &self.signature.receiver()?.kind {
            ReceiverKind::Reference(_, lifetime, unique) => Some((lifetime.as_ref(), unique.is_some())),
            ReceiverKind::Typed(_, ty) => reference(ty).map(|to| (to.lifetime.as_ref(), to.mutability.is_some())),
            _ => None,
        }
    }

    /// The parameter with this name. If there is none, the error offers the nearest name, or else `help`.
    pub fn parameter(&self, name: &str, span: Span, help: String) -> syn::Result<Ident> {
        let parameters = self.parameters();
        let names: Vec<_> = parameters.iter().map(|(name, _)| name.unraw().to_string()).collect();
        if let Some(place) = names.iter().position(|other| other == name) {
            return Ok(parameters[place].0.clone());
        }
        let near = nearest(name, names.iter().map(String::as_str));
        let help = near.map_or(help, |near| format!("did you mean `{near}`?"));
        Err(syn::Error::new(span, format!("`{}` has no parameter `{name}`\nhelp: {help}", self.name())))
    }

    /// The names that the parameters bind, each with whether it is a whole parameter of a `&` type.
    pub fn parameters(&self) -> Vec<(Ident, bool)> {
        let typed = self.signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let names = |typed: &syn::PatType| {
            let is_shared =
                matches!(*typed.pat, Pat::Ident(_)) && reference(&typed.ty).is_some_and(|to| to.mutability.is_none());
            bindings(&mut typed.pat.as_ref().clone(), &mut |_| {}).into_iter().map(move |name| (name, is_shared))
        };
        typed.flat_map(names).collect()
    }

    /// Whether `self` can still be read when the body has returned: it is borrowed, and not lent on to the result.
    /// A constructor's is the value that it makes.
    pub fn keeps_self(&self) -> bool {
        struct Lends(Option<syn::Lifetime>, bool);
        impl VisitMut for Lends {
            fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
                self.1 |= lifetime.ident == "_" || self.0.as_ref() == Some(lifetime);
            }
            fn visit_type_mut(&mut self, ty: &mut Type) {
                self.1 |= matches!(ty, Type::ImplTrait(_) | Type::Reference(syn::TypeReference { lifetime: None, .. }));
                syn::visit_mut::visit_type_mut(self, ty);
            }
        }
        let mut lends = Lends(self.self_borrow().and_then(|(lifetime, _)| lifetime.cloned()), false);
        lends.visit_return_type_mut(&mut self.signature.output.clone());
        match self.receiver() {
            Receiver::None | Receiver::Shared => true,
            Receiver::Unique => !lends.1,
            Receiver::Owned => false,
        }
    }

    /// What stands for `self` in Rust that a property adds to this function.
    pub fn self_alias(&self) -> Ident {
        let receiver = self.signature.receiver();
        receiver.map_or_else(|| crate::weave::local("this"), |receiver| Ident::new("self", receiver.self_token.span))
    }

    /// `tokens` with each `self` as this function can read it, whichever macro wrote the one or the other.
    pub fn adopt(&self, tokens: TokenStream) -> TokenStream {
        replace_self(tokens, &self.self_alias())
    }

    /// Lets woven code change a `self` that is taken by value. Callers see no difference.
    pub fn make_self_mutable(&mut self) {
        if self.receiver() == Receiver::Owned
            && let Some(FnArg::Receiver(receiver)) = self.signature.inputs.first_mut()
        {
            receiver.mutability.get_or_insert_default();
        }
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.path().is_ident(name))
    }
}

/// The type as a reference, also where a macro passed it as a `ty`.
fn reference(ty: &Type) -> Option<&syn::TypeReference> {
    match ty {
        Type::Reference(reference) => Some(reference),
        Type::Group(syn::TypeGroup { elem, .. }) | Type::Paren(syn::TypeParen { elem, .. }) => reference(elem),
        _ => None,
    }
}

/// The names that `pattern` binds, in order, after `change` has seen each.
pub fn bindings(pattern: &mut Pat, change: &mut dyn FnMut(&mut syn::PatIdent)) -> Vec<Ident> {
    struct Finder<'a>(Vec<Ident>, &'a mut dyn FnMut(&mut syn::PatIdent));
    impl VisitMut for Finder<'_> {
        fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
            self.1(binding);
            self.0.push(binding.ident.clone());
            syn::visit_mut::visit_pat_ident_mut(self, binding);
        }
    }
    let mut finder = Finder(Vec::new(), change);
    finder.visit_pat_mut(pattern);
    finder.0
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append_all(&self.attributes);
        self.visibility.to_tokens(tokens);
        self.signature.to_tokens(tokens);
        let mut content = TokenStream::new();
        content.append_all(&self.inner_attributes);
        content.extend(self.body.stream());
        tokens.append(with_contents(&self.body, content));
    }
}
