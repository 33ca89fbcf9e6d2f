//! The inner loop of a run: choose the inputs, take the step, and note whether it is legal.

use rand_xoshiro::Xoshiro256PlusPlus;

use super::choose::{self, Candidates};
use super::evaluator::Evaluator;
use super::judge::{Judge, count_to_two};
use super::{Batch, Run, StepProgram, burst};
use crate::bits::flip;
use crate::ring::{COPIES, CellSet, Driver, Scenario, Stimulus, arbiter, majority};

/// Computes the steps of a batch whose buffers have their sizes.
pub(super) fn fill(run: &mut Run, batch: &mut Batch) {
    // With planes of a constant size, the loops over words vanish.
    if run.ring().plane_words() == 1 { fill_by::<1>(run, batch) } else { fill_by::<8>(run, batch) }
}

fn fill_by<const WORDS: usize>(run: &mut Run, batch: &mut Batch) {
    let scenario = run.scenario.clone();
    let (ring, program) = (&scenario.ring, scenario.ring.step_program());
    let words = if WORDS == 1 { 1 } else { ring.plane_words() };
    let (frame_words, input_words) = (ring.frame_words(), ring.input_words());
    let [mut advance, mut observe] =
        [&program.advance, &program.observe].map(|pass| Evaluator::<WORDS>::new(pass, ring.n()));

    let mut store = Vec::new();
    let memory = memory_of(run, program, &mut store);
    observe.run(memory);
    batch.start.copy_from_slice(&memory[..frame_words]);
    let (judge, counted) = (Judge::new(ring.legality()), program.counted().start * words);
    let mut tally = run.tally;
    tally.enter(judge.is_legal(&memory[counted..], words));

    let mut random = run.random.clone();
    let mut given = scenario.schedule.iter().skip(tally.steps as usize);
    let may_burst = given.len() == 0 && burst::suits(&scenario);
    let done = match run.compiled.as_deref().filter(|_| may_burst) {
        Some(compiled) => burst::take(compiled, &scenario, memory, &mut tally, &mut random, batch),
        None => 0,
    };

    let all = CellSet::full(ring.n());
    let chooser = Chooser::new(&scenario);
    // A ring that has fallen silent idles on for as long as its scenario has something in store.
    let may_rest = !ring.algorithm().goal.keeps_moving();
    let awaits_a_fault = run.faults_done < scenario.faults.len();
    let grants = (scenario.driver() == Driver::Clients).then(|| ring.frame_layout().early_outputs);
    let mut legal = judge.is_legal(&memory[counted..], words);
    let inputs = batch.inputs.chunks_exact_mut(input_words);
    for (input, frame) in inputs.zip(batch.frames.chunks_exact_mut(frame_words)).skip(done) {
        let (enabled, behind) = memory[program.enabled * words..][..2 * words].split_at(words);
        let is_idle = enabled.iter().chain(behind).fold(0, |any, word| any | word) == 0;
        if is_idle && !(legal && may_rest && (awaits_a_fault || given.len() > 0)) {
            tally.stuck = true;
            break;
        }
        let candidates = Candidates { cells: &all.words()[..words], enabled, behind };
        chooser.choose(given.next(), &candidates, memory, &mut run.requests, &mut random, input);

        copy::<WORDS>(&mut memory[program.input.start * words..][..input_words], input);
        if let Some(compiled) = &run.compiled {
            compiled.step(memory);
        } else {
            advance.run(memory);
            observe.run(memory);
        }
        copy::<WORDS>(frame, &memory[..frame_words]);
        if let Some(grants) = &grants {
            tally.double_grants += u64::from(count_to_two(&memory[grants.start..][..words]) > 1);
        }
        legal = judge.is_legal(&memory[counted..], words);
        tally.step(legal);
    }
    (run.tally, run.random) = (tally, random);
}

/// The program's memory, with the run's state and the marks on the ring's ends.
fn memory_of<'a>(run: &Run, program: &StepProgram, store: &'a mut Vec<u64>) -> &'a mut [u64] {
    // Vector instructions are slower across the end of a line of the cache.
    const LINE_BYTES: usize = 64;
    let words = run.ring().plane_words();
    let size = if run.compiled.is_some() { program.memory_words() } else { program.planes * words };
    store.resize(size + LINE_BYTES / 8, 0);
    let start = store.as_ptr().addr().wrapping_neg() % LINE_BYTES / 8;
    let memory = &mut store[start..][..size];
    memory[..run.state.words.len()].copy_from_slice(&run.state.words);
    flip(&mut memory[program.ends[0] * words..], 0);
    flip(&mut memory[program.ends[1] * words..], program.n - 1);
    memory
}

/// For a few words, a call of `memcpy` takes longer than the rest of the step.
#[inline(always)]
fn copy<const WORDS: usize>(to: &mut [u64], from: &[u64]) {
    const FEW: usize = 8;
    if WORDS > 1 || to.len() > FEW {
        return to.copy_from_slice(from);
    }
    for word in 0..FEW {
        if let (Some(to), Some(from)) = (to.get_mut(word), from.get(word)) {
            *to = *from;
        }
    }
}

/// Makes each step's input.
struct Chooser<'a> {
    driver: Driver,
    has_own_clocks: bool,
    coins: &'a [ringsmith_rules::Coin],
    /// The planes whose vote tells an arbiter's clients that they hold the grant.
    granted: [usize; COPIES],
}

impl<'a> Chooser<'a> {
    fn new(scenario: &'a Scenario) -> Self {
        let ring = &scenario.ring;
        Self {
            driver: scenario.driver(),
            has_own_clocks: ring.has_own_clocks(),
            coins: &ring.algorithm().coins,
            granted: ring.voters(arbiter::granted_plane(ring)),
        }
    }

    /// Fills `input` with what is `given`, and draws the rest.
    #[inline(always)]
    fn choose(
        &self,
        given: Option<&Stimulus>,
        candidates: &Candidates,
        memory: &[u64],
        requests: &mut [u64],
        random: &mut Xoshiro256PlusPlus,
        input: &mut [u64],
    ) {
        let (cells, words) = (candidates.cells, candidates.cells.len());
        let (go, rest) = input.split_at_mut(words);
        let (falls, ticks) = rest.split_at_mut(self.coins.len() * words);
        match (given, self.driver) {
            (Some(given), _) => {
                go.copy_from_slice(given.input.words());
                if self.has_own_clocks {
                    ticks.copy_from_slice(given.ticks.as_ref().map_or(cells, CellSet::words));
                }
            }
            (None, Driver::Clients) => {
                let granted =
                    |word| majority(self.granted.map(|plane| memory[plane * words + word]));
                choose::requests(cells, granted, random, requests);
                go.copy_from_slice(&requests[..words]);
            }
            (None, Driver::Scheduler(scheduler)) if self.has_own_clocks => {
                choose::go_and_ticks(scheduler, candidates, random, go, ticks);
            }
            (None, Driver::Scheduler(scheduler)) => choose::go(scheduler, candidates, random, go),
        }
        for (index, coin) in self.coins.iter().enumerate() {
            let fall = &mut falls[index * words..][..words];
            match given.and_then(|given| given.coins.get(index)) {
                Some(given) => fall.copy_from_slice(given.words()),
                None => choose::toss(coin, cells, random, fall),
            }
        }
    }
}
