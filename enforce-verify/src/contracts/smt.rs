//! Terms of SMT-LIB over booleans and unbounded integers, as text. Constants are folded, so that terms stay readable.

use enforce_compiler::plan::Integer;

pub type Term = String;

pub fn truth(value: bool) -> Term {
    value.to_string()
}

pub fn number(value: impl ToString) -> Term {
    let digits = value.to_string();
    digits.strip_prefix('-').map_or(digits.clone(), |size| format!("(- {size})"))
}

/// The value of a term that is a number.
pub fn constant(term: &str) -> Option<i128> {
    match term.strip_prefix("(- ") {
        Some(rest) => format!("-{}", rest.strip_suffix(')')?).parse().ok(),
        None => term.parse().ok(),
    }
}

pub fn apply(operator: &str, left: &str, right: &str) -> Term {
    format!("({operator} {left} {right})")
}

pub fn minus(left: &str, right: &str) -> Term {
    let folded = constant(left).zip(constant(right)).and_then(|(left, right)| left.checked_sub(right));
    folded.map_or(apply("-", left, right), number)
}

pub fn times(left: &str, right: &str) -> Term {
    let folded = constant(left).zip(constant(right)).and_then(|(left, right)| left.checked_mul(right));
    folded.map_or(apply("*", left, right), number)
}

pub fn equal(left: &str, right: &str) -> Term {
    match (constant(left), constant(right)) {
        (Some(left), Some(right)) => truth(left == right),
        _ if left == right => truth(true),
        _ => apply("=", left, right),
    }
}

pub fn not(term: &str) -> Term {
    match term {
        "true" | "false" => truth(term == "false"),
        _ => format!("(not {term})"),
    }
}

pub fn all(terms: impl IntoIterator<Item = impl AsRef<str>>) -> Term {
    join("and", true, terms)
}

pub fn any(terms: impl IntoIterator<Item = impl AsRef<str>>) -> Term {
    join("or", false, terms)
}

fn join(operator: &str, neutral: bool, terms: impl IntoIterator<Item = impl AsRef<str>>) -> Term {
    let (mut text, mut count) = (String::new(), 0);
    for term in terms {
        match term.as_ref() {
            term @ ("true" | "false") if (term == "true") == neutral => {}
            "true" | "false" => return truth(!neutral),
            term => {
                text.extend([" ", term]);
                count += 1;
            }
        }
    }
    match count {
        0 => truth(neutral),
        1 => text.split_off(1),
        _ => format!("({operator}{text})"),
    }
}

pub fn implies(premise: &str, conclusion: &str) -> Term {
    any([&not(premise), conclusion])
}

pub fn choose(test: &str, then: &str, otherwise: &str) -> Term {
    match test {
        "false" => otherwise.into(),
        _ if test == "true" || then == otherwise => then.into(),
        _ => format!("(ite {test} {then} {otherwise})"),
    }
}

pub fn between(low: &str, term: &str, high: &str) -> Term {
    match [low, term, high].map(constant) {
        [Some(low), Some(term), Some(high)] => truth((low..=high).contains(&term)),
        _ => format!("(<= {low} {term} {high})"),
    }
}

pub fn fits(term: &str, ty: Integer) -> Term {
    between(&number(ty.min()), term, &number(ty.max()))
}

/// An unknown: an integer within its bounds, or else a boolean.
#[derive(Clone)]
pub struct Variable {
    pub name: Term,
    pub bounds: Option<[Term; 2]>,
}

impl Variable {
    pub fn sort(&self) -> &'static str {
        if self.bounds.is_some() { "Int" } else { "Bool" }
    }

    pub fn in_range(&self) -> Term {
        self.bounds.as_ref().map_or(truth(true), |[low, high]| between(low, &self.name, high))
    }
}

/// Commands that declare the variables, each within its range.
pub fn declare<'v>(variables: impl IntoIterator<Item = &'v Variable>) -> String {
    let one = |one: &Variable| format!("(declare-const {} {})\n{}", one.name, one.sort(), assert(&one.in_range()));
    variables.into_iter().map(one).collect()
}

pub fn assert(term: &str) -> String {
    if term == "true" { String::new() } else { format!("(assert {term})\n") }
}

/// That no values of the variables meet `term`.
pub fn for_none(variables: &[Variable], term: &str) -> Term {
    let read: Vec<_> = variables.iter().filter(|one| term.contains(&one.name)).collect();
    let body = not(&all(read.iter().map(|one| one.in_range()).chain([term.to_owned()])));
    let bound: String = read.iter().map(|one| format!("({} {})", one.name, one.sort())).collect();
    if read.is_empty() { body } else { format!("(forall ({bound}) {body})") }
}
