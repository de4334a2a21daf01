//! The calls that wait at one gate: a line for each event and binding, in which only the first call may go.
//!
//! Nothing here runs a waker or a clock under a lock.

use crate::Time;
use crate::clock::{self, Alarm, Sleeper};
use crate::lock::Lock;
#[cfg(not(enforce_loom))]
use core::sync::atomic::AtomicBool;
use core::sync::atomic::{AtomicU64, Ordering};
use core::task::Waker;
#[cfg(enforce_loom)]
use loom::sync::atomic::AtomicBool;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::vec::Vec;

/// The waiting calls of one store.
pub struct Lines {
    lines: Lock<BTreeMap<Line, BTreeMap<Turn, Arc<Bell>>>>,
    /// Lets a step skip the lock. The store's own lock orders this against the steps that must see it.
    is_empty: AtomicBool,
}

/// Names a line. Those of one binding are adjacent.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Line {
    /// The binding whose steps can release its calls, or nothing if those of any binding can.
    pub watches: Option<u64>,
    pub binding: Option<u64>,
    pub event: usize,
}

/// A place in a line: the call's serial, then the step's position in the call.
///
/// All gates share the serials. Two calls then stand in the same order at every gate, and cannot wait for each other.
pub(super) type Turn = (u64, usize);

pub(super) fn next_serial() -> u64 {
    static SERIAL: AtomicU64 = AtomicU64::new(0);
    SERIAL.fetch_add(1, Ordering::Relaxed)
}

impl Lines {
    #[cfg_attr(debug_assertions, inline)]
    pub(super) fn new() -> Arc<Lines> {
        Arc::new(Lines { lines: Lock::new(BTreeMap::new()), is_empty: AtomicBool::new(true) })
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.is_empty.load(Ordering::Relaxed)
    }

    #[cfg_attr(debug_assertions, inline)]
    pub(super) fn has(&self, line: Line) -> bool {
        self.lines.with(|lines| lines.contains_key(&line))
    }

    #[cfg_attr(debug_assertions, inline)]
    pub(super) fn join(self: &Arc<Self>, line: Line, turn: Turn, bell: &Arc<Bell>) -> Ticket {
        self.lines.with(|lines| {
            lines.entry(line).or_default().insert(turn, bell.clone());
            self.is_empty.store(false, Ordering::Relaxed);
        });
        Ticket { lines: self.clone(), line, turn }
    }

    /// Wakes the first call of each line that a step of `binding` can release. A step with no key reaches them all.
    #[cold]
    #[cfg_attr(debug_assertions, inline)]
    pub(in crate::woven) fn ring(&self, binding: Option<u64>) {
        let bells: Vec<_> = self.lines.with(|lines| {
            let first = |(_, calls): (&Line, &BTreeMap<Turn, Arc<Bell>>)| calls.values().next().cloned();
            let watching = |watches| {
                let from = lines.range(Line { watches, binding: None, event: 0 }..);
                from.take_while(move |(line, _)| line.watches == watches)
            };
            match binding {
                Some(_) => watching(None).chain(watching(binding)).filter_map(first).collect(),
                None => lines.iter().filter_map(first).collect(),
            }
        });
        bells.iter().for_each(|bell| bell.ring());
    }
}

/// A call's place in a line. Dropping it lets the next call try.
pub(super) struct Ticket {
    lines: Arc<Lines>,
    line: Line,
    turn: Turn,
}

impl Ticket {
    pub fn is_for(&self, lines: &Arc<Lines>) -> bool {
        Arc::ptr_eq(&self.lines, lines)
    }

    #[cfg_attr(debug_assertions, inline)]
    pub fn is_first(&self) -> bool {
        self.lines.lines.with(|lines| lines[&self.line].keys().next() == Some(&self.turn))
    }
}

impl Drop for Ticket {
    #[cfg_attr(debug_assertions, inline)]
    fn drop(&mut self) {
        let (_own, next) = self.lines.lines.with(|lines| {
            let calls = lines.get_mut(&self.line).expect("a ticket keeps its line");
            let own = calls.remove(&self.turn);
            let next = calls.first_key_value().filter(|(turn, _)| **turn > self.turn).map(|(_, bell)| bell.clone());
            if calls.is_empty() {
                lines.remove(&self.line);
                self.lines.is_empty.store(lines.is_empty(), Ordering::Relaxed);
            }
            (own, next)
        });
        next.inspect(|bell| bell.ring());
    }
}

/// How steps, other calls and the clock wake one waiting call.
pub(super) struct Bell(Lock<Listener>);

struct Listener {
    waker: Option<Waker>,
    /// When the earliest alarm rings; `Time::MAX` if none is set.
    alarm: Time,
}

impl Bell {
    pub fn new() -> Arc<Bell> {
        Arc::new(Bell(Lock::new(Listener { waker: None, alarm: Time::MAX })))
    }

    /// Makes the next ring wake `waker`.
    pub fn listen(&self, waker: &Waker) {
        let waker = waker.clone();
        let _old = self.0.with(|listener| listener.waker.replace(waker));
    }

    /// Makes it ring no later than `time`.
    pub fn set_alarm(self: &Arc<Self>, time: Time) {
        if self.0.with(|listener| (time < listener.alarm).then(|| listener.alarm = time).is_some()) {
            let sleeper = Arc::downgrade(self);
            clock::with_current(|clock| clock.set_alarm(Alarm::new(time, sleeper)));
        }
    }

    fn ring(&self) {
        if let Some(waker) = self.0.with(|listener| listener.waker.take()) {
            waker.wake();
        }
    }
}

impl Sleeper for Bell {
    /// This rings too. An alarm can be dropped unrung, with its runtime, and then only the call can set another.
    fn disarm(&self, time: Time) -> bool {
        if self.0.with(|listener| (listener.alarm == time).then(|| listener.alarm = Time::MAX).is_some()) {
            self.ring();
        }
        false
    }

    fn wake(self: Arc<Self>) {}
}
