//! Automata to plan: decides verdicts, deadlines and what an enforcer refuses, and refuses what cannot work.

mod assume;
mod class;
mod enforce;
mod gate;
mod idle;
mod lower;
mod parts;
mod product;
mod ranges;
mod reach;
mod refusals;
mod region;
mod rules;
mod slicing;
mod survey;
mod together;
mod unwind;
mod verdicts;
mod warnings;
mod witness;

pub use survey::Analysis;

use crate::automata::{Context, Sized};
use crate::check::{Body, Spec};
use crate::collections::{Gather, PushAll};
use crate::plan::{Driver, Mechanism, Table};
use crate::{CompiledProperty, Depth, Diagnostic, limits};
use enforce::Obstacle;
use parts::{Part, Parts};
use ranges::Purpose;

/// A result whose errors refuse the property.
type Refusable<T> = Result<T, Vec<Diagnostic>>;

/// Completes the spec's plan, unless it is refused.
pub fn finish(mut spec: Spec, depth: Depth, diagnostics: &mut Vec<Diagnostic>) -> CompiledProperty {
    let (bodies, mut declared) = (std::mem::take(&mut spec.bodies), spec.plan.clone());
    declared.conditions = spec.conditions.to_vec();
    let result = if spec.sound { complete(spec, &bodies, depth, diagnostics) } else { Err(Vec::new()) };
    result.unwrap_or_else(|errors| {
        diagnostics.push_all(errors);
        declared.registers.clear();
        declared.slicing = slicing::of(&declared).0;
        CompiledProperty { plan: declared, analysis: None }
    })
}

fn complete(
    spec: Spec,
    bodies: &[Body],
    depth: Depth,
    diagnostics: &mut Vec<Diagnostic>,
) -> Refusable<CompiledProperty> {
    let mechanism = spec.plan.mechanism;
    // Ranges compile in other ways for enforcers, and `check` must try those to say whether one would work.
    let is_translated_again = depth == Depth::Analysis || mechanism.is_some_and(Mechanism::corrects);
    let ranged = (is_translated_again && spec.formulas.any_range()).then(|| spec.clone());
    let source = (ranged.as_ref(), bodies);
    let purpose = if mechanism.is_some() { Purpose::Guard } else { Purpose::Monitor };
    let (mut context, mut parts) = translate(spec, bodies, depth, purpose)?;
    refuse_if(refusals::blamed_without_key(&mut context, bodies, &parts))?;

    let finished = (|| {
        let analysis =
            (depth == Depth::Analysis).then(|| survey::analyse(&mut context, &mut parts, source)).transpose()?;
        context.diagrams.renew_budget();
        if let Some(mechanism) = mechanism {
            match prepare(&mut context, &mut parts, source, (mechanism, limits::JOINT_WORK))? {
                Ok(rules) => context.plan.rules = rules.map(|table| solved(&context, table, mechanism, diagnostics)),
                Err(obstacle) => return Ok(Err(vec![obstacle.explain(&context, mechanism)])),
            }
        }
        let (mut machines, mut automata) = (Vec::new(), Vec::new());
        for part in assume::machines(&mut context, &mut parts, bodies) {
            let (machine, automaton) = lower::lower(&mut context, part)?;
            machines.push(machine);
            automata.push(automaton);
        }
        context.plan.hopeless_together = together::hopeless(&mut context, &automata, &mut machines);
        Ok(Ok((machines, analysis)))
    })();
    let (machines, analysis) =
        finished.map_err(|what| vec![refusals::too_large(&context.plan, context.plan.span, what)])??;
    diagnostics.push_all(parts.warnings);
    let Spec { plan, conditions, .. } = context.spec;
    let (conditions, circuits) = (
        conditions.into_list(),
        parts.circuits.into_iter().map(|(circuit, _)| circuit).chain(parts.assumed_circuits).gather(),
    );
    let plan = crate::Plan { conditions, machines, circuits, ..plan };
    let (slicing, error) = slicing::of(&plan);
    refuse_if(Vec::from_iter(error))?;
    Ok(CompiledProperty { plan: crate::Plan { slicing, ..plan }, analysis })
}

/// The table with the solution of its queues, or with a warning if that is past the budget.
fn solved(context: &Context, mut table: Table, mechanism: Mechanism, diagnostics: &mut Vec<Diagnostic>) -> Table {
    if rules::holds_events(mechanism) {
        table.solution = rules::solve(&table);
        if table.solution.is_none() && table.driver == Driver::Bounds {
            table.driver = Driver::Zones;
        }
        let message = format!("`{}` has too many kinds of queue to solve them all at compile time", context.plan.name);
        let warning = Diagnostic::warning(context.mechanism_span.unwrap_or(context.plan.span), message)
            .help("a corrector solves each when it first meets it; in Rust, that takes the `solver` feature");
        if table.solution.is_none() {
            diagnostics.push(warning);
        }
    }
    table
}

/// The spec before translation, if it has ranges, and its requirements.
type Source<'a> = (Option<&'a Spec>, &'a [Body]);

/// Marks what `mechanism` must refuse, and builds its table if it needs one.
fn prepare(
    context: &mut Context,
    parts: &mut Parts,
    source: Source<'_>,
    (mechanism, work): (Mechanism, u64),
) -> Sized<Result<Option<Table>, Obstacle>> {
    let obstacle = rules::unbound_event(&context.plan, mechanism);
    if let Some(obstacle) = obstacle.or_else(|| enforce::relay_in_the_way(context, mechanism)) {
        return Ok(Err(obstacle));
    }
    let has_memory = !context.plan.registers.is_empty() || !context.plan.variables.is_empty();
    let unmarked = mechanism.corrects().then(|| parts.clone());
    match (enforce::prepare(context, parts, mechanism)?, unmarked) {
        (Ok(()), Some(parts)) => match rules::build(context, parts, source, (mechanism, work)) {
            // A gate runs on the machines, so a property on an item can do without a corrector.
            Err(_) if context.embedded && mechanism == Mechanism::Delay => Ok(Ok(None)),
            table => Ok(table.map(Some)),
        },
        // The machines' game cannot foresee registers and variables. The table's can, but a gate does not run on it.
        (Err(obstacle), Some(parts)) if has_memory && !context.embedded => {
            let table = rules::build(context, parts, source, (mechanism, work)).ok().filter(rules::is_safe_at_start);
            Ok(table.map(|table| Some(Table { rules_out_gates: true, ..table })).ok_or(obstacle))
        }
        (prepared, _) => Ok(prepared.map(|()| None)),
    }
}

fn refuse_if(errors: Vec<Diagnostic>) -> Refusable<()> {
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn translate(spec: Spec, bodies: &[Body], depth: Depth, purpose: Purpose) -> Refusable<(Context, Parts)> {
    let attempt = |spec, unnamed_events| {
        let mut context = Context::new(spec, unnamed_events);
        let parts = Parts::translate(&mut context, bodies, depth, purpose)?;
        let decided =
            if context.may_be_decided { Vec::new() } else { refusals::decided_at_start(&context, bodies, &parts) };
        refuse_if(decided).map(|()| (context, parts))
    };
    // `require eventually close` on an item names one function, but a value can also stop calling it.
    let spare = (spec.embedded && spec.plan.has_events() && spec.plan.events.len() == 1).then(|| spec.clone());
    attempt(spec, 0).or_else(|errors| spare.map_or(Err(errors), |spec| attempt(spec, 1)))
}
