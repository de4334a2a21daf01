//! The timeline that `enforce apply --plot` draws.

use crate::support::{ANSWERED, Folder, GRANTS, PACED, PAIRS, apply};
use roxmltree::Document;

/// The lines of text in the plot of `trace`, and what the command said.
fn plot(spec: &str, trace: &str) -> (Vec<String>, String) {
    let folder = Folder::with_spec(spec);
    let done = folder.pipe("apply spec.enf - --plot p.svg", trace);
    assert_eq!(done.fine(), apply(spec, trace, "").out);
    let svg = folder.read("p.svg");
    let document = Document::parse(&svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    (texts.map(|node| node.text().unwrap().into()).collect(), done.err)
}

#[track_caller]
fn assert_shows(spec: &str, trace: &str, wanted: &[&str]) {
    let (texts, _) = plot(spec, trace);
    wanted.iter().for_each(|text| assert!(texts.iter().any(|one| one == text), "no {text:?} in {texts:?}"));
}

#[test]
fn the_plot_in_the_docs_is_current() {
    let folder = Folder::with_spec(include_str!("../../../examples/maintenance.enf"));
    let done = folder.pipe("apply spec.enf - --plot p.svg", include_str!("../../../examples/maintenance.csv"));
    assert_eq!(done.fine(), "time,event\n2,begin\n3,read\n5,end\n6,begin\n8,end\n10,write\n10,write\n");
    assert!(
        folder.read("p.svg") == include_str!("../../../docs/maintenance.svg"),
        "run `enforce apply examples/maintenance.enf examples/maintenance.csv --plot docs/maintenance.svg`"
    );
}

#[test]
fn each_mechanism_shows_what_it_did() {
    assert_shows(PACED, "time,event\n1,a\n1,a\n", &["Paced: enforce delay", "#2 a", "1 delayed", "2s"]);
    assert_shows(PAIRS, "event\nb\na\n", &["1 dropped", "1 still held", "row 2"]);
    assert_shows(ANSWERED, "time,event,user\n1,ask,ann\n", &["#1 ask(ann)", "+ answer(ann)", "1 inserted"]);
    assert_shows(GRANTS, "request,grant\n1,0\n", &["#1 grant = 1", "1 rewritten"]);
    for mechanism in ["halt", "suppress"] {
        let spec = format!("property P {{ event a; never a a; enforce {mechanism}; }}");
        assert_shows(&spec, "time,event\n10:00:00,a\n10:00:05,a\n", &["1 passed", "1 dropped", "10:00:05"]);
    }
}

#[test]
fn text_from_the_trace_stays_text() {
    let trace = "time,event,user\n1,ask,</text><script>&\n2,\u{1b}[2J,\n";
    assert_shows(ANSWERED, trace, &["#1 ask(</text><script>&)", "#2 \\u{1b}[2J"]);
}

#[test]
fn a_long_trace_is_cut_short_with_a_warning() {
    let (texts, err) = plot(PACED, &format!("time,event\n{}", "0,a\n".repeat(201)));
    assert!(err.contains("`p.svg` shows only the first 200 rows") && texts[0].contains("first 200 rows"), "{err}");
    assert!(texts.contains(&"#200 a".into()) && !texts.contains(&"#201 a".into()));
}

#[test]
fn a_plot_needs_an_svg_file_of_its_own() {
    let folder = Folder::with_spec(PACED).and("t.svg", "time,event\n1,a\n");
    folder.run("apply spec.enf t.svg --plot p.png").refused(&["a plot is SVG"]);
    folder.run("apply spec.enf t.svg --plot t.svg").refused(&["is also an input"]);
    folder.run("apply spec.enf t.svg --plot p.svg --dropped p.svg").refused(&["name the same file"]);
}
