//! Runs parties together, behind any filters, and numbers the states that they come to. Alike states are one.

use super::filter::{Filter, History};
use super::party::{Outline, Party, Standpoint};
use super::{Row, regions};
use crate::engine::{Decided, Marks, Stop};
use crate::limits;
use enforce_compiler::runs::Likeness;
use enforce_runtime::Time;
use rustc_hash::FxHashMap;

/// What a state costs besides its likeness.
const STATE_BYTES: usize = 640;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub target: u32,
    pub marks: Marks,
}

#[derive(Clone, Default)]
pub struct State {
    pub now: Time,
    /// Nothing before the first step.
    standpoints: Option<Vec<Standpoint>>,
    histories: Vec<History>,
}

/// It accepts a run that all its parties do. If one reads time, time must also pass without bound.
pub struct Watch<'p> {
    pub parties: Vec<Party<'p>>,
    filters: &'p [Filter<'p>],
    /// If steps can come at any time, a duration of which every bound is a multiple.
    grain: Option<u64>,
    is_timed: bool,
    /// The first state that was found with each likeness.
    states: Vec<State>,
    is_violated: Vec<bool>,
    numbers: FxHashMap<(Vec<Outline>, Likeness), u32>,
    bytes: usize,
}

impl<'p> Watch<'p> {
    pub fn new(parties: Vec<Party<'p>>, filters: &'p [Filter<'p>], grain: Option<u64>) -> Decided<Self> {
        let (is_timed, numbers) = (parties.iter().any(Party::is_timed), FxHashMap::default());
        let watch = Watch {
            parties,
            filters,
            grain,
            is_timed,
            states: vec![State::default()],
            is_violated: vec![false],
            numbers,
            bytes: 0,
        };
        let too_many = || Stop::Beyond(format!("the formulas wait for more than {} things at once", Marks::BITS - 1));
        if watch.marks() < Marks::BITS as usize { Ok(watch) } else { Err(too_many()) }
    }

    pub fn marks(&self) -> usize {
        self.parties.iter().map(Party::marks).sum::<usize>() + usize::from(self.is_timed)
    }

    /// How many states it has numbered.
    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn is_violated(&self, state: u32) -> bool {
        self.is_violated[state as usize]
    }

    pub fn state(&self, number: u32) -> &State {
        &self.states[number as usize]
    }

    /// The requirement that the last party finds failed on a run that ends in this state, and how.
    pub fn explain(&self, state: u32) -> Option<(usize, String)> {
        self.parties.last()?.explain(self.state(state).standpoints.as_ref()?.last()?)
    }

    /// Where it can be `elapsed` nanoseconds later, after the row if there is one.
    pub fn step(&mut self, state: u32, row: Option<&Row>, elapsed: u64) -> Decided<Vec<Move>> {
        let successors = self.successors(&self.state(state).clone(), row, elapsed)?;
        let number = |(state, marks)| Ok(Move { target: self.number(&state)?, marks });
        let mut moves = successors.into_iter().map(number).collect::<Decided<Vec<_>>>()?;
        moves.sort_unstable();
        moves.dedup();
        Ok(moves)
    }

    /// The same, from a state and to states that need not be the first of their likeness.
    pub fn successors(&mut self, from: &State, row: Option<&Row>, elapsed: u64) -> Decided<Vec<(State, Marks)>> {
        let now = from.now.after(elapsed);
        if now == Time::MAX {
            return Err(Stop::Beyond("a run lasts longer than time can be counted".into()));
        }
        let (mut rows, mut histories) = (Vec::from_iter(row.map(|row| (row.clone(), now))), from.histories.clone());
        histories.resize_with(self.filters.len(), History::default);
        for (filter, history) in self.filters.iter().zip(&mut histories) {
            rows = filter.pass(history, rows, now)?;
        }
        let mut steps: Vec<_> = rows.iter().map(|(row, at)| (Some(row), *at)).collect();
        steps.extend(steps.last().is_none_or(|&(_, at)| at < now).then_some((None, now)));

        let passes = elapsed > 0 && self.grain.is_none_or(|grain| now.as_nanos().is_multiple_of(grain));
        let mut ways = vec![(Vec::new(), Marks::from(self.is_timed && passes))];
        for (number, party) in self.parties.iter_mut().enumerate() {
            let firsts = from.standpoints.as_ref().map_or_else(|| party.starts(), |all| vec![all[number].clone()]);
            let mut own: Vec<_> = firsts.into_iter().map(|standpoint| (standpoint, 0)).collect();
            for &(row, at) in &steps {
                for (standpoint, earlier) in std::mem::take(&mut own) {
                    own.extend(
                        party.step(&standpoint, row, at)?.into_iter().map(|(next, marks)| (next, marks | earlier)),
                    );
                }
            }
            if ways.len() * own.len() > limits::OBSERVER_STATES {
                return Err(too_many_states());
            }
            let joined = |(way, all): &(Vec<Standpoint>, Marks), (one, marks): &(Standpoint, Marks)| {
                ([&way[..], std::slice::from_ref(one)].concat(), all << party.marks() | marks)
            };
            ways = ways.iter().flat_map(|way| own.iter().map(move |one| joined(way, one))).collect();
        }
        let state = |standpoints| State { now, standpoints: Some(standpoints), histories: histories.clone() };
        Ok(ways.into_iter().map(|(standpoints, marks)| (state(standpoints), marks)).collect())
    }

    fn describe(&self, state: &State) -> (Vec<Outline>, Likeness) {
        let mut likeness = Likeness::default();
        self.filters.iter().zip(&state.histories).for_each(|(filter, history)| filter.describe(history, &mut likeness));
        let standpoints = self.parties.iter().zip(state.standpoints.iter().flatten());
        let outlines =
            standpoints.map(|(party, standpoint)| party.describe(standpoint, state.now, &mut likeness)).collect();
        // Whole grains since time 0 show that time does not stop.
        likeness.instants.extend(self.grain.map(|grain| -i128::from(state.now.as_nanos() % grain)));
        (outlines, likeness)
    }

    /// The number of the states that are like this one.
    pub fn number(&mut self, state: &State) -> Decided<u32> {
        let mut key = self.describe(state);
        self.grain.iter().for_each(|&grain| regions::coarsen(&mut key.1.instants, grain));
        if let Some(&known) = self.numbers.get(&key) {
            return Ok(known);
        } else if self.states.len() == limits::OBSERVER_STATES {
            return Err(too_many_states());
        }
        let Likeness { words, values, instants } = &key.1;
        self.bytes +=
            STATE_BYTES + 2 * (size_of_val(&words[..]) + size_of_val(&values[..]) + size_of_val(&instants[..]));
        self.bytes += state.histories.iter().map(History::bytes).sum::<usize>();
        self.numbers.insert(key, self.states.len() as u32);
        self.is_violated.push(state.standpoints.iter().flatten().any(Standpoint::is_violated));
        self.states.push(state.clone());
        Ok(self.states.len() as u32 - 1)
    }

    /// The time that takes a state to its next region.
    pub fn next_region(&self, state: &State) -> Option<u64> {
        regions::next(&self.describe(state).1.instants, self.grain?)
    }
}

fn too_many_states() -> Stop {
    Stop::Beyond(format!("the property comes to more than {} states of its own", limits::OBSERVER_STATES))
}
