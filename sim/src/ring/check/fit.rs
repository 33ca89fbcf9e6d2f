//! Whether a search can fit in memory, told before it starts.

use std::ops::RangeInclusive;

use super::cell_table::CellTables;
use super::search::Search;
use super::{CheckError, Measure, chance};
use crate::ring::{RingModel, Scheduler};

/// The most flip-flops in a ring that can be searched, whatever the memory.
pub const MAX_STATE_BITS: usize = 63;

/// Rings up to this size are searched without sizing the job first.
const SMALL_STATE_BITS: usize = 24;
/// The smaller searches that an estimate is based on. The largest takes under a second.
const TRIAL_BYTES: RangeInclusive<u64> = 256 << 10..=6 << 20;

/// Refuses a search that cannot fit, by searching smaller rings and following their growth.
pub fn ensure_fits(
    ring: &RingModel,
    scheduler: Scheduler,
    measure: Measure,
    memory: u64,
) -> Result<(), CheckError> {
    if !ring.algorithm().coins.is_empty() {
        return chance::ensure_fits(ring, measure, memory);
    }
    let ring = &ring.unprotected();
    ensure_supported(ring, memory)?;
    let (algorithm, bits) = (ring.algorithm(), ring.state_bits().count());
    if bits <= SMALL_STATE_BITS {
        return Ok(());
    }
    let params = algorithm.params.iter().map(|&(name, value)| (name.into(), value)).collect();
    let mut needs: Vec<(usize, f64)> = Vec::new();
    for smaller in
        (2..ring.n()).filter_map(|n| RingModel::from_rules(&algorithm.file, n, &params).ok())
    {
        if ensure_supported(&smaller, memory).is_err() {
            continue;
        }
        let mut trial = Search::new(&smaller, scheduler, measure, memory);
        trial.run()?;
        let (n, need) = (smaller.n(), trial.space.bytes() as f64);
        // Odd and even sizes grow differently, so the rate spans two where it can.
        let earlier = needs.get(needs.len().saturating_sub(2)).copied();
        needs.push((n, need));
        let Some((then, needed)) = earlier.filter(|_| trial.space.bytes() >= *TRIAL_BYTES.start())
        else {
            continue;
        };
        let rate = (need / needed).powf(1.0 / (n - then) as f64);
        let estimate = (need * rate.powi((ring.n() - n) as i32)) as u64;
        if estimate <= memory {
            break;
        }
        // The rate falls as rings grow, so a larger trial may yet show that the search fits.
        if need * rate > *TRIAL_BYTES.end() as f64 {
            let ring = ring.to_string();
            return Err(CheckError::WouldNotFit { ring, bits, estimate, limit: memory });
        }
    }
    Ok(())
}

pub(super) fn ensure_supported(ring: &RingModel, memory: u64) -> Result<(), CheckError> {
    const BYTES_FOR_A_NEIGHBOURHOOD: u64 = 128;
    let bits = ring.state_bits().count();
    if ring.is_arbiter() {
        return Err(CheckError::Arbiter);
    }
    let Some(size) = (bits <= MAX_STATE_BITS).then(|| CellTables::size(ring)).flatten() else {
        return Err(CheckError::TooLarge { ring: ring.to_string(), bits });
    };
    let fits = size as u64 * BYTES_FOR_A_NEIGHBOURHOOD <= memory;
    if fits { Ok(()) } else { Err(CheckError::OutOfMemory { limit: memory }) }
}
