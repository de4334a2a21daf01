//! Tells how far a silent stream's time has come, from the wall clock.
//!
//! That is sound only if the stream is written as things happen: a replay may pause anywhere. So unless `--clock`
//! says so, a stream counts as live only while its rows bear the present date and time.

use super::options::Clock;
use super::stamp::{self, Notation, SECOND, Stamp};
use super::timeline::Timeline;
use jiff::{Timestamp, ZonedDateTime};
use std::time::{Duration, Instant};

/// How much longer than the row before it a row may take to arrive.
const GRACE: Stamp = SECOND / 10;
/// How far from the present a live row's time may be.
const FRESH: Stamp = 2 * SECOND;

/// The wall clock, set against a stream's stamps.
pub struct Wall {
    clock: Clock,
    started: Instant,
    /// The latest stamp, and when it arrived.
    anchor: Option<(Stamp, Instant)>,
    /// If stamps are whole seconds, one of 2 s may stand for 2.9 s.
    has_whole_seconds: bool,
    grace: Stamp,
    pub is_live: bool,
}

impl Wall {
    /// If rows are stamped on arrival and `is_punctual`, no time is allowed for one to be read.
    pub fn new(clock: Clock, is_stream: bool, is_punctual: bool) -> Wall {
        let (started, stamps_rows) = (Instant::now(), clock == Clock::Arrival);
        let clock = if is_stream || stamps_rows { clock } else { Clock::Rows };
        let (anchor, is_live) = (stamps_rows.then_some((0, started)), matches!(clock, Clock::Live | Clock::Arrival));
        let grace = if stamps_rows && is_punctual { 0 } else { GRACE };
        Wall { clock, started, anchor, has_whole_seconds: !stamps_rows, grace, is_live }
    }

    /// Whether rows are waited for, so that one which still comes late is worth a warning.
    pub fn has_grace(&self) -> bool {
        self.grace > 0
    }

    /// The stamp of rows that arrived then, if rows are stamped on arrival.
    pub fn stamp(&self, arrived: Instant) -> Option<Stamp> {
        (self.clock == Clock::Arrival).then(|| arrived.duration_since(self.started).as_nanos() as Stamp)
    }

    /// Notes when the rows up to the timeline's latest arrived.
    pub fn set(&mut self, timeline: &Timeline, arrived: Instant) {
        if matches!(self.clock, Clock::Auto | Clock::Live) {
            self.anchor = Some((timeline.latest(), arrived));
            self.has_whole_seconds &= timeline.latest() % SECOND == 0;
            self.is_live = self.clock == Clock::Live || is_present(timeline, arrived);
        }
    }

    /// How long until a live stream can send no more rows stamped `stamp` or earlier; nothing if only rows tell.
    pub fn until_past(&self, stamp: Stamp, timeline: &Timeline) -> Option<Duration> {
        let (anchor, arrived) = self.anchor?;
        let next = if self.has_whole_seconds { (stamp.div_euclid(SECOND) + 1) * SECOND } else { stamp + 1 };
        let wait = (next - anchor + timeline.slack + self.grace).clamp(0, u64::MAX.into());
        Some(Duration::from_nanos(wait as u64).saturating_sub(arrived.elapsed()))
    }
}

fn is_present(timeline: &Timeline, arrived: Instant) -> bool {
    let stamp_now = timeline.latest() + arrived.elapsed().as_nanos() as Stamp;
    let is_near = |present: Stamp| (present - stamp_now).abs() <= FRESH + timeline.slack;
    match timeline.notation {
        // Yesterday's log passes through the present time of day too.
        Notation::TimeOfDay => false,
        Notation::LocalDate if is_near(stamp::dated(ZonedDateTime::now().datetime(), None).1) => true,
        _ => is_near(Timestamp::now().as_nanosecond()),
    }
}
