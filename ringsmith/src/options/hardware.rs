//! The form that a design's hardware takes.

use anyhow::{Result, ensure};
use ringsmith_hdl::ring::{self, Style};
use ringsmith_sim::typed;

/// The form that the hardware takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Hardware")]
pub struct HardwareOptions {
    /// Name of the top module, and prefix of the others
    #[arg(long, value_name = "NAME")]
    pub name: Option<String>,

    /// `chain`: N instances of a cell. `vector`: N-bit registers, which simulate faster [default: chain]
    #[arg(long, value_name = "S", value_parser = style)]
    pub style: Option<Style>,

    /// Width of an election's IDs in hardware, 8 or 16 [default: the smaller that fits]
    #[arg(long, value_name = "B", value_parser = typed::number::<usize>)]
    pub id_bits: Option<usize>,
}

fn style(text: &str) -> Result<Style> {
    Ok(typed::choice("style", text, Style::ALL, Style::name)?)
}

impl HardwareOptions {
    /// Refuses what only a ring can have.
    pub fn for_election(&self) -> Result<()> {
        ensure!(self.style.is_none(), "`--style` applies to token rings, not to elections");
        Ok(())
    }

    /// Also refuses what only matters in Verilog that is written out.
    pub fn for_election_run(&self) -> Result<()> {
        self.for_election()?;
        ensure!(self.name.is_none(), "`--name` changes nothing in an election's run");
        Ok(())
    }

    /// Refuses a name and a style, where the Verilog is a board's: "`--name` {reason}".
    pub fn refuse_name_and_style(&self, reason: &str) -> Result<()> {
        ensure!(self.name.is_none(), "`--name` {reason}");
        ensure!(self.style.is_none(), "`--style` {reason}");
        Ok(())
    }

    /// These options as they apply to a ring.
    pub fn for_ring(&self) -> Result<ring::Options> {
        ensure!(self.id_bits.is_none(), "`--id-bits` applies to elections, not to token rings");
        Ok(ring::Options {
            name: self.name.clone(),
            style: self.style.unwrap_or_default(),
            ..ring::Options::default()
        })
    }
}
