//! One node running its program, from one wait to the next.

use ringsmith_protocol::{
    Inlet, MAX_MESSAGE_WORDS, MAX_PRINT_WORDS, Note, Operand, Port, Program, Step, Test,
};

use super::{ElectionError, Packet};

/// A node that runs this many steps without receiving is taken to spin for ever.
const MAX_STEPS_BETWEEN_WAITS: u32 = 1_000_000;

/// The largest word of this width.
pub(super) fn max_word(bits: u32) -> u32 {
    u32::MAX >> (32 - bits)
}

/// What a node needs before it can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Waiting {
    /// It has not started.
    Asleep,
    /// A packet on this port.
    Port(Port),
    /// A packet on either port.
    Either,
    /// A random word. Only a search stops a node here; a [`Network`](super::Network) never does.
    Draw,
    /// Nothing: it knows that this ID has won, and drops what arrives.
    Done(u32),
    /// Nothing: its program panicked.
    Failed,
}

impl Waiting {
    /// Whether the node would take a packet from this port.
    #[inline]
    pub fn accepts(self, port: Port) -> bool {
        match self {
            Self::Port(wanted) => wanted == port,
            Self::Either | Self::Done(_) => true,
            Self::Asleep | Self::Draw | Self::Failed => false,
        }
    }
}

/// All of a node's state but its variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Control {
    pub id: u32,
    pub initiator: bool,
    /// The step at which it waits or failed.
    pub step: u16,
    pub waiting: Waiting,
    /// It is done, and takes itself for the leader.
    pub leads: bool,
}

impl Control {
    pub fn asleep(id: u32, initiator: bool) -> Self {
        Self { id, initiator, step: 0, waiting: Waiting::Asleep, leads: false }
    }
}

/// Where a node's output goes.
pub(super) trait Effects {
    fn send(&mut self, port: Port, packet: Packet);

    /// The node's next random word, or `None` to make it wait for one.
    fn draw(&mut self, max: u32) -> Option<u32>;

    fn next_stage(&mut self) {}

    fn enter_stage(&mut self, _stage: u32) {}

    fn defeated(&mut self) {}

    fn print(&mut self, _print: u16, _words: [u32; MAX_PRINT_WORDS]) {}

    /// This step compares two words.
    fn compares(&mut self, _step: usize, _a: u32, _test: Test, _b: u32) {}

    /// This step adds or subtracts them.
    fn computes(&mut self, _step: usize, _a: u32, _b: u32) {}
}

/// The node ran too long without waiting.
pub(super) struct Spins {
    step: usize,
}

impl Spins {
    pub fn at(self, node: usize, program: &Program) -> ElectionError {
        let position = program.positions[self.step].clone();
        ElectionError::Spins { node, position, steps: MAX_STEPS_BETWEEN_WAITS }
    }
}

pub(super) struct Machine<'a> {
    pub program: &'a Program,
    /// The largest word.
    pub max: u32,
    pub ring_size: u32,
    pub control: &'a mut Control,
    pub variables: &'a mut [u32],
}

impl Machine<'_> {
    pub fn wake(self, effects: &mut impl Effects) -> Result<(), Spins> {
        self.run(0, effects)
    }

    /// Hands over the random word that the node waits for.
    pub fn draw(self, word: u32, effects: &mut impl Effects) -> Result<(), Spins> {
        let step = usize::from(self.control.step);
        let Step::Draw { to } = self.program.steps[step] else {
            unreachable!("it waits at a draw")
        };
        self.variables[to.0] = word;
        self.run(step + 1, effects)
    }

    /// Hands over a packet from a port that the node accepts.
    #[inline]
    pub fn take(self, port: Port, packet: Packet, effects: &mut impl Effects) -> Result<(), Spins> {
        let step = usize::from(self.control.step);
        match (self.control.waiting, packet, &self.program.steps[step]) {
            (Waiting::Done(_), ..) => Ok(()),
            (_, Packet::Notification(leader), _) => {
                effects.send(port.other(), packet);
                self.control.waiting = Waiting::Done(leader);
                self.control.leads = leader == self.control.id && !self.program.anonymous;
                Ok(())
            }
            (_, Packet::Message(message), Step::Receive { from, words }) => {
                if let Inlet::Either(chosen) = from {
                    self.variables[chosen.0] = port as u32;
                }
                for (variable, word) in words.iter().zip(message) {
                    self.variables[variable.0] = word;
                }
                self.run(step + 1, effects)
            }
            _ => unreachable!("a node that accepts a packet waits at a receive"),
        }
    }

    #[inline(always)]
    fn read(&self, operand: &Operand) -> u32 {
        match *operand {
            Operand::Variable(variable) => self.variables[variable.0],
            Operand::Constant(constant) => constant.into(),
            Operand::Max => self.max,
            Operand::RingSize => self.ring_size,
            Operand::Id => self.control.id,
            Operand::Initiator => self.control.initiator.into(),
        }
    }

    /// The words, and then zeros.
    #[inline(always)]
    fn read_all<const N: usize>(&self, words: &[Operand]) -> [u32; N] {
        std::array::from_fn(|at| words.get(at).map_or(0, |word| self.read(word)))
    }

    #[inline]
    fn run(self, mut next: usize, effects: &mut impl Effects) -> Result<(), Spins> {
        for _ in 0..MAX_STEPS_BETWEEN_WAITS {
            let step = next;
            next += 1;
            let waiting = match &self.program.steps[step] {
                Step::Assign { to, value } => {
                    self.variables[to.0] = self.read(value);
                    continue;
                }
                Step::Add { to, a, b } => {
                    let (a, b) = (self.read(a), self.read(b));
                    effects.computes(step, a, b);
                    self.variables[to.0] = a.wrapping_add(b) & self.max;
                    continue;
                }
                Step::Subtract { to, a, b } => {
                    let (a, b) = (self.read(a), self.read(b));
                    effects.computes(step, a, b);
                    self.variables[to.0] = a.wrapping_sub(b) & self.max;
                    continue;
                }
                Step::Branch { a, test, b, target } => {
                    let (a, b) = (self.read(a), self.read(b));
                    effects.compares(step, a, *test, b);
                    if test.holds(a, b) {
                        next = *target;
                    }
                    continue;
                }
                Step::Draw { to } => match effects.draw(self.max) {
                    Some(word) => {
                        self.variables[to.0] = word;
                        continue;
                    }
                    None => Waiting::Draw,
                },
                Step::Jump { target } => {
                    next = *target;
                    continue;
                }
                Step::Send { port, words } => {
                    let message: [u32; MAX_MESSAGE_WORDS] = self.read_all(words);
                    effects.send(Port::from_word(self.read(port)), Packet::Message(message));
                    continue;
                }
                Step::Note(note) => {
                    match note {
                        Note::NextStage => effects.next_stage(),
                        Note::EnterStage(stage) => effects.enter_stage(self.read(stage)),
                        Note::Defeated => effects.defeated(),
                        Note::Print(print) => effects.print(
                            *print as u16,
                            self.read_all(&self.program.prints[*print].words),
                        ),
                    }
                    continue;
                }
                Step::Receive { from: Inlet::Port(port), .. } => {
                    Waiting::Port(Port::from_word(self.read(port)))
                }
                Step::Receive { from: Inlet::Either(_), .. } => Waiting::Either,
                Step::Announce { leader } => {
                    // Each node will compare it with its own ID.
                    effects.compares(step, self.read(leader), Test::Equal, self.control.id);
                    effects.send(Port::Right, Packet::Notification(self.read(leader)));
                    self.control.leads =
                        self.read(leader) == self.control.id || self.program.anonymous;
                    Waiting::Done(self.read(leader))
                }
                Step::Fail => Waiting::Failed,
            };
            (self.control.step, self.control.waiting) = (step as u16, waiting);
            return Ok(());
        }
        Err(Spins { step: next })
    }
}
