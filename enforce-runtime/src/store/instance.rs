//! What every store does to one instance: step it, guard it, expire it and judge it.

use crate::failures::members;
use crate::report::{Finding, Occasion};
use crate::{Failures, Flag, Logic, Mechanism, Mode, Standing, Time, Verdict};

fn finding<'e, L: Logic>(
    logic: &L,
    occasion: Occasion<'e, L>,
    failures: Failures,
    state: L::State,
    now: Time,
) -> Option<Finding<'e, L>> {
    (!failures.is_empty()).then_some(Finding { logic: *logic, occasion, failures, state, key: None, now })
}

/// Takes a step that has happened.
pub fn observe<'e, L: Logic>(
    logic: &L,
    state: &mut L::State,
    event: L::Event<'e>,
    now: Time,
) -> Option<Finding<'e, L>> {
    let before = state.clone();
    let failures = logic.step(state, event, now, Mode::Observe);
    finding(logic, Occasion::Step(event), failures, before, now)
}

/// Why the enforcer refuses `call` when one of `outcomes` must follow, if it does. Under `halt` the instance halts.
pub fn refusal<'e, L: Logic>(
    logic: &L,
    state: &mut L::State,
    call: Option<L::Event<'e>>,
    outcomes: impl Iterator<Item = L::Event<'e>>,
    now: Time,
) -> Option<Finding<'e, L>> {
    let mechanism = logic.mechanism()?;
    let controllable = |event: &L::Event<'e>| logic.event(*event).controllable;
    let objection = |before: &L::State, event| {
        if logic.has_flag(before, Flag::Halted) {
            return finding(logic, Occasion::Halted(event), Failures::of(1), before.clone(), now);
        }
        let mut trial = before.clone();
        let failures = logic.step(&mut trial, event, now, Mode::Guard);
        finding(logic, Occasion::Refusal(event), failures, trial, now)
    };
    let mut outcomes = outcomes.filter(controllable).peekable();
    let refusal = call.filter(controllable).and_then(|event| objection(state, event)).or_else(|| {
        outcomes.peek()?;
        let mut called = state.clone();
        call.map(|event| logic.step(&mut called, event, now, Mode::Observe));
        outcomes.find_map(|event| objection(&called, event))
    })?;
    if mechanism == Mechanism::Halt {
        logic.raise_flag(state, Flag::Halted);
    }
    Some(refusal)
}

/// The earliest deadline of any part.
#[inline]
pub fn deadline<L: Logic>(logic: &L, state: &L::State) -> Option<Time> {
    if !logic.has_deadlines() {
        return None;
    }
    (0..logic.parts()).filter_map(|part| logic.deadline(state, part)).min()
}

/// Gives up on the parts whose deadline is before `now`.
pub fn expire<'e, L: Logic>(logic: &L, state: &mut L::State, now: Time) -> Option<Finding<'e, L>> {
    let overdue = parts_where(logic, |part| logic.deadline(state, part).is_some_and(|last| last < now));
    let missed = finding(logic, Occasion::Deadline, Failures::of(overdue), state.clone(), now);
    members(overdue).for_each(|part| logic.expire(state, part));
    missed
}

/// The verdict, leaving past violations aside.
pub fn verdict<L: Logic>(logic: &L, state: &L::State, now: Time) -> Verdict {
    if (0..logic.parts()).all(|part| logic.standing(state, part, now).is(Standing::SETTLED)) {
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
        0 => None,
        owed => finding(logic, Occasion::End, Failures::of(owed), state.clone(), now),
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
