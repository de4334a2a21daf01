//! `Monitor` as a field among others.

use crate::support::violations;
use enforce::{Monitor, Verdict, property};
use std::hash::{BuildHasher, RandomState};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Door {
    number: u8,
    monitor: Monitor<Shut>,
}

#[property(Shut { match (open close)*; })]
impl Door {
    fn open(&mut self) {}
    fn close(&mut self) {}
}

#[derive(Clone, Default)]
struct Ticket {
    monitor: Monitor<Used>,
}

#[property(Used { match show* redeem.done; })]
impl Ticket {
    fn show(&self) {}
    fn redeem(self) {}
}

#[test]
fn it_does_not_disturb_comparison_or_hashing() {
    let (shut, mut open, hasher) = (Door::default(), Door::default(), RandomState::new());
    open.open();
    assert_eq!((&open, open.cmp(&shut).is_eq(), hasher.hash_one(&open)), (&shut, true, hasher.hash_one(&shut)));
    assert_eq!(format!("{open:?}"), "Door { number: 0, monitor: Monitor(Shut: pending) }");
    open.close();
}

#[test]
fn a_clone_copies_the_state_and_goes_its_own_way() {
    let mut door = Door::default();
    door.open();
    let mut copy = door.clone();
    door.close();
    assert_eq!((door.monitor.verdict(), copy.monitor.verdict()), (Verdict::Holding, Verdict::Pending));
    copy.close();
}

#[test]
fn so_does_a_clone_whose_state_is_on_the_heap() {
    let ticket = Ticket::default();
    ticket.show();
    let copy = ticket.clone();
    ticket.redeem();
    assert_eq!(violations(|| drop(copy)), ["Unfinished"]);
}

#[test]
fn a_value_that_saw_no_event_is_not_judged() {
    assert!(violations(|| drop(Ticket::default())).is_empty());
}

#[test]
fn state_follows_the_value_and_not_its_address() {
    let (mut one, mut other) = (Door::default(), Door::default());
    one.open();
    std::mem::swap(&mut one, &mut other);
    assert_eq!(violations(|| (one.close(), other.close()).0), ["close"]);
}

#[test]
fn it_is_small_and_can_live_in_a_static() {
    static DOOR: Door = Door { number: 1, monitor: Monitor::new() };
    fn shareable<T: Send + Sync + Unpin + std::panic::UnwindSafe + std::panic::RefUnwindSafe>(_: &T) {}
    shareable(&DOOR);
    shareable(&Ticket::default());
    assert_eq!(size_of_val(&DOOR), 2);
}
