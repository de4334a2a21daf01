//! Enable sets (after Chen, Meredith, Jin and Roșu): which sets of keys an instance can bind, and in which states.
//!
//! An event extends the instances of a domain only if it can affect one of their states, so most domains never arise.

use super::effects::Effects;
use super::marks::Marks;
use crate::automata::spread;
use crate::collections::{Gather, Map, PushAll};
use crate::limits;
use crate::plan::Keys;

/// For each machine, whether it can be in each state.
type States = Vec<Vec<bool>>;

pub struct Reached {
    states: Map<Keys, States>,
    /// For each event, whether it can matter as the first step of a trace.
    pub begins: Vec<bool>,
    /// The domains that each event extends, and whether it can affect them.
    pub joins: Map<(Keys, usize), bool>,
}

impl Reached {
    /// Follows the events that are not `marks`. It gives up when there are too many domains.
    pub fn of(effects: &Effects<'_>, starts_idle: bool, marks: &Marks) -> Option<Reached> {
        let plan = effects.plan;
        let begins = |event| {
            plan.can_begin(event)
                && !marks.resting.contains(&event)
                && !(starts_idle && effects.is_ignored_at_first(event))
        };
        let mut reached =
            Reached { states: Map::default(), begins: effects.events().map(begins).gather(), joins: Map::default() };
        let only = |states: &dyn Fn(usize) -> usize| -> States {
            let machines = plan.machines.iter().enumerate();
            machines
                .map(|(part, machine)| (0..machine.states.len()).map(|state| state == states(part)).gather())
                .gather()
        };
        let (initial, can_stall) = (only(&|_| 0), effects.can_stall());
        let rest = (!marks.rest.is_empty()).then(|| only(&|part| marks.rest[part] as usize));
        loop {
            let before = reached.states.clone().into_sorted();
            for event in effects.events().filter(|event| !marks.resting.contains(event)) {
                let own = effects.keys[event];
                if reached.begins[event] {
                    reached.add(effects, own, &initial, event, can_stall);
                }
                // A subset is the lesser number, so the smaller domains come first.
                let mut makers = Vec::new();
                for &(keys, ref states) in before.iter().filter(|(keys, _)| own & !keys != 0) {
                    let is_heeded = reached.is_heeded(effects, keys, event) || marks.restarts.contains(&event);
                    if is_heeded || reached.begins[event] || makers.iter().any(|smaller| smaller & !keys == 0) {
                        makers.push(keys);
                        reached.joins.insert((keys, event), is_heeded);
                        for from in [states].into_iter().chain(&rest) {
                            reached.add(effects, keys | own, from, event, can_stall);
                        }
                    }
                }
            }
            for (&keys, states) in reached.states.iter_mut() {
                close(effects, keys, states);
            }
            if reached.states.len() > limits::INDEXES {
                return None;
            } else if reached.states.len() == before.len()
                && before.iter().all(|(keys, old)| reached.states[keys] == *old)
            {
                return Some(reached);
            }
        }
    }

    pub fn domains(&self) -> impl Iterator<Item = Keys> + use<'_> {
        self.states.keys().copied()
    }

    /// Each machine's position with each state that it can be in, in an instance that binds `keys`.
    pub fn states(&self, keys: Keys) -> impl Iterator<Item = (usize, usize)> + use<'_> {
        let machines = self.states[&keys].iter().enumerate();
        machines
            .flat_map(|(part, states)| (0..states.len()).filter(|&state| states[state]).map(move |state| (part, state)))
    }

    /// Whether `event` can affect an instance that binds `keys`.
    pub fn is_heeded(&self, effects: &Effects<'_>, keys: Keys, event: usize) -> bool {
        effects.touches_memory(event)
            || self.states(keys).any(|(part, state)| !effects.ignores(&effects.plan.machines[part], state, event))
    }

    /// Adds to a domain the states to which `event` leads `from` these.
    fn add(&mut self, effects: &Effects<'_>, keys: Keys, from: &States, event: usize, can_stall: bool) {
        let to = self.states.or_insert_with(keys, || from.iter().map(|states| vec![false; states.len()]).gather());
        for ((machine, from), to) in effects.plan.machines.iter().zip(from).zip(to) {
            for state in (0..from.len()).filter(|&state| from[state]) {
                to[state] |= can_stall;
                for edge in effects.edges(machine, state, event).iter() {
                    to[edge.target as usize] = true;
                }
            }
        }
    }
}

/// Adds the states that an instance comes to with no new key.
fn close(effects: &Effects<'_>, keys: Keys, all: &mut States) {
    for (machine, states) in effects.plan.machines.iter().zip(all) {
        spread(states, &|state, found| {
            let events = effects.events().filter(|&event| effects.keys[event] & !keys == 0);
            let by_step = events.flat_map(|event| effects.edges(machine, state, event)).map(|edge| edge.target);
            let by_time = machine.states[state].deadlines.iter().map(|deadline| deadline.target);
            let by_rest = machine.prospects.idle_states.contains(&state).then_some(0);
            found.push_all(by_step.chain(by_time).chain(by_rest).map(|target| target as usize));
        });
    }
}
