//! The symbolic engine: fixpoints on sets of states, as OxiDD's binary decision diagrams.
//!
//! `order` and `encoding` give each variable its bits, `words` computes on them, and `relation` turns transitions into
//! images. `product` walks the model beside an observer, whose states stay explicit (Sebastiani, Tonetta and Vardi).
//! `fair` finds fair cycles in it.

mod encoding;
mod fair;
mod graph;
mod meaning;
mod order;
mod product;
mod relation;
mod set;
mod words;

use crate::engine::{Decided, Goal, Options, Run, Search, Stop, Survey, ctl};
use crate::finite::System;
use crate::model::{Ctl, Fairness};
use crate::observe::Observer;
use encoding::Encoding;
use oxidd::BooleanFunction;
use product::Product;
use std::cell::RefCell;

pub use encoding::Turn;

type Bdd = oxidd::bcdd::BCDDFunction;

pub struct Symbolic<'a>(Encoding<'a>);

impl<'a> Symbolic<'a> {
    pub fn new(system: &'a System, options: Options<'a>, turn: Turn) -> Decided<Self> {
        Encoding::new(system, options, turn).map(Symbolic)
    }
}

impl Search for Symbolic<'_> {
    fn survey(&mut self, goals: &[Goal], survey: &RefCell<Survey>) -> Decided<()> {
        let survey = &mut *survey.borrow_mut();
        let (encoding, mut product) = (&self.0, Product::new(&self.0, None, &[])?);
        let (faulty, mut open) = (product.graph.relations.faulty.clone(), Vec::new());
        for (number, goal) in goals.iter().enumerate().filter(|(number, _)| survey.found[*number].is_none()) {
            let states = encoding.condition(&goal.condition)?;
            let states = if goal.is_stuck { states.and(&product.graph.relations.stuck)? } else { states };
            open.push((number, states.and(&faulty.not()?)?));
        }
        let mut walk = product.walk();
        loop {
            let reached = walk.reached.get(0).cloned().unwrap_or(encoding.constant(false));
            for (number, states) in &open {
                if survey.found[*number].is_none() && reached.and(states)?.satisfiable() {
                    survey.found[*number] = match product.shortest(&|_| Some(states)) {
                        Err(stop) if !matches!(stop, Stop::Beyond(_)) => return Err(stop),
                        run => Some(run),
                    };
                }
            }
            if reached.and(&faulty)?.satisfiable() {
                return product.shortest(&|_| Some(&faulty)).map(|run| survey.fault = Some(run));
            }
            match product.advance(&mut walk) {
                Ok(true) => {}
                Ok(false) => break survey.states = Some(encoding.count(&reached)),
                Err(Stop::Turn | Stop::Memory) if survey.is_answered(&encoding.system.model) => break,
                Err(stop) => return Err(stop),
            }
        }
        Ok(())
    }

    fn violation(&mut self, observer: &mut Observer<'_>) -> Decided<Option<Run>> {
        let (all, mut product) = (self.0.constant(true), Product::new(&self.0, Some(observer), &[])?);
        let mut walk = product.walk();
        while !walk.reached.states().any(|state| product.is_violated(state)) {
            product.refuse_faults(&walk.reached)?;
            if !product.advance(&mut walk)? {
                return Ok(None);
            }
        }
        product.shortest(&|is_violated| is_violated.then_some(&all)).map(Some)
    }

    fn lasso(&mut self, observer: &mut Observer<'_>, fairness: &[Fairness]) -> Decided<Option<Run>> {
        let graph = Product::new(&self.0, Some(observer), fairness)?.complete()?;
        let hull = graph.fair_hull(graph.reached.clone())?;
        if hull.is_empty() { Ok(None) } else { graph.lasso(&graph.starts, &graph.reached, &hull).map(Some) }
    }

    fn branching(&mut self, formula: &Ctl, fairness: &[Fairness]) -> Decided<Option<Run>> {
        let mut graph = Product::new(&self.0, None, fairness)?.complete()?;
        ctl::counterexample(&mut graph, formula, Fairness::can_strand(fairness))
    }
}
