//! `#[property(Protocol { … }, at = self.protocol)]`: compiles the property against the item's functions.

use crate::emit::{self, Placement};
use crate::hooks::{Access, Argument, EventUse, Hook, Outcome};
use crate::item::{Function, Receiver, find_word};
use crate::spec_text::SpecText;
use enforce_compiler::plan::{self, InputKind, Type};
use enforce_compiler::{Depth, Diagnostic, Host, HostFunction, Plan, Source, compile};
use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Expr, Token};

/// What a property is written on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Function,
    Module,
    Impl,
}

pub struct Property {
    spec: SpecText,
    plan: Plan,
    owner: Owner,
    /// The field that holds the state, on an impl block.
    place: Option<Expr>,
    placement: Placement,
    /// Whether it compiled. If not, its type is still declared, but nothing is woven.
    sound: bool,
}

impl Property {
    pub fn new(
        arguments: TokenStream,
        owner: Owner,
        functions: &[&Function],
        errors: &mut Vec<Error>,
    ) -> Option<Property> {
        let known_errors = errors.len();
        let (spec, place) = split_options(arguments, owner, errors);
        let host_function = |function: &&Function| {
            let parameters = function.parameters().iter().map(|(name, _)| name.unraw().to_string()).collect();
            HostFunction { name: function.name(), parameters }
        };
        let host = Host { functions: functions.iter().map(host_function).collect() };
        let mut compiled = compile(Source::Embedded(&spec.text, &host), Depth::Plan);
        errors.extend(spec.errors(&compiled.diagnostics));
        let plan = compiled.properties.pop()?.plan;
        errors.extend(spec.errors(&emit::check(&plan)));

        let private = if owner == Owner::Module { quote!(pub(super)) } else { quote!() };
        let visibility = emit::visibility(&plan, &spec.text).unwrap_or(private);
        let placement =
            Placement { has_static: owner != Owner::Impl, ..Placement::with_static(spec.span(plan.span), visibility) };
        emit::has_names(&plan).then_some(Property {
            spec,
            plan,
            owner,
            place,
            placement,
            sound: errors.len() == known_errors,
        })
    }

    pub fn declaration(&self) -> TokenStream {
        emit::emit(&self.plan, &self.placement)
    }

    /// The events that belong to `function`. Without named events, every call that can reach the state is a step.
    fn events_of<'s>(&'s self, function: &Function) -> impl Iterator<Item = &'s plan::Event> + use<'s> {
        let (name, has_state) = (function.name(), self.owner != Owner::Impl || function.receiver() != Receiver::None);
        let belongs =
            move |event: &&plan::Event| event.function_and_outcome().0 == name || event.name.is_empty() && has_state;
        self.plan.events.iter().filter(belongs)
    }

    /// Whether the property has an event of `function`, or may have been meant to.
    pub fn concerns(&self, function: &Function) -> bool {
        !self.sound || self.events_of(function).next().is_some()
    }

    pub fn hook(&mut self, function: &Function) -> syn::Result<Option<Hook>> {
        if !self.sound || self.events_of(function).next().is_none() {
            return Ok(None);
        }
        let property = emit::type_name(&self.plan, self.placement.span).into_token_stream();
        let mut hook =
            Hook { property, access: self.access(function), call: None, outcomes: Vec::new(), fallback: None };
        for event in self.events_of(function) {
            let event_use = self.event_use(event, function)?;
            let Some(outcome) = event.function_and_outcome().1.and_then(Outcome::named) else {
                hook.call = Some(event_use);
                continue;
            };
            check_outcome(outcome, event_use.span, &event_use, function)?;
            if matches!(hook.access, Access::Constructed(_)) && !matches!(outcome, Outcome::Ok | Outcome::Done) {
                let message = format!("`{}` has no `self`, and at `{}` it makes no value", function.name(), event.name);
                return Err(self
                    .spec
                    .error(&Diagnostic::error(event.span, message).help("the monitor lives in the value")));
            }
            hook.outcomes.push((outcome, event_use));
        }
        if let Some(keyword) = function.signature.constness {
            self.check_const(&hook, function).map_err(|reason| not_const(keyword.span, reason))?;
            self.placement.is_const = true;
        }
        self.placement.is_shared |= hook.needs_handle(function);
        match self.placement.is_const && self.placement.is_shared {
            true => {
                Err(not_const(function.signature.ident.span(), "an outcome puts this property's state on the heap"))
            }
            false => Ok(Some(hook)),
        }
    }

    fn check_const(&self, hook: &Hook, function: &Function) -> Result<(), &'static str> {
        Err(match function.receiver() {
            _ if self.owner != Owner::Impl => "the state of a property on a function or a module is a static",
            _ if self.plan.is_timed() => "this property needs a clock",
            _ if self.plan.mechanism.is_some() || !hook.outcomes.is_empty() => {
                "it can report only its call, and cannot refuse"
            }
            _ if !emit::can_be_const(&self.plan) => "this property has keys, variables, text or checked conversions",
            Receiver::None | Receiver::Shared => "only `&mut self` or `self` can change the monitor there",
            Receiver::Unique | Receiver::Owned => return Ok(()),
        })
    }

    /// The step of a `const fn`, which can call no trait and so panics with fixed text.
    pub fn const_entry(&self, hook: &Hook) -> TokenStream {
        let (Access::Field { place, .. }, Some(call), property) = (&hook.access, &hook.call, &hook.property) else {
            return TokenStream::new();
        };
        let requirements =
            self.plan.requirements.iter().map(|one| format!("\n  requirement: {} {}", one.text, one.doc));
        let message =
            format!("property `{}` violated by `{}`{}", self.plan.name, call.name, String::from_iter(requirements));
        let variant = Ident::new(&emit::variant_name(&call.name), call.span);
        let (fields, values) =
            (call.arguments.iter().map(|one| &one.field), call.arguments.iter().map(|one| &one.value));
        let event = crate::weave::local("event");
        quote! {
            let #event = ::enforce::Event::<#property>::#variant { #(#fields: #values),* };
            ::core::assert!(#property::const_step(&mut #place, #event), "{}", #message);
        }
    }

    fn access(&self, function: &Function) -> Access {
        if self.owner != Owner::Impl {
            return Access::Static;
        }
        let (written, is_own_field) = match &self.place {
            Some(place @ Expr::Field(field)) => (place.to_token_stream(), matches!(*field.base, Expr::Path(_))),
            Some(place) => (quote!((#place)), false),
            None => (quote_spanned!(self.placement.span=> self.monitor), true),
        };
        // Text that an event borrows from `self` keeps the field from being borrowed mutably.
        let borrows_self = |argument: &plan::Argument| {
            let reads_self = |code| find_word(self.spec.block(code), &|word| word == "self").is_some();
            self.plan.inputs[argument.input].ty == Type::Text && argument.host_code.is_some_and(reads_self)
        };
        let unique = is_own_field && !self.events_of(function).flat_map(|event| &event.arguments).any(borrows_self);
        match function.receiver() {
            Receiver::None => Access::Constructed(function.adopt(written)),
            _ => Access::Field { place: function.adopt(written), unique },
        }
    }

    fn event_use(&self, event: &plan::Event, function: &Function) -> syn::Result<EventUse> {
        let parameters = function.parameters();
        let argument = |argument: &plan::Argument| {
            let input = &self.plan.inputs[argument.input];
            let parameter = parameters.iter().find(|(name, _)| name.unraw() == input.name);
            let value = match (argument.host_code, parameter) {
                (Some(code), _) if self.owner == Owner::Impl => function.adopt(self.spec.block(code)),
                (Some(code), _) => self.spec.block(code),
                (None, Some((name, _))) => name.to_token_stream(),
                (None, None) => {
                    let names: Vec<_> = parameters.iter().map(|(name, _)| name.unraw().to_string()).collect();
                    let help = format!("compute it with Rust in braces: `{}: {} = {{ … }}`", input.name, input.ty);
                    let error = Diagnostic::error(
                        argument.span,
                        format!("`{}` has no parameter `{}`", function.name(), input.name),
                    );
                    return Err(self.spec.error(&error.suggest(&input.name, names.iter().map(String::as_str), help)));
                }
            };
            let field = emit::identifier(&input.name, self.spec.span(argument.span));
            Ok(Argument { field, value, is_live: input.kind == InputKind::Signal })
        };
        Ok(EventUse {
            name: event.name.clone(),
            span: self.spec.span(event.span),
            arguments: event.arguments.iter().map(argument).collect::<syn::Result<_>>()?,
            refusable: Some(event.controllable && self.plan.mechanism.is_some()),
        })
    }
}

/// The property's tokens, which end with its braces, and the field given after them.
fn split_options(arguments: TokenStream, owner: Owner, errors: &mut Vec<Error>) -> (SpecText, Option<Expr>) {
    let mut tokens: Vec<_> = arguments.into_iter().collect();
    let body = tokens
        .iter()
        .position(|token| matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace));
    let options = TokenStream::from_iter(tokens.split_off(body.map_or(tokens.len(), |body| body + 1)));
    let place = |input: ParseStream| {
        if input.is_empty() || input.parse::<Token![,]>().map(|_| input.is_empty())? {
            return Ok(None);
        }
        let name: Ident = input.parse()?;
        if name != "at" {
            return Err(Error::new(
                name.span(),
                format!("unknown option `{name}`\nhelp: the one option is `at = self.field`"),
            ));
        } else if owner != Owner::Impl {
            return Err(Error::new(
                name.span(),
                "`at` names a field, but on a function or a module the state is a static",
            ));
        }
        input.parse::<Token![=]>()?;
        let place = input.parse()?;
        input.parse::<Option<Token![,]>>().map(|_| Some(place))
    };
    let place = place.parse2(options).map_err(|error| errors.push(error)).ok().flatten();
    (SpecText::new(tokens.into_iter().collect()), place)
}

pub fn check_outcome(outcome: Outcome, span: Span, event: &EventUse, function: &Function) -> syn::Result<()> {
    if outcome == Outcome::Cancel && function.signature.asyncness.is_none() {
        let help = "help: `cancel` is a future that is dropped early, so it needs an `async fn`";
        return Err(Error::new(span, format!("`{}` cannot be cancelled\n{help}", function.name())));
    }
    match event.result().filter(|_| !outcome.is_return()) {
        Some(result) => Err(Error::new(result.span(), "there is no `ret` when a call panics or is cancelled")),
        None => Ok(()),
    }
}

pub fn not_const(span: Span, reason: &str) -> Error {
    Error::new(span, format!("a `const fn` cannot take this step: {reason}\nhelp: remove `const`"))
}
