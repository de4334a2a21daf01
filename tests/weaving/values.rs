//! Where keys, fields and signals come from, and when their expressions are evaluated.

use crate::support::{Trace, violations};
use enforce::{Monitor, event, property};
use std::borrow::Cow;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

#[test]
fn text_may_be_a_string_of_any_kind() {
    macro_rules! check {
        ($($ty:ty = $value:expr),*) => {$({
            #[event(Trace::text(s))]
            #[event(Trace::text(s), on = done)]
            fn consume(s: $ty) {
                let _moved = s;
            }
            assert_eq!(violations(|| consume($value)), ["text s=\"a\""; 2], stringify!($ty));
        })*};
    }
    check!(&str = "a", &&str = &"a", String = "a".into(), &mut String = &mut "a".into(), Cow<'_, str> = "a".into());
    check!(Box<str> = "a".into(), Rc<str> = "a".into(), Arc<String> = Arc::new("a".into()));
}

#[test]
fn text_may_be_a_temporary() {
    #[event(Trace::text(s = path.display().to_string()))]
    #[event(Trace::text(s = format!("{name}={ret:?}")), on = done)]
    fn size(path: &std::path::Path, name: String) -> Option<usize> {
        Some(name.len().checked_sub(2)? + 1)
    }
    assert_eq!(violations(|| _ = size("/a".as_ref(), "xy".into())), ["text s=\"/a\"", "text s=\"xy=Some(1)\""]);
}

#[test]
fn an_outcome_has_its_values_from_the_entry() {
    #[event(Trace::text(s = line), on = done)]
    #[event(Trace::number(n = bytes.len() as u32), on = done)]
    fn consume(line: &mut String, bytes: Vec<u8>) {
        line.clear();
        drop(bytes);
    }
    assert_eq!(violations(|| consume(&mut "full".into(), vec![1, 2])), ["text s=\"full\"", "number n=2"]);
}

#[test]
fn an_expression_takes_the_type_of_its_field() {
    #[event(Trace::number(n = if large { 10 } else { 1 }), on = done)]
    fn weigh(large: bool) {}
    assert_eq!(violations(|| weigh(true)), ["number n=10"]);
}

#[test]
fn an_expression_is_evaluated_once_for_a_call_and_its_outcomes() {
    #[property(Counted { event run(ticket: u32 = { next.replace(next.get() + 1) }), idle.done; never run | run.done; })]
    mod counted {
        pub fn run(next: &std::cell::Cell<u32>) {}
        pub fn idle() {}
    }
    let next = Cell::new(0);
    counted::idle();
    assert_eq!(violations(|| counted::run(&next)), ["run ticket=0", "run.done ticket=0"]);
    assert_eq!(next.get(), 1);
}

#[test]
fn ret_is_the_whole_result_and_may_be_read_with_parameters() {
    struct Sender;
    impl Sender {
        #[event(Trace::number(n = *ret.as_ref().unwrap() + note.len() as u32), on = ok)]
        #[event(Trace::text(s = ret.as_ref().unwrap_err()), on = err)]
        fn send(self, note: String) -> Result<u32, String> {
            let number: u32 = note.parse().map_err(|_| format!("bad {note}"))?;
            Ok(number)
        }
    }
    let steps = violations(|| assert_eq!((Sender.send("40".into()), Sender.send("x".into()).ok()), (Ok(40), None)));
    assert_eq!(steps, ["number n=42", "text s=\"bad x\""]);
}

#[derive(Default)]
struct Stack {
    name: String,
    items: Mutex<Vec<u8>>,
    depth: Monitor<Depth>,
    naming: Monitor<Naming>,
}

#[property(Depth {
    event push, push.done(before: usize = { self.items.lock().unwrap().len() });
    signal size: usize = { self.items.lock().unwrap().len() }, room: bool = { self.items.lock().unwrap().capacity() > 0 };
    require always (size < 2 && (room || size == 0));
}, at = self.depth)]
#[property(Naming { event push(name: str = { self.name() }); require always name != "bad"; }, at = self.naming)]
impl Stack {
    fn name(&self) -> &str {
        &self.name
    }
    fn push(&mut self, item: u8) {
        self.items.get_mut().unwrap().push(item);
    }
}

#[test]
fn a_signal_is_read_again_at_a_return_and_a_field_is_not() {
    let mut stack = Stack::default();
    assert_eq!(violations(|| (1..=2).for_each(|item| stack.push(item))), ["push.done before=1 size=2 room=true"]);
}

#[test]
fn one_property_may_borrow_text_from_self_while_another_steps() {
    let mut stack = Stack { name: "bad".into(), ..Stack::default() };
    assert_eq!(violations(|| stack.push(1)), ["push name=\"bad\""]);
}

#[test]
fn a_rust_block_may_hold_any_rust() {
    fn limit() -> usize {
        1
    }
    #[property(Short {
        event say(long: bool = {
            // A comment, with a stray } in it.
            let marks: &'static [char] = &['}', '\'', '"'];
            'count: { if text == r#"" }"# { break 'count false; } text.matches(marks).count() > limit() }
        });
        require always !long;
    })]
    fn say(text: &str) {}
    assert_eq!(violations(|| ["\" }", "}", "''"].into_iter().for_each(say)), ["say long=true"]);
}
