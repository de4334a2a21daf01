//! The entry of a function that may have a gate. `#[event]` cannot see its property, so whether it has is a constant
//! here, and without one all this folds to [`probe`](super::probe) and [`enter`](super::enter).
//!
//! Woven code gives each property's share of the call to [`Passage::enter`], after [`Passage::probe`] and
//! [`Passage::pass`] if there are several. The wait comes in a later statement, when its temporaries are gone.

#[cfg(feature = "std")]
use super::gate::{self, Action, Answer, Attempt, Waiting};
use super::hook::{self, Site};
use super::{Property, Tag, Target};
#[cfg(feature = "std")]
use crate::store::{Call, Outlook};
use core::marker::PhantomData;
use core::pin::Pin;
use core::task::{Context, Poll};
use core::time::Duration;

/// The number of the share that refused a call, if one did.
pub type Refuser = Option<usize>;

/// What one call means to one property.
pub struct Share<'e, P: Property, T, const N: usize> {
    /// Its position among the call's shares.
    pub number: usize,
    /// The way to the store.
    pub target: T,
    /// The call, if the property names it.
    pub event: Option<P::Event<'e>>,
    /// The ways in which it may end.
    pub outcomes: [P::Event<'e>; N],
    /// Where it is made.
    pub place: Site,
    /// Whether no other call can reach the store until this one ends.
    pub is_alone: bool,
}

/// A call on its way through the properties of its function, of which some are gates if it is `GATED`.
#[must_use]
pub struct Passage<'t, const GATED: bool> {
    wait: Wait<'t, GATED>,
    /// The shares that [`pass`](Self::pass) has taken, as bits.
    passed: u64,
}

/// What is left of a passage when every share has been seen. Awaiting it yields until the call has gone or is refused.
#[must_use]
pub struct Wait<'t, const GATED: bool> {
    refuser: Refuser,
    #[cfg(feature = "std")]
    waiting: Option<std::boxed::Box<Waiting<'t>>>,
    targets: PhantomData<&'t ()>,
}

impl<'t, const GATED: bool> Passage<'t, GATED> {
    /// A call that has just been made.
    #[inline(always)]
    pub fn begin() -> Self {
        let wait = Wait {
            refuser: None,
            #[cfg(feature = "std")]
            waiting: None,
            targets: PhantomData,
        };
        Passage { wait, passed: 0 }
    }

    /// Asks whether the share would be refused or held, so that no other property takes the step of such a call.
    #[inline(always)]
    #[track_caller]
    pub fn probe<P: Property, const REFUSABLE: bool, const N: usize>(
        mut self,
        tag: Tag<P, REFUSABLE>,
        share: Share<'_, P, impl Target<P>, N>,
    ) -> Self {
        if self.wait.refuser.is_some() {
            return self;
        }
        #[cfg(feature = "std")]
        if P::IS_GATE {
            self.try_gate(&mut { share }, REFUSABLE, Action::Look);
            return self;
        }
        let Share { number, target, event, outcomes, place, .. } = share;
        self.wait.refuser = hook::probe(target, tag, event, outcomes, place).is_err().then_some(number);
        self
    }

    /// Takes a gate's step ahead of the other properties'. If a racing call has closed it, they have then seen nothing.
    #[inline(always)]
    #[track_caller]
    #[cfg_attr(not(feature = "std"), allow(unused, reason = "there are no gates"))]
    pub fn pass<P: Property, const REFUSABLE: bool, const N: usize>(
        mut self,
        _: Tag<P, REFUSABLE>,
        mut share: Share<'_, P, impl Target<P>, N>,
    ) -> Self {
        #[cfg(feature = "std")]
        if P::IS_GATE && share.number < 64 && self.take_gate(&mut share, REFUSABLE) {
            self.passed |= 1 << share.number;
        }
        self
    }

    /// Takes the share's step, or keeps it for later if the call waits.
    #[inline(always)]
    #[track_caller]
    #[cfg_attr(not(feature = "std"), allow(unused_mut, reason = "there are no gates"))]
    pub fn enter<P: Property, const REFUSABLE: bool, const N: usize>(
        mut self,
        tag: Tag<P, REFUSABLE>,
        mut share: Share<'_, P, impl Target<P> + 't, N>,
    ) -> Self {
        if self.wait.refuser.is_some() || share.number < 64 && self.passed >> share.number & 1 == 1 {
            return self;
        }
        #[cfg(feature = "std")]
        if GATED {
            if P::IS_GATE && (self.take_gate(&mut share, REFUSABLE) || self.wait.refuser.is_some()) {
                return self;
            } else if let Some(waiting) = &mut self.wait.waiting {
                waiting.add(share, REFUSABLE);
                return self;
            }
        }
        let Share { number, target, event, outcomes, place, .. } = share;
        self.wait.refuser = hook::enter(target, tag, event, outcomes, place).is_err().then_some(number);
        self
    }

    /// Takes a gate's step if the call is free to go, and says whether it did.
    #[cfg(feature = "std")]
    #[inline(always)]
    #[track_caller]
    fn take_gate<P: Property, const N: usize>(
        &mut self,
        share: &mut Share<'_, P, impl Target<P>, N>,
        is_refusable: bool,
    ) -> bool {
        if self.wait.refuser.is_some() || self.wait.waiting.is_some() {
            return false;
        }
        // A call that starts to wait after this check is no earlier than this one, so it is fair to overtake it.
        let is_quiet = share.target.with_cell(|cell| gate::busy_lines::<P>(cell).is_none());
        let call = Call::woven(share.event, &share.outcomes);
        is_quiet && hook::quick(&mut share.target, call, hook::moment::<P>(share.place))
            || self.try_gate(share, is_refusable, Action::Take)
    }

    #[cfg(feature = "std")]
    #[inline(never)]
    #[track_caller]
    fn try_gate<P: Property, const N: usize>(
        &mut self,
        share: &mut Share<'_, P, impl Target<P>, N>,
        is_refusable: bool,
        action: Action,
    ) -> bool {
        let call = Call::woven(share.event, &share.outcomes);
        let attempt = Attempt { call, place: share.place, is_refusable, is_alone: share.is_alone };
        let answer = attempt.on_arrival(&mut share.target, action);
        match answer {
            Answer::Open => {}
            Answer::Closed(Outlook::Hopeless) => self.wait.refuser = Some(share.number),
            Answer::Closed(_) => _ = self.wait.waiting.get_or_insert_with(|| Waiting::new(share.number)),
        }
        answer == Answer::Open
    }

    /// Ends the shares. A call that must wait for longer than `limit` is refused.
    #[inline(always)]
    #[cfg_attr(not(feature = "std"), allow(unused, reason = "there are no gates"))]
    pub fn end(mut self, limit: Option<Duration>) -> Wait<'t, GATED> {
        #[cfg(feature = "std")]
        if GATED {
            self.wait.waiting.take_if(|_| self.wait.refuser.is_some());
            if let (Some(waiting), Some(limit)) = (&mut self.wait.waiting, limit) {
                waiting.limit_to(limit);
            }
        }
        self.wait
    }
}

impl<const GATED: bool> Wait<'_, GATED> {
    /// Sleeps until the call has gone or is refused.
    #[inline(always)]
    pub fn block(self) -> Refuser {
        #[cfg(feature = "std")]
        if GATED && let Some(mut waiting) = self.waiting {
            return waiting.block();
        }
        self.refuser
    }
}

impl<const GATED: bool> Future for Wait<'_, GATED> {
    type Output = Refuser;

    #[inline(always)]
    fn poll(self: Pin<&mut Self>, _context: &mut Context<'_>) -> Poll<Refuser> {
        let wait = self.get_mut();
        #[cfg(feature = "std")]
        if GATED && let Some(waiting) = &mut wait.waiting {
            wait.refuser = core::task::ready!(waiting.poll(_context.waker()));
            wait.waiting = None;
        }
        Poll::Ready(wait.refuser)
    }
}
