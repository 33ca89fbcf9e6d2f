//! The text of the rings' Verilog, and the requests that are refused.

use itertools::{Itertools, iproduct};
use ringsmith_hdl::netlist::{Direction, Module};
use ringsmith_hdl::ring::{Options, Ring, Style};
use ringsmith_sim::ring::{Additions, CATALOGUE, MAX_CELLS, Params, RingModel, RuleFile};

fn ring(name: &str, cells: usize) -> Ring {
    Ring::new(name, cells, None).unwrap()
}

fn styled(style: Style) -> Options {
    Options { style, ..Options::default() }
}

#[test]
fn snapshots() {
    for name in CATALOGUE.iter().map(|it| it.name) {
        insta::assert_snapshot!(name, ring(name, 5).verilog(&Options::default()).unwrap());
    }
    let three_bit = ring("three-bit", 5);
    let arbiter = Options { arbiter: true, ..Options::default() };
    insta::assert_snapshot!("vector", three_bit.verilog(&styled(Style::Vector)).unwrap());
    insta::assert_snapshot!("arbiter", three_bit.verilog(&arbiter).unwrap());
    insta::assert_snapshot!("instrumented", three_bit.instrumented("probed").unwrap().verilog());
}

#[test]
fn the_text_is_short_narrow_and_repeatable_at_any_size() {
    for cells in [2, 1000, MAX_CELLS] {
        let chains = CATALOGUE.iter().map(|it| it.name).map(|name| (name, Style::Chain));
        for (name, style) in chains.chain([("three-bit", Style::Vector)]) {
            let odd = if cells == 2 { 3 } else { (cells - 1) | 1 };
            let cells = if Ring::new(name, cells, None).is_ok() { cells } else { odd };
            let text = ring(name, cells).verilog(&styled(style)).unwrap();
            assert!(text.lines().count() < 150, "{name} at {cells}");
            assert!(text.lines().all(|line| line.len() <= 100 && line.is_ascii()), "{text}");
            assert_eq!(text, ring(name, cells).verilog(&styled(style)).unwrap());
        }
    }
}

#[test]
fn sizes_past_the_limits_are_refused() {
    for cells in [0, 1, MAX_CELLS + 1, usize::MAX] {
        let message = Ring::new("three-bit", cells, None).unwrap_err().to_string();
        assert_eq!(message, format!("a ring has 2 to 65536 cells, not {cells}"));
    }
    for states in [0, 1, 65_537] {
        assert!(Ring::new("dijkstra-k", 2, Some(states)).is_err());
    }
    assert!(Ring::new("three-bit", 4, Some(4)).is_err());
    assert!(Ring::new("dijkstra-k", 4, Some(3)).unwrap().ensure_assumptions_hold().is_err());
}

#[test]
fn names_that_tools_would_reject_are_refused() {
    let long = "a".repeat(65);
    let cases = [
        ("", "not an identifier"),
        ("9lives", "not an identifier"),
        ("a; b\n", "not an identifier"),
        ("module", "keyword"),
        ("logic", "keyword"),
        ("token", "a signal inside"),
        (&long, "longer than 64"),
    ];
    for (name, cause) in cases {
        let options = Options { name: Some(name.into()), ..Options::default() };
        let message = ring("three-bit", 4).verilog(&options).unwrap_err().to_string();
        assert!(message.contains(cause) && !message.contains('\n'), "{message}");
    }
}

#[test]
fn only_rings_that_survive_any_schedule_get_an_arbiter() {
    let options = Options { arbiter: true, ..Options::default() };
    let offered: Vec<_> = CATALOGUE
        .iter()
        .map(|it| it.name)
        .filter(|name| ring(name, 5).verilog(&options).is_ok())
        .collect();
    assert_eq!(
        offered,
        ["three-bit", "dijkstra-k", "dijkstra-3", "dijkstra-4", "five-state", "beauquier"]
    );
}

#[test]
fn no_name_that_the_verilog_uses_can_clash_with_a_variable_of_that_name() {
    let design = |name: &str, style, arbiter| {
        let text = format!(
            "ring r  var x : 0..2  var {name} : bool  token enabled
             rule a: first && x == left.x -> x := (x + 1) % 3
             rule b: !first && x != left.x -> x := left.x, {name} := left.{name}"
        );
        let model = RingModel::from_rules(&RuleFile::new("r.ring", &text), 3, &Params::new());
        let model = model.ok()?.with(Additions { arbiter, protect: true, reset: true }).ok()?;
        Ring::of(&model).design(&styled(style)).ok()
    };
    let declared = |module: &Module| {
        let inputs = module.ports.iter().filter(|it| it.direction == Direction::Input);
        let names = inputs.map(|it| &it.name).chain(module.wires.iter().map(|it| &it.name));
        let names = names.chain(module.registers.iter().map(|it| &it.name));
        names.chain(module.instances.iter().map(|it| &it.name)).cloned().collect_vec()
    };
    for (style, arbiter) in iproduct!(Style::ALL, [false, true]) {
        let usual = design("y", style, arbiter).unwrap();
        for name in usual.modules.iter().flat_map(declared).unique() {
            for module in design(&name, style, arbiter).iter().flat_map(|it| &it.modules) {
                assert_eq!(declared(module).into_iter().duplicates().next(), None, "{name}");
            }
        }
    }
}
