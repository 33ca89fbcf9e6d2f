//! `gen` for an election.

use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use ringsmith_hdl::election::{DEFAULT_NAME, IdWidth, Ring, compile};
use ringsmith_sim::election::{Protocol, Scenario};
use ringsmith_sim::{files, typed};
use serde_json::json;

use super::{Args, deliver};
use crate::options::design::DEFAULT_SIZE;
use crate::options::election_run;
use crate::report::{Context, Outcome};

#[derive(clap::Args)]
#[group(id = "election_generate")]
#[command(next_help_heading = "Election")]
pub struct Options {
    /// IDs that the ring must suit. They set N and the ID width; the IDs themselves are inputs
    #[arg(long, value_name = "LIST")]
    ids: Option<String>,

    /// Clocks after which a node that is awake but not done raises `error` [default: grows with N]
    #[arg(long, value_name = "CLOCKS", value_parser = election_run::deadline)]
    deadline: Option<NonZeroU32>,

    /// Print the protocol's machine code in place of the Verilog
    #[arg(long)]
    listing: bool,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    ensure!(args.hardware.style.is_none(), "`--style` is for token rings, not for an election");
    let protocol = election_run::protocol(&args.design)?;
    let image = compile(protocol.program())?;
    let (nodes, largest_id) = match (&args.election.ids, args.design.size()?) {
        (Some(ids), size) => {
            let ids: Vec<u32> = typed::numbers(ids)?;
            let (nodes, largest) = (ids.len(), ids.iter().copied().max().unwrap_or(0));
            ensure!(size.is_none_or(|n| n == nodes), "`-n` disagrees with the {nodes} `--ids`");
            Scenario::new(protocol.clone(), ids).validate()?;
            (nodes, largest)
        }
        (None, size) => (size.unwrap_or(DEFAULT_SIZE), 0),
    };
    let width = IdWidth::choose(args.hardware.id_bits.or((nodes > 256).then_some(16)), largest_id)?;
    let mut ring = Ring::new(&image, width, nodes)?;
    if let Some(deadline) = args.election.deadline {
        ring = ring.with_deadline(deadline);
    }
    if !args.election.listing {
        let name = args.hardware.name.as_deref().unwrap_or(DEFAULT_NAME);
        let mut design = ring.design(name)?;
        design.header.push(command(&protocol, &ring, name));
        return deliver(args, context, name, &design.verilog());
    }
    let (listing, words) = (image.listing(), image.used_words());
    match &args.output {
        Some(path) => {
            files::write(path, listing)?;
            let summary = format!("wrote a listing of {words} words to {}", path.display());
            context.print(&json!({ "words": words, "file": path }), summary)?;
        }
        None => context.print(&json!({ "words": words, "listing": listing }), &listing)?,
    }
    Ok(Outcome::Passed)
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
