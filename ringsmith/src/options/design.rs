//! Which design a verb works on, and in which hardware form.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use ringsmith_hdl::ring::{self, Style};
use ringsmith_protocol::Builtin;
use ringsmith_sim::election::Protocol;
use ringsmith_sim::ring::RingModel;
use ringsmith_sim::typed;

/// The design and its size.
#[derive(clap::Args)]
#[command(next_help_heading = "Design")]
pub struct DesignOptions {
    /// A ring or an election, as named by `ringsmith list`
    #[arg(value_name = "DESIGN")]
    pub design: Option<String>,

    /// Ring size [default: 8]; `check` also takes a range such as 2..9
    #[arg(short = 'n', value_name = "N", value_parser = sizes)]
    sizes: Option<Sizes>,

    /// K for dijkstra-k [default: N]
    #[arg(long, value_name = "K", value_parser = typed::number::<u32>)]
    pub states: Option<u32>,

    /// Wrap the ring as an arbiter with `req` and `grant` ports
    #[arg(long)]
    pub arbiter: bool,

    /// Your own election protocol, in place of DESIGN
    #[arg(long, value_name = "FILE", conflicts_with = "design")]
    pub program: Option<PathBuf>,
}

/// The size of a ring that names none.
pub const DEFAULT_SIZE: usize = 8;

#[derive(Clone)]
struct Sizes(Vec<usize>);

fn sizes(text: &str) -> Result<Sizes> {
    let sizes = typed::sizes(text)?;
    ensure!(sizes.iter().all(|&n| n >= 2), "a ring needs at least 2 processes");
    Ok(Sizes(sizes))
}

/// What the user named, in the catalogue's spelling.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Named<'a> {
    Ring(&'static str),
    Election(&'static str),
    Program(&'a Path),
}

impl DesignOptions {
    /// The design, or `None` if it was left out.
    pub fn named(&self) -> Result<Option<Named<'_>>> {
        let named = match (&self.program, &self.design) {
            (Some(path), _) => Named::Program(path),
            (None, Some(text)) => {
                let name = typed::name(
                    "design",
                    text,
                    ring::names().chain(Builtin::ALL.map(Builtin::name)),
                )?;
                if ring::names().any(|ring| ring == name) {
                    Named::Ring(name)
                } else {
                    Named::Election(name)
                }
            }
            (None, None) => return Ok(None),
        };
        if !matches!(named, Named::Ring(_)) {
            ensure!(!self.arbiter, "`--arbiter` wraps a token ring, not an election");
            ensure!(self.states.is_none(), "`--states` is for dijkstra-k, not for an election");
        }
        Ok(Some(named))
    }

    /// The design, which must have been given.
    pub fn required(&self) -> Result<Named<'_>> {
        match self.named()? {
            Some(named) => Ok(named),
            None => bail!("name a design, such as `three-bit`; `ringsmith list` shows them all"),
        }
    }

    /// The one size given with `-n`, if any.
    pub fn size(&self) -> Result<Option<usize>> {
        match self.sizes() {
            None => Ok(None),
            Some(&[n]) => Ok(Some(n)),
            Some(_) => bail!("`-n` takes one size here; `check` and `compare` take several"),
        }
    }

    /// The size given with `-n`, or else the default.
    pub fn size_or_default(&self) -> Result<usize> {
        Ok(self.size()?.unwrap_or(DEFAULT_SIZE))
    }

    /// The model of the ring that DESIGN names.
    pub fn ring(&self) -> Result<RingModel> {
        self.ring_of(self.size_or_default()?)
    }

    /// The same with `n` cells.
    pub fn ring_of(&self, n: usize) -> Result<RingModel> {
        let Named::Ring(name) = self.required()? else { bail!("this needs a token ring") };
        let ring = RingModel::new(name, n, self.states)?;
        Ok(if self.arbiter { ring.with_arbiter()? } else { ring })
    }

    /// The protocol that DESIGN or `--program` names.
    pub fn protocol(&self) -> Result<Protocol> {
        match self.required()? {
            Named::Election(name) => Ok(Protocol::named(name)?),
            Named::Program(path) => Ok(Protocol::read(path)?),
            Named::Ring(name) => bail!("`{name}` is a token ring, not an election"),
        }
    }

    /// These options, with whatever they leave out taken from a design that already exists.
    pub fn or_else(&self, design: &str, n: usize, states: Option<u32>, arbiter: bool) -> Self {
        let named = self.design.is_some() || self.program.is_some();
        let same = !named || matches!(self.named(), Ok(Some(Named::Ring(name))) if name == design);
        Self {
            design: if named { self.design.clone() } else { Some(design.into()) },
            sizes: self.sizes.clone().or(Some(Sizes(vec![n]))),
            states: self.states.or(states.filter(|_| same)),
            arbiter: self.arbiter || arbiter,
            program: self.program.clone(),
        }
    }

    /// Every size given with `-n`, if any.
    pub fn sizes(&self) -> Option<&[usize]> {
        self.sizes.as_ref().map(|sizes| sizes.0.as_slice())
    }
}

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

    /// These options as they apply to a ring.
    pub fn for_ring(&self, arbiter: bool) -> Result<ring::Options> {
        ensure!(self.id_bits.is_none(), "`--id-bits` applies to elections, not to token rings");
        Ok(ring::Options {
            name: self.name.clone(),
            style: self.style.unwrap_or_default(),
            arbiter,
        })
    }
}
