//! What a gate needs to know of a property: which calls can never go, and which need other calls to go first.

use super::{Guard, Mechanism, Plan};

/// What can become of an event that one machine does not allow now.
#[derive(Clone, Debug, Default)]
pub struct Prospects {
    /// The cases in which nothing can lead to where an event is allowed.
    pub hopeless: Vec<Hopeless>,
    /// The events for which some trace comes to such a case.
    pub can_be_hopeless: Vec<usize>,
    /// The events that time alone may not release.
    pub can_need_steps: Vec<usize>,
    /// The states that behave like the initial one once every clock reads more than its horizon.
    pub idle_states: Vec<usize>,
    /// Each clock that the machine tests, with the greatest bound on it.
    pub horizons: Vec<(usize, u64)>,
}

/// When one event is hopeless in one state.
#[derive(Clone, Debug)]
pub struct Hopeless {
    /// The state.
    pub state: usize,
    /// The event's position in the plan.
    pub event: usize,
    /// It tests clocks and the event's own data, and cannot fault.
    pub guard: Guard,
}

impl Plan {
    /// Whether woven calls wait.
    pub fn is_gate(&self) -> bool {
        self.mechanism == Some(Mechanism::Delay)
    }

    /// Whether a gate can refuse `event` though its wait has no limit. If it `is_alone`, no step comes while it waits.
    pub fn gate_can_refuse(&self, event: usize, is_alone: bool) -> bool {
        let can_fault = self.conditions_can_fault() || self.registers_can_fault();
        let mut prospects = self.machines.iter().map(|machine| &machine.prospects);
        let can_be_stuck = prospects
            .any(|one| one.can_be_hopeless.contains(&event) || is_alone && one.can_need_steps.contains(&event));
        self.events[event].controllable && (can_be_stuck || can_fault || self.can_overflow())
    }
}
