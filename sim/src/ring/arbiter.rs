//! The request and grant wrapper around a ring.
//!
//! A cell that grants is kept from moving, so it keeps the token. A new grant also needs the cell
//! to be enabled, which is why the spare tokens of one flipped bit are never granted together.

use super::cell::Cell;
use super::interface::Interface;
use super::{CellInputs, Field, Goal, Port, PortRole, RingError, RingModel, Scheduler};

/// The wrapper's own flip-flop, which holds the last clock's grant.
const GRANTED: Field = Field::bit("granted");

/// `ring` with `req` in place of `go`, and `grant` in place of its outputs.
pub(super) fn around(ring: RingModel) -> Result<RingModel, RingError> {
    if let Some(reason) = unfitness(&ring) {
        return Err(RingError::NoArbiter { design: ring.name(), reason });
    }
    let cell = wrap(ring.cell());
    Ok(ring.made_of(cell))
}

/// The plane of [`GRANTED`] in an arbiter.
pub(super) fn granted_plane(arbiter: &RingModel) -> usize {
    arbiter.algorithm().bits()
}

/// Why `ring` would make no sound arbiter.
fn unfitness(ring: &RingModel) -> Option<String> {
    let algorithm = ring.algorithm();
    if ring.has_own_clocks() {
        return Some("its cells have no common clock".into());
    }
    if !algorithm.legal.is_one_token || algorithm.goal != Goal::Circulates {
        return Some(
            "that takes a ring whose legal states have one token, which circulates".into(),
        );
    }
    if let Some(assumption) = &algorithm.unmet_assumption {
        return Some(format!("it needs `{assumption}` to stabilize"));
    }
    let n = ring.shown().failure_under(Scheduler::Distributed)?;
    Some(format!(
        "it does not stabilize when a held grant stops a cell, as `check -n {n} --scheduler \
         distributed` shows"
    ))
}

fn wrap(ring: &Cell) -> Cell {
    let Interface { fields, inputs, .. } = &ring.interface;
    let interface = Interface {
        noun: "arbiter",
        fields: [fields.as_slice(), &[GRANTED]].concat(),
        inputs: [&[Port::bit("req", PortRole::Request)], &inputs[1..]].concat(),
        outputs: vec![Port::bit("grant", PortRole::Grant)],
    };
    Cell::record(interface, |inputs| {
        let planes = ring.planes();
        let (request, granted) = (inputs.ports[0], inputs.around[1][planes]);
        let with_go = |go| {
            let ports = [&[go], &inputs.ports[1..]].concat();
            let around = inputs.around.map(|cell| &cell[..planes]);
            ring.clock(CellInputs { around, ports: &ports, ..inputs })
        };
        let seen = with_go(request);
        let grant = request & seen.token & (seen.enabled | granted);
        let mut clock = with_go(!grant);
        clock.next.push(grant);
        clock.outputs = vec![grant];
        clock
    })
}
