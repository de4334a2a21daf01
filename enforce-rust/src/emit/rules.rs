//! The table of a property whose mechanism corrects, and the function that asks its questions.

use super::{Emitter, array, index, term};
use enforce_compiler::plan::Table;
use proc_macro2::TokenStream;
use quote::quote;
use std::fmt::Debug;

/// A slice of values whose `Debug` text is also their Rust.
fn slice(values: &[impl Debug]) -> TokenStream {
    term::tokens(&format!("&{values:?}"))
}

impl Emitter<'_> {
    pub(super) fn correctable(&self) -> Option<TokenStream> {
        let (name, table) = (&self.name, self.plan.rules.as_ref()?);
        let Table { keeps_reserve, clocks, capacity, .. } = table;
        let driver = term::tokens(&format!("{:?}", table.driver));
        let [controllable, accepting, reads_clocks] =
            [&table.controllable, &table.accepting, &table.reads_clocks].map(|flags| slice(flags));
        let (cells, moves, constraints) = (slice(&table.cells), slice(&table.moves), slice(&table.constraints));
        let (limits, listed, asked) = (slice(&table.limits), slice(&table.listed), array(table.asked.clone()));
        let prediction = table.prediction.as_ref().map_or(quote!(::core::option::Option::None), |prediction| {
            let (cells, moves, sure) = (slice(&prediction.cells), slice(&prediction.moves), slice(&prediction.sure));
            quote!(::core::option::Option::Some(rt::correct::Prediction { cells: #cells, moves: #moves, sure: #sure }))
        });
        let (unpack, events) = (self.unpack_event(), index(table.asked.len()));
        let answers = table.questions.iter().enumerate().map(|(bit, question)| {
            let (question, bit) = (self.term(question, 0), index(bit));
            quote!(((#question) as u64) << #bit)
        });
        Some(quote! {
            impl rt::Correctable for #name {
                #[inline(always)]
                fn rules(&self) -> &rt::correct::Rules<'_> {
                    use rt::correct::{Constraint, Driver, Limit, Move};
                    &rt::correct::Rules {
                        driver: Driver::#driver,
                        keeps_reserve: #keeps_reserve,
                        clocks: #clocks,
                        controllable: #controllable,
                        accepting: #accepting,
                        reads_clocks: #reads_clocks,
                        cells: #cells,
                        moves: #moves,
                        constraints: #constraints,
                        limits: #limits,
                        listed: #listed,
                        capacity: #capacity,
                        prediction: #prediction,
                    }
                }

                #[inline(always)]
                fn answers(&self, event: Self::Event<'_>) -> u64 {
                    const ASKED: [u64; #events] = #asked;
                    #unpack
                    (0 #(| #answers)*) & ASKED[number]
                }
            }
        })
    }
}
