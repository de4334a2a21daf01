//! The methods that give a violation its words.

use super::{Emitter, index, term};
use crate::token::Concatenate;
use enforce_compiler::collections::Map;
use enforce_compiler::plan::{InputKind, Machine, Transitions};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

impl Emitter<'_> {
    pub(super) fn reporting(&self) -> TokenStream {
        let (plan, state, name) = (self.plan, &self.state, &self.plan.name);
        let requirements = (0..plan.parts()).map(|part| {
            let requirement = plan.requirement_of(part);
            let (part, number, requirement) = (index(part), index(requirement), &plan.requirements[requirement]);
            let (text, doc) = (&requirement.text, &requirement.doc);
            quote!(#part => (#number, #text, #doc),)
        });
        let allowed = self.by_part(quote!(), quote!(""), &|part, machine| {
            self.allowed_by_grammar(part).or_else(|| Some(self.allowed(part, machine)))
        });
        let assumed = Some(plan.assumed_parts()).filter(|&parts| parts != 0).into_iter();
        let faults = plan.can_fault_when_settled().then(|| {
            quote!(
                fn can_fault_when_settled(&self) -> bool {
                    true
                }
            )
        });
        let values = [self.show_event(), self.show_state(), self.show_keys(), self.show_witness()];
        quote! {
            #[inline]
            fn name(&self) -> &str { #name }

            #[inline]
            fn requirement(&self, part: usize) -> rt::Requirement<'_> {
                let (index, text, doc) = match part { #(#requirements)* _ => (0, "", "") };
                rt::Requirement { index, text, doc }
            }

            #[inline]
            fn write_allowed(&self, state: &#state, part: usize, out: &mut dyn ::core::fmt::Write) -> ::core::fmt::Result {
                out.write_str(#allowed)
            }

            #(#[inline(always)] fn assumed_parts(&self) -> u128 { #assumed })*
            #faults

            #(#values)*
        }
    }

    fn allowed(&self, part: usize, machine: &Machine) -> TokenStream {
        let (mut transitions, mut states) = (Transitions::new(self.plan, part), Map::<_, Vec<_>>::default());
        for state in 0..machine.states.len() {
            states.or_default(transitions.allowed(state)).push(state);
        }
        let commonest = states.iter().max_by_key(|(_, states)| states.len()).map(|(text, _)| text);
        let arms = states.iter().filter(|(text, _)| Some(*text) != commonest).map(|(text, states)| {
            let states = states.iter().map(|&state| index(state));
            quote!(#(#states)|* => #text,)
        });
        quote!(match from { #(#arms)* _ => #commonest })
    }

    fn show_event(&self) -> Option<TokenStream> {
        self.plan.inputs.iter().find(|input| input.kind != InputKind::Key)?;
        let arms = self.plan.events.iter().map(|event| {
            let inputs = event.arguments.iter().map(|argument| &self.plan.inputs[argument.input]);
            let visits = inputs.filter(|input| input.kind != InputKind::Key).map(|input| {
                visit(quote!(Input), &input.name, term::datum(input.ty, term::input_name(input).into_token_stream()))
            });
            let pattern = self.pattern(event);
            quote!(#pattern => { #(#visits)* })
        });
        Some(shower(quote!(show_event), quote!(event: Self::Event<'_>), quote!(match event { #(#arms)* })))
    }

    fn show_state(&self) -> Option<TokenStream> {
        let variables = self.plan.variables.iter().enumerate().map(|(number, variable)| {
            let field = self.variable_name(number);
            visit(quote!(Memory), &variable.name, term::datum(variable.ty, quote!(state.#field)))
        });
        let clocks = self.plan.clocks[..self.plan.declared_clocks].iter().enumerate().map(|(number, name)| {
            let field = self.clock_name(number);
            visit(quote!(Memory), name, quote!(rt::Datum::Duration(now.since(state.#field))))
        });
        let visits: TokenStream = variables.chain(clocks).concatenate();
        (!visits.is_empty()).then(|| shower(quote!(show_state), quote!(state: &Self::State, now: rt::Time), visits))
    }

    fn show_keys(&self) -> Option<TokenStream> {
        self.plan
            .has_keys()
            .then(|| shower(quote!(show_keys), quote!(binding: &Self::Key, key: u16), self.key_visits()))
    }
}

fn visit(role: TokenStream, name: &str, datum: TokenStream) -> TokenStream {
    quote!(visit(rt::Role::#role, #name, #datum);)
}

fn shower(name: TokenStream, parameters: TokenStream, body: TokenStream) -> TokenStream {
    quote!(#[inline] fn #name(&self, #parameters, visit: &mut dyn ::core::ops::FnMut(rt::Role, &str, rt::Datum<'_>)) { #body })
}
