//! Computes the operations of a program at one step, on the tables as they were before it.

use super::algebra::Algebra;
use super::map::{Probe, is_same};
use super::tables::{Step, Tables};
use super::tree::{Tree, View, proceed};
use super::{Ages, List, Operation, Reading, Root, Source};
use crate::Datum;

/// The values of the variables that loops are binding, from the innermost.
struct Scope<'a> {
    variable: u8,
    value: Datum<'a>,
    outer: Option<&'a Scope<'a>>,
}

pub struct Evaluator<'a, 's> {
    tables: &'a Tables,
    step: &'a mut Step<'s>,
    algebra: Algebra<'s>,
}

impl<'s> Step<'s> {
    #[inline]
    pub(super) fn algebra(&self, root: Root) -> Algebra<'s> {
        Algebra { ranks: &self.program.ranks[root.ranks as usize..], sizes: self.program.sizes }
    }

    #[inline]
    pub(super) fn bindings(&self, (start, end): List) -> &'s [(u8, Source)] {
        &self.program.bindings[start as usize..end as usize]
    }

    #[inline]
    pub(super) fn evaluate(&mut self, tables: &Tables, root: Root) -> Tree {
        match self.program.operations[root.operation as usize] {
            Operation::Constant(value) => Tree::Leaf(value),
            _ => Evaluator { tables, algebra: self.algebra(root), step: self }.tree(root.operation, None),
        }
    }
}

#[inline]
fn value<'v>(givens: &[Datum<'v>], source: Source, scope: Option<&Scope<'v>>) -> Datum<'v> {
    match source {
        Source::Given(given) => givens[given as usize],
        Source::Bound(variable) => {
            let mut scopes = core::iter::successors(scope, |scope| scope.outer);
            scopes.find(|scope| scope.variable == variable).expect("a loop binds it").value
        }
    }
}

impl Evaluator<'_, '_> {
    #[cfg_attr(debug_assertions, inline)]
    fn tree(&mut self, operation: u32, scope: Option<&Scope<'_>>) -> Tree {
        let givens = self.step.givens;
        match self.step.program.operations[operation as usize] {
            Operation::Constant(value) => Tree::Leaf(value),
            Operation::Gap(Ages { from, to }) => {
                Tree::Leaf(self.tables.last.is_some_and(|last| (from..=to).contains(&self.step.now.since(last))))
            }
            Operation::Test(test, operands) => {
                let operands = self.step.bindings(operands);
                Tree::Leaf((self.step.test)(test as usize, &|operand| value(givens, operands[operand].1, scope)))
            }
            Operation::Same(one, other) => Tree::Leaf(is_same(value(givens, one, scope), value(givens, other, scope))),
            Operation::Point(variable, source) => {
                point(variable, Probe::new(&self.tables.hasher, value(givens, source, scope)))
            }
            Operation::Read(table, reading, path) => self.read(table as usize, reading, path, scope),
            Operation::Not(inner) => {
                let mut tree = self.tree(inner, scope);
                tree.flip(true);
                tree
            }
            Operation::And(one, other) => match self.tree(one, scope) {
                Tree::Leaf(false) => Tree::Leaf(false),
                Tree::Leaf(true) => self.tree(other, scope),
                one => self.algebra.and(one, self.tree(other, scope)),
            },
            Operation::Or(one, other) => match self.tree(one, scope) {
                Tree::Leaf(true) => Tree::Leaf(true),
                Tree::Leaf(false) => self.tree(other, scope),
                one => self.algebra.or(one, self.tree(other, scope)),
            },
            Operation::Exists(variable, inner) => self.algebra.exists(variable, self.tree(inner, scope)),
            Operation::Each { variable, among, body, keeps } => self.each(variable, [among, body], keeps, scope),
        }
    }

    #[inline]
    fn read(&self, table: usize, reading: Reading, path: List, scope: Option<&Scope<'_>>) -> Tree {
        let Some(stored) = self.tables.stored.get(table) else { return Tree::Leaf(false) };
        let mut view = stored.tree.view();
        for &(variable, source) in self.step.bindings(path) {
            if view.0.variable() == Some(variable) {
                view = view.at(Probe::new(&self.tables.hasher, value(self.step.givens, source, scope)));
            }
        }
        let mut tree = view.to_tree();
        if self.step.program.tables[table].ages != Ages::ALL {
            let instants = match reading {
                Reading::Now => [self.step.now.as_nanos(); 2],
                Reading::Before => [self.tables.last.unwrap_or(self.step.now).as_nanos(); 2],
                Reading::Ever => [0, u64::MAX],
            };
            tree.change_leaves(&mut |leaf| *leaf = Tree::Leaf(leaf.holds_within(instants)));
        }
        tree
    }

    #[cfg_attr(debug_assertions, inline)]
    fn each(&mut self, variable: u8, [among, body]: [u32; 2], keeps: bool, outer: Option<&Scope<'_>>) -> Tree {
        let (among, mut any) = (self.tree(among, outer), Tree::Leaf(false));
        let Some((branch, flip)) = among.view().branch() else { return any };
        _ = branch.named.each(&mut |entry| {
            if View(&entry.tree, flip).leaf() == Some(false) {
                return proceed(true);
            }
            let mut tree = self.tree(body, Some(&Scope { variable, value: entry.probe().value, outer }));
            if keeps && !tree.is(false) {
                tree = self.algebra.and(point(variable, entry.probe()), tree);
            }
            any = self.algebra.or(core::mem::take(&mut any), tree);
            // Whether a fault is reported must not depend on the order of a hash table.
            proceed(!any.is(true) || self.step.program.can_fault)
        });
        any
    }
}

#[cfg_attr(debug_assertions, inline)]
fn point(variable: u8, probe: Probe<'_>) -> Tree {
    let mut tree = Tree::Leaf(false);
    tree.change(variable, probe, &mut |leaf| *leaf = Tree::Leaf(true));
    tree
}
