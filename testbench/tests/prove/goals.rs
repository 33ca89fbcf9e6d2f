//! Rings with other goals than a circulating token, and rings with coins.

use ringsmith_hdl::ring::Style;
use ringsmith_sim::ring::check::check;
use ringsmith_sim::ring::{Params, RingModel, RuleFile, Scheduler};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::{Flaw, Property, Subject};

use crate::{generated, prove};

const COLOURING: &str = include_str!("../../../sim/rules/rings/colouring.ring");
const HUANG: &str = include_str!("../../../sim/rules/rings/huang.ring");
const HERMAN: &str = include_str!("../../../sim/rules/rings/herman.ring");
const BEAUQUIER: &str = include_str!("../../../sim/rules/rings/beauquier.ring");
/// Values spread from cell 0, which counts down to 0.
const COUNTDOWN: &str = "ring countdown  var x : 0..2
    rule down: first && x > 0 -> x := x - 1
    rule copy: !first && x != left.x -> x := left.x";

fn ring(text: &str, n: usize) -> RingModel {
    RingModel::from_rules(&RuleFile::new("test.ring", text), n, &Params::new()).unwrap()
}

fn flaw(ring: &RingModel, scheduler: Scheduler) -> Option<Flaw> {
    prove(&generated(ring), scheduler).refutation().map(|(_, flaw, _)| flaw)
}

#[test]
fn each_goal_gives_the_verdict_and_the_bound_of_check() {
    let countdown = |ending| format!("{COUNTDOWN}\n{ending}");
    let mut verdicts = Vec::new();
    for (text, n) in [
        (COLOURING.to_owned(), 5),
        (HUANG.to_owned(), 3),
        (HUANG.to_owned(), 4),
        (countdown("legal all(x == 0)  goal silent"), 4),
        (countdown("legal all(x < 2)"), 4),
        (countdown("legal count(x == 1) == 0"), 4),
        (countdown("legal always count(x == 1) == 0"), 4),
        ("ring blink  var x : bool  rule flip: first -> x := !x  rule off: !first && x -> x := false  legal count(x && !first) == 0  goal live".into(), 3),
    ] {
        let ring = ring(&text, n);
        let design = generated(&ring);
        for scheduler in Scheduler::ALL {
            let bound = prove(&design, scheduler).bound(Property::Convergence);
            assert_eq!(bound, check(&ring, scheduler).unwrap().verdict.worst_steps(), "{text}: {scheduler}");
            verdicts.push(bound.is_some());
        }
    }
    assert!(verdicts.contains(&true) && verdicts.contains(&false));
}

#[test]
fn a_goal_that_is_missed_is_named() {
    let missed = |ending| flaw(&ring(&format!("{COUNTDOWN}\n{ending}"), 3), Scheduler::Central);
    assert_eq!(missed("legal all(x < 2)  goal silent"), Some(Flaw::KeepsMoving));
    assert_eq!(missed("legal all(x < 2)  goal live"), Some(Flaw::Stops));
}

#[test]
fn outputs_that_hide_a_legal_state_are_refuted() {
    let honest = ring(COLOURING, 4);
    let lying = ring(&COLOURING.replace("colour = c", "colour = c == 2 ? 2 : 0"), 4);
    let theirs = Hardware::generated(&lying, Style::Chain, None).unwrap();
    let hardware = Hardware::new(&honest, theirs.verilog().clone(), theirs.state_path().cloned());
    let findings = prove(&Subject::read(&hardware).unwrap(), Scheduler::Central);
    assert_eq!(findings.refutation().unwrap().1, Flaw::WrongOutput);
}

#[test]
fn coins_are_proved_with_probability_1_and_no_bound() {
    let findings = prove(&generated(&ring(HERMAN, 5)), Scheduler::Synchronous);
    assert!(findings.refutation().is_none() && findings.get(Property::Convergence).is_some());
    assert_eq!(findings.bound(Property::Convergence), None);
    assert_eq!(flaw(&ring(BEAUQUIER, 5), Scheduler::Central), None);
    assert!(flaw(&ring(HERMAN, 5), Scheduler::Central).is_some());
    // Coins that decide nothing: a ring of equal cells is stuck, or else no token ever moves.
    for (toss, wanted) in [("x : left.x", Flaw::DeadEnd), ("!x : x == false", Flaw::Starves(0))] {
        let no_luck = HERMAN.replace("x := heads", &format!("x := heads ? {toss}"));
        assert_eq!(flaw(&ring(&no_luck, 5), Scheduler::Synchronous), Some(wanted));
    }
}
