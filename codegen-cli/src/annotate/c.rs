//! Outlines a C file as one class, whose methods are its functions. Each `return` is a place for ghost code.

use super::outline::{Outline, Reader, Return, Site, below, children, is_comment, members, walk};
use enforce_templates::annotate::Method;
use std::collections::{BTreeMap, BTreeSet};
use tree_sitter::Node;

impl Reader<'_> {
    pub fn c_file(&self, root: Node<'_>, file: &str) -> Outline {
        let (mut outline, mut functions) = (Outline::default(), Vec::new());
        let members = members(root);
        for (place, (member, before)) in members.iter().enumerate() {
            let previous = members[..place].last().filter(|_| before.is_empty());
            let strays = previous.map(|(previous, _)| stray_words(*previous)).unwrap_or_default();
            let owns_comments =
                previous.filter(|(previous, _)| strays.first().map(Node::start_byte) == Some(previous.start_byte()));
            functions.extend(self.c_function(*member, &strays, owns_comments.map_or(before, |(_, comments)| comments)));
        }
        let is_inner = |node: Node<'_>| matches!(node.kind(), "compound_statement" | "parameter_list");
        let mut visible = BTreeMap::new();
        for node in walk(root, |node| !is_inner(node)).filter(|node| node.kind() == "identifier") {
            visible.entry(self.of(node)).or_insert(node.start_byte());
        }
        // What the file uses and does not declare comes from a header.
        let private: BTreeSet<_> =
            functions.iter().flat_map(|(it, _)| it.parameters.iter().chain(&it.locals)).collect();
        for word in below(root)
            .filter(|node| node.kind() == "identifier")
            .map(|node| self.of(node))
            .filter(|word| !private.contains(word))
        {
            visible.entry(word).or_insert(0);
        }
        let mut known: BTreeSet<_> =
            functions.iter().filter(|(_, site)| site.block.is_some()).map(|(it, _)| it.name.clone()).collect();
        for (method, site) in functions {
            if site.block.is_some() || known.insert(method.name.clone()) {
                outline.class.methods.push(method);
                outline.sites.push(site);
            } else {
                outline.others.push((vec![method.name], site));
            }
        }
        (outline.class.name, outline.class.visible) = (file.into(), visible);
        outline
    }

    /// The type in a function's heading. A word beside it in capitals or after `__` is a macro, as in `API int`.
    fn result_type(&self, heading: &[String]) -> Option<String> {
        let is_type = |word: &&String| !["static", "extern", "inline", "_Noreturn"].contains(&word.as_str());
        let text = heading.iter().filter(is_type).map(String::as_str).collect::<Vec<_>>().join(" ");
        let (macros, words): (Vec<_>, Vec<_>) =
            text.split_whitespace().partition(|word| word.starts_with("__") || !word.contains(char::is_lowercase));
        match (&words[..], macros.len()) {
            ([] | ["struct" | "union" | "enum"], 1) | (_, 0) => Some(text),
            ([] | ["struct" | "union" | "enum"], _) => None,
            _ => Some(words.join(" ")),
        }
    }

    fn c_function(&self, member: Node<'_>, strays: &[Node<'_>], before: &[Node<'_>]) -> Option<(Method, Site)> {
        let member = Some(member).filter(|member| matches!(member.kind(), "function_definition" | "declaration"))?;
        let parts = [strays, &[member]].concat();
        let chain: Vec<_> =
            std::iter::successors(Some(member), |node| node.child_by_field_name("declarator")).collect();
        let [.., function, name] = chain[..] else { return None };
        if function.kind() != "function_declarator" || name.kind() != "identifier" {
            return None;
        }
        let stars = chain.iter().filter(|node| node.kind() == "pointer_declarator").count();
        let mut site = self.site(member, before, name);
        site.whole.start = parts[0].start_byte();
        let is_aside = |node: Node<'_>| {
            is_comment(&node)
                || node.kind() == "type_qualifier"
                || node.kind().contains("attribute")
                || node.kind().starts_with("ms_")
        };
        let heading = parts.iter().flat_map(|part| walk(*part, |node| !is_aside(node)));
        let heading =
            heading.take_while(|node| *node != chain[1]).filter(|node| node.child_count() == 0 && !is_aside(*node));
        let heading: Vec<_> = heading.map(|word| self.of(word)).collect();
        let result = self.result_type(&heading);
        let needed = [Some(function), member.child_by_field_name("body")];
        site.is_damaged = result.is_none() || needed.into_iter().flatten().any(|node| node.has_error());
        site.result_type = result.unwrap_or_default() + &" *".repeat(stars);
        for node in below(member).filter(|node| node.kind() == "return_statement") {
            let value = children(node).into_iter().find(|child| child.is_named() && !is_comment(child));
            let has_effects = below(node)
                .any(|it| matches!(it.kind(), "call_expression" | "assignment_expression" | "update_expression"));
            let (value, calls) = (value.map(|value| self.of(value)).unwrap_or_default(), self.calls(node, ""));
            site.returns.push(Return { whole: node.byte_range(), value, has_effects, calls });
        }
        // Declarations go above the comments that touch the function, and above its contract.
        let contract = site.existing.comments.first().map_or(usize::MAX, |comment| comment.start);
        let mut top = parts[0];
        for comment in before.iter().rev() {
            let touches =
                comment.end_position().row + 1 >= top.start_position().row && comment.start_position().column == 0;
            top = if touches || comment.start_byte() >= contract { *comment } else { break };
        }
        for node in
            std::iter::successors(Some(member), Node::parent).filter(|node| !node.kind().starts_with("preproc_el"))
        {
            let start = if node == member { top } else { node }.start_byte();
            let end = |parent: Node<'_>| {
                parent.child_by_field_name("alternative").map_or(parent.end_byte(), |it| it.start_byte())
            };
            site.anchors.extend(node.parent().map(|parent| start..end(parent)));
        }
        let method = Method {
            is_private: site.block.is_none() || heading.iter().any(|word| word == "static"),
            is_void: site.result_type == "void",
            ..self.method(member, name, function.child_by_field_name("parameters"), "")
        };
        Some((method, site))
    }
}

/// The words at the end of a member that did not parse. They start the next one's heading: the parser takes
/// `API struct`, before `door *open(void)`, for a declaration that lacks its `;`.
fn stray_words(member: Node<'_>) -> Vec<Node<'_>> {
    if !member.has_error() || !(member.is_error() || member.kind() == "declaration") {
        return Vec::new();
    }
    let mut words: Vec<_> = below(member).filter(|node| node.child_count() == 0 && !node.is_missing()).collect();
    let is_word = |node: &Node<'_>| node.kind().starts_with(char::is_alphabetic) && !is_comment(node);
    words.split_off(words.iter().rposition(|node| !is_word(node)).map_or(0, |place| place + 1))
}
