//! What a ring's model has to say: its fields, and guarded rules for one process.

use super::Lanes;

/// The most flip-flops that a ring's own rules may use in a cell.
pub const MAX_BITS: usize = 16;
/// The most rules that a process may have.
pub const MAX_RULES: usize = 8;

/// The bits of one cell: each field in order, least significant bit first, then zeros.
pub type Bits<L> = [L; MAX_BITS];

/// How the cells of a ring are clocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clocking {
    /// One clock for the whole ring.
    Shared,
    /// A clock for each cell.
    PerCell,
}

/// The facts about a design that do not depend on its size.
#[derive(Debug, PartialEq, Eq)]
pub struct About {
    /// The name on the command line.
    pub name: &'static str,
    /// One line on what it is and where it comes from.
    pub summary: &'static str,
    /// The names of the rules, in the order in which the model lists them.
    pub rules: &'static [&'static str],
    /// How the cells are clocked.
    pub clocking: Clocking,
    /// Whether it stabilizes under the distributed scheduler, as an arbiter needs.
    pub asynchronous: bool,
}

/// A named register of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name, as in the Verilog.
    pub name: &'static str,
    /// The number of flip-flops.
    pub bits: usize,
    /// The number of values in use. Larger codes are spare.
    pub values: u32,
}

impl Field {
    pub(super) const fn bit(name: &'static str) -> Self {
        Self::number(name, 2)
    }

    pub(super) const fn number(name: &'static str, values: u32) -> Self {
        let bits = (values - 1).ilog2() as usize + 1;
        Self { name, bits, values }
    }
}

/// All that a process can read.
#[derive(Clone, Copy)]
pub(super) struct View<L> {
    pub left: Bits<L>,
    pub own: Bits<L>,
    pub right: Bits<L>,
    /// Whether this is P0.
    pub first: L,
    /// Whether this is the last process.
    pub last: L,
}

/// What the rules make of a [`View`].
#[derive(Clone, Copy)]
pub(super) struct Reaction<L> {
    /// Whether any rule applies.
    pub enabled: L,
    /// Whether the process holds a token.
    pub token: L,
    /// Tokens on their way to this process, in its synchronizer.
    pub in_flight: [L; 2],
    /// Which rule applies; at most one does.
    pub rules: [L; MAX_RULES],
    /// The bits that a move flips.
    pub move_flips: Bits<L>,
    /// The bits that a clock edge flips whether or not the process moves.
    pub tick_flips: Bits<L>,
}

impl<L: Lanes> View<L> {
    /// Reacts by guarded rules, each a condition and the new values of the cell's leading bits.
    ///
    /// The conditions must exclude each other. An enabled process holds a token, unless
    /// [`Reaction::with_token`] says otherwise.
    #[inline(always)]
    pub fn rules<const RULES: usize, const BITS: usize>(
        &self,
        rules: [(L, [L; BITS]); RULES],
    ) -> Reaction<L> {
        let mut enabled = L::ZERO;
        let mut guards = [L::ZERO; MAX_RULES];
        let mut move_flips = [L::ZERO; MAX_BITS];
        for rule in 0..RULES {
            let (guard, next) = &rules[rule];
            guards[rule] = *guard;
            enabled = enabled | *guard;
            for bit in 0..BITS {
                move_flips[bit] = move_flips[bit] | *guard & (next[bit] ^ self.own[bit]);
            }
        }
        Reaction {
            enabled,
            token: enabled,
            in_flight: [L::ZERO; 2],
            rules: guards,
            move_flips,
            tick_flips: [L::ZERO; MAX_BITS],
        }
    }
}

impl<L: Lanes> Reaction<L> {
    /// For rings in which holding a token and being enabled are different things.
    #[inline(always)]
    pub fn with_token(self, token: L) -> Self {
        Self { token, ..self }
    }

    /// Whether a clock edge with this `go` flips `bit`.
    #[inline(always)]
    pub fn flips(&self, bit: usize, go: L) -> L {
        go & self.move_flips[bit] | self.tick_flips[bit]
    }
}

/// The model of one design. Implement it in a file of the catalogue.
pub(super) trait Rules: Copy {
    const ABOUT: About;
    /// Whether the user chooses the number of states.
    const TAKES_STATES: bool = false;

    /// The rules for `states` states a process, which most designs ignore.
    fn new(states: u32) -> Self;

    /// The registers of a cell.
    fn fields(&self) -> Vec<Field>;

    /// The total width of the fields. A constant lets the compiler unroll a step.
    fn bits(&self) -> usize;

    /// The value of a bit that the first or last cell has as a constant and not as a flip-flop.
    fn constant(&self, _bit: usize, _first: bool, _last: bool) -> Option<bool> {
        None
    }

    /// The rules of a process.
    fn react<L: Lanes>(&self, view: &View<L>) -> Reaction<L>;
}
