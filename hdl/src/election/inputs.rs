//! The inputs that a node has only if its program reads them: a random word, and the ring's size.
//!
//! Each stands in for one word of the RAM, so the core is the same with them and without.

use ringsmith_protocol::Program;

use super::isa::{RANDOM_ADDRESS, RING_SIZE_ADDRESS};
use crate::netlist::{Expr, Module};

/// Which of the optional inputs a node has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct OptionalInputs {
    /// `random`, with the output `drew`.
    pub random: bool,
    /// `ring_size`.
    pub ring_size: bool,
}

impl OptionalInputs {
    /// Those that a program reads.
    pub fn of(program: &Program) -> Self {
        Self { random: program.draws(), ring_size: program.reads_ring_size() }
    }

    /// Puts the inputs between the RAM of `node` and its core.
    pub(super) fn fit(self, node: &mut Module, bits: usize) {
        if self == Self::default() {
            return;
        }
        let ram = node.rams[0].clone();
        let mut word = ram.read_data();
        for (is_read, name, address, doc) in [
            (self.ring_size, "ring_size", RING_SIZE_ADDRESS, "the number of nodes"),
            (self.random, "random", RANDOM_ADDRESS, "taken in the clock in which drew is high"),
        ] {
            if is_read {
                let (input, flag) = (node.input(name, bits, doc), format!("reads_{name}"));
                let asked = ram.read_address.equals(&Expr::constant(address.into(), 8));
                let next = ram.read_enable.mux(&asked, &Expr::net(&flag, 1));
                word = node.register(&flag, &ram.clock, next).q().mux(&input.resize(16), &word);
            }
        }
        if self.random {
            node.output("drew", Expr::net("reads_random", 1), "pulses once for each random word");
        }
        let word = node.wire("read_data", word);
        let connections = node.instances.iter_mut().flat_map(|it| &mut it.connections);
        connections
            .filter(|(port, _)| port == "read_data")
            .for_each(|(_, net)| *net = word.clone());
    }
}
