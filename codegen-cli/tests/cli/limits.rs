//! Past each kind of limit comes a refusal that names it, within 300 MB of addresses.

use crate::support::{Done, Folder, monitor};

/// The command's own code is not counted, since it is several times as large when it is not optimised.
fn capped(folder: &Folder, arguments: &str) -> Done {
    let code = std::fs::metadata(env!("CARGO_BIN_EXE_enforce")).unwrap().len().min(64 << 20) / 1024;
    folder.shell(&format!("ulimit -v {} && exec enforce {arguments}", 300_000 + code))
}

fn rows(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    std::iter::once(header.into()).chain((0..count).map(row)).map(|line: String| line + "\n").collect()
}

/// The line that an error names.
fn line_of(done: &Done) -> usize {
    done.err.split_once("line ").and_then(|(_, rest)| rest.split(':').next()?.parse().ok()).unwrap()
}

#[test]
fn a_spec_past_a_limit_is_refused_by_name() {
    let property = |body: String| format!("property P {{ event a, b; {body} }}");
    let nested = |open: &str, close: &str| open.repeat(20_000) + "a" + &close.repeat(20_000);
    let hoa = "HOA: v1 Start: 0 AP: 1 \"a\" Acceptance: 0 t --BODY-- State: 0";
    let cases = [
        ("enf", property(format!("require {};", nested("(", ")"))), "nested more than"),
        ("enf", property(format!("require {};", nested("absence(", ")"))), "nested more than"),
        ("enf", property(format!("require {};", nested("forall x: u8. ", ""))), "nested more than"),
        ("enf", property(format!("grammar {{ S -> {}; }}", nested("(", ")"))), "nested more than"),
        ("enf", property(";".repeat(4_000_000)), "more than 1000000 tokens"),
        ("enf", " ".repeat(5 << 20), "larger than 4 MiB"),
        ("enf", property("match a{50001};".into()), "repeat count"),
        ("enf", property("grammar { S -> _* a _{24} | b S b; }".into()), "size budget"),
        ("enf", property("require once[..99999999999999999999h] a;".into()), "too long"),
        ("hoa", format!("{hoa} [{}] 0 --END--", nested("(", ")").replace('a', "0")), "nested more than"),
        ("pml", format!("never {{ {} }}", nested("do :: ", " od")), "nested more than"),
        ("jtpl", nested("after m called ", ""), "nested more than"),
        ("ltl", format!("RULE = {}", nested("not ", "").replace('a', "A")), "nested more than"),
        ("xml", format!("<nta>{}</nta>", nested("<b>", "</b>")), "nested more than"),
        ("dot", format!("digraph x {}", nested("{", "}")), "nested more than"),
    ];
    for (extension, text, expected) in cases {
        let name = format!("big.{extension}");
        capped(&Folder::with_spec("").and(&name, text), &format!("check {name}")).refused(&[expected]);
    }
}

#[test]
fn many_mistakes_and_long_names_give_a_short_answer() {
    let unknown = rows("", 5000, |number| format!("const C{number} = C{number}0000;"));
    let done = Folder::with_spec(unknown).run("check spec.enf");
    assert_eq!(done.err.matches("error: ").count(), 100);
    let done = Folder::with_spec(format!("property P {{ require {}; }}", "x".repeat(100_000))).run("check spec.enf");
    done.refused(&["unknown name"]);
    assert!(done.err.len() < 5000, "{}", done.err.len());
}

#[test]
fn an_endless_line_is_refused() {
    let folder = Folder::with_spec(crate::support::PAIRS);
    capped(&folder, "monitor spec.enf /dev/zero").refused(&["longer than 4 MiB"]);
}

/// Runs a command on rows that each add one to what it keeps, and expects a refusal soon after the `limit`.
fn assert_refused_at(limit: usize, command: &str, spec: &str, words: &[&str]) {
    let log = rows("time,event,user", limit + limit / 16, |user| format!("{},join,user{user}", user / 1000));
    let done = capped(&Folder::with_spec(spec).and("log", log), &format!("{command} spec.enf log"));
    done.refused(words);
    assert!(line_of(&done) > limit + 1, "{}", done.err);
}

#[test]
fn a_million_rate_limits_can_be_live_and_more_are_refused() {
    let spec = "property Quota(user: str) { event join(user); require always count[..1h](join) <= 5; }";
    assert_refused_at(
        1_024_000,
        "monitor --threads 2",
        spec,
        &["1024000 live instances", "capacity 2048000 instances;"],
    );
}

#[test]
fn a_million_rows_can_be_delayed_and_more_are_refused() {
    let spec = "property Late { event join(user: str); clock x;
        automaton { accepting state S { join if x >= 1h; } } enforce delay; }";
    assert_refused_at(1_000_000, "apply", spec, &["line 1000002", "holds 1000000 rows", "capacity"]);
}

#[test]
#[ignore = "each case takes several seconds unoptimised"]
fn larger_monitors_tables_and_reordered_rows_are_refused_at_their_limits() {
    let late = "property Pair(user: str) { event join(user), leave(user); match (join leave)*; enforce transaction; }";
    assert_refused_at(256_000, "apply", late, &["256000 live instances"]);
    let fresh =
        "property Fresh { event join(user: str); require always forall u. join(u) -> !previously once join(u); }";
    assert_refused_at(1_000_000, "monitor", fresh, &["1000000 values", "capacity"]);
    let pairs = "property Pairs { event join(user: str, time: u32), leave(user, time);
        require always forall u, t. leave(u, t) -> once join(u, t); }";
    assert_refused_at(250_000, "monitor", pairs, &["1000000 values"]);
    assert_refused_at(500_000, "monitor", &fresh.replace("str", "id"), &["500000 `id`s have not ended", "`drop`"]);
    for (limit, body) in [
        (1_024_000, "require always (join -> eventually[..1h] leave);"),
        (512_000, "require always (join -> eventually[1s..1h] leave);"),
        (512_000, "grammar { S -> (join S leave)*; }"),
        (256_000, "require always (join -> eventually[..1h] (leave && eventually[1s..2s] join));"),
    ] {
        let spec = format!("property Heavy(user: str) {{ event join(user), leave(user); {body} }}");
        assert_refused_at(limit, "monitor", &spec, &[&format!("{limit} live instances")]);
    }
    let any = "property Any { event join(user: str), leave; never join leave; }";
    assert_refused_at(1_000_000, "monitor --reorder 1h", any, &["`--reorder` holds 1000000 rows"]);
}

#[test]
fn the_symbolic_engine_keeps_within_the_addresses() {
    let folder = Folder::with_spec(include_str!("../../../examples/models/peterson.enf"));
    assert!(capped(&folder, "verify spec.enf --engine symbolic").fine().contains("by the symbolic engine"));
}

#[test]
fn many_quick_symbolic_searches_keep_within_the_addresses() {
    let checks = String::from_iter((0..20).map(|n| format!("ctl AG EF n + {n} == {n};")));
    let model = format!("model M {{ var n: 0..2 = 0; process P {{ state S {{ flip {{ n = 1 - n; }} }} }} {checks} }}");
    capped(&Folder::with_spec(&model), "verify spec.enf --engine symbolic").fine();
}

#[test]
fn running_out_of_memory_is_a_refusal() {
    let spec = format!(
        "property Large(user: u32) {{ event join(user); var note: str = \"{}\"; require always note != \"\"; never join join; }}",
        "x".repeat(1 << 20)
    );
    let folder = Folder::with_spec(spec).and("log", rows("event,user", 1000, |user| format!("join,{user}")));
    capped(&folder, "monitor spec.enf log").refused(&["out of memory"]);
}

#[test]
fn instances_that_time_has_made_idle_do_not_count_against_a_capacity() {
    let spec =
        "property Spaced(user: u32) { event call(user); require minimum_gap(call, 60s); capacity 100 instances; }";
    monitor(spec, rows("time,event,user", 1000, |user| format!("{user},call,{user}")), "").fine();
}

#[test]
fn a_crowd_of_deadlines_and_of_open_waits_is_reported_in_order_by_any_number_of_threads() {
    let spec = "property Reply(k: u32) { event ask(k), answer(k); require response_within(ask, answer, 1h); }";
    let trace = rows("time,event,k", 66_000, |row| format!("{},ask,{}", row / 100, 66_000 - row)) + "3610.5,ask,0\n";
    let [one, three] = [1, 3].map(|threads| monitor(spec, &trace, &format!("--threads {threads}")));
    let key = |line: &str| line.split('"').skip_while(|word| *word != "k").nth(2).unwrap().parse::<u32>().unwrap();
    let missed = (0..11).flat_map(|second| 66_000 - 100 * second - 99..=66_000 - 100 * second);
    assert!(one.out.lines().map(key).eq(missed.chain(0..=64_900u32)));
    assert!(one.out == three.out && one.err == three.err, "{}", three.err);
}

#[test]
fn a_corrector_with_no_room_for_a_key_stops_the_command() {
    let spec = "property Pairs(k: u8) { event a(k), b(k); match (a b)*; enforce transaction; capacity 2 instances; }";
    crate::support::apply(spec, "event,k\na,1\na,2\na,3\n", "").refused(&["line 4", "2 live instances"]);
}
