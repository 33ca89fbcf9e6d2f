//! How the testbench and the properties name the flip-flops of the block.

use itertools::Itertools;
use ringsmith_testbench::hardware::Hardware;

const LINE_WIDTH: usize = 92;

/// One flip-flop, as a bit of a signal below the top module.
pub(super) struct Tap {
    pub signal: String,
    pub width: usize,
    index: usize,
}

impl Tap {
    /// `[3]`, or nothing for a signal of one bit.
    pub fn select(&self) -> String {
        if self.width > 1 { format!("[{}]", self.index) } else { String::new() }
    }
}

/// The flip-flops, from the last of the model's state bits to the first.
pub(super) fn taps(hardware: &Hardware) -> Vec<Tap> {
    let path = hardware.state_path().expect("generated Verilog has a state path");
    let taps = hardware.ring().state_bits().map(|bit| {
        let name = path.expand(bit);
        match name.strip_suffix(&format!("[{}]", bit.cell)) {
            Some(plane) => {
                Tap { signal: plane.into(), width: hardware.ring().n(), index: bit.cell }
            }
            None => Tap { signal: name, width: bit.field.bits, index: bit.position },
        }
    });
    taps.collect_vec().into_iter().rev().collect()
}

/// A list of `names` as indented lines.
pub(super) fn wrapped(names: impl Iterator<Item = String>) -> Vec<String> {
    let names = names.collect_vec();
    let widest = names.iter().map(String::len).max().unwrap_or(0);
    let lines = names.chunks((LINE_WIDTH / (widest + 2)).max(1));
    let last = lines.len() - 1;
    let comma = |index| if index < last { "," } else { "" };
    lines
        .enumerate()
        .map(|(index, line)| format!("    {}{}", line.join(", "), comma(index)))
        .collect()
}
