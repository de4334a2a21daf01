//! Lowers a `require` line to a formula over atoms, as text that the compiler reads and `enforce monitor` can replay.

use super::{Lowered, Lowering};
use crate::model::{Atom, Claim, Expr, Formula, Meaning};
use enforce_compiler::Diagnostic;
use enforce_compiler::plan::{Comparison, duration_text};
use enforce_compiler::syntax::ast::{Expr as Tree, ExprKind, Operator, Prefix, Range};

impl Lowering<'_> {
    pub(super) fn requirement(&mut self, tree: &Tree) -> Lowered<Claim> {
        if let ExprKind::Prefix(Operator { kind: Prefix::Always, range: None, .. }, body) = &tree.kind
            && self.is_about_a_state(body)?
        {
            return self.condition(body).map(Claim::Invariant);
        }
        let mut atoms = Vec::new();
        let text = self.formula(tree, &mut atoms)?;
        Ok(Claim::Formula(Formula { text, atoms }))
    }

    /// Whether it has no temporal operator, and names no step.
    fn is_about_a_state(&mut self, tree: &Tree) -> Lowered<bool> {
        match &tree.kind {
            ExprKind::Prefix(..) | ExprKind::Infix(..) | ExprKind::Count(..) => Ok(false),
            ExprKind::Extension("forall" | "exists", parts) => {
                let name = self.tokens.quote(parts[0].span);
                Ok(self.each(&name, &parts[1], |this| this.is_about_a_state(&parts[2]))?.into_iter().all(|each| each))
            }
            // A mistake in a name is reported when it is lowered.
            ExprKind::Name(_) | ExprKind::Extension(..) => Ok(!matches!(self.steps(tree), Ok(Some(_)))),
            _ => tree.children().into_iter().try_fold(true, |all, child| Ok(all && self.is_about_a_state(child)?)),
        }
    }

    fn formula(&mut self, tree: &Tree, atoms: &mut Vec<Atom>) -> Lowered<String> {
        self.spend(1, tree.span)?;
        super::at_most(atoms.len(), enforce_compiler::limits::CONDITIONS, "conditions in one formula", tree.span)?;
        if self.is_about_a_state(tree)? {
            return Ok(match self.condition(tree)? {
                Expr::Constant(value) => (value != 0).to_string(),
                condition => self.atom(tree, Meaning::State(condition), atoms),
            });
        } else if let Some(sets) = self.steps(tree)? {
            let mut steps = sets.concat();
            steps.sort_unstable();
            return Ok(self.atom(tree, Meaning::Taken(steps), atoms));
        }
        let symbol = match &tree.kind {
            ExprKind::Not(inner) => return Ok(format!("!{}", self.formula(inner, atoms)?)),
            ExprKind::Prefix(Operator { span, range, .. }, inner) => {
                let (word, range) = (self.tokens.quote(*span), self.range(range.as_deref())?);
                return Ok(format!("({word}{range} {})", self.formula(inner, atoms)?));
            }
            ExprKind::Extension(word @ ("forall" | "exists"), parts) => {
                let name = self.tokens.quote(parts[0].span);
                let each = self.each(&name, &parts[1], |this| this.formula(&parts[2], atoms))?;
                return Ok(format!("({})", each.join(if *word == "forall" { " && " } else { " || " })));
            }
            ExprKind::Compare(comparison, left, right) if is_count(left) || is_count(right) => {
                let (comparison, left, right) =
                    if is_count(left) { (*comparison, left, right) } else { (comparison.mirrored(), right, left) };
                let (left, right) = (self.count(left, atoms)?, self.count(right, atoms)?);
                return Ok(format!("({left} {} {right})", comparison.symbol()));
            }
            ExprKind::Infix(Operator { span, range, .. }, ..) => {
                self.tokens.quote(*span) + &self.range(range.as_deref())?
            }
            ExprKind::And(_) => "&&".into(),
            ExprKind::Or(_) => "||".into(),
            ExprKind::Implies(..) => "->".into(),
            ExprKind::Iff(..) | ExprKind::Compare(Comparison::Equal, ..) => "<->".into(),
            ExprKind::Compare(Comparison::NotEqual, ..) => "xor".into(),
            _ => return Err(Diagnostic::error(tree.span, "a step or a temporal formula is not a number")),
        };
        let operands = tree.children().into_iter().map(|operand| self.formula(operand, atoms));
        Ok(format!("({})", operands.collect::<Lowered<Vec<_>>>()?.join(&format!(" {symbol} "))))
    }

    /// A `count`, or the constant that one is compared with.
    fn count(&mut self, tree: &Tree, atoms: &mut Vec<Atom>) -> Lowered<String> {
        let ExprKind::Count(operator, counted) = &tree.kind else { return Ok(self.integer(tree)?.to_string()) };
        Ok(format!("count{}({})", self.range(operator.range.as_deref())?, self.formula(counted, atoms)?))
    }

    fn range(&mut self, range: Option<&Range>) -> Lowered<String> {
        let Some(Range { start, end, inclusive, .. }) = range else { return Ok(String::new()) };
        let mut text = |end: &Option<Tree>| match end {
            Some(tree) => self.duration(tree).map(|nanos| duration_text(nanos.into())),
            None => Ok(String::new()),
        };
        Ok(format!("[{}..{}{}]", text(start)?, if *inclusive { "=" } else { "" }, text(end)?))
    }

    fn atom(&self, tree: &Tree, meaning: Meaning, atoms: &mut Vec<Atom>) -> String {
        let mut name = self.text_in_force(tree.span);
        // A trace has columns of these names already.
        if ["event", "time"].contains(&name.to_lowercase().as_str()) {
            name = format!("({name})");
        }
        // Two parts can read alike and differ, as where a pattern names a constant that the model hides.
        while atoms
            .iter()
            .any(|atom| atom.name.eq_ignore_ascii_case(&name) && (atom.name != name || atom.meaning != meaning))
        {
            name += "'";
        }
        if atoms.iter().all(|atom| atom.name != name) {
            atoms.push(Atom { name: name.clone(), meaning });
        }
        format!("{name:?}")
    }
}

fn is_count(tree: &Tree) -> bool {
    matches!(tree.kind, ExprKind::Count(..))
}
