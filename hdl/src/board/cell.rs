//! One cell of a ring on a board, with its links on pins.

use super::timer::Timer;
use super::top::{Top, lowest_first};
use super::{CELL_CABLE, Fittings, TOP, link_roles};
use crate::Error;
use crate::netlist::{Design, Expr, Register};
use crate::ring::{Options, Ring};

/// How often the demonstration lets the cell move.
const MOVES_PER_SECOND: u32 = 12;

/// The board design that holds cell `index` of a ring whose cells have their own clocks.
///
/// The cell is that of `gen`, and its wires go straight to the pins: one more register on a link
/// would change how long an F-token must wait. The pace comes through `go`.
pub fn cell_board(ring: &Ring, index: usize, fittings: &Fittings) -> Result<Design, Error> {
    let options = Options { name: Some(format!("{TOP}_ring")), ..Options::default() };
    let mut cell = ring.design(&options)?.modules.swap_remove(0);
    let state = lowest_first(cell.registers.iter().map(Register::q));
    cell.output("state", state, "every flip-flop");
    let mut design = Design::default();
    let cell = design.add(cell);

    let doc = format!("Cell {index} of a token ring that spans {} boards.", ring.cells());
    let mut top = Top::new(design, fittings, &doc);
    let (on, off) = (Expr::bit_constant(true), Expr::bit_constant(false));
    let pace = Timer::new((fittings.clock_hz / MOVES_PER_SECOND).max(2));
    let mut go = top.block(&pace, "pace", &[("advance", on), ("restart", off)])["strobe"].clone();
    let state_bits = ring.model().planes();
    let monitor = fittings.monitor.as_ref().map(|it| top.monitor(it, &[], state_bits + 1));
    if let Some(monitor) = &monitor {
        go = monitor["hosted"].mux(&(monitor["step"].clone() | monitor["run"].clone()), &go);
    }

    let mut inputs = top.link_inputs(link_roles(CELL_CABLE));
    inputs.extend([("first", Expr::bit_constant(index == 0)), ("go", top.module.wire("go", go))]);
    if ring.model().has_reset() {
        inputs.push(("reset", top.first_clock()));
    }
    let outputs = top.instance(&cell, "cell", &inputs);
    let signal_on = |pin: &str| outputs[pin.trim_start_matches("right_")].clone();
    top.link_outputs(link_roles(CELL_CABLE), signal_on);
    if let Some(monitor) = &monitor {
        top.observe(monitor, [outputs["state"].clone(), outputs["token"].clone()]);
    }
    // The LEDs show the token, and then what the cell sends, the last wire first.
    let sent = CELL_CABLE.iter().rev().map(|wire| signal_on(&wire.right.to_string()));
    let shown: Vec<_> = [outputs["token"].clone()].into_iter().chain(sent).collect();
    Ok(top.finish(|led| shown.get(led).cloned().unwrap_or(Expr::bit_constant(false))))
}
