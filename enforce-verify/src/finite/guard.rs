//! Puts an enforcer that refuses steps into a model: a step that it refuses is not enabled.
//!
//! Each binding's instance becomes a variable, with a table of its next value for each kind of step. The tables come
//! from the compiler's interpreter, so they refuse just what a program's enforcer would.

use super::System;
use super::blocking::is_always_defined;
use crate::engine::{Decided, Stop, Via};
use crate::limits;
use crate::model::{Domain, Expr, Fault, Interval, Statement, Transition};
use crate::observe::{Alphabet, Binding, Row, Slice, Subject};
use enforce_compiler::plan::{Arithmetic, Mechanism};
use enforce_compiler::runs::Likeness;
use enforce_runtime::{Mode, Time};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The values of an instance's variable that are no state of it. Its states follow.
const REFUSED: i64 = 0;
const PAST_TABLE: i64 = 1;
const FIRST: i64 = 2;

/// One binding's instance, tabulated.
struct Tables {
    states: usize,
    /// For each kind of step, the next value by state and then by letter. There is none if nothing ever changes.
    next: Vec<Option<Rc<[Expr]>>>,
    /// For each kind of step, by letter, whether it is a controllable event of the binding.
    is_refusable: Vec<Vec<Expr>>,
}

impl System {
    pub fn guard(&mut self, subject: &Subject<'_>, alphabet: &Alphabet) -> Decided<()> {
        if subject.plan.mechanism == Some(Mechanism::Halt) && self.model.channels.iter().any(|one| one.is_lossy) {
            return Err(Stop::Beyond("what an enforcer halts on cannot be told where messages can be lost".into()));
        }
        self.could_move.get_or_insert_with(|| self.model.can_move());
        let too_large = || Stop::Beyond(format!("`{}` reads too many values to guard a model", subject.plan.name));
        let rows = |kind| {
            Some(
                alphabet
                    .valuations(kind, limits::GUARD_CELLS / 16)?
                    .iter()
                    .map(|one| alphabet.kinds[kind].row(one))
                    .collect(),
            )
        };
        let rows: Vec<Vec<_>> = (0..alphabet.kinds.len()).map(rows).collect::<Option<_>>().ok_or_else(too_large)?;
        let kind_of = |via: Via| alphabet.kind_of[via.number() as usize] as usize;

        // Fields are read before a step, so their values wait in a variable until it is over.
        let most = rows.iter().map(Vec::len).max().unwrap_or(1);
        let has_fields = alphabet.kinds.iter().any(|kind| !kind.probes[0].is_empty());
        let fields = self.add_index(if has_fields { most as i64 - 1 } else { 0 }, Some(0));
        let letter = |kind: usize| {
            let [before, after] = &alphabet.kinds[kind].probes;
            let (of_before, of_after) = alphabet.bounds[kind].split_at(before.len());
            let first = if before.is_empty() { Expr::Constant(0) } else { Expr::Variable(fields) };
            (digits(Expr::Constant(0), before, of_before), digits(first, after, of_after))
        };
        for (number, transition) in self.model.transitions.iter_mut().enumerate() {
            transition.body.insert(0, Statement::Assign(fields, letter(kind_of(Via::Transition(number))).0));
        }
        let (unguarded, bindings) = (self.model.transitions.clone(), subject.bindings_in(alphabet)?);
        for binding in &bindings {
            let tables = tabulate(subject, alphabet, &rows, binding, limits::GUARD_CELLS / bindings.len())?;
            let state = self.add_index(FIRST + tables.states as i64 - 1, None);
            let next = |kind: usize, from: Expr| {
                let row =
                    Expr::arithmetic(Arithmetic::Multiply, from.plus(-FIRST), Expr::Constant(rows[kind].len() as i64));
                let index = Expr::arithmetic(Arithmetic::Add, row, letter(kind).1);
                Some(Expr::Select(Rc::new(index), tables.next[kind].clone()?))
            };
            match next(kind_of(Via::Start), Expr::Constant(FIRST)) {
                Some(first) => self.model.initially.push(Expr::compare(
                    enforce_compiler::plan::Comparison::Equal,
                    Expr::Variable(state),
                    first,
                )),
                None => self.model.variables[state].initial = Some(FIRST),
            }
            self.model.initially.push(!Expr::Variable(state).is(REFUSED));
            let halted =
                (subject.plan.mechanism == Some(Mechanism::Halt)).then(|| self.add_variable(Domain::Bool, Some(0)));
            let is_cut = tables.next.iter().flatten().any(|table| table.contains(&Expr::Constant(PAST_TABLE)));
            let past_table = is_cut.then(|| self.past_table());
            for (number, original) in unguarded.iter().enumerate() {
                let (kind, body) = (kind_of(Via::Transition(number)), &mut self.model.transitions[number].body);
                let is_refusable = Expr::select(letter(kind).1, tables.is_refusable[kind].clone());
                let next = next(kind, Expr::Variable(state));
                let halts = halted.map(|halted| Statement::Assume(!Expr::all([Expr::Variable(halted), is_refusable])));
                let moves = next.iter().flat_map(|next| {
                    [Statement::Assign(state, next.clone()), Statement::Assume(!Expr::Variable(state).is(REFUSED))]
                });
                // A step that is refused has no fault, unless the refusal depends on what the step does.
                let [before, after] = &alphabet.kinds[kind].probes;
                let place = if after.is_empty() && before.iter().all(is_always_defined) { 1 } else { body.len() };
                body.splice(place..place, halts.into_iter().chain(moves));
                let Some(next) = next else { continue };
                body.extend(past_table.map(|fault| Statement::Assert(!Expr::Variable(state).is(PAST_TABLE), fault)));
                self.model.transitions.extend(halted.map(|halted| halting(original, next, halted)));
            }
        }
        for transition in &mut self.model.transitions[..unguarded.len()] {
            transition.body.push(Statement::Assign(fields, Expr::Constant(0)));
        }
        Ok(())
    }

    fn past_table(&mut self) -> usize {
        *self.past_table.get_or_insert_with(|| {
            self.model.faults.push(Fault { message: "a guard has too many states".into(), span: self.model.name.span });
            self.model.faults.len() - 1
        })
    }
}

/// The step in which `original` is tried and refused, which halts its binding.
fn halting(original: &Transition, next: Expr, halted: usize) -> Transition {
    let tried = original.body.iter().cloned().chain([Statement::Assume(next.is(REFUSED))]);
    Transition {
        event: format!("halt at {}", original.event),
        guard: Expr::all([!Expr::Variable(halted), original.guard.clone(), Expr::Can(tried.collect())]),
        body: vec![Statement::Assign(halted, Expr::TRUE)],
        duration: 0,
        ..original.clone()
    }
}

/// The number that has the digits of `first`, and then `probes`.
fn digits(first: Expr, probes: &[Expr], bounds: &[Interval]) -> Expr {
    probes.iter().zip(bounds).fold(first, |number, (probe, bounds)| {
        let shifted = Expr::arithmetic(Arithmetic::Multiply, number, Expr::Constant(bounds.size() as i64));
        Expr::arithmetic(Arithmetic::Add, shifted, probe.clone().plus(-bounds.least as i64))
    })
}

/// Tabulates the nearest states, in about `cells` entries.
fn tabulate(
    subject: &Subject<'_>,
    alphabet: &Alphabet,
    rows: &[Vec<Option<Row>>],
    binding: &Binding,
    cells: usize,
) -> Decided<Tables> {
    let likeness = |slice: &Slice, now| {
        let mut likeness = Likeness::default();
        subject.describe(slice, now, &mut likeness);
        likeness
    };
    let start = alphabet.kind_of[Via::Start.number() as usize] as usize;
    let is_refusable = |row: &Option<Row>, has_begun| {
        subject
            .read_for(row.as_ref(), binding, has_begun)
            .is_some_and(|one| subject.plan.events[one.event].controllable)
    };
    let (most, mut states) = (
        (cells / rows.iter().map(Vec::len).sum::<usize>()).min(limits::GUARD_STATES).max(rows[start].len() + 1),
        vec![(subject.first_slice(), Time::ZERO)],
    );
    let mut numbers = FxHashMap::from_iter([(likeness(&states[0].0, Time::ZERO), FIRST)]);
    let (mut next, mut changes) = (vec![Vec::new(); rows.len()], vec![false; rows.len()]);
    for from in (0..).take(most) {
        let Some((slice, then)) = states.get(from).cloned() else { break };
        for (kind, row) in rows.iter().enumerate().flat_map(|(kind, rows)| rows.iter().map(move |row| (kind, row))) {
            let (mut slice, now) = (slice.clone(), then.after(alphabet.kinds[kind].duration));
            let (reading, can_refuse) =
                (subject.read_for(row.as_ref(), binding, slice.0.is_some()), is_refusable(row, slice.0.is_some()));
            let failed = subject.advance(
                &mut slice,
                reading.as_ref(),
                now,
                if can_refuse { Mode::Guard } else { Mode::Observe },
            )?;
            let is_refused = can_refuse && failed.iter().any(|(_, cause)| *cause != enforce_runtime::Cause::Deadline);
            let mut add = || {
                states.push((slice.clone(), now));
                if states.len() > most { PAST_TABLE } else { FIRST + states.len() as i64 - 1 }
            };
            let value =
                if is_refused { REFUSED } else { *numbers.entry(likeness(&slice, now)).or_insert_with(&mut add) };
            changes[kind] |= value != FIRST + from as i64;
            next[kind].push(Expr::Constant(value));
        }
    }
    Ok(Tables {
        states: states.len().min(most),
        next: next.into_iter().zip(changes).map(|(table, changes)| changes.then(|| table.into())).collect(),
        is_refusable: rows
            .iter()
            .map(|rows| rows.iter().map(|row| Expr::Constant(is_refusable(row, true).into())).collect())
            .collect(),
    })
}
