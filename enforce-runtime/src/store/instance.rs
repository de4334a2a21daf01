//! What every store does to one instance: step it, guard it, expire it and judge it.
//!
//! All this is compiled again for each property, so it prefers loops to adapters, each of which would be too.
//! The stores test `Timeline::TIMED` first for the same reason: rustc leaves out what a false constant guards.

use super::Call;
use crate::failures::members;
use crate::report::{Finding, Occasion};
use crate::{Cause, Failures, Flag, Logic, Mode, Moment, Standing, Time, Verdict};

fn finding<'e, L: Logic>(
    logic: &L,
    occasion: Occasion<'e, L>,
    failures: Failures,
    state: &L::State,
    now: Time,
) -> Option<Finding<'e, L>> {
    if failures.is_empty() {
        return None;
    }
    Some(Finding { logic: *logic, occasion, failures, state: logic.snapshot(state), key: None, now })
}

/// Takes the call's step if it, and each of its outcomes after it, is plainly fine.
#[inline(always)]
pub fn quick<L: Logic>(logic: &L, state: &mut L::State, call: Call<'_, '_, L>, moment: Moment) -> bool {
    let (event, is_known) = (call.event, call.is_known);
    if !call.outcomes.is_empty() {
        let mut called = logic.trial(state, moment.now);
        if matches!(event, Some(event) if !logic.quick_step(&mut called, event, moment, is_known)) {
            return false;
        }
        for &outcome in call.outcomes {
            if !logic.quick_step(&mut logic.trial(&called, moment.now), outcome, moment, is_known) {
                return false;
            }
        }
    }
    let Some(event) = event else { return true };
    logic.quick_step(state, event, moment, is_known)
}

/// Takes a step that has happened.
#[inline]
pub fn observe<'e, L: Logic>(
    logic: &L,
    state: &mut L::State,
    event: L::Event<'e>,
    moment: Moment,
) -> Option<Finding<'e, L>> {
    let mut failures = Failures::NONE;
    if logic.has_flag(state, Flag::Full) {
        for part in 0..logic.parts() {
            failures.add(part, Cause::Capacity);
        }
        return finding(logic, Occasion::Step(event), failures, state, moment.now);
    }
    // Trying first keeps the state as it was for the report, without a copy at every step.
    failures = logic.step(state, event, moment, Mode::Guard);
    let mut found = finding(logic, Occasion::Step(event), failures, state, moment.now)?;
    if !failures.is_taken {
        found.failures = logic.step(state, event, moment, Mode::Observe);
    }
    if found.failures.full() != 0 {
        logic.raise_flag(state, Flag::Full);
    }
    if found.failures.is_empty() { None } else { Some(found) }
}

/// Why the enforcer refuses `call`, if it does. Only the steps that `belong` to this instance count.
pub fn refusal<'e, L: Logic>(
    logic: &L,
    state: &L::State,
    call: Call<'_, 'e, L>,
    belong: &dyn Fn(&L::Event<'e>) -> bool,
    moment: Moment,
) -> Option<Finding<'e, L>> {
    logic.mechanism()?;
    let own = match call.event {
        Some(event) if belong(&event) => Some(event),
        _ => None,
    };
    if let Some(event) = own
        && let Some(objection) = objection(logic, state, event, moment)
    {
        return Some(objection);
    } else if call.outcomes.is_empty() {
        return None;
    }
    let mut called = logic.trial(state, moment.now);
    if let Some(event) = own {
        observe(logic, &mut called, event, moment);
    }
    for outcome in call.outcomes {
        if belong(outcome)
            && let Some(objection) = objection(logic, &called, *outcome, moment)
        {
            return Some(objection);
        }
    }
    None
}

fn objection<'e, L: Logic>(logic: &L, state: &L::State, event: L::Event<'e>, moment: Moment) -> Option<Finding<'e, L>> {
    let mut failures = Failures::NONE;
    if !logic.event(event).controllable {
        return None;
    } else if logic.has_flag(state, Flag::Halted) {
        return finding(logic, Occasion::Halted(event), Failures::of(1), state, moment.now);
    } else if logic.has_flag(state, Flag::Full) {
        failures.add(0, Cause::Capacity);
    } else {
        failures = logic.step(&mut logic.trial(state, moment.now), event, moment, Mode::Guard);
        failures.parts &= !logic.assumed_parts();
    }
    finding(logic, Occasion::Refusal(event), failures, state, moment.now)
}

/// The earliest deadline of any part.
#[inline(always)]
pub fn deadline<L: Logic>(logic: &L, state: &L::State) -> Option<Time> {
    match earliest(logic, state) {
        (Time::MAX, _) => None,
        (last, _) => Some(last),
    }
}

/// The earliest deadline with its part, or `Time::MAX`.
#[inline(always)]
pub fn earliest<L: Logic>(logic: &L, state: &L::State) -> (Time, usize) {
    let mut earliest = (Time::MAX, 0);
    if logic.has_deadlines() && !logic.has_flag(state, Flag::Full) {
        for part in 0..logic.parts() {
            match logic.deadline(state, part) {
                Some(last) if last < earliest.0 => earliest = (last, part),
                _ => {}
            }
        }
    }
    earliest
}

/// Lets the deadlines before `now` pass, in order. A requirement is reported once for each instant.
pub fn expire<'e, L: Logic>(logic: &L, state: &mut L::State, now: Time, report: &mut dyn FnMut(Finding<'e, L>)) {
    let mut reported = (Time::ZERO, 0);
    loop {
        let (last, part) = earliest(logic, state);
        if last >= now {
            return;
        }
        let Some(wait) = logic.expire(state, part) else { continue };
        let earlier = if reported.0 == last { reported.1 } else { 0 };
        if let Some(missed) = finding(logic, Occasion::Deadline(wait), Failures::of(1 << part & !earlier), state, last)
        {
            report(missed);
        }
        reported = (last, earlier | whole_requirements(logic, 1 << part));
    }
}

/// The verdict, leaving past violations aside.
pub fn verdict<L: Logic>(logic: &L, state: &L::State, now: Time) -> Verdict {
    if logic.has_flag(state, Flag::Full) {
        Verdict::Pending
    } else if lacking(logic, state, now, Standing::SETTLED) & !logic.assumed_parts() == 0
        && !logic.can_fault_when_settled()
    {
        Verdict::Satisfied
    } else if pending(logic, state, now, Standing::ACCEPTING) & !logic.assumed_parts() == 0 {
        Verdict::Holding
    } else {
        Verdict::Pending
    }
}

/// What is left pending by an instance that has seen an event.
#[inline]
pub fn unfinished<'e, L: Logic>(logic: &L, state: &L::State, now: Time) -> Option<Finding<'e, L>> {
    match pending(logic, state, now, Standing::ACCEPTING | Standing::FRESH) {
        owed if owed == 0 || logic.has_flag(state, Flag::Full) => None,
        owed => {
            // The waits that the report names are in the queues.
            let found = finding(logic, Occasion::End, Failures::of(owed), state, now)?;
            Some(Finding { state: state.clone(), ..found })
        }
    }
}

/// The parts with none of the standings that are `fine`, in the requirements that are not satisfied.
#[inline]
fn pending<L: Logic>(logic: &L, state: &L::State, now: Time, fine: u8) -> u128 {
    match lacking(logic, state, now, fine) {
        0 => 0,
        parts => parts & whole_requirements(logic, lacking(logic, state, now, Standing::SETTLED)),
    }
}

/// The parts with none of these standings.
#[inline]
pub fn lacking<L: Logic>(logic: &L, state: &L::State, now: Time, standings: u8) -> u128 {
    let mut parts = 0;
    for part in 0..logic.parts() {
        parts |= u128::from(!logic.standing(state, part, now).is(standings)) << part;
    }
    parts
}

/// Every part of each requirement that has a part in `parts`.
pub fn whole_requirements<L: Logic>(logic: &L, parts: u128) -> u128 {
    fn widen(parts: u128, count: usize, requirement: &dyn Fn(usize) -> usize) -> u128 {
        let requirements = members(parts).fold(0u128, |set, part| set | 1 << requirement(part));
        (0..count).fold(0, |set, part| set | (requirements >> requirement(part) & 1) << part)
    }
    widen(parts, logic.parts(), &|part| logic.requirement(part).index)
}
