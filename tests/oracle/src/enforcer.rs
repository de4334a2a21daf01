//! What `halt` and `suppress` let through.
//! Each binding that a controllable event belongs to has a veto, and a refused event is in no binding's trace.

use crate::binding::{Binding, Reports};
use crate::{Mechanism, Oracle, Trace};

impl Oracle {
    /// For each row, whether the enforcer lets it through. A row that only advances time always passes.
    ///
    /// # Panics
    /// If the property does not enforce `halt` or `suppress`, or has a bounded formula.
    pub fn enforce(&self, trace: &Trace) -> Vec<bool> {
        let mechanism = self.property.mechanism.expect("the property has an `enforce` line");
        assert!(matches!(mechanism, Mechanism::Halt | Mechanism::Suppress), "{mechanism:?} corrects");
        assert!(self.machines.iter().all(Option::is_some), "a bounded formula has no exact enforcer");
        let mut bindings = Binding::all(self, trace);
        let mut halted = vec![false; bindings.len()];
        let mut unused = Reports::default();
        let mut passed = Vec::new();
        for (index, row) in trace.rows.iter().enumerate() {
            bindings.iter_mut().for_each(|binding| binding.wait(index, row.time, &mut unused));
            let mut passes = true;
            if let Some(step) = row.step.as_ref().filter(|step| self.property.controls(step.event)) {
                for (binding, halted) in bindings.iter().zip(&mut halted) {
                    if binding.agrees_with(step) && (*halted || binding.objects_to(step)) {
                        passes = false;
                        *halted = mechanism == Mechanism::Halt;
                    }
                }
            }
            if passes {
                bindings.iter_mut().for_each(|binding| binding.read(index, row, &mut unused));
            }
            passed.push(passes);
        }
        passed
    }
}
