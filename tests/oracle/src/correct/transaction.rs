//! `transaction`: each binding holds events until its trace is accepted again.
//! It is defined here only where time does not matter and every event is controllable.

use super::arena::START;
use super::{Correction, Corrections, Dropped, Reason, Source, bindings, steps};
use crate::Trace;

impl Corrections<'_> {
    pub(super) fn transact(&self, trace: &Trace) -> Correction {
        let arena = &self.arena;
        assert!(arena.uncontrollable.is_empty() && !self.is_timed(), "a transaction has no definition here");
        let mut correction = Correction::default();
        // For each binding: where its output stands, and the rows it holds with their letters.
        let mut transactions = bindings(trace, (START, Vec::new()));
        for (row, now, step) in steps(trace) {
            let (committed, held) = transactions.get_mut(&step.key).expect("every key has a binding");
            let letter = self.letter(step);
            let mut node = arena.after(held.iter().fold(*committed, |node, &(_, it)| arena.after(node, it)), letter);
            if !arena.hopeful[node] {
                held.drain(..).for_each(|(row, _)| correction.give_up(row, now, Reason::Abandoned));
                node = arena.after(*committed, letter);
            }
            if !arena.hopeful[node] {
                correction.give_up(row, now, Reason::Hopeless);
            } else if arena.accepted[node] {
                held.drain(..)
                    .map(|(row, _)| row)
                    .chain([row])
                    .for_each(|row| correction.emit(now, Source::Released(row)));
                *committed = node;
            } else if self.oracle.property.capacity.is_some_and(|most| held.len() >= most) {
                correction.give_up(row, now, Reason::Full);
            } else {
                held.push((row, letter));
            }
        }
        let unfinished = transactions.values().flat_map(|(_, held)| held);
        correction.dropped.extend(unfinished.map(|&(row, _)| (row, Dropped::Unfinished)));
        correction
    }
}
