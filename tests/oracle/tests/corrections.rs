//! Corrections that can be worked out on paper, and guarantees that the oracle's own answers must meet.
//! Events are `a`, `b` and the uncontrollable `u`; a trace is written as in `a@3 u@5`.

use enforce_oracle::Relation::{AtLeast, AtMost, Less};
use enforce_oracle::generate::{self, Recipe, Shape};
use enforce_oracle::*;

const NAMES: [&str; 3] = ["a", "b", "u"];
const A: usize = 0;
const B: usize = 1;
const U: usize = 2;

fn edge(event: usize, target: usize) -> Edge {
    Edge { events: vec![event], target: Some(target), ..Edge::default() }
}

fn when(relation: Relation, limit: u64, edge: Edge) -> Edge {
    Edge { guard: Some(Formula::Clock(0, relation, limit)), ..edge }
}

fn resetting(edge: Edge) -> Edge {
    Edge { actions: vec![Action::Reset(vec![0])], ..edge }
}

/// It declares `u` only if an edge has it.
fn automaton<const N: usize>(mechanism: Mechanism, states: [(bool, Vec<Edge>); N]) -> Property {
    let has_u = states.iter().flat_map(|(_, edges)| edges).any(|edge| edge.events == [U]);
    let event = |name: &&str| Event { controllable: *name != "u", ..Event::new(name) };
    let states = states.map(|(accepting, edges)| State { accepting, edges }).to_vec();
    Property {
        events: NAMES[..2 + usize::from(has_u)].iter().map(event).collect(),
        clocks: vec!["x".into()],
        requirements: vec![Requirement::Automaton(Automaton { states })],
        mechanism: Some(mechanism),
        listed: vec![B],
        ..Property::default()
    }
}

fn correct(property: &Property, input: &str) -> String {
    let row = |word: &str| {
        let (name, time) = word.split_once('@').unwrap();
        let step = |event| Step { event: Some(event), ..Step::default() };
        Row { time: time.parse().unwrap(), step: NAMES.iter().position(|it| *it == name).map(step) }
    };
    let (oracle, input) = (Oracle::new(property), Trace { rows: input.split_whitespace().map(row).collect() });
    let corrections = Corrections::new(&oracle);
    let Correction { emitted, completion, .. } = corrections.correct(&input);
    let word = |row: Row| format!("{}@{}", NAMES[row.step.unwrap().event.unwrap()], row.time);
    corrections.output(&input, &[emitted, completion].concat()).rows.into_iter().map(word).collect::<Vec<_>>().join(" ")
}

#[test]
fn delay_prefers_the_earliest_last_date_to_the_earliest_first() {
    let states = [
        (false, vec![when(Less, 3, resetting(edge(A, 1))), resetting(edge(A, 2))]),
        (false, vec![when(AtLeast, 10, edge(B, 3))]),
        (false, vec![when(AtLeast, 1, edge(B, 3))]),
        (true, vec![]),
    ];
    assert_eq!(correct(&automaton(Mechanism::Delay, states), "a@0 b@1"), "a@3 b@4");
}

#[test]
fn delay_keeps_a_reserve_against_uncontrollable_events() {
    let states = [
        (true, vec![edge(A, 0), edge(U, 1)]),
        (false, vec![edge(U, 1), edge(A, 2)]),
        (true, vec![edge(A, 2), edge(U, 2)]),
    ];
    assert_eq!(correct(&automaton(Mechanism::Delay, states), "a@1 a@2 u@3"), "a@2 u@3 a@3");
}

#[test]
fn delay_avoids_a_state_that_is_accepting_but_losing() {
    let states = [
        (true, vec![edge(U, 0), when(Less, 5, edge(A, 1)), edge(A, 2)]),
        (true, vec![edge(A, 1)]),
        (true, vec![edge(A, 2), edge(U, 2)]),
    ];
    let property = automaton(Mechanism::Delay, states);
    assert_eq!(correct(&property, "a@1 u@3"), "u@3 a@5");
    assert_eq!(correct(&property, "a@1 u@5"), "a@5 u@5");
}

#[test]
fn uncontrollable_events_can_put_off_a_release_for_ever_but_cannot_stop_time() {
    let waiting = |u| {
        let states = [(true, vec![edge(U, 0), resetting(edge(A, 1))]), (false, vec![u, when(AtLeast, 2, edge(B, 0))])];
        correct(&automaton(Mechanism::Delay, states), "a@0 b@1")
    };
    assert_eq!(waiting(edge(U, 1)), "a@1 b@3");
    assert_eq!(waiting(resetting(edge(U, 1))), "");
}

#[test]
fn a_hopeless_event_starts_a_new_transaction() {
    let pairs = automaton(Mechanism::Transaction, [(true, vec![edge(A, 1)]), (false, vec![edge(B, 0)])]);
    assert_eq!(correct(&pairs, "b@0 a@1 a@2 b@3 a@4"), "a@3 b@3");
}

#[test]
fn insert_acts_before_a_step_at_a_deadline_and_at_the_end() {
    let states = [(true, vec![resetting(edge(A, 1))]), (false, vec![when(AtMost, 5, edge(B, 0))])];
    let response = automaton(Mechanism::Insert, states);
    assert_eq!(correct(&response, "a@1 a@2 b@8 a@9"), "a@1 b@2 a@2 b@7 a@9 b@9");
}

#[test]
fn no_output_is_violated_and_correct_input_is_unchanged() {
    let game = |shape| Recipe { uncontrollable: true, ..Recipe::new(Mechanism::Delay, shape) };
    let recipes = [
        game(Shape::Guards),
        game(Shape::Windows),
        Recipe { keyed: true, bounded: true, ..game(Shape::Several) },
        Recipe::new(Mechanism::Transaction, Shape::Mixed),
        Recipe::new(Mechanism::Insert, Shape::Windows),
        Recipe { mechanism: Mechanism::Insert, ..game(Shape::Guards) },
        Recipe::new(Mechanism::Shield, Shape::Mixed),
    ];
    for (recipe, seed) in recipes.into_iter().flat_map(|recipe| (0..30).map(move |seed| (recipe, seed))) {
        let oracle = Oracle::new(&recipe.property(seed));
        let (corrections, input) = (Corrections::new(&oracle), generate::trace(&oracle, seed));
        let output = corrections.output(&input, &corrections.correct(&input).emitted);
        let sound = oracle.judge(&output).must.is_empty() && oracle.failures(&output).is_empty();
        assert!(sound, "{}\n{input:?}", oracle.property());
        let front = input.rows[..corrections.untouched(&input)].iter().filter(|row| row.step.is_some());
        assert!(output.rows.starts_with(&front.cloned().collect::<Vec<_>>()), "{}\n{input:?}", oracle.property());
    }
}
