//! Corners of the language that the seeded tests do not generate.
#![cfg(feature = "interpreter")]

use enforce_compiler::interpret::{Interpreter, Step};
use enforce_compiler::plan::{Type, Value};
use enforce_compiler::{Depth, Plan, Source, compile, limits};
use enforce_runtime::{Cause, Checker, Time};

fn plan(source: Source<'_>) -> Plan {
    let mut compiled = compile(source, Depth::Analysis);
    assert!(!compiled.has_errors(), "{:?}", compiled.diagnostics);
    compiled.properties.remove(0).plan
}

fn property(body: &str) -> Plan {
    plan(Source::File(&format!("property P {{ {body} }}")))
}

fn errors(text: &str) -> Vec<String> {
    compile(Source::File(text), Depth::Plan).diagnostics.into_iter().map(|error| error.message).collect()
}

/// Runs steps written as `event seconds values…`, and returns each report's step and cause.
fn reports(plan: &Plan, trace: &[&str]) -> Vec<(usize, Cause)> {
    let interpreter = Interpreter::new(plan);
    let (mut checker, mut found) = (Checker::new(&interpreter), Vec::new());
    for (number, step) in trace.iter().enumerate() {
        let mut words = step.split(' ');
        let (name, seconds) = (words.next().unwrap(), words.next().map_or(0, |seconds| seconds.parse().unwrap()));
        let values = plan.inputs.iter().map(|input| match (input.ty.zero(), words.next()) {
            (zero, None) => zero,
            (Value::Int(_), Some(word)) => Value::Int(word.parse().unwrap()),
            (Value::Wide(_), Some(word)) => Value::Wide(word.parse().unwrap()),
            (Value::Float(_), Some(word)) => Value::Float(word.parse().unwrap()),
            (Value::Bool(_), Some(word)) => Value::Bool(word == "true"),
            (Value::Text(_), Some(word)) => Value::Text(word.into()),
        });
        let (values, event) =
            (Vec::from_iter(values), plan.events.iter().position(|event| event.name == name).unwrap());
        let report = checker.push(Step { event, values: &values }, Time::from_secs(seconds)).err();
        found.extend(report.iter().flat_map(|report| report.iter()).map(|violation| (number, violation.cause())));
    }
    found
}

fn rows(plan: &Plan, trace: &[&str]) -> Vec<usize> {
    reports(plan, trace).into_iter().map(|(row, _)| row).collect()
}

#[test]
fn a_declared_name_wins_over_an_operator_word() {
    let lock = property("require always (acquire -> X (!acquire unless release)); event acquire, release;");
    assert_eq!(rows(&lock, &["acquire", "release", "acquire", "acquire", "acquire"]), [3, 4]);
    let iterator = property("event next, once; require always (next -> previously once);");
    assert_eq!(rows(&iterator, &["once", "next", "next"]), [2]);
}

#[test]
fn arithmetic_faults_are_violations_that_say_so() {
    let sum = property(
        "event add(n: u8); var total: u8 = 250; automaton { accepting state S { add if 9 / n > 0 { total += n; } } }",
    );
    assert_eq!(reports(&sum, &["add 0 5", "add 0 1", "add 0 0"]), [(1, Cause::Overflow), (2, Cause::DivisionByZero)]);
    let least = property("event e(n: i8); require always (n % -1 == 0);");
    assert_eq!(reports(&least, &["e 0 -127", "e 0 -128"]), [(1, Cause::Overflow)]);
}

#[test]
fn a_guard_keeps_a_division_from_being_computed_wherever_else_it_is_written() {
    let guarded = property(
        "signal n: u32, ok: bool, safe: bool; require always (ok -> 6 / n > 1); require always (safe -> 6 / n > 1);",
    );
    assert_eq!(reports(&guarded, &[" 0 0 false false", " 0 0 false true"]), [(1, Cause::DivisionByZero)]);
}

#[test]
fn integers_of_different_types_compare_exactly() {
    let mixed = property("event e(a: u64, b: i64, c: u128); require always (a > b && c >= a);");
    assert_eq!(
        rows(&mixed, &["e 0 18446744073709551615 -1 340282366920938463463374607431768211455", "e 0 0 0 0"]),
        [1]
    );
}

#[test]
fn a_test_of_a_missing_field_or_of_nan_is_false() {
    let fields = property("event a(flag: bool, x: f64), b; never [flag == false] | [x <= 1] | [x > 1 && flag];");
    assert_eq!(rows(&fields, &["b", "a 0 true NaN", "a 0 false NaN", "a 0 true 2"]), [2, 3]);
}

#[test]
fn conditions_read_the_memory_as_it_was_and_statements_run_in_order() {
    let body = r#"event set(to: str), use_it; var name: str = ""; var n: u8 = 0;
        automaton { accepting state S { set { name = to; n = 1; n += n; } use_it; } }
        require always (name != "root" || n != 2);"#;
    assert_eq!(rows(&property(body), &["set 0 root", "use_it", "set 0 ann", "use_it"]), [1, 2]);
}

#[test]
fn done_is_every_way_of_returning() {
    let outcomes = property("event f, f.ok, f.done; require always (f -> next f.done);");
    assert_eq!(rows(&outcomes, &["f", "f.ok", "f", "f.done", "f", "f"]), [5]);
}

#[test]
fn constants_fold_into_durations_and_counts() {
    let text = "const GAP: duration = 1.5s; const N = 2; property P { event a, b; require always (count[..2 * GAP](a) <= N); never b{N}; }";
    assert_eq!(rows(&plan(Source::File(text)), &["a 0", "a 1", "a 2", "a 4", "b 4", "b 4"]), [2, 5]);
}

#[test]
fn count_takes_any_comparison_and_any_range() {
    let balance = property("event open, close; require always (count(close) <= count(open));");
    assert_eq!((rows(&balance, &["open", "close", "close", "open"]), balance.is_timed()), (vec![2], false));
    let limit = property("event a(limit: u8); require always (count[..10s](a) <= limit);");
    assert_eq!(rows(&limit, &["a 0 1", "a 1 1", "a 2 3", "a 12 1"]), [1]);
}

#[test]
fn unless_with_a_range_is_until_or_lasting_through_it() {
    let waits = property("event a, b, c; require (!c) unless[2s..=4s] b;");
    assert_eq!(
        [&["b 0", "c 1"][..], &["a 0", "b 2", "c 3"], &["a 0", "c 5"], &["a 0", "c 4"]]
            .map(|trace| rows(&waits, trace).len()),
        [1, 0, 0, 1]
    );
}

#[test]
fn one_sided_ranges_compile_to_bounded_state_and_two_sided_futures_say_that_they_do_not() {
    for formula in [
        "a -> eventually[..=2s] b",
        "a -> always[..5s] !b",
        "b -> (!c since[3s..=10s] a)",
        "count[..1s](a) <= 100",
        "(a -> eventually[..1s] b) until c",
    ] {
        let plan = property(&format!("event a, b, c; require always ({formula});"));
        assert!(plan.queues().all(|(_, storage)| storage.is_bounded && storage.is_inline), "{formula}");
    }
    assert!(property("event a, b; require always (a -> eventually[1s..=2s] b);").can_overflow());
}

#[test]
fn a_rate_limit_can_be_enforced_beside_uncontrollable_events_that_it_does_not_count() {
    let limit = |counted: &str| {
        errors(&format!(
            "property P {{ event a; uncontrollable event u; require always (count[..1s]({counted}) <= 2); enforce suppress; }}"
        ))
    };
    assert_eq!(limit("a"), [""; 0]);
    assert!(
        limit("a || u")[0].contains("uncontrollable events depend on `count[..1s](a || u) <= 2`"),
        "{:?}",
        limit("a || u")
    );
}

#[test]
fn spots_and_spins_spellings_mean_the_same() {
    let tables = |formula| format!("{:?}", plan(Source::Ltl(formula)).machines);
    assert_eq!(tables("[](p0 => <>p1) /\\ ~(p2 V p0)"), tables("G(p0 -> F p1) && !(p2 R p0)"));
    assert_eq!(tables("GFp0 | (p1 M 1) & XXp0"), tables("(G F p0) || (true U (p1 && true)) && X X p0"));
    assert_eq!(
        Vec::from_iter(plan(Source::Ltl("Open U \"Go on\"")).inputs.iter().map(|input| (&input.name[..], input.ty))),
        [("Open", Type::Bool), ("Go on", Type::Bool)]
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let text = "/// Doc.\nproperty P {\n    event a, b; // note\n    never a\n        b;\n}\n";
    let (clean, saved) =
        (plan(Source::File(text)), plan(Source::File(&format!("\u{feff}{}", text.replace('\n', "\r\n")))));
    assert_eq!((&saved.doc[..], &saved.requirements[0].text[..]), ("Doc.", "never a b"));
    assert_eq!(format!("{:?}", clean.machines), format!("{:?}", saved.machines));
}

#[test]
fn machines_are_minimal_and_independent_parts_are_not_multiplied() {
    assert_eq!(property("event a, b; match (a b a b)* | (a b)*;").machines[0].states.len(), 2);
    assert_eq!(property("event a, b; never a{5000};").machines[0].states.len(), 5000);
    let responses = Vec::from_iter((0..40).map(|n| format!("G(a{n} -> F b{n})"))).join(" & ");
    assert!(plan(Source::Ltl(&responses)).machines.iter().map(|machine| machine.states.len()).eq([2; 40]));
}

#[test]
fn what_is_past_a_limit_is_refused_by_name() {
    let deep = limits::NESTING * 100;
    let cases = [
        (format!("require {}a{};", "(".repeat(deep), ")".repeat(deep)), "nested more than"),
        (format!("require {}a;", "!".repeat(deep)), "nested more than"),
        (format!("require a{};", " until a".repeat(deep)), "nested more than"),
        (format!("require a{};", " <-> a".repeat(deep)), "nested more than"),
        (format!("require n{} > 0;", " + n".repeat(deep)), "nested more than"),
        (format!("match a{};", "*".repeat(deep)), "nested more than"),
        (format!("match {};", "a? ".repeat(deep)), "longer than"),
        ("match a{99999999};".into(), "repeat count"),
        ("require once[..9999999999h] a;".into(), "too long"),
        ("never a;".repeat(200), "size budget"),
    ];
    for (body, expected) in cases {
        let errors = errors(&format!("property P {{ event a(n: u8), b; {body} }}"));
        assert!(matches!(&errors[..], [only] if only.contains(expected)), "{expected}: {errors:?}");
    }
}

#[test]
fn no_edit_of_a_spec_makes_the_compiler_panic() {
    let spec = r#"const N : u8 = 2 ; property P ( k : str ) { creation event a ( k , n : u32 ) ; uncontrollable event b ( k ) , c ;
        signal s : bool , f : f64 ; var v : i64 = - 1 ; clock x , y ; capacity 9 ; enforce suppress ;
        require always ( a && n / 2 > N -> ( s until [ .. 2s ] b ) || once [ 1s ..= 3s ] c && count [ .. 1s ] ( a ) <= 3 ) ;
        match ( a ~ b | [ k == "é" ] { 1 , 2 } & _ ) * ; never a ! b + ;
        automaton { accepting state A { a if x - y < 1ms -> B { v += n as i64 ; reset x ; } _ ; } state B { b , c if f > 0.5 -> A ; } } }"#;
    let words: Vec<_> = spec
        .split_whitespace()
        .chain(["\"", "/*", "'", "\\", "é", "r#", "1e", "0x", "r\"", ".", "X", "since", "->"])
        .collect();
    let (length, mut random, mut accepted) = (spec.split_whitespace().count(), fastrand::Rng::with_seed(0), 0);
    for _ in 0..std::env::var("ENFORCE_SEEDS").map_or(1500, |seeds| seeds.parse().unwrap()) {
        let mut edited = words[..length].to_vec();
        for _ in 0..random.usize(1..3) {
            let place = random.usize(..edited.len());
            edited.splice(place..place + random.usize(..2), random.bool().then(|| words[random.usize(..words.len())]));
        }
        let text = edited.join(" ").replace("enforce suppress ;", if random.bool() { "" } else { "enforce halt;" });
        for source in
            [Source::File(&text), Source::Ltl(text.split("require").last().unwrap().split(';').next().unwrap())]
        {
            let (Source::File(text) | Source::Ltl(text) | Source::Embedded(text, _)) = source;
            let compiled = compile(source, Depth::Analysis);
            assert!(compiled.diagnostics.iter().all(|error| text.get(error.span.range()).is_some()), "{text}");
            accepted += usize::from(!compiled.has_errors());
        }
    }
    assert!(accepted > 20, "only {accepted} edits reached the later stages");
}
