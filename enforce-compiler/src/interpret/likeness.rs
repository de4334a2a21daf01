//! What of an instance can still matter, so that a model checker meets finitely many where it can.
//!
//! Instants count from now, and one that no bound can reach again is left out. Open obligations are taken as boolean
//! functions of their unknowns, so the gates that happen to compute them make no difference.

use super::instance::{Cell, Instance, meets, with_register};
use super::relays::Relay;
use super::step::{Names, Readings};
use super::{Interpreter, Step};
use crate::collections::Interner;
use crate::diagram::{Diagram, Diagrams, LEAF};
use crate::plan::{self, Ages, ClockBound, Environment, RegisterKind, Term, TermKind, Test, Value};
use enforce_runtime::bounded::inspect::Reading;
use enforce_runtime::bounded::{Circuit, Gate, Register};
use enforce_runtime::relations::inspect::Piece;
use enforce_runtime::relations::{Operation, Tables};
use enforce_runtime::{Failures, Time};
use rustc_hash::FxHashMap;

/// Instances that add the same to one of these behave alike up to their first violation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Likeness {
    /// What does not change with time. It also says what each instant is.
    pub words: Vec<u64>,
    /// The variables.
    pub values: Vec<Value>,
    /// Nanoseconds from now.
    pub instants: Vec<i128>,
}

impl Likeness {
    /// Adds an instant of the past, unless it is more than `horizon` ago.
    pub fn add_age(&mut self, then: Time, now: Time, horizon: Option<u64>) {
        let matters = horizon.is_some_and(|horizon| now.since(then) <= horizon);
        self.words.push(matters.into());
        self.instants.extend(matters.then_some(-i128::from(now.since(then))));
    }
}

impl Interpreter<'_> {
    /// Adds the likeness of an instance whose deadlines before `now` have been let pass.
    pub fn describe(&self, instance: &Instance, now: Time, out: &mut Likeness) {
        let (layout, plan) = (&self.layout, self.plan);
        let bounds = if plan.clocks.is_empty() { Vec::new() } else { plan.clock_bounds() };
        out.words.extend(layout.states(instance).map(|state| state as u64).chain([instance.head]));
        out.words.extend(bounds.iter().map(|bound| u64::from(meets(bound, &instance.cells[layout.clocks..], now))));
        for (place, cell) in instance.cells.iter().enumerate() {
            match cell {
                Cell::Pending(_) => {}
                Cell::States(word) => out.words.push(*word),
                Cell::Variable(value) => out.values.push(value.datum().into()),
                Cell::Clock(reset) => {
                    let own = bounds.iter().filter(|bound| bound.clocks() >> (place - layout.clocks) & 1 == 1);
                    let reach =
                        |bound: &ClockBound| bound.at_most.unsigned_abs() as u64 + u64::from(bound.minus.is_some());
                    out.add_age(reset.since, now, own.map(reach).max());
                }
                Cell::Relay(relay) => match &**relay {
                    Relay::Stack(_, stack, _) => out.words.extend(stack.symbols().map(u64::from).chain([u64::MAX])),
                    Relay::Tables(query, tables, _) => describe_tables(tables, &plan.queries[*query], now, out),
                },
                Cell::Gates(gates) => describe_circuit(gates, &plan.circuits[place - layout.circuits], now, out),
                Cell::Waits(waits) => {
                    let ages = plan.circuits[place - layout.circuits].operators[0].ages;
                    let mut starts: Vec<_> = waits.starts().collect();
                    starts.dedup();
                    out.words.push(starts.len() as u64);
                    starts.into_iter().for_each(|start| out.add_age(start, now, horizon(ages)));
                }
                _ => {
                    let planned = &plan.registers[place];
                    let most = if planned.kind == RegisterKind::Tally { plan.greatest_count(place) } else { u64::MAX };
                    let unknown = || unreachable!("every other kind of cell is described");
                    with_register!(&mut cell.clone(), |register| register.describe(planned, most, now, out), unknown());
                }
            }
        }
    }

    /// Answers tests at a step that an instance takes. One that faults is false.
    pub fn answers_at<'a>(&'a self, before: &'a Instance, step: Step<'a>, now: Time) -> impl Fn(&Test) -> bool + 'a {
        let (layout, mut readings) = (&self.layout, Readings::default());
        if !self.plan.registers.is_empty() {
            self.read_registers(&mut before.clone(), &step, now, &mut readings, &mut { Failures::NONE });
        }
        move |test| {
            let names = Names::new(layout, &before.cells[layout.clocks..], &readings.values, &step, now);
            match test {
                Test::Data(term) => term.holds(&names) == Ok(true),
                Test::Clock(bound) => names.meets(bound),
            }
        }
    }
}

/// The greatest age at which a range can still tell a step from an older one.
fn horizon(ages: Ages) -> Option<u64> {
    if ages.ends() { Some(ages.to) } else { ages.from.checked_sub(1) }
}

trait Describe: Register {
    /// A register is known by the values that it would have from now on, if no step added to it.
    fn describe(&mut self, planned: &plan::Register, most: u64, now: Time, out: &mut Likeness) {
        let (mut at, mut last) = (now, None);
        while at != Time::MAX {
            let value = self.value(planned.setting, true, false, at).min(most);
            if last.replace(value) != Some(value) {
                out.words.extend([1, value]);
                out.instants.extend((at != now).then(|| i128::from(at.since(now))));
            }
            at = self.next_change(planned.setting, at);
        }
        out.words.push(0);
    }
}

impl<R: Register> Describe for R {}

fn describe_tables(tables: &Tables, query: &plan::Query, now: Time, out: &mut Likeness) {
    out.words.push(tables.last_step().is_some().into());
    out.add_age(tables.last_step().unwrap_or(now), now, tables.last_step().and(query.gaps().filter_map(horizon).max()));
    for piece in tables.describe(&query.program(), now) {
        match piece {
            Piece::Word(word) => out.words.push(word as u64),
            Piece::Value((number, text)) => out.values.extend([Value::Wide(number), Value::Text(text.into())]),
            Piece::Change(nanos) => {
                out.words.push(u64::MAX);
                out.instants.push(nanos.into());
            }
        }
    }
}

impl plan::Query {
    /// The ranges that it tests the time since the last step against.
    pub fn gaps(&self) -> impl Iterator<Item = Ages> {
        self.operations.iter().filter_map(|one| if let Operation::Gap(ages) = one { Some(*ages) } else { None })
    }
}

fn describe_circuit(circuit: &Circuit<Vec<Gate>>, planned: &plan::Circuit, now: Time, out: &mut Likeness) {
    out.words.push(circuit.has_stepped().into());
    if !circuit.has_stepped() {
        return;
    }
    let mut functions = Functions { circuit, diagrams: Diagrams::new(), known: FxHashMap::default() };
    let (past, future): (Vec<_>, Vec<_>) = planned.operators.iter().enumerate().partition(|(_, one)| one.is_past);
    for (number, operator) in future {
        out.words.push(circuit.queue(Some(number)).count() as u64);
        for (gate, since) in circuit.queue(Some(number)) {
            functions.known.insert(gate, functions.diagrams.variable(functions.known.len() as u32));
            out.add_age(since, now, horizon(operator.ages));
        }
    }
    let obligations: Vec<_> = circuit.queue(None).map(|(gate, _)| functions.of(gate, false)).collect();
    let mut wanted = vec![functions.diagrams.all(&obligations)];
    for (number, operator) in past {
        let queue = circuit.queue(Some(number)).map(|(gate, since)| (functions.of(gate, operator.is_dual), since));
        let mut kept: Vec<_> = queue.collect();
        // The last is the operator's value at the last step, which nothing reads again.
        kept.pop();
        kept.dedup_by(|one, other| one == other && operator.bound.is_none());
        out.words.extend([circuit.tally(number), kept.len() as u64]);
        for (function, since) in kept {
            wanted.push(function);
            out.add_age(since, now, horizon(operator.ages));
        }
    }
    let mut nodes = Interner::default();
    out.words.extend(wanted.into_iter().map(|function| nodes.intern(function) as u64));
    let mut done = 0;
    while let Some(&node) = nodes.get(done) {
        match functions.diagrams.top(node) {
            LEAF => out.words.push(u64::MAX - u64::from(node == Diagram::TRUE)),
            top => {
                out.words.push(top.into());
                out.words.extend(functions.diagrams.branches(node).map(|branch| nodes.intern(branch) as u64));
            }
        }
        done += 1;
    }
    assert!(functions.diagrams.within_budget().is_ok(), "a circuit's obligations are far smaller than the budget");
}

/// The gates of a circuit, as functions of its unknowns.
struct Functions<'c> {
    circuit: &'c Circuit<Vec<Gate>>,
    diagrams: Diagrams,
    known: FxHashMap<u32, Diagram>,
}

impl Functions<'_> {
    fn of(&mut self, wanted: u32, is_dual: bool) -> Diagram {
        let mut stack = vec![wanted];
        while let Some(&gate) = stack.last() {
            let Reading::AtLeast(needed, sources) = self.circuit.read(gate, is_dual) else {
                unreachable!("every unknown is in a queue, and so is known")
            };
            if let Some(&source) = sources.iter().find(|source| !self.known.contains_key(source)) {
                stack.push(source);
                continue;
            }
            // For each number, that at least so many of the sources so far are true.
            let mut at_least: Vec<_> = (0..=needed).map(|count| Diagram::constant(count == 0)).collect();
            for (source, count) in
                sources.iter().flat_map(|source| (1..=needed).rev().map(move |count| (source, count)))
            {
                at_least[count] = self.diagrams.choose(self.known[source], at_least[count - 1], at_least[count]);
            }
            self.known.insert(gate, at_least[needed]);
            stack.pop();
        }
        self.known[&wanted]
    }
}

impl plan::Plan {
    /// Every term that it computes, with all their parts, each after the term that it is an operand of.
    pub fn terms(&self) -> Vec<(Option<&Term>, &Term)> {
        let conditions =
            self.conditions.iter().filter_map(|one| if let Test::Data(term) = &one.test { Some(term) } else { None });
        let roots = conditions
            .chain(self.grammars.iter().flat_map(|grammar| &grammar.questions))
            .chain(self.queries.iter().flat_map(|query| &query.givens))
            .chain(self.actions.iter().flat_map(|action| &action.assignments).map(|(_, term)| term))
            .chain(self.registers.iter().flat_map(|one| [&one.left, &one.right].into_iter().chain(&one.breach)))
            .chain(
                self.circuits
                    .iter()
                    .flat_map(|one| one.atoms.iter().chain(one.bounds.iter().map(|bound| &bound.value))),
            );
        let (mut all, mut done) = (Vec::from_iter(roots.map(|term| (None, term))), 0);
        while let Some(&(_, term)) = all.get(done) {
            all.extend(term.children().into_iter().map(|child| (Some(term), child)));
            done += 1;
        }
        all
    }

    /// Every bound on clocks that it tests.
    pub fn clock_bounds(&self) -> Vec<ClockBound> {
        let in_terms = self
            .terms()
            .into_iter()
            .filter_map(|(_, term)| if let TermKind::Clock(bound) = term.kind { Some(bound) } else { None });
        let conditions =
            self.conditions.iter().filter_map(|one| if let Test::Clock(bound) = one.test { Some(bound) } else { None });
        conditions.chain(in_terms).collect()
    }

    /// The value of a `count` past which no comparison tells counts apart.
    fn greatest_count(&self, register: usize) -> u64 {
        let readers = self.terms().into_iter().filter(|(_, term)| term.kind == TermKind::Register(register));
        let past = |(reader, _): (Option<&Term>, _)| match reader.and_then(Term::compared_constant) {
            Some(Value::Int(bound)) => u64::try_from(bound + 1).unwrap_or(u64::MAX),
            _ => u64::MAX,
        };
        readers.map(past).max().unwrap_or(u64::MAX)
    }
}

impl Term {
    /// If it compares something with a constant, that constant.
    pub fn compared_constant(&self) -> Option<&Value> {
        let TermKind::Compare(_, left, right) = &self.kind else { return None };
        [left, right]
            .into_iter()
            .find_map(|side| if let TermKind::Literal(value) = &side.kind { Some(value) } else { None })
    }
}
