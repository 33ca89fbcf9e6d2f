//! The figures of a block, each with the evidence for it.

use std::fmt;

use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_testbench::equiv::Claim;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::{Outcome, Property, Question};
use serde::Serialize;

use super::proofs::{Proof, Recovery, SAMPLES, is_recovery_proved};
use crate::board::Board;
use crate::cost::{Cost, PLACEMENTS};

/// How far a [`Figure`] can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Evidence {
    /// It holds for the Verilog, from every state and for all inputs.
    #[serde(rename = "proved")]
    Proved,
    /// It was observed in some runs of the model or of the tools.
    #[serde(rename = "sampled")]
    Sampled,
    /// Nothing is known.
    #[serde(rename = "not established")]
    NotEstablished,
}

impl fmt::Display for Evidence {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

/// One row of a datasheet.
#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    /// What is measured or claimed.
    pub name: String,
    /// The number, if there is one.
    pub value: Option<f64>,
    /// The number with its unit, or whether the claim holds.
    pub text: String,
    /// How far it can be relied on.
    pub evidence: Evidence,
    /// Whether the number is a theorem's bound, which the true worst case may fall short of.
    pub upper_bound: bool,
}

impl Figure {
    pub(super) fn number(name: String, value: f64, unit: &str, evidence: Evidence) -> Self {
        Self {
            name,
            value: Some(value),
            text: format!("{value} {unit}").trim_end().into(),
            evidence,
            upper_bound: false,
        }
    }

    fn from_theorem(name: String, claim: &Claim, n: usize, unit: &str) -> Self {
        let Some(formula) = claim.bound else {
            return Self::words(name, "yes, for every N", Evidence::Proved);
        };
        let bound = Self::number(name, formula.at(n) as f64, unit, Evidence::Proved);
        let text = format!("at most {} (upper bound: {formula}, for every N)", bound.text);
        Self { text, upper_bound: true, ..bound }
    }

    pub(super) fn words(name: String, text: &str, evidence: Evidence) -> Self {
        Self { name, value: None, text: text.into(), evidence, upper_bound: false }
    }
}

pub(super) fn figures(
    ring: &RingModel,
    proofs: &[Proof],
    board: &Board,
    cost: &Cost,
) -> Vec<Figure> {
    let device = board.chip;
    let count =
        |name: String, count: usize| Figure::number(name, count as f64, "", Evidence::Sampled);
    let fmax = format!("Fmax on the {device}");
    let unit = format!("MHz, nextpnr's median of {PLACEMENTS} placements");
    let costs = [
        count(format!("logic cells on the {device}, alone"), cost.alone.logic_cells),
        count("logic cells added between flip-flops".into(), cost.added_logic_cells),
        count(format!("flip-flops on the {device}"), cost.alone.flip_flops),
        match cost.fmax_mhz {
            Some(mhz) => Figure::number(fmax, mhz.floor(), &unit, Evidence::Sampled),
            None => Figure::words(fmax, "too large to place", Evidence::NotEstablished),
        },
    ];
    let follows = Figure::words("the Verilog follows the rule".into(), "yes", Evidence::Proved);
    // No block is exported unless this has been shown.
    let masks = ring.is_protected().then(|| {
        Figure::words("one upset changes no output but upset".into(), "yes", Evidence::Proved)
    });
    let behaviour = proofs.iter().flat_map(|proof| behaviour(ring, proof));
    [follows].into_iter().chain(masks).chain(behaviour).chain(costs).collect()
}

fn behaviour(ring: &RingModel, proof: &Proof) -> Vec<Figure> {
    let (condition, unit) = match (proof.scheduler, ring.has_own_clocks()) {
        _ if ring.is_arbiter() => ("", "grant-free clocks"),
        (Scheduler::Synchronous, false) => (" (go high)", "clocks"),
        (Scheduler::Synchronous, true) => (" (go high, one clock)", "clocks"),
        (Scheduler::Central, _) => (" (one cell at a time)", "steps"),
        (_, false) => (" (any go)", "steps"),
        (_, true) => (" (any go, any clocks)", "steps"),
    };
    if let Some((_, flaw, _)) = proof.findings.refutation() {
        let name = format!("stabilizes{condition}");
        return vec![Figure::words(name, &format!("no: {flaw}"), Evidence::Proved)];
    }
    let properties = Question { scheduler: proof.scheduler, with_wait: true }.properties(ring);
    let figures = properties.into_iter().rev().map(|property| {
        // Bad luck can last any time, so a ring with coins has no worst case.
        let has_worst_case = ring.algorithm().coins.is_empty();
        let name = match property {
            Property::Convergence if has_worst_case => format!("worst recovery{condition}"),
            Property::Wait if has_worst_case => format!("worst wait{condition}"),
            Property::Overtaking if has_worst_case => {
                "most grants to others during a wait".to_owned()
            }
            _ => format!("{}{condition}", property.claim(ring, None)),
        };
        let unit = if property == Property::Overtaking { "" } else { unit };
        match (proof.findings.get(property), proof.recovery) {
            (Some(&Outcome::Bounded(bound, _)), _) => {
                Figure::number(name, bound as f64, unit, Evidence::Proved)
            }
            (Some(_), _) => Figure::words(name, "yes", Evidence::Proved),
            (None, _) if let Some(claim) = Claim::about(ring, proof.scheduler, property) => {
                Figure::from_theorem(name, &claim, ring.n(), unit)
            }
            (None, Recovery::Seen(seen)) if property == Property::Convergence => {
                let unit =
                    format!("{unit} or more: the worst of {SAMPLES} random starts of the model");
                Figure::number(name, seen as f64, &unit, Evidence::Sampled)
            }
            (None, Recovery::NotSeen) if property == Property::Convergence => {
                let text = "unknown, and a random start of the model was not seen to recover";
                Figure::words(name, text, Evidence::NotEstablished)
            }
            (None, _) => Figure::words(name, "unknown", Evidence::NotEstablished),
        }
    });
    figures.collect()
}

pub(super) fn assumptions(
    hardware: &Hardware,
    proofs: &[Proof],
    figures: &[Figure],
) -> Assumptions {
    let (ring, mut notes) = (hardware.ring(), Assumptions::default());
    if !is_recovery_proved(proofs) {
        notes.add("the ring is not proved to stabilize at this size; it was only seen to");
    }
    if hardware.shares_source_with_model() {
        notes.add("the Verilog and the model come from one rule file");
    }
    notes.extend(ring.driver(Scheduler::Distributed).fairness());
    if ring.has_own_clocks() {
        notes.add("flip-flops are ideal: there is no metastability and no skew");
    }
    match figures.iter().filter(|figure| figure.evidence == Evidence::NotEstablished).count() {
        0 => {}
        open => notes.add(format!("{open} figure(s) could not be established within the limits")),
    }
    notes.add(
        "the proofs are of the Verilog before synthesis, which must not re-encode its registers",
    );
    notes.add("cost and Fmax are the tools' estimates; nothing was measured on silicon");
    notes
}
