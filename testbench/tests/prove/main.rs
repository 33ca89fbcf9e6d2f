//! Proofs against independent searches, and against planted faults.

mod agreement;
mod arbiter;
mod faults;
mod goals;
mod mutations;

use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::prove::{Findings, Question, Subject};

/// The generated Verilog of `ring` in vector style, with each `(old, new)` replaced.
#[track_caller]
fn edited(ring: &RingModel, edits: &[(&str, &str)]) -> Hardware {
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert_eq!(text.matches(old).count(), 1, "`{old}` should occur once in:\n{text}");
        text.replace(old, new)
    };
    Hardware::mutated(ring, Style::Vector, None, |text| edits.iter().fold(text, edit)).unwrap()
}

fn generated(ring: &RingModel) -> Subject {
    Subject::read(&Hardware::generated(ring, Style::Chain, None).unwrap()).unwrap()
}

fn prove(design: &Subject, scheduler: Scheduler) -> Findings {
    design.prove(Question { scheduler, with_wait: false }, Limits::default()).unwrap()
}
