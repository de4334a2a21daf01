//! Whether one untimed formula implies another, by the tableau of the first and the negation of a piece of the second.
//! No letter and no state is enumerated. The lasso is Clarke, Grumberg, McMillan and Zhao's.

use super::Runs;
use super::buchi::{literal, whole_tableau};
use crate::automata::Context;
use crate::automata::formula::tableau::{Slot, Tableau};
use crate::check::{Formula, FormulaId, Formulas};
use crate::collections::Interner;
use crate::diagram::{Diagram, Diagrams, Memo};
use crate::plan::{Comparison, Plan, TermKind, Test, Value};

/// An infinite trace on which the premise holds and the conclusion does not.
pub struct Contrast {
    /// The requirement of the conclusion that it breaks.
    pub requirement: usize,
    /// Each step's event, with the booleans that are true at it.
    pub steps: Vec<(String, Vec<String>)>,
    /// How many come before those that repeat for ever.
    pub stem: usize,
}

/// A boolean input, or an input compared with a constant.
type Question = (String, Option<(Comparison, Value)>);

/// The formulas of two properties, over one list of events and conditions.
struct Joint<'p> {
    plan: &'p Plan,
    formulas: Formulas,
    questions: Interner<Question>,
}

/// A trace that tells the two apart, if there is one. There is no answer unless both are such formulas over the same
/// events, or if they are too large, or if the trace would need comparisons to come out in some way.
pub fn contrast(premise: &Runs, conclusion: &Runs) -> Option<Option<Contrast>> {
    let mut joint = Joint { plan: premise.plan(), formulas: Formulas::default(), questions: Interner::default() };
    let mut given = Vec::from_iter(joint.pieces(premise)?.into_iter().map(|(_, piece)| piece));
    let is_assumed = |(requirement, _): &(usize, _)| conclusion.plan().requirements[*requirement].is_assumed;
    let (assumed, required): (Vec<_>, Vec<_>) = joint.pieces(conclusion)?.into_iter().partition(is_assumed);
    given.extend(assumed.into_iter().map(|(_, piece)| piece));
    for (requirement, piece) in required.into_iter().filter(|(_, piece)| !given.contains(piece)) {
        let mut context = Context::new(premise.spec.clone(), 0);
        context.formulas = joint.formulas.clone();
        let broken = context.formulas.not(piece);
        let wanted = context.formulas.and([&given[..], &[broken]].concat());
        let (tableau, start) = whole_tableau(&mut context, wanted)?;
        let start = context.diagrams.and(start, tableau.fair);
        context.diagrams.within_budget().ok()?;
        if start == Diagram::FALSE {
            continue;
        }
        joint.questions.iter().all(|(_, compared)| compared.is_none()).then_some(())?;
        let mut walk = Walk {
            tableau: &tableau,
            diagrams: &mut context.diagrams,
            state: start,
            steps: Vec::new(),
            met: Vec::new(),
        };
        let stem = walk.lasso()?;
        let step = |(event, conditions): (usize, Vec<usize>)| {
            let names = conditions.into_iter().map(|condition| joint.questions[condition].0.clone());
            (joint.plan.events[event].name.clone(), names.collect())
        };
        return Some(Some(Contrast { requirement, steps: walk.steps.into_iter().map(step).collect(), stem }));
    }
    Some(None)
}

impl Joint<'_> {
    /// What a property asks of a whole trace, piece by piece, each with its requirement.
    fn pieces(&mut self, runs: &Runs) -> Option<Vec<(usize, FormulaId)>> {
        let (spec, plan, mut pieces) = (&runs.spec, runs.plan(), Vec::new());
        (plan.events.len() == self.plan.events.len() && !plan.starts_at_first_event()).then_some(())?;
        let place = |name: &str| self.plan.events.iter().position(|own| own.name == name);
        let events: Vec<_> = plan.events.iter().map(|event| place(&event.name)).collect::<Option<_>>()?;
        let mut copies = rustc_hash::FxHashMap::default();
        for (requirement, demands) in runs.demands.iter().enumerate() {
            for piece in demands.as_ref()?.pieces() {
                (!spec.formulas.has_range(piece.formula)).then_some(())?;
                for id in spec.formulas.closure([piece.formula]) {
                    let copy = match &spec.formulas[id] {
                        Formula::Condition(one) => {
                            Formula::Condition(self.question(plan, &spec.conditions.get(*one)?.test)?)
                        }
                        Formula::Events(own) => Formula::Events(
                            std::collections::BTreeSet::from_iter(own.iter().map(|&one| events[one]))
                                .into_iter()
                                .collect(),
                        ),
                        Formula::Count(..) => return None,
                        other => other.clone().map(|operand| copies[&operand]),
                    };
                    copies.insert(id, self.formulas.add(copy));
                }
                let copy = copies[&piece.formula];
                pieces.push((requirement, if piece.always { super::always(&mut self.formulas, copy) } else { copy }));
            }
        }
        Some(pieces)
    }

    fn question(&mut self, plan: &Plan, test: &Test) -> Option<usize> {
        let Test::Data(term) = test else { return None };
        let (input, compared) = match &term.kind {
            TermKind::Compare(comparison, left, right) => {
                let TermKind::Literal(constant) = &right.kind else { return None };
                (&left.kind, Some((*comparison, constant.clone())))
            }
            other => (other, None),
        };
        let TermKind::Input(input) = input else { return None };
        Some(self.questions.intern((plan.inputs[*input].name.clone(), compared)))
    }
}

/// A run through the fair states of a tableau.
struct Walk<'t> {
    tableau: &'t Tableau,
    diagrams: &'t mut Diagrams,
    state: Diagram,
    /// Each step's event, with the conditions that hold.
    steps: Vec<(usize, Vec<usize>)>,
    /// The acceptance sets that the loop has met.
    met: Vec<bool>,
}

impl Walk<'_> {
    /// Returns the length of the stem. A loop that cannot be closed has come to a later component, and starts again.
    fn lasso(&mut self) -> Option<usize> {
        let first = self.pick(self.state);
        self.enter(&first, 0);
        loop {
            let (stem, entry) = (self.steps.len(), self.state);
            self.met = vec![false; self.tableau.acceptance_sets()];
            while let Some(set) = self.met.iter().position(|met| !met) {
                let accepting = self.before(self.tableau.fair, Some(set));
                self.go_to(accepting)?.then_some(())?;
                self.step(self.tableau.fair, Some(set))?;
            }
            if self.go_to(entry)? {
                return Some(stem);
            }
        }
    }

    /// Takes a shortest way there, if there is one.
    fn go_to(&mut self, goal: Diagram) -> Option<bool> {
        let (mut rings, mut near) = (Vec::new(), goal);
        while self.diagrams.and(near, self.state) == Diagram::FALSE {
            rings.push(near);
            let before = self.before(near, None);
            near = self.diagrams.or(near, before);
            self.diagrams.within_budget().ok()?;
            if rings.last() == Some(&near) {
                return Some(false);
            }
        }
        rings.into_iter().rev().try_for_each(|ring| self.step(ring, None)).map(|()| true)
    }

    /// For each class of events, its steps into `goal` that meet an acceptance set, if one is given.
    fn steps_into(&mut self, goal: Diagram, set: Option<usize>) -> Vec<(usize, Diagram)> {
        let after = self.tableau.shift(self.diagrams, goal, &mut Memo::default());
        let classes = self.tableau.classes.iter().enumerate().filter(|(event, class)| event == *class);
        let steps = classes.map(|(event, _)| {
            let (relation, acceptance) = &self.tableau.steps[&event];
            (event, self.diagrams.all(&[after, set.map_or(Diagram::TRUE, |set| acceptance[set]), *relation]))
        });
        steps.collect()
    }

    fn before(&mut self, goal: Diagram, set: Option<usize>) -> Diagram {
        self.steps_into(goal, set).into_iter().fold(Diagram::FALSE, |all, (_, steps)| {
            let starts = self.diagrams.and_exists(steps, Diagram::TRUE, self.tableau.later);
            self.diagrams.or(all, starts)
        })
    }

    fn step(&mut self, goal: Diagram, set: Option<usize>) -> Option<()> {
        let ways =
            self.steps_into(goal, set).into_iter().map(|(event, steps)| (event, self.diagrams.and(steps, self.state)));
        let (event, steps) = Vec::from_iter(ways).into_iter().find(|(_, steps)| *steps != Diagram::FALSE)?;
        self.diagrams.within_budget().ok()?;
        let (tableau, ones) = (self.tableau, self.pick(steps));
        for (met, &accepting) in self.met.iter_mut().zip(&tableau.steps[&event].1) {
            *met |= self.diagrams.evaluate(accepting, |variable| ones.contains(&variable)) == Diagram::TRUE;
        }
        let condition =
            |&one: &u32| if let Slot::Condition(condition) = tableau.slot(one) { Some(condition) } else { None };
        self.steps.push((event, ones.iter().filter_map(condition).collect()));
        self.enter(&ones, 1);
        Some(())
    }

    /// The variables that are true in one way to satisfy a diagram.
    fn pick(&self, mut diagram: Diagram) -> Vec<u32> {
        let mut ones = Vec::new();
        while !diagram.is_constant() {
            let [low, high] = self.diagrams.branches(diagram);
            ones.extend((low == Diagram::FALSE).then(|| self.diagrams.top(diagram)));
            diagram = if low == Diagram::FALSE { high } else { low };
        }
        ones
    }

    /// Goes to the state whose claims and memories are `ones`, before a step (0) or after it (1).
    fn enter(&mut self, ones: &[u32], side: u32) {
        let slots = self.tableau.slots.iter().rev().filter(|slot| !matches!(slot, Slot::Condition(_)));
        let variables = slots.map(|&slot| self.tableau.variable(slot));
        self.state =
            variables.fold(Diagram::TRUE, |rest, one| literal(self.diagrams, one, ones.contains(&(one + side)), rest));
    }
}
