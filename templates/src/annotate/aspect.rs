//! An AspectJ aspect for each property, which makes join points of unmodified classes the events of its Java monitor.

use super::bind::method_of;
use super::print::built_in;
use super::value::names;
use super::{Refusal, Result, plain_expression};
use crate::model::Module;
use crate::{File, MARK, Target};
use enforce_compiler::plan::{InputKind, Mechanism, Type};
use enforce_compiler::{Plan, nearest};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

static FOLDER: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/aspectj");

/// What the user says of one event.
#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Site {
    at: Option<String>,
    on: Option<Moment>,
    returning: Option<String>,
    formals: Option<String>,
    #[serde(default)]
    values: BTreeMap<String, String>,
}

/// Advice is declared in this order, so that what one throws is not taken for the method's own exception.
#[derive(Clone, Copy, Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
enum Moment {
    Err,
    Ok,
    Call,
    Done,
}

#[derive(Serialize)]
struct Model<'a> {
    module: &'a Module,
    number: usize,
    /// The class whose objects each have a monitor, if they do.
    owner: Option<&'a str>,
    /// The generated types, whose own calls are no events.
    types: &'a [String],
    advice: Vec<Advice>,
}

#[derive(Serialize)]
struct Advice {
    event: usize,
    on: Moment,
    pointcut: String,
    formals: Vec<String>,
    /// For each of the event's parameters.
    arguments: Vec<Argument>,
    returning: Option<String>,
    /// Whether a value calls a method, which may itself be an event.
    calls: bool,
}

#[derive(Serialize)]
struct Argument {
    text: String,
    /// `pointcut`, `result` or `value`.
    origin: &'static str,
}

/// The Java monitors of a module, and their aspects.
///
/// `pointcuts` is the name and the text of a TOML file with a table for each event. With a `class`, an event is by default
/// the execution of its method of that name.
pub fn aspect(
    java: &Target,
    module: &str,
    plans: &[&Plan],
    pointcuts: Option<(&str, &str)>,
    class: Option<&str>,
) -> Result<Vec<File>> {
    let sites = pointcuts.map_or(Ok(BTreeMap::new()), |(name, text)| read_sites(name, text, plans))?;
    if let Some(class) = class.filter(|class| !class.contains('.') || !class.split('.').all(is_identifier)) {
        return Err(Refusal::Other(format!("--class: {class:?} is not a class with its package, such as bank.Card")));
    }
    let (mut files, target) = (java.generate(module, plans)?, built_in("aspectj", &FOLDER)?);
    let module = Module::new(java, module, plans).map_err(crate::Error::Refused)?;
    let path = |property| {
        module.printer(&java.syntax, Some(property)).expand("{folder}/{Property}Aspect.aj", "", &|_, _| None)
    };
    let paths: Vec<_> = module.properties.iter().map(path).collect();
    let stems = files.iter().map(|file| &file.path).chain(&paths).filter_map(|path| path.rsplit_once('.'));
    let types: Vec<_> = stems.map(|(stem, _)| stem.replace('/', ".")).collect();
    for (number, (plan, path)) in plans.iter().zip(paths).enumerate() {
        if let Some(mechanism @ (Mechanism::Insert | Mechanism::Shield)) = plan.mechanism {
            let message = format!(
                "an aspect cannot `enforce {mechanism}`: it can hold or refuse a call, but not make or change one"
            );
            return Err(Refusal::spec(plan.span, message, "use `--lang java`, and act on what its sink is given"));
        }
        let mut advice = Vec::new();
        for event in 0..plan.events.len() {
            advice.extend(advise(plan, event, &sites, class)?);
        }
        advice.sort_by_key(|one| one.on);
        let model = Model { module: &module, number, owner: class.filter(|_| !plan.has_keys()), types: &types, advice };
        let text = target.render("Aspect.aj.tera", &model)?;
        files.push(File {
            path,
            text: format!("// {MARK}. Do not edit: change the spec and generate it again.\n\n{}\n", text.trim()),
        });
    }
    Ok(files)
}

fn read_sites(name: &str, text: &str, plans: &[&Plan]) -> Result<BTreeMap<String, Site>> {
    let wrong = |message: String| Refusal::Other(format!("{name}: {message}"));
    let sites: BTreeMap<String, Site> = toml::from_str(text).map_err(|error: toml::de::Error| {
        let line =
            error.span().map_or(1, |span| 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count());
        wrong(format!("line {line}: {}", error.message()))
    })?;
    for (title, site) in &sites {
        let all = || plans.iter().flat_map(|plan| plan.events.iter().map(move |event| (plan, event)));
        let own = || all().filter(|(_, event)| event.name == *title || event.function_and_outcome().0 == title);
        let has =
            |name: &str| own().any(|(plan, event)| event.arguments.iter().any(|it| plan.inputs[it.input].name == name));
        if own().next().is_none() {
            let near = nearest(title, all().map(|(_, event)| event.name.as_str()));
            let hint = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            return Err(wrong(format!("the spec has no event `{title}`{hint}")));
        } else if let Some(name) = site.values.keys().find(|name| !has(name)) {
            return Err(wrong(format!("the event `{title}` has no key, field or signal `{name}`")));
        }
    }
    Ok(sites)
}

fn advise(plan: &Plan, number: usize, sites: &BTreeMap<String, Site>, class: Option<&str>) -> Result<Vec<Advice>> {
    let event = &plan.events[number];
    let (function, outcome) = event.function_and_outcome();
    let site = sites.get(&event.name).or(sites.get(function)).cloned().unwrap_or_default();
    let refuse = |message: String, help: String| Err(Refusal::spec(event.span, message, help));
    let execution = |method: &str| {
        let (class, method) = (class.unwrap_or_default(), method.rsplit('.').next().unwrap_or(method));
        let message = || format!("{method:?} is not the name of a method");
        let pointcut = is_identifier(method).then(|| format!("execution(* {class}.{method}(..))"));
        pointcut.ok_or_else(|| Refusal::spec(event.span, message(), "name one with `from \"NAME\"`"))
    };
    let mut parts = Vec::new();
    if let Some(class) = class {
        match method_of(plan, number) {
            Some(method) => parts.push(execution(method)?),
            None => {
                parts.push(format!("execution(!private !static * {class}.*(..))"));
                for method in (0..plan.events.len()).filter_map(|event| method_of(plan, event)) {
                    let apart = format!("!{}", execution(method)?);
                    parts.extend((!parts.contains(&apart)).then_some(apart));
                }
            }
        }
    } else if site.at.is_none() {
        let help = format!("give `--class NAME`, or `--pointcuts FILE` with a table `[{function}]` that has `at`");
        return refuse(format!("nothing says which join points are the event `{}`", event.name), help);
    }
    parts.extend(site.at.iter().map(|at| format!("({at})")));

    let lacks =
        |outcome: &str| plan.events.iter().all(|other| other.function_and_outcome() != (function, Some(outcome)));
    let moments = match (outcome, site.on) {
        (Some("ok"), _) => vec![Moment::Ok],
        (Some("err"), _) => vec![Moment::Err],
        (Some("done"), _) => {
            [("ok", Moment::Ok), ("err", Moment::Err)].into_iter().filter(|it| lacks(it.0)).map(|it| it.1).collect()
        }
        (Some(other), _) => {
            return refuse(format!("a method has no outcome `{other}`"), "an exception is `err`".into());
        }
        (None, Some(Moment::Done)) => vec![Moment::Ok, Moment::Err],
        (None, Some(moment)) => vec![moment],
        (None, None) if event.title.as_deref() == Some("*") => vec![Moment::Call, Moment::Ok, Moment::Err],
        (None, None) => vec![Moment::Call],
    };
    let bound: Vec<_> = site.at.iter().flat_map(|at| names(at)).map(|(_, name)| name).collect();
    let mut advice = Vec::new();
    for on in moments {
        let (mut arguments, returning) = (Vec::new(), site.returning.as_ref().filter(|_| on == Moment::Ok));
        for input in event.arguments.iter().map(|argument| &plan.inputs[argument.input]) {
            let title = plain_expression(input.title.as_ref().unwrap_or(&input.name));
            let (origin, text) = match (site.values.get(&input.name), title) {
                (Some(value), _) => ("value", value.clone()),
                _ if returning == Some(&input.name) => ("result", input.name.clone()),
                _ if bound.contains(&input.name.as_str()) => ("pointcut", input.name.clone()),
                (_, Some(title)) if class.is_some() && input.kind == InputKind::Signal => ("value", of_self(&title)),
                _ if class.is_some()
                    && input.ty == Type::Id
                    && plan.keys().count() == 1
                    && input.kind == InputKind::Key =>
                {
                    ("value", "self".into())
                }
                _ => {
                    let help = format!(
                        "in `[{function}]`, bind it in `at`, as by `args({})`, or give it in `values` or `returning`",
                        input.name
                    );
                    return refuse(format!("nothing gives `{}` its `{}`", event.name, input.name), help);
                }
            };
            arguments.push(Argument { text, origin });
        }
        let calls = arguments.iter().any(|argument| argument.text.contains('('));
        let returning = returning.filter(|_| arguments.iter().all(|argument| argument.origin != "result")).cloned();
        let (mut pointcut, mut formals) = (parts.join(" && "), Vec::from_iter(site.formals.clone()));
        // A static method has no object, so one is asked for only where it is read or has the monitor.
        let reads_self = arguments.iter().flat_map(|argument| names(&argument.text)).any(|(_, name)| name == "self");
        if let Some(class) = class.filter(|_| reads_self || bound.contains(&"self") || !plan.has_keys()) {
            pointcut += " && this(self)";
            formals.push(format!("{class} self"));
        }
        advice.push(Advice { event: number, on, pointcut, formals, arguments, returning, calls });
    }
    Ok(advice)
}

/// A signal's expression, read from outside the object. A name with a capital and a dot after it is a class.
fn of_self(text: &str) -> String {
    let (text, mut out, mut copied) = (text.replace("this.", ""), String::new(), 0);
    for (start, name) in names(&text) {
        let is_class = name.starts_with(char::is_uppercase) && text[start + name.len()..].starts_with('.');
        out += &text[copied..start];
        out += if is_class || matches!(name, "null" | "true" | "false") { "" } else { "self." };
        copied = start;
    }
    out + &text[copied..]
}

fn is_identifier(text: &str) -> bool {
    names(text).next() == Some((0, text))
}
