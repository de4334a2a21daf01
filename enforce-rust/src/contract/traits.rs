//! `#[contract_trait]`: the trait keeps each method as a wrapper that checks its contract, and an impl fills in a hidden
//! method behind it. So every call is checked, through `dyn` and generics too.
//!
//! As in JML, the two contracts are alternative cases. The wrapper excuses its precondition if the impl has one, and
//! tells the impl whether it held. Each side checks its postconditions where its own precondition held.

use super::advice::has_precondition;
use super::clause::Check;
use super::syntax::{Claim, Clause};
use super::{Written, docs, joined, macro_member};
use crate::item::{Attribute, Container, ContainerKind, Function, Member, Parameter, Receiver};
use crate::token::{self, Concatenate, Token, at, find, has, listed, outside_angles, past_angles};
use crate::weave::local;
use enforce_runtime::Obligation;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Error;

/// A method's side of an inherited contract.
pub struct Inheritance {
    pub is_wrapper: bool,
    /// Whether the other side answers for a call that breaks this side's precondition.
    is_excused: TokenStream,
}

impl Inheritance {
    pub fn excuse(&self) -> (Ident, TokenStream) {
        (local("held"), self.is_excused.clone())
    }
}

/// Weaves a function with these clauses.
pub type Weave<'a> = dyn FnMut(&mut Function, Written, Option<Inheritance>, &mut Vec<Error>) + 'a;

pub fn expand(container: &mut Container, weave: &mut Weave<'_>, errors: &mut Vec<Error>) {
    let is_trait = container.kind == ContainerKind::Trait;
    let path = if is_trait { path(container.heading()) } else { TokenStream::new() };
    for member in container.members.iter().filter(|_| !is_trait) {
        let message = "a method that this macro writes would escape its trait's contract\nhelp: write the items out";
        errors.extend(macro_member(member).map(|(_, call)| Error::new(call[0].span(), message)));
    }
    let mut added = TokenStream::new();
    for function in container.functions() {
        let mut written = Written::default();
        written.take(&mut function.attributes, errors);
        added.extend(match is_trait {
            true => declare(function, written, &path, weave, errors),
            false => implement(function, written, weave, errors),
        });
    }
    // An impl without the attribute lacks this, so it cannot replace a wrapper.
    added.extend(match is_trait {
        true => quote!(
            #[doc(hidden)]
            fn __this_impl_needs_the_contract_trait_attribute(&self);
        ),
        false => quote!(
            fn __this_impl_needs_the_contract_trait_attribute(&self) {}
        ),
    });
    container.members.push(Member::Other(token::read(added)));
}

/// The trait's name with its generic arguments.
fn path(heading: &[Token]) -> TokenStream {
    let (name, end) = (heading.first(), if at(heading, 1) == "<" { past_angles(heading, 1) } else { 1 });
    let arguments = arguments(heading.get(1..end).unwrap_or_default(), true);
    quote!(#name<#arguments>)
}

/// The names that `generics` declare.
fn arguments(generics: &[Token], with_lifetimes: bool) -> TokenStream {
    let inside = generics.get(1..generics.len().saturating_sub(1)).unwrap_or_default();
    let mut names = TokenStream::new();
    for mut one in listed(inside) {
        Attribute::take(&mut one);
        let name = one.get(usize::from(at(one, 0) == "const")).filter(|name| with_lifetimes || name.is_word());
        names.extend(name.map(|name| quote!(#name,)));
    }
    names
}

/// Turns a trait's method into its wrapper, and gives the hidden methods.
fn declare(
    function: &mut Function,
    written: Written,
    path: &TokenStream,
    weave: &mut Weave<'_>,
    errors: &mut Vec<Error>,
) -> TokenStream {
    let (mut hidden, is_provided) = (function.clone(), function.has_body());
    let is_for_callers = |one: &Attribute| one.is("doc") || one.is("deprecated") || one.is("must_use");
    let is_for_both = |one: &Attribute| one.is("cfg") || one.is("allow") || one.is("track_caller");
    hidden.attributes.retain(|one| is_for_both(one) || is_provided && !is_for_callers(one));
    if is_provided {
        // A parameter that only the contract reads is still used.
        for parameter in hidden.signature.parameters_mut() {
            if is_read(&parameter.names(), &written.clauses) {
                parameter.attributes.push(Attribute::new(quote!(allow(unused_variables))));
            }
        }
        weave(&mut hidden, Written::default(), None, errors);
    }
    hide(&mut hidden, quote!(_));
    hidden.attributes.push(Attribute::new(quote!(doc(hidden))));

    let mut wrapper = function.declaration();
    wrapper
        .attributes
        .retain(|one| !one.is("track_caller") && (is_for_both(one) || is_for_callers(one) || !is_provided));
    if !is_provided {
        docs::add(&mut wrapper.attributes, " Each impl must provide this method.");
    }
    let (weakens, this) = (weakens(function), function.signature.receiver().map(|_| function.self_alias()));
    let is_excused = this
        .as_ref()
        .map_or_else(|| quote!(<Self as #path>::#weakens()), |this| quote!(<Self as #path>::#weakens(&#this)));
    let held = if has_precondition(&written.clauses) { local("held") } else { Ident::new("false", Span::call_site()) };
    let (name, generics) = (&hidden.signature.ident, arguments(&function.signature.generics, false));
    let passed = name_parameters(&mut wrapper, &written.clauses);
    let this = this.map(|this| quote!(#this,));
    let mut call = quote!(<Self as #path>::#name::<#generics>(#this #passed [#held]));
    if function.signature.has_qualifier("unsafe") {
        call = quote!(unsafe { #call });
    }
    add_bounds(&mut wrapper);
    wrapper.set_body(if function.signature.is_async { quote!(#call.await) } else { call });
    weave(&mut wrapper, written, Some(Inheritance { is_wrapper: true, is_excused }), errors);
    if !function.signature.is_async && !function.signature.has_qualifier("extern") {
        wrapper.attributes.extend([Attribute::new(quote!(track_caller)), Attribute::new(quote!(inline))]);
    }
    let weakens = declare_weakens(function, quote!(false));
    *function = wrapper;
    quote!(#hidden #weakens)
}

/// Turns an impl's method into the hidden one, and gives the method that says whether it has a precondition.
fn implement(function: &mut Function, written: Written, weave: &mut Weave<'_>, errors: &mut Vec<Error>) -> TokenStream {
    let (inherited, is_on) = (local("inherited"), precondition_is_on(&written.clauses));
    let weakens = is_on.map(|is_on| declare_weakens(function, is_on));
    weave(function, written, Some(Inheritance { is_wrapper: false, is_excused: quote!(#inherited) }), errors);
    hide(function, if weakens.is_some() { quote!(#inherited) } else { quote!(_) });
    weakens.unwrap_or_default()
}

/// Whether some precondition is checked in this build, if there is one.
fn precondition_is_on(clauses: &[Clause]) -> Option<TokenStream> {
    let mut all = Vec::new();
    for clause in clauses {
        let own = match &clause.claim {
            Claim::Requires(_) => Some(quote!(true)),
            Claim::Case(case) => precondition_is_on(case),
            _ => None,
        };
        if let Some(own) = own {
            let is_on = Check::new(Obligation::Precondition, clause).and_then();
            all.push(if let Claim::Case(_) = clause.claim { quote!(#is_on (#own)) } else { quote!(#is_on #own) });
        }
    }
    (!all.is_empty()).then(|| joined(&all, quote!(||)))
}

pub fn is_hidden(function: &Function) -> bool {
    function.name().starts_with("__contract_")
}

/// Renames the method, and gives it the parameter that says whether the trait's precondition held.
fn hide(function: &mut Function, pattern: TokenStream) {
    let name = function.name();
    function.signature.ident = format_ident!("__contract_{name}", span = function.signature.ident.span());
    // `tracing::instrument` names its span after the function, and does not record what an array's pattern binds.
    let pattern = if function.has_body() { quote!([#pattern]) } else { quote!(_) };
    function.signature.parameters_mut().push(Parameter::new(&token::read(quote!(#pattern: [bool; 1]))));
    for attribute in function.attributes.iter_mut().filter(|attribute| attribute.is("instrument")) {
        let arguments = attribute.arguments();
        if !token::read(arguments.clone()).iter().any(|word| word.is("name") || word.text().starts_with('"')) {
            attribute.set_arguments(quote!(name = #name, #arguments));
        }
    }
    function.attributes.push(Attribute::new(quote!(allow(clippy::too_many_arguments))));
}

fn weakens(function: &Function) -> Ident {
    format_ident!("__weakens_{}", function.name())
}

fn declare_weakens(function: &Function, value: TokenStream) -> TokenStream {
    let (name, conditions) =
        (weakens(function), function.attributes.iter().filter(|attribute| attribute.is("cfg")).concatenate());
    let tail = &function.signature.tail;
    let is_sized = &mut |tokens: &[Token], place: usize| {
        tokens[place].is("Self") && at(tokens, place + 1) == ":" && has(&tokens[place..], "Sized")
    };
    let (receiver, bound) = match function.receiver() {
        // The bound that keeps the method out of `dyn` must keep this one out too.
        Receiver::None => (
            None,
            find(&tail[outside_angles(tail, 0, "where")..], is_sized)
                .map(|_| quote!(where Self: ::core::marker::Sized)),
        ),
        _ => (Some(quote!(&self)), None),
    };
    quote!(#conditions #[doc(hidden)] #[inline] fn #name(#receiver) -> bool #bound { #value })
}

/// Gives each of the wrapper's parameters a plain name, and lists them. A clause may still read the names of a pattern.
fn name_parameters(wrapper: &mut Function, clauses: &[Clause]) -> TokenStream {
    if let Some(receiver) = wrapper.signature.receiver_mut().filter(|receiver| at(&receiver.pattern, 0) == "mut") {
        receiver.pattern.remove(0);
    }
    let mut passed = TokenStream::new();
    for (place, parameter) in wrapper.signature.parameters_mut().iter_mut().enumerate() {
        let conditions = parameter.conditions();
        parameter.attributes.retain(|attribute| !attribute.is("expect"));
        let name = parameter.name().cloned().unwrap_or_else(|| Token::new(local(&format!("argument_{place}"))));
        let names = if parameter.name().is_none() { parameter.names() } else { Vec::new() };
        let pattern = std::mem::replace(&mut parameter.pattern, vec![name.clone()]);
        if is_read(&names, clauses) {
            let pattern =
                token::rewrite(&pattern, &mut |tokens, place| tokens[place].is("mut").then(|| (place + 1, quote!())));
            parameter.pattern = token::read(quote!(#name @ #pattern));
            parameter.attributes.push(Attribute::new(quote!(allow(unused_variables))));
        }
        passed.extend(quote!(#conditions #name,));
    }
    passed
}

fn is_read(names: &[Ident], clauses: &[Clause]) -> bool {
    let is_one = &mut |tokens: &[Token], place: usize| names.iter().any(|name| name == tokens[place].text());
    clauses.iter().any(|clause| clause.has_token(is_one))
}

/// A method that has a body needs bounds that a required one does not.
fn add_bounds(wrapper: &mut Function) {
    let signature = &wrapper.signature;
    let is_self = |ty: &[Token]| match ty {
        [only] => {
            only.is("Self")
                || only.is("(") && listed(only.inside()).iter().any(|part| part.len() == 1 && part[0].is("Self"))
        }
        _ => false,
    };
    let takes_self = wrapper.receiver() == Receiver::Owned
        && signature.receiver().is_some_and(|one| one.ty.is_empty() || is_self(&one.ty));
    let is_sent = signature.is_boxed && has(&signature.tail, "Send") && signature.receiver().is_some();
    if takes_self || is_self(&signature.output) || signature.parameters().iter().any(|one| is_self(&one.ty)) {
        wrapper.signature.require(quote!(Self: ::core::marker::Sized));
    }
    if is_sent {
        let is_shared = wrapper.receiver() == Receiver::Shared
            || wrapper.signature.receiver().is_some_and(|one| has(&one.ty, "Arc"));
        wrapper.signature.require(if is_shared {
            quote!(Self: ::core::marker::Sync)
        } else {
            quote!(Self: ::core::marker::Send)
        });
    }
}
