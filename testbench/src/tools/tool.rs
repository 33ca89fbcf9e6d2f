//! Finding programs and telling their versions.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fmt};

use ringsmith_sim::files::IoContext;

use super::{Job, ToolError};

const VERSION_TIME_LIMIT: Duration = Duration::from_secs(30);

/// An outside program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tool {
    /// Turns Verilog into C++.
    Verilator,
    /// Compiles Verilator's output.
    Cxx,
    /// Reads and synthesizes Verilog.
    Yosys,
    /// Places and routes.
    Nextpnr,
    /// Packs a bitstream.
    Icepack,
    /// Unpacks a bitstream.
    Iceunpack,
    /// Turns an unpacked bitstream into Verilog.
    IceboxVlog,
    /// Loads a bitstream onto a board.
    Iceprog,
    /// Submits Slurm jobs.
    Sbatch,
    /// Lists Slurm jobs.
    Squeue,
    /// Cancels Slurm jobs.
    Scancel,
}

struct Facts {
    program: &'static str,
    variable: &'static str,
    debian_package: &'static str,
    needed_for: &'static str,
}

impl Tool {
    /// Every tool, in the order of the flow.
    pub const ALL: [Self; 11] = [
        Self::Verilator,
        Self::Cxx,
        Self::Yosys,
        Self::Nextpnr,
        Self::Icepack,
        Self::Iceunpack,
        Self::IceboxVlog,
        Self::Iceprog,
        Self::Sbatch,
        Self::Squeue,
        Self::Scancel,
    ];

    #[rustfmt::skip]
    fn facts(self) -> Facts {
        let (program, variable, debian_package, needed_for) = match self {
            Self::Verilator => ("verilator", "VERILATOR", "verilator", "cosim, campaign, board"),
            Self::Cxx => ("c++", "CXX", "g++", "cosim, campaign, board"),
            Self::Yosys => ("yosys", "YOSYS", "yosys", "campaign, prove, export, build"),
            Self::Nextpnr => ("nextpnr-ice40", "NEXTPNR", "nextpnr-ice40", "export, build"),
            Self::Icepack => ("icepack", "ICEPACK", "fpga-icestorm", "build"),
            Self::Iceunpack => ("iceunpack", "ICEUNPACK", "fpga-icestorm", "cosim --level bitstream"),
            Self::IceboxVlog => ("icebox_vlog", "ICEBOX_VLOG", "fpga-icestorm", "cosim --level bitstream"),
            Self::Iceprog => ("iceprog", "ICEPROG", "fpga-icestorm", "build --flash"),
            Self::Sbatch => ("sbatch", "SBATCH", "slurm-client", "campaign --slurm"),
            Self::Squeue => ("squeue", "SQUEUE", "slurm-client", "campaign --slurm"),
            Self::Scancel => ("scancel", "SCANCEL", "slurm-client", "campaign --slurm"),
        };
        Facts { program, variable, debian_package, needed_for }
    }

    /// The environment variable that overrides the program's location.
    pub fn variable(self) -> String {
        format!("RINGSMITH_{}", self.facts().variable)
    }

    /// The command that installs it on Debian and Ubuntu.
    pub fn install_command(self) -> String {
        format!("sudo apt-get install {}", self.facts().debian_package)
    }

    /// The commands that need it.
    pub fn needed_for(self) -> &'static str {
        self.facts().needed_for
    }

    /// The oldest version that Ringsmith is known to work with, where that matters.
    fn oldest_version(self) -> Option<Version> {
        let oldest = match self {
            Self::Verilator => "5.006",
            Self::Yosys => "0.23",
            Self::Nextpnr => "0.4",
            _ => return None,
        };
        Version::find(oldest)
    }

    /// The program's absolute path.
    pub fn path(self) -> Result<PathBuf, ToolError> {
        let found = match env::var_os(self.variable()).filter(|value| !value.is_empty()) {
            Some(value) => which::which(&value).map_err(|_| ToolError::BadOverride {
                tool: self,
                value: value.to_string_lossy().into_owned(),
            }),
            None => which::which(self.facts().program).or(Err(ToolError::Missing { tool: self })),
        }?;
        Ok(std::path::absolute(&found).cannot("find", &found)?)
    }

    /// Starts describing a run of the program.
    pub fn job(self) -> Result<Job, ToolError> {
        Ok(Job::new(self, &self.path()?))
    }

    /// The first line of what the program says of its version, for cache keys and reports.
    ///
    /// A program that cannot tell, as IceStorm's cannot, is described by its path and size.
    /// One that is too old is an error.
    pub fn version(self) -> Result<String, ToolError> {
        static BANNERS: [OnceLock<String>; Tool::ALL.len()] =
            [const { OnceLock::new() }; Tool::ALL.len()];
        let known = &BANNERS[self as usize];
        if let Some(banner) = known.get() {
            return Ok(banner.clone());
        }
        let banner = match self.banner()? {
            Some(banner) => banner,
            None => {
                let path = self.path()?;
                let size = path.metadata().cannot("read", &path)?.len();
                format!("{}, {size} bytes", path.display())
            }
        };
        Ok(known.get_or_init(|| banner).clone())
    }

    /// Asks the program for its version, if it has a way to tell. One that is too old is an error.
    pub fn banner(self) -> Result<Option<String>, ToolError> {
        let mut program = self.path()?;
        let arguments: &[&str] = match self {
            Self::Verilator | Self::Cxx | Self::Nextpnr => &["--version"],
            Self::Yosys => &["-V"],
            // IceStorm's programs have no version, and Slurm's look for a cluster before they tell.
            _ => return Ok(None),
        };
        // `verilator` is a Perl script that takes longer to start than a cached run does to finish.
        let binary = program.with_file_name("verilator_bin");
        if program.ends_with("verilator")
            && env::var_os("VERILATOR_ROOT").is_none()
            && binary.is_file()
        {
            program = binary;
        }
        let job = Job::new(self, &program).args(arguments);
        let output = job.timeout(VERSION_TIME_LIMIT).run()?;
        let banner = output.trim().lines().next().unwrap_or_default().trim();
        match (Version::find(banner), self.oldest_version()) {
            (Some(found), Some(needed)) if found.numbers < needed.numbers => {
                Err(ToolError::TooOld { tool: self, found, needed })
            }
            _ => Ok(Some(banner.to_owned())),
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.facts().program)
    }
}

/// A dotted version number.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    text: String,
    numbers: Vec<u32>,
}

impl Version {
    /// The first dotted number in a program's banner.
    pub fn find(banner: &str) -> Option<Self> {
        banner
            .split(|c: char| !c.is_ascii_digit() && c != '.')
            .filter(|text| text.contains('.'))
            .find_map(|text| {
                let numbers = text.split('.').map(|number| number.parse().ok());
                Some(Self { text: text.to_owned(), numbers: numbers.collect::<Option<_>>()? })
            })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
