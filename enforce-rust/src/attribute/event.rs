//! `#[event(Durable::sync(fd), on = ok, otherwise = None)]`.

use crate::hooks::{Access, Argument, EventUse, Hook, Outcome};
use crate::item::Function;
use enforce_compiler::plan::OUTCOMES;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, Path, Token};

pub struct EventAttribute {
    property: Path,
    event: EventUse,
    outcome: Option<(Outcome, Span)>,
    fallback: Option<TokenStream>,
}

impl Parse for EventAttribute {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let usage = "expected a property and one of its events, as in `#[event(Durable::sync(fd), on = ok)]`";
        let path = input.call(Path::parse_mod_style).map_err(|error| Error::new(error.span(), usage))?;
        let mut segments = Vec::from_iter(path.segments.iter().cloned());
        let Some(name) = segments.pop().filter(|_| !segments.is_empty()).map(|last| last.ident) else {
            return Err(Error::new_spanned(path, usage));
        };
        let mut event =
            EventUse { name: name.unraw().to_string(), span: name.span(), arguments: Vec::new(), refusable: None };
        if input.parse::<Option<Token![.]>>()?.is_some() {
            event.name = format!("{}.{}", event.name, input.parse::<Ident>()?.unraw());
        }
        if input.peek(syn::token::Paren) {
            let content;
            syn::parenthesized!(content in input);
            event.arguments = content.parse_terminated(argument, Token![,])?.into_iter().collect();
        }
        let property = Path { leading_colon: path.leading_colon, segments: segments.into_iter().collect() };
        let mut attribute = EventAttribute { property, event, outcome: None, fallback: None };
        while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
            attribute.option(input)?;
        }
        Ok(attribute)
    }
}

fn argument(input: ParseStream) -> syn::Result<Argument> {
    let usage = "expected a parameter's name, or `name = expression`";
    let field = input.call(Ident::parse_any).map_err(|error| Error::new(error.span(), usage))?;
    let value = match input.parse::<Option<Token![=]>>()? {
        Some(_) => input.parse::<Expr>()?.into_token_stream(),
        None if input.is_empty() || input.peek(Token![,]) => field.to_token_stream(),
        None => return Err(Error::new(field.span(), usage)),
    };
    Ok(Argument { field: crate::emit::identifier(&field.unraw().to_string(), field.span()), value, is_live: false })
}

impl EventAttribute {
    fn option(&mut self, input: ParseStream) -> syn::Result<()> {
        let name: Ident = input.parse()?;
        if name != "on" && name != "otherwise" {
            return Err(Error::new(
                name.span(),
                format!("unknown option `{name}`\nhelp: the options are `on` and `otherwise`"),
            ));
        }
        input.parse::<Token![=]>()?;
        let repeated = if name == "on" {
            let word: Ident = input.parse()?;
            let outcome = Outcome::named(&word.to_string()).ok_or_else(|| {
                let help = format!("the outcomes are `{}`; without `on`, the event is the call", OUTCOMES.join("`, `"));
                Error::new(word.span(), format!("unknown outcome `{word}`\nhelp: {help}"))
            })?;
            self.outcome.replace((outcome, word.span())).is_some()
        } else {
            self.fallback.replace(input.parse::<Expr>()?.into_token_stream()).is_some()
        };
        if repeated { Err(Error::new(name.span(), format!("`{name}` is given twice"))) } else { Ok(()) }
    }

    /// Adds the event to `hooks`. A call and its outcomes share a hook, so that an enforcer weighs them together.
    pub fn add_to(self, hooks: &mut Vec<Hook>, function: &Function) -> syn::Result<()> {
        if let Some(keyword) = function.signature.constness {
            return Err(super::property::not_const(keyword.span, "a named property's state is a static"));
        }
        let property = self.property.into_token_stream();
        let has_room = |hook: &Hook| match self.outcome {
            None => hook.call.is_none(),
            Some((new, _)) => !hook.outcomes.iter().any(|&(old, _)| overlap(old, new)),
        };
        let place = hooks
            .iter()
            .rposition(|hook| hook.property.to_string() == property.to_string())
            .filter(|&last| has_room(&hooks[last]));
        let place = place.unwrap_or_else(|| {
            hooks.push(Hook { property, access: Access::Static, call: None, outcomes: Vec::new(), fallback: None });
            hooks.len() - 1
        });
        let hook = &mut hooks[place];
        hook.fallback = self.fallback.or(hook.fallback.take());
        match self.outcome {
            None => hook.call = Some(self.event),
            Some((outcome, span)) => {
                super::property::check_outcome(outcome, span, &self.event, function)?;
                hook.outcomes.push((outcome, self.event));
            }
        }
        Ok(())
    }
}

/// Whether one exit can be both outcomes.
fn overlap(one: Outcome, other: Outcome) -> bool {
    one == other || one.max(other) == Outcome::Done
}
