//! Modules, and the methods that build one.

use super::Expr;

/// One Verilog module.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Module {
    /// The module's name.
    pub name: String,
    /// The comment above it.
    pub doc: String,
    /// An output is driven by the wire or register of the same name.
    pub ports: Vec<Port>,
    /// In the order in which they are printed.
    pub wires: Vec<Wire>,
    /// Its flip-flops.
    pub registers: Vec<Register>,
    /// A synchronous reset, which gives all those their power-on values.
    pub reset: Option<Expr>,
    /// Its block RAMs.
    pub rams: Vec<Ram>,
    /// The modules inside it.
    pub instances: Vec<Instance>,
}

/// Which way a [`Port`] faces.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of the module.
    Output,
}

/// An input or output.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Port {
    /// The port's name.
    pub name: String,
    /// Which way it faces.
    pub direction: Direction,
    /// The number of bits.
    pub width: usize,
    /// The comment beside it.
    pub doc: String,
}

/// A named combinational value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wire {
    /// The wire's name.
    pub name: String,
    /// The number of bits.
    pub width: usize,
    /// What drives it, or `None` if an instance does.
    pub value: Option<Expr>,
    /// The comment above it.
    pub doc: String,
}

/// Flip-flops with no reset, which take `next` at each rising edge of `clock`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Register {
    /// The name of its present value.
    pub name: String,
    /// The clock.
    pub clock: Expr,
    /// The value after the edge, which also gives the width.
    pub next: Expr,
    /// The value before the first edge.
    pub power_on: u128,
    /// A synthesis attribute, such as `async_reg = "true"`.
    pub attribute: Option<&'static str>,
    /// Whether synthesis must keep it apart from others that take the same value.
    pub is_kept: bool,
    /// The comment above its update.
    pub doc: String,
}

impl Register {
    /// Its present value.
    pub fn q(&self) -> Expr {
        Expr::net(&self.name, self.next.width())
    }
}

/// A RAM with one write port and one registered read port, as in the iCE40.
///
/// Reading a word in the clock in which it is written gives an undefined value on a device.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ram {
    /// The name of the array. Its output is the register `{name}_read_data`.
    pub name: String,
    /// The clock of both ports.
    pub clock: Expr,
    /// The word to read, which also gives the depth.
    pub read_address: Expr,
    /// While this is low the output holds.
    pub read_enable: Expr,
    /// The word to write.
    pub write_address: Expr,
    /// The value to write, which also gives the width.
    pub write_data: Expr,
    /// Whether to write.
    pub write_enable: Expr,
    /// The first words at power-on. The rest are zero.
    pub contents: Vec<u128>,
}

impl Ram {
    /// The word that was read at the last edge.
    pub fn read_data(&self) -> Expr {
        Expr::net(format!("{}_read_data", self.name), self.write_data.width())
    }
}

/// One copy of a module, or an array of copies.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instance {
    /// The name of the module.
    pub module: String,
    /// The name of the instance.
    pub name: String,
    /// The length of an array. Copy `i` gets the `i`th part of a connection that is this many
    /// times as wide as its port, and all copies share one that is just as wide.
    pub count: Option<usize>,
    /// Each port's name, and what it is connected to.
    pub connections: Vec<(String, Expr)>,
}

impl Module {
    /// A module with nothing in it.
    pub fn new(name: impl Into<String>, doc: impl Into<String>) -> Self {
        Self { name: name.into(), doc: doc.into(), ..Self::default() }
    }

    /// Adds an input.
    pub fn input(&mut self, name: &str, width: usize, doc: &str) -> Expr {
        self.add_port(name, Direction::Input, width, doc);
        Expr::net(name, width)
    }

    /// Adds an output that carries `value`.
    pub fn output(&mut self, name: &str, value: Expr, doc: &str) -> Expr {
        let net = self.wire(name, value);
        self.expose(&net, doc);
        net
    }

    /// Makes an output of a wire or register.
    pub fn expose(&mut self, net: &Expr, doc: &str) {
        let name = net.name().expect("only a whole net can be an output");
        self.add_port(name, Direction::Output, net.width(), doc);
    }

    fn add_port(&mut self, name: &str, direction: Direction, width: usize, doc: &str) {
        self.ports.push(Port { name: name.into(), direction, width, doc: doc.into() });
    }

    /// Adds a wire that carries `value`.
    pub fn wire(&mut self, name: &str, value: Expr) -> Expr {
        let width = value.width();
        self.wires.push(Wire { name: name.into(), width, value: Some(value), doc: String::new() });
        Expr::net(name, width)
    }

    /// Adds a wire for instances to drive.
    pub fn net(&mut self, name: &str, width: usize) -> Expr {
        self.wires.push(Wire { name: name.into(), width, value: None, doc: String::new() });
        Expr::net(name, width)
    }

    /// Adds a register that powers on as zero. `next` may read it through [`Expr::net`].
    pub fn register(&mut self, name: &str, clock: &Expr, next: Expr) -> &mut Register {
        self.registers.push_mut(Register {
            name: name.into(),
            clock: clock.clone(),
            next,
            power_on: 0,
            attribute: None,
            is_kept: false,
            doc: String::new(),
        })
    }

    /// Adds one instance of the module called `module`.
    pub fn instance<'a>(
        &mut self,
        module: &str,
        name: &str,
        connections: impl IntoIterator<Item = (&'a str, Expr)>,
    ) -> &mut Instance {
        self.instances.push_mut(Instance {
            module: module.into(),
            name: name.into(),
            count: None,
            connections: connections.into_iter().map(|(port, net)| (port.into(), net)).collect(),
        })
    }

    /// The port called `name`.
    pub fn port(&self, name: &str) -> Option<&Port> {
        self.ports.iter().find(|port| port.name == name)
    }

    /// `wanted`, with as many `_` after it as it takes to be no net's name.
    pub(crate) fn unused_name(&self, mut wanted: String) -> String {
        while self.nets().any(|net| net.name() == Some(&wanted)) {
            wanted.push('_');
        }
        wanted
    }

    /// Every net that the module declares.
    pub(crate) fn nets(&self) -> impl Iterator<Item = Expr> {
        let inputs = self.ports.iter().filter(|port| port.direction == Direction::Input);
        (inputs.map(|port| Expr::net(&port.name, port.width)))
            .chain(self.registers.iter().map(Register::q))
            .chain(self.rams.iter().map(Ram::read_data))
            .chain(self.wires.iter().map(|wire| Expr::net(&wire.name, wire.width)))
    }

    /// Every expression that the module's own logic computes.
    pub(crate) fn logic(&self) -> impl Iterator<Item = &Expr> {
        (self.wires.iter().filter_map(|wire| wire.value.as_ref()))
            .chain(self.registers.iter().flat_map(|register| [&register.clock, &register.next]))
            .chain(&self.reset)
            .chain(self.rams.iter().flat_map(|ram| {
                let read = [&ram.clock, &ram.read_address, &ram.read_enable];
                read.into_iter().chain([&ram.write_address, &ram.write_data, &ram.write_enable])
            }))
    }
}
