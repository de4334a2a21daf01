//! What properties need from one function, and the advice that gives it to them.

use crate::emit::variant_name;
use crate::item::{Function, Receiver, find_word};
use crate::weave::{self, Advice, local, runtime};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// One property's interest in one function.
pub struct Hook {
    /// The property's type.
    pub property: TokenStream,
    pub access: Access,
    pub call: Option<EventUse>,
    pub outcomes: Vec<(Outcome, EventUse)>,
    /// What a refused call returns.
    pub fallback: Option<TokenStream>,
}

/// How the function reaches the property's state.
pub enum Access {
    Static,
    /// A field of `self`. `unique` says that the field can be borrowed mutably where `self` can.
    Field {
        place: TokenStream,
        unique: bool,
    },
    /// A field of the value that a constructor returns.
    Constructed(TokenStream),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Ok,
    Err,
    Done,
    Panic,
    Cancel,
}

pub struct EventUse {
    pub name: String,
    pub span: Span,
    pub arguments: Vec<Argument>,
    /// Whether the event can be refused, if the macro can see that.
    pub refusable: Option<bool>,
}

pub struct Argument {
    pub field: Ident,
    pub value: TokenStream,
    /// Whether a return reads it afresh, as it does a signal. Otherwise an outcome has its value at entry.
    pub is_live: bool,
}

impl Outcome {
    pub fn named(name: &str) -> Option<Outcome> {
        let place = enforce_compiler::plan::OUTCOMES.iter().position(|outcome| *outcome == name)?;
        Some([Outcome::Ok, Outcome::Err, Outcome::Done, Outcome::Panic, Outcome::Cancel][place])
    }

    pub fn is_return(self) -> bool {
        self <= Outcome::Done
    }
}

impl Argument {
    /// The `ret` in the value, if it reads the result.
    pub fn result(&self) -> Option<Ident> {
        find_word(self.value.clone(), &|word| word == "ret")
    }
}

impl EventUse {
    pub fn result(&self) -> Option<Ident> {
        self.arguments.iter().find_map(Argument::result)
    }
}

impl Hook {
    /// Whether `self` may be gone, borrowed or unwinding at an exit that this hook watches.
    pub fn needs_handle(&self, function: &Function) -> bool {
        let aborts = self.outcomes.iter().any(|(outcome, _)| !outcome.is_return());
        matches!(self.access, Access::Field { .. })
            && !self.outcomes.is_empty()
            && function.receiver() != Receiver::Shared
            && (aborts || !function.keeps_self())
    }
}

pub fn advice(function: &Function, hooks: &[Hook]) -> Advice {
    let place = quote_spanned!(function.signature.ident.span()=> ::core::panic::Location::caller());
    let (mut advice, place_name) = (Advice::default(), local("place"));
    advice.entry = quote!(let #place_name = #place;);
    let mut entries = Vec::new();
    for (number, hook) in hooks.iter().enumerate() {
        let mut site = Site { function, hook, number, held: Vec::new(), advice: &mut advice };
        entries.extend(site.weave());
    }
    // All events are computed first, since they may read what the steps borrow. With several properties, none takes
    // the call's step until every enforcer has agreed.
    let (values, names) = (entries.iter().map(|entry| &entry.events), entries.iter().map(|entry| &entry.pattern));
    let probes = entries.iter().filter(|_| entries.len() > 1).map(|entry| &entry.probe);
    let enters = entries.iter().map(|entry| &entry.enter);
    advice.entry.extend(
        (!entries.is_empty()).then(|| quote!(match (#(#values,)*) { (#(#names,)*) => { #(#probes)* #(#enters)* } };)),
    );
    advice
}

struct Entry {
    events: TokenStream,
    pattern: TokenStream,
    probe: TokenStream,
    enter: TokenStream,
}

/// Builds the advice of one hook.
struct Site<'a> {
    function: &'a Function,
    hook: &'a Hook,
    number: usize,
    /// The expressions that were evaluated at entry and kept, with their locals.
    held: Vec<(String, Ident)>,
    advice: &'a mut Advice,
}

impl Site<'_> {
    fn weave(&mut self) -> Option<Entry> {
        if let Access::Constructed(field) = &self.hook.access {
            self.construct(field);
            return None;
        }
        let (entry_target, exit_target) = self.targets();
        let (hook, runtime, place) = (self.hook, runtime(), local("place"));
        let checked = hook.outcomes.iter().map(|(_, event)| event);
        let checked: Vec<_> =
            checked.filter(|event| event.refusable != Some(false) && event.result().is_none()).collect();
        let outcomes: Vec<_> = checked.iter().map(|event| self.event(event, Site::hold)).collect();
        self.exits(&exit_target);
        let call = match &hook.call {
            Some(call) => {
                let event = self
                    .event(call, |site, argument| site.held_local(argument).unwrap_or_else(|| argument.value.clone()));
                quote!(::core::option::Option::Some(#event))
            }
            None if outcomes.is_empty() => return None,
            None => quote!(::core::option::Option::None),
        };

        let tag = self.tag(hook.call.iter().chain(checked));
        let [call_name, outcomes_name] = ["call", "outcomes"].map(|name| local(&format!("{name}_{}", self.number)));
        let (refusal, span) = (local("refusal"), self.function.signature.ident.span());
        let refused = match &hook.fallback {
            Some(fallback) => quote!(let _ = #refusal; return #fallback;),
            None => {
                let mut marked = refusal.clone();
                marked.set_span(refusal.span().located_at(span));
                quote_spanned!(marked.span()=> return ::enforce::runtime::woven::Fallback::fallback(#marked);)
            }
        };
        let [probe, enter] = [quote!(probe), quote!(enter)].map(|action| {
            quote! {
                if let ::core::result::Result::Err(#refusal) = #runtime::#action(#entry_target, #tag, #call_name, #outcomes_name, #place) {
                    #refused
                }
            }
        });
        Some(Entry {
            events: quote!((#call, [#(#outcomes),*])),
            pattern: quote!((#call_name, #outcomes_name)),
            probe,
            enter,
        })
    }

    /// Expressions that reach the state at entry and at an exit.
    fn targets(&mut self) -> (TokenStream, TokenStream) {
        let (Site { function, hook, .. }, runtime) = (&*self, runtime());
        let (kept, property) = (local(&format!("monitor_{}", self.number)), &hook.property);
        let keep = match &hook.access {
            Access::Field { place, .. } if hook.needs_handle(function) => quote!(#place.handle()),
            Access::Field { place, unique: true } if function.receiver() == Receiver::Unique => {
                return (quote!(&mut #place), quote!(&mut #place));
            }
            Access::Field { place, .. } => return (quote!(&#place), quote!(&#place)),
            _ if hook.outcomes.is_empty() => return (quote!(&#runtime::Static::<#property>::current()), quote!()),
            _ => quote!(#runtime::Static::<#property>::current()),
        };
        self.advice.entry.extend(quote!(let #kept = #keep;));
        (quote!(&#kept), quote!(&#kept))
    }

    fn exits(&mut self, target: &TokenStream) {
        let (runtime, result, abort, place) = (runtime(), weave::result(), weave::abort(), local("place"));
        let (hook, succeeded) = (self.hook, local("succeeded"));
        let mut returns = quote!({ #result });
        let mut outcomes: Vec<_> = hook.outcomes.iter().collect();
        // A return is one step, of its most specific outcome, so `done` goes last.
        outcomes.sort_by_key(|(outcome, _)| std::cmp::Reverse(*outcome));
        for (outcome, event) in outcomes {
            if !outcome.is_return() {
                let (event, cause) = (
                    self.event(event, Site::hold),
                    if *outcome == Outcome::Panic { quote!(Panic) } else { quote!(Cancel) },
                );
                self.advice.on_abort.extend(
                    quote!(if #abort == #runtime::Abort::#cause { #runtime::observe(#target, #event, #place); }),
                );
                continue;
            }
            let step = self.return_step(event, target);
            returns = match outcome {
                Outcome::Ok => quote!({ if #succeeded #step else #returns }),
                Outcome::Err => quote!({ if !#succeeded #step else #returns }),
                _ => step,
            };
        }
        if let Some((_, fallible)) = hook.outcomes.iter().find(|(outcome, _)| *outcome < Outcome::Done) {
            let mut marked = result.clone();
            marked.set_span(result.span().located_at(fallible.span));
            let test = quote_spanned!(marked.span()=> ::enforce::runtime::woven::Fallible::succeeded(&#marked));
            self.advice.on_return.extend(quote!(let #succeeded = #test;));
        }
        if hook.outcomes.iter().any(|(outcome, _)| outcome.is_return()) {
            let ty = weave::return_type(self.function);
            self.advice.on_return.extend(quote!(let #result: #ty = #returns;));
        }
    }

    /// A block that takes a return's step and yields the function's value.
    fn return_step(&mut self, event: &EventUse, target: &TokenStream) -> TokenStream {
        let (runtime, result, place, step) = (runtime(), weave::result(), local("place"), local("step"));
        let (value, built) = (event.result().unwrap_or_else(weave::result), self.event(event, Site::at_return));
        let take = match &self.hook.fallback {
            None => quote!(match #built { #step => #runtime::observe(#target, #step, #place) }; #value),
            Some(fallback) => {
                let (tag, refused) = (self.tag([event].into_iter()), local("refused"));
                quote! {
                    let #refused = match #built {
                        #step => #runtime::enter(#target, #tag, ::core::option::Option::Some(#step), [], #place).is_err(),
                    };
                    if #refused { #fallback } else { #value }
                }
            }
        };
        quote!({ let #value = #result; #take })
    }

    /// A constructor's events are steps of the value that it makes, taken when there is one.
    fn construct(&mut self, field: &TokenStream) {
        let (hook, runtime, result, place, made) =
            (self.hook, runtime(), weave::result(), local("place"), local("made"));
        let returned = hook.outcomes.iter().min_by_key(|(outcome, _)| *outcome).map(|(_, event)| event);
        let value = returned.and_then(EventUse::result).unwrap_or_else(weave::result);
        let events: Vec<_> = hook.call.iter().chain(returned).map(|event| self.event(event, Site::at_return)).collect();
        let find =
            quote_spanned!(self.function.signature.ident.span()=> ::enforce::runtime::woven::Constructed::<Self>::made);
        let this = self.function.self_alias();
        self.advice.on_return.extend(quote! {
            let #value = #result;
            if let ::core::option::Option::Some(#made) = #find(&#value) {
                let #this = #made;
                #(#runtime::observe(&#field, #events, #place);)*
            }
            let #result = #value;
        });
    }

    fn tag<'e>(&self, events: impl Iterator<Item = &'e EventUse>) -> TokenStream {
        let (runtime, property) = (runtime(), &self.hook.property);
        let refusable = events.map(|event| {
            let name = variant_name(&event.name);
            event.refusable.map_or_else(|| quote!(#runtime::is_refusable::<#property>(#name)), |known| quote!(#known))
        });
        quote!(#runtime::Tag::<#property, { #(#refusable)||* }>::NEW)
    }

    fn event(&mut self, event: &EventUse, mut value: impl FnMut(&mut Self, &Argument) -> TokenStream) -> TokenStream {
        let (property, variant) = (&self.hook.property, Ident::new(&variant_name(&event.name), event.span));
        let fields = event.arguments.iter().map(|argument| {
            let (field, value) = (&argument.field, value(self, argument));
            let span = Span::call_site().located_at(argument.field.span());
            quote_spanned!(span=> #field: ::enforce::runtime::woven::Field::field(&(#value)))
        });
        quote_spanned!(Span::call_site().located_at(event.span)=> (::enforce::Event::<#property>::#variant { #(#fields),* }))
    }

    fn at_return(&mut self, argument: &Argument) -> TokenStream {
        let reads_self = find_word(argument.value.clone(), &|word| *word == self.function.self_alias()).is_some();
        let is_live = argument.is_live || self.function.receiver() == Receiver::None;
        if argument.result().is_some() || is_live && reads_self && self.function.keeps_self() {
            self.advice.read_at_exit.extend(argument.value.clone());
            return argument.value.clone();
        }
        self.hold(argument)
    }

    fn held_local(&self, argument: &Argument) -> Option<TokenStream> {
        let text = argument.value.to_string();
        self.held.iter().find(|(other, _)| *other == text).map(|(_, name)| name.to_token_stream())
    }

    /// Evaluates the argument at entry, and keeps it. Only text that the body could change is copied.
    fn hold(&mut self, argument: &Argument) -> TokenStream {
        let (value, text) = (&argument.value, argument.value.to_string());
        if let Some(name) = self.held_local(argument) {
            return name;
        } else if syn::parse2::<syn::Lit>(value.clone()).is_ok() {
            return value.clone();
        }
        let name = local(&format!("held_{}_{}", self.number, self.held.len()));
        let is_shared = self.function.parameters().iter().any(|(parameter, shared)| *shared && *parameter == text);
        let span = Span::call_site().located_at(argument.field.span());
        let kept = if is_shared {
            value.clone()
        } else {
            quote_spanned!(span=> ::enforce::runtime::woven::Hold::hold(&(#value)))
        };
        self.advice.entry.extend(quote!(let #name = #kept;));
        self.held.push((text, name.clone()));
        name.into_token_stream()
    }
}
