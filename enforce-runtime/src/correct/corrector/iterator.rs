//! A corrector around an iterator of timed items.

use super::{Correctable, Corrector, Output};
use crate::Time;

impl<L: Correctable, T> Corrector<L, T> {
    /// Corrects items that come with their times, lazily. When they end, it [finishes](Self::finish).
    pub fn correct(
        self,
        items: impl IntoIterator<Item = (Time, T)>,
        mut event_of: impl for<'a> FnMut(&'a T) -> L::Event<'a>,
    ) -> impl Iterator<Item = Output<L::Key, T>> {
        let (mut items, mut running, mut rest) = (items.into_iter(), Some(self), None);
        core::iter::from_fn(move || {
            while let Some(corrector) = &mut running {
                if let Some(output) = corrector.poll(Time::ZERO) {
                    return Some(output);
                }
                match items.next() {
                    Some((now, item)) => corrector.push_item(item, now, &mut event_of),
                    None => rest = running.take().map(Corrector::finish),
                }
            }
            rest.as_mut()?.next()
        })
    }
}
