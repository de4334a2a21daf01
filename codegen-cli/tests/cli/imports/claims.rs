//! Never claims, as translators and people write them.

use super::{convert, verdicts};

#[test]
fn a_claim_is_what_must_not_happen_unless_it_is_positive() {
    let with_assert =
        "never { /* a U b */ T0_init: do :: atomic { ((b)) -> assert(!((b))) } :: ((a)) -> goto T0_init od;
        accept_all: skip }";
    let with_end = "never claim { start: if :: (b) -> goto done :: (a && !(b)) -> goto start fi; done: skip }";
    for claim in [with_assert, with_end] {
        assert_eq!(verdicts("a.pml", claim, "--positive", "a,b/1,0/0,1/0,0"), "pss");
        assert_eq!(verdicts("a.pml", claim, "--positive", "a,b/1,0/0,0"), "pv");
        assert_eq!(verdicts("a.pml", claim, "", "a,b/1,0/0,1/0,0"), "hvv");
        assert_eq!(verdicts("a.pml", claim, "", "a,b/1,0/0,0"), "hs");
    }
    let starves = "never { do :: true :: ask && !get -> break od; accept: do :: !get od }";
    assert_eq!(verdicts("a.pml", starves, "", "ask,get/0,0/1,0/0,0/0,1"), "hpph");
}

#[test]
fn each_statement_but_a_jump_takes_a_step() {
    assert_eq!(verdicts("a.pml", "never { a; skip; goto on; on: !a }", "", "a/1/1/0"), "hhv");
    assert_eq!(verdicts("a.pml", "never { if :: goto on fi; on: a }", "", "a/1/0"), "ps");
    assert_eq!(verdicts("a.pml", "never { again: a; accept: goto again }", "", "a/1/0/0"), "phs");
    assert_eq!(verdicts("a.pml", "never { do :: assert(a) od }", "", "a/1/0"), "hv");
    let nested = "never { do :: if :: a -> break :: b fi :: else -> false od }";
    assert_eq!(verdicts("a.pml", nested, "", "a,b/0,1/1,0"), "hv");
    assert_eq!(verdicts("a.pml", nested, "", "a,b/0,1/0,0"), "hs");
}

#[test]
fn a_claim_in_a_model_has_its_macros_and_tests_integers() {
    let model = "#define MOST 2\n#define crowded (n > \\\n MOST)\nbyte n; active proctype user() { do :: n++ od }
        never { do :: n && crowded && user[1]@cs && mode == busy -> break :: n <= MOST || !user[1]@cs || mode != busy od }";
    assert_eq!(verdicts("a.pml", model, "--param busy=4", "n,user[1]@cs,mode/2,1,4/3,0,4/3,1,0/3,1,4"), "hhhv");
}

#[test]
fn what_a_monitor_cannot_do_is_refused_at_its_line() {
    let refused = |claim: &str, phrases: &[&str]| convert("a.pml", claim, "").refused(phrases);
    refused("never {\n a; n = 1 }", &["variables of its own", "a.pml:2:5"]);
    refused("never {\n goto out }", &["no label `out`", "a.pml:2:7"]);
    refused("never { a; x: goto y; y: goto x }", &["go round for ever"]);
    refused("#define f(x) x\nnever { f(a) }", &["has parameters", "a.pml:2:9"]);
    refused("#if 0\nnever { a; b }\n#endif\nnever { a; a }", &["depends on an `#if`", "a.pml:2:1"]);
    refused("#define a b\n#if 0\n#undef a\n#endif\nnever { a; a }", &["depends on an `#if`", "a.pml:5:9"]);
    refused("ltl p { [] a }", &["no never claim", "--ltl"]);
    let doubling: String = (1..60).map(|level| format!("#define m{level} m{0} && m{0}\n", level - 1)).collect();
    refused(&format!("{doubling} never {{ m59 }}"), &["macros here"]);
}
