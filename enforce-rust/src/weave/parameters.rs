//! Moves a function's parameters into its enclosed body, and lends it those that an exit reads.
//!
//! A closure would capture only those that the body moves, and drop them out of turn. Moved in together, they drop in
//! their usual order, and before the code at the exit runs, as they would before the caller went on.

use super::{Advice, local, local_at};
use crate::item::{Attribute, Function, Parameter, Receiver, bindings};
use crate::token::{
    self, Concatenate, Token, at, before, find, find_name, is_macro_call, outside_angles, past_function, rewrite,
    rewritten,
};
use crate::words::find_word;
use enforce_compiler::collections::Gather;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

pub struct MovedIn {
    /// The statements that rebind the parameters.
    pub rebind: TokenStream,
    /// How many that may need dropping stayed behind.
    pub staying: usize,
}

/// The parameters that `at_exit` reads stay, and so do all before them, since later parameters drop first. Those that
/// `at_entry` reads keep their names.
pub fn move_in(function: &mut Function, at_entry: &[&TokenStream], at_exit: &TokenStream) -> MovedIn {
    let (mut statements, mut staying) = (Vec::new(), 0);
    for place in (0..function.signature.parameters().len()).rev() {
        let parameter = &function.signature.parameters()[place];
        if parameter.is_inert() {
            continue;
        }
        let (names, name) = (parameter.names(), parameter.name().cloned());
        let (is_read, is_borrowed) = (mentions(at_exit, &names), parameter.reference().is_some());
        if is_read && let Some(name) = &name {
            if parameter.reference().is_some_and(|to| to.is_unique) {
                statements.push(lend(function, place, name));
                continue;
            }
            leave_outside_box(function, name);
        }
        if is_read || staying > 0 && !is_borrowed {
            staying += usize::from(!is_borrowed);
            continue;
        }
        let is_used = at_entry.iter().any(|code| mentions(code, &names));
        let parameter = &mut function.signature.parameters_mut()[place];
        statements.push(match name.as_ref().map(Token::text) {
            // Clippy objects to any use of a name that says it is unused.
            Some(name) if !is_used && name.starts_with('_') => rebind_whole(parameter, &local(name)),
            None if !is_used => rebind_whole(parameter, &local(&format!("_parameter_{place}"))),
            _ => rebind_names(parameter, is_used),
        });
        // The lints about a parameter now fire where it is bound again.
        parameter.attributes.retain(|attribute| !attribute.is("expect"));
    }
    if function.receiver() == Receiver::Unique && mentions(at_exit, &[function.self_alias()]) {
        statements.push(lend_self(function));
    } else if function.keeps_pinned_self() && mentions(at_exit, &[function.self_alias()]) {
        let this = function.self_alias();
        function.make_self_mutable();
        statements.push(rename_self(function, quote!(#this.as_mut())));
    }
    MovedIn { rebind: statements.into_iter().rev().concatenate(), staying }
}

/// Reborrows a `&mut` parameter, so that the body can move or reassign its own copy.
fn lend(function: &mut Function, place: usize, name: &Token) -> TokenStream {
    if find_name(function.body.inside(), name.text()).is_none() {
        return TokenStream::new();
    }
    let parameter = &mut function.signature.parameters_mut()[place];
    let (conditions, pattern) = (parameter.conditions(), std::mem::replace(&mut parameter.pattern, vec![name.clone()]));
    quote!(#conditions let #(#pattern)* = &mut *#name;)
}

fn is_self(tokens: &[Token], place: usize) -> bool {
    tokens[place].is("self") && token::is_name(tokens, place)
}

/// Passes over what has no `self` of the function's.
fn skip(tokens: &[Token], place: usize) -> Option<(usize, TokenStream)> {
    let is_import = tokens[place].is("use") && at(tokens, place + 1) != "<";
    let end = if is_import { Some(outside_angles(tokens, place, ";")) } else { past_function(tokens, place) };
    end.map(|end| (end, token::stream(&tokens[place..end])))
}

fn with_lent_self(tokens: &[Token]) -> TokenStream {
    rewrite(tokens, &mut |tokens, place| match is_self(tokens, place) {
        // `tracing` writes `self = …` for the name of a field.
        true if at(tokens, place + 1) == "=" && before(tokens, place) != "*" => None,
        true => Some((place + 1, local_at("lent", tokens[place].span()).into_token_stream())),
        false => skip(tokens, place),
    })
}

/// Gives the body `reborrowed` in place of `self`. The statement that binds it must come first.
fn rename_self(function: &mut Function, reborrowed: TokenStream) -> TokenStream {
    let lent = local("lent");
    function.set_body(with_lent_self(function.body.inside()));
    quote!(let mut #lent = #reborrowed;)
}

/// `self` cannot be bound again, so it is reborrowed at each place that would move it. Whether an argument is moved
/// depends on types, so then it gets another name throughout, unless a macro could print that.
fn lend_self(function: &mut Function) -> TokenStream {
    let (this, lent, body) = (function.self_alias(), local("lent"), function.body.inside());
    let is_argument = &mut |tokens: &[Token], place: usize| {
        is_self(tokens, place)
            && matches!(before(tokens, place), " " | "," | ":")
            && matches!(at(tokens, place + 1), " " | ",")
    };
    let is_in_macro = &mut |tokens: &[Token], place: usize| {
        is_macro_call(tokens, place) && mentions(&token::stream(&tokens[place..place + 3]), std::slice::from_ref(&this))
    };
    if find(body, is_argument).is_some() && find(body, is_in_macro).is_none() {
        return rename_self(function, quote!(&mut *#this));
    }
    let body = rewritten(function.body.inside(), &mut |tokens, place| {
        let start = place + usize::from(tokens[place].is("async"));
        if is_self(tokens, place) {
            let is_moved = matches!((before(tokens, place), at(tokens, place + 1)), ("=", ";") | ("in" | "match", "{"));
            return is_moved.then(|| (place + 1, quote!(&mut *#this)));
        } else if at(tokens, start) != "move" {
            return skip(tokens, place);
        }
        let head =
            if at(tokens, start + 1) == "|" { tokens[start + 2..].iter().position(|one| one.is("|"))? + 2 } else { 0 };
        let length = tokens[start + head..].iter().position(|one| matches!(one.text(), "{" | "," | ";"));
        let end = length.map_or(tokens.len(), |length| start + head + length);
        let moving = &tokens[place..end + usize::from(at(tokens, end) == "{" && !is_header(&tokens[start..end]))];
        find_name(moving, "self").filter(|_| !is_header(&tokens[start..end]))?;
        let renamed = with_lent_self(moving);
        Some((place + moving.len(), quote!(({ let #lent = &mut *#this; #renamed }))))
    });
    if let Some(body) = body {
        function.set_body(body);
    }
    TokenStream::new()
}

/// Whether the braces after these tokens are only the first part of an expression.
fn is_header(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| matches!(token.text(), "if" | "match"))
}

/// `async_trait` binds each parameter again in the body. One that only the advice reads is still used.
pub fn keep_used_in_box(function: &mut Function, advice: &Advice) {
    if !function.signature.is_boxed {
        return;
    }
    let is_read = |name: &Ident| {
        [&advice.on_call, &advice.entry, &advice.on_result]
            .iter()
            .any(|code| mentions(code, std::slice::from_ref(name)))
    };
    let names: Vec<_> = function.signature.parameters().iter().flat_map(Parameter::names).filter(is_read).gather();
    for name in names {
        if let Some(statement) = function.rebinding(&name.to_string()) {
            let (earlier, later) = function.body.inside().split_at(statement.end);
            let bound = &earlier[statement.start + 1];
            function.set_body(quote!(#(#earlier)* let _ = &#bound; #(#later)*));
        }
    }
}

/// Removes the `let name = name;` with which `async_trait` begins a body.
fn leave_outside_box(function: &mut Function, name: &Token) {
    if let Some(statement) = function.rebinding(name.text()) {
        let (earlier, later) = (&function.body.inside()[..statement.start], &function.body.inside()[statement.end..]);
        function.set_body(quote!(#(#earlier)* #(#later)*));
    }
}

/// A parameter that only the code at entry reads still `is_used`.
fn rebind_names(parameter: &mut Parameter, is_used: bool) -> TokenStream {
    let (attributes, conditions, mut statements) = (&parameter.attributes, parameter.conditions(), TokenStream::new());
    let mut rebind = |name: &dyn ToTokens, mutability: &dyn ToTokens| {
        statements.extend(quote!(#(#attributes)* let #mutability #name = #name;));
        statements.extend(is_used.then(|| quote!(#conditions let _ = &#name;)));
    };
    if let Some(name) = parameter.name().filter(|_| is_used && parameter.is_mutable()) {
        // Either the code at entry or the body may be the one that changes it.
        statements = quote!(#(#attributes)* #[allow(unused_mut)] let mut #name = #name; #conditions let _ = &#name;);
        parameter.attributes.push(Attribute::new(quote!(allow(unused_mut))));
    } else if let Some(name) = parameter.name().cloned() {
        rebind(&name, &parameter.is_mutable().then(|| &parameter.pattern[0]));
        parameter.pattern = vec![name];
    } else if let Some(mut pattern) = parameter.parsed() {
        bindings(&mut pattern, &mut |one| rebind(&one.ident, &one.by_ref.is_none().then(|| one.mutability.take())));
        parameter.pattern = token::read(pattern.into_token_stream());
    }
    statements
}

/// Takes the pattern apart inside the body, so that what it leaves unbound also drops there.
fn rebind_whole(parameter: &mut Parameter, whole: &Ident) -> TokenStream {
    // To Clippy, `let _name = whole` would be a statement without effect.
    let source = if parameter.name().is_some() { quote!(::core::convert::identity(#whole)) } else { quote!(#whole) };
    let pattern = std::mem::replace(&mut parameter.pattern, vec![Token::new(whole.clone())]);
    let (attributes, conditions) = (&parameter.attributes, parameter.conditions());
    quote!(#conditions let mut #whole = #whole; #(#attributes)* let #(#pattern)* = #source;)
}

fn mentions(code: &TokenStream, names: &[Ident]) -> bool {
    !names.is_empty() && find_word(code.clone(), &|word| names.contains(word)).is_some()
}
