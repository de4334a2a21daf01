//! Does the best that a type allows, and demands no bound of it.
//!
//! A method call takes the first method whose bounds hold as it follows `Deref`. So each method here has up to three
//! rungs, the best on [`First`] and one without bounds on [`Last`].

use super::{Comparable, Saved, Unsaved};
use core::fmt::{self, Debug};
use core::marker::PhantomData;
use core::ops::Deref;

pub struct First<'a, T: ?Sized>(pub(super) Second<'a, T>);
pub struct Second<'a, T: ?Sized>(pub(super) Last<'a, T>);
pub struct Last<'a, T: ?Sized>(pub(super) &'a T);

/// Wraps a value for one of the methods below.
#[inline(always)]
pub fn probe<T: ?Sized>(value: &T) -> First<'_, T> {
    First(Second(Last(value)))
}

impl<'a, T: ?Sized> Deref for First<'a, T> {
    type Target = Second<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Second<'a, T> {
        &self.0
    }
}

impl<'a, T: ?Sized> Deref for Second<'a, T> {
    type Target = Last<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &Last<'a, T> {
        &self.0
    }
}

/// A value that lives in registers. A report takes a copy, since its address would put it in memory on every call.
pub trait Scalar: Copy + Debug {}

macro_rules! scalars {
    ($($ty:ty)*) => { $(impl Scalar for $ty {})* };
}

scalars!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 bool char);
impl<T: Debug + ?Sized> Scalar for &T {}
impl<T: Scalar> Scalar for Option<T> {}

/// Stands for a value that is not `Debug`.
pub struct Hidden;

impl Debug for Hidden {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

impl<T: Scalar> First<'_, T> {
    #[inline(always)]
    pub fn shown(&self) -> T {
        *self.0.0.0
    }
}

impl<'a, T: Debug + ?Sized> Second<'a, T> {
    #[inline(always)]
    pub fn shown(&self) -> &'a T {
        self.0.0
    }
}

impl<T: Sync + ?Sized> First<'_, T> {
    /// Behind `&`, such a value either cannot change or may be changed by another thread.
    #[inline(always)]
    pub fn saved_if_shared(&self) -> Unsaved<T> {
        Unsaved::NEW
    }
}

impl<'a, T: Comparable + ?Sized> Second<'a, T> {
    #[inline]
    pub fn saved_if_shared(&self) -> Saved<T> {
        self.saved()
    }

    #[inline]
    pub fn saved(&self) -> Saved<T> {
        Saved::new(self.0.0)
    }

    /// What the body may do to a value that a frame does not list, for trial calls that never run.
    pub fn access(&self) -> &'a mut T {
        unreachable!()
    }
}

impl<T: Clone> First<'_, T> {
    pub fn copy_to(&self, target: &mut T) {
        target.clone_from(self.0.0.0);
    }
}

impl<T: Clone> Second<'_, [T]> {
    pub fn copy_to(&self, target: &mut [T]) {
        target.iter_mut().zip(self.0.0).for_each(|(target, item)| target.clone_from(item));
    }
}

/// A copy of a parameter that the body may move.
pub struct Copied<T>(T);

impl<T> Deref for Copied<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Debug> Debug for Copied<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: Clone> First<'_, T> {
    /// What stands for a parameter at the exit. One that cannot be copied stays borrowed, so rustc refuses its move.
    #[inline(always)]
    pub fn kept(&self) -> Copied<T> {
        Copied(self.0.0.0.clone())
    }
}

/// A value that may be an `Item`, or hold some.
pub struct Sought<'a, T: ?Sized, Item>(&'a T, PhantomData<Item>);

/// Wraps a value for `found`.
#[inline(always)]
pub fn seek<T: ?Sized, Item>(value: &T) -> Sought<'_, T, Item> {
    Sought(value, PhantomData)
}

impl<'a, T> First<'_, Sought<'a, T, T>> {
    #[inline(always)]
    pub fn found(&self) -> [&'a T; 1] {
        [self.0.0.0.0]
    }
}

impl<'a, T: ?Sized, Item: 'a> Second<'_, Sought<'a, T, Item>>
where
    &'a T: IntoIterator<Item = &'a Item>,
{
    #[inline(always)]
    pub fn found(&self) -> <&'a T as IntoIterator>::IntoIter {
        self.0.0.0.into_iter()
    }
}

impl<'a, T: ?Sized, Item> Last<'_, Sought<'a, T, Item>> {
    #[inline(always)]
    pub fn found(&self) -> [&'a Item; 0] {
        []
    }
}

impl<'a, T: ?Sized> Last<'a, T> {
    #[inline(always)]
    pub fn kept(&self) -> &'a T {
        self.0
    }

    #[inline(always)]
    pub fn shown(&self) -> Hidden {
        Hidden
    }

    #[inline(always)]
    pub fn saved_if_shared(&self) -> Unsaved<T> {
        Unsaved::NEW
    }

    #[inline(always)]
    pub fn saved(&self) -> Unsaved<T> {
        Unsaved::NEW
    }

    pub fn access(&self) -> &'a T {
        self.0
    }

    pub fn copy_to(&self, _: &mut T) {}
}
