//! On random models with small bounds, the region engine agrees with the explicit one.

use crate::random::{Model, atom};
use crate::support::{holds, on, run, seeds};
use enforce_verify::{Direction, Engine, Explorer, Verdict, read_models};
use fastrand::Rng;

/// Counts the checks that fail and that hold.
#[derive(Default)]
struct Tally([usize; 2]);

impl Tally {
    /// The checks of `text` on regions must come out as those of `finite` do, state by state.
    #[track_caller]
    fn compare(&mut self, text: &str, finite: &str) {
        let answers = |text, engine| {
            let findings = run(text, on(engine)).0.into_iter();
            let kept = findings.filter(|one| one.title != "no fault" || matches!(one.verdict, Verdict::Fails(_)));
            Vec::from_iter(
                kept.map(|finding| (!matches!(finding.verdict, Verdict::Undecided(_))).then(|| holds(&finding))),
            )
        };
        let expected = answers(finite, Engine::Explicit);
        assert_eq!(answers(text, Engine::Regions), expected, "{text}");
        expected.into_iter().flatten().for_each(|answer| self.0[usize::from(answer)] += 1);
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.0.iter().all(|&count| count >= 4), "{:?}", self.0);
    }
}

/// One process of three states, each with a header and its edges.
fn process(name: &str, random: &mut Rng, header: fn(&mut Rng) -> String, edge: fn(&mut Rng) -> [String; 2]) -> String {
    let mut text = format!("process {name} {{\n");
    for state in 0..3 {
        text += &format!("  state S{state} {} {{\n", header(random));
        for number in 0..random.u8(1..3) {
            let ([guard, body], to) = (edge(random), if number == 0 { (state + 1) % 3 } else { random.u8(..3) });
            text += &format!("    e{state}{number} if {guard} -> S{to} {{ {body} }}\n");
        }
        text += "  }\n";
    }
    text + "}\n"
}

fn comparison(random: &mut Rng) -> &'static str {
    random.choice(["<", "<=", "<=", ">", ">=", "==", "!="]).unwrap()
}

#[test]
fn with_arrays_channels_and_formulas() {
    let mut tally = Tally::default();
    for seed in seeds(4) {
        let random = &mut Rng::with_seed(seed);
        let (model, [p, q, r]) = (Model::new(random), [(); 3].map(|()| atom(random)));
        let text =
            model.text(&format!("invariant {p} || {q}; require G ({q} -> X ({r} || {p})); ctl AG ({r} || {q});"));
        tally.compare(&text, &text);
    }
}

pub fn counter_test(random: &mut Rng) -> String {
    let left = random.choice(["x", "y", "z", "x + y", "x - z", "2 * x - 3 * y", "(x + y) % 3", "x / 2"]).unwrap();
    format!("{left} {} {}", comparison(random), random.i8(-2..9))
}

/// Each step keeps the counters from -12 to 12.
pub fn counter_model(random: &mut Rng) -> String {
    let edge = |random: &mut Rng| {
        let (mut guard, mut body) = (if random.bool() { counter_test(random) } else { "true".into() }, String::new());
        let names = random.choice([&["x"][..], &["y"], &["z"], &["x", "y"], &["y", "z"]]).unwrap();
        for name in names {
            let others = ["0", "z", "1 - z", "z + z", "y + z"];
            let value = if random.u8(..4) == 0 {
                random.choice(others).unwrap().replace('y', name)
            } else {
                format!("{name} + {}", random.i8(-1..4))
            };
            guard += &format!(" && -12 <= {value} && {value} <= 12");
            body += &format!("{name} = {value};");
        }
        [guard, body]
    };
    let mut text = format!(
        "model M {{ var x: int = 0, y: int = 1, z: int = 0;\n{}",
        process("P", random, |_| String::new(), edge)
    );
    for _ in 0..3 {
        text += &format!("invariant {} || {} || P.S1;\n", counter_test(random), counter_test(random));
    }
    text + "}"
}

#[test]
fn with_counters() {
    let mut tally = Tally::default();
    for seed in seeds(12) {
        let text = counter_model(&mut Rng::with_seed(seed));
        tally.compare(&text, &text.replace(": int", ": -12..=12"));
    }
}

#[test]
fn acceleration_is_exact_and_guesses_lose_no_state() {
    for seed in seeds(3) {
        let text = counter_model(&mut Rng::with_seed(seed));
        let explorer = Explorer::new(&read_models(&text).unwrap()[0], Some(&text)).unwrap();
        let starts = [
            (explorer.initial(), Direction::Forward),
            (explorer.region("P.S0 && x == 4 && y == 3 && z == 2").unwrap(), Direction::Backward),
        ];
        for (start, direction) in starts {
            let exact = start.star("iterate", direction).unwrap();
            assert!(exact.includes(&start.star("accelerate", direction).unwrap()).unwrap(), "{text}");
            for method in ["accelerate", "extrapolate", "widen", "widen by edge", "widen by guard"] {
                assert!(start.star(method, direction).unwrap().includes(&exact).unwrap(), "{method} in {text}");
            }
        }
    }
}

#[test]
fn with_clocks() {
    fn test(random: &mut Rng) -> String {
        format!("{} {} {}ns", random.choice(['x', 'y']).unwrap(), comparison(random), random.u8(..5))
    }
    let header = |random: &mut Rng| {
        let bound = format!("while {} <= {}ns", random.choice(['x', 'y']).unwrap(), random.u8(1..5));
        if random.bool() { bound } else { String::new() }
    };
    let edge = |random: &mut Rng| {
        [test(random), random.choice(["", "reset x;", "reset y;", "reset x; n = 1 - n;"]).unwrap().into()]
    };
    let mut tally = Tally::default();
    for seed in seeds(10) {
        let random = &mut Rng::with_seed(seed);
        let body = process("P", random, header, edge);
        let checks = String::from_iter(
            (0..3).map(|at| format!("invariant !P.S{at} || n == 0 || {} || {};", test(random), test(random))),
        );
        // The same in whole nanoseconds: clocks stop past every constant, and a step that breaks a bound is a dead end.
        let (mut stays, mut ticking) = (vec!["true".to_owned()], String::new());
        for line in body.lines() {
            let (head, bound) = line.split_once("while ").unwrap_or((line, ""));
            stays.extend(bound.strip_suffix(" {").map(|bound| format!("(!P.{} || {bound})", &head[8..10])));
            ticking +=
                &format!("{}{}\n", head.replace(" if ", " if fine && "), if bound.is_empty() { "" } else { "{" });
        }
        let finite = format!(
            "model M {{ var x: 0..=6 = 0, y: 0..=6 = 0, n: 0..2 = 0; signal fine = {}; allow deadlock; {ticking}
            process T {{ state T {{ tick if fine {{ x = min(x + 1, 6); y = min(y + 1, 6); }} }} }} {} }}",
            stays.join(" && "),
            checks.replace("invariant ", "invariant !fine || ")
        );
        let finite = finite.replace("ns", "").replace("reset x", "x = 0").replace("reset y", "y = 0");
        for how in ["zone", "linear"] {
            let head = format!("model M {{ clock x, y; var n: 0..2 = 0; represent x, y as {how}; allow deadlock;");
            tally.compare(&format!("{head} {body} {checks} }}"), &finite);
        }
    }
}

pub fn channel_model(random: &mut Rng) -> String {
    let edge = |random: &mut Rng| {
        let (channel, message) = (random.choice(['c', 'd']).unwrap(), random.u8(..2));
        match random.u8(..7) {
            0 | 1 | 5 | 6 => ["sent < 4".into(), format!("send {channel}({message}); sent += 1;")],
            2 => ["true".into(), format!("receive {channel}(?m);")],
            3 => ["sent < 4".into(), format!("receive c({message}); send {channel}(m); sent += 1;")],
            _ => ["true".into(), format!("receive {channel}({message});")],
        }
    };
    let processes = ["P", "Q"].map(|name| process(name, random, |_| String::new(), edge)).concat();
    let check = |_| format!("invariant !(P.S{} && Q.S{} && m == {});", random.u8(..3), random.u8(..3), random.u8(..2));
    let checks = String::from_iter((0..3).map(check));
    format!(
        "model M {{ channel c: 0..2 lossy, d: 0..2 lossy; var sent: 0..=4 = 0, m: 0..2 = 0; allow deadlock; {processes} {checks} }}"
    )
}

#[test]
fn with_lossy_channels() {
    let mut tally = Tally::default();
    for seed in seeds(10) {
        let text = channel_model(&mut Rng::with_seed(seed));
        let losing = "allow deadlock; process L { state L { c { receive c(_); } d { receive d(_); } } }";
        tally.compare(&text, &text.replace("lossy", "capacity 4").replace("allow deadlock;", losing));
    }
}

#[test]
fn lossy_channels_give_one_answer_in_both_directions() {
    let mut compared = 0;
    for seed in seeds(10) {
        let text = channel_model(&mut Rng::with_seed(seed)).replace("sent += 1;", "").replace("0..=4", "0..1");
        let explorer = Explorer::new(&read_models(&text).unwrap()[0], Some(&text)).unwrap();
        explorer.allowance.set(200_000);
        let Ok(reached) = explorer.initial().star("accelerate", Direction::Forward) else { continue };
        for (p, q) in (0..3).flat_map(|p| (0..3).map(move |q| (p, q))) {
            let target = explorer.region(&format!("P.S{p} && Q.S{q} && m == 1")).unwrap();
            let back = target.star("iterate", Direction::Backward).unwrap().intersection(&explorer.initial()).unwrap();
            assert_eq!(reached.intersection(&target).unwrap().is_empty(), back.is_empty(), "{p} {q} in {text}");
            compared += usize::from(!back.is_empty());
        }
    }
    assert!(compared >= 5, "{compared}");
}
