//! Random draws of what a [`Scheduler`] allows, of requests and of coins, on packed planes.
//!
//! `go` is random on cells that cannot move, or hardware that ignored its guard would pass.
//! Saved scenarios depend on the order of the draws here: changing it needs a new format version.

use itertools::Itertools;
use rand::RngCore;

use ringsmith_rules::Coin;

use crate::ring::Scheduler;

/// What the cells could do in the next step.
pub(super) struct Candidates<'a> {
    /// The cells that exist.
    pub cells: &'a [u64],
    pub enabled: &'a [u64],
    /// The cells that a tick would change even with `go` low.
    pub behind: &'a [u64],
}

/// Picks `go` for a ring with one clock, so that at least one cell moves.
#[inline(always)]
pub(super) fn go(
    scheduler: Scheduler,
    candidates: &Candidates,
    random: &mut impl RngCore,
    go: &mut [u64],
) {
    let Candidates { cells, enabled, .. } = *candidates;
    let words = 0..cells.len();
    match scheduler {
        Scheduler::Synchronous => go.copy_from_slice(cells),
        Scheduler::Central => {
            for word in words {
                go[word] = random.next_u64() & cells[word] & !enabled[word];
            }
            let (word, cell) = one_of(cells.len(), |word| enabled[word], random);
            go[word] |= cell;
        }
        Scheduler::Distributed => {
            let mut moving = 0;
            for word in words.clone() {
                go[word] = random.next_u64() & cells[word];
                moving |= go[word] & enabled[word];
            }
            // Drawing again would cost a mispredicted branch in every other step of a legal ring.
            let nobody = u64::from(moving == 0).wrapping_neg();
            for word in words {
                go[word] |= enabled[word] & nobody;
            }
        }
    }
}

/// Picks `go` and the clocks that tick for a ring with many, so that something changes.
#[inline(always)]
pub(super) fn go_and_ticks(
    scheduler: Scheduler,
    candidates: &Candidates,
    random: &mut impl RngCore,
    go: &mut [u64],
    ticks: &mut [u64],
) {
    let Candidates { cells, enabled, behind } = *candidates;
    if scheduler == Scheduler::Synchronous {
        go.copy_from_slice(cells);
        ticks.copy_from_slice(cells);
        return;
    }
    let mut changing = 0;
    for word in 0..cells.len() {
        go[word] = random.next_u64() & cells[word];
        ticks[word] = match scheduler {
            Scheduler::Central => 0,
            Scheduler::Synchronous | Scheduler::Distributed => random.next_u64() & cells[word],
        };
        changing |= ticks[word] & (behind[word] | go[word] & enabled[word]);
    }
    if changing == 0 {
        let (word, cell) = one_of(cells.len(), |word| enabled[word] | behind[word], random);
        ticks[word] |= cell;
        go[word] |= cell & !behind[word];
    }
}

/// Moves an arbiter's clients on. Most wait for their grant and then keep it for a few clocks.
#[inline(always)]
pub(super) fn requests(
    cells: &[u64],
    granted: impl Fn(usize) -> u64,
    random: &mut impl RngCore,
    held: &mut [u64],
) {
    for word in 0..cells.len() {
        let [half, a, b, c] = [(); 4].map(|()| random.next_u64());
        let (quarter, eighth) = (a & b, a & b & c);
        let dropped = half & (granted(word) | eighth);
        held[word] = (held[word] & !dropped | !held[word] & quarter) & cells[word];
    }
}

/// Tosses a coin in each cell. A random fraction is compared with its probability digit by digit
/// until every cell is decided, so nothing is rounded.
#[inline(always)]
pub(super) fn toss(coin: &Coin, cells: &[u64], random: &mut impl RngCore, fallen: &mut [u64]) {
    for (fallen, &cells) in fallen.iter_mut().zip(cells) {
        let (mut undecided, mut rest) = (cells, coin.times);
        *fallen = 0;
        while undecided != 0 && rest != 0 {
            let digits = random.next_u64();
            rest *= 2;
            if rest >= coin.out_of {
                rest -= coin.out_of;
                *fallen |= undecided & !digits;
                undecided &= digits;
            } else {
                undecided &= !digits;
            }
        }
    }
}

/// One member of a non-empty set, each as likely as any other, as its word and its mask there.
#[inline(always)]
fn one_of(words: usize, set: impl Fn(usize) -> u64, random: &mut impl RngCore) -> (usize, u64) {
    let draw = random.next_u64();
    // A legal ring often leaves no choice, and counting is slow.
    if let Ok(word) = (0..words).filter(|&word| set(word) != 0).exactly_one()
        && set(word) & (set(word) - 1) == 0
    {
        return (word, set(word));
    }
    let members: u64 = (0..words).map(|word| u64::from(set(word).count_ones())).sum();
    let mut skip = ((u128::from(draw) * u128::from(members)) >> 64) as u32;
    let mut word = 0;
    while word + 1 < words && skip >= set(word).count_ones() {
        skip -= set(word).count_ones();
        word += 1;
    }
    let rest = (0..skip).fold(set(word), |rest, _| rest & (rest - 1));
    (word, rest & rest.wrapping_neg())
}
