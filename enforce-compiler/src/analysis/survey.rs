//! What `enforce check` says of a property beyond its plan: its class, its warnings, and which mechanisms would work.

use super::ranges::Purpose;
use super::{Parts, Source, class, prepare, translate, warnings};
use crate::automata::{Context, Sized};
use crate::collections::{Gather, PushAll};
use crate::plan::Mechanism;
use crate::{Depth, Diagnostic, limits};

/// What kind of property a plan is.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// Whether, for every requirement, each way to fail shows after finitely many steps.
    pub safety: bool,
    /// Whether, for every requirement, each way to succeed shows after finitely many steps.
    pub cosafety: bool,
    /// Whether a final verdict is still possible from every reachable state; unknown if the search was too large.
    pub monitorable: Option<bool>,
    /// Each mechanism, with the reason if it cannot enforce the property.
    pub mechanisms: Vec<(Mechanism, Result<(), Diagnostic>)>,
    /// Those that can only if the requirements together fit the size budget. That takes long to find out, so it is
    /// left until the property names one.
    pub unmeasured: Vec<Mechanism>,
}

pub fn analyse(context: &mut Context, parts: &mut Parts, source: Source<'_>) -> Sized<Analysis> {
    context.diagrams.renew_budget();
    let prospects = parts.machines.iter().map(|part| class::prospects(context, part)).gather::<Sized<Vec<_>>>()?;
    let warnings = warnings::on_requirements(context, parts, &prospects);
    parts.warnings.push_all(warnings);
    let classes =
        prospects.iter().map(|part| [part.safety, part.cosafety]).chain(parts.circuits.iter().map(|(_, class)| *class));
    let [safety, cosafety] = classes.fold([true; 2], |all, one| [all[0] && one[0], all[1] && one[1]]);
    let monitorable = match parts.circuits.is_empty() {
        true => class::is_monitorable(context, &parts.machines, &prospects),
        false => (safety || cosafety).then_some(true),
    };
    let own = context.plan.mechanism;
    let as_guard =
        source.0.filter(|_| own.is_none()).map(|spec| translate(spec.clone(), source.1, Depth::Plan, Purpose::Guard));
    let mut as_guard = as_guard.and_then(Result::ok);
    let (context, parts) = as_guard.as_mut().map_or((context, parts), |(context, parts)| (context, parts));
    // `insert` and `shield` depend on what their line lists, and `rollback` on a Rust value.
    let is_of_interest = |&mechanism: &Mechanism| {
        own == Some(mechanism) || !matches!(mechanism, Mechanism::Insert | Mechanism::Shield | Mechanism::Rollback)
    };
    let mut unmeasured = Vec::new();
    let ability = |mechanism| {
        context.diagrams.renew_budget();
        // Its own is built in full afterwards, and refuses the property if it cannot be.
        let prepared = match prepare(context, &mut parts.clone(), source, (mechanism, limits::TRIAL_WORK))? {
            Err(why) if !why.lacks_work => Err(why.explain(context, mechanism)),
            Err(_) if own != Some(mechanism) => {
                unmeasured.push(mechanism);
                Ok(())
            }
            _ => Ok(()),
        };
        Ok((mechanism, prepared))
    };
    let mechanisms = Mechanism::ALL.into_iter().filter(is_of_interest).map(ability).gather::<Sized<_>>()?;
    Ok(Analysis { safety, cosafety, monitorable, mechanisms, unmeasured })
}
