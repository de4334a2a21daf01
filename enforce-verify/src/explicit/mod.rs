//! The explicit engine: it stores each state, packed into a few words.
//!
//! `layout` packs states, `code` and `stepper` compile transitions to run on them, and `store` holds them. `breadth`
//! finds shortest runs. `product` is the graph of a model and an observer, and `sets` labels it for CTL.

mod breadth;
mod code;
mod layout;
mod product;
mod sets;
mod stepper;
mod store;

use crate::engine::{Decided, Goal, Options, Pause, Run, Search, Survey, ctl, cycles};
use crate::finite::System;
use crate::model::{Ctl, Fairness};
use crate::observe::Observer;
use breadth::Breadth;
use product::Product;
use std::cell::RefCell;

/// The sets, of a byte for each state, that labelling needs besides one for each part of a formula.
const SPARE_SETS: usize = 16;

#[derive(Clone, Copy)]
pub struct Explicit<'a> {
    pub system: &'a System,
    pub options: Options<'a>,
    pub pause: Pause<'a>,
}

impl Search for Explicit<'_> {
    fn survey(&mut self, goals: &[Goal], survey: &RefCell<Survey>) -> Decided<()> {
        Breadth::new(Product::new(*self, None, &[])?).survey(goals, survey)
    }

    fn violation(&mut self, observer: &mut Observer<'_>) -> Decided<Option<Run>> {
        Breadth::new(Product::new(*self, Some(observer), &[])?).violation()
    }

    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Decided<Option<Run>> {
        let mut product = Product::new(*self, Some(observer), fairness)?;
        let starts = product.starts()?;
        cycles::lasso(&mut product, &starts)?.map(|path| product.run(&path)).transpose()
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Decided<Option<Run>> {
        let mut space = sets::Space::new(Product::new(*self, None, fairness)?, formula.size() + SPARE_SETS)?;
        ctl::counterexample(&mut space, formula, Fairness::can_strand(fairness))
    }
}
