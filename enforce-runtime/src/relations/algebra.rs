//! Operations on trees that have their variables in one order. Each walks the smaller operand where it can.

use super::Ages;
use super::map::{Probe, identity};
use super::tree::{Branch, Tree, View, proceed};
use crate::Datum;

#[derive(Clone, Copy)]
pub struct Algebra<'a> {
    /// For each variable, its place in the order, and how many values it has.
    pub ranks: &'a [u8],
    pub sizes: &'a [u64],
}

/// What an update does to the leaves that it reaches.
#[derive(Clone, Copy)]
pub enum Ink {
    Set(bool),
    Witness(Ages, u64),
}

impl Algebra<'_> {
    /// The first variable of either tree.
    #[cfg_attr(debug_assertions, inline)]
    fn first(self, one: &Tree, other: View<'_>) -> u8 {
        let both = [one.variable(), other.0.variable()].into_iter().flatten();
        both.min_by_key(|&variable| self.ranks[usize::from(variable)]).expect("one of them is a branch")
    }

    /// Applies `ink` to `tree` wherever `region` holds.
    #[inline]
    pub fn paint(self, tree: &mut Tree, region: View<'_>, ink: Ink) {
        match (region.leaf(), ink) {
            (Some(false), _) => {}
            (Some(true), Ink::Set(value)) => *tree = Tree::Leaf(value),
            (Some(true), Ink::Witness(ages, now)) => tree.change_leaves(&mut |leaf| leaf.witness(ages, now)),
            (None, Ink::Set(value)) if tree.is(value) => {}
            (None, Ink::Set(value)) if tree.is(!value) => *tree = View(region.0, region.1 == value).to_tree(),
            (None, _) => self.zip(tree, region, false, &mut |tree, region| self.paint(tree, region, ink)),
        }
    }

    /// Runs `change` on what the trees have for each value of their first variable, unless `other` has `neutral` for it.
    #[cfg_attr(debug_assertions, inline)]
    fn zip(self, tree: &mut Tree, other: View<'_>, neutral: bool, change: &mut dyn FnMut(&mut Tree, View<'_>)) {
        let variable = self.first(tree, other);
        match other.branch() {
            Some((branch, flip)) if branch.variable == variable && other.rest().leaf() == Some(neutral) => {
                _ = branch.named.each(&mut |entry| {
                    tree.change(variable, entry.probe(), &mut |tree| change(tree, View(&entry.tree, flip)));
                    proceed(true)
                });
            }
            _ => tree.change_all(variable, other, change),
        }
    }

    #[cfg_attr(debug_assertions, inline)]
    pub fn and(self, mut one: Tree, mut other: Tree) -> Tree {
        let (Some((left, _)), Some((right, _))) = (one.view().branch(), other.view().branch()) else {
            return if one.is(true) || other.is(false) { other } else { one };
        };
        if left.variable == right.variable {
            // What it costs to walk only the values that one of them names. Both must be walked if neither will do.
            let cost = |tree: &Tree, branch: &Branch| match tree.view().rest().leaf() {
                Some(false) => branch.named.len(),
                Some(true) => 2 * branch.named.len() + 1,
                None => usize::MAX,
            };
            if cost(&one, left) < cost(&other, right) {
                core::mem::swap(&mut one, &mut other);
            }
            if other.view().rest().leaf() == Some(false) {
                return self.meet(other.view(), one.view());
            }
        } else if self.first(&one, other.view()) == right.variable {
            core::mem::swap(&mut one, &mut other);
        }
        self.zip(&mut one, other.view(), true, &mut |tree, other| {
            *tree = self.and(core::mem::take(tree), other.to_tree())
        });
        one
    }

    #[cfg_attr(debug_assertions, inline)]
    pub fn or(self, mut one: Tree, mut other: Tree) -> Tree {
        one.flip(true);
        other.flip(true);
        let mut neither = self.and(one, other);
        neither.flip(true);
        neither
    }

    /// The intersection of two branches on one variable, of which `finite` holds only of values that it names.
    #[cfg_attr(debug_assertions, inline)]
    fn meet(self, finite: View<'_>, other: View<'_>) -> Tree {
        let mut both = Tree::Leaf(false);
        let Some(((ours, our_flip), (theirs, their_flip))) = finite.branch().zip(other.branch()) else { return both };
        let sense = other
            .rest()
            .leaf()
            .map(|rest| [our_flip, their_flip, rest].iter().fold(0, |all, &bit| all << 1 | usize::from(bit)));
        ours.named.meet(Some(&theirs.named), (0, sense), &mut |entry, tree| {
            let other = View(tree.unwrap_or(&theirs.rest), their_flip).to_tree();
            let mut common = self.and(View(&entry.tree, our_flip).to_tree(), other);
            let meets = !common.is(false);
            if meets {
                both.change(ours.variable, entry.probe(), &mut |tree| core::mem::swap(tree, &mut common));
            }
            meets
        });
        both
    }

    /// Whether the variable has values that the branch does not name.
    fn has_rest(self, branch: &Branch) -> bool {
        (branch.named.len() as u64) < self.sizes[usize::from(branch.variable)]
    }

    #[cfg_attr(debug_assertions, inline)]
    pub fn exists(self, variable: u8, mut tree: Tree) -> Tree {
        let Some((branch, flip)) = tree.view().branch() else { return tree };
        let own = branch.variable;
        if own == variable {
            let mut any = if self.has_rest(branch) { tree.view().rest().to_tree() } else { Tree::Leaf(false) };
            _ = branch.named.each(&mut |entry| {
                any = self.or(core::mem::take(&mut any), View(&entry.tree, flip).to_tree());
                proceed(!any.is(true))
            });
            return any;
        } else if self.ranks[usize::from(own)] < self.ranks[usize::from(variable)] {
            let project = &mut |tree: &mut Tree, _: View<'_>| *tree = self.exists(variable, core::mem::take(tree));
            tree.change_all(own, Tree::Leaf(true).view(), project);
        }
        tree
    }

    #[cfg_attr(debug_assertions, inline)]
    fn can_hold(self, tree: View<'_>) -> bool {
        let Some((branch, flip)) = tree.branch() else { return tree.leaf() == Some(true) };
        self.has_rest(branch) && self.can_hold(tree.rest())
            || branch.named.each(&mut |entry| proceed(!self.can_hold(View(&entry.tree, flip)))).is_break()
    }

    /// Shows `visit` the least named values for which `tree` holds. It leaves out a variable if any other value will do.
    #[cfg_attr(debug_assertions, inline)]
    pub fn least(self, tree: View<'_>, visit: &mut dyn FnMut(usize, Datum<'_>)) {
        let Some((branch, flip)) = tree.branch() else { return };
        let mut least: Option<Probe<'_>> = None;
        _ = branch.named.each(&mut |entry| {
            let is_less = least.is_none_or(|least| identity(entry.probe().value) < identity(least.value));
            least = if is_less && self.can_hold(View(&entry.tree, flip)) { Some(entry.probe()) } else { least };
            proceed(true)
        });
        least.inspect(|least| visit(branch.variable.into(), least.value));
        self.least(least.map_or(tree.rest(), |least| tree.at(least)), visit);
    }
}
