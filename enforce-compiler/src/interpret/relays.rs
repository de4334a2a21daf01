//! The stacks of grammars and the tables of quantifiers in an interpreted instance. Each *relays* its value to a register.

use super::instance::Cell;
use super::step::Names;
use super::{Instance, Interpreter, Step};
use crate::limits;
use crate::plan::{ClockBound, Environment, Plan, Query, Type};
use enforce_runtime::grammar::{Move, Shared, Stack};
use enforce_runtime::relations::{self, Operands, Tables};
use enforce_runtime::{Cause, Datum, Failures, Role, Time};
use smallvec::SmallVec;
use std::fmt;

/// Each holds its position among the plan's grammars or queries.
#[derive(Clone)]
pub(super) enum Relay {
    /// With the step in hand.
    Stack(usize, Stack<Shared>, Move),
    Tables(usize, Tables, Gauge),
}

/// Tells when tables have outgrown their limit. Counting their values is a walk over them, so it is done only when the
/// steps have doubled, or when they would be full if they had gone on growing as they did.
#[derive(Clone)]
pub(super) struct Gauge {
    values: usize,
    /// The steps from the last count to the next, and those that are left.
    steps: usize,
    left: usize,
}

impl Gauge {
    #[cold]
    fn read(&mut self, tables: &Tables, most: usize) {
        let values = tables.values();
        let each_step = values.saturating_sub(self.values).div_ceil(self.steps).max(1);
        let steps = ((most.saturating_sub(values) + most / 32) / each_step).clamp(1, 2 * self.steps);
        *self = Gauge { values, steps, left: steps };
    }
}

impl Plan {
    /// Whether a quantifier reads an `id`, so that its tables may remember the object after it has ended.
    pub fn tables_ids(&self) -> bool {
        self.queries.iter().flat_map(|query| &query.givens).any(|given| given.ty == Type::Id)
    }

    /// How many values the interpreter lets the tables of one quantified formula have.
    pub fn most_table_values(&self) -> usize {
        self.capacity.unwrap_or(0).max(limits::DEFAULT_CAPACITY)
    }
}

impl Relay {
    pub fn of_grammar(grammar: usize) -> Relay {
        Relay::Stack(grammar, Stack::default(), Move::default())
    }

    pub fn of_query(query: usize) -> Relay {
        Relay::Tables(query, Tables::default(), Gauge { values: 0, steps: 1024, left: 1024 })
    }

    pub fn is_like(&self, other: &Relay, plan: &Plan, now: Time) -> bool {
        match (self, other) {
            (Relay::Stack(grammar, own, _), Relay::Stack(_, other, _)) => {
                own.is_like(other, &plan.grammars[*grammar].table())
            }
            (Relay::Tables(query, own, _), Relay::Tables(_, other, _)) => {
                own.is_like(other, &plan.queries[*query].program(), now)
            }
            _ => false,
        }
    }
}

/// The names of a query's test, which has only inputs.
struct Tested<'a, 'v>(Operands<'a, 'v>);

impl Environment for Tested<'_, '_> {
    fn input(&self, input: usize) -> Datum<'_> {
        self.0(input)
    }

    fn variable(&self, _: usize) -> Datum<'_> {
        unreachable!("a test reads only its operands")
    }

    fn register(&self, _: usize) -> u64 {
        unreachable!("a test reads only its operands")
    }

    fn event(&self) -> usize {
        unreachable!("a test reads only its operands")
    }

    fn meets(&self, _: &ClockBound) -> bool {
        unreachable!("a test reads only its operands")
    }
}

/// Shows `run` the step as `query` sees it. Also gives the first fault of a test.
fn with_step<R>(
    query: &Query,
    names: &Names<'_>,
    run: impl FnOnce(&mut relations::Step<'_>) -> R,
) -> (R, Option<Cause>) {
    let givens: SmallVec<[_; 4]> =
        query.givens.iter().map(|term| term.evaluate(names).expect("a given cannot fault")).collect();
    let mut fault = None;
    let test = &mut |test: usize, operands: Operands<'_, '_>| {
        query.tests[test].0.holds(&Tested(operands)).inspect_err(|&cause| _ = fault.get_or_insert(cause)) == Ok(true)
    };
    let (program, event, now) = (&query.program(), names.step.event, names.now);
    (run(&mut relations::Step { program, event, givens: &givens, test, now }), fault)
}

impl Interpreter<'_> {
    /// Shows `visit` each relay with its place among the registers, and the names as they are before the step.
    #[inline]
    fn each_relay(
        &self,
        instance: &mut Instance,
        (step, now): (&Step<'_>, Time),
        mut visit: impl FnMut(usize, &mut Relay, &Names<'_>),
    ) {
        let (registers, memory) = instance.cells.split_at_mut(self.layout.clocks);
        for (place, cell) in registers.iter_mut().enumerate() {
            if let Cell::Relay(relay) = cell {
                visit(place, relay, &Names::new(&self.layout, memory, &[], step, now));
            }
        }
    }

    /// Gives the registers of the relays their `values`.
    pub(super) fn read_relays(
        &self,
        instance: &mut Instance,
        step: &Step<'_>,
        now: Time,
        values: &mut [u64],
        failures: &mut Failures,
    ) {
        self.each_relay(instance, (step, now), |place, relay, names| {
            let fault;
            (values[place], fault) = match relay {
                Relay::Stack(grammar, stack, attempted) => {
                    let (grammar, table) = (&self.plan.grammars[*grammar], self.plan.grammars[*grammar].table());
                    let mut questions = grammar.questions.iter().enumerate();
                    let answers =
                        questions.try_fold(0, |all, (bit, one)| Ok(all | u64::from(one.holds(names)?) << bit));
                    let result = answers.and_then(|answers| stack.attempt(&table, table.column(step.event, answers)));
                    *attempted = result.unwrap_or_default();
                    (attempted.marks.into(), result.err())
                }
                Relay::Tables(.., gauge) if gauge.values > self.plan.most_table_values() => (1, Some(Cause::Capacity)),
                Relay::Tables(query, tables, _) => {
                    let (holds, fault) = with_step(&self.plan.queries[*query], names, |step| tables.holds(step));
                    (holds.into(), fault)
                }
            };
            fault.inspect(|&fault| failures.add(self.plan.part_of(&self.plan.registers[place]), fault));
        });
    }

    /// It comes before any variable changes.
    pub(super) fn record_relays(&self, instance: &mut Instance, step: &Step<'_>, now: Time) {
        self.each_relay(instance, (step, now), |_, relay, names| match relay {
            Relay::Stack(grammar, stack, attempted) => stack.take(&self.plan.grammars[*grammar].table(), *attempted),
            Relay::Tables(query, tables, gauge) => {
                with_step(&self.plan.queries[*query], names, |step| tables.record(step));
                gauge.left -= 1;
                if gauge.left == 0 {
                    gauge.read(tables, self.plan.most_table_values());
                }
            }
        });
    }

    fn relays_of<'i>(&self, instance: &'i Instance, part: usize) -> impl Iterator<Item = &'i Relay> {
        instance.cells.iter().zip(&self.plan.registers).filter_map(move |(cell, planned)| match cell {
            Cell::Relay(relay) if planned.requirement == self.plan.requirement_of(part) => Some(&**relay),
            _ => None,
        })
    }

    /// Writes what a part allows, if it is a grammar.
    pub(super) fn write_grammar(
        &self,
        instance: &Instance,
        part: usize,
        out: &mut dyn fmt::Write,
    ) -> Option<fmt::Result> {
        let Relay::Stack(grammar, stack, _) = self.relays_of(instance, part).next()? else { return None };
        let grammar = &self.plan.grammars[*grammar];
        Some(stack.write_allowed(&grammar.table(), &grammar.words, out))
    }

    pub(super) fn show_witnesses(
        &self,
        instance: &Instance,
        (step, now): (&Step<'_>, Time),
        part: usize,
        visit: &mut dyn FnMut(Role, &str, Datum<'_>),
    ) {
        for relay in self.relays_of(instance, part) {
            let Relay::Tables(query, tables, _) = relay else { continue };
            let names = Names::new(&self.layout, &instance.cells[self.layout.clocks..], &[], step, now);
            let query = &self.plan.queries[*query];
            with_step(query, &names, |step| {
                tables.witness(step, &mut |variable, value| visit(Role::Witness, &query.names[variable], value));
            });
        }
    }
}
