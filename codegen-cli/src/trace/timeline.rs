//! Places stamps on the monitors' time, which starts at 0 and never goes back.

use super::number::Marks;
use super::options::{Clock, TraceOptions};
use super::stamp::{Notation, SECOND, Stamp, Stamps};
use crate::error::{Error, Result};
use enforce_compiler::Plan;
use enforce_runtime::Time;

/// From here on, about three years, a first time is more likely a Unix time than a time since start.
const UNIX_LIKE: Stamp = 100_000_000 * SECOND;

/// The stamps of one trace, as the monitors' time.
pub struct Timeline {
    start: Start,
    /// A property for which it matters when clocks start.
    depends_on_start: Option<String>,
    pub(super) notation: Notation,
    pub(super) marks: Marks,
    /// Whether rows have times, from a column or from their arrival.
    pub has_times: bool,
    /// The stamp of time 0, once it is known.
    origin: Option<Stamp>,
    /// The latest stamp so far, and its line.
    latest: (Stamp, u64),
    /// How far a row may be behind it.
    pub(super) slack: Stamp,
}

enum Start {
    Unsaid,
    /// Nothing depends on it.
    Anywhere,
    First,
    At(Notation, Stamp),
}

impl Timeline {
    pub(super) fn new(plans: &[&Plan], options: &TraceOptions, mut stamps: Stamps) -> Result<Timeline> {
        let (notation, mut marks) = (Notation::Number(SECOND as u64), Marks::new(options.decimal));
        let start = match options.start.as_deref() {
            _ if !options.needs_time(plans) => Start::Anywhere,
            None => Start::Unsaid,
            Some("first") => Start::First,
            Some(time) => {
                let stamp = stamps.read(time.as_bytes(), &mut marks);
                let stamp =
                    stamp.map_err(|error| error.help("write `first`, or a time as the trace does").at("--start"))?;
                Start::At(stamps.notation.unwrap_or(notation), stamp)
            }
        };
        // Stamps on arrival count from the command's start, so a deadline can pass before any row comes.
        let origin = (options.clock == Clock::Arrival && matches!(start, Start::Unsaid | Start::Anywhere)).then_some(0);
        let depends_on_start = plans.iter().find(|plan| plan.depends_on_start()).map(|plan| plan.name.clone());
        let slack = options.reorder.unwrap_or(0).into();
        let has_times = options.clock == Clock::Arrival;
        Ok(Timeline { start, depends_on_start, notation, marks, has_times, origin, latest: (Stamp::MIN / 2, 0), slack })
    }

    /// Notes the stamp of the next line, which may not be further back than the slack allows.
    #[inline]
    pub(super) fn admit(&mut self, stamp: Stamp, line: u64) -> Result<()> {
        if stamp >= self.latest.0 {
            self.latest = (stamp, line);
        } else if stamp < self.settled() {
            return Err(self.went_back(stamp));
        }
        Ok(())
    }

    /// No later row can have a stamp before this one.
    #[inline]
    pub(super) fn settled(&self) -> Stamp {
        self.latest.0 - self.slack
    }

    pub(super) fn latest(&self) -> Stamp {
        self.latest.0
    }

    #[cold]
    fn went_back(&self, stamp: Stamp) -> Error {
        let ((latest, line), show) = (self.latest, |stamp| self.notation.show(stamp));
        let gap = Notation::Number(SECOND as u64).show(latest - stamp);
        let help = match (self.notation, (latest - stamp) / (1800 * SECOND)) {
            (Notation::TimeOfDay, 24..) => "a trace that passes midnight needs dates".into(),
            (Notation::LocalDate, 1 | 2) => "if the clocks were put back here, the times need their zone".into(),
            _ => format!("sort the trace, or let rows be this late with `--reorder {gap}`"),
        };
        Error::new(format!("time goes back by {gap}, to {} from {} on line {line}", show(stamp), show(latest)))
            .help(help)
    }

    /// The time of a row. The first call settles when time 0 is.
    #[inline]
    pub(super) fn time(&mut self, stamp: Stamp) -> Result<Time> {
        let origin = match self.origin {
            Some(origin) => origin,
            None => *self.origin.insert(self.choose_origin(stamp)?),
        };
        u64::try_from(stamp - origin).map(Time::from_nanos).map_err(|_| self.out_of_range(stamp, origin))
    }

    #[cold]
    fn choose_origin(&self, first: Stamp) -> Result<Stamp> {
        match (&self.start, self.notation, &self.depends_on_start) {
            (&Start::At(notation, stamp), ..) if notation == self.notation => Ok(stamp),
            (Start::At(notation, _), ..) => {
                Err(Error::new(format!("the time is {}, but `--start` is {}", self.notation.name(), notation.name())))
            }
            (Start::Unsaid, Notation::Number(_), Some(property)) if first >= UNIX_LIKE => {
                let time = self.notation.show(first);
                Err(Error::new(format!(
                    "{time} looks like a Unix time, and `{property}` reads a clock that runs from time 0"
                ))
                .help("say when its clocks start: `--start first`, or `--start TIME`"))
            }
            (Start::Unsaid, Notation::Number(_), _) => Ok(0),
            (Start::Anywhere, Notation::Number(_), _) => Ok(first.min(0)),
            _ => Ok(first),
        }
    }

    #[cold]
    fn out_of_range(&self, stamp: Stamp, origin: Stamp) -> Error {
        let (time, start) = (self.notation.show(stamp), self.notation.show(origin));
        match stamp < origin {
            true => Error::new(format!("{time} is before the start, {start}")).help("use `--start first`"),
            false => Error::new(format!("{time} is more than 584 years after the start, {start}")),
        }
    }

    /// The stamp of `time`, once time 0 is known.
    pub(super) fn stamp(&self, time: Time) -> Option<Stamp> {
        Some(self.origin? + Stamp::from(time.as_nanos()))
    }

    /// `time` as the trace would write it.
    pub fn show(&self, time: Time) -> String {
        let mut text = String::new();
        self.write(time, &mut text);
        text
    }

    /// Adds the same to `out`.
    pub fn write(&self, time: Time, out: &mut String) {
        self.notation.write(self.stamp(time).unwrap_or(time.as_nanos().into()), out);
    }
}
