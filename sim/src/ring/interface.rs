//! What a cell says of itself. Whatever differs between a ring and a transformation of it is asked
//! here, so that no engine needs to know which transformations there are.

use ringsmith_rules::Algorithm;

/// A named register of a cell. It holds a *code*: its value's distance from the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name in the rule file.
    pub name: &'static str,
    /// The name in the Verilog, which differs only where the other would do harm.
    pub register: &'static str,
    /// The number of flip-flops.
    pub bits: usize,
    /// The number of codes in use. Larger ones are spare, and read as the lowest value.
    pub values: u32,
    /// The lowest value.
    pub low: i64,
}

impl Field {
    /// A register of one flip-flop.
    pub const fn bit(name: &'static str) -> Self {
        Self { name, register: name, bits: 1, values: 2, low: 0 }
    }
}

/// What a [`Port`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PortRole {
    /// Lets an enabled cell move.
    Go,
    /// A client asks for the grant.
    Request,
    /// How a coin falls.
    Coin,
    /// The cell holds a token.
    Token,
    /// A client has the grant.
    Grant,
    /// An `output` of the rule file.
    Value,
}

/// A port of the ring. Cell `i` has `bits` bits of it, from bit `i * bits` up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// The name in the Verilog.
    pub name: &'static str,
    /// What it is for.
    pub role: PortRole,
    /// The bits for each cell.
    pub bits: usize,
    /// Whether they are in two's complement.
    pub signed: bool,
}

impl Port {
    /// A port with one bit for each cell.
    pub(super) const fn bit(name: &'static str, role: PortRole) -> Self {
        Self { name, role, bits: 1, signed: false }
    }

    /// The bits of its bus in the order of planes: bit 0 of every cell, then bit 1, and so on.
    pub fn by_plane<T: Copy>(self, bus: &[T]) -> impl Iterator<Item = T> {
        (0..self.bits).flat_map(move |bit| bus[bit..].iter().step_by(self.bits).copied())
    }
}

/// A cell's registers and ports.
#[derive(Clone, Debug)]
pub(super) struct Interface {
    /// What a ring of such cells is called.
    pub noun: &'static str,
    pub fields: Vec<Field>,
    pub inputs: Vec<Port>,
    pub outputs: Vec<Port>,
}

impl Interface {
    /// That of a rule file's cell.
    pub fn of(algorithm: &Algorithm) -> Self {
        let fields = algorithm.variables.iter().map(|variable| Field {
            name: variable.name,
            register: variable.register,
            bits: variable.bits.len(),
            values: variable.codes(),
            low: variable.values.low,
        });
        let coins = algorithm.coins.iter().map(|coin| Port::bit(coin.port, PortRole::Coin));
        let outputs = algorithm.outputs.iter().enumerate().map(|(place, output)| {
            let is_token = place == 0 && algorithm.token.is_some();
            let role = if is_token { PortRole::Token } else { PortRole::Value };
            Port { name: output.port, role, bits: output.bits, signed: output.signed }
        });
        Self {
            noun: "ring",
            fields: fields.collect(),
            inputs: [Port::bit("go", PortRole::Go)].into_iter().chain(coins).collect(),
            outputs: outputs.collect(),
        }
    }
}
