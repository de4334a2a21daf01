//! The bits of each variable in decision diagrams, and the budget of the diagrams.
//!
//! A variable holds its value less the least. Each bit is followed by its copy for the state after a step.

use super::set::Set;
use super::{Bdd, order};
use crate::engine::{Decided, Engine, Options, Progress, Stop};
use crate::finite::System;
use crate::limits;
use oxidd::bcdd::BCDDManagerRef;
use oxidd::util::num::F64;
use oxidd::util::{OptBool, SatCountCache};
use oxidd::{BooleanFunction, Manager, ManagerRef};
use std::cell::Cell;

/// With its slot in the table that keeps nodes unique.
const NODE_BYTES: usize = 32;
/// What an operation costs of a turn, besides the nodes that it makes.
const OPERATION: usize = 24;
/// Dead nodes are collected when there are this many, or twice as many as were left the last time.
const COLLECT_AT: usize = 1 << 19;

/// How much work the engine may do: the nodes that it makes, and a cost for each operation.
#[derive(Clone, Copy)]
pub struct Turn {
    pub least: usize,
    pub most: usize,
    /// Between those, what it earns for each state that it has reached.
    pub rate: f64,
}

impl Turn {
    pub const ENDLESS: Turn = Turn { least: usize::MAX, most: usize::MAX, rate: 0.0 };
}

#[derive(Clone)]
pub struct Bit {
    pub number: u32,
    pub now: Bdd,
    pub next: Bdd,
}

pub struct Encoding<'a> {
    pub system: &'a System,
    /// For each variable, from its least significant bit.
    pub bits: Vec<Vec<Bit>>,
    /// Each bit's variable and place in it, from the bottom of the diagrams.
    upwards: Vec<(usize, u32)>,
    pub options: Options<'a>,
    turn: Turn,
    allowed: Cell<usize>,
    /// The nodes that were made and collected, with the cost of the operations.
    spent: Cell<usize>,
    survivors: Cell<usize>,
    /// It comes last, so that it outlives the diagrams above.
    manager: BCDDManagerRef,
}

impl<'a> Encoding<'a> {
    pub fn new(system: &'a System, options: Options<'a>, turn: Turn) -> Decided<Self> {
        let width = |variable: usize| system.model.variables[variable].domain.interval().bits();
        let total: u32 = (0..system.model.variables.len()).map(width).sum();
        if total > limits::SYMBOLIC_BITS {
            return Err(Stop::Unsuited(format!(
                "the symbolic engine takes at most {} bits of state",
                limits::SYMBOLIC_BITS
            )));
        }
        // A turn's end is seen between operations. The capacity stops one that would go far past it.
        let capacity = (options.bytes / NODE_BYTES).min(turn.most.saturating_mul(2)).min(1 << 30);
        // The cache is written out at once, so it suits the shortest turn.
        let cache = (capacity / 8).min(turn.least.saturating_mul(8)).min(1 << total.clamp(8, 20)).max(1);
        let manager = oxidd::bcdd::new_manager(capacity, cache, 1);
        manager.with_manager_exclusive(|manager| manager.add_vars(2 * total));
        let (mut upwards, mut bits) = (Vec::new(), vec![Vec::new(); system.model.variables.len()]);
        for group in order::groups(&system.model).iter().rev() {
            for place in 0..group.iter().copied().map(width).max().unwrap_or(0) {
                upwards.extend(group.iter().rev().filter(|&&one| place < width(one)).map(|&one| (one, place)));
            }
        }
        let literal = |number| manager.with_manager_shared(|manager| Bdd::var(manager, number));
        for (&(variable, _), level) in upwards.iter().zip((0..total).rev()) {
            bits[variable].push(Bit { number: 2 * level, now: literal(2 * level)?, next: literal(2 * level + 1)? });
        }
        let [allowed, spent, survivors] = [turn.least, 0, 0].map(Cell::new);
        Ok(Encoding { system, bits, upwards, options, turn, allowed, spent, survivors, manager })
    }

    pub fn constant(&self, value: bool) -> Bdd {
        self.manager.with_manager_shared(|manager| if value { Bdd::t(manager) } else { Bdd::f(manager) })
    }

    /// Counts an operation against the budget, and collects dead nodes when that is due.
    pub fn check(&self) -> Decided<()> {
        let size = self.manager.with_manager_shared(|manager| {
            let (room, nodes) = (self.options.bytes / NODE_BYTES, manager.num_inner_nodes());
            if nodes <= (2 * self.survivors.get()).max(COLLECT_AT.min(room / 2)) {
                return nodes;
            }
            self.spent.set(self.spent.get() + manager.gc());
            self.survivors.set(manager.num_inner_nodes());
            self.survivors.get()
        });
        self.spent.set(self.spent.get() + OPERATION);
        self.options.check(Progress { engine: Engine::Symbolic, size, bytes: size * NODE_BYTES })?;
        if self.spent.get() + size <= self.allowed.get() { Ok(()) } else { Err(Stop::Turn) }
    }

    /// Takes note of the states that have been reached, which only a limit or a turn needs counted.
    pub fn check_reached(&self, reached: &Set) -> Decided<()> {
        if self.options.states.is_none() && self.allowed.get() == self.turn.most {
            return Ok(());
        }
        let states: f64 = reached.parts().map(|(_, states)| self.count(states)).sum();
        self.allowed.set(((states * self.turn.rate) as usize).clamp(self.allowed.get(), self.turn.most));
        self.options.check_states(states)
    }

    /// The number of states in a set.
    pub fn count(&self, states: &Bdd) -> f64 {
        let bits = self.bits.iter().map(Vec::len).sum::<usize>() as u32;
        states.sat_count(bits, &mut SatCountCache::<F64, rustc_hash::FxBuildHasher>::default()).0
    }

    pub fn least(&self, variable: usize) -> i64 {
        self.system.model.variables[variable].domain.interval().least as i64
    }

    /// One state of a set that has some.
    pub fn pick(&self, states: &Bdd) -> Vec<i64> {
        let cube = states.pick_cube(|_, _, _| false).expect("callers know that the set has a state");
        let number = |bits: &[Bit]| {
            bits.iter().rev().fold(0, |all, bit| all << 1 | i64::from(cube[bit.number as usize] == OptBool::True))
        };
        self.bits.iter().enumerate().map(|(variable, bits)| number(bits) + self.least(variable)).collect()
    }

    /// The states in which the variables that are given a value have it.
    pub fn valued(&self, value: impl Fn(usize) -> Option<i64>) -> Decided<Bdd> {
        let mut states = self.constant(true);
        for &(variable, place) in &self.upwards {
            let Some(value) = value(variable) else { continue };
            let (bit, is_set) =
                (&self.bits[variable][place as usize], (value - self.least(variable)) >> place & 1 == 1);
            states = if is_set { bit.now.and(&states)? } else { bit.now.imp_strict(&states)? };
        }
        Ok(states)
    }

    pub fn only(&self, state: &[i64]) -> Decided<Bdd> {
        self.valued(|variable| Some(state[variable]))
    }
}
