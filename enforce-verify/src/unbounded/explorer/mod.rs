//! Regions as values, for someone who steers a search by hand.

mod text;

use super::fixpoint::{Classes, Method, Search, Setting};
use super::graph::{Edge, Graph, Region};
use super::region::{Effect, Join, Piece, Widen, difference};
use super::space::{Label, Location, Purpose, Rule, Space, State, Target};
use super::strategy::{Solver, Tuning};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction, Options, Stop, Via};
use crate::finding::ShownStep;
use crate::finite::System;
use crate::limits;
use crate::model::{Claim, Expr, Model};
use std::cell::Cell;
use std::rc::Rc;

/// The methods of [`Set::star`].
const METHODS: [(&str, Method); 6] = [
    ("accelerate", Method::Accelerate),
    ("iterate", Method::Iterate),
    ("extrapolate", Method::Extrapolate),
    ("widen", Method::Widen(Classes::One, 1)),
    ("widen by edge", Method::Widen(Classes::ByEdge, 3)),
    ("widen by guard", Method::Widen(Classes::ByGuard, 2)),
];

/// A model whose regions can be computed with.
pub struct Explorer {
    system: System,
    space: Space,
    /// The file, if conditions are read in the scope of one of its models. Otherwise they are FAST's.
    source: Option<String>,
    /// The work that one operation may spend.
    pub allowance: Cell<u64>,
}

/// Some states of a model.
#[derive(Clone)]
pub struct Set {
    explorer: Rc<Explorer>,
    region: Region<State>,
    /// Whether it has just the states that it was asked for. Otherwise it may have more.
    pub is_exact: bool,
}

/// Why an operation has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It was given something wrong.
    Mistake(String),
    /// It came to a limit.
    Undecided(String),
}

type Outcome<T> = Result<T, Failure>;

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Failure {
        let spent = "the budget ran out; raise it, accelerate a cycle by hand, or use the method \"widen\"";
        Failure::Undecided(if stop == Stop::Turn { spent.into() } else { stop.to_string() })
    }
}

impl Explorer {
    /// `source` is the `.enf` file that the model was read from, unless it is FAST's.
    pub fn new(model: &Model, source: Option<&str>) -> Outcome<Rc<Explorer>> {
        let (system, work) = (System::new(model), Work::new(limits::REGION_WORK, Options::default()));
        let purpose = Purpose { conditions: &[broken(model)], is_whole: true, ..Purpose::default() };
        let space = Space::new(Rc::new(system.model.clone()), purpose, &work)?;
        let allowance = Cell::new(limits::REGION_WORK / 8);
        Ok(Rc::new(Explorer { system, space, source: source.map(String::from), allowance }))
    }

    /// The model's name.
    pub fn name(&self) -> &str {
        &self.space.model.name.text
    }

    /// Its first states.
    pub fn initial(self: &Rc<Self>) -> Set {
        Set { explorer: self.clone(), region: self.space.initial.clone(), is_exact: self.space.is_exact }
    }

    /// The states that break one of its invariants.
    pub fn bad(self: &Rc<Self>) -> Outcome<Set> {
        self.where_holds(&broken(&self.space.model))
    }

    /// The states that meet a condition, which is written as in the model's file.
    pub fn region(self: &Rc<Self>, text: &str) -> Outcome<Set> {
        self.where_holds(&self.condition(text)?)
    }

    /// The names of its steps. Those of a process also have its name before them, and waiting is `wait`.
    pub fn steps(&self) -> Vec<String> {
        let names = self.space.labels.iter().flat_map(|&label| self.names(label));
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    fn names(&self, label: Label) -> Vec<String> {
        let (model, Label::Step(Via::Transition(number))) = (&self.space.model, label) else {
            return vec!["wait".into()];
        };
        let transition = &model.transitions[number];
        let event = if transition.event.is_empty() { "_" } else { &transition.event };
        let owned = transition.actors.iter().map(|&actor| format!("{}.{event}", model.processes[actor].name));
        owned.chain([event.into()]).collect()
    }

    /// The edges with this name, or all. None leads to a fault.
    fn edges(&self, name: Option<&str>) -> Outcome<Vec<&Edge<Rule>>> {
        if let Some(name) = name.filter(|name| !self.steps().iter().any(|own| own == name)) {
            return Err(Failure::Mistake(format!("there is no step `{name}`; there are {}", self.steps().join(", "))));
        }
        let edges = self.space.graph.edges.iter().zip(&self.space.labels);
        let named =
            edges.filter(|(_, label)| name.is_none_or(|name| self.names(**label).iter().any(|own| own == name)));
        Ok(named
            .map(|(edge, _)| edge)
            .filter(|edge| matches!(self.space.locations[edge.to], Location::Running(..)))
            .collect())
    }

    fn where_holds(self: &Rc<Self>, condition: &Expr) -> Outcome<Set> {
        let Target { region, is_exact } = self.space.where_holds(condition, &self.work())?;
        Set { explorer: self.clone(), region: Region::default(), is_exact }.with(&region, true)
    }

    fn work(&self) -> Work<'static> {
        Work::new(self.allowance.get(), Options::default())
    }
}

fn broken(model: &Model) -> Expr {
    let broken = |claim: &Claim| if let Claim::Invariant(holds) = claim { Some(!holds.clone()) } else { None };
    Expr::any(model.checks.iter().filter_map(|check| broken(&check.claim)))
}

impl Set {
    /// Another set of the same model, without the pieces that others include.
    fn with(&self, region: &Region<State>, is_exact: bool) -> Outcome<Set> {
        let (work, space) = (self.explorer.work(), &self.explorer.space);
        let region = region.map(|location, pieces| {
            let mut kept = Vec::<State>::new();
            for piece in pieces.iter().filter(|_| matches!(space.locations[location], Location::Running(..))) {
                if !super::region::covers(&Vec::from_iter(&kept), piece, &work)? {
                    kept = gather(kept, |old| Ok(Vec::from_iter((!piece.includes(&old, &work)?).then_some(old))))?;
                    kept.push(piece.clone().tidied(&work)?);
                }
            }
            Ok(kept)
        })?;
        Ok(Set { explorer: self.explorer.clone(), region, is_exact: self.is_exact && is_exact })
    }

    fn beside<'o>(&self, other: &'o Set) -> Outcome<&'o Region<State>> {
        let mistake = || Failure::Mistake("these regions are of different models".into());
        Rc::ptr_eq(&self.explorer, &other.explorer).then_some(&other.region).ok_or_else(mistake)
    }

    /// Whether it has no state.
    pub fn is_empty(&self) -> bool {
        self.region.is_empty()
    }

    /// Whether it has every state of `other`.
    pub fn includes(&self, other: &Set) -> Outcome<bool> {
        Ok(self.region.includes(self.beside(other)?, &self.explorer.work())?)
    }

    /// The states of either.
    pub fn union(&self, other: &Set) -> Outcome<Set> {
        let mut both = self.region.clone();
        self.beside(other)?.pieces().for_each(|(location, piece)| both.add(location, [piece.clone()]));
        self.with(&both, other.is_exact)
    }

    /// The states of both.
    pub fn intersection(&self, other: &Set) -> Outcome<Set> {
        self.with(&self.region.meet(self.beside(other)?, &self.explorer.work())?, other.is_exact)
    }

    /// Its states outside `other`, which must be exact.
    pub fn difference(&self, other: &Set) -> Outcome<Set> {
        let (removed, work) = (self.beside(other)?, self.explorer.work());
        if !other.is_exact {
            return Err(Failure::Mistake("this would remove too much, since the second region is not exact".into()));
        }
        let rest = self.region.map(|location, pieces| difference(pieces.to_vec(), removed.at(location), &work))?;
        self.with(&rest, rest.meet(removed, &work)?.is_empty())
    }

    /// Where any one step leads, or else these steps one after the other.
    pub fn image(&self, steps: &[String], direction: Direction) -> Outcome<Set> {
        let mut names: Vec<_> = steps.iter().map(|name| Some(name.as_str())).collect();
        names.extend(steps.is_empty().then_some(None));
        if direction == Direction::Backward {
            names.reverse();
        }
        let work = self.explorer.work();
        names.into_iter().try_fold(self.clone(), |set, name| {
            let mut image = Region::default();
            for edge in self.explorer.edges(name)? {
                let pieces = set.region.at(edge.end(direction.reversed()));
                image.add(edge.end(direction), gather(pieces, |piece| edge.effect.image(piece, direction, &work))?);
            }
            set.with(&image, self.explorer.space.is_exact)
        })
    }

    /// Where any number of steps lead, by one of the methods that the manual lists.
    pub fn star(&self, method: &str, direction: Direction) -> Outcome<Set> {
        let Some((_, method)) = METHODS.into_iter().find(|(name, _)| *name == method) else {
            return Err(Failure::Mistake(format!(
                "there is no method {method:?}; there are {:?}",
                METHODS.map(|one| one.0)
            )));
        };
        let (space, work) = (&self.explorer.space, self.explorer.work());
        let is_exact = matches!(method, Method::Accelerate | Method::Iterate);
        let tuning = Tuning::new(space, &space.where_holds(&broken(&space.model), &work)?.region, &work)?;
        let mut setting = tuning.setting(space, direction, method);
        if is_exact {
            setting.coarsen = &|_, piece| piece;
        }
        self.with(&closure(setting, &self.region, &work)?, is_exact && space.is_exact)
    }

    /// Exactly where any number of turns round a cycle of steps lead.
    pub fn accelerate(&self, cycle: &[String], direction: Direction) -> Outcome<Set> {
        // Each place in the cycle has a copy of the locations.
        let (count, mut edges) = (self.explorer.space.locations.len(), Vec::new());
        for (at, name) in cycle.iter().enumerate() {
            let (here, next) = (at * count, (at + 1) % cycle.len() * count);
            let copy =
                |edge: &Edge<Rule>| Edge { from: here + edge.from, to: next + edge.to, effect: edge.effect.clone() };
            edges.extend(self.explorer.edges(Some(name))?.into_iter().map(copy));
        }
        let (graph, coarsen) = (&Graph::new(count * cycle.len().max(1), edges), &|_, piece| piece);
        let setting = Setting { graph, direction, method: Method::Accelerate, within: None, thresholds: &[], coarsen };
        let mut reached = closure(setting, &self.region, &self.explorer.work())?;
        reached.0.retain(|&location, _| location < count);
        self.with(&reached, self.explorer.space.is_exact)
    }

    /// One piece at each location, which includes all of its own there.
    pub fn hull(&self) -> Outcome<Set> {
        let work = self.explorer.work();
        self.guess(&self.region.map(|_, all| {
            Ok(vec![all[1..].iter().try_fold(all[0].clone(), |all, one| all.join(one, Join::Hull, &work))?])
        })?)
    }

    /// The hull of both, without the bounds that have moved since its own hull.
    pub fn widen(&self, newer: &Set) -> Outcome<Set> {
        let (old, both, work) = (self.hull()?, self.union(newer)?, self.explorer.work());
        both.guess(&both.hull()?.region.map(|location, new| match old.region.at(location) {
            [old] => Ok(vec![old.join(&new[0], Join::Widening, &work)?]),
            _ => Ok(new.to_vec()),
        })?)
    }

    /// Both, and all that their difference leads to wherever it is constant.
    pub fn extrapolate(&self, newer: &Set) -> Outcome<Set> {
        let (both, work) = (self.union(newer)?, self.explorer.work());
        let mut region = both.region.clone();
        for (location, new) in newer.region.pieces() {
            region.add(location, gather(self.region.at(location), |old| old.extrapolated(new, &work))?);
        }
        both.guess(&region)
    }

    /// A region that includes it, which is exact if it is no larger.
    fn guess(&self, larger: &Region<State>) -> Outcome<Set> {
        self.with(larger, self.region.includes(larger, &self.explorer.work())?)
    }

    /// A replayed run from a first state into it, found by the automatic strategy. Nothing if there is none.
    pub fn run(&self) -> Outcome<Option<Vec<ShownStep>>> {
        let Explorer { system, space, allowance, .. } = &*self.explorer;
        let mut arrives = |path: &super::witness::Path<State>| {
            let (run, end) = (super::replay(space, &space.model, path)?, &path.points[path.points.len() - 1].0);
            let mut counters = space.layout.counters.iter().enumerate();
            counters
                .all(|(dimension, &variable)| run.last().values[variable] == end.coordinate(dimension))
                .then(|| run.show(system))
        };
        let target = Target { region: self.region.clone(), is_exact: true };
        Ok(Solver::new(space, Options::default()).reach(&target, allowance.get(), &mut arrives)?)
    }
}

fn closure(setting: Setting<'_, Rule>, start: &Region<State>, work: &Work) -> Decided<Region<State>> {
    let mut search = Search::new(setting, start);
    search.run(work, |_, _| Ok(None::<()>))?;
    Ok(search.reached())
}
