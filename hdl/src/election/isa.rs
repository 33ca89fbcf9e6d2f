//! The node's instruction set and memory map: all that the compiler and the core agree on.

use std::fmt;

/// Words in the node's RAM.
pub const RAM_WORDS: usize = 256;

/// The first word of the two queues. The program and its variables lie below it.
pub const QUEUE_BASE: u8 = 0xc0;

/// The addresses at which a node with [`OptionalInputs`](super::OptionalInputs) reads them, in place of the RAM.
pub const RING_SIZE_ADDRESS: u8 = 0xbe;
pub const RANDOM_ADDRESS: u8 = 0xbf;

/// The first word of a closing notification. A message starts with the index of its kind.
pub const NOTIFICATION_HEADER: u8 = 0xff;

/// What an instruction does. `A` is the accumulator and `x` the operand.
///
/// The codes are chosen to be cheap to decode: bit 3 writes `A`, and those from 8 to 11 clear it
/// first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opcode {
    /// Goes to address `x`. It is zero, so a RAM that still reads zero holds the core at address 0.
    Jump = 0,
    /// Writes `A` to address `x`.
    Store = 1,
    /// Selects port `x`.
    Port = 2,
    /// Selects the other port.
    Turn = 3,
    /// Sends `x` on the selected port.
    Send = 4,
    /// The same, and pulses the output `sent`.
    Post = 5,
    /// Stops with `done` high and the leader's ID in `A`.
    Follow = 6,
    /// The same, with `leader` high too.
    Lead = 7,
    /// `A = x`.
    Load = 8,
    /// `A = id`.
    LoadId = 9,
    /// Waits for a word on either port, selects that port, and puts its number in `A`.
    Choose = 10,
    /// Waits for `start` or for a word on either port, and puts `start` in `A`.
    Sleep = 11,
    /// `A += x`.
    Add = 12,
    /// `A -= x`, keeping the borrow for the next jump.
    Subtract = 13,
    /// Stops with `error` high.
    Fail = 15,
}

/// The outcomes of the last subtraction on which a jump is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Always,
    Equal,
    NotEqual,
    Less,
    NotLess,
    Greater,
    NotGreater,
}

impl Condition {
    /// One bit each for less, equal and greater, set if the jump is then *not* taken.
    fn skip_mask(self) -> u16 {
        match self {
            Self::Always => 0b000,
            Self::Equal => 0b101,
            Self::NotEqual => 0b010,
            Self::Less => 0b011,
            Self::NotLess => 0b100,
            Self::Greater => 0b110,
            Self::NotGreater => 0b001,
        }
    }

    /// The same test with its two sides exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::Greater => Self::Less,
            Self::NotLess => Self::NotGreater,
            Self::NotGreater => Self::NotLess,
            symmetric => symmetric,
        }
    }

    fn mnemonic(self) -> &'static str {
        match self {
            Self::Always => "jump",
            Self::Equal => "jeq",
            Self::NotEqual => "jne",
            Self::Less => "jlt",
            Self::NotLess => "jge",
            Self::Greater => "jgt",
            Self::NotGreater => "jle",
        }
    }
}

/// Where an operand comes from. `Address` is a label until the program is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument<Address> {
    Immediate(u8),
    Memory(Address),
    /// The oldest word that arrived on the selected port. Reading it waits, then removes it.
    Queue,
}

/// One word of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Instruction<Address> {
    Jump(Condition, Address),
    Store(Address),
    With(Opcode, Argument<Address>),
    Bare(Opcode),
}

impl<Address> Instruction<Address> {
    /// The same instruction with its address, if any, translated.
    pub fn resolve<To>(self, translate: impl FnOnce(Address) -> To) -> Instruction<To> {
        match self {
            Self::Jump(condition, target) => Instruction::Jump(condition, translate(target)),
            Self::Store(address) => Instruction::Store(translate(address)),
            Self::With(opcode, argument) => Instruction::With(
                opcode,
                match argument {
                    Argument::Immediate(value) => Argument::Immediate(value),
                    Argument::Memory(address) => Argument::Memory(translate(address)),
                    Argument::Queue => Argument::Queue,
                },
            ),
            Self::Bare(opcode) => Instruction::Bare(opcode),
        }
    }
}

impl Instruction<u8> {
    /// Bits 15..12 are the opcode, 11..9 a jump's skip mask, 8 marks an immediate, and 7..0 are
    /// the immediate or the address.
    pub fn encode(self) -> u16 {
        const IMMEDIATE: u16 = 1 << 8;
        let (opcode, mode, operand) = match self {
            Self::Jump(condition, target) => (Opcode::Jump, condition.skip_mask() << 9, target),
            Self::Store(address) => (Opcode::Store, IMMEDIATE, address),
            Self::With(opcode, Argument::Immediate(value)) => (opcode, IMMEDIATE, value),
            Self::With(opcode, Argument::Memory(address)) => (opcode, 0, address),
            Self::With(opcode, Argument::Queue) => (opcode, 0, QUEUE_BASE),
            Self::Bare(opcode) => (opcode, IMMEDIATE, 0),
        };
        (opcode as u16) << 12 | mode | u16::from(operand)
    }
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Jump => "jump",
            Self::Load => "load",
            Self::LoadId => "id",
            Self::Choose => "choose",
            Self::Sleep => "sleep",
            Self::Add => "add",
            Self::Subtract => "sub",
            Self::Store => "store",
            Self::Port => "port",
            Self::Turn => "turn",
            Self::Send => "send",
            Self::Post => "post",
            Self::Follow => "follow",
            Self::Lead => "lead",
            Self::Fail => "fail",
        })
    }
}

impl<Address: fmt::Display> fmt::Display for Instruction<Address> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&match self {
            Self::Jump(condition, target) => format!("{:5} {target}", condition.mnemonic()),
            Self::Store(address) => format!("{:5} {address}", Opcode::Store),
            Self::With(opcode, Argument::Immediate(value)) => format!("{opcode:5} #{value}"),
            Self::With(opcode, Argument::Memory(address)) => format!("{opcode:5} {address}"),
            Self::With(opcode, Argument::Queue) => format!("{opcode:5} queue"),
            Self::Bare(opcode) => opcode.to_string(),
        })
    }
}
