//! Random automata, with guards on clocks and data, resets and assignments.
//! Each has clocks of its own, with constants of a few nanoseconds so that exhaustive search is cheap.

use std::ops::{Range, RangeInclusive};

use super::Generator;
use crate::{Action, Assignment, Automaton, Connective, Edge, Formula, Relation, Requirement, State, Term};

/// What the edges of one automaton may use.
struct Scope {
    states: usize,
    clocks: Range<usize>,
    writes: bool,
}

impl Generator {
    /// An automaton with this many clocks. Only one in a property may write the variables.
    pub(super) fn automaton(&mut self, clocks: RangeInclusive<usize>, writes: bool) -> Requirement {
        let first = self.property.clocks.len();
        let clocks = first..first + self.rng.usize(clocks);
        self.property.clocks.extend(clocks.clone().map(|clock| ["x", "y", "z"][clock].to_string()));
        let scope = Scope { states: self.rng.usize(if writes { 1..=3 } else { 2..=4 }), clocks, writes };
        Requirement::Automaton(Automaton { states: (0..scope.states).map(|_| self.state(&scope)).collect() })
    }

    fn state(&mut self, scope: &Scope) -> State {
        let accepting = self.chance(60);
        // Ways out that all expire make a deadline, which independent guards seldom do.
        let expires = !accepting && !scope.clocks.is_empty() && self.chance(70);
        let mut events: Vec<_> = (0..self.property.events.len()).collect();
        self.rng.shuffle(&mut events);
        let mut edges = Vec::new();
        while !events.is_empty() {
            let size = if events.len() > 1 && self.chance(20) { 2 } else { 1 };
            let group = events.split_off(events.len() - size);
            // An uncontrollable event with no edge usually makes an enforcer impossible.
            let needed = group.iter().any(|&event| !self.property.events[event].controllable) && self.chance(70);
            let guarded = self.chance(55);
            if let Some(guard) = self.guard(scope).filter(|_| guarded) {
                edges.push(self.edge(&group, Some(guard), scope));
            }
            if needed || self.chance(if guarded { 50 } else { 80 }) {
                let guard = if !needed && self.chance(20) { self.guard(scope) } else { None };
                edges.push(self.edge(&group, guard, scope));
            }
        }
        if expires {
            edges.iter_mut().for_each(|edge| self.expire(edge, scope));
        }
        State { accepting, edges }
    }

    fn expire(&mut self, edge: &mut Edge, scope: &Scope) {
        let relation = self.pick(&[Relation::Less, Relation::AtMost]);
        edge.guard = Some(Formula::Clock(scope.clocks.start, relation, self.rng.u64(2..=6)));
    }

    fn edge(&mut self, events: &[usize], guard: Option<Formula>, scope: &Scope) -> Edge {
        let target = self.chance(75).then(|| self.rng.usize(..scope.states));
        let mut actions = Vec::new();
        let reset: Vec<_> = scope.clocks.clone().filter(|_| self.chance(40)).collect();
        if !reset.is_empty() {
            actions.push(Action::Reset(reset));
        }
        if scope.writes {
            let count = self.rng.usize(0..=2);
            actions.extend((0..count).map(|_| self.assignment(events)));
        }
        self.rng.shuffle(&mut actions);
        Edge { events: events.to_vec(), guard, target, actions }
    }

    fn guard(&mut self, scope: &Scope) -> Option<Formula> {
        let first = self.test(scope)?;
        Some(match self.rng.u8(0..10) {
            0..=1 => Formula::logic(Connective::And, first, self.test(scope)?),
            2 => Formula::logic(Connective::Or, first, self.test(scope)?),
            3 => !first,
            _ => first,
        })
    }

    fn test(&mut self, scope: &Scope) -> Option<Formula> {
        if !scope.clocks.is_empty() && (self.conditions.is_empty() || self.rng.bool()) {
            return Some(Formula::Clock(self.rng.usize(scope.clocks.clone()), self.relation(), self.rng.u64(1..=5)));
        }
        self.rng.choice(&self.conditions).cloned()
    }

    /// A variable grows by a small constant at most, so no trace of a sane length overflows it.
    fn assignment(&mut self, events: &[usize]) -> Action {
        let variables = self.property.variables.len();
        let has_field = events.iter().all(|&event| !self.property.events[event].fields.is_empty());
        let small = if has_field && self.chance(70) { Term::Field(0) } else { Term::Constant(self.rng.i64(0..=2)) };
        let other = Box::new(Term::Variable(self.rng.usize(..variables)));
        let (assignment, term) = match self.rng.u8(0..8) {
            0 => (Assignment::Set, small),
            1 => (Assignment::Set, Term::Sum(other, small.into())),
            2 => {
                let double = Term::Product(Term::Constant(2).into(), small.into());
                (Assignment::Set, Term::Difference(double.into(), other))
            }
            3..=5 => (Assignment::Add, small),
            _ => (Assignment::Subtract, small),
        };
        Action::Assign(self.rng.usize(..variables), assignment, term)
    }
}
