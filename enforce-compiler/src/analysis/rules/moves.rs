//! Writes the product down as moves, whose guards are conjunctions of answers, clock constraints and limits.

use super::joint::{Effect, Joint};
use super::too_large;
use crate::analysis::{Parts, enforce::Obstacle};
use crate::automata::Context;
use crate::collections::{Gather, Interner, Order, PushAll, Set};
use crate::diagram::{Diagram, Diagrams, LEAF, Memo, Treat};
use crate::limits;
use crate::plan::{
    Comparison, Driver, Limit, Literal, Mechanism, Move, Plan, Register, RegisterKind, Table, Term, TermKind, Test,
    Type, Value,
};
use enforce_runtime::zone::Zone;

/// The most moves with one effect out of one state on one event.
const MOST_MOVES: usize = 4096;

struct Writer {
    table: Table,
    questions: Interner<Term>,
    mechanism: Mechanism,
}

pub fn write(context: &mut Context, parts: &Parts, joint: &Joint, mechanism: Mechanism) -> Result<Table, Obstacle> {
    let mut writer = Writer::new(&context.plan, joint, mechanism);
    for (&cell, event) in joint.cells.iter().zip((0..context.plan.events.len()).cycle()) {
        let mut effects: Vec<Effect> =
            leaves(&context.diagrams, cell).into_iter().map(|leaf| joint.effects[leaf]).gather();
        effects.order();
        effects.dedup();
        let is_controllable = writer.table.controllable[event];
        for effect in effects.into_iter().filter(|effect| effect.is_some() || !is_controllable) {
            let has_effect = |leaf: usize| Diagram::constant(joint.effects[leaf] == effect);
            let guard = context.diagrams.rewrite(cell, &|_| Treat::Keep, &has_effect, &mut Memo::default());
            for cube in context.diagrams.cover(guard, MOST_MOVES).ok_or_else(too_large)? {
                writer.add(context, event, &cube, effect).map_err(|literal| unfit(context, parts, literal))?;
            }
        }
        writer.table.cells.push(writer.table.moves.len() as u32);
    }
    writer.finish()
}

pub fn leaves(diagrams: &Diagrams, cell: Diagram) -> Vec<usize> {
    let (mut seen, mut stack) = (Set::default(), vec![cell]);
    while let Some(diagram) = stack.pop() {
        if seen.insert(diagram) && diagrams.top(diagram) != LEAF {
            stack.push_all(diagrams.branches(diagram));
        }
    }
    seen.iter()
        .filter(|&&one| diagrams.top(one) == LEAF && !one.is_constant())
        .map(|&leaf| diagrams.number(leaf))
        .gather()
}

/// Names the condition that the table cannot hold, and a requirement that tests it.
fn unfit(context: &Context, parts: &Parts, Literal { condition, holds }: Literal) -> Obstacle {
    let tests = |part: &&crate::analysis::Part| {
        let graph = crate::automata::Graph::new(&context.diagrams, &part.automaton);
        graph.decisions.iter().any(|decision| decision.condition as usize == condition)
    };
    let requirement = parts.machines.iter().find(tests).map_or(0, |part| part.requirement);
    let reason = format!("it cannot foresee `{}`", context.conditions[condition].texts[usize::from(holds)]);
    let help = match &context.conditions[condition].test {
        Test::Data(term) if !term.reads_register() => "test each listed signal by itself",
        _ => "bound a `count[..w]` of events or data from above",
    };
    Obstacle::new(context, requirement, &reason, None, help)
}

/// Whether `term` bounds a sliding window from above, so that a driver can follow it with no clock.
pub fn is_limit(plan: &Plan, term: &Term) -> bool {
    upper_bound(term).is_some_and(|(register, most, _)| {
        let Register { kind, setting, left, right, .. } = &plan.registers[register];
        matches!(kind, RegisterKind::Window | RegisterKind::Latest)
            && left.kind == TermKind::Literal(Value::Bool(true))
            && (most >= 0 && setting.ages.from == 0 && setting.ages.ends() && right.is_question())
    })
}

/// The register that `term` bounds from above, the bound, and the truth of `term` when the bound is kept.
fn upper_bound(term: &Term) -> Option<(usize, i128, bool)> {
    use Comparison::*;
    let TermKind::Compare(comparison, left, right) = &term.kind else {
        return if let TermKind::Register(register) = term.kind { Some((register, 0, false)) } else { None };
    };
    match (&left.kind, *comparison, &right.kind) {
        (&TermKind::Register(count), comparison, &TermKind::Literal(Value::Int(bound))) => match comparison {
            AtMost | Greater => Some((count, bound, comparison == AtMost)),
            Less | AtLeast => Some((count, bound - 1, comparison == Less)),
            Equal | NotEqual => (bound == 0).then_some((count, 0, comparison == Equal)),
        },
        (&TermKind::Literal(Value::Int(bound)), comparison, &TermKind::Register(count)) => match comparison {
            AtLeast | Less => Some((count, bound, comparison == AtLeast)),
            Greater | AtMost => Some((count, bound - 1, comparison == Greater)),
            Equal | NotEqual => None,
        },
        _ => None,
    }
}

impl Writer {
    fn new(plan: &Plan, joint: &Joint, mechanism: Mechanism) -> Writer {
        let (is_shield, mut questions) = (mechanism == Mechanism::Shield, Interner::default());
        let number = |&listed: &usize| match is_shield {
            true => questions.intern(Term { ty: Type::Bool, kind: TermKind::Input(listed) }) as u32,
            false => listed as u32,
        };
        let table = Table {
            questions: Vec::new(),
            asked: vec![0; plan.events.len()],
            driver: Driver::Earliest,
            keeps_reserve: mechanism == Mechanism::Delay && plan.events.iter().any(|event| !event.controllable),
            awaits_creation: plan.has_creation(),
            clocks: joint.clocks,
            controllable: plan.events.iter().map(|event| event.controllable || is_shield).gather(),
            accepting: joint.accepting.clone(),
            reads: Vec::new(),
            urgent: Vec::new(),
            horizons: Vec::new(),
            lapses: Vec::new(),
            cells: vec![0],
            moves: Vec::new(),
            constraints: Vec::new(),
            limits: Vec::new(),
            listed: plan.listed.iter().filter(|_| plan.mechanism == Some(mechanism)).map(number).gather(),
            capacity: plan.capacity.unwrap_or(limits::DEFAULT_CAPACITY),
            prediction: None,
            solution: None,
            rules_out_gates: false,
        };
        Writer { table, questions, mechanism }
    }

    /// A question's bit. Too many are refused at the end.
    fn ask(&mut self, term: &Term) -> u32 {
        (self.questions.intern(term.clone()) % limits::QUESTIONS) as u32
    }

    /// Adds the move with this guard, unless no step can take it. The error is a literal that it cannot hold.
    fn add(&mut self, context: &Context, event: usize, cube: &[Literal], effect: Effect) -> Result<(), Literal> {
        let (target, resets) = (effect.map(|(target, _)| target), effect.map_or(0, |(_, resets)| resets));
        let (mut step, mut guard) = (Move { yes: 0, no: 0, guard: 0..0, limits: 0, resets, target }, Vec::new());
        let mut clocks = 0;
        for &literal in cube {
            match &context.conditions[literal.condition].test {
                Test::Clock(bound) => {
                    guard.push(bound.constraint(literal.holds));
                    clocks |= bound.clocks();
                }
                Test::Data(term) if term.reads_only_data() && !self.hides_a_listed_signal(&context.plan, term) => {
                    *if literal.holds { &mut step.yes } else { &mut step.no } |= 1 << self.ask(term);
                }
                Test::Data(term) => {
                    let (limit, counted, is_kept) = self.limit(&context.plan, term).ok_or(literal)?;
                    if is_kept != literal.holds {
                        // A violation may count as possible at any time, but a move cannot wait for a window to fill.
                        effect.is_none().then_some(()).ok_or(literal)?;
                        continue;
                    }
                    let Limit { most, counted: bit, .. } = self.table.limits[limit];
                    step.limits |= 1 << (limit % limits::QUESTIONS);
                    match counted.on_event(event) {
                        Some(true) if most == 0 => return Ok(()),
                        _ => step.no |= u64::from(most == 0) << bit,
                    }
                }
            }
        }
        let mut zone = Zone::everything(clocks);
        if step.yes & step.no == 0 && guard.iter().all(|&constraint| zone.require(constraint)) {
            let first = self.table.constraints.len() as u32;
            self.table.constraints.push_all(guard);
            self.table.asked[event] |= step.yes | step.no;
            self.table.moves.push(Move { guard: first..self.table.constraints.len() as u32, ..step });
        }
        Ok(())
    }

    /// A shield negates answers, so each listed signal must be a question by itself.
    fn hides_a_listed_signal(&self, plan: &Plan, term: &Term) -> bool {
        let mut inputs = Vec::new();
        for operand in term.children() {
            operand.inputs(&mut inputs);
        }
        self.mechanism == Mechanism::Shield && inputs.iter().any(|input| plan.listed.contains(input))
    }

    /// The limit that `term` tests, what that counts, and the truth of `term` when it is kept.
    fn limit<'p>(&mut self, plan: &'p Plan, term: &Term) -> Option<(usize, &'p Term, bool)> {
        let (register, most, is_kept) = upper_bound(term).filter(|_| is_limit(plan, term))?;
        let (register, most) = (&plan.registers[register], u64::try_from(most).ok()?);
        let limit = Limit { counted: self.ask(&register.right), age: register.setting.ages.to, most };
        let place = self.table.limits.iter().position(|other| *other == limit).unwrap_or_else(|| {
            for (event, asked) in self.table.asked.iter_mut().enumerate() {
                *asked |= u64::from(register.right.on_event(event) != Some(false)) << limit.counted;
            }
            self.table.limits.push(limit);
            self.table.limits.len() - 1
        });
        Some((place, &register.right, is_kept))
    }

    fn finish(self) -> Result<Table, Obstacle> {
        let Writer { table, questions, .. } = self;
        if questions.len().max(table.limits.len()) > limits::QUESTIONS {
            return Err(too_large());
        }
        Ok(Table { questions: questions.to_vec(), ..table })
    }
}
