//! A requirement as an explicit deterministic graph with an exact verdict at each node.
//! A node has a move for each letter and one for a nanosecond of waiting. Node 0 is the start.

use crate::alphabet::{Alphabet, Letter};
use crate::derivative::Language;
use crate::tableau::{States, Tableau};
use crate::timed::{Configuration, largest_constant};
use crate::{Action, Assignment, Automaton, Property, Requirement, Term, Verdict, graph};

pub struct Machine {
    /// For each node, its successor by each letter and then by waiting.
    moves: Vec<Vec<usize>>,
    /// A formula's start is never `Holding` here: the empty trace does not count as meeting it.
    pub verdicts: Vec<Verdict>,
    /// Whether a node is violated, or uncontrollable events can lead from it to a violating step.
    pub losing: Vec<bool>,
    /// A formula's tableau.
    pub tableau: Option<Tableau>,
    /// What each node of an automaton stands for. `None` follows a step with no edge.
    pub configurations: Vec<Option<Configuration>>,
}

/// What is known of a formula after some steps.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Knowledge {
    Start,
    /// Where the runs that make it true end, and those that make it false.
    Open(States, States),
    Final(Verdict),
}

impl Machine {
    /// Returns `None` for a bounded formula.
    pub fn new(requirement: &Requirement, property: &Property, alphabet: &Alphabet) -> Option<Self> {
        let mut machine = match requirement {
            Requirement::Require(formula) if formula.is_bounded() => return None,
            Requirement::Require(formula) => Self::formula(Tableau::new(formula, alphabet), alphabet),
            Requirement::Match(regex) => {
                let (moves, matched) = Self::derivatives(Language::new(regex, alphabet), alphabet);
                Self::accepting(moves, &matched)
            }
            Requirement::Never(regex) => Self::never(Language::new(regex, alphabet), alphabet),
            Requirement::Automaton(automaton) => {
                let ceiling = |clock| largest_constant(requirement, clock).map_or(0, |limit| limit + 1);
                Self::automaton(automaton, &(0..property.clocks.len()).map(ceiling).collect::<Vec<_>>(), alphabet)
            }
        };
        machine.losing = machine.losing_nodes(property, alphabet);
        Some(machine)
    }

    pub fn after(&self, node: usize, letter: Letter) -> usize {
        self.moves[node][letter]
    }

    pub fn later(&self, node: usize) -> usize {
        *self.moves[node].last().expect("every node can wait")
    }

    pub fn is_violated(&self, node: usize) -> bool {
        self.verdicts[node] == Verdict::Violated
    }

    /// Whether this is the last instant at which acceptance is reachable.
    pub fn is_at_deadline(&self, node: usize) -> bool {
        !self.is_violated(node) && self.is_violated(self.later(node))
    }

    /// For each node, whether some continuation leads to a node that is `wanted`.
    pub fn can_reach(&self, wanted: impl Fn(usize) -> bool) -> Vec<bool> {
        let edges = self.moves.iter().enumerate().flat_map(|(from, moves)| moves.iter().map(move |&to| (from, to)));
        graph::can_reach((0..self.moves.len()).map(wanted).collect(), &edges.collect::<Vec<_>>())
    }

    fn bare(moves: Vec<Vec<usize>>) -> Self {
        Self { moves, verdicts: vec![], losing: vec![], tableau: None, configurations: vec![] }
    }

    /// Verdicts over finite continuations.
    pub fn accepting(moves: Vec<Vec<usize>>, accepted: &[bool]) -> Self {
        let machine = Self::bare(moves);
        let can_hold = machine.can_reach(|node| accepted[node]);
        let can_fail = machine.can_reach(|node| !accepted[node]);
        let verdict = |node: usize| match (can_hold[node], can_fail[node], accepted[node]) {
            (false, _, _) => Verdict::Violated,
            (_, false, _) => Verdict::Satisfied,
            (_, _, true) => Verdict::Holding,
            (_, _, false) => Verdict::Pending,
        };
        Self { verdicts: (0..accepted.len()).map(verdict).collect(), ..machine }
    }

    fn derivatives(start: Language, alphabet: &Alphabet) -> (Vec<Vec<usize>>, Vec<bool>) {
        let (languages, moves) = graph::explore(start, |language| {
            alphabet.letters().map(|letter| language.after(letter)).chain([language.clone()]).collect()
        });
        (moves, languages.iter().map(Language::has_empty_word).collect())
    }

    /// A node is violated when a match ends there. The moves go on, to find the later matches.
    fn never(language: Language, alphabet: &Alphabet) -> Self {
        let (moves, matched) = Self::derivatives(language.at_the_end(), alphabet);
        let machine = Self::bare(moves);
        let verdict = |(&matched, can_match)| match (matched, can_match) {
            (true, _) => Verdict::Violated,
            (false, true) => Verdict::Holding,
            (false, false) => Verdict::Satisfied,
        };
        Self { verdicts: matched.iter().zip(machine.can_reach(|node| matched[node])).map(verdict).collect(), ..machine }
    }

    fn automaton(automaton: &Automaton, ceilings: &[u64], alphabet: &Alphabet) -> Self {
        let start = Configuration { state: 0, clocks: vec![0; ceilings.len()] };
        let (configurations, moves) = graph::explore(Some(start), |here| {
            let here = here.as_ref();
            let after = |letter| Some(here?.after(here?.edge(automaton, alphabet, letter)?));
            alphabet.letters().map(after).chain([here.map(|here| here.later(ceilings))]).collect()
        });
        let accepted = |it: &Option<Configuration>| it.as_ref().is_some_and(|it| automaton.states[it.state].accepting);
        let accepted: Vec<_> = configurations.iter().map(accepted).collect();
        let mut machine = Self::accepting(moves, &accepted);
        // An overflow is a violation too, so where arithmetic can still come, something can break it.
        let computes = machine.can_reach(|node| {
            let edge = |letter| configurations[node].as_ref()?.edge(automaton, alphabet, letter);
            alphabet.letters().filter_map(edge).flat_map(|edge| &edge.actions).any(is_arithmetic)
        });
        for (verdict, _) in machine.verdicts.iter_mut().zip(computes).filter(|(_, computes)| *computes) {
            *verdict = Verdict::Holding.min(*verdict);
        }
        Self { configurations, ..machine }
    }

    fn formula(tableau: Tableau, alphabet: &Alphabet) -> Self {
        let after = |knowledge: &Knowledge, letter| {
            let first = |value| tableau.advance_where(&tableau.start(), letter, tableau.root(), value);
            let (holds, fails) = match knowledge {
                Knowledge::Start => (first(true), first(false)),
                Knowledge::Open(holds, fails) => (tableau.advance(holds, letter), tableau.advance(fails, letter)),
                Knowledge::Final(_) => return knowledge.clone(),
            };
            match (tableau.can_go_on(&holds), tableau.can_go_on(&fails)) {
                (false, _) => Knowledge::Final(Verdict::Violated),
                (_, false) => Knowledge::Final(Verdict::Satisfied),
                _ => Knowledge::Open(holds, fails),
            }
        };
        let (nodes, moves) = graph::explore(Knowledge::Start, |knowledge| {
            alphabet.letters().map(|letter| after(knowledge, letter)).chain([knowledge.clone()]).collect()
        });
        let certain = |verdict| alphabet.letters().all(|letter| nodes[moves[0][letter]] == Knowledge::Final(verdict));
        let verdict = |knowledge: &Knowledge| match knowledge {
            Knowledge::Start if certain(Verdict::Violated) => Verdict::Violated,
            Knowledge::Start if certain(Verdict::Satisfied) => Verdict::Satisfied,
            Knowledge::Open(holds, _) if tableau.can_end(holds) => Verdict::Holding,
            Knowledge::Start | Knowledge::Open(..) => Verdict::Pending,
            Knowledge::Final(verdict) => *verdict,
        };
        Self { verdicts: nodes.iter().map(verdict).collect(), tableau: Some(tableau), ..Self::bare(moves) }
    }

    fn losing_nodes(&self, property: &Property, alphabet: &Alphabet) -> Vec<bool> {
        let nodes = 0..self.moves.len();
        let mut edges = Vec::new();
        for node in nodes.clone() {
            let uncontrollable = alphabet.letters().filter(|&letter| !property.controls(alphabet.event(letter)));
            edges.extend(uncontrollable.map(|letter| (node, self.after(node, letter))));
            // A missed deadline is the fault of time, not of an event.
            if !self.is_at_deadline(node) {
                edges.push((node, self.later(node)));
            }
        }
        graph::can_reach(nodes.map(|node| self.is_violated(node)).collect(), &edges)
    }
}

fn is_arithmetic(action: &Action) -> bool {
    fn varies(term: &Term) -> bool {
        match term {
            Term::Constant(_) => false,
            Term::Field(_) | Term::Signal(_) | Term::Variable(_) => true,
            Term::Sum(one, other) | Term::Difference(one, other) | Term::Product(one, other) => {
                varies(one) || varies(other)
            }
        }
    }
    match action {
        Action::Reset(_) | Action::Assign(_, Assignment::Set, Term::Field(_) | Term::Signal(_) | Term::Variable(_)) => {
            false
        }
        Action::Assign(_, Assignment::Set, term) => varies(term),
        Action::Assign(..) => true,
    }
}
