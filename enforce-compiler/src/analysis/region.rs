//! Regions: sets of clock values, written as diagrams over clock conditions so that they can become guards.
//! Without clocks a region is just true or false, so each analysis is written once for both.

use crate::automata::{Automaton, Context};
use crate::collections::Gather;
use crate::diagram::{Diagram, Memo, Treat};
use crate::plan::{ClockBound, Condition, Edge, Literal, Test};
use enforce_runtime::zone::{Constraint, Zone, union};

/// The bound that `condition` is, if the automaton can follow its clocks.
pub fn followed(conditions: &[Condition], automaton: &Automaton, condition: u32) -> Option<ClockBound> {
    let Test::Clock(bound) = conditions[condition as usize].test else { return None };
    (bound.clocks() & !automaton.followed_clocks == 0).then_some(bound)
}

impl Context {
    /// The clock values at which some data lead `diagram` to `true` or to an edge that is `wanted`.
    pub fn region_of(
        &mut self,
        automaton: &Automaton,
        diagram: Diagram,
        wanted: &dyn Fn(Edge) -> bool,
        memo: &mut Memo,
    ) -> Diagram {
        let treat =
            |condition| followed(&self.spec.conditions, automaton, condition).map_or(Treat::Exists, |_| Treat::Keep);
        self.diagrams.rewrite(diagram, &treat, &|edge| Diagram::constant(wanted(automaton.edges[edge])), memo)
    }

    /// For each state, the clock values at which one of `events` can take an edge that is `wanted`.
    pub fn regions_of(
        &mut self,
        automaton: &Automaton,
        events: &dyn Fn(usize) -> bool,
        wanted: &dyn Fn(Edge) -> bool,
    ) -> Vec<Diagram> {
        let mut memo = Memo::default();
        let mut regions = vec![Diagram::FALSE; automaton.states.len()];
        for (place, &cell) in automaton.cells.iter().enumerate().filter(|(place, _)| events(place % automaton.events)) {
            let (region, state) = (self.region_of(automaton, cell, wanted, &mut memo), place / automaton.events);
            regions[state] = self.diagrams.or(regions[state], region);
        }
        regions
    }

    /// A region as a union of zones over these clocks.
    pub fn zones(&mut self, clocks: u64, region: Diagram) -> Vec<Zone> {
        let (mut union, mut paths) = (Vec::new(), vec![(region, Zone::everything(clocks))]);
        while let Some((rest, zone)) = paths.pop() {
            if rest == Diagram::FALSE || self.diagrams.spend(zone.size() + union.len()).is_err() {
                continue;
            } else if rest == Diagram::TRUE {
                union::insert(&mut union, &zone);
                continue;
            }
            let bound = self.clock_bound(self.diagrams.top(rest));
            for (holds, branch) in [false, true].into_iter().zip(self.diagrams.branches(rest)) {
                let mut narrower = zone.clone();
                if narrower.require(bound.constraint(holds)) {
                    paths.push((branch, narrower));
                }
            }
        }
        union
    }

    /// A union of zones as a region.
    pub fn region(&mut self, union: &[Zone]) -> Diagram {
        let mut region = Diagram::FALSE;
        for zone in union {
            let literals: Vec<_> = zone.constraints().map(|constraint| self.literal(constraint)).gather();
            let inside = self.all_of(&literals);
            region = self.diagrams.or(region, inside);
        }
        // Each derived condition is a level of recursion in every operation on diagrams.
        if self.conditions.len() > 4 * crate::limits::CONDITIONS {
            _ = self.diagrams.spend(usize::MAX);
        }
        region
    }

    pub fn all_of(&mut self, literals: &[Literal]) -> Diagram {
        literals.iter().fold(Diagram::TRUE, |all, literal| {
            let variable = self.diagrams.variable(literal.condition as u32);
            if literal.holds { self.diagrams.and(all, variable) } else { self.diagrams.and_not(all, variable) }
        })
    }

    /// The clock values outside `region`. It is plainly true or false if that is all of them or none.
    pub fn complement(&mut self, clocks: u64, region: Diagram) -> Diagram {
        let outside = self.diagrams.not(region);
        match outside.is_constant() {
            true => outside,
            false if self.zones(clocks, outside).is_empty() => Diagram::FALSE,
            false if self.zones(clocks, region).is_empty() => Diagram::TRUE,
            false => outside,
        }
    }

    pub fn literal(&mut self, Constraint { plus, minus, at_most }: Constraint) -> Literal {
        self.spec
            .conditions
            .clock((plus, minus), at_most, &self.spec.plan.clocks)
            .expect("a zone's constraints are not trivial")
    }

    /// The clock values from which `edge` leads into its target's region.
    pub fn before(&mut self, clocks: u64, edge: Edge, regions: &[Diagram]) -> Diagram {
        let (region, resets) = (regions[edge.target as usize], self.resets(edge));
        if region.is_constant() || resets == 0 {
            return region;
        }
        let union: Vec<_> =
            self.zones(clocks, region).into_iter().filter_map(|zone| zone.before_reset(resets)).gather();
        self.region(&union)
    }

    /// Whether `region` holds the values that clocks start from.
    pub fn holds_at_start(&self, region: Diagram) -> bool {
        self.diagrams.evaluate(region, |condition| self.clock_bound(condition).at_most >= 0) == Diagram::TRUE
    }
}
