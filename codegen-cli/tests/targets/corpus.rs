//! The properties and traces that every language runs: `corpus.enf`, and seeded ones from the oracle's generators.

use crate::oracle::Model;
use crate::transcript::{self, Row};
use enforce_compiler::plan::{InputKind, Type, Value};
use enforce_compiler::{Depth, Plan, Source, compile};
use enforce_oracle::Mechanism;
use enforce_oracle::generate::{self, Family, Recipe, Shape};
use enforce_oracle::slicing::Parametric;
use enforce_runtime::Datum;
use enforce_templates::{Error, Target};
use fastrand::Rng;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

pub static CORPUS: LazyLock<Corpus> = LazyLock::new(Corpus::new);
const WRITTEN: &str = include_str!("corpus.enf");

#[derive(Default)]
pub struct Corpus {
    pub spec: String,
    /// A line for each row, as the harnesses read them.
    pub input: String,
    /// For each line, its property's position, and what must be said of it.
    expected: Vec<(usize, Vec<String>)>,
    texts: Vec<String>,
    /// Each seeded property, with the lines of each of its traces.
    models: Vec<(Model, Plan, Vec<Range<usize>>)>,
    is_judged: OnceLock<()>,
}

fn number(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |number| number.parse().expect("a number"))
}

/// A property's text, and what makes its model.
type Seeded = (String, Box<dyn Fn() -> Model>);

/// The seeded properties. `ENFORCE_TARGET_SEEDS` asks for more.
fn seeded() -> Vec<Seeded> {
    use {Mechanism::*, Shape::*};
    let seeds = 0..number("ENFORCE_TARGET_SEEDS", 1);
    let (mut models, mut sliced) = (Vec::new(), Vec::new());
    for seed in seeds {
        models.extend(Family::ALL.map(|family| generate::property(family, seed)));
        let recipes = [
            (Delay, LowerBounds),
            (Delay, Intervals),
            (Delay, Windows),
            (Transaction, Mixed),
            (Transaction, LowerBounds),
            (Insert, Guards),
            (Insert, Windows),
            (Shield, Mixed),
            (Shield, Guards),
        ];
        for (number, (mechanism, shape)) in (seed..).zip(recipes) {
            let (plain, bounded) = (Recipe::new(mechanism, shape), matches!(mechanism, Delay | Transaction));
            models.push(Recipe { keyed: true, bounded, ..plain }.property(seed));
            models.push(Recipe { uncontrollable: mechanism != Shield, keyed: number % 3 == 0, ..plain }.property(seed));
        }
        let families =
            [Family::Regex, Family::TimedAutomaton, Family::Enforcer, Family::Uncontrollable, Family::BoundedPast];
        sliced.extend(families.map(|family| Parametric::new(family, seed)));
        sliced.extend((0..3).map(|more| Parametric::chain(3 * seed + more)));
    }
    let plain =
        |one: enforce_oracle::Property| -> Seeded { (one.to_string(), Box::new(move || Model::plain(one.clone()))) };
    let slice = |one: Parametric| -> Seeded { (one.to_string(), Box::new(move || Model::sliced(one.clone()))) };
    models.into_iter().map(plain).chain(sliced.into_iter().map(slice)).collect()
}

impl Corpus {
    fn new() -> Corpus {
        let (mut corpus, target) =
            (Corpus { spec: WRITTEN.into(), ..Corpus::default() }, Target::load("c", None).unwrap());
        let compiled = compile(Source::File(WRITTEN), Depth::Plan);
        assert!(!compiled.has_errors(), "{:?}", compiled.diagnostics);
        for property in &compiled.properties {
            corpus.add(&property.plan, property.plan.name.clone(), Vec::new());
        }
        let all = seeded();
        for (number, (text, model)) in all.iter().enumerate() {
            let text = text.replacen("property ", &format!("property N{number}"), 1);
            let mut compiled = compile(Source::File(&text), Depth::Plan);
            let Some(plan) = (!compiled.has_errors()).then(|| compiled.properties.remove(0).plan) else { continue };
            if let Err(Error::Refused(errors)) = target.generate("one", &[&plan]) {
                assert!(errors[0].message.contains("the general zone driver"), "{}\n{text}", errors[0].message);
                continue;
            }
            corpus.spec += &text;
            let model = model();
            let lines = corpus.add(&plan, text, model.rows(&plan));
            corpus.models.push((model, plan, lines));
        }
        assert!(3 * corpus.models.len() > 2 * all.len(), "too many properties are refused");
        corpus
    }

    /// Adds a property with these traces and some at random, and gives the lines of each.
    fn add(&mut self, plan: &Plan, text: String, mut traces: Vec<Vec<Row>>) -> Vec<Range<usize>> {
        traces.extend((0..number("ENFORCE_TARGET_TRACES", 6)).map(|seed| random_trace(plan, seed)));
        traces.extend(plan.name.starts_with("Evicts").then(|| passing_keys(plan)));
        traces.extend((0..3).filter(|_| plan.name == "Settles").map(long_waits));
        traces.extend(plan.name.starts_with("Crowded").then(|| many_keys(plan)));
        let mut lines = Vec::new();
        for rows in traces {
            let first = self.expected.len();
            self.input += &format!("-4 {}\n", self.texts.len());
            self.input.extend(rows.iter().map(|row| row.line(plan)).chain(["-3 0\n".into()]));
            let said = transcript::expected(plan, &rows, first + 2);
            self.expected.extend(said.into_iter().map(|lines| (self.texts.len(), lines)));
            lines.push(first..self.expected.len());
        }
        self.texts.push(text);
        lines
    }

    /// Panics unless a harness has printed what it should.
    pub fn check(&self, printed: &str) {
        let (said, input) = (transcript::parse(printed), Vec::from_iter(self.input.lines()));
        assert_eq!(said.len(), self.expected.len());
        for (row, (one, (property, expected))) in said.iter().zip(&self.expected).enumerate() {
            let start = || input[..=row].iter().rposition(|line| line.starts_with("-4")).unwrap();
            let context = || format!("{}\n{}", self.texts[*property], input[start()..=row].join("; "));
            assert_eq!(&one.lines, expected, "{}", context());
            assert!(one.live <= 256, "{} instances are live in {}", one.live, self.texts[*property]);
            if one.lines.iter().any(|line| line.starts_with("deadline")) {
                let now = input[row].split(' ').nth(1).unwrap().parse().unwrap();
                assert!((0..=now).contains(&said[row - 1].deadline), "the deadline was not announced in {}", context());
            }
        }
        // Every language that comes this far has said the same, so the oracle need only judge the first.
        self.is_judged.get_or_init(|| {
            let judge = |(model, plan, lines): &&(Model, Plan, Vec<Range<usize>>)| {
                model.judge(plan, &Vec::from_iter(lines.iter().map(|lines| (lines.start + 2, &said[lines.clone()]))))
            };
            assert!(4 * self.models.iter().filter(judge).count() > 3 * self.models.len(), "the oracle judged too few");
        });
    }
}

/// Rows at random. Every other trace is past 2^53 ns, where a double cannot tell instants apart.
fn random_trace(plan: &Plan, seed: u64) -> Vec<Row> {
    let (mut random, mut time) = (Rng::with_seed(seed), (seed % 2) << 60);
    // Each key has two objects at a time.
    let mut objects = vec![[0, 1]; plan.inputs.len()];
    let object = |input: usize, number: usize| format!("o{input}x{number}");
    let row = |row: usize| {
        time += random.u64(0..3);
        let ids = plan.keys().filter(|&key| plan.inputs[key].ty == Type::Id);
        if let (0, Some(key)) = (random.u8(0..10), random.choice(Vec::from_iter(ids))) {
            return Row::Drop(time, key, object(key, std::mem::replace(&mut objects[key][row % 2], row + 2)));
        }
        let values = plan.inputs.iter().enumerate().map(|(number, input)| match input.ty {
            Type::Bool => Value::Bool(random.bool()),
            Type::Id => Value::Text(object(number, objects[number][random.usize(0..2)])),
            Type::Text => Value::Text(["ann", "bo", "é\"\\??/"][random.usize(0..3)].into()),
            Type::Float => Value::Float(f64::from(random.i8(-4..5)) / 2.0),
            Type::Int(integer) => {
                let (least, most) = (integer.min(), integer.max());
                let mut values = vec![Datum::Int(0), Datum::Int(1), Datum::Int(2)];
                if input.kind != InputKind::Key {
                    values.extend([least, least.max(-1), 3].map(Datum::Int));
                    values.extend(
                        [most, most / 2 + 1, random.u128(..=most) >> random.u8(..integer.bits)].map(Datum::Wide),
                    );
                }
                integer.fit(random.choice(values).unwrap()).unwrap().into()
            }
        });
        let values = values.collect();
        Row::Step(time, random.usize(0..plan.events.len()), values)
    };
    (0..30).map(row).collect()
}

/// Far more keys than may be live, each of which has every event once and is then done with.
fn passing_keys(plan: &Plan) -> Vec<Row> {
    let rows = |key: u64| {
        let is_id = |input: usize| plan.inputs[input].ty == Type::Id;
        let value = |input| if is_id(input) { Value::Text(format!("k{key}x{input}")) } else { Value::Int(key.into()) };
        let values = Vec::from_iter(plan.keys().map(value));
        let ends = plan
            .keys()
            .filter(move |&input| is_id(input))
            .map(move |input| Row::Drop(key, input, format!("k{key}x{input}")));
        (0..plan.events.len()).map(move |event| Row::Step(key, event, values.clone())).chain(ends)
    };
    (0..600).flat_map(rows).collect()
}

/// Rows that keep dozens of obligations open at once.
fn long_waits(seed: u64) -> Vec<Row> {
    let (mut random, mut time) = (Rng::with_seed(seed), 0);
    let row = |_| {
        time += [0, 1, 1, 1, 1, 1, 1, 2][random.usize(..8)];
        Row::Step(time, 0, [0.8, 0.95, 0.995, 0.06].map(|odds| Value::Bool(random.f64() < odds)).into())
    };
    (0..400).map(row).collect()
}

/// Enough keys at once that deadlines come out of order, and groups have members awake and asleep.
fn many_keys(plan: &Plan) -> Vec<Row> {
    let mut random = Rng::with_seed(0);
    let row = |time| {
        let value = |key| Value::Int(random.i128(0..if key + 1 == plan.inputs.len() { 30 } else { 4 }));
        let values = plan.keys().map(value).collect();
        Row::Step(time, random.usize(..plan.events.len()), values)
    };
    (0..400).map(row).collect()
}
