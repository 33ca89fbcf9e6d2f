//! What a class does to its boards.

use itertools::Itertools;
use rand::Rng;
use rand::seq::SliceRandom;

use super::rig::Action;
use crate::virtual_board::Configured;

/// Some actions, after which every board is on and every wire is in.
pub(super) struct Trouble {
    pub story: String,
    /// Each with the wait before it, in cycles of the slowest clock.
    pub actions: Vec<(u64, Action)>,
}

/// Power-on, and then `count` troubles, which come to each board and each cable in turn. Every
/// third has another on its heels, before the ring can have recovered.
pub(super) fn script(
    boards: &[Configured],
    count: usize,
    pace: u64,
    random: &mut impl Rng,
) -> impl Iterator<Item = Trouble> {
    let n = boards.len();
    let mut hand = Hand { wires: boards[0].cable().len(), n, pace, random };
    let mut places = (0..2 * n).collect_vec();
    places.shuffle(hand.random);
    let first = hand.power_on();
    let later = places.into_iter().cycle().take(count).enumerate().map(move |(number, place)| {
        let mut trouble = hand.disturb(place);
        if number % 3 == 2 {
            let place = hand.random.random_range(0..2 * n as u32);
            let second = hand.disturb(place as usize);
            trouble.story += &format!(", then {}", second.story);
            trouble.actions.extend(second.actions);
        }
        trouble
    });
    [first].into_iter().chain(later)
}

struct Hand<'a, R> {
    n: usize,
    wires: usize,
    pace: u64,
    random: &'a mut R,
}

impl<R: Rng> Hand<'_, R> {
    /// From one clock to a whole recovery, with short times as likely as long ones.
    fn pause(&mut self) -> u64 {
        let most = self.pace >> self.random.random_range(0..8u32);
        self.random.random_range(1..=most.max(1))
    }

    fn in_any_order(&mut self, count: usize) -> Vec<usize> {
        let mut order = (0..count).collect_vec();
        order.shuffle(self.random);
        order
    }

    fn power_on(&mut self) -> Trouble {
        let order = self.in_any_order(self.n);
        Trouble {
            story: format!("power on boards {}", order.iter().join(", ")),
            actions: order.iter().map(|&board| (self.pause(), Action::PowerOn(board))).collect(),
        }
    }

    /// The first N places are boards, and the rest cables.
    fn disturb(&mut self, place: usize) -> Trouble {
        if place < self.n { self.reboot(place) } else { self.replug(place - self.n) }
    }

    fn reboot(&mut self, board: usize) -> Trouble {
        let off = Action::PowerOff { board, pins_read_high: self.random.random() };
        Trouble {
            story: format!("reboot board {board}"),
            actions: vec![(self.pause(), off), (self.pause(), Action::PowerOn(board))],
        }
    }

    /// The wires come out and go back one by one, as loose jumpers do.
    fn replug(&mut self, cable: usize) -> Trouble {
        let mut actions = Vec::new();
        for is_connected in [false, true] {
            for wire in self.in_any_order(self.wires) {
                actions.push((self.pause(), Action::Connect { cable, wire, is_connected }));
            }
        }
        Trouble { story: format!("pull the cable {cable}-{}", (cable + 1) % self.n), actions }
    }
}
