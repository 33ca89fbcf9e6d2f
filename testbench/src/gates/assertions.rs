//! The design's own assertions.

use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;

use super::{Block, Circuit, Frame, GatesError, Graph, Level, RESET_CLOCKS, Wire};
use crate::hardware::Hardware;
use crate::limits::Deadline;
use crate::sat;

/// For how many clocks [`check_assertions`] follows a design.
const CLOCKS: usize = 64;

/// Shows that none of a ring's own assertions can fail in its first clocks, for any inputs, and
/// says what that leaves out. If `go_high`, those inputs are tied high.
pub fn check_assertions(
    hardware: &Hardware,
    go_high: bool,
    deadline: Deadline,
) -> Result<Assumptions, GatesError> {
    let mut notes = Assumptions::default();
    if !hardware.verilog().mentions(r"\b(assert|assume)\b|\$(error|fatal|stop)\b") {
        return Ok(notes);
    }
    let block = assertion_logic(hardware, go_high)?;
    if let Some((place, clock)) = first_failure(&block, deadline)? {
        return Err(GatesError::Assertion { place, clock });
    }
    notes.add(match block.circuit.assertions.len() {
        0 => "checks in the design that synthesis does not see were not run; `cosim` runs them"
            .into(),
        _ => format!("the design's own assertions were proved for only its first {CLOCKS} clocks"),
    });
    Ok(notes)
}

/// A ring's clocks, if it has several, tick together, and what has no initial value starts as 0.
fn assertion_logic(hardware: &Hardware, go_high: bool) -> Result<Block, GatesError> {
    let (ports, mut circuit) = (hardware.ports(), Circuit::read(hardware.verilog(), Level::Rtl)?);
    hardware.check_ports(&circuit.ports())?;
    circuit.tie(ports);
    if go_high {
        let go = circuit.inputs.remove(ports.name(hardware.ring().input_name()));
        circuit.replace(go.into_iter().flatten().map(|wire| (wire, Wire::HIGH)));
    }
    circuit.outputs.clear();
    circuit.flip_flops.iter_mut().for_each(|it| it.power_on = it.power_on.or(Some(false)));
    Block::cut_down(circuit, ports.name("clk"), ports.reset().cloned(), None)
}

/// The place of an assertion that can fail, and the first clock in which it can.
fn first_failure(block: &Block, deadline: Deadline) -> Result<Option<(String, usize)>, GatesError> {
    let Circuit { flip_flops, assertions, .. } = &block.circuit;
    let mut graph = Graph::default();
    let start = flip_flops.iter().map(|it| (it.q, Wire::constant(it.power_on == Some(true))));
    let mut state = start.collect_vec();
    let resetting = block.reset.as_ref().map_or(0, |_| RESET_CLOCKS);
    // An old Yosys shows a failure one clock late, so the clock after a reset is passed over too.
    let unchecked = resetting + usize::from(resetting > 0);
    for clock in 0..unchecked + CLOCKS {
        let reset = block.reset.iter().map(|&(_, wire)| (wire, Wire::constant(clock < resetting)));
        let mut frame = Frame::new(&block.circuit.graph, state.into_iter().chain(reset));
        let fails = assertions.iter().map(|it| frame.wire(&mut graph, it.fails)).collect_vec();
        if clock >= unchecked
            && let Some((at, _)) = sat::first_possible(&graph, &fails, deadline)?
        {
            return Ok(Some((assertions[at].place.clone(), clock)));
        }
        state = flip_flops.iter().map(|it| (it.q, frame.wire(&mut graph, it.d))).collect();
    }
    Ok(None)
}
