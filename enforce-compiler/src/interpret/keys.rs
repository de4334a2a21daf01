//! The keys of an interpreted property, and the store that suits it.

use super::instance::Few;
use super::{Binding, Instance, Interpreter, Step};
use crate::plan::{Sensitivity, StoreKind};
use enforce_runtime::store::room::BOXED;
use enforce_runtime::store::{
    Call, Findings, Keyed, KeyedLogic, Keys, Link, Outlook, Single, Sliced, Slicing, Stats, Store,
};
use enforce_runtime::{Datum, Logic, Moment, Time, Verdict};

impl Interpreter<'_> {
    /// What each part of an instance is sensitive to.
    #[inline]
    fn sensitivities<'a>(&'a self, instance: &'a Instance) -> impl Iterator<Item = &'a Sensitivity> {
        let machines = self.plan.slicing.machines.iter().zip(self.layout.states(instance));
        machines.map(|(states, state)| &states[state]).chain([&self.plan.slicing.always])
    }
}

impl KeyedLogic for &Interpreter<'_> {
    #[inline(always)]
    fn slicing(&self) -> &Slicing<'_> {
        &self.slicing
    }

    #[inline(always)]
    fn event_key<'a>(&self, step: &'a Step<'_>, key: usize) -> Datum<'a> {
        step.values[self.plan.slicing.keys[key]].datum()
    }

    #[inline(always)]
    fn bound_key<'a>(&self, binding: &'a Binding, key: usize) -> Datum<'a> {
        binding.identity(key, self.slicing.keys)
    }

    #[inline]
    fn unbound(&self) -> Binding {
        Binding::unbound(self.slicing.keys)
    }

    #[inline]
    fn bind(&self, binding: &mut Binding, step: Step<'_>) {
        for key in enforce_runtime::members(self.route(step).keys) {
            binding.bind(key, step.values[self.plan.slicing.keys[key]].datum());
        }
    }

    fn bury(&self, binding: &mut Binding, key: usize, grave: u64) {
        binding.bury(key, self.slicing.keys, grave);
    }

    #[inline]
    fn alike(&self, one: &Instance, other: &Instance, now: Time) -> bool {
        self.layout.are_alike(self.plan, [one, other], now)
    }

    #[inline]
    fn heeds(&self, instance: &Instance) -> u64 {
        self.sensitivities(instance).fold(0, |all, one| all | one.heeds)
    }

    #[inline]
    fn can_matter(&self, instance: &Instance, ended: Keys) -> bool {
        self.sensitivities(instance).any(|one| one.outlives(ended))
    }

    fn at_rest(&self, now: Time) -> Instance {
        let mut instance = self.initial(now);
        let states = self.layout.machines.iter().zip(&self.plan.slicing.rest);
        states.for_each(|(seat, &state)| seat.set_state(&mut instance, state as usize));
        instance
    }
}

/// Whichever store a generated property would have.
#[derive(Clone)]
#[allow(missing_docs, reason = "the runtime describes them")]
pub enum AnyStore<L: KeyedLogic> {
    Single(Single<L>),
    Keyed(Keyed<L, BOXED>),
    Sliced(Sliced<L, Few<[Link; 2]>, 0, 0>),
}

/// Writes each of these methods as a call of the same on the store inside.
macro_rules! forward {
    ($(fn $name:ident $(<$life:lifetime>)? ($this:ident: $receiver:ty $(, $argument:ident: $ty:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $name $(<$life>)? ($this: $receiver, logic: &&'i Interpreter<'p> $(, $argument: $ty)*) $(-> $result)? {
            match $this {
                AnyStore::Single(store) => store.$name(logic $(, $argument)*),
                AnyStore::Keyed(store) => store.$name(logic $(, $argument)*),
                AnyStore::Sliced(store) => store.$name(logic $(, $argument)*),
            }
        }
    )*};
}

type Found<'e, 'i, 'p> = Findings<'e, &'i Interpreter<'p>>;

impl<'i, 'p> Store<&'i Interpreter<'p>> for AnyStore<&'i Interpreter<'p>> {
    fn new(logic: &&'i Interpreter<'p>) -> Self {
        match logic.plan.store() {
            StoreKind::Single => AnyStore::Single(Store::new(logic)),
            StoreKind::Keyed => AnyStore::Keyed(Store::new(logic)),
            StoreKind::Sliced => AnyStore::Sliced(Store::new(logic)),
        }
    }

    fn sort(found: &mut Found<'_, 'i, 'p>) {
        Keyed::<_, BOXED>::sort(found);
    }

    fn stats(&self) -> Stats {
        match self {
            AnyStore::Single(store) => store.stats(),
            AnyStore::Keyed(store) => store.stats(),
            AnyStore::Sliced(store) => store.stats(),
        }
    }

    fn bindings<'s>(
        &'s self,
        logic: &'s &'i Interpreter<'p>,
        visit: &mut dyn FnMut(&'s Binding, Keys, &'s Instance),
    ) -> Option<Time> {
        match self {
            AnyStore::Single(_) => None,
            AnyStore::Keyed(store) => store.bindings(logic, visit),
            AnyStore::Sliced(store) => store.bindings(logic, visit),
        }
    }

    forward! {
        fn start(self: &mut Self, now: Time);
        fn quick(self: &mut Self, call: Call<'_, '_, &'i Interpreter<'p>>, moment: Moment) -> bool;
        fn advance<'e>(self: &mut Self, now: Time, found: &mut Found<'e, 'i, 'p>);
        fn observe<'e>(self: &mut Self, event: <&'i Interpreter<'p> as Logic>::Event<'e>, moment: Moment, found: &mut Found<'e, 'i, 'p>);
        fn admits<'e>(self: &mut Self, call: Call<'_, 'e, &'i Interpreter<'p>>, moment: Moment, found: &mut Found<'e, 'i, 'p>) -> bool;
        fn outlook(self: &Self, call: Call<'_, '_, &'i Interpreter<'p>>, moment: Moment, is_alone: bool) -> Outlook;
        fn instance(self: &Self, event: Step<'_>, now: Time) -> Option<Instance>;
        fn sole_instance(self: &mut Self) -> Option<&mut Instance>;
        fn deadline(self: &Self) -> Option<Time>;
        fn verdict(self: &Self) -> Verdict;
        fn expect_verdicts(self: &mut Self);
        fn end(self: &mut Self, keys: Keys, object: Datum<'_>, found: &mut Found<'_, 'i, 'p>);
        fn collect(self: &mut Self, found: &mut Found<'_, 'i, 'p>);
        fn finish(self: &Self, found: &mut Found<'_, 'i, 'p>);
    }
}
