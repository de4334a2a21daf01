//! An irredundant disjunctive form of a boolean diagram (Minato and Morreale), for people to read.

use super::{Diagram, Diagrams};
/// A condition with the answer that it must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal {
    /// Its position in the plan's conditions.
    pub condition: usize,
    /// The answer.
    pub holds: bool,
}

impl Diagrams {
    /// Conjunctions whose disjunction is `function`; nothing if it takes more than `most`.
    pub fn cover(&mut self, function: Diagram, most: usize) -> Option<Vec<Vec<Literal>>> {
        let mut cubes = Vec::new();
        self.cover_between([function, function], &mut Vec::new(), &mut cubes, most)?;
        self.within_budget().ok().map(|()| cubes)
    }

    /// Covers at least `least` and at most `greatest`, and returns what it covered.
    fn cover_between(
        &mut self,
        [least, greatest]: [Diagram; 2],
        path: &mut Vec<Literal>,
        cubes: &mut Vec<Vec<Literal>>,
        most: usize,
    ) -> Option<Diagram> {
        self.within_budget().ok()?;
        if least == Diagram::FALSE {
            return Some(least);
        } else if greatest == Diagram::TRUE {
            cubes.push(path.clone());
            return (cubes.len() <= most).then_some(greatest);
        }
        let top = self.top(least).min(self.top(greatest));
        let [least, greatest] = [least, greatest].map(|f| if self.top(f) == top { self.branches(f) } else { [f, f] });
        let (mut covered, mut uncovered) = ([Diagram::FALSE; 2], Diagram::FALSE);
        for side in [1, 0] {
            let only_here = self.and_not(least[side], greatest[1 - side]);
            path.push(Literal { condition: top as usize, holds: side == 1 });
            covered[side] = self.cover_between([only_here, greatest[side]], path, cubes, most)?;
            path.pop();
            let rest = self.and_not(least[side], covered[side]);
            uncovered = self.or(uncovered, rest);
        }
        let both = self.and(greatest[0], greatest[1]);
        let shared = self.cover_between([uncovered, both], path, cubes, most)?;
        let split = self.node(top, covered[0], covered[1]);
        Some(self.or(split, shared))
    }
}
