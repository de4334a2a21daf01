//! What `enforce prove` takes a contract to say.

use super::{examples, lacks_z3, prove, with_file};

/// Asserts that the obligations that are not proved have these in their messages, in order.
#[track_caller]
fn finds(code: &str, status: i32, phrases: &[&str]) {
    let (own, proofs) = prove(code);
    let mut messages: Vec<_> = proofs.iter().filter_map(|one| one["message"].as_str()).collect();
    messages.dedup();
    let is_as_said = messages.len() == phrases.len() && messages.iter().zip(phrases).all(|(one, it)| one.contains(it));
    assert!(own == status && is_as_said, "{code}\nstatus {own}: {messages:#?}");
}

fn tank(methods: &str) -> String {
    format!(
        "struct Gauge {{ level: u8, top: u8 }} struct Tank {{ gauge: Gauge, log: Vec<u8>, spilt: Ghost<u8> }}
         #[invariant(self.gauge.level <= self.gauge.top, self.log.len() < 4)] impl Tank {{ {methods} }}"
    )
}

/// Asserts that each expression, beside these items, can have the value that rustc gives it.
macro_rules! agrees_with_rustc {
    ({ $($item:item)* } $($value:expr),*) => {
        $($item)*
        let clauses = [$(format!("({}) == {}", stringify!($value), $value)),*];
        finds(&format!("{} #[requires({})] fn f() {{}}", stringify!($($item)*), clauses.join(", ")), 0, &[]);
    };
}

#[test]
fn only_a_frame_keeps_what_a_postcondition_does_not_mention() {
    if lacks_z3() {
        return;
    }
    let drain = |frame: &str| tank(&format!("{frame} #[ensures(self.gauge.level == 0)] fn drain(&mut self) {{}}"));
    finds(&drain(""), 1, &["does not preserve"]);
    finds(&drain("#[assignable(self.gauge.level)]"), 0, &[]);
    finds(&drain("#[assignable(self.gauge, self.log[0])]"), 0, &[]);
    finds(&drain("#[assignable(self.gauge, self.log)]"), 1, &["does not preserve"]);
    finds(&drain("#[assignable(*self)]"), 1, &["does not preserve"]);
    finds(&drain("#[pure]"), 1, &["cannot be met"]);
    finds(&drain("#[helper]"), 0, &[]);
    finds(&tank("#[pure] #[ensures(ghost(self.spilt) == 7)] fn spill(&mut self) {}"), 0, &[]);
    finds(&tank("#[ensures(ret.is_none())] fn new() -> Option<Self> {}"), 0, &[]);
    finds(&tank("fn new() -> Result<(u8, Box<Tank>), ()> {}"), 1, &["does not establish"]);
    finds("#[assignable(*a)] #[ensures(*b > old(*b))] fn f(a: &mut u8, b: &mut u8) {}", 1, &["cannot be met"]);
}

#[test]
fn a_clause_relies_only_on_what_guards_it() {
    if lacks_z3() {
        return;
    }
    let f = |contract: &str| format!("{contract} fn f(a: u8, b: u8) -> Result<u8, u8> {{}}");
    finds(&f("#[requires(a >= b, a - b > 1)]"), 0, &[]);
    finds(&f("#[requires(a - b > 1, a >= b)]"), 1, &["precondition can overflow"]);
    finds(&f("#[requires(b == 0 || a / b > 1)]"), 0, &[]);
    finds(&f("#[requires(a % b == 1)]"), 1, &["divide by zero"]);
    finds(&f("#[ensures(ret.is_ok() -> ret == Ok(a - b), ret.is_ok() == (a >= b))]"), 0, &[]);
    finds(&f("#[ensures(ret.is_ok() -> ret == Ok(old(a - b)), ret.is_ok() == (a >= b))]"), 1, &["can overflow"]);
    finds(&f("#[ensures(a >= b -> ret == Ok(old(a - b)))]"), 0, &[]);
    finds(&f("#[ensures(ret.unwrap() > 0)]"), 1, &["can panic"]);
    finds(&f("#[ensures(ret.is_err())] #[signals(Err(n) => n > a)]"), 1, &["cannot be met"]);
    finds(
        &f("#[case(requires(a > 0), ensures(ret.is_ok())) ] #[case(requires(a < 2), ensures(ret.is_err()))]"),
        1,
        &["together"],
    );
    finds(&f("#[requires(a > 0)] #[case(requires(a == 0))] #[case(requires(a > 0))]"), 1, &["case 1 can never"]);
    finds(&f("#[case(requires(b == 0), ensures(false), signals(panic => true))]"), 0, &[]);
    finds(
        "#[requires(n > 0)] #[ensures(ret == n - 1)] fn g(n: u8) -> u8 {} #[requires(g(a) < 3)] fn f(a: u8) {}",
        1,
        &["break the precondition"],
    );
}

#[test]
fn what_is_outside_the_fragment_is_never_proved() {
    if lacks_z3() {
        return;
    }
    for (clause, why) in [
        ("forall(x in v, *x > 0)", "quantifier"),
        ("v[0] > 0", "item"),
        ("v == v", "collections"),
        ("x == x", "`f64`"),
        ("own == own", "not derived"),
        ("own.is_fine()", "bodies are not read"),
        ("again(1)", "recursive"),
        ("other::LIMIT > 0", "does not define"),
    ] {
        let code = format!(
            "const LIMIT: u8 = 1; struct Own; impl Own {{ fn is_fine(&self) -> bool {{ true }} }}
             #[ensures(ret == again(n))] fn again(n: u8) -> bool {{}}
             #[requires({clause})] #[ensures(ret > 0)] fn f(v: Vec<u8>, x: f64, own: Own) -> u8 {{}}"
        );
        let (status, proofs) = prove(&code);
        let own: Vec<_> = proofs.iter().filter(|one| one["subject"] == "f").collect();
        let is_undecided =
            |one: &&serde_json::Value| one["status"] == "undecided" && one["message"].to_string().contains(why);
        assert!(status == 3 && own.len() > 1 && own.iter().all(is_undecided), "{clause}: {own:#?}");
    }
    let (_, proofs) = prove("#[ensures(false)] #[signals(panic => v[0] > 0)] fn f(v: &[u8]) {}");
    assert!(proofs.iter().all(|one| one["status"] == "undecided"), "{proofs:#?}");
    finds(&tank("fn many() -> Vec<Self> {}"), 3, &["has this field"]);
}

#[test]
fn an_invariant_binds_other_impl_blocks_and_parameters_of_its_type() {
    if lacks_z3() {
        return;
    }
    let elsewhere = |method: &str| tank("") + &format!("impl Tank {{ {method} }}");
    let room = "#[pure] #[ensures(ret == self.gauge.top - self.gauge.level)] fn room(&self) -> u8 {}";
    finds(&elsewhere(room), 0, &[]);
    let set = "#[assignable(self.gauge.level)] #[ensures(self.gauge.level == n)] fn set(&mut self, n: u8) {}";
    finds(&elsewhere(set), 1, &["does not preserve"]);
    finds(&elsewhere(&format!("#[helper] {set}")), 0, &[]);
    finds(&(tank("") + "#[invariant(self.log.len() > 5)] impl Tank {}"), 1, &["can never hold"]);
    let pour = |fits: &str| {
        tank(&format!(
            "#[requires(n {fits} other.gauge.top - other.gauge.level)] #[assignable(other.gauge.level)]
             #[ensures(other.gauge.level.checked_sub(n) == Some(old(other.gauge.level)))]
             fn pour(&self, other: &mut Tank, n: u8) {{}}"
        ))
    };
    finds(&pour("<="), 0, &[]);
    finds(&pour(">"), 1, &["cannot be met", "does not preserve"]);
}

#[test]
fn a_listed_entry_may_come_to_a_map() {
    if lacks_z3() {
        return;
    }
    let grows = |ty: &str, by: u8| {
        format!(
            "#[requires(all.len() < 9)] #[assignable(all[key])] #[ensures(all.len() == old(all.len()) + {by})]
             fn f(all: &mut {ty}, key: &u8) {{}}"
        )
    };
    finds(&grows("BTreeMap<u8, u8>", 1), 0, &[]);
    finds(&grows("BTreeMap<u8, u8>", 2), 1, &["cannot be met"]);
    finds(&grows("Vec<u8>", 1), 1, &["cannot be met"]);
}

#[test]
fn values_are_ordered_as_rust_orders_them() {
    if lacks_z3() {
        return;
    }
    agrees_with_rustc! {
        {
            #[derive(PartialEq, PartialOrd)] struct Day { month: u8, day: u8 }
            #[derive(PartialEq, PartialOrd)] enum Rank { Low(bool), High }
            #[derive(PartialEq, PartialOrd)] enum Coded { First = 9, Second = 1 }
        }
        None < Some(0), Some(1) <= Some(0), Some(1) >= Some(1), Ok(9) < Err(0), (1, 9) > (2, 0), (1, 2) < (1, 3),
        Day { day: 9, month: 1 } < Day { day: 1, month: 2 }, Rank::Low(false) < Rank::Low(true),
        Rank::High > Rank::Low(true), Coded::First < Coded::Second
    }
}

#[test]
fn a_name_means_what_it_does_to_rustc() {
    if lacks_z3() {
        return;
    }
    let f = |items: &str, limit: &str| {
        format!("{items} #[requires(n < {limit})] #[ensures(ret == n + 1)] fn f(n: u8) -> u8 {{}}")
    };
    finds(&f("const MOST: u8 = 9;", "self::MOST"), 0, &[]);
    finds(&f("const MOST: u8 = 9;", "super::MOST"), 3, &["does not define"]);
    finds(&f("const MOST: u8 = 9;", "crate::MOST"), 3, &["does not define"]);
    finds(&f("mod own { pub const MOST: u8 = 9; } use own::MOST;", "MOST"), 0, &[]);
    finds(&f("mod own { const MOST: u8 = 9; } use other::MOST;", "MOST"), 3, &["does not define"]);
    let mode = "#[derive(PartialEq)] enum Mode { On, Off } use Mode::*;";
    finds(&format!("{mode} #[requires(a == On, a != Off)] fn f(a: Mode) {{}}"), 0, &[]);
    finds(
        &format!(
            "{mode} #[requires(match a {{ On => n > 0 -> n < 1, Off => false }}, n > 0)] fn f(a: Mode, n: u8) {{}}"
        ),
        1,
        &["never be met"],
    );
    finds("#[requires(a < b, b < 32)] #[ensures(ret == (1 << b) - a)] fn f((a, b): (u32, u32)) -> u32 {}", 0, &[]);
    let ring = |room: &str| {
        format!(
            "const N: usize = 0; struct Ring<const M: usize> {{ items: [u8; M], used: usize }}
             #[invariant(self.used <= N)] impl<const N: usize> Ring<N> {{
                 #[requires(self.used {room} self.items.len(), N < 9)] #[ensures(self.used == old(self.used) + 1)]
                 fn push(&mut self) {{}}
             }}"
        )
    };
    finds(&ring("<"), 0, &[]);
    finds(&ring("<="), 1, &["does not preserve"]);
}

#[test]
fn an_impl_must_admit_its_traits_calls_and_keep_its_promises() {
    if lacks_z3() {
        return;
    }
    let both = |inherited: &str, own: &str| {
        format!(
            "#[contract_trait] trait Halve {{ {inherited} fn half(&self, n: u8) -> u8; }} struct A;
             #[contract_trait] impl Halve for A {{ {own} fn half(&self, m: u8) -> u8 {{}} }}"
        )
    };
    let even = "#[requires(n % 2 == 0)] #[ensures(ret == n / 2)]";
    finds(&both(even, "#[case(requires(m < 10), ensures(ret <= 5))]"), 0, &[]);
    finds(&both(even, "#[requires(m % 2 == 0 || m < 10)] #[ensures(ret <= m)]"), 0, &[]);
    finds(&both(even, "#[requires(m % 4 == 0)]"), 1, &["refuses a call"]);
    let bounded = "#[ensures(ret <= n, ret < 9)]";
    finds(&both(bounded, "#[ensures(ret <= m)]"), 0, &[]);
    finds(&both(bounded, "#[ensures(ret % 2 == 0)]"), 0, &[]);
    finds(&both(bounded, "#[ensures(ret < 10)]"), 1, &["weaker than its trait's"]);
    finds(&both(even, "#[ensures(ret <= 5)]"), 1, &["contradicts its trait's"]);
    finds(&both("#[ensures(ret <= n)]", "#[requires(m < 10)]"), 1, &["refuses a call"]);
    finds("struct A; #[contract_trait] impl Halve for A { fn half(&self) {} }", 3, &["not in this file"]);
}

#[test]
fn integers_are_rusts() {
    if lacks_z3() {
        return;
    }
    type Meaning = fn(i8, i8) -> Option<i8>;
    let operations: [(&str, Meaning); 27] = [
        ("a + b", i8::checked_add),
        ("a * b", i8::checked_mul),
        ("a / b", i8::checked_div),
        ("a % b", i8::checked_rem),
        ("-a", |a, _| a.checked_neg()),
        ("a.abs()", |a, _| a.checked_abs()),
        ("a.pow(2)", |a, _| a.checked_pow(2)),
        ("a << b", |a, b| a.checked_shl(b as u32)),
        ("a >> b", |a, b| a.checked_shr(b as u32)),
        ("(a & b)", |a, b| Some(a & b)),
        ("(a & 0x36)", |a, _| Some(a & 0x36)),
        ("(-6 ^ a)", |a, _| Some(-6 ^ a)),
        ("(a | !0x41)", |a, _| Some(a | !0x41)),
        ("a.wrapping_add(b)", |a, b| Some(a.wrapping_add(b))),
        ("(a | !b)", |a, b| Some(a | !b)),
        ("(a ^ b)", |a, b| Some(a ^ b)),
        ("a.checked_div(b).unwrap_or(9)", |a, b| Some(a.checked_div(b).unwrap_or(9))),
        ("a.checked_rem(b).and_then(|c| c.checked_sub(126)).unwrap_or_default()", |a, b| {
            Some(a.checked_rem(b).and_then(|c| c.checked_sub(126)).unwrap_or_default())
        }),
        ("a.div_euclid(b)", i8::checked_div_euclid),
        ("a.rem_euclid(b)", i8::checked_rem_euclid),
        ("(a as u8).div_ceil(b as u8) as i8", |a, b| (b != 0).then(|| (a as u8).div_ceil(b as u8) as i8)),
        ("u8::try_from(a).map_or(b, |_| std::cmp::max(a, i8::min(b, 9)))", |a, b| {
            Some(if a < 0 { b } else { a.max(b.min(9)) })
        }),
        ("((a as u8).is_power_of_two()).then_some(a).unwrap_or(b)", |a, b| {
            Some(if (a as u8).is_power_of_two() { a } else { b })
        }),
        ("a.wrapping_sub(b)", |a, b| Some(a.wrapping_sub(b))),
        ("a.saturating_add(b)", |a, b| Some(a.saturating_add(b))),
        ("a.checked_sub(b).unwrap_or(9)", |a, b| Some(a.checked_sub(b).unwrap_or(9))),
        ("(a as u8 / 2 + b.abs_diff(0)) as i8", |a, b| Some((a as u8 / 2 + b.abs_diff(0)) as i8)),
    ];
    let (mut code, mut panicking) = (String::new(), Vec::new());
    for (number, (text, meaning)) in operations.into_iter().enumerate() {
        for (pair, (a, b)) in [(-128, -1), (-7, 2), (7, -2), (127, 0), (100, 7), (-100, 100)].into_iter().enumerate() {
            let (name, value) = (format!("f{number}_{pair}"), meaning(a, b));
            code += &format!("#[requires(a == {a}, b == {b})] #[ensures({text} == {})]", value.unwrap_or(0));
            code += &format!("fn {name}(a: i8, b: i8) {{}}\n");
            panicking.extend(value.is_none().then(|| format!("{name}: the postcondition cannot overflow or panic")));
        }
    }
    let done = with_file(&code).run("prove code.rs");
    let failed = done.out.lines().filter(|line| !line.starts_with("proved"));
    assert_eq!(failed.map(|line| line.trim_start_matches("failed: ")).collect::<Vec<_>>(), panicking);
}

#[test]
fn the_manual_shows_what_is_printed() {
    if lacks_z3() {
        return;
    }
    let done = with_file(examples("rust")[0]).run("prove code.rs");
    // The values are z3's choice.
    let is_fixed = |line: &&str| !line.contains("note:");
    let printed = done.out + &done.err;
    let [printed, shown] =
        [&printed, examples("text")[0]].map(|text| text.lines().filter(is_fixed).collect::<Vec<_>>());
    assert_eq!((done.status, printed), (1, shown));
}

#[test]
fn a_literal_takes_its_type_from_its_surroundings() {
    if lacks_z3() {
        return;
    }
    agrees_with_rustc! {
        {
            type Word = u16;
            const SIGN: u32 = 1 << 31;
            const LEAST: i8 = 1 << 7;
            const LOST: u8 = 3 << 7;
            const ALL: Word = !0;
            const FLAGS: u8 = (1 | 4) ^ (64 >> 2);
            const WEI: u128 = 10u128.pow(18);
            const WIDE: u128 = !1;
        }
        SIGN, LEAST, LOST, ALL, FLAGS, WEI, WIDE, Word::MAX, Word::from(FLAGS), (1 << 15) & ALL, ALL & !3, LEAST >> 1,
        SIGN.min(3 << 30), (0..1 << 31).contains(&SIGN), (if ALL > 0 { 1 << 7 } else { 0 }) - FLAGS, LEAST as u128
    }
    finds("const MOST: u8 = 200 + 100; #[requires(n < MOST)] fn f(n: u8) {}", 1, &["never be met", "can overflow"]);
}

#[test]
fn masks_and_counters_that_wrap_are_decided_on_wide_integers() {
    if lacks_z3() {
        return;
    }
    let ring = |room: &str| {
        format!(
            "struct Ring {{ read: u32, written: u32 }}
             #[invariant(self.written.wrapping_sub(self.read) as usize <= 16)] impl Ring {{
                 #[requires(self.written.wrapping_sub(self.read) {room} 16)] #[assignable(self.written)]
                 #[ensures(self.written == old(self.written).wrapping_add(1), ret == old(self.written) as usize & 15)]
                 fn push(&mut self) -> usize {{}}
             }}"
        )
    };
    finds(&ring("<"), 0, &[]);
    finds(&ring("<="), 1, &["does not preserve"]);
    finds("#[ensures(ret == a ^ b)] fn f(a: u64, b: u64) -> u64 {}", 0, &[]);
    finds("#[requires(a == 1, b == 6, n == 2, (a | b) << n == 28)] fn f(a: u64, b: u64, n: u32) {}", 0, &[]);
}

#[test]
fn a_collection_has_room_to_grow() {
    if lacks_z3() {
        return;
    }
    let push = |ty: &str| {
        format!("struct Entry(u8); #[ensures(all.len() == old(all.len()) + 1)] fn f<T>(all: &mut {ty}) {{}}")
    };
    ["Vec<u32>", "Vec<Entry>", "Vec<T>", "String", "HashMap<u8, T>"]
        .map(push)
        .iter()
        .for_each(|one| finds(one, 0, &[]));
    finds(&push("Vec<()>"), 1, &["can overflow"]);
    finds("#[ensures(ret.len() == n)] fn f(n: usize) -> Vec<u8> {}", 1, &["cannot be met"]);
}

#[test]
fn a_generic_type_may_hold_itself_or_leave_out_an_argument() {
    if lacks_z3() {
        return;
    }
    finds("struct Pair<T>(T, T); #[requires(p.0.0 < p.1.1)] fn f(p: Pair<Pair<u8>>) {}", 0, &[]);
    finds("struct Tree(Pair<Tree>); struct Pair<T>(Box<T>, u8); #[requires(t.0.1 > 0)] fn f(t: Tree) {}", 0, &[]);
    let items = "#[derive(PartialEq)] enum Error { Full } type Result<T, E = Error> = std::result::Result<T, E>;";
    finds(&format!("{items} #[ensures(ret == Err(Error::Full))] fn f() -> Result<u8> {{}}"), 0, &[]);
    finds("type A = bool; struct Two<A, B = A>(A, B); #[requires(t.1 == t.1)] fn f(t: Two<u8>) {}", 3, &["`_`"]);
}

#[test]
fn an_invariant_for_some_arguments_of_a_type_binds_no_others() {
    if lacks_z3() {
        return;
    }
    let open = |block: &str, result: &str| {
        format!(
            "struct Door<S>(u8, S); #[invariant(self.0 == 0)]
             {block} {{ #[ensures(ret.0 == 1)] fn open(self) -> {result} {{}} }}"
        )
    };
    finds(&open("impl Door<Shut>", "Door<Open>"), 0, &[]);
    finds(&open("impl Door<Shut>", "Door<Shut>"), 1, &["does not preserve"]);
    finds(&open("impl<S> Door<S>", "Door<Open>"), 1, &["does not preserve"]);
}
