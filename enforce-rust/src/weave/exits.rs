//! Encloses a body so that all its exits meet: in a closure or an async block, which also catch a `return` that a
//! macro hides, or in a labelled block, where all exits are in plain sight or a closure would change the meaning.

use super::parameters::{self, MovedIn};
use super::{Advice, abort, closure, label, local, never_returns, result, return_type, runtime};
use crate::item::{Attribute, Function, Receiver};
use crate::token::{Token, at, find, is_macro_call};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

/// The statements that run the body and the advice for its exits.
pub fn watch(function: &mut Function, advice: &Advice) -> syn::Result<TokenStream> {
    let Advice { on_result, on_return, on_abort, on_panic, .. } = advice;
    let (ty, result, is_async) = (return_type(function), result(), function.signature.is_async);
    let is_typed = closure::can_be_typed(function);
    if !is_typed {
        closure::annotate(function);
    }
    let MovedIn { rebind, staying } =
        parameters::move_in(function, &[&advice.on_call, &advice.entry], &advice.read_at_exit);
    let is_owner = function.receiver() == Receiver::Owned;
    let reads_self = || crate::words::find_word(advice.read_at_exit.clone(), &|word| word == "self").is_some();
    let takes_self = is_owner && (staying == 0 || is_async) && !reads_self();
    let is_wrapped = !on_panic.is_empty() || is_async && !(on_abort.is_empty() && advice.around_future.is_empty());
    // A closure that only borrowed a `&mut self` could not return a part of it.
    let lends_self = function.receiver() == Receiver::Unique && !function.keeps_self() && !reads_self();
    let block = function.body.clone();
    let body = block.inside();
    let needs_label = || {
        let is_transparent = function.signature.constness.is_some() || function.has_attribute("track_caller");
        // A closure that moves one of several staying parameters would drop it before the others.
        is_transparent && !is_async || staying + usize::from(is_owner && !takes_self) > 1 && !has_macro(body)
    };

    let is_plain = !is_wrapped && !takes_self && !may_leave(body);
    let unused = forget_parameters(function, advice);
    let mut enclosed = if is_plain && is_typed {
        closure::typed(function, quote!({ #rebind #(#body)* }))
    } else if is_plain && !may_diverge(body) {
        let body = function.body.contents();
        quote!({ #rebind #body })
    } else if is_plain {
        run(rebind, &function.body, &unused)
    } else if !is_wrapped
        && !takes_self
        && let Some(block) = label::redirect_returns(&function.body)
    {
        if rebind.is_empty() { block } else { quote!({ #rebind #block }) }
    } else if !is_wrapped && needs_label() {
        labelled(function, &ty, rebind, &function.body, &unused)?
    } else {
        let (runtime, mut start) = (runtime(), hold_self(function, takes_self || lends_self, &ty));
        start.extend(rebind);
        let run = match is_typed {
            true => closure::typed(function, quote!({ #start #(#body)* })),
            false => run(start, &function.body, &unused),
        };
        match is_async {
            // The first `return` tells an async block its type, which `?` and coercions need.
            true => awaited(quote!(async { if false { return #runtime::absurd::<#ty>(); } #run }), advice),
            false if on_panic.is_empty() => quote!(::enforce::__call_once::<#ty>(|| #run)),
            false => quote!(#runtime::catch::<#ty>(|| #run)),
        }
    };
    if !on_panic.is_empty() {
        let panic = local("panic");
        enclosed = quote!(match #enclosed {
            ::core::result::Result::Ok(#result) => #result,
            ::core::result::Result::Err(#panic) => { #on_panic #panic.resume() }
        });
    }
    let (mut statements, mut end_watch) = (TokenStream::new(), None);
    if !on_abort.is_empty() {
        let (runtime, abort, watch, mutability) = (runtime(), abort(), local("watch"), is_async.then(|| quote!(mut)));
        statements = quote!(let #mutability #watch = #runtime::Watch::new(|#abort| { #on_abort }););
        end_watch = Some(quote!(#watch.returned();));
    }
    statements.extend([match never_returns(function) {
        true => quote!(let #result: #ty = #enclosed; #end_watch match #result {}),
        false => quote!(let #result: #ty = #enclosed; #on_result #end_watch #on_return #result),
    }]);
    Ok(statements)
}

/// The `if` hides a body that never finishes, so that our code after it is not called unreachable.
fn run(start: TokenStream, body: &dyn ToTokens, unused: &TokenStream) -> TokenStream {
    let run = quote!(if true #body else { #unused ::enforce::__absurd() });
    if start.is_empty() { run } else { quote!({ #start #run }) }
}

/// What a branch that is never taken begins with. In a `const fn` it must not seem to drop what the body moves.
fn forget_parameters(function: &Function, advice: &Advice) -> TokenStream {
    let (runtime, mut statements) = (runtime(), TokenStream::new());
    let owned = function.signature.receiver().into_iter().chain(function.signature.parameters());
    for parameter in owned.filter(|_| function.signature.constness.is_some()) {
        if parameter.is_inert() || parameter.reference().is_some() {
            continue;
        }
        for name in parameter.names() {
            if crate::words::find_word(advice.read_at_exit.clone(), &|word| *word == name).is_none() {
                let conditions = parameter.conditions();
                statements.extend([quote!(#conditions #runtime::forget(#name);)]);
            }
        }
    }
    statements
}

/// An expression of type `ty` that runs `block`, in which `return` leaves only the block.
pub fn labelled(
    function: &Function,
    ty: &TokenStream,
    start: TokenStream,
    block: &Token,
    unused: &TokenStream,
) -> syn::Result<TokenStream> {
    let (runtime, label, result) = (runtime(), label::label(), result());
    let run = run(quote!(), &label::redirect_exits(block)?, unused);
    let (unseen, name) = (local("unseen"), function.name());
    Ok(quote!({
        let #unseen = #runtime::Unseen(#name);
        let #result: #ty = #label: { #start if false { #unused break #label #runtime::absurd(); } #run };
        #runtime::forget(#unseen);
        #result
    }))
}

fn awaited(mut future: TokenStream, advice: &Advice) -> TokenStream {
    let (runtime, body, watch, around) = (runtime(), local("body"), local("watch"), &advice.around_future);
    // Pinned here, the body takes its room in the function's future once.
    let mut wrap = |wrapper: TokenStream| {
        future = quote!(#wrapper(::core::pin::pin!(#future)));
    };
    if !around.is_empty() {
        wrap(around.clone());
    }
    if !advice.on_panic.is_empty() {
        wrap(quote!(#runtime::catch_future));
    }
    if !advice.on_abort.is_empty() {
        wrap(quote!(#watch.over));
    }
    quote!({ let #body = #future.await; #body })
}

/// Capturing all of `self`, in the way that the function holds it, keeps its drop order, its auto traits and its lints.
pub fn hold_self(function: &mut Function, takes_self: bool, ty: &TokenStream) -> TokenStream {
    let (runtime, this, receiver) = (runtime(), function.self_alias(), function.receiver());
    if takes_self {
        if function.signature.receiver().is_some_and(|one| one.name().is_some() && one.is_mutable())
            && assigns_to_self(function)
        {
            // rustc does not count a captured value's `Drop` as reading it.
            function.attributes.push(Attribute::new(quote!(allow(unused_assignments))));
        }
        // Unlike `move`, this leaves the parameters that an exit reads where they are.
        let moved = local("moved");
        quote!(if false { let #moved = #this; return #runtime::absurd::<#ty>(); })
    } else if receiver == Receiver::Unique && (function.signature.is_async || assigns_to_self(function)) {
        quote!(let _ = &mut *#this;)
    } else {
        TokenStream::new()
    }
}

/// Whether the body has a `self.field = …`, or one with another operator.
fn assigns_to_self(function: &Function) -> bool {
    let assigns = &mut |tokens: &[Token], mut place: usize| {
        let is_self = tokens[place].is("self");
        while is_self && at(tokens, place + 1) == "." {
            place += 2;
        }
        is_self && tokens.get(place + 1).is_some_and(Token::is_assignment)
    };
    find(function.body.inside(), assigns).is_some()
}

fn may_leave(body: &[Token]) -> bool {
    find(body, &mut |tokens, place| tokens[place].is("return") || tokens[place].is("?") || is_macro_call(tokens, place))
        .is_some()
}

/// Only a call or a `loop` can keep a body without exits from finishing.
fn may_diverge(body: &[Token]) -> bool {
    find(body, &mut |tokens, place| matches!(tokens[place].text(), "(" | "loop" | "match" | "await" | "")).is_some()
}

fn has_macro(body: &[Token]) -> bool {
    find(body, &mut is_macro_call).is_some()
}
