//! The quick step of a property that tests nothing: one lookup for all its machines together.

use super::{Emitter, array, index, number};
use enforce_compiler::plan::{Branch, Judgement};
use proc_macro2::TokenStream;
use quote::quote;

/// The most entries in the table.
const MOST_ENTRIES: usize = 4096;

impl Emitter<'_> {
    pub(super) fn quick_step(&self) -> TokenStream {
        // Flags sit above the states, so a word with one raised is past the table, and is declined.
        let (events, bits) = (self.plan.events.len(), self.layout.violated.shift);
        let tiny = self.layout.states.first().is_some_and(|first| first.shift == 3);
        let tests_nothing = self.plan.machines.iter().all(|machine| machine.decisions.is_empty());
        if !self.is_one_word() || !tests_nothing || !tiny && (bits > 12 || events << bits > MOST_ENTRIES) {
            return TokenStream::new();
        }
        let (word, unpack, limit, count) = (self.word_type(), self.unpack_event(), number(1u64 << bits), index(events));
        let next = |event, from| self.successor(event, from).unwrap_or(1 << bits);
        let lookup = if tiny {
            // A shift takes one cycle where a load takes four, and each step waits for the one before.
            let row = |event| (0..64).step_by(8).map(|from| next(event, from) << from).sum();
            let rows = array((0..events).map(row));
            quote! {
                const ROWS: &[u64; #count] = &#rows;
                let next = ROWS[number].wrapping_shr(*state as u32) as u8;
                let fine = (*state | next) < #limit;
            }
        } else {
            let rows = (0..events).map(|event| array((0..1 << bits).map(|from| next(event, from))));
            quote! {
                const ROWS: &[[#word; #limit]; #count] = &[#(#rows),*];
                let Some(&next) = ROWS[number].get(*state as usize) else { return false };
                let fine = next < #limit;
            }
        };
        quote! {
            #[inline(always)]
            fn quick_step(&self, state: &mut #word, event: Self::Event<'_>, _: rt::Moment) -> bool {
                #unpack
                #lookup
                if fine { *state = next; }
                fine
            }
        }
    }

    /// The word after `event`, if every machine finds the step fine.
    fn successor(&self, event: usize, word: u64) -> Option<u64> {
        let moves = self.plan.machines.iter().zip(&self.layout.states).map(|(machine, field)| {
            let state = machine.states.get(((word & field.mask()) >> field.shift) as usize)?;
            let Branch::Edge(edge) = state.on[event] else { return None };
            let edge = machine.edges[edge as usize];
            (edge.judgement == Judgement::Fine).then_some(u64::from(edge.target) << field.shift)
        });
        moves.sum()
    }
}
