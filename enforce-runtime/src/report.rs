//! Everything that one call of a driver found.

use crate::failures::members;
use crate::violation::Subject;
use crate::{Cause, Datum, Failures, Logic, Requirement, Role, Time, Timeline, Violation, Wait, WaitStart};
use core::fmt;

/// The violations that one call found, or the reasons for a refusal. There is at least one.
pub struct Report<'e, L: Logic> {
    findings: Findings<'e, L>,
}

impl<'e, L: Logic> Report<'e, L> {
    #[cfg(feature = "std")]
    pub(crate) fn extend(&mut self, later: Self) {
        self.findings.all.extend(later.findings.all);
    }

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
    // With more than this in one call, the last stands for the rest.
    #[cfg(not(feature = "alloc"))]
    all: [Option<Finding<'e, L>>; 4],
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
        let [earlier @ .., last] = &mut self.all;
        *earlier.iter_mut().find(|slot| slot.is_none()).unwrap_or(last) = Some(finding);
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
    /// For a deadline, its last instant.
    pub now: Time,
}

pub(crate) enum Occasion<'e, L: Logic> {
    Step(L::Event<'e>),
    Refusal(L::Event<'e>),
    Halted(L::Event<'e>),
    Deadline(Wait),
    End,
}

impl<'e, L: Logic> Finding<'e, L> {
    /// One violation for each requirement, however many of its parts failed.
    fn violations(&self) -> impl Iterator<Item = Violation<'_>> {
        let mut seen = 0u128;
        members(self.failures.parts)
            .filter(move |&part| {
                let requirement = 1 << self.logic.requirement(part).index;
                let is_new = seen & requirement == 0;
                seen |= requirement;
                is_new
            })
            .map(|part| Violation::new(self, part))
    }

    /// Whether it is more than a full queue, which says nothing of the trace.
    pub(crate) fn is_violation(&self) -> bool {
        self.failures.parts != self.failures.full()
    }

    fn event(&self) -> Option<L::Event<'e>> {
        match self.occasion {
            Occasion::Step(event) | Occasion::Refusal(event) | Occasion::Halted(event) => Some(event),
            Occasion::Deadline(_) | Occasion::End => None,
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
            Occasion::Deadline(_) => Cause::Deadline,
            Occasion::End => Cause::Unfinished,
        }
    }

    fn refused(&self) -> bool {
        matches!(self.occasion, Occasion::Refusal(_) | Occasion::Halted(_))
    }

    fn time(&self) -> Option<Time> {
        L::Timeline::TIMED.then_some(self.now)
    }

    fn wait(&self) -> Option<WaitStart<'_>> {
        let Occasion::Deadline(Wait { since, origin }) = self.occasion else { return None };
        let event = origin.step().map(|(event, _)| self.logic.event_info(event).name).filter(|name| !name.is_empty());
        Some(WaitStart { time: since, event, place: origin.step().map(|(_, place)| place) })
    }

    fn event(&self) -> Option<&str> {
        self.event().map(|event| self.logic.event(event).name).filter(|name| !name.is_empty())
    }

    fn show(&self, visit: &mut dyn FnMut(Role, &str, Datum<'_>)) {
        if let Some(key) = &self.key {
            self.logic.show_key(key, visit);
        }
        if let Some(event) = self.event() {
            self.logic.show_event(event, visit);
        }
        self.logic.show_state(&self.state, self.now, visit);
    }

    fn write_allowed(&self, part: usize, out: &mut dyn fmt::Write) -> fmt::Result {
        match self.cause(part) {
            Cause::Halted | Cause::Deadline | Cause::Capacity => Ok(()),
            _ => self.logic.write_allowed(&self.state, part, out),
        }
    }
}
