//! The plot's horizontal axis: time, or the number of the row where time stands still.

use super::{Mark, Point};
use crate::trace::Timeline;
use enforce_runtime::Time;

const SECOND: u64 = 1_000_000_000;
/// The steps between ticks, in seconds, where powers of ten do not suit a clock.
const CLOCK_STEPS: [u64; 13] = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200];

/// Places points from 0 to 1.
pub struct Axis<'a> {
    /// With none, it counts rows.
    timeline: Option<&'a Timeline>,
    first: u64,
    last: u64,
}

impl<'a> Axis<'a> {
    /// The axis that just holds `marks`.
    pub fn of(marks: &[Mark], timeline: &'a Timeline) -> Axis<'a> {
        let points = || marks.iter().flat_map(|mark| [mark.came, mark.left]);
        let time_moves = points().any(|point| point.time != marks[0].came.time);
        let axis = Axis { timeline: time_moves.then_some(timeline), first: 0, last: 0 };
        let values = || points().map(|point| axis.value(point));
        Axis { first: values().min().unwrap_or(0), last: values().max().unwrap_or(0), ..axis }
    }

    pub fn place(&self, point: Point) -> f64 {
        self.share(self.value(point))
    }

    /// Round values with their places, as many as fit in the width of so many `characters`.
    pub fn ticks(&self, characters: usize) -> Vec<(f64, String)> {
        let decimal =
            |powers: std::ops::Range<u32>| powers.flat_map(|power| [1, 2, 5].map(|one| one * 10u64.pow(power)));
        let days = decimal(0..5).map(|days| days * 86_400);
        let steps = decimal(0..10).chain(CLOCK_STEPS.into_iter().chain(days).map(|seconds| seconds * SECOND));
        let at_step = |step: u64| {
            let values = (self.first.div_ceil(step)..=self.last / step).map(|number| number * step);
            values.map(|value| (self.share(value), self.label(value))).collect::<Vec<_>>()
        };
        let fit =
            |ticks: &Vec<(f64, String)>| ticks.iter().all(|(_, label)| (label.len() + 4) * ticks.len() <= characters);
        steps
            .filter(|step| (self.last - self.first) / step < characters as u64)
            .map(at_step)
            .find(fit)
            .unwrap_or_default()
    }

    fn value(&self, point: Point) -> u64 {
        if self.timeline.is_some() { point.time.as_nanos() } else { point.row }
    }

    fn share(&self, value: u64) -> f64 {
        (value - self.first) as f64 / (self.last - self.first).max(1) as f64
    }

    fn label(&self, value: u64) -> String {
        self.timeline.map_or_else(|| format!("row {value}"), |timeline| timeline.show(Time::from_nanos(value)))
    }
}
