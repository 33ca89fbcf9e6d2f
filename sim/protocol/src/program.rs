//! A protocol with its names resolved, its types checked and its functions inlined.

use crate::{MessageLayout, Position, Print};

/// What one node of an election does: a list of [`Step`]s over variables that each hold a word.
///
/// # Words
///
/// A word is unsigned and as wide as an ID: 8, 16 or 32 bits. Sums and differences wrap at that
/// width. A boolean is the word 0 or 1, and a port is 0 for left or 1 for right. Every variable
/// is written before it is read, so none needs a value at power-on.
///
/// A ring of distinct IDs has at most 2^width nodes, so a word can count one lap. The built-in
/// protocols keep a longer distance right by themselves: one counts from zero, and the other
/// saturates at [`Operand::Max`] and treats that as endless.
///
/// # Waking
///
/// An initiator runs from step 0 at once. Any other node does so as soon as something waits on
/// either of its ports, and leaves it there. Control never passes the last step.
///
/// # Closing notification
///
/// A notification carries the leader's ID. It travels in the links like a message and keeps its
/// place among them, but the program never sees it. A node is *done* once it has run
/// [`Step::Announce`], or once a [`Step::Receive`] has taken a notification, which the node then
/// records and passes to its other port. A node that is done runs no more steps and drops all
/// that arrives on either port, notifications included. It is the leader if it recorded its own ID
/// or, in an anonymous protocol, if it is the one that announced.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The steps. Each leads to the next unless it says otherwise.
    pub steps: Vec<Step>,
    /// Where each step was written.
    pub positions: Vec<Position>,
    /// How many variables the steps use, numbered from 0.
    pub variables: usize,
    /// The layout of every message.
    pub message: MessageLayout,
    /// What each [`Note::Print`] shows.
    pub prints: Vec<Print>,
    /// Whether the protocol needs every right port to face the same way.
    pub oriented: bool,
    /// Whether the protocol tolerates links that reorder.
    pub unordered: bool,
    /// Whether IDs are mere labels, which may repeat.
    pub anonymous: bool,
}

/// One action of a node. A step reads all its operands before it writes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Step {
    /// `to = value`.
    Assign { to: Variable, value: Operand },
    /// `to = a + b`, wrapping.
    Add { to: Variable, a: Operand, b: Operand },
    /// `to = a - b`, wrapping.
    Subtract { to: Variable, a: Operand, b: Operand },
    /// `to` gets a random word.
    Draw { to: Variable },
    /// Goes to the step `target` if `a test b` holds.
    Branch { a: Operand, test: Test, b: Operand, target: usize },
    /// Goes to the step `target`.
    Jump { target: usize },
    /// Sends one message of exactly [`MessageLayout::words`] words.
    Send { port: Operand, words: Vec<Operand> },
    /// Waits for one message and stores its words, in distinct variables.
    Receive { from: Inlet, words: Vec<Variable> },
    /// Records `leader`, sends the closing notification on the right port, and is done.
    Announce { leader: Operand },
    /// Tells reports and pictures how the node fares. It changes nothing, so hardware may skip it.
    Note(Note),
    /// Stops the node with an error, as `panic!()` asks.
    Fail,
}

/// Where a [`Step::Receive`] takes its message from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inlet {
    /// This port alone. What waits on the other stays there.
    Port(Operand),
    /// Any port on which something waits. The variable is set to the port chosen.
    Either(Variable),
}

/// A change in a node's standing, or a remark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// The node is a candidate in the stage after its last one. The first is stage 1.
    NextStage,
    /// The node is a candidate in this stage.
    EnterStage(Operand),
    /// The node is no longer a candidate.
    Defeated,
    /// The index of one of the program's [`Program::prints`].
    Print(usize),
}

/// The index of a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub usize);

/// A word that a step reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// The variable's present value.
    Variable(Variable),
    /// A number that fits a word of any width.
    Constant(u8),
    /// The word with every bit set.
    Max,
    /// The node's own ID.
    Id,
    /// 1 if the node wakes by itself, and 0 otherwise.
    Initiator,
    /// The number of nodes, which must fit a word.
    RingSize,
}

/// An unsigned comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// `a == b`.
    Equal,
    /// `a != b`.
    NotEqual,
    /// `a < b`.
    Less,
    /// `a >= b`.
    NotLess,
}

impl Test {
    /// The test that holds exactly when this one does not.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::NotLess,
            Self::NotLess => Self::Less,
        }
    }

    /// Whether the test holds for these words.
    #[inline]
    pub fn holds(self, a: u32, b: u32) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::NotLess => a >= b,
        }
    }
}
