//! Fair cycles, by Couvreur's on-the-fly search for strongly connected components with generalised Büchi acceptance.
//!
//! Strong fairness is Streett acceptance: a component with a request that it never grants is searched again without the
//! nodes that make it (Latvala and Heljanko). The cost is linear in the graph, times the number of strong conditions.

use super::graph::{self, Arc, Graph, Path};
use crate::engine::{Decided, Marks};
use rustc_hash::FxHashSet;

const UNSEEN: u32 = 0;
const DONE: u32 = u32::MAX;

/// The first node of a set that is known to be strongly connected.
struct Root {
    /// Its position among the open nodes.
    position: u32,
    has_cycle: bool,
    /// Of the arc that led to it.
    entry: Marks,
    grants: Marks,
    requests: Marks,
}

/// A strongly connected set with a fair cycle through all of it.
struct Component {
    members: Vec<u32>,
    needed: Marks,
}

type Visit<'v> = &'v mut dyn FnMut(&[u32]);

struct Search<'g> {
    graph: &'g mut dyn Graph,
    /// For each node, one more than its position among the open nodes.
    places: Vec<u32>,
    /// With none, the search ends at the first fair cycle. Otherwise this is given each fair component.
    on_cycles: Option<Visit<'g>>,
}

/// The state of one depth-first search.
#[derive(Default)]
struct Stacks {
    /// The nodes whose components are not complete.
    open: Vec<u32>,
    roots: Vec<Root>,
    /// For each node on the path, its position among the open nodes, and how many arcs were pending before its own.
    path: Vec<(u32, usize)>,
    pending: Vec<Arc>,
}

/// A fair lasso from one of `starts`, if there is one.
pub fn lasso(graph: &mut dyn Graph, starts: &[u32]) -> Decided<Option<Path>> {
    let mut search = Search { graph, places: Vec::new(), on_cycles: None };
    let Some(Component { members, mut needed }) = search.components(starts, 0)? else { return Ok(None) };
    let (Search { graph, places, .. }, members) = (search, FxHashSet::from_iter(members));
    let (is_seen, is_member) =
        (|node| places.get(node as usize).is_some_and(|&at| at != UNSEEN), |node| members.contains(&node));
    let mut path = graph::shortest_to(graph, starts, &is_seen, &is_member)?;
    let (entry, stem) = (path.end(), path.arcs.len());
    while needed != 0 || path.end() != entry || path.arcs.len() == stem {
        let helps = |arc: Arc| {
            if needed == 0 { arc.target == entry } else { arc.grants & needed != 0 && is_member(arc.target) }
        };
        let leg = graph::shortest(graph, &[path.end()], &is_member, &helps)?;
        needed = leg.arcs.iter().fold(needed, |needed, arc| needed & !arc.grants);
        path.arcs.extend(leg.arcs);
    }
    Ok(Some(Path { stem: Some(stem), ..path }))
}

/// Calls `visit` on the nodes of each largest set that `starts` lead to, and that a fair cycle goes through.
pub fn fair_components(graph: &mut dyn Graph, starts: &[u32], visit: Visit<'_>) -> Decided<()> {
    Search { graph, places: Vec::new(), on_cycles: Some(visit) }.components(starts, 0).map(drop)
}

impl Search<'_> {
    #[inline(always)]
    fn place(&mut self, node: u32) -> &mut u32 {
        if node as usize >= self.places.len() {
            self.places.resize(node as usize + 1024, UNSEEN);
        }
        &mut self.places[node as usize]
    }

    /// Searches from each of `starts`, around the nodes that request anything `banned`.
    fn components(&mut self, starts: &[u32], banned: Marks) -> Decided<Option<Component>> {
        let (mut stacks, always) = (Stacks::default(), self.graph.always_needed());
        stacks.pending.extend(starts.iter().rev().map(|&target| Arc { target, label: 0, grants: 0 }));
        loop {
            let floor = stacks.path.last().map_or(0, |&(_, floor)| floor);
            if let Some(arc) = (stacks.pending.len() > floor).then(|| stacks.pending.pop()).flatten() {
                match *self.place(arc.target) {
                    DONE => continue,
                    UNSEEN => self.enter(&mut stacks, arc, banned)?,
                    place => stacks.merge(place - 1, arc.grants),
                }
                if let (None, Some(root)) = (&self.on_cycles, stacks.roots.last())
                    && root.has_cycle
                    && (always | root.requests) & !root.grants == 0
                {
                    let members = stacks.open.split_off(root.position as usize);
                    return Ok(Some(Component { members, needed: always | root.requests }));
                }
                continue;
            }
            let Some((position, _)) = stacks.path.pop() else { return Ok(None) };
            let Some(root) = stacks.roots.pop_if(|root| root.position == position) else { continue };
            let members = &stacks.open[position as usize..];
            let (may_be_fair, unmet) = (root.has_cycle && always & !root.grants == 0, root.requests & !root.grants);
            let is_searched_again = may_be_fair && unmet != 0;
            members
                .iter()
                .for_each(|&member| self.places[member as usize] = if is_searched_again { UNSEEN } else { DONE });
            if is_searched_again && let Some(found) = self.components(members, banned | unmet)? {
                // The way to it may lead through members that this search has not come back to.
                members.iter().for_each(|&member| self.places[member as usize] = DONE);
                return Ok(Some(found));
            } else if let (true, 0, Some(on_cycles)) = (may_be_fair, unmet, &mut self.on_cycles) {
                on_cycles(members);
            }
            stacks.open.truncate(position as usize);
        }
    }

    /// Opens a node. Its arcs to open nodes are merged at once, so that only those to new ones wait on the stack.
    fn enter(&mut self, stacks: &mut Stacks, arc: Arc, banned: Marks) -> Decided<()> {
        let (floor, position) = (stacks.pending.len(), stacks.open.len() as u32);
        if position % 1024 == 1023 {
            self.graph.set_overhead(size_of_val(&self.places[..]) + stacks.bytes());
        }
        let requests = self.graph.arcs(arc.target, &mut stacks.pending)?;
        let mut kept = floor;
        if requests & banned != 0 {
            *self.place(arc.target) = DONE;
        } else {
            *self.place(arc.target) = position + 1;
            stacks.open.push(arc.target);
            stacks.path.push((position, floor));
            stacks.roots.push(Root { position, has_cycle: false, entry: arc.grants, grants: 0, requests });
            for at in floor..stacks.pending.len() {
                let next = stacks.pending[at];
                match *self.place(next.target) {
                    DONE => {}
                    UNSEEN => (stacks.pending[kept], kept) = (next, kept + 1),
                    place => stacks.merge(place - 1, next.grants),
                }
            }
        }
        stacks.pending.truncate(kept);
        Ok(())
    }
}

impl Stacks {
    /// An arc back to the open node at `position` joins all the sets since that node's.
    #[inline(always)]
    fn merge(&mut self, position: u32, mut grants: Marks) {
        let mut requests = 0;
        while let Some(root) = self.roots.pop_if(|root| root.position > position) {
            (grants, requests) = (grants | root.entry | root.grants, requests | root.requests);
        }
        if let Some(root) = self.roots.last_mut() {
            (root.has_cycle, root.grants, root.requests) = (true, root.grants | grants, root.requests | requests);
        }
    }

    fn bytes(&self) -> usize {
        let Stacks { open, roots, path, pending } = self;
        size_of_val(&open[..]) + size_of_val(&roots[..]) + size_of_val(&path[..]) + size_of_val(&pending[..])
    }
}
