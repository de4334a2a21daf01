//! The memory of one instance, and the methods that read it: flags, standings and deadlines.

use super::{Emitter, array, index, number, term};
use enforce_compiler::plan::{BitField, Deadline, Machine, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

impl Emitter<'_> {
    /// Whether the state is a bare integer.
    pub(super) fn is_one_word(&self) -> bool {
        self.layout.words == 1 && self.plan.variables.is_empty() && !self.plan.is_timed()
    }

    pub(super) fn word_type(&self) -> Ident {
        format_ident!("u{}", self.layout.word_bits)
    }

    pub(super) fn state_type(&self) -> TokenStream {
        if self.is_one_word() { self.word_type() } else { format_ident!("{}State", self.plan.name) }.into_token_stream()
    }

    pub(super) fn state_struct(&self) -> TokenStream {
        if self.is_one_word() {
            return TokenStream::new();
        }
        let (state, word, words) = (&self.state, self.word_type(), index(self.layout.words));
        let variables = (0..self.plan.variables.len()).map(|variable| self.variable_name(variable));
        let types = self.plan.variables.iter().map(|variable| term::owned_type(variable.ty));
        let clocks = (0..self.plan.clocks.len()).map(|clock| self.clock_name(clock));
        quote! {
            #[derive(::core::clone::Clone)]
            pub struct #state {
                words: [#word; #words],
                #(#variables: #types,)*
                #(#clocks: rt::Time,)*
            }
        }
    }

    fn word(&self, field: BitField) -> TokenStream {
        let word = index(field.word);
        if self.is_one_word() { quote!(*state) } else { quote!(state.words[#word]) }
    }

    /// The field's value, as a `usize`.
    pub(super) fn read(&self, field: BitField) -> TokenStream {
        let (word, shift, mask) = (self.word(field), number(field.shift), number(field.mask() >> field.shift));
        quote!((#word >> #shift & #mask) as usize)
    }

    pub(super) fn write(&self, field: BitField, value: TokenStream) -> TokenStream {
        let (word, ty, shift, mask) = (self.word(field), self.word_type(), number(field.shift), number(field.mask()));
        quote!(#word = #word & !#mask | (#value as #ty) << #shift;)
    }

    pub(super) fn alike(&self) -> TokenStream {
        let variables = (0..self.plan.variables.len()).map(|variable| {
            let name = self.variable_name(variable);
            match self.plan.variables[variable].ty {
                Type::Float => quote!(one.#name.to_bits() == other.#name.to_bits()),
                _ => quote!(one.#name == other.#name),
            }
        });
        if self.is_one_word() { quote!(one == other) } else { quote!(one.words == other.words #(&& #variables)*) }
    }

    /// A `match` on `part`, with an arm for each machine that `arm` has code for. `from` is the machine's state.
    pub(super) fn by_part(
        &self,
        otherwise: TokenStream,
        arm: impl Fn(usize, &Machine) -> Option<TokenStream>,
    ) -> TokenStream {
        let arms = self.plan.machines.iter().enumerate().filter_map(|(part, machine)| {
            let (code, from, part) = (arm(part, machine)?, self.read(self.layout.states[part]), index(part));
            Some(quote!(#part => { let from = #from; #code }))
        });
        quote!(match part { #(#arms)* _ => #otherwise })
    }

    pub(super) fn state_methods(&self) -> TokenStream {
        let (state, initial, parts) = (&self.state, self.initial(), index(self.plan.machines.len()));
        let flags = [(quote!(Violated), Some(self.layout.violated)), (quote!(Halted), self.layout.halted)];
        let flags = flags.iter().filter_map(|(flag, field)| Some((flag, (*field)?)));
        let (names, fields): (Vec<_>, Vec<_>) = flags.unzip();
        let (reads, writes) =
            (fields.iter().map(|&field| self.read(field)), fields.iter().map(|&field| self.write(field, quote!(1))));
        let standing = self.by_part(quote!(0), |part, machine| Some(self.standing(part, machine)));
        quote! {
            #[inline]
            fn initial(&self, now: rt::Time) -> #state { #initial }

            #[inline]
            fn has_flag(&self, state: &#state, flag: rt::Flag) -> bool {
                match flag { #(rt::Flag::#names => #reads == 1,)* _ => false }
            }

            fn raise_flag(&self, state: &mut #state, flag: rt::Flag) {
                match flag { #(rt::Flag::#names => { #writes })* _ => {} }
            }

            #[inline]
            fn parts(&self) -> usize { #parts }

            #[inline]
            fn standing(&self, state: &#state, part: usize, now: rt::Time) -> rt::Standing {
                rt::Standing(#standing)
            }
        }
    }

    fn initial(&self) -> TokenStream {
        if self.is_one_word() {
            return quote!(0);
        }
        let (state, words) = (&self.state, index(self.layout.words));
        let variables = self.plan.variables.iter().enumerate().map(|(number, variable)| {
            let (name, value) = (self.variable_name(number), term::literal(variable.ty, &variable.initial));
            if variable.ty == Type::Text { quote!(#name: rt::woven::Text::from(#value)) } else { quote!(#name: #value) }
        });
        let clocks = (0..self.plan.clocks.len()).map(|clock| self.clock_name(clock));
        quote!(#state { words: [0; #words], #(#variables,)* #(#clocks: now,)* })
    }

    fn standing(&self, part: usize, machine: &Machine) -> TokenStream {
        let fixed = machine.states.iter().map(|state| state.standing().into()).chain(std::iter::repeat(0));
        let fixed = array(fixed.take(1 << self.layout.states[part].bits));
        let timed =
            machine.states.iter().enumerate().filter(|(_, state)| !state.settled.is_empty() && !state.is_settled());
        let settled = timed.map(|(number, state)| {
            let (number, ways) = (index(number), state.settled.iter().map(|literals| self.all_of(literals)));
            quote!(| if from == #number && (#(#ways)||*) { rt::Standing::SETTLED } else { 0 })
        });
        quote!((const { &#fixed })[from] #(#settled)*)
    }

    pub(super) fn deadline_methods(&self) -> TokenStream {
        if !self.plan.has_deadlines() {
            return TokenStream::new();
        }
        let by_state = |otherwise: TokenStream, arm: &dyn Fn(usize, &Deadline) -> TokenStream| {
            self.by_part(otherwise.clone(), |part, machine| {
                let deadlines = machine.states.iter().enumerate().filter_map(|(number, state)| {
                    let (number, code) = (index(number), arm(part, state.deadline.as_ref()?));
                    Some(quote!(#number => { #code }))
                });
                Some(quote!(match from { #(#deadlines)* _ => #otherwise }))
            })
        };
        let last = by_state(quote!(None), &|_, deadline| self.last_instant(deadline));
        let expire = by_state(quote!({}), &|part, deadline| {
            self.write(self.layout.states[part], number(deadline.target).into_token_stream())
        });
        let state = &self.state;
        quote! {
            #[inline]
            fn has_deadlines(&self) -> bool { true }

            #[inline]
            fn deadline(&self, state: &#state, part: usize) -> Option<rt::Time> {
                Option::filter(#last, |last: &rt::Time| *last < rt::Time::MAX)
            }

            fn expire(&self, state: &mut #state, part: usize) { #expire }
        }
    }

    fn last_instant(&self, deadline: &Deadline) -> TokenStream {
        let ends = deadline.windows.iter().map(|window| {
            let limits = window.limits.iter().map(|&(clock, nanos)| {
                let (clock, nanos) = (self.clock_name(clock), number(nanos));
                quote!(state.#clock.after(#nanos))
            });
            let end = limits.reduce(|one, other| quote!(#one.min(#other))).unwrap_or_else(|| quote!(rt::Time::MAX));
            let open = self.all_of(&window.open_if);
            if window.open_if.is_empty() { quote!(Some(#end)) } else { quote!((#open).then_some(#end)) }
        });
        ends.reduce(|one, other| quote!(#one.max(#other))).unwrap_or_else(|| quote!(None))
    }
}
