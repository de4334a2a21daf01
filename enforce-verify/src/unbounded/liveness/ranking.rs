//! Finds steps of a strongly connected graph that no infinite run takes again and again.
//!
//! A message that is never sent is received only so often. And if a linear form never grows, once each piece adds a
//! constant of its own, a run either stops taking the steps that lower it or ends up where it is negative.

use super::abstraction::{Link, Linked, Links};
use crate::engine::Decided;
use crate::unbounded::linear::{Constraint, Form};
use crate::unbounded::words::Operation;
use crate::unbounded::work::Work;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;
use std::rc::Rc;

/// The most forms that are tried on one graph.
const FORMS: usize = 64;

/// Smaller graphs, in one of which each infinite run stays from some point on.
pub fn smaller(links: &Links, work: &Work) -> Decided<Option<Vec<Links>>> {
    let without =
        |gone: &[bool]| links.iter().zip(gone).filter(|(_, gone)| !**gone).map(|(link, _)| link.clone()).collect();
    let traffic: FxHashSet<_> = links.iter().flat_map(|link| &link.rule.1.1.0).collect();
    let is_unsent = |one: &Operation| !traffic.contains(&Operation { sends: true, ..*one });
    let starves: Vec<_> = links.iter().map(|link| link.rule.1.1.0.iter().any(is_unsent)).collect();
    if starves.contains(&true) {
        return Ok(Some(vec![without(&starves)]));
    }
    for form in candidates(links)? {
        let Some(lowers) = lowering(links, &form, work)?.filter(|lowers| lowers.contains(&true)) else { continue };
        let (negative, mut below) = ([form.clone().negated().positive()?], Vec::new());
        let (mut is_smaller, mut is_lowered) = (false, false);
        for (link, &lowers) in links.iter().zip(&lowers) {
            is_smaller = is_smaller || !link.source.implies(&negative[0], work)?;
            let part = link.narrowed(&negative, 0, work)?;
            is_lowered |= lowers && part.is_some();
            below.extend(part.map(Rc::new));
        }
        if is_smaller {
            return Ok(Some([without(&lowers)].into_iter().chain(is_lowered.then_some(below)).collect()));
        }
    }
    Ok(None)
}

/// The forms that guards bound, each with its weakest bound. Then what steps add to them, for loops that go in phases.
fn candidates(links: &Links) -> Decided<Vec<Form>> {
    let is_of_state = |form: &Form| (1..=links[0].source.dimensions).contains(&form.coefficients().len());
    let mut weakest = BTreeMap::<Vec<i64>, (Form, &Link)>::new();
    for link in links {
        for form in link.source.constraints.iter().flat_map(Constraint::half_spaces).filter(is_of_state) {
            let (known, _) = weakest.entry(form.coefficients().into()).or_insert((form.clone(), link));
            *known = form.max(known.clone());
        }
    }
    let (mut bounded, mut rises) = (Vec::from_iter(weakest.into_values()), Vec::new());
    bounded.sort_by_key(|(form, _)| form.terms().count());
    for (form, link) in bounded.iter().take(FORMS) {
        rises.push(form.after(&link.rule.0.values)?.less(form)?);
    }
    Ok(bounded.into_iter().map(|(form, _)| form).take(FORMS).chain(rises.into_iter().filter(is_of_state)).collect())
}

/// Which links lower a form, if no cycle can raise it. The pieces' constants are longest paths (Bellman and Ford).
fn lowering(links: &Links, form: &Form, work: &Work) -> Decided<Option<Vec<bool>>> {
    let (nodes, mut arcs) = (Linked::new(links, 0, work)?.nodes, Vec::new());
    for link in links {
        let Some(rise) = greatest_rise(link, form, work)? else { return Ok(None) };
        arcs.push((nodes[&link.from] as usize, nodes[&link.to] as usize, i128::from(rise)));
    }
    let mut heights = vec![0; nodes.len()];
    for _ in 0..=nodes.len() {
        work.spend(1 + arcs.len() / 8)?;
        let earlier = heights.clone();
        arcs.iter().for_each(|&(from, to, rise)| heights[to] = heights[to].max(heights[from] + rise));
        if heights == earlier {
            return Ok(Some(arcs.iter().map(|&(from, to, rise)| heights[from] + rise < heights[to]).collect()));
        }
    }
    Ok(None)
}

/// A bound on what a link adds to a form.
fn greatest_rise(link: &Link, form: &Form, work: &Work) -> Decided<Option<i64>> {
    let rise = form.after(&link.rule.0.values)?.less(form)?;
    if let Some(constant) = rise.as_constant() {
        return Ok(Some(constant));
    }
    let sampled = i64::try_from(rise.value(link.source.sample())?).unwrap_or(0);
    for bound in [sampled.min(-1), -1, 0, sampled].into_iter().filter(|&bound| bound >= sampled) {
        if link.source.implies(&rise.clone().negated().plus(bound)?.non_negative(), work)? {
            return Ok(Some(bound));
        }
    }
    Ok(None)
}
