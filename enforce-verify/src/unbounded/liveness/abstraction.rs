//! The steps between the pieces of a region, as a finite graph whose marks say what a fair cycle needs.

use crate::engine::graph::{Arc, Graph};
use crate::engine::{Decided, Direction, Marks, Stop, Via, cycles, first_marks};
use crate::model::{Domain, Expr, Fairness, Meaning, Strength};
use crate::unbounded::graph::Region;
use crate::unbounded::linear::{Cell, Constraint, Form};
use crate::unbounded::region::{Effect, Piece, intersection};
use crate::unbounded::space::{Label, Place, Rule, Space, State};
use crate::unbounded::work::{Work, gather};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// An edge of the space, from one piece to another.
pub struct Link {
    pub from: u32,
    pub to: u32,
    pub edge: usize,
    location: usize,
    /// The edge's own, with a guard that leaves only these steps.
    pub rule: Rule,
    /// That guard, over the counters and the rule's choices.
    pub source: Cell,
    grants: Marks,
    /// The strong hypotheses that may be enabled where it starts.
    requests: Marks,
}

pub type Links = Vec<Rc<Link>>;

struct Hypothesis {
    mark: Marks,
    strength: Strength,
    steps: Vec<usize>,
    /// The states that meet it: its own, or those in which its steps are not enabled.
    meeting: Region<State>,
}

/// After the observer's marks come one for time, one for any step, and one for each of these.
pub struct Hypotheses {
    all: Vec<Hypothesis>,
    passing: Marks,
    needed: Marks,
    /// Whether the marks and the space allow no more than the model does.
    pub is_exact: bool,
}

impl Link {
    /// Its steps that meet more constraints, if it has any.
    pub fn narrowed(&self, more: &[Constraint], grants: Marks, work: &Work) -> Decided<Option<Link>> {
        Ok(self.source.and(more, work)?.map(|source| {
            let mut rule = self.rule.clone();
            rule.0.guard = source.constraints.to_vec();
            Link { rule, source, grants: self.grants | grants, ..*self }
        }))
    }

    fn among(&self, states: &[State], grants: Marks, work: &Work) -> Decided<Vec<Link>> {
        gather(states, |piece| Ok(Vec::from_iter(self.narrowed(&piece.0.constraints, grants, work)?)))
    }
}

impl Hypotheses {
    pub fn new(space: &Space, fairness: &[Fairness], marks: usize, work: &Work) -> Decided<Hypotheses> {
        if marks + 2 + fairness.len() > Marks::BITS as usize {
            return Err(Stop::Beyond(format!(
                "the region engine follows at most {} conditions of fairness",
                Marks::BITS - 2
            )));
        }
        let (mut all, mut needed, mut is_exact) = (Vec::new(), first_marks(marks + 2), space.is_exact);
        for (Fairness { strength, subject, .. }, mark) in fairness.iter().zip((marks + 2..).map(|bit| 1 << bit)) {
            let (steps, meeting) = match subject {
                Meaning::State(condition) => (Vec::new(), condition.clone()),
                Meaning::Taken(steps) if *strength == Strength::Unconditional => (steps.clone(), Expr::FALSE),
                Meaning::Taken(steps) => {
                    (steps.clone(), !Expr::any(steps.iter().map(|&one| space.model.transitions[one].is_enabled())))
                }
            };
            let meeting = space.where_holds(&meeting, work)?;
            is_exact &= meeting.is_exact;
            needed |= if *strength == Strength::Strong { 0 } else { mark };
            all.push(Hypothesis { mark, strength: *strength, steps, meeting: meeting.region });
        }
        Ok(Hypotheses { all, passing: 1 << marks, needed, is_exact })
    }

    /// Every step from a piece of the region to one is a step of some link.
    pub fn links(&self, space: &Space, region: &Region<State>, work: &Work) -> Decided<Links> {
        let mut firsts = FxHashMap::default();
        region.pieces().zip(0..).for_each(|((location, _), number)| _ = firsts.entry(location).or_insert(number));
        let mut links = Vec::new();
        for ((location, piece), from) in region.pieces().zip(0..) {
            for &edge in space.graph.leaving(location, Direction::Forward) {
                let (rule, end) = (&space.graph.edges[edge].effect, space.graph.edges[edge].to);
                let Some(source) = piece.0.and(&rule.0.guard, work)? else { continue };
                let images = rule.image(piece, Direction::Forward, work)?;
                let whole = Link { from, to: 0, edge, location, rule: rule.clone(), source, grants: 0, requests: 0 };
                for (at, arriving) in arrivals(rule, &images, region.at(end), work)? {
                    let Some(link) = whole.narrowed(&arriving, 0, work)? else { continue };
                    links.extend(
                        self.marked(space, Link { to: firsts[&end] + at as u32, ..link }, work)?
                            .into_iter()
                            .map(Rc::new),
                    );
                }
            }
        }
        work.check(links.iter().map(|link| 2 * link.rule.0.bytes()).sum()).map(|()| links)
    }

    /// The link with its marks, and a copy for the part of it that has each further mark.
    fn marked(&self, space: &Space, mut link: Link, work: &Work) -> Decided<Vec<Link>> {
        let (label, stepping) = (space.labels[link.edge], self.passing << 1);
        let is_clock = |(variable, _): &(&crate::model::Variable, &Place)| variable.domain == Domain::Clock;
        link.grants = space.marks[link.edge];
        match (label, space.model.variables.iter().zip(&space.layout.places).find(is_clock)) {
            (Label::Wait, Some((_, &Place::Counter(clock)))) => {
                let passes = link.rule.0.values[clock].less(&Form::dimension(clock))?.positive()?;
                let Some(waiting) = link.narrowed(&[passes], self.passing, work)? else { return Ok(Vec::new()) };
                link = waiting;
            }
            (Label::Step(Via::Stutter), _) | (_, None) => link.grants |= self.passing | stepping,
            _ => link.grants |= stepping,
        }
        let mut copies = Vec::new();
        for Hypothesis { mark, strength, steps, meeting } in &self.all {
            let is_idle = label == Label::Step(Via::Stutter) && *strength != Strength::Unconditional;
            let here = meeting.at(link.location);
            let is_met =
                is_idle || gather(here, |piece| Ok(vec![piece.0.includes(&link.source, work)?]))?.contains(&true);
            if matches!(label, Label::Step(via) if via.is_among(steps)) || is_met && *strength != Strength::Strong {
                link.grants |= mark;
            } else if *strength != Strength::Strong {
                copies.push((here, *mark));
            } else if !is_met {
                link.requests |= mark;
            }
        }
        let mut links = gather(copies, |(here, mark)| link.among(here, mark, work))?;
        links.push(link);
        Ok(links)
    }

    /// The strongly connected parts that have every mark that is always needed.
    pub fn components(&self, links: &Links, work: &Work) -> Decided<Vec<Links>> {
        let (mut graph, mut parts, mut count) = (Linked::new(links, self.needed, work)?, FxHashMap::default(), 0);
        let starts = Vec::from_iter(0..graph.leaving.len() as u32);
        let mut note = |members: &[u32]| {
            parts.extend(members.iter().map(|&member| (member, count)));
            count += 1;
        };
        cycles::fair_components(&mut graph, &starts, &mut note)?;
        let (mut components, part) = (vec![Vec::new(); count], |piece: u32| parts.get(&graph.nodes[&piece]));
        for link in links.iter().filter(|link| part(link.from) == part(link.to)) {
            part(link.from).into_iter().for_each(|&number| components[number].push(link.clone()));
        }
        Ok(components)
    }

    /// If a component never takes the steps of a strong hypothesis, its part in which they are not enabled.
    pub fn without_starving(&self, links: &Links, work: &Work) -> Decided<Option<Links>> {
        let [requests, grants] = links.iter().fold([0; 2], |all, link| [all[0] | link.requests, all[1] | link.grants]);
        let Some(starved) = self.all.iter().find(|one| one.mark & requests & !grants != 0) else { return Ok(None) };
        let narrowed = |link: &Rc<Link>| match link.requests & starved.mark {
            0 => Ok(vec![link.clone()]),
            _ => {
                let parts = link.among(starved.meeting.at(link.location), 0, work)?.into_iter();
                Ok(parts.map(|part| Rc::new(Link { requests: part.requests & !starved.mark, ..part })).collect())
            }
        };
        gather(links, narrowed).map(Some)
    }

    /// The positions of the links of a fair cycle.
    pub fn cycle(&self, links: &Links, work: &Work) -> Decided<Option<Vec<usize>>> {
        let mut graph = Linked::new(links, links.iter().fold(self.needed, |all, link| all | link.requests), work)?;
        let starts = Vec::from_iter(0..graph.leaving.len() as u32);
        let path = cycles::lasso(&mut graph, &starts)?;
        Ok(path.map(|path| path.arcs[path.stem.unwrap_or(0)..].iter().map(|arc| arc.label as usize).collect()))
    }
}

/// The pieces in which a rule's `images` lie, each with what that asks of the state before. One that has them all is enough.
fn arrivals(rule: &Rule, images: &[State], pieces: &[State], work: &Work) -> Decided<Vec<(usize, Vec<Constraint>)>> {
    work.spend(pieces.len())?;
    for (at, piece) in
        pieces.iter().enumerate().filter(|(_, piece)| images.first().is_some_and(|one| piece.may_cover(one)))
    {
        if !gather(images, |image| Ok(vec![piece.includes(image, work)?]))?.contains(&false) {
            return Ok(vec![(at, Vec::new())]);
        }
    }
    gather(pieces.iter().enumerate(), |(at, piece)| {
        let before = piece.0.constraints.iter().map(|constraint| constraint.after(&rule.0.values));
        let meets = !intersection(images, std::slice::from_ref(piece), work)?.is_empty();
        meets.then(|| Ok((at, before.collect::<Decided<_>>()?))).into_iter().collect()
    })
}

/// Some links as a graph, whose arcs are labelled with their positions.
pub struct Linked {
    /// The node of each piece.
    pub nodes: FxHashMap<u32, u32>,
    leaving: Vec<Vec<Arc>>,
    needed: Marks,
}

impl Linked {
    pub fn new(links: &Links, needed: Marks, work: &Work) -> Decided<Linked> {
        work.spend(2 * links.len())?;
        let mut graph = Linked { nodes: FxHashMap::default(), leaving: Vec::new(), needed };
        for (link, label) in links.iter().zip(0..) {
            let [from, target] = [link.from, link.to].map(|piece| {
                let next = graph.nodes.len() as u32;
                *graph.nodes.entry(piece).or_insert(next)
            });
            graph.leaving.resize(graph.nodes.len(), Vec::new());
            graph.leaving[from as usize].push(Arc { target, label, grants: link.grants });
        }
        Ok(graph)
    }
}

impl Graph for Linked {
    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Decided<Marks> {
        out.extend_from_slice(&self.leaving[node as usize]);
        Ok(0)
    }

    fn always_needed(&self) -> Marks {
        self.needed
    }
}
