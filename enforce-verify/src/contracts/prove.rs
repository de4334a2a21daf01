//! Puts each obligation to the solver, and turns a failure into values and the clauses to mark.

use super::Error;
use super::clause::{Doubt, Fact};
use super::obligations::{Obligation, Question, Subject};
use super::smt::{self, Term};
use super::solver::{Answer, CHECK, Model, Solver};
use enforce_compiler::{Diagnostic, Span};

/// One obligation, and what became of it.
pub struct Proof {
    /// The type or function: `Purse::credit`.
    pub subject: String,
    /// What should be true of it.
    pub claim: String,
    /// Whether it is.
    pub status: Status,
}

/// What became of an obligation.
pub enum Status {
    /// It holds for all values.
    Proved,
    /// It does not, as the diagnostic shows.
    Failed(Diagnostic, Box<Values>),
    /// A clause is outside the fragment, or the solver gave up.
    Undecided(Diagnostic),
}

/// A counterexample: names with their values, as Rust writes them.
#[derive(Default)]
pub struct Values {
    /// At entry.
    pub entry: Vec<(String, String)>,
    /// At the exit, if it matters.
    pub exit: Vec<(String, String)>,
}

pub fn prove(subject: &Subject, solver: &mut Solver) -> Result<Vec<Proof>, Error> {
    let variables = || subject.inputs.iter().chain(&subject.outputs);
    let wanted: Vec<_> = variables().map(|one| one.name.clone()).collect();
    solver.within(&smt::declare(variables()), |solver| {
        let mut prover = Prover { subject, solver, wanted: &wanted };
        let prove = |one: &Obligation| {
            Ok(Proof { subject: subject.name.clone(), claim: one.claim.clone(), status: prover.decide(one)? })
        };
        subject.obligations.iter().map(prove).collect()
    })
}

struct Prover<'a> {
    subject: &'a Subject,
    solver: &'a mut Solver,
    wanted: &'a [Term],
}

impl Prover<'_> {
    fn decide(&mut self, obligation: &Obligation) -> Result<Status, Error> {
        let question = &obligation.question;
        let undecided = |Doubt { span, why }: &Doubt| Status::Undecided(Diagnostic::warning(*span, why));
        let span = match question {
            // Without all that is given, a counterexample may be none.
            Question::Never(Fact { doubt: Some(doubt), .. }, _)
            | Question::Feasible { given: Fact { doubt: Some(doubt), .. }, .. } => return Ok(undecided(doubt)),
            Question::Possible(facts) | Question::Feasible { promises: facts, .. } => facts.last().map(|one| one.span),
            Question::Never(_, breaches) => breaches.first().map(|one| one.fact.span),
        };
        match obligation.unless.as_ref().map(|excuse| self.solver.find(excuse, &[])).transpose()? {
            Some(Answer::Yes(_)) => return Ok(question.doubt().map_or(Status::Proved, undecided)),
            Some(Answer::Unknown) => return Ok(gave_up(span)),
            _ => {}
        }
        let (formula, command) = question.formula(&self.subject.outputs);
        let answer = self.solver.within(&smt::assert(&formula), |solver| {
            solver.check(command, if matches!(question, Question::Possible(_)) { &[] } else { self.wanted })
        })?;
        let failure = match (question, answer) {
            (Question::Possible(_), Answer::Yes(_)) | (Question::Never(..) | Question::Feasible { .. }, Answer::No) => {
                return Ok(question.doubt().map_or(Status::Proved, undecided));
            }
            (_, Answer::Unknown) => None,
            (Question::Possible(facts), _) => {
                let core = self.core("true", facts, Fact::passes)?;
                // No values meet them all, so show some that come as far as any can.
                let earlier =
                    facts.iter().take_while(|fact| core.last().is_some_and(|last| !std::ptr::eq(*fact, *last)));
                let others = smt::all(earlier.map(Fact::passes));
                let Some(model) = self.example(&others, CHECK)? else { return Ok(gave_up(span)) };
                Some(self.failure(&obligation.denial, &core, &model, false))
            }
            (Question::Never(given, breaches), Answer::Yes(_)) => {
                let mut found = None;
                for breach in breaches.iter().filter(|one| one.fact.doubt.is_none()) {
                    let Some(model) = self.example(&smt::all([&given.passes(), &breach.fact.holds]), CHECK)? else {
                        continue;
                    };
                    let denial = [obligation.denial.as_str()].into_iter().chain(breach.fault).collect::<Vec<_>>();
                    let shows_exit = obligation.is_about_exit || breach.fact.holds.contains("|out");
                    found = Some(self.failure(&denial.join(" "), &[&breach.fact], &model, shows_exit));
                    break;
                }
                found
            }
            (Question::Feasible { promises, .. }, Answer::Yes(model)) => {
                let model = self.example(&formula, command)?.unwrap_or(model);
                // Asking again without quantifiers confirms the answer, and finds the clauses that clash.
                let pinned = smt::all(self.subject.inputs.iter().map(|one| model.pin(&one.name)));
                let core = self.core(&pinned, promises, Fact::is_not_false)?;
                let met = smt::all(core.iter().map(|fact| fact.is_not_false()).chain([pinned]));
                self.solver.is_impossible(&met)?.then(|| self.failure(&obligation.denial, &core, &model, false))
            }
        };
        Ok(failure.map_or(gave_up(span), |(diagnostic, values)| {
            Status::Failed(Diagnostic { help: obligation.help.map(Into::into), ..diagnostic }, Box::new(values))
        }))
    }

    /// Values for which `term` holds: small ones if there are any, or else short collections.
    fn example(&mut self, term: &str, command: &str) -> Result<Option<Model>, Error> {
        let small = |ending: &str| {
            let numbers = self.subject.inputs.iter().chain(&self.subject.outputs).filter(|one| one.bounds.is_some());
            let numbers = numbers.filter(|one| one.name.ends_with(ending));
            smt::all([term.into()].into_iter().chain(numbers.map(|one| smt::between("(- 100)", &one.name, "100"))))
        };
        for term in [&small(""), &small("#len|"), term] {
            if let Answer::Yes(model) =
                self.solver.within(&smt::assert(term), |solver| solver.check(command, self.wanted))?
            {
                return Ok(Some(model));
            }
        }
        Ok(None)
    }

    /// Some of the facts that cannot all be `met` when `given` holds, of which none can be left out.
    fn core<'f>(&mut self, given: &str, facts: &'f [Fact], met: fn(&Fact) -> Term) -> Result<Vec<&'f Fact>, Error> {
        let mut core: Vec<_> = facts.iter().collect();
        for place in (0..core.len()).rev() {
            let fact = core.remove(place);
            if !self.solver.is_impossible(&smt::all(core.iter().map(|one| met(one)).chain([given.into()])))? {
                core.insert(place, fact);
            }
        }
        Ok(core)
    }

    fn failure(&self, denial: &str, marked: &[&Fact], model: &Model, shows_exit: bool) -> (Diagnostic, Values) {
        let span = marked.last().map_or(Span::default(), |fact| fact.span);
        let mut diagnostic = Diagnostic::error(span, format!("`{}`: {denial}", self.subject.name));
        diagnostic.related =
            marked.iter().rev().skip(1).map(|fact| (fact.span, "it clashes with this".into())).collect();
        let [entry, exit] = self
            .subject
            .shown
            .each_ref()
            .map(|all| all.iter().map(|(name, value)| (name.clone(), value.show(model))).collect::<Vec<_>>());
        let values = Values { entry, exit: if shows_exit { exit } else { Vec::new() } };
        for (when, list) in [("at entry", &values.entry), ("at the exit", &values.exit)] {
            let list: Vec<_> = list.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            diagnostic.notes.extend((!list.is_empty()).then(|| format!("{when}: {}", list.join(", "))));
        }
        (diagnostic, values)
    }
}

fn gave_up(span: Option<Span>) -> Status {
    Status::Undecided(Diagnostic::warning(span.unwrap_or_default(), "z3 found no answer within its limit"))
}
