//! The model's step as machine code, so that a long run does not wait for the model.

use std::sync::Arc;

use itertools::Itertools;
use ringsmith_sim::gates::{Gate, Wire};
use ringsmith_sim::ring::{
    BurstLayout, CompiledStep, Pass, RingError, Run, Scenario, Source, StepProgram,
};

use crate::tools::native;

/// Interpreting this many gates, for a word of cells each, takes as long as a warm compilation.
const WORTH_COMPILING: u64 = 10_000_000;
/// The compiler is slow on more.
const MAX_GATES: usize = 20_000;

#[derive(Debug)]
struct Step(verilator_sys::Kernel);

impl CompiledStep for Step {
    fn step(&self, memory: &mut [u64]) {
        self.0.step(memory);
    }
}

/// Like [`Run::new`]. A long run is compiled if there is a compiler; the steps are the same.
pub fn fast_run(scenario: Scenario) -> Result<Run, RingError> {
    let program = scenario.ring.step_program();
    let gates = program.advance.circuit.gates().len() + program.observe.circuit.gates().len();
    let work = scenario.steps.saturating_mul((gates * scenario.ring.plane_words()) as u64);
    let is_worth_it = work >= WORTH_COMPILING && gates <= MAX_GATES;
    let kernel = is_worth_it
        .then(|| native::compile(&source(program), &["-O3", "-std=c++17"]).ok())
        .flatten();
    Ok(Run::new(scenario)?.with_compiled(kernel.map(|kernel| Arc::new(Step(kernel)) as _)))
}

fn source(program: &StepProgram) -> String {
    let StepProgram { n, planes, advance, observe, input, enabled, .. } = program;
    let BurstLayout { length, drawn, logged, counted, .. } = program.burst();
    let (go, memory) = (input.start, program.memory_words());
    let passes = pass("advance", advance) + &pass("observe", observe);
    format!(
        "enum {{ N = {n}, PLANES = {planes}, GO = {go}, ENABLED = {enabled}, MEMORY = {memory} }};\n\
         enum {{ BURST = {}, LENGTH = {length}, DRAWN = {drawn}, LOGGED = {logged}, COUNTED = {counted} }};\n{}",
        StepProgram::BURST,
        include_str!("compiled_model.cpp").replace("// passes\n", &passes)
    )
}

fn pass(name: &str, Pass { circuit, sources, targets }: &Pass) -> String {
    let wire =
        |wire: Wire| format!("{}g{}", if wire.is_inverted() { "~" } else { "" }, wire.gate());
    let gates = circuit.gates().iter().enumerate().map(|(index, gate)| {
        let value = match *gate {
            Gate::Low => "0".into(),
            Gate::And(a, b) => format!("{} & {}", wire(a), wire(b)),
            Gate::Xor(a, b) => format!("{} ^ {}", wire(a), wire(b)),
            Gate::Input => match sources[index - 1] {
                Source::Left(plane) => format!("left<END>(m[{plane}], w)"),
                Source::Own(plane) => format!("m[{plane}][w]"),
                Source::Right(plane) => format!("right<END>(m[{plane}], w)"),
            },
        };
        format!("    const word g{index} = {value};\n")
    });
    let outputs = circuit.outputs().iter().enumerate();
    let outputs = outputs.map(|(index, &output)| {
        format!("    out[{index}][w] = {} & used<END>(w);\n", wire(output))
    });
    format!(
        "struct {name} {{\n  static constexpr int targets[] = {{{}}};\n  \
         template <bool END> INLINE void at(const plane* m, plane* out, int w) {{\n{}  }}\n}};\n",
        targets.iter().join(", "),
        gates.chain(outputs).join("")
    )
}
