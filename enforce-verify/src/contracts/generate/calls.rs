//! Prints a sequence of calls, with their arguments, as statements that compile in a test.

use super::TestOptions;
use super::operation::Operation;
use super::write::snake_case;
use crate::contracts::call::{Call, Parameter};
use crate::contracts::solver::Model;
use crate::contracts::source::{Block, last_name};
use crate::contracts::value::{Collection, Value, Variant};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;

/// Those of the prelude's traits that a type can have without an impl in its file.
const COMMON_METHODS: &str =
    "clamp clone clone_from clone_into cmp eq ge gt into le lt max min ne partial_cmp to_owned to_string try_into";
/// Traits that provide methods which take `self`.
const ADAPTED_TRAITS: [&str; 5] = ["BufRead", "Future", "Iterator", "Read", "Stream"];

struct Printer<'a> {
    operation: &'a Operation<'a>,
    options: &'a TestOptions,
}

pub fn statements(calls: &[(&Operation<'_>, Model)], options: &TestOptions) -> Vec<String> {
    let (first, (mut lent, mut lines)) = (calls[0].0, (Vec::new(), Vec::new()));
    let name = snake_case(&first.call.block.name);
    let is_free = syn::parse_str::<syn::Ident>(&name).is_ok() && name != "gen" && name != first.call.block.name;
    let this = if is_free { &name } else { "value" };
    let keeps_borrows = calls.len() > 1 && first.call.block.self_type.to_token_stream().to_string().contains('\'');
    for (step, (operation, model)) in calls.iter().enumerate() {
        let (call, printer, mut arguments) = (&operation.call, Printer { operation, options }, Vec::new());
        for parameter in call.parameters.iter().filter(|one| one.name != "self") {
            let mut argument = printer.argument(&parameter.entry, &parameter.path, model);
            // What the value may go on borrowing must outlive it.
            if keeps_borrows && argument.contains('&') && !operation.is_literal {
                let name = format!("lent_{}", lent.len() + 1);
                lent.push(format!("let {name} = {};", std::mem::replace(&mut argument, name.clone())));
            }
            arguments.push(argument);
        }
        let code = if operation.is_literal { arguments.concat() } else { printer.invocation(this, arguments) };
        let changes =
            |(operation, _): &(&Operation<'_>, _)| operation.call.receiver().is_some_and(|one| one.exit.is_some());
        let mut binding =
            if calls.get(step + 1).is_some_and(changes) { format!("mut {this}") } else { this.to_owned() };
        let ty = printer.code(call.block.self_type.to_token_stream());
        if operation.is_literal && !code.starts_with(&ty) {
            binding += &format!(": {ty}");
        }
        let around = if operation.is_literal { Some("") } else { unwrapping(call) };
        let around = around.filter(|_| step + 1 < calls.len() && !changes(&calls[step]));
        let unboxing = around
            .filter(|variant| call.pointers.contains_key(&result_path(variant)))
            .map(|_| format!("let {} = *{this};", std::mem::replace(&mut binding, this.to_owned())));
        lines.push(match around {
            Some("") => format!("let {binding} = {code};"),
            Some(variant) => {
                format!("let {variant}({binding}) = {code} else {{ panic!(\"its contract promises `{variant}`\") }};")
            }
            None if matches!(call.function.signature.output, syn::ReturnType::Default) => format!("{code};"),
            None => format!("_ = {code};"),
        });
        lines.extend(unboxing);
    }
    [lent, lines].concat()
}

/// The variant around the `Self` that a function returns for the caller to own: `Ok`, `Some`, or nothing.
pub fn unwrapping(call: &Call<'_>) -> Option<&'static str> {
    let Value::Data(result) = &call.result else { return None };
    let is_owned = |path: &str| {
        call.pointers.get(path).is_none_or(|pointer| pointer == "Box::new({})")
            && !call.siblings.iter().any(|one| one == path)
    };
    let is_own = |value: &Value| matches!(value, Value::Data(data) if data.name == call.block.name);
    let holds_it = |name: &&str| {
        result.variant(name).and_then(|one| one.field("0")).is_some_and(is_own) && is_owned(&result_path(name))
    };
    let is_standard = matches!(&*result.name, "Option" | "Result");
    let around =
        if is_own(&call.result) { Some("") } else { ["Ok", "Some"].into_iter().find(holds_it).filter(|_| is_standard) };
    around.filter(|variant| is_owned("out.return") && (variant.is_empty() || !call.pointers.contains_key("out.return")))
}

/// The path to what a variant of the result holds, or with no variant to the result.
fn result_path(variant: &str) -> String {
    if variant.is_empty() { "out.return".into() } else { Variant::path(variant, "out.return", "0") }
}

impl Printer<'_> {
    fn invocation(&self, this: &str, mut arguments: Vec<String>) -> String {
        let (call, signature) = (&self.operation.call, &self.operation.call.function.signature);
        let types: Vec<_> = signature.generics.type_params().map(|_| "i32").collect();
        let types = if types.is_empty() { String::new() } else { format!("::<{}>", types.join(", ")) };
        let ty = self.code(call.block.self_type.to_token_stream());
        let owner = match (&call.block.implements, call.receiver()) {
            // The trait may not be in scope, and other impls may have a method of this name.
            (Some(implemented), _) => format!("<{ty} as {}>::", self.code(implemented.to_token_stream())),
            (None, Some(receiver)) if !receiver.is_reference || !self.may_be_shadowed() => format!("{this}."),
            (None, None) if ty.is_empty() => call.block.module.iter().map(|one| format!("{one}::")).collect(),
            (None, _) => ty.replacen('<', "::<", 1) + "::",
        };
        let borrow = |one: &Parameter| match (one.is_reference, &one.exit) {
            (false, _) => this.to_owned(),
            (true, None) => format!("&{this}"),
            (true, Some(_)) => format!("&mut {this}"),
        };
        arguments.splice(..0, call.receiver().filter(|_| !owner.ends_with('.')).map(borrow));
        format!("{owner}{}{types}({})", signature.ident, arguments.join(", "))
    }

    /// Whether a trait may have a method of this name. A dot prefers that if it borrows less, as `Iterator::take` does.
    fn may_be_shadowed(&self) -> bool {
        let Operation { source, call, .. } = self.operation;
        let name = call.function.signature.ident.to_string();
        let has_it = |block: &Block| {
            let implemented = block.implements.as_ref().filter(|_| block.name == call.block.name).map(last_name);
            (block.is_trait || implemented.is_some()) && block.function(&name).is_some()
                || implemented.is_some_and(|one| ADAPTED_TRAITS.contains(&one.as_str()))
        };
        COMMON_METHODS.split(' ').any(|one| one == name) || source.blocks.iter().any(has_it)
    }

    /// A type or a trait, with `i32` for its parameters.
    fn code(&self, tokens: TokenStream) -> String {
        let (mut text, mut tokens) = (String::new(), tokens.into_iter().peekable());
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Ident(_) if text.ends_with('\'') => text += "_",
                TokenTree::Ident(word) => {
                    let mut path = vec![word.to_string()];
                    while tokens.next_if(|next| next.to_string() == ":").is_some() {
                        path.extend(
                            tokens.next_if(|next| matches!(next, TokenTree::Ident(_))).map(|next| next.to_string()),
                        );
                    }
                    text.extend(text.ends_with(|last: char| last.is_alphanumeric() || last == '_').then_some(' '));
                    text += &self.path(&path);
                }
                TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => {
                    text += &format!("[{}]", self.code(group.stream()))
                }
                TokenTree::Group(group) => text += &format!("({})", self.code(group.stream())),
                other => text += &other.to_string().replace(',', ", "),
            }
        }
        text
    }

    fn path(&self, path: &[String]) -> String {
        let Operation { source, call, generic, .. } = self.operation;
        match path {
            [name] if generic.contains(name) => "i32".into(),
            [name] if name == "Self" => self.code(call.block.self_type.to_token_stream()),
            _ => {
                let crate_name = self.options.module.as_ref().and_then(|module| module.split("::").next());
                source.names.for_tests(path, call.block, crate_name).join("::")
            }
        }
    }

    fn argument(&self, value: &Value, path: &str, model: &Model) -> String {
        let operation = self.operation;
        let text = value.write(model, (path, &operation.call.pointers), &|path, part| match part {
            Value::Collection(all) => {
                let pointer = operation.call.pointers.get(path).map_or("", String::as_str);
                collection(all, model, &self.argument(&all.item, &format!("{path}[]"), &Model::default()), pointer)
            }
            Value::Data(data) => self.path(std::slice::from_ref(&data.name)),
            Value::Opaque(ty) => sample(ty, &operation.generic).unwrap_or_default().into(),
            _ => unreachable!("the rest write themselves"),
        });
        // A `str` has no size, so it is written as what a literal leads to. So is a slice that a pointer owns.
        text.replace("&*\"", "\"").replace("::new(*\"", "::from(\"").replace("::new(*[", "::<[_]>::from([")
    }
}

fn collection(all: &Collection, model: &Model, item: &str, pointer: &str) -> String {
    let is_shared = !pointer.is_empty() && !pointer.contains("mut");
    let length: usize = model.get(&all.length).parse().unwrap_or(0);
    let list = match length {
        0..=3 => format!("[{}]", vec![item; length].join(", ")),
        _ if item.parse::<i8>().is_ok() => format!("[{item}; {length}]"),
        _ => format!("[(); {length}].map(|()| {item})"),
    };
    let text = if length <= 40 { format!("{:?}", "a".repeat(length)) } else { format!("\"a\".repeat({length})") };
    match all.kind.as_str() {
        "slice" if pointer.contains("::new({})") => format!("*{list}"),
        // An array becomes a slice only behind the outermost reference.
        "slice" if !matches!(pointer, "&{}" | "&mut {}") => format!("{list}[..]"),
        "array" | "slice" => list,
        "Vec" if list.ends_with(']') => format!("vec!{list}"),
        "Vec" => format!("Vec::from({list})"),
        "str" if length > 40 && is_shared => format!("*{:?}", "a".repeat(length)),
        "str" if !is_shared => format!("*String::from({text})"),
        "str" => format!("*{text}"),
        "String" => format!("String::from({text})"),
        kind => format!("std::collections::{kind}::from({list})"),
    }
}

/// Some value of a type outside the fragment.
pub fn sample(ty: &str, generic: &[String]) -> Option<&'static str> {
    match ty.replace(' ', "").as_str() {
        "f32" | "f64" => Some("1.0"),
        "char" => Some("'a'"),
        "implInto<String>" | "implAsRef<str>" | "implAsRef<[u8]>" | "implToString" | "implDisplay" | "implDebug" => {
            Some("\"a\"")
        }
        _ => generic.iter().any(|one| one == ty).then_some("1"),
    }
}
