//! Lowers a plan to the fields, tables and methods of one instance, and the settings of the driver that runs it.
//!
//! Everything that an instance does is written here once. A language's drivers only keep instances and queues.

mod blocks;
mod board;
mod circuit;
mod count;
mod keys;
mod machines;
mod position;
mod prediction;
mod queue;
mod registers;
mod solution;
mod standing;
mod step;
mod support;
mod term;

use crate::code::{Expr, Function, Statement, Type, live};
use crate::names::Scope;
use crate::target::Settings;
use enforce_compiler::plan::{self, Mechanism, StoreKind};
use enforce_compiler::{Diagnostic, Plan, limits};
use std::collections::{BTreeMap, BTreeSet};

const NOTHING: Type = Type::Named("nothing");

/// What a property needs and no template can give it, in words that follow "needs".
type Result<T> = std::result::Result<T, &'static str>;

pub struct Lowered<'p> {
    pub plan: &'p Plan,
    /// `single`, `direct`, `sliced`, `hold`, `insert` or `shield`.
    pub driver: &'static str,
    /// The features that it needs of a language.
    pub uses: BTreeSet<&'static str>,
    /// What a step carries besides its event: the inputs that terms read, by their positions in the plan.
    pub inputs: BTreeMap<usize, Expr>,
    pub fields: Vec<Field>,
    pub tables: Vec<Table>,
    pub functions: Vec<Function>,
    pub settings: BTreeMap<&'static str, Expr>,
    pub rows: BTreeMap<&'static str, Vec<Vec<Expr>>>,
    /// The events after which an instance of `direct` can be like a new one.
    pub resting_events: BTreeSet<usize>,
    names: Scope,
    /// Whether a `str` variable is a copy, in room of a fixed size.
    copies_text: bool,
    /// The field of each variable.
    stored: Vec<Expr>,
    /// What each variable, clock and machine's state reads as.
    variables: Vec<Expr>,
    clocks: Vec<Expr>,
    states: Vec<Expr>,
    /// The value of each register at the step in hand.
    registers: Vec<Expr>,
}

pub struct Field {
    pub place: Expr,
    pub initial: Expr,
    /// For a ring, the most that it holds.
    pub entries: Option<Expr>,
}

pub struct Table {
    pub name: String,
    pub doc: &'static str,
    pub ty: Type,
    pub entries: Vec<i64>,
}

/// Lowers `plan`, unless it needs what the language lacks.
pub fn lower<'p>(plan: &'p Plan, language: &Settings) -> std::result::Result<Lowered<'p>, Box<Diagnostic>> {
    let refuse = |need: &str| {
        let message = format!("`{}` needs {need}, which generated {} does not have", plan.name, language.title);
        Box::new(
            Diagnostic::error(plan.span, message).help("generate Rust for it, and pick the others with `--property`"),
        )
    };
    let lowered = Lowered::new(plan, language.copies_text).map_err(refuse)?;
    if let Some(feature) = lowered.uses.iter().find(|&feature| !language.supports.iter().any(|known| known == feature))
    {
        return Err(refuse(&format!("the feature `{feature}`")));
    }
    let entries: usize = lowered.tables.iter().map(|table| table.entries.len()).sum();
    if entries > language.most_table_entries {
        return Err(refuse(&format!("room for {entries} numbers in its tables")));
    }
    let size = |input: usize| 1 + usize::from(matches!(plan.inputs[input].ty, plan::Type::Int(_) | plan::Type::Float));
    let events = plan.events.iter().map(|event| event.arguments.iter().map(|one| size(one.input)).sum());
    let arguments = events.fold(lowered.inputs.keys().copied().map(size).sum(), usize::max);
    if let Some(most) = language.most_arguments.filter(|&most| arguments > most) {
        return Err(refuse(&format!("a method that takes more than {} numbers, or {most} other values", most / 2)));
    }
    Ok(lowered)
}

/// Whether `halt` or `suppress` may refuse the event.
pub fn is_guarded(plan: &Plan, event: usize) -> bool {
    matches!(plan.mechanism, Some(Mechanism::Halt | Mechanism::Suppress)) && plan.events[event].controllable
}

/// The keys that an event binds, as bits.
pub fn bound_keys(plan: &Plan, event: usize) -> usize {
    plan.keys().enumerate().map(|(bit, key)| usize::from(plan.events[event].has(key)) << bit).sum()
}

/// The mode in which an event's step is taken.
pub fn mode(plan: &Plan, event: usize) -> Expr {
    member("mode", if is_guarded(plan, event) { "guard" } else { "observe" })
}

impl<'p> Lowered<'p> {
    /// Whether the step of an instance that exists is all that an event needs, unless it fails or comes to rest.
    pub fn is_quick(&self) -> bool {
        let holds = |setting| self.settings.get(setting).and_then(Expr::truth) == Some(true);
        self.driver == "direct" && !self.uses.contains("ids") && !holds("has_deadlines") && !holds("halts")
    }

    fn new(plan: &'p Plan, copies_text: bool) -> Result<Self> {
        let driver = match plan.mechanism {
            Some(Mechanism::Delay | Mechanism::Transaction) => "hold",
            Some(Mechanism::Insert) => "insert",
            Some(Mechanism::Shield) => "shield",
            _ => match plan.store() {
                StoreKind::Single => "single",
                StoreKind::Keyed => "direct",
                StoreKind::Sliced => "sliced",
            },
        };
        let mut lowered = Lowered {
            plan,
            driver,
            uses: support::features(plan)?,
            inputs: BTreeMap::new(),
            fields: Vec::new(),
            tables: Vec::new(),
            functions: Vec::new(),
            settings: BTreeMap::new(),
            rows: BTreeMap::new(),
            resting_events: BTreeSet::new(),
            names: Scope::default(),
            copies_text,
            stored: Vec::new(),
            variables: Vec::new(),
            clocks: Vec::new(),
            states: Vec::new(),
            registers: Vec::new(),
        };
        lowered.uses.insert(driver);
        let stated = |number: Option<usize>| Expr::from(number.unwrap_or(0));
        lowered.settings.extend([
            ("capacity", plan.capacity.unwrap_or(limits::DEFAULT_CAPACITY).into()),
            ("instances", plan.stated_instances().unwrap_or(limits::DEFAULT_INSTANCES).into()),
            ("ids", usize::from(plan.slicing.ids).into()),
            ("stated_capacity", stated(plan.capacity)),
            ("stated_instances", stated(plan.stated_instances())),
        ]);
        match plan.rules.as_ref().filter(|_| plan.mechanism.is_some_and(Mechanism::corrects)) {
            Some(rules) => lowered.corrector(rules)?,
            None => lowered.monitor()?,
        }
        let is_read = |table: &Table| {
            lowered.functions.iter().any(|one| one.has(&|it| it.is_form("entry") && it.name() == table.name))
        };
        lowered.tables.retain(is_read);
        let fits =
            |table: &Table| table.ty == Type::Int || table.entries.iter().all(|&entry| i32::try_from(entry).is_ok());
        if lowered.tables.iter().all(fits) { Ok(lowered) } else { Err("tables of numbers past 32 bits") }
    }

    fn field(&mut self, name: &str, initial: Expr) -> Expr {
        let place = Expr::named(initial.ty, "field", self.names.distinct(name, |_| true), &[]);
        self.fields.push(Field { place: place.clone(), initial, entries: None });
        place
    }

    /// A queue of times.
    fn ring(&mut self, name: &str, entries: Expr) -> Ring {
        self.uses.insert("ring");
        self.uses.extend(entries.is_form("capacity").then_some("capacity"));
        let place = self.field(name, Expr::form(Type::Named("ring"), "new_ring", &[]));
        self.fields.last_mut().expect("it was just added").entries = Some(entries);
        Ring(place)
    }

    /// The entry of a table at `place`. One table serves all who give its name, and none is needed for a constant.
    fn look_up(&mut self, name: &str, doc: &'static str, entries: &[i64], place: &Expr) -> Expr {
        self.look_up_as(Type::Index, name, doc, entries, place)
    }

    fn look_up_as(&mut self, ty: Type, name: &str, doc: &'static str, entries: &[i64], place: &Expr) -> Expr {
        let known = place.number().and_then(|place| entries.get(place as usize));
        if known.is_some() || entries.iter().all(|entry| *entry == entries[0]) {
            return Expr::time(known.or(entries.first()).copied().unwrap_or(0)).to(ty);
        } else if self.tables.iter().all(|table| table.name != name) {
            self.tables.push(Table { name: name.into(), doc, ty, entries: entries.into() });
        }
        Expr::named(ty, "entry", name, &[place])
    }

    /// Whether the truth at `place` holds.
    fn holds_at(&mut self, name: &str, doc: &'static str, truths: impl Iterator<Item = bool>, place: &Expr) -> Expr {
        self.look_up(name, doc, &truths.map(i64::from).collect::<Vec<_>>(), place).is("!=", 0)
    }

    fn function(&mut self, name: &str, doc: &'static str, parameters: &[&Expr], result: Type, body: Vec<Statement>) {
        let parameters = parameters.iter().map(|&parameter| parameter.clone()).collect();
        self.functions.push(Function {
            name: name.into(),
            doc,
            parameters,
            result,
            is_static: name == "letter",
            body: live(body),
        });
    }
}

/// A field that is a queue of times.
#[derive(Clone)]
struct Ring(Expr);

impl Ring {
    fn len(&self) -> Expr {
        Expr::form(Type::Index, "ring.len", &[&self.0])
    }

    fn at(&self, place: impl Into<Expr>) -> Expr {
        Expr::form(Type::Int, "ring.at", &[&self.0, &place.into()])
    }

    fn last(&self) -> Expr {
        self.at(self.len().minus(1))
    }

    fn has_any(&self) -> Expr {
        self.len().is(">", 0)
    }

    fn put(&self, place: impl Into<Expr>, time: &Expr) -> Statement {
        Expr::form(NOTHING, "ring.put", &[&self.0, &place.into(), time]).run()
    }

    fn push(&self, time: &Expr) -> Statement {
        Expr::form(NOTHING, "ring.push", &[&self.0, time]).run()
    }

    fn pop(&self) -> Statement {
        Expr::form(NOTHING, "ring.pop", &[&self.0]).run()
    }

    fn clear(&self) -> Statement {
        Expr::form(NOTHING, "ring.clear", &[&self.0]).run()
    }

    fn of_other(&self) -> Ring {
        Ring(other(&self.0))
    }

    fn is_same(&self) -> Expr {
        Expr::form(Type::Bool, "ring.same", &[&self.0, &other(&self.0)])
    }
}

/// The same field of the parameter `other`.
fn other(field: &Expr) -> Expr {
    if field.name().is_empty() { field.clone() } else { field.in_form("other_field") }
}

fn index(name: impl Into<String>) -> Expr {
    Expr::local(Type::Index, name)
}

fn time(name: impl Into<String>) -> Expr {
    Expr::local(Type::Int, name)
}

fn flag(name: impl Into<String>) -> Expr {
    Expr::local(Type::Bool, name)
}

/// A parameter that is called what its type is.
fn parameter(name: &'static str) -> Expr {
    Expr::local(Type::Named(name), name)
}

fn now() -> Expr {
    time("now")
}

fn never() -> Expr {
    Expr::form(Type::Int, "never", &[])
}

/// A call of another method of the instance.
fn call(ty: Type, name: &str, operands: &[&Expr]) -> Expr {
    Expr::named(ty, if operands.is_empty() { "call0" } else { "call" }, name, operands)
}

/// A member of one of the drivers' enumerations: `cause`, `mode` or `verdict`.
fn member(kind: &'static str, name: &str) -> Expr {
    Expr::named(Type::Named(kind), kind, name, &[])
}

fn numbers<T: TryInto<i64> + Copy>(all: &[T]) -> Vec<i64> {
    all.iter().map(|&one| one.try_into().unwrap_or(i64::MAX)).collect()
}
