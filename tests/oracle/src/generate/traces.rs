//! Random traces with repeated and irregular times.
//! A row that would cause a report is often drawn again, so that traces get deep into a property before they fail.

use fastrand::Rng;

use crate::binding::{Binding, Reports};
use crate::bounded::having;
use crate::pointwise::Truth;
use crate::{Key, Oracle, Property, Row, Step, Trace};

/// Keys are below this.
const KEYS: Key = 3;

/// How often a row is drawn before a report is put up with.
const ATTEMPTS: usize = 6;

/// A trace of 8 to 24 rows for the oracle's property. At least one is a step.
pub fn trace(oracle: &Oracle, seed: u64) -> Trace {
    let property = oracle.property();
    let mut rng = Rng::with_seed(seed ^ property.style.rotate_left(32));
    // Rows before this one are always drawn with care, and later ones half of the time.
    let careful = rng.usize(0..=12);
    let gaps = gaps(&mut rng);
    let keys = (0..KEYS).filter(|_| property.key.is_some()).map(Some).chain([None]);
    let mut bindings: Vec<_> = keys.map(|key| Binding::new(oracle, key)).collect();
    let mut rows: Vec<Row> = Vec::new();
    let mut failed = 0;
    for index in 0..rng.usize(8..=24) {
        let attempts = if index < careful || rng.bool() { ATTEMPTS } else { 1 };
        for attempt in 1..=attempts {
            let row = next_row(property, &rows, gaps, &mut rng);
            let (mut after, mut reports) = (bindings.clone(), Reports::default());
            after.iter_mut().for_each(|binding| binding.wait(index, row.time, &mut reports));
            let refused = property.mechanism.is_some()
                && row.step.as_ref().is_some_and(|step| after.iter().any(|binding| binding.objects_to(step)));
            if !refused {
                after.iter_mut().for_each(|binding| binding.read(index, &row, &mut reports));
            }
            let failures = after.iter().map(|binding| bounded_failures(oracle, binding, row.time)).sum();
            if attempt == attempts || (!refused && reports.must.is_empty() && failures == failed) {
                (bindings, failed) = (after, failures);
                rows.push(row);
                break;
            }
        }
    }
    Trace { rows }
}

/// Whether an enforcer refuses a row of one of a few samples.
pub fn need_correcting(oracle: &Oracle) -> bool {
    (0..4).any(|seed| oracle.enforce(&trace(oracle, seed)).contains(&false))
}

/// Whether, among a few samples, a bounded formula fails on one trace and survives all of another.
pub fn go_both_ways(oracle: &Oracle) -> bool {
    let mut seen = [false; 2];
    (0..8).any(|seed| {
        let trace = trace(oracle, seed);
        let mut bindings = Binding::all(oracle, &trace);
        for (index, row) in trace.rows.iter().enumerate() {
            bindings.iter_mut().for_each(|binding| binding.read(index, row, &mut Reports::default()));
        }
        let end = trace.rows[trace.rows.len() - 1].time;
        seen[usize::from(bindings.iter().any(|binding| bounded_failures(oracle, binding, end) > 0))] = true;
        seen == [true; 2]
    })
}

fn bounded_failures(oracle: &Oracle, binding: &Binding, now: u64) -> usize {
    oracle.bounded_formulas().map(|(_, formula)| having(Truth::False, formula, binding.word(Some(now))).len()).sum()
}

/// The gaps between rows that one trace draws from.
fn gaps(rng: &mut Rng) -> &'static [u64] {
    let paces: [&[u64]; 3] = [&[0, 0, 0, 1, 1, 2], &[0, 1, 1, 1, 2, 2, 3], &[0, 0, 1, 1, 2, 3, 4, 5, 7, 20]];
    paces[rng.usize(..paces.len())]
}

fn next_row(property: &Property, rows: &[Row], gaps: &[u64], rng: &mut Rng) -> Row {
    let time = rows.last().map_or(0, |row| row.time) + gaps[rng.usize(..gaps.len())];
    // With no event declared, a trace file has no way to write a row that is not a step.
    let may_wait = !property.events.is_empty() && rows.last().is_none_or(|row| row.step.is_some());
    if may_wait && rng.u8(0..10) == 0 {
        return Row { time, step: None };
    }
    let event = rng.choice(0..property.events.len());
    let declared = event.map(|event| &property.events[event]);
    let carries = |field| declared.is_some_and(|event| event.fields.contains(&field));
    let step = Step {
        event,
        key: declared.is_some_and(|event| event.keyed).then(|| rng.u32(..KEYS)),
        fields: (0..property.fields.len()).map(|field| carries(field).then(|| rng.i64(-1..=4))).collect(),
        signals: property.signals.iter().map(|signal| rng.i64(if signal.boolean { 0..=1 } else { -1..=4 })).collect(),
    };
    Row { time, step: Some(step) }
}
