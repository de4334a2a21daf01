//! Makes a condition such as `steps <= n * m` linear, where `m` is a parameter, which no step changes.
//!
//! For each variable that matters, a new one holds its product with the parameter. An affine step is affine in those
//! too, and a guard can be multiplied by the parameter, given its sign.
//! The new model has the runs of the old.

use crate::model::{Domain, Expr, Model, Statement, Variable};
use enforce_compiler::plan::{Arithmetic, Comparison};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// The most variables that are multiplied.
const PRODUCTS: usize = 8;

struct Scaling {
    parameter: usize,
    /// The variable that says whether it is negative. That is listed, so the two signs are searched apart.
    sign: usize,
    /// For a variable, the one that holds its product.
    products: BTreeMap<usize, usize>,
}

/// For each parameter that may help, a model with its products, and the condition in terms of them.
pub fn with_products(model: &Model, condition: &Expr) -> impl Iterator<Item = (Model, Expr)> {
    let mut model = model.clone();
    let (condition, mut factors) = (with_named_factors(&mut model, condition), BTreeSet::new());
    each_product(&condition, &mut |product| product.variables(&mut |variable| _ = factors.insert(variable)));
    factors.clone().into_iter().filter_map(move |parameter| {
        let needed = factors.iter().copied().filter(|&one| one != parameter || factors.len() == 1).collect();
        let scaling = Scaling::new(&model, parameter, needed)?;
        Some((scaling.model(&model)?, scaling.strengthened(&condition)))
    })
}

/// The expression with a new parameter in place of each factor that is made of several, as in `x * (last - first)`.
fn with_named_factors(model: &mut Model, expr: &Expr) -> Expr {
    let mut each = |operands: &[Expr]| Vec::from_iter(operands.iter().map(|one| with_named_factors(model, one)));
    match expr {
        Expr::Arithmetic(Arithmetic::Multiply, both) if both.iter().all(|one| !reads(one).is_empty()) => {
            let [left, right] = both.each_ref().map(|factor| named(model, factor).unwrap_or_else(|| factor.clone()));
            node(Arithmetic::Multiply, left, right)
        }
        Expr::Not(inner) => !with_named_factors(model, inner),
        Expr::All(operands) => Expr::all(each(operands)),
        Expr::Any(operands) => Expr::any(each(operands)),
        Expr::Compare(comparison, both) => {
            let [left, right] = both.each_ref().map(|one| with_named_factors(model, one));
            Expr::compare(*comparison, left, right)
        }
        Expr::Arithmetic(operator, both) => {
            let [left, right] = both.each_ref().map(|one| with_named_factors(model, one));
            node(*operator, left, right)
        }
        _ => expr.clone(),
    }
}

fn named(model: &mut Model, factor: &Expr) -> Option<Expr> {
    let (parts, mut is_steady) = (reads(factor), true);
    each_product(factor, &mut |_| is_steady = false);
    for statement in model.transitions.iter().flat_map(|transition| &transition.body) {
        statement.variables(&mut |one, is_set| is_steady &= !is_set || !parts.contains(&one));
    }
    let moves = |part: &usize| model.inputs.contains(part) || model.variables[*part].domain == Domain::Clock;
    (parts.len() > 1 && is_steady && !parts.iter().any(moves)).then(|| {
        let name = Expr::Variable(add_variable(model, Domain::Integer));
        model.initially.push(Expr::compare(Comparison::Equal, name.clone(), factor.clone()));
        name
    })
}

fn add_variable(model: &mut Model, domain: Domain) -> usize {
    model.variables.push(Variable { name: String::new(), domain, initial: None, process: None });
    model.variables.len() - 1
}

fn reads(expr: &Expr) -> BTreeSet<usize> {
    let mut variables = BTreeSet::new();
    expr.variables(&mut |variable| _ = variables.insert(variable));
    variables
}

fn each_product(expr: &Expr, visit: &mut dyn FnMut(&Expr)) {
    match expr {
        Expr::Arithmetic(Arithmetic::Multiply, both) if both.iter().all(|one| !reads(one).is_empty()) => visit(expr),
        _ => expr.operands().for_each(|operand| each_product(operand, visit)),
    }
}

fn node(operator: Arithmetic, left: Expr, right: Expr) -> Expr {
    Expr::Arithmetic(operator, Rc::new([left, right]))
}

impl Scaling {
    /// It multiplies `needed`, what those start as or are assigned from, and what guards compare them with.
    fn new(model: &Model, parameter: usize, mut needed: BTreeSet<usize>) -> Option<Scaling> {
        let is_equation = |one: &&Expr| matches!(one, Expr::Compare(Comparison::Equal, _));
        let equated = model.initially.iter().flat_map(Expr::conjuncts).filter(is_equation);
        let mut groups: Vec<_> = equated.map(|one| (reads(one), reads(one))).collect();
        for transition in &model.transitions {
            groups.extend(transition.guard.conjuncts().iter().map(|one| (reads(one), reads(one))));
            for statement in &transition.body {
                if let Statement::Assign(variable, value) = statement {
                    groups.push((BTreeSet::from([*variable]), reads(value)));
                }
            }
        }
        while needed.len() <= PRODUCTS {
            let grows =
                |(cause, more): &&(BTreeSet<_>, BTreeSet<_>)| !cause.is_disjoint(&needed) && !more.is_subset(&needed);
            let Some((_, more)) = groups.iter().find(grows) else {
                let is_steady = model.inputs.iter().all(|input| !needed.contains(input) && *input != parameter)
                    && needed.iter().chain([&parameter]).all(|&one| model.variables[one].domain != Domain::Clock);
                return is_steady.then(|| Scaling {
                    parameter,
                    sign: model.variables.len(),
                    products: needed.into_iter().zip(model.variables.len() + 1..).collect(),
                });
            };
            needed.extend(more.clone());
        }
        None
    }

    /// Nothing if a step changes the parameter, or a multiplied variable other than by an affine assignment.
    fn model(&self, original: &Model) -> Option<Model> {
        let mut model = original.clone();
        add_variable(&mut model, Domain::Bool);
        self.products.iter().for_each(|_| _ = add_variable(&mut model, Domain::Integer));
        let firsts =
            self.products.keys().filter_map(|&one| Some(Expr::Variable(one).is(original.variables[one].initial?)));
        model.initially = vec![self.strengthened(&Expr::all(firsts.chain(original.initially.iter().cloned())))];
        let is_negative = Expr::compare(Comparison::Less, Expr::Variable(self.parameter), Expr::Constant(0));
        model.initially.push(Expr::compare(Comparison::Equal, Expr::Variable(self.sign), is_negative));
        for transition in &mut model.transitions {
            transition.guard = self.strengthened(&transition.guard);
            for statement in std::mem::take(&mut transition.body) {
                let mut is_harmless = true;
                statement.variables(&mut |one, is_set| {
                    is_harmless &= !is_set || one != self.parameter && !self.products.contains_key(&one)
                });
                match &statement {
                    _ if is_harmless => {}
                    Statement::Assign(variable, value) if *variable != self.parameter => {
                        transition.body.push(Statement::Assign(self.products[variable], self.scaled(value)?));
                    }
                    _ => return None,
                }
                transition.body.push(statement);
            }
        }
        Some(model)
    }

    /// An affine expression times the parameter.
    fn scaled(&self, expr: &Expr) -> Option<Expr> {
        match expr {
            _ if reads(expr).is_empty() => {
                Some(node(Arithmetic::Multiply, expr.clone(), Expr::Variable(self.parameter)))
            }
            Expr::Variable(variable) => self.products.get(variable).copied().map(Expr::Variable),
            Expr::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract), both) => {
                Some(node(*operator, self.scaled(&both[0])?, self.scaled(&both[1])?))
            }
            Expr::Arithmetic(Arithmetic::Multiply, both) => {
                let constant = both.iter().position(|one| reads(one).is_empty())?;
                Some(node(Arithmetic::Multiply, both[constant].clone(), self.scaled(&both[1 - constant])?))
            }
            _ => None,
        }
    }

    /// A condition, and its comparisons times the parameter.
    fn strengthened(&self, condition: &Expr) -> Expr {
        let scaled = |one: &Expr| {
            let Expr::Compare(comparison, both) = one else { return None };
            let (comparison, gap) = match comparison {
                Comparison::NotEqual => return None,
                Comparison::Less => (Comparison::AtMost, 1),
                Comparison::Greater => (Comparison::AtLeast, -1),
                other => (*other, 0),
            };
            let left = node(Arithmetic::Add, both[0].clone(), Expr::Constant(gap));
            let (left, right) = (self.scaled(&left)?, self.scaled(&both[1])?);
            let by_sign =
                [comparison, comparison.mirrored()].map(|one| Expr::compare(one, left.clone(), right.clone()));
            Some(Expr::select(Expr::Variable(self.sign), by_sign.into()))
        };
        Expr::all([self.linear(condition)].into_iter().chain(condition.conjuncts().iter().filter_map(scaled)))
    }

    /// The expression with new variables in place of the products that they hold.
    fn linear(&self, expr: &Expr) -> Expr {
        match expr {
            Expr::Not(inner) => !self.linear(inner),
            Expr::All(operands) => Expr::all(operands.iter().map(|one| self.linear(one))),
            Expr::Any(operands) => Expr::any(operands.iter().map(|one| self.linear(one))),
            Expr::Compare(comparison, both) => Expr::compare(*comparison, self.linear(&both[0]), self.linear(&both[1])),
            Expr::Arithmetic(operator, both) => {
                let spread = (0..2)
                    .filter(|_| *operator == Arithmetic::Multiply)
                    .find_map(|at| self.times(&both[at], &both[1 - at]));
                spread.unwrap_or_else(|| node(*operator, self.linear(&both[0]), self.linear(&both[1])))
            }
            _ => expr.clone(),
        }
    }

    /// The product of two expressions, if the first is affine in the parameter alone.
    fn times(&self, factor: &Expr, other: &Expr) -> Option<Expr> {
        match factor {
            _ if reads(other).is_empty() => None,
            _ if reads(factor).is_empty() => Some(node(Arithmetic::Multiply, factor.clone(), self.linear(other))),
            Expr::Variable(variable) if *variable == self.parameter => self.scaled(other),
            Expr::Arithmetic(operator @ (Arithmetic::Add | Arithmetic::Subtract), both) => {
                Some(node(*operator, self.times(&both[0], other)?, self.times(&both[1], other)?))
            }
            Expr::Arithmetic(Arithmetic::Multiply, both) => {
                let constant = both.iter().position(|one| reads(one).is_empty())?;
                Some(node(Arithmetic::Multiply, both[constant].clone(), self.times(&both[1 - constant], other)?))
            }
            _ => None,
        }
    }
}
