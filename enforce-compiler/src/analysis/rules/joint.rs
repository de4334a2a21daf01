//! The product of a property's machines, with its guards still as diagrams.

use crate::analysis::{Part, Parts, enforce, parts, verdicts};
use crate::automata::{Context, minimise, step_together};
use crate::collections::{Gather, Interner};
use crate::diagram::{Diagram, Memo, Treat, TupleMemo};
use crate::limits;
use crate::plan::{Judgement, TermKind, Test};

/// The target and the resets of a step; nothing if it is refused.
pub type Effect = Option<(u32, u64)>;

pub struct Joint {
    pub accepting: Vec<bool>,
    /// For each state and declared event, a diagram whose leaves number `effects`.
    pub cells: Vec<Diagram>,
    pub effects: Vec<Effect>,
    pub clocks: usize,
}

/// The machines as an enforcer's output runs them, with the fewest states; nothing if one has too many.
pub fn smallest(context: &mut Context, parts: &Parts) -> Option<Vec<Part>> {
    parts.machines.iter().all(|part| part.automaton.states.len() <= limits::JOINT_STATES).then_some(())?;
    let minimal = |part: &Part| {
        let with_limits = enforce::with_limits_kept(context, &part.automaton, &parts.invariants);
        Some(Part { automaton: minimise(&mut context.diagrams, &with_limits).ok()?, grammar: None, ..*part })
    };
    parts.machines.iter().map(minimal).gather()
}

impl Joint {
    /// The product; nothing if it has too many states.
    pub fn of(context: &mut Context, parts: &[Part]) -> Option<Joint> {
        let machines: Vec<_> = parts.iter().map(|part| &part.automaton).gather();
        let overdue: Vec<_> = machines.iter().map(|machine| verdicts::overdue(context, machine)).gather();

        let (mut tuples, mut effects) = (Interner::default(), Interner::<Effect>::default());
        let (events, diagrams) = (context.plan.events.len(), &mut context.diagrams);
        let (refused, mut memo, mut cells) = (diagrams.leaf(effects.intern(None)), TupleMemo::default(), Vec::new());
        tuples.intern(vec![0; machines.len()]);
        while let Some(states) = tuples.get(cells.len() / events).cloned() {
            let late =
                overdue.iter().zip(&states).fold(Diagram::FALSE, |any, (own, &state)| diagrams.or(any, own[state]));
            for event in 0..events {
                let in_time =
                    step_together(diagrams, &machines, (&states, event), &mut memo, &mut |diagrams, edges| {
                        let targets = edges
                            .iter()
                            .map(|edge| (edge.judgement == Judgement::Fine).then_some(edge.target as usize));
                        let reset = edges.iter().fold(0, |all, &edge| all | context.spec.resets(edge));
                        let effect =
                            targets.gather::<Option<_>>().map(|targets| (tuples.intern(targets) as u32, reset));
                        diagrams.leaf(effects.intern(effect))
                    });
                cells.push(diagrams.choose(late, refused, in_time));
            }
            (tuples.len() <= limits::JOINT_STATES && diagrams.within_budget().is_ok()).then_some(())?;
        }

        let accepts = |states: &Vec<usize>| parts::accept(parts, states);
        let clocks = context.plan.clocks.len();
        Some(Joint { accepting: tuples.iter().map(accepts).gather(), cells, effects: effects.to_vec(), clocks })
    }

    /// Refuses each step after which the signals that are not listed could force a violation, and says whether they
    /// cannot at the start. There must be no clock.
    pub fn keep_shielded(&mut self, context: &mut Context) -> bool {
        let Context { spec, diagrams, .. } = context;
        let treat = |condition: u32| match &spec.conditions[condition as usize].test {
            Test::Data(term) if matches!(term.kind, TermKind::Input(input) if spec.plan.listed.contains(&input)) => {
                Treat::Exists
            }
            _ => Treat::Keep,
        };
        loop {
            let (is_allowed, mut memo) =
                (|effect: usize| Diagram::constant(self.effects[effect].is_some()), Memo::default());
            let has_an_answer = |row: &[Diagram]| {
                row.iter().all(|&cell| diagrams.rewrite(cell, &treat, &is_allowed, &mut memo) == Diagram::TRUE)
            };
            let safe: Vec<_> = self.cells.chunks(spec.plan.events.len()).map(has_an_answer).gather();
            let is_unsafe = |&mut (target, _): &mut (u32, u64)| !safe[target as usize];
            if self.effects.iter_mut().filter_map(|effect| effect.take_if(is_unsafe)).count() == 0 {
                return safe[0];
            }
        }
    }
}
