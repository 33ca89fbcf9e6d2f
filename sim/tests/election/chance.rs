//! Protocols that draw lots.

use itertools::Itertools;
use ringsmith_sim::election::{Demands, Failure, Protocol, Scenario, check, compare};

use crate::{builtin, edited, run};

fn itai_rodeh_with(from: &str, to: &str) -> Protocol {
    edited("itai-rodeh", from, to)
}

#[test]
fn nodes_that_are_all_alike_each_win_about_as_often() {
    let winner = |seed| {
        let scenario = Scenario { seed, ..Scenario::new(builtin("itai-rodeh"), vec![7; 4]) };
        run(&scenario).leader.unwrap().index
    };
    let wins = (0..2000).map(winner).counts();
    assert!((0..4).all(|node| (420..580).contains(&wins[&node])), "{wins:?}");
}

#[test]
fn a_scenario_s_draws_come_first() {
    let draws = vec![vec![9, 9, 1], vec![3], vec![9, 9, 2]];
    let report = run(&Scenario { draws, ..Scenario::new(builtin("itai-rodeh"), vec![5, 5, 5]) });
    assert_eq!((report.leader.unwrap().index, report.messages), (2, 7 + 6 + 5));
}

#[test]
fn itai_rodeh_has_one_leader_and_can_always_end() {
    for n in 2..=6 {
        let finding = check(&builtin("itai-rodeh"), n).unwrap();
        assert!(finding.worst_messages.is_ok() && finding.most_messages().is_none());
        assert!(run(&finding.witness).leader.is_ok());
    }
    let bounded = Demands { max_messages: Some(1000), ..Demands::default() };
    let findings = bounded.check(&builtin("itai-rodeh"), &[3]).unwrap();
    assert_eq!(findings[0].worst_messages, Err(Failure::NoBound { limit: 1000 }));
}

#[test]
fn planted_faults_are_found_and_replay() {
    let failure = |from, to, n| {
        let finding = check(&itai_rodeh_with(from, to), n).unwrap();
        assert!(run(&finding.witness).leader.is_err(), "{to}");
        finding.worst_messages.expect_err(to)
    };
    assert!(matches!(failure("tied: true", "tied: false", 3), Failure::TwoLeaders { .. }));
    assert_eq!(failure("if message.tied", "if true", 2), Failure::CannotEnd);
    assert!(matches!(failure("random()", "id", 3), Failure::Endless { .. }));
    assert!(matches!(failure("announce(id)", "announce(lot)", 3), Failure::ForeignId { .. }));
    let rare = "random(); assert!(lot != 200)";
    assert!(matches!(failure("random()", rare, 2), Failure::Panics { .. }));
    // Fokkink and Pang show that it needs the links' order.
    failure("#![anonymous]", "#![anonymous] #![unordered]", 3);
}

#[test]
fn a_word_can_be_tossed_as_a_coin() {
    let coin = itai_rodeh_with("random()", "if random() < 128 { 0 } else { 1 }");
    assert!(check(&coin, 3).unwrap().worst_messages.is_ok());
    let picky =
        itai_rodeh_with("random()", "{ let x = random(); if x + x == 154 { 0 } else { 1 } }");
    assert!(check(&picky, 2).unwrap_err().to_string().contains("--draws"));
    let wide = Demands { draws: Some(80), id_bits: Some(8), ..Demands::default() };
    assert!(wide.check(&picky, &[2]).unwrap()[0].worst_messages.is_ok());
}

#[test]
fn a_draw_that_cannot_prolong_a_run_leaves_a_worst_case() {
    let decoy = "if random() < random() { send(Left, id); } send(Right, id);";
    let finding = check(&edited("chang-roberts", "send(Right, id);", decoy), 3).unwrap();
    assert_eq!((finding.most_messages(), run(&finding.witness).messages), (Some(9), 9));
}

/// Two nodes tie with odds of 1 in 256, at 4 messages a time, and then need 3.
#[test]
fn the_mean_of_two_nodes_is_within_its_interval() {
    let row = compare(&[builtin("itai-rodeh")], &[2], 10_000, 1).unwrap().remove(0);
    let error = row.random_mean_error.unwrap();
    assert!((row.random_mean - (3.0 + 4.0 / 255.0)).abs() < error && error < 0.006, "{row:?}");
}
