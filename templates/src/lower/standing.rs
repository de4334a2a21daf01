//! How an instance stands between steps: its verdict, what it leaves unfinished, and its deadlines.

use super::queue::Obligations;
use super::{Lowered, NOTHING, call, flag, index, member, never, now, parameter, time};
use crate::code::{Expr, Statement, Type};
use enforce_compiler::plan::{Deadline, State};

/// The position of each item among the distinct ones, and those.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> (Vec<i64>, Vec<T>) {
    let mut kinds = Vec::new();
    let place = |item: T| {
        kinds.iter().position(|kind| *kind == item).unwrap_or_else(|| {
            kinds.push(item);
            kinds.len() - 1
        }) as i64
    };
    (items.map(place).collect(), kinds)
}

impl Lowered<'_> {
    pub(super) fn standing(&mut self, queues: &[Obligations], full: &Expr) {
        let plan = self.plan;
        // For each part: whether it is pending, unfinished and settled.
        let mut parts: Vec<_> = (0..plan.machines.len()).map(|number| self.machine_standing(number)).collect();
        parts.extend(queues.iter().map(|one| [&one.is_pending, &one.is_unfinished, &one.is_settled].map(Expr::clone)));
        let of = |requirement: usize, what: usize| {
            let own = parts.iter().enumerate().filter(move |(part, _)| plan.requirement_of(*part) == requirement);
            own.map(move |(_, standing)| standing[what].clone())
        };
        let is_settled = |requirement| Expr::all(of(requirement, 2));
        let owes = |requirement, what| Expr::some(of(requirement, what)).and(is_settled(requirement).not());
        let required = || (0..plan.requirements.len()).filter(|&number| !plan.requirements[number].is_assumed);
        let verdict = |name| member("verdict", name).give();
        let body = vec![
            full.then([verdict("pending")]),
            Statement::each(required().map(|requirement| owes(requirement, 0).then([verdict("pending")]))),
            Expr::from(!plan.can_fault_when_settled())
                .and(Expr::all(required().map(is_settled)))
                .then([verdict("satisfied")]),
            verdict("holding"),
        ];
        self.function(
            "verdict",
            "The verdict, leaving past violations aside.",
            &[&now()],
            Type::Named("verdict"),
            body,
        );
        let unfinished = (0..plan.requirements.len()).map(|one| owes(one, 1).then([self.blame(one, "unfinished")]));
        let (body, failures) = (vec![full.not().then(unfinished)], parameter("failures"));
        self.function(
            "finish",
            "Fails what would be left pending if the trace ended here.",
            &[&now(), &failures],
            NOTHING,
            body,
        );

        let (due, mut deadlines, mut expiries) = (time("due"), Vec::new(), Vec::new());
        for (number, machine) in plan.machines.iter().enumerate() {
            if machine.states.iter().any(|state| !state.deadlines.is_empty()) {
                self.machine_deadline(number);
                let last = |lapses: bool| call(Type::Int, &format!("deadline{number}"), &[&lapses.into()]);
                deadlines.push(due.set(due.apply("min", last(false))));
                expiries.push(
                    last(false).is("==", &due).repeat([last(true).run(), self.blame(machine.requirement, "deadline")]),
                );
            }
        }
        deadlines.extend(queues.iter().map(|queue| queue.deadline.clone()));
        expiries.extend(queues.iter().map(|queue| queue.expire.clone()));
        self.settings.insert("has_deadlines", (!deadlines.is_empty()).into());
        let body = match deadlines.is_empty() {
            true => vec![never().give()],
            false => vec![due.declare(never()), full.not().then(deadlines), due.give()],
        };
        self.function(
            "deadline",
            "The last instant up to which it stands as it does if no step comes.",
            &[],
            Type::Int,
            body,
        );
        self.function("expire", "Lets the deadlines at one instant pass.", &[&due, &failures], NOTHING, expiries);
    }

    fn machine_standing(&mut self, number: usize) -> [Expr; 3] {
        let (states, state) = (&self.plan.machines[number].states, self.states[number].clone());
        let mut holds = |name: &str, doc, test: fn(&State) -> bool| {
            self.holds_at(&format!("{name}{number}"), doc, states.iter().map(test), &state)
        };
        let is_pending = holds("pending", "The states that do not accept.", |state| !state.accepting);
        let is_unfinished = is_pending.and(holds("begun", "The states that a step can lead to.", |state| !state.fresh));
        let (places, kinds) = distinct(states.iter().map(|state| &state.settled));
        let kind =
            self.look_up(&format!("settled{number}"), "For each state, when nothing can break it.", &places, &state);
        let cases = kinds.iter().enumerate().map(|(place, cases)| {
            kind.is("==", place).and(Expr::some(cases.iter().map(|literals| self.clocks_meet(literals))))
        });
        [is_pending, is_unfinished, Expr::some(cases)]
    }

    fn machine_deadline(&mut self, number: usize) {
        let (state, lapses, kind) = (self.states[number].clone(), flag("lapses"), index("kind"));
        let (due, last, target) = (time("due"), time("last"), index("target"));
        let (places, kinds) = distinct(self.plan.machines[number].states.iter().map(|state| &state.deadlines));
        let consider = |deadline: &Deadline| {
            let windows = deadline.windows.iter().map(|window| {
                let ends = window.limits.iter().map(|&(clock, nanos)| self.clocks[clock].after(nanos));
                let end = ends.reduce(|one, other| one.apply("min", other)).unwrap_or_else(never);
                self.clocks_meet(&window.open_if).select(end, -1)
            });
            let latest = windows.reduce(|one, other| one.apply("max", other)).unwrap_or(Expr::time(-1));
            let is_first = last.is(">=", 0).and(last.is("<", &due));
            [last.set(latest), is_first.then([due.set(&last), target.set(deadline.target as usize)])]
        };
        let cases = Vec::from_iter(kinds.iter().map(|deadlines| Statement::each(deadlines.iter().flat_map(consider))));
        let doc = "For each state, which deadlines it has.";
        let body = vec![
            kind.declare(self.look_up(&format!("deadlines{number}"), doc, &places, &state)),
            due.declare(never()),
            last.declare(never()),
            target.declare(&state),
            Statement::switch(&kind, &cases),
            lapses.and(state.number().is_none()).then([state.set(&target)]),
            due.give(),
        ];
        let doc = "The deadline of one machine. If it lapses, the machine goes on from there.";
        self.function(&format!("deadline{number}"), doc, &[&lapses], Type::Int, body);
    }
}
