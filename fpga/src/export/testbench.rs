//! The self-checking testbench, and the runs of the reference model that it replays.

use itertools::Itertools;
use ringsmith_sim::bits::number;
use ringsmith_sim::ring::{
    Batch, CellSet, RingError, RingModel, Run, Scenario, Scheduler, State, Stimulus,
};
use ringsmith_testbench::hardware::Hardware;

use super::taps::{taps, wrapped};
use crate::template::fill;

const STEPS_FROM_POWER_ON: u64 = 400;
const RANDOM_STARTS: u64 = 60;
const STEPS_FROM_RANDOM_START: u64 = 60;

const RESET: &str = "    // One edge in reset clears every flip-flop, even with unknown inputs.
    #1 STATE = {BITS{1'b1}};
    {reset, inputs} = {1'b1, {INPUTS{1'bx}}};
    #1 clk = {CLOCKS{1'b1}};
    #1 {clk, reset} = 0;
";

const UPSET_CHECK: &str = "      // The state is three copies, one after the other.
      if (differs !== (expected_state != {3{expected_state[BITS/3-1:0]}}))
        $fatal(1, \"FAIL: row %0d: upset is %b\", row, differs);
";

/// The testbench, and its file of vectors. `witnesses` are replayed after the usual runs.
pub(super) fn files(hardware: &Hardware, witnesses: &[Scenario]) -> Result<[String; 2], RingError> {
    let ring = hardware.ring();
    let witnesses = witnesses.iter().map(|witness| witness.clone().on(ring));
    let mut rows = Vec::new();
    for scenario in usual_runs(ring).chain(witnesses) {
        let mut state = scenario.start.clone();
        for (step, stimulus) in stimuli(scenario)?.iter().enumerate() {
            let clock = ring.step(&state, stimulus);
            let is_deposited = step == 0 && !rows.is_empty();
            rows.push(row(hardware, is_deposited, stimulus, &clock.output, &state));
            state = ring.state_after(&clock);
        }
    }
    Ok([testbench(hardware, rows.len()), rows.concat()])
}

fn usual_runs(ring: &RingModel) -> impl Iterator<Item = Scenario> {
    let from_power_on = Scenario::new(ring.clone(), STEPS_FROM_POWER_ON);
    let from_random_starts = (0..RANDOM_STARTS).zip(Scheduler::ALL.into_iter().cycle());
    let from_random_starts = from_random_starts.map(|(seed, scheduler)| Scenario {
        start: ring.random_state(seed),
        scheduler,
        seed,
        ..Scenario::new(ring.clone(), STEPS_FROM_RANDOM_START)
    });

    // Each flip-flop of one cell in turn, so that a protected ring shows every lone upset.
    let lone_upsets =
        ring.state_bits().filter(|bit| ring.is_protected() && bit.cell == 1).map(|bit| {
            let mut scenario = Scenario::new(ring.clone(), 1);
            scenario.start.flip(bit.cell, bit.plane);
            scenario
        });
    [from_power_on].into_iter().chain(from_random_starts).chain(lone_upsets)
}

fn testbench(hardware: &Hardware, rows: usize) -> String {
    let ring = hardware.ring();
    let names = taps(hardware).into_iter().map(|tap| format!("dut.{}{}", tap.signal, tap.select()));
    let checks = ring.output_planes().map(|(port, planes)| {
        let name = port.name;
        let bits = format!("[{}:{}]", ring.n() * planes.end - 1, ring.n() * planes.start);
        format!(
            "      if (result{bits} !== expected{bits})\n        \
             $fatal(1, \"FAIL: row %0d: {name} is %b, not %b\", row, result{bits}, expected{bits});\n"
        )
    });
    let if_reset = |text| if ring.has_reset() { text } else { "" };
    let if_protected = |text| if ring.is_protected() { text } else { "" };
    let values = [
        ("SIGNALS", [if_reset("  reg  reset = 0;\n"), if_protected("  wire differs;\n")].concat()),
        (
            "RESET",
            if_reset(RESET).replace("STATE", &format!("`{}_STATE", hardware.verilog().top())),
        ),
        ("CHECKS", checks.chain([if_protected(UPSET_CHECK).into()]).collect()),
        ("STATE", wrapped(names).join(" \\\n")),
        ("ROWS", rows.to_string()),
    ];
    fill(include_str!("templates/testbench.v"), hardware, &values)
}

/// The inputs of each step, and of one more whose row shows the last state.
fn stimuli(scenario: Scenario) -> Result<Vec<Stimulus>, RingError> {
    let ring = scenario.ring.clone();
    let (mut run, mut batch, mut stimuli) = (Run::new(scenario)?, Batch::default(), Vec::new());
    while run.next_batch(&mut batch, usize::MAX) {
        stimuli.extend((0..batch.steps).map(|step| ring.stimulus(batch.input(step))));
    }
    stimuli.push(CellSet::empty(ring.n()).into());
    Ok(stimuli)
}

/// One line of hex, laid out as the testbench unpacks it.
fn row(
    hardware: &Hardware,
    is_deposited: bool,
    stimulus: &Stimulus,
    output: &[bool],
    state: &State,
) -> String {
    let ring = hardware.ring();
    let clocks = ring.clocks();
    let ticks = |clock| stimulus.ticks.as_ref().is_none_or(|ticks| ticks.contains(clock));
    let n = ring.n();
    let buses = ring.output_planes().flat_map(|(_, planes)| (0..n).cartesian_product(planes));
    let outputs = buses.map(|(cell, plane)| output[plane * n + cell]);
    let ports = [&stimulus.input].into_iter().chain(&stimulus.coins).collect_vec();
    let input =
        |(port, cell): (usize, usize)| ports.get(port).is_some_and(|set| set.contains(cell));
    let lowest_first = (hardware.ring().state_bits().map(|bit| state.bit(bit.cell, bit.plane)))
        .chain(outputs.pad_using(1, |_| false))
        .chain((0..ring.inputs().len()).cartesian_product(0..n).map(input))
        .chain((0..clocks).map(ticks))
        .chain([is_deposited, true])
        .collect_vec();
    let digits = lowest_first
        .chunks(4)
        .rev()
        .map(|bits| char::from(b"0123456789abcdef"[number(0..bits.len(), |at| bits[at]) as usize]));
    digits.chain(['\n']).collect()
}
