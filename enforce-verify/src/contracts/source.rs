//! Reads the types, constants, signatures and contracts of a Rust file. It never looks into a body.

use super::names::Names;
use super::types::arguments_of;
use crate::limits;
use enforce_compiler::{Diagnostic, Span};
use enforce_rust::contract::syntax::{self, Claim, Clause};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use std::collections::BTreeMap;
use syn::{Attribute, FnArg, Generics, ImplItem, Item, Signature, TraitItem, Type, Visibility};

#[derive(Default)]
pub struct Source {
    /// Structs, enums and aliases by name. A name that is defined twice stands for nothing.
    pub types: BTreeMap<String, Option<Item>>,
    /// The same for constants. One in an impl block is `Type::NAME`.
    pub constants: BTreeMap<String, Option<(Type, syn::Expr)>>,
    pub names: Names,
    pub blocks: Vec<Block>,
}

/// An impl block, a trait, or a function on its own.
#[derive(Default)]
pub struct Block {
    /// The name of the type or trait.
    pub name: String,
    pub module: Vec<String>,
    pub self_type: Option<Type>,
    pub generics: Generics,
    pub is_trait: bool,
    /// The trait that it implements.
    pub implements: Option<syn::Path>,
    /// Whether it has `#[contract_trait]`.
    pub inherits: bool,
    pub associated_types: Vec<(String, Type)>,
    pub clauses: Vec<Clause>,
    pub functions: Vec<Function>,
}

pub struct Function {
    pub signature: Signature,
    pub clauses: Vec<Clause>,
    pub visibility: Visibility,
    /// Whether a `cfg` may leave it out, or one of its parameters.
    pub is_conditional: bool,
}

impl Source {
    pub fn read(text: &str) -> Result<Source, Diagnostic> {
        // A first line for the shell becomes a comment of the same length.
        let script = text.strip_prefix("#!").filter(|rest| !rest.trim_start().starts_with('['));
        let tokens = script.map_or(text.into(), |rest| format!("//{rest}")).parse::<TokenStream>();
        let tokens = tokens.map_err(|error| {
            Diagnostic::error(span(error.span()), "this is not Rust: a bracket, a string or a comment does not match")
        })?;
        check_depth(tokens.clone(), 0)?;
        let mut source = Source::default();
        let read = syn::parse2::<syn::File>(tokens).and_then(|file| source.add(file.items, &[]));
        read.map_err(|error| {
            let text = error.to_string();
            let (message, help) = text.split_once("\nhelp: ").map_or((&*text, None), |(one, two)| (one, Some(two)));
            Diagnostic { help: help.map(Into::into), ..Diagnostic::error(span(error.span()), message) }
        })?;
        for name in source.names.foreign() {
            source.types.entry(name.clone()).and_modify(|own| *own = None);
            source.constants.entry(name.clone()).and_modify(|own| *own = None);
        }
        Ok(source)
    }

    fn add(&mut self, items: Vec<Item>, module: &[String]) -> syn::Result<()> {
        for item in items {
            let mut block = Block { module: module.to_vec(), ..Block::default() };
            self.names.add(&item, module);
            match item {
                Item::Struct(syn::ItemStruct { ref ident, .. })
                | Item::Enum(syn::ItemEnum { ref ident, .. })
                | Item::Type(syn::ItemType { ref ident, .. }) => {
                    define(&mut self.types, ident.to_string(), item.clone())
                }
                Item::Const(one) => define(&mut self.constants, one.ident.to_string(), (*one.ty, *one.expr)),
                Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                    self.add(items, &[module, &[ident.to_string()]].concat())?;
                }
                Item::Fn(one) => block.functions.push(Function::new(&one.attrs, one.sig, one.vis)?),
                Item::Trait(one) => {
                    (block.name, block.is_trait, block.generics) = (one.ident.to_string(), true, one.generics);
                    (block.clauses, block.inherits) = (contract(&one.attrs)?, has(&one.attrs, "contract_trait"));
                    for item in one.items {
                        let TraitItem::Fn(function) = item else { continue };
                        block.functions.push(Function::new(&function.attrs, function.sig, one.vis.clone())?);
                    }
                }
                Item::Impl(one) => self.add_impl(one, &mut block)?,
                _ => {}
            }
            self.blocks.extend((!block.functions.is_empty() || !block.clauses.is_empty()).then_some(block));
        }
        Ok(())
    }

    fn add_impl(&mut self, item: syn::ItemImpl, block: &mut Block) -> syn::Result<()> {
        block.name = match &*item.self_ty {
            Type::Path(ty) => last_name(&ty.path),
            other => other.to_token_stream().to_string(),
        };
        (block.self_type, block.generics) = (Some(*item.self_ty), item.generics);
        block.implements = item.trait_.map(|(path, _)| path);
        (block.clauses, block.inherits) = (contract(&item.attrs)?, has(&item.attrs, "contract_trait"));
        for member in item.items {
            match member {
                ImplItem::Fn(one) => {
                    let visibility = if block.implements.is_some() { syn::parse_quote!(pub) } else { one.vis };
                    let mut function = Function::new(&one.attrs, one.sig, visibility)?;
                    function.is_conditional |= has(&item.attrs, "cfg");
                    block.functions.push(function);
                }
                ImplItem::Const(one) => {
                    define(&mut self.constants, format!("{}::{}", block.name, one.ident), (one.ty, one.expr));
                }
                ImplItem::Type(one) => block.associated_types.push((one.ident.to_string(), one.ty)),
                _ => {}
            }
        }
        Ok(())
    }

    /// The trait whose contracts a block inherits, if the file has it.
    pub fn parent(&self, block: &Block) -> Option<&Block> {
        let path = names(block.implements.as_ref().filter(|_| block.inherits)?);
        let (name, qualifiers) = path.split_last()?;
        let parent = only(self.blocks.iter().filter(|one| one.is_trait && one.name == *name));
        parent.filter(|_| self.names.is_local(qualifiers, block) && self.names.foreign().all(|other| other != name))
    }

    /// The impl blocks of the same type as `block`, itself included.
    pub fn blocks_of_type<'s>(&'s self, block: &'s Block) -> impl Iterator<Item = &'s Block> {
        let is_defined_once = matches!(self.types.get(&block.name), Some(Some(_)));
        let spelling = |one: &Block| one.self_type.to_token_stream().to_string();
        self.blocks.iter().filter(move |one| {
            std::ptr::eq(*one, block) || is_defined_once && one.name == block.name && spelling(one) == spelling(block)
        })
    }

    /// The one function of this name that the type or trait `owner` has. A free function has no owner.
    pub fn function(&self, owner: &str, name: &str) -> Option<(&Block, &Function)> {
        let blocks = || self.blocks.iter().filter(|block| block.name == owner);
        let own = blocks().filter_map(|block| Some((block, block.function(name)?)));
        let provided = blocks().filter_map(|block| Some((block, self.parent(block)?.function(name)?)));
        if self.names.foreign().any(|other| other == if owner.is_empty() { name } else { owner }) {
            return None;
        }
        if own.clone().next().is_some() { only(own) } else { only(provided) }
    }

    /// The enum of the file whose variant a `use` lets `name` stand for.
    pub fn enum_with(&self, name: &str) -> Option<&syn::ItemEnum> {
        only(self.names.opened(name).into_iter().filter_map(|owner| match self.types.get(owner)? {
            Some(Item::Enum(one)) if one.variants.iter().any(|variant| variant.ident == name) => Some(one),
            _ => None,
        }))
    }

    pub fn derives(&self, ty: &str, wanted: &str) -> bool {
        let attributes = match self.types.get(ty) {
            Some(Some(Item::Struct(one))) => &one.attrs,
            Some(Some(Item::Enum(one))) => &one.attrs,
            _ => return matches!(ty, "" | "Option" | "Result"),
        };
        let mut lists = attributes.iter().filter(|one| one.path().is_ident("derive"));
        lists.any(|one| one.meta.to_token_stream().to_string().split([' ', ',', '(', ')']).any(|word| word == wanted))
    }
}

impl Block {
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|one| one.signature.ident == name)
    }

    /// `Purse::credit`.
    pub fn title(&self, function: &Function) -> String {
        let name = &function.signature.ident;
        if self.name.is_empty() { name.to_string() } else { format!("{}::{name}", self.name) }
    }

    /// The `const` parameters of the block, or of a function on its own.
    pub fn const_parameters(&self) -> impl Iterator<Item = &syn::ConstParam> {
        let own = self.functions.first().filter(|_| self.name.is_empty()).map(|one| &one.signature.generics);
        own.unwrap_or(&self.generics).const_params()
    }

    /// Whether it is for its type with any arguments.
    pub fn is_general(&self) -> bool {
        let Some(Type::Path(ty)) = &self.self_type else { return true };
        let types = self.generics.type_params().map(|one| &one.ident);
        let own: Vec<_> = types.chain(self.generics.const_params().map(|one| &one.ident)).map(words).collect();
        arguments_of(&ty.path).iter().all(|one| own.contains(&words(one)))
    }

    /// Whether any contract binds the function.
    pub fn binds(&self, function: &Function) -> bool {
        !function.clauses.is_empty() || !self.clauses.is_empty() || self.inherits && !self.is_trait
    }
}

impl Function {
    fn new(attributes: &[Attribute], signature: Signature, visibility: Visibility) -> syn::Result<Function> {
        let varies = |input: &FnArg| matches!(input, FnArg::Typed(typed) if has(&typed.attrs, "cfg"));
        let is_conditional = has(attributes, "cfg") || signature.inputs.iter().any(varies);
        Ok(Function { signature, clauses: contract(attributes)?, visibility, is_conditional })
    }

    pub fn is_helper(&self) -> bool {
        self.clauses.iter().any(|clause| matches!(clause.claim, Claim::Helper))
    }

    /// The name and type of each parameter, `self` included.
    pub fn parameters(&self) -> Vec<(String, Type)> {
        let parameter = |(place, input): (usize, &FnArg)| match input {
            FnArg::Receiver(receiver) => match &receiver.kind {
                syn::ReceiverKind::Reference(_, _, unique) => ("self".into(), syn::parse_quote!(&#unique Self)),
                syn::ReceiverKind::Typed(_, ty) => ("self".into(), (**ty).clone()),
                _ => ("self".into(), syn::parse_quote!(Self)),
            },
            FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(name) => (name.ident.to_string(), (*typed.ty).clone()),
                _ => (format!("_{place}"), (*typed.ty).clone()),
            },
        };
        self.signature.inputs.iter().enumerate().map(parameter).collect()
    }
}

fn contract(attributes: &[Attribute]) -> syn::Result<Vec<Clause>> {
    syntax::parse(quote!(#(#attributes)*))
}

pub fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|one| last_name(one.path()) == name)
}

fn define<T>(table: &mut BTreeMap<String, Option<T>>, name: String, item: T) {
    table.entry(name).and_modify(|earlier| *earlier = None).or_insert(Some(item));
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

/// syn recurses on brackets and on prefix operators.
fn check_depth(tokens: TokenStream, depth: usize) -> Result<(), Diagnostic> {
    let mut marks = 0;
    for token in tokens {
        marks = if matches!(token, TokenTree::Punct(_)) { marks + 1 } else { 0 };
        if depth + marks > limits::RUST_NESTING {
            let message = format!("this is nested more than {} deep", limits::RUST_NESTING);
            return Err(Diagnostic::error(span(token.span()), message));
        } else if let TokenTree::Group(group) = token {
            check_depth(group.stream(), depth + 1)?;
        }
    }
    Ok(())
}

pub fn names(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}

pub fn last_name(path: &syn::Path) -> String {
    names(path).pop().unwrap_or_default()
}

/// The names and keywords in some code.
pub fn words(code: &impl ToTokens) -> Vec<String> {
    let text = code.to_token_stream().to_string();
    text.split(|one: char| !one.is_alphanumeric() && one != '_')
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}

pub fn span(span: proc_macro2::Span) -> Span {
    let bytes = span.byte_range();
    Span { start: bytes.start, end: bytes.end }
}

/// Where some code is written.
pub fn place(code: &impl ToTokens) -> Span {
    let spans = code.to_token_stream().into_iter().map(|token| span(token.span()));
    spans.filter(|one| one.end > 0).reduce(Span::to).unwrap_or_default()
}
