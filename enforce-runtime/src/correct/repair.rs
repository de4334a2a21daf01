//! The searches of the mechanisms that hold nothing: which events `insert` adds, and which signals `shield` negates.

use super::game::Region;
use super::position::Position;
use super::{Game, Letter, Rules};
use crate::Time;
use alloc::vec;
use alloc::vec::Vec;
use hashbrown::HashSet;

/// The position after `letter`, unless that violates or leaves the `defensible` region.
pub fn after(rules: &Rules<'_>, defensible: &Region, from: &Position, letter: Letter, now: Time) -> Option<Position> {
    let mut next = from.clone();
    (next.step(rules, letter, now) && next.is_in(defensible, now)).then_some(next)
}

/// The shortest run of listed events at `now` after which `finish` gives a position, and that position. Ties go to the
/// listed order.
pub fn shortest_run(
    rules: &Rules<'_>,
    defensible: &Region,
    (from, now): (&Position, Time),
    finish: impl Fn(&Position) -> Option<Position>,
) -> Option<(Vec<usize>, Position)> {
    if let Some(end) = finish(from) {
        return Some((Vec::new(), end));
    }
    let mut seen = HashSet::<_>::from_iter([from.clone()]);
    let step = |position: &Position, event| {
        let next = after(rules, defensible, position, Letter { event, answers: 0 }, now);
        next.filter(|next| seen.insert(next.clone()))
    };
    shortest_path(from.clone(), rules.listed.iter().map(|&event| event as usize), step, finish)
}

/// Searches breadth first for a run of one or more `listed` events after which `finish` gives something. `step` gives
/// each state only the first time that it is reached.
pub fn shortest_path<S, E: Copy, R>(
    from: S,
    listed: impl Iterator<Item = E> + Clone,
    mut step: impl FnMut(&S, E) -> Option<S>,
    finish: impl Fn(&S) -> Option<R>,
) -> Option<(Vec<E>, R)> {
    // Each visit has the one before it and the event between them.
    let (mut visits, mut current) = (vec![(from, None)], 0);
    while current < visits.len() {
        for event in listed.clone() {
            let Some(next) = step(&visits[current].0, event) else { continue };
            if let Some(end) = finish(&next) {
                let back = core::iter::successors(Some((current, event)), |&(earlier, _)| visits[earlier].1);
                let mut run: Vec<_> = back.map(|(_, event)| event).collect();
                run.reverse();
                return Some((run, end));
            }
            visits.push((next, Some((current, event))));
        }
        current += 1;
    }
    None
}

/// The last instant at which a position can still lead to acceptance, if there is one from `now` on.
pub fn deadline(game: &Game, position: &Position, now: Time) -> Option<Time> {
    let spans = game.live[position.state].iter().filter_map(|zone| zone.instants(&position.resets, now));
    spans.map(|span| *span.end()).max().filter(|&last| last < Time::MAX)
}

/// The instants from `now` on at which a guard opens, in order.
pub fn openings(rules: &Rules<'_>, position: &Position, now: Time) -> Vec<Time> {
    let lower_bounds = rules.constraints.iter().filter(|constraint| constraint.plus.is_none());
    let opens = lower_bounds.filter_map(|bound| Some(position.resets[bound.minus?].after(-bound.at_most as u64)));
    let mut instants: Vec<_> = opens.filter(|&instant| instant > now).chain([now]).collect();
    instants.sort_unstable();
    instants.dedup();
    instants
}

/// Takes the step of `letter` with the fewest listed signals negated that is safe, and returns those signals as bits.
/// The rules of a shield have no unsafe move, and some move for any values of the other signals.
pub fn shield(rules: &Rules<'_>, position: &mut Position, letter: Letter, now: Time) -> u64 {
    let negated = |signals: u64| {
        let answers = crate::zone::members(signals).fold(letter.answers, |all, one| all ^ 1 << rules.listed[one]);
        Letter { answers, ..letter }
    };
    if position.step(rules, letter, now) {
        return 0;
    }
    let moves = rules.moves[rules.cell(position.state, letter.event)].iter();
    let wrong = moves.map(|step| step.yes & !letter.answers | step.no & letter.answers).filter_map(|answers| {
        let signals = rules.listed.iter().zip(0..).fold(0u64, |all, (bit, place)| all | (answers >> bit & 1) << place);
        (signals.count_ones() == answers.count_ones()).then_some(signals)
    });
    let signals = wrong.min_by_key(|signals| (signals.count_ones(), !signals.reverse_bits())).unwrap_or(0);
    position.step(rules, negated(signals), now);
    signals
}
