//! Runs the monitors that Spot prints in the HOA format. It reads only the part that they use.

use anyhow::{Context, Result};
use std::collections::BTreeSet;

/// A monitor, which may be nondeterministic, has no run on a trace that nothing can extend to satisfy its formula.
pub struct Monitor {
    pub propositions: Vec<String>,
    start: usize,
    /// For each state, each edge's label and target.
    edges: Vec<Vec<(String, usize)>>,
}

impl Monitor {
    pub fn parse(hoa: &str) -> Result<Monitor> {
        let header = |key| hoa.lines().find_map(|line| line.strip_prefix(key)).with_context(|| format!("no `{key}`"));
        let edge = |line: &str| {
            let (label, target) = line.strip_prefix('[')?.split_once("] ")?;
            Some((label.to_owned(), target.parse().ok()?))
        };
        Ok(Monitor {
            propositions: header("AP: ")?.split(' ').skip(1).map(|name| name.trim_matches('"').to_owned()).collect(),
            start: header("Start: ")?.parse()?,
            edges: hoa.split("\nState: ").skip(1).map(|state| state.lines().filter_map(edge).collect()).collect(),
        })
    }

    /// How many steps it accepts. A step lists the propositions that are true.
    pub fn accepted(&self, steps: &[Vec<&str>]) -> usize {
        let mut states = BTreeSet::from([self.start]);
        let mut take = |step: &[&str]| {
            let edges = states.iter().flat_map(|&state| &self.edges[state]);
            states = edges.filter(|(label, _)| self.holds(label, step)).map(|&(_, target)| target).collect();
            !states.is_empty()
        };
        steps.iter().take_while(|step| take(step)).count()
    }

    /// A label is `t`, or a disjunction such as `0&!1 | 2`.
    fn holds(&self, label: &str, step: &[&str]) -> bool {
        let literal = |text: &str| match text.trim_start_matches('!').parse::<usize>() {
            Ok(number) => step.contains(&self.propositions[number].as_str()) != text.starts_with('!'),
            Err(_) => text == "t",
        };
        label.split(" | ").any(|conjunction| conjunction.split('&').all(literal))
    }
}
