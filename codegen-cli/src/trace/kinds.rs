//! Sorts rows by their event's name into *kinds*, so that a row costs nothing for the properties that ignore it.

use super::cells::not_utf8;
use super::decode::Census;
use super::events::{Meaning, Vocabulary};
use super::schema::{Read, Schema};
use crate::error::Result;
use rustc_hash::FxHashMap;

/// A trace whose every row has another name must not fill the memory.
const MOST_NAMES: usize = 4096;
const LONGEST_NAME: usize = 256;

/// What some rows are to all the properties. There are about as many as the spec has events, and none is ever freed.
pub struct Kind {
    /// To each property.
    pub meanings: Box<[Meaning]>,
    /// The positions of those to which it is more than the passing of time.
    pub concerned: Box<[usize]>,
    /// The values that it carries.
    pub(super) reads: Vec<Read>,
    /// The `id`s that it ends, if their cells are not empty.
    pub(super) ids: Vec<Read>,
}

/// The kinds of the names met so far.
#[derive(Clone)]
pub struct Kinds {
    pub vocabulary: Vocabulary,
    by_name: FxHashMap<Box<[u8]>, &'static Kind>,
    by_meanings: FxHashMap<&'static [Meaning], &'static Kind>,
    /// That of a row with no name.
    pub nameless: &'static Kind,
    has_met_nameless: bool,
}

impl Kinds {
    pub fn new(vocabulary: Vocabulary, schema: &Schema) -> Result<Kinds> {
        let (nameless, (by_name, by_meanings)) = (Kind::of(vocabulary.meanings("")?, schema), Default::default());
        Ok(Kinds { vocabulary, by_name, by_meanings, nameless, has_met_nameless: false })
    }

    /// The kind of the row called `name` on this line.
    #[inline(always)]
    pub fn of(&mut self, name: &[u8], line: u64, schema: &Schema, census: &mut Census) -> Result<&'static Kind> {
        // With AVX-512, `memcmp` takes over 100 ns on an empty box, whose address is not mapped.
        if name.is_empty() && self.has_met_nameless {
            return Ok(self.nameless);
        }
        self.by_name.get(name).copied().map_or_else(|| self.learn(name, line, schema, census), Ok)
    }

    #[cold]
    fn learn(&mut self, name: &[u8], line: u64, schema: &Schema, census: &mut Census) -> Result<&'static Kind> {
        let text = str::from_utf8(name).map_err(|_| not_utf8())?.trim();
        let meanings = self.vocabulary.meanings(text)?;
        let kind = self.by_meanings.get(&*meanings).copied().unwrap_or_else(|| Kind::of(meanings, schema));
        self.by_meanings.insert(&kind.meanings, kind);
        for &property in &kind.concerned {
            census.has_steps[property] |= kind.meanings[property] != Meaning::Drop;
        }
        if kind.concerned.is_empty() && !name.is_empty() {
            census.sample_other(text, self.vocabulary.lookalike(text), line);
        }
        self.has_met_nameless |= name.is_empty();
        if self.by_name.len() == MOST_NAMES {
            self.by_name.clear();
        }
        if name.len() <= LONGEST_NAME {
            self.by_name.insert(name.into(), kind);
        }
        Ok(kind)
    }
}

impl Kind {
    fn of(meanings: Box<[Meaning]>, schema: &Schema) -> &'static Kind {
        let (mut reads, mut ids) = (Vec::new(), Vec::new());
        for (&meaning, property) in meanings.iter().zip(&schema.properties) {
            let (all, own) = match meaning {
                Meaning::Step(event) => (&mut reads, &property.by_event[usize::from(event)]),
                Meaning::Drop => (&mut ids, &property.ids),
                Meaning::Other => continue,
            };
            for read in own {
                all.extend((!all.contains(read)).then_some(*read));
            }
        }
        let concerned = (0..meanings.len()).filter(|&property| meanings[property] != Meaning::Other).collect();
        Box::leak(Box::new(Kind { meanings, concerned, reads, ids }))
    }
}
