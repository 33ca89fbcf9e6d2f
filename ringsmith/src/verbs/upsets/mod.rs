//! The `upsets` verb.

mod exact;

mod sampled;

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow};
use ringsmith_testbench::gates::{Block, Roles};
use ringsmith_testbench::limits::Stop;
use ringsmith_testbench::upsets::UpsetsError;

use self::exact::ExactOptions;
use crate::context::{Context, Outcome};
use crate::options::proof::{LimitOptions, ProofLevel};
use crate::options::rtl::RtlOptions;
use crate::options::sampling::SamplingOptions;

/// Say what one flipped flip-flop does to any block on one clock
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  ringsmith upsets --rtl fifo.v --top fifo\n  \
    ringsmith upsets --rtl handshake.v --top handshake --port reset=rst --level gates\n  \
    ringsmith upsets --rtl uart_rx.v --top uart_rx --inputs testbench.vcd")]
pub struct Args {
    /// What to upset; `gates` is the result of a plain `synth_ice40`
    #[arg(long, value_name = "L", default_value = "rtl", ignore_case = true)]
    level: ProofLevel,
    /// Take no input for a reset by its name alone
    #[arg(long)]
    no_reset: bool,
    /// Also draw the flip-flops in this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    rtl: RtlOptions,
    #[command(flatten)]
    exact: ExactOptions,
    #[command(flatten)]
    limits: LimitOptions,
    #[command(flatten)]
    sampling: SamplingOptions,
}

/// The part of [`RtlOptions`] that says nothing of a block.
#[derive(clap::Args)]
struct RingsOnly {
    #[arg(long)]
    state_path: Option<String>,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    context.refuse::<RingsOnly>("is for rings; `upsets` finds every flip-flop by itself")?;
    let verilog = args.rtl.verilog()?.context("name the block, with `--rtl FILE --top NAME`")?;
    let roles = Roles {
        ports: args.rtl.ports()?,
        guess_reset: !args.no_reset,
        legal: args.exact.legal.as_deref(),
        level: args.level.with_options(""),
    };
    if let Some(option) = context.first_typed::<SamplingOptions>() {
        context.refuse::<ExactOptions>(&format!(
            "is for exact answers, but `{option}` asks for a sample"
        ))?;
        return sampled::run(&verilog, &Block::read(&verilog, &roles)?, args, context);
    }

    let mut block = Block::read(&verilog, &roles)?;
    let error = match exact::run(&verilog, &block, &roles, args, context) {
        Ok(outcome) => return Ok(outcome),
        Err(error) => error,
    };
    let advice = match error.downcast_ref() {
        Some(UpsetsError::Undecided(Stop::Time)) => "; `--timeout` gives them longer",
        Some(UpsetsError::Undecided(Stop::Memory)) => "; `--memory` gives them more",
        Some(UpsetsError::TooLarge(_)) => "",
        _ => return Err(error),
    };
    if context.first_typed::<ExactOptions>().is_some() {
        return Err(anyhow!("{error}{advice}"));
    }
    block.circuit.assumptions.add(format!("this is a sample, since {error}{advice}"));
    sampled::run(&verilog, &block, args, context)
}
