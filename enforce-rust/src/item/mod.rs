//! The items that attributes go on. Bodies stay as tokens: that is faster, and works on code that is half typed.

mod function;

pub use function::{Function, Receiver, bindings};

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Token, Visibility};

pub enum Item {
    Function(Box<Function>),
    Container(Container),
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

impl Container {
    pub fn functions(&mut self) -> impl Iterator<Item = &mut Function> {
        self.members.iter_mut().filter_map(|member| match member {
            Member::Function(function) => Some(&mut **function),
            Member::Other(_) => None,
        })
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
