//! One violation as it is printed: a few lines for people, or one JSON object. There can be millions, so printing one
//! allocates nothing.

use super::json::push_string;
use super::lives::without_serial;
use super::subject::Subject;
use crate::error::Result;
use crate::text::{is_plain, printable};
use crate::trace::{Moment, write_decimal};
use enforce_runtime::{Cause, Datum, Place, Role, Verdict, Violation, WaitStart};
use std::fmt::Write as _;
use std::io::Write;

/// How results are printed.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Style {
    /// For people
    #[default]
    Text,
    /// One object a line
    Json,
}

/// Prints the violations of one trace.
pub struct Printer<W> {
    pub out: W,
    /// With none, they are only counted.
    style: Option<Style>,
    /// What the trace is called.
    pub trace: String,
    draft: Draft,
}

/// The record that is being written, and its parts.
#[derive(Default)]
struct Draft {
    record: String,
    keys: String,
    values: String,
    witness: String,
    memory: String,
    allowed: String,
    stamp: String,
}

/// A violation, and when it came to light.
#[derive(Clone, Copy)]
struct Case<'a> {
    violation: Violation<'a>,
    verdict: Verdict,
    moment: Moment<'a>,
    is_timed: bool,
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, style: Option<Style>, trace: &str) -> Self {
        Printer { out, style, trace: trace.into(), draft: Draft::default() }
    }

    /// Prints `violation`, which came to light at `moment`. Its time is left out unless its property is timed.
    pub fn print(
        &mut self,
        violation: Violation<'_>,
        verdict: Verdict,
        moment: Moment<'_>,
        subject: &Subject<'_>,
    ) -> Result<()> {
        let (Some(style), case) = (self.style, Case { violation, verdict, moment, is_timed: subject.is_timed }) else {
            return Ok(());
        };
        self.draft.gather(case, style, subject.tables_ids);
        match style {
            Style::Text => self.draft.write_text(case, &self.trace),
            Style::Json => self.draft.write_json(case),
        }
        Ok(self.out.write_all(self.draft.record.as_bytes())?)
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

impl Draft {
    fn gather(&mut self, Case { violation, moment, is_timed, .. }: Case<'_>, style: Style, has_serials: bool) {
        let Draft { record, keys, values, witness, memory, allowed, stamp } = self;
        [record, keys, values, witness, memory, allowed, stamp].into_iter().for_each(String::clear);
        violation.for_each_value(|role, name, value| {
            let value = if has_serials { without_serial(value) } else { value };
            let list = match role {
                Role::Key => &mut self.keys,
                Role::Input => &mut self.values,
                Role::Witness => &mut self.witness,
                Role::Memory => &mut self.memory,
            };
            match style {
                Style::Text => add_value(list, name, value),
                Style::Json => add_member(list, name, value, role == Role::Key),
            }
        });
        _ = write!(self.allowed, "{}", violation.allowed());
        if let Some(time) = violation.time().filter(|_| is_timed) {
            moment.timeline.write(time, &mut self.stamp);
        }
    }

    fn write_text(&mut self, Case { violation, verdict, moment, is_timed }: Case<'_>, trace: &str) {
        let (out, requirement) = (&mut self.record, violation.requirement());
        let (outcome, kind) = match violation.is_assumption() {
            true if verdict == Verdict::Pending => ("has a pending assumption", "   assumption: "),
            true => ("has a broken assumption", "   assumption: "),
            false => (verdict.as_str(), "  requirement: "),
        };
        out.push_str(&printable(trace));
        if moment.is_at_row {
            add_number(out, ":", moment.place.line);
        }
        out.extend([": `", &printable(violation.property()), "` ", outcome]);
        add_number(out, if moment.is_at_row { " at row " } else { " after row " }, moment.place.row);
        if !requirement.doc.is_empty() {
            out.push(':');
            requirement.doc.split_whitespace().for_each(|word| out.extend([" ", &printable(word)]));
        }
        out.push('\n');
        add_detail(out, kind, requirement.text);
        add_detail(
            out,
            "        cause: ",
            violation.explanation().filter(|_| verdict == Verdict::Violated).unwrap_or_default(),
        );
        add_detail(out, "        event: ", violation.event().unwrap_or_default());
        match violation.wait() {
            Some(WaitStart { time, event, place: Some(Place::Row(row)) }) => {
                out.extend(["   started by: ", &printable(event.unwrap_or("the step"))]);
                add_number(out, " at row ", row);
                if is_timed {
                    out.push_str(", time ");
                    moment.timeline.write(time, out);
                }
                out.push('\n');
            }
            Some(_) => out.push_str("   started by: the start of the trace\n"),
            None => {}
        }
        add_detail(out, "         keys: ", &self.keys);
        add_detail(out, "       values: ", &self.values);
        add_detail(out, "      witness: ", &self.witness);
        add_detail(out, "       memory: ", &self.memory);
        add_detail(out, "         time: ", &self.stamp);
        add_detail(out, "      allowed: ", &self.allowed);
    }

    fn write_json(&mut self, Case { violation, verdict, moment, is_timed }: Case<'_>) {
        let (out, requirement) = (&mut self.record, violation.requirement());
        let is_broken = violation.is_assumption() && verdict == Verdict::Violated;
        out.extend([r#"{"verdict":""#, if is_broken { "broken" } else { verdict.as_str() }, r#"","property":"#]);
        push_string(out, violation.property());
        add_number(out, r#","row":"#, moment.place.row);
        out.extend([r#","keys":{"#, &self.keys, "}"]);
        if moment.is_at_row {
            add_number(out, r#","line":"#, moment.place.line);
        }
        add_string(out, r#","requirement":"#, requirement.text);
        add_string(out, r#","doc":"#, requirement.doc);
        out.extend([r#","cause":""#, cause_name(violation.cause()), "\""]);
        add_string(out, r#","event":"#, violation.event().unwrap_or_default());
        let objects =
            [(r#","values":{"#, &self.values), (r#","memory":{"#, &self.memory), (r#","witness":{"#, &self.witness)];
        objects
            .into_iter()
            .filter(|(_, members)| !members.is_empty())
            .for_each(|(start, members)| out.extend([start, members, "}"]));
        add_string(out, r#","allowed":"#, &self.allowed);
        if let Some(time) = violation.time().filter(|_| is_timed) {
            add_seconds(out, r#","time":"#, time.as_nanos());
        }
        add_string(out, r#","stamp":"#, &self.stamp);
        if let Some(WaitStart { time, event, place }) = violation.wait() {
            out.push_str(r#","started":{"#);
            add_string(out, r#""event":"#, event.unwrap_or_default());
            if let Some(Place::Row(row)) = place {
                add_number(out, if out.ends_with('{') { r#""row":"# } else { r#","row":"# }, row);
            }
            if is_timed {
                add_seconds(out, if out.ends_with('{') { r#""time":"# } else { r#","time":"# }, time.as_nanos());
            }
            out.push('}');
        }
        out.push_str("}\n");
    }
}

#[inline(always)]
fn add_number(out: &mut String, before: &str, number: u64) {
    out.push_str(before);
    out.push_str(itoa::Buffer::new().format(number));
}

#[inline(always)]
fn add_seconds(out: &mut String, before: &str, nanos: u64) {
    out.push_str(before);
    write_decimal(out, nanos.into(), 9, 0, '.');
}

/// Adds a line for people, unless its `text` is empty.
#[inline(always)]
fn add_detail(out: &mut String, label: &str, text: &str) {
    if !text.is_empty() {
        out.push_str(label);
        out.push_str(&printable(text));
        out.push('\n');
    }
}

/// Adds a member of a JSON object, unless its `text` is empty.
#[inline(always)]
fn add_string(out: &mut String, before: &str, text: &str) {
    if !text.is_empty() {
        out.push_str(before);
        push_string(out, text);
    }
}

fn add_value(list: &mut String, name: &str, value: Datum<'_>) {
    list.extend([if list.is_empty() { "" } else { ", " }, name, " = "]);
    add_datum(list, value);
}

/// Adds `value` as it prints, but more quickly.
fn add_datum(out: &mut String, value: Datum<'_>) {
    match value {
        Datum::Text(text) if is_plain(text) => out.extend(["\"", text, "\""]),
        Datum::Int(number @ 0..=0xffff_ffff_ffff_ffff) => add_number(out, "", number as u64),
        _ => _ = write!(out, "{value}"),
    }
}

/// Numbers keep every digit, and a clock is in seconds. A key, and what JSON has no number for, is a string.
fn add_member(members: &mut String, name: &str, value: Datum<'_>, is_key: bool) {
    members.extend((!members.is_empty()).then_some(','));
    push_string(members, name);
    members.push(':');
    match value {
        Datum::Text(text) => push_string(members, text),
        Datum::Duration(nanos) => add_seconds(members, "", nanos),
        _ => {
            let quote = (is_key || matches!(value, Datum::Float(number) if !number.is_finite())).then_some('"');
            members.extend(quote);
            add_datum(members, value);
            members.extend(quote);
        }
    }
}

fn cause_name(cause: Cause) -> &'static str {
    match cause {
        Cause::Assumption => "assumption",
        Cause::Risk => "risk",
        Cause::Overflow => "overflow",
        Cause::DivisionByZero => "division_by_zero",
        Cause::Deadline => "deadline",
        Cause::Unfinished => "unfinished",
        Cause::Halted => "halted",
        _ => "step",
    }
}
