//! The referee of a token ring that spans boards.

use std::collections::HashMap;

use ringsmith_hdl::board::protocol::READ;
use ringsmith_sim::bits;
use ringsmith_sim::ring::{CellSet, RingModel, Stimulus};

use super::rig::{Rig, Watcher};
use super::{Halt, Referee};
use crate::monitor::CellView;
use crate::virtual_board::VirtualBoard;

/// Two laps of each kind of token.
const CLEAN_LAPS: usize = 4;
/// A cable has `phase` and `t`, and a board's link pins are its left ones and then its right ones.
const WIRES: u32 = 2;
const BOTH: u32 = (1 << WIRES) - 1;

/// One cell's flip-flops, a bit for each plane.
type Planes = u32;

/// One cell of the model, which the wires from its left drive.
struct CellModel {
    pair: RingModel,
    /// The planes that the wires carry.
    wires: [usize; WIRES as usize],
    known: HashMap<(bool, Planes, u32, bool), (Planes, bool)>,
}

impl CellModel {
    fn new(ring: &RingModel) -> Self {
        let pair = ring.bare().resized(2).expect("only the size differs");
        let wires = ["phase", "t"].map(|name| pair.field(name).expect("a cable has it").1.start);
        Self { pair, wires, known: HashMap::new() }
    }

    fn wires(&self, planes: Planes) -> u32 {
        bits::number(0..self.wires.len(), |wire| planes >> self.wires[wire] & 1 == 1)
    }

    /// The state after an edge, and whether the cell then holds a token.
    fn tick(&mut self, is_first: bool, planes: Planes, left: u32, go: bool) -> (Planes, bool) {
        let Self { pair, wires, known } = self;
        *known.entry((is_first, planes, left, go)).or_insert_with(|| {
            let own = usize::from(!is_first);
            let state = pair.state_from_fn(|cell, plane| match cell == own {
                true => planes >> plane & 1 == 1,
                false => {
                    wires.iter().position(|&it| it == plane).is_some_and(|at| left >> at & 1 == 1)
                }
            });
            let only_own = |level: bool| CellSet::from_fn(2, |cell| level && cell == own);
            let stimulus =
                Stimulus { input: only_own(go), ticks: Some(only_own(true)), coins: Vec::new() };
            let after = pair.state_after(&pair.step(&state, &stimulus));
            (after.value(own, 0..pair.planes()), pair.step(&after, &stimulus).output[own])
        })
    }
}

/// Follows each cell with the model, and the token from board to board.
pub(super) struct Cells {
    ring: RingModel,
    model: CellModel,
    states: Vec<Planes>,
    tokens: Vec<bool>,
    /// The boards whose next edge is the first, which resets a cell that has a reset.
    in_reset: Vec<bool>,
    last_holder: usize,
    /// How often the token has passed to the next board since anything else happened, and when
    /// that was.
    passes: usize,
    clean_since: u64,
}

impl Cells {
    pub fn new(ring: &RingModel) -> Self {
        Self {
            ring: ring.clone(),
            model: CellModel::new(ring),
            states: vec![0; ring.n()],
            tokens: vec![false; ring.n()],
            in_reset: vec![false; ring.n()],
            last_holder: 0,
            passes: 0,
            clean_since: 0,
        }
    }

    /// The model follows the votes of a protected cell, and nothing here parts its copies.
    fn flip_flop(&self, cell: usize, plane: usize) -> bool {
        self.states[cell] >> (plane % self.ring.planes_of_a_copy()) & 1 == 1
    }

    fn is_legal(&self) -> bool {
        let state = self.ring.state_from_fn(|cell, plane| self.flip_flop(cell, plane));
        self.ring.step(&state, &CellSet::empty(self.ring.n()).into()).legal
    }
}

impl Watcher for Cells {
    const AT_FULL_SPEED: bool = true;

    fn powered_on(&mut self, index: usize) {
        self.states[index] = 0;
        self.in_reset[index] = self.ring.has_reset();
    }

    fn ticked(&mut self, index: usize, board: &VirtualBoard, clocks: u64) -> Result<(), Halt> {
        let (left, right) = (board.links() & BOTH, board.links() >> WIRES);
        let left = if std::mem::take(&mut self.in_reset[index]) { 0 } else { left };
        // `go` is not on a pin, but every move changes a wire.
        let go = right != self.model.wires(self.states[index]);
        let (state, token) = self.model.tick(index == 0, self.states[index], left, go);
        let (expected, actual) = ((self.model.wires(state), token), (right, board.first_led()));
        if expected != actual {
            let show = |(wires, token): (u32, bool)| {
                format!("phase {}, t {} and token {}", wires & 1, wires >> 1, u8::from(token))
            };
            return Err(Halt::Failed(format!(
                "at clock {clocks}, board {index} shows {}, and the model {}",
                show(actual),
                show(expected)
            )));
        }
        self.states[index] = state;
        if token && !self.tokens[index] {
            let is_next = index == (self.last_holder + 1) % self.tokens.len();
            self.passes += 1;
            if !is_next || self.tokens.contains(&true) {
                (self.passes, self.clean_since) = (0, clocks);
            }
            self.last_holder = index;
        }
        self.tokens[index] = token;
        Ok(())
    }
}

impl Referee for Cells {
    /// An F-token's lap: it waits at each cell for four laps of an enabler, at three clocks a cell.
    fn recovery_clocks(&self) -> u64 {
        12 * self.ring.n().pow(2) as u64 + 1000
    }

    fn await_recovery(rig: &mut Rig<Self>) -> Result<u64, Halt> {
        const PATIENCE: u64 = 200;
        let (n, start) = (rig.watcher.ring.n(), rig.clocks());
        (rig.watcher.passes, rig.watcher.clean_since) = (0, start);
        let lap = rig.watcher.recovery_clocks();
        for _ in 0..PATIENCE {
            rig.wait(lap)?;
            if rig.watcher.passes >= CLEAN_LAPS * n && rig.watcher.is_legal() {
                let clean_since = rig.watcher.clean_since;
                return compare_monitors(rig).map(|()| clean_since);
            }
        }
        let clocks = rig.clocks() - start;
        Err(Halt::Failed(format!("after {clocks} clocks, one token does not yet go round alone")))
    }
}

/// Halts the cells, and compares what their monitors show with the model.
fn compare_monitors(rig: &mut Rig<Cells>) -> Result<(), Halt> {
    let ring = rig.watcher.ring.clone();
    let bytes = CellView::bytes(&ring);
    // The first request halts the fastest board while its neighbour still moves.
    rig.ask(READ, bytes)?;
    let shown = rig.ask(READ, bytes)?;
    for (index, (shown, &token)) in shown.iter().zip(&rig.watcher.tokens).enumerate() {
        let state = bits::number(0..ring.planes(), |plane| rig.watcher.flip_flop(index, plane));
        let expected = (state | u32::from(token) << ring.planes()).to_le_bytes();
        let [shown, expected] = [&shown[..], &expected].map(|it| CellView::unpack(&ring, it));
        if shown != expected {
            return Err(Halt::Failed(format!(
                "the monitor of board {index} shows \"{shown}\", and the model \"{expected}\""
            )));
        }
    }
    (0..ring.n()).for_each(|index| rig.set_going(index));
    rig.wait(rig.watcher.recovery_clocks())
}
