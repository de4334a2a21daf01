//! Where a plan's arithmetic can overflow or divide by zero, which is a violation that no edge shows.

use super::{Action, Branch, Plan, State, Term, Test};

impl Action {
    pub(crate) fn can_fault(&self) -> bool {
        self.assignments.iter().any(|(_, term)| term.can_fault())
    }
}

impl Plan {
    /// Whether a step can fault when every part is settled, so that the property is never `satisfied`.
    pub fn can_fault_when_settled(&self) -> bool {
        let decides =
            |state: &State| !state.settled.is_empty() && state.on.iter().any(|on| matches!(on, Branch::Decision(_)));
        self.registers_can_fault()
            || self.circuits.iter().any(|one| one.atoms.iter().any(Term::can_fault))
            || self.conditions_can_fault() && self.machines.iter().any(|machine| machine.states.iter().any(decides))
    }

    pub(crate) fn conditions_can_fault(&self) -> bool {
        self.conditions.iter().any(|one| matches!(&one.test, Test::Data(term) if term.can_fault()))
    }

    /// Quantifiers and grammars count as the registers that hold their values.
    pub(crate) fn registers_can_fault(&self) -> bool {
        self.registers.iter().any(|one| {
            one.left.can_fault() || one.right.can_fault() || one.breach.as_ref().is_some_and(Term::can_fault)
        }) || self.queries.iter().any(|query| query.tests.iter().any(|(term, _)| term.can_fault()))
            || self.grammars.iter().any(|grammar| grammar.questions.iter().any(Term::can_fault))
    }
}
