//! FAST's files: what they mean, what the strategy decides of them, and what is refused.

use super::{counters, finding};
use crate::support::{outcome, seeds};
use enforce_verify::read_fast;

const READERS: &str = include_str!("../../../../examples/models/readers.fst");

#[track_caller]
fn answer(variables: &str, transitions: &[(&str, &str)], init: &str, bad: &str) -> String {
    outcome(&finding(&counters(variables, transitions, init, bad)))
}

#[test]
fn assignments_are_simultaneous_and_what_init_leaves_out_is_free() {
    assert_eq!(answer("x, y", &[("true", "x' = y, y' = x")], "x = 0 && y = 1", "x = y"), "holds");
    assert_eq!(answer("x, y", &[("true", "x' = x + 1")], "x = 0", "y < -7"), "0");
    assert_eq!(answer("x, y", &[("true", "y' = x, x' = ?")], "x = 0 && y = 0", "x = 5 && y = -9"), "2");
    assert_eq!(answer("x", &[], "x = 0 && x = 1", "true"), "holds");
}

#[test]
fn acceleration_finds_a_distant_failure_and_keeps_parity() {
    assert_eq!(answer("x", &[("true", "x' = x + 3")], "x = 0", "x = 3000"), "1000");
    assert_eq!(answer("x", &[("true", "x' = x + 6"), ("true", "x' = x - 9")], "x = 0", "x = 3001"), "holds");
    let turning = [("true", "x' = y + 2, y' = z, z' = x")];
    assert_eq!(answer("x, y, z", &turning, "x = 0 && y = 0 && z = 0", "x + y + z = 1001"), "holds");
}

#[test]
fn widening_proves_what_no_exact_search_ends_on() {
    let growing = [("true", "x' = x + y, y' = y + 1"), ("x > 5", "x' = 2x, y' = y + 2")];
    assert_eq!(answer("x, y", &growing, "x = 0 && y = 1", "y > x + 1"), "holds");
}

#[test]
fn a_product_with_a_parameter_is_decided_both_ways() {
    let nested = [("row < h && at < w", "at' = at + 1, n' = n + 1"), ("row < h && at >= w", "at' = 0, row' = row + 1")];
    let with_bound = |bad| answer("row, at, n, w, h", &nested, "row = 0 && at = 0 && n = 0 && w >= 0 && h >= 0", bad);
    assert_eq!(with_bound("n > w * h"), "holds");
    assert!(with_bound("n > 5 && n >= w * h").parse::<usize>().is_ok());
}

#[test]
fn a_net_with_many_places_keeps_its_tokens() {
    let places = Vec::from_iter((0..30).map(|at| format!("p{at}")));
    let step = |(from, to)| (format!("{from} >= 1"), format!("{from}' = {from} - 1, {to}' = {to} + 1"));
    let steps = Vec::from_iter(places.iter().zip(places.iter().cycle().skip(1)).map(step));
    let steps = Vec::from_iter(steps.iter().map(|(guard, action)| (&guard[..], &action[..])));
    let (variables, first) =
        (places.join(", ") + ", k", format!("k >= 1 && p0 = k && {} = 0", places[1..].join(" = 0 && ")));
    assert_eq!(["p20 > k", "p6 >= k"].map(|bad| answer(&variables, &steps, &first, bad)), ["holds", "6"]);
}

#[test]
fn a_factor_can_be_made_of_several_parameters() {
    let rows = [("x < n && y < m", "y' = y + 1, c' = c + 1"), ("x < n && y >= m", "y' = b, x' = x + 1, c' = c + 1")];
    let with = |bad| answer("a, b, c, m, n, x, y", &rows, "x = a && y = b && c = 0 && a <= n && b <= m", bad);
    assert_eq!(with("c > (n - a) * (m - b + 1)"), "holds");
    assert!(with("c > (n - a) * (m - b)").parse::<usize>().is_ok());
}

#[test]
fn a_parameter_of_a_product_can_have_either_sign() {
    let adding = [("i < y", "i' = i + 1, p' = p + x")];
    assert_eq!(answer("i, p, x, y", &adding, "i = 0 && p = 0 && y >= 0", "i >= y && p != x * y"), "holds");
    assert_eq!(answer("i, p, x, y", &adding, "i = 0 && p = 0 && y = 3", "i = 2 && p > x * y"), "2");
}

#[test]
fn a_number_past_64_bits_gives_no_answer() {
    let doubling = [("true", "x' = 4611686018427387904x")];
    assert_ne!(answer("x", &doubling, "x = 1", "x > 4611686018427387904"), "holds");
    assert_eq!(answer("x", &[], "x = 0", "4611686018427387904 * 4 = x"), "undecided");
}

#[test]
fn a_strategy_can_name_regions_and_steer_fast() {
    let steering = "setMaxState(0); Transitions t := {read, write}; Region both := {reading >= 1} && {writing >= 1};
        Region reach := post*(init, t, 2); Region bad := both || {writing > 1};
        if (isEmpty(reach && bad)) then print(\"safe; }\"); else print(\"unsafe\"); endif }";
    let text = format!("\u{feff}{}{steering}", READERS.split("Region bad").next().unwrap()).replace('\n', "\r\n");
    assert_eq!(outcome(&finding(&text)), "holds");
}

#[test]
fn mistakes_are_named() {
    let deep = |opening: &str| format!("{}1 = idle", opening.repeat(100_000));
    for (old, new, message) in [
        ("guard := reading", "guard := raeding", "there is no variable `raeding`"),
        ("to := open", "to := shut", "there is no state `shut`"),
        ("idle, reading", "idle, idle", "`idle` is given twice"),
        ("reading' = reading + 1", "idle' = 0", "`idle` is given twice"),
        ("reading >= 1", "reading", "expected a condition"),
        ("reading >= 1", "reading >= 99999999999999999999", "larger than 2^62"),
        ("reading >= 1", "reading % 0 >= 1", "divides by zero"),
        ("reading >= 1", &deep("("), "levels deep"),
        ("reading >= 1", &deep("!"), "levels deep"),
        ("reading >= 1", &deep("-"), "levels deep"),
        ("reading >= 1", &deep("idle * "), "levels deep"),
        ("reading >= 1", &deep("true => "), "levels deep"),
        ("Region init", "Region start", "no region `init`"),
        ("strategy", "/* strategy", "this has no `*/`"),
    ] {
        let error = read_fast(&READERS.replacen(old, new, 1)).unwrap_err();
        assert!(error.message.contains(message), "{}", error.message);
    }
    assert_eq!(outcome(&finding(&READERS.replacen("reading >= 1", &deep("0 + ")[80_000 * 4..], 1))), "holds");
}

#[test]
fn no_damage_to_a_file_makes_the_reader_panic() {
    let words: Vec<_> = READERS.split_inclusive([' ', ';', '{', '\'']).collect();
    let read = seeds(2000).filter(|&seed| {
        let (mut random, mut words) = (fastrand::Rng::with_seed(seed), words.clone());
        for _ in 0..random.u8(1..4) {
            let (at, from) = (random.usize(..words.len()), random.usize(..words.len()));
            words[at] = random.choice([words[from], "", "é", "}", "(", "\"", "?", "-"]).unwrap();
        }
        read_fast(&words.concat()).is_ok()
    });
    assert!(read.count() > 0);
}

#[test]
fn a_product_follows_a_counter_that_starts_as_its_factor() {
    let down = [("row > 0 && at > 0", "at' = at - 1, n' = n + 1"), ("row > 0 && at <= 0", "at' = w, row' = row - 1")];
    assert_eq!(
        answer("row, at, n, w, h", &down, "row = h && at = w && n = 0 && w >= 0 && h >= 0", "n > w * h"),
        "holds"
    );
}
