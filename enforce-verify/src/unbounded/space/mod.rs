//! A model as a graph whose states are products of counters, clocks and lossy channels.

mod build;
mod cases;
mod layout;

pub use layout::{Defaults, Layout, Place};

use super::clocks::{Clocks, Timing};
use super::graph::{Graph, Region};
use super::linear::{Affine, Cell, Form, project};
use super::product::Product;
use super::region::{Effect, difference};
use super::words::{Channels, Traffic};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction, Marks, Stop, Via};
use crate::model::{Expr, Model};
use crate::observe::Observer;
use cases::{Case, Course, Evaluator};
use std::rc::Rc;

pub type State = Product<Cell, Product<Clocks, Channels>>;
pub type Rule = Product<Affine, Product<Timing, Traffic>>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Location {
    /// The values of the listed variables, and the state of the observer.
    Running(Vec<i64>, u32),
    /// The same, of a run that has no more steps. Only a space with an observer has these.
    Stopped(Vec<i64>, u32),
    /// Where a step goes that ends in this fault.
    Fault(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Step(Via),
    Wait,
    /// Where a run has no step, now or after any wait, it can stop.
    Stop,
}

impl Location {
    pub fn listed(&self) -> Option<&[i64]> {
        if let Location::Running(listed, _) | Location::Stopped(listed, _) = self { Some(listed) } else { None }
    }

    pub fn watch(&self) -> u32 {
        if let Location::Running(_, watch) | Location::Stopped(_, watch) = self { *watch } else { 0 }
    }
}

pub struct Space {
    /// Its only channels in use are lossy.
    pub model: Rc<Model>,
    pub layout: Layout,
    pub locations: Vec<Location>,
    pub graph: Graph<Rule>,
    /// For each edge, with the observer's marks.
    pub labels: Vec<Label>,
    pub marks: Vec<Marks>,
    pub initial: Region<State>,
    /// Whether its rules allow no more than the model does.
    pub is_exact: bool,
}

/// Some states, or if it is not exact perhaps more.
pub struct Target {
    pub region: Region<State>,
    pub is_exact: bool,
}

/// What a space is for.
#[derive(Default)]
pub struct Purpose<'a, 'p> {
    /// The conditions that it must be able to hold.
    pub conditions: &'a [Expr],
    pub observer: Option<&'a mut Observer<'p>>,
    /// Whether regions can have states that no run comes to.
    pub is_whole: bool,
    /// Whether runs go on after a violation.
    pub is_endless: bool,
}

impl Space {
    /// Takes the first of the usual representations that suits the model.
    pub fn new(model: Rc<Model>, mut purpose: Purpose<'_, '_>, work: &Work) -> Decided<Space> {
        let mut attempt = |lists_ranges, has_zones| {
            let layout = Layout::new(&model, Defaults { lists_ranges, lists_flags: !purpose.is_whole, has_zones })?;
            let space = build::build(&model, layout, &mut purpose, work)?;
            if !space.layout.clocks.is_empty() {
                purpose.conditions.iter().try_for_each(|condition| space.where_holds(condition, work).map(drop))?;
            }
            Ok(space)
        };
        let mut outcome = attempt(true, true);
        let has_clocks = model.has_clocks();
        for (lists_ranges, has_zones) in [(true, false), (false, true), (false, false)] {
            if matches!(outcome, Err(Stop::Unsuited(_))) && (has_zones || has_clocks) {
                outcome = attempt(lists_ranges, has_zones);
            }
        }
        outcome
    }

    pub fn where_holds(&self, condition: &Expr, work: &Work) -> Decided<Target> {
        let (is_exact, mut region) = (std::cell::Cell::new(true), Region::default());
        let evaluator =
            Evaluator { model: &self.model, layout: &self.layout, work, is_exact: &is_exact, is_probing: false };
        for (number, location) in self.locations.iter().enumerate() {
            let Some(listed) = location.listed() else { continue };
            let values = self.layout.values(listed);
            region.add(number, evaluator.states(condition, &values)?);
        }
        Ok(Target { region, is_exact: is_exact.get() })
    }

    /// Where a condition holds and, once all messages are lost, there is no step now or after any wait.
    pub fn where_stuck(&self, condition: &Expr, work: &Work) -> Decided<Target> {
        let (is_exact, can_move, mut region) =
            (std::cell::Cell::new(self.is_exact), self.model.can_move(), Region::default());
        let evaluator =
            Evaluator { model: &self.model, layout: &self.layout, work, is_exact: &is_exact, is_probing: false };
        let condition = &Expr::all(self.model.stays.iter().chain([condition]).cloned());
        for (number, listed) in self.locations.iter().enumerate().filter_map(|(at, one)| Some((at, one.listed()?))) {
            let edges = self.graph.leaving(number, Direction::Forward).iter();
            let waits =
                edges.filter(|&&edge| self.labels[edge] == Label::Wait).map(|&edge| &self.graph.edges[edge].effect);
            region.add(
                number,
                evaluator.stuck([condition, &can_move], &self.layout.values(listed), &Vec::from_iter(waits))?,
            );
        }
        Ok(Target { region, is_exact: is_exact.get() })
    }

    /// All states at some locations.
    pub fn at(&self, is_chosen: impl Fn(&Location) -> bool) -> Region<State> {
        let chosen = self.locations.iter().enumerate().filter(|(_, location)| is_chosen(location));
        Region(chosen.map(|(number, _)| (number, vec![self.layout.everything()])).collect())
    }
}

impl Evaluator<'_> {
    /// The rules of a course, without the choices that only its guard reads.
    fn rules(&self, course: Course) -> Decided<Vec<Rule>> {
        let is_hidden = |at| at >= self.layout.width() && course.values.iter().all(|value| value.at(at) == 0);
        let guards = project(course.case.guard.clone(), &is_hidden, self.work)?.into_iter();
        guards.map(|guard| self.layout.rule(guard, &course.values, Traffic(course.traffic.clone()))).collect()
    }

    fn states(&self, condition: &Expr, values: &[Form]) -> Decided<Vec<State>> {
        gather(self.when(condition, true, values, &self.any_state())?, |case| self.pieces(case, values))
    }

    /// The states of a location that meet a condition, and cannot move now or after one of its `waits`.
    fn stuck(&self, [condition, can_move]: [&Expr; 2], values: &[Form], waits: &[&Rule]) -> Decided<Vec<State>> {
        let now = self.states(&Expr::all([condition.clone(), !can_move.clone()]), values)?;
        let moving = if now.is_empty() || waits.is_empty() { Vec::new() } else { self.states(can_move, values)? };
        // A guess at where it can move would take away too much.
        let waits = waits.iter().filter(|_| self.is_exact.get());
        difference(now, &gather(waits, |wait| gather(&moving, |end| wait.pre(end, self.work)))?, self.work)
    }

    fn pieces(&self, case: Case, values: &[Form]) -> Decided<Vec<State>> {
        gather(self.rules(Course::new(case, values))?, |rule| rule.guard(&self.layout.everything(), self.work))
    }
}
