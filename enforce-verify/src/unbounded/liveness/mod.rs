//! Fair lassos in a model with infinitely many states.
//!
//! The pieces that a search has reached make a finite graph, the `abstraction`, which has a path for every run. Steps
//! that cannot come again and again leave its fair components, by `ranking`. If none is left there is no lasso.
//! Otherwise a cycle of one is a lasso if some run comes to states from which it can be taken for ever.

mod abstraction;
mod ranking;

use super::fixpoint::{Classes, Method, Search};
use super::graph::Region;
use super::linear::Affine;
use super::product::Product;
use super::region::{Piece, covers, image_along, intersection};
use super::replay::{extend, replay};
use super::space::{Purpose, Rule, Space, State, Target};
use super::strategy::{Solver, Tuning};
use super::witness::{self, Path};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction, Options, Stop};
use crate::model::{Domain, Fairness, Model, Representation};
use crate::observe::Observer;
use crate::replay::Replayed;
use abstraction::{Hypotheses, Link};

const METHODS: [Method; 4] =
    [Method::Iterate, Method::Accelerate, Method::Widen(Classes::One, 1), Method::Widen(Classes::ByGuard, 2)];
const FIRST_TURN: u64 = 1 << 16;
/// Looking for cycles among the pieces may take this many times as long as finding the pieces.
const LOOKING: u64 = 4;
/// The cycles that are tried in one abstraction, and the turns after which one's states must stop shrinking.
const CYCLES: usize = 24;
const TURNS: usize = 4;

const HINT: &str = "no fair loop was found that can go on for ever, and no proof that there is none; give it longer with \
                    `--max-time`, or give the variables ranges and the channels capacities";

struct Hunt<'a, 'm> {
    model: &'m Model,
    space: &'a Space,
    hypotheses: Hypotheses,
    solver: Solver<'a>,
    work: &'a Work<'a>,
}

/// What an abstraction shows.
enum Outcome<'m> {
    Lasso(Replayed<'m>),
    NoCycle,
    Nothing,
}

/// A fair lasso that the observer accepts, or nothing if there is none.
pub fn fair_lasso<'m>(
    model: &'m Model,
    observer: &mut Observer<'_>,
    fairness: &[Fairness],
    allowance: u64,
    options: Options<'_>,
) -> Decided<Option<Replayed<'m>>> {
    // Linear clocks can rank steps, and show that time passes.
    let mut linear = model.clone();
    let clocks = (0..model.variables.len()).filter(|&one| model.variables[one].domain == Domain::Clock);
    linear.representations.extend(clocks.map(|clock| (clock, Representation::Linear)));
    let (work, marks) = (&Work::new(allowance, options), observer.marks());
    let purpose = Purpose { observer: Some(observer), is_endless: true, ..Purpose::default() };
    let space = &Space::new(linear.into(), purpose, work)?;
    let (tuning, hypotheses) =
        (Tuning::new(space, &Region::default(), work)?, Hypotheses::new(space, fairness, marks, work)?);
    let mut hunt = Hunt { model, space, hypotheses, solver: Solver::new(space, options), work };

    let search = |method| Search::new(tuning.setting(space, Direction::Forward, method), &space.initial);
    let (mut searches, mut turn) = (Vec::from(METHODS.map(search)), FIRST_TURN);
    while !searches.is_empty() && work.spent() < allowance {
        for mut search in std::mem::take(&mut searches) {
            work.check(0)?;
            work.allow(turn.min(allowance - work.spent()));
            let ended = search.run(work, |_, _| Ok(None::<()>));
            work.allow(turn.saturating_mul(LOOKING).min(allowance - work.spent()));
            let outcome = match ended {
                Ok(_) => hunt.look(&search.reached(), turn),
                // Part of the states can have a lasso, but prove nothing.
                Err(Stop::Turn) if search.setting.method == Method::Iterate => match hunt.look(&search.reached(), turn)
                {
                    Ok(Outcome::NoCycle | Outcome::Nothing) => Err(Stop::Turn),
                    other => other,
                },
                Err(stop) => Err(stop),
            };
            match outcome {
                Ok(Outcome::Lasso(run)) => return Ok(Some(run)),
                Ok(Outcome::NoCycle) => return Ok(None),
                Err(Stop::Turn) => searches.push(search),
                Err(stop @ (Stop::Time | Stop::Memory | Stop::States)) => return Err(stop),
                _ => {}
            }
        }
        turn = turn.saturating_mul(3);
    }
    Err(Stop::Beyond(HINT.into()))
}

impl<'m> Hunt<'_, 'm> {
    fn look(&mut self, reached: &Region<State>, turn: u64) -> Decided<Outcome<'m>> {
        let (hypotheses, work) = (&self.hypotheses, self.work);
        let (mut pending, mut suspects) = (vec![hypotheses.links(self.space, reached, work)?], Vec::new());
        while let Some(links) = pending.pop() {
            for component in hypotheses.components(&links, work)? {
                match hypotheses.without_starving(&component, work)? {
                    Some(fair) => pending.push(fair),
                    None => match ranking::smaller(&component, work)? {
                        Some(parts) => pending.extend(parts),
                        None => suspects.push(component),
                    },
                }
            }
        }
        if suspects.is_empty() {
            return Ok(Outcome::NoCycle);
        }
        // Each cycle that fails leaves a smaller graph for each of its links.
        let (mut suspects, mut tried, mut is_cut) = (std::collections::VecDeque::from(suspects), 0, false);
        while let Some(links) = suspects.pop_front().filter(|_| tried < CYCLES && self.hypotheses.is_exact) {
            let Some(cycle) = self.hypotheses.cycle(&links, work)? else { continue };
            tried += 1;
            match self.lasso(&Vec::from_iter(cycle.iter().map(|&at| &*links[at])), turn) {
                Ok(Some(run)) => return Ok(Outcome::Lasso(run)),
                Ok(None) => {}
                Err(Stop::Beyond(_)) => is_cut = true,
                Err(stop) => return Err(stop),
            }
            for &gone in cycle.iter().take(CYCLES) {
                work.spend(links.len() / 8)?;
                suspects.push_back([&links[..gone], &links[gone + 1..]].concat());
            }
        }
        if is_cut { Err(Stop::Turn) } else { Ok(Outcome::Nothing) }
    }

    /// A run to states from which a cycle can be taken for ever, and once round it.
    fn lasso(&mut self, cycle: &[&Link], allowance: u64) -> Decided<Option<Replayed<'m>>> {
        let (space, model, work) = (self.space, self.model, self.work);
        let (rules, edges): (Vec<_>, Vec<_>) = cycle.iter().map(|link| (&link.rule, link.edge)).unzip();
        let (start, lasting) = (space.graph.edges[edges[0]].from, recurrent(&rules, space.layout.everything(), work)?);
        let mut region = Region::default();
        region.add(start, lasting.iter().cloned());
        let found = self.solver.reach(&Target { region, is_exact: true }, allowance, &mut |path| {
            Some((replay(space, model, path)?, path.points[path.edges.len()].clone()))
        });
        work.spend(self.solver.spent as usize)?;
        let Some((mut run, end)) = found? else { return Ok(None) };
        let Some(points) = witness::points(&rules, [&[end], &lasting], work)? else { return Ok(None) };
        run.returns_to = Some(run.moments.len() - 1);
        Ok(extend(space, &Path { start, edges, points }, &mut run).map(|()| run))
    }
}

/// States from each of which a turn leads to another of them (Gupta, Henzinger, Majumdar, Rybalchenko and Xu).
fn recurrent(cycle: &[&Rule], all: State, work: &Work) -> Decided<Vec<State>> {
    let counters = Vec::from_iter(cycle.iter().map(|rule| &rule.0));
    let mut lasting = image_along(cycle, vec![all], Direction::Backward, work)?;
    for turn in 0..2 * TURNS {
        let before = image_along(cycle, lasting.clone(), Direction::Backward, work)?;
        let included = gather(&lasting, |piece| Ok(vec![covers(&Vec::from_iter(&before), piece, work)?]))?;
        if !included.contains(&false) {
            return Ok(lasting);
        }
        lasting = gather(intersection(&lasting, &before, work)?, |piece| {
            let Product(cell, rest) = piece.tidied(work)?;
            let kept = if turn < TURNS { Some(cell) } else { Affine::not_nearing(&counters, &cell, work)? };
            Ok(Vec::from_iter(kept.map(|cell| Product(cell, rest))))
        })?;
    }
    Ok(Vec::new())
}
