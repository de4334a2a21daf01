//! The automatic strategy: searches of every method and direction take turns, on growing budgets.
//!
//! A search that ends without meeting its target proves that no run does. One that meets it offers a path, which counts
//! only if it replays. One that guessed, met it, and ended still bounds every run, so others then search within it.

use super::ceilings::Ceilings;
use super::fixpoint::{Classes, Method, Search, Setting};
use super::graph::Region;
use super::linear::steady;
use super::product::Product;
use super::region::{Effect, Piece, Widen, intersection};
use super::space::{Rule, Space, State, Target};
use super::witness::{self, Path};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction, Options, Stop};
use Direction::{Backward, Forward};
use std::rc::Rc;

const FIRST_TURN: u64 = 1 << 15;
/// The searches that begin, each with its share of a turn.
const OPENING: [(Direction, Method, u64); 9] = [
    (Forward, Method::Accelerate, 4),
    (Forward, Method::Widen(Classes::One, 1), 4),
    (Backward, Method::Accelerate, 2),
    (Forward, Method::Widen(Classes::ByGuard, 2), 2),
    (Forward, Method::Widen(Classes::ByEdge, 3), 2),
    (Forward, Method::Widen(Classes::One, 12), 1),
    (Forward, Method::Extrapolate, 1),
    (Backward, Method::Widen(Classes::ByGuard, 2), 1),
    (Forward, Method::Iterate, 1),
];
/// The share of a turn for the invariant that needs no search, which is sought once the first turns have failed.
const STEADY_SHARE: u64 = 8;
/// How often a bound passes from one direction to the other.
const REFINEMENTS: u32 = 3;
/// The paths that a search which widens may offer.
const OFFERS: u32 = 3;
/// The first states that are tried one by one, if products of variables make paths unreliable.
const POINTS: u64 = 48;
const THRESHOLDS: usize = 256;

const HINT: &str = "no search came to an end; give it longer with `--max-time`, state a stronger invariant, \
                    or steer it in `enforce shell`";

pub struct Solver<'a> {
    pub space: &'a Space,
    /// The work of the last question.
    pub spent: u64,
    options: Options<'a>,
    /// Regions that have every reachable state.
    known: Vec<Rc<Region<State>>>,
}

struct Attempt<'a> {
    search: Search<'a, Rule>,
    share: u64,
    refinements: u32,
    /// How often it has met its target.
    meetings: u32,
    /// Whether it began with all the states that it should.
    is_complete: bool,
}

/// The part of each kind of search that the space and the target decide.
pub struct Tuning {
    thresholds: Vec<State>,
    cap: Box<dyn Fn(usize, State) -> State>,
}

impl Tuning {
    pub fn new(space: &Space, target: &Region<State>, work: &Work) -> Decided<Tuning> {
        let (all, mut thresholds) = (space.layout.everything(), Vec::new());
        let mut keep = |faces: Vec<State>| {
            for face in faces {
                thresholds.extend((thresholds.len() < THRESHOLDS && !thresholds.contains(&face)).then_some(face));
            }
        };
        let faces = |pieces: Vec<State>| gather(pieces, |piece| piece.faces(work));
        let both_sides =
            |piece: &State| gather(piece.faces(work)?, |face| Ok([all.minus(&face, work)?, vec![face]].concat()));
        for (_, piece) in target.pieces().chain(space.initial.pieces()) {
            keep(both_sides(piece)?);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        for rule in
            space.graph.edges.iter().map(|edge| &edge.effect).filter(|rule| seen.insert(&rule.0)).take(THRESHOLDS)
        {
            keep(faces(rule.image(&all, Forward, work)?)?);
            keep(gather(rule.pre(&all, work)?, |piece| both_sides(&piece))?);
        }
        let ceilings = Ceilings::new(&space.graph, space.layout.clocks.len(), target, work)?;
        let cap = move |location, Product(cell, Product(clocks, channels)): State| {
            Product(cell, Product(ceilings.coarsened(location, clocks), channels))
        };
        Ok(Tuning { thresholds, cap: Box::new(cap) })
    }

    pub fn setting<'a>(&'a self, space: &'a Space, direction: Direction, method: Method) -> Setting<'a, Rule> {
        let coarsen = if direction == Forward { &*self.cap } else { &|_, piece| piece };
        Setting { graph: &space.graph, direction, method, within: None, thresholds: &self.thresholds, coarsen }
    }
}

impl<'a> Solver<'a> {
    pub fn new(space: &'a Space, options: Options<'a>) -> Self {
        Solver { space, spent: 0, options, known: Vec::new() }
    }

    /// What `confirm` makes of a path to the target, or nothing if no run comes there.
    pub fn reach<T>(
        &mut self,
        target: &Target,
        allowance: u64,
        confirm: &mut dyn FnMut(&Path<State>) -> Option<T>,
    ) -> Decided<Option<T>> {
        let work = Work::new(allowance, self.options);
        let reserve = Work::new(if target.is_exact && self.space.is_exact { allowance } else { 0 }, self.options);
        let answer = self.take_turns(target, [&work, &reserve], allowance, confirm);
        self.spent = work.spent() + reserve.spent();
        match answer {
            Err(Stop::Turn) if !target.is_exact || !self.space.is_exact => {
                Err(Stop::Beyond(format!("a product of two variables is known only roughly, and {HINT}")))
            }
            Err(Stop::Turn) => Err(Stop::Beyond(HINT.into())),
            answer => answer,
        }
    }

    fn take_turns<T>(
        &mut self,
        Target { region: target, is_exact }: &Target,
        [work, reserve]: [&Work; 2],
        allowance: u64,
        confirm: &mut dyn FnMut(&Path<State>) -> Option<T>,
    ) -> Decided<Option<T>> {
        let space = self.space;
        if target.is_empty() || space.initial.is_empty() {
            return Ok(None);
        }
        for known in &self.known {
            if target.meet(known, work)?.is_empty() {
                return Ok(None);
            }
        }
        let tuning = Tuning::new(space, target, work)?;
        let ends = |direction| if direction == Forward { [&space.initial, target] } else { [target, &space.initial] };
        let attempt = |(direction, method, share), within, refinements| {
            let search =
                Search::new(Setting { within, ..tuning.setting(space, direction, method) }, ends(direction)[0]);
            Attempt { search, share, refinements, meetings: 0, is_complete: true }
        };
        let is_useful =
            |(_, method, _): &(_, Method, _)| *method == Method::Accelerate || !space.layout.counters.is_empty();
        let mut attempts: Vec<_> = OPENING.into_iter().filter(is_useful).map(|one| attempt(one, None, 0)).collect();
        if !is_exact || !space.is_exact {
            let search =
                Search::new(tuning.setting(space, Forward, Method::Iterate), &small_points(&space.initial, work)?);
            attempts.insert(0, Attempt { search, share: 4, refinements: 0, meetings: 0, is_complete: false });
        }
        let (mut turn, mut obstacle, mut wants_bound) = (FIRST_TURN, None, !space.layout.counters.is_empty());
        while !attempts.is_empty() && work.spent() < allowance {
            let mut at = 0;
            while at < attempts.len() && work.spent() < allowance {
                work.check(0)?;
                let one = &mut attempts[at];
                let Setting { direction, method, .. } = one.search.setting;
                work.allow(turn.saturating_mul(one.share).min(allowance - work.spent()));
                match one.advance(
                    (ends(direction)[1], space.model.variables.len()),
                    [work, reserve],
                    &mut obstacle,
                    confirm,
                ) {
                    Ok(Some(run)) => return Ok(Some(run)),
                    Ok(None) if one.is_complete => {
                        let (one, reached) = (attempts.remove(at), |one: &Attempt<'_>| Rc::new(one.search.reached()));
                        if direction == Forward && one.search.setting.within.is_none() {
                            self.known.push(reached(&one));
                        }
                        if one.meetings == 0 {
                            return Ok(None);
                        } else if one.refinements < REFINEMENTS && matches!(method, Method::Widen(_, ..=3)) {
                            let is_convex = matches!(method, Method::Widen(Classes::One, _));
                            for method in [Method::Accelerate, method].into_iter().skip(usize::from(!is_convex)) {
                                let kind = (direction.reversed(), method, one.share.div_ceil(2));
                                attempts.push(attempt(kind, Some(reached(&one)), one.refinements + 1));
                            }
                        }
                    }
                    Err(Stop::Turn) => at += 1,
                    Err(stop @ (Stop::Time | Stop::Memory | Stop::States)) => return Err(stop),
                    ended => {
                        obstacle = obstacle.or(ended.err());
                        attempts.remove(at);
                    }
                }
            }
            turn = turn.saturating_add(turn / 2);
            work.allow(turn.saturating_mul(STEADY_SHARE).min(allowance - work.spent()));
            if wants_bound && let Ok((bound, is_missed)) = steady_states(space, target, work) {
                self.known.push(bound.clone());
                if is_missed {
                    return Ok(None);
                }
                attempts.push(attempt((Backward, Method::Accelerate, 2), Some(bound), REFINEMENTS));
                wants_bound = false;
            }
        }
        Err(obstacle.map_or(Stop::Turn, |stop| Stop::Beyond(format!("{stop}, and {HINT}"))))
    }
}

impl Attempt<'_> {
    /// An exact search that meets its target has a run, so writing that out draws on a `reserve` that no turn limits.
    fn advance<T>(
        &mut self,
        (target, variables): (&Region<State>, usize),
        [work, reserve]: [&Work; 2],
        obstacle: &mut Option<Stop>,
        confirm: &mut dyn FnMut(&Path<State>) -> Option<T>,
    ) -> Decided<Option<T>> {
        let (meetings, widens) = (&mut self.meetings, matches!(self.search.setting.method, Method::Widen(..)));
        self.search.run(work, |search, number| {
            let node = &search.nodes[number];
            let wanted = target.at(node.location);
            if widens && *meetings >= OFFERS
                || intersection(std::slice::from_ref(&node.piece), wanted, work)?.is_empty()
            {
                return Ok(None);
            }
            *meetings += 1;
            let is_exact = matches!(search.setting.method, Method::Accelerate | Method::Iterate);
            match witness::find(
                search,
                number,
                wanted,
                if is_exact && reserve.spend(1).is_ok() { reserve } else { work },
            ) {
                Err(stop @ Stop::Beyond(_)) if widens => *obstacle = Some(stop),
                Err(Stop::Turn) if widens => {}
                Err(stop) => return Err(stop),
                Ok(None) => {}
                Ok(Some(path)) => return work.options.check_run(path.edges.len(), variables).map(|()| confirm(&path)),
            }
            Ok(None)
        })
    }
}

/// States among which every run stays, and whether the target has none of them.
fn steady_states(space: &Space, target: &Region<State>, work: &Work) -> Decided<(Rc<Region<State>>, bool)> {
    let mut seen = rustc_hash::FxHashSet::default();
    let steps = space.graph.edges.iter().map(|edge| &edge.effect.0).filter(|&step| seen.insert(step));
    let firsts = Vec::from_iter(space.initial.pieces().map(|(_, piece)| &piece.0));
    let piece = Product(steady(&firsts, &Vec::from_iter(steps), work)?, space.layout.everything().1);
    let bound = space.at(|_| true).map(|_, _| Ok(vec![piece.clone()]))?;
    let is_missed = target.meet(&bound, work)?.is_empty();
    Ok((Rc::new(bound), is_missed))
}

fn small_points(region: &Region<State>, work: &Work) -> Decided<Region<State>> {
    region.map(|_, pieces| {
        let point = |piece: &State, seed| Ok(Product(piece.0.small_point(seed, work)?, piece.1.clone()));
        gather(pieces, |piece| (0..POINTS).map(|seed| point(piece, seed)).collect())
    })
}
