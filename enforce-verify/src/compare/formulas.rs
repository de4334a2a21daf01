//! Implication between untimed formulas on infinite traces, which the compiler's tableau decides on sets of states.

use crate::finding::{Counterexample, Replay, Trace};
use crate::observe::{Row, Subject};
use enforce_compiler::plan::{Type, Value};
use enforce_compiler::runs::{Contrast, contrast};

/// A counterexample, if there is one. There is no answer for other properties.
pub fn search(subjects @ [premise, conclusion]: &[Subject<'_>; 2]) -> Option<Option<Counterexample>> {
    let Some(Contrast { requirement, steps, stem }) = contrast(premise.runs, conclusion.runs)? else {
        return Some(None);
    };
    let row = |(event, truths): (String, Vec<String>)| {
        let mut row = Row { event, ..Row::default() };
        for plan in subjects.iter().map(|subject| subject.plan) {
            let arguments = plan.events.iter().filter(|own| own.name == row.event).flat_map(|own| &own.arguments);
            row.cells.extend(arguments.map(|argument| &plan.inputs[argument.input]).map(|input| {
                let value = match input.ty {
                    Type::Bool => Value::Bool(truths.contains(&input.name)),
                    Type::Text | Type::Id => Value::Text(input.name.clone()),
                    ty => ty.zero(),
                };
                (input.name.clone(), value)
            }));
        }
        (row, 0)
    };
    let mut rows: Vec<_> = steps.into_iter().map(row).collect();
    let (steps, length) = (super::shown(&rows, false), rows.len());
    rows.extend_from_within(stem..);
    let shows = conclusion.failure_in(&rows, length);
    rows.truncate(shows.map_or(length, |(rows, _)| rows));
    Some(Some(Counterexample {
        reason: format!("`{}` is false", conclusion.plan.requirements[requirement].text),
        steps,
        repeats_from: Some(stem),
        trace: Trace::new(&rows),
        replay: shows.map(|(_, is_complete)| Replay {
            subject: conclusion.plan.name.clone(),
            is_complete,
            ..Replay::default()
        }),
        ..Counterexample::default()
    }))
}
