//! Automata to plan: decides verdicts, deadlines and what an enforcer refuses, and refuses what cannot work.

mod class;
mod enforce;
mod lower;
mod product;
mod reach;
mod refusals;
mod region;
mod verdicts;
mod warnings;
mod witness;
mod zone;

pub use zone::Zone;

use crate::automata::{self, Automaton, Context, Sized, TooLarge, formula};
use crate::check::{Body, Spec};
use crate::diagram::Diagrams;
use crate::plan::{Machine, Mechanism};
use crate::{CompiledProperty, Depth, Diagnostic, Span, limits};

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
}

/// The automaton of a requirement, or of an independent part of one.
#[derive(Clone)]
struct Part {
    requirement: usize,
    automaton: Automaton,
    is_formula: bool,
    merges_obligations: bool,
    /// For a formula at [`Depth::Analysis`], whether it is safety and co-safety.
    class: Option<[bool; 2]>,
}

/// The stages for one sound spec. Each fails with the errors that refuse the property.
struct Stages<'s> {
    context: Context<'s>,
    bodies: &'s [Body],
    clock_owners: &'s [Option<usize>],
    mechanism_span: Span,
    embedded: bool,
    depth: Depth,
    warnings: Vec<Diagnostic>,
}

type Refusable<T> = Result<T, Vec<Diagnostic>>;

/// Completes the spec's plan with its machines, unless it is refused.
pub fn finish(spec: Spec, depth: Depth, diagnostics: &mut Vec<Diagnostic>) -> CompiledProperty {
    let Spec { mut plan, conditions, formulas, bodies, clock_owners, mechanism_span, sound, embedded } = spec;
    let context = Context { plan: &plan, diagrams: Diagrams::new(), conditions, formulas, events: plan.events.len() };
    let (bodies, clock_owners, mechanism_span) = (&bodies, &clock_owners, mechanism_span.unwrap_or(plan.span));
    let mut stages = Stages { context, bodies, clock_owners, mechanism_span, embedded, depth, warnings: Vec::new() };
    let result = if sound { stages.run() } else { Err(Vec::new()) };
    let Stages { context: Context { conditions, .. }, warnings, .. } = stages;
    plan.conditions = conditions.into_list();
    match result {
        Ok((machines, analysis)) => {
            diagnostics.extend(warnings);
            CompiledProperty { plan: crate::Plan { machines, ..plan }, analysis }
        }
        Err(errors) => {
            diagnostics.extend(errors);
            CompiledProperty { plan, analysis: None }
        }
    }
}

fn refuse_if(errors: Vec<Diagnostic>) -> Refusable<()> {
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

impl Stages<'_> {
    fn run(&mut self) -> Refusable<(Vec<Machine>, Option<Analysis>)> {
        let plan = self.context.plan;
        let mut parts = self.translate()?;
        let mut trivial = refusals::decided_at_start(&self.context, self.bodies, &parts);
        // `require eventually close` on an item names one function, but a value can also stop calling it.
        if !trivial.is_empty() && self.embedded && plan.has_events() && plan.events.len() == 1 {
            self.context.events += 1;
            parts = self.translate()?;
            trivial = refusals::decided_at_start(&self.context, self.bodies, &parts);
        }
        refuse_if(trivial)?;
        refuse_if(refusals::blamed_without_key(&mut self.context, self.bodies, &parts))?;

        let too_large = |what| vec![refusals::too_large(plan, plan.span, what)];
        let analysis = (self.depth == Depth::Analysis).then(|| self.analyse(&parts)).transpose().map_err(too_large)?;
        if let Some(mechanism) = plan.mechanism {
            let prepared = enforce::prepare(&mut self.context, &mut parts).map_err(too_large)?;
            prepared.map_err(|obstacle| vec![self.explain(mechanism, &obstacle)])?;
        }
        let machines = parts.into_iter().map(|part| lower::lower(&mut self.context, part)).collect::<Sized<_>>();
        Ok((machines.map_err(too_large)?, analysis))
    }

    fn translate(&mut self) -> Refusable<Vec<Part>> {
        let (plan, mut parts) = (self.context.plan, Vec::new());
        self.warnings.clear();
        for (number, requirement) in plan.requirements.iter().enumerate() {
            let translated = self.translate_one(number, limits::MACHINES - parts.len());
            parts.extend(translated.map_err(|what| vec![refusals::too_large(plan, requirement.span, what)])?);
        }
        Ok(parts)
    }

    fn translate_one(&mut self, requirement: usize, room: usize) -> Sized<Vec<Part>> {
        let (context, body, analyse) = (&mut self.context, &self.bodies[requirement], self.depth == Depth::Analysis);
        let followed_clocks: Vec<_> =
            self.clock_owners.iter().map(|owner| owner.is_none_or(|own| own == requirement)).collect();
        let part = |automaton| Part {
            requirement,
            automaton: Automaton { followed_clocks: followed_clocks.clone(), ..automaton },
            is_formula: matches!(body, Body::Formula(_)),
            merges_obligations: false,
            class: None,
        };
        let mut single = part(match body {
            _ if room == 0 => return Err(TooLarge::Machines),
            Body::Match(regex) => automata::regex::matching(context, regex)?,
            Body::Never(regex) => automata::regex::avoiding(context, regex)?,
            Body::Automaton(states) => automata::explicit::translate(context, states)?,
            Body::Formula(demands) => {
                let pieces = formula::independent_parts(&context.formulas, demands);
                if pieces.len() > room {
                    return Err(TooLarge::Machines);
                }
                let translations =
                    pieces.iter().map(|piece| formula::translate(context, piece, pieces.len() == 1, analyse));
                let to_part = |formula::Translation { automaton, merges_obligations, class }| Part {
                    merges_obligations,
                    class,
                    ..part(automaton)
                };
                return translations.map(|translation| translation.map(to_part)).collect();
            }
        });
        if let (Body::Automaton(states), true) = (body, analyse) {
            self.warnings.extend(warnings::unreachable(context, states, &single.automaton)?);
        }
        if !matches!(body, Body::Never(_)) {
            verdicts::mark_hopeless(context, &mut single.automaton)?;
        }
        verdicts::mark_settled(context, &mut single.automaton)?;
        Ok(vec![single])
    }

    fn analyse(&mut self, parts: &[Part]) -> Sized<Analysis> {
        let context = &mut self.context;
        let prospects = parts.iter().map(|part| class::prospects(context, part)).collect::<Sized<Vec<_>>>()?;
        self.warnings.extend(warnings::on_requirements(context, parts, &prospects));
        let monitorable = class::is_monitorable(context, parts, &prospects);
        let prepared = enforce::prepare(context, &mut parts.to_vec())?;
        let ability =
            |mechanism| (mechanism, prepared.as_ref().map(|&()| ()).map_err(|why| self.explain(mechanism, why)));
        Ok(Analysis {
            safety: prospects.iter().all(|part| part.safety),
            cosafety: prospects.iter().all(|part| part.cosafety),
            monitorable,
            mechanisms: [Mechanism::Halt, Mechanism::Suppress].map(ability).into(),
        })
    }

    fn explain(&self, mechanism: Mechanism, obstacle: &enforce::Obstacle) -> Diagnostic {
        let message = format!("`{mechanism}` cannot enforce `{}`: {}", self.context.plan.name, obstacle.reason);
        Diagnostic {
            notes: obstacle.notes.clone(),
            ..Diagnostic::error(self.mechanism_span, message).help(obstacle.help)
        }
    }
}
