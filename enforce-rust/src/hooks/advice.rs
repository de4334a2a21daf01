//! The code that takes each hook's steps, at a function's entry and at its exits.

use super::values::{Timing, Values};
use super::{Access, EventUse, Hook, Outcome};
use crate::emit::variant_name;
use crate::item::{Function, Receiver};
use crate::weave::{self, Advice, local, local_at, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

pub fn advice(function: &Function, hooks: &[Hook]) -> Advice {
    let (place, caller) =
        (local("place"), quote_spanned!(function.signature.ident.span()=> ::core::panic::Location::caller()));
    let mut advice = Advice { entry: quote!(let #place = #caller;), ..Advice::default() };
    let mut arguments = hooks.iter().flat_map(Hook::events).flat_map(|event| &event.arguments);
    let lends_self = arguments.any(|argument| argument.may_be_text && argument.reads_self(function));

    let mut entries = Vec::new();
    for (number, hook) in hooks.iter().enumerate() {
        let mut site = Site { function, hook, number, values: Values::new(function, number), advice: &mut advice };
        let entry = site.weave(lends_self);
        let Values { at_entry, read_at_exit, .. } = site.values;
        advice.entry.extend(at_entry);
        advice.read_at_exit.extend(read_at_exit);
        // A property's second step can only be judged after its first.
        let is_first = !hooks[..number].iter().any(|earlier| earlier.is_for(&hook.property));
        entries.extend(entry.map(|entry| Entry { probe: entry.probe.filter(|_| is_first), ..entry }));
    }
    if !entries.is_empty() {
        // All events are computed first, since they may read what the steps borrow. With several properties, none
        // takes the call's step until every enforcer has agreed.
        let (events, names) = (entries.iter().map(|entry| &entry.events), entries.iter().map(|entry| &entry.pattern));
        let probes = entries.iter().filter(|_| entries.len() > 1).map(|entry| &entry.probe);
        let enters = entries.iter().map(|entry| &entry.enter);
        advice.entry.extend(quote!(match (#(#events,)*) { (#(#names,)*) => { #(#probes)* #(#enters)* } };));
    }
    advice
}

/// What one hook does before the body.
struct Entry {
    events: TokenStream,
    pattern: TokenStream,
    probe: Option<TokenStream>,
    enter: TokenStream,
}

/// Builds the advice of one hook.
struct Site<'a> {
    function: &'a Function,
    hook: &'a Hook,
    number: usize,
    values: Values<'a>,
    advice: &'a mut Advice,
}

impl Site<'_> {
    /// `lends_self` says that some event may borrow text from `self`, so that no field can be borrowed mutably.
    fn weave(&mut self, lends_self: bool) -> Option<Entry> {
        let (hook, is_unique) = (self.hook, self.function.receiver() == Receiver::Unique && !lends_self);
        let target = match &hook.access {
            Access::Constructed(field) => {
                self.construct(&self.borrow(field, false));
                return None;
            }
            Access::Field { place, .. } if hook.needs_handle(self.function) => {
                let monitor = self.borrow(place, false);
                self.keep(quote!(#monitor.handle()))
            }
            Access::Field { place, unique } => self.borrow(place, *unique && is_unique),
            Access::Static => {
                let property = &hook.property;
                match hook.outcomes.is_empty() {
                    true => quote!(::enforce::runtime::woven::Current::<#property>(::core::marker::PhantomData)),
                    false => self.keep(quote!(::enforce::runtime::woven::Static::<#property>::current())),
                }
            }
        };
        self.aborts(&target);
        self.returns(&target);
        self.entry(&target)
    }

    /// Borrows the field. Its type is spelt out, so that a wrong one gives a plain error.
    fn borrow(&self, field: &TokenStream, is_unique: bool) -> TokenStream {
        let span = field.clone().into_iter().last().map_or_else(Span::call_site, |last| last.span());
        let (monitor, property) = (local("monitor"), &self.hook.property);
        let borrow = if is_unique { quote_spanned!(span=> &mut) } else { quote_spanned!(span=> &) };
        let ty = quote_spanned!(span=> #borrow ::enforce::Monitor<#property>);
        quote!({ let #monitor: #ty = #borrow #field; #monitor })
    }

    /// Keeps a way to the state from the entry to the exits.
    fn keep(&mut self, monitor: TokenStream) -> TokenStream {
        let kept = local(&format!("monitor_{}", self.number));
        self.advice.entry.extend(quote!(let #kept = #monitor;));
        quote!(&#kept)
    }

    fn entry(&mut self, target: &TokenStream) -> Option<Entry> {
        let (hook, runtime, place) = (self.hook, runtime(), local("place"));
        let can_be_weighed = |event: &&EventUse| event.refusable != Some(false) && event.result().is_none();
        let weighed: Vec<_> = hook.outcomes.iter().map(|(_, event)| event).filter(can_be_weighed).collect();
        let outcomes: Vec<_> = weighed.iter().map(|event| self.event(event, Timing::Kept)).collect();
        let call = match &hook.call {
            Some(call) => {
                let event = self.event(call, Timing::Call);
                quote!(::core::option::Option::Some(#event))
            }
            None if outcomes.is_empty() => return None,
            None => quote!(::core::option::Option::None),
        };

        let refusal = local_at("refusal", self.function.signature.ident.span());
        let error = quote_spanned!(refusal.span()=> ::enforce::runtime::woven::Fallback::fallback(#refusal));
        let fallback = hook.events().find_map(|event| event.fallback.as_ref()).unwrap_or(&error);
        let leave = weave::leave_with(self.function, fallback);
        let refused = quote!(let _ = #refusal; #leave);
        let tag = self.tag(hook.call.iter().chain(weighed));
        let [call_name, outcomes_name] = ["call", "outcomes"].map(|name| local(&format!("{name}_{}", self.number)));
        let arguments = quote!(#target, #tag, #call_name, #outcomes_name, #place);
        let [probe, enter] = [quote!(probe), quote!(enter)].map(
            |action| quote!(if let ::core::result::Result::Err(#refusal) = #runtime::#action(#arguments) { #refused }),
        );
        Some(Entry {
            events: quote!((#call, [#(#outcomes),*])),
            pattern: quote!((#call_name, #outcomes_name)),
            probe: Some(probe),
            enter,
        })
    }

    fn aborts(&mut self, target: &TokenStream) {
        let (runtime, abort, place) = (runtime(), weave::abort(), local("place"));
        for (outcome, event) in self.hook.outcomes.iter().filter(|(outcome, _)| !outcome.is_return()) {
            let cause = if *outcome == Outcome::Panic { quote!(Panic) } else { quote!(Cancel) };
            let event = self.event(event, Timing::Kept);
            let step = quote!(if #abort == #runtime::Abort::#cause { #runtime::observe(#target, #event, #place); });
            self.advice.on_abort.extend(step);
        }
    }

    /// A return is one step, of its most specific outcome.
    fn returns(&mut self, target: &TokenStream) {
        let (hook, result, ty) = (self.hook, weave::result(), weave::return_type(self.function));
        let event_of = |wanted| hook.outcomes.iter().find(|(outcome, _)| *outcome == wanted).map(|(_, event)| event);
        let [ok, err, done] = [Outcome::Ok, Outcome::Err, Outcome::Done].map(event_of);
        let mut step = |event: Option<&EventUse>| match event.or(done) {
            Some(event) => {
                let is_refused = self.return_step(event, target);
                self.returned_value(&[event], &is_refused)
            }
            None => quote!({ #result }),
        };
        let value = match ok.or(err) {
            Some(fallible) => {
                let (marked, on_ok, on_err) = (local_at("result", fallible.span), step(ok), step(err));
                let succeeded =
                    quote_spanned!(marked.span()=> ::enforce::runtime::woven::Fallible::succeeded(&#marked));
                quote!(if #succeeded #on_ok else #on_err)
            }
            None if done.is_some() => step(done),
            None => return,
        };
        self.advice.on_return.extend(quote!(let #result: #ty = #value;));
    }

    /// A constructor's events are steps of the value that it makes, taken when there is one.
    fn construct(&mut self, target: &TokenStream) {
        let (hook, result, ty) = (self.hook, weave::result(), weave::return_type(self.function));
        let returned = hook.outcomes.iter().min_by_key(|(outcome, _)| *outcome).map(|(_, event)| event);
        let events: Vec<_> = hook.call.iter().chain(returned).collect();
        let (this, span) = (self.function.self_alias(), self.function.signature.ident.span());
        let mut value = result_name(&events);
        value.set_span(value.span().located_at(span));
        let made = quote_spanned!(value.span()=> ::enforce::runtime::woven::Constructed::<Self>::made(&#value));
        let steps: Vec<_> = events.iter().map(|event| self.return_step(event, target)).collect();
        let is_refused = quote!(match #made { ::core::option::Option::Some(#this) => #(#steps)||*, _ => false });
        let value = self.returned_value(&events, &is_refused);
        self.advice.on_return.extend(quote!(let #result: #ty = #value;));
    }

    /// An expression that takes a return's step, and says whether it was refused. Without a fallback it cannot be.
    fn return_step(&mut self, event: &EventUse, target: &TokenStream) -> TokenStream {
        let (runtime, place, step) = (runtime(), local("place"), local("step"));
        let (built, tag) = (self.event(event, Timing::Return), self.tag([event].into_iter()));
        let take = match event.fallback {
            Some(_) => quote!(#runtime::enter(#target, #tag, ::core::option::Option::Some(#step), [], #place).is_err()),
            None => quote!({ #runtime::observe(#target, #step, #place); false }),
        };
        quote!((match #built { #step => #take }))
    }

    /// A block that evaluates `is_refused`, and yields the result or the events' fallback.
    fn returned_value(&mut self, events: &[&EventUse], is_refused: &TokenStream) -> TokenStream {
        let (result, value, refused) = (weave::result(), result_name(events), local("refused"));
        let Some(fallback) = events.iter().find_map(|event| event.fallback.as_ref()) else {
            return quote!({ let #value = #result; let _ = #is_refused; #value });
        };
        self.advice.read_at_exit.extend(fallback.clone());
        let fallback = weave::as_result(self.function, fallback);
        quote!({ let #value = #result; let #refused = #is_refused; if #refused { #fallback } else { #value } })
    }

    fn event(&mut self, event: &EventUse, timing: Timing) -> TokenStream {
        self.values.event(&self.hook.property, event, timing)
    }

    fn tag<'e>(&self, events: impl Iterator<Item = &'e EventUse>) -> TokenStream {
        let (runtime, property) = (runtime(), &self.hook.property);
        let refusable = events.map(|event| {
            let name = variant_name(&event.name);
            event.refusable.map_or_else(|| quote!(#runtime::is_refusable::<#property>(#name)), |known| quote!(#known))
        });
        quote!(#runtime::Tag::<#property, { #(#refusable)||* }>::NEW)
    }
}

/// The user's own `ret`, so that their expressions can see it, or else our name for the result.
fn result_name(events: &[&EventUse]) -> Ident {
    events.iter().find_map(|event| event.result()).unwrap_or_else(weave::result)
}
