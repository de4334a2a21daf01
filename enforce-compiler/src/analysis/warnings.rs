//! What compiles, but probably does not say what was meant.

use super::Parts;
use super::class::Prospects;
use super::reach::Reach;
use crate::Diagnostic;
use crate::automata::{Automaton, Context, Sized, explicit};
use crate::check::StateSpec;
use crate::diagram::Memo;

/// The states that no trace reaches and the edges that none takes, in an automaton as it was written.
pub fn unreachable(context: &mut Context, states: &[StateSpec], automaton: &Automaton) -> Sized<Vec<Diagnostic>> {
    let (reach, mut warnings) = (Reach::new(context, automaton)?, Vec::new());
    for (number, (state, reachable)) in states.iter().zip(reach.reachable_states(context)?).enumerate() {
        if !reachable {
            let warning = Diagnostic::warning(state.span, format!("no trace reaches the state `{}`", state.name));
            warnings.push(warning.help("add an edge to it, or remove it"));
            continue;
        }
        for (edge, taken) in state.edges.iter().zip(explicit::taken(context, state)) {
            let region = context.region_of(automaton, taken, &|_| false, &mut Memo::default());
            if !reach.reaches(context, number, region)? {
                let warning = Diagnostic::warning(edge.span, "no step takes this edge");
                warnings.push(
                    warning
                        .note("an earlier edge takes its steps, or its guard cannot hold here")
                        .help("reorder or remove it"),
                );
            }
        }
    }
    Ok(warnings)
}

/// Warnings about whole requirements.
pub fn on_requirements(context: &Context, parts: &Parts, prospects: &[Prospects]) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (number, requirement) in context.plan.requirements.iter().enumerate().filter(|(_, one)| !one.is_assumed) {
        let own = || parts.machines.iter().zip(prospects).filter(|(part, _)| part.requirement == number);
        let warn = |message| Diagnostic::warning(requirement.span, message);
        if parts.circuits.iter().any(|(circuit, _)| circuit.requirement == number) {
            continue;
        } else if own().all(|(part, _)| context.holds_at_start(part.automaton.states[0].label.settled)) {
            warnings.push(warn("every trace satisfies this requirement").help("remove it, or check what it says"));
        } else if own().all(|(_, part)| !part.can_fail) && own().any(|(_, part)| !part.can_settle) {
            warnings.push(
                warn("this requirement can never reach a final verdict")
                    .note("it is only ever `pending` or `holding`, so it is judged only when the trace ends")
                    .help("to catch it while running, give it a deadline or an event that it must come before"),
            );
        }
        if own().any(|(part, _)| part.merges_obligations) {
            warnings.push(
                warn("this formula has too many distinct obligations to keep apart")
                    .note(
                        "verdicts are exact, but a violation drops every earlier obligation, not only the failed ones",
                    )
                    .help("split it into several requirements"),
            );
        }
    }
    warnings
}
