//! Verdicts and releases under an assumption agree with a search through the continuations themselves.

use enforce::{Checker, Corrector, Output, Time, Verdict};
use enforce_compiler::interpret::{Interpreter, Step};
use enforce_compiler::{Depth, Plan, Source, compile};
use std::collections::BTreeSet;

const EVENTS: [&str; 3] = ["a", "b", "c"];

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn trace(&mut self, length: usize) -> Vec<usize> {
        (0..length).map(|_| self.below(3)).collect()
    }

    fn automaton(&mut self) -> Automaton {
        let count = 2 + self.below(3);
        let state = |_| (self.below(2) == 0, [(); 3].map(|()| (self.below(3) > 0).then(|| self.below(count))));
        Automaton((0..count).map(state).collect())
    }

    fn formula(&mut self, depth: usize) -> Formula {
        if depth == 0 {
            return Formula::Event(self.below(3));
        }
        let [left, right] = [depth - 1, self.below(depth)].map(|depth| Box::new(self.formula(depth)));
        match self.below(6) {
            0 => Formula::Not(left),
            1 => Formula::Next(left),
            2 => Formula::Always(left),
            3 => Formula::Until(right, left),
            4 => Formula::Always(Box::new(Formula::Implies(right, left))),
            _ => Formula::Implies(right, left),
        }
    }
}

/// For each state, whether it accepts and where each event leads.
struct Automaton(Vec<(bool, [Option<usize>; 3])>);

impl Automaton {
    fn text(&self) -> String {
        let states = self.0.iter().enumerate().map(|(number, (accepts, targets))| {
            let edges = EVENTS.iter().zip(targets).filter_map(|(event, to)| Some(format!("{event} -> S{};", (*to)?)));
            format!("{} state S{number} {{ {} }} ", if *accepts { "accepting" } else { "" }, String::from_iter(edges))
        });
        format!("automaton {{ {} }}", String::from_iter(states))
    }

    fn after(&self, from: Option<usize>, word: &[usize]) -> Option<usize> {
        word.iter().try_fold(from?, |state, &event| self.0[state].1[event])
    }

    fn accepts(&self, state: Option<usize>) -> bool {
        state.is_some_and(|state| self.0[state].0)
    }

    fn is_live(&self, state: Option<usize>) -> bool {
        reachable(state, |state, event| Some(self.after(state, &[event]))).into_iter().any(|end| self.accepts(end))
    }
}

fn reachable<T: Copy + Ord>(start: T, step: impl Fn(T, usize) -> Option<T>) -> BTreeSet<T> {
    let (mut seen, mut open) = (BTreeSet::new(), vec![start]);
    while let Some(one) = open.pop() {
        if seen.insert(one) {
            open.extend((0..3).filter_map(|event| step(one, event)));
        }
    }
    seen
}

enum Formula {
    Event(usize),
    Not(Box<Formula>),
    Next(Box<Formula>),
    Always(Box<Formula>),
    Implies(Box<Formula>, Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
}

impl Formula {
    fn text(&self) -> String {
        match self {
            Formula::Event(event) => EVENTS[*event].into(),
            Formula::Not(one) => format!("(!{})", one.text()),
            Formula::Next(one) => format!("(next {})", one.text()),
            Formula::Always(one) => format!("(always {})", one.text()),
            Formula::Implies(left, right) => format!("({} -> {})", left.text(), right.text()),
            Formula::Until(left, right) => format!("({} until {})", left.text(), right.text()),
        }
    }

    /// Whether it holds at `at` of the infinite word that goes back to `back` after its last step.
    fn holds(&self, word: &[usize], back: usize, at: usize) -> bool {
        let mut future = (at..word.len()).chain(back..at);
        match self {
            Formula::Event(event) => word[at] == *event,
            Formula::Not(one) => !one.holds(word, back, at),
            Formula::Next(one) => one.holds(word, back, if at + 1 < word.len() { at + 1 } else { back }),
            Formula::Always(one) => future.all(|at| one.holds(word, back, at)),
            Formula::Implies(left, right) => !left.holds(word, back, at) || right.holds(word, back, at),
            Formula::Until(left, right) => future
                .find(|&at| right.holds(word, back, at) || !left.holds(word, back, at))
                .is_some_and(|at| right.holds(word, back, at)),
        }
    }
}

/// The plan of a property with these items, unless it is refused.
fn plan(items: &str) -> Option<Plan> {
    let mut compiled = compile(Source::File(&format!("property P {{ event a, b, c; {items} }}")), Depth::Plan);
    (!compiled.has_errors()).then(|| compiled.properties.remove(0).plan)
}

fn step(event: usize) -> Step<'static> {
    Step { event, values: &[] }
}

/// Compares the reports and final verdicts on `trace`, given for each continuation of a prefix whether it is allowed
/// and whether it satisfies the requirement. Returns how many verdicts came earlier for the assumption.
fn compare(items: &str, plan: &Plan, trace: &[usize], futures: impl Fn(&[usize]) -> Vec<(bool, bool)>) -> usize {
    let interpreter = Interpreter::new(plan);
    let (mut checker, mut earlier, mut was_broken) = (Checker::new(&interpreter), 0, false);
    for prefix in (1..=trace.len()).map(|length| &trace[..length]) {
        let report = checker.push(step(prefix[prefix.len() - 1]), Time::ZERO).err();
        was_broken |= report.is_some_and(|report| report.iter().any(|one| one.is_assumption()));
        let futures = futures(prefix);
        let is_broken = !futures.iter().any(|&(is_allowed, _)| is_allowed);
        let verdict = |ignores_assumption: bool| {
            let can = |outcome| futures.iter().any(|one| (one.0 || ignores_assumption) && one.1 == outcome);
            (!can(true)).then_some(Verdict::Violated).or((!can(false)).then_some(Verdict::Satisfied))
        };
        let found = Some(checker.verdict()).filter(|one| matches!(one, Verdict::Violated | Verdict::Satisfied));
        assert_eq!((found, was_broken), (verdict(is_broken), is_broken), "{items} after {prefix:?}");
        earlier += usize::from(found != verdict(true));
        if found == Some(Verdict::Violated) {
            break;
        }
    }
    earlier
}

#[test]
fn automata_decide_as_soon_as_the_finite_continuations_agree() {
    let mut earlier = 0;
    for mut random in (0..400).map(Random) {
        let (assumed, required) = (random.automaton(), random.automaton());
        let items = format!("assume {} {}", assumed.text(), required.text());
        let Some(plan) = plan(&items) else { continue };
        let futures = |prefix: &[usize]| {
            let after = |(one, other), word: &[usize]| (assumed.after(one, word), required.after(other, word));
            let ends = reachable(after((Some(0), Some(0)), prefix), |pair, event| Some(after(pair, &[event])));
            ends.into_iter().map(|(one, other)| (assumed.accepts(one), required.accepts(other))).collect()
        };
        earlier += (0..10).map(|_| compare(&items, &plan, &random.trace(5), futures)).sum::<usize>();
    }
    assert!(earlier > 50, "{earlier}");
}

#[test]
fn formulas_decide_as_soon_as_the_infinite_continuations_agree() {
    const LENGTH: u32 = 5;
    let mut earlier = 0;
    for mut random in (0..150).map(Random) {
        let (assumed, required) = (random.formula(2), random.formula(2));
        let items = format!("assume {}; require {};", assumed.text(), required.text());
        let Some(plan) = plan(&items) else { continue };
        let futures = |prefix: &[usize]| {
            let lassos = (0..3usize.pow(LENGTH)).flat_map(|number| {
                let rest = (0..LENGTH).map(|digit| number / 3usize.pow(digit) % 3);
                let word: Vec<_> = prefix.iter().copied().chain(rest).collect();
                (prefix.len()..word.len()).map(move |back| (word.clone(), back))
            });
            lassos.map(|(word, back)| (assumed.holds(&word, back, 0), required.holds(&word, back, 0))).collect()
        };
        earlier += (0..3).map(|_| compare(&items, &plan, &random.trace(3), futures)).sum::<usize>();
    }
    assert!(earlier > 20, "{earlier}");
}

/// For each input, the input at which it goes out, if it does.
fn releases(assumed: &Automaton, required: &Automaton, is_transaction: bool, trace: &[usize]) -> Vec<Option<usize>> {
    let (mut dates, mut held, mut output) = (vec![None; trace.len()], Vec::new(), Some(0));
    let hopeful = |state, event| required.after(state, &[event]).filter(|&next| required.is_live(Some(next)));
    let mut ahead = output;
    for (now, &event) in trace.iter().enumerate() {
        if is_transaction && hopeful(ahead, event).is_none() {
            (held, ahead) = (Vec::new(), output);
        }
        if let Some(next) = hopeful(ahead, event) {
            held.push(now);
            ahead = Some(next);
        }
        let input = assumed.after(Some(0), &trace[..=now]);
        let unaccepted = reachable((input, ahead), |(input, state), event| {
            let next = hopeful(state, event).or(state.filter(|_| !is_transaction));
            (!required.accepts(next)).then(|| (assumed.after(input, &[event]), next))
        });
        let is_sure = assumed.is_live(input) && !unaccepted.iter().any(|&(input, _)| assumed.accepts(input));
        if required.accepts(ahead) || is_sure {
            held.drain(..).for_each(|number| dates[number] = Some(now));
            output = ahead;
        }
    }
    dates
}

#[test]
fn held_events_go_out_as_soon_as_acceptance_is_certain() {
    let (anything, mut earlier) = (Automaton(vec![(true, [Some(0); 3])]), 0);
    for (mut random, mechanism) in (0..800).map(Random).zip(["delay", "transaction"].into_iter().cycle()) {
        let (assumed, required) = (random.automaton(), random.automaton());
        let items = format!("assume {} {} enforce {mechanism};", assumed.text(), required.text());
        let Some(plan) = plan(&items) else { continue };
        let interpreter = Interpreter::new(&plan);
        for trace in (0..10).map(|_| random.trace(6)) {
            let (mut corrector, mut dates) = (Corrector::new(&interpreter), vec![None; trace.len()]);
            for (now, &event) in trace.iter().enumerate() {
                let time = Time::from_secs(now as u64);
                corrector.push(step(event), now, time);
                while let Some(output) = corrector.poll(time) {
                    if let Output::Released { payload, .. } = output {
                        dates[payload] = Some(now);
                    }
                }
            }
            let expected = |assumed| releases(assumed, &required, mechanism == "transaction", &trace);
            assert_eq!(dates, expected(&assumed), "{items} on {trace:?}");
            earlier += usize::from(dates != expected(&anything));
        }
    }
    assert!(earlier > 20, "{earlier}");
}
