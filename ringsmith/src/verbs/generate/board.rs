//! `gen` for a whole board design.

use anyhow::{Context as _, Result, ensure};
use ringsmith_fpga::board::{AnyBoard, Assembly, Contents, Election};
use ringsmith_hdl::board::Polarity;
use ringsmith_sim::election::{Scenario, shuffled_ids};

use super::args::{Args, ElectionOptions, WholeBoardOptions};
use crate::context::Context;
use crate::options::design::Named;
use crate::options::run::DEFAULT_SEED;
use crate::options::values::List;

pub fn is_wanted(context: &Context) -> bool {
    context.first_typed::<WholeBoardOptions>().is_some()
}

pub fn verilog(args: &Args, context: &Context) -> Result<String> {
    let (options, mut contents) = (&args.board, contents(args, context)?);
    if let Some(index) = options.node {
        contents = contents.node(index)?;
    }
    let serial = options.serial.serial();
    if let Some(board) = &options.board {
        return Ok(Assembly::new(contents, board.clone(), serial)?.text()?);
    }
    let board = AnyBoard {
        clock_hz: options.clock_mhz.context("a board design needs `--clock-mhz` or `--board`")?,
        leds: options.leds,
        has_button: options.button,
        polarity: if options.active_low { Polarity::ActiveLow } else { Polarity::ActiveHigh },
        serial,
    };
    Ok(board.text(&contents)?)
}

fn contents(args: &Args, context: &Context) -> Result<Contents> {
    let reason = "cannot be used for a whole board design";
    args.hardware.refuse_name_and_style(reason)?;
    if let Named::Ring(_) = args.design.required()? {
        context.refuse_election_options::<ElectionOptions>()?;
        ensure!(args.hardware.id_bits.is_none(), "`--id-bits` applies to elections");
        return Ok(Contents::Ring(args.design.ring()?));
    }
    ensure!(args.election.deadline.is_none(), "`--deadline` {reason}");
    ensure!(!args.election.listing, "`--listing` {reason}");
    let ids = match &args.election.ids {
        Some(List(ids)) => ids.clone(),
        None => shuffled_ids(args.design.size_or_default()?, DEFAULT_SEED)?,
    };
    args.design.ensure_size_suits(&ids)?;
    let mut scenario = Scenario::new(args.design.protocol()?, ids);
    scenario.id_bits = args.hardware.id_bits.map(u32::try_from).transpose()?;
    Ok(Contents::Election(Election::of(&scenario)?))
}
