//! A machine's step: one look-up in a truth table if it asks few questions, and otherwise a walk of its decisions.

use super::step::Piece;
use super::{Lowered, Result, flag, index, member, now, other, parameter};
use crate::code::{Expr, Statement, Type};
use enforce_compiler::plan::{Branch, Codes, Judgement};
use std::collections::BTreeSet;

const JUDGEMENT_BITS: usize = 2;
/// Entries up to which every answer is worked out, and the edge looked up.
const TRUTH_TABLE: usize = 1024;

struct Coding<'p> {
    codes: Codes<'p>,
    number: usize,
    state: Expr,
    edge: Expr,
    /// The machine's conditions, by their positions in the plan.
    conditions: Vec<u32>,
    target_shift: usize,
}

impl Coding<'_> {
    /// The edge of a step that faults: it stays, and does nothing.
    fn stay(&self) -> Expr {
        self.state.apply("<<", self.target_shift)
    }

    /// If all that it decides is whether two answers come together: that test, and the edges for no and yes.
    fn only_choice(&self, tests: &[Expr]) -> Option<(Expr, [usize; 2])> {
        let machine = self.codes.machine;
        let ([state], [_, _]) = (&machine.states[..], &machine.decisions[..]) else { return None };
        let [Branch::Decision(first)] = state.on[..] else { return None };
        let first = machine.decisions[first as usize];
        let (leads, second) = first.branches.iter().enumerate().find_map(|(answer, branch)| match *branch {
            Branch::Decision(second) => Some((answer, machine.decisions[second as usize])),
            Branch::Edge(_) => None,
        })?;
        let edge = |branch| matches!(branch, Branch::Edge(_)).then(|| self.codes.of(branch) as usize);
        let (no, answers) = (edge(first.branches[1 - leads])?, [edge(second.branches[0])?, edge(second.branches[1])?]);
        let differs = 1 - answers.iter().position(|&edge| edge == no)?;
        let answer = |condition: u32, answer: usize| {
            let test = &tests[place(&self.conditions, condition) as usize];
            if answer == 1 { test.clone() } else { test.not() }
        };
        Some((answer(first.condition, leads).join("both", answer(second.condition, differs)), [no, answers[differs]]))
    }

    fn action(&self) -> Expr {
        self.edge.apply(">>", JUDGEMENT_BITS).apply("&", (1usize << (self.target_shift - JUDGEMENT_BITS)) - 1)
    }
}

fn place(all: &[u32], one: u32) -> i64 {
    all.partition_point(|&other| other < one) as i64
}

impl Lowered<'_> {
    pub(super) fn machine(&mut self, number: usize) -> Result<Piece> {
        let (plan, machine) = (self.plan, &self.plan.machines[number]);
        let state = if machine.states.len() > 1 { self.field(&format!("state{number}"), 0.into()) } else { 0.into() };
        self.states.push(state.clone());
        let codes = Codes::new(machine);
        let conditions = Vec::from_iter(BTreeSet::from_iter(machine.decisions.iter().map(|one| one.condition)));
        let target_shift = JUDGEMENT_BITS + codes.action_bits as usize;
        let coding = Coding { codes, number, state, edge: index(format!("edge{number}")), conditions, target_shift };
        let Coding { state, edge, .. } = &coding;

        let mut read =
            vec![Statement::Comment(plan.requirements[machine.requirement].text.clone()), self.choose(&coding)?];
        let mut commit = Vec::from_iter(state.number().is_none().then(|| state.set(edge.apply(">>", target_shift))));
        for (own, &action) in coding.codes.actions.iter().enumerate() {
            let (action, is_taken) = (&plan.actions[action as usize], coding.action().is("==", own + 1));
            read.push(is_taken.then([self.assign(&coding, own)?]));
            commit.push(is_taken.then(action.resets.iter().map(|&clock| self.clocks[clock].set(now()))));
        }
        let can_be = |judgement| Expr::from(machine.edges.iter().any(|edge| edge.judgement == judgement));
        let is_guarded = parameter("mode").is("!=", member("mode", "observe"));
        let risks = can_be(Judgement::Risky).and(edge.has(Judgement::Risky as i32)).and(is_guarded);
        read.push(
            can_be(Judgement::Violates)
                .and(edge.has(Judgement::Violates as i32))
                .then([self.fail(machine.requirement, "step")]),
        );
        read.push(
            risks
                .and(!plan.requirements[machine.requirement].is_assumed)
                .then([self.fail(machine.requirement, "risk")]),
        );

        let mut is_alike = state.is("==", other(state));
        for clock in 0..if self.driver == "single" { 0 } else { self.clocks.len() } {
            let reads = machine.states.iter().map(|state| state.live_clocks >> clock & 1 == 1);
            let is_live =
                self.holds_at(&format!("reads{number}c{clock}"), "The states that can read a clock.", reads, state);
            is_alike = is_alike.and(is_live.not().or(self.clocks[clock].is("==", other(&self.clocks[clock]))));
        }
        Ok(Piece { read, commit, is_alike })
    }

    /// Declares the edge that the step takes.
    fn choose(&mut self, coding: &Coding<'_>) -> Result<Statement> {
        let Coding { codes: codes @ Codes { machine, .. }, number, state, edge, conditions, .. } = coding;
        let tests =
            conditions.iter().map(|&condition| self.condition(condition as usize)).collect::<Result<Vec<_>>>()?;
        let cell = state.apply("*", self.plan.events.len()).plus(self.event());
        let starts = Vec::from_iter(machine.states.iter().flat_map(|state| state.on.iter().copied()));
        let is_small =
            tests.len() < 10 && starts.len() << tests.len() <= TRUTH_TABLE && tests.iter().all(Expr::is_pure);
        if let Some((test, [no, yes])) = coding.only_choice(&tests).filter(|_| is_small) {
            return Ok(edge.declare(test.select(yes, no)));
        } else if tests.is_empty() || is_small {
            let follow = |mut branch: Branch, answers: usize| loop {
                match branch {
                    Branch::Edge(_) => return codes.of(branch) as i64,
                    Branch::Decision(decision) => {
                        let decision = machine.decisions[decision as usize];
                        branch = decision.branches[answers >> place(conditions, decision.condition) & 1];
                    }
                }
            };
            let edges =
                starts.iter().flat_map(|&start| (0..1 << tests.len()).map(move |answers| follow(start, answers)));
            let bit = |all: Expr, (bit, test): (usize, &Expr)| all.apply("|", test.to(Type::Index).apply("<<", bit));
            let row = tests.iter().enumerate().fold(cell.apply("<<", tests.len()), bit);
            let doc = "The edge for each state, event and set of answers: its target, action and judgement.";
            return Ok(edge.declare(self.look_up(&format!("edges{number}"), doc, &Vec::from_iter(edges), &row)));
        }

        let code = |branch: Branch| match branch {
            Branch::Edge(_) => codes.of(branch) as i64,
            Branch::Decision(decision) => -1 - 3 * i64::from(decision),
        };
        let rows = machine
            .decisions
            .iter()
            .flat_map(|one| [place(conditions, one.condition), code(one.branches[0]), code(one.branches[1])]);
        let (rows, starts) = (Vec::from_iter(rows), Vec::from_iter(starts.into_iter().map(code)));
        let (row, question, holds) =
            (index(format!("row{number}")), index(format!("question{number}")), flag(format!("holds{number}")));
        let doc = "Each decision: its question, and where no and yes lead. A negative number leads to a decision.";
        let [asked, next] = [row.clone(), row.plus(1).plus(holds.to(Type::Index))]
            .map(|place| self.look_up(&format!("decisions{number}"), doc, &rows, &place));
        let go_on = match tests.iter().all(Expr::is_pure) {
            true => edge.set(next),
            false => self.on_fault(machine.requirement, edge.set(coding.stay()), vec![edge.set(next)]),
        };
        let ask = Statement::switch(&question, &Vec::from_iter(tests.iter().map(|test| holds.set(test))));
        Ok(Statement::each([
            edge.declare(self.look_up(
                &format!("starts{number}"),
                "The edge or the decision for each state and event.",
                &starts,
                &cell,
            )),
            edge.is("<", 0).repeat([
                row.declare(Expr::from(-1).minus(edge)),
                question.declare(asked),
                holds.declare(false),
                ask,
                go_on,
            ]),
        ]))
    }

    /// Works out what an action assigns, and keeps it for the end of the step unless it faults.
    fn assign(&mut self, coding: &Coding<'_>, action: usize) -> Result<Statement> {
        let (fields, mut code, mut keep, mut is_pure) = (self.variables.clone(), Vec::new(), Vec::new(), true);
        for (place, (variable, term)) in
            self.plan.actions[coding.codes.actions[action] as usize].assignments.iter().enumerate()
        {
            let (value, field) = (self.term(term)?, self.stored[*variable].clone());
            let local = Expr::local(value.ty, format!("m{}a{action}v{place}", coding.number));
            is_pure &= value.is_pure();
            code.push(local.declare(value));
            keep.push(Expr::local(field.ty, format!("next_{}", field.name())).set(self.kept(&local)));
            keep.push(self.fits(&local).not().then([self.fail(coding.codes.machine.requirement, "capacity")]));
            self.variables[*variable] = local;
        }
        self.variables = fields;
        code.push(match is_pure {
            true => Statement::each(keep),
            false => self.on_fault(coding.codes.machine.requirement, coding.edge.set(coding.stay()), keep),
        });
        Ok(Statement::each(code))
    }
}
