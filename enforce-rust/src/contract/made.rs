//! Finds each `Self` in a function's result, by the type as it is written.
//!
//! What the tokens cannot tell, such as what an alias or a path stands for, is left to rustc (`seek` in the runtime).

use super::runtime;
use super::syntax::{
    operators::{first_of, split},
    text,
};
use crate::item::{Container, ContainerKind, Member, reference};
use crate::token::{self, Kind, Token, at, before, has, listed, unwrapped};
use crate::weave::local;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// The ways to write `Self`, without their lifetimes.
pub struct Spellings(Vec<String>);

/// A search of one result.
pub struct Visit<'a> {
    pub spellings: &'a Spellings,
    /// The statements to run on each, which they know as `this`.
    pub checks: &'a TokenStream,
    pub is_const: bool,
    /// Whether it can hold more than one at a time.
    pub has_several: bool,
}

impl Spellings {
    pub fn new(container: &Container) -> Spellings {
        let mut all = vec!["Self".to_owned()];
        if container.kind == ContainerKind::Impl {
            all.push(spelling(container.self_type().0));
        }
        for member in &container.members {
            if let Member::Other(tokens) = member
                && let [word, name, _, ty @ .., _] = &tokens[..]
                && word.is("type")
                && all.contains(&spelling(ty))
            {
                all.push(format!("Self::{}", name.text()));
            }
        }
        Spellings(all)
    }
}

fn spelling(ty: &[Token]) -> String {
    let (path, arguments) = generic(unwrapped(ty));
    arguments.iter().fold(text(path), |all, one| all + "," + &spelling(one))
}

/// The path of a type, and its arguments other than lifetimes.
fn generic(ty: &[Token]) -> (&[Token], Vec<Vec<Token>>) {
    let open = first_of(ty, 0, &["<"]);
    if open + 1 >= ty.len() {
        return (ty, Vec::new());
    }
    let (mut inside, mut arguments) = (ty[open + 1..ty.len() - 1].to_vec(), Vec::new());
    if before(ty, ty.len()) == ">>" {
        inside.extend(token::read(quote!(>)));
    }
    for argument in listed(&inside) {
        if argument.first().is_some_and(|first| first.kind() != Kind::Lifetime) {
            arguments.push(argument.to_vec());
        }
    }
    (&ty[..open], arguments)
}

impl Visit<'_> {
    /// Statements that check each `Self` in `value`, which is a reference to a `ty`. They are empty if it has none.
    pub fn all(&mut self, ty: &[Token], value: &TokenStream) -> TokenStream {
        let (ty, this, checks) = (unwrapped(ty), local("this"), self.checks);
        let spelt = spelling(ty);
        if self.spellings.0.contains(&spelt) {
            return quote!({ let #this = #value; #checks });
        } else if let Some(reference) = reference(ty) {
            return self.all(reference.to, &quote!(&**#value));
        }
        let mut code = TokenStream::new();
        match at(ty, 0) {
            "(" if ty.len() == 1 => {
                for (place, field) in listed(ty[0].inside()).into_iter().enumerate() {
                    let place = Literal::usize_unsuffixed(place);
                    let field = self.all(field, &quote!(&(#value).#place));
                    self.has_several |= !code.is_empty() && !field.is_empty();
                    code.extend([field]);
                }
            }
            "[" => code = self.held("Vec", 0, split(ty[0].inside(), ";").first().map_or(&[], |item| item), value),
            "crate" | "self" | "super"
                if !self.is_const && self.spellings.0.iter().any(|own| spelt.ends_with(&format!("::{own}"))) =>
            {
                let runtime = runtime();
                code = quote!(for #this in #runtime::probe(&#runtime::seek::<_, Self>(#value)).found() { #checks });
            }
            "impl" | "dyn" | "fn" | "*" | "<" => {}
            _ => {
                let (path, arguments) = generic(ty);
                for (place, argument) in arguments.iter().enumerate() {
                    code.extend([self.held(before(path, path.len()), place, argument, value)]);
                }
            }
        }
        code
    }

    /// The same for what the `holder` has of its type argument at `place`, which is `ty`.
    fn held(&mut self, holder: &str, place: usize, ty: &[Token], value: &TokenStream) -> TokenStream {
        let inner = local("inner");
        let body = self.all(ty, &quote!(#inner));
        if body.is_empty() {
            return body;
        }
        self.has_several |= ["Vec", "VecDeque", "List", "Heap", "Set", "Map"].iter().any(|end| holder.ends_with(end));
        match (holder, place) {
            ("Option", 0) => quote!(if let ::core::option::Option::Some(#inner) = #value { #body }),
            ("Result", 0) => quote!(if let ::core::result::Result::Ok(#inner) = #value { #body }),
            ("Result", 1) => quote!(if let ::core::result::Result::Err(#inner) = #value { #body }),
            _ if self.is_const => quote!(),
            ("Box" | "Rc" | "Arc" | "Cow", 0) => quote!({ let #inner = &**#value; #body }),
            // A `Pin` leads past the pointer that it holds.
            ("Pin", 0) => quote!({ let #inner = &&**#value; #body }),
            ("HashMap" | "BTreeMap", 0) => quote!(for #inner in (#value).keys() { #body }),
            ("HashMap" | "BTreeMap", 1) => quote!(for #inner in (#value).values() { #body }),
            ("Vec", 0) => quote!(for #inner in #value { #body }),
            _ if has(ty, "impl") || has(ty, "=") => quote!(),
            _ => {
                let (runtime, ty) = (runtime(), token::stream(ty));
                quote!(for #inner in #runtime::probe(&#runtime::seek::<_, #ty>(#value)).found() { #body })
            }
        }
    }
}
