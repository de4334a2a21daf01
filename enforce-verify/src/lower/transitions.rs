//! Turns edges into transitions: one for each value of an edge's choices, and for each way to fill a vector.
//!
//! This is Arnold and Nivat's synchronised product. A label that some vector names steps only as part of one.

use super::names::{Item, Scope, Ty};
use super::{Lowered, Lowering, at_most};
use crate::limits;
use crate::model::{Expr, Field, Statement, Transition};
use crate::syntax::{ast, forms};
use enforce_compiler::plan::Comparison;
use enforce_compiler::syntax::ast::{Expr as Tree, ExprKind};
use enforce_compiler::{Diagnostic, Span};
use std::collections::BTreeMap;

/// One process's share of a transition.
struct Move {
    /// As a step of its own, without the assertions.
    alone: Transition,
    /// That it is in the edge's state.
    is_there: Expr,
    /// What the guard needs in order to have a value.
    guard_hazards: Vec<(Expr, usize)>,
    /// The same for the fields.
    field_assertions: Vec<Statement>,
    choices: Vec<i64>,
    /// The transitions that it is part of.
    steps: Vec<usize>,
}

/// For each process, its moves by label.
type Moves = Vec<BTreeMap<String, Vec<Move>>>;

impl Lowering<'_> {
    pub(super) fn transitions(&mut self, members: &[&ast::Process], vectors: &[ast::Vector]) {
        let mut moves: Moves = members.iter().map(|_| BTreeMap::new()).collect();
        for (process, tree) in members.iter().enumerate() {
            self.process = Some(process);
            for (state, edge) in
                (0..).zip(&tree.states).flat_map(|(at, one)| one.edges.iter().map(move |edge| (at, edge)))
            {
                for label in &edge.labels {
                    let found = moves[process].entry(label.name.text.clone()).or_default();
                    self.recovering(|this| {
                        let mut add = |this: &mut Self, _: &str| {
                            found.push(this.lower_move((process, tree), state, edge, label)?);
                            at_most(found.len(), limits::TRANSITIONS, "transitions", label.name.span)?;
                            Ok(Item::Process(process))
                        };
                        this.family("", &label.choices, &mut add).map(drop)
                    });
                }
            }
        }
        self.process = None;
        let mut joined = Vec::new();
        for vector in vectors.iter().take(if self.errors.is_empty() { vectors.len() } else { 0 }) {
            self.recovering(|this| {
                let mut member = |this: &mut Self, _: &str| this.vector(vector, &mut moves, &mut joined);
                let steps = this.family("", &vector.family, &mut member)?;
                this.define(&vector.name, steps)
            });
        }
        joined.sort_unstable();
        let labels = moves.into_iter().enumerate().map(|(process, own)| self.lone_steps(process, own, &joined));
        self.labels = labels.collect();
    }

    /// Adds the moves of a process that no vector names, and returns the steps of each of its labels.
    fn lone_steps(&mut self, process: usize, own: BTreeMap<String, Vec<Move>>, joined: &[(usize, String)]) -> Scope {
        let mut labels = Scope::default();
        for (label, mut moves) in own {
            let is_joined = joined.binary_search(&(process, label.clone())).is_ok();
            for one in moves.iter_mut().filter(|_| !is_joined) {
                self.recovering(|this| {
                    let step = this.add_transition(join(&[one], Vec::new()))?;
                    one.steps.extend(step);
                    Ok(())
                });
            }
            let steps = moves.iter().flat_map(|one| one.steps.iter().map(|&step| (step, one.choices.clone())));
            labels.insert(label, Item::Steps(steps.collect()));
        }
        labels
    }

    fn add_transition(&mut self, transition: Transition) -> Lowered<Option<usize>> {
        let (number, span) = (self.model.transitions.len(), transition.span);
        self.spend(1 + transition.body.len(), span)?;
        if transition.guard == Expr::FALSE {
            return Ok(None);
        } else if number == limits::TRANSITIONS {
            self.work = usize::MAX;
        }
        self.model.transitions.push(transition);
        at_most(number + 1, limits::TRANSITIONS, "transitions", span).map(|()| Some(number))
    }

    fn lower_move(
        &mut self,
        (process, tree): (usize, &ast::Process),
        state: i64,
        edge: &ast::Edge,
        label: &ast::Label,
    ) -> Lowered<Move> {
        let location = self.model.processes[process].state;
        let guard = edge.guard.as_ref().map_or(Ok(Expr::TRUE), |guard| self.condition(guard))?;
        let guard_hazards = std::mem::take(&mut self.hazards);

        let mut fields = self.bound_fields();
        let choices = fields.iter().map(|choice| choice.value.value(&[])).collect();
        for (name, value) in &label.fields {
            let value = self.value(value)?;
            fields.push(self.field(&name.text, value));
        }
        for parameter in &tree.family {
            let value = self.read(&self.scopes[process][&parameter.name.text].clone(), parameter.name.span)?;
            fields.push(Field { is_implied: true, ..self.field(&parameter.name.text, value) });
        }
        let (field_assertions, mut body) = (self.assertions(), self.body(&edge.body)?);

        if let Some(target) = &edge.target {
            let states = self.states(process);
            let Some(number) = states.iter().position(|state| *state == target.text) else {
                let error =
                    Diagnostic::error(target.span, format!("`{}` has no state `{}`", tree.name.text, target.text));
                return Err(error.suggest(&target.text, states.iter().map(String::as_str), "declare it"));
            };
            body.push(Statement::Assign(location, Expr::Constant(number as i64)));
        }
        let duration = edge.duration.as_ref().map_or(Ok(0), |tree| self.duration(tree))?;
        let (event, span) = (label.name.text.clone(), label.name.span);
        let alone = Transition { event, actors: vec![process], fields, guard, body, duration, span };
        let is_there = Expr::Variable(location).is(state);
        Ok(Move { alone, is_there, guard_hazards, field_assertions, choices, steps: Vec::new() })
    }

    pub(super) fn duration(&mut self, tree: &Tree) -> Lowered<u64> {
        let (_, nanos) = self.constant(tree, Some(&Ty::Duration))?;
        u64::try_from(nanos).map_err(|_| Diagnostic::error(tree.span, "this duration is negative"))
    }

    fn bound_fields(&self) -> Vec<Field> {
        let field = |(name, item): &(String, Item)| match item {
            Item::Value(value) => Some(self.field(name, value.clone())),
            _ => None,
        };
        self.bound.iter().filter_map(field).collect()
    }

    /// Adds the transitions of one member of a family of vectors, and notes in `joined` the labels that it names.
    fn vector(&mut self, vector: &ast::Vector, moves: &mut Moves, joined: &mut Vec<(usize, String)>) -> Lowered<Item> {
        let mut members: Vec<(usize, String)> = Vec::new();
        for tree in &vector.members {
            let (process, label) = self.vector_member(tree, moves)?;
            if members.iter().any(|(other, _)| *other == process) {
                let message = format!("`{}` is in this vector twice", self.model.processes[process].name);
                return Err(Diagnostic::error(tree.span, message).help("a process takes one edge in a step"));
            }
            members.push((process, label));
        }
        let counts: Vec<_> = members.iter().map(|(process, label)| moves[*process][label].len()).collect();
        let ways = counts.iter().fold(1usize, |ways, &count| ways.saturating_mul(count));
        self.spend(ways.saturating_mul(members.len()), vector.name.span)?;
        let mut steps = Vec::new();
        for mut way in 0..ways {
            let picks: Vec<_> = counts.iter().map(|count| (way % count, way /= count).0).collect();
            let picked = || members.iter().zip(picks.iter().copied());
            let parts: Vec<_> = picked().map(|((process, label), pick)| &moves[*process][label][pick]).collect();
            check_fields(&parts, &self.bound_fields(), vector.name.span)?;
            let (event, span) = (vector.name.text.clone(), vector.name.span);
            let transition = Transition { event, span, ..join(&parts, self.bound_fields()) };
            let choices = parts.iter().flat_map(|part| part.choices.clone()).collect();
            let Some(step) = self.add_transition(transition)? else { continue };
            steps.push((step, choices));
            for ((process, label), pick) in picked() {
                moves[*process].entry(label.clone()).or_default()[pick].steps.push(step);
            }
        }
        joined.extend(members);
        Ok(Item::Steps(steps.into()))
    }

    fn vector_member(&mut self, tree: &Tree, moves: &Moves) -> Lowered<(usize, String)> {
        let ExprKind::Extension(forms::MEMBER, parts) = &tree.kind else {
            return Err(Diagnostic::error(tree.span, "expected a process and its label").help("write `Sender.put`"));
        };
        let (owner, label) = (self.item(&parts[0])?, self.tokens.quote(parts[1].span));
        if let Some((_, fault)) = self.hazards.pop() {
            return Err(Diagnostic::error(parts[0].span, &self.model.faults[fault].message));
        }
        let Item::Process(process) = owner else {
            let help =
                "a vector names fixed processes; for each member of a family, write `sync s(i: 0..N) = P[i].a, …`";
            return Err(Diagnostic::error(parts[0].span, "expected one process").help(help));
        };
        if !moves[process].contains_key(&label) {
            let message = format!("`{}` has no label `{label}`", self.model.processes[process].name);
            let known = moves[process].keys().map(String::as_str);
            return Err(Diagnostic::error(parts[1].span, message).suggest(&label, known, "put it on an edge"));
        }
        Ok((process, label))
    }
}

/// Fields of one name must be equal, so they must have one type.
fn check_fields(parts: &[&Move], own: &[Field], span: Span) -> Lowered<()> {
    let all = || own.iter().chain(parts.iter().flat_map(|part| &part.alone.fields)).filter(|field| !field.is_implied);
    for field in all() {
        if let Some(other) =
            all().find(|other| other.name == field.name && Ty::of(&other.domain) != Ty::of(&field.domain))
        {
            let [one, other] = [field, other].map(|field| Ty::of(&field.domain).describe());
            let message = format!("`{}` is {one} in one label of this vector, and {other} in another", field.name);
            return Err(Diagnostic::error(span, message).help("give it one type, or two names"));
        }
    }
    Ok(())
}

/// The moves as one step. All guards are read first, and fields of one name must agree.
fn join(parts: &[&Move], mut fields: Vec<Field>) -> Transition {
    let (mut guard, mut body) = (Vec::from_iter(parts.iter().map(|part| part.is_there.clone())), Vec::new());
    for part in parts {
        // A guard that has no value lets the step start, so that it ends in its fault.
        let undefined = part.guard_hazards.iter().map(|(needed, _)| !needed.clone());
        guard.push(Expr::any(undefined.chain([part.alone.guard.clone()])));
        body.extend(part.guard_hazards.iter().map(|(needed, fault)| Statement::Assert(needed.clone(), *fault)));
        body.extend_from_slice(&part.field_assertions);
    }
    let all = || parts.iter().flat_map(|part| &part.alone.fields);
    for field in all().filter(|field| !field.is_implied).chain(all().filter(|field| field.is_implied)) {
        match fields.iter().find(|other| other.name == field.name) {
            Some(_) if field.is_implied => {}
            Some(other) => guard.push(Expr::compare(Comparison::Equal, other.value.clone(), field.value.clone())),
            None => fields.push(field.clone()),
        }
    }
    body.extend(parts.iter().flat_map(|part| part.alone.body.iter().cloned()));
    Transition {
        event: parts[0].alone.event.clone(),
        actors: parts.iter().map(|part| part.alone.actors[0]).collect(),
        fields,
        guard: Expr::all(guard),
        body,
        duration: parts.iter().map(|part| part.alone.duration).max().unwrap_or(0),
        span: parts[0].alone.span,
    }
}
