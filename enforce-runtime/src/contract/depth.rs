//! Counts the clauses that this thread is inside, so that a clause can call a function whose contract calls it back.

#[cfg(not(feature = "std"))]
pub use sections::{depth, nested, place};
#[cfg(feature = "std")]
pub use threads::{Nested, depth, nested};

#[cfg(feature = "std")]
mod threads {
    use core::cell::Cell;

    std::thread_local!(static DEPTH: Cell<u8> = const { Cell::new(0) });

    /// How many clauses are being evaluated around this point.
    #[inline]
    pub fn depth() -> u8 {
        DEPTH.get()
    }

    /// Runs `work` one clause deeper.
    #[inline]
    pub fn nested<R>(work: impl FnOnce() -> R) -> R {
        let _nested = Nested::by(1);
        work()
    }

    /// Raises the depth until it is dropped.
    pub struct Nested(u8);

    impl Nested {
        /// Goes deeper by `levels`.
        #[inline]
        pub fn by(levels: u8) -> Nested {
            Nested(DEPTH.with(|depth| depth.replace(depth.get().wrapping_add(levels))))
        }
    }

    impl Drop for Nested {
        #[inline]
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }

    /// Evaluates a clause one level deeper. It uses no closure, which would hide the caller's location.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! nested {
        ($clause:expr) => {
            ($crate::contract::Nested::by(1), $clause).1
        };
    }

    /// Chooses the second block, since there is `std`.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! without_std {
        ($without:tt, { $($with:tt)* }) => { $($with)* };
    }
}

/// Without threads' own storage there is one count. A critical section keeps other cores and interrupts from seeing it
/// raised, and so from skipping their own checks.
#[cfg(not(feature = "std"))]
mod sections {
    use core::cell::Cell;
    use core::panic::Location;
    use critical_section::Mutex;

    type State = (u8, Option<&'static Location<'static>>);

    static STATE: Mutex<Cell<State>> = Mutex::new(Cell::new((0, None)));

    /// How many clauses are being evaluated around this point.
    #[inline]
    pub fn depth() -> u8 {
        critical_section::with(|section| STATE.borrow(section).get().0)
    }

    /// The location that the innermost clause would have seen outside its closure.
    pub fn place() -> Option<&'static Location<'static>> {
        critical_section::with(|section| STATE.borrow(section).get().1)
    }

    /// Runs `work` one clause deeper.
    #[inline]
    #[track_caller]
    pub fn nested<R>(work: impl FnOnce() -> R) -> R {
        struct Restore<'a>(&'a Cell<State>, State);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }
        let place = Location::caller();
        critical_section::with(|section| {
            let state = STATE.borrow(section);
            let _restore = Restore(state, state.replace((state.get().0.wrapping_add(1), Some(place))));
            work()
        })
    }

    /// Evaluates a clause one level deeper.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! nested {
        ($clause:expr) => {
            $crate::contract::nested(|| $clause)
        };
    }

    /// Chooses the first block, since there is no `std`.
    #[doc(hidden)]
    #[macro_export]
    macro_rules! without_std {
        ($without:tt, $with:tt) => {
            $without
        };
    }
}
