//! What Coq has proved about some rules, for every N.
//!
//! The proofs are in `testbench/theorems`. The tests have Coq check them, and check this table
//! against their statements. A theorem speaks of the model, so it holds for Verilog only once
//! `equiv` has shown that to be the same.

use std::fmt;

use super::{Driver, RingModel, Scheduler};

/// An upper bound, `(a N^2 + b N + c) / divisor`.
#[derive(Clone, Copy, Debug)]
pub struct Polynomial {
    /// a, b and c.
    pub coefficients: [i64; 3],
    /// The quotient is rounded down.
    pub divisor: i64,
}

impl Polynomial {
    const fn over(divisor: i64, coefficients: [i64; 3]) -> Self {
        Self { coefficients, divisor }
    }

    const fn of(coefficients: [i64; 3]) -> Self {
        Self::over(1, coefficients)
    }

    /// Its value for a ring of `n`.
    pub fn at(self, n: usize) -> u64 {
        let sum = self.coefficients.iter().fold(0, |sum, coefficient| sum * n as i64 + coefficient);
        (sum / self.divisor) as u64
    }
}

impl fmt::Display for Polynomial {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut sum = String::new();
        for (coefficient, power) in self.coefficients.into_iter().zip(["N^2", "N", ""]) {
            if coefficient == 0 {
                continue;
            } else if !sum.is_empty() {
                sum += if coefficient < 0 { " - " } else { " + " };
            }
            if coefficient.abs() > 1 || power.is_empty() {
                sum += &coefficient.abs().to_string();
            }
            sum += power;
        }
        if self.divisor == 1 {
            out.write_str(&sum)
        } else {
            write!(out, "({sum}) / {}", self.divisor)
        }
    }
}

/// How long something can take.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// In clocks, with `go` tied high.
    pub go_high: Polynomial,
    /// In steps, under any scheduler.
    pub any_go: Polynomial,
    /// In an arbiter's grant-free clocks.
    pub arbiter: Polynomial,
}

impl Bounds {
    /// The one for this ring or arbiter.
    pub fn of(self, ring: &RingModel, scheduler: Scheduler) -> Polynomial {
        match ring.driver(scheduler) {
            Driver::Clients => self.arbiter,
            driver if driver.ties_go_high() => self.go_high,
            Driver::Scheduler(_) => self.any_go,
        }
    }
}

/// The theorem about one set of rules, and their arbiter.
#[derive(Debug)]
pub struct Theorem {
    /// Its name in `Theorems.v`.
    pub name: &'static str,
    /// The digest of the rules.
    pub digest: &'static str,
    /// From any state to a legal one.
    pub recovery: Bounds,
    /// In a legal state, for the token or the grant.
    pub wait: Bounds,
    /// The grants that can begin for others while a request waits.
    pub overtaking: Polynomial,
    /// Whether no single upset after power-on gives the arbiter two grants.
    pub survives_an_upset: bool,
}

/// Every theorem.
pub const THEOREMS: [Theorem; 2] = [
    Theorem {
        name: "three_bit_theorem",
        digest: "5646b78e460253768b51d34e174e6365a27250167c038e21ef095c8d725015ae",
        recovery: Bounds {
            go_high: Polynomial::of([0, 3, -2]),
            any_go: Polynomial::over(2, [7, -3, 2]),
            arbiter: Polynomial::over(2, [7, -3, 2]),
        },
        wait: Bounds {
            go_high: Polynomial::of([1, 1, -2]),
            any_go: Polynomial::over(2, [5, -7, 2]),
            arbiter: Polynomial::of([1, 1, -2]),
        },
        overtaking: Polynomial::over(2, [0, 5, -3]),
        survives_an_upset: true,
    },
    Theorem {
        name: "dijkstra_4_theorem",
        digest: "be0a0dcfc0c20ce66c389276feaf7fa36d2d91aca549f164abc35dec1a434872",
        recovery: Bounds {
            go_high: Polynomial::of([0, 1, -2]),
            any_go: Polynomial::of([2, 0, 0]),
            arbiter: Polynomial::of([2, 0, 0]),
        },
        wait: Bounds {
            go_high: Polynomial::of([0, 2, -3]),
            any_go: Polynomial::of([0, 2, -3]),
            arbiter: Polynomial::of([0, 2, -3]),
        },
        overtaking: Polynomial::of([0, 2, -3]),
        survives_an_upset: false,
    },
];

impl Theorem {
    /// The theorem about this ring's rules, whatever they are called.
    pub fn about(ring: &RingModel) -> Option<&'static Self> {
        let digest = ring.algorithm().digest().to_string();
        THEOREMS.iter().find(|theorem| theorem.digest == digest)
    }
}
