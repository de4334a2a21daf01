//! Runs expressions and statements on linear forms, and splits into cases wherever they branch.
//!
//! A product of two unknowns becomes a choice that nothing constrains, so the cases only ever have too many states.

use super::layout::{Layout, Place};
use crate::engine::{Decided, Stop};
use crate::limits;
use crate::model::{Expr, Halt, Interval, Model, Pattern, Statement};
use crate::unbounded::linear::{Constraint, Form, fitting, simplify};
use crate::unbounded::words::Operation;
use crate::unbounded::work::{Work, gather};
use enforce_compiler::plan::{Arithmetic, Comparison};
use std::cell::Cell;

/// What is known so far. It may be contradictory in ways that only a solver sees.
#[derive(Clone)]
pub struct Case {
    pub guard: Vec<Constraint>,
    /// The dimensions in use, with the choices.
    pub width: usize,
}

/// One way through some statements.
#[derive(Clone)]
pub struct Course {
    pub case: Case,
    pub values: Vec<Form>,
    pub traffic: Vec<Operation>,
    pub halt: Option<Halt>,
}

#[derive(Clone, Copy)]
pub struct Evaluator<'a> {
    pub model: &'a Model,
    pub layout: &'a Layout,
    pub work: &'a Work<'a>,
    /// Cleared when a product is replaced.
    pub is_exact: &'a Cell<bool>,
    /// Whether it asks what blocks, once all messages are lost. Otherwise courses that block are dropped.
    pub is_probing: bool,
}

impl Case {
    pub fn choice(&mut self) -> Form {
        self.width += 1;
        Form::dimension(self.width - 1)
    }
}

impl Course {
    pub fn new(case: Case, values: &[Form]) -> Course {
        Course { case, values: values.to_vec(), traffic: Vec::new(), halt: None }
    }

    fn given(&self, case: Case, halt: Option<Halt>) -> Course {
        Course { case, halt, values: self.values.clone(), traffic: self.traffic.clone() }
    }
}

fn few<T>(cases: Vec<T>) -> Decided<Vec<T>> {
    let reason = || Stop::Beyond(format!("a step or a check splits into more than {} cases", limits::CASES));
    if cases.len() <= limits::CASES { Ok(cases) } else { Err(reason()) }
}

/// The value of a simple expression that the listed variables decide. Most are such, and need no cases.
fn known(expr: &Expr, values: &[Form]) -> Option<i64> {
    match expr {
        Expr::Constant(value) => Some(*value),
        Expr::Variable(variable) => values[*variable].as_constant(),
        Expr::Not(inner) => Some((known(inner, values)? == 0).into()),
        Expr::Compare(comparison, both) => {
            Some(comparison.holds(Some(known(&both[0], values)?.cmp(&known(&both[1], values)?))).into())
        }
        Expr::All(operands) | Expr::Any(operands) => {
            let decisive = i64::from(matches!(expr, Expr::Any(_)));
            known(operands.first()?, values).filter(|&first| first == decisive)
        }
        _ => None,
    }
}

impl Evaluator<'_> {
    /// What the types say, and no more.
    pub fn any_state(&self) -> Case {
        Case { guard: self.layout.bounds.clone(), width: self.layout.width() }
    }

    pub fn and(&self, case: &Case, more: &[Constraint]) -> Decided<Option<Case>> {
        if more.iter().all(|one| one.form.as_constant().is_some()) {
            self.work.spend(1)?;
            return Ok(more.iter().all(|one| one.holds(&[]) == Ok(true)).then(|| case.clone()));
        }
        self.work.spend(4 + 2 * case.guard.len())?;
        Ok(simplify([&case.guard, more].concat()).map(|guard| Case { guard, width: case.width }))
    }

    /// The cases in which a condition has the `wanted` value.
    pub fn when(&self, condition: &Expr, wanted: bool, values: &[Form], case: &Case) -> Decided<Vec<Case>> {
        if let Some(value) = known(condition, values) {
            return self.work.spend(1).map(|()| Vec::from_iter(((value != 0) == wanted).then(|| case.clone())));
        }
        let is_open = |one: &&Expr| known(one, values).is_none_or(|value| (value != 0) != wanted);
        match condition {
            Expr::Not(inner) => self.when(inner, !wanted, values, case),
            Expr::All(operands) | Expr::Any(operands) if matches!(condition, Expr::All(_)) == wanted => {
                let mut cases = vec![case.clone()];
                self.work.spend(operands.len() / 8)?;
                for operand in operands.iter().filter(is_open) {
                    cases = self.split(&cases, |case| self.when(operand, wanted, values, case))?;
                    if cases.is_empty() {
                        break;
                    }
                }
                Ok(cases)
            }
            Expr::All(operands) | Expr::Any(operands) => {
                self.either(case, operands.iter().map(|operand| self.when(operand, wanted, values, case)))
            }
            Expr::Compare(comparison, both) => self.split(self.operands(both, values, case)?, |(case, left, right)| {
                self.compare(if wanted { *comparison } else { comparison.negated() }, left.less(&right)?, &case)
            }),
            Expr::Can(body) => {
                let courses =
                    Evaluator { is_probing: true, ..*self }.run(body, values, Course::new(case.clone(), values))?;
                let fitting = courses.into_iter().filter(|one| (one.halt != Some(Halt::Blocked)) == wanted);
                self.either(case, fitting.map(|course| Ok(vec![course.case])))
            }
            _ => self.split(self.value(condition, values, case)?, |(case, value)| {
                self.compare(if wanted { Comparison::NotEqual } else { Comparison::Equal }, value, &case)
            }),
        }
    }

    /// All the alternatives, or just `case` if one of them adds nothing to it.
    fn either(&self, case: &Case, alternatives: impl Iterator<Item = Decided<Vec<Case>>>) -> Decided<Vec<Case>> {
        let mut all = Vec::new();
        for cases in alternatives {
            let cases = cases?;
            if cases.iter().any(|one| one.guard == case.guard) {
                return Ok(vec![case.clone()]);
            }
            all.extend(cases);
            all = few(all)?;
        }
        Ok(all)
    }

    pub fn split<T, U>(
        &self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(T) -> Decided<Vec<U>>,
    ) -> Decided<Vec<U>> {
        items.into_iter().try_fold(Vec::new(), |mut all, item| {
            self.work.spend(1)?;
            all.extend(each(item)?);
            few(all)
        })
    }

    /// The cases in which a difference compares so with zero.
    fn compare(&self, comparison: Comparison, difference: Form, case: &Case) -> Decided<Vec<Case>> {
        let ways = match comparison {
            Comparison::Equal => vec![difference.zero()],
            Comparison::NotEqual => difference.zero().negations().collect::<Decided<_>>()?,
            Comparison::AtLeast => vec![difference.non_negative()],
            Comparison::AtMost => vec![difference.negated().non_negative()],
            Comparison::Greater => vec![difference.positive()?],
            Comparison::Less => vec![difference.negated().positive()?],
        };
        gather(ways, |way| Ok(Vec::from_iter(self.and(case, &[way])?)))
    }

    fn operands(&self, both: &[Expr; 2], values: &[Form], case: &Case) -> Decided<Vec<(Case, Form, Form)>> {
        self.split(self.value(&both[0], values, case)?, |(case, left)| {
            let rights = self.value(&both[1], values, &case)?;
            Ok(rights.into_iter().map(|(case, right)| (case, left.clone(), right)).collect())
        })
    }

    fn value(&self, expr: &Expr, values: &[Form], case: &Case) -> Decided<Vec<(Case, Form)>> {
        match expr {
            Expr::Constant(value) => Ok(vec![(case.clone(), Form::constant(fitting((*value).into())?))]),
            Expr::Variable(variable) => Ok(vec![(case.clone(), values[*variable].clone())]),
            Expr::Arithmetic(operator, both) => self
                .split(self.operands(both, values, case)?, |(case, left, right)| {
                    self.arithmetic(*operator, left, right, case)
                }),
            Expr::Select(index, options) => self
                .split(self.positions(index, options.len(), values, case)?, |(case, at)| {
                    self.value(&options[at], values, &case)
                }),
            _ => gather([false, true], |truth| {
                let cases = self.when(expr, truth, values, case)?;
                Ok(cases.into_iter().map(|case| (case, Form::constant(truth.into()))).collect())
            }),
        }
    }

    fn arithmetic(&self, operator: Arithmetic, left: Form, right: Form, mut case: Case) -> Decided<Vec<(Case, Form)>> {
        let value = match (operator, left.as_constant(), right.as_constant()) {
            (Arithmetic::Add, ..) => left.combined(1, &right, 1)?,
            (Arithmetic::Subtract, ..) => left.less(&right)?,
            (Arithmetic::Multiply, Some(factor), _) => right.times(factor)?,
            (Arithmetic::Multiply, _, Some(factor)) => left.times(factor)?,
            (_, Some(left), Some(right)) => Form::constant(crate::model::arithmetic(operator, left, right)),
            (_, _, Some(0)) => Form::constant(0),
            (_, _, Some(divisor)) => {
                let quotient = case.choice();
                let remainder = left.combined(1, &quotient, -divisor)?;
                // The remainder has the sign of the dividend.
                return gather([1, -1], |sign| {
                    let (dividend, size) = (left.times(sign)?.plus(sign.min(0))?, remainder.times(sign)?);
                    let needs = [dividend, size.clone().negated().plus(divisor.abs() - 1)?, size];
                    let value = if operator == Arithmetic::Divide { &quotient } else { &remainder };
                    Ok(Vec::from_iter(
                        self.and(&case, &needs.map(Form::non_negative))?.map(|case| (case, value.clone())),
                    ))
                });
            }
            _ => {
                self.is_exact.set(false);
                case.choice()
            }
        };
        if case.width > 2 * limits::COUNTERS {
            return Err(Stop::Beyond(format!("a step has more than {} products and quotients", limits::COUNTERS)));
        }
        Ok(vec![(case, value)])
    }

    /// Which of `count` options an index selects.
    fn positions(&self, index: &Expr, count: usize, values: &[Form], case: &Case) -> Decided<Vec<(Case, usize)>> {
        self.split(self.value(index, values, case)?, |(case, index)| {
            if let Some(index) = index.as_constant() {
                return Ok(vec![(case, crate::model::position(index, count))]);
            }
            let last = count as i64 - 1;
            let tests = (0..last).map(|at| (Comparison::Equal, at, at));
            self.split(
                tests.chain([(Comparison::AtLeast, last, last), (Comparison::Less, 0, last)]),
                |(test, with, at)| {
                    let cases = self.compare(test, index.clone().plus(-with)?, &case)?;
                    Ok(cases.into_iter().map(|case| (case, at as usize)).collect())
                },
            )
        })
    }

    /// Each value in `interval` that an expression can have.
    pub fn constants(
        &self,
        expr: &Expr,
        interval: Interval,
        values: &[Form],
        case: &Case,
    ) -> Decided<Vec<(Case, i64)>> {
        self.split(self.value(expr, values, case)?, |(case, value)| match value.as_constant() {
            Some(value) => Ok(vec![(case, value)]),
            None if !interval.is_bounded() || interval.size() > limits::CASES as u128 => {
                Err(Stop::Beyond("a value that is listed depends on one that is linear, and has too many cases".into()))
            }
            None => self.split(interval.least as i64..=interval.most as i64, |constant| {
                let cases = self.compare(Comparison::Equal, value.clone().plus(-constant)?, &case)?;
                Ok(cases.into_iter().map(|case| (case, constant)).collect())
            }),
        })
    }

    /// The ways through some statements. `before` has the values when the step began.
    pub fn run(&self, body: &[Statement], before: &[Form], course: Course) -> Decided<Vec<Course>> {
        body.iter().try_fold(vec![course], |courses, statement| {
            self.split(
                courses,
                |one| if one.halt.is_some() { Ok(vec![one]) } else { self.statement(statement, before, one) },
            )
        })
    }

    fn statement(&self, statement: &Statement, before: &[Form], course: Course) -> Decided<Vec<Course>> {
        self.work.spend(course.values.len() / 4)?;
        let (values, case) = (if self.model.assigns_at_once { before } else { &course.values }, &course.case);
        let assigned = |variable: usize, (case, value): (Case, Form)| {
            let mut next = course.given(case, None);
            next.values[variable] = value;
            next
        };
        let tested = |condition: &Expr, halt: Halt| {
            let mut ways =
                Vec::from_iter(self.when(condition, true, values, case)?.into_iter().map(|case| (case, None)));
            if self.is_probing || halt != Halt::Blocked {
                ways.extend(self.when(condition, false, values, case)?.into_iter().map(|case| (case, Some(halt))));
            }
            Ok(ways.into_iter().map(|(case, halt)| course.given(case, halt)).collect())
        };
        match statement {
            &Statement::Assign(variable, ref value) if matches!(self.layout.places[variable], Place::Listed(_)) => {
                let constants =
                    self.constants(value, self.model.variables[variable].domain.interval(), values, case)?;
                Ok(constants
                    .into_iter()
                    .map(|(case, value)| assigned(variable, (case, Form::constant(value))))
                    .collect())
            }
            Statement::Assign(variable, value) => {
                Ok(self.value(value, values, case)?.into_iter().map(|way| assigned(*variable, way)).collect())
            }
            Statement::Switch(index, bodies) => self
                .split(self.positions(index, bodies.len(), values, case)?, |(case, at)| {
                    self.run(&bodies[at], before, course.given(case, None))
                }),
            Statement::Assume(condition) => tested(condition, Halt::Blocked),
            Statement::Assert(condition, fault) => tested(condition, Halt::Fault(*fault)),
            Statement::Receive(..) if self.is_probing => Ok(vec![Course { halt: Some(Halt::Blocked), ..course }]),
            Statement::Receive(channel, patterns) => self.transfer(*channel, patterns, false, &course),
            Statement::Send(channel, parts) => {
                self.transfer(*channel, &Vec::from_iter(parts.iter().cloned().map(Pattern::Equals)), true, &course)
            }
        }
    }

    /// A course for each message of a lossy channel that can match.
    fn transfer(&self, channel: usize, patterns: &[Pattern], sends: bool, course: &Course) -> Decided<Vec<Course>> {
        let (channel, messages) = self.layout.lossy(channel);
        self.split(messages, |(letter, message)| {
            let (mut next, mut needs) = (course.clone(), Vec::new());
            next.traffic.push(Operation { channel, letter, sends });
            for (pattern, &part) in patterns.iter().zip(message) {
                match pattern {
                    Pattern::Any => {}
                    Pattern::Equals(value) => needs.push(value.clone().is(part)),
                    Pattern::Into(variable) => next.values[*variable] = Form::constant(part),
                }
            }
            let cases = self.when(&Expr::all(needs), true, &course.values, &course.case)?;
            Ok(cases.into_iter().map(|case| next.given(case, None)).collect())
        })
    }
}
