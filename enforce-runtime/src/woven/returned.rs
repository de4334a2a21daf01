//! Reads what a function returned: which outcome it is, and which value a constructor made.

/// A result with the outcomes `ok` and `err`.
#[diagnostic::on_unimplemented(
    message = "`ok` and `err` are outcomes of a `Result`, but this function returns `{Self}`",
    note = "the outcome `done` is any return"
)]
pub trait Fallible {
    /// Whether the outcome is `ok`.
    fn succeeded(&self) -> bool;
}

impl<T, E> Fallible for Result<T, E> {
    #[inline(always)]
    fn succeeded(&self) -> bool {
        self.is_ok()
    }
}

/// What a constructor of `T` returns.
#[diagnostic::on_unimplemented(
    message = "this function has no `self`, and `{Self}` is not a new value that could hold the monitor",
    note = "an event without `self` returns `Self`, `Option<Self>` or `Result<Self, _>`"
)]
pub trait Constructed<T> {
    /// The new value, if there is one.
    fn made(&self) -> Option<&T>;
}

#[diagnostic::do_not_recommend]
impl<T> Constructed<T> for T {
    fn made(&self) -> Option<&T> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> Constructed<T> for Option<T> {
    fn made(&self) -> Option<&T> {
        self.as_ref()
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Constructed<T> for Result<T, E> {
    fn made(&self) -> Option<&T> {
        self.as_ref().ok()
    }
}
