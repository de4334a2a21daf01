//! Files, properties and declarations.

use super::ast::{Body, Constant, Event, File, Parameter, Property, Requirement};
use super::expression::is_operator_word;
use super::lexer::{Kind, Tokens};
use super::parser::{Parsed, Parser};
use crate::collections::{Gather, PushAll};
use crate::{Diagnostic, Span};

pub(super) const REQUIREMENTS: [&str; 5] = ["require", "match", "never", "automaton", "grammar"];

pub(super) const PROPERTY_ITEMS: [&str; 16] = [
    "event",
    "uncontrollable",
    "creation",
    "signal",
    "var",
    "const",
    "clock",
    "pattern",
    "require",
    "match",
    "never",
    "automaton",
    "grammar",
    "assume",
    "enforce",
    "capacity",
];

/// Parses a `.enf` file or the inside of `spec!`.
pub fn parse_file(tokens: &Tokens<'_>, errors: &mut Vec<Diagnostic>) -> File {
    let mut parser = Parser::new(&tokens.all);
    let mut file = File::default();
    let constant_names =
        (1..tokens.all.len()).filter(|&at| tokens.all[at - 1].text == "const").map(|at| tokens.all[at].text);
    let outer: Vec<_> = constant_names.filter(|name| is_operator_word(name)).map(String::from).gather();
    while !parser.at_end() {
        parser.recovering(|parser| {
            let (doc, visibility) = (parser.doc(), parser.visibility()?);
            match parser.peek().text {
                "property" => {
                    parser.bump();
                    file.properties.push(Property { doc, visibility, ..parser.property(&outer)? });
                }
                "const" => {
                    parser.declared = outer.iter().cloned().gather();
                    parser.bump();
                    file.constants.push(parser.constant()?);
                    parser.semicolon(&["property", "const", "pattern", "model"])?;
                }
                "model" => {
                    let keyword = parser.at;
                    parser.bump();
                    parser.name("the model's name")?;
                    if !parser.sees("{") {
                        return Err(parser.expected("`{`"));
                    }
                    parser.skip_group()?;
                    file.models.push(keyword);
                }
                "pattern" => {
                    parser.declared = outer.iter().cloned().gather();
                    parser.bump();
                    file.patterns.push(parser.pattern()?);
                    parser.semicolon(&["property", "const", "pattern", "model"])?;
                }
                word => {
                    let help = "a file holds `property Name { … }`, `const` and `pattern` items";
                    return Err(parser.expected("`property`").suggest(
                        word,
                        ["property", "const", "pattern", "model"],
                        help,
                    ));
                }
            }
            Ok(())
        });
    }
    errors.append(&mut parser.errors);
    file
}

/// Parses a property that lacks its keyword, on an item that has these functions.
pub fn parse_embedded(tokens: &Tokens<'_>, functions: &[String], errors: &mut Vec<Diagnostic>) -> File {
    let mut parser = Parser::new(&tokens.all);
    let mut file = File::default();
    parser.recovering(|parser| {
        let (doc, visibility) = (parser.doc(), parser.visibility()?);
        if parser.sees("property") && !matches!(parser.ahead(1).text, "{" | "(") {
            let error = Diagnostic::error(parser.bump(), "the attribute takes a property without this keyword");
            parser.errors.push(error.help("remove it"));
        }
        file.properties.push(Property { doc, visibility, ..parser.property(functions)? });
        if parser.at_end() { Ok(()) } else { Err(parser.expected("the end of the property")) }
    });
    errors.append(&mut parser.errors);
    file
}

impl Parser<'_, '_> {
    fn visibility(&mut self) -> Parsed<Option<Span>> {
        let start = self.peek().span;
        if !self.eat("pub") {
            return Ok(None);
        }
        if self.sees("(") {
            self.skip_group()?;
        }
        Ok(Some(self.since(start)))
    }

    /// A declared name wins over an operator word wherever it is declared, so such a property is parsed again.
    fn property(&mut self, outer_names: &[String]) -> Parsed<Property> {
        let (start, errors) = (self.at, self.errors.len());
        self.declared = outer_names.iter().filter(|name| is_operator_word(name)).cloned().gather();
        let property = self.property_once()?;
        let names = property.declared_names();
        let known = self.declared.len();
        for name in names.filter(|name| is_operator_word(&name.text)) {
            self.declared.insert(name.text.clone());
        }
        if self.declared.len() == known {
            return Ok(property);
        }
        self.at = start;
        self.errors.truncate(errors);
        self.property_once()
    }

    fn property_once(&mut self) -> Parsed<Property> {
        let mut property = Property { name: self.name("the property's name")?, ..Property::default() };
        property.keys = self.parameters()?;
        let mut lost = Vec::new();
        property.damaged = self.block(|parser| {
            let start = parser.at;
            let word = parser.peek().text;
            let declares = !REQUIREMENTS.contains(&word) && !matches!(word, "assume" | "enforce");
            parser.property_item(&mut property).inspect_err(|_| {
                if declares {
                    let failed_at = parser.at;
                    while !parser.at_end() && !parser.sees(";") {
                        parser.bump();
                    }
                    lost.push_all(parser.words_since(start));
                    parser.at = failed_at;
                }
            })
        })?;
        Ok(Property { lost_names: lost, ..property })
    }

    fn property_item(&mut self, property: &mut Property) -> Parsed<()> {
        let (doc, keyword) = (self.doc(), self.peek());
        if !PROPERTY_ITEMS.contains(&keyword.text) {
            let help = "a property holds declarations such as `event`, and `require`, `match`, `never` or `automaton`";
            return Err(self.expected("a declaration or a requirement").suggest(keyword.text, PROPERTY_ITEMS, help));
        } else if matches!(keyword.text, "event" | "uncontrollable" | "creation") {
            property.events.push_all(self.events(&doc)?);
            return self.semicolon(&PROPERTY_ITEMS);
        }
        self.bump();
        let is_assumed = keyword.text == "assume";
        let kind = match is_assumed {
            true => REQUIREMENTS.into_iter().find(|kind| self.eat(kind)).unwrap_or("require"),
            false => keyword.text,
        };
        let mut require = |parser: &Self, body| {
            property.requirements.push(Requirement {
                doc: doc.clone(),
                span: parser.since(keyword.span),
                body,
                is_assumed,
            });
        };
        match kind {
            "require" => self.expression().map(|formula| require(self, Body::Formula(formula)))?,
            "match" => self.whole_regex().map(|regex| require(self, Body::Match(regex)))?,
            "never" => self.whole_regex().map(|regex| require(self, Body::Never(regex)))?,
            "automaton" | "grammar" => {
                let span = self.since(keyword.span);
                let body = match kind {
                    "grammar" => self.grammar()?.map(Body::Grammar),
                    _ => self.automaton()?.map(Body::Automaton),
                };
                property.requirements.push_all(body.map(|body| Requirement { doc, span, body, is_assumed }));
                self.eat(";");
                return Ok(());
            }
            "signal" => property.signals.push_all(self.list(";", Self::parameter)?),
            "var" => property.variables.push_all(self.list(";", Self::constant)?),
            "pattern" => property.patterns.push(self.pattern()?),
            "capacity" => {
                let count = self.expression()?;
                if self.eat("instances") { &mut property.instances } else { &mut property.capacities }.push(count);
            }
            "const" => property.constants.push(self.constant()?),
            "clock" => property.clocks.push_all(self.list(";", |parser| parser.name("a clock's name"))?),
            _ => {
                let mechanism = self.name("a mechanism, such as `suppress` or `delay`")?;
                let listed = match mechanism.text.as_str() {
                    "insert" => self.list(";", |parser| parser.name("an event to insert"))?,
                    "shield" => self.list(";", |parser| parser.name("a signal to rewrite"))?,
                    _ => Vec::new(),
                };
                let steps = (mechanism.text == "rollback").then(|| self.expression()).transpose()?;
                property.mechanisms.push(super::ast::Enforce { mechanism, listed, steps });
            }
        }
        self.semicolon(&PROPERTY_ITEMS)
    }

    fn events(&mut self, doc: &str) -> Parsed<Vec<Event>> {
        let (mut uncontrollable, mut creation) = (false, false);
        while self.sees("uncontrollable") || self.sees("creation") {
            uncontrollable |= self.eat("uncontrollable");
            creation |= self.eat("creation");
        }
        self.expect("event")?;
        self.list(";", |parser| {
            let doc = Some(parser.doc()).filter(|own| !own.is_empty()).unwrap_or_else(|| doc.into());
            let name = parser.dotted_name("an event's name")?;
            let parameters = parser.parameters()?;
            Ok(Event { name, doc, uncontrollable, creation, parameters, title: parser.title()? })
        })
    }

    pub(super) fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        if !self.eat("(") || self.eat(")") {
            return Ok(Vec::new());
        }
        let parameters = self.list(")", Self::parameter)?;
        self.expect(")")?;
        Ok(parameters)
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let name = self.name("a name")?;
        let ty = self.type_annotation()?;
        let host_code = match self.eat("=") {
            true if self.sees("{") => Some(self.skip_group()?),
            true => return Err(self.expected("`{`").help("Rust code goes in braces: `size: usize = { bytes.len() }`")),
            false => None,
        };
        Ok(Parameter { name, ty, host_code, title: self.title()? })
    }

    /// `from "text"`: what a trace calls an event or a value.
    fn title(&mut self) -> Parsed<Option<String>> {
        if !self.eat("from") {
            return Ok(None);
        }
        let Kind::Text(title) = &self.peek().kind else { return Err(self.expected("its name in a trace, in quotes")) };
        self.bump();
        Ok(Some(title.clone()))
    }

    pub(super) fn type_annotation(&mut self) -> Parsed<Option<super::ast::Name>> {
        let help = "the types are `bool`, Rust's integers, `f64`, `str` and `id`, with no `&`";
        self.eat(":").then(|| self.name("a type").map_err(|error| error.help(help))).transpose()
    }

    pub fn constant(&mut self) -> Parsed<Constant> {
        let (name, ty) = (self.name("a name")?, self.type_annotation()?);
        self.expect("=").map_err(|error| error.help(format!("give `{}` its value here", name.text)))?;
        Ok(Constant { name, ty, value: self.expression()? })
    }
}
