//! A Rust value as terms: one for each boolean, integer, choice of variant and length in it.

use super::smt::{self, Term};
use super::solver::Model;
use enforce_compiler::plan::Integer;
use std::collections::BTreeMap;

#[derive(Clone)]
pub enum Value {
    Bool(Term),
    /// A literal has no type until it meets one.
    Int(Term, Option<Integer>),
    Data(Data),
    Collection(Collection),
    /// Of a type outside the fragment, with this name.
    Opaque(String),
}

/// An enum, or with one nameless variant a struct or a tuple. A tuple's type has no name either.
#[derive(Clone)]
pub struct Data {
    pub name: String,
    /// The number of its variant.
    pub tag: Term,
    /// Those that it may be.
    pub variants: Vec<Variant>,
}

#[derive(Clone)]
pub struct Variant {
    pub number: usize,
    pub name: String,
    pub fields: Vec<(String, Value)>,
    /// Whether, if it has no fields, it is written without brackets.
    pub is_bare: bool,
}

#[derive(Clone)]
pub struct Collection {
    /// `Vec`, `str`, `slice`, `array` and so on.
    pub kind: String,
    pub length: Term,
    /// The shape of an item. Nothing is known of its terms.
    pub item: Box<Value>,
    /// Whether it is std's, with no hasher or allocator of its own.
    pub is_standard: bool,
}

/// By the path to a part of a value, how it is held: `&{}`, `Box::new({})`.
pub type Pointers = BTreeMap<String, String>;

impl Variant {
    pub fn new(number: usize, name: &str, values: impl IntoIterator<Item = Value>) -> Variant {
        let fields = values.into_iter().enumerate().map(|(place, value)| (place.to_string(), value)).collect();
        Variant { number, name: name.into(), fields, is_bare: true }
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    /// The path to a field, from that of the whole.
    pub fn path(variant: &str, whole: &str, field: &str) -> String {
        if variant.is_empty() { format!("{whole}.{field}") } else { format!("{whole}.{variant}.{field}") }
    }
}

impl Data {
    pub fn is(&self, variant: &Variant) -> Term {
        smt::equal(&self.tag, &variant.number.to_string())
    }

    pub fn variant(&self, name: &str) -> Option<&Variant> {
        self.variants.iter().find(|variant| variant.name == name)
    }

    /// The variants that both may be.
    pub fn shared<'d>(&'d self, other: &'d Data) -> impl Iterator<Item = (&'d Variant, &'d Variant)> {
        self.variants.iter().filter_map(|own| Some((own, other.variant(&own.name)?)))
    }
}

impl Value {
    pub fn of_variant(name: &str, variant: Variant) -> Value {
        Value::Data(Data { name: name.into(), tag: variant.number.to_string(), variants: vec![variant] })
    }

    pub fn tuple(values: impl IntoIterator<Item = Value>) -> Value {
        Value::of_variant("", Variant::new(0, "", values))
    }

    pub fn option(is_some: &str, value: Value) -> Value {
        let variants = vec![Variant::new(0, "None", []), Variant::new(1, "Some", [value])];
        Value::Data(Data { name: "Option".into(), tag: smt::choose(is_some, "1", "0"), variants })
    }

    /// One whose error is outside the fragment.
    pub fn result(is_ok: &str, value: Value) -> Value {
        let variants = vec![Variant::new(0, "Ok", [value]), Variant::new(1, "Err", [Value::Opaque("_".into())])];
        Value::Data(Data { name: "Result".into(), tag: smt::choose(is_ok, "0", "1"), variants })
    }

    pub fn text(length: usize) -> Value {
        let item = Box::new(Value::Opaque("char".into()));
        Value::Collection(Collection { kind: "str".into(), length: smt::number(length), item, is_standard: true })
    }

    /// Whether it takes memory. A type outside the fragment is taken to.
    pub fn has_size(&self) -> bool {
        match self {
            Value::Data(Data { variants, .. }) if variants.len() == 1 => {
                variants[0].fields.iter().any(|(_, field)| field.has_size())
            }
            _ => true,
        }
    }

    pub fn integer_type(&self) -> Option<Integer> {
        if let Value::Int(_, ty) = self { *ty } else { None }
    }

    pub fn field(&self, name: &str) -> Option<&Value> {
        if let Value::Data(data) = self { data.variant("")?.field(name) } else { None }
    }

    /// `then` if `test` holds, or else `otherwise`.
    pub fn choose(test: &str, then: &Value, otherwise: &Value) -> Value {
        match (then, otherwise) {
            (Value::Bool(one), Value::Bool(other)) => Value::Bool(smt::choose(test, one, other)),
            (Value::Int(one, ty), Value::Int(other, also)) => Value::Int(smt::choose(test, one, other), ty.or(*also)),
            (Value::Collection(one), Value::Collection(other)) => {
                Value::Collection(Collection { length: smt::choose(test, &one.length, &other.length), ..one.clone() })
            }
            (Value::Data(one), Value::Data(other)) => {
                let mut variants = one.variants.clone();
                for theirs in &other.variants {
                    let Some(own) = variants.iter_mut().find(|own| own.name == theirs.name) else {
                        variants.push(theirs.clone());
                        continue;
                    };
                    for (name, value) in &mut own.fields {
                        *value = Value::choose(test, value, theirs.field(name).unwrap_or(&Value::Opaque("_".into())));
                    }
                }
                Value::Data(Data { name: one.name.clone(), tag: smt::choose(test, &one.tag, &other.tag), variants })
            }
            _ => Value::Opaque("_".into()),
        }
    }

    /// That this is `before`, but for what the `changed` paths of fields lead to. A frame does not see a ghost.
    pub fn keeps(&self, before: &Value, changed: &[&[String]]) -> Term {
        match (self, before) {
            // Writing an item leaves the length, but each entry that is listed whole may come to a map or leave it.
            (Value::Collection(now), Value::Collection(before))
                if changed.iter().all(|path| path.first().is_some_and(|step| step == "[]")) =>
            {
                match changed.iter().filter(|path| path.len() == 1 && now.kind.ends_with("Map")).count() {
                    0 => smt::equal(&now.length, &before.length),
                    most => {
                        let growth = smt::apply("-", &now.length, &before.length);
                        smt::between(&format!("(- {most})"), &growth, &smt::number(most))
                    }
                }
            }
            _ if changed.iter().any(|path| path.first().is_none_or(|step| self.field(step).is_none())) => {
                smt::truth(true)
            }
            (Value::Bool(now), Value::Bool(before)) | (Value::Int(now, _), Value::Int(before, _)) => {
                smt::equal(now, before)
            }
            (Value::Data(now), Value::Data(before)) if now.name != "Ghost" => {
                let variants = now.shared(before).map(|(own, theirs)| {
                    let fields = own.fields.iter().zip(&theirs.fields).map(|((name, now), (_, before))| {
                        let inside = changed.iter().filter(|path| path[0] == *name).map(|path| &path[1..]);
                        now.keeps(before, &inside.collect::<Vec<_>>())
                    });
                    smt::implies(&now.is(own), &smt::all(fields))
                });
                smt::all(variants.chain([smt::equal(&now.tag, &before.tag)]))
            }
            _ => smt::truth(true),
        }
    }

    /// Visits it and each part, with the path to the part and when it is there.
    pub fn walk<'v>(&'v self, path: &str, exists: &str, visit: &mut dyn FnMut(&str, &str, &'v Value)) {
        visit(path, exists, self);
        let Value::Data(data) = self else { return };
        for variant in &data.variants {
            let exists = smt::all([exists, &data.is(variant)]);
            for (name, value) in &variant.fields {
                value.walk(&Variant::path(&variant.name, path, name), &exists, visit);
            }
        }
    }

    /// The term of the value itself, without those of its parts.
    pub fn term(&self) -> Option<&Term> {
        match self {
            Value::Bool(term) | Value::Int(term, _) => Some(term),
            Value::Data(Data { tag: term, .. }) | Value::Collection(Collection { length: term, .. }) => Some(term),
            Value::Opaque(_) => None,
        }
    }

    pub fn terms(&self) -> Vec<Term> {
        let mut terms = Vec::new();
        self.walk("", "false", &mut |_, _, part| terms.extend(part.term().cloned()));
        terms
    }

    /// As Rust. `other` writes a collection, an opaque value, or the name of a type, given the path to it.
    pub fn write(
        &self,
        model: &Model,
        (path, pointers): (&str, &Pointers),
        other: &dyn Fn(&str, &Value) -> String,
    ) -> String {
        let text = match self {
            Value::Bool(term) => model.holds(term).to_string(),
            Value::Int(term, _) => model.get(term).into(),
            Value::Data(data) => {
                let chosen = data.variants.iter().find(|one| one.number.to_string() == model.get(&data.tag));
                let Some(Variant { name, fields, is_bare, .. }) = chosen else { return "_".into() };
                let is_named = fields.first().is_some_and(|(name, _)| name != "0");
                let field = |(field, value): &(String, Value)| {
                    let value = value.write(model, (&Variant::path(name, path, field), pointers), other);
                    if is_named { format!("{field}: {value}") } else { value }
                };
                let list = fields.iter().map(field).collect::<Vec<_>>().join(", ");
                let head = match data.name.as_str() {
                    "Option" | "Result" => name.clone(),
                    "Ghost" => "enforce::Ghost::new".into(),
                    _ if name.is_empty() => other(path, self),
                    _ => format!("{}::{name}", other(path, self)),
                };
                match fields.len() {
                    0 if *is_bare && !head.is_empty() => head,
                    0 if !head.is_empty() => format!("{head} {{}}"),
                    1 if head.is_empty() => format!("({list},)"),
                    _ if is_named => format!("{head} {{ {list} }}"),
                    _ => format!("{head}({list})"),
                }
            }
            _ => other(path, self),
        };
        pointers.get(path).map_or(text.clone(), |pointer| pointer.replace("{}", &text))
    }

    /// For a counterexample. What is not known of it is `_`.
    pub fn show(&self, model: &Model) -> String {
        self.write(model, ("", &Pointers::new()), &|_, value| match value {
            Value::Collection(collection) => format!("[_; {}]", model.get(&collection.length)),
            Value::Data(data) => data.name.clone(),
            _ => "_".into(),
        })
    }
}
