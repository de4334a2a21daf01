//! Timed properties on each kind of clock.

use crate::support::violations_in;
use enforce::clock::{Manual, WrappingTicks};
use enforce::{Monitor, Refused, Scope, Verdict, property};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

#[derive(Default)]
struct Pump {
    monitor: Monitor<Rest>,
}

#[property(Rest {
    clock rested;
    automaton {
        accepting state Fresh { run -> Used { reset rested; } }
        accepting state Used { run if rested >= 2s { reset rested; } }
    }
    enforce suppress;
})]
impl Pump {
    fn run(&mut self) -> Result<(), Refused> {
        Ok(())
    }
}

/// Whether the pump runs at first, and after each of two seconds.
fn runs_each_second(mut wait_a_second: impl FnMut()) -> [bool; 3] {
    let mut pump = Pump::default();
    [(); 3].map(|()| {
        let ran = pump.run().is_ok();
        wait_a_second();
        ran
    })
}

#[test]
fn a_manual_clock_moves_only_when_told() {
    let clock = Manual::new();
    let _scope = Scope::builder().clock(clock.clone()).enter();
    assert_eq!(runs_each_second(|| clock.advance(Duration::from_secs(1))), [true, false, true]);
}

#[test]
fn a_hardware_counter_may_wrap() {
    static COUNTER: AtomicU32 = AtomicU32::new(200);
    let _scope = Scope::builder().clock(WrappingTicks::new(|| COUNTER.load(Ordering::Relaxed) % 256, 8, 100)).enter();
    assert_eq!(runs_each_second(|| _ = COUNTER.fetch_add(100, Ordering::Relaxed)), [true, false, true]);
}

#[cfg(feature = "tokio")]
#[tokio::test(start_paused = true)]
async fn tokios_clock_follows_paused_time() {
    let _scope = Scope::builder().clock(enforce::clock::Tokio::new()).enter();
    let mut pump = Pump::default();
    for expected in [true, false, true] {
        assert_eq!(pump.run().is_ok(), expected);
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

#[test]
fn the_default_clock_needs_no_setup() {
    #[property(Rare { clock age; automaton { accepting state Young { run if age >= 1000h; } } enforce suppress; })]
    #[otherwise(false)]
    fn run() -> bool {
        true
    }
    assert!(!run());
}

#[derive(Default)]
struct Watchdog {
    monitor: Monitor<Prompt>,
}

#[property(Prompt {
    clock waited;
    automaton {
        state Waiting { feed if waited <= 1s -> Fed; }
        accepting state Fed { feed; }
    }
})]
impl Watchdog {
    fn feed(&self) {}
}

#[test]
fn clocks_start_at_the_first_event_unless_the_monitor_is_started() {
    let clock = Manual::new();
    let steps = violations_in(Scope::builder().clock(clock.clone()), |_| {
        let (idle, started) = (Watchdog::default(), Watchdog::default());
        started.monitor.start();
        clock.advance(Duration::from_secs(1));
        assert_eq!(started.monitor.verdict(), Verdict::Pending);
        clock.advance(Duration::from_nanos(1));
        assert_eq!(started.monitor.verdict(), Verdict::Violated);
        idle.feed();
        assert_eq!(idle.monitor.verdict(), Verdict::Satisfied);
    });
    assert_eq!(steps, ["Deadline"]);
}
