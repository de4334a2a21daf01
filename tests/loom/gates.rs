//! Woven gates under loom, which fails a test if some interleaving leaves a call asleep for ever.
//!
//! `RUSTFLAGS="--cfg enforce_loom" cargo test -p enforce-loom`
#![cfg(enforce_loom)]

use enforce::clock::Manual;
use enforce::{Monitor, Refused, Scope, property};
use loom::future::block_on;
use loom::thread::{JoinHandle, spawn};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Waker};
use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Room {
    monitor: Monitor<Turns>,
}

#[property(Turns(room: u8) {
    automaton {
        accepting state Free { enter, enter_blocking, enter_soon -> Taken; leave; }
        accepting state Taken { leave -> Free; }
    }
    uncontrollable event leave(room);
    enforce delay;
})]
impl Room {
    async fn enter(&self, room: u8) {}
    fn enter_blocking(&self, room: u8) {}
    #[wait_at_most(SECOND)]
    async fn enter_soon(&self, room: u8) -> Result<(), Refused> {
        Ok(())
    }
    fn leave(&self, room: u8) {}
}

#[derive(Default)]
struct Pair {
    first: Monitor<First>,
    second: Monitor<Second>,
}

#[property(First { require always (count[..1s](call) <= 1); enforce delay; }, at = self.first)]
#[property(Second { require always (call -> once open); uncontrollable event open; enforce delay; }, at = self.second)]
impl Pair {
    async fn call(&self) {}
    fn open(&self) {}
}

/// Runs `test` with a clock of its own. Loom's threads share their thread-locals, and so the scope.
fn model(test: impl Fn(Manual) + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = builder.preemption_bound.or(Some(3));
    builder.check(move || {
        let clock = Manual::new();
        // Loom's mutexes are made at first use, which must not depend on the interleaving.
        clock.advance(Duration::ZERO);
        let _scope = Scope::builder().clock(clock.clone()).enter();
        test(clock);
    });
}

fn taken_room() -> Arc<Room> {
    let room = Arc::new(Room::default());
    room.enter_blocking(0);
    room
}

fn on_thread<T: 'static, R: 'static>(shared: &Arc<T>, work: impl FnOnce(&T) -> R + 'static) -> JoinHandle<R> {
    let shared = shared.clone();
    spawn(move || work(&shared))
}

fn waiting<F: Future>(future: F) -> Pin<Box<F>> {
    let mut future = Box::pin(future);
    assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    future
}

#[test]
fn a_step_wakes_a_future_that_is_just_starting_to_wait() {
    model(|_| {
        let room = taken_room();
        let guest = on_thread(&room, |room| block_on(room.enter(0)));
        room.leave(0);
        guest.join().unwrap();
    });
}

#[test]
fn a_step_wakes_a_thread_that_is_just_starting_to_sleep() {
    model(|_| {
        let room = taken_room();
        let guest = on_thread(&room, |room| room.enter_blocking(0));
        room.leave(0);
        guest.join().unwrap();
    });
}

#[test]
fn each_call_in_a_line_gets_its_turn() {
    model(|_| {
        let room = taken_room();
        // This makes the lines now, since loom cannot see the `OnceLock` that would publish them to the other guest.
        drop(waiting(room.enter(0)));
        let guests = [(); 2].map(|()| on_thread(&room, |room| (block_on(room.enter(0)), room.leave(0))));
        room.leave(0);
        guests.into_iter().for_each(|guest| _ = guest.join().unwrap());
    });
}

#[test]
fn a_cancelled_call_hands_on_a_wake_up_that_was_meant_for_it() {
    model(|_| {
        let room = taken_room();
        let first = waiting(room.enter(0));
        let (second, host) = (on_thread(&room, |room| block_on(room.enter(0))), on_thread(&room, |room| room.leave(0)));
        drop(first);
        _ = [second, host].map(|thread| thread.join().unwrap());
    });
}

#[test]
fn a_call_that_races_its_limit_either_goes_or_leaves_no_trace() {
    model(|clock| {
        let room = taken_room();
        let guest = waiting(room.enter_soon(0));
        let (host, timer) = (on_thread(&room, |room| room.leave(0)), spawn(move || clock.advance(SECOND)));
        let has_entered = block_on(guest).is_ok();
        _ = [host, timer].map(|thread| thread.join().unwrap());
        if has_entered { drop(waiting(room.enter(0))) } else { block_on(room.enter(0)) }
    });
}

#[test]
fn an_alarm_is_not_lost_to_a_clock_that_moves_while_it_is_set() {
    model(|clock| {
        let pair = Arc::new(Pair::default());
        pair.open();
        block_on(pair.call());
        let caller = on_thread(&pair, |pair| block_on(pair.call()));
        clock.advance(SECOND);
        caller.join().unwrap();
    });
}

#[test]
fn a_call_at_two_gates_hears_from_both() {
    model(|clock| {
        let pair = Arc::new(Pair::default());
        let first = waiting(pair.call());
        let second = on_thread(&pair, |pair| block_on(pair.call()));
        pair.open();
        block_on(first);
        clock.advance(SECOND);
        second.join().unwrap();
    });
}
