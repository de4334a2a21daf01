//! JTPL's patterns as formulas, over the calls and outcomes of methods and the values of the object's fields.
//!
//! An event takes effect between a call and its outcome. So the step of a call belongs to what comes before the event,
//! and the step of an outcome to what comes after.

mod parse;

pub use parse::{enabled, formula_follows, progress};

use super::expression::{Expr, Kind};
use super::lower::{Scope, Type, Typed};
use super::output::{Property, comment};
use super::signals::Signals;
use super::{Job, Read, refuse};
use crate::text::quoted;
use enforce_compiler::{Span, limits};
use parse::{Event, Formula};
use rustc_hash::FxHashMap;

/// The count of an `at most` inside `after`, which is written out.
const MOST_COUNTED: usize = 24;

/// The text of one formula.
const MOST_BYTES: usize = 1 << 16;

const PATTERNS: [&str; 2] = [
    "pattern not_enabled(call, ok, err) = call -> !ok unless err;",
    "pattern enabled(call, ok, err) = call -> !err unless ok;",
];

struct Writer<'a, 'o> {
    signals: &'a mut Signals<'o>,
    /// The parameters that each method was written with.
    signatures: FxHashMap<String, String>,
    reads_state: bool,
    /// Whether `not enabled`, and `enabled`, are used.
    uses: [bool; 2],
    span: Span,
    /// All the text made so far.
    bytes: usize,
}

pub fn import(job: &Job<'_>) -> Read<Property> {
    let formulas = parse::formulas(job.text)?;
    let write = |signals: &mut Signals<'_>| {
        let span = signals.property.span;
        let mut writer =
            Writer { signals, signatures: FxHashMap::default(), reads_state: false, uses: [false; 2], span, bytes: 0 };
        let texts =
            formulas.iter().map(|(formula, span)| writer.requirement(formula, *span)).collect::<Read<Vec<_>>>()?;
        let property = &mut writer.signals.property;
        // A condition on the state must hold at the steps of other methods too.
        if writer.reads_state && !writer.signatures.is_empty() {
            let other = property.names.fresh("other");
            property.named_event(&other, "*", span);
        }
        for (definition, _) in PATTERNS.into_iter().zip(writer.uses).filter(|(_, is_used)| *is_used) {
            property.say(definition.into(), span)?;
        }
        formulas.iter().zip(texts).try_for_each(|(&(_, span), text)| {
            property.say(format!("/// {}", comment(&job.text[span.range()])), span)?;
            property.say(format!("require {text};"), span)
        })
    };
    Signals::settle(job.options, || Property::new(job.name, formulas[0].1), write).map(|(property, ())| property)
}

impl Writer<'_, '_> {
    fn requirement(&mut self, formula: &Formula, span: Span) -> Read<String> {
        self.span = span;
        match formula {
            Formula::AtMost(most, events) => Ok(format!("always (count({}) <= {most})", self.any(events.iter())?)),
            _ => self.formula(formula),
        }
    }

    fn formula(&mut self, formula: &Formula) -> Read<String> {
        let text = match formula {
            Formula::Always(state) => format!("always {}", self.state(state)?),
            Formula::Eventually(state) => format!("eventually {}", self.state(state)?),
            Formula::Junction(is_all, operands) => junction(*is_all, operands.iter().map(|one| self.formula(one)))?,
            Formula::After(events, inner) => {
                let (text, next) =
                    (enclosed(self.formula(inner)?), if holds_of_no_step(inner) { "weak_next" } else { "next" });
                let [calls, outcomes] = self.calls_and_outcomes(events)?;
                let cases = [
                    calls.map(|call| format!("always ({call} -> {next} {text})")),
                    outcomes.map(|outcome| format!("always ({outcome} -> {text})")),
                ];
                cases.into_iter().flatten().collect::<Vec<_>>().join(" && ")
            }
            Formula::UpTo(word, inner, events) => {
                let (any, closers) = (self.any(events.iter())?, self.calls_and_outcomes(events)?);
                let holds = self.up_to(inner, &any, &closers)?;
                match *word {
                    "before" => format!("eventually {any} -> {}", enclosed(holds)),
                    "until" => format!("{} && eventually {any}", enclosed(holds)),
                    _ => holds,
                }
            }
            Formula::AtMost(most, _) if *most > MOST_COUNTED => {
                return refuse(
                    self.span,
                    format!("inside another formula, `at most` counts to {MOST_COUNTED}"),
                    "count with a `var` in a .enf file",
                );
            }
            Formula::AtMost(most, events) => {
                let any = self.any(events.iter())?;
                (0..*most)
                    .fold(format!("always !{any}"), |rest, _| format!("!{any} unless ({any} && weak_next ({rest}))"))
            }
        };
        self.fitting(text)
    }

    /// Nested formulas can each double the text.
    fn fitting(&mut self, text: String) -> Read<String> {
        self.bytes += text.len();
        let fits = text.len() <= MOST_BYTES && self.bytes <= 4 * limits::SPEC_BYTES;
        if fits { Ok(text) } else { refuse(self.span, "written as `.enf`, this is too long", "split it") }
    }

    /// That a trace property holds of the steps up to the first of some events, or of all steps if none comes.
    fn up_to(&mut self, formula: &Formula, any: &str, closers: &[Option<String>; 2]) -> Read<String> {
        let text = match (formula, closers) {
            (Formula::Junction(is_all, operands), _) => {
                junction(*is_all, operands.iter().map(|one| self.up_to(one, any, closers)))?
            }
            (Formula::Always(state), [_, None]) => format!("{any} release {}", self.state(state)?),
            (Formula::Always(state), [None, _]) => format!("{} unless {any}", self.state(state)?),
            (Formula::Always(state), [Some(call), Some(outcome)]) => {
                format!("{0} unless ({outcome} || {call} && {0})", self.state(state)?)
            }
            (Formula::Eventually(state), [_, None]) => format!("!{any} until {}", self.state(state)?),
            (Formula::Eventually(state), [_, Some(outcome)]) => {
                format!("!{any} until ({} && !{outcome})", self.state(state)?)
            }
            _ => unreachable!("the parser allows only trace properties here"),
        };
        self.fitting(text)
    }

    fn state(&mut self, state: &Expr) -> Read<String> {
        Ok(enclosed(self.condition(state)?.to_string()))
    }

    fn calls_and_outcomes(&mut self, events: &[Event]) -> Read<[Option<String>; 2]> {
        let mut of = |are_calls| {
            let mut chosen = events.iter().filter(|event| event.outcome.is_empty() == are_calls).peekable();
            chosen.peek().is_some().then(|| self.any(chosen)).transpose()
        };
        Ok([of(true)?, of(false)?])
    }

    /// That the step is one of `events`.
    fn any<'e>(&mut self, events: impl Iterator<Item = &'e Event>) -> Read<String> {
        let each = events.map(|event| self.event(&event.method, event.outcome, event.with.as_ref(), event.span));
        let text = enclosed(each.collect::<Read<Vec<_>>>()?.join(" || "));
        self.fitting(text)
    }

    /// Declares a method's events, and gives the condition for one of them.
    fn event(&mut self, method: &str, outcome: &str, with: Option<&Expr>, span: Span) -> Read<String> {
        let (title, signature) = method.split_once('(').unwrap_or((method, ")"));
        let known = self.signatures.entry(title.into()).or_insert_with(|| signature.into());
        if known == ")" {
            *known = signature.into();
        } else if signature != ")" && known != signature {
            return refuse(
                span,
                format!("{} is overloaded, and a trace has only its name", quoted(title)),
                "give each method its own name",
            );
        }
        let name = self.signals.property.name_of("method", title);
        for suffix in ["", ".ok", ".err", outcome] {
            self.signals.property.named_event(&format!("{name}{suffix}"), &format!("{title}{suffix}"), span);
        }
        let with = with.map(|with| self.condition(with)).transpose()?;
        Ok(format!("{name}{outcome}{}", with.map(|with| format!(" && {}", with.conjunct())).unwrap_or_default()))
    }
}

impl Scope for Writer<'_, '_> {
    fn atom(&mut self, atom: &Expr, wanted: Type) -> Read<Typed> {
        let Kind::Enabled(method, is_enabled, with) = &atom.kind else {
            self.reads_state = true;
            return self.signals.atom(atom, wanted);
        };
        self.uses[usize::from(*is_enabled)] = true;
        let (call, name) =
            (self.event(method, "", with.as_deref(), atom.span)?, self.event(method, "", None, atom.span)?);
        let text = format!("{}enabled({call}, {name}.ok, {name}.err)", if *is_enabled { "" } else { "not_" });
        Ok((atom.with(Kind::Name(text)), Type::Bool))
    }
}

fn junction(is_all: bool, operands: impl Iterator<Item = Read<String>>) -> Read<String> {
    Ok(operands.map(|one| one.map(enclosed)).collect::<Read<Vec<_>>>()?.join(if is_all { " && " } else { " || " }))
}

/// `text` in parentheses, if it has an operator outside any.
fn enclosed(text: String) -> String {
    let mut depth = 0;
    let is_outside = |c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ' ' && depth == 0
    };
    if text.chars().any(is_outside) { format!("({text})") } else { text }
}

/// Whether it holds of a trace that ends at the event which starts it.
fn holds_of_no_step(formula: &Formula) -> bool {
    match formula {
        Formula::Eventually(_) | Formula::UpTo("until", ..) => false,
        Formula::UpTo("unless", inner, _) => holds_of_no_step(inner),
        Formula::Junction(true, all) => all.iter().all(holds_of_no_step),
        Formula::Junction(false, any) => any.iter().any(holds_of_no_step),
        _ => true,
    }
}
