//! Random declarations: events, the key, signals, fields and variables.
//! Each data name gets at most one comparison, so no compiler can know more about them than the oracle does.

use super::{Family, Generator};
use crate::{Event, Formula, Relation, Signal, Term, Variable};

impl Generator {
    pub(super) fn declare(&mut self, family: Family) {
        let only_signals = family == Family::Signals || (family.is_bounded() && self.chance(40));
        if only_signals {
            let count = self.rng.usize(2..=3);
            return self.flags(count);
        }
        let count = self.rng.usize(2..=4);
        self.property.events = ["a", "b", "c", "d"][..count].iter().map(|name| Event::new(name)).collect();
        match family {
            Family::Events | Family::TimedAutomaton => {}
            Family::Data => self.data(),
            Family::Variables => self.variables(),
            Family::Keyed | Family::Enforcer | Family::Uncontrollable | Family::KeyedEnforcer if self.chance(15) => {
                self.variables();
            }
            _ if self.chance(30) => self.data(),
            _ => {}
        }
        if matches!(family, Family::Keyed | Family::KeyedEnforcer) {
            self.key(70, 40);
        } else if family.is_bounded() && self.chance(30) {
            // With every event binding the key, the property cannot be refused for want of a creation event.
            self.key(100, 20);
        }
        if family == Family::Uncontrollable || (family == Family::KeyedEnforcer && self.chance(40)) {
            self.uncontrollable();
        }
    }

    pub(super) fn flags(&mut self, count: usize) {
        for name in &["p", "q", "r"][..count] {
            self.conditions.push(Formula::Signal(self.property.signals.len()));
            self.property.signals.push(Signal { name: name.to_string(), boolean: true });
        }
    }

    pub(super) fn data(&mut self) {
        let count = self.rng.usize(0..=1);
        self.flags(count);
        let size = self.field();
        if self.chance(50) {
            let level = Term::Signal(self.property.signals.len());
            self.property.signals.push(Signal { name: "level".into(), boolean: false });
            self.relate(size, level);
        } else {
            self.limit(size);
        }
    }

    fn variables(&mut self) {
        let size = self.field();
        for name in &["total", "spare"][..self.rng.usize(1..=2)] {
            self.property.variables.push(Variable { name: name.to_string(), initial: self.rng.i64(0..=3) });
        }
        self.relate(size, Term::Variable(0));
        if self.property.variables.len() == 2 {
            self.limit(Term::Variable(1));
        }
    }

    /// Declares a field that the first event carries, and some of the others.
    fn field(&mut self) -> Term {
        self.property.fields.push("size".into());
        for event in 0..self.property.events.len() {
            if event == 0 || self.chance(60) {
                self.property.events[event].fields.push(0);
            }
        }
        Term::Field(0)
    }

    /// Compares two names with each other, or each with a constant.
    fn relate(&mut self, left: Term, right: Term) {
        if self.chance(50) {
            self.compare(left, right);
        } else {
            self.limit(left);
            self.limit(right);
        }
    }

    fn limit(&mut self, name: Term) {
        let constant = Term::Constant(self.rng.i64(0..=3));
        if self.chance(80) { self.compare(name, constant) } else { self.compare(constant, name) }
    }

    fn compare(&mut self, left: Term, right: Term) {
        let one = Box::new(Term::Constant(1));
        let left = match self.rng.u8(0..8) {
            0 => Term::Sum(left.into(), one),
            1 => Term::Difference(left.into(), one),
            _ => left,
        };
        let relation = self.relation();
        self.conditions.push(Formula::Compare(left, relation, right));
    }

    pub(super) fn relation(&mut self) -> Relation {
        use Relation::*;
        self.pick(&[Less, Less, AtMost, AtMost, AtLeast, AtLeast, Greater, Greater, Equal, Unequal])
    }

    /// The percentages are for each event binding the key, and for the property having creation events.
    pub(super) fn key(&mut self, keyed: u8, creation: u8) {
        self.property.key = Some("k".into());
        let creates = self.chance(creation);
        for event in 0..self.property.events.len() {
            self.property.events[event].keyed = event == 0 || self.chance(keyed);
            self.property.events[event].creation = creates && (event == 0 || self.chance(20));
        }
    }

    /// Leaves the first event controllable. The language does not show how to spell an uncontrollable creation event.
    pub(super) fn uncontrollable(&mut self) {
        let last = self.property.events.len() - 1;
        for event in 1..=last {
            if event == last || self.chance(20) {
                self.property.events[event].controllable = false;
                self.property.events[event].creation = false;
            }
        }
    }
}
