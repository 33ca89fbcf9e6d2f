//! A ring as N instances of its cell.

use super::wiring::{self, Role};
use crate::netlist::{Direction, Expr, Module};

/// An array of instances keeps the text short, and unlike a `generate` loop it does not run into
/// Verilator's limit on unrolling.
pub(super) fn chain(mut top: Module, cell: &Module, cells: usize, clocks: usize) -> Module {
    let clock = top.input("clk", clocks, if clocks > 1 { "one for each cell" } else { "" });
    let mut connections = Vec::new();
    for port in &cell.ports {
        let bus = |name: &str| Expr::net(name, port.width * cells);
        let role = Role::of(port);
        if wiring::leaves_the_ring(cell, port) {
            wiring::add_bus(&mut top, port, cells);
        }
        if port.direction == Direction::Output {
            top.net(&port.name, port.width * cells);
        }
        let value = match role {
            Role::Clock => clock.clone(),
            _ => wiring::feed(role, cells, bus).unwrap_or_else(|| bus(&port.name)),
        };
        connections.push((port.name.as_str(), value));
    }
    top.instance(&cell.name, "cells", connections).count = Some(cells);
    top
}
