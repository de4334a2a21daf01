//! One property's share of a call that may wait: an attempt to go, and the copy of its events that outlives the wait.

use super::busy_lines;
use super::lines::{Bell, Line, Lines, Ticket, Turn};
use crate::store::{Call, Findings, Outlook, Store};
use crate::woven::hook::{self, Site};
use crate::woven::passage::Share;
use crate::woven::{Cell, Property, Target};
use core::any::TypeId;
use core::hash::BuildHasher;
use std::hash::RandomState;
use std::string::String;
use std::sync::{Arc, LazyLock};
use std::vec::Vec;

/// What a property says to a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Open,
    /// [`Outlook::Hopeless`] is a refusal.
    Closed(Outlook),
}

/// What an attempt does if the call can go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Look,
    Take,
}

/// A binding as a number. Keys are hashed under a random seed, so two share a line by a chance of one in 2^64.
fn binding<P: Property>(event: &P::Event<'_>) -> Option<u64> {
    static SEED: LazyLock<RandomState> = LazyLock::new(RandomState::new);
    P::Store::binding(&P::LOGIC, event, || SEED.build_hasher())
}

/// Wakes the calls that this step, which has been taken, may have released.
#[inline]
pub fn stir<P: Property>(target: &impl Target<P>, event: &P::Event<'_>) {
    target.with_cell(|cell| _ = busy_lines::<P>(cell).inspect(|lines| lines.ring(binding::<P>(event))));
}

/// The line that a call waits in. One that cannot be held has none.
fn line<P: Property>(call: Call<'_, '_, P>) -> Option<Line> {
    let first = call.steps().find(|&step| P::IS_GATE && P::LOGIC.event(step).controllable)?;
    let own = binding::<P>(&first);
    let watches = own.filter(|_| call.steps().all(|step| binding::<P>(&step) == own));
    Some(Line { watches, binding: own, event: P::LOGIC.event_number(first) })
}

/// One try of a call at one property.
pub struct Attempt<'a, 'e, P: Property> {
    pub call: Call<'a, 'e, P>,
    pub place: Site,
    pub is_refusable: bool,
    /// Whether no other call can reach the store while this one waits.
    pub is_alone: bool,
}

impl<P: Property> Attempt<'_, '_, P> {
    /// The try of a call that has just come, and so is behind all that wait in its line.
    #[track_caller]
    pub fn on_arrival(self, target: &mut impl Target<P>, action: Action) -> Answer {
        let is_taken = |lines: &Lines| line(self.call).is_some_and(|line| lines.has(line));
        let is_behind = target.with_cell(|cell| busy_lines::<P>(cell).is_some_and(is_taken));
        self.run(target, action, is_behind, &mut None)
    }

    #[track_caller]
    fn run(self, target: &mut impl Target<P>, action: Action, is_behind: bool, ticket: &mut Option<Ticket>) -> Answer {
        let (Attempt { call, place, is_refusable, is_alone }, logic) = (self, &P::LOGIC);
        let (moment, is_behind) = (hook::moment::<P>(place), is_behind && !is_alone);
        let decide = |store: &mut P::Store, found: &mut _| {
            let answer = if !is_refusable && !P::IS_GATE || store.admits(logic, call, moment, found) {
                Answer::Open
            } else if P::IS_GATE {
                Answer::Closed(store.outlook(logic, call, moment, is_alone))
            } else {
                Answer::Closed(Outlook::Hopeless)
            };
            let answer = match answer {
                Answer::Closed(Outlook::Hopeless) if is_refusable => answer,
                _ if is_behind => Answer::Closed(Outlook::ForStep),
                // The function has no way to refuse, so the call goes on and is reported.
                Answer::Closed(Outlook::Hopeless) => Answer::Open,
                _ => answer,
            };
            if let (Answer::Open, Action::Take, Some(event)) = (answer, action, call.event) {
                store.observe(logic, event, moment, found);
            }
            answer
        };
        let (answer, result) = target.update(|store| Findings::gather(|found| decide(store, found)));
        // Both come before the handler, which may make the same call, or panic.
        if (answer, action) == (Answer::Open, Action::Take) {
            *ticket = None;
            call.event.inspect(|event| stir(target, event));
        }
        hook::raise(target.with_cell(hook::missed::<P>), result, place);
        answer
    }
}

/// A [`Kept`] share of any property.
pub(super) trait Step: Send {
    /// Its position among the call's shares.
    fn number(&self) -> usize;

    fn property(&self) -> TypeId;

    fn is_gate(&self) -> bool;

    /// Takes a place in its line, unless it has one.
    fn join(&mut self, serial: u64, bell: &Arc<Bell>);

    fn attempt(&mut self, action: Action) -> Answer;
}

/// A share that owns its text, so that a waiting call borrows none of the temporaries that its events were read from.
pub(super) struct Kept<P: Property, T, const N: usize> {
    /// Its events have empty text.
    share: Share<'static, P, T, N>,
    texts: Vec<String>,
    is_refusable: bool,
    ticket: Option<Ticket>,
}

impl<P: Property, T: Target<P>, const N: usize> Kept<P, T, N> {
    pub fn new(share: Share<'_, P, T, N>, is_refusable: bool) -> Self {
        let (Share { number, target, event, outcomes, place, is_alone }, mut texts) = (share, Vec::new());
        let (event, outcomes) = with_texts::<P, N>(event, outcomes, &mut |text| {
            texts.push(text.into());
            ""
        });
        Kept { share: Share { number, target, event, outcomes, place, is_alone }, texts, is_refusable, ticket: None }
    }
}

fn with_texts<'a, 'b, P: Property, const N: usize>(
    event: Option<P::Event<'a>>,
    outcomes: [P::Event<'a>; N],
    replace: &mut dyn FnMut(&'a str) -> &'b str,
) -> (Option<P::Event<'b>>, [P::Event<'b>; N]) {
    (event.map(|event| P::with_texts(event, replace)), outcomes.map(|outcome| P::with_texts(outcome, replace)))
}

/// The events as they were before their `texts` were taken out.
fn restored<'a, P: Property, T, const N: usize>(
    share: &Share<'static, P, T, N>,
    texts: &'a [String],
) -> (Option<P::Event<'a>>, [P::Event<'a>; N]) {
    let mut texts = texts.iter();
    with_texts::<P, N>(share.event, share.outcomes, &mut |_| texts.next().expect("each text was kept"))
}

impl<P: Property, T: Target<P>, const N: usize> Step for Kept<P, T, N> {
    fn number(&self) -> usize {
        self.share.number
    }

    fn property(&self) -> TypeId {
        TypeId::of::<P>()
    }

    fn is_gate(&self) -> bool {
        P::IS_GATE
    }

    fn join(&mut self, serial: u64, bell: &Arc<Bell>) {
        let (event, outcomes) = restored(&self.share, &self.texts);
        let Some(line) = line::<P>(Call::woven(event, &outcomes)) else { return };
        let turn: Turn = (serial, self.share.number);
        self.share.target.with_cell(|cell| {
            // A future that has moved to another scope finds another store.
            let lines = cell.lines().expect("a gate's cell has lines").get_or_init(Lines::new);
            if !self.ticket.as_ref().is_some_and(|ticket| ticket.is_for(lines)) {
                self.ticket = Some(lines.join(line, turn, bell));
            }
        });
    }

    fn attempt(&mut self, action: Action) -> Answer {
        let ((event, outcomes), Share { place, is_alone, .. }) = (restored(&self.share, &self.texts), &self.share);
        let (call, is_refusable) = (Call::woven(event, &outcomes), self.is_refusable);
        let is_behind = self.ticket.as_ref().is_some_and(|ticket| !ticket.is_first());
        let attempt = Attempt { call, place, is_refusable, is_alone: *is_alone };
        attempt.run(&mut self.share.target, action, is_behind, &mut self.ticket)
    }
}
