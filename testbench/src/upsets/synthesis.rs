//! What synthesis did to a block's registers.

use itertools::Itertools;
use ringsmith_sim::assumptions::some_of;
use serde::Serialize;

use crate::gates::{Block, Circuit, Wire};
use crate::pattern::pattern;

/// Something that synthesis did which can undo a design's protection.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "change", rename_all = "kebab-case")]
pub enum Change {
    /// A register was taken for a state machine, and given other codes.
    Recoded {
        /// The register.
        register: String,
    },
    /// Registers that always get the same value now share flip-flops.
    Merged {
        /// The registers.
        registers: Vec<String>,
    },
}

impl Change {
    /// What happened, and how to stop it.
    pub fn advice(&self) -> String {
        match self {
            Self::Recoded { register } => format!(
                "Synthesis recoded the state machine `{register}`, and dropped what it does with \
                 unused codes. To stop that, declare the register with `(* fsm_encoding = \"none\" *)`."
            ),
            Self::Merged { registers } => format!(
                "Synthesis merged {}, which always get the same value. To keep copies apart, give \
                 each an `always` block of its own, with `(* keep *)` before it.",
                some_of(registers)
            ),
        }
    }
}

/// Compares a block as written with the same after synthesis, whose log is `log`.
pub fn changes(written: &Block, synthesized: &Block, log: &str) -> Vec<Change> {
    let machine = pattern(r"Recoding FSM `\$fsm\$\\(\S+)\$\d+'");
    let recoded = machine.captures_iter(log).map(|found| found[1].to_owned()).unique();

    let registers = Circuit::registers(&written.circuit.flip_flops);
    let bits = registers.into_iter().flat_map(|register| {
        let signal = synthesized.circuit.signals.get(register);
        let wires = signal.into_iter().flat_map(|signal| signal.bits.iter().flatten());
        wires
            .filter(|wire| wire.gate() != Wire::LOW.gate())
            .map(move |wire| (wire.gate(), register.to_owned()))
    });
    let sharing = bits.into_group_map().into_values().filter(|names| names.len() > 1);
    let merged = sharing.map(|names| names.into_iter().dedup().collect_vec()).sorted().dedup();
    (recoded.map(|register| Change::Recoded { register }))
        .chain(merged.map(|registers| Change::Merged { registers }))
        .collect()
}
