//! A formula about the future that no clocks can follow, by progression on a [`Board`]: the method of
//! `enforce_runtime::bounded::Circuit`, with a function for each node in place of its recursion.

use super::blocks::Blocks;
use super::board::{Board, FALSE, FRESH, HEAD, KEPT, TRUE, WAITING, get, run};
use super::queue::Obligations;
use super::registers::{entries, has_lapsed, has_matured};
use super::step::Piece;
use super::{Lowered, NOTHING, Result, call, flag, index, now, time};
use crate::code::{Expr, Statement, Type};
use enforce_compiler::plan::{Ages, Circuit, Node, Operator};

const BITS: usize = 30;

pub(super) struct Subject<'p> {
    circuit: &'p Circuit,
    number: usize,
    pub board: Board,
    /// The gate that heads its obligations. Those that head its operators' queues follow.
    roots: usize,
}

pub(super) fn constant(value: bool) -> Expr {
    if value { TRUE } else { FALSE }.into()
}

pub(super) fn combine(both: bool, one: &Expr, other: &Expr) -> Expr {
    get("combine", &[&constant(both), one, other])
}

/// Keeps a wire for a past operator, before a gate of its queue.
pub(super) fn keep(wire: &Expr, since: &Expr, next: &Expr) -> Statement {
    get("enqueue", &[&wire.is("<", 0).select(wire, KEPT), since, next, wire]).run()
}

impl Subject<'_> {
    fn head(&self, operator: usize) -> Expr {
        (self.board.size * (self.roots + 1 + operator)).into()
    }

    /// The value of a node at this step.
    pub fn start(&self, node: u16) -> Expr {
        match self.circuit.nodes[usize::from(node)] {
            Node::Atom(atom) => index("atoms").has(1usize << atom).select(TRUE, FALSE),
            _ => get(&format!("circuit{}_node{node}", self.number), &[&index("atoms"), &now()]),
        }
    }

    fn node(&self, node: Node) -> Vec<Statement> {
        let (board, one, last) = (&self.board, index("one"), index("last"));
        match node {
            Node::Atom(_) => Vec::new(),
            Node::And(first, second) | Node::Or(first, second) => {
                let both = matches!(node, Node::And(..));
                let decided = one.is("==", constant(!both)).then([one.give()]);
                vec![one.declare(self.start(first)), decided, combine(both, &one, &self.start(second)).give()]
            }
            Node::Temporal(number) => {
                let (operator, head) = (&self.circuit.operators[usize::from(number)], self.head(number.into()));
                let (kind, find) =
                    (if operator.left.is_some() { WAITING } else { FRESH }, last.declare(board.before(&head)));
                if operator.is_past {
                    return vec![
                        find,
                        last.is("==", &head).select(constant(operator.is_dual), board.kept(&last)).give(),
                    ];
                }
                // An unknown that has not taken this step yet serves again if it waits for the same thing.
                let serves = board
                    .kind(&last)
                    .is("==", kind)
                    .and(board.since(&last).is("==", now()).or(operator.ages == Ages::ALL));
                vec![
                    find,
                    serves.then([last.give()]),
                    get("enqueue", &[&kind.into(), &now(), &head, &TRUE.into()]).give(),
                ]
            }
        }
    }

    /// Rewrites the unknowns of a future operator by this step.
    fn advance(&self, head: &Expr, operator: &Operator, blocks: Option<&Blocks<'_>>) -> Statement {
        let &Operator { is_dual, ages, left, right: operand, .. } = operator;
        let (board, unmet, met) = (&self.board, constant(is_dual), constant(!is_dual));
        let ([gate, next, holds, right, witness, later], since) =
            (["gate", "next_gate", "left", "right", "witness", "later"].map(index), time("since"));
        let resolve = |wire: &Expr| run("resolve", &[&gate, wire]);
        let Some(left) = left else {
            let is_in_range = has_matured(ages, &board.since(&gate)).and(has_lapsed(ages, &board.since(&gate)).not());
            return Statement::each([
                gate.declare(board.after(head)),
                board.kind(&gate).is("==", WAITING).repeat([
                    is_in_range.branch([resolve(&self.start(operand))], [resolve(&unmet)]),
                    gate.set(board.after(head)),
                ]),
                gate.is("!=", head).then([board.set_kind(&gate, WAITING)]),
            ]);
        };
        // Without an end, all that are old enough wait for the same thing.
        let has_twin = Expr::from(!ages.ends()).and(next.is("!=", head)).and(has_matured(ages, &board.since(&next)));
        let go_on = [
            later.declare(get("enqueue", &[&WAITING.into(), &since, &gate, &TRUE.into()])),
            resolve(&combine(is_dual, &witness, &combine(!is_dual, &holds, &later))),
        ];
        let waits = holds.is("==", &met).and(witness.is("==", &unmet)).branch([next.set(head)], go_on);
        let decided = witness.is("==", &met).or(holds.is("==", &unmet)).branch([resolve(&witness)], [waits]);
        let each = gate.is("!=", head).repeat([
            next.declare(board.after(&gate)),
            since.declare(board.since(&gate)),
            witness.declare(has_matured(ages, &since).select(&right, &unmet)),
            has_twin.branch([resolve(&next)], [has_lapsed(ages, &since).branch([resolve(&unmet)], [decided])]),
            gate.set(&next),
        ]);
        let rewrite = [
            holds.declare(self.start(left)),
            right.declare(&unmet),
            has_matured(ages, &board.since(&gate)).then([right.set(self.start(operand))]),
            blocks.into_iter().fold(each, |each, blocks| blocks.advance(&holds, &right, each)),
        ];
        Statement::each([gate.declare(board.after(head)), gate.is("!=", head).then(rewrite)])
    }

    /// The step of a past operator. Its queue has whether each earlier step is still a witness, and then its value.
    fn recall(&self, head: &Expr, &Operator { is_dual, ages, left, right: operand, .. }: &Operator) -> Statement {
        let (board, unmet, met, is_since) = (&self.board, constant(is_dual), constant(!is_dual), left.is_some());
        let [gate, previous, holds, right, witness, value] =
            ["gate", "previous", "left", "right", "witness", "value"].map(index);
        let (since, merged) = (time("since"), time("merged"));
        let is_useful = value.is("!=", &met).and(has_lapsed(ages, &since).not());
        let merges = Expr::from(is_since && !ages.ends());
        Statement::each([
            board.before(head).is("!=", head).then([run("dequeue", &[&board.before(head)])]),
            holds.declare(left.map_or(met.clone(), |left| self.start(left))),
            right.declare(self.start(operand)),
            value.declare(if is_since && ages.from == 0 { &right } else { &unmet }),
            merged.declare(-1),
            gate.declare(board.before(head)),
            gate.is("!=", head).repeat([
                previous.declare(board.before(&gate)),
                since.declare(board.since(&gate)),
                witness.declare(&unmet),
                is_useful.then([witness.set(combine(!is_dual, &holds, &board.kept(&gate)))]),
                has_matured(ages, &since).then([value.set(combine(is_dual, &value, &witness))]),
                merges.and(has_matured(ages, &since)).branch(
                    [merged.set(&since)],
                    [witness.is("!=", &unmet).and(is_since).then([keep(&witness, &since, &gate)])],
                ),
                run("dequeue", &[&gate]),
                gate.set(&previous),
            ]),
            merges.and(merged.is(">=", 0)).and(value.is("!=", &unmet)).then([keep(
                &value,
                &merged,
                &board.after(head),
            )]),
            right.is("!=", &unmet).then([keep(&right, &now(), head)]),
            keep(&value, &now(), head),
        ])
    }
}

impl Lowered<'_> {
    /// Every circuit. Those that are no plain queue share one board.
    pub(super) fn circuits(&mut self) -> Result<Vec<Obligations>> {
        let all = &self.plan.circuits;
        let gated = || all.iter().filter(|circuit| !circuit.shape().is_queue());
        if all.len() > BITS || gated().any(|circuit| circuit.atoms.len() > BITS) {
            return Err("more than 30 circuits, or conditions in one");
        }
        let heads = 1 + gated().map(|circuit| 1 + circuit.operators.len()).sum::<usize>();
        let gates =
            gated().fold(Expr::from(heads), |sum, circuit| sum.plus(entries(Some(circuit.storage), circuit.gates)));
        let has_counts = gated().any(|circuit| !circuit.bounds.is_empty());
        let (board, mut roots) = (gated().next().map(|_| self.board(gates, has_counts)), 1);
        let lower =
            |(number, circuit): (usize, &'_ Circuit)| match board.clone().filter(|_| !circuit.shape().is_queue()) {
                None => self.queue(number),
                Some(board) => {
                    let subject = Subject { circuit: &all[number], number, board, roots };
                    roots += 1 + circuit.operators.len();
                    self.circuit(&subject, heads)
                }
            };
        all.iter().enumerate().map(lower).collect()
    }

    fn circuit(&mut self, subject: &Subject<'_>, heads: usize) -> Result<Obligations> {
        let (&Subject { circuit, number, ref board, .. }, atoms) = (subject, index("atoms"));
        let (name, roots) = (|what: &str| format!("circuit{number}_{what}"), Expr::from(board.size * subject.roots));
        for (place, &node) in circuit.nodes.iter().enumerate().filter(|(_, node)| !matches!(node, Node::Atom(_))) {
            self.function(
                &name(&format!("node{place}")),
                "The wire of a subformula at this step.",
                &[&atoms, &now()],
                Type::Index,
                subject.node(node),
            );
        }
        let (mut read, mut bits) = (Vec::new(), Expr::from(0));
        for (bit, atom) in circuit.atoms.iter().enumerate() {
            let value = self.operand(atom, name(&format!("atom{bit}")), circuit.requirement, &mut read)?;
            bits = bits.apply("|", value.to(Type::Index).apply("<<", bit));
        }
        read.push(index(name("atoms")).declare(bits));
        let bounds = Vec::from_iter((0..circuit.bounds.len()).map(|bound| time(name(&format!("least{bound}")))));
        for (bound, least) in circuit.bounds.iter().zip(&bounds) {
            read.push(self.least(bound, least, circuit.requirement)?);
        }
        let (now, own_atoms) = (now(), index(name("atoms")));
        let bound_of = |operator: &Operator| operator.bound.map(|bound| &bounds[usize::from(bound)]);
        let given = |operator: &Operator| Vec::from_iter([&atoms, &now].into_iter().chain(bound_of(operator)));
        let operators = || circuit.operators.iter().enumerate().map(|(place, one)| (place, subject.head(place), one));
        let blocks = operators()
            .map(|(place, head, one)| self.blocks(&name(&format!("block{place}")), circuit, one, board, head));
        let blocks = Vec::from_iter(blocks);
        for (place, head, operator) in operators() {
            let body = match bound_of(operator) {
                Some(least) => subject.count(&head, operator, least),
                None if operator.is_past => subject.recall(&head, operator),
                None => subject.advance(&head, operator, blocks[place].as_ref()),
            };
            self.function(
                &name(&format!("step{place}")),
                "Takes the step of one temporal operator.",
                &given(operator),
                NOTHING,
                vec![body],
            );
        }
        let steps = |past: bool| {
            let own = operators().filter(move |(_, _, one)| one.is_past == past);
            own.map(|(place, _, one)| run(&name(&format!("step{place}")), &given(one))).collect::<Vec<_>>()
        };
        let (begun, has_failed) = (self.field(&name("begun"), false.into()), board.failed.is("!=", 0));
        let demand = run("demand", &[&number.into(), &roots, &subject.start(circuit.nodes.len() as u16 - 1)]);
        let body = vec![
            board.cells.len().is("<", board.size * heads).repeat([get("make", &[&HEAD.into(), &Expr::time(0)]).run()]),
            board.failed.set(0),
            Statement::each(steps(true)),
            begun.not().or(circuit.always).then([demand]),
            begun.set(true),
            Statement::each(steps(false).into_iter().rev()),
            run("sweep", &[]),
            has_failed.give(),
        ];
        self.function(
            &name("step"),
            "Takes a step, and says whether it failed an obligation.",
            &Vec::from_iter([&atoms, &now].into_iter().chain(&bounds)),
            Type::Bool,
            body,
        );
        let (fails, requirement) = (flag(name("fails")), circuit.requirement);
        let can_fill = Expr::from(self.plan.can_overflow());
        let commit = vec![
            fails.declare(call(
                Type::Bool,
                &name("step"),
                &Vec::from_iter([&own_atoms, &now].into_iter().chain(&bounds)),
            )),
            can_fill
                .and(&board.is_full)
                .branch([self.fail(requirement, "capacity")], [fails.then([self.fail(requirement, "step")])]),
        ];

        let (place, is_open) = (index("place"), |head: &Expr| board.after(head).is("!=", head));
        let give_up = operators().filter(|(_, _, one)| !one.is_past);
        let give_up = give_up.map(|(_, head, one)| {
            is_open(&head).repeat([run("resolve", &[&board.after(&head), &constant(one.is_dual)])])
        });
        let body = vec![
            begun.and(is_open(&roots)).not().then([Expr::from(false).give()]),
            place.count(0.into(), board.cells.len(), [board.saved.push(&board.cells.at(&place))]),
            board.failed.set(0),
            Statement::each(give_up),
            index("back").count(
                0.into(),
                board.cells.len(),
                [board.cells.put(index("back"), &board.saved.at(index("back")))],
            ),
            board.saved.clear(),
            board.suspects.set(0),
            has_failed.give(),
        ];
        self.function(
            &name("owes"),
            "Whether an obligation would fail if the trace ended here.",
            &[],
            Type::Bool,
            body,
        );

        let (due, is_unfinished) = (time("due"), call(Type::Bool, &name("owes"), &[]));
        let strong = || operators().filter(|(_, _, one)| !one.is_past && !one.is_dual && one.ages.ends());
        let last = |head: &Expr, one: &Operator| board.since(&board.after(head)).after(one.ages.to);
        let lapse = |(place, head, one): (usize, Expr, &Operator)| {
            is_open(&head).and(last(&head, one).is("==", &due)).repeat([
                Statement::each(blocks[place].as_ref().map(Blocks::lapse)),
                run("resolve", &[&board.after(&head), &FALSE.into()]),
                run("sweep", &[]),
            ])
        };
        let is_clear = |board: &Board, begun: &Expr| {
            let idle = operators().map(|(_, head, one)| {
                let last = board.after(&if one.is_past { board.after(&head) } else { head.clone() });
                last.is("==", &head).and(board.since(&head).is("==", 0).or(one.bound.is_none()))
            });
            begun.not().or(Expr::all(idle).and(circuit.always))
        };
        let theirs = Board { cells: board.cells.of_other(), times: board.times.of_other(), ..board.clone() };
        Ok(Obligations {
            piece: Piece {
                read,
                commit,
                is_alike: is_clear(board, &begun).and(is_clear(&theirs, &super::other(&begun))),
            },
            is_pending: begun.not().and(!circuit.accepts_empty).or(&is_unfinished),
            is_unfinished,
            is_settled: Expr::from(!circuit.always).and(&begun).and(is_open(&roots).not()),
            deadline: begun.then(
                strong().map(|(_, head, one)| is_open(&head).then([due.set(due.apply("min", last(&head, one)))])),
            ),
            expire: begun.and(strong().count() > 0).then([
                board.failed.set(0),
                Statement::each(strong().map(lapse)),
                has_failed.then([self.blame(requirement, "deadline")]),
            ]),
        })
    }
}
