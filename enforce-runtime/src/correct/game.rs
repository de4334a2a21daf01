//! Sets of states and clock values, computed backwards over the rules: what can be reached, and what can be forced.

use super::{Driver, Letter, Move, Rules};
use crate::Time;
use crate::zone::union::{self, Union};
use crate::zone::{Zone, members};
use alloc::collections::VecDeque;
use alloc::vec;
use alloc::vec::Vec;

/// For each state, a set of clock values.
pub type Region = Vec<Union>;

/// The rules, prepared for searches. Under [`Driver::Earliest`] waiting opens every guard, so clocks are left out.
#[derive(Clone)]
pub struct Game {
    /// The clocks of its zones, as bits: those of the rules, then one that is never reset and so tells the time.
    pub(super) clocks: u64,
    /// For each move, where it is enabled.
    guards: Vec<Option<Zone>>,
    /// For each state, the source, event and position of the moves into it.
    arrivals: Vec<Vec<[usize; 3]>>,
    /// Where some continuation is accepted.
    pub(super) live: Region,
}

impl Game {
    /// Prepares `rules`, which every other call must be given too.
    pub fn new(rules: &Rules<'_>) -> Game {
        let clocks = if rules.driver == Driver::Zones { u64::MAX >> (63 - rules.clocks) } else { 0 };
        let guard = |step: &Move| {
            let mut zone = Zone::everything(clocks);
            (clocks == 0 || rules.guard(step).iter().all(|&constraint| zone.require(constraint))).then_some(zone)
        };
        let mut arrivals = vec![Vec::new(); rules.accepting.len()];
        for state in 0..rules.accepting.len() {
            for event in 0..rules.controllable.len() {
                for number in rules.cell(state, event) {
                    if let Some(target) = rules.moves[number].target {
                        arrivals[target as usize].push([state, event, number]);
                    }
                }
            }
        }
        let mut game = Game { clocks, guards: rules.moves.iter().map(guard).collect(), arrivals, live: Vec::new() };
        let accepted = rules.accepting.iter().map(|&accepts| game.constant(accepts)).collect();
        game.live = game.leading_to(rules, accepted, &|_| true);
        game
    }

    /// Whether the clocks are in `union` when they start.
    pub fn starts_in(&self, union: &[Zone]) -> bool {
        union.iter().any(|zone| zone.includes(&Zone::point(self.clocks, &[], Time::ZERO)))
    }

    /// Whether `insert` can meet every deadline that a trace can come to.
    pub fn meets_deadlines(&self, rules: &Rules<'_>) -> bool {
        !self.starts_in(&self.leading_to(rules, self.stuck(rules, &self.live), &|_| true)[0])
    }

    /// Where `insert` can keep acceptance within reach, whatever uncontrollable events come.
    pub fn defensible(&self, rules: &Rules<'_>) -> Region {
        fixpoint(self.live.clone(), |defensible| {
            let kept = |(state, stuck): (usize, Union)| {
                let threats = union::both(&self.threats(rules, state, |_| defensible), &self.live[state]);
                union::without(&defensible[state], &union::wait_into(&[threats, stuck].concat(), &[]))
            };
            self.stuck(rules, defensible).into_iter().enumerate().map(kept).collect()
        })
    }

    /// The last instants of deadlines at which no run of listed events stays in `goal`, up to the next instant.
    fn stuck(&self, rules: &Rules<'_>, goal: &Region) -> Region {
        let just_before = |all: &Union| -> Union { all.iter().filter_map(|zone| zone.clone().shifted(-1)).collect() };
        let outliving: Region = goal.iter().map(|all| union::both(all, &just_before(all))).collect();
        let saved = fixpoint(outliving, |saved| {
            let by_one_more = |state: usize| {
                let letters = rules.listed.iter().map(|&event| Letter { event: event as usize, answers: 0 });
                let before: Union =
                    letters.flat_map(|letter| self.before(rules, (state, letter), |to| &saved[to])).collect();
                union::join(union::both(&before, &goal[state]).into_iter().chain(saved[state].iter().cloned()))
            };
            (0..goal.len()).map(by_one_more).collect()
        });
        let last = self.live.iter().map(|live| union::without(live, &just_before(live)));
        last.zip(&saved).map(|(last, saved)| union::without(&last, saved)).collect()
    }

    /// All clock values, or none.
    pub(super) fn constant(&self, all: bool) -> Union {
        Vec::from_iter(all.then(|| Zone::everything(self.clocks)))
    }

    /// Where the move with this number leads into `zone`.
    fn before_move(&self, rules: &Rules<'_>, number: usize, zone: &Zone) -> Option<Zone> {
        zone.clone().before_reset(rules.moves[number].resets)?.intersection(self.guards[number].as_ref()?)
    }

    /// The moves that `letter` can take from `state` without a violation, each with its number and target.
    fn moves_of<'r>(rules: &'r Rules<'_>, state: usize, letter: Letter) -> impl Iterator<Item = (usize, usize)> + 'r {
        let suitable = rules.cell(state, letter.event).filter(move |&number| rules.moves[number].suits(letter.answers));
        suitable.filter_map(|number| Some((number, rules.moves[number].target? as usize)))
    }

    /// Where in `state` a step of `letter` leads into its target's `goal`.
    pub(super) fn before<'g>(
        &self,
        rules: &Rules<'_>,
        (state, letter): (usize, Letter),
        goal: impl Fn(usize) -> &'g [Zone],
    ) -> Union {
        let into = |(number, target)| goal(target).iter().filter_map(move |zone| self.before_move(rules, number, zone));
        union::join(Game::moves_of(rules, state, letter).flat_map(into))
    }

    /// Where in `state` an uncontrollable event can violate, or leave the region that its move must `stay` in.
    pub(super) fn threats<'g>(&self, rules: &Rules<'_>, state: usize, stay: impl Fn(&Move) -> &'g Region) -> Union {
        let escapes = |number: usize| {
            let step = &rules.moves[number];
            let inside = step.target.iter().flat_map(|&target| &stay(step)[target as usize]);
            let kept: Union = inside.filter_map(|zone| self.before_move(rules, number, zone)).collect();
            union::without(self.guards[number].as_slice(), &kept)
        };
        union::join(rules.uncontrollable().flat_map(|event| rules.cell(state, event)).flat_map(escapes))
    }

    /// Where waiting and steps of the events `via` can lead into `goal`.
    pub(super) fn leading_to(&self, rules: &Rules<'_>, goal: Region, via: &dyn Fn(usize) -> bool) -> Region {
        let mut reached = vec![Union::new(); goal.len()];
        let by_state = goal.into_iter().enumerate();
        let mut waiting: VecDeque<_> =
            by_state.flat_map(|(state, all)| all.into_iter().map(move |z| (state, z))).collect();
        while let Some((state, zone)) = waiting.pop_front() {
            let zone = zone.past();
            if union::insert(&mut reached[state], &zone) {
                for &[source, _, number] in self.arrivals[state].iter().filter(|[_, event, _]| via(*event)) {
                    waiting.extend(self.before_move(rules, number, &zone).map(|before| (source, before)));
                }
            }
        }
        reached.into_iter().map(union::join).collect()
    }
}

#[cfg_attr(not(feature = "alloc"), expect(dead_code, reason = "only a corrector holds letters"))]
impl Game {
    /// The states and zones to which a step of `letter` leads from `zone`.
    pub(super) fn after(&self, rules: &Rules<'_>, (state, letter): (usize, Letter), zone: &Zone) -> Vec<(usize, Zone)> {
        let follow = |(number, target): (usize, usize)| {
            let enabled = zone.clone().intersection(self.guards[number].as_ref()?)?;
            Some((target, enabled.after_reset(rules.moves[number].resets)))
        };
        Game::moves_of(rules, state, letter).filter_map(follow).collect()
    }

    /// Solves the Büchi game for one queue: where the enforcer can return to acceptance for ever, whatever
    /// uncontrollable events come, given that it wins by releasing the queue's head in `escape`.
    ///
    /// Events cannot stop time. So only those that reset a clock for which the escape waits can put it off for ever,
    /// and only they must bring the play nearer to acceptance.
    pub(super) fn winning(&self, rules: &Rules<'_>, escape: &Region) -> Region {
        let states = 0..rules.accepting.len();
        let everywhere: Region = states.clone().map(|_| self.constant(true)).collect();
        if !rules.keeps_reserve {
            return everywhere;
        }
        let while_pending = || states.clone().filter(|&state| !rules.accepting[state]).flat_map(|state| &escape[state]);
        let is_awaited = |&clock: &usize| while_pending().any(|zone| zone.least(clock) > 0);
        let awaited = members(self.clocks).filter(is_awaited).fold(0, |all, clock| all | 1 << clock);
        fixpoint(everywhere, |winning| {
            let while_accepted = |state: usize| {
                let threats = self.threats(rules, state, |_| winning);
                let never_threatened = union::without(&self.constant(true), &union::wait_into(&threats, &[]));
                union::join(union::wait_into(&escape[state], &threats).into_iter().chain(never_threatened))
            };
            let at_once = |state| if rules.accepting[state] { while_accepted(state) } else { escape[state].clone() };
            let at_once: Region = states.clone().map(at_once).collect();
            fixpoint(at_once.clone(), |nearer| {
                fixpoint(winning.clone(), |as_near| {
                    let stay = |step: &Move| if step.resets & awaited == 0 { as_near } else { nearer };
                    let in_time = |state: usize| match rules.accepting[state] || escape[state].is_empty() {
                        true => at_once[state].clone(),
                        false => union::wait_into(&escape[state], &self.threats(rules, state, stay)),
                    };
                    states.clone().map(in_time).collect()
                })
            })
        })
    }
}

/// Repeats a monotone `step` from `region` until it changes nothing.
fn fixpoint(mut region: Region, step: impl Fn(&Region) -> Region) -> Region {
    let same = |(one, other): (&Union, &Union)| {
        one == other || union::without(one, other).is_empty() && union::without(other, one).is_empty()
    };
    loop {
        let next = step(&region);
        if next.iter().zip(&region).all(same) {
            return next;
        }
        region = next;
    }
}
