//! How a refused call returns.
//!
//! `#[event]` cannot see the property that it feeds, so whether a call can be refused is a type, and rustc checks
//! that the function has a way to say so.

use core::fmt;
use core::marker::PhantomData;

/// The error of a call that an enforcer refused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Refused;

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the call was refused because it would violate a property")
    }
}

impl core::error::Error for Refused {}

#[cfg(feature = "std")]
impl From<Refused> for std::io::Error {
    fn from(refused: Refused) -> Self {
        std::io::Error::new(std::io::ErrorKind::PermissionDenied, refused)
    }
}

#[cfg(feature = "alloc")]
impl From<Refused> for alloc::string::String {
    fn from(refused: Refused) -> Self {
        alloc::string::ToString::to_string(&refused)
    }
}

/// The refusal of an event that is never refused. Unlike an empty type, it makes no code look unreachable.
#[derive(Clone, Copy, Debug)]
pub struct Never(());

/// [`Refused`] or [`Never`].
pub trait Refusal: Copy {
    /// The refusal, if there can be one.
    const VALUE: Option<Self>;
    /// The refusal of a call that has this event and another.
    type Or<R: Refusal>: Refusal;
}

impl Refusal for Refused {
    const VALUE: Option<Self> = Some(Refused);
    type Or<R: Refusal> = Refused;
}

impl Refusal for Never {
    const VALUE: Option<Self> = None;
    type Or<R: Refusal> = R;
}

/// Says of an event of `P` whether it can be refused.
#[derive(Clone, Copy)]
pub struct Tag<P, R>(PhantomData<(P, R)>);

impl<P, R: Refusal> Tag<P, R> {
    /// The tag.
    pub const NEW: Self = Tag(PhantomData);

    /// The tag of a call that has both events.
    #[inline(always)]
    pub fn or<S: Refusal>(self, _: Tag<P, S>) -> Tag<P, R::Or<S>> {
        Tag::NEW
    }
}

/// Turns a refusal into what a function returns.
#[diagnostic::on_unimplemented(
    message = "an enforcer can refuse this call, but `{T}` cannot say so",
    label = "this call can be refused",
    note = "return a `Result` whose error is `From<enforce::Refused>`, or give a fallback value with `otherwise`",
    note = "if the call must never be refused, declare its event `uncontrollable`"
)]
pub trait Fallback<T> {
    /// The value to return.
    fn fallback(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Refused>> Fallback<Result<T, E>> for Refused {
    fn fallback(self) -> Result<T, E> {
        Err(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T> Fallback<T> for Never {
    fn fallback(self) -> T {
        unreachable!("no `Never` is ever made")
    }
}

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
