//! Many elections at once, with a node in each lane of the kernel.
//!
//! The kernel clocks all nodes, and [`Wires`] joins them. In any clock few of them use their RAM
//! or move a strobe or a flag, so those are served one by one. The same [`Bench`] judges them that
//! judges nodes under Verilator.

use itertools::Itertools;
use ringsmith_hdl::election::{IdWidth, RAM_WORDS};
use ringsmith_protocol::Port;
use ringsmith_sim::election::Scenario;

use super::logic::{ADDRESS_BITS, DATA_BITS, Logic, OUTPUT_BITS};
use super::signals::{LANES, Signals, Vector};
use super::wires::Wires;
use crate::campaign::CampaignError;
use crate::campaign::kernel::Vectors;
use crate::campaign::workers::poll_interrupt;
use crate::election::{Bench, Outputs, RAM_START_UP, Report, Stop, Stress, deadline};

type Ram = [u16; RAM_WORDS];

/// The nodes of all lanes.
pub(super) struct Lanes<'a> {
    logic: &'a Logic,
    image: &'a Ram,
    width: IdWidth,
    n: usize,
    /// More than one only if a ring has more nodes than a block has lanes.
    blocks: Vec<Vectors<'a>>,
    wires: Wires,
    rams: Vec<Ram>,
    /// The lanes that hold a node of an election.
    busy: Vec<Vector>,
    /// Those in which a pin moved in the last clock.
    stirred: Vec<Vector>,
    /// The seat and the node of each lane.
    places: Vec<(usize, usize)>,
}

/// N lanes side by side, which hold one election after another.
struct Seat<'a> {
    first_lane: usize,
    /// Each word that has some of its lanes, and which.
    masks: Vec<(usize, u64)>,
    election: Option<Election<'a>>,
}

struct Election<'a> {
    index: usize,
    bench: Bench<'a, ()>,
    /// The nodes and ports at the ends of the slow link.
    slow_ends: Option<[(usize, Port); 2]>,
    stop: Option<Stop>,
}

impl Seat<'_> {
    fn new(first_lane: usize, n: usize) -> Self {
        let words = (first_lane..first_lane + n).chunk_by(|lane| lane / 64);
        let masks =
            words.into_iter().map(|(word, lanes)| (word, lanes.map(|lane| 1 << (lane % 64)).sum()));
        Self { first_lane, masks: masks.collect(), election: None }
    }

    #[inline]
    fn is_among(&self, lanes: &[Vector]) -> bool {
        self.masks.iter().fold(0, |any, &(word, mask)| any | lanes.as_flattened()[word] & mask) != 0
    }

    fn toggle_in(&self, lanes: &mut [Vector]) {
        self.masks.iter().for_each(|&(word, mask)| lanes.as_flattened_mut()[word] ^= mask);
    }
}

impl<'a> Lanes<'a> {
    pub fn new(logic: &'a Logic, image: &'a Ram, width: IdWidth, n: usize) -> Self {
        let blocks = n.div_ceil(LANES);
        Self {
            logic,
            image,
            width,
            n,
            blocks: (0..blocks).map(|_| logic.kernel.vectors()).collect(),
            wires: Wires::new(n, blocks),
            rams: vec![[0; RAM_WORDS]; blocks * LANES],
            busy: vec![Vector::default(); blocks],
            stirred: vec![Vector::default(); blocks],
            places: (0..blocks * LANES).map(|lane| (lane / n, lane % n)).collect(),
        }
    }

    /// Holds each election, all on one clock, and hands over its index and its report as it ends.
    pub fn run(
        &mut self,
        scenarios: &[Scenario],
        stress: &Stress,
        mut ended: impl FnMut(usize, Report),
    ) -> Result<(), CampaignError> {
        // The long ones go first, so that few lanes wait for them at the end.
        let mut waiting = scenarios.iter().enumerate().sorted_by_key(|it| it.1.slow_link.is_none());
        let mut seats = (0..self.rams.len() / self.n)
            .map(|seat| Seat::new(seat * self.n, self.n))
            .collect_vec();
        loop {
            for seat in &mut seats {
                if let Some(ending) = self.end_clock(seat) {
                    let (index, report) = self.vacate(seat, ending)?;
                    ended(index, report);
                }
                if seat.election.is_none()
                    && let Some((index, scenario)) = waiting.next()
                {
                    self.power_on(seat, index, scenario, stress)?;
                }
                self.begin_clock(seat);
            }
            if self.busy.as_flattened().iter().all(|&word| word == 0) {
                return Ok(());
            }
            self.tick(&mut seats);
        }
    }

    #[inline]
    fn signals_at(&mut self, lane: usize) -> Signals<'_> {
        Signals::of(&mut self.blocks[lane / LANES], self.logic.slots)
    }

    #[cold]
    fn power_on<'s>(
        &mut self,
        seat: &mut Seat<'s>,
        index: usize,
        scenario: &'s Scenario,
        stress: &Stress,
    ) -> Result<(), CampaignError> {
        poll_interrupt()?;
        let bench = Bench::new(self.width, scenario, stress, ())?;
        let (logic, n, deadline) = (self.logic, self.n, deadline(scenario, self.width));
        for (node, lane) in (seat.first_lane..seat.first_lane + n).enumerate() {
            self.rams[lane] = [0; RAM_WORDS];
            let mut signals = self.signals_at(lane);
            for &(slot, level) in &logic.power_on {
                signals.set_number::<1>(slot, lane, level.into());
            }
            signals.set(&logic.id, lane, scenario.ids[node].into());
            signals.set(&logic.deadline, lane, deadline.into());
            signals.set(&logic.ring_size, lane, n as u64);
            signals.set(&logic.random, lane, bench.random_word(node).into());
        }
        for (slot, nodes) in
            [(logic.start, &scenario.initiators), (logic.swapped, &scenario.swapped)]
        {
            for lane in nodes.iter().map(|node| seat.first_lane + node) {
                self.signals_at(lane).set_number::<1>(slot, lane, 1);
            }
        }
        seat.toggle_in(&mut self.busy);
        seat.election = Some(Election { index, slow_ends: bench.slow_ends(), bench, stop: None });
        Ok(())
    }

    #[inline]
    fn begin_clock(&mut self, seat: &mut Seat) {
        let Some(Election { bench, slow_ends, .. }) = &mut seat.election else { return };
        if bench.clock() <= RAM_START_UP {
            bench.stir_if(true);
            if bench.clock() == RAM_START_UP {
                self.rams[seat.first_lane..][..self.n].fill(*self.image);
            }
        }
        let Some(slow_ends) = *slow_ends else { return };
        for (node, port) in slow_ends {
            let (slot, lane) = (self.logic.held + port as usize, seat.first_lane + node);
            self.signals_at(lane).set_number::<1>(
                slot,
                lane,
                bench.is_strobe_held(node, port).into(),
            );
        }
    }

    /// Gives every node an edge, and shows the benches what matters of it.
    fn tick(&mut self, seats: &mut [Seat]) {
        let logic = self.logic;
        for (block, memory) in self.blocks.iter_mut().enumerate() {
            self.wires.sample(logic, block, &Signals::of(memory, logic.slots));
        }
        for (block, memory) in self.blocks.iter_mut().enumerate() {
            self.wires.deliver(logic, block, &mut Signals::of(memory, logic.slots));
            memory.step();
            let (mut signals, busy) = (Signals::of(memory, logic.slots), &self.busy[block]);
            self.stirred[block] = signals.0[logic.stirred];
            serve_rams(logic, &mut signals, busy, &mut self.rams[block * LANES..][..LANES]);
            let places = &self.places[block * LANES..][..LANES];
            signals.for_each_high(logic.noteworthy, busy, |signals, lane| {
                let (seat, node) = places[lane];
                let election = seats[seat].election.as_mut().expect("the lane is busy");
                election.observe(node, logic, signals, lane);
            });
        }
    }

    /// How the seat's election has ended, if it has.
    #[inline]
    fn end_clock(&self, seat: &mut Seat) -> Option<Result<(), Stop>> {
        let is_stirred = seat.is_among(&self.stirred);
        let Election { bench, stop, .. } = seat.election.as_mut()?;
        if stop.is_some() {
            return stop.take().map(Err);
        }
        bench.stir_if(is_stirred);
        bench.end_clock().map(|is_at_rest| is_at_rest.then_some(())).transpose()
    }

    #[cold]
    fn vacate(
        &mut self,
        seat: &mut Seat,
        ending: Result<(), Stop>,
    ) -> Result<(usize, Report), CampaignError> {
        let Election { index, bench, .. } = seat.election.take().expect("the seat is taken");
        seat.toggle_in(&mut self.busy);
        let (logic, lanes) = (self.logic, seat.first_lane..seat.first_lane + self.n);
        let leader_ids = lanes.map(|lane| self.signals_at(lane).get(&logic.leader_id, lane) as u32);
        Ok((index, bench.conclude(ending, leader_ids)?))
    }
}

impl Election<'_> {
    #[inline]
    fn observe(&mut self, node: usize, logic: &Logic, signals: &mut Signals, lane: usize) {
        let Self { bench, stop: stop @ None, .. } = self else { return };
        let before = bench.outputs(node);
        let outputs = Outputs(signals.number::<OUTPUT_BITS>(logic.outputs, lane));
        let leader_id = || signals.get(&logic.leader_id, lane) as u32;
        if let Err(reason) = bench.observe(node, outputs, leader_id) {
            *stop = Some(reason);
        }
        if outputs.has_drawn_since(before) {
            signals.set(&logic.random, lane, bench.random_word(node).into());
        }
    }
}

#[inline]
fn serve_rams(logic: &Logic, signals: &mut Signals, busy: &Vector, rams: &mut [Ram]) {
    signals.for_each_high(logic.read_enable, busy, |signals, lane| {
        let address = signals.number::<ADDRESS_BITS>(logic.read_address, lane);
        signals.set_number::<DATA_BITS>(logic.read_data, lane, rams[lane][address as usize].into());
    });
    signals.for_each_high(logic.write_enable, busy, |signals, lane| {
        let address = signals.number::<ADDRESS_BITS>(logic.write_address, lane);
        rams[lane][address as usize] = signals.number::<DATA_BITS>(logic.write_data, lane) as u16;
    });
}
