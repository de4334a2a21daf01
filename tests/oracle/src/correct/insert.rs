//! `insert`: the shortest run of listed events before a step, at a deadline and at the end, by breadth-first search.
//! Bindings that insert at one instant go in the order of their keys, which the language leaves open.

use std::collections::{BTreeSet, VecDeque};

use super::arena::{Node, START};
use super::{Correction, Corrections, Emitted, Reason, Source, bindings, fixpoint, reaches};
use crate::{Key, Step, Trace};

impl Corrections<'_> {
    /// The completion has only what can be inserted at the last instant of the input.
    pub(super) fn insert(&self, trace: &Trace) -> Correction {
        let (arena, legal) = (&self.arena, self.legal_nodes());
        let (mut correction, mut nodes, mut now) = (Correction::default(), bindings(trace, START), 0);
        for (index, row) in trace.rows.iter().enumerate() {
            for instant in std::mem::replace(&mut now, row.time)..row.time {
                for (&key, node) in &mut nodes {
                    let run = self.shortest_run(*node, &legal, |node| legal[arena.later(node)]);
                    self.emit_run(&run.unwrap_or_default(), key, node, instant, &mut correction.emitted);
                    *node = arena.later(*node);
                }
            }
            let Some(step) = &row.step else { continue };
            let letter = self.letter(step);
            if self.oracle.property.controls(step.event) {
                let node = nodes.get_mut(&step.key).expect("every key has a binding");
                let Some(run) = self.shortest_run(*node, &legal, |node| legal[arena.after(node, letter)]) else {
                    correction.give_up(index, now, Reason::Hopeless);
                    continue;
                };
                self.emit_run(&run, step.key, node, now, &mut correction.emitted);
            }
            correction.emit(now, Source::Released(index));
            for (_, node) in nodes.iter_mut().filter(|(key, _)| reaches(step, **key)) {
                *node = arena.after(*node, letter);
            }
        }
        for (&key, node) in nodes.iter_mut().filter(|(key, _)| key.is_some() == self.oracle.property.key.is_some()) {
            let run = self.shortest_run(*node, &legal, |node| arena.accepted[node]);
            self.emit_run(&run.unwrap_or_default(), key, node, now, &mut correction.completion);
        }
        correction
    }

    /// The nodes from which neither uncontrollable events nor a deadline that no insertion meets can rule out acceptance.
    /// A step out of them counts as one that violates, so the way to acceptance must stay among them.
    pub(super) fn legal_nodes(&self) -> Vec<bool> {
        let arena = &self.arena;
        let mut legal = arena.hopeful.clone();
        loop {
            let safe = fixpoint(legal.clone(), |safe, node| {
                let can_wait = |node| safe[arena.later(node)];
                let meets_deadline =
                    || !arena.hopeful[arena.later(node)] && self.shortest_run(node, safe, can_wait).is_some();
                safe[node] && arena.disturbed(node).all(|next| safe[next]) && (can_wait(node) || meets_deadline())
            });
            let hopeful = fixpoint(vec![false; arena.len()], |hopeful, node| {
                let mut successors = arena.letters().map(|letter| arena.after(node, letter)).chain([arena.later(node)]);
                safe[node] && (arena.accepted[node] || successors.any(|next| hopeful[next]))
            });
            if std::mem::replace(&mut legal, hopeful) == legal {
                return legal;
            }
        }
    }

    pub(super) fn inserted(&self, event: usize, key: Option<Key>) -> Step {
        Step { event: Some(event), key, fields: vec![None; self.oracle.property.fields.len()], signals: Vec::new() }
    }

    /// The shortest run of listed events through `legal` nodes to a `goal`. Ties go to the listed order.
    fn shortest_run(&self, from: Node, legal: &[bool], goal: impl Fn(Node) -> bool) -> Option<Vec<usize>> {
        let (mut waiting, mut seen) = (VecDeque::from([(from, Vec::new())]), BTreeSet::from([from]));
        while let Some((node, run)) = waiting.pop_front() {
            if goal(node) {
                return Some(run);
            }
            for &event in &self.oracle.property.listed {
                let next = self.after_inserting(node, event);
                if legal[next] && seen.insert(next) {
                    waiting.push_back((next, [&run[..], &[event]].concat()));
                }
            }
        }
        None
    }

    fn after_inserting(&self, node: Node, event: usize) -> Node {
        self.arena.after(node, self.letter(&self.inserted(event, None)))
    }

    fn emit_run(&self, run: &[usize], key: Option<Key>, node: &mut Node, time: u64, output: &mut Vec<Emitted>) {
        for &event in run {
            *node = self.after_inserting(*node, event);
            output.push(Emitted { time, source: Source::Inserted(event, key) });
        }
    }
}
