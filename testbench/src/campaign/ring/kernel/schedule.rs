//! The random schedulers as gates, so that every scenario has a schedule of its own.
//!
//! They choose as those of a single run do: `go` is random on cells that cannot move, and at least
//! one cell moves in every step.

use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_sim::rules::Coin;

use super::layout::Layout;
use crate::campaign::kernel::{Bindings, Program};
use crate::gates::{Graph, Wire};

/// Random bits beyond a count's own, which keep the central scheduler fair to 1 part in 1024.
const FAIRNESS_BITS: usize = 10;

/// A coin's probability is rounded to this many binary digits.
const COIN_BITS: u32 = 24;

/// What one cell could do in this step.
#[derive(Clone, Copy)]
pub(super) struct Readiness {
    pub enabled: Wire,
    /// Whether a tick would change it even with `go` low.
    pub behind: Wire,
}

#[derive(Clone, Copy)]
struct Draw {
    input: Wire,
    tick: Wire,
    /// Whether the cell can change at all.
    active: Wire,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Policy {
    Class(Scheduler),
    /// An arbiter's clients.
    Requests,
    /// Any input and any tick, even if nothing then moves.
    Free,
}

/// The inputs of one step: first [`draw`](Self::draw) for each cell, then [`pick`](Self::pick).
pub(super) struct Schedule {
    policy: Policy,
    layout: Layout,
    own_clocks: bool,
    coins: Vec<Coin>,
    /// How the coins of each cell so far have fallen.
    falls: Vec<Vec<Wire>>,
    draws: Vec<Draw>,
    readiness: Vec<Readiness>,
    /// Under the central scheduler, the number of active cells, least significant bit first.
    active_count: Vec<Wire>,
    /// The scenarios in which the draws alone would change nothing.
    idle: Wire,
}

impl Schedule {
    pub fn new(ring: &RingModel, scheduler: Option<Scheduler>) -> Self {
        let policy = if ring.is_arbiter() {
            Policy::Requests
        } else {
            scheduler.map_or(Policy::Free, Policy::Class)
        };
        Self {
            policy,
            layout: Layout::of(ring),
            own_clocks: ring.has_own_clocks(),
            coins: ring.algorithm().coins.clone(),
            falls: Vec::new(),
            draws: Vec::new(),
            readiness: Vec::new(),
            active_count: vec![Wire::LOW; ring.n().ilog2() as usize + 1],
            idle: Wire::constant(policy == Policy::Class(Scheduler::Distributed)),
        }
    }

    /// Whether every `go` is high and every clock ticks, so that nothing need be drawn first.
    pub fn is_fixed(&self) -> bool {
        self.policy == Policy::Class(Scheduler::Synchronous)
    }

    /// Whether a cell can change at all, if the kernel keeps that until the cell moves anyway.
    pub fn kept_active(&self, cell: usize) -> Option<Wire> {
        let is_kept = matches!(self.policy, Policy::Class(Scheduler::Distributed));
        is_kept.then(|| self.draws[cell].active)
    }

    /// Draws for the next cell.
    pub fn draw(&mut self, program: &mut Program, readiness: Readiness) {
        let active = program.graph.or(readiness.enabled, readiness.behind);
        let (mut input, mut tick) = (Wire::HIGH, Wire::HIGH);
        match self.policy {
            Policy::Class(Scheduler::Synchronous) => {}
            Policy::Class(Scheduler::Central) => {
                input = program.random();
                program.graph.record(|| ripple(&mut self.active_count, active, false));
            }
            Policy::Class(Scheduler::Distributed) | Policy::Free => {
                input = program.random();
                if self.own_clocks {
                    tick = program.random();
                }
                program.graph.record(|| {
                    self.idle =
                        self.idle & !(tick & (readiness.behind | input & readiness.enabled));
                });
            }
            Policy::Requests => {
                // Each request changes in one clock out of four, so grants are both held and
                // withdrawn. A single run's clients wait for their grants instead. Stored seeds of
                // both kinds must replay, so neither model can take the other's place.
                let slot = self.layout.input(0, self.draws.len());
                let (before, a, b) = (program.load(slot), program.random(), program.random());
                input = program.graph.record(|| before ^ a & b);
            }
        }
        self.draws.push(Draw { input, tick, active });
        self.readiness.push(readiness);
    }

    /// Lets the central scheduler pick one active cell, each as likely as any other.
    pub fn pick(&mut self, program: &mut Program) {
        if self.policy != Policy::Class(Scheduler::Central) {
            return;
        }
        let mut to_skip = random_below(program, &self.active_count);
        program.end_stage();
        for (draw, readiness) in self.draws.iter_mut().zip(&self.readiness) {
            program.graph.record(|| {
                let chosen = ripple(&mut to_skip, draw.active, true);
                if self.own_clocks {
                    draw.tick = chosen;
                    draw.input = draw.input | chosen & !readiness.behind;
                } else {
                    draw.input = draw.input & !draw.active | chosen;
                }
            });
            program.end_stage();
        }
    }

    /// A cell's bit of an input port.
    pub fn input(
        &mut self,
        graph: &mut Graph,
        memory: &mut Bindings,
        port: usize,
        cell: usize,
    ) -> Wire {
        let Some(coin) = port.checked_sub(1) else {
            return self.or_forced(graph, cell, |draw| draw.input);
        };
        // Coins fall in the order of their cells, but as late as can be: each draw waits for the
        // last, and a processor can do a cell's other work meanwhile.
        while self.falls.len() <= cell {
            self.falls.push(self.coins.iter().map(|coin| toss(graph, memory, coin)).collect());
        }
        self.falls[cell][coin]
    }

    /// Whether a cell's clock ticks.
    pub fn tick(&self, graph: &mut Graph, cell: usize) -> Wire {
        self.or_forced(graph, cell, |draw| draw.tick)
    }

    /// Where the draws would move nobody, every active cell moves.
    fn or_forced(&self, graph: &mut Graph, cell: usize, drawn: fn(Draw) -> Wire) -> Wire {
        if self.is_fixed() {
            return Wire::HIGH;
        }
        let forced = graph.and(self.idle, self.draws[cell].active);
        graph.or(drawn(self.draws[cell]), forced)
    }
}

/// What a report must say of a coin whose probability the kernel cannot draw exactly.
pub fn rounding_of(coin: &Coin) -> Option<String> {
    let Coin { name, times, out_of, .. } = coin;
    (!(1u64 << COIN_BITS).is_multiple_of(*out_of)).then(|| {
        format!("the probability of `{name}`, {times}/{out_of}, was rounded to {COIN_BITS} binary digits")
    })
}

/// Whether a random fraction is below the coin's probability, compared from the last digit up.
fn toss(graph: &mut Graph, memory: &mut Bindings, coin: &Coin) -> Wire {
    let digits = (u128::from(coin.times) << COIN_BITS).div_ceil(coin.out_of.into());
    let digits = digits.min((1 << COIN_BITS) - 1);
    (digits.trailing_zeros()..COIN_BITS).fold(Wire::LOW, |below, position| {
        let random = memory.random(graph);
        if digits >> position & 1 == 1 { graph.or(random, below) } else { graph.and(random, below) }
    })
}

/// Counts `number` up, or `down`, by one where `carry` is set. Returns the carry out.
fn ripple(number: &mut [Wire], mut carry: Wire, down: bool) -> Wire {
    for bit in number {
        (*bit, carry) = (*bit ^ carry, bit.inverted_if(down) & carry);
    }
    carry
}

/// The whole part of `count` times a random fraction, by shifting and adding.
fn random_below(program: &mut Program, count: &[Wire]) -> Vec<Wire> {
    let mut product = vec![Wire::LOW; count.len()];
    for _ in 0..count.len() + FAIRNESS_BITS {
        let digit = program.random();
        program.graph.record(|| {
            let mut carry = Wire::LOW;
            for (bit, &factor) in product.iter_mut().zip(count) {
                let half = *bit ^ factor & digit;
                (*bit, carry) = (half ^ carry, *bit & factor & digit | half & carry);
            }
            product.remove(0);
            product.push(carry);
        });
    }
    product
}
