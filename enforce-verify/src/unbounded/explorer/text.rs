//! Regions from text and to text, in the notation of the model's own file.

use super::{Explorer, Failure, Outcome, Set};
use crate::model::{Claim, Domain, Expr};
use crate::unbounded::linear::{Constraint, Form, Relation};
use crate::unbounded::product::Product;
use crate::unbounded::space::State;
use crate::unbounded::words::{self, Atom, Words};
use enforce_compiler::Diagnostic;
use enforce_compiler::plan::duration_text;
use std::fmt;
use std::rc::Rc;

fn mistake(text: &str, error: &Diagnostic) -> Failure {
    Failure::Mistake(format!("in `{text}`: {}", error.message))
}

impl Explorer {
    pub(super) fn condition(&self, text: &str) -> Outcome<Expr> {
        let model = &self.space.model;
        let Some(source) = &self.source else {
            return crate::fast::read_formula(text, model).map_err(|error| mistake(text, &error));
        };
        // As the model's first check, it sees just the names that an invariant does.
        let tokens = enforce_compiler::syntax::Tokens::new(source, &mut Vec::new());
        let opening = tokens.all.iter().find(|token| token.span.start >= model.name.span.end && token.text == "{");
        let (head, tail) = source.split_at(opening.map_or(0, |token| token.span.end));
        let models =
            crate::read_models(&format!("{head} invariant {text}\n; {tail}")).map_err(|all| mistake(text, &all[0]))?;
        let same =
            |one: &&crate::model::Model| one.name.text == model.name.text && one.checks.len() == model.checks.len() + 1;
        match models.iter().find(same).map(|one| &one.checks[0].claim) {
            Some(Claim::Invariant(condition)) => Ok(condition.clone()),
            _ => Err(Failure::Mistake(format!("`{text}` is not one condition"))),
        }
    }

    /// The states in which a lossy channel holds a word of a product such as `Ask? {Ask, Reply}*`.
    pub fn channel(self: &Rc<Self>, name: &str, product: &str) -> Outcome<Set> {
        let (layout, channels) = (&self.space.layout, &self.space.model.channels);
        let number = layout.channels.iter().position(|(channel, _)| channels[*channel].name == name);
        let number = number.ok_or_else(|| Failure::Mistake(format!("there is no lossy channel `{name}`")))?;
        let messages: Vec<_> =
            (0..layout.channels[number].1.len()).map(|letter| self.message(number, letter)).collect();
        let (mut above, squeezed) = (Vec::new(), product.replace(char::is_whitespace, ""));
        for written in squeezed.split_inclusive(['?', '*']) {
            let wrong =
                || Failure::Mistake(format!("`{written}` is not `m?` or `{{m, …}}*`, of {}", messages.join(", ")));
            let mut rest = written.strip_suffix(['?', '*']).ok_or_else(wrong)?.trim_matches(['{', '}']);
            let mut atom = Atom { letters: 0, repeats: written.ends_with('*') };
            while !rest.is_empty() {
                let after = |message: &String| {
                    let after = rest.strip_prefix(&message.replace(' ', ""))?;
                    after.strip_prefix(',').filter(|_| atom.repeats).or(after.is_empty().then_some(after))
                };
                let (letter, next) =
                    messages.iter().enumerate().find_map(|(at, one)| Some((at, after(one)?))).ok_or_else(wrong)?;
                (atom.letters, rest) = (atom.letters | 1 << letter, next);
            }
            words::push(&mut above, atom);
        }
        let mut all = self.where_holds(&Expr::TRUE)?;
        all.region.0.values_mut().flatten().for_each(|piece| piece.1.1.0[number].above = above.clone());
        Ok(all)
    }

    fn message(&self, lossy: usize, letter: usize) -> String {
        let (channel, messages) = &self.space.layout.channels[lossy];
        self.space.model.channels[*channel].show(&messages[letter])
    }

    fn equals(&self) -> &'static str {
        if self.source.is_some() { "==" } else { "=" }
    }

    fn describe(&self, listed: &[i64], Product(cell, Product(clocks, channels)): &State) -> String {
        let (model, layout) = (&self.space.model, &self.space.layout);
        let value = |(&number, &value): (&usize, &i64)| {
            let (variable, is_process) =
                (&model.variables[number], model.processes.iter().any(|one| one.state == number));
            match variable.domain {
                Domain::Bool => format!("{}{}", if value == 0 { "!" } else { "" }, variable.name),
                _ if is_process && self.source.is_some() => {
                    format!("{}.{}", variable.name, variable.domain.show(value))
                }
                _ => format!("{} {} {}", variable.name, self.equals(), variable.domain.show(value)),
            }
        };
        let mut parts: Vec<_> = layout.listed.iter().zip(listed).map(value).collect();
        let mut constraints: Vec<_> = cell.constraints.iter().filter(|one| !layout.bounds.contains(one)).collect();
        constraints
            .sort_by_key(|one| (one.form.terms().count(), one.form.terms().next().map(|(at, sign)| (at, -sign))));
        parts.extend(constraints.into_iter().map(|one| self.constraint(one, &layout.counters)));
        for bound in clocks.zone.constraints() {
            let sides = bound.plus.map(|clock| (clock, -1)).into_iter().chain(bound.minus.map(|clock| (clock, 1)));
            let form = sides.fold(Form::constant(bound.at_most as i64), |form, (clock, sign)| form.with(clock, sign));
            parts.push(self.constraint(&form.non_negative(), &layout.clocks));
        }
        parts.extend(channels.0.iter().enumerate().flat_map(|(lossy, words)| self.contents(lossy, words)));
        if parts.is_empty() { "true".into() } else { parts.join(" && ") }
    }

    /// The first variable is on the left, and no coefficient is negative.
    fn constraint(&self, Constraint { relation, form }: &Constraint, variables: &[usize]) -> String {
        let variable = |dimension: usize| &self.space.model.variables[variables[dimension]];
        let is_flipped = form.terms().next().is_some_and(|(_, coefficient)| coefficient < 0);
        let form = if is_flipped { form.clone().negated() } else { form.clone() };
        let is_timed = form.terms().any(|(dimension, _)| variable(dimension).domain == Domain::Clock);
        let number = |value: i64| if is_timed { duration_text(value.into()) } else { value.to_string() };
        let side = |sign: i64, offset: i64| {
            let term = |(dimension, coefficient): (usize, i64)| match coefficient.abs() {
                1 => variable(dimension).name.clone(),
                size => format!("{size} * {}", variable(dimension).name),
            };
            let terms = Vec::from_iter(form.terms().filter(|(_, own)| own.signum() == sign).map(term)).join(" + ");
            match offset {
                _ if terms.is_empty() => number(offset),
                0 => terms,
                _ => format!("{terms} {} {}", if offset < 0 { '-' } else { '+' }, number(offset.abs())),
            }
        };
        let symbol = match relation {
            Relation::MultipleOf(modulus) => {
                return format!("({}) % {modulus} {} 0", side(1, form.offset()), self.equals());
            }
            Relation::Zero => self.equals(),
            Relation::NonNegative => [">=", "<="][usize::from(is_flipped)],
        };
        format!("{} {symbol} {}", side(1, 0), side(-1, -form.offset()))
    }

    fn contents(&self, lossy: usize, words: &Words) -> Vec<String> {
        let name = &self.space.model.channels[self.space.layout.channels[lossy].0].name;
        let atom = |atom: &Atom| {
            let letters = (0..128).filter(|letter| atom.letters >> letter & 1 == 1);
            match (&Vec::from_iter(letters.map(|letter| self.message(lossy, letter)))[..], atom.repeats) {
                ([one], repeats) => format!("{one}{}", if repeats { '*' } else { '?' }),
                (several, _) => format!("{{{}}}*", several.join(", ")),
            }
        };
        let above = format!("{name} in [{}]", Vec::from_iter(words.above.iter().map(atom)).join(" "));
        let below = Vec::from_iter(words.below.iter().map(|&letter| self.message(lossy, letter.into()))).join(" ");
        let above = (words.above != Words::all(words.alphabet).above).then_some(above);
        above.into_iter().chain((!below.is_empty()).then(|| format!("{name} has [{below}]"))).collect()
    }
}

/// A line for each piece.
impl fmt::Display for Set {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |(location, piece): (usize, _)| {
            Some(self.explorer.describe(self.explorer.space.locations[location].listed()?, piece))
        };
        let lines: Vec<_> = self.region.pieces().filter_map(line).collect();
        f.write_str(&if lines.is_empty() { "false".into() } else { lines.join(" ||\n") })
    }
}
