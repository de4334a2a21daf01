//! One call of a function, as the woven checks see it: the values at entry and exit, and all that is checked of them.
//!
//! The variables of `self` begin with `in:` and `out:`, and all others with `in.` and `out.`.

use super::clause::{Doubt, Fact, Name, Scope};
use super::smt::{self, Term, Variable};
use super::source::{Block, Function, Source, place, span, words};
use super::types::Unknowns;
use super::value::{Pointers, Value};
use enforce_compiler::Span;
use enforce_rust::contract::syntax::{Claim, Clause, Rust};
use quote::ToTokens;
use syn::{Expr, FnArg, ReturnType, Type};

pub struct Call<'s> {
    pub block: &'s Block,
    pub function: &'s Function,
    pub parameters: Vec<Parameter>,
    /// The `const` parameters.
    pub constants: Vec<(String, Value)>,
    pub result: Value,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub pointers: Pointers,
    /// The paths to parts of the result that have the name of `Self`, but other arguments.
    pub siblings: Vec<String>,
    /// The invariants, at entry.
    pub assumed: Vec<Fact>,
    /// The trait's contract if one is inherited, and then the function's own.
    pub layers: Vec<Layer>,
    /// That the call is not the caller's fault.
    pub admitted: Fact,
    /// The invariants, at the exit and of each new value.
    pub invariants: Vec<Fact>,
    pub constraints: Vec<Fact>,
    /// Each `Self` in the result, with when it is there.
    pub made: Vec<(Term, Value)>,
}

pub struct Parameter {
    pub name: String,
    /// What its variables are named after.
    pub path: String,
    pub entry: Value,
    /// Its value at the exit, if the function can change it.
    pub exit: Option<Value>,
    pub is_reference: bool,
}

/// The contract that is written in one place.
pub struct Layer {
    /// The clauses outside the cases, and then each case.
    pub behaviours: Vec<Behaviour>,
    pub admits: Fact,
    pub has_precondition: bool,
}

#[derive(Default)]
pub struct Behaviour {
    pub span: Span,
    pub requires: Vec<Fact>,
    /// That the rest is checked.
    pub applies: Term,
    /// `ensures`, `signals` and the frame. Each holds trivially where the behaviour does not apply.
    pub promises: Vec<Fact>,
    has_frame: bool,
    /// What each promise says where it applies.
    pub bare: Vec<Term>,
    /// The promises for when the function panics.
    pub on_panic: Vec<Fact>,
    /// The patterns of `signals`, with when they match.
    pub errors: Vec<(Span, Term)>,
}

impl Layer {
    pub fn promises(&self) -> impl Iterator<Item = &Fact> + Clone {
        self.behaviours.iter().flat_map(|behaviour| &behaviour.promises)
    }
}

impl Behaviour {
    /// The promises other than the frame.
    pub fn stated(&self) -> &[Fact] {
        &self.promises[..self.promises.len() - usize::from(self.has_frame)]
    }
}

impl<'s> Call<'s> {
    pub fn new(source: &'s Source, block: &'s Block, function: &'s Function) -> Call<'s> {
        let [mut entry, mut exit] = [(); 2].map(|()| Unknowns::new(source, block, &function.signature.generics));
        let (constants, mut parameters) = (entry.add_constants(), Vec::new());
        for (name, ty) in function.parameters() {
            let root = if name == "self" { ":self".into() } else { format!(".{name}") };
            let (path, value) = (format!("in{root}"), entry.value(&ty, &format!("in{root}")));
            let exit = lends(&ty).then(|| exit.value(&ty, &format!("out{root}")));
            let is_reference = matches!(ty, Type::Reference(_)) || exit.is_some() && name == "self";
            parameters.push(Parameter { name, path, entry: value, exit, is_reference });
        }
        let result = match &function.signature.output {
            ReturnType::Type(_, ty) => exit.value(ty, "out.return"),
            ReturnType::Default => Value::tuple([]),
        };
        let (assumed, layers, invariants, constraints, made) = Default::default();
        let admitted = Fact::new(span(function.signature.ident.span()), smt::truth(true));
        let (inputs, outputs, mut pointers) = (entry.variables, exit.variables, entry.pointers);
        pointers.extend(exit.pointers);
        let siblings = exit.siblings;
        #[rustfmt::skip]
        let mut call = Call {
            block, function, parameters, constants, result, inputs, outputs, pointers, siblings,
            assumed, layers, admitted, invariants, constraints, made,
        };
        let parent = source.parent(block);
        let inherited = parent.and_then(|parent| parent.function(&function.signature.ident.to_string()));
        for one in inherited.into_iter().chain([function]) {
            let layer = call.layer(source, one);
            call.layers.push(layer);
            call.add_own_invariants(source, one);
        }
        call.admit(parent.is_none() && block.inherits && !block.is_trait);
        call.find_made();
        for (owner, function) in parent.zip(inherited).into_iter().chain([(block, function)]) {
            if !function.is_helper() {
                call.add_type_contract(source, &owner.clauses);
            }
        }
        call
    }

    pub fn receiver(&self) -> Option<&Parameter> {
        self.parameters.first().filter(|first| first.name == "self")
    }

    pub fn behaviours(&self) -> impl Iterator<Item = &Behaviour> + Clone {
        self.layers.iter().flat_map(|layer| &layer.behaviours)
    }

    pub fn promises(&self) -> impl Iterator<Item = &Fact> + Clone {
        self.layers.iter().flat_map(Layer::promises)
    }

    /// That the call begins well.
    pub fn entered(&self) -> Fact {
        Fact::all(self.admitted.span, self.assumed.iter().chain([&self.admitted]))
    }

    /// That it returns, and passes every check.
    pub fn returned(&self) -> Fact {
        Fact::all(self.admitted.span, self.promises().chain(&self.invariants).chain(&self.constraints))
    }

    /// That it panics, as a `signals` foresees.
    pub fn panicked(&self) -> Fact {
        let foreseen = smt::any(self.behaviours().filter(|one| !one.on_panic.is_empty()).map(|one| &one.applies));
        let met = Fact::all(self.admitted.span, self.behaviours().flat_map(|one| &one.on_panic));
        Fact { holds: smt::all([&foreseen, &met.holds]), ..met }
    }

    /// The names that `function`, which may be the trait's, gives to the values at entry or at the exit.
    pub(super) fn scope(&self, source: &'s Source, function: &Function, is_exit: bool) -> Scope<'s> {
        let mut scope = Scope::new(source, self.block);
        for (((name, _), input), one) in
            function.parameters().into_iter().zip(&function.signature.inputs).zip(&self.parameters)
        {
            let value = one.exit.as_ref().filter(|_| is_exit && one.is_reference).unwrap_or(&one.entry).clone();
            // What is behind a reference inside a parameter may have changed, and the clause may read either.
            let is_unclear = is_exit && one.exit.is_some() && !one.is_reference;
            let value = if is_unclear { Value::Opaque("&mut _".into()) } else { value };
            let is_read_late =
                one.exit.is_some() || name == "self" || one.is_reference && matches!(value, Value::Data(_));
            if let FnArg::Typed(typed) = input
                && !matches!(*typed.pat, syn::Pat::Ident(_))
                && one.exit.is_none()
            {
                scope.destructure(&typed.pat, &value);
            }
            scope.names.push(Name { name, value, old: is_read_late.then(|| one.entry.clone()) });
        }
        if is_exit {
            scope.names.push(Name { name: "ret".into(), value: self.result.clone(), old: Some(self.result.clone()) });
        }
        scope
    }

    fn layer(&self, source: &'s Source, function: &Function) -> Layer {
        let cases = function.clauses.iter().filter_map(|one| match &one.claim {
            Claim::Case(clauses) => Some((span(one.span), &clauses[..])),
            _ => None,
        });
        let all: Vec<_> = [(self.admitted.span, &function.clauses[..])].into_iter().chain(cases).collect();
        let (mut behaviours, mut entry) = (Vec::new(), self.scope(source, function, false));
        for &(span, clauses) in &all {
            let required =
                clauses.iter().filter_map(|one| if let Claim::Requires(it) = &one.claim { Some(it) } else { None });
            behaviours.push(Behaviour {
                span,
                requires: required.map(|one| entry.fact(one)).collect(),
                ..Default::default()
            });
        }
        let met: Vec<_> = behaviours.iter().map(|one| Fact::all(one.span, &one.requires)).collect();
        let some_case = met.get(1).map(|first| Fact::any(first.span, &met[1..]));
        let admits = Fact::all(self.admitted.span, met[..1].iter().chain(&some_case));

        let mut exit = self.scope(source, function, true);
        for (number, (behaviour, (span, clauses))) in behaviours.iter_mut().zip(all).enumerate() {
            let applies = if number == 0 { admits.clone() } else { Fact::all(span, [&met[0], &met[number]]) };
            for clause in clauses {
                match &clause.claim {
                    Claim::Ensures(condition) => behaviour.promises.push(exit.fact(condition)),
                    Claim::Signals(None, condition) => behaviour.on_panic.push(exit.fact(condition).under(&applies)),
                    Claim::Signals(Some(pattern), condition) => {
                        let (fact, matches) = exit.signal(pattern, condition, &self.result);
                        behaviour.promises.push(fact);
                        behaviour.errors.extend(matches.map(|matches| (place(pattern), matches)));
                    }
                    _ => {}
                }
            }
            let frame = self.frame(function, clauses);
            behaviour.has_frame = frame.is_some();
            behaviour.promises.extend(frame);
            behaviour.bare = behaviour.promises.iter().map(|one| one.holds.clone()).collect();
            behaviour.promises = behaviour.promises.drain(..).map(|one| one.under(&applies)).collect();
            behaviour.applies = applies.holds;
        }
        Layer { has_precondition: behaviours.iter().any(|one| !one.requires.is_empty()), behaviours, admits }
    }

    /// Without `assignable` or `pure`, everything behind a `&mut` may change.
    fn frame(&self, function: &Function, clauses: &[Clause]) -> Option<Fact> {
        let frames = clauses
            .iter()
            .filter_map(|one| if let Claim::Assignable(all) = &one.claim { Some((one, all)) } else { None });
        let first = span(frames.clone().next()?.0.span);
        let (mut paths, mut kept) = (Vec::new(), Vec::new());
        for listed in frames.flat_map(|(_, places)| places) {
            let Some(path) = steps(listed) else {
                let why = "this place is outside the fragment".into();
                return Some(Fact::doubted(first, Doubt { span: place(listed), why }));
            };
            paths.push(path);
        }
        for ((name, _), one) in function.parameters().into_iter().zip(&self.parameters) {
            let changed: Vec<_> = paths.iter().filter(|path| path[0] == name).map(|path| &path[1..]).collect();
            kept.extend(one.exit.as_ref().filter(|_| one.is_reference).map(|exit| exit.keeps(&one.entry, &changed)));
        }
        Some(Fact::new(first, smt::all(kept)))
    }

    /// A call must meet the trait's precondition or the impl's, of those that there are.
    fn admit(&mut self, lacks_trait: bool) {
        let stated: Vec<_> = self.layers.iter().filter(|one| one.has_precondition).map(|one| &one.admits).collect();
        let span = self.admitted.span;
        if lacks_trait {
            self.admitted = Fact::doubted(span, Doubt { span, why: "the trait's contract is not in this file".into() });
        } else if !stated.is_empty() {
            self.admitted = Fact::any(span, stated);
        }
    }
}

/// Whether the function can change something through a parameter of this type.
fn lends(ty: &Type) -> bool {
    words(ty).iter().any(|word| word == "mut")
}

/// The parameter that a place is in, and then its fields. An index is `[]`.
fn steps(listed: &Rust) -> Option<Vec<String>> {
    let (mut code, mut steps) = (syn::parse2::<Expr>(listed.to_token_stream()).ok()?, Vec::new());
    loop {
        code = match code {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Unary(syn::ExprUnary { expr, .. }) => *expr,
            Expr::Field(field) => {
                steps.push(field.member.to_token_stream().to_string());
                *field.base
            }
            Expr::Index(index) => {
                steps.push("[]".into());
                *index.expr
            }
            Expr::Path(root) => {
                return Some([root.path.get_ident()?.to_string()].into_iter().chain(steps.into_iter().rev()).collect());
            }
            _ => return None,
        };
    }
}
