//! Each rule as a deterministic automaton over columns and rules, with only the *places* that can reach its end.
//!
//! The LR construction runs on these, so `*`, `?` and `|` inside one rule never cause a conflict by themselves.

use super::letters::Letters;
use crate::automata::{Context, Sized, TooLarge, spread};
use crate::check::{Phrase, Rule};
use crate::collections::{Gather, Interner, Map, PushAll, Set};
use crate::{Diagnostic, limits};
use std::collections::BinaryHeap;

/// A column, or from [`Net::columns`] on a rule.
pub type Symbol = usize;

#[derive(Default)]
pub struct Place {
    pub rule: usize,
    pub is_end: bool,
    pub edges: Vec<(Symbol, usize)>,
    /// The columns that the rest of the rule can start with, and whether that rest can be empty.
    pub first: Set<usize>,
    pub can_be_empty: bool,
    /// The first edge of a shortest way to the end of the rule; nothing at the end, or if there is no way.
    shortest: Option<(Symbol, usize)>,
    is_productive: bool,
}

pub struct Net {
    pub columns: usize,
    /// Place 0 stands before the first rule, and place 1 after it.
    pub places: Vec<Place>,
    /// Where each rule starts. No edge leads there.
    pub starts: Vec<usize>,
}

/// Thompson's automaton of one rule. State 0 is its start, and state 1 its end.
#[derive(Default)]
struct Thompson {
    free: Vec<Vec<usize>>,
    edges: Vec<Vec<(Symbol, usize)>>,
}

impl Net {
    pub fn of(context: &mut Context, rules: &[Rule], letters: &Letters) -> Sized<Net> {
        let before = Place { edges: vec![(letters.columns, 1)], ..Place::default() };
        let places = vec![before, Place { is_end: true, ..Place::default() }];
        let mut net = Net { columns: letters.columns, places, starts: Vec::new() };
        for (number, rule) in rules.iter().enumerate() {
            let mut thompson = Thompson::default();
            let ends = [thompson.state()?, thompson.state()?];
            thompson.connect(&rule.body, ends, letters)?;
            net.determinise(context, &thompson, number)?;
        }
        net.trim();
        net.find_firsts(context)?;
        Ok(net)
    }

    /// The rule that a symbol stands for, if it is not a column.
    pub fn rule(&self, symbol: Symbol) -> Option<usize> {
        symbol.checked_sub(self.columns)
    }

    fn determinise(&mut self, context: &mut Context, thompson: &Thompson, rule: usize) -> Sized<()> {
        let (first, mut sets) = (self.places.len(), Interner::default());
        self.starts.push(first);
        sets.intern(thompson.closure(context, vec![0])?);
        while let Some(set) = sets.get(self.places.len() - first).cloned() {
            let mut targets = Map::<_, Vec<_>>::default();
            for &(symbol, target) in set.iter().flat_map(|&state| &thompson.edges[state]) {
                targets.or_default(symbol).push(target);
            }
            let mut place = Place { rule, is_end: set.contains(&1), ..Place::default() };
            for (symbol, states) in targets.into_sorted() {
                place.edges.push((symbol, first + sets.intern(thompson.closure(context, states)?)));
            }
            self.places.push(place);
            if first + sets.len() > limits::GRAMMAR_STATES {
                return Err(TooLarge::States(limits::GRAMMAR_STATES));
            }
        }
        Ok(())
    }

    /// Finds each place's shortest way to its end (Knuth's generalisation of Dijkstra), and drops the edges on none.
    fn trim(&mut self) {
        let mut users = vec![Vec::new(); self.places.len()];
        for (from, place) in self.places.iter().enumerate() {
            for &edge in &place.edges {
                for operand in self.operands(edge) {
                    users[operand].push((from, edge));
                }
            }
        }
        let ends = self.places.iter().enumerate().filter(|(_, place)| place.is_end);
        let mut queue = BinaryHeap::new();
        for (number, _) in ends {
            queue.push(std::cmp::Reverse((0u64, number, None)));
        }
        let mut lengths = vec![None; self.places.len()];
        while let Some(std::cmp::Reverse((length, place, edge))) = queue.pop() {
            if lengths[place].is_some() {
                continue;
            }
            (lengths[place], self.places[place].shortest, self.places[place].is_productive) =
                (Some(length), edge, true);
            for &(from, edge) in &users[place] {
                let step = u64::from(self.rule(edge.0).is_none());
                let total = self.operands(edge).try_fold(step, |sum, one| Some(sum.saturating_add(lengths[one]?)));
                if let Some(total) = total {
                    queue.push(std::cmp::Reverse((total, from, Some(edge))));
                }
            }
        }
        for (number, length) in lengths.iter().enumerate() {
            let mut edges = std::mem::take(&mut self.places[number].edges);
            edges.retain(|&edge| self.operands(edge).all(|operand| lengths[operand].is_some()));
            (self.places[number].edges, self.places[number].can_be_empty) = (edges, *length == Some(0));
        }
    }

    /// The places that an edge must get to the end from.
    fn operands(&self, (symbol, target): (Symbol, usize)) -> impl Iterator<Item = usize> + use<> {
        self.rule(symbol).map(|rule| self.starts[rule]).into_iter().chain([target])
    }

    fn find_firsts(&mut self, context: &mut Context) -> Sized<()> {
        let (mut heirs, mut news) = (vec![Vec::new(); self.places.len()], Vec::new());
        for (from, place) in self.places.iter().enumerate() {
            for &(symbol, target) in &place.edges {
                let Some(start) = self.rule(symbol).map(|rule| self.starts[rule]) else {
                    news.push((from, symbol));
                    continue;
                };
                heirs[start].push(from);
                if self.places[start].can_be_empty {
                    heirs[target].push(from);
                }
            }
        }
        while let Some((place, column)) = news.pop() {
            if self.places[place].first.insert(column) {
                news.push_all(heirs[place].iter().map(|&heir| (heir, column)));
                context.diagrams.spend(4 + heirs[place].len())?;
            }
        }
        Ok(())
    }

    /// The first `most` columns of a shortest word that `symbols` derive.
    pub fn spell(&self, symbols: &[Symbol], most: usize) -> Vec<usize> {
        let (mut word, mut pending) = (Vec::new(), symbols.iter().rev().map(|&symbol| (symbol, 1)).gather::<Vec<_>>());
        while let Some((symbol, rest)) = pending.pop().filter(|_| word.len() < most) {
            let next = |place: usize| self.places[place].shortest.filter(|_| !self.places[place].can_be_empty);
            pending.push_all(next(rest));
            match self.rule(symbol) {
                Some(rule) => pending.push_all(next(self.starts[rule])),
                None => word.push(symbol),
            }
        }
        word
    }

    pub fn is_empty(&self) -> bool {
        !self.places[0].is_productive
    }

    /// The rules that no word uses.
    pub fn warnings(&self, rules: &[Rule]) -> Vec<Diagnostic> {
        let mut seen = vec![false; self.places.len()];
        seen[0] = true;
        spread(&mut seen, &|place, found| {
            found.push_all(self.places[place].edges.iter().flat_map(|&edge| self.operands(edge)))
        });
        let warn = |(rule, &start): (&Rule, &usize)| {
            let (fault, help) = match self.places[start].is_productive {
                true => ("is used by no word of the first rule", "use it, or remove it"),
                false => ("matches no finite trace", "give it an alternative that ends, such as `| ()`"),
            };
            (!seen[start])
                .then(|| Diagnostic::warning(rule.span, format!("the rule `{}` {fault}", rule.name)).help(help))
        };
        rules.iter().zip(&self.starts).filter_map(warn).gather()
    }
}

impl Thompson {
    fn state(&mut self) -> Sized<usize> {
        self.free.push(Vec::new());
        self.edges.push(Vec::new());
        match self.free.len() <= 4 * limits::GRAMMAR_STATES {
            true => Ok(self.free.len() - 1),
            false => Err(TooLarge::States(limits::GRAMMAR_STATES)),
        }
    }

    /// Adds paths from `from` to `to` that spell `phrase`. None of them enters `from` or leaves `to`.
    fn connect(&mut self, phrase: &Phrase, [mut from, to]: [usize; 2], letters: &Letters) -> Sized<()> {
        match phrase {
            Phrase::Step(step) => self.edges[from].push_all(letters.matched[step].iter().map(|&column| (column, to))),
            Phrase::Rule(rule) => self.edges[from].push((letters.columns + rule, to)),
            Phrase::Either(all) => all.iter().try_for_each(|one| self.connect(one, [from, to], letters))?,
            Phrase::Sequence(all) => {
                for one in all {
                    from = self.append(one, from, letters)?;
                }
                self.free[from].push(to);
            }
            Phrase::Repeat(inner, least, most) => {
                for count in 0..most.unwrap_or(least.saturating_sub(1)) {
                    if count >= *least {
                        self.free[from].push(to);
                    }
                    from = self.append(inner, from, letters)?;
                }
                if most.is_none() {
                    let again = self.state()?;
                    self.free[from].push_all([again].into_iter().chain((*least == 0).then_some(to)));
                    from = self.append(inner, again, letters)?;
                    self.free[from].push(again);
                }
                self.free[from].push(to);
            }
        }
        Ok(())
    }

    fn append(&mut self, phrase: &Phrase, from: usize, letters: &Letters) -> Sized<usize> {
        let to = self.state()?;
        self.connect(phrase, [from, to], letters).map(|()| to)
    }

    /// The states that `pending` leads to for free, less those that only lead on. The two ends always stay.
    fn closure(&self, context: &mut Context, mut pending: Vec<usize>) -> Sized<Vec<usize>> {
        let mut seen = Set::default();
        while let Some(state) = pending.pop() {
            if seen.insert(state) {
                pending.extend_from_slice(&self.free[state]);
            }
        }
        context.diagrams.spend(4 * seen.len())?;
        let mut states: Vec<_> =
            seen.iter().copied().filter(|&state| state < 2 || !self.edges[state].is_empty()).gather();
        states.sort_unstable();
        Ok(states)
    }
}
