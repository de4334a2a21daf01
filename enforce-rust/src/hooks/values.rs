//! Builds events from the user's expressions, and decides when each is evaluated.
//!
//! An outcome has its values from the call's entry, since the body may move or change what they read. Only an
//! expression that reads `ret`, and a signal that reads a `self` which is still there, wait for the return.

use super::{Argument, EventUse};
use crate::emit::{identifier, variant_name};
use crate::item::{Function, Receiver};
use crate::weave::{local, local_at};
use crate::words::root_of_place;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

/// When an event is built.
#[derive(Clone, Copy)]
pub enum Timing {
    /// At entry, for the call. It shares what was kept for the outcomes, so it is built after them.
    Call,
    /// At any time, from values kept at entry.
    Kept,
    /// When the body has returned.
    Return,
}

/// The values of one hook's events.
pub struct Values<'a> {
    function: &'a Function,
    hook_number: usize,
    /// Each argument that was kept, as text, and the expression that reads it back.
    kept: Vec<(String, TokenStream)>,
    /// The statements that keep them.
    pub at_entry: TokenStream,
    /// The user's expressions that wait for the return.
    pub read_at_exit: TokenStream,
}

impl<'a> Values<'a> {
    pub fn new(function: &'a Function, hook_number: usize) -> Self {
        Values { function, hook_number, kept: Vec::new(), at_entry: quote!(), read_at_exit: quote!() }
    }

    pub fn event(&mut self, property: &TokenStream, event: &EventUse, timing: Timing) -> TokenStream {
        let variant = Ident::new(&variant_name(&event.name), event.span);
        if !event.is_declared() {
            // For a misspelt constructor rustc offers the nearest name, which it does not for the variant.
            let constructor = identifier(&event.name.replace('.', "_"), event.span);
            self.at_entry.extend(quote!(_ = ::enforce::runtime::woven::Named::<#property>::#constructor;));
        }
        let fields = event.arguments.iter().map(|argument| &argument.field);
        let values = event.arguments.iter().map(|argument| match timing {
            Timing::Call => self.find_kept(argument).unwrap_or_else(|| read(argument)),
            Timing::Return if self.waits_for_return(argument) => {
                self.read_at_exit.extend(argument.value.clone());
                read(argument)
            }
            Timing::Kept | Timing::Return => self.find_kept(argument).unwrap_or_else(|| self.keep(argument)),
        });
        quote_spanned!(ours_at(event.span)=> (::enforce::Event::<#property>::#variant { #(#fields: #values),* }))
    }

    fn waits_for_return(&self, argument: &Argument) -> bool {
        let is_live = argument.is_live || self.function.receiver() == Receiver::None;
        argument.result().is_some() || is_live && argument.reads_self(self.function) && self.function.keeps_self()
    }

    fn find_kept(&self, argument: &Argument) -> Option<TokenStream> {
        let text = as_text(argument);
        self.kept.iter().find(|(other, _)| *other == text).map(|(_, read_back)| read_back.clone())
    }

    /// Evaluates the argument at entry. Only what the body could change is copied.
    fn keep(&mut self, argument: &Argument) -> TokenStream {
        let (value, span) = (&argument.value, ours_at(argument.field.span()));
        if syn::parse2::<syn::Lit>(value.clone()).is_ok() {
            return read(argument);
        }
        let name = local_at(&format!("kept_{}_{}", self.hook_number, self.kept.len()), span);
        let woven = quote_spanned!(span=> ::enforce::runtime::woven);
        let (kept, read_back) = match root_of_place(value.clone()).filter(|root| self.is_shared(root)) {
            Some(root) if root == value.to_string() => (value.clone(), quote_spanned!(span=> Field::field(#name))),
            Some(_) => (quote!(&#value), quote_spanned!(span=> Field::field(#name))),
            None => (quote_spanned!(span=> #woven::Hold::hold(&(#value))), quote_spanned!(span=> Lent::lent(&#name))),
        };
        let read_back = quote_spanned!(span=> #woven::#read_back);
        self.at_entry.extend(quote!(let #name = #kept;));
        self.kept.push((as_text(argument), read_back.clone()));
        read_back
    }

    /// Whether `name` is a `&` parameter, so that what it leads to outlasts the body unchanged.
    fn is_shared(&self, name: &Ident) -> bool {
        name == "self" && self.function.receiver() == Receiver::Shared
            || self.function.parameters().iter().any(|(parameter, is_shared)| *is_shared && parameter == name)
    }
}

/// Evaluates the argument in place. Text is borrowed. Anything else has a statement of its own, which ends temporaries
/// such as a lock's guard before the next expression runs.
fn read(argument: &Argument) -> TokenStream {
    let (value, span, copy) = (&argument.value, ours_at(argument.field.span()), local("copy"));
    let field = quote_spanned!(span=> ::enforce::runtime::woven::Field::field(&(#value)));
    if argument.may_be_text { field } else { quote!({ let #copy = #field; #copy }) }
}

fn as_text(argument: &Argument) -> String {
    format!("{} = {}", argument.field, argument.value)
}

/// A span that errors show in the user's code, and that lints know to be a macro's.
fn ours_at(span: Span) -> Span {
    Span::call_site().located_at(span)
}
