//! The keys of one interpreted instance. A binding of one number or short text is three words, and allocates nothing.

use super::scalar::Scalar;
use crate::plan::Value;
use enforce_runtime::Datum;
use std::cmp::Ordering;

/// The values of a property's keys.
#[derive(Clone, Debug)]
pub struct Binding(Slots);

/// One for each key. Once an object has ended, there follows for each key the number of its grave, if it has one.
#[derive(Clone, Debug)]
enum Slots {
    One(Scalar),
    Many(Box<[Scalar]>),
}

/// A key that is not bound, or a grave that there is not.
const NONE: Scalar = Scalar::Bool(false);

const _: () = assert!(size_of::<Binding>() <= 24);

impl Binding {
    /// The value of a key.
    pub fn value(&self, key: usize) -> Value {
        self.datum(key).into()
    }

    /// The same, borrowed.
    pub fn datum(&self, key: usize) -> Datum<'_> {
        self.slots()[key].datum()
    }

    /// A number that is no greater than that of any later binding, so that a sort seldom has to look at them.
    pub fn rank(&self) -> u128 {
        self.slots().first().map_or(0, Scalar::rank)
    }

    #[inline]
    pub(super) fn unbound(keys: usize) -> Binding {
        Binding(if keys == 1 { Slots::One(NONE) } else { Slots::Many((0..keys).map(|_| NONE).collect()) })
    }

    #[inline]
    pub(super) fn bind(&mut self, key: usize, value: Datum<'_>) {
        match &mut self.0 {
            Slots::One(only) => *only = value.into(),
            Slots::Many(all) => all[key] = value.into(),
        }
    }

    pub(super) fn bury(&mut self, key: usize, keys: usize, grave: u64) {
        let mut all = self.slots().to_vec();
        all.resize(2 * keys, NONE);
        all[keys + key] = Datum::Int(grave.into()).into();
        self.0 = Slots::Many(all.into());
    }

    /// What a store finds it by: the grave of this one of its `keys`, or else its value.
    #[inline(always)]
    pub(super) fn identity(&self, key: usize, keys: usize) -> Datum<'_> {
        match &self.0 {
            Slots::One(only) => only.datum(),
            Slots::Many(all) => {
                all.get(keys + key).filter(|it| matches!(it, Scalar::Int(_))).unwrap_or(&all[key]).datum()
            }
        }
    }

    #[inline]
    fn slots(&self) -> &[Scalar] {
        match &self.0 {
            Slots::One(only) => std::slice::from_ref(only),
            Slots::Many(all) => all,
        }
    }
}

impl Ord for Binding {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.slots().cmp(other.slots())
    }
}

impl PartialOrd for Binding {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Binding {
    fn eq(&self, other: &Self) -> bool {
        self.slots() == other.slots()
    }
}

impl Eq for Binding {}
