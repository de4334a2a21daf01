//! The operators about the past, as `enforce_runtime::bounded` runs them, with their ranges as constants.

use super::step::Piece;
use super::{Lowered, Result, Ring, flag, never, now, other};
use crate::code::{Expr, Statement, Type};
use enforce_compiler::plan::{Ages, Register, RegisterKind, Setting, Storage};

/// One register, with its operands at the step in hand.
struct Subject<'p> {
    planned: &'p Register,
    name: String,
    left: Expr,
    right: Expr,
    breach: Expr,
}

pub(super) fn has_matured(ages: Ages, then: &Expr) -> Expr {
    if ages.from == 0 { true.into() } else { now().minus(then).is(">=", Expr::time(ages.from)) }
}

pub(super) fn has_lapsed(ages: Ages, then: &Expr) -> Expr {
    if ages.ends() { now().minus(then).is(">", Expr::time(ages.to)) } else { false.into() }
}

/// The most entries of a queue. One that a trace can fill has the property's capacity.
pub(super) fn entries(storage: Option<Storage>, entries: usize) -> Expr {
    match storage.is_none_or(|storage| storage.is_bounded) {
        true => entries.max(1).into(),
        false => Expr::named(Type::Index, "capacity", entries.to_string(), &[]),
    }
}

impl Lowered<'_> {
    pub(super) fn register(&mut self, number: usize) -> Result<Piece> {
        use RegisterKind::*;
        let (planned, mut read) = (&self.plan.registers[number], Vec::new());
        let mut operand =
            |term, name: &str| self.operand(term, format!("{name}{number}"), planned.requirement, &mut read);
        let (left, right) = (operand(&planned.left, "left")?, operand(&planned.right, "right")?);
        let breach = planned.breach.as_ref().map_or(Ok(false.into()), |term| operand(term, "breach"))?;
        let subject = Subject { planned, name: format!("past{number}"), left, right, breach };
        let is_count = matches!(planned.kind, Tally | Window);
        let local = Expr::local(if is_count { Type::Unsigned } else { Type::Bool }, format!("value{number}"));
        let piece = match planned.kind {
            Intervals => self.intervals(&subject, &local),
            Window => self.window(&subject, &local),
            _ => self.word(&subject, &local),
        };
        self.registers.push(local);
        Ok(Piece { read: [read, piece.read].concat(), ..piece })
    }

    /// A register that is one number.
    fn word(&mut self, Subject { planned, name, left, right, .. }: &Subject<'_>, local: &Expr) -> Piece {
        let ages = planned.setting.ages;
        let initial = match planned.kind {
            RegisterKind::Previous => Expr::time(-1),
            RegisterKind::Held => false.into(),
            RegisterKind::Latest => Expr::time(0),
            RegisterKind::Earliest => never(),
            _ => Expr::from(0).to(Type::Unsigned),
        };
        let kept = self.field(name, initial);
        let since = |held: Expr| right.join("either", left.join("both", held));
        let (value, next, are_clear) = match planned.kind {
            RegisterKind::Previous => {
                let is_clear = |then: &Expr| then.is("<", 0).or(has_lapsed(ages, then));
                let value = is_clear(&kept).not().and(has_matured(ages, &kept));
                (value, right.select(now(), -1), is_clear(&kept).and(is_clear(&other(&kept))))
            }
            RegisterKind::Held => (since(kept.clone()), local.clone(), false.into()),
            // It keeps the first instant at which the latest witness is too old.
            RegisterKind::Latest => {
                let next = right.blend(now().after(i128::from(ages.to) + 1), left.select(&kept, 0));
                (since(now().is("<", &kept)), next, now().is(">=", &kept).and(now().is(">=", other(&kept))))
            }
            // It keeps the first instant at which the earliest witness is old enough.
            RegisterKind::Earliest => {
                let is_kept = left.join("both", kept.is("!=", never()));
                let next = is_kept.select(&kept, right.select(now().after(ages.from), never()));
                (is_kept.join("both", now().is(">=", &kept)), next, false.into())
            }
            _ => (kept.plus(right.to(Type::Unsigned)), local.clone(), false.into()),
        };
        let is_alike = kept.is("==", other(&kept)).or(are_clear);
        Piece { read: vec![local.declare(value)], commit: vec![kept.set(next)], is_alike }
    }

    /// Whether the step is recorded, which it is not if it would overfill the queue.
    fn is_recorded(&self, subject: &Subject<'_>, is_full: Expr, read: &mut Vec<Statement>) -> Expr {
        let Subject { planned, name, right, .. } = subject;
        if planned.storage.is_none_or(|storage| storage.is_bounded) {
            return right.clone();
        }
        let fits = flag(format!("{name}_records"));
        read.push(fits.declare(right));
        read.push(right.and(is_full).then([self.fail(planned.requirement, "capacity"), fits.set(false)]));
        fits
    }

    /// `since[a..=b]`: the spans of time to come in which some witness is in range.
    fn intervals(&mut self, subject: &Subject<'_>, local: &Expr) -> Piece {
        let Subject { planned, name, left, breach, .. } = subject;
        let (Setting { ages, most, .. }, room) = (planned.setting, entries(planned.storage, planned.setting.entries));
        let [starts, ends] = ["starts", "ends"].map(|end| self.ring(&format!("{name}_{end}"), room.clone()));
        let pop_while = |test: Expr| ends.has_any().and(test).repeat([starts.pop(), ends.pop()]);
        let (start, end) = (now().after(ages.from), now().after(ages.to));
        let is_crowded = ends.len().is(">=", most as usize);
        let touches =
            ends.has_any().and(end.is("==", ends.last()).or(is_crowded.and(start.minus(1).is("<=", ends.last()))));
        let mut read = vec![
            pop_while(ends.at(0).is("<", now())),
            local.declare(left.and(ends.has_any()).and(starts.at(0).is("<=", now()))),
        ];
        let right = self.is_recorded(subject, left.and(ends.len().is(">=", room)).and(touches.not()), &mut read);
        let commit = vec![
            breach.then([pop_while(ends.at(0).is("<=", now().after(ages.to - ages.from)))]),
            left.not().then([starts.clear(), ends.clear()]),
            right.then([touches.branch([ends.put(ends.len().minus(1), &end)], [starts.push(&start), ends.push(&end)])]),
        ];
        let is_clear = |ends: &Ring| ends.has_any().not().or(ends.last().is("<", now()));
        let is_alike = is_clear(&ends).and(is_clear(&ends.of_other())).or(starts.is_same().and(ends.is_same()));
        Piece { read, commit, is_alike }
    }

    /// `count` with a range: the times of the steps that are too young to count, and of the latest that do count.
    fn window(&mut self, subject: &Subject<'_>, local: &Expr) -> Piece {
        let Subject { planned, name, right, .. } = subject;
        let (Setting { ages, most, .. }, room) = (planned.setting, entries(planned.storage, planned.setting.entries));
        let (times, most, is_prompt) = (self.ring(name, room.clone()), Expr::from(most as usize), ages.from == 0);
        let matured = if is_prompt { times.len() } else { self.field(&format!("{name}_matured"), 0.into()) };
        let change = |by: Expr| Statement::each((!is_prompt).then(|| matured.set(by)));
        let can_mature = Expr::from(!is_prompt).and(matured.is("<", times.len()));
        let is_useless = matured.is(">", &most).or(times.has_any().and(has_lapsed(ages, &times.at(0))));
        let count = matured.plus(right.and(is_prompt).to(Type::Index));
        let mut read = vec![
            can_mature.and(has_matured(ages, &times.at(&matured))).repeat([change(matured.plus(1))]),
            is_useless.repeat([times.pop(), change(matured.minus(1))]),
            local.declare(count.apply("min", &most).to(Type::Unsigned)),
        ];
        let is_saturated = Expr::from(is_prompt).and(times.len().is(">=", most));
        let right = self.is_recorded(subject, times.len().is(">=", room).and(is_saturated.not()), &mut read);
        let commit = vec![right.then([is_saturated.and(times.has_any()).then([times.pop()]), times.push(&now())])];
        let is_clear = |times: &Ring| times.has_any().not().or(has_lapsed(ages, &times.last()));
        Piece { read, commit, is_alike: is_clear(&times).and(is_clear(&times.of_other())).or(times.is_same()) }
    }
}
