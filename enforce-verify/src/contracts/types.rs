//! Makes an unknown value of a Rust type, out of variables that are named after the paths to its parts.

use super::clause::Scope;
use super::smt::{self, Term, Variable};
use super::source::{Block, Source, names, words};
use super::value::{Collection, Data, Pointers, Value, Variant};
use crate::limits;
use enforce_compiler::plan::{self, Integer};
use enforce_rust::contract::syntax::Claim;
use quote::ToTokens;
use syn::{Fields, GenericArgument, GenericParam, Generics, Item, PathArguments, ReturnType, Type};

const COLLECTIONS: [&str; 10] =
    ["Vec", "VecDeque", "LinkedList", "BinaryHeap", "HashSet", "BTreeSet", "HashMap", "BTreeMap", "String", "str"];

pub struct Unknowns<'s> {
    source: &'s Source,
    block: &'s Block,
    /// The names of the type parameters of the block and the function.
    generic: Vec<String>,
    /// The definitions that are being unfolded.
    open: Vec<String>,
    parts: usize,
    pub variables: Vec<Variable>,
    pub pointers: Pointers,
    /// The paths to parts that are of the block's type, but with other arguments: `File<Open>` in `impl File<Closed>`.
    pub siblings: Vec<String>,
}

/// What the parameters of a definition stand for, and the same for where those were written.
#[derive(Clone, Copy, Default)]
struct Arguments<'a> {
    types: &'a [(String, &'a Type)],
    outer: Option<&'a Arguments<'a>>,
    /// What `Self` is, inside a definition.
    own: Option<&'a str>,
    /// How many definitions were being unfolded where the types were written.
    depth: usize,
}

pub fn integer(name: &str) -> Option<Integer> {
    if let Some(plan::Type::Int(ty)) = plan::Type::named(name) { Some(ty) } else { None }
}

/// The types that a path ends with. A constant among them keeps its place.
pub fn arguments_of(ty: &syn::Path) -> Vec<Type> {
    let Some(PathArguments::AngleBracketed(list)) = ty.segments.last().map(|last| &last.arguments) else {
        return Vec::new();
    };
    let argument = |one: &GenericArgument| match one {
        GenericArgument::Type(ty) => Some(ty.clone()),
        GenericArgument::Const(value) => Some(Type::Verbatim(value.to_token_stream())),
        _ => None,
    };
    list.args.iter().filter_map(argument).collect()
}

impl<'s> Unknowns<'s> {
    pub fn new(source: &'s Source, block: &'s Block, generics: &Generics) -> Self {
        let generic = block.generics.type_params().chain(generics.type_params()).map(|one| one.ident.to_string());
        let (open, variables, pointers, siblings) = Default::default();
        Unknowns { source, block, generic: generic.collect(), open, parts: 0, variables, pointers, siblings }
    }

    pub fn value(&mut self, ty: &Type, path: &str) -> Value {
        self.parts = 0;
        self.make(ty, path, &Arguments::default())
    }

    fn make(&mut self, ty: &Type, path: &str, arguments: &Arguments<'_>) -> Value {
        let opaque = || Value::Opaque(ty.to_token_stream().to_string().replace(' ', ""));
        self.parts += 1;
        match ty {
            _ if self.parts > limits::VALUE_PARTS => opaque(),
            Type::Paren(inner) => self.make(&inner.elem, path, arguments),
            Type::Reference(to) => {
                let is_static = to.lifetime.as_ref().is_some_and(|one| one.ident == "static");
                self.hold(
                    path,
                    match (is_static && words(&to.elem) != ["str"], to.mutability.is_some()) {
                        (false, false) => "&{}",
                        (false, true) => "&mut {}",
                        (true, false) => "&*Box::leak(Box::new({}))",
                        (true, true) => "Box::leak(Box::new({}))",
                    },
                );
                self.make(&to.elem, path, arguments)
            }
            Type::Tuple(tuple) => Value::tuple(self.several(tuple.elems.iter(), "", path, arguments)),
            Type::Slice(slice) => Value::Collection(self.collection("slice", &[&slice.elem], None, path, arguments)),
            Type::Array(array) => match self.length(&array.len, arguments) {
                Some(Value::Int(length, _)) => {
                    Value::Collection(self.collection("array", &[&array.elem], Some(length), path, arguments))
                }
                _ => opaque(),
            },
            Type::Path(named) if named.qself.is_none() => {
                self.named(&named.path, path, arguments).unwrap_or_else(opaque)
            }
            _ => opaque(),
        }
    }

    fn length(&self, code: &syn::Expr, arguments: &Arguments<'_>) -> Option<Value> {
        let text = code.to_token_stream().to_string();
        match arguments.types.iter().find(|(own, _)| *own == text) {
            Some((_, given)) => self.length(&syn::parse2(given.to_token_stream()).ok()?, arguments.outer?),
            None => Scope::new(self.source, self.block).operand(code, integer("usize")).ok(),
        }
    }

    /// The variables of the block's `const` parameters, which are the same at entry and at the exit.
    pub fn add_constants(&mut self) -> Vec<(String, Value)> {
        let parameters = self.block.const_parameters();
        parameters.map(|one| (one.ident.to_string(), self.value(&one.ty, &format!("const.{}", one.ident)))).collect()
    }

    fn named(&mut self, ty: &syn::Path, path: &str, arguments: &Arguments<'_>) -> Option<Value> {
        let (all, block) = (names(ty), self.block);
        let (name, qualifiers) = all.split_last()?;
        let given = arguments_of(ty);
        let given = Vec::from_iter(&given);
        if let Some((_, ty)) = arguments.types.iter().find(|(own, _)| *own == all[0]) {
            return qualifiers.is_empty().then(|| {
                // `Pair<Pair<u8>>` is not inside itself.
                let inner = self.open.split_off(arguments.depth);
                let value = self.make(ty, path, arguments.outer.unwrap_or(&Arguments::default()));
                self.open.extend(inner);
                value
            });
        } else if all[0] == "Self" && arguments.own.is_some()
            || arguments.own.is_none() && self.generic.contains(&all[0])
        {
            return None;
        } else if all[0] == "Self" {
            let associated = block.associated_types.iter().find(|(own, _)| own == name).map(|(_, ty)| ty);
            return match if qualifiers.is_empty() { block.self_type.as_ref() } else { Some(associated?) } {
                Some(ty) => Some(self.make(ty, path, arguments)),
                None => self.unfolding("Self", |this| Some(this.observed(path))),
            };
        } else if let Some(item) = self.source.types.get(name).filter(|_| self.source.names.is_local(qualifiers, block))
        {
            let spelling = |ty: &syn::Path| Vec::from_iter(arguments_of(ty).iter().map(words));
            if *name == block.name
                && matches!(&block.self_type, Some(Type::Path(own)) if spelling(&own.path) != spelling(ty))
            {
                self.siblings.push(path.into());
            }
            return self.defined(item.as_ref()?, &given, path, arguments);
        }
        Some(match (name.as_str(), &given[..]) {
            ("bool", []) => Value::Bool(self.variable(path, None)),
            ("Box" | "Rc" | "Arc", [inner]) => {
                let module = match name.as_str() {
                    "Rc" => "std::rc::",
                    "Arc" => "std::sync::",
                    _ => "",
                };
                self.hold(path, &format!("{module}{name}::new({{}})"));
                self.make(inner, path, arguments)
            }
            ("Ghost", [_]) => Value::of_variant(name, Variant::new(0, "", self.several(given, "", path, arguments))),
            ("Option", [_]) => {
                let some = Variant::new(1, "Some", self.several(given, "Some", path, arguments));
                self.data(name, vec![Variant::new(0, "None", []), some], path)
            }
            ("Result", _) => {
                let mut side = |number: usize, name: &str| match given.get(number) {
                    Some(ty) => Variant::new(number, name, self.several([*ty], name, path, arguments)),
                    None => Variant::new(number, name, [Value::Opaque("_".into())]),
                };
                let variants = vec![side(0, "Ok"), side(1, "Err")];
                self.data(name, variants, path)
            }
            _ if COLLECTIONS.contains(&name.as_str()) => {
                let home = self.source.names.for_tests(&all, block, None);
                let is_standard = (home.len() == 1 || matches!(&*home[0], "std" | "alloc" | "core"))
                    && given.len() <= 1 + usize::from(name.ends_with("Map"));
                Value::Collection(Collection { is_standard, ..self.collection(name, &given, None, path, arguments) })
            }
            _ => {
                let ty = integer(name)?;
                Value::Int(self.variable(path, Some([smt::number(ty.min()), smt::number(ty.max())])), Some(ty))
            }
        })
    }

    fn defined(&mut self, item: &Item, given: &[&Type], path: &str, outer: &Arguments<'_>) -> Option<Value> {
        let (name, generics) = match item {
            Item::Struct(one) => (one.ident.to_string(), &one.generics),
            Item::Enum(one) => (one.ident.to_string(), &one.generics),
            Item::Type(one) => (one.ident.to_string(), &one.generics),
            _ => return None,
        };
        let unknown: Type = syn::parse_quote!(_);
        let parameters = generics.params.iter().filter_map(|one| match one {
            GenericParam::Type(one) => Some((one.ident.to_string(), one.default.as_ref().map(|(_, ty)| ty))),
            GenericParam::Const(one) => Some((one.ident.to_string(), None)),
            GenericParam::Lifetime(_) => None,
        });
        // A default is read where the type is used, so it must name no parameter of either place.
        let own = parameters.clone().map(|(name, _)| name).chain(outer.types.iter().map(|(name, _)| name.clone()));
        let open: Vec<_> = own.chain(self.generic.iter().cloned()).chain(["Self".into()]).collect();
        let is_closed = |ty: &&Type| !words(ty).iter().any(|word| open.contains(word));
        let argument = |(place, (name, default)): (usize, (String, Option<_>))| {
            (name, given.get(place).copied().or(default.filter(is_closed)).unwrap_or(&unknown))
        };
        let types: Vec<_> = parameters.enumerate().map(argument).collect();
        let arguments = Arguments { types: &types, outer: Some(outer), own: Some(&name), depth: self.open.len() };
        self.unfolding(&name, |this| {
            let mut variant = |number: usize, name: String, fields: &Fields| {
                let field = |(place, field): (usize, &syn::Field)| {
                    let own = field.ident.as_ref().map_or(place.to_string(), ToString::to_string);
                    let value = this.make(&field.ty, &Variant::path(&name, path, &own), &arguments);
                    (own, value)
                };
                let is_bare = matches!(fields, Fields::Unit);
                Variant { number, fields: fields.iter().enumerate().map(field).collect(), name, is_bare }
            };
            let variants = match item {
                Item::Struct(one) => vec![variant(0, String::new(), &one.fields)],
                Item::Enum(one) if !one.variants.is_empty() => {
                    let all = one.variants.iter().enumerate();
                    all.map(|(number, one)| variant(number, one.ident.to_string(), &one.fields)).collect()
                }
                Item::Type(alias) => return Some(this.make(&alias.ty, path, &arguments)),
                _ => return None,
            };
            Some(this.data(&name, variants, path))
        })
    }

    /// A type inside itself is opaque.
    fn unfolding(&mut self, name: &str, make: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        if self.open.iter().any(|open| open == name) {
            return None;
        }
        self.open.push(name.into());
        let value = make(self);
        self.open.pop();
        value
    }

    /// A trait's `Self` is known by its getters: those that take only `&self`, and promise nothing.
    fn observed(&mut self, path: &str) -> Value {
        let (block, mut fields) = (self.block, Vec::new());
        for function in &block.functions {
            if let ([(_, Type::Reference(to))], ReturnType::Type(_, ty)) =
                (&function.parameters()[..], &function.signature.output)
                && function.signature.receiver().is_some()
                && to.mutability.is_none()
                && function.clauses.iter().all(|one| matches!(one.claim, Claim::Assignable(_) | Claim::Helper))
            {
                let name = &function.signature.ident;
                fields.push((format!("{name}()"), self.make(ty, &format!("{path}.{name}"), &Arguments::default())));
            }
        }
        Value::of_variant(&block.name, Variant { fields, ..Variant::new(0, "", []) })
    }

    fn several<'t>(
        &mut self,
        types: impl IntoIterator<Item = &'t Type>,
        variant: &str,
        path: &str,
        arguments: &Arguments<'_>,
    ) -> Vec<Value> {
        let paths = (0..).map(|place: usize| Variant::path(variant, path, &place.to_string()));
        types.into_iter().zip(paths).map(|(ty, path)| self.make(ty, &path, arguments)).collect()
    }

    fn data(&mut self, name: &str, variants: Vec<Variant>, path: &str) -> Value {
        let tag = match variants.len() - 1 {
            0 => smt::number(0),
            last => self.variable(&format!("{path}#variant"), Some([smt::number(0), smt::number(last)])),
        };
        Value::Data(Data { name: name.into(), tag, variants })
    }

    fn collection(
        &mut self,
        kind: &str,
        items: &[&Type],
        length: Option<Term>,
        path: &str,
        arguments: &Arguments<'_>,
    ) -> Collection {
        let (known, inside) = (self.variables.len(), format!("{path}[]"));
        let item = match items {
            [_, _, ..] if kind.ends_with("Map") => {
                Value::tuple(self.several(items[..2].iter().copied(), "", &inside, arguments))
            }
            [item, ..] => self.make(item, &inside, arguments),
            [] => Value::Opaque("char".into()),
        };
        self.variables.truncate(known);
        // What a call is given is in memory, and so has room to grow. No allocation is larger than `isize::MAX` bytes.
        let most = match (item.has_size(), path.starts_with("in")) {
            (true, true) => smt::number(limits::HELD_ITEMS),
            (true, false) => smt::number(i64::MAX),
            (false, _) => smt::number(u64::MAX),
        };
        let length = length.unwrap_or_else(|| self.variable(&format!("{path}#len"), Some([smt::number(0), most])));
        Collection { kind: kind.into(), length, item: Box::new(item), is_standard: true }
    }

    fn hold(&mut self, path: &str, pointer: &str) {
        let held = self.pointers.entry(path.into()).or_insert_with(|| "{}".into());
        *held = held.replace("{}", pointer);
    }

    fn variable(&mut self, path: &str, bounds: Option<[Term; 2]>) -> Term {
        let ascii: String = path.chars().flat_map(char::escape_default).filter(|&one| one != '\\').collect();
        let name = format!("|{ascii}|");
        self.variables.push(Variable { name: name.clone(), bounds });
        name
    }
}
