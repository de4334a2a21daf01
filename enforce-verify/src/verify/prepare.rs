//! Reads a file, and ties each check of a model to the properties that it names. Every mistake is found here.

use super::{Question, Task, Verification};
use crate::engine::Goal;
use crate::finite::System;
use crate::model::{Check, Claim, Ctl, Expr, Fairness, Model, Named};
use crate::observe::{Alphabet, Subject};
use crate::read_models;
use enforce_compiler::plan::Mechanism;
use enforce_compiler::runs::{self, Runs};
use enforce_compiler::{Diagnostic, Plan, Severity, Source, Span};

/// The models and the properties of one file.
pub struct Design {
    /// The models, in order.
    pub models: Vec<Model>,
    /// The properties, in order.
    pub properties: Vec<Runs>,
}

/// What to check, if not just what the model states.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The one property to check.
    pub property: Option<String>,
    /// Text that the title of each check must have.
    pub matching: Option<String>,
    /// More properties whose enforcers guard the model.
    pub guards: Vec<String>,
}

impl Design {
    /// Reads a `.enf` file.
    pub fn read(text: &str) -> Result<Design, Vec<Diagnostic>> {
        let (properties, mut errors) = runs::compile(Source::File(text));
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
        if errors.is_empty() { read_models(text).map(|models| Design { models, properties }) } else { Err(errors) }
    }

    fn property(&self, name: &Named) -> Result<&Runs, Diagnostic> {
        self.properties.iter().find(|runs| runs.plan().name == name.text).ok_or_else(|| {
            let known = self.properties.iter().map(|runs| runs.plan().name.as_str());
            let error = Diagnostic::error(name.span, format!("there is no property `{}`", name.text));
            error.suggest(&name.text, known, "declare it in this file")
        })
    }

    /// Gets the checks of one of its models ready.
    pub fn prepare(&self, model: &Model, selection: &Selection) -> Result<Verification<'_>, Vec<Diagnostic>> {
        let system = Ok(System::new(model));
        let mut verification =
            Verification { design: self, system, tasks: Vec::new(), filters: Vec::new(), warnings: Vec::new() };
        let more = selection.guards.iter().map(|guard| Named { text: guard.clone(), span: model.name.span });
        let mut guards = model.guards.clone();
        guards.extend(more.filter(|guard| model.guards.iter().all(|own| own.text != guard.text)));
        let mut errors: Vec<_> = guards.iter().filter_map(|guard| verification.add_guard(guard).err()).collect();
        if selection.property.is_none() {
            verification.add_deadlock(model);
        }
        for check in self.checks(model, &guards, selection.property.as_deref()) {
            errors.extend(verification.add_check(model, check).err());
        }
        if let Some(text) = &selection.matching {
            verification.tasks.retain(|task| super::title(&task.check).contains(text));
        }
        errors.dedup();
        verification.warnings.sort_by_key(|warning| warning.span);
        verification.warnings.dedup();
        if errors.is_empty() { Ok(verification) } else { Err(errors) }
    }

    /// A model with no `satisfies` line must satisfy every property that does not guard it.
    fn checks(&self, model: &Model, guards: &[Named], only: Option<&str>) -> Vec<Check> {
        let is_property = |check: &Check| matches!(check.claim, Claim::Property);
        let chosen =
            model.checks.iter().filter(|check| only.is_none_or(|only| is_property(check) && check.title.text == only));
        let mut checks: Vec<_> = chosen.cloned().collect();
        if !checks.iter().any(is_property) {
            let plans = self.properties.iter().map(Runs::plan).filter(|plan| match only {
                Some(only) => plan.name == only,
                None => guards.iter().all(|guard| guard.text != plan.name),
            });
            checks.extend(plans.map(|plan| check(&plan.name, plan.span, Claim::Property)));
        }
        checks
    }
}

fn check(title: &str, span: Span, claim: Claim) -> Check {
    Check {
        title: Named { text: title.into(), span },
        doc: String::new(),
        claim,
        fairness: Vec::new(),
        should_fail: false,
    }
}

impl<'d> Verification<'d> {
    fn add_guard(&mut self, name: &Named) -> Result<(), Diagnostic> {
        let runs = self.design.property(name)?;
        let Some(mechanism) = runs.plan().mechanism else {
            let error =
                Diagnostic::error(name.span, format!("`{}` only reports, so it cannot guard a model", name.text));
            return Err(error.help("give it a line such as `enforce suppress;`"));
        };
        let alphabet = self.bind(runs.plan(), name.span)?;
        if mechanism.corrects() && mechanism != Mechanism::Delay {
            self.filters.push(runs);
        } else if let (Ok(system), Some(alphabet)) = (&mut self.system, alphabet)
            && let Err(stop) = system.guard(&Subject::new(runs), &alphabet)
        {
            self.system = Err(stop);
        }
        Ok(())
    }

    fn add_deadlock(&mut self, model: &Model) {
        let could_move = self.system.as_ref().ok().and_then(|system| system.could_move.clone());
        let unfinished = !model.has_ended();
        let own = Expr::all([unfinished].into_iter().chain(could_move.clone().map(|could| !could)));
        let kinds = [("no deadlock", Some(own).filter(|_| !model.allows_deadlock)), ("no new deadlock", could_move)];
        for (title, condition) in kinds.into_iter().filter_map(|(title, condition)| Some((title, condition?))) {
            let question = Question::Never(Goal { condition, is_stuck: true });
            self.tasks.push(Task { check: check(title, model.name.span, Claim::Property), question });
        }
    }

    fn add_check(&mut self, model: &Model, mut check: Check) -> Result<(), Diagnostic> {
        let span = check.title.span;
        let question = match check.claim.clone() {
            Claim::Invariant(holds) if Fairness::can_strand(&[&model.fairness[..], &check.fairness].concat()) => {
                Question::Branching(!Ctl::Until(Box::new([Ctl::State(Expr::TRUE), Ctl::State(!holds)])))
            }
            Claim::Invariant(holds) => Question::Never(Goal { condition: !holds, is_stuck: false }),
            Claim::Ctl(formula) => Question::Branching(formula),
            Claim::Property => {
                let runs = self.design.property(&check.title)?;
                self.bind(runs.plan(), span)?;
                if check.doc.is_empty() {
                    check.doc = runs.plan().doc.clone();
                }
                Question::Property(runs)
            }
            Claim::Formula(formula) => {
                let (mut compiled, errors) = runs::compile(Source::Ltl(&formula.text));
                if let Some(error) = errors.into_iter().find(|error| error.severity == Severity::Error) {
                    return Err(Diagnostic { span, ..error });
                }
                self.needs_time(compiled[0].plan(), span)?;
                Question::Formula(compiled.remove(0).into(), formula.text, formula.atoms)
            }
        };
        self.tasks.push(Task { check, question });
        Ok(())
    }

    fn needs_time(&self, plan: &Plan, span: Span) -> Result<(), Diagnostic> {
        if !plan.is_timed() || !self.system.as_ref().is_ok_and(|system| system.model.time_unit() == 0) {
            return Ok(());
        }
        if self.system.as_ref().is_ok_and(|system| system.model.has_clocks()) {
            let error = Diagnostic::error(span, "a property cannot read the time of a model that has clocks");
            return Err(error.help("add a clock to the model, and bound it in an `invariant`"));
        }
        let error = Diagnostic::error(span, "this is about time, but no step of the model takes any");
        Err(error.help("give an edge a duration: `tick takes 1s;`"))
    }

    /// Checks that the model has all that a property reads.
    fn bind(&mut self, plan: &Plan, span: Span) -> Result<Option<Alphabet>, Diagnostic> {
        self.needs_time(plan, span)?;
        let Ok(system) = &self.system else { return Ok(None) };
        let labels = || system.model.transitions.iter().map(|transition| transition.event.as_str());
        let is_inserted = |name: &str| {
            let inserters = self.filters.iter().map(|guard| guard.plan()).chain([plan]);
            let mut inserters = inserters.filter(|plan| plan.mechanism == Some(Mechanism::Insert));
            inserters.any(|plan| plan.listed.iter().any(|&event| plan.events[event].name == name))
        };
        let absent = plan.events.iter().filter(|event| plan.has_events() && !labels().any(|label| label == event.name));
        let absent: Vec<_> = absent.filter(|event| !is_inserted(&event.name)).collect();
        for event in &absent {
            let message = format!("no step of `{}` is a `{}`", system.model.name.text, event.name);
            let help = "an event is the label of an edge, or the name of a `sync` line";
            let error = Diagnostic::error(event.span, message).suggest(&event.name, labels(), help);
            if absent.len() == plan.events.len() {
                return Err(error.note(format!("the model has none of the events of `{}`", plan.name)));
            }
            self.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
        }
        Alphabet::new(system, &[plan], &[]).map(Some)
    }
}
