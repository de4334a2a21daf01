//! The memory of one quantified formula, and the two halves of a step: to judge it, and to record it.

use super::algebra::{Algebra, Ink};
use super::map::Probe;
use super::tree::{Seen, Tree};
use super::{Ages, Operation, Program, Source, Update};
use crate::{Datum, Time};
use alloc::vec::Vec;
use hashbrown::DefaultHashBuilder;

/// Gives an operand of a test, by its position.
pub type Operands<'a, 'v> = &'a dyn Fn(usize) -> Datum<'v>;

/// One step, as a program sees it.
pub struct Step<'a> {
    /// The program.
    pub program: &'a Program<'a>,
    /// The position of the step's event.
    pub event: usize,
    /// What each [`Source::Given`] stands for.
    pub givens: &'a [Datum<'a>],
    /// Answers the test with this position.
    pub test: &'a mut dyn FnMut(usize, Operands<'_, '_>) -> bool,
    /// The step's time.
    pub now: Time,
}

/// The tables of one quantified formula. A copy shares their contents, so it costs nothing for each value.
#[derive(Clone, Default)]
pub struct Tables {
    /// Empty until something is recorded.
    pub(super) stored: Vec<Stored>,
    /// The time of the step before.
    pub(super) last: Option<Time>,
    pub(super) hasher: DefaultHashBuilder,
}

#[derive(Clone, Default)]
pub(super) struct Stored {
    pub tree: Tree,
    /// For a range with an end: when the latest witness came, and when the table was last rid of lapsed ones.
    latest: Time,
    swept: Time,
}

impl<'a> Step<'a> {
    #[inline]
    fn updates(&self) -> &'a [Update] {
        let (start, end) = self.program.cases[self.event].updates;
        &self.program.updates[start as usize..end as usize]
    }

    #[inline]
    fn is_computed(&self, update: &Update) -> bool {
        !matches!(self.program.operations[update.region.operation as usize], Operation::Constant(true))
    }

    /// Applies `ink` to the part of `tree` that lies at `path` and in `region`.
    #[cfg_attr(debug_assertions, inline)]
    fn paint(&self, tree: &mut Tree, path: &[(u8, Source)], brush: &Brush<'_>) {
        match path {
            _ if matches!(brush.ink, Ink::Set(value) if tree.is(value)) => {}
            [(variable, Source::Given(given)), deeper @ ..] => {
                let probe = Probe::new(brush.hasher, self.givens[*given as usize]);
                tree.change(*variable, probe, &mut |tree| self.paint(tree, deeper, brush));
            }
            _ => brush.algebra.paint(tree, brush.region.view(), brush.ink),
        }
    }
}

struct Brush<'a> {
    hasher: &'a DefaultHashBuilder,
    algebra: Algebra<'a>,
    region: &'a Tree,
    ink: Ink,
}

impl Tables {
    /// Whether the formula holds at this step.
    #[inline]
    pub fn holds(&self, step: &mut Step<'_>) -> bool {
        let holds = step.evaluate(self, step.program.cases[step.event].breach).is(false);
        if step.program.can_fault {
            self.regions(step);
        }
        holds
    }

    #[cfg_attr(debug_assertions, inline)]
    fn regions(&self, step: &mut Step<'_>) -> Vec<Tree> {
        let mut regions = Vec::new();
        for update in step.updates() {
            if step.is_computed(update) {
                regions.push(step.evaluate(self, update.region));
            }
        }
        regions
    }

    /// Remembers the step.
    #[cfg_attr(debug_assertions, inline)]
    pub fn record(&mut self, step: &mut Step<'_>) {
        let (mut regions, now) = (self.regions(step).into_iter(), step.now);
        for update in step.updates() {
            let region = if step.is_computed(update) { regions.next().unwrap_or_default() } else { Tree::Leaf(true) };
            if region.is(false) {
                continue;
            } else if self.stored.is_empty() {
                self.stored = alloc::vec![Stored::default(); step.program.tables.len()];
            }
            let (stored, ages) =
                (&mut self.stored[update.table as usize], step.program.tables[update.table as usize].ages);
            let ink = if update.adds && ages != Ages::ALL {
                Ink::Witness(ages, now.as_nanos())
            } else {
                Ink::Set(update.adds)
            };
            let brush = Brush { hasher: &self.hasher, algebra: step.algebra(update.region), region: &region, ink };
            step.paint(&mut stored.tree, step.bindings(update.path), &brush);
            stored.latest = if update.adds { now } else { stored.latest };
        }
        // A sweep sees a value at most twice after its last witness, so it costs a constant for each.
        for (stored, table) in self.stored.iter_mut().zip(step.program.tables) {
            if now.since(stored.swept) > table.ages.to {
                stored.sweep(now);
            }
        }
        self.last = Some(now);
    }

    /// Shows `visit` values of the outer variables for which the formula is false at this step.
    #[cfg_attr(debug_assertions, inline)]
    pub fn witness(&self, step: &mut Step<'_>, visit: &mut dyn FnMut(usize, Datum<'_>)) {
        let root = step.program.cases[step.event].witnesses;
        step.algebra(root).least(step.evaluate(self, root).view(), visit);
    }

    /// How many values the tables hold, counting what they share once. It walks them all.
    #[cfg_attr(debug_assertions, inline)]
    pub fn values(&self) -> usize {
        let mut seen = Seen::default();
        self.stored.iter().map(|stored| stored.tree.values(&mut seen)).sum()
    }

    /// Whether, from `now` on, both are as if they had seen no step.
    #[cfg_attr(debug_assertions, inline)]
    pub fn is_like(&self, other: &Tables, program: &Program<'_>, now: Time) -> bool {
        self.is_clear(program, now) && other.is_clear(program, now)
    }

    #[cfg_attr(debug_assertions, inline)]
    fn is_clear(&self, program: &Program<'_>, now: Time) -> bool {
        let mut tables = self.stored.iter().zip(program.tables);
        self.last.zip(program.reach).is_none_or(|(last, reach)| now.since(last) > reach)
            && tables.all(|(stored, table)| {
                let read = if table.is_read_late { self.last.unwrap_or(now) } else { now };
                stored.tree.is(false) || read.since(stored.latest) > table.ages.to
            })
    }
}

impl Stored {
    #[cold]
    #[cfg_attr(debug_assertions, inline)]
    fn sweep(&mut self, now: Time) {
        self.swept = now;
        self.tree.change_leaves(&mut |leaf| {
            if !leaf.holds_within([now.as_nanos(), u64::MAX]) {
                *leaf = Tree::Leaf(false);
            }
        });
    }
}
