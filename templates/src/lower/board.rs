//! The gates of all an instance's circuits, as `enforce_runtime::bounded` keeps them, in one list of numbers.
//!
//! A gate is the place of its eight numbers: the link before each of its three links, its kind, the link after each,
//! and the next gate that is suspect or free. Where there are counts it has two more, and six to spare.
//! A *wire* is a constant, or any link in the ring of a gate's output.

use super::{Lowered, NOTHING, Ring, call, flag, index, time};
use crate::code::{Expr, Statement, Type};

const QUEUE: i32 = 1;
pub const INPUT: i32 = 2;
const KIND: i32 = 3;
const NEXT: i32 = 4;
const CHAIN: i32 = 7;
/// For a counter, how many more votes would make it false, and then true. For a vote, its counter.
pub const NUMBERS: i32 = 8;
/// The output of gate 0 holds the inputs that a constant has yet to reach.
const UNREACHED: i32 = 0;

pub const FALSE: i32 = -1;
pub const TRUE: i32 = -2;

// The kinds. One that keeps a constant is that constant, and a root is `ROOT` plus its circuit's number.
pub const HEAD: i32 = 0;
pub const WAITING: i32 = 1;
pub const FRESH: i32 = 2;
const AND: i32 = 3;
const OR: i32 = 4;
/// Heads a queue of votes.
pub const COUNTER: i32 = 5;
pub const KEPT: i32 = 6;
/// A step that a `count` has added to the number in its head.
pub const COUNTED: i32 = 7;
pub const VOTE: i32 = 8;
/// An unknown in a block. It stays in its queue even if nothing reads it.
pub const MEMBER: i32 = 9;
const ROOT: i32 = 10;

#[derive(Clone)]
pub(super) struct Board {
    /// The numbers that one gate takes.
    pub size: usize,
    pub cells: Ring,
    /// Room to put `cells` back from.
    pub saved: Ring,
    pub times: Ring,
    pub suspects: Expr,
    /// The circuits that have failed an obligation, as bits.
    pub failed: Expr,
    pub is_full: Expr,
}

pub fn run(name: &str, operands: &[&Expr]) -> Statement {
    call(NOTHING, name, operands).run()
}

pub fn get(name: &str, operands: &[&Expr]) -> Expr {
    call(Type::Index, name, operands)
}

fn gate_of(link: &Expr) -> Expr {
    link.apply("&", -NUMBERS)
}

impl Board {
    pub fn cell(&self, place: Expr) -> Expr {
        self.cells.at(place).to(Type::Index)
    }

    pub fn put(&self, place: Expr, value: impl Into<Expr>) -> Statement {
        self.cells.put(place, &value.into().to(Type::Int))
    }

    fn next(&self, link: &Expr) -> Expr {
        self.cell(link.plus(NEXT))
    }

    pub fn kind(&self, gate: &Expr) -> Expr {
        self.cell(gate.plus(KIND))
    }

    pub fn set_kind(&self, gate: &Expr, kind: impl Into<Expr>) -> Statement {
        self.put(gate.plus(KIND), kind)
    }

    pub fn since(&self, gate: &Expr) -> Expr {
        self.times.at(gate.apply(">>", self.size.ilog2() as usize))
    }

    pub fn set_since(&self, gate: &Expr, since: &Expr) -> Statement {
        self.times.put(gate.apply(">>", self.size.ilog2() as usize), since)
    }

    fn has_counts(&self) -> bool {
        self.size > NUMBERS as usize
    }

    /// The gate after this one in its queue, which is the head at the end.
    pub fn after(&self, gate: &Expr) -> Expr {
        gate_of(&self.next(&gate.plus(QUEUE)))
    }

    pub fn before(&self, gate: &Expr) -> Expr {
        gate_of(&self.cell(gate.plus(QUEUE)))
    }

    /// What a gate keeps.
    pub fn kept(&self, gate: &Expr) -> Expr {
        self.kind(gate).is("<", 0).select(self.kind(gate), gate.plus(INPUT))
    }
}

impl Lowered<'_> {
    pub(super) fn board(&mut self, gates: Expr, has_counts: bool) -> Board {
        let size = (NUMBERS as usize) << usize::from(has_counts);
        self.uses.insert("circuits");
        self.uses.extend(gates.any(&|one| one.is_form("capacity")).then_some("capacity"));
        let [cells, saved] = ["gates", "saved_gates"].map(|name| self.ring(name, gates.apply("*", size)));
        let times = self.ring("gate_times", gates.clone());
        let [suspects, failed, free] = ["suspects", "failed", "free_gate"].map(|name| self.field(name, 0.into()));
        let board =
            Board { size, cells, saved, times, suspects, failed, is_full: self.field("lacks_gates", false.into()) };
        self.rings(&board);
        self.making(&board, &free, gates);
        if has_counts {
            self.dismissing(&board);
        }
        self.resolving(&board, &free);
        board
    }

    fn rings(&mut self, board: &Board) {
        let [gate, link, to, before, after, last] = ["gate", "link", "to", "before", "after_it", "last"].map(index);
        let tie = |before: &Expr, after: &Expr| run("tie", &[before, after]);
        let body = vec![board.put(before.plus(NEXT), &after), board.put(after.clone(), &before)];
        self.function("tie", "Makes two links neighbours.", &[&before, &after], NOTHING, body);
        let is_new = board.cell(gate.plus(CHAIN)).is("<", 0).and(board.kind(&gate).is("!=", HEAD));
        let body = vec![is_new.then([board.put(gate.plus(CHAIN), &board.suspects), board.suspects.set(&gate)])];
        self.function("suspect", "Notes that a gate may have no reader.", &[&gate], NOTHING, body);
        let body = vec![after.declare(board.next(&to)), tie(&to, &link), tie(&link, &after)];
        self.function("attach", "Puts a link behind another.", &[&link, &to], NOTHING, body);
        let is_unread = before.is("==", &after).and(before.is("==", gate_of(&before)));
        let leave = [tie(&before, &after), tie(&link, &link), is_unread.then([run("suspect", &[&before])])];
        let body = vec![
            before.declare(board.cell(link.clone())),
            after.declare(board.next(&link)),
            before.is("!=", &link).then(leave),
        ];
        self.function("detach", "Takes a link out of its ring.", &[&link], NOTHING, body);
        let body = vec![run("detach", &[&gate.plus(QUEUE)]), run("suspect", &[&gate])];
        self.function("dequeue", "Takes a gate out of its queue.", &[&gate], NOTHING, body);

        let body = vec![
            last.declare(board.cell(gate.clone())),
            last.is("!=", &gate).then([
                after.declare(board.next(&to)),
                tie(&to, &board.next(&gate)),
                tie(&last, &after),
                tie(&gate, &gate),
                // Obligations that come to wait for the same thing fail together, so one stands for both.
                board
                    .kind(&gate_of(&last))
                    .is(">=", ROOT)
                    .and(board.kind(&gate_of(&after)).is(">=", ROOT))
                    .then([run("detach", &[&last]), run("dequeue", &[&gate_of(&last)])]),
            ]),
        ];
        self.function("hand_over", "Hands all readers of a gate to the ring of a link.", &[&gate, &to], NOTHING, body);
    }

    fn making(&mut self, board: &Board, free: &Expr, gates: Expr) {
        let [gate, kind, place, wire, one, two, unit] =
            ["gate", "kind", "place", "wire", "one", "two", "unit"].map(index);
        let (since, zero) = (time("since"), Expr::time(0));
        let grow = [
            board.times.len().is(">=", gates).then([board.is_full.set(true), Expr::from(TRUE).give()]),
            gate.set(board.cells.len()),
            board.times.push(&zero),
            board.cells.len().is("<", gate.plus(board.size)).repeat([board.cells.push(&zero)]),
        ];
        let body = vec![
            gate.declare(free),
            gate.is("==", 0).branch(grow, [free.set(board.cell(gate.plus(CHAIN)))]),
            place.count(gate.clone(), gate.plus(KIND), [run("tie", &[&place, &place])]),
            board.set_kind(&gate, &kind),
            board.put(gate.plus(CHAIN), -1),
            board.set_since(&gate, &since),
            run("suspect", &[&gate]),
            gate.give(),
        ];
        self.function("make", "A new gate; true if there is no room.", &[&kind, &since], Type::Index, body);
        let queued = run("attach", &[&gate.plus(QUEUE), &board.cell(place.plus(QUEUE))]);
        let read = run("attach", &[&gate.plus(INPUT), &wire]);
        let body = vec![
            gate.declare(get("make", &[&kind, &since])),
            gate.is(">=", 0).then([queued, wire.is(">=", 0).then([read])]),
            gate.give(),
        ];
        self.function(
            "enqueue",
            "A new gate before another in its queue, which reads a wire.",
            &[&kind, &since, &place, &wire],
            Type::Index,
            body,
        );
        let body = vec![
            one.is("<", 0).then([one.is("==", &unit).select(&two, &one).give()]),
            two.is("<", 0).then([two.is("==", &unit).select(&one, &two).give()]),
            gate.declare(get("make", &[&unit.is("==", TRUE).select(AND, OR), &zero])),
            gate.is(">=", 0)
                .then([run("attach", &[&gate.plus(QUEUE), &one]), run("attach", &[&gate.plus(INPUT), &two])]),
            gate.give(),
        ];
        self.function(
            "combine",
            "The conjunction of two wires if the unit is true, or else their disjunction.",
            &[&unit, &one, &two],
            Type::Index,
            body,
        );
    }

    fn dismissing(&mut self, board: &Board) {
        let (counter, vote) = (index("counter"), index("vote"));
        let dismiss =
            [vote.declare(board.after(&counter)), run("detach", &[&vote.plus(INPUT)]), run("dequeue", &[&vote])];
        let body = vec![board.after(&counter).is("!=", &counter).repeat(dismiss)];
        self.function("dismiss", "Takes away the votes that a counter has yet to hear.", &[&counter], NOTHING, body);
    }

    fn resolving(&mut self, board: &Board, free: &Expr) {
        let [gate, wire, link, kind, reader, twin, circuit, head] =
            ["gate", "wire", "link", "kind", "reader", "twin", "circuit", "head"].map(index);
        let (unreached, fail) = (Expr::from(UNREACHED), |circuit: Expr| {
            board.failed.set(board.failed.apply("|", Expr::from(1).apply("<<", circuit)))
        });
        let is_new = wire.is(">=", 0).and(board.kind(&gate_of(&board.next(&wire))).is("<", ROOT));
        let root = get("enqueue", &[&circuit.plus(ROOT), &Expr::time(0), &head, &wire]).run();
        let body = vec![wire.is("==", FALSE).branch([fail(circuit.clone())], [is_new.then([root])])];
        self.function(
            "demand",
            "Makes it an obligation that a wire comes true.",
            &[&circuit, &head, &wire],
            NOTHING,
            body,
        );

        let is_neutral = flag("is_neutral");
        let through = [
            twin.declare(link.apply("^", QUEUE ^ INPUT)),
            is_neutral.declare(kind.is("==", wire.is("==", TRUE).select(AND, OR))),
            run("hand_over", &[&reader, &is_neutral.select(&twin, UNREACHED)]),
            run("detach", &[&twin]),
            run("suspect", &[&reader]),
        ];
        let ends = [run("dequeue", &[&reader]), wire.is("==", FALSE).then([fail(kind.minus(ROOT))])];
        let (counter, missing) = (index("counter"), index("missing"));
        let hears = [
            counter.declare(board.cell(reader.plus(NUMBERS))),
            missing.declare(counter.plus(NUMBERS).plus(wire.is("==", TRUE).to(Type::Index))),
            run("dequeue", &[&reader]),
            board.put(missing.clone(), board.cell(missing.clone()).minus(1)),
            board.cell(missing).is("==", 0).then([
                run("dismiss", &[&counter]),
                run("hand_over", &[&counter, &unreached]),
                run("suspect", &[&counter]),
            ]),
        ];
        let keeps = kind.is("==", VOTE).and(board.has_counts()).branch(hears, [board.set_kind(&reader, &wire)]);
        let body = vec![
            run("dequeue", &[&gate]),
            run("hand_over", &[&gate, &wire.is("<", 0).select(UNREACHED, &wire)]),
            board.next(&unreached).is("!=", UNREACHED).repeat([
                link.declare(board.next(&unreached)),
                reader.declare(gate_of(&link)),
                kind.declare(board.kind(&reader)),
                run("detach", &[&link]),
                kind.is("==", AND).or(kind.is("==", OR)).branch(through, [kind.is(">=", ROOT).branch(ends, [keeps])]),
            ]),
        ];
        self.function(
            "resolve",
            "Says what a waiting gate stands for, and carries a constant to the obligations.",
            &[&gate, &wire],
            NOTHING,
            body,
        );

        let queue = gate.plus(QUEUE);
        let is_anchored = kind.is("<", 0).or(kind.is(">=", KEPT)).and(board.cell(queue.clone()).is("!=", &queue));
        let body = vec![board.suspects.is("!=", 0).repeat([
            gate.declare(&board.suspects),
            kind.declare(board.kind(&gate)),
            board.suspects.set(board.cell(gate.plus(CHAIN))),
            board.put(gate.plus(CHAIN), -1),
            board.cell(gate.clone()).is("==", &gate).and(is_anchored.not()).then([
                kind.is("==", COUNTER).and(board.has_counts()).then([run("dismiss", &[&gate])]),
                run("detach", &[&queue]),
                run("detach", &[&gate.plus(INPUT)]),
                board.put(gate.plus(CHAIN), free),
                free.set(&gate),
            ]),
        ])];
        self.function("sweep", "Frees the gates that nothing reads.", &[], NOTHING, body);
    }
}
