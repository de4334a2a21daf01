//! `enforce monitor`, a stretch of rows at a time and on several threads. A property whose events all bind one key is
//! split by its values into *shards*. What the monitors report is put back in the order of the rows.

use super::job::Job;
use super::lives::Lives;
use super::reporter::{Reporter, counts, crowded};
use super::subject::{Checked, Logic, Subject};
use crate::error::Result;
use crate::memory;
use crate::trace::{Consumer, Meaning, Moment, Stretch};
use enforce_runtime::{Checker, Report, Time};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::io::Write;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Fewer steps than this do not pay for starting threads.
const LEAST_STEPS: usize = 1024;
/// How many slow stretches in a row show that it is the monitors, and not the machine.
const PROOF: u32 = 3;
/// How many reports may wait to be put in order.
const MOST_FOUND: usize = 1 << 12;

/// The monitors of every property.
pub struct Shards<'p, W> {
    properties: Vec<Property<'p>>,
    pace: Pace,
    pub reporter: Reporter<'p, W>,
}

struct Property<'p> {
    subject: &'p Subject<'p>,
    /// The place among a row's values of the key that it is split by.
    key: Option<usize>,
    lives: Option<Lives>,
    /// For each shard, its monitor and the positions of its rows in the stretch at hand.
    checkers: Vec<Checker<Logic<'p>>>,
    rows: Vec<Vec<u32>>,
}

/// Decides when threads are used.
struct Pace {
    threads: usize,
    /// The time for a row past which they are. Below it, they would only take cores from the reader.
    worthwhile: Duration,
    slow_stretches: u32,
}

impl<'p, W: Write> Shards<'p, W> {
    /// Starts each property at time 0. If the `threads` are not given, they are the cores, once that is faster.
    pub fn new(reporter: Reporter<'p, W>, threads: Option<usize>) -> Self {
        let count =
            threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, |cores| cores.get().min(16)));
        let keyed = reporter.subjects.iter().filter(|subject| subject.plan.has_keys()).count();
        let property = |subject: &'p Subject<'p>| {
            // A stated capacity is for all the bindings together. Many properties keep the threads busy as they are.
            let is_split = count > 1 && keyed < 4 * count && subject.plan.stated_instances().is_none();
            let key = subject.plan.slicing.common_key.filter(|_| is_split);
            let key = key.map(|key| subject.inputs.start + subject.plan.slicing.keys[key]);
            let shards = if key.is_some() { count } else { 1 };
            let checkers = (0..shards).map(|_| subject.checker()).collect();
            Property { subject, key, lives: Lives::of(subject), checkers, rows: vec![Vec::new(); shards] }
        };
        let worthwhile = Duration::from_nanos(if count == 2 { 150 } else { 50 });
        let pace = Pace { threads: count, worthwhile, slow_stretches: if threads.is_some() { PROOF } else { 0 } };
        Shards { properties: reporter.subjects.iter().map(property).collect(), pace, reporter }
    }

    /// Gives each row to the shards that it concerns.
    fn deal(&mut self, stretch: Stretch<'_>) {
        self.properties.iter_mut().flat_map(|property| &mut property.rows).for_each(Vec::clear);
        for ((row, _), position) in stretch.iter().zip(0..) {
            for &number in &row.kind.concerned {
                let Property { subject, key, lives, rows, .. } = &mut self.properties[number];
                if let Some(lives) = lives {
                    lives.number(subject, row, position as usize);
                }
                match *key {
                    None => rows[0].push(position),
                    Some(key) if row.kind.meanings[number] != Meaning::Drop => {
                        let share = u64::from(FxBuildHasher.hash_one(&row.values[key]) as u32) * rows.len() as u64;
                        rows[(share >> 32) as usize].push(position);
                    }
                    Some(_) => rows.iter_mut().for_each(|rows| rows.push(position)),
                }
            }
        }
    }

    fn judge(&mut self, stretch: Stretch<'_>) -> Result<()> {
        let mut jobs = Vec::new();
        for Property { subject, lives, checkers, rows, .. } in &mut self.properties {
            let may_be_swamped = memory::may_swamp(subject.plan, counts(checkers));
            for (checker, rows) in checkers.iter_mut().zip(rows) {
                jobs.push(Job {
                    subject,
                    lives: lives.as_ref(),
                    checker,
                    rows,
                    may_be_swamped,
                    next: 0,
                    found: Vec::new(),
                });
            }
        }
        let (most, mut found) = ((MOST_FOUND / jobs.len()).max(64), Vec::new());
        loop {
            self.pace.run(&mut jobs, stretch, most);
            // A job that has stopped early may yet find something that comes before the others' later reports.
            let certain = jobs.iter().filter_map(|job| Some(job.found.get(most - 1)?.0)).min();
            for job in &mut jobs {
                let ready = job.found.partition_point(|&(when, _)| certain.is_none_or(|certain| when <= certain));
                found.extend(job.found.drain(..ready));
            }
            found.sort_by_key(|&(when, _)| when);
            let mut found = found.drain(..).peekable();
            while let Some((when, first)) = found.next() {
                let rest = std::iter::from_fn(|| Some(found.next_if(|&(other, _)| other == when)?.1));
                let report = rest.fold(first, Report::merge);
                self.reporter.report(when.property, Err(report), stretch.at(when.position).1)?;
            }
            if certain.is_none() {
                return Ok(());
            }
        }
    }

    /// A limit on instances is for all the shards together. The margin pays for the search for idle ones.
    fn keep_to_limits(&mut self, latest: Moment<'_>) -> Result<()> {
        for Property { subject, checkers, lives, .. } in &mut self.properties {
            lives.iter().try_for_each(|lives| lives.keep_to_limit(subject, latest.place.line))?;
            let most = subject.plan.slicing.most_instances as u64;
            if checkers.len() > 1 && counts(checkers).live > most + most / 128 {
                checkers.iter_mut().for_each(|one| _ = one.collect());
                if counts(checkers).live > most {
                    return Err(crowded(subject.plan).at_line(latest.place.line));
                }
            }
        }
        Ok(())
    }

    /// Ends the trace and reports what is pending.
    pub fn finish(&mut self, moment: Moment<'_>) -> Result<()> {
        for Property { subject, checkers, .. } in &mut self.properties {
            self.reporter.conclude(subject.number, checkers, moment)?;
        }
        self.flush()
    }
}

impl<W: Write> Consumer for Shards<'_, W> {
    fn rows(&mut self, stretch: Stretch<'_>) -> Result<()> {
        self.deal(stretch);
        self.judge(stretch)?;
        self.keep_to_limits(stretch.at(stretch.times.len() - 1).1)
    }

    fn deadline(&self) -> Option<Time> {
        self.properties.iter().flat_map(|property| &property.checkers).filter_map(Checker::deadline).min()
    }

    fn wait(&mut self, moment: Moment<'_>) -> Result<()> {
        self.properties.iter_mut().try_for_each(|Property { subject, checkers, .. }| {
            let missed = checkers.iter_mut().filter_map(|checker| checker.poll(moment.time).err());
            let result: Checked<'_, '_> = missed.reduce(Report::merge).map_or(Ok(()), Err);
            self.reporter.report(subject.number, result, moment)
        })
    }

    fn flush(&mut self) -> Result<()> {
        self.reporter.printer.flush()
    }
}

impl Pace {
    /// Runs each job until it ends or holds `most` reports.
    fn run<'e>(&mut self, jobs: &mut [Job<'_, 'e, '_>], stretch: Stretch<'e>, most: usize) {
        let (began, threads) = (Instant::now(), self.threads.min(jobs.len()));
        let is_long = jobs.iter().map(|job| job.rows.len()).sum::<usize>() >= LEAST_STEPS;
        let waiting = Mutex::new(jobs.iter_mut());
        let next = || waiting.lock().expect("a monitor does not panic").next();
        let work = || std::iter::from_fn(next).for_each(|job| job.run(stretch, most));
        if is_long && self.slow_stretches >= PROOF {
            return std::thread::scope(|scope| {
                // If the system has no thread to give, this one does the work.
                (1..threads).for_each(|_| _ = std::thread::Builder::new().spawn_scoped(scope, work));
                work();
            });
        }
        work();
        if is_long {
            let is_slow = began.elapsed() > self.worthwhile * stretch.times.len() as u32;
            self.slow_stretches = if is_slow { self.slow_stretches + 1 } else { 0 };
        }
    }
}
