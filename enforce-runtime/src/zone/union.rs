//! Unions of zones, and what waiting does to them when some clock values must be avoided.

use super::Zone;
use crate::order::Order;
use alloc::vec;
use alloc::vec::Vec;

/// Any set of clock values that constraints can describe.
pub type Union = Vec<Zone>;

/// Adds `zone` to a union unless one member includes it, and says whether it did.
#[cfg_attr(debug_assertions, inline)]
pub fn insert(union: &mut Union, zone: &Zone) -> bool {
    let is_new = !union.iter().any(|member| member.includes(zone));
    if is_new {
        union.retain(|member| !zone.includes(member));
        union.push(zone.clone());
    }
    is_new
}

/// The union of these zones, in order, with neighbours joined where that adds no value.
pub fn join(zones: impl IntoIterator<Item = Zone>) -> Union {
    let mut union = Union::new();
    for zone in zones {
        absorb(&mut union, zone);
    }
    union.order();
    union
}

#[cfg_attr(debug_assertions, inline)]
fn absorb(union: &mut Union, mut zone: Zone) {
    let fits = |one: &Zone, other: &Zone| one.hull(other).without(one).iter().all(|rest| other.includes(rest));
    while let Some(place) = union.iter().position(|member| fits(member, &zone)) {
        zone = union.swap_remove(place).hull(&zone);
    }
    union.push(zone);
}

/// The values in both.
#[cfg_attr(debug_assertions, inline)]
pub fn both(one: &[Zone], other: &[Zone]) -> Union {
    let mut union = Union::new();
    for zone in one {
        for other in other {
            if let Some(common) = zone.clone().intersection(other) {
                absorb(&mut union, common);
            }
        }
    }
    union.order();
    union
}

/// The values in `union` and not in `removed`.
#[cfg_attr(debug_assertions, inline)]
pub fn without(union: &[Zone], removed: &[Zone]) -> Union {
    removed.iter().fold(union.to_vec(), |rest, removed| join(rest.iter().flat_map(|zone| zone.without(removed))))
}

/// The values from which waiting leads into `goal`, with no instant before the last in `avoided`.
#[cfg_attr(debug_assertions, inline)]
pub fn wait_into(goal: &[Zone], avoided: &[Zone]) -> Union {
    if avoided.is_empty() {
        return join(goal.iter().cloned().map(Zone::past));
    }
    let just_before = goal.iter().filter_map(|zone| zone.clone().shifted(-1));
    join(just_before.flat_map(|zone| sweep(zone, avoided, Zone::past)).chain(goal.iter().cloned()))
}

/// The values to which waiting leads from `start`, with no instant before the last in `avoided`.
#[cfg_attr(debug_assertions, inline)]
pub fn wait_from(start: &[Zone], avoided: &[Zone]) -> Union {
    if avoided.is_empty() {
        return join(start.iter().cloned().map(Zone::future));
    }
    let passed = start.iter().flat_map(|zone| sweep(zone.clone(), avoided, Zone::future));
    join(passed.filter_map(|zone| zone.shifted(1)).chain(start.iter().cloned()))
}

/// What time reaches from `zone`, in one `direction`, without touching `avoided` (Cassez and others, 2005).
#[cfg_attr(debug_assertions, inline)]
fn sweep(zone: Zone, avoided: &[Zone], direction: fn(Zone) -> Zone) -> Union {
    let swept = direction(zone.clone());
    avoided.iter().fold(vec![swept.clone()], |clear, obstacle| {
        let shadow = direction(obstacle.clone());
        let beyond = zone.clone().intersection(&shadow).map(|shaded| shaded.without(obstacle)).unwrap_or_default();
        both(&clear, &join(swept.without(&shadow).into_iter().chain(beyond.into_iter().map(direction))))
    })
}
