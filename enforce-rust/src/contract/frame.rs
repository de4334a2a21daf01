//! Frame conditions: what `assignable` does not list must be as it was.
//!
//! A macro cannot see a type's fields, but a body can change only what it names. So each place that the body names, in
//! `self` or behind a reference parameter, is saved at entry and compared at the exit, unless it is listed or the body
//! plainly only reads it.

use super::clause::{Check, Checks, holds_unique, only_borrows};
use super::syntax::operators::{first_of, is_place, past_fields, without_stars};
use super::syntax::{Claim, Clause, text};
use super::watched::{self, Watched};
use super::{docs, inputs, runtime};
use crate::item::{Function, Parameter, is_primitive};
use crate::token::{self, Concatenate, Token, at, before, has, is_macro_call, is_name, past_function};
use crate::weave::local;
use enforce_runtime::Obligation;
use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Error;

/// Adds the statements for the exit to `code`. Those for the entry go to `checks`.
pub fn check(
    checks: &mut Checks<'_>,
    clauses: &[Clause],
    applies: Option<&TokenStream>,
    code: &mut TokenStream,
) -> syn::Result<()> {
    let (mut frames, mut places, mut listed) = (Vec::new(), Vec::new(), Vec::new());
    for clause in clauses {
        let Claim::Assignable(own) = &clause.claim else { continue };
        frames.push(clause);
        for place in own {
            places.push(place.clone());
            listed.push(without_stars(&place.0));
        }
    }
    let Some(first) = frames.first() else { return Ok(()) };
    let clause = Clause::summing_up(&frames, Claim::Assignable(places), first.message.clone());
    let (check, function) = (Check { applies, ..Check::new(Obligation::Frame, &clause) }, checks.function);
    for place in &listed {
        // This is where rustc finds a field that does not exist.
        let named = checks.expression(&clause, place);
        checks.at_entry.extend([quote!(if false { let _ = &#named; })]);
    }

    for (parameter, root) in roots(function) {
        let is_whole = root.is("self") || parameter.name().is_some();
        let is_unique = match parameter.reference() {
            Some(reference)
                if !reference.is_unique && (checks.is_const() || !is_whole || is_primitive(reference.to)) =>
            {
                continue;
            }
            Some(reference) => reference.is_unique,
            None if holds_unique(&parameter.ty) => true,
            None => continue,
        };
        let is_out_of_reach =
            !is_whole || parameter.reference().is_none() && !(root.is("self") && function.keeps_pinned_self());
        for mut one in watched::find(function.body.inside(), root.text(), is_unique) {
            let path = text(&one.path) + ".";
            if listed.iter().any(|place| path.starts_with(&(text(place) + "."))) {
                continue;
            } else if function.lends(parameter) || is_out_of_reach {
                let why = match is_out_of_reach {
                    true if !is_whole => format!("`{}` is only a part of a parameter", root.text()),
                    true => format!("`{}` holds a `&mut` inside another type", root.text()),
                    false => format!("`{}` may return a borrow of `{}`", checks.name, root.text()),
                };
                let name = text(&one.path);
                let message =
                    format!("{why}, so `{name}` cannot be compared at its exit\nhelp: list it in `assignable`");
                return Err(Error::new(first.span, message));
            }
            // The trial calls are not in an `unsafe` block.
            one.may_be_written |= !one.calls.is_empty()
                && (function.signature.has_qualifier("unsafe") || has(function.body.inside(), "unsafe"));
            code.extend([watch(checks, &check, &root, &one, &listed)]);
        }
    }
    Ok(())
}

/// Each name that a parameter binds, except the copies that a `&` pattern makes.
fn roots(function: &Function) -> Vec<(&Parameter, Token)> {
    let mut roots = Vec::new();
    if let Some(receiver) = function.signature.receiver() {
        roots.push((receiver, Token::new(function.self_alias())));
    }
    for parameter in function.signature.parameters().iter().filter(|one| at(&one.pattern, 0) != "&") {
        for name in parameter.names() {
            roots.push((parameter, Token::new(name)));
        }
    }
    roots
}

/// A call such as `self.cache.get(key)` is taken for a read by its name. So where no frame lists the place, the body
/// gets to it by `&`, and a method of that name that writes does not compile.
pub fn share_reads(function: &mut Function, clauses: &[Clause]) {
    fn list(clauses: &[Clause], listed: &mut Vec<String>) -> bool {
        let mut has_frame = false;
        for clause in clauses {
            if let Claim::Assignable(places) = &clause.claim {
                has_frame = true;
                for place in places {
                    let place = without_stars(&place.0);
                    listed.push(text(&place[..past_fields(place, 0)]) + ".");
                }
            } else if let Claim::Case(case) = &clause.claim {
                has_frame |= list(case, listed);
            }
        }
        has_frame
    }
    let mut listed = Vec::new();
    if !list(clauses, &mut listed) {
        return;
    }
    let is_unique = |name: &Token| {
        let binds = |one: &&Parameter| before(&one.pattern, one.pattern.len()) == name.text();
        inputs(function).iter().any(|one| binds(one) && one.reference().is_some_and(|to| to.is_unique))
    };
    let body = token::rewritten(function.body.inside(), &mut |tokens, place| {
        if let Some(end) = past_function(tokens, place).or(is_macro_call(tokens, place).then_some(place + 3)) {
            return Some((end, token::stream(&tokens[place..end])));
        }
        (is_name(tokens, place) && is_unique(&tokens[place])).then_some(())?;
        let end = past_fields(tokens, place);
        let (path, code) = (text(&tokens[place..end]) + ".", token::stream(&tokens[place..end]));
        let is_listed = listed.iter().any(|one| path.starts_with(one) || one.starts_with(&path));
        let shared = quote_spanned!(Span::mixed_site().located_at(tokens[place].span())=> (*&#code));
        (at(tokens, end) == "." && only_borrows(at(tokens, end + 1)) && !is_listed).then_some((end, shared))
    });
    if let Some(body) = body {
        function.set_body(body);
    }
}

fn watch(
    checks: &mut Checks<'_>,
    check: &Check<'_>,
    root: &Token,
    watched: &Watched,
    listed: &[&[Token]],
) -> TokenStream {
    let (runtime, saved, path) = (runtime(), checks.fresh("saved"), &watched.path);
    let (name, span) = (text(path), Span::mixed_site().located_at(path[path.len() - 1].span()));
    let fields = token::stream(&path[1..]);
    let place = if fields.is_empty() { quote!(*#root) } else { quote!(#root #fields) };
    let (conditions, description) =
        (check.and_then(), format!("`{name}` changed under {}", docs::statement(check.clause)));
    checks.read_at_exit.extend(quote!(#root));
    let exists = watched.condition();
    if checks.is_const() {
        let fail = checks.fail(check, &description, quote!(), &[]);
        checks.at_entry.extend(quote!(#exists let #saved = #place;));
        return quote!(#exists if #conditions #saved != #place { #fail });
    }

    let is_shared = !watched.may_be_written && watched.calls.is_empty();
    let save = if is_shared { quote!(saved_if_shared) } else { quote!(saved) };
    let save = quote!(#runtime::watch(&#place).#save());
    checks.at_entry.extend([match watched.may_be_written {
        true => quote_spanned!(span=> #exists ::enforce::runtime::contract::must_compare(&#place);),
        false => watched.calls.iter().map(|(condition, method)| trial(condition, &place, method)).concatenate(),
    }]);
    let (before, now, mut masks) = (local("before"), local("now"), TokenStream::new());
    for inner in listed {
        if inner.len() > path.len() && text(&inner[..path.len()]) == name {
            masks.extend([mask(checks, check.clause, &inner[path.len()..])]);
        }
    }
    checks.at_entry.extend(quote!(#exists let mut #saved = (#conditions true).then(|| #save);));
    let values = [quote!(#runtime::probe(&#place).shown()), quote!(#runtime::probe(#before).shown())];
    let fail =
        checks.fail(check, &description, quote!(__fail), &[(&name, &values[0]), (&format!("old({name})"), &values[1])]);
    quote! {
        #exists if let ::core::option::Option::Some(#saved) = &mut #saved {
            if let ::core::option::Option::Some(#before) = #saved.change(&#place, |#before, #now| { #masks }) { #fail }
        }
    }
}

/// The statement that brings a part of the copy `before` up to `now`. `steps` are the fields and indexes that lead there.
fn mask(checks: &mut Checks<'_>, clause: &Clause, steps: &[Token]) -> TokenStream {
    let (runtime, before, now) = (runtime(), local("before"), local("now"));
    let (fields, rest) = steps.split_at(first_of(steps, 0, &["["]));
    let fields = token::stream(fields);
    let [index, rest @ ..] = rest else {
        return quote!(#runtime::probe(&(*#now) #fields).copy_to(&mut (*#before) #fields););
    };
    let (kept, is_whole) = (checks.fresh("index"), rest.is_empty());
    // The body may move a key that the frame borrows.
    let (borrow, index) = match index.inside() {
        [mark, key @ ..] if mark.is("&") && at(key, 0) != "*" && is_place(key) => (Some(mark), key),
        index => (None, index),
    };
    let value = checks.expression(clause, index);
    checks.at_entry.extend([quote!(let #kept = ::core::clone::Clone::clone(&(#value));)]);
    let inner = mask(checks, clause, rest);
    quote! {
        #runtime::probe(&(&(*#now) #fields, ::core::clone::Clone::clone(&#borrow #kept)))
            .mask(&mut (*#before) #fields, #is_whole, |#before, #now| { #inner });
    }
}

/// A call that never runs, and compiles only if `place` can be compared or the method takes `&self`.
fn trial(condition: &TokenStream, place: &TokenStream, method: &Token) -> TokenStream {
    quote_spanned!(Span::mixed_site().located_at(method.span())=> #condition if false { let _ = ::enforce::__probe(&#place).access().#method(); })
}
