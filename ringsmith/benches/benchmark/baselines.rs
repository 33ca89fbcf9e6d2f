//! What an engineer would write without Ringsmith. Each is built once, when it is first needed.

use crate::harness::{Bench, median_of_three};

/// A plain three-bit ring, whose top is `ring` with the parameter `N`.
pub const RING_V: &str = include_str!("../baselines/ring.v");
const HARNESS_CPP: &str = include_str!("../baselines/harness.cpp");
const THREE_BIT_PML: &str = include_str!("../baselines/three_bit.pml");

impl Bench {
    /// Seconds to build the C++ harness for a ring of `n`.
    pub fn harness_build_seconds(&self, n: usize) -> f64 {
        *self.harness_builds.borrow_mut().entry(n).or_insert_with(|| {
            self.write("ring.v", RING_V);
            self.write("harness.cpp", HARNESS_CPP);
            let arguments = format!(
                "--cc --exe --build -O3 --x-assign fast --x-initial fast --unroll-count 20000 \
                 -GN={n} -CFLAGS -DRING_N={n} -MAKEFLAGS 'OPT_FAST=-O3 OPT_GLOBAL=-O3' \
                 --Mdir harness{n} ring.v harness.cpp"
            );
            self.tool("verilator", &arguments).succeeded().seconds
        })
    }

    /// Clocks a second of the C++ harness, by its own timer: the median of three runs, made now.
    pub fn harness_clocks_per_second(&self, n: usize) -> f64 {
        self.harness_build_seconds(n);
        let rate = || {
            let run = self.tool(&format!("./harness{n}/Vring"), &(200_000_000 / n).to_string());
            run.succeeded().stdout.split(' ').nth(1).unwrap().parse::<f64>().unwrap()
        };
        median_of_three(rate, |&rate| rate)
    }

    /// Seconds for SPIN to verify the ring of 8, not counting its compilation.
    pub fn spin_seconds(&self) -> f64 {
        *self.spin.get_or_init(|| {
            self.write("three_bit.pml", THREE_BIT_PML);
            self.tool("spin", "-DN=8 -a three_bit.pml").succeeded();
            self.tool("cc", "-O2 -DNOREDUCE -DNOFAIR -DNOSTUTTER pan.c -o pan").succeeded();
            let search = self.tool("./pan", "-a -E -w24").succeeded();
            assert!(search.stdout.contains("errors: 0"), "{}", search.stdout);
            search.seconds
        })
    }
}
