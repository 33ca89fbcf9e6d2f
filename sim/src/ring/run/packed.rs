//! The inner loop of a run: a lane is a cell, so a word of 64 cells steps at once.

use super::choose::{self, Options};
use super::{Batch, Run};
use crate::ring::catalogue::Visitor;
use crate::ring::cells::used_bits;
use crate::ring::rules::{MAX_BITS, Reaction, Rules, View};
use crate::ring::{Clocking, arbiter};

/// The job of computing the steps of a batch whose buffers have their sizes.
pub(super) struct Fill<'a> {
    pub run: &'a mut Run,
    pub batch: &'a mut Batch,
}

impl Visitor for Fill<'_> {
    type Output = ();

    fn visit<R: Rules>(self, rules: R) {
        let n = self.run.ring().n();
        // With a plane of constant size, the loops over words vanish and planes live in registers.
        if n <= 64 && !self.run.ring().is_arbiter() {
            Stepper::new(rules, n, false, [0]).fill(self.run, self.batch);
        } else {
            let (arbiter, words) = (self.run.ring().is_arbiter(), n.div_ceil(64));
            Stepper::new(rules, n, arbiter, vec![0; words]).fill(self.run, self.batch);
        }
    }
}

struct Stepper<R, Plane> {
    rules: R,
    n: usize,
    arbiter: bool,
    cells: Plane,
    enabled: Plane,
    behind: Plane,
    /// In a ring of one word, what its cells make of the state that was last observed.
    last_reaction: Option<Reaction<u64>>,
}

/// Counts as far as "none, one or several".
#[derive(Default)]
struct Tally {
    seen: u64,
    several: u64,
}

impl Tally {
    #[inline(always)]
    fn add(&mut self, members: u64) {
        self.several |= members & members.wrapping_sub(1);
        self.seen += u64::from(members != 0);
    }

    #[inline(always)]
    fn is_one(&self) -> bool {
        self.seen == 1 && self.several == 0
    }
}

impl<R: Rules, Plane: Clone + AsRef<[u64]> + AsMut<[u64]>> Stepper<R, Plane> {
    const IS_ONE_WORD: bool = size_of::<Plane>() == size_of::<u64>();

    #[inline(always)]
    fn new(rules: R, n: usize, arbiter: bool, zeros: Plane) -> Self {
        let mut cells = zeros.clone();
        for (word, cells) in cells.as_mut().iter_mut().enumerate() {
            *cells = used_bits(n, word);
        }
        Self {
            rules,
            n,
            arbiter,
            cells,
            enabled: zeros.clone(),
            behind: zeros,
            last_reaction: None,
        }
    }

    #[inline(always)]
    fn words(&self) -> usize {
        self.cells.as_ref().len()
    }

    #[inline(always)]
    fn fill(mut self, run: &mut Run, batch: &mut Batch) {
        let words = self.words();
        let own_clocks = R::ABOUT.clocking == Clocking::PerCell;
        let frame_words = (self.rules.bits() + 1 + 2 * usize::from(self.arbiter)) * words;
        let input_words = (1 + usize::from(own_clocks)) * words;
        let (mut record, mut random) = (run.record, run.random.clone());
        let mut given = run.scenario.schedule.iter().skip(record.steps as usize);
        let scheduler = run.scenario.scheduler;

        batch.start.fill(0);
        batch.start[..run.state.words.len()].copy_from_slice(&run.state.words);
        let mut legal = self.observe(&mut batch.start, &vec![0; words]);
        if !legal {
            record.legal_from = record.steps + 1;
        } else if record.legal_from > record.steps {
            // A fault has just made the state legal.
            record.legal_from = record.steps;
        }

        let mut before = &batch.start[..frame_words];
        let inputs = batch.inputs.chunks_exact_mut(input_words);
        for (input, after) in inputs.zip(batch.frames.chunks_exact_mut(frame_words)) {
            let (cells, enabled) = (self.cells.as_ref(), self.enabled.as_ref());
            let options = Options { cells, enabled, behind: self.behind.as_ref() };
            if enabled.iter().chain(options.behind).fold(0, |any, word| any | word) == 0 {
                record.stuck = true;
                break;
            }
            let (go, ticks) = input.split_at_mut(words);
            if let Some(stimulus) = given.next() {
                go.copy_from_slice(stimulus.input.words());
                if own_clocks {
                    ticks.copy_from_slice(stimulus.ticks.as_ref().map_or(cells, |set| set.words()));
                }
            } else if self.arbiter {
                let granted = &before[self.rules.bits() * words..];
                choose::requests(cells, granted, &mut random, &mut run.requests);
                go.copy_from_slice(&run.requests);
            } else if own_clocks {
                choose::go_and_ticks(scheduler, &options, &mut random, go, ticks);
            } else {
                choose::go(scheduler, &options, &mut random, go);
            }

            let grants = self.advance(before, go, if own_clocks { ticks } else { cells }, after);
            record.double_grants += u64::from(grants.seen > 0 && !grants.is_one());
            let was_legal = legal;
            legal = self.observe(after, go);
            if !legal {
                record.legal_from = record.steps + 2;
                if was_legal {
                    record.left_legal_at.get_or_insert(record.steps);
                }
            }
            record.steps += 1;
            before = after;
        }
        (run.record, run.random) = (record, random);
    }

    /// Writes the state after a clock edge, and counts the grants before it.
    #[inline(always)]
    fn advance(&self, before: &[u64], input: &[u64], ticks: &[u64], after: &mut [u64]) -> Tally {
        let (words, bits) = (self.words(), self.rules.bits());
        let mut grants = Tally::default();
        for (word, &input) in input[..words].iter().enumerate() {
            let reaction = match self.last_reaction {
                Some(known) if Self::IS_ONE_WORD => known,
                _ => self.react(before, word),
            };
            let mut go = input;
            if self.arbiter {
                let grant = arbiter::grant(input, before[bits * words + word], &reaction);
                after[bits * words + word] = grant;
                after[(bits + 2) * words + word] = grant;
                grants.add(grant);
                go = !grant;
            }
            for bit in 0..bits {
                let at = bit * words + word;
                after[at] = before[at] ^ ticks[word] & reaction.flips(bit, go);
            }
        }
        grants
    }

    /// Fills in a frame's output, notes who could move next, and says whether the state is legal.
    #[inline(always)]
    fn observe(&mut self, frame: &mut [u64], input: &[u64]) -> bool {
        let (words, bits) = (self.words(), self.rules.bits());
        let mut tokens = Tally::default();
        for (word, &input) in input[..words].iter().enumerate() {
            let reaction = self.react(frame, word);
            if Self::IS_ONE_WORD {
                self.last_reaction = Some(reaction);
            }
            let cells = self.cells.as_ref()[word];
            let behind = reaction.tick_flips[..bits].iter().fold(0, |any, flips| any | flips);
            self.enabled.as_mut()[word] = reaction.enabled & cells;
            self.behind.as_mut()[word] = behind & cells;
            tokens.add(reaction.token & cells);
            tokens.add(reaction.in_flight[0] & cells);
            tokens.add(reaction.in_flight[1] & cells);
            let at = bits * words + word;
            if self.arbiter {
                frame[at + words] = arbiter::grant(input, frame[at], &reaction);
            } else {
                frame[at] = reaction.token & cells;
            }
        }
        tokens.is_one()
    }

    #[inline(always)]
    fn react(&self, state: &[u64], word: usize) -> Reaction<u64> {
        self.rules.react(&View::of_word(state, self.n, self.words(), self.rules.bits(), word))
    }
}

impl View<u64> {
    /// What the 64 cells in `word` see, in a state of `bits` planes of `words` words. Lanes past
    /// the last cell hold rubbish.
    #[inline(always)]
    pub fn of_word(state: &[u64], n: usize, words: usize, bits: usize, word: usize) -> Self {
        let (is_first, is_last) = (word == 0, word == words - 1);
        let last_lane = (n - 1) % 64;
        let mut view = View {
            left: [0; MAX_BITS],
            own: [0; MAX_BITS],
            right: [0; MAX_BITS],
            first: u64::from(is_first),
            last: u64::from(is_last) << last_lane,
        };
        for bit in 0..bits {
            let plane = &state[bit * words..][..words];
            let from_left =
                if is_first { plane[words - 1] >> last_lane } else { plane[word - 1] >> 63 };
            let from_right =
                if is_last { (plane[0] & 1) << last_lane } else { plane[word + 1] << 63 };
            view.left[bit] = plane[word] << 1 | from_left;
            view.own[bit] = plane[word];
            view.right[bit] = plane[word] >> 1 | from_right;
        }
        view
    }
}
