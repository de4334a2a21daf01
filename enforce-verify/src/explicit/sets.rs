//! Sets of stored states, for CTL. One walk stores the arcs both ways, so labelling looks up no state.

use super::code::Test;
use super::product::{BATCH, Product};
use crate::engine::ctl::Sets;
use crate::engine::graph::{self, Arc, Graph};
use crate::engine::{Decided, Marks, Run, cycles};
use crate::model::Expr;

/// All reachable states.
pub struct Space<'a, 'o, 'p> {
    product: Product<'a, 'o, 'p>,
    starts: Vec<u32>,
    successors: Lists,
    /// The label of each successor, if fairness reads them.
    vias: Vec<u32>,
    predecessors: Lists,
    /// The memory of those, and of the sets.
    bytes: usize,
}

/// The list of state `s` is `items[firsts[s]..firsts[s + 1]]`.
struct Lists {
    firsts: Vec<usize>,
    items: Vec<u32>,
}

/// The graph without its arcs out of a set.
struct Within<'s, 'a, 'o, 'p> {
    space: &'s mut Space<'a, 'o, 'p>,
    set: Option<&'s [bool]>,
    /// Whether the arcs need their labels, and so are computed again.
    is_labelled: bool,
}

impl Lists {
    fn range(&self, node: u32) -> std::ops::Range<usize> {
        self.firsts[node as usize]..self.firsts[node as usize + 1]
    }

    fn reversed(&self) -> Lists {
        let (mut firsts, mut items) = (vec![0; self.firsts.len()], vec![0; self.items.len()]);
        self.items.iter().for_each(|&target| firsts[target as usize] += 1);
        (1..firsts.len()).for_each(|node| firsts[node] += firsts[node - 1]);
        for node in 0..self.firsts.len() as u32 - 1 {
            for &target in &self.items[self.range(node)] {
                firsts[target as usize] -= 1;
                items[firsts[target as usize]] = node;
            }
        }
        Lists { firsts, items }
    }
}

impl<'a, 'o, 'p> Space<'a, 'o, 'p> {
    /// It leaves room for this many `sets`.
    pub fn new(mut product: Product<'a, 'o, 'p>, sets: usize) -> Decided<Self> {
        let (starts, mut vias, mut bytes) = (product.starts()?, Vec::new(), 0);
        let (mut firsts, mut items) = (vec![0], Vec::new());
        while firsts.len() <= product.store.len() {
            product.clear();
            while firsts.len() <= product.store.len() && product.next.vias.len() < BATCH {
                product.expand(firsts.len() - 1)?;
                firsts.push(items.len() + product.next.vias.len());
            }
            if product.has_hypotheses() {
                vias.extend_from_slice(&product.next.vias);
            }
            bytes =
                2 * (size_of_val(&firsts[..]) + size_of_val(&items[..])) + size_of_val(&vias[..]) + firsts.len() * sets;
            product.set_overhead(bytes);
            product.store_next(|target| items.push(target))?;
        }
        let successors = Lists { firsts, items };
        Ok(Space { product, starts, predecessors: successors.reversed(), successors, vias, bytes })
    }

    fn predecessors(&self, node: u32) -> &[u32] {
        &self.predecessors.items[self.predecessors.range(node)]
    }

    fn set_of(&self, nodes: impl IntoIterator<Item = u32>) -> Vec<bool> {
        let mut set = vec![false; self.product.store.len()];
        nodes.into_iter().for_each(|node| set[node as usize] = true);
        set
    }

    fn select(&self, test: impl Fn(&[u64]) -> bool) -> Vec<bool> {
        (0..self.product.store.len()).map(|node| test(self.product.store.get(node))).collect()
    }

    /// The graph in which to look for a run.
    fn labelled<'s>(&'s mut self, set: Option<&'s [bool]>) -> Within<'s, 'a, 'o, 'p> {
        Within { space: self, set, is_labelled: true }
    }
}

fn members(set: &[bool]) -> Vec<u32> {
    (0..set.len() as u32).filter(|&node| set[node as usize]).collect()
}

impl Sets for Space<'_, '_, '_> {
    type Set = Vec<bool>;

    fn first_states(&mut self) -> Decided<Vec<bool>> {
        Ok(self.set_of(self.starts.iter().copied()))
    }

    fn satisfying(&mut self, condition: &Expr) -> Decided<Vec<bool>> {
        let test = Test::new(&self.product.stepper.layout, condition);
        Ok(self.select(|state| test.holds(state)))
    }

    fn only(&mut self, state: &[i64]) -> Decided<Vec<bool>> {
        let packed = self.product.stepper.layout.pack(state);
        Ok(self.select(|state| state == packed))
    }

    fn complement(&mut self, set: &Vec<bool>) -> Decided<Vec<bool>> {
        Ok(set.iter().map(|is_in| !is_in).collect())
    }

    fn both(&mut self, one: &Vec<bool>, other: &Vec<bool>) -> Decided<Vec<bool>> {
        Ok(one.iter().zip(other).map(|(one, other)| one & other).collect())
    }

    fn is_empty(&self, set: &Vec<bool>) -> bool {
        !set.contains(&true)
    }

    fn before(&mut self, set: &Vec<bool>) -> Decided<Vec<bool>> {
        Ok(self.set_of(members(set).into_iter().flat_map(|node| self.predecessors(node)).copied()))
    }

    fn reaching(&mut self, within: &Vec<bool>, goal: &Vec<bool>) -> Decided<Vec<bool>> {
        let (mut reaches, mut stack) = (goal.clone(), members(goal));
        while let Some(node) = stack.pop() {
            let passable = self.predecessors(node).iter().filter(|&&before| within[before as usize]);
            stack.extend(passable.filter(|&&before| !std::mem::replace(&mut reaches[before as usize], true)));
        }
        Ok(reaches)
    }

    fn staying(&mut self, within: &Vec<bool>) -> Decided<Vec<bool>> {
        let mut on_cycles = self.set_of([]);
        let mut note = |members: &[u32]| members.iter().for_each(|&node| on_cycles[node as usize] = true);
        let mut graph = Within { space: self, set: Some(within), is_labelled: false };
        cycles::fair_components(&mut graph, &members(within), &mut note)?;
        self.reaching(within, &on_cycles)
    }

    fn path(&mut self, from: &Vec<bool>, within: &Vec<bool>, goal: &Vec<bool>) -> Decided<Run> {
        let (passable, is_goal) = (|node| within[node as usize], |node| goal[node as usize]);
        graph::shortest_to(&mut self.labelled(None), &members(from), &passable, &is_goal)
            .and_then(|path| self.product.run(&path))
    }

    fn step(&mut self, from: &Vec<bool>, goal: &Vec<bool>) -> Decided<Run> {
        let path =
            graph::shortest(&mut self.labelled(None), &members(from), &|_| true, &|arc| goal[arc.target as usize])?;
        self.product.run(&path)
    }

    fn lasso(&mut self, from: &Vec<bool>, within: &Vec<bool>) -> Decided<Run> {
        let path = cycles::lasso(&mut self.labelled(Some(within)), &members(from))?;
        self.product.run(&path.expect("callers know that there is a fair run"))
    }
}

impl Graph for Within<'_, '_, '_, '_> {
    fn arcs(&mut self, node: u32, out: &mut Vec<Arc>) -> Decided<Marks> {
        let (first, Space { product, successors, vias, .. }) = (out.len(), &mut *self.space);
        let requests = if self.is_labelled {
            product.arcs(node, out)?
        } else {
            let arc =
                |at: usize| Arc { target: successors.items[at], label: vias.get(at).copied().unwrap_or(0), grants: 0 };
            out.extend(successors.range(node).map(arc));
            product.tick(0)?;
            product.mark(node, &mut out[first..])
        };
        if let Some(set) = self.set {
            out.extract_if(first.., |arc| !set[arc.target as usize]).for_each(drop);
        }
        Ok(requests)
    }

    fn always_needed(&self) -> Marks {
        self.space.product.always_needed()
    }

    fn set_overhead(&mut self, bytes: usize) {
        self.space.product.set_overhead(self.space.bytes + bytes);
    }
}
