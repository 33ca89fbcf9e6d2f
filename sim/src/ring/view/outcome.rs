//! The end of a run, in words.

use itertools::Itertools;

use crate::ring::Summary;

/// How a run ended, a sentence a line.
pub fn outcome(summary: &Summary) -> String {
    const HOLDERS_NAMED: usize = 8;
    let count = |count: u64| format!("{count} step{}", if count == 1 { "" } else { "s" });
    let steps = count(summary.steps);
    let mut lines = vec![match summary.stabilized_at {
        Some(0) => format!("Legal from the start, through {steps}."),
        Some(at) => format!("Legal for good after {}, out of {}.", count(at), summary.steps),
        None => format!("Not legal after {steps}."),
    }];
    let named =
        summary.holders.iter().take(HOLDERS_NAMED).map(|cell| format!("P{cell}")).join(", ");
    let holders = match summary.holders.len() {
        0 => "No cell holds a token at the end.".into(),
        1 => format!("{named} holds the token at the end."),
        2..=HOLDERS_NAMED => format!("{named} hold tokens at the end."),
        holders => format!("{holders} cells hold tokens at the end."),
    };
    let algorithm = summary.ring.algorithm();
    lines.extend(algorithm.token.map(|_| holders));
    if algorithm.legal.always {
        lines.push(
            "A run shows only where the predicate holds; `check` decides `legal always`.".into(),
        );
    }
    if summary.is_deadlocked() {
        lines.push("The ring is stuck: no cell is enabled, so the run ended there.".into());
    } else if summary.stuck {
        lines.push("The ring is silent: no cell is enabled, so the run ended there.".into());
    }
    if summary.double_grants > 0 {
        lines.push(format!(
            "Several requests were granted at once in {}.",
            count(summary.double_grants)
        ));
    }
    if let Some(step) = summary.left_legal_at {
        lines.push(format!("Closure is broken: step {step} left a legal state."));
    }
    lines.join("\n")
}
