//! What must be true of a file's contracts, as questions for the solver. The scheme is that of JML2B.

use super::call::Call;
use super::clause::{Doubt, Fact, Name, Scope};
use super::smt::{self, Term, Variable};
use super::solver::{CHECK, ELIMINATE};
use super::source::{Block, Source};
use super::types::Unknowns;
use super::value::Value;
use enforce_compiler::Span;
use enforce_rust::contract::syntax::Claim;

/// The obligations about one type or function, which share their variables.
pub struct Subject {
    pub name: String,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    /// What a counterexample shows, at entry and at the exit.
    pub shown: [Vec<(String, Value)>; 2],
    pub obligations: Vec<Obligation>,
}

pub struct Obligation {
    pub claim: String,
    /// What it says when it fails.
    pub denial: String,
    pub help: Option<&'static str>,
    pub question: Question,
    /// It also holds if any values meet this.
    pub unless: Option<Term>,
    /// Whether a counterexample shows the exit, even if the clause that it marks reads none of that.
    pub is_about_exit: bool,
}

pub enum Question {
    /// Some values pass all of these.
    Possible(Vec<Fact>),
    /// No values that pass the first lead to one of the breaches.
    Never(Fact, Vec<Breach>),
    /// For all inputs that pass `given`, some outputs meet all `promises`, or else the `escape`.
    Feasible { given: Fact, promises: Vec<Fact>, escape: Fact },
}

pub struct Breach {
    /// When it happens, and what to mark.
    pub fact: Fact,
    /// What the clause does, if that is to panic.
    pub fault: Option<&'static str>,
}

impl Breach {
    /// That the check of `fact` does not succeed.
    fn of(fact: &Fact) -> Breach {
        Breach { fact: Fact { holds: smt::not(&fact.passes()), faults: Vec::new(), ..fact.clone() }, fault: None }
    }
}

const PRECONDITION_HELP: &str =
    "an impl may only weaken its trait's precondition; `case(requires(…))` states further calls that it admits";
const FRAME_HELP: &str =
    "bodies are not read, so what `ensures` does not fix and `assignable` does not protect may take any value";

pub fn subjects(source: &Source) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for block in &source.blocks {
        subjects.push(of_type(source, block));
        for function in block.functions.iter().filter(|function| block.binds(function)) {
            let mut call = Call::new(source, block, function);
            call.bind_to_type(source);
            subjects.push(of_call(&call));
        }
    }
    subjects.retain(|subject| !subject.obligations.is_empty());
    subjects
}

fn of_type(source: &Source, block: &Block) -> Subject {
    let mut unknowns = Unknowns::new(source, block, &syn::Generics::default());
    let mut entry = unknowns.add_constants();
    let this = unknowns.value(&syn::parse_quote!(Self), "in:self");
    let mut scope = Scope::new(source, block);
    scope.names.push(Name { name: "self".into(), value: this.clone(), old: None });
    let has_invariant = block.clauses.iter().any(|one| matches!(one.claim, Claim::Invariant(_)));
    let earlier = source.blocks_of_type(block).take_while(|one| has_invariant && !std::ptr::eq(*one, block));
    let clauses = earlier.chain(source.parent(block)).chain([block]).flat_map(|one| &one.clauses);
    let facts: Vec<_> = clauses
        .filter_map(|one| if let Claim::Invariant(condition) = &one.claim { Some(scope.fact(condition)) } else { None })
        .collect();
    entry.push(("self".into(), this));
    let (name, shown) = (block.name.clone(), [entry, Vec::new()]);
    let mut subject = Subject { name, inputs: unknowns.variables, outputs: Vec::new(), shown, obligations: Vec::new() };
    if !facts.is_empty() {
        subject.add("the invariant can hold", "the invariant can never hold", Question::Possible(facts.clone()));
        subject.add_faults("the invariant", nothing(), faults_in_turn(&nothing(), &facts, &[]));
    }
    subject
}

fn of_call(call: &Call<'_>) -> Subject {
    let entry = call.parameters.iter().map(|one| (one.name.clone(), one.entry.clone()));
    let exit = call.parameters.iter().filter_map(|one| Some((one.name.clone(), one.exit.clone()?)));
    let result = matches!(call.function.signature.output, syn::ReturnType::Type(..))
        .then(|| ("ret".into(), call.result.clone()));
    let mut subject = Subject {
        name: call.block.title(call.function),
        inputs: call.inputs.clone(),
        outputs: call.outputs.clone(),
        shown: [call.constants.iter().cloned().chain(entry).collect(), exit.chain(result).collect()],
        obligations: Vec::new(),
    };
    subject.add_activation(call);
    subject.add_definedness(call);
    subject.add_feasibility(call);
    if call.block.inherits && !call.block.is_trait {
        subject.add_refinement(call);
    }

    let entered = call.entered();
    let promised = Fact::all(entered.span, call.promises().chain([&entered]));
    let (claim, denial) = match call.receiver() {
        None if !call.made.is_empty() => {
            ("the contract establishes the invariant", "the contract does not establish the invariant")
        }
        _ => ("the contract preserves the invariant", "the contract does not preserve the invariant"),
    };
    let constraint = ("the contract keeps the constraint", "the contract does not keep the constraint");
    for ((claim, denial), goals) in [((claim, denial), &call.invariants), (constraint, &call.constraints)] {
        if !goals.is_empty() {
            // The clearest counterexample breaks nothing else.
            let breaches = goals.iter().flat_map(|goal| {
                let others = call.invariants.iter().filter(|other| !std::ptr::eq(*other, goal)).map(Fact::passes);
                let (mut alone, broken) = (Breach::of(goal), Breach::of(goal));
                alone.fact.holds = smt::all(others.chain([alone.fact.holds.clone()]));
                [alone, broken]
            });
            let obligation = subject.add(claim, denial, Question::Never(promised.clone(), breaches.collect()));
            (obligation.help, obligation.is_about_exit) = (Some(FRAME_HELP), true);
        }
    }
    subject
}

impl Subject {
    fn add(&mut self, claim: &str, denial: &str, question: Question) -> &mut Obligation {
        let (claim, denial) = (claim.into(), denial.into());
        self.obligations.push(Obligation { claim, denial, help: None, question, unless: None, is_about_exit: false });
        self.obligations.last_mut().expect("one was added")
    }

    fn add_faults(&mut self, what: &str, given: Fact, breaches: Vec<Breach>) {
        if !breaches.is_empty() {
            self.add(
                &format!("{what} cannot overflow or panic"),
                &format!("{what} can"),
                Question::Never(given, breaches),
            );
        }
    }

    fn add_activation(&mut self, call: &Call<'_>) {
        let Some(own) = call.layers.last() else { return };
        let common = [&call.assumed[..], &own.behaviours[0].requires].concat();
        if !own.behaviours[0].requires.is_empty() {
            self.add(
                "the precondition can be met",
                "the precondition can never be met",
                Question::Possible(common.clone()),
            );
        }
        for (number, case) in own.behaviours.iter().enumerate().skip(1) {
            let question = Question::Possible([&common[..], &case.requires].concat());
            self.add(&format!("case {number} can apply"), &format!("case {number} can never apply"), question);
        }
    }

    /// A precondition may rely on what is checked before it. A postcondition may also rely on what is checked after
    /// it, since a body that breaks that is reported either way.
    fn add_definedness(&mut self, call: &Call<'_>) {
        let (assumed, mut before) = (Fact::all(call.admitted.span, &call.assumed), Vec::new());
        for layer in &call.layers {
            let common = &layer.behaviours[0].requires;
            before.extend(faults_in_turn(&nothing(), common, &[]));
            for case in &layer.behaviours[1..] {
                before.extend(faults_in_turn(&Fact::all(case.span, common), &case.requires, &[]));
            }
        }
        self.add_faults("the precondition", assumed, before);
        if call.function.clauses.iter().any(|clause| matches!(clause.claim, Claim::Invariant(_))) {
            self.add_faults("the invariant", nothing(), faults_in_turn(&nothing(), &call.assumed, &[]));
        }

        let promises: Vec<_> = call.promises().cloned().collect();
        let on_panic: Vec<_> = call.behaviours().flat_map(|one| one.on_panic.iter().cloned()).collect();
        let after = [
            faults_in_turn(&nothing(), &promises, &[&promises, &call.invariants]),
            faults_in_turn(&nothing(), &on_panic, &[&on_panic]),
        ];
        self.add_faults("the postcondition", call.entered(), after.into_iter().flatten().collect());
    }

    fn add_feasibility(&mut self, call: &Call<'_>) {
        let Some(own) = call.layers.last() else { return };
        let (claim, denial) = match own.behaviours.len() {
            1 => ("the postcondition can be met", "the postcondition cannot be met"),
            _ => ("the cases can be met together", "the cases cannot be met together"),
        };
        self.add_feasible(call, claim, denial, own.promises().cloned().collect());
    }

    fn add_feasible(&mut self, call: &Call<'_>, claim: &str, denial: &str, promises: Vec<Fact>) {
        if !promises.is_empty() && !matches!(&call.result, Value::Opaque(ty) if ty == "!") {
            self.add(claim, denial, Question::Feasible { given: call.entered(), promises, escape: call.panicked() });
        }
    }

    /// The woven checks hold an impl to its trait's contract whatever its own says. So one that demands more or
    /// promises less breaks no caller, but tells the author of its body something that is not so.
    fn add_refinement(&mut self, call: &Call<'_>) {
        let (inherited, own) = (&call.layers[0], &call.layers[call.layers.len() - 1]);
        let mut given = Fact::all(call.admitted.span, call.assumed.iter().chain([&inherited.admits]));
        given.doubt = given.doubt.or(call.admitted.doubt.clone());
        let span = own.behaviours.iter().flat_map(|one| &one.requires).next().map_or(given.span, |first| first.span);
        let admitted = Fact::new(span, call.admitted.holds.clone());
        let refusals = own.behaviours[0].requires.iter().chain([&admitted]).map(Breach::of).collect();
        let (claim, denial) =
            ("the impl admits every call that its trait does", "the impl refuses a call that its trait admits");
        self.add(claim, denial, Question::Never(given, refusals)).help = Some(PRECONDITION_HELP);
        if inherited.promises().next().is_none() {
            return;
        }
        let (claim, denial) =
            ("the impl's contract agrees with its trait's", "the impl's contract contradicts its trait's");
        self.add_feasible(call, claim, denial, call.promises().chain(&call.invariants).cloned().collect());

        let [theirs, ours] =
            [inherited, own].map(|layer| Vec::from_iter(layer.behaviours.iter().flat_map(|one| &one.bare)));
        if ours.iter().any(|one| !theirs.contains(one)) {
            let entered = call.entered();
            let [kept, met] = [inherited, own].map(|layer| Fact::all(span, layer.promises().chain([&entered])));
            let adds_more = smt::all([kept.passes(), smt::not(&met.passes())]);
            let question = Question::Never(met, inherited.promises().map(Breach::of).collect());
            let denial = "the impl's postcondition is weaker than its trait's";
            let obligation = self.add("the impl's postcondition is not weaker than its trait's", denial, question);
            (obligation.unless, obligation.is_about_exit) = (Some(adds_more), true);
        }
    }

    /// The obligations as an SMT-LIB script.
    pub fn script(&self) -> String {
        let mut script = format!("(push)\n{}", smt::declare(self.inputs.iter().chain(&self.outputs)));
        for Obligation { claim, question, unless, .. } in &self.obligations {
            let (mut formula, mut command) = question.formula(&self.outputs);
            if let Some(excuse) = unless {
                let lacks_excuse = smt::for_none(&[&self.inputs[..], &self.outputs].concat(), excuse);
                (formula, command) = (smt::all([formula, lacks_excuse]), ELIMINATE);
            }
            let meaning = match (question.doubt(), question) {
                (Some(_), _) => "undecided, as a clause is left out",
                (_, Question::Possible(_)) => "proved if sat",
                _ => "proved if unsat",
            };
            let title = format!("{}: {claim}: {meaning}", self.name).replace(['"', '\\'], "'");
            script += &format!("(echo \"{title}\")\n(push)\n{}{command}\n(pop)\n", smt::assert(&formula));
        }
        script + "(pop)\n\n"
    }
}

impl Question {
    /// What to assert, and the command that checks it.
    pub fn formula(&self, outputs: &[Variable]) -> (Term, &'static str) {
        match self {
            Question::Possible(facts) => (smt::all(facts.iter().map(Fact::passes)), CHECK),
            Question::Never(given, breaches) => {
                let sure = breaches.iter().filter(|one| one.fact.doubt.is_none());
                (smt::all([given.passes(), smt::any(sure.map(|one| &one.fact.holds))]), CHECK)
            }
            Question::Feasible { given, promises, escape } => {
                let met = smt::any([&smt::all(promises.iter().map(Fact::is_not_false)), &escape.holds]);
                let unmet = smt::for_none(outputs, &met);
                (smt::all([&given.passes(), &unmet]), if unmet.starts_with("(forall") { ELIMINATE } else { CHECK })
            }
        }
    }

    pub fn doubt(&self) -> Option<&Doubt> {
        let facts: Vec<_> = match self {
            Question::Possible(facts) => facts.iter().collect(),
            Question::Never(given, breaches) => breaches.iter().map(|one| &one.fact).chain([given]).collect(),
            Question::Feasible { given, promises, escape } => promises.iter().chain([given, escape]).collect(),
        };
        facts.into_iter().find_map(|fact| fact.doubt.as_ref())
    }
}

fn nothing() -> Fact {
    Fact::new(Span::default(), smt::truth(true))
}

/// The faults of clauses that are checked in turn, once `start` has passed, where none of `others` is false.
fn faults_in_turn(start: &Fact, facts: &[Fact], others: &[&[Fact]]) -> Vec<Breach> {
    let mut breaches = Vec::new();
    let unrefuted = |fact: &Fact| Fact { holds: fact.is_not_false(), faults: Vec::new(), ..fact.clone() };
    let others: Vec<_> = others.iter().copied().flatten().map(unrefuted).collect();
    for (place, fact) in facts.iter().enumerate() {
        breaches.extend(fact.doubt.is_some().then(|| Breach { fact: fact.clone(), fault: None }));
        for fault in &fact.faults {
            let happens = Fact::new(fault.span, fault.when.clone());
            let context = facts[..place].iter().chain(&others).filter(|_| !fault.is_at_entry);
            breaches.push(Breach {
                fact: Fact::all(fault.span, context.chain([start, &happens])),
                fault: Some(fault.what),
            });
        }
    }
    breaches
}
