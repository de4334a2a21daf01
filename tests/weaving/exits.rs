//! Every way out of a body is seen once, and nothing else is taken for one.

use crate::support::{Trace, block_on, panic_text, pause, violations};
use enforce::event;

macro_rules! give_up {
    ($value:expr) => {
        return Err($value)
    };
}

/// The same body in each kind of function, since each is enclosed in its own way.
macro_rules! in_each_kind {
    ($name:ident, |$way:ident| $body:block, $expected:expr) => {
        #[test]
        fn $name() {
            #[event(Trace::number(n = ret.unwrap_or_else(|error| error + 100)), on = done)]
            fn ordinary($way: u32) -> Result<u32, u32> $body

            #[event(Trace::number(n = ret.unwrap_or_else(|error| error + 100)), on = done)]
            #[track_caller]
            fn tracking($way: u32) -> Result<u32, u32> $body

            #[event(Trace::number(n = ret.unwrap_or_else(|error| error + 100)), on = done)]
            #[event(Trace::cancel, on = cancel)]
            async fn waiting($way: u32) -> Result<u32, u32> $body

            let kinds: [fn(u32) -> Result<u32, u32>; 3] = [ordinary, tracking, |way| block_on(waiting(way))];
            for kind in kinds {
                for (way, expected) in (0..).zip($expected) {
                    let steps = violations(|| assert_eq!(kind(way), expected));
                    assert_eq!(steps, [format!("number n={}", expected.unwrap_or_else(|error| error + 100))]);
                }
            }
        }
    };
}

fn small(number: u32) -> Result<u32, u8> {
    if number < 1 { Ok(number) } else { Err(7) }
}

in_each_kind!(question_mark_converts_the_error, |way| { Ok(small(way)? + 1) }, [Ok(1), Err(7)]);

in_each_kind!(
    early_returns_are_seen,
    |way| {
        let 1.. = way else { return Err(1) };
        for step in 0..3 {
            if step == way {
                return Ok(step);
            }
        }
        Ok(9)
    },
    [Err(1), Ok(1), Ok(2), Ok(9)]
);

in_each_kind!(
    exits_in_the_arguments_of_macros_are_seen,
    |way| {
        let copies = vec![small(way / 2)?; 3];
        Ok(format!("{}{copies:?}", small(way)?).len() as u32)
    },
    [Ok(10), Err(7), Err(7)]
);

in_each_kind!(
    closures_nested_functions_and_async_blocks_keep_their_own_exits,
    |way| {
        fn nested(way: u32) -> Result<u32, u8> {
            Ok(small(way)? + 1)
        }
        let closure = |way| -> Result<u32, u8> { Ok(small(way)? + 2) };
        let block = async {
            if way > 0 {
                return 30;
            }
            3
        };
        Ok(nested(way).unwrap_or(10) + closure(way).unwrap_or(20) + block_on(block))
    },
    [Ok(6), Ok(60)]
);

in_each_kind!(
    the_users_labels_capture_no_exit,
    |way| {
        let result = 'body: loop {
            for step in 0..2 {
                match way + step {
                    0 => break 'body 5,
                    1 => return Ok(6),
                    _ => {}
                }
            }
            small(way)?;
        };
        Ok(result + 10)
    },
    [Ok(15), Ok(6), Err(7)]
);

#[test]
fn a_return_inside_a_macro_is_seen() {
    #[event(Trace::err, on = err)]
    fn blocking() -> Result<(), u8> {
        give_up!(1)
    }
    #[event(Trace::err, on = err)]
    async fn waiting() -> Result<(), u8> {
        pause().await;
        give_up!(2)
    }
    assert_eq!(violations(|| assert_eq!((blocking(), block_on(waiting())), (Err(1), Err(2)))), ["err", "err"]);
}

#[test]
fn a_return_is_seen_in_a_macro_whose_name_another_macro_gave() {
    macro_rules! define {
        ($exit:path) => {
            #[event(Trace::err, on = err)]
            fn run() -> Result<(), u8> {
                $exit!(1)
            }
        };
    }
    define!(give_up);
    assert_eq!(violations(|| assert_eq!(run(), Err(1))), ["err"]);
}

#[test]
fn under_track_caller_a_return_inside_a_macro_is_not_missed_in_silence() {
    #[track_caller]
    #[event(Trace::err, on = err)]
    fn run() -> Result<(), u8> {
        give_up!(1)
    }
    assert!(panic_text(run).starts_with("`run` returned from inside a macro"));
}

#[test]
fn under_track_caller_question_mark_works_on_an_option() {
    #[track_caller]
    #[event(Trace::done, on = done)]
    fn second(bytes: &[u8]) -> Option<&u8> {
        bytes.get(1..)?.first()
    }
    assert_eq!(violations(|| assert_eq!((second(&[]), second(&[1, 2])), (None, Some(&2)))), ["done", "done"]);
}
