//! Brzozowski's derivatives: what a regex still has to match after some steps.
//! Unions are sets, which keeps the number of derivatives finite.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::Regex;
use crate::alphabet::{Alphabet, Letter};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// Only the empty word.
    Empty,
    /// One step, with one of these letters.
    Step(Rc<[Letter]>),
    Complement(Rc<Language>),
    Star(Rc<Language>),
    Sequence(Rc<Language>, Rc<Language>),
    Union(BTreeSet<Language>),
}

const NOTHING: Language = Language::Union(BTreeSet::new());

impl Language {
    pub fn new(regex: &Regex, alphabet: &Alphabet) -> Self {
        let of = |regex: &Regex| Self::new(regex, alphabet);
        let step = |test: &dyn Fn(Letter) -> bool| Self::Step(alphabet.letters().filter(|&it| test(it)).collect());
        match regex {
            Regex::Any => step(&|_| true),
            Regex::Event(event) => step(&|letter| alphabet.event(letter) == Some(*event)),
            Regex::Except(event) => step(&|letter| alphabet.event(letter) != Some(*event)),
            Regex::Condition(condition) => step(&|letter| alphabet.holds(condition, letter, &[])),
            Regex::Complement(inner) => of(inner).complement(),
            Regex::Star(inner) => Self::Star(of(inner).into()),
            Regex::Plus(inner) => of(inner).then(Self::Star(of(inner).into())),
            Regex::Optional(inner) => of(inner).or(Self::Empty),
            Regex::Repeat(inner, least, most) => {
                let optional = (*least..*most).fold(Self::Empty, |rest, _| of(inner).then(rest).or(Self::Empty));
                (0..*least).fold(optional, |rest, _| of(inner).then(rest))
            }
            Regex::Sequence(left, right) => of(left).then(of(right)),
            Regex::Both(left, right) => of(left).complement().or(of(right).complement()).complement(),
            Regex::Either(left, right) => of(left).or(of(right)),
        }
    }

    /// The words that end with one of this language.
    pub fn at_the_end(self) -> Self {
        NOTHING.complement().then(self)
    }

    pub fn has_empty_word(&self) -> bool {
        match self {
            Self::Empty | Self::Star(_) => true,
            Self::Step(_) => false,
            Self::Complement(inner) => !inner.has_empty_word(),
            Self::Sequence(first, second) => first.has_empty_word() && second.has_empty_word(),
            Self::Union(members) => members.iter().any(Self::has_empty_word),
        }
    }

    pub fn after(&self, letter: Letter) -> Self {
        match self {
            Self::Step(letters) if letters.contains(&letter) => Self::Empty,
            Self::Empty | Self::Step(_) => NOTHING,
            Self::Complement(inner) => inner.after(letter).complement(),
            Self::Star(inner) => inner.after(letter).then(self.clone()),
            Self::Sequence(first, second) => {
                let skipped = if first.has_empty_word() { second.after(letter) } else { NOTHING };
                first.after(letter).then(Self::clone(second)).or(skipped)
            }
            Self::Union(members) => members.iter().map(|member| member.after(letter)).fold(NOTHING, Self::or),
        }
    }

    fn complement(self) -> Self {
        Self::Complement(self.into())
    }

    fn then(self, second: Self) -> Self {
        match self {
            Self::Empty => second,
            Self::Union(members) => members.into_iter().map(|it| it.then(second.clone())).fold(NOTHING, Self::or),
            first => Self::Sequence(first.into(), second.into()),
        }
    }

    fn or(self, other: Self) -> Self {
        let members = |language| match language {
            Self::Union(members) => members,
            single => BTreeSet::from([single]),
        };
        let mut all = members(self);
        all.extend(members(other));
        if all.len() == 1 { all.into_iter().next().expect("it has one member") } else { Self::Union(all) }
    }
}
