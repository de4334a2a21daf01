//! A call that waits: the steps that it has yet to take, tried again whenever its bell rings.

use super::lines::{self, Bell};
use super::step::{Action, Answer, Kept, Step};
use crate::store::Outlook;
use crate::woven::passage::{Refuser, Share};
use crate::woven::{Property, Target};
use crate::{Time, clock};
use core::task::{Poll, Waker};
use core::time::Duration;
#[cfg(enforce_loom)]
use loom::thread;
use std::boxed::Box;
use std::sync::Arc;
#[cfg(not(enforce_loom))]
use std::thread;
use std::vec::Vec;

/// Dropping this cancels the wait.
pub struct Waiting<'t> {
    /// The gates come first: they are the ones that a racing call is likely to close.
    steps: Vec<Box<dyn Step + 't>>,
    serial: u64,
    bell: Arc<Bell>,
    /// The last instant at which it may go.
    limit: Time,
    /// The share that it last waited for, which is the one to refuse it at the limit.
    held_by: usize,
    /// When it next tries, if nothing rings before.
    next_try: Time,
}

impl<'t> Waiting<'t> {
    #[cfg_attr(debug_assertions, inline)]
    pub fn new(held_by: usize) -> Box<Self> {
        let (serial, bell) = (lines::next_serial(), Bell::new());
        Box::new(Waiting { steps: Vec::new(), serial, bell, limit: Time::MAX, held_by, next_try: Time::ZERO })
    }

    pub fn add<P: Property, const N: usize>(&mut self, share: Share<'_, P, impl Target<P> + 't, N>, refusable: bool) {
        let place = self.steps.partition_point(|step| step.is_gate() || !P::IS_GATE);
        self.steps.insert(place, Box::new(Kept::new(share, refusable)));
    }

    pub fn limit_to(&mut self, longest: Duration) {
        self.limit = clock::now() + longest;
    }

    /// Tries the call. If it must wait, `waker` is woken when it should try again.
    #[cfg_attr(debug_assertions, inline)]
    pub fn poll(&mut self, waker: &Waker) -> Poll<Refuser> {
        // The first try always counts, though a real clock has moved since a limit of zero was set.
        let is_late = |waiting: &Self| waiting.limit != Time::MAX && clock::now() > waiting.limit;
        if self.next_try != Time::ZERO && is_late(self) {
            return Poll::Ready(Some(self.held_by));
        }
        self.bell.listen(waker);
        self.steps.iter_mut().for_each(|step| step.join(self.serial, &self.bell));
        let Err((number, outlook)) = self.go() else { return Poll::Ready(None) };
        self.held_by = number;
        self.next_try = match outlook {
            Outlook::Hopeless => return Poll::Ready(Some(number)),
            _ if self.limit != Time::MAX && clock::now() >= self.limit => return Poll::Ready(Some(number)),
            Outlook::Until(time) => time.min(self.limit),
            Outlook::ForStep => self.limit,
        };
        if self.next_try != Time::MAX {
            self.bell.set_alarm(self.next_try);
            // A manual clock that passed the alarm while it was being set would not ring it until it next moves.
            if clock::now() >= self.next_try {
                waker.wake_by_ref();
            }
        }
        Poll::Pending
    }

    /// Takes the steps, once all their properties agree. Otherwise says which one does not.
    #[cfg_attr(debug_assertions, inline)]
    fn go(&mut self) -> Result<(), (usize, Outlook)> {
        let mut closed: Option<(Outlook, usize)> = None;
        for place in 0..if self.steps.len() > 1 { self.steps.len() } else { 0 } {
            let (earlier, [step, ..]) = self.steps.split_at_mut(place) else { break };
            // A property's second step can only be judged after its first, and what is no gate when the call can go.
            let is_second = earlier.iter().any(|other| other.property() == step.property());
            if !is_second
                && (step.is_gate() || closed.is_none())
                && let Answer::Closed(outlook) = step.attempt(Action::Look)
            {
                closed = closed.into_iter().chain([(outlook, step.number())]).min();
            }
        }
        if let Some((outlook, number)) = closed {
            return Err((number, outlook));
        }
        while let Some(step) = self.steps.first_mut() {
            match step.attempt(Action::Take) {
                Answer::Open => drop(self.steps.remove(0)),
                Answer::Closed(outlook) => return Err((step.number(), outlook)),
            }
        }
        Ok(())
    }

    /// Sleeps until the call has gone or is refused.
    #[cfg_attr(debug_assertions, inline)]
    pub fn block(&mut self) -> Refuser {
        struct Unpark(thread::Thread);
        impl std::task::Wake for Unpark {
            fn wake(self: Arc<Self>) {
                self.0.unpark();
            }
        }
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        loop {
            match self.poll(&waker) {
                Poll::Ready(refuser) => return refuser,
                // The clock's timer may be a task on this very thread, or may have failed to start.
                #[cfg(not(enforce_loom))]
                Poll::Pending if self.next_try != Time::MAX => {
                    let left = Duration::from_nanos(self.next_try.since(clock::now()));
                    thread::park_timeout(left.max(Duration::from_millis(1)));
                }
                Poll::Pending => thread::park(),
            }
        }
    }
}
