//! Faults planted in the core, the links, the compiler's output and the netlist are all caught.

use ringsmith_hdl::election::IdWidth;
use ringsmith_testbench::election::{NodeOutputs, judge};
use ringsmith_testbench::tools::ice40;

use super::*;

const WIDTH: IdWidth = IdWidth::Eight;

fn trials() -> Vec<Scenario> {
    let plain = Scenario { deadline: Some(20_000), ..scenario("stages", &[5, 2, 200, 7, 131]) };
    let flip = vec!["300:1.left:flip".parse().unwrap()];
    let cut = vec!["300:1.left:cut".parse().unwrap()];
    vec![
        plain.clone(),
        Scenario { initiators: vec![2], swapped: vec![0, 1], ..plain.clone() },
        Scenario { link_faults: flip, ..plain.clone() },
        Scenario { link_faults: cut, ..plain },
    ]
}

fn is_caught(hardware: &Simulator) -> bool {
    trials().iter().any(|trial| hardware.run(trial).unwrap().mismatch.is_some())
}

fn assert_all_caught(faults: &[(&str, &str)]) {
    let (sound, words) = (Simulator::blank_verilog(WIDTH), image(&trials()[0]).words());
    assert!(!is_caught(&Simulator::from_verilog(&sound, WIDTH, &words).unwrap()));
    for (right, wrong) in faults {
        assert_eq!(sound.matches(right).count(), 1, "`{right}` should be in the node once");
        let faulty = Simulator::from_verilog(&sound.replace(right, wrong), WIDTH, &words).unwrap();
        assert!(is_caught(&faulty), "`{wrong}` went unnoticed");
    }
}

#[test]
fn faults_in_the_core() {
    assert_all_caught(&[
        ("no_borrow ? word[9] : word[11]", "no_borrow ? word[11] : word[9]"),
        ("is_leader <= leads &", "is_leader <= halted &"),
        ("assign sent = core_posted;", "assign sent = 1'b0;"),
        ("| fault | expired", "| fault"),
    ]);
}

#[test]
fn faults_in_the_links() {
    assert_all_caught(&[
        ("level <= word[position];", "level <= word[position] & (position != 3'd7);"),
        ("parity <= parity ^ level;", "parity <= parity | level;"),
        (" | (ending & parity_q)", ""),
        ("{7'd0, ~newest_n_q}", "{7'd0, newest_n_q}"),
    ]);
}

#[test]
fn faults_in_the_compiled_program() {
    const SKIP_MASK: u16 = 0b111 << 9;
    let (sound, image) = (Simulator::blank_verilog(WIDTH), image(&trials()[0]));
    let mut planted = 0;
    for (address, word) in image.words().into_iter().enumerate() {
        let wrong = match word >> 12 {
            0 if word & SKIP_MASK != 0 => word ^ SKIP_MASK,
            // The wrong port, or the wrong word to send.
            2 | 4 | 5 => word ^ 1,
            _ => continue,
        };
        let mut words = image.words();
        words[address] = wrong;
        let faulty = Simulator::from_verilog(&sound, WIDTH, &words).unwrap();
        assert!(is_caught(&faulty), "{wrong:04x} at {address:02x} went unnoticed");
        planted += 1;
    }
    assert!(planted >= 20, "{planted}");
}

#[test]
fn gates_match_the_rtl_until_a_lut_is_changed() {
    let image = image(&trials()[0]);
    let netlist = Simulator::synthesize(&image, WIDTH).unwrap();
    let (rtl, gates) = (hardware(&trials()[0]), Simulator::gates(&image, WIDTH).unwrap());
    for trial in trials() {
        assert_eq!(gates.run(&trial).unwrap(), rtl.run(&trial).unwrap());
    }

    let text = netlist.gates().unwrap();
    let driver = text.find(".O(left_rx_ack").or(text.find(".O(sent)")).unwrap();
    let table = text[..driver].rfind("LUT_INIT(").unwrap() + "LUT_INIT(".len();
    let changed = format!("{}~{}", &text[..table], &text[table..]);
    let changed = ice40::with_cell_models("election_node", &changed).unwrap();
    assert!(is_caught(&Simulator::from_gates(&changed, WIDTH).unwrap()));
}

#[test]
fn final_outputs_alone_are_judged_too() {
    let scenario = scenario("stages", &[5, 2, 9, 7]);
    let right = elects(&scenario).nodes;
    let signal = |nodes: &[NodeOutputs], messages| {
        let report = judge(&scenario, nodes, messages, 0).unwrap();
        report.mismatch.map(|mismatch| mismatch.difference.signal)
    };
    assert_eq!(signal(&right, 16), None);
    assert_eq!(signal(&right, 17), Some("messages"));
    for (wrong, name) in [
        (NodeOutputs { leader: true, ..right[3] }, "leader"),
        (NodeOutputs { leader_id: 5, ..right[3] }, "leader_id"),
        (NodeOutputs::default(), "done"),
        (NodeOutputs { error: true, ..right[3] }, "error"),
    ] {
        assert_eq!(signal(&[&right[..3], &[wrong]].concat(), 16), Some(name));
    }
}
