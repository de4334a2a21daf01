//! The enum of a property's events, and a constructor for each.

use super::{Emitter, identifier, index, names, term, variant_name};
use enforce_compiler::collections::Gather;
use enforce_compiler::plan::{Event, Input, Type};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

impl Emitter<'_> {
    pub(super) fn borrows(&self) -> bool {
        let carried = |input: usize| self.plan.events.iter().any(|event| event.has(input));
        self.plan
            .inputs
            .iter()
            .enumerate()
            .any(|(number, input)| matches!(input.ty, Type::Text | Type::Id) && carried(number))
    }

    pub(super) fn event_type(&self, lifetime: TokenStream) -> TokenStream {
        let name = &self.event;
        if self.borrows() { quote!(#name<#lifetime>) } else { quote!(#name) }
    }

    pub(super) fn variant(&self, event: &Event) -> TokenStream {
        let (name, variant) = (&self.event, format_ident!("{}", variant_name(&event.name)));
        quote!(#name::#variant)
    }

    fn inputs<'s>(&'s self, event: &'s Event) -> impl Iterator<Item = &'s Input> + Clone {
        event.arguments.iter().map(|argument| &self.plan.inputs[argument.input])
    }

    /// A pattern that binds what the event carries to the names that terms use.
    pub(super) fn pattern(&self, event: &Event) -> TokenStream {
        let (variant, fields) = (self.variant(event), self.inputs(event).map(field));
        let locals = self.inputs(event).map(term::input_name);
        quote!(#variant { #(#fields: #locals),* })
    }

    pub(super) fn event_enum(&self) -> TokenStream {
        let (name, declared) = (&self.name, self.event_type(quote!('a)));
        let lifetime = self.borrows().then(|| quote!(<'a>));
        let (mut variants, mut constructors) = (Vec::new(), Vec::new());
        for event in &self.plan.events {
            let method = names::method_name(&event.name);
            let docs = names::docs(&event.doc, &format!("The event `{method}`."));
            let (variant, path) = (format_ident!("{}", variant_name(&event.name)), self.variant(event));
            let (method, fields) =
                (identifier(&method, Span::call_site()), self.inputs(event).map(field).gather::<Vec<_>>());
            let types: Vec<_> = self.inputs(event).map(|input| term::borrowed_type(input.ty, quote!('a))).gather();
            let locals: Vec<_> = self.inputs(event).map(term::input_name).gather();
            variants.push(quote!(#variant { #(#fields: #types),* }));
            constructors.push(quote! {
                #docs
                #[inline]
                pub const fn #method #lifetime(#(#locals: #types),*) -> #declared {
                    #path { #(#fields: #locals),* }
                }
            });
        }
        quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug)]
            pub enum #declared { #(#variants),* }

            impl #name { #(#constructors)* }
        }
    }

    /// Statements that bind `number` to the event's position and a local to each input. What the event lacks is a
    /// zero that no machine tests.
    pub(super) fn unpack_event(&self) -> TokenStream {
        let locals = self.plan.inputs.iter().enumerate().map(|(place, input)| {
            let (name, zero) = (term::input_name(input), term::literal(input.ty, &input.ty.zero()));
            if self.plan.events.iter().all(|event| event.has(place)) {
                quote!(let #name;)
            } else {
                quote!(let mut #name = #zero;)
            }
        });
        let arms = self.plan.events.iter().enumerate().map(|(number, event)| {
            let (variant, fields, number) = (self.variant(event), self.inputs(event).map(field), index(number));
            let carried: Vec<_> = self.inputs(event).map(|input| format_ident!("carried_{}", input.name)).gather();
            let locals = self.inputs(event).map(term::input_name);
            quote!(#variant { #(#fields: #carried),* } => { #(#locals = #carried;)* #number })
        });
        quote!(#(#locals)* let number: usize = match event { #(#arms)* };)
    }

    pub(super) fn event_info(&self) -> TokenStream {
        let numbers = (0..self.plan.events.len()).map(index);
        let (variants, count) =
            (self.plan.events.iter().map(|event| self.variant(event)), index(self.plan.events.len()));
        let infos = self.plan.events.iter().map(|Event { name, controllable, creation, .. }| {
            let creates = *creation || !self.plan.has_creation();
            quote!((#name, #controllable, #creates))
        });
        quote! {
            #[inline(always)]
            fn event_number(&self, event: Self::Event<'_>) -> usize {
                match event { #(#variants { .. } => #numbers,)* }
            }

            #[inline]
            fn event_info(&self, number: usize) -> rt::EventInfo<'_> {
                const EVENTS: &[(&str, bool, bool); #count] = &[#(#infos),*];
                let (name, controllable, creates) = EVENTS[number];
                rt::EventInfo { name, controllable, creates }
            }
        }
    }
}

fn field(input: &Input) -> Ident {
    identifier(&input.name, Span::call_site())
}
