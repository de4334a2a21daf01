//! Reads what a function returned: which outcome it is, and which value a constructor made.

/// A result with the outcomes `ok` and `err`.
#[diagnostic::on_unimplemented(
    message = "`ok` and `err` are outcomes of a `Result`, but this function returns `{Self}`",
    label = "needs a `Result`",
    note = "the outcome `done` is any return"
)]
pub trait Fallible {
    /// Whether the outcome is `ok`.
    fn succeeded(&self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible for Result<T, E> {
    #[inline(always)]
    fn succeeded(&self) -> bool {
        self.is_ok()
    }
}

/// What a constructor of `T` returns.
#[diagnostic::on_unimplemented(
    message = "this function has no `self`, and `{Self}` is not a new value that could hold the monitor",
    label = "neither a method nor a constructor",
    note = "an event without `self` returns `Self` or a `Box`, `Rc` or `Arc` of it, perhaps in an `Option` or a `Result`"
)]
pub trait Constructed<T> {
    /// The new value, if there is one.
    fn made(&self) -> Option<&T>;
}

macro_rules! constructed {
    ($($holder:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T> Constructed<T> for $holder {
            fn made(&self) -> Option<&T> {
                Some(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T> Constructed<T> for Option<$holder> {
            fn made(&self) -> Option<&T> {
                Constructed::<T>::made(self.as_ref()?)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, E> Constructed<T> for Result<$holder, E> {
            fn made(&self) -> Option<&T> {
                Constructed::<T>::made(self.as_ref().ok()?)
            }
        }
    )*};
}

constructed!(T);
#[cfg(feature = "alloc")]
constructed!(alloc::boxed::Box<T>, alloc::rc::Rc<T>);
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
constructed!(alloc::sync::Arc<T>);
