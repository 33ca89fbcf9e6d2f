//! What each of a cell's ports is joined to in a ring. Both styles follow this.

use crate::netlist::{Direction, Expr, Module, Port};

/// The part that a port plays, which its name gives away.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role<'a> {
    Clock,
    First,
    Last,
    /// The named signal of the cell before.
    Left(&'a str),
    /// The named signal of the cell after.
    Right(&'a str),
    /// This cell's part of a bus as wide as the ring.
    Bus,
}

impl<'a> Role<'a> {
    pub fn of(port: &'a Port) -> Self {
        let name = port.name.as_str();
        match name {
            "clk" => Self::Clock,
            "first" => Self::First,
            "last" => Self::Last,
            _ => (name.strip_prefix("left_").map(Self::Left))
                .or(name.strip_prefix("right_").map(Self::Right))
                .unwrap_or(Self::Bus),
        }
    }

    /// The neighbour's signal that this port carries.
    fn source(self) -> Option<&'a str> {
        if let Self::Left(name) | Self::Right(name) = self { Some(name) } else { None }
    }
}

/// Makes an output of each signal that a neighbour reads, and describes the cell's ports.
pub(super) fn prepare(cell: &mut Module) {
    for port in cell.ports.clone() {
        if let Some(name) = Role::of(&port).source().filter(|name| cell.port(name).is_none()) {
            cell.expose(&Expr::net(name, port.width), "");
        }
    }

    for port in &mut cell.ports {
        port.doc = match (Role::of(port), port.name.as_str()) {
            (Role::First, _) => "high in cell 0 only".into(),
            (Role::Last, _) => "high in the last cell only".into(),
            (Role::Left(name), _) => format!("`{name}` of the cell before"),
            (Role::Right(name), _) => format!("`{name}` of the cell after"),
            (_, "go") => "lets an enabled cell move at the next edge".into(),
            (_, "token") => "high while a cell holds a token".into(),

            _ => port.doc.clone(),
        };
    }
}

/// Whether a port of the cell is also one of the ring.
pub(super) fn leaves_the_ring(cell: &Module, port: &Port) -> bool {
    let for_a_neighbour = cell.ports.iter().any(|it| Role::of(it).source() == Some(&port.name));
    // What takes over `go` from the outside, as an arbiter does, takes over `token` too.
    let is_taken_over = port.name == "token" && cell.port("go").is_none();
    Role::of(port) == Role::Bus && !for_a_neighbour && !is_taken_over
}

/// Declares `port`, which leaves the ring, as a bus of `top`.
pub(super) fn add_bus(top: &mut Module, port: &Port, cells: usize) {
    let bus = Expr::net(&port.name, port.width * cells);
    match port.direction {
        Direction::Input => drop(top.input(&port.name, bus.width(), &port.doc)),
        Direction::Output => top.expose(&bus, &port.doc),
    }
}

/// What all cells get at a port whose value the ring makes: a mark on one end, or the bus that
/// `bus` names, rotated by one cell.
pub(super) fn feed(role: Role, cells: usize, bus: impl Fn(&str) -> Expr) -> Option<Expr> {
    let (one, zeros) = (Expr::bit_constant(true), Expr::constant(0, cells - 1));
    let rotate = |name: &str, cells_down: usize| {
        let bus = bus(name);
        let cut = bus.width() / cells * cells_down;
        Expr::concat([bus.slice(0, cut), bus.slice(cut, bus.width() - cut)])
    };
    match role {
        Role::First => Some(Expr::concat([zeros, one])),
        Role::Last => Some(Expr::concat([one, zeros])),
        Role::Left(name) => Some(rotate(name, cells - 1)),
        Role::Right(name) => Some(rotate(name, 1)),
        Role::Clock | Role::Bus => None,
    }
}
