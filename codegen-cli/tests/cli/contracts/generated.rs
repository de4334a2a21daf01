//! The tests that `enforce tests` writes compile, pass on right bodies, and fail on wrong ones.

use super::{PURSE, examples, lacks_z3, prove, run_tests, with_file};

const SHAPES: &str = "
use enforce::*;
pub struct Stack<T> { items: Vec<T>, room: usize }
#[invariant(self.items.len() <= self.room)]
impl<T: Clone> Stack<T> {
    #[ensures(ret.is_some() == (1..=3).contains(&room))]
    #[ensures(ret.as_ref().is_none_or(|new| new.room == room && new.items.is_empty()))]
    pub fn new(room: usize) -> Option<Self> { (1..=3).contains(&room).then(|| Stack { items: vec![], room }) }
    #[requires(self.items.len() < self.room)]
    #[ensures(self.items.len() == old(self.items.len()) + 1, self.room == old(self.room))]
    pub fn push(&mut self, item: T) { self.items.push(item) }
    #[case(requires(self.items.is_empty()), ensures(false), signals(panic => true))]
    #[case(requires(!self.items.is_empty()))]
    pub fn top(self) -> T { self.items[self.items.len() - 1].clone() }
}
pub struct Die { face: u8 }
#[invariant(self.face <= 6)]
impl Die {
    #[ensures(ret.face == 0)]
    fn new() -> Die { Die { face: 0 } }
    fn roll(&mut self) { self.face = 4 }
    #[requires(self.face == 6)]
    fn win(&self) {}
}
#[requires(name.len() <= 50, all.len() <= 5, *out < 9)]
pub fn mixed(name: &str, all: &[(u8, bool)], maybe: Option<Box<i8>>, out: &mut u128, scale: f64, die: &Die) {}
#[requires(forall(x in all, *x > 0))]
pub fn unknown(all: Vec<u8>) {}
";

/// Traits, modules, borrows and types without a constructor, whose calls are easy to write wrongly.
const AWKWARD: &str = include_str!("awkward.txt");

#[test]
fn generated_tests_pass_on_right_bodies_and_fail_on_wrong_ones() {
    if lacks_z3() {
        return;
    }
    let purse = PURSE.replace("#[cfg(test)]\nmod tests;", "");
    let [of_purse, of_shapes, of_manual, of_awkward] = [&purse, SHAPES, examples("rust")[1], AWKWARD]
        .map(|code| with_file(code).run("tests code.rs").fine().to_owned());
    for phrase in [
        "stack.push(1);\n    stack.push(1);",
        "allowing_panics",
        "name.len() = 50",
        "maybe is `None`",
        "unknown: in its precondition",
    ] {
        assert!(of_shapes.contains(phrase), "no {phrase} in {of_shapes}");
    }
    assert!(of_shapes.contains("Die::win: a call: the contracts do not promise") && !of_shapes.contains("die.win()"));
    assert!(
        examples("rust,ignore")[0].lines().all(|line| !line.starts_with("//") || of_manual.contains(line)),
        "{of_manual}"
    );

    for call in [
        "money.spend()",
        "::sub_assign(",
        "lamp.dim()",
        "shapes::size(",
        "writer.put(",
        "shared.bump()",
        "<i8 as",
        "greet(1",
        "Money::max(&money)",
        "Cursor::take(&mut cursor",
        "nested(1",
        "door.knock()",
        "::not(",
        "Link::Plain",
    ] {
        assert!(of_awkward.contains(call), "no {call} in {of_awkward}");
    }

    let mut program = String::new();
    let mut add =
        |name: &str, code: &str, tests: &str| program += &format!("mod {name} {{ {code} mod tests {{ {tests} }} }}");
    add("purse", &purse, &of_purse);
    add("shapes", SHAPES, &of_shapes);
    add("manual", examples("rust")[1], &of_manual);
    add("awkward", AWKWARD, &of_awkward);
    add("wrong_panic", &AWKWARD.replace("{ 9 / n }", "{ 9 / (n % 255) }"), &of_awkward);
    add("wrong_bound", &purse.replace("if amount > self.balance", "if amount >= self.balance"), &of_purse);
    add("wrong_tries", &purse.replace("is_some() || self.tries == 0 {", "is_some() {"), &of_purse);
    let done = run_tests(&with_file("").and("main.rs", program));
    let failed = done.out.lines().filter(|line| line.ends_with("... FAILED"));
    let mut modules: Vec<_> = failed.filter_map(|line| line.split([' ', ':']).nth(1)).collect();
    modules.sort_unstable();
    modules.dedup();
    assert_eq!(modules, ["wrong_bound", "wrong_panic", "wrong_tries"], "{}", done.out);
}

#[test]
fn disjunctions_are_split_as_asked_and_the_same_each_time() {
    if lacks_z3() {
        return;
    }
    let folder = with_file("#[requires(a || b || c)] pub fn f(a: bool, b: bool, c: bool) {} #[pure] fn hidden() {}");
    let targets = |split: &str| folder.run(&format!("tests code.rs --split {split}")).fine().matches("`a`").count();
    assert_eq!(["none", "each", "all"].map(targets), [0, 3, 7]);
    let [once, again] = [(); 2].map(|()| folder.run("tests code.rs --use bank::purse").out);
    assert!(
        once == again && once.contains("use bank::purse::*;") && once.contains("hidden: it is not public"),
        "{once}"
    );
}

#[test]
fn each_function_of_a_large_file_is_tested_once_and_in_order() {
    if lacks_z3() {
        return;
    }
    let code: String = (0..70).map(|number| format!("#[requires(n == {number})] fn f{number}(n: u8) {{}}")).collect();
    let written = with_file(&code).run("tests code.rs").fine().to_owned();
    let calls: Vec<_> = written.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    assert_eq!(calls, Vec::from_iter((0..70).map(|number| format!("f{number}({number});"))));
    let subjects = Vec::from_iter(prove(&code).1.iter().map(|one| one["subject"].as_str().unwrap().to_owned()));
    assert_eq!(subjects, Vec::from_iter((0..70).map(|number| format!("f{number}"))));
}
