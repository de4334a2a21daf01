//! The quick step of a property that tests nothing: one lookup for all its machines together.
//!
//! Each step waits for the one before, so what counts is the latency from one word to the next. A load from a table
//! takes four or five cycles, a shift one, and an event that always leads to the same word none at all.

use super::{Emitter, array, index, number};
use enforce_compiler::collections::Gather;
use enforce_compiler::plan::{Branch, Judgement};
use proc_macro2::TokenStream;
use quote::quote;

/// The most entries in the table.
const MOST_ENTRIES: usize = 4096;

/// For each word, the word after one event, if every machine finds the step fine.
type Row = Vec<Option<u64>>;

/// A row in which each word that is `legal` goes to `(word & keep) + add`.
struct Sum {
    legal: u64,
    keep: u64,
    add: u64,
}

impl Sum {
    fn of(row: &Row) -> Option<Sum> {
        let moves = || (0..).zip(row).filter_map(|(from, to): (u64, _)| Some((from, (*to)?)));
        let legal = (row.len() <= 64).then(|| moves().map(|(from, _)| 1 << from).sum())?;
        // A constant breaks the chain from step to step, but an event that changes nothing needs no store at all.
        let keeps = if moves().all(|(from, to)| from == to) { [0xff, 0] } else { [0, 0xff] };
        keeps.into_iter().find_map(|keep| {
            let mut adds = moves().map(|(from, to)| to.wrapping_sub(from & keep) & 0xff);
            let add = adds.next().unwrap_or(0);
            adds.all(|other| other == add).then_some(Sum { legal, keep, add })
        })
    }
}

impl Emitter<'_> {
    pub(super) fn quick_step(&self) -> TokenStream {
        // Flags sit above the states, so a word with one raised is past the rows, and is declined.
        let (events, bits) = (self.plan.events.len(), self.layout.violated.shift);
        let tests_nothing = self.plan.machines.iter().all(|machine| machine.decisions.is_empty());
        if !self.is_one_word()
            || !tests_nothing
            || !self.layout.is_scaled && (bits > 12 || events << bits > MOST_ENTRIES)
        {
            return TokenStream::new();
        }
        let rows: Vec<Row> =
            (0..events).map(|event| (0..1 << bits).map(|word| self.successor(event, word)).gather()).gather();
        let sums: Vec<_> = rows.iter().map(Sum::of).gather();
        let by_sum = sums.iter().any(Option::is_some).then(|| self.by_sum(&sums));
        let lookup = match self.layout.is_scaled {
            true => self.by_shift(&rows),
            false if sums.iter().all(Option::is_some) => quote!((false, 0)),
            false => self.by_table(&rows),
        };
        // Where the event is not known, a branch on which way it goes would be mispredicted.
        let only_sums = !self.layout.is_scaled && sums.iter().all(Option::is_some);
        let by_sum = by_sum.map(|sum| {
            quote!(if let (true, Some((legal, keep, add))) = (is_known || #only_sums, #sum[number]) {
            ((!is_known || word < 64) && legal.wrapping_shr(word as u32) & 1 == 1, (word & keep).wrapping_add(add))
        } else)
        });
        let ty = self.word_type();
        let wraps = self.layout.halted.unwrap_or(self.layout.violated).shift >= 6 && bits <= 6;
        let guard = wraps.then(|| quote!(let fine = fine & (word < 64);));
        quote! {
            #[inline(always)]
            fn quick_step(&self, state: &mut #ty, event: Self::Event<'_>, _: rt::Moment, is_known: bool) -> bool {
                let number = self.event_number(event);
                let word = *state;
                let (fine, next): (bool, #ty) = #by_sum { #lookup };
                #guard
                if fine { *state = next; }
                fine
            }
        }
    }

    fn by_sum(&self, sums: &[Option<Sum>]) -> TokenStream {
        let sums = sums.iter().map(|sum| {
            let Some(Sum { legal, keep, add }) = sum else { return quote!(None) };
            let (keep, add) = (number(*keep), number(*add));
            quote!(Some((#legal, #keep, #add)))
        });
        quote!(const { &[#(#sums),*] })
    }

    /// A row is a `u64`, and a word is the position of its byte in it.
    fn by_shift(&self, rows: &[Row]) -> TokenStream {
        let byte = |row: &Row, word: usize| row.get(word).copied().flatten().unwrap_or(0xff) << word;
        let (count, rows) =
            (index(rows.len()), array(rows.iter().map(|row| (0..64).step_by(8).map(|word| byte(row, word)).sum())));
        quote! {
            const ROWS: &[u64; #count] = &#rows;
            let next = ROWS[number].wrapping_shr(word as u32) as u8;
            (next != 0xff, next)
        }
    }

    fn by_table(&self, rows: &[Row]) -> TokenStream {
        let (ty, count, width) = (self.word_type(), index(rows.len()), rows[0].len());
        let rows = rows.iter().map(|row| array(row.iter().map(|next| next.unwrap_or(width as u64))));
        let width = index(width);
        quote! {
            const ROWS: &[[#ty; #width]; #count] = &[#(#rows),*];
            match ROWS[number].get(word as usize) {
                Some(&next) => (next != #width, next),
                None => return false,
            }
        }
    }

    fn successor(&self, event: usize, word: u64) -> Option<u64> {
        let moves = self.plan.machines.iter().zip(&self.layout.states).map(|(machine, field)| {
            let state = machine.states.get(((word & field.mask()) >> field.shift) as usize)?;
            let Branch::Edge(edge) = state.on[event] else { return None };
            let edge = machine.edges[edge as usize];
            (edge.judgement == Judgement::Fine).then_some(u64::from(edge.target) << field.shift)
        });
        let is_word = word & !self.layout.states.iter().map(|field| field.mask()).sum::<u64>() == 0;
        moves.sum::<Option<u64>>().filter(|_| is_word)
    }
}
