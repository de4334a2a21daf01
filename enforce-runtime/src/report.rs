//! Everything that one call of a driver found.

use crate::failures::members;
use crate::violation::Subject;
use crate::{Cause, Datum, Failures, Logic, Requirement, Role, Time, Timeline, Violation};
use core::fmt;

/// The violations that one call found, or the reasons for a refusal. There is at least one.
pub struct Report<'e, L: Logic> {
    findings: Findings<'e, L>,
}

impl<'e, L: Logic> Report<'e, L> {
    /// Each violation: missed deadlines first, then by key and by requirement.
    pub fn iter(&self) -> impl Iterator<Item = Violation<'_>> {
        self.findings.iter().flat_map(Finding::violations)
    }
}

impl<L: Logic> fmt::Display for Report<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::violation::write_all(self.iter(), f)
    }
}

impl<L: Logic> fmt::Debug for Report<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<L: Logic> core::error::Error for Report<'_, L> {}

/// Where a store puts what it finds.
pub struct Findings<'e, L: Logic> {
    #[cfg(feature = "alloc")]
    all: alloc::vec::Vec<Finding<'e, L>>,
    // One instance finds at most two things in a call: what time revealed, and what the step or the end did.
    #[cfg(not(feature = "alloc"))]
    all: [Option<Finding<'e, L>>; 2],
}

impl<'e, L: Logic> Findings<'e, L> {
    /// Runs `search` and reports what it finds.
    #[inline]
    pub(crate) fn gather<R>(search: impl FnOnce(&mut Self) -> R) -> (R, Result<(), Report<'e, L>>) {
        let mut findings = Findings { all: Default::default() };
        let result = search(&mut findings);
        let nothing = findings.iter().next().is_none();
        (result, if nothing { Ok(()) } else { Err(Report { findings }) })
    }
}

#[cfg(feature = "alloc")]
impl<'e, L: Logic> Findings<'e, L> {
    pub(crate) fn push(&mut self, finding: Finding<'e, L>) {
        self.all.push(finding);
    }

    fn iter(&self) -> impl Iterator<Item = &Finding<'e, L>> {
        self.all.iter()
    }
}

#[cfg(not(feature = "alloc"))]
impl<'e, L: Logic> Findings<'e, L> {
    pub(crate) fn push(&mut self, finding: Finding<'e, L>) {
        *self.all.iter_mut().find(|slot| slot.is_none()).expect("at most two findings") = Some(finding);
    }

    fn iter(&self) -> impl Iterator<Item = &Finding<'e, L>> {
        self.all.iter().flatten()
    }
}

/// The parts of one instance that failed together.
pub(crate) struct Finding<'e, L: Logic> {
    pub logic: L,
    pub occasion: Occasion<'e, L>,
    pub failures: Failures,
    /// The instance as it was before.
    pub state: L::State,
    pub key: Option<L::Key>,
    pub now: Time,
}

pub(crate) enum Occasion<'e, L: Logic> {
    Step(L::Event<'e>),
    Refusal(L::Event<'e>),
    Halted(L::Event<'e>),
    Deadline,
    End,
}

impl<'e, L: Logic> Finding<'e, L> {
    /// One violation for each requirement, however many of its parts failed.
    fn violations(&self) -> impl Iterator<Item = Violation<'_>> {
        let mut last = None;
        members(self.failures.parts)
            .filter(move |&part| {
                let index = Some(self.logic.requirement(part).index);
                core::mem::replace(&mut last, index) != index
            })
            .map(|part| Violation::new(self, part))
    }

    fn event(&self) -> Option<L::Event<'e>> {
        match self.occasion {
            Occasion::Step(event) | Occasion::Refusal(event) | Occasion::Halted(event) => Some(event),
            Occasion::Deadline | Occasion::End => None,
        }
    }

    pub(crate) fn time_of(&self, part: usize) -> Time {
        match self.occasion {
            Occasion::Deadline => self.logic.deadline(&self.state, part).unwrap_or(self.now),
            _ => self.now,
        }
    }
}

impl<L: Logic> Subject for Finding<'_, L> {
    fn property(&self) -> &str {
        self.logic.name()
    }

    fn requirement(&self, part: usize) -> Requirement<'_> {
        self.logic.requirement(part)
    }

    fn cause(&self, part: usize) -> Cause {
        match self.occasion {
            Occasion::Step(_) | Occasion::Refusal(_) => self.failures.cause(part),
            Occasion::Halted(_) => Cause::Halted,
            Occasion::Deadline => Cause::Deadline,
            Occasion::End => Cause::Unfinished,
        }
    }

    fn refused(&self) -> bool {
        matches!(self.occasion, Occasion::Refusal(_) | Occasion::Halted(_))
    }

    fn time(&self, part: usize) -> Option<Time> {
        L::Timeline::TIMED.then(|| self.time_of(part))
    }

    fn event(&self) -> Option<&str> {
        self.event().map(|event| self.logic.event(event).name).filter(|name| !name.is_empty())
    }

    fn show(&self, part: usize, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        if let Some(key) = &self.key {
            self.logic.show_key(key, visit);
        }
        if let Some(event) = self.event() {
            self.logic.show_event(event, visit);
        }
        self.logic.show_state(&self.state, self.time_of(part), visit);
    }

    fn write_allowed(&self, part: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.occasion {
            Occasion::Halted(_) => Ok(()),
            _ => self.logic.write_allowed(&self.state, part, out),
        }
    }
}
