//! The flip-flops of a block as a map of its registers.

use itertools::Itertools;
use ringsmith_sim::plot::{Tile, Tiles};

use super::{Finding, Outcome, Report};
use crate::campaign::Exposure;
use crate::gates::Block;

/// Each kind of flip-flop, worst first: its letter, its colour and its meaning.
const KINDS: [(char, &str, &str); 5] = [
    ('X', "#f08a5d", "locks up"),
    ('L', "#f5d061", "lingers"),
    ('r', "#9ccbec", "recovers"),
    ('0', "#dcecf7", "normal at once"),
    ('.', "#a8dfc4", "recovers, and is masked"),
];
/// The same for a sample, which can tell only whether the twins agreed again.
const SAMPLED_KINDS: [(&str, &str); 4] = [
    ("#f08a5d", "some stayed apart"),
    ("#f5d061", "some stayed apart, but no output showed it"),
    ("#9ccbec", "all agreed again"),
    ("#a8dfc4", "all agreed again, and no output showed it"),
];
const BITS_PER_ROW: usize = 32;

fn kind(finding: &Finding) -> usize {
    match finding.outcome {
        Outcome::LocksUp => 0,
        Outcome::Lingers => 1,
        Outcome::Recovers(_) if finding.masked => 4,
        Outcome::Recovers(0) => 3,
        Outcome::Recovers(_) => 2,
    }
}

/// Each register's name and bits, the highest first.
fn rows<'a>(block: &Block, report: &'a Report) -> Vec<(String, Vec<&'a Finding>)> {
    by_register(block, report.findings.iter().map(|finding| (finding.flip_flop, finding)))
}

/// The same for anything that is known of each flip-flop, by its position in the block.
fn by_register<T: Copy>(
    block: &Block,
    all: impl Iterator<Item = (usize, T)>,
) -> Vec<(String, Vec<T>)> {
    let all = all.map(|(index, item)| (&block.circuit.flip_flops[index], item));
    let sorted = all.sorted_by_cached_key(|(flip_flop, _)| flip_flop.natural_order()).collect_vec();
    let registers = sorted
        .chunk_by(|(a, _), (b, _)| a.register == b.register && a.index.map(|at| at + 1) == b.index);
    let rows = registers.flat_map(|bits| bits.chunks(BITS_PER_ROW)).map(|bits| {
        let (low, high) = (bits[0].0, bits[bits.len() - 1].0);
        (
            slice_name(&low.register, low.index, high.index),
            bits.iter().rev().map(|bit| bit.1).collect(),
        )
    });
    rows.collect()
}

/// The name of some neighbouring bits of a register.
pub fn slice_name(register: &str, low: Option<i64>, high: Option<i64>) -> String {
    match (low, high) {
        (Some(low), Some(high)) if low < high => format!("{register}[{high}:{low}]"),
        (Some(index), _) => format!("{register}[{index}]"),
        (None, _) => register.to_owned(),
    }
}

/// For a terminal.
pub fn text(block: &Block, report: &Report) -> String {
    let rows = rows(block, report);
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let letters =
        |bits: &[&Finding]| bits.iter().map(|finding| KINDS[kind(finding)].0).collect::<String>();
    let mut lines = rows.iter().map(|(name, bits)| format!("  {name:width$}  {}\n", letters(bits)));
    let present = report.findings.iter().map(kind).sorted().dedup();
    let legend = present.map(|kind| format!("{} {}", KINDS[kind].0, KINDS[kind].2)).join("   ");
    format!("{}\n  {legend}\n", lines.join(""))
}

/// For an SVG file. A tile that recovers shows within how many clocks.
pub fn tiles(title: &str, block: &Block, report: &Report) -> Tiles {
    let tile = |finding: &Finding| {
        let (kind, name) = (kind(finding), block.circuit.flip_flops[finding.flip_flop].name());
        let mark = finding
            .outcome
            .worst_clocks()
            .map_or(KINDS[kind].0.into(), |clocks| clocks.to_string());
        Tile { mark, about: format!("{name}: {}", KINDS[kind].2), kind }
    };
    let rows = rows(block, report).into_iter();
    let mut legend = KINDS.map(|(_, colour, meaning)| (colour, meaning.to_owned()));
    legend[2].1 += " within this many clocks";
    Tiles {
        title: title.to_owned(),
        legend: legend.into(),
        rows: rows.map(|(name, bits)| (name, bits.into_iter().map(tile).collect())).collect(),
    }
}

/// A tile shows the percentage of its upsets that reached an output.
pub fn sampled_tiles(top: &str, block: &Block, exposures: &[Exposure]) -> Tiles {
    let tile = |index: usize| {
        let (counts, name) = (&exposures[index], block.circuit.flip_flops[index].name());
        let (upsets, reached, apart) = (counts.upsets, counts.reached, counts.apart());
        Tile {
            mark: counts
                .share(reached)
                .map_or(String::new(), |it| format!("{:.0}", 100.0 * it.value)),
            about: format!(
                "{name}: of {upsets} upsets, {reached} reached an output and {apart} stayed apart"
            ),
            kind: 2 * usize::from(apart == 0) + usize::from(reached == 0),
        }
    };
    let rows = by_register(block, (0..exposures.len()).map(|index| (index, index))).into_iter();
    Tiles {
        title: format!("{top}: percent of upsets that reached an output (sampled)"),
        legend: SAMPLED_KINDS.map(|(colour, meaning)| (colour, meaning.to_owned())).into(),
        rows: rows.map(|(name, bits)| (name, bits.into_iter().map(tile).collect())).collect(),
    }
}
