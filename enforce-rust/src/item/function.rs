//! A function, and what its signature tells the weaver.

use super::{Attribute, Parameter, Reference, Signature};
use crate::token::{self, Kind, Token, at, unwrapped};
use crate::words::replace_self;
use enforce_compiler::collections::Gather;
use enforce_compiler::nearest;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use std::ops::Range;
use syn::ext::IdentExt;

#[derive(Clone)]
pub struct Function {
    /// The outer attributes.
    pub attributes: Vec<Attribute>,
    pub signature: Signature,
    inner_attributes: Vec<Token>,
    /// The statements, in their braces, or the `;` of a trait's required method.
    pub body: Token,
    /// What `async_trait` put around the body: all the statements, which end in `Box::pin(async move { … })`.
    boxing: Option<Token>,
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

impl Function {
    /// Takes the function that `tokens` begin with, if they do. It has `attributes`.
    pub fn take(attributes: &mut Vec<Attribute>, tokens: &mut &[Token]) -> Option<Function> {
        let signature = Signature::take(tokens)?;
        let (mut body, mut boxing) = (unwrapped(&tokens[..1])[0].clone(), None);
        *tokens = &tokens[1..];
        if signature.is_boxed
            && let Some([_, _, block]) = body.inside().last().map(Token::inside)
        {
            (body, boxing) = (block.clone(), Some(body.clone()));
        }
        let (statements, mut start) = (body.inside(), 0);
        while at(statements, start) == "#" && at(statements, start + 1) == "!" && at(statements, start + 2) == "[" {
            start += 3;
        }
        let inner_attributes = statements[..start].to_vec();
        if start > 0 {
            body = body.around(token::stream(&statements[start..]));
        }
        Some(Function { attributes: std::mem::take(attributes), signature, inner_attributes, body, boxing })
    }

    pub fn has_body(&self) -> bool {
        !self.body.is(";")
    }

    /// Replaces the body, or gives it one.
    pub fn set_body(&mut self, statements: TokenStream) {
        if self.signature.is_boxed && self.boxing.is_none() {
            self.boxing = token::read(quote!({ Box::pin(async move {}) })).pop();
        }
        self.body = match self.has_body() {
            true => self.body.around(statements),
            false => token::read(quote!({ #statements })).remove(0),
        };
    }

    /// The same function as a trait would require it.
    pub fn declaration(&self) -> Function {
        let body = token::read(quote!(;)).remove(0);
        Function { body, inner_attributes: Vec::new(), boxing: None, ..self.clone() }
    }

    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    pub fn receiver(&self) -> Receiver {
        match self.signature.receiver().map(Parameter::reference) {
            Some(Some(Reference { is_unique: true, .. })) => Receiver::Unique,
            Some(Some(_)) => Receiver::Shared,
            Some(None) => Receiver::Owned,
            None => Receiver::None,
        }
    }

    /// Whether it takes `&mut self` or `self`, so that nothing else can use the value during a call.
    pub fn has_self_alone(&self) -> bool {
        let is_plain = self.signature.receiver().is_some_and(|one| one.ty.is_empty());
        self.receiver() == Receiver::Unique || self.receiver() == Receiver::Owned && is_plain
    }

    /// The parameter with this name. If there is none, the error offers the nearest name, or else `help`.
    pub fn parameter(&self, name: &str, span: Span, help: String) -> syn::Result<Ident> {
        let parameters = self.parameters();
        let names: Vec<_> = parameters.iter().map(|(name, _)| name.unraw().to_string()).gather();
        if let Some(place) = names.iter().position(|other| other == name) {
            return Ok(parameters[place].0.clone());
        }
        let near = nearest(name, names.iter().map(String::as_str));
        let help = near.map_or(help, |near| format!("did you mean `{near}`?"));
        Err(syn::Error::new(span, format!("`{}` has no parameter `{name}`\nhelp: {help}", self.name())))
    }

    /// The names that the parameters bind, each with whether it is a whole parameter of a `&` type.
    pub fn parameters(&self) -> Vec<(Ident, bool)> {
        let names = |one: &Parameter| {
            let is_shared = one.name().is_some() && one.reference().is_some_and(|to| !to.is_unique);
            one.names().into_iter().map(move |name| (name, is_shared))
        };
        self.signature.parameters().iter().flat_map(names).gather()
    }

    /// Whether `self` can still be read when the body has returned: it is borrowed, and not lent on to the result.
    /// A constructor's is the value that it makes.
    pub fn keeps_self(&self) -> bool {
        self.signature.receiver().is_none_or(|receiver| self.receiver() != Receiver::Owned && !self.lends(receiver))
    }

    /// Whether `parameter` is a `&mut` that the result may go on borrowing.
    pub fn lends(&self, parameter: &Parameter) -> bool {
        let Some(Reference { lifetime, is_unique: true, .. }) = parameter.reference() else { return false };
        let is_self = parameter.pattern.last().is_some_and(|name| name.is("self"));
        let fills_elision = is_self || matches!(self.receiver(), Receiver::None | Receiver::Owned);
        borrows(&self.signature.output, lifetime, fills_elision)
    }

    /// Whether it takes `self: Pin<&mut Self>`, and does not lend that on to the result.
    pub fn keeps_pinned_self(&self) -> bool {
        let Some(Parameter { ty, .. }) = self.signature.receiver() else { return false };
        let [.., pin, _, and, unique, this, _] = &ty[..] else { return false };
        [pin.text(), and.text(), unique.text(), this.text()] == ["Pin", "&", "mut", "Self"]
            && !borrows(&self.signature.output, None, true)
    }

    /// What stands for `self` in Rust that a property adds to this function.
    pub fn self_alias(&self) -> Ident {
        let receiver = self.signature.receiver().and_then(|receiver| receiver.pattern.last()?.ident());
        receiver.cloned().unwrap_or_else(|| crate::weave::local("this"))
    }

    /// `tokens` with each `self` as this function can read it, whichever macro wrote the one or the other.
    pub fn adopt(&self, tokens: TokenStream) -> TokenStream {
        replace_self(tokens, &self.self_alias())
    }

    /// Lets woven code change a `self` that is taken by value. Callers see no difference.
    pub fn make_self_mutable(&mut self) {
        if self.receiver() == Receiver::Owned
            && let Some(receiver) = self.signature.receiver_mut().filter(|receiver| !receiver.is_mutable())
        {
            receiver.pattern.insert(0, Token::new(Ident::new("mut", Span::call_site())));
        }
    }

    /// The tokens of the body that are the `let name = name;` with which `async_trait` begins it.
    pub fn rebinding(&self, name: &str) -> Option<Range<usize>> {
        self.signature.is_boxed.then_some(())?;
        let is_it = |five: &[Token]| five.iter().map(Token::text).eq(["let", name, "=", name, ";"]);
        self.body.inside().windows(5).position(is_it).map(|start| start..start + 5)
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.is(name))
    }
}

/// Whether a value of the type may hold a borrow for `lifetime`, or for the elided one if that `fills_elision`.
fn borrows(ty: &[Token], lifetime: Option<&str>, fills_elision: bool) -> bool {
    let mut place = 0;
    while place < ty.len() {
        let is_borrow = match ty[place].text() {
            "&" | "&&" => fills_elision && ty.get(place + 1).is_none_or(|next| next.kind() != Kind::Lifetime),
            "'_" => fills_elision,
            "impl" => !token::has(&ty[place..], "use"),
            // What is elided in a function's type is its own.
            "(" if matches!(token::before(ty, place), "fn" | "Fn" | "FnMut" | "FnOnce") => {
                place += 2 * usize::from(at(ty, place + 1) == "->" && at(ty, place + 2) == "&");
                lifetime.is_some_and(|lifetime| token::has(ty, lifetime))
            }
            other => Some(other) == lifetime || borrows(ty[place].inside(), lifetime, fills_elision),
        };
        if is_borrow {
            return true;
        }
        place += 1;
    }
    false
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        for attribute in &self.attributes {
            attribute.to_tokens(tokens);
        }
        self.signature.to_tokens(tokens);
        let mut body = self.body.clone();
        if !self.inner_attributes.is_empty() {
            let (attributes, statements) = (&self.inner_attributes, body.contents());
            body = body.around(quote!(#(#attributes)* #statements));
        }
        if let Some(boxing) = &self.boxing
            && let [start @ .., call] = boxing.inside()
        {
            let qualifiers = &call.inside()[..2];
            let call = call.around(quote!(#(#qualifiers)* #body));
            body = boxing.around(quote!(#(#start)* #call));
        }
        body.to_tokens(tokens);
    }
}
