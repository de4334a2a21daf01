//! A model as the two finite-state engines take it: bounded variables, and nothing else.
//!
//! Each place in a channel becomes a variable, and so does the state of each enforcer that guards the model.

mod blocking;
mod channels;
mod guard;

use crate::model::{Domain, Expr, Model, Representation, Variable};

pub struct System {
    /// The model, with more variables and other bodies. Its own variables and transitions keep their positions.
    pub model: Model,
    /// For each channel, its first variable. The parts of each message follow, the oldest message first.
    pub channel_starts: Vec<usize>,
    /// How many variables a user can name.
    pub named_variables: usize,
    /// If enforcers guard it, that it would have a step without them.
    pub could_move: Option<Expr>,
    /// The fault of running past the part of an enforcer that was tabulated, which is not the model's.
    pub past_table: Option<usize>,
}

impl System {
    /// What is unbounded in the model stays so, and then only the region engine can take it.
    pub fn new(model: &Model) -> System {
        let mut system = System {
            model: model.clone(),
            channel_starts: Vec::new(),
            named_variables: model.variables.len(),
            could_move: None,
            past_table: None,
        };
        system.replace_channels();
        system.model.transitions.iter_mut().for_each(blocking::block_first);
        system
    }

    /// A variable that indexes tables, which the region engine should list however many values it has.
    fn add_index(&mut self, most: i64, initial: Option<i64>) -> usize {
        let variable = self.add_variable(Domain::Range(0, most), initial);
        self.model.representations.push((variable, Representation::Values));
        variable
    }

    fn add_variable(&mut self, domain: Domain, initial: Option<i64>) -> usize {
        self.model.variables.push(Variable { name: String::new(), domain, initial, process: None });
        self.model.variables.len() - 1
    }

    /// The name and the value of each variable, process and bounded channel.
    pub fn values(&self, state: &[i64]) -> Vec<(String, String)> {
        let (model, named) = (&self.model, self.model.variables.iter().zip(state).take(self.named_variables));
        let mut values: Vec<_> = named.map(|(one, &value)| (one.name.clone(), one.domain.show(value))).collect();
        for (number, channel) in model.channels.iter().enumerate().filter(|(_, channel)| !channel.is_lossy) {
            let message = |place| channel.show(&state[self.cell(number, place, 0)..]);
            let length = self.bound(number).length;
            let messages: Vec<_> = (0..state[length] as usize).map(message).collect();
            values[length] = (channel.name.clone(), format!("[{}]", messages.join(", ")));
        }
        model.inputs.iter().rev().for_each(|&input| _ = values.remove(input));
        values
    }
}
