//! The verdict of one run in lockstep.

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;

use itertools::Itertools;
use ringsmith_sim::assumptions::{Assumptions, some_of};
use ringsmith_sim::ring::{Batch, RingError, RingModel, Scenario, Summary};
use ringsmith_sim::table::Table;
use ringsmith_sim::terminal;

use super::mismatch::{Mismatch, Phase, value};

const STEPS_SHOWN: usize = 5;
/// How many characters a row of the history may spend on values, and needs beside them.
const VALUE_COLUMNS: usize = 64;
const OTHER_COLUMNS: usize = 40;

/// How a run in lockstep ended.
#[derive(Clone, Debug)]
pub struct Report {
    /// The scenario. After a mismatch it ends with the step that differs, so it replays just that.
    pub scenario: Scenario,
    /// The model's account of those steps.
    pub summary: Summary,
    /// The first difference, if there was one.
    pub mismatch: Option<Mismatch>,
    history: Vec<Row>,
}

/// One frame of the history, and the input that led to it.
#[derive(Clone, Debug)]
struct Row {
    label: String,
    input: Option<Vec<u64>>,
    frame: Vec<u64>,
}

impl Report {
    pub(super) fn agreed(scenario: &Scenario, summary: Summary) -> Self {
        Self { scenario: scenario.clone(), summary, mismatch: None, history: Vec::new() }
    }

    /// The hardware agreed with the model up to the mismatch, so running the model again gives the
    /// steps before it, and the comparison need not keep any.
    pub(super) fn failed(scenario: &Scenario, mismatch: Mismatch) -> Result<Self, RingError> {
        let scenario = scenario.first_steps(scenario.steps.min(mismatch.step + 1));
        let (mut run, mut batch) = (super::fast_run(scenario.clone())?, Batch::default());
        let (mut history, mut last_input) = (VecDeque::new(), None);
        while run.next_batch(&mut batch, usize::MAX) {
            if batch.first_step == 0 || !batch.faults.is_empty() {
                let label = if batch.first_step == 0 { "start" } else { "fault" };
                history.push_back(Row {
                    label: label.to_owned(),
                    input: None,
                    frame: batch.start.clone(),
                });
            }
            for index in batch.steps.saturating_sub(STEPS_SHOWN + 1)..batch.steps {
                let (step, input) =
                    (batch.first_step + index as u64, Some(batch.input(index).to_vec()));
                if step < mismatch.step {
                    history.push_back(Row {
                        label: step.to_string(),
                        input,
                        frame: batch.frame(index).to_vec(),
                    });
                } else if mismatch.phase != Phase::Start {
                    last_input = input;
                }
            }
            history.drain(..history.len().saturating_sub(STEPS_SHOWN));
        }
        if mismatch.phase == Phase::Start {
            history.pop_back();
        }
        for (side, frame) in ["expected", "actual"].iter().zip(&mismatch.frames) {
            let label = format!("{} {side}", mismatch.step);
            history.push_back(Row { label, input: last_input.clone(), frame: frame.clone() });
        }
        Ok(Self {
            scenario,
            summary: run.summary(),
            mismatch: Some(mismatch),
            history: history.into(),
        })
    }

    /// Whether the hardware agreed with the model, and no safety property was broken.
    pub fn passed(&self) -> bool {
        self.mismatch.is_none() && self.summary.is_safe()
    }

    /// What this one run did not try. `input` is the name of the port `go`.
    pub fn untried(&self, input: &str) -> Assumptions {
        let Self { scenario, summary, .. } = self;
        let mut assumptions = Assumptions::default();
        if self.mismatch.is_some() {
            return assumptions;
        }
        if scenario.driver().ties_go_high() && scenario.schedule.is_empty() {
            assumptions.add(tied_high(&scenario.ring, input));
        }
        if scenario.faults.is_empty() && summary.stabilized_at == Some(0) {
            assumptions.add("the run never left the legal states, so no recovery was compared");
        }
        assumptions
    }

    /// What went otherwise than the user would expect, though the hardware matched the model.
    pub fn surprises(&self) -> Assumptions {
        let Self { scenario, summary, .. } = self;
        let mut surprises = Assumptions::default();
        if self.mismatch.is_some() {
            return surprises;
        }
        let late = scenario.faults.iter().filter(|fault| fault.step > summary.steps);
        let late = late.map(|fault| fault.describe(&scenario.ring)).collect_vec();
        if !late.is_empty() {
            surprises.add(format!(
                "the run ended before these faults, which never fired: {}",
                some_of(&late)
            ));
        }
        if summary.is_deadlocked() {
            surprises.add("the ring is stuck; a pass means only that its model is too");
        } else if summary.stabilized_at.is_none() {
            surprises.add("the ring did not stabilize in this run; a pass means only that its model did not either");
        }
        surprises
    }

    /// The steps up to the mismatch, for the cells around it.
    fn write_history(&self, out: &mut fmt::Formatter, mismatch: &Mismatch) -> fmt::Result {
        let ring = &self.scenario.ring;
        let inputs = ring
            .inputs()
            .iter()
            .map(|port| port.name)
            .chain(ring.has_own_clocks().then_some("clk"));
        let inputs = inputs.zip(0..).map(|(name, plane)| (name, plane..plane + 1)).collect_vec();
        let signals = ring.signals().collect_vec();
        let per_cell: usize = inputs.iter().chain(&signals).map(|(_, planes)| digits(planes)).sum();
        let room =
            terminal::width().map_or(VALUE_COLUMNS, |width| width.saturating_sub(OTHER_COLUMNS));
        let count = (room / per_cell).clamp(2, ring.n());
        let first = mismatch.cell.saturating_sub(count / 2).min(ring.n() - count);
        let cells = first..first + count;

        let names = inputs.iter().chain(&signals).map(|(name, _)| (*name).to_owned());
        let mut rows = vec![["step".to_owned()].into_iter().chain(names).collect_vec()];
        rows.extend(self.history.iter().map(|row| {
            let show = |words: &[u64], planes| values(ring, words, cells.clone(), planes);
            let inputs = inputs.iter().map(|(_, planes)| {
                row.input.as_ref().map_or_else(String::new, |input| show(input, planes))
            });
            let signals = signals.iter().map(|(_, planes)| show(&row.frame, planes));
            [row.label.clone()].into_iter().chain(inputs).chain(signals).collect_vec()
        }));
        let [expected, actual] = &rows[rows.len() - 2..] else {
            unreachable!("both were just added")
        };
        let mark = |(a, b): (char, char)| if a == b { ' ' } else { '^' };
        let marks = expected
            .iter()
            .zip(actual)
            .skip(1)
            .map(|(a, b)| a.chars().zip(b.chars()).map(mark).collect());
        rows.push([String::new()].into_iter().chain(marks).collect());

        writeln!(out, "cells {} to {}, from left to right:", cells.start, cells.end - 1)?;
        let mut table = Table::new(&rows[0]).all_left();
        rows[1..].iter().for_each(|row| table.row(row));
        table.to_string().lines().try_for_each(|line| writeln!(out, "  {line}"))
    }
}

/// What the synchronous scheduler leaves untried. `input` is the name of the port `go`.
pub(crate) fn tied_high(ring: &RingModel, input: &str) -> String {
    let clocks = if ring.has_own_clocks() { ", and all clocks ticked together" } else { "" };
    format!("`{input}` was tied high{clocks}")
}

/// The characters that one cell's value takes, with a space if it can have several digits.
fn digits(planes: &Range<usize>) -> usize {
    match ((1u128 << planes.len()) - 1).to_string().len() {
        1 => 1,
        several => several + 1,
    }
}

fn values(ring: &RingModel, words: &[u64], cells: Range<usize>, planes: &Range<usize>) -> String {
    let width = digits(planes);
    cells.map(|cell| format!("{:<width$}", value(ring, words, cell, planes.clone()))).collect()
}

/// The verdict in a line and, after a mismatch, a table of the steps that led to it.
impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Summary { steps, left_legal_at, .. } = self.summary;
        match (&self.mismatch, left_legal_at) {
            (Some(mismatch), _) => {
                writeln!(out, "fail: {mismatch}")?;
                self.write_history(out, mismatch)
            }
            (None, Some(step)) => writeln!(
                out,
                "fail: the hardware matches the model, but both left the legal states at step {step}"
            ),
            (None, None) if self.summary.stuck => writeln!(
                out,
                "pass: the hardware matches the model in all {steps} steps, and then stands still as it does"
            ),
            (None, None) => {
                writeln!(out, "pass: the hardware matches the model in all {steps} steps")
            }
        }
    }
}
