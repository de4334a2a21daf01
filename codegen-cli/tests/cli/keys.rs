//! Several keys, `drop` rows, the counts of monitors, their limit, and threads.

use crate::support::monitor;
use std::fmt::Write;

const ITERATORS: &str = "property UnsafeIter(c: id, i: id) {
    event create(c, i), update(c), next(i);
    never create next* update+ next;
}";

#[test]
fn a_binding_is_judged_after_one_of_its_objects_has_ended_and_its_name_is_used_again() {
    let trace = "event,c,i\ncreate,v,e\nupdate,v,\ndrop,v,\ncreate,v,f\nnext,,f\nnext,,e\n";
    assert_eq!(monitor(ITERATORS, trace, "").pick("row keys/c keys/i"), ["6 v e"]);
}

#[test]
fn to_a_quantifier_a_name_is_another_object_after_its_drop() {
    let body = "require always forall x. write(x) -> once open(x); enforce suppress; }";
    let trace = "event,f,k\nopen,a,1\nopen,b,1\nwrite,a,1\ndrop,a,\nwrite,b,1\nwrite,a,1\nopen,a,1\nwrite,a,1\n";
    for head in ["property P { event open(f: id), write(f);", "property P(k: u8) { event open(k, f: id), write(k, f);"]
    {
        let spec = format!("{head} {body}");
        assert_eq!(monitor(&spec, trace, "--threads 2").pick("row values/f witness/x"), ["6 a a"]);
        assert_eq!(crate::support::apply(&spec, trace, "").fine(), trace.replace("write,a,1\nopen", "open"));
    }
}

#[test]
fn the_counts_show_that_only_pairs_are_made_and_that_drops_collect_them() {
    let trace = "event,c,i\nupdate,v,\nnext,,x\ncreate,v,e\ncreate,v,f\ncreate,w,g\ndrop,,e\ndrop,w,\n";
    let done = monitor(ITERATORS, trace, "--stats");
    assert!(done.err.contains("UnsafeIter: monitors made 3, live 1, collected 2"), "{}", done.err);
}

#[test]
fn a_dropped_object_still_misses_its_deadline_on_time() {
    let spec = "property Reply(r: id) { event ask(r), answer(r); require always (ask -> eventually[..=2s] answer); }";
    let trace = "time,event,r\n0,ask,a\n1,drop,a\n1,answer,a\n3,other,\n";
    assert_eq!(monitor(spec, trace, "").pick("row cause keys/r"), ["4 deadline a"]);
}

#[test]
fn past_the_limit_on_instances_the_command_stops() {
    let spec = "property Once(k: u8) { event use(k); never use use; capacity 2 instances; }";
    let done = monitor(spec, "event,k\nuse,1\nuse,2\nuse,3\n", "");
    assert_eq!(done.status, 2);
    assert!(done.err.contains("line 4") && done.err.contains("it has 2 live instances, its limit"), "{}", done.err);
}

#[test]
fn threads_print_what_one_thread_does() {
    let spec = format!(
        "{ITERATORS}
        property Reply(c: id) {{ event create(c), update(c); require always (create -> eventually[..=9s] update); }}
        property Pairs(c: id, i: id) {{ event create(c, i), update(c); require always (create -> eventually update); }}
        property Calm {{ event update; require always count[..1s](update) <= 3; }}"
    );
    let (mut random, mut trace) = (fastrand::Rng::with_seed(3), "time,event,c,i\n".to_string());
    for row in 0..6000 {
        let event = ["create", "update", "next", "next", "drop", "other"][random.usize(..6)];
        writeln!(trace, "{},{event},c{},i{}", row / 8, random.u8(..40), random.u8(..40)).unwrap();
    }
    let [one, two, five] = [1, 2, 5].map(|threads| monitor(&spec, &trace, &format!("--threads {threads}")));
    for cause in ["step", "deadline", "unfinished"] {
        assert!(one.pick("cause").iter().any(|other| other == cause), "nothing is reported for `{cause}`");
    }
    assert!((&one.out, &one.err) == (&two.out, &two.err) && (&one.out, &one.err) == (&five.out, &five.err));
}
