//! Shares the work on a file among threads, since nearly all its time is z3's.
//!
//! syn's trees cannot leave their thread, so each reads the file and walks the same list of jobs. Each job has a z3 of
//! its own, so its answers depend on neither the number of threads nor the other jobs.

use super::Error;
use super::source::Source;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MOST_THREADS: usize = 8;

/// One thread's walk through the jobs.
pub struct Jobs<'a, T> {
    /// How many have been begun, by any thread.
    begun: &'a AtomicUsize,
    seen: usize,
    done: Vec<(usize, T)>,
}

impl<T> Jobs<'_, T> {
    /// Does the next job, unless another thread has taken it.
    pub fn offer(&mut self, job: impl FnOnce() -> Result<T, Error>) -> Result<(), Error> {
        self.seen += 1;
        if self.begun.fetch_max(self.seen, Ordering::Relaxed) < self.seen {
            self.done.push((self.seen, job()?));
        }
        Ok(())
    }
}

/// The results of the jobs that `list` offers, in that order.
pub fn share<T: Send>(
    text: &str,
    list: impl Fn(&Source, &mut Jobs<'_, T>) -> Result<(), Error> + Sync,
) -> Result<Vec<T>, Error> {
    let begun = AtomicUsize::new(0);
    let work = |source: &Source| {
        let mut jobs = Jobs { begun: &begun, seen: 0, done: Vec::new() };
        list(source, &mut jobs).map(|()| jobs.done)
    };
    let threads = thread::available_parallelism()?.get().min(MOST_THREADS);
    let mut done: Vec<_> = with_source(text, threads, work)?.into_iter().flatten().collect();
    done.sort_unstable_by_key(|(number, _)| *number);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// What `work` gives on each of some threads. syn's trees are as deep as a chain of operators is long, so they need
/// large stacks.
pub fn with_source<T: Send>(
    text: &str,
    threads: usize,
    work: impl Fn(&Source) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let read = || work(&Source::read(text).map_err(|error| Error::Source(Box::new(error)))?);
    thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().stack_size(1 << 30).spawn_scoped(scope, read);
        let threads = (0..threads).map(spawn).collect::<Result<Vec<_>, _>>()?;
        threads.into_iter().map(|one| one.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}
