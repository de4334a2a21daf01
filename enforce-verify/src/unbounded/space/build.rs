//! Writes out a model's locations, which are the values of its listed variables, and the rules between them.

use super::cases::{Case, Course, Evaluator};
use super::layout::{Layout, Place};
use super::{Label, Location, Purpose, Rule, Space};
use crate::engine::{Decided, Direction, Marks, Stop, Via};
use crate::limits;
use crate::model::{Domain, Expr, Halt, Model, Starts};
use crate::observe::{Move, Observer};
use crate::unbounded::clocks::Timing;
use crate::unbounded::graph::{Edge, Graph, Region};
use crate::unbounded::linear::{Affine, Form};
use crate::unbounded::product::Product;
use crate::unbounded::region::Effect;
use crate::unbounded::words::Traffic;
use crate::unbounded::work::{Work, gather};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::rc::Rc;

struct Builder<'a, 'p> {
    evaluator: Evaluator<'a>,
    observer: Option<&'a mut Observer<'p>>,
    can_move: Expr,
    starts: Starts,
    locations: Vec<Location>,
    numbers: FxHashMap<Location, usize>,
    edges: Vec<Edge<Rule>>,
    labels: Vec<Label>,
    marks: Vec<Marks>,
}

/// A whole space has every location, and any other those that its rules lead to from the first.
pub fn build(model: &Rc<Model>, layout: Layout, purpose: &mut Purpose<'_, '_>, work: &Work) -> Decided<Space> {
    let is_exact = Cell::new(true);
    let evaluator = Evaluator { model, layout: &layout, work, is_exact: &is_exact, is_probing: false };
    let (observer, is_endless, can_move) = (purpose.observer.as_deref_mut(), purpose.is_endless, model.can_move());
    let (locations, numbers, edges, labels, marks) = Default::default();
    let starts = Starts::new(model, 0..model.transitions.len(), |one| matches!(layout.places[one], Place::Listed(_)));
    let mut builder = Builder { evaluator, observer, can_move, starts, locations, numbers, edges, labels, marks };
    let initial = builder.initial()?;
    for values in if purpose.is_whole { builder.valuations(false)? } else { Vec::new() } {
        builder.number(Location::Running(values, 0))?;
    }
    let mut next = 0;
    while let Some(location) = builder.locations.get(next).cloned() {
        let is_over = !is_endless && builder.observer.as_ref().is_some_and(|one| one.is_violated(location.watch()));
        match location {
            Location::Running(listed, watch) if !is_over => builder.leave(next, &listed, watch)?,
            Location::Stopped(listed, watch) if !is_over => {
                let values = layout.values(&listed);
                builder.step(next, watch, Via::Stutter, &values, Course::new(evaluator.any_state(), &values))?;
            }
            _ => {}
        }
        next += 1;
    }
    let Builder { locations, edges, labels, marks, .. } = builder;
    let graph = Graph::new(locations.len(), edges);
    Ok(Space { model: model.clone(), layout, locations, graph, labels, marks, initial, is_exact: is_exact.get() })
}

fn too_many() -> Stop {
    let (count, hint) = (limits::LOCATIONS, "try `represent … as linear;`");
    Stop::Unsuited(format!(
        "the listed variables have more than {count} values together, or steps between them; {hint}"
    ))
}

impl Builder<'_, '_> {
    fn number(&mut self, location: Location) -> Decided<usize> {
        let number = *self.numbers.entry(location).or_insert_with_key(|location| {
            self.locations.push(location.clone());
            self.locations.len() - 1
        });
        if number < limits::LOCATIONS && self.edges.len() < limits::LOCATIONS { Ok(number) } else { Err(too_many()) }
    }

    /// The values that the listed variables can have, or start with.
    fn valuations(&self, at_first: bool) -> Decided<Vec<Vec<i64>>> {
        let (mut choices, mut count) = (Vec::new(), 1u128);
        for variable in self.evaluator.layout.listed.iter().map(|&one| &self.evaluator.model.variables[one]) {
            let (interval, initial) = (variable.domain.interval(), variable.initial.filter(|_| at_first));
            if initial.is_none() {
                count = count.saturating_mul(if interval.is_bounded() { interval.size() } else { u128::MAX });
            }
            if count > limits::LOCATIONS as u128 {
                return Err(too_many());
            }
            choices.push(
                initial.map_or_else(|| (interval.least as i64..=interval.most as i64).collect(), |one| vec![one]),
            );
        }
        self.evaluator.work.spend(count as usize * choices.len())?;
        Ok(crate::observe::product(choices))
    }

    fn initial(&mut self) -> Decided<Region<super::State>> {
        let (evaluator, mut initial) = (self.evaluator, Region::default());
        let variables = evaluator.model.variables.iter().enumerate();
        let firsts = variables.filter_map(|(number, variable)| Some(Expr::Variable(number).is(variable.initial?)));
        let condition = Expr::all(firsts.chain(evaluator.model.initially.iter().cloned()));
        for listed in self.valuations(true)? {
            let values = evaluator.layout.values(&listed);
            for case in evaluator.when(&condition, true, &values, &evaluator.any_state())? {
                for (case, Move { target: watch, .. }) in self.observe(Via::Start, 0, [&values, &values], case)? {
                    let mut pieces = evaluator.pieces(case, &values)?;
                    pieces.iter_mut().flat_map(|piece| &mut piece.1.1.0).for_each(|words| words.above.clear());
                    if !pieces.is_empty() {
                        initial.add(self.number(Location::Running(listed.clone(), watch))?, pieces);
                    }
                }
            }
        }
        Ok(initial)
    }

    fn leave(&mut self, from: usize, listed: &[i64], watch: u32) -> Decided<()> {
        let (evaluator, model) = (self.evaluator, self.evaluator.model);
        let (before, any) = (evaluator.layout.values(listed), evaluator.any_state());
        // Waiting comes first, since what it leads to includes where it starts.
        let first = self.edges.len();
        self.wait(from, &before)?;
        if self.observer.is_some() {
            let waits = Vec::from_iter(self.edges[first..].iter().map(|edge| &edge.effect));
            for Product(cell, Product(clocks, _)) in evaluator.stuck([&Expr::TRUE, &self.can_move], &before, &waits)? {
                let counters = Affine { guard: cell.constraints.to_vec(), ..Affine::identity(cell.dimensions) };
                let timing = Timing { guard: clocks.zone.constraints().collect(), ..Timing::default() };
                let effect = Product(counters, Product(timing, Traffic::default()));
                self.link(from, Location::Stopped(listed.to_vec(), watch), (Label::Stop, 0), effect)?;
            }
        }
        for number in self.starts.at(|variable| before[variable].offset()) {
            let transition = &model.transitions[number];
            let enabled = evaluator.when(&transition.guard, true, &before, &any)?;
            for mut course in
                gather(enabled, |case| evaluator.run(&transition.body, &before, Course::new(case, &before)))?
            {
                if let Some(Halt::Fault(fault)) = course.halt {
                    let course = Course { values: before.clone(), ..course };
                    self.add(from, Location::Fault(fault), (Label::Step(Via::Transition(number)), 0), course)?;
                    continue;
                }
                // An input that the step has read takes a new value. The others can still have any.
                let is_read = |&&input: &&usize| {
                    let mut is_read = false;
                    transition.guard.variables(&mut |variable| is_read |= variable == input);
                    transition
                        .body
                        .iter()
                        .for_each(|one| one.variables(&mut |variable, _| is_read |= variable == input));
                    is_read
                };
                for &input in model.inputs.iter().filter(is_read) {
                    course.values[input] = course.case.choice();
                }
                self.step(from, watch, Via::Transition(number), &before, course)?;
            }
        }
        Ok(())
    }

    fn wait(&mut self, from: usize, before: &[Form]) -> Decided<()> {
        let (Evaluator { model, layout, .. }, mut course) =
            (self.evaluator, Course::new(self.evaluator.any_state(), before));
        if !model.has_clocks() {
            return Ok(());
        } else if layout.clocks.is_empty() {
            let time = course.case.choice();
            for &clock in layout.counters.iter().filter(|&&one| model.variables[one].domain == Domain::Clock) {
                course.values[clock] = before[clock].combined(1, &time, 1)?;
            }
            course.case.guard.push(time.non_negative());
        }
        for case in self.evaluator.when(&Expr::all(model.stays.iter().cloned()), true, &course.values, &course.case)? {
            self.add(from, self.locations[from].clone(), (Label::Wait, 0), Course { case, ..course.clone() })?;
        }
        Ok(())
    }

    fn step(&mut self, from: usize, watch: u32, via: Via, before: &[Form], course: Course) -> Decided<()> {
        let listed: Vec<_> = self.evaluator.layout.listed.iter().map(|&one| course.values[one].offset()).collect();
        let kind = if via == Via::Stutter { Location::Stopped } else { Location::Running };
        for (case, Move { target, marks }) in self.observe(via, watch, [before, &course.values], course.case.clone())? {
            self.add(from, kind(listed.clone(), target), (Label::Step(via), marks), Course { case, ..course.clone() })?;
        }
        Ok(())
    }

    /// Where a step takes the observer, in each case of what it reads before and after.
    fn observe(&mut self, via: Via, watch: u32, states: [&[Form]; 2], case: Case) -> Decided<Vec<(Case, Move)>> {
        let (evaluator, Some(observer)) = (self.evaluator, &mut self.observer) else {
            return Ok(vec![(case, Move { target: 0, marks: 0 })]);
        };
        let (alphabet, mut readings) = (observer.alphabet, vec![(case, Vec::new())]);
        let kind = alphabet.kind_of[via.number() as usize];
        let sides = alphabet.kinds[kind as usize].probes.iter().zip(states);
        let probes = sides.flat_map(|(probes, values)| probes.iter().map(move |probe| (probe, values)));
        for ((probe, values), &interval) in probes.zip(&alphabet.bounds[kind as usize]) {
            readings = evaluator.split(readings, |(case, read)| {
                let constants = evaluator.constants(probe, interval, values, &case)?;
                Ok(constants.into_iter().map(|(case, value)| (case, [&read[..], &[value]].concat())).collect())
            })?;
        }
        gather(readings, |(case, read)| {
            Ok(observer.step(watch, kind, &read)?.iter().map(|next| (case.clone(), *next)).collect())
        })
    }

    fn add(&mut self, from: usize, target: Location, label: (Label, Marks), course: Course) -> Decided<()> {
        let Evaluator { layout, work, .. } = self.evaluator;
        for mut effect in self.evaluator.rules(course)? {
            effect.1.0.waits = label.0 == Label::Wait;
            if !effect.image(&layout.everything(), Direction::Backward, work)?.is_empty() {
                self.link(from, target.clone(), label, effect)?;
            }
        }
        Ok(())
    }

    fn link(&mut self, from: usize, target: Location, (label, marks): (Label, Marks), effect: Rule) -> Decided<()> {
        let (bytes, to) = (target.listed().map_or(0, size_of_val), self.number(target)?);
        self.evaluator.work.keep(0, size_of::<Edge<Rule>>() + effect.0.bytes() + bytes);
        self.edges.push(Edge { from, to, effect });
        self.labels.push(label);
        self.marks.push(marks);
        Ok(())
    }
}
