//! What every store does to one instance: step it, guard it, expire it and judge it.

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
    (!failures.is_empty()).then(|| Finding {
        logic: *logic,
        occasion,
        failures,
        state: logic.snapshot(state),
        key: None,
        now,
    })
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
        (0..logic.parts()).for_each(|part| failures.add(part, Cause::Capacity));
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
    (!found.failures.is_empty()).then_some(found)
}

/// Why the enforcer refuses `call` when one of `outcomes` must follow, if it does.
pub fn refusal<'e, L: Logic>(
    logic: &L,
    state: &L::State,
    call: Option<L::Event<'e>>,
    outcomes: impl Iterator<Item = L::Event<'e>>,
    moment: Moment,
) -> Option<Finding<'e, L>> {
    logic.mechanism()?;
    let controllable = |event: &L::Event<'e>| logic.event(*event).controllable;
    let objection = |before: &L::State, event| {
        let mut failures = Failures::NONE;
        if logic.has_flag(before, Flag::Halted) {
            return finding(logic, Occasion::Halted(event), Failures::of(1), before, moment.now);
        } else if logic.has_flag(before, Flag::Full) {
            failures.add(0, Cause::Capacity);
        } else {
            failures = logic.step(&mut before.clone(), event, moment, Mode::Guard);
        }
        finding(logic, Occasion::Refusal(event), failures, before, moment.now)
    };
    let mut outcomes = outcomes.filter(controllable).peekable();
    call.filter(controllable).and_then(|event| objection(state, event)).or_else(|| {
        outcomes.peek()?;
        let mut called = state.clone();
        call.map(|event| observe(logic, &mut called, event, moment));
        outcomes.find_map(|event| objection(&called, event))
    })
}

/// The earliest deadline of any part.
#[inline(always)]
pub fn deadline<L: Logic>(logic: &L, state: &L::State) -> Option<Time> {
    earliest(logic, state).map(|(last, _)| last)
}

#[inline(always)]
fn earliest<L: Logic>(logic: &L, state: &L::State) -> Option<(Time, usize)> {
    if !logic.has_deadlines() || logic.has_flag(state, Flag::Full) {
        return None;
    }
    let deadlines = (0..logic.parts()).filter_map(|part| Some((logic.deadline(state, part)?, part)));
    deadlines.min_by_key(|&(last, _)| last)
}

/// Lets the deadlines before `now` pass, in order. A requirement is reported once for each instant.
pub fn expire<'e, L: Logic>(logic: &L, state: &mut L::State, now: Time, mut report: impl FnMut(Finding<'e, L>)) {
    let mut reported = (Time::ZERO, 0);
    while let Some((last, part)) = earliest(logic, state).filter(|&(last, _)| last < now) {
        let Some(wait) = logic.expire(state, part) else { continue };
        let earlier = if reported.0 == last { reported.1 } else { 0 };
        let missed = Failures::of(1 << part & !earlier);
        finding(logic, Occasion::Deadline(wait), missed, state, last).into_iter().for_each(&mut report);
        reported = (last, earlier | whole_requirements(logic, 1 << part));
    }
}

/// The verdict, leaving past violations aside.
pub fn verdict<L: Logic>(logic: &L, state: &L::State, now: Time) -> Verdict {
    if logic.has_flag(state, Flag::Full) {
        Verdict::Pending
    } else if (0..logic.parts()).all(|part| logic.standing(state, part, now).is(Standing::SETTLED)) {
        Verdict::Satisfied
    } else if pending(logic, state, now) == 0 {
        Verdict::Holding
    } else {
        Verdict::Pending
    }
}

/// What is left pending by an instance that has seen an event.
#[inline]
pub fn unfinished<'e, L: Logic>(logic: &L, state: &L::State, now: Time) -> Option<Finding<'e, L>> {
    let fresh = parts_where(logic, |part| logic.standing(state, part, now).is(Standing::FRESH));
    match pending(logic, state, now) & !fresh {
        owed if owed == 0 || logic.has_flag(state, Flag::Full) => None,
        owed => finding(logic, Occasion::End, Failures::of(owed), state, now),
    }
}

/// The parts that do not accept, in the requirements that are not satisfied.
#[inline]
fn pending<L: Logic>(logic: &L, state: &L::State, now: Time) -> u128 {
    let lacking = |what| parts_where(logic, |part| !logic.standing(state, part, now).is(what));
    match lacking(Standing::ACCEPTING) {
        0 => 0,
        rejecting => rejecting & whole_requirements(logic, lacking(Standing::SETTLED)),
    }
}

/// Every part of each requirement that has a part in `parts`.
pub fn whole_requirements<L: Logic>(logic: &L, parts: u128) -> u128 {
    let requirements = members(parts).fold(0u128, |set, part| set | 1 << logic.requirement(part).index);
    parts_where(logic, |part| requirements >> logic.requirement(part).index & 1 == 1)
}

#[inline]
fn parts_where<L: Logic>(logic: &L, test: impl Fn(usize) -> bool) -> u128 {
    (0..logic.parts()).fold(0, |set, part| set | u128::from(test(part)) << part)
}
