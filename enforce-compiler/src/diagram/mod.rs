//! Reduced ordered decision diagrams (Bryant) whose leaves are booleans or numbers, with a budget.
//!
//! Macros run unoptimised, so the hot paths are plain loops over vectors. Once the budget is spent every operation
//! returns at once with a meaningless result; callers ask [`Diagrams::within_budget`] before they trust one.

mod cover;
mod rewrite;

pub use cover::Literal;
pub use rewrite::{Memo, Treat, TupleMemo};

use crate::limits;

/// A function of the variables, as a node of some [`Diagrams`]. Equal functions are equal handles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Diagram(u32);

impl Diagram {
    pub const FALSE: Diagram = Diagram(0);
    pub const TRUE: Diagram = Diagram(1);

    pub fn constant(value: bool) -> Diagram {
        Diagram(value as u32)
    }

    pub fn is_constant(self) -> bool {
        self.0 < 2
    }
}

/// The variable of a leaf, which orders after every real one.
pub const LEAF: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    variable: u32,
    low: u32,
    high: u32,
}

#[derive(Clone, Copy)]
struct Cached {
    first: u32,
    second: u32,
    third: u32,
    result: u32,
}

/// The budget is spent.
#[derive(Clone, Copy, Debug)]
pub struct Exhausted;

pub struct Diagrams {
    nodes: Vec<Node>,
    /// Open addressing over `nodes`; 0 is a free slot.
    unique: Vec<u32>,
    /// Lossy results of operations. No operation has a constant as its first operand, so 0 is a free slot.
    cache: Vec<Cached>,
    work_left: u64,
}

const NO_RESULT: Cached = Cached { first: 0, second: 0, third: 0, result: 0 };
/// Marks the cache entries of `and_exists`.
const QUANTIFIED: u32 = 1 << 31;

#[inline(always)]
fn hash(first: u32, second: u32, third: u32) -> usize {
    let mixed = (first as u128 * 0x9E37_79B9_7F4A_7C15) ^ (second as u128 * 0xC2B2_AE3D_27D4_EB4F);
    ((mixed ^ (third as u128 * 0x1656_67B1_9E37_79F9)) >> 36) as usize
}

impl Default for Diagrams {
    fn default() -> Self {
        Diagrams::new()
    }
}

impl Diagrams {
    pub fn new() -> Self {
        let constant = |value| Node { variable: LEAF, low: value, high: 0 };
        let nodes = vec![constant(0), constant(1)];
        Diagrams { nodes, unique: vec![0; 256], cache: vec![NO_RESULT; 128], work_left: limits::WORK }
    }

    pub fn within_budget(&self) -> Result<(), Exhausted> {
        if self.work_left > 0 { Ok(()) } else { Err(Exhausted) }
    }

    /// Counts work done outside the diagrams.
    pub fn spend(&mut self, work: usize) -> Result<(), Exhausted> {
        self.work_left = self.work_left.saturating_sub(work as u64);
        self.within_budget()
    }

    pub fn renew_budget(&mut self) {
        self.work_left = limits::WORK;
    }

    /// Sets all but `allowance` of the budget aside until [`Self::restore_budget`], for work that may be given up.
    pub fn reserve_budget(&mut self, allowance: u64) -> u64 {
        let reserve = self.work_left.saturating_sub(allowance);
        self.work_left -= reserve;
        reserve
    }

    pub fn restore_budget(&mut self, reserve: u64) {
        self.work_left += reserve;
    }

    pub fn leaf(&mut self, number: usize) -> Diagram {
        Diagram(self.unique(LEAF, number as u32 + 2, 0))
    }

    /// The number of a leaf made by [`Self::leaf`].
    pub fn number(&self, leaf: Diagram) -> usize {
        (self.nodes[leaf.0 as usize].low as usize).saturating_sub(2)
    }

    pub fn variable(&mut self, variable: u32) -> Diagram {
        Diagram(self.unique(variable, 0, 1))
    }

    /// The first variable that `diagram` tests, or [`LEAF`].
    #[inline(always)]
    pub fn top(&self, diagram: Diagram) -> u32 {
        self.nodes[diagram.0 as usize].variable
    }

    /// What `diagram` is when its first variable is false, and when it is true.
    #[inline(always)]
    pub fn branches(&self, diagram: Diagram) -> [Diagram; 2] {
        let node = self.nodes[diagram.0 as usize];
        [Diagram(node.low), Diagram(node.high)]
    }

    /// The leaf that `diagram` leads to when the variables have these values.
    pub fn evaluate(&self, mut diagram: Diagram, value: impl Fn(u32) -> bool) -> Diagram {
        while self.top(diagram) != LEAF {
            diagram = self.branches(diagram)[value(self.top(diagram)) as usize];
        }
        diagram
    }

    /// The diagram that tests `variable`, which must come before those of `low` and `high`.
    pub fn node(&mut self, variable: u32, low: Diagram, high: Diagram) -> Diagram {
        if low.0 == high.0 { low } else { Diagram(self.unique(variable, low.0, high.0)) }
    }

    pub fn not(&mut self, operand: Diagram) -> Diagram {
        Diagram(self.ite(operand.0, 0, 1))
    }

    pub fn and(&mut self, left: Diagram, right: Diagram) -> Diagram {
        Diagram(self.ite(left.0, right.0, 0))
    }

    pub fn and_not(&mut self, left: Diagram, right: Diagram) -> Diagram {
        Diagram(self.ite(right.0, 0, left.0))
    }

    pub fn or(&mut self, left: Diagram, right: Diagram) -> Diagram {
        Diagram(self.ite(left.0, 1, right.0))
    }

    pub fn iff(&mut self, left: Diagram, right: Diagram) -> Diagram {
        let negated = self.not(right);
        self.choose(left, right, negated)
    }

    pub fn all(&mut self, operands: &[Diagram]) -> Diagram {
        // Later operands tend to have later variables, so this order builds from the bottom.
        operands.iter().rev().fold(Diagram::TRUE, |rest, &one| self.and(one, rest))
    }

    /// `then` where the boolean `condition` holds, and `otherwise` elsewhere.
    pub fn choose(&mut self, condition: Diagram, then: Diagram, otherwise: Diagram) -> Diagram {
        Diagram(self.ite(condition.0, then.0, otherwise.0))
    }

    /// `left && right` with the variables of the conjunction `quantified` quantified away.
    pub fn and_exists(&mut self, left: Diagram, right: Diagram, quantified: Diagram) -> Diagram {
        Diagram(self.relational_product(left.0, right.0, quantified.0))
    }

    fn ite(&mut self, mut f: u32, mut g: u32, mut h: u32) -> u32 {
        if f < 2 {
            return if f == 1 { g } else { h };
        }
        g = if g == f { 1 } else { g };
        h = if h == f { 0 } else { h };
        if g == h || (g == 1 && h == 0) {
            return if g == h { g } else { f };
        } else if h == 0 && g < f {
            (f, g) = (g, f);
        } else if g == 1 && h < f {
            (f, h) = (h, f);
        }
        let slot = hash(f, g, h);
        let cached = self.cache[slot & (self.cache.len() - 1)];
        if cached.first == f && cached.second == g && cached.third == h {
            return cached.result;
        } else if self.work_left == 0 {
            return 0;
        }
        self.work_left -= 1;
        let (a, b, c) = (self.nodes[f as usize], self.nodes[g as usize], self.nodes[h as usize]);
        let top = if a.variable < b.variable { a.variable } else { b.variable };
        let top = if top < c.variable { top } else { c.variable };
        let ((f0, f1), (g0, g1), (h0, h1)) = (a.cofactors(f, top), b.cofactors(g, top), c.cofactors(h, top));
        let (low, high) = (self.ite(f0, g0, h0), self.ite(f1, g1, h1));
        let result = if low == high { low } else { self.unique(top, low, high) };
        self.remember(slot, Cached { first: f, second: g, third: h, result })
    }

    fn relational_product(&mut self, f: u32, g: u32, mut quantified: u32) -> u32 {
        let (f, g) = if f < g { (g, f) } else { (f, g) };
        if g == 0 || f == 1 {
            return g;
        }
        let (a, b) = (self.nodes[f as usize], self.nodes[g as usize]);
        let top = if a.variable < b.variable { a.variable } else { b.variable };
        while self.nodes[quantified as usize].variable < top {
            quantified = self.nodes[quantified as usize].high;
        }
        if quantified == 1 {
            return self.ite(f, g, 0);
        }
        let slot = hash(f, g, quantified | QUANTIFIED);
        let cached = self.cache[slot & (self.cache.len() - 1)];
        if cached.first == f && cached.second == g && cached.third == quantified | QUANTIFIED {
            return cached.result;
        } else if self.work_left == 0 {
            return 0;
        }
        self.work_left -= 1;
        let ((f0, f1), (g0, g1)) = (a.cofactors(f, top), b.cofactors(g, top));
        let vanishes = self.nodes[quantified as usize].variable == top;
        let low = self.relational_product(f0, g0, quantified);
        let high = if vanishes && low == 1 { 1 } else { self.relational_product(f1, g1, quantified) };
        let result = if vanishes { self.ite(low, 1, high) } else { self.node(top, Diagram(low), Diagram(high)).0 };
        self.remember(slot, Cached { first: f, second: g, third: quantified | QUANTIFIED, result })
    }

    #[inline(always)]
    fn remember(&mut self, slot: usize, entry: Cached) -> u32 {
        if self.work_left > 0 {
            let mask = self.cache.len() - 1;
            self.cache[slot & mask] = entry;
        }
        entry.result
    }

    fn unique(&mut self, variable: u32, low: u32, high: u32) -> u32 {
        let mask = self.unique.len() - 1;
        let mut slot = hash(variable, low, high) & mask;
        loop {
            let number = self.unique[slot];
            if number == 0 {
                break;
            }
            let node = self.nodes[number as usize];
            if node.variable == variable && node.low == low && node.high == high {
                return number;
            }
            slot = (slot + 1) & mask;
        }
        let number = self.nodes.len();
        self.nodes.push(Node { variable, low, high });
        self.unique[slot] = number as u32;
        if number > limits::DIAGRAM_NODES {
            self.work_left = 0;
        }
        if number * 2 > mask {
            self.grow();
        }
        number as u32
    }

    fn grow(&mut self) {
        let size = self.unique.len() * if self.unique.len() < 1 << 20 { 4 } else { 2 };
        self.unique = vec![0; size];
        for number in 2..self.nodes.len() {
            let node = self.nodes[number];
            let mut slot = hash(node.variable, node.low, node.high) & (size - 1);
            while self.unique[slot] != 0 {
                slot = (slot + 1) & (size - 1);
            }
            self.unique[slot] = number as u32;
        }
        let old = std::mem::replace(&mut self.cache, vec![NO_RESULT; (size / 2).min(1 << 21)]);
        for entry in old.into_iter().filter(|entry| entry.first != 0) {
            self.remember(hash(entry.first, entry.second, entry.third), entry);
        }
    }
}

impl Node {
    #[inline(always)]
    fn cofactors(self, itself: u32, variable: u32) -> (u32, u32) {
        if self.variable == variable { (self.low, self.high) } else { (itself, itself) }
    }
}
