//! Where the nodes of expanded patterns came from.
//!
//! Each use of a pattern gets a range of offsets of its own, past the end of any source, and its copy of the body is
//! moved there. So later stages treat spans as ever, and this file turns them back into text and into real places.

use super::Tokens;
use super::ast::Pattern;
use crate::collections::PushAll;
use crate::{Diagnostic, Span, limits};
use std::rc::Rc;

const FIRST_OFFSET: usize = 2 * limits::SPEC_BYTES;

#[derive(Default)]
pub struct Uses(Vec<Use>);

struct Use {
    name: String,
    /// The offsets of the copy.
    copy: Span,
    /// What takes an offset in the definition to the copy.
    shift: usize,
    call: Span,
    built_in: Option<Rc<BuiltIn>>,
    /// In the order of the definition.
    slots: Vec<Slot>,
}

/// A built-in pattern. Its spans are of its own text.
pub(crate) struct BuiltIn {
    pub text: &'static str,
    pub tokens: Tokens<'static>,
    pub pattern: Pattern,
}

/// A place where the body names a parameter.
pub(crate) struct Slot {
    pub parameter: Span,
    pub argument: Span,
    pub needs_parentheses: bool,
}

impl Uses {
    /// Returns the number of the new use, and its shift.
    pub(crate) fn add(&mut self, name: &str, body: Span, call: Span, built_in: Option<Rc<BuiltIn>>) -> (usize, usize) {
        let shift = self.0.last().map_or(FIRST_OFFSET, |last| last.copy.end + 1) - body.start;
        let copy = Span { start: body.start + shift, end: body.end + shift };
        self.0.push(Use { name: name.into(), copy, shift, call, built_in, slots: Vec::new() });
        (self.0.len() - 1, shift)
    }

    pub(crate) fn fill(&mut self, number: usize, slot: Slot) {
        let slots = &mut self.0[number].slots;
        slots.insert(slots.partition_point(|other| other.parameter < slot.parameter), slot);
    }

    /// The use whose copy `span` is in, and the same place in the definition.
    fn find(&self, span: Span) -> Option<(&Use, Span)> {
        let found = self.0[..self.0.partition_point(|one| one.copy.start <= span.start)].last()?;
        let end = span.end.clamp(span.start, found.copy.end.max(span.start));
        Some((found, Span { start: span.start - found.shift, end: end - found.shift }))
    }

    /// The text of a span in a copy, with the arguments in place of the parameters.
    pub fn quote(&self, span: Span, source: &Tokens<'_>) -> Option<String> {
        let (found, written) = self.find(span)?;
        let argument = |token: Span| {
            let slot = &found.slots[found.slots.binary_search_by_key(&token, |slot| slot.parameter).ok()?];
            let text = source.quote(slot.argument);
            Some(if slot.needs_parentheses { format!("({text})") } else { text })
        };
        Some(found.built_in.as_ref().map_or(source, |built_in| &built_in.tokens).quote_with(written, &argument))
    }

    /// What the user wrote that `span` came of: an argument, or else a whole use.
    pub fn origin(&self, mut span: Span) -> Span {
        while let Some((found, written)) = self.find(span) {
            span = found.origin(written);
        }
        span
    }

    /// Moves a diagnostic from a copy to the use, and adds the definition that it is about.
    pub fn relocate(&self, diagnostic: &mut Diagnostic) {
        let (mut built_in, mut own) = (None, None);
        while let Some((found, written)) = self.find(diagnostic.span) {
            match &found.built_in {
                Some(definition) => built_in = built_in.or(Some(definition.text)),
                None => own = own.or(Some((written, &found.name))),
            }
            diagnostic.span = found.origin(written);
        }
        diagnostic.notes.push_all(built_in.map(|text| format!("in the built-in `{text}`")));
        diagnostic.related.push_all(own.map(|(span, name)| (span, format!("in the pattern `{name}`"))));
    }
}

impl Use {
    fn origin(&self, written: Span) -> Span {
        let holds = |slot: &&Slot| slot.parameter.start <= written.start && written.end <= slot.parameter.end;
        self.slots.iter().find(holds).map_or(self.call, |slot| slot.argument)
    }
}
