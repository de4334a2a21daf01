//! Ends the trace of many bindings without holding a report of each, which would take several times their own memory.

use super::{Findings, KeyedLogic, Store, instance};
use crate::{Report, Standing, Time};
use alloc::vec::Vec;

/// Gives `report` what `stores` leave pending, in the order of one store that had all their bindings. A binding's
/// `rank` is no greater than that of a later one.
pub fn finish_in_pieces<'s, 'e, L: KeyedLogic + 's, E>(
    logic: &'s L,
    stores: impl Iterator<Item = &'s L::Store> + Clone,
    rank: impl Fn(&L::Key) -> u128,
    report: impl FnMut(Report<'e, L>) -> Result<(), E>,
) -> Result<(), E> {
    let (mut pending, mut domain, mut is_flat, mut now) = (Vec::new(), None, true, Time::ZERO);
    for store in stores.clone() {
        let time = store.bindings(logic, &mut |binding, keys, state| {
            if instance::lacking(logic, state, Time::ZERO, Standing::ACCEPTING | Standing::FRESH) != 0 {
                is_flat &= *domain.get_or_insert(keys) == keys;
                pending.push((rank(binding), binding, state));
            }
        });
        is_flat &= time.is_some();
        now = time.map_or(now, |time| time.max(now));
    }
    // Where bindings differ in their keys, a smaller one can hide a larger, so they are judged together.
    let Some(keys) = domain.filter(|_| is_flat) else {
        let whole = stores.filter_map(|store| Findings::gather(|found| store.finish(logic, found)).1.err());
        return whole.reduce(Report::merge).map_or(Ok(()), report);
    };
    pending.sort_unstable_by_key(|&(rank, binding, _)| (rank, binding));
    let findings = pending
        .into_iter()
        .filter_map(|(_, binding, state)| Some(instance::unfinished(logic, state, now)?.of((binding.clone(), keys))));
    findings.filter_map(|finding| Findings::gather(|found| found.push(finding)).1.err()).try_for_each(report)
}
