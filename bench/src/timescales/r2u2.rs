//! Assembles a formula into R2U2's binary format, and runs it on `r2u2_core`.
//!
//! Like R2U2's own compiler, C2PO, it emits each subformula once and sizes queues by propagation delays. Unlike C2PO
//! it caps them, since the worst case for long bounds is more than the crate has room for. Our traces need far less.

use super::formula::{Ages, Direction, Formula};
use super::traces::Signals;
use r2u2_core::{R2U2_MAX_QUEUE_SLOTS, get_monitor, get_output_buffer, load_bool_array, monitor_step};

/// R2U2 has no unbounded operators. No trace here is this long.
const FOREVER: u32 = 1 << 30;

pub struct Program(Vec<u8>);

impl Program {
    pub fn assemble(formula: &Formula) -> Program {
        let mut assembler = Assembler::default();
        let root = assembler.formula(formula);
        assembler.emit(Opcode::Return, root, Operand::Constant(false), None);
        Program(assembler.encode())
    }

    /// The first row at which the formula is false. For a future formula, R2U2 learns that at some later row.
    pub fn first_violation(&self, rows: &[Signals]) -> Option<usize> {
        let (mut monitor, mut undecided) = (get_monitor(&self.0), 0);
        for row in rows {
            load_bool_array(&mut monitor, 0, &row.values());
            assert!(monitor_step(&mut monitor), "R2U2 overflowed");
            // A verdict stands for every row up to its time.
            for output in get_output_buffer(&monitor) {
                if !output.verdict.truth {
                    return Some(undecided);
                }
                undecided = output.verdict.time as usize + 1;
            }
        }
        assert!(undecided > rows.len() / 2, "R2U2 stalled at row {undecided}");
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Opcode {
    Trigger = 8,
    Since = 9,
    Or = 21,
    And = 22,
    Not = 23,
    Release = 24,
    Until = 25,
    Return = 28,
    Load = 29,
    Configure = 30,
}

#[derive(Clone, Copy, PartialEq)]
enum Operand {
    Signal(u32),
    Constant(bool),
    /// The verdicts of an earlier instruction.
    Queue(u32),
    Unused,
}

#[derive(Clone, Copy, PartialEq)]
struct Instruction {
    opcode: Opcode,
    operands: [Operand; 2],
    interval: Option<[u32; 2]>,
}

#[derive(Default)]
struct Assembler {
    instructions: Vec<Instruction>,
}

impl Assembler {
    fn formula(&mut self, formula: &Formula) -> Operand {
        match formula {
            Formula::True => Operand::Constant(true),
            Formula::Signal(signal) => self.emit(Opcode::Load, Operand::Signal(*signal as u32), Operand::Unused, None),
            Formula::Not(operand) => self.negation(operand),
            Formula::And(left, right) => self.binary(Opcode::And, left, right, None),
            Formula::Or(left, right) => self.binary(Opcode::Or, left, right, None),
            Formula::Reach(direction, left, ages, right) => self.reach(*direction, left, *ages, right),
        }
    }

    fn negation(&mut self, operand: &Formula) -> Operand {
        match operand {
            // `historically` and `always` are one instruction.
            Formula::Reach(direction, left, ages, right) if **left == Formula::True => {
                let kept = self.formula(&right.clone().negated());
                self.throughout(*direction, kept, [ages.least, ages.most.unwrap_or(FOREVER)])
            }
            _ => {
                let operand = self.formula(operand);
                self.emit(Opcode::Not, operand, Operand::Unused, None)
            }
        }
    }

    fn reach(&mut self, direction: Direction, left: &Formula, Ages { least, most }: Ages, right: &Formula) -> Operand {
        let opcode = if direction == Direction::Past { Opcode::Since } else { Opcode::Until };
        // R2U2's `since` forgets that its left operand failed, so `[b..]` would raise false alarms. The formulas only
        // forbid it, and it first holds at age `b`, so that age alone gives the same first violation.
        let most = most.unwrap_or(if least > 0 { least } else { FOREVER });
        let reached = self.binary(opcode, left, right, Some([least, most]));
        if least == 0 || *left == Formula::True {
            return reached;
        }
        // R2U2 skips the left operand over the nearest `least` steps.
        let left = self.formula(left);
        let nearest = self.throughout(direction, left, [0, least - 1]);
        self.emit(Opcode::And, nearest, reached, None)
    }

    fn throughout(&mut self, direction: Direction, kept: Operand, interval: [u32; 2]) -> Operand {
        let opcode = if direction == Direction::Past { Opcode::Trigger } else { Opcode::Release };
        self.emit(opcode, Operand::Constant(false), kept, Some(interval))
    }

    fn binary(&mut self, opcode: Opcode, left: &Formula, right: &Formula, interval: Option<[u32; 2]>) -> Operand {
        let (left, right) = (self.formula(left), self.formula(right));
        self.emit(opcode, left, right, interval)
    }

    fn emit(&mut self, opcode: Opcode, left: Operand, right: Operand, interval: Option<[u32; 2]>) -> Operand {
        let instruction = Instruction { opcode, operands: [left, right], interval };
        let place = self.instructions.iter().position(|&known| known == instruction).unwrap_or_else(|| {
            self.instructions.push(instruction);
            self.instructions.len() - 1
        });
        Operand::Queue(place as u32)
    }

    /// Room for the verdicts that may wait for another operand's. More would do harm: `since` relies on a queue of
    /// one slot being overwritten.
    fn slots(&self, queue: Operand) -> u32 {
        let readers = self.instructions.iter().filter(|reader| reader.operands.contains(&queue));
        let others = readers.flat_map(|reader| reader.operands).filter(|&operand| operand != queue);
        let latest = others.map(|other| self.delays(other).1).fold(0, i64::max);
        let share = R2U2_MAX_QUEUE_SLOTS / self.instructions.len();
        (latest - self.delays(queue).0 + 1).clamp(1, share as i64) as u32
    }

    /// How many steps after a row its verdict comes, at best and at worst. A past operator may know it in advance.
    fn delays(&self, operand: Operand) -> (i64, i64) {
        let Operand::Queue(queue) = operand else { return (0, 0) };
        let Instruction { opcode, operands, interval } = self.instructions[queue as usize];
        let used = operands.into_iter().filter(|&operand| operand != Operand::Unused);
        let widest = |(best, worst): (i64, i64), other: (i64, i64)| (best.min(other.0), worst.max(other.1));
        let (best, worst) = used.map(|operand| self.delays(operand)).reduce(widest).expect("an operand");
        let [least, most] = interval.unwrap_or_default().map(i64::from);
        match opcode {
            Opcode::Since | Opcode::Trigger => (best - least, worst - least),
            _ => (best + least, worst + most),
        }
    }

    /// An empty header, records that each start with their length, and a zero.
    fn encode(&self) -> Vec<u8> {
        const RUN: &[u8] = &[4];
        const CONFIGURE: &[u8] = &[2, 4];
        let mut bytes = vec![1];
        let mut record = |tags: &[u8], opcode: Opcode, operands: [Operand; 2], queue: u32| {
            let [(left, left_kind), (right, right_kind)] = operands.map(Operand::encode);
            let words = [left, right, queue].map(u32::to_le_bytes);
            let body = [tags, words.as_flattened(), &[left_kind, right_kind, opcode as u8]].concat();
            bytes.push(body.len() as u8 + 1);
            bytes.extend(body);
        };
        for (instruction, queue) in self.instructions.iter().zip(0..) {
            let slots = self.slots(Operand::Queue(queue));
            record(RUN, instruction.opcode, instruction.operands, queue);
            // Here the first operand's kind says what is set: a signal for the queue's size, a queue for the interval.
            record(CONFIGURE, Opcode::Configure, [Operand::Signal(slots), Operand::Unused], queue);
            if let Some(interval) = instruction.interval {
                record(CONFIGURE, Opcode::Configure, interval.map(Operand::Queue), queue);
            }
        }
        bytes.push(0);
        bytes
    }
}

impl Operand {
    /// Its value and its kind.
    fn encode(self) -> (u32, u8) {
        match self {
            Operand::Signal(signal) => (signal, 0),
            Operand::Constant(value) => (value.into(), 1),
            Operand::Queue(queue) => (queue, 2),
            Operand::Unused => (0, 3),
        }
    }
}
