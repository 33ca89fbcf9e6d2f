//! The logic that turns a ring's cell into one way of an arbiter.

use ringsmith_rules::Algorithm;

use crate::netlist::{Design, Direction, Module};
use crate::primitives::*;

/// What the header says of it.
pub(super) const NOTE: &str = "A grant keeps its cell from moving, so recovery also needs every \
    grant to be released in the end. `ringsmith prove --arbiter` decides exclusion and the wait.";

#[derive(LogicBlock, Default)]
struct Arbiter {
    clk: Signal<In, Clock>,
    token: Signal<In, Bit>,
    enabled: Signal<In, Bit>,
    req: Signal<In, Bit>,
    grant: Signal<Out, Bit>,
    go: Signal<Out, Bit>,
    granted: Register<Bit>,
}

impl Logic for Arbiter {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("port req: keep high for as long as the grant is needed");
        comment!("port grant: follows `req` within the clock, without a register");
        comment!("A grant starts only where the cell could move, and keeps it from moving.");
        self.grant.next =
            self.req.val() & self.token.val() & (self.enabled.val() | self.granted.q.val());
        self.go.next = !self.grant.val();
        self.granted.d.next = self.grant.val();
    }
}

/// Joins the arbiter's signals with the cell's of the same name, in one module, so that all of a
/// cell's state has one path.
pub(super) fn add_to(cell: &mut Module) {
    let arbiter = Design::default().lower(&Arbiter::default(), "");
    let is_new = |name: &str| cell.nets().all(|net| net.name() != Some(name));
    let new_ports: Vec<_> = arbiter.ports.into_iter().filter(|port| is_new(&port.name)).collect();
    cell.ports.retain(|port| port.name != "go");
    cell.ports.extend(new_ports);
    cell.ports.sort_by_key(|port| port.direction == Direction::Output);
    cell.wires.extend(arbiter.wires);
    cell.registers.extend(arbiter.registers);
}

/// Where a token is always enabled, `granted` decides nothing.
pub(super) fn idle_register(algorithm: &Algorithm) -> Option<&'static str> {
    (algorithm.token == Some(algorithm.enabled)).then_some("granted")
}
