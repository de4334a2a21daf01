//! Where an instance keeps each thing. Its cells are the registers, then the clocks, the variables and the circuits,
//! and last what the machines need.

use super::instance::{Cell, Instance};
use super::relays::Relay;
use crate::plan::{Deadline, Machine, Plan, State};
use enforce_runtime::bounded::Register;
use enforce_runtime::{Origin, Time, Wait};

/// The lowest bits of an instance's head are its flags.
const FLAG_BITS: u32 = 3;

pub(super) struct Layout {
    pub machines: Vec<Seat>,
    /// The first cell of each kind.
    pub clocks: usize,
    pub variables: usize,
    pub circuits: usize,
    /// An instance that starts at time 0.
    blank: Instance,
}

/// Where one machine is kept.
pub(super) struct Seat {
    /// The cell with its state, if that is not in the head.
    word: Option<usize>,
    shift: u32,
    mask: u64,
    /// The cell that says since when it is pending, unless a clock always does.
    pending: Option<usize>,
    /// For each state.
    pub dues: Vec<Due>,
}

/// A state's deadline.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Due {
    Never,
    /// So many nanoseconds after the reset of the clock in this cell.
    After(u32, u64),
    Intricate,
}

impl Layout {
    pub fn of(plan: &Plan) -> Layout {
        let mut cells = Vec::from_iter(plan.registers.iter().map(Cell::of_register));
        let clocks = cells.len();
        cells.extend(plan.clocks.iter().map(|_| Cell::Clock(Wait::default())));
        let variables = cells.len();
        cells.extend(plan.variables.iter().map(|variable| Cell::Variable(variable.initial.datum().into())));
        let circuits = cells.len();
        cells.extend(plan.circuits.iter().map(Cell::of_circuit));
        let (mut word, mut used) = (None, FLAG_BITS);
        let seat = |machine: &Machine| {
            let mut add = |cell| {
                cells.push(cell);
                cells.len() - 1
            };
            let bits = machine.states.len().next_power_of_two().ilog2();
            if used + bits >= u64::BITS {
                (word, used) = (Some(add(Cell::States(0))), 0);
            }
            used += bits;
            let dues = Vec::from_iter(machine.states.iter().map(|state| Due::of(state, clocks)));
            let waits = |state: &State| !(state.accepting || state.fresh || state.deadlines.iter().any(is_certain));
            let pending = machine.states.iter().any(waits).then(|| add(Cell::Pending(Wait::default())));
            Seat { word, shift: used - bits, mask: (1 << bits) - 1, pending, dues }
        };
        let machines = plan.machines.iter().map(seat).collect();
        Layout { machines, clocks, variables, circuits, blank: Instance { head: 0, cells: cells.into() } }
    }

    #[inline]
    pub fn initial(&self, now: Time) -> Instance {
        let mut instance = self.blank.clone();
        for clock in &mut instance.cells[self.clocks..self.variables] {
            *clock = Cell::Clock(Wait { since: now, origin: Origin::START });
        }
        instance
    }

    /// Each machine's state.
    #[inline]
    pub fn states<'a>(&'a self, instance: &'a Instance) -> impl Iterator<Item = usize> {
        self.machines.iter().map(|seat| seat.state(instance))
    }

    /// Whether two instances behave the same from `now` on.
    #[inline(always)]
    pub fn are_alike(&self, plan: &Plan, pair: [&Instance; 2], now: Time) -> bool {
        pair[0].head == pair[1].head && self.have_like_cells(plan, pair, now)
    }

    #[inline]
    fn have_like_cells(&self, plan: &Plan, [one, other]: [&Instance; 2], now: Time) -> bool {
        let is_live = |clock: usize| {
            let mut states = plan.machines.iter().zip(self.states(one));
            states.any(|(machine, state)| machine.states[state].live_clocks >> clock & 1 == 1)
        };
        macro_rules! are_alike {
            ($place:ident, $pair:ident, $($register:ident)*, $($circuit:ident)*) => {
                match $pair {
                    $((Cell::$register(one), Cell::$register(other)) => {
                        one.is_like(other, plan.registers[$place].setting, now)
                    })*
                    $((Cell::$circuit(one), Cell::$circuit(other)) => {
                        let shape = plan.circuits[$place - self.circuits].shape();
                        one.is_clear(&shape) && other.is_clear(&shape)
                    })*
                    (Cell::Relay(one), Cell::Relay(other)) => one.is_like(other, plan, now),
                    (Cell::Clock(one), Cell::Clock(other)) => one.since == other.since || !is_live($place - self.clocks),
                    (Cell::Variable(one), Cell::Variable(other)) => one == other,
                    (Cell::States(one), Cell::States(other)) => one == other,
                    (cell, _) => matches!(cell, Cell::Pending(_)),
                }
            };
        }
        let mut pairs = one.cells.iter().zip(&*other.cells).enumerate();
        pairs.all(
            |(place, pair)| are_alike!(place, pair, Previous Held Latest Earliest Tally Intervals Window, Gates Waits),
        )
    }
}

impl Plan {
    /// About how many bytes the interpreter has on the heap for an instance that has taken one step.
    pub fn interpreted_heap_bytes(&self) -> usize {
        let cells = Layout::of(self).blank.cells;
        let boxed = |cell: &Cell| match cell {
            Cell::Intervals(_) | Cell::Window(_) => 64,
            Cell::Waits(_) => 112,
            Cell::Gates(_) => 560,
            Cell::Relay(relay) => match **relay {
                Relay::Stack(..) => 128,
                Relay::Tables(query, ..) => 128 + 400 * self.queries[query].tables.len(),
            },
            _ => 0,
        };
        let spilled = if cells.len() > 1 { size_of_val(&*cells) + 16 } else { 0 };
        spilled + cells.iter().map(boxed).sum::<usize>()
    }
}

impl Seat {
    #[inline(always)]
    pub fn state(&self, instance: &Instance) -> usize {
        let word = match self.word.map(|cell| &instance.cells[cell]) {
            Some(&Cell::States(word)) => word,
            _ => instance.head,
        };
        (word >> self.shift & self.mask) as usize
    }

    #[inline(always)]
    pub fn set_state(&self, instance: &mut Instance, state: usize) {
        let word = match self.word.map(|cell| &mut instance.cells[cell]) {
            Some(Cell::States(word)) => word,
            _ => &mut instance.head,
        };
        *word = *word & !(self.mask << self.shift) | (state as u64) << self.shift;
    }

    /// The step since which the machine has been pending, in a state with no deadline.
    pub fn wait(&self, instance: &Instance) -> Wait {
        match self.pending.map(|cell| &instance.cells[cell]) {
            Some(&Cell::Pending(wait)) => wait,
            _ => Wait::default(),
        }
    }

    #[inline(always)]
    pub fn start_wait(&self, instance: &mut Instance, wait: Wait) {
        if let Some(Cell::Pending(kept)) = self.pending.map(|cell| &mut instance.cells[cell]) {
            *kept = wait;
        }
    }
}

/// Whether it comes whatever the clocks say, so that one of them tells since when its state has been pending.
fn is_certain(Deadline { windows, .. }: &Deadline) -> bool {
    windows.iter().any(|window| window.open_if.is_empty()) && windows.iter().all(|window| !window.limits.is_empty())
}

/// Whether a step between these states makes a machine pending.
#[inline]
pub(super) fn starts_wait(from: &State, to: &State) -> bool {
    !to.accepting && (from.accepting || from.fresh)
}

impl Due {
    fn of(state: &State, first_clock: usize) -> Due {
        let [deadline] = &state.deadlines[..] else {
            return if state.deadlines.is_empty() { Due::Never } else { Due::Intricate };
        };
        match &deadline.windows[..] {
            [window] if window.open_if.is_empty() && window.limits.len() == 1 => {
                Due::After((first_clock + window.limits[0].0) as u32, window.limits[0].1)
            }
            _ => Due::Intricate,
        }
    }
}
