//! Woven code keeps the function's meaning. These tests also run in edition 2021.

use crate::support::{Trace, block_on, panic_text, pause, started, violations};
use enforce::{Monitor, event, property};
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

fn drops(work: impl FnOnce()) -> Vec<u32> {
    violations(work);
    DROPPED.take()
}

struct Pair(Note, Note);

macro_rules! droppers {
    ($($(#[$attribute:meta])* $name:ident $($qualifier:ident $wait:ident)?;)*) => {
        impl Pair {$(
            $(#[$attribute])*
            $($qualifier)? fn $name(self, first: Note, _: Note, (_kept, _): (Note, Note), _last: Note, eat: bool) -> u32 {
                let _local = Note(self.0.0 + 10);
                $(pause().$wait;)?
                if eat {
                    drop(first);
                    return 0;
                }
                Note(self.1.0 + 10).0
            }
        )*}
    };
}

droppers! {
    plain;
    #[event(Trace::call)] entered;
    #[event(Trace::done, on = done)] #[event(Trace::panic, on = panic)] enclosed;
    #[event(Trace::done, on = done)] #[track_caller] labelled;
    plain_async async await;
    #[event(Trace::done, on = done)] #[event(Trace::cancel, on = cancel)] enclosed_async async await;
}

fn call<R>(method: impl Fn(Pair, Note, Note, (Note, Note), Note, bool) -> R, eat: bool) -> R {
    method(Pair(Note(1), Note(2)), Note(3), Note(4), (Note(5), Note(6)), Note(7), eat)
}

#[test]
fn parameters_locals_and_temporaries_drop_in_their_usual_order() {
    for eat in [false, true] {
        let usual = drops(|| _ = call(Pair::plain, eat));
        for woven in [Pair::entered, Pair::enclosed, Pair::labelled] {
            assert_eq!(drops(|| _ = call(woven, eat)), usual);
        }
        let usual = drops(|| _ = block_on(call(Pair::plain_async, eat)));
        assert_eq!(drops(|| _ = block_on(call(Pair::enclosed_async, eat))), usual);
    }
}

#[test]
fn a_cancelled_future_drops_in_its_usual_order() {
    let usual = drops(|| drop(started(call(Pair::plain_async, false))));
    assert_eq!(drops(|| drop(started(call(Pair::enclosed_async, false)))), usual);
}

#[test]
fn parameters_drop_before_the_outcome() {
    struct Guard;
    impl Drop for Guard {
        #[event(Trace::call)]
        fn drop(&mut self) {}
    }
    #[event(Trace::done, on = done)]
    fn release(_guard: Guard) {}
    assert_eq!(violations(|| release(Guard)), ["call", "done"]);
}

struct Builder {
    size: u32,
    monitor: Monitor<Lucky>,
}

#[property(Lucky { event grow(by: u32), grown(by); require always (by != 13); })]
impl Builder {
    const fn new() -> Self {
        Builder { size: 0, monitor: Monitor::new() }
    }
    const fn grow(&mut self, by: u32) {
        self.size += by;
    }
    const fn grown(self, by: u32) -> Self {
        let mut grown = self;
        grown.size += by;
        grown
    }
}

#[test]
fn a_const_fn_stays_const_and_panics_with_fixed_text() {
    static BUILT: Builder = {
        let mut builder = Builder::new().grown(1);
        builder.grow(2);
        builder
    };
    assert_eq!(BUILT.size, 3);
    let text = panic_text(|| Builder::new().grow(13));
    assert_eq!(text, "property `Lucky` violated by `grow`\n  requirement: require always (by != 13)");
}

#[test]
#[allow(unsafe_code, reason = "the user's code may have it, though ours has none")]
fn unsafe_and_extern_functions_keep_their_types() {
    #[event(Trace::done, on = done)]
    unsafe fn read(pointer: *const u8) -> Option<u8> {
        Some(*unsafe { pointer.as_ref() }?)
    }
    #[event(Trace::number(n = ret), on = done)]
    extern "C" fn double(n: u32) -> u32 {
        n * 2
    }
    let read: unsafe fn(*const u8) -> Option<u8> = read;
    let double: extern "C" fn(u32) -> u32 = double;
    assert_eq!(violations(|| assert_eq!((unsafe { read(&4) }, double(4)), (Some(4), 8))), ["done", "number n=8"]);
}

#[test]
fn track_caller_still_sees_the_caller() {
    #[track_caller]
    #[event(Trace::done, on = done)]
    fn line(skip: Option<u32>) -> Option<u32> {
        Some(Location::caller().line() + skip?)
    }
    violations(|| assert_eq!(line(Some(0)), Some(line!())));
}

#[test]
fn a_future_stays_send_with_parameters_that_are_not_sync() {
    struct Counter(Cell<u32>);
    impl Counter {
        #[event(Trace::number(n = self.0.get()), on = cancel)]
        async fn add(&mut self, extra: Cell<u32>) -> u32 {
            pause().await;
            self.0.get() + extra.get()
        }
        #[event(Trace::done, on = done)]
        async fn into_inner(self) -> u32 {
            pause().await;
            self.0.get()
        }
    }
    fn send<T: Send>(future: T) -> T {
        future
    }
    let mut counter = Counter(Cell::new(1));
    violations(|| {
        assert_eq!(block_on(send(counter.add(Cell::new(2)))), 3);
        assert_eq!(block_on(send(counter.into_inner())), 1);
    });
}

#[test]
fn a_watched_future_holds_its_body_once() {
    #[event(Trace::cancel, on = cancel)]
    async fn large() -> u8 {
        let buffer = [1; 4096];
        pause().await;
        std::hint::black_box(&buffer)[0]
    }
    assert!(size_of_val(&large()) < 4096 + 256);
}

#[test]
fn impl_trait_and_coercions_still_type_check() {
    #[event(Trace::number(n = ret.len() as u32), on = done)]
    fn upto(n: usize) -> impl ExactSizeIterator<Item = usize> {
        0..n
    }
    #[event(Trace::ok, on = ok)]
    fn parsed(text: impl AsRef<str>) -> Result<impl Iterator<Item = u8>, std::num::ParseIntError> {
        Ok(0..text.as_ref().parse()?)
    }
    #[event(Trace::done, on = done)]
    async fn shown(as_number: bool) -> Box<dyn Display> {
        if as_number {
            return Box::new(1);
        }
        Box::new("one")
    }
    #[event(Trace::call)]
    fn trimmer() -> impl Fn(&str) -> &str {
        |text| text.trim_start_matches('0')
    }
    let steps = violations(|| {
        assert_eq!((upto(3).count(), parsed("2").unwrap().count()), (3, 2));
        assert_eq!((block_on(shown(false)).to_string(), trimmer()("01")), ("one".into(), "1"));
    });
    assert_eq!(steps, ["number n=3", "ok", "done", "call"]);
}

#[test]
fn a_function_that_never_returns_can_still_panic() {
    #[event(Trace::call)]
    #[event(Trace::panic, on = panic)]
    fn die() -> ! {
        panic!("dead")
    }
    #[event(Trace::done, on = done)]
    fn unfinished() -> u8 {
        todo!()
    }
    assert_eq!(violations(|| assert_eq!(panic_text(|| die()), "dead")), ["call", "panic"]);
    assert!(violations(|| drop(panic_text(unfinished))).is_empty());
}

#[test]
fn parameters_keep_their_cfg_patterns_and_mutability() {
    #[event(Trace::number(n), on = done)]
    fn sum(
        #[cfg(any())] gone: String,
        #[cfg(not(any()))] mut n: u32,
        &(one, mut other): &(u32, u32),
        [first, ..]: [u32; 2],
    ) -> u32 {
        other += one;
        n += other + first;
        n
    }
    assert_eq!(violations(|| assert_eq!(sum(1, &(2, 3), [4, 5]), 10)), ["number n=1"]);
}

#[test]
fn generics_lifetimes_and_inner_attributes_are_kept() {
    #[event(Trace::done, on = done)]
    fn pick<'a, T, const N: usize>(items: &'a mut [T; N], wanted: &T) -> Option<&'a mut T>
    where
        T: PartialEq,
    {
        #![allow(non_snake_case)]
        let Place = items.iter().position(|item| item == wanted)?;
        Some(&mut items[Place])
    }
    assert_eq!(violations(|| assert_eq!(pick(&mut [1, 2], &2), Some(&mut 2))), ["done"]);
}
