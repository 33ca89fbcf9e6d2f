//! The user's own Verilog, in place of ours.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use ringsmith_sim::ring::RingModel;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::tools::{StatePath, Verilog};

use super::design::HardwareOptions;

/// Sources, and how to read them.
#[derive(clap::Args)]
#[command(next_help_heading = "Your own Verilog")]
pub struct RtlOptions {
    /// Check this Verilog in place of ours; repeatable
    #[arg(long, value_name = "FILE", requires = "top")]
    rtl: Vec<PathBuf>,

    /// Its top module. If that has a parameter N, it is set
    #[arg(long, value_name = "NAME", requires = "rtl")]
    top: Option<String>,

    /// Where it keeps its state: `g[{i}].c.{field}` or `{field}[{i}]` [default: compare ports only]
    #[arg(long, value_name = "PATTERN", requires = "rtl")]
    state_path: Option<StatePath>,

    /// Look for included files here; repeatable
    #[arg(short = 'I', value_name = "DIR", requires = "rtl")]
    include: Vec<PathBuf>,

    /// Define a macro; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = "rtl")]
    define: Vec<String>,

    /// Set a parameter of the top module; repeatable
    #[arg(long, value_name = "NAME=VALUE", requires = "rtl")]
    param: Vec<String>,
}

impl RtlOptions {
    /// The user's Verilog if there is any, and otherwise what `gen` prints for `ring`.
    pub fn hardware(&self, ring: &RingModel, form: &HardwareOptions) -> Result<Hardware> {
        let generated = form.for_ring(ring.is_arbiter())?;
        let Some(top) = &self.top else {
            return Ok(Hardware::generated(ring, generated.style, generated.name.as_deref())?);
        };
        ensure!(
            form.name.is_none() && form.style.is_none(),
            "`--name` and `--style` shape generated Verilog, so they cannot be used with `--rtl`"
        );
        let mut verilog = Verilog::read(top, &self.rtl, &self.include, &self.define)?;
        for setting in &self.param {
            let (name, value) = setting
                .split_once('=')
                .with_context(|| format!("`--param` takes NAME=VALUE, not `{setting}`"))?;
            verilog = verilog.with_parameter(name.trim(), value.trim())?;
        }
        Ok(Hardware::new(ring, verilog, self.state_path.clone()))
    }
}
