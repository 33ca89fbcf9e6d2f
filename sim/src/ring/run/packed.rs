//! The inner loop of a run: choose the inputs, take the step, and note whether it is legal.

use super::choose::{self, Options};
use super::program::Interpreter;
use super::{Batch, Run, burst};
use crate::bits::flip;
use crate::ring::{CellSet, Driver, arbiter, majority};

/// Computes the steps of a batch whose buffers have their sizes.
pub(super) fn fill(run: &mut Run, batch: &mut Batch) {
    // With planes of a constant size, the loops over words vanish.
    if run.ring().plane_words() == 1 { fill_by::<1>(run, batch) } else { fill_by::<8>(run, batch) }
}

fn fill_by<const WORDS: usize>(run: &mut Run, batch: &mut Batch) {
    let scenario = run.scenario.clone();
    let (ring, scheduler) = (&scenario.ring, scenario.scheduler);
    let (program, legality, coins) =
        (ring.step_program(), ring.legality(), &ring.algorithm().coins);
    let words = if WORDS == 1 { 1 } else { ring.plane_words() };
    let (frame_words, input_words) = (ring.frame_words(), ring.input_words());
    let (has_clients, own_clocks) = (scenario.driver() == Driver::Clients, ring.has_own_clocks());
    let (granted, grants) =
        (ring.voters(arbiter::granted_plane(ring)), ring.frame_layout().early_outputs.start);
    let all_cells = CellSet::full(ring.n());
    let cells = &all_cells.words()[..words];
    let [mut advance, mut observe] = [&program.advance, &program.observe]
        .map(|sweep| Interpreter::<WORDS>::new(sweep, ring.n()));

    let mut memory =
        vec![
            0;
            if run.compiled.is_some() { program.memory_words() } else { program.planes * words }
        ];
    memory[..run.state.words.len()].copy_from_slice(&run.state.words);
    flip(&mut memory[program.ends[0] * words..], 0);
    flip(&mut memory[program.ends[1] * words..], ring.n() - 1);
    observe.run(&mut memory);
    batch.start.copy_from_slice(&memory[..frame_words]);
    let is_legal = |memory: &[u64]| {
        legality
            .holds_with(|index| count(&memory[(program.enabled + 2 + index) * words..][..words]))
    };

    let (mut record, mut random) = (run.record, run.random.clone());
    let mut given = scenario.schedule.iter().skip(record.steps as usize);
    // A ring that has fallen silent idles on for as long as its scenario has something in store.
    let may_rest = !ring.algorithm().goal.keeps_moving();
    let awaits_a_fault = run.faults_done < scenario.faults.len();
    let mut legal = is_legal(&memory);
    if !legal {
        record.legal_from = record.steps + 1;
    } else if record.legal_from > record.steps {
        // A fault has just made the state legal.
        record.legal_from = record.steps;
    }
    let mut done = 0;
    if let Some(compiled) =
        run.compiled.as_deref().filter(|_| given.len() == 0 && burst::suits(&scenario))
    {
        let buffers = (&mut batch.inputs[..], &mut batch.frames[..]);
        done = burst::take(compiled, &scenario, &mut memory, (&mut record, &mut random), buffers);
        legal = is_legal(&memory);
    }
    let inputs = batch.inputs.chunks_exact_mut(input_words);
    for (input, after) in inputs.zip(batch.frames.chunks_exact_mut(frame_words)).skip(done) {
        let (enabled, behind) = memory[program.enabled * words..][..2 * words].split_at(words);
        let is_idle = enabled.iter().chain(behind).fold(0, |any, word| any | word) == 0;
        if is_idle && !(legal && may_rest && (awaits_a_fault || given.len() > 0)) {
            record.stuck = true;
            break;
        }
        let options = Options { cells, enabled, behind };
        let (go, rest) = input.split_at_mut(words);
        let (falls, ticks) = rest.split_at_mut(coins.len() * words);
        let stimulus = given.next();
        if let Some(stimulus) = stimulus {
            go.copy_from_slice(stimulus.input.words());
            if own_clocks {
                ticks.copy_from_slice(stimulus.ticks.as_ref().map_or(cells, |set| set.words()));
            }
        } else if has_clients {
            let granted = |word| majority(granted.map(|plane| memory[plane * words + word]));
            choose::requests(cells, granted, &mut random, &mut run.requests);
            go.copy_from_slice(&run.requests);
        } else if own_clocks {
            choose::go_and_ticks(scheduler, &options, &mut random, go, ticks);
        } else {
            choose::go(scheduler, &options, &mut random, go);
        }
        for (index, coin) in coins.iter().enumerate() {
            let fall = &mut falls[index * words..][..words];
            match stimulus.and_then(|stimulus| stimulus.coins.get(index)) {
                Some(given) => fall.copy_from_slice(given.words()),
                None => choose::toss(coin, cells, &mut random, fall),
            }
        }

        memory[program.input.start * words..][..input_words].copy_from_slice(input);
        if let Some(compiled) = &run.compiled {
            compiled.step(&mut memory);
        } else {
            advance.run(&mut memory);
            observe.run(&mut memory);
        }
        after.copy_from_slice(&memory[..frame_words]);

        if has_clients {
            record.double_grants += u64::from(count(&after[grants..][..words]) > 1);
        }
        legal = is_legal(&memory);
        record.step(legal);
    }
    (run.record, run.random) = (record, random);
}

#[inline(always)]
fn count(plane: &[u64]) -> usize {
    plane.iter().map(|word| word.count_ones() as usize).sum()
}
