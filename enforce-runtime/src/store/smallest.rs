//! Of the bindings that fail together, reports those smallest by inclusion, in an order that no hash decides.

use super::{Findings, KeyedLogic, instance};
use crate::report::Finding;
use alloc::vec::Vec;

pub fn report_smallest<'e, L: KeyedLogic>(logic: &L, mut all: Vec<Finding<'e, L>>, found: &mut Findings<'e, L>) {
    all.sort_by(|one, other| (one.now, &one.key).cmp(&(other.now, &other.key)));
    let mut by_empty_binding = (None, 0);
    for mut finding in all {
        let hidden = if by_empty_binding.0 == Some(finding.now) { by_empty_binding.1 } else { 0 };
        match finding.key {
            None => {
                by_empty_binding =
                    (Some(finding.now), hidden | instance::whole_requirements(logic, finding.failures.parts))
            }
            Some(_) => finding.failures.parts &= !hidden,
        }
        if !finding.failures.is_empty() {
            found.push(finding);
        }
    }
}
