//! A function as a test can use it: whether it can be called, with which arguments, and what state it leaves.

use super::TestOptions;
use super::calls::{sample, unwrapping};
use crate::contracts::call::Call;
use crate::contracts::clause::{Name, Scope};
use crate::contracts::smt::{self, Term, Variable};
use crate::contracts::source::{Block, Function, Source, has, last_name};
use crate::contracts::types::Unknowns;
use crate::contracts::value::{Data, Value};
use crate::limits;
use enforce_rust::contract::syntax::Claim;
use syn::{GenericParam, Item, TypeParamBound, WherePredicate};

/// The traits of `i32`, which stands for a type parameter that asks for no others.
const USUAL_TRAITS: [&str; 13] = [
    "Clone",
    "Copy",
    "Debug",
    "Default",
    "Display",
    "Eq",
    "Hash",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Send",
    "Sized",
    "Sync",
];

pub struct Operation<'s> {
    pub source: &'s Source,
    pub call: Call<'s>,
    /// Whether it is no call, but a `Self` that is written out as its only argument.
    pub is_literal: bool,
    /// Why no test can call it.
    pub obstacle: Option<String>,
    /// That the call begins well, with arguments that meet their own types' invariants.
    pub begins: Term,
    /// That its arguments can be written down.
    pub writable: Term,
    /// The names of its type parameters.
    pub generic: Vec<String>,
    /// `self` after a call, and its variables.
    pub after: Value,
    pub state: Vec<Variable>,
    /// If it leaves a `self` to go on with: when it does, and that `state` is that one.
    pub leaves: Option<(Term, Term)>,
}

impl<'s> Operation<'s> {
    /// What makes a value of a type that has no constructor. `function` is [`literal`].
    pub fn literal(source: &'s Source, block: &'s Block, function: &'s Function, options: &TestOptions) -> Self {
        let operation = Operation::new(source, block, function, options);
        let leaves = same(&operation.after, &operation.call.parameters[0].entry).map(|same| (smt::truth(true), same));
        Operation { is_literal: true, leaves, ..operation }
    }

    pub fn new(source: &'s Source, block: &'s Block, function: &'s Function, options: &TestOptions) -> Self {
        let call = Call::new(source, block, function);
        let parameters = block.generics.type_params().chain(function.signature.generics.type_params());
        let generic: Vec<_> = parameters.map(|one| one.ident.to_string()).collect();
        let is_child = options.module.is_none();
        let (mut begins, mut writable) = (vec![call.entered().holds], Vec::new());
        for parameter in call.parameters.iter().filter(|one| one.name != "self") {
            parameter.entry.walk("", "true", &mut |_, exists, part| {
                let (is_valid, can_be_written) = judge(source, part, &generic, is_child);
                begins.push(smt::implies(exists, &is_valid));
                writable.push(smt::implies(exists, &can_be_written));
            });
        }
        let mut unknowns = Unknowns::new(source, block, &syn::Generics::default());
        let state = unknowns.value(&syn::parse_quote!(Self), "out:self");
        let leaves = match (call.receiver(), &call.made[..]) {
            (Some(this), _) if this.is_reference && this.exit.is_some() => Some((smt::truth(true), smt::truth(true))),
            (_, [(exists, made), ..]) if unwrapping(&call).is_some() => {
                same(&state, made).map(|same| (exists.clone(), same))
            }
            _ => None,
        };
        let (begins, writable) = (smt::all(begins), smt::all(writable));
        let obstacle = obstacle(source, &call, is_child)
            .or((writable == "false").then(|| "an argument cannot be written down".into()));
        Operation {
            source,
            is_literal: false,
            call,
            obstacle,
            begins,
            writable,
            generic,
            after: state,
            state: unknowns.variables,
            leaves,
        }
    }

    pub fn is_tested(&self) -> bool {
        self.call.block.binds(self.call.function) && !self.is_literal
    }

    /// That it is called, and ends as its contract allows.
    pub fn runs(&self) -> Term {
        smt::all([&self.begins, &smt::any([self.call.returned().holds, self.call.panicked().holds])])
    }

    /// That it is called, and leaves `state`.
    pub fn moves(&self) -> Option<Term> {
        let (exists, is_state) = self.leaves.as_ref().filter(|_| self.obstacle.is_none())?;
        Some(smt::all([&self.begins, &self.writable, &self.call.returned().holds, exists, is_state]))
    }

    /// The variables of the arguments.
    pub fn arguments(&self) -> impl Iterator<Item = &Variable> {
        self.call.inputs.iter().filter(|one| one.name.starts_with("|in."))
    }

    /// All but those of `self`.
    pub fn locals(&self) -> impl Iterator<Item = &Variable> {
        self.arguments().chain(self.call.outputs.iter().filter(|one| one.name.starts_with("|out.")))
    }
}

/// The function that [`Operation::literal`] stands on.
pub fn literal() -> Function {
    let (signature, visibility) = (syn::parse_quote!(fn __literal(value: Self)), syn::parse_quote!(pub));
    Function { signature, clauses: Vec::new(), visibility, is_conditional: false }
}

/// That two values are alike in all their terms, if they have one shape.
fn same(one: &Value, other: &Value) -> Option<Term> {
    let (one, other) = (one.terms(), other.terms());
    (one.len() == other.len()).then(|| smt::all(one.iter().zip(&other).map(|(one, other)| smt::equal(one, other))))
}

/// For one part of an argument: that it meets its type's invariants, and that a test can write it.
fn judge(source: &Source, part: &Value, generic: &[String], is_child: bool) -> (Term, Term) {
    match part {
        Value::Opaque(ty) => (smt::truth(true), smt::truth(sample(ty, generic).is_some())),
        Value::Collection(all) if !all.is_standard || all.kind == "array" && smt::constant(&all.length).is_none() => {
            (smt::truth(true), smt::truth(false))
        }
        Value::Collection(all) => {
            let mut is_free = true;
            all.item.walk("", "true", &mut |_, _, item| {
                let (is_valid, can_be_written) = judge(source, item, generic, is_child);
                is_free &= is_valid == "true" && can_be_written != "false";
            });
            let are_distinct = all.kind.ends_with("Set") || all.kind.ends_with("Map");
            let most = if are_distinct || !is_free { usize::from(is_free) } else { limits::WRITTEN_ITEMS };
            let fits = smt::apply("<=", &all.length, &smt::number(most));
            (smt::truth(true), smt::constant(&all.length).map_or(fits, |length| smt::truth(length <= most as i128)))
        }
        Value::Data(data) if !data.name.is_empty() => {
            let mut facts = Vec::new();
            for block in source.blocks.iter().filter(|block| block.name == data.name) {
                let clauses = source.parent(block).into_iter().chain([block]).flat_map(|one| &one.clauses);
                if block.const_parameters().next().is_some() && clauses.clone().next().is_some() {
                    return (smt::truth(true), smt::truth(false));
                }
                let mut scope = Scope::new(source, block);
                scope.names.push(Name { name: "self".into(), value: part.clone(), old: None });
                for clause in clauses {
                    let Claim::Invariant(condition) = &clause.claim else { continue };
                    facts.push(scope.fact(condition));
                }
            }
            let is_clear = smt::truth(facts.iter().all(|fact| fact.doubt.is_none()));
            let can_be_written = smt::all([is_clear, smt::not(&is_hidden(source, data, is_child))]);
            (smt::all(facts.iter().map(|fact| fact.passes())), can_be_written)
        }
        _ => (smt::truth(true), smt::truth(true)),
    }
}

/// That a test cannot name its type, its variant or one of its fields, or cannot tell which fields it has.
fn is_hidden(source: &Source, data: &Data, is_child: bool) -> Term {
    let Some((module, visibility)) = source.names.home(&data.name) else { return smt::truth(false) };
    let hides = |visibility| !source.names.is_visible(module, visibility, is_child);
    let is_unsure = |attributes: &[syn::Attribute], fields: &syn::Fields| {
        !is_child && has(attributes, "non_exhaustive") || fields.iter().any(|field| has(&field.attrs, "cfg"))
    };
    match source.types.get(&data.name) {
        _ if hides(visibility) => smt::truth(true),
        Some(Some(Item::Struct(one))) => {
            smt::truth(one.fields.iter().any(|field| hides(&field.vis)) || is_unsure(&one.attrs, &one.fields))
        }
        Some(Some(Item::Enum(item))) => {
            let variants = item.variants.iter().zip(&data.variants);
            let hidden = variants.filter(|(one, _)| has(&one.attrs, "cfg") || is_unsure(&one.attrs, &one.fields));
            smt::any(hidden.map(|(_, variant)| data.is(variant)))
        }
        _ => smt::truth(false),
    }
}

fn obstacle(source: &Source, call: &Call<'_>, is_child: bool) -> Option<String> {
    let (signature, generics) = (&call.function.signature, [&call.block.generics, &call.function.signature.generics]);
    let is_usual = |bound: &TypeParamBound| match bound {
        TypeParamBound::Trait(one) => USUAL_TRAITS.contains(&last_name(&one.path).as_str()),
        _ => true,
    };
    let is_open = |parameter: &GenericParam| match parameter {
        GenericParam::Type(one) => !one.bounds.iter().all(is_usual),
        other => matches!(other, GenericParam::Const(_)),
    };
    let is_parameter = |ty: &syn::Type| {
        let mut names = generics.iter().flat_map(|one| one.type_params());
        matches!(ty, syn::Type::Path(ty) if ty.path.is_ident("Self") || names.any(|one| ty.path.is_ident(&one.ident)))
    };
    let mut predicates = generics.iter().flat_map(|one| &one.where_clause).flat_map(|one| &one.predicates);
    let is_bounded = predicates.any(|one| {
        matches!(one, WherePredicate::Type(one) if !is_parameter(&one.bounded_ty) || !one.bounds.iter().all(is_usual))
    });
    let (block, names) = (call.block, &source.names);
    let owners = [Some(block.name.clone()), block.implements.as_ref().map(last_name)];
    let is_visible = names.is_visible(&block.module, &call.function.visibility, is_child)
        && owners
            .iter()
            .flatten()
            .filter_map(|name| names.home(name))
            .all(|(home, own)| names.is_visible(home, own, is_child));
    let is_sized = |value: &Value| matches!(value, Value::Data(_) | Value::Int(..) | Value::Bool(_));
    let held = call.pointers.get("in:self").map_or("{}", String::as_str);
    let own_invariants = call.function.clauses.iter().any(|one| matches!(one.claim, Claim::Invariant(_)));
    let doubt = call.admitted.doubt.clone().or(call.entered().doubt.filter(|_| own_invariants));
    Some(match () {
        () if signature.asyncness.is_some() => "it is `async`, and no executor is known".into(),
        () if matches!(signature.safety, syn::Safety::Unsafe(_)) => "it is `unsafe`".into(),
        () if matches!(&call.result, Value::Opaque(ty) if ty == "!") => "it never returns".into(),
        () if call.function.is_conditional => "a `cfg` may leave it out".into(),
        () if owners[1].as_deref() == Some("Drop") => "it cannot be called by name".into(),
        () if !is_visible => "it is not public, or a `cfg` may leave its module out".into(),
        () if is_bounded || generics.iter().any(|one| one.params.iter().any(is_open)) => {
            "no type is known that meets its bounds".into()
        }
        () if held.contains('(') || call.receiver().is_some_and(|this| !is_sized(&this.entry)) => {
            "its receiver is not a type of this file".into()
        }
        () => format!("in its precondition, {}", doubt?.why),
    })
}
