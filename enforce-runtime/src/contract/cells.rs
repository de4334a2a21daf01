//! Frames on a `RefCell`, whose own `clone` and `==` would panic while it is lent out, and which an `Rc` would not copy.

use super::probe::{First, probe};
use super::{Comparable, Saved};
use core::cell::RefCell;
use core::marker::PhantomData;
use core::ops::Deref;

/// One more rung above those of [`probe`].
pub struct Watched<'a, T: ?Sized>(First<'a, T>);

/// Wraps a place that a frame does not list.
#[inline(always)]
pub fn watch<T: ?Sized>(place: &T) -> Watched<'_, T> {
    Watched(probe(place))
}

impl<'a, T: ?Sized> Deref for Watched<'a, T> {
    type Target = First<'a, T>;

    #[inline(always)]
    fn deref(&self) -> &First<'a, T> {
        &self.0
    }
}

pub trait HasCell {
    type Inside: Comparable;

    fn cell(&self) -> &RefCell<Self::Inside>;
}

impl<T: Comparable> HasCell for RefCell<T> {
    type Inside = T;

    fn cell(&self) -> &RefCell<T> {
        self
    }
}

#[cfg(feature = "alloc")]
impl<T: Comparable> HasCell for alloc::rc::Rc<RefCell<T>> {
    type Inside = T;

    fn cell(&self) -> &RefCell<T> {
        self
    }
}

impl<T: HasCell> Watched<'_, T> {
    pub fn saved(&self) -> SavedCell<T> {
        SavedCell(self.0.0.0.0.cell().try_borrow().ok().map(|inside| Saved::new(&*inside)), PhantomData)
    }

    pub fn saved_if_shared(&self) -> SavedCell<T> {
        self.saved()
    }
}

/// What a cell held at entry, unless it was lent out.
pub struct SavedCell<T: HasCell>(Option<Saved<T::Inside>>, PhantomData<fn(&T)>);

impl<T: HasCell> SavedCell<T> {
    /// The copy, if the cell can be read and differs from it. No place inside a cell can be listed.
    pub fn change(&mut self, now: &T, _: impl FnOnce(&mut T, &T)) -> Option<&T::Inside> {
        self.0.as_mut()?.change(&*now.cell().try_borrow().ok()?, |_, _| {})
    }
}
