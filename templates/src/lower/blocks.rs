//! Gives a witness that is itself unknown to a long queue of unknowns in O(1) amortised, by the blocks that
//! `enforce_runtime::bounded` describes. The queue's head holds the wire of all members after the lead.

use super::board::{Board, INPUT, MEMBER, WAITING, get, run};
use super::circuit::{combine, constant};
use super::registers::{has_lapsed, has_matured};
use super::{Lowered, index};
use crate::code::{Expr, Statement};
use enforce_compiler::plan::{Circuit, Node, Operator};

/// A shorter queue is as cheap to rewrite whole.
const LONG: usize = 16;

pub(super) struct Blocks<'p> {
    board: Board,
    operator: &'p Operator,
    head: Expr,
    /// The first and the last gate of the newest block, or 0.
    lead: Expr,
    last: Expr,
}

impl Lowered<'_> {
    /// The blocks of an operator's queue, if it can need them.
    pub(super) fn blocks<'p>(
        &mut self,
        name: &str,
        circuit: &Circuit,
        operator: &'p Operator,
        board: &Board,
        head: Expr,
    ) -> Option<Blocks<'p>> {
        let waits = !operator.is_past && operator.left.is_some() && operator.ages.ends();
        (waits && looks_ahead(circuit)[usize::from(operator.right)]).then(|| {
            let [lead, last] = ["lead", "last"].map(|what| self.field(&format!("{name}_{what}"), 0.into()));
            Blocks { board: board.clone(), operator, head, lead, last }
        })
    }
}

/// For each node, whether its value can be unknown at its own step.
fn looks_ahead(circuit: &Circuit) -> Vec<bool> {
    let mut all: Vec<bool> = Vec::new();
    for node in &circuit.nodes {
        let of = |node: u16| all[usize::from(node)];
        all.push(match *node {
            Node::Atom(_) => false,
            Node::And(one, other) | Node::Or(one, other) => of(one) || of(other),
            Node::Temporal(number) => {
                let operator = &circuit.operators[usize::from(number)];
                !operator.is_past || of(operator.right) || operator.left.is_some_and(of)
            }
        });
    }
    all
}

impl Blocks<'_> {
    /// Takes a step with these operands by blocks if that suits it, and otherwise ends them and does `rewrite`.
    pub fn advance(&self, left: &Expr, right: &Expr, rewrite: Statement) -> Statement {
        let (Blocks { board, head, lead, last, .. }, &Operator { is_dual, ages, .. }) = (self, self.operator);
        let ([far, counted], met) = (["far", "counted"].map(index), constant(!is_dual));
        let is_long = far.is("!=", head).and(has_matured(ages, &board.since(&far)));
        let suits =
            left.is("==", &met).and(right.is("!=", &met)).and(last.is("!=", 0).or(right.is(">=", 0).and(is_long)));
        let (first, member) = (board.after(head), index("member"));
        let is_over = first.is("!=", head).and(has_lapsed(ages, &board.since(&first)));
        let witness = |gate: &Expr| self.lift(gate, [], combine(is_dual, right, gate));
        let by_blocks = [
            is_over.repeat([self.lapse(), run("resolve", &[&first, &constant(is_dual)])]),
            right.is(">=", 0).then([
                self.admit_matured(),
                member.declare(&first),
                last.is("!=", 0).then([witness(&member)]),
                lead.is("!=", 0).and(lead.is("!=", &member)).then([witness(lead)]),
            ]),
        ];
        Statement::each([
            far.declare(&first),
            counted.declare(0),
            last.is("==", 0)
                .and(right.is(">=", 0))
                .and(counted.is("<", LONG))
                .and(far.is("!=", head))
                .repeat([far.set(board.after(&far)), counted.set(counted.plus(1))]),
            suits.branch(by_blocks, [self.end_lead(), last.set(0), rewrite]),
        ])
    }

    /// Comes before the first unknown of the queue lapses.
    pub fn lapse(&self) -> Statement {
        let first = self.board.after(&self.head);
        Statement::each([
            self.lead.is("==", &first).then([self.end_lead()]),
            self.last.is("==", &first).then([self.last.set(0)]),
        ])
    }

    fn end_lead(&self) -> Statement {
        Statement::each([self.lead.set(0), run("detach", &[&self.head.plus(INPUT)])])
    }

    fn admit_matured(&self) -> Statement {
        let (Blocks { board, head, lead, last, .. }, &Operator { is_dual, ages, .. }) = (self, self.operator);
        let ([gate, members], held) = (["newcomer", "members"].map(index), head.plus(INPUT));
        let earlier = board.cell(held.clone()).is("==", &held).select(constant(is_dual), &held);
        let hold = [
            members.declare(combine(is_dual, &earlier, &gate)),
            run("detach", &[&held]),
            members.is(">=", 0).then([run("attach", &[&held, &members])]),
        ];
        Statement::each([
            gate.declare(board.after(&last.is("==", 0).select(head, last))),
            gate.is("!=", head).and(has_matured(ages, &board.since(&gate))).repeat([
                board.set_kind(&gate, MEMBER),
                last.set(&gate),
                lead.is("==", 0).branch([lead.set(&gate)], [self.lift(&gate, hold, combine(is_dual, lead, &members))]),
                gate.set(board.after(&gate)),
            ]),
        ])
    }

    /// Makes the readers of a gate read `value`, which may itself read the gate, as may what comes `before` it.
    fn lift<const N: usize>(&self, gate: &Expr, before: [Statement; N], value: Expr) -> Statement {
        let readers = index("readers");
        let hand_over = [run("hand_over", &[gate, &readers])].into_iter().chain(before);
        Statement::each([
            readers.declare(get("make", &[&WAITING.into(), &Expr::time(0)])),
            readers.is(">=", 0).then(hand_over.chain([run("resolve", &[&readers, &value])])),
        ])
    }
}
