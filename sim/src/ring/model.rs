//! One design at one size, and the names of its flip-flops.

use std::fmt;
use std::ops::Range;

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::catalogue::AnyRules;
use super::cells::used_bits;
use super::rules::MAX_BITS;
use super::{About, Clocking, Field, RingError, State, StateBit, arbiter};
use crate::bits::bit;
use crate::typed;

/// The largest ring.
pub const MAX_CELLS: usize = 65_536;
/// The most states that a process of `dijkstra-k` can have.
pub const MAX_STATES: u32 = 1 << MAX_BITS;

/// The reference model of a ring of a given design and size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RingModel {
    pub(super) rules: AnyRules,
    n: usize,
    arbiter: bool,
    fields: Vec<Field>,
}

impl RingModel {
    /// The ring called `design` with `n` cells. `states` is K for `dijkstra-k`, by default `n`.
    pub fn new(design: &str, n: usize, states: Option<u32>) -> Result<Self, RingError> {
        if !(2..=MAX_CELLS).contains(&n) {
            return Err(RingError::Size(n));
        }
        let k = states.unwrap_or(n as u32);
        if !(2..=MAX_STATES).contains(&k) {
            return Err(RingError::States(k));
        }
        let rules = typed::choice("ring", design, AnyRules::all(k), |rules| rules.about().name)?;
        if states.is_some() && !rules.takes_states() {
            return Err(RingError::FixedStates(rules.about().name));
        }
        Ok(Self { rules, n, arbiter: false, fields: rules.fields() })
    }

    /// The same ring inside the request and grant wrapper.
    pub fn with_arbiter(self) -> Result<Self, RingError> {
        let reason = if self.has_own_clocks() {
            "its cells have no common clock"
        } else if !self.about().asynchronous {
            "it does not stabilize when a held grant stops a cell"
        } else {
            let fields = [self.rules.fields(), vec![arbiter::GRANTED]].concat();
            return Ok(Self { arbiter: true, fields, ..self });
        };
        Err(RingError::NoArbiter { design: self.name(), reason })
    }

    pub(super) fn resized(&self, n: usize) -> Self {
        Self { n, ..self.clone() }
    }

    /// The design's name.
    pub fn name(&self) -> &'static str {
        self.about().name
    }

    /// The facts about the design.
    pub fn about(&self) -> &'static About {
        self.rules.about()
    }

    /// The number of cells.
    pub fn n(&self) -> usize {
        self.n
    }

    /// K, for a design that lets the user choose it.
    pub fn states(&self) -> Option<u32> {
        self.rules.takes_states().then(|| self.fields[0].values)
    }

    /// Whether the ports are `req` and `grant` in place of `go` and `token`.
    pub fn is_arbiter(&self) -> bool {
        self.arbiter
    }

    /// Whether each cell has a clock of its own.
    pub fn has_own_clocks(&self) -> bool {
        self.about().clocking == Clocking::PerCell
    }

    /// The width of the port `clk`.
    pub fn clocks(&self) -> usize {
        if self.has_own_clocks() { self.n } else { 1 }
    }

    /// The name of the input port.
    pub fn input_name(&self) -> &'static str {
        if self.arbiter { "req" } else { "go" }
    }

    /// The name of the output port.
    pub fn output_name(&self) -> &'static str {
        if self.arbiter { "grant" } else { "token" }
    }

    /// The registers of a cell, in the order of their planes.
    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    /// Each field with the planes that hold it, least significant first.
    pub fn field_planes(&self) -> impl Iterator<Item = (Field, Range<usize>)> + '_ {
        self.fields.iter().scan(0, |end, &field| {
            *end += field.bits;
            Some((field, *end - field.bits..*end))
        })
    }

    /// Finds a field by its name, in any letter case.
    pub fn field(&self, name: &str) -> Result<(Field, Range<usize>), RingError> {
        let name = typed::name("field", name, self.fields.iter().map(|field| field.name))?;
        Ok(self.field_planes().find(|(field, _)| field.name == name).expect("it is one of these"))
    }

    /// The number of state bits in a cell.
    pub fn planes(&self) -> usize {
        self.rules.bits() + usize::from(self.arbiter)
    }

    /// The number of words that hold one bit of every cell.
    pub fn plane_words(&self) -> usize {
        self.n.div_ceil(64)
    }

    /// The name of a plane, such as `t` or `x[1]`.
    ///
    /// # Panics
    /// If there is no such plane.
    pub fn plane_name(&self, plane: usize) -> String {
        let mut fields = self.field_planes();
        let (field, planes) = fields.find(|(_, planes)| planes.contains(&plane)).expect("a plane");
        match field.bits {
            1 => field.name.into(),
            _ => format!("{}[{}]", field.name, plane - planes.start),
        }
    }

    /// The value of a bit that this cell has as a constant and not as a flip-flop.
    pub fn constant(&self, cell: usize, plane: usize) -> Option<bool> {
        self.rules.constant(plane, cell == 0, cell == self.n - 1)
    }

    /// Every flip-flop, plane by plane. A bit that a cell has as a constant is left out.
    pub fn state_bits(&self) -> impl Iterator<Item = StateBit> {
        let planes = self.field_planes().flat_map(|(field, planes)| {
            planes.enumerate().map(move |(position, plane)| (field, position, plane))
        });
        let bits = planes.flat_map(|(field, position, plane)| {
            (0..self.n).map(move |cell| StateBit { cell, plane, field, position })
        });
        bits.filter(|bit| self.constant(bit.cell, bit.plane).is_none())
    }

    /// The state at power-on, with every flip-flop zero.
    pub fn power_on(&self) -> State {
        self.state_from_words(&vec![0; self.planes() * self.plane_words()])
    }

    /// A state in which every flip-flop is random, so that spare codes occur too.
    pub fn random_state(&self, seed: u64) -> State {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        // The schedule draws from the start of the same seed's stream.
        random.jump();
        let words = (0..self.planes() * self.plane_words()).map(|_| random.next_u64());
        self.state_from_words(&words.collect::<Vec<_>>())
    }

    /// The state in the leading planes of `words`, such as a frame. Constants keep their values.
    pub fn state_from_words(&self, words: &[u64]) -> State {
        let plane_words = self.plane_words();
        let words = (0..self.planes() * plane_words)
            .map(|index| words[index] & used_bits(self.n, index % plane_words))
            .collect();
        let mut state = State { plane_words, words };
        for cell in [0, self.n - 1] {
            for plane in 0..self.planes() {
                if let Some(value) = self.constant(cell, plane) {
                    state.set(cell, plane, value);
                }
            }
        }
        state
    }

    /// The state whose flip-flops are `bit(cell, plane)`. Constants keep their values.
    pub fn state_from_fn(&self, mut bit: impl FnMut(usize, usize) -> bool) -> State {
        let mut state = self.power_on();
        for cell in 0..self.n {
            for plane in (0..self.planes()).filter(|&plane| self.constant(cell, plane).is_none()) {
                state.set(cell, plane, bit(cell, plane));
            }
        }
        state
    }

    /// Sets a field of every cell, cell 0 first. Spare codes are allowed.
    pub fn set_field(
        &self,
        state: &mut State,
        name: &str,
        values: &[u64],
    ) -> Result<(), RingError> {
        let (Field { name: field, bits, .. }, planes) = self.field(name)?;
        if values.len() != self.n {
            return Err(RingError::StartLength { field, n: self.n, given: values.len() });
        }
        let max = (1 << bits) - 1;
        if let Some(&value) = values.iter().find(|&&value| value > max) {
            return Err(RingError::StartValue { field, value, max });
        }
        for (cell, &value) in values.iter().enumerate() {
            for (position, plane) in planes.clone().enumerate() {
                let level = self.constant(cell, plane).unwrap_or(bit(&[value], position));
                state.set(cell, plane, level);
            }
        }
        Ok(())
    }
}

impl fmt::Display for RingModel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let kind = if self.arbiter { "arbiter" } else { "ring" };
        write!(out, "{} {kind} of {}", self.name(), self.n)?;
        self.states().map_or(Ok(()), |states| write!(out, " with {states} states"))
    }
}
