//! The text of the board designs.

use std::fs;

use ringsmith_fpga::board::{Assembly, Board, Contents, DEFAULT_BAUD, Serial};
use ringsmith_sim::ring::{CATALOGUE, RingModel};
use ringsmith_testbench::tools::Tool;

use crate::{on_icestick, stages, three_bit};

#[test]
fn the_demonstration_alone_reads_well() {
    let board = Board::named("icestick").unwrap();
    let assembly = Assembly::new(Contents::Ring(three_bit()), board, Serial::Unused).unwrap();
    insta::assert_snapshot!(assembly.text().unwrap());
}

#[test]
fn every_design_passes_the_linter_on_every_board() {
    let at_least = |name, n| RingModel::new(name, n, None).or(RingModel::new(name, n + 1, None));
    let rings = CATALOGUE.iter().zip(2..).map(|(it, n)| at_least(it.name, n).unwrap());
    let rings = rings.chain([three_bit().with_arbiter().unwrap()]).map(Contents::Ring);
    let designs = rings.chain([Contents::Election(stages()), Contents::Election(stages())]);
    let cells = Contents::Ring(RingModel::new("multi-clock", 3, None).unwrap());
    let designs =
        designs.chain([cells, Contents::Election(stages())].map(|it| it.node(1).unwrap()));
    let boards: Vec<Board> = Board::all().collect();
    let serials = [Serial::Monitor(DEFAULT_BAUD), Serial::Unused];
    let folder = tempfile::tempdir().unwrap();
    let lint = |assembly: Assembly| {
        fs::write(folder.path().join("board.v"), assembly.text().unwrap()).unwrap();
        let job = Tool::Verilator.job().unwrap().args(["--lint-only", "-Wall", "board.v"]);
        let lint = job.in_folder(folder.path()).finish().unwrap();
        assert!(lint.status.success(), "{}: {}", assembly.contents(), lint.output);
    };
    for (index, contents) in designs.enumerate() {
        lint(on_icestick(contents.clone()));
        lint(Assembly::new(contents, boards[index % 3].clone(), serials[index % 2]).unwrap());
    }
}
