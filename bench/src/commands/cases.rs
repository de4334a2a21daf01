//! Each feature as a property of the service's log, with what the command must answer, worked out by hand.

use super::log::{Dress, Line, SERVICES};
use hashbrown::HashMap;
use std::collections::VecDeque;

pub struct Case {
    pub name: &'static str,
    /// The keys and the requirements of each property. `#` stands for the number of a service.
    pub properties: &'static [(&'static str, &'static str)],
    /// How many times the spec has each.
    pub copies: u32,
    /// How many keys a row must be looked up by.
    pub lookups: usize,
    pub dress: Dress,
    pub options: &'static [&'static str],
    pub answer: Answer,
}

pub enum Answer {
    /// `monitor` reports a violation at each of these rows, from 0.
    Reports(fn(&[Line]) -> Vec<usize>),
    /// `apply` writes these rows.
    Output(fn(&[Line]) -> Vec<Line>),
}

const SESSION: (&str, &str) = ("user", "match (open# (ask# answer#)* close#)*;");
const PAST: (&str, &str) = ("", "require always (answer# -> once[1ms..=40ms] ask#);");
const DEADLINE: (&str, &str) = ("user", "require always (ask# -> eventually[..=9s] answer#);");
const QUOTA: (&str, &str) = ("user", "require always (ask# -> count[..1s](ask#) <= 4);");
const LARGE: (&str, &str) = ("user", "require always (ask -> size < 100);");
const JSON: &[&str] = &["--format", "json"];

const fn monitor(name: &'static str, properties: &'static [(&str, &str)], model: fn(&[Line]) -> Vec<usize>) -> Case {
    let lookups = !properties[0].0.is_empty() as usize;
    Case { name, properties, copies: 1, lookups, dress: Dress::Plain, options: &[], answer: Answer::Reports(model) }
}

const fn apply(name: &'static str, properties: &'static [(&str, &str)], model: fn(&[Line]) -> Vec<Line>) -> Case {
    Case { answer: Answer::Output(model), ..monitor(name, properties, faults) }
}

const fn dressed(name: &'static str, dress: Dress) -> Case {
    Case { dress, ..monitor(name, &[DEADLINE], |log| late(log, |line| line.user, 0, 9_000_000)) }
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    monitor("regex", &[("", "never close close close;")], |log| {
        (2..log.len()).filter(|&row| log[row - 2..=row].iter().all(|line| line.event == "close")).collect()
    }),
    monitor("past range", &[PAST], |log| unasked(log, 1)),
    monitor("future range", &[("", "require always (ask -> eventually[1ms..=40ms] answer);")], |log| late(log, |_| 0, 1000, 40_000)),
    monitor("count", &[("", "require always (ask -> count[..10ms](ask) <= 16);")], |log| hasty(log, |_| 0, 10_000, 16, true)),
    monitor("variable", &[("", "var sum: u64 = 0; automaton { accepting state S {
        ask if size < 9990 { sum += size; } open, answer; close { sum = 0; } } }")], |log| rows(log, |line| line.event == "ask" && line.size >= 9990)),
    monitor("grammar", &[("", "grammar { S -> (open S close | [ask && size < 9990] | answer)*; }")], |log| {
        rows(log, |line| line.event == "ask" && line.size >= 9990)
    }),
    Case { lookups: 1, ..monitor("quantifier", &[("", "require always forall u. close(u) -> !(!answer(u, _) since ask(u, _, _));")], faults) },
    monitor("one key", &[SESSION], faults),
    monitor("one key, count", &[QUOTA], |log| hasty(log, |line| line.user, 1_000_000, 4, true)),
    dressed("one key, deadlines", Dress::Plain),
    Case { lookups: 2, ..monitor("two keys", &[("user, item", "require always (close -> !(!answer since ask));")], faults) },
    dressed("quoted cells", Dress::Quoted),
    dressed("RFC 3339 times", Dress::Dates),
    dressed("50 columns", Dress::Wide),
    dressed("optional fields", Dress::Sparse),
    Case { options: &["--column", "user=http.user"], ..dressed("nested fields", Dress::Nested) },
    dressed("gzip", Dress::Gzip),
    dressed("a pipe", Dress::Piped),
    Case { options: &["--reorder", "2s"], ..dressed("`--reorder`", Dress::Plain) },
    monitor("many violations, as text", &[LARGE], large),
    Case { options: JSON, ..monitor("many violations, as JSON", &[LARGE], large) },
    MIXED,
    Case { copies: 100, lookups: 100, ..monitor("100 properties, all for each row", &[SESSION], |log| faults(log).repeat(100)) },
    apply("halt", &[("user", "match (open (ask answer)* close)*; enforce halt;")], |log| without(log, &faults(log))),
    apply("suppress", &[("user", "require always (ask -> count[..1s](ask) <= 1); enforce suppress;")], |log| {
        without(log, &hasty(log, |line| line.user, 1_000_000, 1, false))
    }),
    apply("suppress, a long window", &[("", "require always (ask -> count[..1h](ask) <= 20000); enforce suppress;")], |log| {
        without(log, &hasty(log, |_| 0, 3_600_000_000, 20_000, false))
    }),
    apply("delay", SPACED, spaced),
    Case { dress: Dress::Dates, ..apply("delay, RFC 3339 times", SPACED, spaced) },
    apply("transaction", &[("user", "match (ask answer)*; enforce transaction;")], |log| {
        let mut held = HashMap::new();
        let release = |&line: &Line| match line.event {
            "ask" => [held.insert(line.user, line), None],
            "answer" => [held.remove(&line.user).map(|ask| Line { micros: line.micros, ..ask }), Some(line)],
            _ => [None, Some(line)],
        };
        log.iter().flat_map(release).flatten().collect()
    }),
    apply("insert", &[("user", "require always (ask -> previously open); enforce insert open;")], |log| {
        let mut previous = HashMap::new();
        let complete = |&line: &Line| {
            let is_owed = previous.insert(line.user, line.event) != Some("open") && line.event == "ask";
            [is_owed.then_some(Line { event: "open", item: 0, ..line }), Some(line)]
        };
        log.iter().flat_map(complete).flatten().collect()
    }),
    apply("shield", &[("", "signal size: u32, busy: bool; require always (size > 5000 -> !busy); enforce shield busy;")], |log| {
        log.iter().map(|&line| Line { busy: line.busy && line.size <= 5000, ..line }).collect()
    }),
];

#[rustfmt::skip]
pub const MIXED: Case = Case { copies: SERVICES, lookups: 3, dress: Dress::Services, ..monitor("100 properties, 4 for each row", &[SESSION, PAST, DEADLINE, QUOTA], |log| {
    let user = |line: &Line| line.user;
    [faults(log), unasked(log, SERVICES), late(log, user, 0, 9_000_000), hasty(log, user, 1_000_000, 4, true)].concat()
}) };

const SPACED: &[(&str, &str)] = &[("user", "require always (ask -> count[..2s](ask) <= 1); enforce delay;")];

impl Case {
    pub fn spec(&self) -> String {
        let properties = (0..self.copies).flat_map(|copy| self.properties.iter().map(move |one| (copy, one)));
        let write = |(number, (copy, &(keys, body))): (usize, (u32, &(&str, &str)))| {
            let service = if self.dress == Dress::Services { copy.to_string() } else { String::new() };
            let text = property(&format!("P{number}"), keys, body);
            text.replace('#', &service)
        };
        properties.enumerate().map(write).collect()
    }
}

/// A property with the events that its body names, each with the keys and fields that the log has for it.
pub fn property(name: &str, keys: &str, body: &str) -> String {
    let is_quantified = body.contains("forall");
    let field = |name: &'static str, declared: &'static str, is_read: bool| match keys.contains(name) {
        true => Some(name),
        false => is_read.then_some(declared),
    };
    let (user, item) = (field("user", "user: str", is_quantified), field("item", "item: str", is_quantified));
    let size = field("size", "size: u32", is_quantified || body.contains("size <"));
    let events =
        [("open", vec![user]), ("ask", vec![user, item, size]), ("answer", vec![user, item]), ("close", vec![user])];
    let declare = |(event, fields): &(&str, Vec<Option<&str>>)| match Vec::from_iter(fields.iter().flatten().copied()) {
        fields if fields.is_empty() => format!("event {event}#; "),
        fields => format!("event {event}#({}); ", fields.join(", ")),
    };
    let sees_all = body.contains("never") || body.contains("previously");
    let events = String::from_iter(events.iter().filter(|(event, _)| sees_all || body.contains(event)).map(declare));
    let keys = if keys.is_empty() { String::new() } else { format!("({}: str)", keys.replace(',', ": str,")) };
    format!("property {name}{keys} {{ {events}{body} }}\n")
}

fn rows(log: &[Line], mut is_reported: impl FnMut(&Line) -> bool) -> Vec<usize> {
    (0..log.len()).filter(|&row| is_reported(&log[row])).collect()
}

fn without(log: &[Line], rows: &[usize]) -> Vec<Line> {
    (0..log.len()).filter(|row| rows.binary_search(row).is_err()).map(|row| log[row]).collect()
}

fn faults(log: &[Line]) -> Vec<usize> {
    rows(log, |line| line.is_fault)
}

fn large(log: &[Line]) -> Vec<usize> {
    rows(log, |line| line.event == "ask" && line.size >= 100)
}

/// The answers with no question of their service between 1 and 40 ms before.
fn unasked(log: &[Line], services: u32) -> Vec<usize> {
    let is_unasked = |row: usize| {
        let (answer, age) = (log[row], |line: &Line| log[row].micros - line.micros);
        let mut recent = log[..row].iter().rev().take_while(|line| age(line) <= 40_000);
        !recent.any(|line| line.event == "ask" && line.user % services == answer.user % services && age(line) >= 1000)
    };
    (0..log.len()).filter(|&row| log[row].event == "answer" && is_unasked(row)).collect()
}

/// For each question that has no answer of its key within these ages, the first row that is too late.
fn late(log: &[Line], key: fn(&Line) -> u32, least: u64, most: u64) -> Vec<usize> {
    let mut answers = HashMap::<_, Vec<_>>::new();
    log.iter()
        .filter(|line| line.event == "answer")
        .for_each(|line| answers.entry(key(line)).or_default().push(line.micros));
    let is_missed = |ask: &&Line| {
        let times = answers.get(&key(ask)).map_or(&[][..], Vec::as_slice);
        times.get(times.partition_point(|&time| time < ask.micros + least)).is_none_or(|&time| time > ask.micros + most)
    };
    let missed = log.iter().filter(|line| line.event == "ask").filter(is_missed);
    missed
        .map(|ask| log.partition_point(|line| line.micros <= ask.micros + most))
        .filter(|&row| row < log.len())
        .collect()
}

/// The questions that have `most` others of their key within the `span` before them.
fn hasty(log: &[Line], key: fn(&Line) -> u32, span: u64, most: usize, counts_hasty: bool) -> Vec<usize> {
    let mut recent = HashMap::<_, VecDeque<u64>>::new();
    rows(log, |line| {
        let times = recent.entry(key(line)).or_default();
        times.drain(..times.partition_point(|&time| line.micros - time >= span));
        let is_hasty = times.len() >= most;
        times.extend((line.event == "ask" && (counts_hasty || !is_hasty)).then_some(line.micros));
        is_hasty && line.event == "ask"
    })
}

/// The log with each user's questions at least 2 s apart.
fn spaced(log: &[Line]) -> Vec<Line> {
    let (mut free, mut output) = (HashMap::<_, u64>::new(), log.to_vec());
    for line in output.iter_mut().filter(|line| line.event == "ask") {
        let free = free.entry(line.user).or_default();
        line.micros = line.micros.max(*free);
        *free = line.micros + 2_000_000;
    }
    output.sort_by_key(|line| line.micros);
    output
}
