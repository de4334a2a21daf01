//! The instances of a property, and the driver that takes events and time to them.

#[cfg(feature = "alloc")]
mod index;
pub(crate) mod instance;
#[cfg(feature = "alloc")]
mod keyed;
mod outlook;
mod single;
#[cfg(feature = "alloc")]
mod smallest;
#[cfg(feature = "alloc")]
mod timers;

pub use crate::report::Findings;
#[cfg(feature = "alloc")]
pub use keyed::{Keyed, KeyedLogic};
pub use outlook::Outlook;
pub use single::Single;

use crate::{Logic, Moment, Time, Verdict};
use core::hash::Hasher;

/// All the instances of one property. It does no I/O and reads no clock.
pub trait Store<L: Logic>: Clone {
    /// A store that has seen no event.
    fn new(logic: &L) -> Self;

    /// Starts the clocks, if they have not started and there are no keys.
    fn start(&mut self, logic: &L, now: Time);

    /// Takes the call if there is plainly nothing to report or refuse. Otherwise takes no step.
    fn quick(&mut self, logic: &L, call: Call<'_, '_, L>, moment: Moment) -> bool;

    /// Whether a guarded step plainly fails. It may say no of any step.
    #[inline]
    fn plainly_fails(&self, _logic: &L, _event: L::Event<'_>, _moment: Moment) -> bool {
        false
    }

    /// Lets time pass, and reports the deadlines before `now`.
    fn advance<'e>(&mut self, logic: &L, now: Time, found: &mut Findings<'e, L>);

    /// Lets time pass, then takes a step that has happened.
    fn observe<'e>(&mut self, logic: &L, event: L::Event<'e>, moment: Moment, found: &mut Findings<'e, L>);

    /// Lets time pass, then says whether the enforcer would let the call through. It takes no step, but a refusal
    /// halts under `enforce halt`.
    fn admits<'e>(&mut self, logic: &L, call: Call<'_, 'e, L>, moment: Moment, found: &mut Findings<'e, L>) -> bool;

    /// Takes the call's step if the enforcer lets it through, and says whether it did.
    fn offer<'e>(&mut self, logic: &L, call: Call<'_, 'e, L>, moment: Moment, found: &mut Findings<'e, L>) -> bool {
        let admitted = self.admits(logic, call, moment, found);
        if let (true, Some(event)) = (admitted, call.event) {
            self.observe(logic, event, moment, found);
        }
        admitted
    }

    /// What waiting can do for a call that [`admits`](Self::admits) has just refused. If the call `is_alone`, no other
    /// step can come while it waits.
    fn outlook(&self, logic: &L, call: Call<'_, '_, L>, moment: Moment, is_alone: bool) -> Outlook;

    /// A copy of the instance that `event` would step at `now`. It binds the key, if there is one.
    fn instance(&self, logic: &L, event: L::Event<'_>, now: Time) -> Option<L::State>;

    /// The hash of the key that `event` binds, if it binds one.
    fn binding<H: Hasher>(_logic: &L, _event: &L::Event<'_>, _hasher: impl FnOnce() -> H) -> Option<u64> {
        None
    }

    /// The earliest deadline.
    fn deadline(&self, logic: &L) -> Option<Time>;

    /// The worst verdict of any instance.
    fn verdict(&self, logic: &L) -> Verdict;

    /// Reports what would be left pending if the trace ended here.
    fn finish(&self, logic: &L, found: &mut Findings<'_, L>);
}

/// What an enforcer decides on: a step, and the steps of which one is bound to follow it.
#[derive(Clone, Copy)]
pub struct Call<'a, 'e, L: Logic> {
    /// The call itself, if the property names it.
    pub event: Option<L::Event<'e>>,
    /// The ways in which the call may end.
    pub outcomes: &'a [L::Event<'e>],
    /// Whether the events are constants in the calling code, as they are where a function is woven.
    pub is_known: bool,
}

impl<'a, 'e, L: Logic> Call<'a, 'e, L> {
    /// A step that commits to nothing more.
    #[inline(always)]
    pub fn event(event: L::Event<'e>) -> Self {
        Call { event: Some(event), outcomes: &[], is_known: false }
    }

    /// The call, then its outcomes.
    pub fn steps(self) -> impl Iterator<Item = L::Event<'e>> {
        self.event.into_iter().chain(self.outcomes.iter().copied())
    }

    /// A woven function's call.
    #[inline(always)]
    pub fn woven(event: Option<L::Event<'e>>, outcomes: &'a [L::Event<'e>]) -> Self {
        Call { event, outcomes, is_known: true }
    }
}
