//! Runs an election with seeded delays on its links.
//!
//! Each packet sent books an arrival at its port a few ticks later. An arrival releases the link's
//! oldest packet, or, if links reorder, any of the first few.

use rand::{RngCore, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_protocol::Port;

use super::links::Wiring;
use super::{ElectionError, Event, Failure, Network, Report, Scenario, Waiting};
use crate::progress::{self, Progress};

const LONGEST_DELAY: u64 = 8;
const SLOW_LINK_FACTOR: u64 = 100;
const REORDER_WINDOW: usize = 8;
/// A run is endless once it passes this many packets, and eight more for each pair of nodes.
const PACKET_ALLOWANCE: u64 = 1_000_000;
/// A large ring outgrows the cache. Reading ahead for several arrivals overlaps the misses.
const WARMED_TOGETHER: usize = 32;
/// Only a run with this many nodes lasts long enough for a progress bar.
const PROGRESS_FROM_NODES: usize = 2000;

impl Scenario {
    /// Runs the election to its end, showing `see` each event and its time in ticks.
    ///
    /// What only hardware has, such as link faults, plays no part.
    pub fn run(&self, see: impl FnMut(u64, Event)) -> Result<Report, ElectionError> {
        let network = Network::new(self)?;
        let n = self.ids.len();
        let mut run = Run { network, calendar: Calendar::new(self), arrived: vec![[0; 2]; n], see };
        run.follow_schedule(self)?;
        let ended = run.follow_delays(self)?;
        let mut report = run.network.report();
        if !ended && !matches!(report.leader, Err(Failure::Panics { .. })) {
            report.leader = Err(Failure::Endless { messages: report.messages });
        }
        Ok(report)
    }
}

struct Run<'a, F> {
    network: Network<'a>,
    calendar: Calendar,
    /// For each port, how many packets have arrived and wait to be taken.
    arrived: Vec<[u32; 2]>,
    see: F,
}

impl<F: FnMut(u64, Event)> Run<'_, F> {
    /// Does the scenario's own actions, one a tick, then books what they left in the links.
    fn follow_schedule(&mut self, scenario: &Scenario) -> Result<(), ElectionError> {
        for (index, &action) in scenario.schedule.iter().enumerate() {
            let see = |event| (self.see)(self.calendar.now, event);
            if !self.network.act(action, see)? {
                return Err(ElectionError::Schedule(index));
            }
            self.calendar.now += 1;
        }
        if !scenario.schedule.is_empty() {
            for (node, port) in itertools::iproduct!(0..scenario.ids.len(), Port::BOTH) {
                let (sender, from) = self.network.facing(node, port);
                self.network.pending(node, port).for_each(|_| self.calendar.book(sender, from));
            }
        }
        Ok(())
    }

    /// Returns whether the run came to rest within its allowance.
    fn follow_delays(&mut self, scenario: &Scenario) -> Result<bool, ElectionError> {
        let n = scenario.ids.len() as u64;
        let flooded = |network: &Network| network.peak_packets() as u64 > PACKET_ALLOWANCE + 16 * n;
        let _progress =
            (n as usize >= PROGRESS_FROM_NODES).then(|| Progress::new("electing", None));
        for &node in &scenario.initiators {
            self.network.wake(node, self.calendar.booking(&mut self.see))?;
            if flooded(&self.network) {
                return Ok(false);
            }
        }
        let (mut due, mut arrivals) = (Vec::new(), 0);
        while self.calendar.advance(&mut due) {
            for group in due.chunks(WARMED_TOGETHER) {
                group.iter().for_each(|&(node, port)| self.warm(node as usize, port));
                for &(node, port) in group {
                    self.arrive(node as usize, port, scenario.reorder)?;
                    if flooded(&self.network) {
                        return Ok(false);
                    }
                }
            }
            arrivals += due.len() as u64;
            if arrivals > PACKET_ALLOWANCE + 8 * n * n {
                return Ok(false);
            }
            if progress::interrupted() {
                return Err(ElectionError::Interrupted);
            }
        }
        Ok(true)
    }

    #[inline]
    fn warm(&self, node: usize, port: Port) {
        std::hint::black_box(self.arrived[node][0] ^ self.network.warm(node, port));
    }

    #[inline]
    fn arrive(&mut self, node: usize, mut port: Port, reorder: bool) -> Result<(), ElectionError> {
        let arrived = &mut self.arrived[node];
        arrived[port as usize] += 1;
        if self.network.waiting(node) == Waiting::Asleep {
            self.network.wake(node, self.calendar.booking(&mut self.see))?;
        }
        while *arrived != [0, 0] {
            let waiting = self.network.waiting(node);
            let ready = |port: Port| arrived[port as usize] > 0 && waiting.accepts(port);
            if !ready(port) {
                port = port.other();
                if !ready(port) {
                    break;
                }
            }
            arrived[port as usize] -= 1;
            let mut older = 0;
            if reorder {
                let choices = self.network.pending(node, port).take(REORDER_WINDOW).count();
                older = self.calendar.random.next_u32() as usize % choices;
            }
            self.network.take_overtaking(
                node,
                port,
                older,
                self.calendar.booking(&mut self.see),
            )?;
        }
        Ok(())
    }
}

/// The arrivals to come, in a wheel with a slot for each tick.
struct Calendar {
    now: u64,
    slots: Vec<Vec<(u32, Port)>>,
    booked: usize,
    wiring: Wiring,
    slow_link: Option<usize>,
    random: Xoshiro256PlusPlus,
}

impl Calendar {
    fn new(scenario: &Scenario) -> Self {
        let longest = LONGEST_DELAY * scenario.slow_link.map_or(1, |_| SLOW_LINK_FACTOR);
        Self {
            now: 0,
            slots: vec![Vec::new(); longest.next_power_of_two() as usize],
            booked: 0,
            wiring: Wiring::new(scenario.ids.len(), &scenario.swapped),
            slow_link: scenario.slow_link,
            random: Xoshiro256PlusPlus::seed_from_u64(scenario.seed),
        }
    }

    /// An observer that books each packet sent, and passes every event on.
    #[inline]
    fn booking(&mut self, see: &mut impl FnMut(u64, Event)) -> impl FnMut(Event) {
        move |event| {
            if let Event::Sent { node, port, .. } = event {
                self.book(node, port);
            }
            see(self.now, event);
        }
    }

    #[inline]
    fn book(&mut self, sender: usize, port: Port) {
        let (node, arrival_port) = self.wiring.facing(sender, port);
        let mut delay = 1 + self.random.next_u64() % LONGEST_DELAY;
        if let Some(slow) = self.slow_link
            && slow == if port == self.wiring.forward(sender) { sender } else { node }
        {
            delay *= SLOW_LINK_FACTOR;
        }
        self.slot(self.now + delay).push((node as u32, arrival_port));
        self.booked += 1;
    }

    /// Moves to the next tick with arrivals, and swaps them into `due`. False if there is none.
    #[inline]
    fn advance(&mut self, due: &mut Vec<(u32, Port)>) -> bool {
        due.clear();
        while self.booked > 0 && due.is_empty() {
            self.now += 1;
            let slot = self.slot(self.now);
            if !slot.is_empty() {
                std::mem::swap(due, slot);
            }
        }
        self.booked -= due.len();
        !due.is_empty()
    }

    #[inline]
    fn slot(&mut self, time: u64) -> &mut Vec<(u32, Port)> {
        let last = self.slots.len() - 1;
        &mut self.slots[time as usize & last]
    }
}
