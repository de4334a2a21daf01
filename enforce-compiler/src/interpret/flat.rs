//! The quick step of a small property, by lookups in truth tables.
//!
//! The step's event and the answers to its few questions form an index. Each register finds its operands at that index
//! and adds its own bit, and each machine then finds its next state. No branch depends on the step's data.

use super::Step;
use super::conjunction::Atom;
use super::instance::{Cell, Instance, meets, with_register};
use super::layout::{Layout, starts_wait};
use super::step::Names;
use crate::plan::{
    Branch, ClockBound, Comparison, Judgement, Machine, Plan, Setting, Term, TermKind, Test, Type, Value,
};
use enforce_runtime::bounded::Register;
use enforce_runtime::{Moment, Wait};

/// The most entries in the tables of all machines, so that they are quick to make and stay in the cache.
const MOST_ENTRIES: usize = 1 << 14;
/// The most registers, and the most clocks.
pub const MOST_CELLS: usize = 16;

/// An entry of a machine's table.
#[derive(Clone, Copy)]
pub struct Move {
    /// The next state, or [`DECLINED`]. It may have [`STARTS_WAIT`] added.
    pub target: u16,
    /// The clocks that it resets, as bits.
    resets: u16,
}

/// The target of a step that is not fine.
pub const DECLINED: u16 = u16::MAX;
/// Added to the target of a step that leaves a machine pending and did not find it so.
pub const STARTS_WAIT: u16 = 1 << 15;

/// The tables of one property.
pub struct Flat<'p> {
    /// The boolean inputs, each with its bit of the index.
    pub inputs: Vec<(usize, usize)>,
    /// The other questions, in the order in which they can be answered.
    pub stages: Vec<Stage<'p>>,
    /// For each machine, by state and then by index.
    pub moves: Vec<Vec<Move>>,
    /// The event is above this many bits of an index, and the state above `index_bits`.
    pub answer_bits: u32,
    pub index_bits: u32,
}

pub enum Stage<'p> {
    /// A comparison, and its bit.
    Compare(Atom<'p>, usize),
    /// A bound on clocks, and its bit.
    Clock(ClockBound, usize),
    /// The next register, with its operands at each index, and its bit if it is boolean.
    Register(Setting, Vec<[bool; 3]>, usize),
}

impl<'p> Flat<'p> {
    /// Nothing if the plan is large, or has more than machines, clocks and registers that cannot fault or fill up.
    pub fn of(plan: &'p Plan) -> Option<Self> {
        let assigns = plan.actions.iter().any(|action| !action.assignments.is_empty());
        let is_small = plan.registers.len().max(plan.clocks.len()) <= MOST_CELLS;
        (is_small && plan.circuits.is_empty() && !assigns && !plan.can_overflow()).then_some(())?;
        let (mut questions, mut before_registers) = (Questions::default(), Vec::new());
        for register in &plan.registers {
            (!register.kind.is_relay()).then_some(())?;
            [&register.left, &register.right]
                .into_iter()
                .chain(&register.breach)
                .try_for_each(|term| questions.add(term))?;
            before_registers.push(questions.all.len());
        }
        for decision in plan.machines.iter().flat_map(|machine| &machine.decisions) {
            match &plan.conditions[decision.condition as usize].test {
                Test::Data(term) => questions.add(term)?,
                Test::Clock(bound) if questions.bounds.contains(bound) => {}
                Test::Clock(bound) => questions.bounds.push(*bound),
            }
        }
        let answer_bits = questions.answer_bits() as u32;
        let index_bits = answer_bits + plan.events.len().next_power_of_two().ilog2();
        let states: usize = plan.machines.iter().map(|machine| machine.states.len()).sum();
        (states <= MOST_ENTRIES.checked_shr(index_bits)?).then_some(())?;
        questions.indices = 1 << index_bits;

        let (mut inputs, mut stages, mut asked) = (Vec::new(), Vec::new(), 0);
        for (number, &needed) in before_registers.iter().chain(&[questions.all.len()]).enumerate() {
            for place in std::mem::replace(&mut asked, needed)..needed {
                match questions.all[place].kind {
                    TermKind::Input(input) => inputs.push((input, 1 << place)),
                    TermKind::Register(_) => {}
                    _ => stages.push(Stage::Compare(Atom::of(questions.all[place]), 1 << place)),
                }
            }
            let Some(register) = plan.registers.get(number) else { break };
            let [left, right] = [&register.left, &register.right].map(|term| questions.table(term));
            let breach = register.breach.as_ref().map(|term| questions.table(term));
            let operands = |index: usize| [left[index], right[index], breach.as_ref().is_some_and(|all| all[index])];
            let place = questions.all.iter().position(|term| term.kind == TermKind::Register(number));
            let operands = (0..questions.indices).map(operands).collect();
            stages.push(Stage::Register(register.setting, operands, place.map_or(0, |place| 1 << place)));
        }
        let places = questions.all.len()..;
        stages.extend(questions.bounds.iter().zip(places).map(|(&bound, place)| Stage::Clock(bound, 1 << place)));
        let moves = plan.machines.iter().map(|machine| questions.moves(plan, machine)).collect();
        Some(Flat { inputs, stages, moves, answer_bits, index_bits })
    }

    /// Takes a step if all the machines find it fine.
    #[inline(always)]
    pub fn try_step(&self, layout: &Layout, instance: &mut Instance, step: &Step<'_>, moment: Moment) -> bool {
        let mut index = step.event << self.answer_bits;
        for &(input, bit) in &self.inputs {
            index |= bit * usize::from(matches!(step.values[input], Value::Bool(true)));
        }
        if !self.stages.is_empty() {
            index = self.answer(layout, instance, step, moment, index);
        }
        let (wait, mut resets) = (Wait { since: moment.now, origin: moment.origin(step.event) }, 0);
        let machines = self.moves.iter().zip(&layout.machines);
        let entry = |moves: &[Move], state: usize| moves[state << self.index_bits | index];
        // The first machine has not moved yet if it declines, so only the others are asked beforehand.
        if machines.clone().skip(1).any(|(moves, seat)| entry(moves, seat.state(instance)).target == DECLINED) {
            return false;
        }
        for (moves, seat) in machines {
            let next = entry(moves, seat.state(instance));
            if next.target == DECLINED {
                return false;
            } else if next.target >= STARTS_WAIT {
                seat.start_wait(instance, wait);
            }
            seat.set_state(instance, (next.target & !STARTS_WAIT).into());
            resets |= next.resets;
        }
        while resets != 0 {
            if let Cell::Clock(reset) = &mut instance.cells[layout.clocks + resets.trailing_zeros() as usize] {
                *reset = wait;
            }
            resets &= resets - 1;
        }
        let mut registers = instance.cells.iter_mut();
        for stage in &self.stages {
            if let Stage::Register(setting, operands, _) = stage
                && let Some(register) = registers.next()
            {
                register.record(*setting, operands[index], moment.now);
            }
        }
        true
    }

    /// Adds the answers of the stages to `index`.
    #[inline(always)]
    fn answer(&self, layout: &Layout, instance: &mut Instance, step: &Step<'_>, at: Moment, mut index: usize) -> usize {
        let ((registers, memory), now) = (instance.cells.split_at_mut(layout.clocks), at.now);
        let (mut values, mut number) = ([0; MOST_CELLS], 0);
        for stage in &self.stages {
            let (answer, bit) = match stage {
                Stage::Register(setting, operands, bit) => {
                    let ([left, right, _], cell) = (operands[index], &mut registers[number]);
                    let value = with_register!(cell, |register| register.value(*setting, left, right, now), 0);
                    (values[number], number) = (value, number + 1);
                    (value != 0, bit)
                }
                Stage::Compare(atom, bit) => {
                    (atom.holds(&Names::new(layout, memory, &values, step, now)) == Ok(true), bit)
                }
                Stage::Clock(bound, bit) => (meets(bound, memory, now), bit),
            };
            index |= bit * usize::from(answer);
        }
        index
    }
}

/// The terms that are bits of an index, from the lowest, and then the bounds on clocks.
#[derive(Default)]
struct Questions<'p> {
    all: Vec<&'p Term>,
    bounds: Vec<ClockBound>,
    indices: usize,
}

impl<'p> Questions<'p> {
    fn answer_bits(&self) -> usize {
        self.all.len() + self.bounds.len()
    }

    /// Adds those in a boolean term, unless it can fault or they are too many.
    fn add(&mut self, term: &'p Term) -> Option<()> {
        match &term.kind {
            TermKind::Literal(_) | TermKind::Event(_) => {}
            TermKind::Not(_) | TermKind::All(_) => term.children().into_iter().try_for_each(|one| self.add(one))?,
            TermKind::Compare(Comparison::Equal, left, right) if left.ty == Type::Bool => {
                self.add(left).and(self.add(right))?
            }
            _ if term.can_fault() || 1 << self.all.len() > MOST_ENTRIES => return None,
            _ if self.all.contains(&term) => {}
            _ => self.all.push(term),
        }
        Some(())
    }

    /// The value of a boolean term at each index.
    fn table(&self, term: &Term) -> Vec<bool> {
        let each = |value: &dyn Fn(usize) -> bool| (0..self.indices).map(value).collect();
        if let Some(place) = self.all.iter().position(|&question| question == term) {
            return each(&|index| index >> place & 1 == 1);
        }
        let operands: Vec<_> = term.children().into_iter().map(|operand| self.table(operand)).collect();
        match &term.kind {
            TermKind::Event(events) => each(&|index| events.contains(&(index >> self.answer_bits()))),
            TermKind::Not(_) => each(&|index| !operands[0][index]),
            TermKind::All(_) => each(&|index| operands.iter().all(|operand| operand[index])),
            TermKind::Compare(..) => each(&|index| operands[0][index] == operands[1][index]),
            literal => each(&|_| *literal == TermKind::Literal(Value::Bool(true))),
        }
    }

    fn moves(&self, plan: &Plan, machine: &Machine) -> Vec<Move> {
        let mut conditions = vec![Vec::new(); plan.conditions.len()];
        for condition in machine.decisions.iter().map(|decision| decision.condition as usize) {
            conditions[condition] = match &plan.conditions[condition].test {
                _ if !conditions[condition].is_empty() => continue,
                Test::Data(term) => self.table(term),
                Test::Clock(bound) => {
                    let place = self.all.len() + self.bounds.iter().take_while(|&other| other != bound).count();
                    (0..self.indices).map(|index| index >> place & 1 == 1).collect()
                }
            };
        }
        let declined = Move { target: DECLINED, resets: 0 };
        let cells = machine.states.iter().flat_map(|state| (0..self.indices).map(move |index| (state, index)));
        let moves = cells.map(|(state, index)| {
            let Some(mut branch) = state.on.get(index >> self.answer_bits()).copied() else { return declined };
            loop {
                match branch {
                    Branch::Decision(decision) => {
                        let decision = machine.decisions[decision as usize];
                        branch = decision.branches[usize::from(conditions[decision.condition as usize][index])];
                    }
                    Branch::Edge(edge) => {
                        let edge = machine.edges[edge as usize];
                        let wait = STARTS_WAIT * u16::from(starts_wait(state, &machine.states[edge.target as usize]));
                        let resets = edge.action.iter().flat_map(|&action| &plan.actions[action as usize].resets);
                        let resets = resets.fold(0, |all, clock| all | 1 << clock);
                        let fine = Move { target: edge.target as u16 | wait, resets };
                        return if edge.judgement == Judgement::Fine { fine } else { declined };
                    }
                }
            }
        });
        moves.collect()
    }
}
