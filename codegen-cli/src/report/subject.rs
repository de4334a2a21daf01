//! A property that is ready to judge the rows of a trace.

use crate::trace::{Meaning, Row, Trace};
use enforce_compiler::Plan;
use enforce_compiler::interpret::{Interpreter, Step};
use enforce_runtime::{Checker, Datum, Moment, Place, Report, Time};
use std::ops::Range;

pub type Logic<'p> = &'p Interpreter<'p>;
/// What a monitor says to a call.
pub type Checked<'e, 'p> = Result<(), Report<'e, Logic<'p>>>;

/// One of the chosen properties.
pub struct Subject<'p> {
    /// Its position among them.
    pub number: usize,
    pub plan: &'p Plan,
    pub logic: Interpreter<'p>,
    pub is_timed: bool,
    pub has_deadlines: bool,
    pub tables_ids: bool,
    /// Its part of a row's values.
    pub inputs: Range<usize>,
}

impl<'p> Subject<'p> {
    pub fn all(plans: &[&'p Plan], trace: &Trace) -> Vec<Subject<'p>> {
        let subject = |(number, (&plan, inputs)): (usize, (&&'p Plan, _))| {
            let (is_timed, has_deadlines, tables_ids) = (plan.is_timed(), plan.has_deadlines(), plan.tables_ids());
            Subject { number, plan, logic: Interpreter::new(plan), is_timed, has_deadlines, tables_ids, inputs }
        };
        plans.iter().zip(trace.inputs()).enumerate().map(subject).collect()
    }

    /// A monitor that has been started at time 0.
    pub fn checker(&'p self) -> Checker<Logic<'p>> {
        let mut checker = Checker::new(&self.logic);
        checker.start(Time::ZERO);
        checker
    }

    #[inline(always)]
    pub fn meaning(&self, row: Row<'_>) -> Meaning {
        row.kind.meanings[self.number]
    }

    /// A row that is this one of its events, as a step at `now`.
    #[inline(always)]
    pub fn step<'e>(&self, event: u16, row: Row<'e>, now: Time) -> (Step<'e>, Moment) {
        let step = Step { event: event.into(), values: &row.values[self.inputs.clone()] };
        (step, Moment { now, place: Place::Row(row.place.row) })
    }

    /// Gives a row to one of its monitors.
    #[inline(always)]
    pub fn check<'e>(&self, checker: &mut Checker<Logic<'p>>, row: Row<'e>, now: Time) -> Checked<'e, 'p> {
        match self.meaning(row) {
            Meaning::Step(event) => {
                let (step, moment) = self.step(event, row, now);
                checker.push_at(step, moment)
            }
            Meaning::Drop => checker.end(self.ids(row).map(|(key, object)| (1 << key, object)), now),
            Meaning::Other => checker.poll(now),
        }
    }

    /// The `id` keys that a row binds or ends, with their values.
    #[inline]
    pub fn ids<'a>(&'a self, row: Row<'a>) -> impl Iterator<Item = (usize, Datum<'a>)> {
        enforce_runtime::members(self.plan.slicing.ids).filter_map(move |key| {
            let input = self.plan.slicing.keys[key];
            let value = row.values[self.inputs.start + input].datum();
            let is_named = match self.meaning(row) {
                Meaning::Step(event) => self.plan.events[usize::from(event)].has(input),
                Meaning::Drop => value != Datum::Text(""),
                Meaning::Other => false,
            };
            is_named.then_some((key, value))
        })
    }
}
