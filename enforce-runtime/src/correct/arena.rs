//! The moves of the rules, as operations on zones.

use super::{Constraint, Letter, Rules};
use crate::zone::Zone;
use crate::zone::union::{self, Union};
use alloc::vec::Vec;

/// The rules, prepared for searches. Every call must be given the same rules.
pub struct Arena {
    /// The clocks of its zones, as bits. With none, every guard counts as open.
    pub clocks: u64,
    /// For each move, where it is enabled.
    pub guards: Vec<Option<Zone>>,
}

impl Arena {
    /// Prepares `rules`, for zones over `clocks`.
    #[cfg_attr(debug_assertions, inline)]
    pub fn new(rules: &Rules<'_>, clocks: u64) -> Arena {
        let guard = |step| zone_of(clocks, if clocks == 0 { &[] } else { rules.guard(step) });
        Arena { clocks, guards: rules.moves.iter().map(guard).collect() }
    }

    /// Where the move with this number leads into `zone`.
    pub fn before_move(&self, rules: &Rules<'_>, number: usize, zone: &Zone) -> Option<Zone> {
        zone.clone().before_reset(rules.moves[number].resets)?.intersection(self.guards[number].as_ref()?)
    }

    /// Where in `state` a step of `letter` leads into its target's `goal`.
    pub fn before<'g>(
        &self,
        rules: &Rules<'_>,
        (state, letter): (usize, Letter),
        goal: impl Fn(usize) -> &'g [Zone],
    ) -> Union {
        let into = |(number, target)| goal(target).iter().filter_map(move |zone| self.before_move(rules, number, zone));
        union::join(moves_of(rules, state, letter).flat_map(into))
    }

    /// The states and zones to which a step of `letter` leads from `zone`.
    #[cfg_attr(debug_assertions, inline)]
    pub fn after(&self, rules: &Rules<'_>, (state, letter): (usize, Letter), zone: &Zone) -> Vec<(usize, Zone)> {
        let follow = |(number, target): (usize, usize)| {
            let enabled = zone.clone().intersection(self.guards[number].as_ref()?)?;
            Some((target, enabled.after_reset(rules.moves[number].resets)))
        };
        moves_of(rules, state, letter).filter_map(follow).collect()
    }
}

/// The values of `clocks` that meet all the constraints, if there are any.
pub fn zone_of(clocks: u64, constraints: &[Constraint]) -> Option<Zone> {
    let mut zone = Zone::everything(clocks);
    constraints.iter().all(|&constraint| zone.require(constraint)).then_some(zone)
}

/// The moves that `letter` can take from `state` without a violation, each with its number and target.
fn moves_of<'r>(rules: &'r Rules<'_>, state: usize, letter: Letter) -> impl Iterator<Item = (usize, usize)> + 'r {
    let suitable = rules.cell(state, letter.event).filter(move |&number| rules.moves[number].suits(letter.answers));
    suitable.filter_map(|number| Some((number, rules.moves[number].target? as usize)))
}
