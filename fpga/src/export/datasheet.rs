//! The page that describes a block.

use itertools::Itertools;
use ringsmith_sim::ring::{Port, PortRole, RingModel};
use ringsmith_testbench::hardware::Hardware;

use super::proofs::{Proof, is_recovery_proved};
use super::{Figure, service};
use crate::template::fill;

/// The block's copy of its rule file.
pub(super) const RULES: &str = "rules.ring";

/// The page, which names each of `scripts`.
pub(super) fn page(
    hardware: &Hardware,
    proofs: &[Proof],
    figures: &[Figure],
    scripts: &[(String, String)],
) -> String {
    let ring = hardware.ring();
    let powers_on_legal =
        ring.is_legal(&ring.survey(&ring.power_on(), None)) && !ring.algorithm().legal.always;
    let figures =
        figures.iter().map(|row| [row.name.clone(), row.text.clone(), row.evidence.to_string()]);
    let values = [
        ("OPENING", opening(ring, proofs)),
        ("POWERON", if powers_on_legal { ", which is legal" } else { "" }.into()),
        ("PORTS", table(["port", "direction", "meaning"], ports(ring).into_iter())),
        ("FIGURES", table(["figure", "value", "evidence"], figures)),
        ("UNITS", units(ring)),
        ("RESETNOTE", reset_note(ring)),
        ("PROTECTION", if ring.is_protected() { PROTECTION } else { "" }.into()),
        ("SCRIPTS", scripts.iter().map(|(name, _)| format!("yosys -q {name}")).join("\n")),
    ];
    fill(include_str!("templates/datasheet.md"), hardware, &values)
}

const PROTECTION: &str = "Each flip-flop has three copies behind a vote, so a single upset is masked and then mended. \
    The voters and the logic are single.\n`(* keep *)` stops Yosys from merging the copies; with another tool, check its count of flip-flops.\n";

fn opening(ring: &RingModel, proofs: &[Proof]) -> String {
    let subject = format!("This is the {ring}. {}", ring.algorithm().file.summary());
    let goal = format!("by itself to a *legal* state, which {}", legal_states(ring));
    let claim = if is_recovery_proved(proofs) {
        format!(
            "Whatever its flip-flops hold, it returns {goal}.\n\
             The figures say under which `go` that was shown, and how."
        )
    } else {
        format!(
            "It is meant to return {goal}.\n\
             **That is not proved at this size.** It was only seen in runs from random starts."
        )
    };
    format!("{}\n{claim}", subject.trim_end())
}

fn reset_note(ring: &RingModel) -> String {
    let input = ring.input_name();
    let danger = format!("a simulator keeps an unknown `{input}` at a clock edge in the block");
    match ring.has_reset() {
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
        false => format!("is one that `legal` in `{RULES}` describes"),
    }
}

fn table(header: [&str; 3], rows: impl Iterator<Item = [String; 3]>) -> String {
    let mut rows = rows.map(|row| format!("| {} |\n", row.join(" | ")));
    format!("| {} |\n|---|---|---|\n{}", header.join(" | "), rows.join(""))
}

fn ports(ring: &RingModel) -> Vec<[String; 3]> {
    let clock = if ring.has_own_clocks() {
        (
            format!("`clk[{}:0]`", ring.n() - 1),
            "A clock for each cell. Keep the skew between a cell's two wires to the next below its own period.",
        )
    } else {
        ("`clk`".to_owned(), "The clock. Every flip-flop takes its rising edge.")
    };
    let row = |port: &Port, direction: &str| {
        [
            format!("`{}[{}:0]`", port.name, ring.n() * port.bits - 1),
            direction.into(),
            meaning(port),
        ]
    };
    let inputs = ring.inputs().iter().map(|port| row(port, "in"));
    let outputs = ring.outputs().iter().map(|port| row(port, "out"));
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
    let mut rows = vec![[clock.0, "in".into(), clock.1.into()]];
    rows.extend(ring.has_reset().then(|| reset.map(String::from)));
    rows.extend(inputs.chain(outputs));
    rows.extend(ring.is_protected().then(|| upset.map(String::from)));
    rows
}

fn meaning(port: &Port) -> String {
    let meaning = match port.role {
        PortRole::Go => "The cell may move on this edge.",
        PortRole::Request => "Raise it to ask, and hold it for as long as you need the grant.",
        PortRole::Coin => "A coin. Give each cell a fresh random bit at every clock.",
        PortRole::Token => "The cell holds a token.",
        PortRole::Grant => {
            "The requester may go ahead. It depends on `req` within the clock, so `req` must not \
             depend on it."
        }
        PortRole::Value => {
            return format!("As in `{RULES}`, with {} bit(s) for each cell.", port.bits);
        }
    };
    meaning.into()
}

fn units(ring: &RingModel) -> String {
    if ring.is_arbiter() {
        let units = "A *grant-free* clock is one in which no grant is held. Recovery is the time from any state to a legal one, provided\n\
         that every grant is released sooner or later. The wait is the time from a request in a legal state to its grant.";
        [units, service::METHOD].concat()
    } else {
        "A *step* is a clock that changes a flip-flop. Recovery is the time from any state to a legal one. A wait is the\n\
         longest that a cell goes without the token in a legal ring.".into()
    }
}
