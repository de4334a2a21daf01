//! Prints a property as `.enf` text.
//! The property's `style` picks words or letters, and full or minimal parentheses, so the parser is tested too.

use std::fmt;

use fastrand::Rng;

use crate::model::*;

impl fmt::Display for Property {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rng = Rng::with_seed(self.style);
        let mut printer = Printer { property: self, minimal: rng.bool(), rng };
        let key = self.key.as_ref().map(|key| format!("({key}: u32)")).unwrap_or_default();
        writeln!(f, "property {}{key} {{", self.name)?;
        for event in &self.events {
            writeln!(f, "    {};", printer.event(event))?;
        }
        for signal in &self.signals {
            writeln!(f, "    signal {}: {};", signal.name, if signal.boolean { "bool" } else { "i64" })?;
        }
        for variable in &self.variables {
            writeln!(f, "    var {}: i64 = {};", variable.name, variable.initial)?;
        }
        if !self.clocks.is_empty() {
            writeln!(f, "    clock {};", self.clocks.join(", "))?;
        }
        for requirement in &self.requirements {
            match requirement {
                Requirement::Require(formula) => writeln!(f, "    require {};", printer.formula(formula, 0))?,
                Requirement::Match(regex) => writeln!(f, "    match {};", printer.regex(regex, 0))?,
                Requirement::Never(regex) => writeln!(f, "    never {};", printer.regex(regex, 0))?,
                Requirement::Automaton(automaton) => printer.automaton(automaton, f)?,
            }
        }
        match self.mechanism {
            Some(Mechanism::Halt) => writeln!(f, "    enforce halt;")?,
            Some(Mechanism::Suppress) => writeln!(f, "    enforce suppress;")?,
            Some(Mechanism::Delay) => writeln!(f, "    enforce delay;")?,
            Some(Mechanism::Transaction) => writeln!(f, "    enforce transaction;")?,
            Some(Mechanism::Insert) => writeln!(f, "    enforce insert {};", self.list(|it| &self.events[it].name))?,
            Some(Mechanism::Shield) => writeln!(f, "    enforce shield {};", self.list(|it| &self.signals[it].name))?,
            None => {}
        }
        if let Some(capacity) = self.capacity {
            writeln!(f, "    capacity {capacity};")?;
        }
        writeln!(f, "}}")
    }
}

impl Property {
    fn list<'a>(&self, name: impl Fn(usize) -> &'a str) -> String {
        self.listed.iter().copied().map(name).collect::<Vec<_>>().join(", ")
    }
}

/// How tightly an operator binds. 0 is a place that needs no parentheses in any style.
type Level = u8;

/// The level of what never needs parentheses.
const ATOM: Level = 9;

struct Printer<'a> {
    property: &'a Property,
    minimal: bool,
    rng: Rng,
}

impl Printer<'_> {
    fn event(&self, event: &Event) -> String {
        let key = self.property.key.iter().filter(|_| event.keyed).cloned();
        let fields = event.fields.iter().map(|&field| format!("{}: i64", self.property.fields[field]));
        let parameters = key.chain(fields).collect::<Vec<_>>().join(", ");
        format!(
            "{}{}event {}{}",
            if event.controllable { "" } else { "uncontrollable " },
            if event.creation { "creation " } else { "" },
            event.name,
            if parameters.is_empty() { parameters } else { format!("({parameters})") },
        )
    }

    fn automaton(&mut self, automaton: &Automaton, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "    automaton {{")?;
        for (index, state) in automaton.states.iter().enumerate() {
            writeln!(f, "        {}state Q{index} {{", if state.accepting { "accepting " } else { "" })?;
            for edge in &state.edges {
                writeln!(f, "            {}", self.edge(edge))?;
            }
            writeln!(f, "        }}")?;
        }
        writeln!(f, "    }}")
    }

    fn edge(&mut self, edge: &Edge) -> String {
        let events: Vec<_> = edge.events.iter().map(|&event| self.property.events[event].name.as_str()).collect();
        let mut text = events.join(", ");
        if let Some(guard) = &edge.guard {
            // A bare `->` or `<->` in a guard would read as the edge's own arrow.
            text += &format!(" if {}", self.formula(guard, 3));
        }
        if let Some(target) = edge.target {
            text += &format!(" -> Q{target}");
        }
        let actions: Vec<_> = edge.actions.iter().map(|action| self.action(action)).collect();
        if actions.is_empty() { text + ";" } else { format!("{text} {{ {} }}", actions.join(" ")) }
    }

    fn action(&self, action: &Action) -> String {
        match action {
            Action::Reset(clocks) => {
                let names: Vec<_> = clocks.iter().map(|&clock| self.property.clocks[clock].as_str()).collect();
                format!("reset {};", names.join(", "))
            }
            Action::Assign(variable, assignment, term) => {
                let operator = match assignment {
                    Assignment::Set => "=",
                    Assignment::Add => "+=",
                    Assignment::Subtract => "-=",
                };
                format!("{} {operator} {};", self.property.variables[*variable].name, self.term(term, 0))
            }
        }
    }

    fn formula(&mut self, formula: &Formula, needed: Level) -> String {
        let (level, text) = match formula {
            Formula::Constant(value) => (ATOM, value.to_string()),
            Formula::Event(event) => (ATOM, self.property.events[*event].name.clone()),
            Formula::Signal(signal) => (ATOM, self.property.signals[*signal].name.clone()),
            Formula::Compare(left, relation, right) => {
                (7, format!("{} {} {}", self.term(left, 1), symbol(*relation), self.term(right, 1)))
            }
            Formula::Clock(clock, relation, limit) => {
                (7, format!("{} {} {limit}ns", self.property.clocks[*clock], symbol(*relation)))
            }
            Formula::Count(range, operand, relation, limit) => {
                (7, format!("count{}({}) {} {limit}", ages(*range), self.formula(operand, 0), symbol(*relation)))
            }
            Formula::Not(operand) => (6, format!("!{}", self.formula(operand, 6))),
            Formula::Unary(operator, range, operand) => {
                let name = self.spell(match operator {
                    Unary::Next => ["next", "X"],
                    Unary::WeakNext => ["weak_next", "weak_next"],
                    Unary::Always => ["always", "G"],
                    Unary::Eventually => ["eventually", "F"],
                    Unary::Previously => ["previously", "Y"],
                    Unary::Once => ["once", "O"],
                    Unary::Historically => ["historically", "H"],
                });
                (6, format!("{name}{} {}", ages(*range), self.formula(operand, 6)))
            }
            Formula::Binary(operator, range, left, right) => {
                let name = self.spell(match operator {
                    Binary::Until => ["until", "U"],
                    Binary::Unless => ["unless", "W"],
                    Binary::Release => ["release", "R"],
                    Binary::Since => ["since", "S"],
                });
                (5, format!("{} {name}{} {}", self.formula(left, 6), ages(*range), self.formula(right, 5)))
            }
            Formula::Logic(connective, left, right) => {
                let (level, on_left, name, on_right) = match connective {
                    Connective::And => (4, 4, "&&", 5),
                    Connective::Or => (3, 3, "||", 4),
                    Connective::Implies => (2, 3, "->", 2),
                    Connective::Iff => (1, 2, "<->", 2),
                };
                (level, format!("{} {name} {}", self.formula(left, on_left), self.formula(right, on_right)))
            }
        };
        self.group(text, level, needed)
    }

    fn term(&self, term: &Term, needed: Level) -> String {
        let (level, text) = match term {
            Term::Constant(value) => (ATOM, value.to_string()),
            Term::Field(field) => (ATOM, self.property.fields[*field].clone()),
            Term::Signal(signal) => (ATOM, self.property.signals[*signal].name.clone()),
            Term::Variable(variable) => (ATOM, self.property.variables[*variable].name.clone()),
            Term::Sum(left, right) => (1, format!("{} + {}", self.term(left, 1), self.term(right, 2))),
            Term::Difference(left, right) => (1, format!("{} - {}", self.term(left, 1), self.term(right, 2))),
            Term::Product(left, right) => (2, format!("{} * {}", self.term(left, 2), self.term(right, 3))),
        };
        self.group(text, level, needed)
    }

    fn regex(&mut self, regex: &Regex, needed: Level) -> String {
        let (level, text) = match regex {
            Regex::Any => (ATOM, "_".into()),
            Regex::Event(event) => (ATOM, self.property.events[*event].name.clone()),
            Regex::Except(event) => (ATOM, format!("!{}", self.property.events[*event].name)),
            Regex::Condition(condition) => (ATOM, format!("[{}]", self.formula(condition, 0))),
            Regex::Complement(inner) => (5, format!("~{}", self.regex(inner, 5))),
            Regex::Star(inner) => (4, format!("{}*", self.regex(inner, 5))),
            Regex::Plus(inner) => (4, format!("{}+", self.regex(inner, 5))),
            Regex::Optional(inner) => (4, format!("{}?", self.regex(inner, 5))),
            Regex::Repeat(inner, least, most) => (4, format!("{}{{{least},{most}}}", self.regex(inner, 5))),
            Regex::Sequence(left, right) => (3, format!("{} {}", self.regex(left, 3), self.regex(right, 4))),
            Regex::Both(left, right) => (2, format!("{} & {}", self.regex(left, 2), self.regex(right, 3))),
            Regex::Either(left, right) => (1, format!("{} | {}", self.regex(left, 1), self.regex(right, 2))),
        };
        self.group(text, level, needed)
    }

    fn spell(&mut self, spellings: [&'static str; 2]) -> &'static str {
        spellings[usize::from(self.rng.bool())]
    }

    fn group(&self, text: String, level: Level, needed: Level) -> String {
        let optional = !self.minimal && needed > 0 && level < ATOM;
        if level < needed || optional { format!("({text})") } else { text }
    }
}

fn ages(range: Option<Range>) -> String {
    let Some(Range { from, to, inclusive }) = range else { return String::new() };
    let from = if from == 0 && to.is_some() { String::new() } else { format!("{from}ns") };
    let to = to.map(|to| format!("{}{to}ns", if inclusive { "=" } else { "" })).unwrap_or_default();
    format!("[{from}..{to}]")
}

fn symbol(relation: Relation) -> &'static str {
    match relation {
        Relation::Less => "<",
        Relation::AtMost => "<=",
        Relation::Equal => "==",
        Relation::Unequal => "!=",
        Relation::AtLeast => ">=",
        Relation::Greater => ">",
    }
}
