//! The methods that say when a part next needs to run, and let that instant pass.

use super::{Emitter, index, number};
use enforce_compiler::plan::Deadline;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub fn origin_name(clock: usize) -> Ident {
    format_ident!("origin_{clock}")
}

impl Emitter<'_> {
    /// A function that finds a machine's earliest deadline: its last instant, its clock and the state after it.
    pub(super) fn deadline_function(&self) -> Option<TokenStream> {
        let found = self.by_part(quote!(), quote!(None), |_, machine| {
            let timed = machine.states.iter().enumerate().filter(|(_, state)| !state.deadlines.is_empty());
            let arms = timed.map(|(place, state)| {
                let each = state.deadlines.iter().map(|deadline| self.last_instant(deadline));
                let (place, earliest) = (index(place), each.reduce(|one, other| quote!(earlier(#one, #other))));
                quote!(#place => Some(#earliest),)
            });
            Some(quote!(match from { #(#arms)* _ => None }))
        });
        let state = &self.state;
        self.plan.has_deadlines().then(|| {
            quote! {
                type Due = (rt::Time, usize, usize);

                #[inline(always)]
                fn earlier(one: Due, other: Due) -> Due {
                    if other.0 < one.0 { other } else { one }
                }

                #[inline(always)]
                fn first_due(state: &#state, part: usize) -> Option<Due> {
                    Option::filter(#found, |due: &Due| due.0 < rt::Time::MAX)
                }
            }
        })
    }

    fn last_instant(&self, deadline: &Deadline) -> TokenStream {
        let ends = deadline.windows.iter().map(|window| {
            let limits = window.limits.iter().map(|&(clock, nanos)| {
                let (name, clock, nanos) = (self.clock_name(clock), index(clock), number(nanos));
                quote!((state.#name.after(#nanos), #clock))
            });
            let end =
                limits.reduce(|one, other| quote!(#one.min(#other))).unwrap_or_else(|| quote!((rt::Time::MAX, 0)));
            let open = self.all_of(&window.open_if);
            if window.open_if.is_empty() { quote!(Some(#end)) } else { quote!((#open).then_some(#end)) }
        });
        let (latest, target) = (ends.reduce(|one, other| quote!(#one.max(#other))), number(deadline.target));
        quote!(#latest.map_or((rt::Time::MAX, 0, 0), |(last, clock)| (last, clock, #target)))
    }

    pub(super) fn deadline_methods(&self) -> Option<TokenStream> {
        let deadlines = self.circuit_arms(|circuit, _| quote!(state.#circuit.deadline()));
        let expiries = self.circuit_arms(|circuit, shape| quote!(return state.#circuit.expire(#shape)));
        let moves = self.layout.states.iter().enumerate().map(|(part, &field)| {
            let (part, write) = (index(part), self.write(field, quote!(due?.2)));
            quote!(#part => { #write })
        });
        let waits = self.plan.deadline_clocks().into_iter().map(|clock| {
            let (name, origin, clock) = (self.clock_name(clock), origin_name(clock), index(clock));
            quote!(#clock => Some(rt::Wait { since: state.#name, origin: state.#origin }),)
        });
        let state = &self.state;
        self.plan.has_deadlines().then(|| {
            quote! {
                #[inline]
                fn has_deadlines(&self) -> bool { true }

                #[inline(always)]
                fn deadline(&self, state: &#state, part: usize) -> Option<rt::Time> {
                    match part { #deadlines _ => first_due(state, part).map(|due| due.0) }
                }

                fn expire(&self, state: &mut #state, part: usize) -> Option<rt::Wait> {
                    let due = first_due(state, part);
                    match part { #expiries #(#moves)* _ => {} }
                    match due?.1 { #(#waits)* _ => None }
                }
            }
        })
    }
}
