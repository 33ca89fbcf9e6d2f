//! Lines that damage, drop and invent bytes, or carry something else altogether.

use std::convert::Infallible;
use std::io;
use std::time::Duration;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_fpga::monitor::{Line, Monitor, MonitorError, RingBoard};
use ringsmith_fpga::virtual_board::VirtualBoard;
use ringsmith_sim::ring::RingModel;
use ringsmith_testbench::cosim::{LockstepError, Report, lockstep};

use crate::{powered_on, rough_run, three_bit};

/// A board behind a line on which `mangle` may do anything to the bytes, in both directions.
struct Unreliable<F> {
    board: VirtualBoard,
    mangle: F,
}

impl<F: FnMut(&[u8]) -> io::Result<Vec<u8>>> Line for Unreliable<F> {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.board.send(&(self.mangle)(bytes)?)
    }

    fn receive(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.board.receive(&mut buffer[..64])?;
            let mangled = (self.mangle)(&buffer[..count])?;
            buffer[..mangled.len()].copy_from_slice(&mangled);
            if count == 0 || !mangled.is_empty() {
                return Ok(mangled.len());
            }
        }
    }

    fn patience(&self) -> Option<Duration> {
        Some(Duration::MAX)
    }

    fn name(&self) -> String {
        "the line".into()
    }
}

/// The verdict and the number of retries.
fn run(
    mangle: impl FnMut(&[u8]) -> io::Result<Vec<u8>> + 'static,
) -> Result<(Report, u64), MonitorError> {
    let ring = three_bit();
    let monitor = Monitor::connect(Unreliable { board: powered_on(&ring), mangle })?;
    let mut board = RingBoard::new(monitor, &ring)?;
    match lockstep(&rough_run(&ring, 2000), &mut board, |_| Ok::<_, Infallible>(())) {
        Ok(report) => Ok((report, board.traffic().retries)),
        Err(LockstepError::Device(error)) => Err(error),
        Err(other) => panic!("{other}"),
    }
}

/// Damages, drops or doubles one byte in `odds`, once `grace` bytes have passed.
fn noise(seed: u64, odds: u32, mut grace: usize) -> impl FnMut(&[u8]) -> io::Result<Vec<u8>> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    move |bytes| {
        grace = grace.saturating_sub(bytes.len());
        let mangle = |&byte: &u8| match random.random_range(0..3 * odds) {
            0 if grace == 0 => vec![byte ^ 1 << random.random_range(0..8)],
            1 if grace == 0 => vec![],
            2 if grace == 0 => vec![byte, random.random()],
            _ => vec![byte],
        };
        Ok(bytes.iter().flat_map(mangle).collect())
    }
}

#[test]
fn noise_costs_retries_and_no_step() {
    for (seed, odds) in (0..).zip([200, 300, 500, 1000, 2000, 3000]) {
        let (report, retries) = run(noise(seed, odds, 0)).unwrap();
        assert!(report.passed() && report.summary.steps == 2000, "{report}");
        assert!(retries > 0);
    }
}

#[test]
fn a_line_too_noisy_to_use_gives_no_verdict() {
    for seed in 0..8 {
        let error = run(noise(seed, 4, 2000)).unwrap_err();
        let expected = matches!(
            error,
            MonitorError::Noisy(_) | MonitorError::Garbled(_) | MonitorError::Silent(_)
        );
        assert!(expected, "{error}");
    }
}

#[test]
fn a_line_that_fails_midway_says_how() {
    let after = |mut grace: usize, then: fn(&[u8]) -> io::Result<Vec<u8>>| {
        move |bytes: &[u8]| {
            grace = grace.saturating_sub(bytes.len());
            if grace > 0 { Ok(bytes.to_vec()) } else { then(bytes) }
        }
    };
    let unplugged = run(after(3000, |_| Err(io::ErrorKind::BrokenPipe.into())));
    assert!(matches!(unplugged, Err(MonitorError::Lost { .. })));
    assert!(matches!(run(after(3000, |_| Ok(vec![]))), Err(MonitorError::Silent(_))));
    let babbling = run(after(3000, |_| Ok(b"$GPGGA,\x5a".repeat(100))));
    assert!(matches!(babbling, Err(MonitorError::Garbled(_))));
}

#[test]
fn a_board_with_another_design_is_named() {
    let monitor = Monitor::connect(powered_on(&three_bit())).unwrap();
    let error = RingBoard::new(monitor, &RingModel::new("three-bit", 9, None).unwrap()).err();
    let expected = "the board holds the three-bit ring of 8, not the three-bit ring of 9";
    assert_eq!(error.unwrap().to_string(), expected);
}
