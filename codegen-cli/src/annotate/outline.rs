//! Finds a file's classes and methods with tree-sitter.

use super::existing::Existing;
use enforce_compiler::Span;
use enforce_templates::annotate::{Class, Method, Notation};
use std::collections::BTreeSet;
use std::ops::Range;
use tree_sitter::{Node, Parser, Tree};

/// A class or a C file, with the places that annotations go to.
#[derive(Default)]
pub struct Outline {
    pub class: Class,
    /// For each of its methods.
    pub sites: Vec<Site>,
    /// Its fields, and in C the prototypes of functions that it also defines.
    pub others: Vec<(Vec<String>, Site)>,
    /// Just inside its opening brace.
    pub inside: usize,
    pub is_nested: bool,
}

#[derive(Default)]
pub struct Site {
    pub whole: Range<usize>,
    pub existing: Existing,
    pub is_public: bool,
    /// Where its heading ends.
    pub heading_end: usize,
    /// Its body, with the braces, or else whether it has one without.
    pub block: Option<Range<usize>>,
    pub has_expression_body: bool,
    pub first_statement: Option<usize>,
    pub ends_in_return: bool,
    pub returns: Vec<Return>,
    pub result_type: String,
    pub is_damaged: bool,
    /// Where declarations could go before it, from the innermost `#if` outwards, each with the end of its reach.
    pub anchors: Vec<Range<usize>>,
}

pub struct Return {
    pub whole: Range<usize>,
    pub value: String,
    pub has_effects: bool,
    pub calls: BTreeSet<String>,
}

pub fn parse(text: &str, notation: Notation) -> Tree {
    let language = match notation {
        Notation::Jml => tree_sitter_java::LANGUAGE,
        Notation::Acsl => tree_sitter_c::LANGUAGE,
        Notation::SpecSharp => tree_sitter_c_sharp::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&language.into()).expect("the grammars suit the parser");
    parser.parse(text, None).expect("nothing cancels it")
}

pub fn span(range: Range<usize>) -> Span {
    Span { start: range.start, end: range.end }
}

/// `node` and all below it, in order, but for what is below a node that `enters` turns down.
pub fn walk<'t>(node: Node<'t>, enters: impl Fn(Node<'t>) -> bool) -> impl Iterator<Item = Node<'t>> {
    let mut stack = vec![node];
    std::iter::from_fn(move || {
        let next = stack.pop()?;
        if next == node || enters(next) {
            stack.extend(children(next).into_iter().rev());
        }
        Some(next)
    })
}

pub fn below(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    walk(node, |_| true)
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub fn is_comment(node: &Node<'_>) -> bool {
    node.kind().ends_with("comment")
}

/// The first place that is not the language's syntax.
pub fn first_error(tree: &Tree) -> Option<Span> {
    let error = walk(tree.root_node(), |node| node.has_error()).find(|node| node.is_error() || node.is_missing());
    error.map(|node| span(node.start_byte()..node.end_byte().min(node.start_byte() + 1)))
}

/// The members of a class body or a file, also those under `#if`, each with the comments that come just before it.
pub fn members(body: Node<'_>) -> Vec<(Node<'_>, Vec<Node<'_>>)> {
    let is_group = |node: Node<'_>| node.kind().starts_with("preproc_if") || node.kind().starts_with("preproc_el");
    let is_wrapper =
        |node: Node<'_>| is_group(node) || matches!(node.kind(), "linkage_specification" | "declaration_list");
    let (mut members, mut comments) = (Vec::new(), Vec::new());
    for node in walk(body, is_wrapper).skip(1) {
        match is_comment(&node) {
            true => comments.push(node),
            false => members.push((node, std::mem::take(&mut comments))),
        }
    }
    members
}

pub struct Reader<'a> {
    text: &'a str,
    notation: Notation,
}

pub fn outlines(tree: &Tree, text: &str, notation: Notation, file: &str) -> Vec<Outline> {
    let (root, reader) = (tree.root_node(), Reader { text, notation });
    let words: BTreeSet<_> =
        below(root).filter(|node| node.kind().ends_with("identifier")).map(|node| reader.of(node)).collect();
    let mut outlines = match notation {
        Notation::Acsl => vec![reader.c_file(root, file)],
        _ => below(root).filter_map(|node| reader.class(node)).collect(),
    };
    outlines.iter_mut().for_each(|outline| outline.class.words = words.clone());
    outlines
}

impl Reader<'_> {
    pub fn of(&self, node: Node<'_>) -> String {
        self.text[node.byte_range()].into()
    }

    /// The name that a declaration gives, through any pointers and brackets.
    fn declared<'t>(&self, node: Node<'t>) -> Option<Node<'t>> {
        let inner = |node: &Node<'t>| {
            let is_inner = |child: &Node<'t>| {
                child.kind().ends_with("declarator") || node.kind() == "parenthesized_declarator" && child.is_named()
            };
            let field = node.child_by_field_name("name").or(node.child_by_field_name("declarator"));
            field.or_else(|| children(*node).into_iter().find(is_inner))
        };
        std::iter::successors(Some(node), inner).find(|node| node.kind() == "identifier")
    }

    /// The variables that are declared in and below `node`.
    fn variables(&self, node: Node<'_>) -> Vec<String> {
        let declarators = below(node).flat_map(|node| match node.kind() {
            "variable_declarator" => vec![node],
            "declaration" => node.children_by_field_name("declarator", &mut node.walk()).collect(),
            _ => Vec::new(),
        });
        declarators.filter_map(|node| self.declared(node)).map(|name| self.of(name)).collect()
    }

    /// What is called, or made a function of, on the object or the class itself.
    pub fn calls(&self, node: Node<'_>, class: &str) -> BTreeSet<String> {
        let callee = |node: Node<'_>| {
            let end = match node.kind() {
                "method_invocation" => node.child_by_field_name("name")?,
                "call_expression" | "invocation_expression" => node.child_by_field_name("function")?,
                "method_reference" => node,
                _ => return None,
            };
            // A longer text is a chain of calls, and reading each would take quadratic time.
            let text = Some(&self.text[node.start_byte()..end.end_byte()]).filter(|text| text.len() < 1024)?;
            let (owner, name) = text.rsplit_once(['.', ':']).unwrap_or(("this", text));
            let is_own = ["this", class].contains(&owner.trim_end_matches(':').trim());
            is_own.then(|| name.split('<').next().unwrap_or(name).trim().to_string())
        };
        below(node).filter_map(callee).collect()
    }

    /// The keywords and Java or C# annotations in a member's heading.
    pub fn modifiers(&self, member: Node<'_>) -> BTreeSet<String> {
        let is_modifier = |node: &Node<'_>| {
            matches!(node.kind(), "modifiers" | "modifier" | "attribute_list" | "storage_class_specifier")
        };
        let all = children(member).into_iter().filter(is_modifier).flat_map(below);
        all.filter(|node| node.child_count() == 0).map(|node| self.of(node)).collect()
    }

    pub fn site(&self, member: Node<'_>, before: &[Node<'_>], name: Node<'_>) -> Site {
        let body = member.child_by_field_name("body");
        let block = body.filter(|body| self.text[body.byte_range()].starts_with('{'));
        let heading = walk(member, |node| node.start_byte() < name.start_byte())
            .filter(|it| is_comment(it) && it.start_byte() < name.start_byte());
        let statements: Vec<_> =
            block.into_iter().flat_map(children).filter(|it| it.is_named() && !is_comment(it)).collect();
        Site {
            whole: member.byte_range(),
            existing: Existing::new(self.text, before.iter().copied().chain(heading).map(|node| node.byte_range())),
            is_public: self.modifiers(member).contains("public"),
            heading_end: body.map_or(member.end_byte() - 1, |body| body.start_byte()),
            block: block.map(|block| block.byte_range()),
            has_expression_body: body.is_some() && block.is_none(),
            first_statement: statements.first().map(Node::start_byte),
            ends_in_return: statements.last().is_some_and(|last| last.kind() == "return_statement"),
            ..Site::default()
        }
    }

    pub fn method(&self, member: Node<'_>, name: Node<'_>, parameters: Option<Node<'_>>, class: &str) -> Method {
        let list = parameters.into_iter().flat_map(children).filter(|node| node.is_named());
        let body = member.child_by_field_name("body");
        Method {
            name: self.of(name),
            span: span(name.byte_range()),
            parameters: list.filter_map(|node| self.declared(node)).map(|name| self.of(name)).collect(),
            locals: body.into_iter().flat_map(|body| self.variables(body)).collect(),
            calls: body.map(|body| self.calls(body, class)).unwrap_or_default(),
            ..Method::default()
        }
    }

    fn class(&self, node: Node<'_>) -> Option<Outline> {
        let (is_java, is_interface) = (self.notation == Notation::Jml, node.kind() == "interface_declaration");
        let is_class = |node: &Node<'_>| match node.kind() {
            "interface_declaration" | "enum_declaration" => is_java,
            kind => matches!(kind, "class_declaration" | "struct_declaration" | "record_declaration"),
        };
        let whole = Some(node).filter(is_class)?.child_by_field_name("body")?;
        // An enum's members come after the `;` that ends its constants.
        let body = match whole.kind() {
            "enum_body" => children(whole).into_iter().find(|child| child.kind() == "enum_body_declarations")?,
            _ => whole,
        };
        let name = self.of(node.child_by_field_name("name")?);
        let is_nested = node.parent().and_then(|body| body.parent()).is_some_and(|outer| is_class(&outer));
        let mut outline = Outline { inside: body.start_byte() + 1, is_nested, ..Outline::default() };
        let (mut methods, mut visible) = (Vec::new(), BTreeSet::new());
        let components = node.child_by_field_name("parameters").into_iter().flat_map(children);
        visible.extend(components.filter_map(|component| self.declared(component)).map(|name| self.of(name)));
        for (member, before) in members(body) {
            let own = member.child_by_field_name("name");
            visible.extend(own.map(|own| self.of(own)));
            match (member.kind(), own) {
                (kind @ ("method_declaration" | "constructor_declaration"), Some(own)) => {
                    let (mut site, modifiers) = (self.site(member, &before, own), self.modifiers(member));
                    let has = |words: &[&str]| words.iter().any(|&word| modifiers.contains(word));
                    let result = member.child_by_field_name(if is_java { "type" } else { "returns" });
                    site.is_public |= is_interface;
                    methods.push(Method {
                        is_static: has(&["static"]),
                        is_private: if is_java {
                            has(&["private"])
                        } else {
                            !has(&["public", "internal", "protected"])
                        },
                        is_pure: has(&["Pure"])
                            || ["pure", "strictly_pure", "spec_pure"].iter().any(|word| site.existing.has(word)),
                        overrides: has(&["Override", "override"]),
                        is_void: result.is_some_and(|result| self.of(result) == "void"),
                        is_constructor: kind == "constructor_declaration",
                        ..self.method(member, own, member.child_by_field_name("parameters"), &name)
                    });
                    outline.sites.push(site);
                }
                ("field_declaration" | "constant_declaration", _) => {
                    let first = below(member).find(|node| node.kind() == "variable_declarator")?;
                    visible.extend(self.variables(member));
                    let site = self.site(member, &before, first);
                    outline
                        .others
                        .push((self.variables(member), Site { is_public: site.is_public || is_interface, ..site }));
                }
                _ => {}
            }
        }
        // What the file does not declare may be inherited, or be another class.
        let inherits = children(node).iter().any(|child| matches!(child.kind(), "superclass" | "base_list"))
            || self.modifiers(node).contains("partial");
        let private: BTreeSet<_> =
            methods.iter().flat_map(|method| method.parameters.iter().chain(&method.locals)).collect();
        let used = below(body).filter(|node| node.kind() == "identifier").map(|node| self.of(node));
        visible
            .extend(used.filter(|word| !private.contains(word) && (inherits || word.starts_with(char::is_uppercase))));
        let visible = visible.into_iter().map(|name| (name, 0)).collect();
        Some(Outline { class: Class { name, is_interface, methods, visible, ..Class::default() }, ..outline })
    }
}
