//! The user's own Verilog, in place of ours.

use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use ringsmith_sim::ring::RingModel;
use ringsmith_sim::typed;
use ringsmith_testbench::hardware::Hardware;
use ringsmith_testbench::tools::{FileList, PortMap, StatePath, Verilog};

use super::hardware::HardwareOptions;
use super::params::{ParamOptions, SOURCES};
use super::values::setting;

/// The roles of `--port` that may be typed in any letter case. A rule file can add others.
const ROLES: [&str; 7] = ["clk", "go", "token", "req", "grant", "reset", "reset_n"];

/// Sources, and how to read them.
#[derive(clap::Args)]
#[command(next_help_heading = "Your own Verilog")]
#[command(group = clap::ArgGroup::new(SOURCES).multiple(true))]
pub struct RtlOptions {
    /// Check this Verilog in place of ours; repeatable
    #[arg(long, value_name = "FILE", group = SOURCES, requires = "top")]
    rtl: Vec<PathBuf>,

    /// Read sources and options from a file list, as Verilator does; repeatable
    #[arg(short = 'f', value_name = "FILE", group = SOURCES)]
    file_list: Vec<PathBuf>,

    /// Its top module. If that has a parameter N, it is set
    #[arg(long, value_name = "NAME", requires = SOURCES)]
    top: Option<String>,

    /// Where it keeps its state: `g[{i}].c.{field}` or `{field}[{i}]` [default: compare ports only]
    #[arg(long, value_name = "PATTERN", requires = SOURCES)]
    state_path: Option<StatePath>,

    /// Its name for a field, in the state path; repeatable
    #[arg(long, value_name = "FIELD=NAME", requires = "state_path")]
    field: Vec<String>,

    /// Its name for `clk`, `go`, `token`, `req` or `grant`, or its `reset` or `reset_n`; repeatable
    #[arg(long, value_name = "ROLE=NAME", requires = SOURCES)]
    port: Vec<String>,

    /// Hold another input at this value; repeatable
    #[arg(long, value_name = "NAME=NUMBER", requires = SOURCES)]
    tie: Vec<String>,

    /// Look for included files here; repeatable
    #[arg(short = 'I', value_name = "DIR", requires = SOURCES)]
    include: Vec<PathBuf>,

    /// Define a macro; repeatable
    #[arg(short = 'D', value_name = "NAME[=VALUE]", requires = SOURCES)]
    define: Vec<String>,

    #[command(flatten)]
    params: ParamOptions,
}

impl RtlOptions {
    /// The user's Verilog if there is any, and otherwise what `gen` prints for `ring`.
    pub fn hardware(&self, ring: &RingModel, form: &HardwareOptions) -> Result<Hardware> {
        let generated = form.for_ring()?;
        let Some(verilog) = self.verilog_beside(|name| ring.algorithm().file.has_param(name))?
        else {
            return Ok(Hardware::generated(ring, generated.style, generated.name.as_deref())?);
        };
        ensure!(
            form.name.is_none() && form.style.is_none(),
            "`--name` and `--style` shape generated Verilog, so they cannot be used with `--rtl`"
        );
        Ok(Hardware::new(ring, verilog, self.state_path(ring)?).with_ports(self.ports()?)?)
    }

    /// The user's sources, if there are any.
    pub fn verilog(&self) -> Result<Option<Verilog>> {
        self.verilog_beside(|_| false)
    }

    fn verilog_beside(
        &self,
        is_a_rule_parameter: impl Fn(&str) -> bool,
    ) -> Result<Option<Verilog>> {
        if self.rtl.is_empty() && self.file_list.is_empty() {
            return Ok(None);
        }
        // A list comes first, since it is where packages are.
        let mut list = FileList { folders: self.include.clone(), ..FileList::default() };
        self.file_list.iter().try_for_each(|path| list.read(path))?;
        list.files.extend_from_slice(&self.rtl);
        list.defines.extend_from_slice(&self.define);
        let top = self.top.as_ref().or(list.top.as_ref());
        let top = top.context("name the top module with `--top`")?;
        let mut verilog = Verilog::read(top, &list.files, &list.folders, &list.defines)?;
        for text in &list.parameters {
            let (name, value) = setting("--param", "NAME=VALUE", text)?;
            verilog = verilog.with_parameter(name, value)?;
        }
        for (name, value) in self.params.iter() {
            verilog = if is_a_rule_parameter(name) {
                let one = || format!("with your own Verilog, `--param {name}` takes one number");
                verilog.offering(name, typed::integer(value).with_context(one)?)
            } else {
                verilog.with_parameter(name, value)?
            };
        }
        Ok(Some(verilog))
    }

    /// What `--port` and `--tie` say.
    pub fn ports(&self) -> Result<PortMap> {
        let mut ports = PortMap::default();
        for text in &self.port {
            let (role, name) = setting("--port", "ROLE=NAME", text)?;
            let standard = ROLES.into_iter().find(|known| known.eq_ignore_ascii_case(role));
            ports = ports.with_port(standard.unwrap_or(role), name)?;
        }
        for text in &self.tie {
            let (name, value) = setting("--tie", "NAME=NUMBER", text)?;
            ports =
                ports.with_tie(name, number(value).with_context(|| format!("`--tie {name}`"))?)?;
        }
        Ok(ports)
    }

    fn state_path(&self, ring: &RingModel) -> Result<Option<StatePath>> {
        let Some(mut path) = self.state_path.clone() else { return Ok(None) };
        let mut named = Vec::new();
        for text in &self.field {
            let (field, name) = setting("--field", "FIELD=NAME", text)?;
            let field = ring.field(field).context("`--field`")?.0.register;
            ensure!(!named.contains(&field), "`--field` names `{field}` twice");
            named.push(field);
            path = path.with_field(field, name)?;
        }
        Ok(Some(path))
    }
}

/// A number as it is typed anywhere else, or as Verilog writes it.
fn number(text: &str) -> Result<u64> {
    let Some((_, based)) = text.split_once('\'') else { return Ok(typed::number(text)?) };
    let based = based.to_lowercase().replace('_', "");
    let bases = [('b', 2), ('o', 8), ('d', 10), ('h', 16)];
    let value = bases
        .iter()
        .find_map(|&(letter, radix)| u64::from_str_radix(based.strip_prefix(letter)?, radix).ok());
    value.with_context(|| format!("`{text}` is not a number such as 1, 0xff or 4'b0101"))
}
