//! A sensor driver for a microcontroller: no `std`, no allocator, and time from a 32-bit counter that wraps.
//!
//! The sensor gives nonsense for 50 ms after it is powered, and must be read at least every 200 ms while it is on.
//! The first rule is enforced. No refusal can meet the second, so it is watched, from the main loop.
#![no_std]

use enforce::clock::{Clock, WrappingTicks};
use enforce::{Checker, Enforcer, Property, Refused, Time};

enforce::spec! {
    /// The sensor is read only when it is on, and has been for 50 ms.
    property StartUp {
        event read;
        uncontrollable event power_on, power_off;
        require always (read -> (!power_off since power_on) && !once[..50ms] power_on);
        enforce suppress;
    }

    /// While the sensor is on, it is read at least every 200 ms.
    property Watchdog {
        event read, power_on, power_off;
        require always (power_on || read -> next[..=200ms] (read || power_off));
    }
}

/// The driver. All its monitors' memory is in this value.
pub struct Sensor {
    clock: WrappingTicks,
    start_up: Enforcer<StartUp>,
    watchdog: Checker<Watchdog>,
    is_starved: bool,
}

impl Sensor {
    /// A driver whose `counter` counts microseconds, and so wraps after 71 minutes.
    pub fn new(counter: fn() -> u32) -> Sensor {
        let clock = WrappingTicks::new(counter, 32, 1_000_000);
        Sensor { clock, start_up: StartUp::enforcer(), watchdog: Watchdog::checker(), is_starved: false }
    }

    /// Turns the sensor on or off.
    pub fn set_power(&mut self, on: bool) {
        let now = self.clock.now();
        self.start_up.push(if on { StartUp::power_on() } else { StartUp::power_off() }, (), now).output();
        self.is_starved |=
            self.watchdog.push(if on { Watchdog::power_on() } else { Watchdog::power_off() }, now).is_err();
    }

    /// Takes a measurement with `sample`, unless the sensor is not ready.
    pub fn read(&mut self, sample: impl FnOnce() -> u16) -> Result<u16, Refused> {
        let now = self.clock.now();
        let sample = self.start_up.push(StartUp::read(), sample, now).output().ok_or(Refused)?;
        self.is_starved |= self.watchdog.push(Watchdog::read(), now).is_err();
        Ok(sample())
    }

    /// Whether a read has been late since this was last asked. The main loop calls it, and resets the board if so.
    pub fn watchdog_barks(&mut self) -> bool {
        self.watchdog.poll(self.clock.now()).is_err() | core::mem::take(&mut self.is_starved)
    }

    /// Until when the main loop may sleep.
    pub fn wake_by(&self) -> Option<Time> {
        self.watchdog.deadline()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

    #[test]
    fn both_rules_hold_across_the_counters_wrap() {
        static COUNTER: AtomicU32 = AtomicU32::new(u32::MAX - 20_000);
        let wait = |micros| COUNTER.fetch_add(micros, Relaxed);
        let mut sensor = Sensor::new(|| COUNTER.load(Relaxed));
        assert_eq!(sensor.read(|| 7), Err(Refused));

        sensor.set_power(true);
        wait(49_999);
        assert_eq!(sensor.read(|| 7), Err(Refused), "the counter has wrapped, and 50 ms have not passed");
        wait(1);
        assert_eq!(sensor.read(|| 7), Ok(7));
        assert_eq!(sensor.wake_by(), Some(Time::from_nanos((u64::from(u32::MAX) + 230_000) * 1000)));

        wait(200_000);
        assert!(!sensor.watchdog_barks());
        wait(1);
        assert!(sensor.watchdog_barks());

        sensor.set_power(false);
        wait(1_000_000);
        assert!(!sensor.watchdog_barks());
        assert_eq!(sensor.wake_by(), None);
    }
}
