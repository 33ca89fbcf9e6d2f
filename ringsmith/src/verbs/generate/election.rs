//! `gen` for an election.

use anyhow::Result;
use ringsmith_hdl::election::{DEFAULT_NAME, IdWidth, Image, Ring, compile};
use ringsmith_sim::election::{Protocol, Scenario};

use super::args::Args;
use crate::options::values::List;

/// The protocol's machine code.
pub fn image(args: &Args) -> Result<Image> {
    args.hardware.for_election()?;
    Ok(compile(args.design.protocol()?.program())?)
}

/// The top module's name, and the file.
pub fn verilog(args: &Args) -> Result<(&str, String)> {
    args.hardware.for_election()?;
    let protocol = args.design.protocol()?;
    let (nodes, largest_id) = match &args.election.ids {
        Some(List(ids)) => {
            args.design.ensure_size_suits(ids)?;
            Scenario::new(protocol.clone(), ids.clone()).validate()?;
            (ids.len(), ids.iter().copied().max().unwrap_or(0))
        }
        None => (args.design.size_or_default()?, 0),
    };
    let image = compile(protocol.program())?;
    let is_large = nodes > Ring::most_nodes(&image, IdWidth::Eight);
    let width = IdWidth::choose(args.hardware.id_bits.or(is_large.then_some(16)), largest_id)?;
    let mut ring = Ring::new(&image, width, nodes)?;
    if let Some(deadline) = args.election.deadline {
        ring = ring.with_deadline(deadline);
    }
    let name = args.hardware.name.as_deref().unwrap_or(DEFAULT_NAME);
    let mut design = ring.design(name)?;
    design.header.push(command(&protocol, &ring, name));
    Ok((name, design.verilog()))
}

/// The line of the header that says which protocol this is, and how to make the file again.
fn command(protocol: &Protocol, ring: &Ring, name: &str) -> String {
    const LONGEST_FILE_NAME: usize = 60;
    let design = match protocol.builtin() {
        Some(builtin) => builtin.name().into(),
        None => {
            let plain =
                |c: char| if c.is_ascii_alphanumeric() || "./-".contains(c) { c } else { '_' };
            let file: String = protocol.name().chars().take(LONGEST_FILE_NAME).map(plain).collect();
            format!("--program {file}")
        }
    };
    let (nodes, bits, deadline) = (ring.nodes(), ring.width().bits(), ring.deadline());
    format!(
        "  ringsmith gen {design} -n {nodes} --id-bits {bits} --deadline {deadline} --name {name}"
    )
}
