//! Many steps of a small ring in one call of its compiled step, which then keeps it in registers.

use rand_xoshiro::Xoshiro256PlusPlus;

use super::choose::{self, Options};
use super::{CompiledStep, Record, StepProgram};
use crate::ring::{CellSet, Scenario, Scheduler};

/// Whether a scenario's random steps can be taken in bursts: all that a step takes is one word of
/// `go`, which can be drawn before the state is known.
pub(super) fn suits(scenario: &Scenario) -> bool {
    scenario.ring.input_words() == 1
        && scenario.driver().scheduler().is_some_and(Scheduler::picks_several)
}

/// Fills `inputs` and `frames` from the state in `memory`, until no cell is enabled. Returns the
/// number of steps taken.
pub(super) fn take(
    compiled: &dyn CompiledStep,
    scenario: &Scenario,
    memory: &mut [u64],
    (record, random): (&mut Record, &mut Xoshiro256PlusPlus),
    (inputs, frames): (&mut [u64], &mut [u64]),
) -> usize {
    let (ring, mut done) = (&scenario.ring, 0);
    let (frame_words, legality) = (ring.frame_words(), ring.legality());
    let (counts, by_few) = (legality.widths().len(), legality.by_none_one_or_several());
    let all = CellSet::full(ring.n());
    let options = Options { cells: &[all.words()[0]], enabled: &[0], behind: &[0] };
    let draw = |random: &mut Xoshiro256PlusPlus, words: &mut [u64]| {
        words
            .chunks_exact_mut(1)
            .for_each(|go| choose::go(scenario.scheduler, &options, random, go));
    };
    let [length, drawn, logged, counted, _] = ring.step_program().burst();
    while done < inputs.len() {
        let (asked, mut ahead) = ((inputs.len() - done).min(StepProgram::BURST), random.clone());
        draw(&mut ahead, &mut memory[drawn..][..asked]);
        memory[length] = asked as u64;
        compiled.step(memory);
        let taken = std::mem::take(&mut memory[length]) as usize;

        inputs[done..][..taken].copy_from_slice(&memory[drawn..][..taken]);
        frames[done * frame_words..][..taken * frame_words]
            .copy_from_slice(&memory[logged..][..taken * frame_words]);
        match by_few {
            Some(verdicts) => memory[counted..][..taken].iter().for_each(|&cells| {
                let several = cells & cells.wrapping_sub(1) != 0;
                record.step(verdicts[usize::from(cells != 0) + usize::from(several)]);
            }),
            None => (0..taken).for_each(|step| {
                let total =
                    |index: usize| memory[counted + step * counts + index].count_ones() as usize;
                record.step(legality.holds_with(total));
            }),
        }
        done += taken;
        if taken < asked {
            // The draws that were not used must be left to the steps that follow.
            draw(random, &mut memory[drawn..][..taken]);
            break;
        }
        *random = ahead;
    }
    done
}
