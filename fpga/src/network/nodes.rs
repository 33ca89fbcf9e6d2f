//! The referee of an election that spans boards.

use itertools::Itertools;
use ringsmith_hdl::board::protocol::READ;
use ringsmith_hdl::board::retry_clocks;
use ringsmith_hdl::election::IdWidth;
use ringsmith_sim::election::Scenario;
use ringsmith_testbench::election::{NodeOutputs, judge};

use super::rig::{Rig, Watcher};
use super::{Halt, Referee};
use crate::board::{BoardError, Election};
use crate::monitor::NodeView;

/// An attempt that a trouble has spoilt may have to run out, and the next must succeed.
const ATTEMPTS: u64 = 2;

/// Reads the monitors until they agree, and compares them with the model's election.
pub(super) struct Nodes<'a> {
    scenario: &'a Scenario,
    width: IdWidth,
}

impl<'a> Nodes<'a> {
    pub fn new(scenario: &'a Scenario) -> Result<Self, BoardError> {
        Ok(Self { scenario, width: Election::of(scenario)?.width })
    }

    fn compare(&self, views: &[NodeView], clocks: u64) -> Result<(), Halt> {
        let outputs = |view: &NodeView| NodeOutputs {
            leader_id: view.leader_id.unwrap_or_default(),
            done: view.leader_id.is_some(),
            leader: view.leader,
            error: false,
        };
        let outputs = views.iter().map(outputs).collect_vec();
        let messages = views.iter().map(|view| u64::from(view.messages)).sum();
        let report = judge(self.scenario, &outputs, messages, clocks).map_err(BoardError::from)?;
        let verdict = report.to_string();
        let cause = verdict.trim().trim_start_matches("fail: ");
        if report.passed() { Ok(()) } else { Err(Halt::Failed(cause.into())) }
    }
}

impl Watcher for Nodes<'_> {}

impl Referee for Nodes<'_> {
    fn recovery_clocks(&self) -> u64 {
        1500 * self.scenario.ids.len() as u64
    }

    fn await_recovery(rig: &mut Rig<Self>) -> Result<u64, Halt> {
        let Nodes { scenario, width } = rig.watcher;
        let patience = rig.slow(ATTEMPTS * u64::from(retry_clocks(scenario.ids.len(), width)));
        let (start, id_bits) = (rig.clocks(), width.bits());
        let (mut views, mut read_at) = (Vec::new(), start);
        while rig.clocks() - start < patience {
            let replies = rig.ask(READ, NodeView::bytes(id_bits))?;
            let latest = replies.iter().map(|it| NodeView::unpack(id_bits, it)).collect_vec();
            if latest == views && views.iter().all(|view| view.leader_id.is_some()) {
                rig.watcher.compare(&views, rig.clocks())?;
                let mut boards = rig.boards().zip(&views);
                return match boards.position(|(board, view)| !leds_show(&board.leds(), view)) {
                    None => Ok(read_at),
                    Some(index) => Err(Halt::Failed(format!(
                        "the LEDs of board {index} disagree with its monitor: {}",
                        views[index]
                    ))),
                };
            }
            (views, read_at) = (latest, rig.clocks());
        }
        let boards =
            views.iter().enumerate().map(|(index, view)| format!("\n  board {index}: {view}"));
        Err(Halt::Failed(format!(
            "after {patience} clocks, not every board knows a leader{}",
            boards.format("")
        )))
    }
}

fn leds_show(leds: &[bool], view: &NodeView) -> bool {
    let pattern = u64::from(view.leader) | 1 << 1 | u64::from(view.leader_id.unwrap_or(0)) << 2;
    (0..).zip(leds).all(|(led, &is_lit)| is_lit == (pattern >> led & 1 == 1))
}
