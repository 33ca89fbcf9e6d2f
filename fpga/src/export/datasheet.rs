//! The figures of a block, each with the evidence for it, and the page that holds them.

use std::fmt;

use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::{RingModel, Scheduler};
use ringsmith_testbench::equiv::Claim;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::{Outcome, Property, Question};
use serde::Serialize;

use super::evidence::{Proof, SAMPLES};
use super::service;
use crate::board::Board;
use crate::cost::{Cost, PLACEMENTS};
use crate::template::fill;

/// The block's copy of its rule file.
pub(super) const RULES: &str = "rules.ring";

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
    let device = board.chip.name.to_uppercase();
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
        match (proof.findings.get(property), proof.sampled_recovery) {
            (Some(&Outcome::Bounded(bound, _)), _) => {
                Figure::number(name, bound as f64, unit, Evidence::Proved)
            }
            (Some(_), _) => Figure::words(name, "yes", Evidence::Proved),
            (None, _) if let Some(claim) = Claim::about(ring, proof.scheduler, property) => {
                let Some(formula) = claim.bound else {
                    return Figure::words(name, "yes, for every N", Evidence::Proved);
                };
                let bound = formula.at(ring.n());
                let amount = format!("at most {bound} {unit}");
                let text = format!("{} (upper bound: {formula}, for every N)", amount.trim_end());
                Figure {
                    name,
                    value: Some(bound as f64),
                    text,
                    evidence: Evidence::Proved,
                    upper_bound: true,
                }
            }
            (None, Some(seen)) if property == Property::Convergence => {
                let unit =
                    format!("{unit} or more: the worst of {SAMPLES} random starts of the model");
                Figure::number(name, seen as f64, &unit, Evidence::Sampled)
            }
            (None, _) => Figure::words(name, "unknown", Evidence::NotEstablished),
        }
    });
    figures.collect()
}

pub(super) fn assumptions(hardware: &Hardware, figures: &[Figure]) -> Assumptions {
    let (ring, mut notes) = (hardware.ring(), Assumptions::default());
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

/// The page, which names each of `scripts`.
pub(super) fn page(
    hardware: &Hardware,
    figures: &[Figure],
    scripts: &[(String, String)],
) -> String {
    let ring = hardware.ring();
    let figures =
        figures.iter().map(|row| [row.name.clone(), row.text.clone(), row.evidence.to_string()]);
    let values =
        [
            ("SUMMARY", ring.algorithm().file.summary().trim_end_matches('.').to_owned()),
            ("LEGAL", legal_states(ring)),
            (
                "POWERON",
                if ring.is_legal(&ring.survey(&ring.power_on(), None))
                    && !ring.algorithm().legal.always
                {
                    ", which is legal"
                } else {
                    ""
                }
                .into(),
            ),
            ("PORTS", table(["port", "direction", "meaning"], ports(ring).into_iter())),
            ("FIGURES", table(["figure", "value", "evidence"], figures)),
            ("UNITS", [units(ring), if ring.is_arbiter() { service::METHOD } else { "" }].concat()),
            ("RESETNOTE", reset_note(ring)),
            ("PROTECTION", if ring.is_protected() { PROTECTION } else { "" }.into()),
            ("SCRIPTS", scripts.iter().map(|(name, _)| format!("yosys -q {name}")).join("\n")),
        ];
    fill(include_str!("templates/datasheet.md"), hardware, &values)
}

const PROTECTION: &str = "Each flip-flop has three copies behind a vote, so a single upset is masked and then mended. \
    The voters and the logic are single.\n`(* keep *)` stops Yosys from merging the copies; with another tool, check its count of flip-flops.\n";

fn reset_note(ring: &RingModel) -> String {
    let input = ring.input_name();
    let danger = format!("a simulator keeps an unknown `{input}` at a clock edge in the block");
    match ring.additions().reset {
        true => format!("Wire `reset` to your design's own: without it, {danger}."),
        false => format!(
            "It has no reset. But {danger} for ever, so for use in a larger design export it with `--reset`."
        ),
    }
}

fn legal_states(ring: &RingModel) -> String {
    let algorithm = ring.algorithm();
    match algorithm.legal.is_one_token && !algorithm.legal.always {
        true => "has exactly one token".into(),
        false => format!("is one that `legal` in `{}` describes", RULES),
    }
}

fn table(header: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> String {
    let mut rows = rows.map(|row| format!("| {} |\n", row.join(" | ")));
    format!("| {} |\n|---|---|---|\n{}", header.join(" | "), rows.join(""))
}

fn ports(ring: &RingModel) -> Vec<[String; 3]> {
    let bus = |name| format!("`{name}[{}:0]`", ring.n() - 1);
    let clock = if ring.has_own_clocks() {
        (
            bus("clk"),
            "A clock for each cell. Keep the skew between a cell's two wires to the next below its own period.",
        )
    } else {
        ("`clk`".to_owned(), "The clock. Every flip-flop takes its rising edge.")
    };
    let inputs = ring.inputs().iter().enumerate().map(|(at, port)| {
        let meaning = match (at, ring.is_arbiter()) {
            (0, true) => "Raise it to ask, and hold it for as long as you need the grant.",
            (0, false) => "The cell may move on this edge.",
            _ => "A coin. Give each cell a fresh random bit at every clock.",
        };
        [bus(port.name), "in".into(), meaning.into()]
    });
    let outputs = ring.outputs().iter().enumerate().map(|(at, port)| {
        let meaning = match (at, ring.is_arbiter()) {
            (0, true) => "The requester may go ahead. It depends on `req` within the clock, so `req` must not depend on it.".into(),
            (0, false) if ring.has_token() => "The cell holds a token.".into(),
            _ => format!("As in `{RULES}`, with {} bit(s) for each cell.", port.bits),
        };
        [format!("`{}[{}:0]`", port.name, ring.n() * port.bits - 1), "out".into(), meaning]
    });
    let reset = [
        "`reset`",
        "in",
        "Synchronous. One edge with it high gives every flip-flop its power-on value.",
    ];
    let upset = [
        "`upset`",
        "out",
        "High from an upset until the next edge, for telemetry. It may be left open.",
    ];
    let added = |is_there: bool, row: [&str; 3]| is_there.then(|| row.map(String::from));
    ([[clock.0, "in".into(), clock.1.into()]]
        .into_iter()
        .chain(added(ring.additions().reset, reset)))
    .chain(inputs)
    .chain(outputs)
    .chain(added(ring.is_protected(), upset))
    .collect()
}

fn units(ring: &RingModel) -> &'static str {
    if ring.is_arbiter() {
        "A *grant-free* clock is one in which no grant is held. Recovery is the time from any state to a legal one, provided\n\
         that every grant is released sooner or later. The wait is the time from a request in a legal state to its grant."
    } else {
        "A *step* is a clock that changes a flip-flop. Recovery is the time from any state to a legal one. A wait is the\n\
         longest that a cell goes without the token in a legal ring."
    }
}
