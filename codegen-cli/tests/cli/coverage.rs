//! `enforce tests SPEC` writes traces that cover a property, with the verdicts that the monitor gives them.

use crate::support::{ANSWERED, Folder, GRANTS, PACED, REPLY, SESSION};

const BUDGET: &str = "property Budget {
    event spend(cents: u32, note: str), reset; var total: u32 = 0;
    automaton { accepting state Open {
        spend if note != \"a, b\" && cents <= 1000 - total -> Open { total = total + cents; }
        reset if total == 1000 -> Open { total = 0; }
    } }
}";

/// The traces for a spec, each of which has been run through `enforce monitor`, and the summary.
fn traces(spec: &str) -> (Vec<String>, String) {
    let folder = Folder::with_spec(spec);
    let done = folder.run("tests spec.enf --out traces");
    let checked = |file: &String| {
        let trace = folder.read(file);
        let expected: Vec<_> = trace.lines().skip(1).filter_map(|row| row.rsplit(',').next()).collect();
        let monitored = folder.run(&format!("monitor spec.enf {file} --verdicts"));
        assert_eq!(monitored.out.lines().collect::<Vec<_>>(), expected, "{trace}{}", monitored.err);
        trace
    };
    (done.pick("file").iter().map(checked).collect(), done.err)
}

#[test]
fn every_edge_is_taken() {
    for spec in [SESSION, GRANTS, BUDGET] {
        let (traces, summary) = traces(spec);
        assert!(
            summary.contains("; 0 not reached") && traces.iter().any(|one| one.ends_with("violated\n")),
            "{summary}"
        );
    }
    let done = Folder::with_spec(SESSION).run("tests spec.enf");
    assert_eq!(
        done.pick("rows/0/event rows/1/event rows/1/expected"),
        ["close - -", "open open violated", "open close holding"]
    );
}

#[test]
fn each_bound_has_a_trace_on_either_side() {
    for (spec, endings) in [
        (REPLY, ["\n5,reply,holding\n", "\n5.000000001,reply,violated\n"]),
        (ANSWERED, ["\n5,answer,user1,holding\n", "\n5.000000001,answer,user1,violated\n"]),
        (PACED, ["\n1.5,a,holding\n", "\n1.499999999,a,violated\n"]),
    ] {
        let (traces, summary) = traces(spec);
        assert!(summary.contains("; 0 not reached"), "{summary}");
        assert!(endings.iter().all(|row| traces.iter().any(|trace| trace.contains(row))), "{traces:#?}");
    }
}

#[test]
fn a_future_bound_is_tried_with_the_rows_that_it_is_about() {
    let (traces, _) = traces("property P { signal t: u8; require always (t > 90 -> eventually[1s..=5s] t < 50); }");
    let answers = |time: &str, verdict: &str| {
        traces.iter().any(|trace| {
            let rows: Vec<Vec<_>> = trace.lines().skip(1).map(|row| row.split(',').collect()).collect();
            let t = |row: usize| rows[row][1].parse::<u8>().unwrap();
            rows.len() > 1 && rows[0][0] == "0" && t(0) > 90 && t(1) < 50 && [rows[1][0], rows[1][2]] == [time, verdict]
        })
    };
    for (time, verdict) in [("0.999999999", "pending"), ("1", "holding"), ("5", "holding"), ("5.000000001", "violated")]
    {
        assert!(answers(time, verdict), "no answer at {time} in {traces:#?}");
    }
    assert_eq!(std::collections::BTreeSet::from_iter(&traces).len(), traces.len());
}

#[test]
fn an_edge_that_no_trace_takes_is_listed() {
    let spec = "property P { event a; var n: u8 = 0; automaton { accepting state S { a if n > 0 -> T; } state T { a -> S; } } }";
    assert!(traces(spec).1.contains("not reached: T: a -> S"));
}
