//! The items that attributes go on. Bodies stay as tokens: that is faster, and works on code that is half typed.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{Attribute, FnArg, Ident, Pat, ReceiverKind, Signature, Token, Type, Visibility};

pub enum Item {
    Function(Box<Function>),
    Container(Container),
}

pub struct Function {
    /// The outer attributes.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub signature: Signature,
    pub inner_attributes: Vec<Attribute>,
    /// The statements, in their braces.
    pub body: Group,
}

/// An impl block or an inline module.
pub struct Container {
    pub attributes: Vec<Attribute>,
    pub is_module: bool,
    header: TokenStream,
    braces: syn::token::Brace,
    inner_attributes: Vec<Attribute>,
    members: Vec<Member>,
    /// Items that go inside a module, or beside an impl block.
    pub declarations: TokenStream,
}

enum Member {
    Function(Box<Function>),
    Other(TokenStream),
}

/// How a function takes `self`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    None,
    Shared,
    Unique,
    /// By value, or as a `Box`, `Arc` or `Pin`.
    Owned,
}

impl Parse for Item {
    fn parse(input: ParseStream) -> syn::Result<Item> {
        if starts_function(input) {
            return input.parse().map(Item::Function);
        }
        let attributes = input.call(Attribute::parse_outer)?;
        let mut header = input.parse::<Visibility>()?.into_token_stream();
        input.parse::<Option<Token![unsafe]>>()?.to_tokens(&mut header);
        let is_module = input.peek(Token![mod]);
        if !is_module && !input.peek(Token![impl]) {
            return Err(input.error("expected a function, an impl block or an inline module"));
        }
        // Braces can also come earlier, around a const argument.
        while input.cursor().token_tree().is_some_and(|(_, rest)| !rest.eof()) {
            header.append(input.parse::<TokenTree>()?);
        }
        let content;
        let braces = syn::braced!(content in input);
        let (inner_attributes, mut members) = (content.call(Attribute::parse_inner)?, Vec::new());
        while !content.is_empty() {
            members.push(match starts_function(&content) {
                true => Member::Function(content.parse()?),
                false if is_module => Member::Other(content.parse::<syn::Item>()?.into_token_stream()),
                false => Member::Other(content.parse::<syn::ImplItem>()?.into_token_stream()),
            });
        }
        let declarations = TokenStream::new();
        Ok(Item::Container(Container {
            attributes,
            is_module,
            header,
            braces,
            inner_attributes,
            members,
            declarations,
        }))
    }
}

fn starts_function(input: ParseStream) -> bool {
    let ahead = input.fork();
    let qualifiers = || -> syn::Result<()> {
        ahead.call(Attribute::parse_outer)?;
        ahead.parse::<Visibility>()?;
        ahead.parse::<Option<Token![const]>>()?;
        ahead.parse::<Option<Token![async]>>()?;
        ahead.parse::<Option<Token![unsafe]>>()?;
        ahead.parse::<Option<syn::Abi>>().map(drop)
    };
    qualifiers().is_ok() && ahead.peek(Token![fn])
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Function> {
        let (attributes, visibility, signature) = (input.call(Attribute::parse_outer)?, input.parse()?, input.parse()?);
        if input.peek(Token![;]) {
            return Err(input.error("a function without a body has no calls to watch; put this on its implementations"));
        }
        let content;
        let braces = syn::braced!(content in input);
        let inner_attributes = content.call(Attribute::parse_inner)?;
        let mut body = Group::new(Delimiter::Brace, content.parse()?);
        body.set_span(braces.span.join());
        Ok(Function { attributes, visibility, signature, inner_attributes, body })
    }
}

impl Container {
    pub fn functions(&mut self) -> impl Iterator<Item = &mut Function> {
        self.members.iter_mut().filter_map(|member| match member {
            Member::Function(function) => Some(&mut **function),
            Member::Other(_) => None,
        })
    }
}

impl Function {
    pub fn name(&self) -> String {
        self.signature.ident.unraw().to_string()
    }

    pub fn receiver(&self) -> Receiver {
        let by_reference = |unique: bool| if unique { Receiver::Unique } else { Receiver::Shared };
        match self.signature.receiver().map(|receiver| &receiver.kind) {
            None => Receiver::None,
            Some(ReceiverKind::Reference(_, _, unique)) => by_reference(unique.is_some()),
            Some(ReceiverKind::Typed(_, ty)) => match &**ty {
                Type::Reference(reference) => by_reference(reference.mutability.is_some()),
                _ => Receiver::Owned,
            },
            Some(_) => Receiver::Owned,
        }
    }

    /// The names that the parameters bind, each with whether it is a whole parameter of a `&` type.
    pub fn parameters(&self) -> Vec<(Ident, bool)> {
        let typed = self.signature.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(typed) => Some(typed),
            FnArg::Receiver(_) => None,
        });
        let names = |typed: &syn::PatType| {
            let is_shared =
                matches!((&*typed.pat, &*typed.ty), (Pat::Ident(_), Type::Reference(to)) if to.mutability.is_none());
            bindings(&mut typed.pat.as_ref().clone(), &mut |_| {}).into_iter().map(move |name| (name, is_shared))
        };
        typed.flat_map(names).collect()
    }

    /// Whether `self` can still be read when the body has returned: it is borrowed, and not lent on to the result.
    /// A constructor's is the value that it makes.
    pub fn keeps_self(&self) -> bool {
        struct Lends(Option<syn::Lifetime>, bool);
        impl VisitMut for Lends {
            fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
                self.1 |= lifetime.ident == "_" || self.0.as_ref() == Some(lifetime);
            }
            fn visit_type_mut(&mut self, ty: &mut Type) {
                self.1 |= matches!(ty, Type::ImplTrait(_) | Type::Reference(syn::TypeReference { lifetime: None, .. }));
                syn::visit_mut::visit_type_mut(self, ty);
            }
        }
        let borrow = self.signature.receiver().and_then(|receiver| match &receiver.kind {
            ReceiverKind::Reference(_, lifetime, _) => lifetime.clone(),
            _ => None,
        });
        let mut lends = Lends(borrow, false);
        lends.visit_return_type_mut(&mut self.signature.output.clone());
        match self.receiver() {
            Receiver::None | Receiver::Shared => true,
            Receiver::Unique => !lends.1,
            Receiver::Owned => false,
        }
    }

    /// What stands for `self` in Rust that a property adds to this function.
    pub fn self_alias(&self) -> Ident {
        let receiver = self.signature.receiver();
        receiver.map_or_else(|| crate::weave::local("this"), |receiver| Ident::new("self", receiver.self_token.span))
    }

    /// `tokens` with each `self` as this function can read it, whichever macro wrote the one or the other.
    pub fn adopt(&self, tokens: TokenStream) -> TokenStream {
        let adopt = |token| match token {
            TokenTree::Ident(word) if word == "self" => TokenTree::Ident(self.self_alias()),
            TokenTree::Group(group) => {
                let mut adopted = Group::new(group.delimiter(), self.adopt(group.stream()));
                adopted.set_span(group.span());
                TokenTree::Group(adopted)
            }
            other => other,
        };
        tokens.into_iter().map(adopt).collect()
    }

    /// Lets woven code change a `self` that is taken by value. Callers see no difference.
    pub fn make_self_mutable(&mut self) {
        if let Some(FnArg::Receiver(receiver @ syn::Receiver { kind: ReceiverKind::Value, .. })) =
            self.signature.inputs.first_mut()
        {
            receiver.mutability.get_or_insert_default();
        }
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute.path().is_ident(name))
    }
}

/// The names that `pattern` binds, in order, after `change` has seen each.
pub fn bindings(pattern: &mut Pat, change: &mut dyn FnMut(&mut syn::PatIdent)) -> Vec<Ident> {
    struct Finder<'a>(Vec<Ident>, &'a mut dyn FnMut(&mut syn::PatIdent));
    impl VisitMut for Finder<'_> {
        fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
            self.1(binding);
            self.0.push(binding.ident.clone());
            syn::visit_mut::visit_pat_ident_mut(self, binding);
        }
    }
    let mut finder = Finder(Vec::new(), change);
    finder.visit_pat_mut(pattern);
    finder.0
}

/// The first identifier in `tokens`, at any depth, that passes `test`.
pub fn find_word(tokens: TokenStream, test: &dyn Fn(&Ident) -> bool) -> Option<Ident> {
    let mut after_dot = false;
    tokens.into_iter().find_map(|token| {
        let is_dot = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '.');
        // A word after one dot is a field or a method; after two it ends a range.
        let is_member = std::mem::replace(&mut after_dot, false);
        after_dot = is_dot && !is_member;
        match token {
            TokenTree::Ident(word) if !is_member && test(&word) => Some(word),
            TokenTree::Group(group) => find_word(group.stream(), test),
            _ => None,
        }
    })
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.append_all(&self.attributes);
        self.visibility.to_tokens(tokens);
        self.signature.to_tokens(tokens);
        let mut content = TokenStream::new();
        content.append_all(&self.inner_attributes);
        content.extend(self.body.stream());
        let mut body = Group::new(Delimiter::Brace, content);
        body.set_span(self.body.span());
        tokens.append(body);
    }
}

impl ToTokens for Item {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let container = match self {
            Item::Function(function) => return function.to_tokens(tokens),
            Item::Container(container) => container,
        };
        tokens.append_all(&container.attributes);
        container.header.to_tokens(tokens);
        container.braces.surround(tokens, |tokens| {
            tokens.append_all(&container.inner_attributes);
            for member in &container.members {
                match member {
                    Member::Function(function) => function.to_tokens(tokens),
                    Member::Other(other) => other.to_tokens(tokens),
                }
            }
            tokens.extend(container.is_module.then(|| container.declarations.clone()));
        });
        tokens.extend((!container.is_module).then(|| container.declarations.clone()));
    }
}
