//! Families of LTL formulas whose automata grow quickly with a parameter `n`, in Spot's syntax.
//!
//! Those that Spot's `genltl` also makes have the names that it gives them.

pub struct Family {
    pub name: &'static str,
    /// The member to time.
    pub n: usize,
    pub formula: fn(usize) -> String,
}

pub const FAMILIES: [Family; 10] = [
    Family { name: "and-f", n: 12, formula: |n| all(n, |i| format!("Fp{i}")) },
    Family { name: "u-left", n: 12, formula: until_left },
    Family { name: "u-right", n: 15, formula: until_right },
    Family { name: "gh-q", n: 10, formula: |n| all(n, |i| format!("(Fp{i} | Gp{})", i + 1)) },
    Family { name: "ccj-alpha", n: 24, formula: |n| format!("{} & {}", in_order('p', n), in_order('q', n)) },
    Family { name: "tv-uu", n: 7, formula: handovers },
    Family { name: "alternation", n: 8, formula: |n| all(n, |i| format!("G(a{i} -> X(!a{i} W b{i}))")) },
    Family { name: "precedence", n: 10, formula: |n| all(n, |i| format!("(!b{i} W a{i})")) },
    Family { name: "response", n: 7, formula: |n| all(n, |i| format!("G(a{i} -> F b{i})")) },
    Family { name: "kr-n", n: 2, formula: doubly_exponential },
];

fn join(n: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    Vec::from_iter((1..=n).map(part)).join(separator)
}

fn all(n: usize, part: impl Fn(usize) -> String) -> String {
    join(n, " & ", part)
}

fn until_left(n: usize) -> String {
    (3..=n).fold("p1 U p2".into(), |left, i| format!("({left}) U p{i}"))
}

fn until_right(n: usize) -> String {
    (1..n - 1).rfold(format!("p{} U p{n}", n - 1), |right, i| format!("p{i} U ({right})"))
}

fn in_order(letter: char, n: usize) -> String {
    (1..n).rfold(format!("F{letter}{n}"), |rest, i| format!("F({letter}{i} & {rest})"))
}

fn handovers(n: usize) -> String {
    let rest = (2..=n).rfold(format!("p{}", n + 1), |rest, i| format!("(p{i} & (p{i} U {rest}))"));
    format!("G(p1 -> (p1 U {rest}))")
}

/// Words of `n` letters `a` or `b`, separated by `c`. The one word after `d` must repeat an earlier one.
fn doubly_exponential(n: usize) -> String {
    let repeated = join(n, " | ", |i| format!("(a{i} & F(d & Fa{i})) | (b{i} & F(d & Fb{i}))"));
    let letters = ['a', 'b'].map(|letter| join(n, " | ", |i| format!("{letter}{i}"))).join(" | ");
    [
        "c & X(a1 | b1 | d)".into(),
        all(n - 1, |i| format!("G((a{i} | b{i}) -> X(a{0} | b{0}))", i + 1)),
        format!("G((a{n} | b{n}) -> X(c & X(a1 | b1 | d | Gc)))"),
        format!("(!d U (d & X((a1 | b1) & {}Gc)))", "X".repeat(n)),
        format!("F(c & X(!c & (({repeated}) U c)))"),
        format!("G((c | d) -> !({letters})) & G(c -> !d)"),
        format!("G({})", all(n, |i| format!("(a{i} -> !b{i})"))),
    ]
    .join(" & ")
}
