//! Small properties whose answers can be worked out on paper.
//! Events are `a`, `b` and `c`; a trace is written as in `a@3 b1@5 -@9`: an event, its key, and its time.

use enforce_oracle::Verdict::{Holding, Pending, Satisfied, Violated};
use enforce_oracle::*;

const A: Formula = Formula::Event(0);
const B: Formula = Formula::Event(1);
const C: Formula = Formula::Event(2);

fn property(requirement: Requirement) -> Property {
    let events = ["a", "b", "c"].map(Event::new).to_vec();
    Property { name: "P".into(), events, requirements: vec![requirement], ..Property::default() }
}

fn require(formula: Formula) -> Property {
    property(Requirement::Require(formula))
}

/// `a` and `b` bind the key.
fn keyed(mut property: Property) -> Property {
    property.key = Some("k".into());
    property.events[..2].iter_mut().for_each(|event| event.keyed = true);
    property
}

fn enforced(mechanism: Mechanism, property: Property) -> Property {
    Property { mechanism: Some(mechanism), ..property }
}

fn unary(operator: Unary, operand: Formula) -> Formula {
    Formula::Unary(operator, None, operand.into())
}

fn whenever(trigger: Formula, response: Formula) -> Formula {
    Formula::logic(Connective::Implies, trigger, response).always()
}

fn and(left: Formula, right: Formula) -> Formula {
    Formula::logic(Connective::And, left, right)
}

fn up_to(limit: u64, inclusive: bool) -> Option<Range> {
    Some(Range { from: 0, to: Some(limit), inclusive })
}

fn sequence(first: usize, second: usize) -> Regex {
    Regex::Sequence(Regex::Event(first).into(), Regex::Event(second).into())
}

/// After `a`, a `b` must come while `x relation 3ns`.
fn response(relation: Relation) -> Property {
    let ask = Edge { events: vec![0], target: Some(1), actions: vec![Action::Reset(vec![0])], guard: None };
    let answer =
        Edge { events: vec![1], guard: Some(Formula::Clock(0, relation, 3)), target: Some(0), actions: vec![] };
    let states = vec![State { accepting: true, edges: vec![ask] }, State { accepting: false, edges: vec![answer] }];
    Property { clocks: vec!["x".into()], ..property(Requirement::Automaton(Automaton { states })) }
}

fn trace(text: &str) -> Trace {
    let row = |word: &str| {
        let (name, time) = word.split_once('@').unwrap_or((word, "0"));
        let step = |event| Step { event: Some(event), key: name[1..].parse().ok(), ..Step::default() };
        Row { time: time.parse().unwrap(), step: "abc".find(&name[..1]).map(step) }
    };
    Trace { rows: text.split_whitespace().map(row).collect() }
}

fn judge(property: &Property, text: &str) -> Judgement {
    Oracle::new(property).judge(&trace(text))
}

fn verdicts(property: &Property, text: &str) -> Vec<Verdict> {
    judge(property, text).verdicts.into_iter().flatten().collect()
}

fn rows<'a>(reports: impl IntoIterator<Item = &'a Report>) -> Vec<usize> {
    reports.into_iter().map(|report| report.row).collect()
}

fn report(row: usize, key: Option<Key>, deadline: Option<u64>) -> Report {
    Report { row, requirement: 0, key, deadline }
}

#[test]
fn until_is_pending_and_then_final() {
    let until = require(Formula::Binary(Binary::Until, None, A.into(), B.into()));
    assert_eq!(judge(&until, "").initial, Some(Pending));
    assert_eq!(verdicts(&until, "a b c"), [Pending, Satisfied, Satisfied]);
    assert_eq!(verdicts(&until, "a c b"), [Pending, Violated, Violated]);
}

#[test]
fn the_past_can_look_at_the_future() {
    let nested = require(whenever(B, unary(Unary::Previously, unary(Unary::Eventually, C))));
    assert_eq!(verdicts(&nested, "c b b c"), [Holding, Holding, Pending, Holding]);
}

#[test]
fn conflicting_obligations_violate_before_either_fails() {
    let conflict = require(and(whenever(A, unary(Unary::Next, B)), whenever(A, unary(Unary::Next, C))));
    let judgement = judge(&conflict, "b a b a");
    assert_eq!(rows(&judgement.must), [1, 2]);
    assert_eq!(rows(&judgement.may), [3]);
    assert_eq!(judgement.pending, [(0, None)].into());
}

#[test]
fn never_reports_overlapping_matches() {
    assert_eq!(rows(&judge(&property(Requirement::Never(sequence(0, 0))), "a a a b a").must), [1, 2]);
}

#[test]
fn match_goes_on_from_before_the_offending_step() {
    let judgement = judge(&property(Requirement::Match(Regex::Star(sequence(0, 1).into()))), "a c b a");
    assert_eq!(rows(&judgement.must), [1]);
    assert_eq!(judgement.pending, [(0, None)].into());
}

#[test]
fn a_complement_is_satisfied_once_its_operand_cannot_match() {
    let other = property(Requirement::Match(Regex::Complement(sequence(0, 1).into())));
    assert_eq!(verdicts(&other, "a b c"), [Holding, Pending, Satisfied]);
}

#[test]
fn a_deadline_is_the_last_instant_that_meets_the_guard() {
    assert_eq!(verdicts(&response(Relation::AtMost), "a@1 -@4 b@4"), [Pending, Pending, Holding]);
    let late = judge(&response(Relation::Less), "a@1 b@9 a@9");
    assert_eq!(late.must, [report(1, None, Some(3)), report(1, None, None), report(2, None, None)].into());
    assert!(late.pending.is_empty());
}

#[test]
fn guards_read_variables_before_the_step_and_statements_run_in_order() {
    let guard = Some(Formula::Compare(Term::Variable(0), Relation::Less, Term::Constant(6)));
    let actions = [Term::Constant(1), Term::Variable(0)].map(|term| Action::Assign(0, Assignment::Add, term)).to_vec();
    let states = vec![State { accepting: true, edges: vec![Edge { events: vec![0], guard, target: None, actions }] }];
    let mut counter = property(Requirement::Automaton(Automaton { states }));
    counter.variables.push(Variable { name: "total".into(), initial: 0 });
    assert_eq!(rows(&judge(&counter, "a a a").must), [2]);
}

#[test]
fn an_unkeyed_event_belongs_to_every_binding() {
    let judgement = judge(&keyed(property(Requirement::Never(sequence(2, 0)))), "c a1 a1 a2");
    assert_eq!(judgement.must, [report(1, Some(1), None), report(3, Some(2), None)].into());
}

#[test]
fn the_empty_binding_is_reported_for_all() {
    let judgement = judge(&keyed(property(Requirement::Never(sequence(2, 2)))), "a1 c c");
    assert_eq!(judgement.must, [report(2, None, None)].into());
}

#[test]
fn a_creation_event_starts_the_trace() {
    let mut created = keyed(require(whenever(C, unary(Unary::Previously, A))));
    assert_eq!(Oracle::new(&created).ruling(), Ruling::Refused(Refusal::NeedsCreation));
    created.events[0].creation = true;
    assert_eq!(Oracle::new(&created).ruling(), Ruling::Accepted);
    assert_eq!(judge(&created, "c b2 a1 c c").must, [report(4, Some(1), None)].into());
}

#[test]
fn halt_stops_only_the_binding_that_refused() {
    let pair = keyed(property(Requirement::Never(sequence(0, 0))));
    let passed = |mechanism| Oracle::new(&enforced(mechanism, pair.clone())).enforce(&trace("a1 a1 b1 a2 c"));
    assert_eq!(passed(Mechanism::Halt), [true, false, false, true, false]);
    assert_eq!(passed(Mechanism::Suppress), [true, false, true, true, true]);
}

#[test]
fn suppress_refuses_what_an_uncontrollable_event_could_punish() {
    let mut pair = enforced(Mechanism::Suppress, property(Requirement::Never(sequence(0, 2))));
    pair.events[2].controllable = false;
    assert_eq!(Oracle::new(&pair).enforce(&trace("b a c")), [true, false, true]);
    pair.events[0].controllable = false;
    assert_eq!(Oracle::new(&pair).ruling(), Ruling::Refused(Refusal::Uncontrollable));
}

#[test]
fn hopeless_properties_are_refused() {
    let endless = whenever(Formula::Constant(true), unary(Unary::Next, A));
    for (property, refusal) in [
        (require(and(unary(Unary::Eventually, A), (!A).always())), Refusal::AlreadyViolated),
        (require(whenever(A, !B)), Refusal::AlreadySatisfied),
        (enforced(Mechanism::Halt, require(endless)), Refusal::NoFiniteTrace),
        (enforced(Mechanism::Halt, response(Relation::AtMost)), Refusal::Deadline),
    ] {
        assert_eq!(Oracle::new(&property).ruling(), Ruling::Refused(refusal), "{property}");
    }
}

#[test]
fn classes_follow_the_temporal_hierarchy() {
    let class = |formula| Oracle::new(&require(formula)).class().map(|it| (it.safety, it.cosafety, it.monitorable));
    assert_eq!(class(A.always()), Some((true, false, true)));
    assert_eq!(class(unary(Unary::Eventually, A)), Some((false, true, true)));
    assert_eq!(class(unary(Unary::Eventually, A).always()), Some((false, false, false)));
}

#[test]
fn count_includes_this_step_and_respects_an_open_bound() {
    let limit = require(Formula::Count(up_to(5, false), A.into(), Relation::AtMost, 1).always());
    assert_eq!(rows(&Oracle::new(&limit).past_reports(&trace("a@0 a@5 a@9 b@9 b@10")).unwrap()), [2, 3]);
}

#[test]
fn a_bounded_response_fails_at_its_deadline_and_no_sooner() {
    let oracle = Oracle::new(&require(whenever(A, Formula::Unary(Unary::Eventually, up_to(3, true), B.into()))));
    let late = trace("a@1 c@2 -@9");
    let failure = Failure { due: report(2, None, Some(4)), raised: 0 };
    assert_eq!(oracle.failures(&late), [failure].into());
    assert!(!failure.is_covered_by(&report(2, None, Some(5))));
    assert!(!oracle.is_unfounded(&late, &failure.due, 0));
    assert!(oracle.is_unfounded(&late, &report(1, None, None), 0));
}

#[test]
fn a_trace_prints_as_csv() {
    let csv = trace("a1@2 c@3 -@1000000000").to_csv(&keyed(require(A)));
    assert_eq!(csv, "time,event,k\n0.000000002,a,1\n0.000000003,c,\n1.000000000,other,\n");
}
