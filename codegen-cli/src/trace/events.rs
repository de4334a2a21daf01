//! What the name in a row's `event` column means to each property.

use super::options::TraceOptions;
use crate::error::{Error, Result};
use crate::text::{named, quoted};
use enforce_compiler::Plan;
use std::collections::HashMap;

/// The event that ends an `id`.
pub const DROP: &str = "drop";

/// What a row is to one property.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// This one of its events.
    Step(u16),
    /// The end of each `id` that the row carries. The values of the others are empty.
    Drop,
    /// Only the passing of time.
    Other,
}

/// The names that each property answers to.
#[derive(Clone)]
pub struct Vocabulary {
    /// From `--event`: a name in the trace, and the name in the spec that it stands for.
    aliases: Vec<(String, String)>,
    properties: Vec<Words>,
    /// The spec's events, by their letters.
    by_letters: HashMap<String, String>,
}

#[derive(Clone)]
struct Words {
    names: Vec<(String, Meaning)>,
    /// The names that `from` gives events. They win over `names`.
    titles: Vec<(String, Meaning)>,
    /// What any other name means: a property without events takes every row as a step.
    otherwise: Meaning,
}

impl Vocabulary {
    pub fn new(plans: &[&Plan], options: &TraceOptions) -> Result<Vocabulary> {
        let aliases = options.events.iter().flat_map(|(event, names)| {
            names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(|name| (name.into(), event.clone()))
        });
        let properties = plans.iter().map(|plan| Words::of(plan)).collect();
        let events = plans.iter().flat_map(|plan| &plan.events);
        let by_letters = events.map(|event| (letters(&event.name), event.name.clone())).collect();
        let vocabulary = Vocabulary { aliases: aliases.collect(), properties, by_letters };
        for (name, _) in &vocabulary.aliases {
            if vocabulary.properties.iter().any(|words| words.aliased(name, &vocabulary.aliases).len() > 1) {
                return Err(Error::new(format!("--event: {} cannot be two events of one property", quoted(name))));
            }
        }
        Ok(vocabulary)
    }

    /// What a row called `name` is to each property.
    pub fn meanings(&self, name: &str) -> Result<Box<[Meaning]>> {
        let meaning = |words: &Words| {
            let mut found = words.aliased(name, &self.aliases);
            if found.is_empty() {
                found.extend(words.titles.iter().find(|(title, _)| title == name).map(|&(_, meaning)| meaning));
            }
            if found.is_empty() {
                found = named(name, words.all().map(|(name, meaning)| (name, *meaning)));
                found.dedup();
            }
            match found[..] {
                [] => Ok(words.otherwise),
                [meaning] => Ok(meaning),
                _ => Err(Error::new(format!("{} could be several events that differ in letter case", quoted(name)))
                    .help(format!("say which with `--event EVENT={name}`"))),
            }
        };
        self.properties.iter().map(meaning).collect()
    }

    /// The event that `name` differs from only in punctuation or in the width of its letters.
    pub fn lookalike(&self, name: &str) -> Option<&str> {
        self.by_letters.get(&letters(name)).map(String::as_str)
    }

    /// What the trace calls the spec's `event`: the first name that `--event` gives it, or that of `from`, or its own.
    pub fn spelling<'a>(&'a self, event: &'a str) -> &'a str {
        let titled = |words: &'a Words| {
            let (_, meaning) = words.names.iter().find(|(name, _)| name == event)?;
            words.titles.iter().find(|(_, other)| other == meaning).map(|(title, _)| title)
        };
        let alias = self.aliases.iter().find(|(_, own)| own == event).map(|(alias, _)| alias);
        alias.or_else(|| self.properties.iter().find_map(titled)).map_or(event, String::as_str)
    }

    /// Every name that means something. The empty one stands for any row.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let own = self.properties.iter().flat_map(Words::all).map(|(name, _)| name.as_str());
        own.chain(self.aliases.iter().map(|(name, _)| name.as_str()))
    }
}

/// Only the letters and digits of `name`, in lower case and at their usual width.
fn letters(name: &str) -> String {
    let narrow = |c| if ('！'..='～').contains(&c) { char::from((c as u32 - '！' as u32) as u8 + b'!') } else { c };
    name.chars().map(narrow).filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Words {
    fn of(plan: &Plan) -> Words {
        let events = (0..).zip(&plan.events).map(|(number, event)| (event.name.clone(), Meaning::Step(number)));
        let mut names: Vec<_> = events.collect();
        let (mut titles, mut otherwise) =
            (Vec::new(), if plan.has_events() { Meaning::Other } else { Meaning::Step(0) });
        for (number, event) in (0..).zip(&plan.events) {
            match event.title.as_deref() {
                Some("*") => otherwise = Meaning::Step(number),
                title => titles.extend(title.map(|title| (title.into(), Meaning::Step(number)))),
            }
        }
        if (plan.slicing.ids != 0 || plan.tables_ids()) && names.iter().all(|(name, _)| name != DROP) {
            names.push((DROP.into(), Meaning::Drop));
        }
        Words { names, titles, otherwise }
    }

    fn all(&self) -> impl Iterator<Item = &(String, Meaning)> {
        self.names.iter().chain(&self.titles)
    }

    fn aliased(&self, name: &str, aliases: &[(String, String)]) -> Vec<Meaning> {
        let own = |event: &String| self.names.iter().find(|(name, _)| name == event).map(|&(_, meaning)| meaning);
        let mut found = named(name, aliases.iter().filter_map(|(alias, event)| Some((alias, own(event)?))));
        found.dedup();
        found
    }
}
