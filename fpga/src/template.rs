//! Fills in the `@KEY@` marks of the Verilog, scripts and pages that go with a ring.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use ringsmith_sim::ring::RingModel;
use ringsmith_testbench::hardware::Hardware;

static MARK: LazyLock<Regex> = LazyLock::new(|| Regex::new("@([A-Z]+)@").expect("a valid pattern"));

/// Connects the ring's ports, one after the other, to the bits of the vectors `inputs` and `result`,
/// and any reset and `upset` to `reset` and `differs`.
fn connections(ring: &RingModel) -> String {
    let n = ring.n();
    let ins = ring.inputs().iter().enumerate().map(|(at, port)| (port.name, "inputs", at..at + 1));
    let outs = ring.output_planes().map(|(port, planes)| (port.name, "result", planes));
    let ports = ins.chain(outs);
    ports
        .map(|(port, bus, planes)| {
            format!(".{port}({bus}[{}:{}])", n * planes.end - 1, n * planes.start)
        })
        .chain(ring.has_reset().then(|| ".reset(reset)".into()))
        .chain(ring.is_protected().then(|| ".upset(differs)".into()))
        .join(", ")
}

/// Fills in the facts about `hardware`, and the values in `extra`.
pub(crate) fn fill(template: &str, hardware: &Hardware, extra: &[(&str, String)]) -> String {
    let ring = hardware.ring();
    let clocks = ring.clocks();
    let bits = hardware.ring().state_bits().count();
    let facts = [
        ("NAME", hardware.verilog().top().to_owned()),
        ("RING", ring.to_string()),
        ("N", ring.n().to_string()),
        ("CLOCKS", clocks.to_string()),
        ("BITS", bits.to_string()),
        ("LASTCELL", (ring.n() - 1).to_string()),
        ("LASTCLOCK", (clocks - 1).to_string()),
        ("LASTBIT", (bits - 1).to_string()),
        ("INPUT", ring.input_name().to_owned()),
        ("OUTPUT", ring.output_name().to_owned()),
        ("INPUTS", (ring.n() * ring.inputs().len()).to_string()),
        ("OUTPUTS", (ring.n() * ring.output_bits()).max(1).to_string()),
        ("PORTLIST", connections(ring)),
        ("DIFFERS", if ring.is_protected() { "differs" } else { "1'b0" }.into()),
        ("VERSION", env!("CARGO_PKG_VERSION").to_owned()),
    ];
    let values: BTreeMap<_, _> =
        facts.iter().chain(extra).map(|(key, text)| (*key, text)).collect();
    MARK.replace_all(template, |mark: &Captures| values[&mark[1]].clone()).into_owned()
}
