//! Lossy channels: simple regular expressions and their acceleration (Abdulla, Bouajjani and Jonsson).
//!
//! Since any message can be lost, what a run leads to is closed under deleting letters, and what leads somewhere is
//! closed under adding them. So a channel has a product of atoms as a bound above, and a word as a bound below.

use super::region::{Accelerate, Effect, Join, Piece, Widen};
use super::work::{Work, gather};
use crate::engine::{Decided, Direction};
use rustc_hash::FxHashMap;

/// The number of a message.
pub type Letter = u8;
/// A growing channel is widened only once it has more atoms than this.
const SHORT: usize = 2;

/// One of these letters or none; or, if it `repeats`, any word of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atom {
    pub letters: u128,
    pub repeats: bool,
}

/// The words of the product `above` that have `below` as a subword.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words {
    pub alphabet: u128,
    pub below: Vec<Letter>,
    pub above: Vec<Atom>,
}

/// The words of each lossy channel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channels(pub Vec<Words>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    pub channel: usize,
    pub letter: Letter,
    pub sends: bool,
}

/// What a step sends and receives, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traffic(pub Vec<Operation>);

impl Atom {
    fn once(letter: Letter) -> Atom {
        Atom { letters: 1 << letter, repeats: false }
    }

    fn any_of(atoms: impl IntoIterator<Item = Atom>) -> Atom {
        Atom { letters: atoms.into_iter().fold(0, |all, one| all | one.letters), repeats: true }
    }

    fn includes(self, other: Atom) -> bool {
        other.letters & !self.letters == 0 && self.repeats >= other.repeats
    }
}

/// Appends an atom, and drops what a neighbouring star has.
pub fn push(product: &mut Vec<Atom>, atom: Atom) {
    while atom.repeats && product.pop_if(|last| atom.includes(*last)).is_some() {}
    if atom.letters != 0 && !product.last().is_some_and(|last| last.repeats && last.includes(atom)) {
        product.push(atom);
    }
}

/// What is left of a product after the earliest place for each of `atoms`, if they all have one.
fn rest_after(mut product: &[Atom], atoms: impl IntoIterator<Item = Atom>) -> Option<&[Atom]> {
    for atom in atoms {
        let at = product.iter().position(|own| own.includes(atom))?;
        product = &product[at + usize::from(!product[at].repeats)..];
    }
    Some(product)
}

fn atoms(word: &[Letter]) -> impl Iterator<Item = Atom> + Clone {
    word.iter().copied().map(Atom::once)
}

fn has(product: &[Atom], other: &[Atom]) -> bool {
    rest_after(product, other.iter().copied()).is_some()
}

fn is_subword(short: &[Letter], long: &[Letter]) -> bool {
    let mut long = long.iter();
    short.iter().all(|letter| long.any(|other| other == letter))
}

/// Combines every pair of suffixes of two sequences, the shortest first. `step` is given the results so far.
fn over_suffixes<T>(
    lengths: [usize; 2],
    work: &Work,
    step: impl Fn(usize, usize, &FxHashMap<(usize, usize), Vec<T>>) -> Vec<T>,
    absorbs: impl Fn(&T, &T) -> bool,
) -> Decided<Vec<T>> {
    let mut table = FxHashMap::default();
    for (one, other) in (0..=lengths[0]).rev().flat_map(|one| (0..=lengths[1]).rev().map(move |other| (one, other))) {
        let mut kept = Vec::new();
        for candidate in step(one, other, &table) {
            work.spend(4 + kept.len())?;
            if !kept.iter().any(|old| absorbs(old, &candidate)) {
                kept.retain(|old| !absorbs(&candidate, old));
                kept.push(candidate);
            }
        }
        table.insert((one, other), kept);
    }
    Ok(table.remove(&(0, 0)).unwrap_or_default())
}

/// The intersection of two products, as a union of them.
fn common_products(one: &[Atom], other: &[Atom], work: &Work) -> Decided<Vec<Vec<Atom>>> {
    if let Some((_, smaller)) = [(one, other), (other, one)].into_iter().find(|(large, small)| has(large, small)) {
        return Ok(vec![smaller.to_vec()]);
    }
    let step = |left: usize, right: usize, table: &FxHashMap<_, Vec<Vec<Atom>>>| {
        let (Some(first), Some(second)) = (one.get(left), other.get(right)) else { return vec![Vec::new()] };
        let shared = Atom { letters: first.letters & second.letters, repeats: first.repeats && second.repeats };
        let skipping = || table[&(left + 1, right)].iter().chain(&table[&(left, right + 1)]);
        let tails: Vec<_> = match shared.repeats {
            true => skipping().collect(),
            false => {
                table[&(left + usize::from(!first.repeats), right + usize::from(!second.repeats))].iter().collect()
            }
        };
        let prefixed = |tail: &Vec<Atom>| {
            let mut product = Vec::new();
            [shared].iter().chain(tail).for_each(|&atom| push(&mut product, atom));
            product
        };
        tails.into_iter().map(prefixed).chain(skipping().cloned()).collect()
    };
    over_suffixes([one.len(), other.len()], work, step, |large, small| has(large, small))
}

/// The least words that have both as subwords.
fn common_superwords(one: &[Letter], other: &[Letter], work: &Work) -> Decided<Vec<Vec<Letter>>> {
    if let Some((_, long)) = [(one, other), (other, one)].into_iter().find(|(short, long)| is_subword(short, long)) {
        return Ok(vec![long.to_vec()]);
    }
    let step = |left: usize, right: usize, table: &FxHashMap<_, Vec<Vec<Letter>>>| {
        let starting = |letter, rest| Vec::from_iter(table[&rest].iter().map(|tail| [&[letter][..], tail].concat()));
        match (one.get(left), other.get(right)) {
            (Some(&first), Some(&second)) if first == second => starting(first, (left + 1, right + 1)),
            (Some(&first), Some(&second)) => {
                [starting(first, (left + 1, right)), starting(second, (left, right + 1))].concat()
            }
            _ => vec![[&one[left..], &other[right..]].concat()],
        }
    };
    over_suffixes([one.len(), other.len()], work, step, |short, long| is_subword(short, long))
}

impl Words {
    pub fn all(alphabet: u128) -> Words {
        Words { alphabet, below: Vec::new(), above: vec![Atom { letters: alphabet, repeats: true }] }
    }

    fn includes(&self, other: &Words) -> bool {
        is_subword(&self.below, &other.below) && has(&self.above, &other.above)
    }

    fn meet(&self, other: &Words, work: &Work) -> Decided<Vec<Words>> {
        let mut both = Vec::new();
        for below in common_superwords(&self.below, &other.below, work)? {
            let products = common_products(&self.above, &other.above, work)?.into_iter();
            let holding = products.filter(|above| rest_after(above, atoms(&below)).is_some());
            both.extend(holding.map(|above| Words { alphabet: self.alphabet, below: below.clone(), above }));
        }
        Ok(both)
    }
}

impl Piece for Channels {
    fn everything(&self) -> Channels {
        Channels(self.0.iter().map(|words| Words::all(words.alphabet)).collect())
    }

    fn meet(&self, other: &Channels, work: &Work) -> Decided<Vec<Channels>> {
        self.0.iter().zip(&other.0).try_fold(vec![Channels(Vec::new())], |earlier, (one, other)| {
            let extended = |words: Words| {
                Ok(earlier.iter().map(|all| Channels([&all.0[..], std::slice::from_ref(&words)].concat())).collect())
            };
            gather(one.meet(other, work)?, extended)
        })
    }

    fn minus(&self, other: &Channels, _: &Work) -> Decided<Vec<Channels>> {
        Ok(Vec::from_iter((!other.may_cover(self)).then(|| self.clone())))
    }

    fn includes(&self, other: &Channels, work: &Work) -> Decided<bool> {
        work.spend(self.0.iter().map(|words| words.above.len() + words.below.len()).sum::<usize>() / 8)?;
        Ok(self.may_cover(other))
    }

    fn may_cover(&self, other: &Channels) -> bool {
        self.0.iter().zip(&other.0).all(|(one, other)| one.includes(other))
    }

    fn point(&self) -> Channels {
        Channels(self.0.iter().map(|words| Words { above: atoms(&words.below).collect(), ..words.clone() }).collect())
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|words| size_of::<Words>() + words.below.len() + 2 * size_of_val(&words.above[..])).sum()
    }
}

impl Widen for Channels {
    fn is_akin(&self, newer: &Channels) -> bool {
        let grows = |old: &Words, new: &Words| old.below == new.below && new.above.len() > SHORT && new.includes(old);
        self.0.iter().zip(&newer.0).all(|(old, new)| old == new || grows(old, new))
    }

    /// Keeps the atoms with which both begin, and makes one star of the rest.
    fn join(&self, newer: &Channels, how: Join, _: &Work) -> Decided<Channels> {
        let join = |(old, new): (&Words, &Words)| {
            if old.includes(new) || how == Join::Hull && new.includes(old) {
                return if old.includes(new) { old.clone() } else { new.clone() };
            }
            let shared = old.above.iter().zip(&new.above).take_while(|(one, other)| one == other).count();
            let mut above = old.above[..shared].to_vec();
            push(&mut above, Atom::any_of(old.above[shared..].iter().chain(&new.above[shared..]).copied()));
            let below = if old.below == new.below { old.below.clone() } else { Vec::new() };
            Words { alphabet: old.alphabet, below, above }
        };
        Ok(Channels(self.0.iter().zip(&newer.0).map(join).collect()))
    }
}

impl Operation {
    /// Whether it can happen, after which `product` is what it leaves.
    fn apply(self, product: &mut Vec<Atom>) -> bool {
        if self.sends {
            push(product, Atom::once(self.letter));
            return true;
        }
        rest_after(product, [Atom::once(self.letter)]).map(<[Atom]>::to_vec).map(|rest| *product = rest).is_some()
    }
}

impl Traffic {
    pub fn after(&self, channels: &Channels) -> Option<Channels> {
        let mut next = channels.clone();
        next.0.iter_mut().for_each(|words| words.below.clear());
        self.0.iter().all(|operation| operation.apply(&mut next.0[operation.channel].above)).then_some(next)
    }
}

impl Effect for Traffic {
    type Piece = Channels;

    /// A step can receive what it has sent, so `assign` is what finds that a message is missing.
    fn guard(&self, channels: &Channels, _: &Work) -> Decided<Vec<Channels>> {
        Ok(vec![channels.clone()])
    }

    fn assign(&self, channels: &Channels, work: &Work) -> Decided<Vec<Channels>> {
        work.spend(channels.0.iter().map(|words| 1 + words.above.len() / 4).sum())?;
        Ok(Vec::from_iter(self.after(channels)))
    }

    fn pre(&self, channels: &Channels, work: &Work) -> Decided<Vec<Channels>> {
        work.spend(channels.0.iter().map(|words| 1 + words.below.len() / 16).sum())?;
        let opened = |words: &Words| Words { below: words.below.clone(), ..Words::all(words.alphabet) };
        let mut before = Channels(channels.0.iter().map(opened).collect());
        for &Operation { channel, letter, sends } in self.0.iter().rev() {
            let below = &mut before.0[channel].below;
            if sends {
                below.pop_if(|last| *last == letter);
            } else {
                below.insert(0, letter);
            }
        }
        Ok(vec![before])
    }
}

/// A search backward ends by Higman's lemma, and needs none.
impl Accelerate for Traffic {
    fn accelerate(cycle: &[&Traffic], channels: &Channels, way: Direction, work: &Work) -> Decided<Vec<Channels>> {
        if way == Direction::Backward {
            return Ok(Vec::new());
        }
        let mut limits = Vec::new();
        for (channel, words) in channels.0.iter().enumerate() {
            let own = cycle.iter().flat_map(|traffic| &traffic.0).filter(|one| one.channel == channel);
            let Some(above) = limit(&own.copied().collect::<Vec<_>>(), &words.above, work)? else {
                return Ok(Vec::new());
            };
            limits.push(Words { alphabet: words.alphabet, below: Vec::new(), above });
        }
        Ok(if limits == channels.0 { Vec::new() } else { vec![Channels(limits)] })
    }
}

/// A product each of whose words the channel can hold after every large enough number of turns.
fn limit(turn: &[Operation], start: &[Atom], work: &Work) -> Decided<Option<Vec<Atom>>> {
    let word = |sends: bool| Vec::from_iter(turn.iter().filter(|one| one.sends == sends).map(|one| one.letter));
    let (sent, received, mut product) = (word(true), word(false), start.to_vec());
    let (all_sent, all_received) = (Atom::any_of(atoms(&sent)), Atom::any_of(atoms(&received)));
    if received.is_empty() || start.first().is_some_and(|head| head.includes(all_received)) {
        push(&mut product, all_sent);
        return Ok(Some(product));
    }
    let mut turns = |count: usize| {
        work.spend(count * turn.len())?;
        Ok((0..count).all(|_| turn.iter().all(|operation| operation.apply(&mut product))).then(|| product.clone()))
    };
    // A loop that receives more slowly than it sends fills the channel, if it lives until it feeds on its own messages.
    if !sent.is_empty() && is_subword(&received.repeat(sent.len()), &sent.repeat(sent.len() - 1)) {
        return turns(start.len() + 2 * sent.len() + 2).map(|lasting| lasting.map(|_| vec![all_sent]));
    }
    turns(1).map(|next: Option<Vec<Atom>>| next.filter(|next| has(next, start)).map(|_| start.to_vec()))
}
