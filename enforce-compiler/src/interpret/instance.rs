//! The memory of one interpreted instance: a word for its states and flags, and a *cell* for each other thing.
//!
//! There can be a million instances, so one with a single cell is five words and allocates nothing.

use super::relays::Relay;
use super::scalar::Scalar;
use crate::plan::{self, ClockBound, RegisterKind};
use enforce_runtime::bounded::{
    Buffer, Circuit, Earliest, Gate, Held, Intervals, Latest, Previous, Register, Tally, Waits, Window,
};
use enforce_runtime::store::{Link, Links};
use enforce_runtime::{Time, Wait};
use smallvec::{Array, SmallVec, smallvec};
use std::ops::{Deref, DerefMut};

/// One instance of an interpreted property. Its `Layout` says what is where.
#[derive(Clone)]
pub struct Instance {
    pub(super) head: u64,
    pub(super) cells: Cells,
}

const _: () = assert!(size_of::<Instance>() <= 40);

#[derive(Clone)]
pub(super) enum Cells {
    One(Cell),
    Many(Box<[Cell]>),
}

#[derive(Clone)]
#[repr(u8)]
pub(super) enum Cell {
    Previous(Previous),
    Held(Held),
    Latest(Latest),
    Earliest(Earliest),
    Tally(Tally),
    Intervals(Box<Intervals<Few<[[Time; 2]; 1]>>>),
    Window(Box<Window<Few<[Time; 2]>>>),
    Relay(Box<Relay>),
    /// The step that last reset it.
    Clock(Wait),
    Variable(Scalar),
    Gates(Box<Circuit<Vec<Gate>>>),
    Waits(Box<Waits<Vec<Wait>>>),
    /// The step since which a machine has been pending.
    Pending(Wait),
    /// States for which the head has no room.
    States(u64),
    /// A queue that a snapshot leaves out.
    Omitted,
}

/// Evaluates `$body` with `$register` bound to the register in a [`Cell`], or else `$otherwise`.
macro_rules! with_register {
    ($cell:expr, |$register:ident| $body:expr, $otherwise:expr) => {
        with_register!($cell, $register, $body, $otherwise, Previous Held Latest Earliest Tally Intervals Window)
    };
    ($cell:expr, $register:ident, $body:expr, $otherwise:expr, $($kind:ident)*) => {
        match $cell { $($crate::interpret::instance::Cell::$kind($register) => $body,)* _ => $otherwise }
    };
}
pub(super) use with_register;

/// Evaluates `$body` with `$circuit` bound to the circuit in a [`Cell`].
macro_rules! with_circuit {
    ($cell:expr, |$circuit:ident| $body:expr) => {
        match $cell {
            $crate::interpret::instance::Cell::Gates($circuit) => $body,
            $crate::interpret::instance::Cell::Waits($circuit) => $body,
            _ => unreachable!("the layout has a circuit here"),
        }
    };
}
pub(super) use with_circuit;

impl Cell {
    pub fn of_register(register: &plan::Register) -> Cell {
        match register.kind {
            RegisterKind::Previous => Cell::Previous(Register::new()),
            RegisterKind::Held => Cell::Held(Register::new()),
            RegisterKind::Latest => Cell::Latest(Register::new()),
            RegisterKind::Earliest => Cell::Earliest(Register::new()),
            RegisterKind::Tally => Cell::Tally(Register::new()),
            RegisterKind::Intervals => Cell::Intervals(Box::new(Register::new())),
            RegisterKind::Window => Cell::Window(Box::new(Register::new())),
            RegisterKind::Stack(grammar) => Cell::Relay(Box::new(Relay::of_grammar(grammar))),
            RegisterKind::Relations(query) => Cell::Relay(Box::new(Relay::of_query(query))),
        }
    }

    pub fn of_circuit(circuit: &plan::Circuit) -> Cell {
        if circuit.shape().is_queue() { Cell::Waits(Box::default()) } else { Cell::Gates(Box::default()) }
    }

    #[inline(always)]
    pub fn clock(&self) -> Wait {
        if let Cell::Clock(reset) = self { *reset } else { unreachable!("the layout has a clock here") }
    }

    #[inline(always)]
    pub fn variable(&self) -> &Scalar {
        if let Cell::Variable(value) = self { value } else { unreachable!("the layout has a variable here") }
    }

    /// Lets a register remember a step with these operands, of which the last says whether there is a breach.
    #[inline(always)]
    pub fn record(&mut self, setting: plan::Setting, [left, right, breach]: [bool; 3], now: Time) {
        if breach {
            with_register!(self, |register| register.spend(setting, now), ());
        }
        with_register!(self, |register| register.record(setting, left, right, now), ());
    }
}

/// Whether `bound` holds at `now` of the `clocks` that these cells start with.
#[inline]
pub(super) fn meets(bound: &ClockBound, clocks: &[Cell], now: Time) -> bool {
    let reset = clocks[bound.clock].clock().since;
    match bound.minus {
        None => i128::from(now.since(reset)) <= bound.at_most,
        Some(minus) => {
            ClockBound { clock: 0, minus: Some(1), ..*bound }.holds(&[reset, clocks[minus].clock().since], now)
        }
    }
}

impl Instance {
    pub(super) fn without_queues(&self) -> Instance {
        self.copied(|_, cell| match cell {
            Cell::Intervals(_) | Cell::Window(_) | Cell::Gates(_) | Cell::Waits(_) => Cell::Omitted,
            _ => cell.clone(),
        })
    }

    /// A copy for trying steps at `now`, without the times in the windows among its `registers`.
    pub(super) fn trial(&self, registers: &[plan::Register], now: Time) -> Instance {
        self.copied(|place, cell| match cell {
            Cell::Window(window) => Cell::Window(Box::new(window.trial(registers[place].setting, now))),
            _ => cell.clone(),
        })
    }

    #[inline]
    fn copied(&self, copy: impl Fn(usize, &Cell) -> Cell) -> Instance {
        let cells = match &self.cells {
            Cells::One(only) => Cells::One(copy(0, only)),
            Cells::Many(all) => Cells::Many(all.iter().enumerate().map(|(place, cell)| copy(place, cell)).collect()),
        };
        Instance { head: self.head, cells }
    }
}

impl From<Vec<Cell>> for Cells {
    fn from(cells: Vec<Cell>) -> Cells {
        <[Cell; 1]>::try_from(cells).map_or_else(|all| Cells::Many(all.into()), |[only]| Cells::One(only))
    }
}

impl Deref for Cells {
    type Target = [Cell];

    #[inline(always)]
    fn deref(&self) -> &[Cell] {
        match self {
            Cells::One(only) => std::slice::from_ref(only),
            Cells::Many(all) => all,
        }
    }
}

impl DerefMut for Cells {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Cell] {
        match self {
            Cells::One(only) => std::slice::from_mut(only),
            Cells::Many(all) => all,
        }
    }
}

/// The slots of a queue, or an entry's links. As many as `A` has are not on the heap.
pub struct Few<A: Array>(SmallVec<A>);

impl<A: Array<Item: Copy>> Clone for Few<A> {
    #[inline]
    fn clone(&self) -> Self {
        Few(SmallVec::from_slice(&self.0))
    }
}

impl<T, A: Array<Item = T>> AsRef<[T]> for Few<A> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        &self.0
    }
}

impl<T, A: Array<Item = T>> AsMut<[T]> for Few<A> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Copy + Default, A: Array<Item = T>> Buffer<T> for Few<A> {
    fn new() -> Self {
        Few(smallvec![T::default(); A::size()])
    }

    #[cold]
    fn grow(&mut self, limit: usize) {
        let slots = (2 * self.0.len()).min(limit).max(self.0.len());
        self.0.grow(slots);
        self.0.resize(slots, T::default());
    }
}

impl Links for Few<[Link; 2]> {
    #[inline]
    fn new(count: usize) -> Self {
        Few(smallvec![Link::default(); count])
    }
}
