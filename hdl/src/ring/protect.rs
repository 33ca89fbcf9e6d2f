//! Three copies of every register behind a vote, added to a finished design.

use ringsmith_sim::ring::{COPIES, copy_name};

use crate::netlist::{BinaryOp, Design, Expr, Instance, Module, ReduceOp, Register, Wire};

/// What the header says of it.
pub(super) const NOTE: &str = "Each flip-flop has three copies behind a vote, so one upset changes \
    no output but `upset`, and is gone after the next edge. `(* keep *)` stops Yosys from merging \
    the copies; with another tool, check its count of flip-flops.";
/// What is wrong with a ring whose [`names_clash`].
pub(super) const NAME_CLASH: &str =
    "has a name that starts with `copy0_`, `copy1_` or `copy2_`, as protection's own do";
const DOC: &str = "high while the copies of a register disagree, which the next edge mends";

/// Protects every register, and gives every module above one the port `upset`.
///
/// Synthesis is told to keep the copies apart, except for those of `idle`, which nothing needs.
pub(super) fn add_to(design: &mut Design, idle: Option<&str>) {
    let mut protected: Vec<String> = Vec::new();
    for module in &mut design.modules {
        let mut alarms = triplicate(module, idle);
        for at in 0..module.instances.len() {
            let Instance { module: inner, name, count, .. } = &module.instances[at];
            if protected.contains(inner) {
                let name = module.unused_name(format!("upset_{name}"));
                let upsets = module.net(&name, count.unwrap_or(1));
                alarms.push(upsets.reduce(ReduceOp::Any));
                module.instances[at].connections.push(("upset".into(), upsets));
            }
        }
        if let Some(any) = alarms.into_iter().reduce(|any, alarm| any | alarm) {
            module.output("upset", any, DOC);
            protected.push(module.name.clone());
        }
    }
}

/// Makes each register the vote of three, which all take its next value at every edge. So the logic
/// is as it was, and one flipped copy is outvoted and then overwritten.
///
/// The registers come copy by copy. Returns, for each one that was there, whether its copies disagree.
pub(super) fn triplicate(module: &mut Module, idle: Option<&str>) -> Vec<Expr> {
    let originals = module.registers.clone();
    let (mut votes, mut alarms) = (Vec::new(), Vec::new());
    let mut copies: [Vec<Register>; COPIES] = Default::default();
    for original in &originals {
        let (name, width) = (&original.name, original.next.width());
        let next = module.unused_name(format!("{name}_next"));
        let value = Some(original.next.clone());
        module.wires.push(Wire { name: next.clone(), width, value, doc: original.doc.clone() });
        let [a, b, c] = std::array::from_fn(|copy| {
            let register = Register {
                name: copy_name(name, copy),
                next: Expr::net(&next, width),
                is_kept: idle != Some(name),
                doc: String::new(),
                ..original.clone()
            };
            copies[copy].push_mut(register).q()
        });
        alarms.push(a.binary(BinaryOp::NotEqual, &b) | a.binary(BinaryOp::NotEqual, &c));
        let vote = (a.clone() & b.clone()) | (a & c.clone()) | (b & c);
        let doc =
            if votes.is_empty() { "Each register is the majority of three copies." } else { "" };
        votes.push(Wire { name: name.clone(), width, value: Some(vote), doc: doc.into() });
    }
    module.wires.splice(0..0, votes);
    module.registers = copies.concat();
    alarms
}

/// Whether a net is named as a copy would be.
pub(super) fn names_clash(module: &Module) -> bool {
    let is_like_a_copy =
        |name: &str| (0..COPIES).any(|copy| name.starts_with(&copy_name("", copy)));
    module.nets().any(|net| net.name().is_some_and(is_like_a_copy))
}
