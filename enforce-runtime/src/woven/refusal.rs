//! How a refused call returns.
//!
//! `#[event]` cannot see the property that it feeds, so whether a call can be refused is a type, and rustc checks
//! that the function has a way to say so.

use super::Property;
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

/// A refusal, of a call for which one is `POSSIBLE`. Unlike an empty type, the other makes no code look unreachable.
#[derive(Clone, Copy, Debug)]
pub struct Refusal<const POSSIBLE: bool>(pub(super) ());

/// The property `P`. Woven code always names it as a type argument, so that a misspelt one gives one error.
pub type Named<P> = P;

/// Names the property `P`, and says whether it can refuse the call at hand.
pub struct Tag<P, const REFUSABLE: bool>(PhantomData<P>);

impl<P, const REFUSABLE: bool> Tag<P, REFUSABLE> {
    /// The tag.
    pub const NEW: Self = Tag(PhantomData);

    /// The refusal, if the share with this `number` is the `refuser` of the call.
    #[inline(always)]
    pub fn refusal(self, refuser: Option<usize>, number: usize) -> Result<(), Refusal<REFUSABLE>> {
        if REFUSABLE && refuser == Some(number) { Err(Refusal(())) } else { Ok(()) }
    }
}

/// Whether calls wait for `P`.
pub const fn is_gate<P: Property>() -> bool {
    P::IS_GATE
}

/// True, or else a compile error that says why `P` cannot be woven to a function.
#[track_caller]
pub const fn check_weavable<P: Property>() -> bool {
    if let Some(reason) = P::UNWEAVABLE {
        panic!("{}", reason);
    } else if P::IS_GATE && !cfg!(feature = "std") {
        panic!("`enforce delay` makes a call wait, which needs the `std` feature; without it, use `enforce suppress`");
    }
    true
}

/// Whether `P` can refuse a call for `event`. A gate does only if that is hopeless, or its wait `has_limit`.
pub const fn can_turn_away<P: Property>(event: &str, has_limit: bool) -> bool {
    is_listed(if P::IS_GATE && !has_limit { P::HOPELESS } else { P::REFUSABLE }, event)
}

/// Whether `P` can refuse `event`.
pub const fn is_refusable<P: Property>(event: &str) -> bool {
    is_listed(P::REFUSABLE, event)
}

const fn is_listed(mut rest: &[&str], event: &str) -> bool {
    const fn equal(one: &[u8], other: &[u8]) -> bool {
        let mut same = 0;
        while same < one.len() && same < other.len() && one[same] == other[same] {
            same += 1;
        }
        same == one.len() && same == other.len()
    }
    while let [first, others @ ..] = rest {
        if equal(first.as_bytes(), event.as_bytes()) {
            return true;
        }
        rest = others;
    }
    false
}

/// What a function returns for a refusal.
#[diagnostic::on_unimplemented(
    message = "an enforcer can refuse this call, but `{Self}` cannot say so",
    label = "this call can be refused",
    note = "return a `Result` whose error is `From<enforce::Refused>`, or give a fallback value with `otherwise`",
    note = "if the call must never be refused, declare its event `uncontrollable`"
)]
pub trait Fallback<const POSSIBLE: bool> {
    /// The value to return.
    fn fallback(refusal: Refusal<POSSIBLE>) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Refused>> Fallback<true> for Result<T, E> {
    fn fallback(_: Refusal<true>) -> Self {
        Err(Refused.into())
    }
}

#[diagnostic::do_not_recommend]
impl<T> Fallback<false> for T {
    fn fallback(_: Refusal<false>) -> T {
        unreachable!("this call is never refused")
    }
}
