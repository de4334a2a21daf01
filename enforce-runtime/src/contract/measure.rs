//! The measures of `decreases`, and the memory of a recursive function's innermost call.

use core::fmt::{self, Debug};
use core::pin::Pin;

/// Any integer, in two's complement. Three plain words are copied in registers, where padding would go through memory.
#[derive(Clone, Copy)]
pub struct Rank {
    sign: i64,
    high: u64,
    low: u64,
}

impl Rank {
    const ABOVE_ALL: Rank = Rank { sign: 1, high: 0, low: 0 };

    /// The rank of `value`.
    #[inline]
    pub const fn signed(value: i128) -> Rank {
        Rank { sign: (value >> 127) as i64, high: (value >> 64) as u64, low: value as u64 }
    }

    #[inline]
    const fn bits(&self) -> u128 {
        (self.high as u128) << 64 | self.low as u128
    }
}

/// What can be a measure.
#[diagnostic::on_unimplemented(message = "a measure is an integer, but this is a `{Self}`")]
pub trait Ranked {
    /// Its value.
    fn rank(self) -> Rank;
}

macro_rules! ranked {
    ($($ty:ty)* => |$value:ident| $rank:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl Ranked for $ty {
            #[inline]
            fn rank(self) -> Rank {
                let $value = self;
                $rank
            }
        }
    )*};
}

ranked!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize => |value| Rank::signed(value as i128));
ranked!(i128 => |value| Rank::signed(value));
ranked!(u128 => |value| Rank { sign: 0, ..Rank::signed(value as i128) });

/// Ranks in lexicographic order, or none yet.
#[derive(Clone, Copy)]
pub struct Measure<const N: usize>([Rank; N]);

impl<const N: usize> Measure<N> {
    /// Before the first round or call.
    pub const NONE: Self = Measure([Rank::ABOVE_ALL; N]);

    /// The measure of one round or call.
    #[inline]
    pub const fn new(ranks: [Rank; N]) -> Self {
        Measure(ranks)
    }

    /// Whether no rank is negative, and it is less than `last`, if there is one.
    #[inline]
    pub const fn is_below(&self, last: &Self) -> bool {
        let (mut place, mut is_less) = (N, false);
        while place > 0 {
            place -= 1;
            let (now, last) = (&self.0[place], &last.0[place]);
            if now.sign != 0 {
                return now.sign > 0;
            } else if last.sign != 0 {
                is_less = last.sign > 0;
            } else if now.bits() != last.bits() {
                is_less = now.bits() < last.bits();
            }
        }
        is_less
    }
}

impl<const N: usize> Debug for Measure<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, rank) in self.0.iter().filter(|rank| rank.sign <= 0).enumerate() {
            let opening = if place > 0 {
                ", "
            } else if N > 1 {
                "("
            } else {
                ""
            };
            let closing = if place > 0 && place + 1 == N { ")" } else { "" };
            let (sign, size) = if rank.sign < 0 { ("-", rank.bits().wrapping_neg()) } else { ("", rank.bits()) };
            write!(f, "{opening}{sign}{size}{closing}")?;
        }
        Ok(())
    }
}

/// Where a function keeps the measure of this thread's innermost call. Without `std` there is no such place.
#[derive(Clone, Copy)]
pub struct Recursion<const N: usize>(
    #[cfg(feature = "std")] pub &'static std::thread::LocalKey<core::cell::Cell<Measure<N>>>,
);

/// The [`Recursion`] of the function that this stands in.
#[cfg(feature = "std")]
#[doc(hidden)]
#[macro_export]
macro_rules! recursion {
    ($count:literal) => {{
        $crate::std::thread_local! {
            static INNERMOST: ::core::cell::Cell<$crate::contract::Measure<$count>> =
                const { ::core::cell::Cell::new($crate::contract::Measure::NONE) };
        }
        $crate::contract::Recursion(&INNERMOST)
    }};
}

/// The [`Recursion`] of the function that this stands in.
#[cfg(not(feature = "std"))]
#[doc(hidden)]
#[macro_export]
macro_rules! recursion {
    ($count:literal) => {
        $crate::contract::Recursion::<$count>()
    };
}

impl<const N: usize> Recursion<N> {
    /// Checks a call's measure against that of the call around it.
    #[inline]
    #[track_caller]
    pub fn descend(self, measure: Measure<N>, description: &str) -> Descent<N> {
        #[cfg(feature = "std")]
        let outer = self.0.get();
        #[cfg(not(feature = "std"))]
        let outer = Measure::NONE;
        if !measure.is_below(&outer) {
            super::fail(description, (measure, outer));
        }
        Descent { recursion: self, measure }
    }

    #[inline]
    fn replace(self, _measure: Measure<N>) -> Measure<N> {
        #[cfg(feature = "std")]
        return self.0.replace(_measure);
        #[cfg(not(feature = "std"))]
        Measure::NONE
    }
}

/// One call of a recursive function.
#[derive(Clone, Copy)]
pub struct Descent<const N: usize> {
    recursion: Recursion<N>,
    measure: Measure<N>,
}

impl<const N: usize> Descent<N> {
    /// Makes it the innermost call until the result is dropped.
    #[inline]
    pub fn enter(self) -> impl Sized {
        struct Outer<const N: usize>(Descent<N>);
        impl<const N: usize> Drop for Outer<N> {
            #[inline]
            fn drop(&mut self) {
                self.0.recursion.replace(self.0.measure);
            }
        }
        Outer(Descent { measure: self.recursion.replace(self.measure), ..self })
    }

    /// Makes it the innermost call whenever `body` runs, since other tasks use the thread in between.
    pub fn over<B: Future>(self, mut body: Pin<&mut B>) -> impl Future<Output = B::Output> {
        core::future::poll_fn(move |context| {
            let _outer = self.enter();
            body.as_mut().poll(context)
        })
    }
}
