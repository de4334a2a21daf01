//! No input makes a macro panic. Sound inputs are damaged at random, from fixed seeds.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

type Expand = fn(TokenStream, TokenStream) -> TokenStream;

/// A macro, its arguments and its item.
const INPUTS: [(Expand, &str, &str); 6] = [
    (
        enforce_rust::property,
        r#"pub(crate) P(user: str = { self.user() }) {
            /// A doc comment.
            event send(size: usize = { bytes.len() }), new.ok; event close.done;
            signal open: bool = { self.open }; match (new.ok [send && size < 9]{1,3} close.done?)*; enforce halt;
        }, at = self.state"#,
        "impl<T> Link<T> { const N: u8 = 1; fn new() -> Result<Self, ()> { Err(()) }
            #[otherwise(None)] async fn send(&mut self, bytes: &[u8]) -> Option<&u8> { return f()?; }
            fn close(self: Box<Self>) {} }",
    ),
    (
        enforce_rust::property,
        "P { event add(n: u8); require always (add && n > 1 -> previously reset); }",
        "impl Sum { const fn add(&mut self, n: u8) {} const fn reset(self) -> Self { self } }",
    ),
    (
        enforce_rust::property,
        "P { signal up: bool = { is_up() }; require up until !up; }",
        "mod m { #![allow(unused)] use a::b; pub fn is_up() -> bool { true } unsafe extern \"C\" fn f() -> ! { loop {} } }",
    ),
    (
        enforce_rust::event,
        r#"specs::P::sync(fd, name = format!("{ret:?}")), on = ok, otherwise = Err(fd)"#,
        "#[track_caller] #[event(P::a, on = panic)] #[property(Q { never f f; })]
        fn f(#[cfg(a)] mut fd: i32, (ref a, _): T, _: U) -> Result<impl Copy, i32> { vec![g()?; 2]; return Ok(1) }",
    ),
    (
        |properties, _| enforce_rust::spec(properties),
        r#"const MOST: u32 = 3; property P(k: u32) { creation event a(k, s: str); event b(k, x: f64); var n: u32 = 0; clock c;
            automaton { accepting state A { a if s == "t" && n < MOST -> B { n = n + 1; reset c; } } state B { b if c <= 2s -> A; } }
            never [x / 2.0 > 1.5] ~(a _); }"#,
        "",
    ),
    (enforce_rust::otherwise, "None", "#[property(P { never f f; enforce halt; })] fn f() -> Option<u8> { None }"),
];

const STRANGE: &str = r#"_ __ self Self super crate r#fn fn const async ret é 名 'a 'x' b"b" c"c" r"\" "{" "{é}{0}{_}" 0 0xf 1e999
    340282366920938463463374607431768211456 99999999999h 1.5ns 0u7 # @ $ . .. :: -> ! ? , ; = () [] {} cancel id str"#;

#[test]
fn no_damaged_input_makes_a_macro_panic() {
    let rounds = std::env::var("MUTATION_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    for (expand, arguments, item) in INPUTS {
        let (arguments, item) = (tokens(arguments), tokens(item));
        assert_eq!(expand(arguments.clone(), item.clone()).to_string().split("compile_error").nth(1), None);
        let spare = Vec::from_iter(tokens(STRANGE).into_iter().chain(leaves(arguments.clone())));
        for seed in 0..rounds {
            let mut damage = Damage { random: Rng::with_seed(seed), spare: &spare };
            let (arguments, item) = match damage.random.u8(..3) {
                0 => (arguments.clone(), damage.apply(item.clone())),
                1 => (damage.apply(arguments.clone()), item.clone()),
                _ => damage.rename(arguments.clone(), item.clone()),
            };
            let shown = format!("seed {seed}: #[…({arguments})] {item}");
            assert!(std::panic::catch_unwind(|| expand(arguments, item)).is_ok(), "{shown}");
        }
    }
}

fn tokens(text: &str) -> TokenStream {
    text.parse().unwrap()
}

fn leaves(stream: TokenStream) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group) => leaves(group.stream()),
        leaf => vec![leaf],
    };
    stream.into_iter().flat_map(open).collect()
}

/// `stream` with each token, at any depth, replaced by what `change` makes of it.
fn rewrite(stream: TokenStream, change: &mut dyn FnMut(TokenTree) -> Vec<TokenTree>) -> TokenStream {
    let rewritten = stream.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => {
            let inside = rewrite(group.stream(), change);
            change(Group::new(group.delimiter(), inside).into())
        }
        leaf => change(leaf),
    });
    rewritten.collect()
}

struct Damage<'a> {
    random: Rng,
    spare: &'a [TokenTree],
}

impl Damage<'_> {
    fn any(&mut self) -> TokenTree {
        self.random.choice(self.spare).unwrap().clone()
    }

    /// Changes about two tokens.
    fn apply(&mut self, stream: TokenStream) -> TokenStream {
        let odds = leaves(stream.clone()).len() * 3 + 6;
        rewrite(stream, &mut |token| match self.random.usize(..odds) {
            0 => vec![],
            1 => vec![token.clone(), token],
            2 => vec![self.any(), token],
            3 => vec![Group::new(Delimiter::None, token.into()).into()],
            4 | 5 => vec![self.any()],
            _ => vec![token],
        })
    }

    /// Changes one token wherever it stands, which often leaves the input sound and so reaches the later stages.
    fn rename(&mut self, arguments: TokenStream, item: TokenStream) -> (TokenStream, TokenStream) {
        let (old, new) = (self.random.choice(leaves(arguments.clone())).unwrap().to_string(), self.any());
        let mut change = |token: TokenTree| vec![if token.to_string() == old { new.clone() } else { token }];
        (rewrite(arguments, &mut change), rewrite(item, &mut change))
    }
}
