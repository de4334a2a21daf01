//! Takes many steps of one instance at once, as long as they fail nothing.
//!
//! A register's value never depends on a machine, so each stage of the [`Flat`] tables can take all the steps in a loop
//! of its own before the next begins. That spreads the cost of interpreting over the steps. If one then fails, the
//! registers start again from a copy, and stop before it.

use super::flat::{DECLINED, Flat, MOST_CELLS, STARTS_WAIT, Stage};
use super::instance::{Instance, with_register};
use super::layout::Layout;
use super::step::Names;
use super::{Interpreter, Step};
use crate::plan::Value;
use enforce_runtime::bounded::{Register, Setting};
use enforce_runtime::{Moment, Time, Wait};

/// A step, with when and where it is taken.
pub type Placed<'a> = (Step<'a>, Moment);

impl Interpreter<'_> {
    /// Whether the property is one instance that [`skim`](Self::skim) can run.
    pub fn can_skim(&self) -> bool {
        let is_quick_to_copy = self.plan.queues().all(|(_, storage)| storage.is_inline);
        self.tests.flat.is_some()
            && is_quick_to_copy
            && !self.plan.starts_at_first_event()
            && self.plan.clocks.is_empty()
    }

    /// Takes the `steps` before the first that is not plainly fine, and says how many they are. Time must not go back.
    pub fn skim(&self, instance: &mut Instance, mut steps: &[Placed<'_>]) -> usize {
        let Some(flat) = &self.tests.flat else { return 0 };
        let before = instance.clone();
        while let Err(fine) = flat.take_all(&self.layout, instance, steps) {
            (*instance, steps) = (before.clone(), &steps[..fine]);
        }
        steps.len()
    }
}

impl Flat<'_> {
    /// Takes the steps. If one is not fine, gives its position and leaves the instance meaningless.
    fn take_all(&self, layout: &Layout, instance: &mut Instance, steps: &[Placed<'_>]) -> Result<(), usize> {
        let mut indices: Vec<_> = steps.iter().map(|(step, _)| step.event << self.answer_bits).collect();
        for &(input, bit) in &self.inputs {
            for (index, (step, _)) in indices.iter_mut().zip(steps) {
                *index |= bit * usize::from(matches!(step.values[input], Value::Bool(true)));
            }
        }
        // For each register so far, its value at each step.
        let mut columns: Vec<Vec<u64>> = Vec::new();
        for stage in &self.stages {
            match stage {
                Stage::Register(setting, operands, bit) => {
                    let register = &mut instance.cells[columns.len()];
                    let steps = indices.iter_mut().zip(steps).map(|(index, (_, moment))| (index, moment.now));
                    columns.push(with_register!(
                        register,
                        |register| register.run(*setting, operands, *bit, steps),
                        Vec::new()
                    ));
                }
                Stage::Compare(atom, bit) => {
                    let (mut values, memory) = ([0; MOST_CELLS], &instance.cells[layout.clocks..]);
                    for (place, (index, (step, moment))) in indices.iter_mut().zip(steps).enumerate() {
                        values.iter_mut().zip(&columns).for_each(|(value, column)| *value = column[place]);
                        let names = Names::new(layout, memory, &values, step, moment.now);
                        *index |= bit * usize::from(atom.holds(&names) == Ok(true));
                    }
                }
                Stage::Clock(..) => unreachable!("a property with a clock is not skimmed"),
            }
        }
        for (moves, seat) in self.moves.iter().zip(&layout.machines) {
            let (mut state, mut waits_since) = (seat.state(instance), usize::MAX);
            for (place, index) in indices.iter().enumerate() {
                let target =
                    Some(moves[state << self.index_bits | index].target).filter(|&to| to != DECLINED).ok_or(place)?;
                waits_since = std::hint::select_unpredictable(target >= STARTS_WAIT, place, waits_since);
                state = (target & !STARTS_WAIT).into();
            }
            seat.set_state(instance, state);
            if let Some((step, moment)) = steps.get(waits_since) {
                seat.start_wait(instance, Wait { since: moment.now, origin: moment.origin(step.event) });
            }
        }
        Ok(())
    }
}

trait Run: Register {
    /// Gives a register every step, adds its `bit` to their indices, and returns its values.
    #[inline(never)]
    fn run<'a>(
        &mut self,
        setting: Setting,
        operands: &[[bool; 3]],
        bit: usize,
        steps: impl Iterator<Item = (&'a mut usize, Time)>,
    ) -> Vec<u64> {
        let take = |(index, now): (&mut usize, Time)| {
            let [left, right, breach] = operands[*index];
            let value = self.value(setting, left, right, now);
            if breach {
                self.spend(setting, now);
            }
            self.record(setting, left, right, now);
            *index |= bit * usize::from(value != 0);
            value
        };
        steps.map(take).collect()
    }
}

impl<R: Register> Run for R {}
