//! The memory of one interpreted instance. One with only a few machines allocates nothing.

use crate::plan::{self, Plan, RegisterKind, Value};
use enforce_runtime::bounded::{Circuit, Earliest, Gate, Held, Intervals, Latest, Previous, Register, Tally, Window};
use enforce_runtime::{Origin, Time};
use smallvec::{SmallVec, smallvec};

/// One instance of an interpreted property.
#[derive(Clone)]
pub struct Instance {
    pub(super) states: SmallVec<[u32; 4]>,
    pub(super) flags: u8,
    pub(super) memory: Option<Box<Memory>>,
}

#[derive(Clone, Default)]
pub(super) struct Memory {
    pub variables: Vec<Value>,
    /// When each clock was last reset, and by which step.
    pub resets: Vec<Time>,
    pub origins: Vec<Origin>,
    pub registers: Vec<Slot>,
    pub circuits: Vec<Circuit<Vec<Gate>>>,
}

pub(super) static NO_MEMORY: Memory = Memory {
    variables: Vec::new(),
    resets: Vec::new(),
    origins: Vec::new(),
    registers: Vec::new(),
    circuits: Vec::new(),
};

/// A register, with its operands and its value at the step in hand.
#[derive(Clone)]
pub(super) struct Slot {
    pub register: AnyRegister,
    pub operands: [bool; 2],
    pub value: u64,
}

#[derive(Clone)]
pub(super) enum AnyRegister {
    Previous(Previous),
    Held(Held),
    Latest(Latest),
    Earliest(Earliest),
    Intervals(Intervals<Vec<[Time; 2]>>),
    Tally(Tally),
    Window(Window<Vec<Time>>),
}

/// Evaluates `$body` with `$register` bound to the register inside an [`AnyRegister`].
macro_rules! with_register {
    ($any:expr, |$register:ident| $body:expr) => {
        with_register!($any, $register, $body, Previous Held Latest Earliest Intervals Tally Window)
    };
    ($any:expr, $register:ident, $body:expr, $($kind:ident)*) => {
        match $any { $($crate::interpret::instance::AnyRegister::$kind($register) => $body,)* }
    };
}
pub(super) use with_register;

impl Slot {
    fn new(register: &plan::Register) -> Slot {
        let register = match register.kind {
            RegisterKind::Previous => AnyRegister::Previous(Register::new()),
            RegisterKind::Held => AnyRegister::Held(Register::new()),
            RegisterKind::Latest => AnyRegister::Latest(Register::new()),
            RegisterKind::Earliest => AnyRegister::Earliest(Register::new()),
            RegisterKind::Intervals => AnyRegister::Intervals(Register::new()),
            RegisterKind::Tally => AnyRegister::Tally(Register::new()),
            RegisterKind::Window => AnyRegister::Window(Register::new()),
        };
        Slot { register, operands: [false; 2], value: 0 }
    }
}

impl Instance {
    #[inline]
    pub(super) fn new(plan: &Plan, now: Time) -> Instance {
        let needs_memory = plan.variables.len() + plan.clocks.len() + plan.registers.len() + plan.circuits.len() > 0;
        let memory = needs_memory.then(|| Memory {
            variables: plan.variables.iter().map(|variable| variable.initial.clone()).collect(),
            resets: vec![now; plan.clocks.len()],
            origins: vec![Origin::START; plan.clocks.len()],
            registers: plan.registers.iter().map(Slot::new).collect(),
            circuits: vec![Circuit::default(); plan.circuits.len()],
        });
        Instance { states: smallvec![0; plan.machines.len()], flags: 0, memory: memory.map(Box::new) }
    }

    #[inline]
    pub(super) fn memory(&self) -> &Memory {
        self.memory.as_deref().unwrap_or(&NO_MEMORY)
    }

    #[inline]
    pub(super) fn memory_mut(&mut self) -> &mut Memory {
        self.memory.get_or_insert_default()
    }

    pub(super) fn without_queues(&self) -> Instance {
        let memory = self.memory.as_ref().map(|memory| Memory {
            variables: memory.variables.clone(),
            resets: memory.resets.clone(),
            ..Memory::default()
        });
        Instance { states: self.states.clone(), flags: self.flags, memory: memory.map(Box::new) }
    }

    /// Whether its registers and circuits are, from `now` on, as if they had seen no step.
    #[inline]
    pub(super) fn is_clear(&self, plan: &Plan, now: Time) -> bool {
        let mut registers = self.memory().registers.iter().zip(&plan.registers);
        registers
            .all(|(slot, planned)| with_register!(&slot.register, |register| register.is_clear(planned.setting, now)))
            && self
                .memory()
                .circuits
                .iter()
                .zip(&plan.circuits)
                .all(|(circuit, planned)| circuit.is_clear(&planned.shape()))
    }
}
