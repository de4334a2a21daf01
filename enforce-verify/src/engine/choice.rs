//! Chooses the engine. Nothing in a model tells which will win, so the explicit one runs, and now and then pauses to
//! give the symbolic one a turn. A turn is a small share of the work so far, unless its states grow faster.
//!
//! Turns are counted in work and not in time, so a model gets the same counterexample on every machine.

use super::{Decided, Engine, Options, Search, Stop};
use crate::explicit::Explicit;
use crate::finite::System;
use crate::observe::Observer;
use crate::symbolic::{Symbolic, Turn};
use std::cell::{Cell, RefCell};

/// The explicit engine's steps before the first pause, and the factor between one pause and the next.
const FIRST_PAUSE: usize = 1 << 19;
const GROWTH: usize = 4;
/// The explicit engine's steps in a brief search, which has only one pause.
const BRIEF_STEPS: usize = 1 << 23;
/// The explicit engine's steps that take as long as one unit of the symbolic engine's work.
const STEPS_PER_UNIT: usize = 8;
/// A turn takes from the inverse of this to this many times the work so far.
const SHARE: usize = 16;

/// What the explicit engine calls now and then, with its steps, its states, its bytes and its observer.
pub type Pause<'a> = &'a dyn Fn([usize; 3], Option<&mut Observer<'_>>) -> Decided<()>;

type Question<'q, T> = &'q dyn Fn(&mut dyn Search, Option<&mut Observer<'_>>) -> Decided<T>;

pub struct Engines<'a> {
    system: &'a System,
    options: Options<'a>,
    is_brief: bool,
    /// The engine that gave the last answer.
    pub last: Engine,
}

impl<'a> Engines<'a> {
    pub fn new(system: &'a System, options: Options<'a>, is_brief: bool) -> Self {
        Engines { system, options, is_brief, last: Engine::Explicit }
    }

    pub fn ask<T>(&mut self, mut observer: Option<&mut Observer<'_>>, question: Question<'_, T>) -> Decided<T> {
        let (system, options) = (self.system, self.options);
        let symbolic = |bytes, turn, observer: Option<&mut Observer<'_>>| {
            question(&mut Symbolic::new(system, Options { bytes, ..options }, turn)?, observer)
        };
        let (next, answer) = (Cell::new(options.engine.map_or(FIRST_PAUSE, |_| usize::MAX)), RefCell::new(None));
        let pause = |[steps, states, bytes]: [usize; 3], observer: Option<&mut Observer<'_>>| {
            if self.is_brief && steps >= BRIEF_STEPS {
                return Err(Stop::Turn);
            } else if steps >= next.get() {
                next.set(if self.is_brief { usize::MAX } else { steps.saturating_mul(GROWTH) });
                let work = steps / STEPS_PER_UNIT;
                let turn = Turn {
                    least: work / SHARE,
                    most: work.saturating_mul(SHARE),
                    rate: work as f64 / states.max(1) as f64,
                };
                if let Ok(found) = symbolic(options.bytes.saturating_sub(bytes), turn, observer) {
                    next.set(usize::MAX);
                    answer.replace(Some(found));
                    return Err(Stop::Turn);
                }
            }
            Ok(())
        };
        let explicit = match options.engine {
            Some(Engine::Symbolic) => Err(Stop::Turn),
            _ => question(&mut Explicit { system, options, pause: &pause }, observer.as_deref_mut()),
        };
        self.last = Engine::Symbolic;
        match (answer.into_inner(), explicit) {
            (Some(answer), _) => Ok(answer),
            (_, Err(stop @ (Stop::Turn | Stop::Memory | Stop::Unsuited(_))))
                if options.engine != Some(Engine::Explicit) && !self.is_brief =>
            {
                let is_other = |own: &Stop| stop == Stop::Memory && matches!(own, Stop::Unsuited(_));
                symbolic(options.bytes, Turn::ENDLESS, observer)
                    .map_err(|own| if is_other(&own) { stop.clone() } else { own })
            }
            (_, explicit) => {
                self.last = Engine::Explicit;
                explicit
            }
        }
    }
}
