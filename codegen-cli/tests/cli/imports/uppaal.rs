//! UPPAAL's templates.

use super::{convert, verdicts};

/// A template whose locations are `name` or `name:invariant`, the first being initial, and whose edges are
/// `source>target;synchronisation;guard;assignment;select`. Each has a line.
fn template(name: &str, locations: &[&str], edges: &[&str]) -> String {
    let label = |kind: &str, text: &str| {
        format!("<label kind=\"{kind}\">{}</label>", text.replace('&', "&amp;").replace('<', "&lt;"))
    };
    let location = |text: &&str| {
        let (name, invariant) = text.split_once(':').unwrap_or((text, ""));
        let inside = if invariant == "urgent" { "<urgent/>".into() } else { label("invariant", invariant) };
        format!("<location id=\"{name}\"><name>{name}</name>{inside}</location>\n")
    };
    let edge = |text: &&str| {
        let mut parts = text.split(';');
        let (source, target) = parts.next().unwrap().split_once('>').unwrap();
        let labels = ["synchronisation", "guard", "assignment", "select"].into_iter().zip(parts);
        let labels: String = labels.map(|(kind, text)| label(kind, text)).collect();
        format!("<transition><source ref=\"{source}\"/><target ref=\"{target}\"/>{labels}</transition>\n")
    };
    let (initial, all) =
        (locations[0].split(':').next().unwrap(), locations.iter().map(location).chain(edges.iter().map(edge)));
    format!("<template><name>{name}</name><init ref=\"{initial}\"/>\n{}</template>", all.collect::<String>())
}

fn model(templates: &str) -> String {
    let declarations = "const int N = 1 + 1; typedef int[0,N-1] id_t; void f(int a) { a = 1; } clock x, y; double d;
        urgent chan a, b, go[N]; int[0,9] n := 0, list[3] = {1, 2, 3}; bool on = true; int level;";
    format!("<nta><declaration>{}</declaration>{templates}</nta>", declarations.replace('\n', ""))
}

fn one(locations: &[&str], edges: &[&str]) -> String {
    model(&template("T", locations, edges))
}

#[test]
fn accepting_locations_are_listed_or_go_by_their_names() {
    let edges = ["A>B;a?;;x = 0", "B>A;b?;x >= 2", "B>Bad;b?;x < 2", "A>A;b?", "B>B;a?", "Bad>Bad;a?", "Bad>Bad;b?"];
    let (named, trace) = (one(&["A", "B", "Bad"], &edges), "event,time/a,1/b,3/a,3/b,4");
    assert_eq!(verdicts("m.xml", &named, "", trace), "hhhv");
    assert_eq!(verdicts("m.xml", &named, "--accepting A --clock-unit 500ms", trace), "phph");
    assert!(convert("m.xml", &named, "").err.contains("anywhere but in `Bad`"));
    assert_eq!(verdicts("m.xml", &named.replace("<name>A", "<name>Final"), "", trace), "phpv");
    convert("m.xml", &named.replace("Bad", "C"), "").refused(&["before any step", "--accepting", "`A`, `B`, `C`"]);
    convert("m.xml", &named, "--accepting D").refused(&["no location `D`"]);
}

#[test]
fn invariants_and_urgency_are_deadlines() {
    let bounded = one(&["A", "B:x <= N && n < 3"], &["A>B;a?;;x := 0, n += 1", "B>B;a?;;n++", "B>A;b?"]);
    assert_eq!(verdicts("m.xml", &bounded, "", "event,time/a,5/other,7/other,7.1"), "ppv");
    assert_eq!(verdicts("m.xml", &bounded, "", "event,time/a,5/a,6/b,7/a,9"), "pphv");
    let urgent = one(&["A", "B:urgent"], &["A>B;a?", "B>A;b?"]);
    assert_eq!(verdicts("m.xml", &urgent, "", "event,time/a,1/b,1/a,2/other,2.1"), "phpv");
}

#[test]
fn edges_that_overlap_are_all_taken() {
    let edges = ["A>B;a?;x < 5;y = 0", "A>C;a?;x > 3;y = 0", "B>A;b?;y <= 1", "C>A;b?;y >= 9"];
    let run = |trace: &str| {
        verdicts("m.xml", &one(&["A", "B", "C"], &edges), "--accepting A", &format!("event,time/{trace}"))
    };
    assert_eq!(
        [run("a,4/b,5"), run("a,4/b,13"), run("a,4/b,8"), run("a,3/b,12"), run("a,5/b,6")],
        ["ph", "ph", "pv", "pv", "pv"]
    );
    let unlike = one(&["A", "B", "C"], &[edges[0], "A>C;a?;x > 3", edges[2], edges[3]]);
    convert("m.xml", &unlike, "").refused(&["nondeterministic", "m.xml:6:", "this is the other"]);
}

#[test]
fn selections_channel_arrays_directions_and_shared_variables() {
    let lock = template("Lock", &["A", "B"], &["A>B;go[i]?;on and not (level > 3);n = i;i : id_t", "B>A;go[n]!"]);
    let both = model(&(lock + &template("Other", &["A"], &["A>A;a!;;level++"])));
    let run = |trace: &str| verdicts("m.xml", &both, "--template Lock --accepting A", &format!("event,level/{trace}"));
    assert_eq!([run("go[1]?,3/go[1]!,9/go[0]?,0/go[1]!,0"), run("go[0]?,4")], ["phpv", "v"]);
    convert("m.xml", &both, "").refused(&["several templates", "`Lock`, `Other`"]);
    let shared =
        model(&(template("Property", &["A"], &["A>A;a?;x < 1"]) + &template("Run", &["A"], &["A>A;a!;;x = 0"])));
    convert("m.xml", &shared, "").refused(&["other processes change `x`"]);
}

#[test]
fn words_and_symbols_mix_only_where_every_version_reads_them_alike() {
    let guarded = |guard: &str| one(&["A"], &[&format!("A>A;a?;{guard};n++")]);
    for (guard, expected) in [
        ("n == 0 && not on or n == 1", "vv"),
        ("not on and n == 1 or n == 0", "hv"),
        ("on and on && n == 0 or not on", "hv"),
        ("n == 1 imply on imply n == 1", "vv"),
    ] {
        assert_eq!(verdicts("m.xml", &guarded(guard), "", "event/a/a"), expected, "{guard}");
    }
    for guard in ["not on && n == 1", "not n > 1", "on || n == 1 and n == 2", "on and on && n == 1 || n == 2"] {
        convert("m.xml", &guarded(guard), "").refused(&["versions differ", "parentheses", "m.xml:3:"]);
    }
}

#[test]
fn what_cannot_be_represented_is_refused_by_name_and_line() {
    for (edge, phrase) in [
        ("A>A", "the edge from `A` to `A` has no synchronisation"),
        ("A>A;a?;n < 1 && list[0] > 1", "`list[0]` is not a clock"),
        ("A>A;a?;d > 1", "`d` is not a clock"),
        ("A>A;a?;;f(n)", "`f(n)` is not an assignment"),
        ("A>A;a?;;x = 2", "something other than 0"),
        ("A>A;a?;x < n", "what is not a constant"),
        ("A>A;a?;forall (i : id_t) on", "`forall` cannot be imported"),
        ("A>A;a?;;;i : int[0,99999999999]", "more than 1024 edges"),
    ] {
        convert("m.xml", &one(&["A"], &[edge]), "").refused(&[phrase, "m.xml:3:"]);
    }
    let open =
        one(&["A"], &["A>A;a?;x > k;x = 0"]).replace("<init", "<parameter>const id_t k, chan &amp;a</parameter><init");
    convert("m.xml", &open, "").refused(&["the parameter `k` has no value"]);
    assert_eq!(verdicts("m.xml", &open, "--param k=1", "event,time/a,2/a,3"), "hv");
}
