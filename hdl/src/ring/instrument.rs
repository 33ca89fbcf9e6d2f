//! Test access to every flip-flop of a cell, added without touching its description.

use crate::netlist::{Direction, Expr, Module, Register};

/// Adds `tick`, `flip` and `state`. With `tick` high and `flip` low, the cell is as it was.
pub(super) fn add_test_access(cell: &mut Module) {
    let state = Expr::concat(cell.registers.iter().rev().map(Register::q));
    let tick = cell.input("tick", 1, "while low, a cell's registers hold");
    let flip = cell.input("flip", state.width(), "inverts these bits of `state` at the next edge");
    cell.output("state", state, "every flip-flop");
    cell.ports.sort_by_key(|port| port.direction == Direction::Output);
    let mut low = 0;
    for register in &mut cell.registers {
        let width = register.next.width();
        let name = format!("{}_next", register.name);
        let next = std::mem::replace(&mut register.next, Expr::net(&name, width));
        register.next = tick.mux(&register.next, &register.q()) ^ flip.slice(low, width);
        let doc = std::mem::take(&mut register.doc);
        cell.wires.push(crate::netlist::Wire { name, width, value: Some(next), doc });
        low += width;
    }
}
