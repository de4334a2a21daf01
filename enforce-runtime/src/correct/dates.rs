//! Optimal dates for a queue when an early date can close a way, or a wait can be unsafe.
//!
//! A pass forwards finds the longest front that can go out and its earliest end. A pass backwards keeps the dates that
//! still meet that end, and a last pass takes the earliest of them, from the front.

use super::position::Position;
use super::prospects::{EMPTY, Prospects};
use super::{Constraint, Letter, Rules};
use crate::Time;
use crate::zone::Zone;
use crate::zone::union::{self, Union};
use alloc::collections::BTreeMap;
use alloc::vec;
use alloc::vec::Vec;

/// Clock values for a few states.
type Layer = BTreeMap<usize, Union>;

/// The dates of the front that goes out. `queue` gives each held letter with the prospect of the queue from it on.
pub fn plan(
    rules: &Rules<'_>,
    prospects: &Prospects,
    (from, now): (&Position, Time),
    queue: impl Fn(usize) -> Option<(Letter, u32)>,
) -> Vec<Time> {
    let (game, time) = (&prospects.game, rules.clocks);
    let prospect = |place| prospects.get(queue(place).map_or(EMPTY, |(_, prospect)| prospect));
    // An enforcer that is already unsafe loses nothing by waiting.
    let is_safe = from.is_in(&prospect(0).safe, now);
    let threats = |place, state: usize| if place > 0 || is_safe { &prospect(place).threats[state][..] } else { &[] };
    if from.enters(&prospect(0).release[from.state], now).is_none() {
        return Vec::new();
    }

    let mut layer = Layer::from([(from.state, vec![Zone::point(game.clocks, &from.resets, now)])]);
    let (mut visited, mut longest) = (Vec::new(), None);
    while let Some((letter, _)) = queue(visited.len()).filter(|_| !layer.is_empty()) {
        let (place, mut next) = (visited.len(), Layer::new());
        for (&state, zones) in &layer {
            let waited = union::wait_from(zones, threats(place, state));
            for (target, zone) in waited.iter().flat_map(|zone| game.after(rules, (state, letter), zone)) {
                union::insert(next.entry(target).or_default(), &zone);
            }
        }
        visited.push((letter, Vec::from_iter(layer.into_keys())));
        let rest = prospect(place + 1);
        let ends = narrowed(&next, |state| if rules.accepting[state] { &rest.safe[state] } else { &[] });
        if let Some(earliest) = ends.values().flatten().map(|zone| zone.least(time)).min() {
            longest = Some((place + 1, earliest, ends));
        }
        layer = narrowed(&next, |state| &rest.ready[state]);
    }
    let Some((length, end, mut goal)) = longest else { return Vec::new() };

    let in_time = Constraint { plus: Some(time), minus: None, at_most: end };
    goal.values_mut().for_each(|zones| zones.retain_mut(|zone| zone.require(in_time)));
    let mut releases = Vec::new();
    for (place, (letter, states)) in visited[..length].iter().enumerate().rev() {
        let release = |state| game.before(rules, (state, *letter), |target| goal.get(&target).map_or(&[], |all| all));
        let release: Layer = states.iter().map(|&state| (state, release(state))).collect();
        goal = release.iter().map(|(&state, zones)| (state, union::wait_into(zones, threats(place, state)))).collect();
        releases.push((*letter, release));
    }

    let (mut position, mut date) = (from.clone(), now);
    let next_date = |(letter, release): &(Letter, Layer)| {
        date = position.enters(&release[&position.state], date)?;
        position.step(rules, *letter, date).then_some(date)
    };
    // A date can be missing only past the end of time.
    releases.iter().rev().map(next_date).collect::<Option<_>>().unwrap_or_default()
}

/// The part of `layer` that lies in each state's `region`.
fn narrowed<'r>(layer: &Layer, region: impl Fn(usize) -> &'r [Zone]) -> Layer {
    let parts = layer.iter().map(|(&state, zones)| (state, union::both(zones, region(state))));
    parts.filter(|(_, zones)| !zones.is_empty()).collect()
}
