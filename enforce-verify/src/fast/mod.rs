//! Reads FAST's `.fst` files: a counter automaton, and a strategy that names the regions `init` and `bad`.

mod formula;
mod tokens;

use crate::limits;
use crate::model::{Check, Claim, Domain, Expr, Model, Named, Process, Statement, Transition, Variable};
use enforce_compiler::plan::Comparison;
use enforce_compiler::{Diagnostic, Span};
use rustc_hash::FxHashMap;
use tokens::{Parsed, Tokens};

/// The variable that holds the automaton's state.
const STATE: usize = 0;

struct Reader<'t> {
    tokens: Tokens<'t>,
    model: Model,
    variables: FxHashMap<String, usize>,
    states: FxHashMap<String, i64>,
    /// The regions that the strategy has named, or why one has no formula.
    regions: FxHashMap<String, Parsed<Expr>>,
    depth: usize,
    /// The operands so far, with named regions written out.
    size: usize,
}

/// The model of a `.fst` file. If the file has a region `bad`, its one check is that no run comes there.
pub fn read_fast(text: &str) -> Result<Model, Diagnostic> {
    let mut reader = Reader::new(text, Model { assigns_at_once: true, allows_deadlock: true, ..Model::default() })?;
    reader.automaton()?;
    reader.strategy()?;
    Ok(reader.model)
}

/// A formula over the variables and states of such a model.
pub(crate) fn read_formula(text: &str, model: &Model) -> Result<Expr, Diagnostic> {
    let mut reader = Reader::new(text, Model::default())?;
    reader.variables = model.variables.iter().map(|one| one.name.clone()).zip(0..).skip(1).collect();
    if let Domain::Names(states) = &model.variables[STATE].domain {
        reader.states = states.iter().cloned().zip(0..).collect();
    }
    let formula = reader.condition()?;
    reader.tokens.expect("").map(|_| formula)
}

impl<'t> Reader<'t> {
    fn new(text: &'t str, model: Model) -> Parsed<Self> {
        let (variables, states, regions) = Default::default();
        Ok(Reader { tokens: Tokens::new(text)?, model, variables, states, regions, depth: 0, size: 0 })
    }

    fn automaton(&mut self) -> Parsed<()> {
        self.tokens.expect("model")?;
        self.model.name = self.tokens.name("the model's name")?;
        self.add_variable("state".into(), self.model.name.span)?;
        self.tokens.expect("{")?;
        let mut states = Vec::new();
        while !self.tokens.eat("}") {
            if self.tokens.eat("var") || self.tokens.eat("parameters") {
                for name in self.names("a variable's name")? {
                    let number = self.add_variable(name.text.clone(), name.span)?;
                    once(name.text == "state" || self.variables.insert(name.text.clone(), number).is_some(), &name)?;
                }
            } else if self.tokens.eat("states") {
                for name in self.names("a state's name")? {
                    once(self.states.insert(name.text.clone(), states.len() as i64).is_some(), &name)?;
                    states.push(name.text);
                }
            } else if self.tokens.eat("transition") {
                self.transition()?;
            } else {
                return Err(self.tokens.expected("`var`, `states`, `transition` or `}`"));
            }
        }
        if states.is_empty() {
            return Err(Diagnostic::error(self.model.name.span, "this model has no state").help("add `states q;`"));
        }
        self.tokens.eat(";");
        self.model.variables[STATE].domain = Domain::Names(states.into());
        self.model.processes.push(Process { name: self.model.name.text.clone(), state: STATE, accepting: Vec::new() });
        Ok(())
    }

    fn add_variable(&mut self, name: String, span: Span) -> Parsed<usize> {
        if self.model.variables.len() == limits::VARIABLES {
            return Err(Diagnostic::error(span, format!("the model has more than {} variables", limits::VARIABLES)));
        }
        self.model.variables.push(Variable { name, domain: Domain::Integer, initial: None, process: None });
        Ok(self.model.variables.len() - 1)
    }

    fn names(&mut self, what: &str) -> Parsed<Vec<Named>> {
        let mut names = Vec::new();
        while !self.tokens.eat(";") {
            if !names.is_empty() {
                self.tokens.expect(",")?;
            }
            names.push(self.tokens.name(what)?);
        }
        Ok(names)
    }

    fn transition(&mut self) -> Parsed<()> {
        let name = self.tokens.name("the transition's name")?;
        self.tokens.expect(":=")?;
        self.tokens.expect("{")?;
        let (mut from, mut to, mut guard, mut body) = (None, None, None, None);
        while !self.tokens.eat("}") {
            let field = self.tokens.name("`from`, `to`, `guard` or `action`")?;
            self.tokens.expect(":=")?;
            let is_repeated = match &field.text[..] {
                "from" => from.replace(self.state()?).is_some(),
                "to" => to.replace(self.state()?).is_some(),
                "guard" => guard.replace(if self.tokens.sees(";") { Expr::TRUE } else { self.condition()? }).is_some(),
                "action" => body.replace(self.actions()?).is_some(),
                _ => return Err(Diagnostic::error(field.span, "expected `from`, `to`, `guard` or `action`")),
            };
            once(is_repeated, &field)?;
            if !self.tokens.sees("}") {
                self.tokens.expect(";")?;
            }
        }
        self.tokens.eat(";");
        let (Some(from), Some(to)) = (from, to) else {
            return Err(Diagnostic::error(name.span, "a transition needs both `from` and `to`"));
        };
        let guard = Expr::all([Expr::Variable(STATE).is(from)].into_iter().chain(guard));
        let body = body.into_iter().flatten().chain([Statement::Assign(STATE, Expr::Constant(to))]).collect();
        let (event, span, actors, fields) = (name.text, name.span, Vec::new(), Vec::new());
        self.model.transitions.push(Transition { event, actors, fields, guard, body, duration: 0, span });
        Ok(())
    }

    fn actions(&mut self) -> Parsed<Vec<Statement>> {
        let (mut body, mut assigned) = (Vec::new(), rustc_hash::FxHashSet::default());
        while !self.tokens.sees(";") && !self.tokens.sees("}") {
            if !body.is_empty() && !self.tokens.eat("&&") {
                self.tokens.expect(",")?;
            }
            let name = self.tokens.name("a variable")?;
            let variable = self.variable(&name)?;
            once(!assigned.insert(variable), &name)?;
            self.tokens.expect("'")?;
            self.tokens.expect("=")?;
            let value = if self.tokens.eat("?") { Expr::Variable(self.input_for(&name)?) } else { self.number()? };
            body.push(Statement::Assign(variable, value));
        }
        Ok(body)
    }

    /// The input from which `x' = ?` takes its value.
    fn input_for(&mut self, variable: &Named) -> Parsed<usize> {
        let name = format!("{}'", variable.text);
        if !self.variables.contains_key(&name) {
            let input = self.add_variable(name.clone(), variable.span)?;
            self.model.inputs.push(input);
            self.variables.insert(name.clone(), input);
        }
        Ok(self.variables[&name])
    }

    /// Takes the regions that formulas define. The rest of a strategy tells FAST how to search, and is passed over.
    fn strategy(&mut self) -> Parsed<()> {
        let start = self.tokens.expect("strategy")?;
        self.tokens.name("the strategy's name")?;
        self.tokens.expect("{")?;
        while !self.tokens.eat("}") {
            if self.tokens.eat("Region") {
                let name = self.tokens.name("the region's name")?;
                self.tokens.expect(":=")?;
                let (place, formula) = (self.tokens.at, self.condition());
                let formula = formula.and_then(|formula| self.tokens.expect(";").map(|_| formula));
                if let Err(error) = &formula {
                    if name.text == "init" || name.text == "bad" {
                        return Err(error.clone());
                    }
                    (self.tokens.at, self.depth) = (place, 0);
                    self.tokens.skip_statement()?;
                }
                self.regions.insert(name.text, formula);
            } else {
                self.tokens.skip_statement()?;
            }
        }
        self.tokens.eat(";");
        self.tokens.expect("")?;
        let missing = Diagnostic::error(start, "this strategy has no region `init`").help("add `Region init := {…};`");
        let initial = self.regions.remove("init").unwrap_or(Err(missing))?;
        for conjunct in initial.conjuncts() {
            if let Expr::Compare(Comparison::Equal, both) = conjunct
                && let [Expr::Variable(variable), Expr::Constant(value)] = **both
            {
                self.model.variables[variable].initial = Some(value);
            }
        }
        self.model.initially.push(initial);
        if let Some(bad) = self.regions.remove("bad").transpose()? {
            let title = Named { text: "bad is unreachable from init".into(), span: start };
            let (doc, fairness) = Default::default();
            self.model.checks.push(Check { title, doc, claim: Claim::Invariant(!bad), fairness, should_fail: false });
        }
        Ok(())
    }

    fn variable(&self, name: &Named) -> Parsed<usize> {
        self.variables.get(&name.text).copied().ok_or_else(|| unknown("variable", name, self.variables.keys()))
    }

    fn state(&mut self) -> Parsed<i64> {
        let name = self.tokens.name("a state")?;
        self.states.get(&name.text).copied().ok_or_else(|| unknown("state", &name, self.states.keys()))
    }
}

fn unknown<'n>(kind: &str, name: &Named, known: impl Iterator<Item = &'n String>) -> Diagnostic {
    let error = Diagnostic::error(name.span, format!("there is no {kind} `{}`", name.text));
    error.suggest(&name.text, known.map(String::as_str), "declare it before it is used")
}

fn once(is_repeated: bool, name: &Named) -> Parsed<()> {
    if is_repeated { Err(Diagnostic::error(name.span, format!("`{}` is given twice", name.text))) } else { Ok(()) }
}
