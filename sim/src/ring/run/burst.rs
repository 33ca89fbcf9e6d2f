//! Many steps of a small ring in one call of its compiled step, which then keeps it in registers.

use rand_xoshiro::Xoshiro256PlusPlus;

use super::choose::{self, Candidates};
use super::judge::Judge;
use super::{Batch, BurstLayout, CompiledStep, StepProgram, Tally};
use crate::ring::{CellSet, Scenario, Scheduler};

/// Whether a scenario's random steps can be taken in bursts: all that a step takes is one word of
/// `go`, which can be drawn before the state is known.
pub(super) fn suits(scenario: &Scenario) -> bool {
    scenario.ring.input_words() == 1
        && scenario.driver().scheduler().is_some_and(Scheduler::picks_several)
}

/// Fills `batch` from the state in `memory`, until no cell is enabled. Returns the
/// number of steps taken.
pub(super) fn take(
    compiled: &dyn CompiledStep,
    scenario: &Scenario,
    memory: &mut [u64],
    tally: &mut Tally,
    random: &mut Xoshiro256PlusPlus,
    Batch { inputs, frames, .. }: &mut Batch,
) -> usize {
    let (ring, mut done) = (&scenario.ring, 0);
    let (program, frame_words, judge) =
        (ring.step_program(), ring.frame_words(), Judge::new(ring.legality()));
    let BurstLayout { length, drawn, logged, counted, .. } = program.burst();
    let (counts, all) = (program.counted().len(), CellSet::full(ring.n()).words()[0]);
    while done < inputs.len() {
        let asked = (inputs.len() - done).min(StepProgram::BURST);
        let ahead = draw(scenario.scheduler, all, random, &mut memory[drawn..][..asked]);
        memory[length] = asked as u64;
        compiled.step(memory);
        let taken = std::mem::take(&mut memory[length]) as usize;

        inputs[done..][..taken].copy_from_slice(&memory[drawn..][..taken]);
        frames[done * frame_words..][..taken * frame_words]
            .copy_from_slice(&memory[logged..][..taken * frame_words]);
        if judge.passes_all(&memory[counted..][..taken * counts]) {
            tally.steps += taken as u64;
        } else {
            (0..taken)
                .for_each(|step| tally.step(judge.is_legal(&memory[counted + step * counts..], 1)));
        }
        done += taken;
        if taken < asked {
            // The draws that were not used must be left to the steps that follow.
            *random = draw(scenario.scheduler, all, random, &mut memory[drawn..][..taken]);
            break;
        }
        *random = ahead;
    }
    done
}

/// Draws a word of `go` for each step, and returns the generator as that leaves it.
fn draw(
    scheduler: Scheduler,
    cells: u64,
    random: &Xoshiro256PlusPlus,
    steps: &mut [u64],
) -> Xoshiro256PlusPlus {
    let mut random = random.clone();
    let candidates = Candidates { cells: &[cells], enabled: &[0], behind: &[0] };
    for go in steps {
        choose::go(scheduler, &candidates, &mut random, std::slice::from_mut(go));
    }
    random
}
