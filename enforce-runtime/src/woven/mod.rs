//! What woven code calls. Programs name [`Monitor`], [`Refused`] and the two traits; the rest serves the macros.

mod cell;
mod exit;
mod field;
#[cfg(feature = "std")]
mod gate;
mod hook;
#[cfg(feature = "alloc")]
mod insert;
mod monitor;
mod passage;
mod refusal;
mod returned;
#[cfg(feature = "std")]
mod rollback;
mod shards;
mod statics;
#[cfg(feature = "tower")]
pub mod tower;
#[cfg(feature = "std")]
mod watched;

pub use cell::{Cell, Locked, Word8, Word16, Word32, Word64};
#[cfg(not(feature = "std"))]
pub use cell::{Gated, Sharded, Watched};
pub use exit::{Abort, Branch, FromResidual, Unseen, Watch, absurd, call_once, forget};
#[cfg(feature = "std")]
pub use exit::{Caught, catch, catch_future};
#[cfg(feature = "alloc")]
pub use field::Text;
pub use field::{Field, Hold, Lent};
#[cfg(feature = "std")]
pub use gate::Gated;
#[cfg(feature = "std")]
pub(crate) use hook::end;
pub use hook::{Target, enter, observe, probe};
#[cfg(feature = "alloc")]
pub use insert::insertions;
#[cfg(feature = "std")]
pub use monitor::Shared;
pub use monitor::{Home, Inline, Monitor};
pub use passage::{Passage, Share, Wait};
pub use refusal::{Fallback, Named, Refusal, Refused, Tag, can_turn_away, check_weavable, is_gate, is_refusable};
pub use returned::{Constructed, Fallible};
#[cfg(feature = "std")]
pub use rollback::{Restorable, Saving, Trial};
pub use shards::SHARDS;
#[cfg(feature = "std")]
pub use shards::Sharded;
pub use statics::{Current, Static, StaticProperty, end_object};
#[cfg(feature = "std")]
pub use watched::Watched;

use crate::{Checker, Enforcer, Logic};
use core::panic::Location;

/// Replaces what an event borrows.
pub trait Lender<'a, 'b> {
    /// The text in place of this one.
    fn text(&mut self, text: &'a str) -> &'b str;

    /// The identity in place of this one.
    fn id(&mut self, id: &'a crate::Id) -> &'b crate::Id;
}

/// The type that `#[property]`, `spec!` and `include_spec!` make for each property.
pub trait Property: Logic<Event<'static>: Send> + Send + Sync + 'static {
    #[doc(hidden)]
    const LOGIC: Self;
    /// The events that an enforcer may refuse.
    #[doc(hidden)]
    const REFUSABLE: &'static [&'static str];
    /// Whether calls wait, as they do under `enforce delay`.
    #[doc(hidden)]
    const IS_GATE: bool = false;
    /// The events that can be hopeless at a gate.
    #[doc(hidden)]
    const HOPELESS: &'static [&'static str] = &[];
    /// Why it cannot be woven to a function.
    #[doc(hidden)]
    const UNWEAVABLE: Option<&'static str> = None;
    #[doc(hidden)]
    const CORRECTS: bool = false;
    #[doc(hidden)]
    type Cell: Cell<Self>;
    #[doc(hidden)]
    type Home: Home<Self>;

    /// Where the property is written.
    #[doc(hidden)]
    fn location() -> &'static Location<'static>;

    /// The event with each thing that it borrows replaced, in a fixed order.
    #[doc(hidden)]
    fn with_loans<'a, 'b>(event: Self::Event<'a>, lender: &mut dyn Lender<'a, 'b>) -> Self::Event<'b>;

    /// A monitor of this property, as a plain value.
    #[inline]
    fn checker() -> Checker<Self> {
        Checker::new(Self::LOGIC)
    }

    /// Its enforcer under `halt` or `suppress`, as a plain value.
    #[inline]
    fn enforcer() -> Enforcer<Self> {
        const { assert!(!Self::CORRECTS, "this property's mechanism does more than refuse events; use `corrector()`") };
        Enforcer::new(Self::LOGIC)
    }

    /// Its enforcer under `delay`, `transaction`, `insert` or `shield`, as a plain value that holds payloads of type `T`.
    fn corrector<T>() -> crate::Corrector<Self, T>
    where
        Self: crate::Correctable,
    {
        crate::Corrector::new(Self::LOGIC)
    }
}
