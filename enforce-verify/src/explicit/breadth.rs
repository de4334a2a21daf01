//! Breadth-first search, for shortest runs.
//!
//! No state remembers its parent. A run is found afterwards, by looking through each earlier layer for a state that has
//! the step. That costs at most one more pass, and only when there is a counterexample.

use super::code::Test;
use super::product::{BATCH, Product};
use crate::engine::graph::Graph;
use crate::engine::{COUNTED_STATES, Decided, Goal, Run, Stop, Survey, Via};
use std::cell::RefCell;

pub struct Breadth<'a, 'o, 'p> {
    product: Product<'a, 'o, 'p>,
    /// The number of the first state of each layer, and of the layer that is being found.
    layers: Vec<usize>,
}

impl<'a, 'o, 'p> Breadth<'a, 'o, 'p> {
    pub fn new(product: Product<'a, 'o, 'p>) -> Self {
        Breadth { product, layers: vec![0] }
    }

    pub fn survey(mut self, goals: &[Goal], survey: &RefCell<Survey>) -> Decided<()> {
        let test = |goal: &Goal| Test::new(&self.product.stepper.layout, &goal.condition);
        let unfound = goals.iter().enumerate().filter(|(number, _)| survey.borrow().found[*number].is_none());
        let mut open: Vec<_> = unfound.map(|(number, goal)| (number, goal.is_stuck, test(goal))).collect();
        let (mut found, mut faulty) = (Vec::new(), None);
        let can_fault = !self.product.stepper.model.faults.is_empty();
        let ended = self.walk(|product, node| {
            let (earlier, Product { stepper, store, next, .. }) = (product.next.vias.len(), product);
            let state = store.get(node);
            let expanded = match *state {
                [word] => stepper.expand(&[word], next),
                [low, high] => stepper.expand(&[low, high], next),
                _ => stepper.expand(state, next),
            };
            expanded.inspect_err(|_| faulty = Some(node))?;
            let is_stuck = next.vias.len() == earlier;
            while let Some(at) =
                open.iter().position(|(_, if_stuck, test)| (is_stuck || !if_stuck) && test.holds(state))
            {
                found.push((open.swap_remove(at).0, node));
            }
            Ok(open.is_empty() && !can_fault && node > COUNTED_STATES)
        });
        let survey = &mut *survey.borrow_mut();
        survey.states = survey.states.or((ended == Ok(None)).then(|| self.product.store.len() as f64));
        for (goal, node) in found {
            survey.found[goal] = Some(self.run_to(node));
        }
        if let Some(node) = faulty {
            survey.fault = Some(self.run_to(node)?);
        }
        if ended == Err(Stop::Fault) { Ok(()) } else { ended.map(drop) }
    }

    pub fn violation(mut self) -> Decided<Option<Run>> {
        let field = self.product.stepper.layout.observer;
        let violating = self.walk(|product, node| {
            let state = field.get(product.store.get(node)) as u32;
            let is_violated = product.observer.as_ref().is_some_and(|observer| observer.is_violated(state));
            if is_violated { Ok(true) } else { product.expand(node).map(|_| false) }
        })?;
        violating.map(|node| self.run_to(node)).transpose()
    }

    /// Calls `expand` on each node in order of distance, until it says that it has found one.
    #[inline(always)]
    fn walk(
        &mut self,
        mut expand: impl FnMut(&mut Product<'_, '_, '_>, usize) -> Decided<bool>,
    ) -> Decided<Option<usize>> {
        self.product.starts()?;
        let mut node = 0;
        while node < self.product.store.len() {
            let end = self.product.store.len();
            self.layers.push(end);
            self.product.set_overhead(size_of_val(&self.layers[..]));
            while node < end {
                self.product.clear();
                while node < end && self.product.next.vias.len() < BATCH {
                    if expand(&mut self.product, node)? {
                        return Ok(Some(node));
                    }
                    node += 1;
                }
                self.product.store_next(drop)?;
            }
        }
        Ok(None)
    }

    fn run_to(&mut self, mut node: usize) -> Decided<Run> {
        let (mut steps, length) = (Vec::new(), self.layers.partition_point(|&first| first <= node));
        self.product.check_run(length - 1)?;
        for layer in (1..length).rev() {
            for earlier in self.layers[layer - 1]..self.layers[layer] {
                self.product.clear();
                self.product.expand(earlier)?;
                let (next, wanted) = (&self.product.next, self.product.store.get(node));
                if let Some(at) = next.states.chunks_exact(wanted.len()).position(|state| state.iter().eq(wanted)) {
                    steps.push(self.product.step(Via::numbered(next.vias[at]), node));
                    node = earlier;
                    break;
                }
            }
        }
        steps.push(self.product.step(Via::Start, node));
        steps.reverse();
        Ok(Run { steps, returns_to: None })
    }
}
