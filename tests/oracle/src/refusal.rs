//! Whether the compiler must refuse a property.
//! Questions about all the requirements together search the product of their machines, within a budget.

use std::collections::BTreeSet;

use crate::alphabet::Letter;
use crate::machine::Machine;
use crate::{Oracle, Requirement, Verdict};

/// How many nodes of the product a search may find.
const BUDGET: usize = 5_000;

/// What the compiler must do with a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ruling {
    /// It must compile it.
    Accepted,
    /// It must refuse it. Where several reasons apply, this is the first in the order of [`Refusal`].
    Refused(Refusal),
    /// Either is allowed: a formula is bounded, the search was too large, or the language leaves the case open.
    Unknown,
}

/// Why a property is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A requirement is violated before any step.
    AlreadyViolated,
    /// Every requirement is satisfied before any step.
    AlreadySatisfied,
    /// With no creation event, an event that does not bind the key would violate as the first step.
    NeedsCreation,
    /// No finite trace satisfies an enforcer's requirements.
    NoFiniteTrace,
    /// Uncontrollable events can force a violation from the start.
    Uncontrollable,
    /// Steps that the enforcer admits can lead to a deadline.
    Deadline,
}

impl Oracle {
    /// Whether the compiler must refuse the property.
    pub fn ruling(&self) -> Ruling {
        let product = Product { oracle: self, machines: self.machines.iter().flatten().collect() };
        let bounded = product.machines.len() < self.machines.len();
        if product.machines.iter().any(|machine| machine.is_violated(0)) {
            Ruling::Refused(Refusal::AlreadyViolated)
        } else if !bounded && product.all(&product.start(), Verdict::Satisfied) {
            Ruling::Refused(Refusal::AlreadySatisfied)
        } else if self.needs_creation() {
            Ruling::Refused(Refusal::NeedsCreation)
        } else if bounded || product.is_decided_by_its_start() {
            Ruling::Unknown
        } else if self.property.mechanism.is_some() {
            product.enforceability().unwrap_or(Ruling::Unknown)
        } else {
            Ruling::Accepted
        }
    }

    fn needs_creation(&self) -> bool {
        let unkeyed = |&letter: &Letter| self.alphabet.event(letter).is_some_and(|it| !self.property.events[it].keyed);
        let blames = |(requirement, machine): (&Requirement, &Option<Machine>)| {
            let violates = |letter| machine.as_ref().is_some_and(|it| it.is_violated(it.after(0, letter)));
            !matches!(requirement, Requirement::Never(_)) && self.alphabet.letters().filter(unkeyed).any(violates)
        };
        self.property.key.is_some()
            && !self.property.has_creation()
            && self.property.requirements.iter().zip(&self.machines).any(blames)
    }
}

struct Product<'a> {
    oracle: &'a Oracle,
    machines: Vec<&'a Machine>,
}

/// A node of each machine.
type Nodes = Vec<usize>;

impl Product<'_> {
    /// Returns `None` where the answer is unknown.
    fn enforceability(&self) -> Option<Ruling> {
        let alive = |nodes: &Nodes| self.all(nodes, Verdict::Pending);
        if !self.search(vec![self.start()], |_| true, alive, |nodes| self.all(nodes, Verdict::Holding))? {
            return Some(Ruling::Refused(Refusal::NoFiniteTrace));
        }
        let uncontrollable = |letter| !self.oracle.property.controls(self.oracle.alphabet.event(letter));
        let safe = |nodes: &Nodes| self.each(nodes).all(|(machine, node)| !machine.losing[node]);
        if !self.entries(uncontrollable).iter().all(safe) {
            return Some(Ruling::Refused(Refusal::Uncontrollable));
        }
        let due = |nodes: &Nodes| self.each(nodes).any(|(machine, node)| machine.is_at_deadline(node));
        let has_deadline = |machine: &&Machine| (0..machine.verdicts.len()).any(|node| machine.is_at_deadline(node));
        if !self.machines.iter().any(has_deadline) || !self.search(self.entries(|_| true), |_| true, safe, due)? {
            return Some(Ruling::Accepted);
        }
        // An uncontrollable event after a deadline violates, so an enforcer could instead refuse the way there.
        let avoidable = self.oracle.alphabet.letters().any(uncontrollable)
            && !self.search(self.entries(uncontrollable), uncontrollable, safe, due)?;
        (!avoidable).then_some(Ruling::Refused(Refusal::Deadline))
    }

    /// Whether a keyed property has a final verdict after every first step that a binding can have. The language
    /// does not say if that counts as "before any step".
    fn is_decided_by_its_start(&self) -> bool {
        let entries = self.entries(|_| true);
        let hopeless = |index: usize| entries.iter().all(|nodes| self.machines[index].is_violated(nodes[index]));
        (0..self.machines.len()).any(hopeless) || entries.iter().all(|nodes| self.all(nodes, Verdict::Satisfied))
    }

    /// Where time starts to count: at the start, or for a keyed property after a first step that is `allowed`.
    fn entries(&self, allowed: impl Fn(Letter) -> bool) -> Vec<Nodes> {
        let Oracle { property, alphabet, .. } = self.oracle;
        if property.key.is_none() {
            return vec![self.start()];
        }
        let first =
            alphabet.letters().filter(|&letter| allowed(letter) && property.starts_with(alphabet.event(letter)));
        first.map(|letter| self.after(&self.start(), letter)).collect()
    }

    /// Whether waiting and `allowed` letters lead to a `goal` while staying `within`. `None` is past the budget.
    fn search(
        &self,
        mut waiting: Vec<Nodes>,
        allowed: impl Fn(Letter) -> bool,
        within: impl Fn(&Nodes) -> bool,
        goal: impl Fn(&Nodes) -> bool,
    ) -> Option<bool> {
        let mut seen = BTreeSet::new();
        while let Some(nodes) = waiting.pop() {
            if !within(&nodes) || !seen.insert(nodes.clone()) {
                continue;
            }
            if goal(&nodes) {
                return Some(true);
            }
            if seen.len() > BUDGET {
                return None;
            }
            waiting.extend(self.oracle.alphabet.letters().filter(|&it| allowed(it)).map(|it| self.after(&nodes, it)));
            waiting.push(self.each(&nodes).map(|(machine, node)| machine.later(node)).collect());
        }
        Some(false)
    }

    fn start(&self) -> Nodes {
        vec![0; self.machines.len()]
    }

    fn after(&self, nodes: &Nodes, letter: Letter) -> Nodes {
        self.each(nodes).map(|(machine, node)| machine.after(node, letter)).collect()
    }

    /// Whether every verdict is `least` or better.
    fn all(&self, nodes: &Nodes, least: Verdict) -> bool {
        self.each(nodes).all(|(machine, node)| machine.verdicts[node] >= least)
    }

    fn each(&self, nodes: &Nodes) -> impl Iterator<Item = (&Machine, usize)> {
        self.machines.iter().copied().zip(nodes.iter().copied())
    }
}
