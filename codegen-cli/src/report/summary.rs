//! The summary that follows a trace on standard error: what was read, and how each property fared.

use crate::diagnostics::{say, warn};
use crate::text::{count, list, quoted};
use crate::trace::Census;
use enforce_compiler::Plan;
use enforce_compiler::plan::Value;
use enforce_runtime::store::Stats;
use enforce_runtime::{Datum, Role, Verdict, Violation};
use rustc_hash::FxHashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Past this many, violating keys are no longer told apart, so that memory stays flat.
const MOST_KEYS: usize = 100_000;

/// What one property found.
pub struct Tally {
    name: String,
    key_names: Vec<String>,
    pub violations: u64,
    pub broken_assumptions: u64,
    /// Hashes of the keys that violated.
    keys: FxHashSet<u64>,
    pending: u64,
    pub changes: Changes,
    /// At the end of the trace.
    pub verdict: Verdict,
    /// Its counts of monitors, if they were asked for.
    pub stats: Option<Stats>,
}

/// The rows that an enforcer did not just pass.
#[derive(Default)]
pub struct Changes {
    pub delayed: u64,
    pub dropped: u64,
    pub inserted: u64,
    pub rewritten: u64,
    pub still_held: u64,
}

impl Changes {
    fn facts(&self) -> impl Iterator<Item = String> {
        let all = [
            (self.delayed, "delayed"),
            (self.dropped, "dropped"),
            (self.inserted, "inserted"),
            (self.rewritten, "rewritten"),
            (self.still_held, "still held"),
        ];
        all.into_iter().filter(|&(rows, _)| rows > 0).map(|(rows, fate)| format!("{} {fate}", count(rows, "row")))
    }
}

impl Tally {
    pub fn new(plan: &Plan) -> Tally {
        let (name, key_names) = (plan.name.clone(), plan.keys().map(|key| plan.inputs[key].name.clone()).collect());
        let (keys, changes) = Default::default();
        Tally {
            name,
            key_names,
            violations: 0,
            broken_assumptions: 0,
            keys,
            pending: 0,
            changes,
            verdict: Verdict::Holding,
            stats: None,
        }
    }

    pub fn add(&mut self, violation: Violation<'_>, verdict: Verdict) {
        if verdict == Verdict::Pending {
            self.pending += 1;
            return;
        } else if violation.is_assumption() {
            self.broken_assumptions += 1;
            return;
        }
        (self.violations, self.verdict) = (self.violations + 1, Verdict::Violated);
        if self.key_names.is_empty() || self.keys.len() == MOST_KEYS {
            return;
        }
        let mut binding = None;
        violation.for_each_value(|role, name, value| match (role, value) {
            (Role::Key, Datum::Text(text)) => (name, text).hash(binding.get_or_insert_with(DefaultHasher::new)),
            (Role::Key, _) => (name, Value::from(value)).hash(binding.get_or_insert_with(DefaultHasher::new)),
            _ => {}
        });
        self.keys.extend(binding.map(|hasher| hasher.finish()));
    }

    fn line(&self) -> String {
        let mut facts = vec![self.verdict.to_string()];
        facts.extend(self.changes.facts());
        if self.violations > 0 {
            let at_least = if self.keys.len() == MOST_KEYS { "at least " } else { "" };
            let keys = match &self.key_names[..] {
                _ if self.keys.is_empty() => String::new(),
                [key] => format!(" for {at_least}{} of `{key}`", count(self.keys.len(), "value")),
                _ => format!(" for {at_least}{}", count(self.keys.len(), "binding")),
            };
            facts.push(count(self.violations, "violation") + &keys);
        }
        facts.extend((self.broken_assumptions > 0).then(|| count(self.broken_assumptions, "broken assumption")));
        facts
            .extend((self.pending > 0).then(|| format!("{} still open at the end", count(self.pending, "obligation"))));
        format!("{}: {}", self.name, facts.join(", "))
    }
}

/// Says what the trace called `name` held, and then a line for each property.
pub fn summarise(name: &str, census: &Census, tallies: &[Tally]) {
    let mut facts = vec![count(census.rows, "row")];
    if census.others > 0 {
        let names =
            if census.other_names.is_empty() { String::new() } else { format!(" ({})", list(&census.other_names)) };
        facts.push(format!("{} of other events{names}", census.others));
    }
    if census.title_lines > 0 {
        facts.push(format!("{} above the header", count(census.title_lines, "line")));
    }
    say(&format!("{name}: {}", facts.join(", ")));
    if let Some((rows, line)) = census.nameless {
        warn(&format!("{} named no event, the first on line {line}", count(rows, "row")));
    }
    for (name, event, line) in &census.lookalikes {
        let fix = format!("if it is `{event}`, say so with `--event`");
        warn(&format!("{}, first on line {line}, counts as another event; {fix}", quoted(name)));
    }
    for (tally, &has_steps) in tallies.iter().zip(&census.has_steps) {
        say(&tally.line());
        if let Some(Stats { made, live, collected }) = tally.stats {
            say(&format!("{}: monitors made {made}, live {live}, collected {collected}", tally.name));
        }
        if !has_steps {
            warn(&format!("no row is an event of `{}`", tally.name));
        }
    }
}
