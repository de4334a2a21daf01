//! Feeds a trace to the interpreter's corrector, and puts what comes out in the oracle's terms.
//! On the way it checks what the corrector says of its deadline and of what it holds.

use std::collections::BTreeSet;

use enforce::Time;
use enforce::runtime::{Corrector, Output, Reason};
use enforce_compiler::Plan;
use enforce_compiler::interpret::{Interpreter, Step};
use enforce_compiler::plan::Value;
use enforce_oracle::{self as oracle, Correction, Dropped, Emitted, Property, Source, Trace};

/// No run comes near this many outputs, unless it would never end.
const ENDLESS: usize = 2_000;

/// When the caller polls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Polling {
    /// After each row, and at each deadline between rows.
    Prompt,
    /// Only after the last row.
    Late,
}

/// Each payload is the index of its row. An error is a promise that the corrector broke.
pub fn drive(plan: &Plan, property: &Property, trace: &Trace, polling: Polling) -> Result<Correction, String> {
    let interpreter = Interpreter::new(plan);
    let mut corrector = Corrector::new(&interpreter);
    corrector.start(Time::ZERO);
    let mut record = Record { plan, property, correction: Correction::default(), inside: BTreeSet::new() };
    let steps = crate::translate(plan, property, trace);
    for (row, step) in steps.iter().enumerate() {
        let now = Time::from_nanos(trace.rows[row].time);
        while let Some(due) = corrector.deadline().filter(|&due| polling == Polling::Prompt && due < now) {
            let early = due.as_nanos().checked_sub(1).and_then(|time| corrector.poll(Time::from_nanos(time)));
            ensure(early.is_none(), || format!("before row {row}, an output came ahead of the deadline {due:?}"))?;
            let outputs = record.take(std::iter::from_fn(|| corrector.poll(due)))?;
            ensure(outputs > 0, || format!("before row {row}, nothing came at the deadline {due:?}"))?;
        }
        if let Some((event, values)) = step {
            record.inside.insert(row);
            corrector.push(Step { event: *event, values }, row, now);
        }
        if polling == Polling::Prompt || row + 1 == steps.len() {
            let promised = corrector.deadline().is_some_and(|due| due <= now);
            let outputs = record.take(std::iter::from_fn(|| corrector.poll(now)))?;
            ensure(promised == (outputs > 0), || {
                format!("at row {row}, the deadline did not foretell {outputs} outputs")
            })?;
            let held: Vec<usize> = corrector.held().into_iter().map(|(row, _)| *row).collect();
            ensure(held.iter().eq(&record.inside), || {
                format!("after row {row} it holds {held:?}, not {:?}", record.inside)
            })?;
        }
    }
    let before = record.correction.emitted.len();
    record.take(corrector.finish())?;
    ensure(record.inside.is_empty(), || format!("rows {:?} never came out", record.inside))?;
    if property.mechanism == Some(oracle::Mechanism::Insert) {
        record.correction.completion = record.correction.emitted.split_off(before);
    }
    Ok(record.correction)
}

pub fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

struct Record<'a> {
    plan: &'a Plan,
    property: &'a Property,
    correction: Correction,
    /// The rows that have gone in and not come out.
    inside: BTreeSet<usize>,
}

impl Record<'_> {
    /// Returns how many outputs there were.
    fn take(&mut self, outputs: impl Iterator<Item = Output<Value, usize>>) -> Result<usize, String> {
        let outputs: Vec<_> = outputs.take(ENDLESS).collect();
        let count = outputs.len();
        ensure(count < ENDLESS, || "the output never ends".into())?;
        outputs.into_iter().try_for_each(|output| self.note(output)).map(|()| count)
    }

    fn note(&mut self, output: Output<Value, usize>) -> Result<(), String> {
        let (at, source) = match output {
            Output::Released { payload, at } => (at, Source::Released(self.leave(payload)?)),
            Output::Rewritten { payload, at, signals } => (at, Source::Rewritten(self.leave(payload)?, signals)),
            Output::Inserted { event, key, at } => {
                let event = self.property.events.iter().position(|it| it.name == self.plan.events[event].name);
                let key = match key {
                    None => None,
                    Some(Value::Int(key)) => key.try_into().ok(),
                    Some(other) => return Err(format!("an insertion has the key {other:?}")),
                };
                (at, Source::Inserted(event.expect("the plan's events are the property's"), key))
            }
            Output::Dropped { payload, at, reason } => {
                let dropped = match reason {
                    Reason::Hopeless => Dropped::At(at.as_nanos(), oracle::Reason::Hopeless),
                    Reason::Abandoned => Dropped::At(at.as_nanos(), oracle::Reason::Abandoned),
                    Reason::Full => Dropped::At(at.as_nanos(), oracle::Reason::Full),
                    Reason::Unfinished => Dropped::Unfinished,
                    other => return Err(format!("row {payload} is dropped: {other}")),
                };
                let row = self.leave(payload)?;
                self.correction.dropped.insert(row, dropped);
                return Ok(());
            }
        };
        self.correction.emitted.push(Emitted { time: at.as_nanos(), source });
        Ok(())
    }

    fn leave(&mut self, row: usize) -> Result<usize, String> {
        ensure(self.inside.remove(&row), || format!("row {row} came out twice")).map(|()| row)
    }
}
