//! A pacemaker's controller is complicated, and what makes its pulses safe is not. `enforce shield` sits between the
//! controller and the lead, and changes its output only at a tick where that would be unsafe, however many come in a row.
//!
//! Run it with `cargo run --example pacemaker`. The heart and the faulty controller are scripts, and the timings are
//! for illustration: this is no medical device.

use enforce::{Output, Property, Time};

enforce::spec! {
    /// A tick is 100 ms. `sensed` is a beat of the heart's own, and `pace` is a pulse.
    property Pacing {
        signal sensed: bool, pace: bool;

        /// The heart's own beat inhibits the pulse.
        require always !(sensed && pace);
        /// A pulse comes at least 500 ms after the last beat.
        never [sensed || pace] _{0,3} [pace];
        /// No second passes without a beat.
        never [!sensed && !pace]{10};

        enforce shield pace;
    }
}

/// Each scene has what the heart does and what the controller asks for, a character to a tick.
const SCENES: [(&str, &str, &str); 4] = [
    ("a sound controller", "|.......|...............", "................|......."),
    ("pulses on a beat and just after one", "|.......|.......|.......", "........|.........|....."),
    ("a runaway burst", "|.......................", "....||||||||||||||||...."),
    ("a controller that has stopped", "|.......................", "........................"),
];

/// The pulses that reach the heart.
fn shielded(heart: &str, controller: &str) -> String {
    let (mut shield, mut pulses) = (Pacing::corrector(), String::new());
    for (tick, (beat, request)) in (0..).zip(heart.chars().zip(controller.chars())) {
        let (now, sensed, asked) = (Time::from_nanos(tick * 100_000_000), beat == '|', request == '|');
        shield.push(Pacing::tick(sensed, asked), (), now);
        while let Some(output) = shield.poll(now) {
            // `pace` is the one listed signal, so a rewrite negates it.
            let pace = asked != matches!(output, Output::Rewritten { .. });
            pulses.push(if pace { '|' } else { '.' });
        }
    }
    pulses
}

fn main() {
    for (scene, heart, controller) in SCENES {
        let pulses = shielded(heart, controller);
        println!("{scene}\n  heart       {heart}\n  controller  {controller}\n  shielded    {pulses}\n");
    }
}

#[test]
fn only_the_unsafe_ticks_change() {
    let pulses = SCENES.map(|(_, heart, controller)| shielded(heart, controller));
    assert_eq!(pulses[0], SCENES[0].2);
    assert_eq!(pulses[1], "........................");
    assert_eq!(pulses[2], ".....|....|....|........");
    assert_eq!(pulses[3], "..........|.........|...");
}

#[test]
fn no_heart_and_no_controller_lead_to_a_violation() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut script = |rarity: u8| String::from_iter((0..200).map(|_| if random.u8(..rarity) == 0 { '|' } else { '.' }));
    for rarity in 1..30 {
        let (heart, controller, mut checker) = (script(12), script(rarity), Pacing::checker());
        for (beat, pulse) in heart.chars().zip(shielded(&heart, &controller).chars()) {
            assert!(checker.step(Pacing::tick(beat == '|', pulse == '|')).is_ok());
        }
    }
}
