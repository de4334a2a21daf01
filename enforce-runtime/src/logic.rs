//! The boundary between a compiled property and the drivers that run it.

use crate::store::{Keys, Store};
use crate::{Datum, Failures, Mechanism, Moment, Standing, Time, Timeline, Wait};
use core::fmt;

/// A compiled property: the transitions of one instance, and the words to report them with.
///
/// Generated code and the interpreter implement this; programs call [`Checker`](crate::Checker) and
/// [`Enforcer`](crate::Enforcer) instead. A property runs as numbered *parts*, each a machine of its own. A requirement
/// has one part, or several in a row when its pieces are independent.
pub trait Logic: Copy {
    /// The memory of one instance.
    type State: Clone;
    /// One step: an event with its key and fields, and the signals.
    type Event<'a>: Copy;
    /// An owned binding: the key, a tuple of the keys, or `()`.
    type Key: Clone;
    /// One of the [stores](crate::store).
    type Store: Store<Self>;
    /// [`Timed`](crate::Timed) or [`Untimed`](crate::Untimed).
    type Timeline: Timeline;

    /// An instance that has seen no event, with its clocks started at `now`.
    fn initial(&self, now: Time) -> Self::State;

    /// Takes a step and returns the parts that it failed. `mode` says what then becomes of `state`.
    fn step(&self, state: &mut Self::State, event: Self::Event<'_>, moment: Moment, mode: Mode) -> Failures;

    /// Takes a step if it is plainly fine. It may decline any step, and must decline one that [`Mode::Guard`] fails
    /// or that comes after [`Flag::Halted`] or [`Flag::Full`]. A declined step leaves `state` as it was.
    ///
    /// `_is_known` is a hint that the event is a constant where this is inlined.
    #[inline(always)]
    fn quick_step(&self, state: &mut Self::State, event: Self::Event<'_>, moment: Moment, _is_known: bool) -> bool {
        let stopped = self.has_flag(state, Flag::Halted) || self.has_flag(state, Flag::Full);
        !stopped && self.is_reversible() && self.step(state, event, moment, Mode::Guard).is_empty()
    }

    /// Whether [`Mode::Guard`] can refuse any step. It cannot where a part is a circuit.
    #[inline(always)]
    fn is_reversible(&self) -> bool {
        true
    }

    /// What a report needs of an instance: all of it but its queues.
    #[inline]
    fn snapshot(&self, state: &Self::State) -> Self::State {
        state.clone()
    }

    /// A copy for trying steps at `now`, and at no later time. It leaves out what a long window holds.
    #[inline(always)]
    fn trial(&self, state: &Self::State, _now: Time) -> Self::State {
        state.clone()
    }

    /// Whether `flag` was raised on this instance.
    fn has_flag(&self, state: &Self::State, flag: Flag) -> bool;

    /// Raises `flag` on this instance, for good.
    fn raise_flag(&self, state: &mut Self::State, flag: Flag);

    /// How `part` stands at `now`.
    fn standing(&self, state: &Self::State, part: usize, now: Time) -> Standing;

    /// Whether the property declares clocks, so that it matters when an instance starts.
    #[inline]
    fn has_clocks(&self) -> bool {
        false
    }

    /// Whether any part can have a deadline.
    #[inline]
    fn has_deadlines(&self) -> bool {
        false
    }

    /// The last instant up to which `part` stands as it does if no step comes.
    #[inline]
    fn deadline(&self, _state: &Self::State, _part: usize) -> Option<Time> {
        None
    }

    /// A quick test, which may be true in vain, of whether any deadline is before `now`.
    #[inline(always)]
    fn may_be_overdue(&self, _state: &Self::State, _now: Time) -> bool {
        true
    }

    /// Lets the deadline of `part` pass. If that violates it, returns the wait that is given up.
    #[inline]
    fn expire(&self, _state: &mut Self::State, _part: usize) -> Option<Wait> {
        None
    }

    /// The wait that keeps `part` pending, if the instance remembers its start.
    fn pending(&self, _state: &Self::State, _part: usize) -> Option<Wait> {
        None
    }

    /// The first instant after `now` at which a guard can change with no step, or `Time::MAX`. Only gates ask.
    fn next_change(&self, _state: &Self::State, _now: Time) -> Time {
        Time::MAX
    }

    /// Whether no time and no steps can lead to where `event` is allowed. Only gates ask.
    fn is_hopeless(&self, _state: &Self::State, _event: Self::Event<'_>, _now: Time) -> bool {
        false
    }

    /// Returns to their initial states the parts that, from `now` on, behave as if they were there.
    #[inline]
    fn relax(&self, _state: &mut Self::State, _now: Time) {}

    /// The property's name.
    fn name(&self) -> &str;

    /// The property's `enforce` line.
    #[inline]
    fn mechanism(&self) -> Option<Mechanism> {
        None
    }

    /// How many parts there are.
    fn parts(&self) -> usize;

    /// The parts that belong to assumptions, as bits. They are reported, but decide no verdict and no refusal.
    #[inline(always)]
    fn assumed_parts(&self) -> u128 {
        0
    }

    /// Whether a step's arithmetic can fault when every part is settled.
    #[inline(always)]
    fn can_fault_when_settled(&self) -> bool {
        false
    }

    /// The requirement that `part` belongs to.
    fn requirement(&self, part: usize) -> Requirement<'_>;

    /// The position of the step's event in the property.
    fn event_number(&self, event: Self::Event<'_>) -> usize;

    /// What was declared about the event at this position.
    fn event_info(&self, number: usize) -> EventInfo<'_>;

    /// What was declared about the step's event.
    #[inline(always)]
    fn event(&self, event: Self::Event<'_>) -> EventInfo<'_> {
        self.event_info(self.event_number(event))
    }

    /// Writes the steps that `part` would accept in this state; nothing if there is none.
    fn write_allowed(&self, state: &Self::State, part: usize, out: &mut dyn fmt::Write) -> fmt::Result;

    /// Shows `visit` the step's fields and signals, by name.
    fn show_event(&self, _event: Self::Event<'_>, _visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {}

    /// Shows `visit` the variables and clocks, by name.
    fn show_state(&self, _state: &Self::State, _now: Time, _visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {}

    /// Shows `visit` these keys of a binding, by name.
    fn show_keys(&self, _binding: &Self::Key, _keys: Keys, _visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {}

    /// Shows `visit` values of quantified variables for which a step at this time makes a formula of `part` false.
    fn show_witness(
        &self,
        _state: &Self::State,
        _step: (Self::Event<'_>, Time),
        _part: usize,
        _visit: &mut dyn FnMut(Role, &str, Datum<'_>),
    ) {
    }
}

/// What [`Logic::step`] does with a step that fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The step has happened: failed parts recover, and the others move on.
    Observe,
    /// The step can be refused: it also fails if it is a [`Cause::Risk`](crate::Cause), and then changes nothing,
    /// unless [`Failures::is_taken`].
    Guard,
}

/// Something that happened to an instance and is never forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    /// A violation was reported.
    Violated,
    /// `enforce halt` refused an event.
    Halted,
    /// A queue ran out of capacity. The instance takes no further step.
    Full,
}

/// One requirement of a property, as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requirement<'a> {
    /// Its position among the property's requirements, from 0.
    pub index: usize,
    /// Its text, such as `require always !erase`.
    pub text: &'a str,
    /// Its doc comment, or else the property's; empty if there is neither.
    pub doc: &'a str,
}

/// What was declared about an event.
#[derive(Clone, Copy, Debug)]
pub struct EventInfo<'a> {
    /// Its name; empty when the property declares no event.
    pub name: &'a str,
    /// Whether an enforcer may refuse it.
    pub controllable: bool,
    /// Whether it starts a binding's trace. Every event does in a property with no `creation` event.
    pub creates: bool,
}

/// What a value in a report is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A key of the binding.
    Key,
    /// A field or a signal of the step.
    Input,
    /// A variable or a clock, as it was before the step.
    Memory,
    /// A variable of an outer `forall`, with a value for which its formula is false.
    Witness,
}
