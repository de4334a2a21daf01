//! What `enforce apply` lets through.

use crate::support::{Done, Folder, SESSION};
use std::fs::File;

const SUPPRESS: &str = "property Once { event a, b; never a a; enforce suppress; }";

#[test]
fn suppress_drops_only_the_offending_rows_and_leaves_the_rest_byte_for_byte() {
    let trace = "Note; EVENT\r\n\"x; y\"; a\r\nsecond;a\r\n1,50;other\r\n\"two\nlines\";b";
    let done = Folder::with_spec(SUPPRESS).pipe("apply spec.enf -", trace);
    assert_eq!((done.status, done.out), (0, trace.replace("second;a\r\n", "")));
    assert_eq!(done.err, "<stdin>: 4 rows, 1 of other events (`other`)\nOnce: holding, 1 row dropped\n");
}

#[test]
fn halt_then_passes_only_uncontrollable_and_other_events() {
    let spec = "property P { event a, b; uncontrollable event u; never a a; enforce halt; }";
    let done = Folder::with_spec(spec).pipe("apply spec.enf -", "event\na\na\nb\nu\nx\n");
    assert_eq!((done.status, done.out.as_str()), (0, "event\na\nu\nx\n"));
}

#[test]
fn a_timed_enforcer_judges_by_the_rows_that_went_out() {
    let spec = "property Gap { event a; clock x; enforce suppress;
        automaton { accepting state First { a -> Next { reset x; } }
                    accepting state Next { a if x >= 2s { reset x; } } } }";
    let done = Folder::with_spec(spec).pipe("apply spec.enf -", "time,event\n1.0,a\n2.0,a\n3.0,a\n4.99,a\n");
    assert_eq!(done.out, "time,event\n1.0,a\n3.0,a\n");
}

#[test]
fn dropped_rows_go_to_a_file_with_their_reasons() {
    let folder = Folder::with_spec(SUPPRESS);
    folder.pipe("apply spec.enf - --dropped d.csv", "event,n\na,1\na,2\n");
    assert_eq!(folder.read("d.csv"), "event,n,drop_reason\na,2,\"row 2: Once: never a a\"\n");
    let done = folder.pipe("apply spec.enf - --dropped d.jsonl", "{\"event\": \"a\"}\n{\"event\":\"a\",\"n\":2}\n");
    assert_eq!(done.out, "{\"event\": \"a\"}\n");
    assert_eq!(folder.read("d.jsonl"), "{\"event\":\"a\",\"n\":2,\"drop_reason\":\"row 2: Once: never a a\"}\n");
}

#[test]
fn reordered_rows_go_out_in_time_order() {
    let done = Folder::with_spec(SUPPRESS).pipe("apply spec.enf - --reorder 2s", "time,event\n1,a\n3,a\n2,b");
    assert_eq!(done.out, "time,event\n1,a\n2,b\n3,a\n");
}

#[test]
fn a_spec_with_no_enforce_line_is_refused() {
    Folder::with_spec(SESSION).pipe("apply spec.enf -", "").refused(&["`Session` has no `enforce` line"]);
}

#[test]
fn enforcers_of_different_events_run_together() {
    let spec = format!("{SUPPRESS} property Other {{ event c, d; never c c; enforce suppress; }}");
    assert_eq!(Folder::with_spec(spec).pipe("apply spec.enf -", "event\na\nc\na\nc\nd\n").out, "event\na\nc\nd\n");
}

#[test]
fn enforcers_of_one_event_need_a_choice() {
    let folder = Folder::with_spec(format!("{SUPPRESS} property Other {{ event b, c; never b b; enforce halt; }}"));
    folder.pipe("apply spec.enf -", "").refused(&["`Once` and `Other` both enforce `b`", "--property"]);
    assert_eq!(folder.pipe("apply spec.enf - --property Other", "event\na\na\nb\nb\n").out, "event\na\na\nb\n");
}

#[test]
fn a_property_without_an_enforce_line_watches_only_the_output() {
    let folder = Folder::with_spec(format!("{SUPPRESS} property Few {{ event a; never a a; }}"));
    assert_eq!(folder.pipe("apply spec.enf -", "event\na\na\n").status, 0);
    let done = folder.pipe("apply spec.enf -", "event\na\nb\na\n");
    assert_eq!((done.status, done.out.as_str()), (1, "event\na\nb\na\n"));
    assert!(done.err.contains("`Few` violated at row 3"), "{}", done.err);
}

#[test]
fn an_output_that_is_also_an_input_is_refused() {
    let folder = Folder::with_spec(SUPPRESS).and("t.csv", "event\na\n");
    folder.run("apply spec.enf t.csv --dropped ./t.csv").refused(&["is also an input"]);
    folder.run("apply spec.enf t.csv --dropped spec.enf").refused(&["is also an input"]);
    let appending = File::options().append(true).open(folder.path("t.csv")).unwrap();
    Done::of(folder.command("apply spec.enf t.csv").stdout(appending).spawn().unwrap()).refused(&["is also an input"]);
    assert_eq!((folder.read("t.csv").as_str(), folder.read("spec.enf").as_str()), ("event\na\n", SUPPRESS));
}
