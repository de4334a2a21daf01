//! What the drivers with keys ask of an instance, and the routes by which events find instances.

use super::{Lowered, NOTHING, index, is_guarded, now, parameter};
use crate::code::{Expr, Statement, Type};
use enforce_compiler::plan::{Domain, EntryKind, Machine, Mechanism, Purpose, Route, Sensitivity, Slicing, Visit};

impl Lowered<'_> {
    /// `likeness` has all that must hold of two instances that behave the same.
    pub(super) fn keys(&mut self, likeness: Vec<Expr>) {
        let plan = self.plan;
        let mut tests = Vec::from_iter(likeness.into_iter().filter(|test| test.truth() != Some(true)));
        let last = tests.pop().unwrap_or(true.into());
        let body = tests.iter().map(|test| test.not().then([Expr::from(false).give()])).chain([last.give()]).collect();
        self.function(
            "alike",
            "Whether, from now on, it behaves like another.",
            &[&parameter("other"), &now()],
            Type::Bool,
            body,
        );

        let mut relax = Vec::new();
        for (number, machine) in
            plan.machines.iter().enumerate().filter(|(_, one)| one.states.len() > 1 && plan.is_timed())
        {
            let (state, prospects) = (self.states[number].clone(), &machine.prospects);
            let idle = (0..machine.states.len()).map(|state| state > 0 && prospects.idle_states.contains(&state));
            let is_idle =
                self.holds_at(&format!("idle{number}"), "The states that time makes like the first.", idle, &state);
            let lapsed = prospects
                .horizons
                .iter()
                .map(|&(clock, age)| now().minus(&self.clocks[clock]).is(">", Expr::time(age)));
            relax.push(is_idle.and(Expr::all(lapsed)).then([state.set(0)]));
        }
        self.function(
            "relax",
            "Starts again the machines that time has made like new ones.",
            &[&now()],
            NOTHING,
            relax,
        );
        self.settings.extend([
            ("starts_idle", plan.slicing.starts_idle.into()),
            ("halts", (plan.mechanism == Some(Mechanism::Halt)).into()),
        ]);
        if self.driver == "direct" { self.direct() } else { self.sliced(&plan.slicing) }
    }

    fn direct(&mut self) {
        let (plan, event) = (self.plan, index("event_number"));
        let begins = (0..plan.events.len()).map(|event| plan.can_begin(event));
        let body = vec![self.holds_at("begins", "The events that a trace can begin with.", begins, &event).give()];
        self.function("begins", "Whether a binding's trace can begin with an event.", &[&event], Type::Bool, body);

        let restarts = |machine: &Machine, event: usize, first: usize| {
            let edges =
                machine.states[first..].iter().flat_map(|state| state.on[event].edges_below(&machine.decisions));
            edges.into_iter().any(|edge| machine.edges[edge as usize].target == 0)
        };
        // What only time can make idle is left to the sweeps.
        let can_rest =
            plan.slicing.starts_idle && (!plan.is_timed() || plan.machines.iter().any(|one| one.states.len() > 1));
        // An instance that is only machines has one that is not in its first state, or it would have gone.
        let has_more =
            plan.is_timed() || !(plan.variables.is_empty() && plan.registers.is_empty() && plan.circuits.is_empty());
        let rests = |&event: &usize| {
            can_rest
                && plan.machines.iter().all(|machine| restarts(machine, event, 0))
                && (has_more || plan.machines.iter().any(|machine| restarts(machine, event, 1)))
        };
        self.resting_events = (0..plan.events.len()).filter(rests).collect();
    }

    fn sliced(&mut self, slicing: &Slicing) {
        let moving = self.states.iter().zip(&slicing.rest).filter(|(state, _)| state.number().is_none());
        let body = moving.map(|(state, &rest)| state.set(rest as usize)).collect();
        self.function("rest", "Puts a new instance in the state that a mark leads to.", &[], NOTHING, body);

        let (place, count) = (index("index"), slicing.indexes.len());
        let heeds = |one: &Sensitivity, place: usize| one.heeds & slicing.indexes[place].events != 0;
        let body = self.sensitive(slicing, "awake", (&place, count), heeds);
        self.function(
            "is_awake",
            "Whether an event that comes by an index can affect it.",
            &[&place],
            Type::Bool,
            body,
        );
        let (ended, count) = (index("ended"), usize::from(slicing.ids) + 1);
        let body = self.sensitive(slicing, "matters", (&ended, count), |one, ended| one.outlives(ended as u16));
        self.function(
            "can_matter",
            "Whether it can still fail once the objects of some keys have ended.",
            &[&ended],
            Type::Bool,
            body,
        );
        self.routes(slicing);
    }

    /// Returns whether `test` holds, for one of `count` values of a parameter, of any machine's state or of all states.
    fn sensitive(
        &mut self,
        slicing: &Slicing,
        name: &str,
        (value, count): (&Expr, usize),
        test: impl Fn(&Sensitivity, usize) -> bool,
    ) -> Vec<Statement> {
        let always = (0..count).map(|value| test(&slicing.always, value));
        let mut holds = self.holds_at(name, "The answers that hold in any state.", always, value);
        for (number, states) in slicing.machines.iter().enumerate() {
            let truths = states.iter().flat_map(|one| (0..count).map(|value| test(one, value)));
            let place = self.states[number].apply("*", count).plus(value);
            holds = holds.or(self.holds_at(&format!("{name}{number}"), "The answers in each state.", truths, &place));
        }
        vec![holds.give()]
    }

    fn routes(&mut self, slicing: &Slicing) {
        let number = |number: u16| Expr::from(usize::from(number));
        let optional = |domain: Option<u8>| Expr::from(domain.map_or(-1, i32::from));
        let route = |(event, route): (usize, &Route)| {
            let (guarded, [first, end]) = (is_guarded(self.plan, event).into(), route.visits.map(number));
            vec![
                number(route.keys),
                optional(route.begins),
                optional(route.mark),
                route.restarts.into(),
                guarded,
                first,
                end,
            ]
        };
        let domain = |domain: &Domain| {
            let kind = match domain.kind {
                EntryKind::Monitor => "monitor",
                EntryKind::Mark => "mark",
                EntryKind::Halt => "halt",
            };
            let [first, end] = domain.indexes.map(|index| number(index.into()));
            vec![number(domain.keys), super::member("kind", kind), first, end]
        };
        let visit = |visit: &Visit| {
            let (purpose, target) = match visit.purpose {
                Purpose::Step => ("step", None),
                Purpose::Join { target, is_heeded } => (if is_heeded { "join" } else { "follow" }, Some(target)),
                Purpose::Halt => ("halt", None),
            };
            vec![number(visit.index.into()), super::member("purpose", purpose), optional(target)]
        };
        self.rows.extend([
            ("routes", slicing.routes.iter().enumerate().map(route).collect()),
            ("domains", slicing.domains.iter().map(domain).collect()),
            ("index_keys", slicing.indexes.iter().map(|one| vec![number(one.keys)]).collect()),
            ("visits", slicing.visits.iter().map(visit).collect()),
        ]);
        self.settings.insert("links", (slicing.links() + 1).into());
    }
}
