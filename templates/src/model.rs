//! What templates see. Names are legal, text is escaped and code is printed, so a template only lays them out.
//! docs/templates.md describes each field.

use crate::code::{Expr, Printer, Type};
use crate::lower::{self, Lowered, Table};
use crate::names::{Scope, cased, words};
use crate::{Syntax, Target};
use enforce_compiler::plan;
use enforce_compiler::{Diagnostic, Plan};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Characters of a requirement or of its comment that a report has. C promises strings of only 4,095 bytes.
const REPORTED_CHARACTERS: usize = 1000;
/// Characters in a line of a table.
const LINE: usize = 96;

#[derive(Serialize)]
pub struct Module {
    name: String,
    package: String,
    folder: String,
    pub uses: BTreeSet<&'static str>,
    pub properties: Vec<Property>,
}

#[derive(Serialize)]
pub struct Property {
    name: String,
    #[serde(skip)]
    words: String,
    #[serde(rename = "type")]
    ty: String,
    snake: String,
    camel: String,
    upper: String,
    doc: Vec<String>,
    pub uses: BTreeSet<&'static str>,
    driver: &'static str,
    corrects: bool,
    is_quick: bool,
    key_type: String,
    takes_time: bool,
    takes_start: bool,
    requirements: Vec<Requirement>,
    keys: Vec<Value>,
    events: Vec<Event>,
    inputs: Vec<Value>,
    fields: Vec<Value>,
    tables: Vec<PrintedTable>,
    functions: Vec<PrintedFunction>,
    settings: BTreeMap<&'static str, String>,
    rows: BTreeMap<&'static str, Vec<String>>,
}

#[derive(Serialize)]
struct Requirement {
    text: String,
    doc: String,
    is_assumed: String,
}

#[derive(Serialize)]
struct Event {
    name: String,
    method: String,
    doc: Vec<String>,
    is_guarded: bool,
    is_controllable: bool,
    can_rest: bool,
    bound: usize,
    mode: String,
    now: String,
    parameters: Vec<Value>,
    declarations: Vec<String>,
    inputs: Vec<String>,
    keys: Vec<String>,
    key: String,
}

/// A parameter, a key, an input or a field.
#[derive(Default, Serialize)]
struct Value {
    name: String,
    label: String,
    kind: String,
    #[serde(rename = "type")]
    ty: String,
    initial: String,
    entries: String,
    is_used: bool,
}

#[derive(Serialize)]
struct PrintedTable {
    name: String,
    doc: &'static str,
    kind: &'static str,
    #[serde(rename = "type")]
    ty: String,
    lines: Vec<String>,
}

#[derive(Serialize)]
struct PrintedFunction {
    name: String,
    doc: &'static str,
    signature: String,
    reads_step: bool,
    reads_self: bool,
    body: Vec<String>,
}

impl Module {
    pub fn new(target: &Target, name: &str, plans: &[&Plan]) -> Result<Module, Vec<Diagnostic>> {
        let plain = Printer { syntax: &target.syntax, common: Vec::new() };
        let part = |part: &str| {
            let mut scope = Scope::default();
            scope.reserve(&plain, "module");
            scope.name(&plain, "module", part)
        };
        let parts: Vec<_> = name.split('.').map(part).collect();
        let (name, package, folder) = (parts[parts.len() - 1].clone(), parts.join("."), parts.join("/"));
        let mut module = Module { name, package, folder, uses: BTreeSet::new(), properties: Vec::new() };

        let (names, mut methods) = (module.type_names(&target.syntax, plans), Scope::default());
        // Where a method's name has its property's in it, they all share one scope.
        let shares_methods = target.syntax.form("name.method").contains("{property}");
        names.iter().for_each(|words| methods.reserve(&module.printer_for(&target.syntax, words), "method"));
        let mut errors = Vec::new();
        for (plan, words) in plans.iter().zip(names) {
            let printer = module.printer_for(&target.syntax, &words);
            if !shares_methods {
                methods = Scope::default();
                methods.reserve(&printer, "method");
            }
            match lower::lower(plan, &target.settings) {
                Ok(lowered) => module.properties.push(Property::new(plan, lowered, words, &printer, &mut methods)),
                Err(error) => errors.push(*error),
            }
        }
        module.uses = module.properties.iter().flat_map(|property| &property.uses).copied().collect();
        if errors.is_empty() { Ok(module) } else { Err(errors) }
    }

    /// The words of each property's type. It also reserves longer names, such as its constructor's, so the shortest go first.
    fn type_names(&self, syntax: &Syntax, plans: &[&Plan]) -> Vec<String> {
        let (plain, mut reserved, mut types) =
            (Printer { syntax, common: Vec::new() }, Scope::default(), Scope::default());
        let (mut order, mut names) = (Vec::from_iter(plans.iter().enumerate()), vec![String::new(); plans.len()]);
        order.sort_by_key(|(_, plan)| words(&plan.name).replace('_', "").len());
        reserved.reserve(&plain, "type");
        for (number, plan) in order {
            names[number] = types.distinct(&plan.name, |words| !reserved.has(&plain.fill("name.type", words, &[])));
            reserved.reserve(&self.printer_for(syntax, &names[number]), "type");
        }
        names
    }

    pub fn printer<'a>(&self, syntax: &'a Syntax, property: Option<&Property>) -> Printer<'a> {
        self.printer_for(syntax, property.map_or("", |property| &property.words))
    }

    fn printer_for<'a>(&self, syntax: &'a Syntax, words: &str) -> Printer<'a> {
        let case = |case| cased(case, words).unwrap_or_default();
        let common = vec![
            ("module", self.name.clone()),
            ("package", self.package.clone()),
            ("folder", self.folder.clone()),
            ("Property", case("pascal")),
            ("property", case("snake")),
            ("propertyCamel", case("camel")),
            ("PROPERTY", case("upper")),
        ];
        Printer { syntax, common }
    }
}

impl Property {
    fn new(plan: &Plan, lowered: Lowered<'_>, words: String, printer: &Printer<'_>, methods: &mut Scope) -> Property {
        let (syntax, case) = (printer.syntax, |case| cased(case, &words).unwrap_or_default());
        let reported = |text: &str| syntax.string(&text.chars().take(REPORTED_CHARACTERS).collect::<String>());
        let member = |member: &Expr| Value {
            name: printer.fill("name.member", member.name(), &[]),
            kind: member.ty.name().into(),
            ty: printer.type_name(member.ty.name()),
            ..Value::default()
        };
        let field = |field: &lower::Field| Value {
            initial: printer.expression(&field.initial),
            entries: field.entries.as_ref().map(|entries| printer.expression(entries)).unwrap_or_default(),
            ..member(&field.place)
        };
        let function = |function: &crate::code::Function| PrintedFunction {
            name: printer.fill("name.member", &function.name, &[]),
            doc: function.doc,
            signature: printer.signature(function),
            reads_step: function.has(&|one| one.is_form("input")),
            reads_self: function.has(&|one| ["field", "call", "call0"].iter().any(|form| one.is_form(form))),
            body: printer.body(function),
        };
        let row = |row: &Vec<Expr>| row.iter().map(|cell| printer.expression(cell)).collect::<Vec<_>>().join(", ");
        let mut scope = Scope::default();
        scope.reserve(printer, "parameter");
        let key =
            |key: usize| argument(printer, &plan.inputs[key], scope.name(printer, "parameter", &plan.inputs[key].name));
        let (keys, corrects) = (Vec::from_iter(plan.keys().map(key)), lowered.uses.contains("corrector"));
        let key_type = |key: &Value| if key.kind == "id" { printer.type_name("identity") } else { key.ty.clone() };
        Property {
            name: syntax.string(&plan.name),
            ty: printer.fill("name.type", &words, &[]),
            snake: case("snake"),
            camel: case("camel"),
            upper: case("upper"),
            doc: syntax.comment(&property_doc(plan), "doc"),
            driver: lowered.driver,
            corrects,
            is_quick: lowered.is_quick(),
            key_type: binding(printer, "type.binding", &Vec::from_iter(keys.iter().map(key_type))),
            takes_time: corrects || plan.is_timed(),
            takes_start: corrects || plan.is_timed() && lowered.driver == "single",
            requirements: Vec::from_iter(plan.requirements.iter().map(|one| Requirement {
                text: reported(&one.text),
                doc: reported(&one.doc),
                is_assumed: printer.expression(&one.is_assumed.into()),
            })),
            keys,
            events: plan
                .events
                .iter()
                .enumerate()
                .map(|(number, _)| event(&lowered, number, printer, methods))
                .collect(),
            inputs: lowered.inputs.values().map(member).collect(),
            fields: lowered.fields.iter().map(field).collect(),
            tables: lowered.tables.iter().map(|one| table(one, printer)).collect(),
            functions: lowered.functions.iter().map(function).collect(),
            settings: lowered.settings.iter().map(|(name, value)| (*name, printer.expression(value))).collect(),
            rows: lowered.rows.iter().map(|(name, rows)| (*name, rows.iter().map(row).collect())).collect(),
            uses: lowered.uses,
            words,
        }
    }
}

/// The spec's comment, or else a line in its place, and then what is required.
fn property_doc(plan: &Plan) -> String {
    let verb = if plan.mechanism.is_some() { "Enforces" } else { "Monitors" };
    let mut doc = if plan.doc.is_empty() { format!("{verb} the property {}.", plan.name) } else { plan.doc.clone() };
    doc += "\n";
    for requirement in &plan.requirements {
        doc += &format!("\n  - {}", requirement.text);
        if requirement.doc != plan.doc {
            doc.extend(requirement.doc.lines().map(|line| format!("\n    {line}")));
        }
    }
    doc.extend(plan.mechanism.map(|mechanism| format!("\n  - enforce {mechanism}")));
    doc
}

fn argument(printer: &Printer<'_>, input: &plan::Input, name: String) -> Value {
    let kind = input.ty.to_string().replace("size", "64");
    Value { name, label: printer.syntax.string(&input.name), ty: printer.type_name(&kind), kind, ..Value::default() }
}

fn event(lowered: &Lowered<'_>, number: usize, printer: &Printer<'_>, methods: &mut Scope) -> Event {
    let (plan, event) = (lowered.plan, &lowered.plan.events[number]);
    let mut scope = Scope::default();
    scope.reserve(printer, "parameter");
    let inputs = || event.arguments.iter().map(|argument| argument.input);
    let named = |input: usize| Value {
        is_used: lowered.inputs.contains_key(&input) || plan.keys().any(|key| key == input),
        ..argument(printer, &plan.inputs[input], scope.name(printer, "parameter", &plan.inputs[input].name))
    };
    let parameters: Vec<_> = inputs().map(named).collect();
    let parameter = |input: usize| inputs().position(|own| own == input).map(|place| &parameters[place]);
    let converted = |form: &str, parameter: &Value| {
        let typed = format!("{form}.{}", parameter.kind);
        printer.fill(if printer.syntax.has(&typed) { &typed } else { form }, "", &[("0", &parameter.name)])
    };
    let input = |(&input, place): (&usize, &Expr)| match parameter(input) {
        Some(parameter) => converted("argument", parameter),
        None => printer.expression(&Expr::literal(place.ty, plan.inputs[input].ty.zero())),
    };
    let key = |key: usize| parameter(key).map_or_else(|| printer.fill("unbound", "", &[]), |own| converted("key", own));
    let declare = |one: &Value| printer.fill("parameter", "", &[("0", &one.name), ("type", &one.ty)]);
    let doc = match (event.doc.as_str(), event.name.as_str()) {
        ("", "") => "Takes a step.".into(),
        ("", name) => format!("Takes the event {name}."),
        (doc, _) => doc.into(),
    };
    let name = if event.name.is_empty() { "tick" } else { &event.name };
    let (keys, corrects) = (Vec::from_iter(plan.keys().map(key)), lowered.uses.contains("corrector"));
    let more = [("payload", "payload", corrects), ("now", "i64", corrects || plan.is_timed())].into_iter();
    let more = more.filter(|(.., is_taken)| *is_taken).map(|(name, ty, _)| Value {
        name: name.into(),
        ty: printer.type_name(ty),
        ..Value::default()
    });
    Event {
        name: printer.syntax.string(name),
        method: methods.name(printer, "method", &words(name)),
        doc: printer.syntax.comment(&doc, "doc"),
        is_controllable: event.controllable || lowered.driver == "shield",
        can_rest: lowered.resting_events.contains(&number),
        bound: lower::bound_keys(plan, number),
        mode: printer.expression(&lower::mode(plan, number)),
        now: if corrects || plan.is_timed() { "now".into() } else { printer.expression(&Expr::time(0)) },
        is_guarded: lower::is_guarded(plan, number),
        declarations: parameters.iter().map(declare).chain(more.map(|one| declare(&one))).collect(),
        inputs: lowered.inputs.iter().map(input).collect(),
        key: binding(printer, "binding", &keys),
        keys,
        parameters,
    }
}

/// The keys, or their types, as one: by the form for that many if there is one, and otherwise by that for any number.
fn binding(printer: &Printer<'_>, form: &str, parts: &[String]) -> String {
    let counted = format!("{form}.{}", parts.len());
    let places = [("0", &*parts.join(", ")), ("count", &parts.len().to_string())];
    printer.fill(if printer.syntax.has(&counted) { &counted } else { form }, "", &places)
}

fn table(table: &Table, printer: &Printer<'_>) -> PrintedTable {
    let mut lines = vec![String::new()];
    let form = if table.ty == Type::Int { "entry.i64" } else { "literal.index" };
    for entry in &table.entries {
        let entry = printer.syntax.form(form).replace("{0}", &entry.to_string()) + ",";
        match lines.last_mut().filter(|line| line.len() + entry.len() < LINE) {
            Some(line) if line.is_empty() => *line = entry,
            Some(line) => *line += &format!(" {entry}"),
            None => lines.push(entry),
        }
    }
    let is_small = table.ty == Type::Index && table.entries.iter().all(|entry| (0..256).contains(entry));
    PrintedTable {
        name: printer.fill("constant", &table.name, &[]),
        doc: table.doc,
        kind: if is_small { "u8" } else { table.ty.name() },
        ty: printer.type_name(table.ty.name()),
        lines,
    }
}
