//! A function of the variables, as a decision tree that names some values of one variable and lumps the rest together
//! (Lima and others, "Explainable online monitoring of metric first-order temporal logic").
//!
//! A value that leads where the rest do is not named, so it costs no memory. A complement is one bit on a branch.

use super::Ages;
use super::map::{Map, Probe};
use alloc::collections::VecDeque;
use alloc::sync::Arc;
use core::ops::ControlFlow;

#[derive(Clone)]
pub enum Tree {
    Leaf(bool),
    /// With `true`, every leaf below reads as its opposite.
    Branch(Arc<Branch>, bool),
    /// In the table of an operator with a range: the last instant at which it holds, or the first, or spans of them.
    Until(u64),
    From(u64),
    Spans(Arc<VecDeque<[u64; 2]>>),
}

#[derive(Clone)]
pub struct Branch {
    pub variable: u8,
    pub named: Map,
    pub rest: Tree,
}

/// A tree, or with `true` its complement.
#[derive(Clone, Copy)]
pub struct View<'a>(pub &'a Tree, pub bool);

impl<'a> View<'a> {
    #[inline]
    pub fn leaf(self) -> Option<bool> {
        if let Tree::Leaf(value) = self.0 { Some(*value != self.1) } else { None }
    }

    /// The branch, and whether its trees are to be complemented.
    #[inline]
    pub fn branch(self) -> Option<(&'a Branch, bool)> {
        if let Tree::Branch(branch, flip) = self.0 { Some((branch, *flip != self.1)) } else { None }
    }

    pub fn rest(self) -> View<'a> {
        self.branch().map_or(self, |(branch, flip)| View(&branch.rest, flip))
    }

    /// Where a value of the branch's variable leads.
    #[inline]
    pub fn at(self, probe: Probe<'_>) -> View<'a> {
        self.branch().map_or(self, |(branch, flip)| View(branch.named.get(probe).unwrap_or(&branch.rest), flip))
    }

    #[inline]
    pub fn to_tree(self) -> Tree {
        let mut tree = self.0.clone();
        tree.flip(self.1);
        tree
    }

    #[inline]
    fn equals(self, other: View<'_>) -> bool {
        match (self.leaf(), other.leaf()) {
            (None, None) => self.equals_in_depth(other),
            (one, other) => one == other,
        }
    }

    #[cfg_attr(debug_assertions, inline)]
    fn equals_in_depth(self, other: View<'_>) -> bool {
        match (self.0, other.0, self.branch().zip(other.branch())) {
            (_, _, Some(((one, flip), (two, other_flip)))) if core::ptr::eq(one, two) => flip == other_flip,
            (_, _, Some(((one, flip), (two, other_flip)))) => {
                let is_in_other = |probe: Probe<'_>, tree: &Tree| {
                    two.named.get(probe).is_some_and(|other| View(tree, flip).equals(View(other, other_flip)))
                };
                (one.variable, one.named.len()) == (two.variable, two.named.len())
                    && self.rest().equals(other.rest())
                    && one.named.each(&mut |entry| proceed(is_in_other(entry.probe(), &entry.tree))).is_continue()
            }
            (Tree::Until(one), Tree::Until(other), _) | (Tree::From(one), Tree::From(other), _) => one == other,
            (Tree::Spans(one), Tree::Spans(other), _) => one == other,
            _ => false,
        }
    }
}

pub fn proceed(goes_on: bool) -> ControlFlow<()> {
    if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
}

/// The addresses of the shared nodes that a count has met.
#[derive(Default)]
pub struct Seen(hashbrown::HashSet<usize>);

impl Seen {
    /// What `count` says of `node` the first time, and then 0.
    pub fn once<T>(&mut self, node: &Arc<T>, count: impl FnOnce(&mut Seen) -> usize) -> usize {
        if Arc::strong_count(node) == 1 || self.0.insert(Arc::as_ptr(node).addr()) { count(self) } else { 0 }
    }
}

impl Default for Tree {
    fn default() -> Self {
        Tree::Leaf(false)
    }
}

impl Tree {
    #[inline]
    pub fn view(&self) -> View<'_> {
        View(self, false)
    }

    #[inline]
    pub fn is(&self, value: bool) -> bool {
        matches!(self, Tree::Leaf(own) if *own == value)
    }

    #[inline]
    pub fn variable(&self) -> Option<u8> {
        Some(self.view().branch()?.0.variable)
    }

    #[inline]
    pub fn flip(&mut self, flips: bool) {
        if let Tree::Leaf(bit) | Tree::Branch(_, bit) = self {
            *bit ^= flips;
        }
    }

    /// How many values it names, and spans it has, but for the nodes that have been `seen`. A table inside
    /// another takes as much memory as two values, and counts as such.
    #[cfg_attr(debug_assertions, inline)]
    pub fn values(&self, seen: &mut Seen) -> usize {
        match self {
            Tree::Branch(branch, _) => {
                seen.once(branch, |seen| 2 + branch.named.values(seen) + branch.rest.values(seen))
            }
            Tree::Spans(spans) => seen.once(spans, |_| spans.len().saturating_sub(1)),
            _ => 0,
        }
    }

    /// Lets `change` work on where one value of `variable` leads. No variable of the tree comes before that one.
    #[cfg_attr(debug_assertions, inline)]
    pub fn change(&mut self, variable: u8, probe: Probe<'_>, change: &mut dyn FnMut(&mut Tree)) {
        self.as_branch(variable, |Branch { named, rest, .. }, flip| {
            named.change(probe, rest, &mut |tree| {
                tree.flipped(flip, &mut *change);
                !tree.view().equals(rest.view())
            });
        });
    }

    /// Lets `change` work on where each value of `variable` leads, with where it leads in `other`.
    #[cfg_attr(debug_assertions, inline)]
    pub fn change_all(&mut self, variable: u8, other: View<'_>, change: &mut dyn FnMut(&mut Tree, View<'_>)) {
        let theirs = other.branch().filter(|(branch, _)| branch.variable == variable).map(|(branch, _)| &branch.named);
        self.as_branch(variable, |Branch { named, rest, .. }, flip| {
            if let Some(theirs) = theirs {
                _ = theirs.each(&mut |entry| {
                    named.change(entry.probe(), rest, &mut |_| true);
                    proceed(true)
                });
            }
            rest.flipped(flip, |rest| change(rest, if theirs.is_some() { other.rest() } else { other }));
            named.retain(&mut |entry| {
                let other = if theirs.is_some() { other.at(entry.probe()) } else { other };
                entry.tree.flipped(flip, |tree| change(tree, other));
                !entry.tree.view().equals(rest.view())
            });
        });
    }

    /// Lets `change` work on each leaf.
    #[cfg_attr(debug_assertions, inline)]
    pub fn change_leaves(&mut self, change: &mut dyn FnMut(&mut Tree)) {
        match self.variable() {
            Some(variable) => {
                self.change_all(variable, Tree::Leaf(true).view(), &mut |tree, _| tree.change_leaves(change));
            }
            None => change(self),
        }
    }

    #[inline]
    fn flipped(&mut self, flip: bool, change: impl FnOnce(&mut Tree)) {
        self.flip(flip);
        change(self);
        self.flip(flip);
    }

    #[inline]
    fn as_branch(&mut self, variable: u8, change: impl FnOnce(&mut Branch, bool)) {
        if self.variable() != Some(variable) {
            let rest = core::mem::take(self);
            *self = Tree::Branch(Arc::new(Branch { variable, named: Map::default(), rest }), false);
        }
        let Tree::Branch(branch, flip) = self else { return };
        let (branch, flip) = (Arc::make_mut(branch), *flip);
        change(branch, flip);
        if branch.named.len() == 0 {
            *self = core::mem::take(&mut branch.rest);
            self.flip(flip);
        }
    }

    /// Adds a witness at `now` to a leaf.
    #[cfg_attr(debug_assertions, inline)]
    pub fn witness(&mut self, ages: Ages, now: u64) {
        let [first, last] = [ages.from, ages.to].map(|age| now.saturating_add(age));
        match self {
            _ if ages == Ages::ALL => *self = Tree::Leaf(true),
            _ if ages.from == 0 => *self = Tree::Until(last),
            Tree::From(_) => {}
            _ if !ages.ends() => *self = Tree::From(first),
            Tree::Spans(spans) => {
                let spans = Arc::make_mut(spans);
                spans.drain(..spans.partition_point(|span| span[1] < now));
                match spans.back_mut() {
                    Some(span) if first - 1 <= span[1] => span[1] = last,
                    _ => spans.push_back([first, last]),
                }
            }
            _ => *self = Tree::Spans(Arc::new([[first, last]].into())),
        }
    }

    /// Whether a leaf holds at some instant from `first` to `last`.
    #[inline]
    pub fn holds_within(&self, [first, last]: [u64; 2]) -> bool {
        match self {
            Tree::Until(end) => first <= *end,
            Tree::From(start) => *start <= last,
            Tree::Spans(spans) => {
                spans.get(spans.partition_point(|span| span[1] < first)).is_some_and(|span| span[0] <= last)
            }
            _ => self.is(true),
        }
    }
}
