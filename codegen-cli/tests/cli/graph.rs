//! What `enforce graph` draws.

use crate::support::{Folder, REPLY, SESSION};

const MARKUP: &str = r#"property P { event say(text: str); require always (text != "</text>\"&lt;\\n`*/\u{1b}"); }"#;

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    document.descendants().filter(|node| node.has_tag_name("text")).map(|node| node.text().unwrap().into()).collect()
}

#[test]
fn svg_shows_states_verdicts_guards_actions_and_deadlines() {
    let folder = Folder::with_spec(REPLY);
    assert_eq!(folder.run("graph spec.enf --out g.SVG").status, 0);
    let shown = texts(&folder.read("g.SVG"));
    let states = ["Idle", "holding", "Waiting", "pending", "deadline: x <= 5s", "violated"];
    for text in states.into_iter().chain(["request { reset x }", "reply if x <= 5s", "deadline passes"]) {
        assert!(shown.iter().any(|line| line == text), "no {text:?} in {shown:?}");
    }
}

#[test]
fn every_machine_gets_a_panel_and_the_bytes_are_the_same_each_time() {
    let folder = Folder::with_spec(format!("{SESSION}\n{REPLY}"));
    let svg = folder.run("graph spec.enf --format svg").out;
    assert_eq!(texts(&svg).into_iter().filter(|text| text == "Session" || text == "Reply").count(), 2);
    assert_eq!(folder.run("graph spec.enf --format svg").out, svg);
}

#[test]
fn dot_merges_parallel_edges_and_marks_refused_ones() {
    let spec = "property Risk { event a, b; uncontrollable event u; enforce suppress;
        automaton { accepting state A { a, u; b -> B; } accepting state B { a -> A; } } }";
    insta::assert_snapshot!(Folder::with_spec(spec).run("graph spec.enf").out);
}

#[test]
fn mermaid_is_a_flowchart() {
    insta::assert_snapshot!(Folder::with_spec(REPLY).run("graph spec.enf --format mermaid").out);
}

#[test]
fn hoa_has_one_event_a_step_and_no_violating_edge() {
    insta::assert_snapshot!(Folder::with_spec(SESSION).run("graph spec.enf --format hoa").out);
}

#[test]
fn text_from_a_spec_stays_text() {
    let draw = |format| Folder::with_spec(MARKUP).run(&format!("graph spec.enf --format {format}")).out;
    assert!(texts(&draw("svg")).iter().any(|text| text.contains(r#""</text>\"&lt;\\n`*/\u{1b}""#)));
    assert!(draw("dot").contains(r#"\"</text>\\\"&amp;lt;\\\\n`*/\\u{1b}\""#));
    assert!(draw("hoa").contains(r#"\"</text>\\\"&lt;\\\\n`*/\\u{1b}\""#));
    assert!(draw("mermaid").contains("#34;#60;/text#62;#92;#34;#38;lt#59;#92;#92;n#96;#42;/#92;u{1b}#34;"));
}

#[test]
fn a_machine_too_big_to_draw_is_refused() {
    let folder = Folder::with_spec("property Long { event a, b; never a{500}; }");
    folder.run("graph spec.enf --out g.svg").refused(&["`Long` is too big to draw as SVG", "--format dot"]);
    assert!(!folder.path("g.svg").exists());
    assert!(folder.run("graph spec.enf --format hoa").out.contains("\nStates: 500\n"));
}

#[test]
fn the_output_needs_a_known_format_and_may_not_be_the_spec() {
    let folder = Folder::with_spec(SESSION);
    folder.run("graph spec.enf --out g.png").refused(&["`g.png` names no format", ".svg"]);
    folder.run("graph spec.enf --out spec.enf --format dot").refused(&["is also an input"]);
    assert_eq!(folder.read("spec.enf"), SESSION);
}
