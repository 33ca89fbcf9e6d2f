//! A synchronous reset, added to a finished design.

use crate::netlist::{Design, Expr};

/// What the header says of it.
pub(super) const NOTE: &str =
    "It powers on as all zeros, and one clock edge with `reset` high gives the same.";
const DOC: &str = "synchronous: gives every flip-flop its power-on value";

/// Gives every register a reset, and every module above one the port `reset`.
pub(super) fn add_to(design: &mut Design) {
    let mut with_reset: Vec<String> = Vec::new();
    for module in &mut design.modules {
        let reset = Expr::net("reset", 1);
        let mut is_needed = !module.registers.is_empty();
        module.reset = is_needed.then(|| reset.clone());
        for instance in module.instances.iter_mut().filter(|it| with_reset.contains(&it.module)) {
            instance.connections.insert(1, ("reset".into(), reset.clone()));
            is_needed = true;
        }
        if is_needed {
            // It goes straight after the clock.
            module.input("reset", 1, DOC);
            module.ports[1..].rotate_right(1);
            with_reset.push(module.name.clone());
        }
    }
}
