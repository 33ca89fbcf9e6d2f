//! The properties as assertions, with Yosys scripts that prove them again.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use ringsmith_sim::ring::{Algorithm, Goal, PortRole, RingModel, Scheduler, StateBit};
use ringsmith_testbench::gates::{Gate, Graph, Wire};
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::prove::Property;

use super::proofs::Proof;
use super::taps::{taps, wrapped};
use crate::template::fill;

/// ABC's commands, and what it prints once they have proved the assertions. Induction is quick at
/// large sizes for a property of a step or two, but gets nowhere with a counter.
const INDUCTION: (&str, &str) = ("pdr", "Property.proved");
const REACHABILITY: (&str, &str) = ("&get; &reachy -B 100000000 -F 100000000", "miter.is.proved");

/// The files that every script needs, by name.
pub(super) fn common_files(hardware: &Hardware) -> [(String, String); 4] {
    let properties = if hardware.ring().is_arbiter() {
        concat!(include_str!("templates/probe.v"), include_str!("templates/arbiter.v"))
    } else {
        concat!(include_str!("templates/probe.v"), include_str!("templates/ring.v"))
    };
    let masking = hardware.behind_votes().map(|protected| {
        fill(include_str!("templates/masking.v"), &protected, &state_marks(&protected))
    });
    let properties = &*[properties, &masking.unwrap_or_default()].concat();
    let [taps, state] = state_marks(hardware);
    let (ring, algorithm) = (hardware.ring(), hardware.ring().algorithm());
    let is_stage = |plane| {
        algorithm.variables.iter().any(|it| it.follows.is_some() && it.bits.contains(&plane))
    };
    let owner = |bit: StateBit| {
        format!("{}[{}]", if is_stage(bit.plane) { "clk" } else { "let_move" }, bit.cell)
    };
    let owners = ring.state_bits().map(owner).collect_vec();
    let values = [
        taps,
        state,
        ("OWNERS", wrapped(owners.into_iter().rev()).join("\n")),
        // The properties know this port even in a ring that has no token.
        ("MARK", if ring.is_arbiter() { "grant" } else { "token" }.into()),
        ("FIRSTOUTPUT", if ring.has_token() { "result[N-1:0]" } else { "0" }.into()),
        ("LEGAL", legality(ring)),
        ("GOAL", goal(ring)),
        // With `legal always`, a run may meet the predicate before it is legal.
        ("UNSETTLED", if algorithm.legal.always { "steps <= BOUND" } else { "!legal" }.into()),
    ];
    [
        (format!("{}_properties.v", hardware.verilog().top()), properties),
        ("read.ys".into(), include_str!("templates/read.ys")),
        ("lower.ys".into(), include_str!("templates/lower.ys")),
        ("tick.v".into(), include_str!("templates/tick.v")),
    ]
    .map(|(name, template)| (name, fill(template, hardware, &values)))
}

/// The wires that reach the flip-flops, and the list of their bits.
fn state_marks(hardware: &Hardware) -> [(&'static str, String); 2] {
    let taps = taps(hardware);
    let mut declarations = taps.iter().unique_by(|tap| &tap.signal).map(|tap| match tap.width {
        1 => format!("  (* hierconn *) wire \\dut.{} ;", tap.signal),
        width => format!("  (* hierconn *) wire [{}:0] \\dut.{} ;", width - 1, tap.signal),
    });
    let names = taps.iter().map(|tap| format!("\\dut.{} {}", tap.signal, tap.select()));
    [("TAPS", declarations.join("\n")), ("STATE", wrapped(names).join("\n"))]
}

/// Drives `legal` with the ring's predicate.
fn legality(ring: &RingModel) -> String {
    let algorithm = ring.algorithm();
    if algorithm.legal.is_one_token
        && algorithm.transits.is_empty()
        && ring.output_plane(PortRole::Token).is_some()
    {
        return "  assign legal = token != 0 && (token & (token - 1'b1)) == 0;".into();
    }
    let (mut graph, mut names) = (Graph::default(), BTreeMap::from([(0, "1'b0".to_owned())]));
    let mut stored = vec![Wire::LOW; ring.n() * ring.planes()];
    for (index, bit) in ring.state_bits().enumerate() {
        let wire = graph.input();
        stored[bit.cell * ring.planes() + bit.plane] = wire;
        names.insert(wire.gate(), format!("state[{index}]"));
    }
    let inputs = vec![Wire::LOW; ring.n() * ring.inputs().len()];
    let legal = graph.record(|| ring.clock(&stored, &inputs, None).legal);
    let mut needed = BTreeSet::from([legal.gate()]);
    for (index, gate) in graph.gates().iter().enumerate().rev() {
        if needed.contains(&index) {
            needed.extend(gate.operands().map(Wire::gate));
        }
    }

    let name = |wire: Wire| {
        let plain = names.get(&wire.gate()).cloned().unwrap_or(format!("g{}", wire.gate()));
        if wire.is_inverted() { format!("!{plain}") } else { plain }
    };
    let mut gates = needed.into_iter().filter_map(|index| match graph.gates()[index] {
        Gate::And(a, b) => Some(format!("  wire g{index} = {} & {};\n", name(a), name(b))),
        Gate::Xor(a, b) => Some(format!("  wire g{index} = {} ^ {};\n", name(a), name(b))),
        Gate::Low | Gate::Input => None,
    });
    let meaning = if algorithm.legal.is_one_token {
        "There is exactly one token"
    } else {
        "The rule file's `legal`"
    };
    format!("  // {meaning}, as gates.\n{}  assign legal = {};", gates.join(""), name(legal))
}

/// The assertions of a bare ring's closure module.
fn goal(ring: &RingModel) -> String {
    let Algorithm { legal, goal, coins, .. } = ring.algorithm();
    let is_silent = *goal == Goal::Silent && !ring.has_own_clocks();
    // A coin may leave an enabled cell as it was.
    let shows_dead_ends = coins.is_empty();
    let assertions = [
        (!legal.always, "if (was_legal) assert (legal);"),
        (legal.is_one_token, "if (legal) assert ((token & (token - 1'b1)) == 0);"),
        (!legal.always && is_silent, "if (was_legal) assert (!stepped);"),
        (shows_dead_ends && goal.keeps_moving(), "assert (!stuck);"),
        (shows_dead_ends && !goal.keeps_moving(), "if (stuck) assert (is_stuck_legally);"),
    ];
    assertions
        .iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, line)| format!("    {line}"))
        .join("\n")
}

/// Whether a property is a plain assertion for this ring. Probability 1 is not, and nor is a claim
/// about the states that `legal always` picks out.
fn is_assertable(ring: &RingModel, property: Property) -> bool {
    let (always, has_coins) = (ring.algorithm().legal.always, !ring.algorithm().coins.is_empty());
    match property {
        Property::Control | Property::UpsetSafety => true,
        Property::Response => !has_coins,
        Property::Closure => !(always && (has_coins || ring.is_arbiter())),
        Property::Convergence => !(has_coins || always && ring.is_arbiter()),
        _ => !always && !has_coins,
    }
}

/// A script for closure, and one for each other property that was proved, by name.
pub(super) fn scripts(hardware: &Hardware, proofs: &[Proof]) -> Vec<(String, String)> {
    let properties = [
        Property::Closure,
        Property::Control,
        Property::Response,
        Property::UpsetSafety,
        Property::Wait,
        Property::Overtaking,
        Property::Convergence,
    ];
    let assertable = properties.into_iter().filter(|&it| is_assertable(hardware.ring(), it));
    let scripts = assertable.filter_map(|property| {
        let is_stated = |proof: &&Proof| {
            let is_proved = property == Property::Closure || proof.findings.get(property).is_some();
            is_proved && proof.findings.refutation().is_none()
        };
        let stated = proofs.iter().filter(is_stated);
        let text = stated.map(|proof| proving_again(hardware, property, proof)).join("\n");
        (!text.is_empty()).then(|| (format!("{property}.ys"), text))
    });
    let masking = hardware.behind_votes().map(|_| {
        let module = format!("{}_masking", hardware.verilog().top());
        ("masking.ys".into(), script(&module, "", INDUCTION))
    });
    masking.into_iter().chain(scripts).collect()
}

/// The commands that prove one property under the scheduler of `proof`.
fn proving_again(hardware: &Hardware, property: Property, proof: &Proof) -> String {
    let module = format!("{}_{}", hardware.verilog().top(), property.name().replace('-', "_"));
    let bound = proof.findings.bound(property);
    let is_synchronous = u8::from(proof.scheduler == Scheduler::Synchronous);
    let settings = [
        (!hardware.ring().is_arbiter()).then(|| format!(" -chparam SYNCHRONOUS {is_synchronous}")),
        (proof.scheduler == Scheduler::Central).then(|| " -chparam CENTRAL 1".to_owned()),
        bound.map(|bound| format!(" -chparam BOUND {bound}")),
    ];
    let engine = if bound.is_some() { REACHABILITY } else { INDUCTION };
    script(&module, &settings.iter().flatten().join(""), engine)
}

fn script(module: &str, settings: &str, (engine, success): (&str, &str)) -> String {
    let abc = format!("yosys-abc -c \"read model.aig; strash; orpos; {engine}\"");
    format!(
        "script read.ys\n\
         hierarchy -check -top {module}{settings}\n\
         script lower.ys\n\
         exec -expect-stdout {success} -- {abc} | tee abc.log\n"
    )
}
