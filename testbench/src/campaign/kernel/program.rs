//! Straight-line logic over a memory of vectors, cut into stages.

use rustc_hash::FxHashMap;

use crate::gates::{Gate, Graph, Wire};

/// The place of one vector in the kernel's memory.
pub type Slot = usize;

/// The two slots that hold the random generator's state.
pub const GENERATOR: [Slot; 2] = [0, 1];

/// Where an input gate gets its value.
#[derive(Clone, Copy)]
pub enum Source {
    /// What the slot held when the kernel was called.
    Load(Slot),
    /// The generator's next output.
    Random,
}

/// A run of consecutive gates, and what is stored after them. Stages that do the same work for
/// different cells become one loop.
#[derive(Default)]
pub struct Stage {
    /// One past its last gate.
    pub end: usize,
    pub stores: Vec<(Slot, Wire)>,
}

/// One call of a kernel.
#[derive(Default)]
pub struct Program {
    pub graph: Graph,
    pub memory: Bindings,
}

/// How a [`Program`]'s graph is tied to memory.
#[derive(Default)]
pub struct Bindings {
    pub sources: FxHashMap<usize, Source>,
    pub stages: Vec<Stage>,
    stores: Vec<(Slot, Wire)>,
    /// The loads of the open stage. Later stages load again, which is cheaper than keeping them.
    loaded: FxHashMap<Slot, Wire>,
    /// The old contents of slots that can no longer be loaded.
    overwritten: FxHashMap<Slot, Wire>,
}

impl Bindings {
    /// What `slot` held when the kernel was called.
    pub fn load(&mut self, graph: &mut Graph, slot: Slot) -> Wire {
        if let Some(&old) = self.overwritten.get(&slot) {
            return old;
        }
        *self.loaded.entry(slot).or_insert_with(|| {
            let wire = graph.input();
            self.sources.insert(wire.gate(), Source::Load(slot));
            wire
        })
    }

    /// The generator's next output.
    pub fn random(&mut self, graph: &mut Graph) -> Wire {
        let wire = graph.input();
        self.sources.insert(wire.gate(), Source::Random);
        wire
    }
}

impl Program {
    pub fn load(&mut self, slot: Slot) -> Wire {
        self.memory.load(&mut self.graph, slot)
    }

    pub fn random(&mut self) -> Wire {
        self.memory.random(&mut self.graph)
    }

    /// Writes `value` to `slot` at the end of the open stage.
    pub fn store(&mut self, slot: Slot, value: Wire) {
        let old = self.load(slot);
        self.memory.overwritten.insert(slot, old);
        self.memory.stores.push((slot, value));
    }

    /// Makes `wires` read `earlier` wherever they read `again`, a gate of the open stage that computes
    /// the same. What only that needed is then left out.
    pub fn reuse<'a>(
        &mut self,
        earlier: Wire,
        again: Wire,
        wires: impl Iterator<Item = &'a mut Wire>,
    ) {
        // One gate costs no more than a load, and shows the compiler what model and hardware share.
        let gates = self.graph.gates();
        if gates[again.gate()].operands().all(|wire| gates[wire.gate()] == Gate::Input) {
            return;
        }
        let mut copies = FxHashMap::default();
        copies.insert(again.gate(), earlier.inverted_if(again.is_inverted()));
        let copy_of = |copies: &FxHashMap<usize, Wire>, wire: Wire| {
            copies.get(&wire.gate()).map_or(wire, |copy| copy.inverted_if(wire.is_inverted()))
        };
        for gate in again.gate() + 1..self.graph.gates().len() {
            let copy = match self.graph.gates()[gate] {
                Gate::And(a, b) => self.graph.and(copy_of(&copies, a), copy_of(&copies, b)),
                Gate::Xor(a, b) => self.graph.xor(copy_of(&copies, a), copy_of(&copies, b)),
                Gate::Input | Gate::Low => continue,
            };
            copies.insert(gate, copy);
        }
        wires.for_each(|wire| *wire = copy_of(&copies, *wire));
    }

    pub fn end_stage(&mut self) {
        let stores = std::mem::take(&mut self.memory.stores);
        self.memory.stages.push(Stage { end: self.graph.gates().len(), stores });
        self.memory.loaded.clear();
        self.graph.stop_sharing();
    }
}
