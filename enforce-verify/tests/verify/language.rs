//! What a model's text means, and the errors for what it cannot mean.

use enforce_verify::read_models;

#[test]
fn families_and_vectors_are_written_out() {
    let models = read_models(include_str!("../../../examples/models/client-server.enf")).unwrap();
    assert_eq!((models[0].processes.len(), models[0].transitions.len(), models[0].checks.len()), (7, 8, 4));
}

#[test]
fn a_mistake_is_marked_and_named() {
    let cases = [
        ("var n: 0..4 = 4;", "4", "holds 0..=3, not 4"),
        ("var n: 4..4 = 4;", "4..4", "empty"),
        ("var n: u64 = 0;", "u64", "not a type of models"),
        ("var n: [bool; 2] = [true];", "[true]", "expected 2 values"),
        ("var n: [[bool; 1000]; 1000] = false;", "bool", "more than 16384 variables"),
        ("var x: bool = true;", "x", "declared twice"),
        ("channel d: bool capacity 0;", "0", "from 1 to 255"),
        ("process Q {}", "Q", "no state"),
        ("process Q { state S { a -> T; } }", "T", "no state `T`"),
        ("process Q { state S { a if x; } }", "x", "expected a condition, found an integer"),
        ("process Q { state S { a if always x == 1; } }", "always x == 1", "temporal"),
        ("process Q { state S { a { 3 = x; } } }", "3", "expected a name"),
        ("process Q(i: 0..2) { state S { a { i = 1; } } }", "i", "expected a variable"),
        ("process Q { state S { a { send c(1, 2); } } }", "c", "1 parts, not 2"),
        ("process Q { state S { a { receive c(?x); } } }", "x", "cannot hold"),
        ("process Q { state S { a(v: u32); } }", "u32", "more than 10000000"),
        ("process Q { state S { a { x = any; } } }", "any", "an edge chooses"),
        ("enum Kind { Ask } var k: Kind = Kind::Ask;", "::", "by its name alone"),
        ("invariant c.len() == 0;", "(", "`len(channel)`"),
        ("sync s = P.go, P.go;", "P.go", "twice"),
        ("process Q { state S { a(v = true); } } sync s(v: 0..2) = Q.a;", "s", "in one label of this vector"),
        (
            "var n: -4611686018427387904..=4611686018427387904 = 0;",
            "-4611686018427387904..=4611686018427387904",
            "2^63",
        ),
        ("sync s = P.og;", "og", "no label `og`"),
        ("invariant Idle;", "Idle", "unknown name"),
        ("invariant P.go;", "P.go", "is a step"),
        ("invariant x * 4000000000000000000 > 0;", "x * 4000000000000000000", "2^62"),
        ("ctl always x == 1;", "always x == 1", "not a formula of CTL"),
        ("require AG x == 1;", "AG x == 1", "`ctl`"),
        ("fair weak x == 1;", "x == 1", "expected a process"),
        ("invarant x == 1;", "invarant", "a declaration or a check"),
    ];
    for (item, marked, message) in cases {
        let text = format!(
            "model M {{ var x: 0..3 = 0; channel c: 0..9 capacity 1; process P {{ state Idle {{ go; }} }} {item} }}"
        );
        let errors = read_models(&text).expect_err(item);
        assert_eq!((errors.len(), &text[errors[0].span.range()]), (1, marked), "{item}: {errors:?}");
        let said = format!("{} {:?}", errors[0].message, errors[0].help);
        assert!(said.contains(message), "{item}: {said}");
    }
}
