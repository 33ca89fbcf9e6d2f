//! Lays a compiled program out in the node's RAM, and lists it.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use itertools::Itertools;
use ringsmith_protocol::{Position, Program};

use super::OptionalInputs;
use super::codegen::{self, Label, Line, Slot};
use super::isa::{Instruction, QUEUE_BASE, RAM_WORDS, RANDOM_ADDRESS, RING_SIZE_ADDRESS};

/// The words of RAM that a program and its variables may take.
pub const PROGRAM_WORDS: usize = QUEUE_BASE as usize;

/// A program that does not fit the node.
#[derive(Debug, thiserror::Error)]
#[error(
    "{position}: the program is too large for the node, and runs out of room here: it needs \
     {code} words of code and {data} of variables, and the RAM has {room} for both. \
     Functions are inlined, so call long ones from fewer places"
)]
pub struct TooLarge {
    position: Position,
    code: usize,
    data: usize,
    room: usize,
}

/// The contents of a node's RAM at power-on. One image serves both ID widths.
///
/// The default is all zeros, in which a node waits for ever.
#[derive(Clone, Debug, Default)]
pub struct Image {
    rows: Vec<Row>,
    inputs: OptionalInputs,
    anonymous: bool,
}

/// One word of the image, as the listing shows it.
#[derive(Clone, Debug)]
struct Row {
    heading: Option<String>,
    word: u16,
    text: String,
}

/// Compiles a protocol to the node's machine code.
pub fn compile(program: &Program) -> Result<Image, TooLarge> {
    let (inputs, program) = (OptionalInputs::of(program), program.optimized());
    let room =
        if inputs == OptionalInputs::default() { PROGRAM_WORDS } else { RING_SIZE_ADDRESS.into() };
    let assembly = Assembly::of(&program);
    assembly.check_fit(&program, room)?;
    let mut rows = assembly.rows();
    for (address, heading) in assembly.headings(&program) {
        rows[address].heading = Some(heading);
    }
    Ok(Image { rows, inputs, anonymous: program.anonymous })
}

/// The code, then the data, and the address of each label.
struct Assembly {
    code: Vec<Instruction<Label>>,
    slots: BTreeSet<Slot>,
    addresses: HashMap<Label, usize>,
}

impl Assembly {
    fn of(program: &Program) -> Self {
        let mut addresses = HashMap::from([
            (Label::Random, RANDOM_ADDRESS.into()),
            (Label::RingSize, RING_SIZE_ADDRESS.into()),
        ]);
        let (mut code, mut slots) = (Vec::new(), BTreeSet::new());
        for line in codegen::generate(program) {
            match line {
                Line::Label(label) => _ = addresses.insert(label, code.len()),
                Line::Instruction(instruction) => {
                    instruction.resolve(|label| {
                        if let Label::Data(slot) = label {
                            slots.insert(slot);
                        }
                    });
                    code.push(instruction);
                }
            }
        }
        addresses.extend(slots.iter().zip(code.len()..).map(|(&slot, at)| (Label::Data(slot), at)));
        Self { code, slots, addresses }
    }

    /// The address and the source of each step.
    fn steps<'a>(&self, program: &'a Program) -> impl Iterator<Item = (usize, &'a Position)> {
        (0..)
            .zip(&program.positions)
            .map(|(step, position)| (self.addresses[&Label::Step(step)], position))
    }

    fn check_fit(&self, program: &Program, room: usize) -> Result<(), TooLarge> {
        let (code, data) = (self.code.len(), self.slots.len());
        if code + data <= room {
            return Ok(());
        }
        let closing_words = code - self.addresses[&Label::Notified];
        let left = room.saturating_sub(data + closing_words);
        let last_begun = self.steps(program).take_while(|&(address, _)| address <= left).last();
        let position = last_begun.map_or(&program.positions[0], |(_, position)| position).clone();
        Err(TooLarge { position, code, data, room })
    }

    fn rows(&self) -> Vec<Row> {
        let name = |label| match label {
            Label::Data(slot) => slot.to_string(),
            Label::Random => "random".into(),
            Label::RingSize => "ring_size".into(),
            _ => format!("{:02x}", self.addresses[&label]),
        };
        let instructions = self.code.iter().map(|instruction| Row {
            heading: None,
            word: instruction.resolve(|label| self.addresses[&label] as u8).encode(),
            text: instruction.resolve(name).to_string(),
        });
        let data = self.slots.iter().map(|&slot| Row {
            heading: None,
            word: if slot == Slot::Max { u16::MAX } else { 0 },
            text: slot.to_string(),
        });
        instructions.chain(data).collect()
    }

    /// Of two at one address, the later counts.
    fn headings(&self, program: &Program) -> impl Iterator<Item = (usize, String)> {
        let lines = self.steps(program).dedup_by(|(_, one), (_, next)| {
            (&one.source.name, one.line) == (&next.source.name, next.line)
        });
        let lines = lines.map(|(address, at)| {
            (address, format!("{}:{}: {}", at.source.name, at.line, at.text().trim()))
        });
        let routines = [
            (0, "wake up"),
            (self.addresses[&Label::Notified], "take the closing notification"),
            (self.addresses[&Label::Close], "pass the leader's ID on, and stop"),
            (self.code.len(), "variables"),
        ];
        lines.chain(routines.map(|(address, heading)| (address, heading.to_owned())))
    }
}

impl Image {
    /// The optional inputs that its node has.
    pub fn inputs(&self) -> OptionalInputs {
        self.inputs
    }

    /// Whether the IDs of its nodes may repeat.
    pub(super) fn is_anonymous(&self) -> bool {
        self.anonymous
    }

    /// An empty RAM for a node with these inputs.
    pub fn blank(inputs: OptionalInputs) -> Self {
        Self { inputs, ..Self::default() }
    }

    /// Every word of the RAM.
    pub fn words(&self) -> [u16; RAM_WORDS] {
        std::array::from_fn(|address| self.rows.get(address).map_or(0, |row| row.word))
    }

    /// How many of the [`PROGRAM_WORDS`] the code and its variables take.
    pub fn used_words(&self) -> usize {
        self.rows.len()
    }

    /// Address, word and instruction, under the source lines that they came from.
    pub fn listing(&self) -> String {
        let mut text = format!("; {} of {PROGRAM_WORDS} words\n", self.used_words());
        for (address, row) in self.rows.iter().enumerate() {
            if let Some(heading) = &row.heading {
                text += &format!("; {heading}\n");
            }
            text += &format!("  {address:02x}  {:04x}  {}\n", row.word, row.text);
        }
        text
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Id => f.write_str("id"),
            Self::Initiator => f.write_str("initiator"),
            Self::Max => f.write_str("max"),
            Self::Leader => f.write_str("leader"),
            Self::Variable(variable) => write!(f, "v{}", variable.0),
        }
    }
}
