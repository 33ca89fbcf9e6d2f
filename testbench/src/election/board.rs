//! The verdict on hardware that shows only its final outputs and a count, as a board does.

use itertools::Itertools;
use ringsmith_protocol::{Inlet, Step};
use ringsmith_sim::election::{ElectionError, Leader, Protocol, Scenario};

use super::{Alarm, Difference, Mismatch, NodeOutputs, Report};

/// Compares what the nodes show at the end with a run of the model.
///
/// The count and the choice of leader are each compared unless timing or draws may change them. The
/// report has `bits` only where it compared the count.
pub fn judge(
    scenario: &Scenario,
    nodes: &[NodeOutputs],
    messages: u64,
    clocks: u64,
) -> Result<Report, ElectionError> {
    let model = Scenario { schedule: Vec::new(), ..scenario.clone() }.run(|_, _| {})?;
    let alarms =
        nodes.iter().positions(|node| node.error).map(|node| Alarm { node, clock: clocks });
    let (nodes, alarms) = (nodes.to_vec(), alarms.collect());
    let mut report = Report { nodes, messages, clocks, alarms, ..Report::default() };
    let mut leader = match model.leader {
        Ok(leader) => leader,
        Err(failure) => return Ok(Report { failure: Some(failure), ..report }),
    };
    let fixed = Fixed::in_protocol(&scenario.protocol);
    if !fixed.leader {
        let shown = report.leader().map(|it| Leader { id: scenario.ids[it.index], ..it });
        leader = shown.unwrap_or(leader);
    }
    let outputs = report.nodes.iter().enumerate().find_map(|(node, &shown)| {
        NodeOutputs::knowing(leader.id, node == leader.index).difference(node, shown)
    });
    let count = (fixed.count && messages != model.messages).then(|| Difference {
        node: None,
        ..Difference::new(0, "messages", model.messages, messages)
    });
    report.mismatch = outputs.or(count).map(|difference| Mismatch { clock: clocks, difference });
    report.bits = (fixed.count && report.passed()).then_some(model.bits);
    Ok(report)
}

/// What is known to be the same in every run of one ring.
struct Fixed {
    leader: bool,
    count: bool,
}

impl Fixed {
    fn in_protocol(protocol: &Protocol) -> Self {
        let chooses = |step: &Step| matches!(step, Step::Receive { from: Inlet::Either(_), .. });
        let program = protocol.program();
        match protocol.builtin() {
            _ if program.draws() => Self { leader: false, count: false },
            Some(builtin) => Self { leader: true, count: !builtin.depends_on_timing() },
            None => {
                let is_determinate = !program.steps.iter().any(chooses);
                Self { leader: is_determinate, count: is_determinate }
            }
        }
    }
}
