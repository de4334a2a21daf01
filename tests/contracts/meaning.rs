//! A contract keeps the function's meaning, and adds no warning. These tests also run in edition 2021.
#![deny(clippy::pedantic, unreachable_pub, unused_qualifications, unused_results, unused_lifetimes)]

use crate::support::{block_on, fails, pause, send};
use enforce::{contract, ensures, invariant, requires};
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::panic::Location;

thread_local!(static DROPPED: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) });

struct Note(u32);

impl Drop for Note {
    fn drop(&mut self) {
        DROPPED.with_borrow_mut(|dropped| dropped.push(self.0));
    }
}

macro_rules! droppers {
    ($($(#[$attribute:meta])* $name:ident $($qualifier:ident)?;)*) => {
        impl Note {$(
            $(#[$attribute])*
            $($qualifier)? fn $name(self, first: Note, _: Note, (_kept, _): (Note, Note), _last: Note, eat: bool) -> u32 {
                let _local = Note(self.0 + 10);
                if eat {
                    drop(first);
                    return 0;
                }
                Note(20).0
            }
        )*}
    };
}

droppers! {
    plain;
    #[requires(self.0 > 0)] entered;
    #[ensures(ret < 99)] enclosed;
    #[requires(self.0 > 0)] #[ensures(ret < 99)] both;
    #[ensures(ret != self.0)] reading;
    #[allow(clippy::unused_async)] plain_async async;
    #[requires(self.0 > 0)] #[ensures(ret < 99)] both_async async;
}

fn drops<R>(
    method: impl Fn(Note, Note, Note, (Note, Note), Note, bool) -> R,
    eat: bool,
    finish: fn(R) -> u32,
) -> Vec<u32> {
    let _ = finish(method(Note(1), Note(2), Note(3), (Note(4), Note(5)), Note(6), eat));
    DROPPED.take()
}

#[test]
fn values_drop_in_their_usual_order() {
    #[ensures(ret == last.0)]
    fn reading_last(first: Note, last: Note) -> u32 {
        drop(Some(first).filter(|_| last.0 == 0));
        if last.0 > 0 {
            return last.0;
        }
        0
    }
    for eat in [false, true] {
        for woven in [Note::entered, Note::enclosed, Note::both, Note::reading] {
            assert_eq!(drops(woven, eat, |n| n), drops(Note::plain, eat, |n| n));
        }
        assert_eq!(drops(Note::both_async, eat, block_on), drops(Note::plain_async, eat, block_on));
    }
    assert_eq!((reading_last(Note(1), Note(2)), DROPPED.take()), (2, vec![1, 2]));
}

#[test]
fn a_parameter_that_stays_for_the_exit_keeps_its_turn() {
    #[ensures(ret == last.0)]
    fn maybe(first: Note, last: Note) -> u32 {
        if last.0 == 0 {
            drop(first);
            return 0;
        }
        last.0
    }
    assert_eq!((maybe(Note(1), Note(2)), DROPPED.take()), (2, vec![2, 1]));
}

#[test]
fn a_precondition_does_not_move_the_bodys_location_to_the_caller() {
    #[requires(n > 0)]
    fn line(n: u8) -> u32 {
        Location::caller().line() - line!()
    }
    #[track_caller]
    #[requires(n > 0)]
    fn tracking(n: u8) -> u32 {
        Location::caller().line()
    }
    assert_eq!((line(1), tracking(1)), (0, line!()));
}

#[test]
fn return_types_still_guide_inference() {
    #[requires(n > 0)]
    fn trimmer(n: u8) -> impl Fn(&str) -> &str {
        |text| text.trim_start_matches('0')
    }
    #[requires(n > 0)]
    #[ensures(ret(" 1") == "1")]
    fn checked_trimmer(n: u8) -> impl Fn(&str) -> &str {
        |text| text.trim_start_matches(' ')
    }
    #[requires(n > 0)]
    #[ensures(!ret.to_string().is_empty())]
    fn shown(n: u8) -> Box<dyn Display> {
        if n == 1 {
            return Box::new("one");
        }
        Box::new(n)
    }
    #[requires(!text.is_empty())]
    #[ensures(ret.is_some())]
    fn digits(text: &str) -> Option<Box<impl Iterator<Item = Option<u32>> + '_>> {
        Some(Box::new(text.get(1..)?.chars().map(|digit| digit.to_digit(10))))
    }
    #[requires(!items.is_empty())]
    fn first<'a, T>(items: &'a mut [T], _: &T) -> &'a mut T {
        &mut items[0]
    }
    assert_eq!((trimmer(1)("01"), checked_trimmer(1)(" 2"), shown(1).to_string()), ("1", "2", "one".into()));
    assert_eq!((digits("12").unwrap().count(), *first(&mut [1], &2)), (1, 1));
}

#[test]
#[allow(unsafe_code, reason = "the user's code may have it, though ours has none")]
fn unsafe_extern_and_diverging_functions_keep_their_types() {
    #[requires(!pointer.is_null())]
    #[ensures(ret == unsafe { *pointer })]
    unsafe fn read(pointer: *const u8) -> u8 {
        unsafe { *pointer }
    }
    #[contract(requires(n < 9), ensures(ret == n * 2))]
    extern "C" fn double(n: u32) -> u32 {
        n * 2
    }
    #[requires(n > 0)]
    #[ensures(n > 0)]
    fn die(n: u8) -> ! {
        panic!("dead")
    }
    #[ensures(ret > 0)]
    fn unfinished() -> u8 {
        todo!()
    }
    let (read, double): (unsafe fn(*const u8) -> u8, extern "C" fn(u32) -> u32) = (read, double);
    assert_eq!((unsafe { read([4].as_ptr()) }, double(4)), (4, 8));
    fails("dead", || die(1));
    fails("not yet", unfinished);
}

#[test]
fn a_future_stays_send_with_values_that_are_not_sync() {
    struct Counter(Cell<u32>);
    #[invariant(self.0.get() < 9)]
    impl Counter {
        #[requires(extra.get() > 0)]
        #[ensures(ret == old(self.0.get()) + extra.get() + other.get())]
        async fn add(&mut self, extra: Cell<u32>, other: &mut Cell<u32>) -> u32 {
            pause().await;
            self.0.get() + extra.get() + other.get()
        }
    }
    assert_eq!(block_on(send(Counter(Cell::new(1)).add(Cell::new(2), &mut Cell::new(3)))), 6);
}

#[test]
fn patterns_attributes_and_lints_are_kept() {
    #[requires(u64::from(one) < other)]
    #[ensures(ret >= first)]
    fn sum(#[cfg(any())] gone: String, &(one, mut other): &(u32, u64), [first, ..]: [u32; 2], r#type: u32) -> u32 {
        #![allow(non_snake_case)]
        other += u64::from(one);
        let Sum = u32::try_from(other).unwrap() + first;
        Sum + r#type
    }
    #[expect(unused_variables)]
    #[requires(n > 0)]
    fn forgetful(n: u8, forgotten: String) -> u8 {
        n + 1
    }
    assert_eq!((sum(&(2, 3), [4, 5], 1), forgetful(1, String::new())), (10, 2));
}

#[test]
fn a_returned_closure_learns_its_signature_and_the_body_keeps_its_location() {
    #[requires(start < 9)]
    #[ensures(ret("abc").len() < 3)]
    fn skip(start: usize) -> impl Fn(&str) -> &str {
        assert_eq!(Location::caller().line(), line!());
        move |text| &text[start..]
    }
    assert_eq!(skip(1)("ab"), "b");
}

#[test]
fn a_returned_closure_learns_parameters_that_are_generic() {
    #[requires(limit.is_some())]
    #[ensures(true)]
    fn below<T: PartialOrd + Send>(limit: Option<T>) -> impl Send + Fn(&T, usize) -> bool {
        let limit = limit.unwrap();
        move |item, place: usize| item.lt(&limit) && place > 0
    }
    #[ensures(ret(text) == 0)]
    fn offset<'a>(text: &'a [u8]) -> impl Fn(&'a [u8]) -> usize + 'a {
        move |rest| text.len() - rest.len()
    }
    assert!(below(Some(3))(&2, 1));
    assert_eq!(offset(b"abc")(b"c"), 2);
}

#[derive(Debug)]
enum Slot {
    Empty,
    Full(u8),
}

impl Slot {
    #[requires(value > 0)]
    fn fill(&mut self, value: u8) -> &mut u8 {
        *self = Slot::Full(value);
        if let Slot::Full(value) = self { value } else { unreachable!() }
    }

    #[ensures(*ret > 0)]
    fn shown(&mut self, log: &mut String) -> &mut u8 {
        *log = format!("{self:?}");
        if let Slot::Full(value) = self { value } else { unreachable!() }
    }

    #[ensures(*ret > 0)]
    async fn later(&mut self) -> &mut u8 {
        pause().await;
        if let Slot::Full(value) = self { value } else { unreachable!() }
    }
}

#[test]
fn a_result_can_borrow_from_a_reference_that_the_body_matches_or_prints() {
    #[ensures(note.is_empty())]
    #[expect(clippy::needless_pass_by_value)]
    fn before_one_that_stays(slot: &mut Slot, note: Vec<u8>) -> &mut u8 {
        assert!(note.is_empty());
        if let Slot::Full(value) = slot { value } else { unreachable!() }
    }
    let (mut slot, mut log) = (Slot::Empty, String::new());
    *slot.fill(1) += 1;
    *slot.shown(&mut log) += 1;
    *block_on(slot.later()) += 1;
    assert_eq!((*before_one_that_stays(&mut slot, vec![]), log.as_str()), (4, "Full(2)"));
}

impl Note {
    #[requires(self.0 > 0)]
    fn disarm(mut self) {
        assert_ne!(self.0, 9);
        self.0 = 0;
    }

    #[ensures(ret > 0)]
    fn bump(mut self) -> u32 {
        let old = self.0;
        self.0 += 1;
        old
    }
}

#[test]
fn an_assignment_that_only_a_destructor_or_a_panic_can_see_is_not_called_unused() {
    struct Writer {
        is_poisoned: bool,
        room: u8,
    }
    impl Writer {
        #[requires(size > 0)]
        fn write(&mut self, size: u8) {
            self.is_poisoned = true;
            self.room = self.room.checked_sub(size).unwrap();
            self.is_poisoned = false;
        }
    }
    let mut writer = Writer { is_poisoned: false, room: 1 };
    writer.write(1);
    Note(5).disarm();
    assert_eq!((Note(5).bump(), DROPPED.take(), writer.is_poisoned), (5, vec![0, 6], false));
}

#[test]
fn the_contracts_of_a_nested_item_speak_of_its_own_self() {
    struct Outer(u8);
    impl Outer {
        #[ensures(self.0 == 2)]
        fn reset(&mut self) {
            struct Guard<'a>(&'a mut Outer, u8);
            #[invariant(self.1 > 0)]
            impl Guard<'_> {
                #[ensures(self.0.0 == self.1)]
                fn set(&mut self) {
                    self.0.0 = self.1;
                }
            }
            impl Drop for Guard<'_> {
                #[ensures(self.0.0 == 2)]
                fn drop(&mut self) {
                    self.0.0 += 1;
                }
            }
            Guard(self, 1).set();
        }
    }
    let mut outer = Outer(0);
    outer.reset();
    assert_eq!(outer.0, 2);
}
