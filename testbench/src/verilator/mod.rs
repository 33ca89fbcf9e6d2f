//! Compiling any Verilog with Verilator into a library that runs in this process.
//!
//! ```
//! use ringsmith_testbench::tools::Verilog;
//! use ringsmith_testbench::verilator::{self, Clock, Cycle, Options};
//!
//! let text = "module adder(input clk, input [7:0] step, output [7:0] sum);
//!               reg [7:0] total = 0;
//!               always @(posedge clk) total <= total + step;
//!               assign sum = total;
//!             endmodule";
//! let options = Options::default().public("adder", "total");
//! let mut model = verilator::compile(&Verilog::generated("adder", text), &options)?.instantiate()?;
//! model.set(model.signal("total")?, 100);
//! let cycle = Cycle {
//!     clock: Clock::Every(model.bus([[model.port("clk")?]])),
//!     inputs: model.bus([[model.port("step")?]]),
//!     outputs: model.bus([[model.port("sum")?]]),
//!     before_edge: None,
//! };
//! let mut sums = [0; 3];
//! model.run(&cycle, 3, &[1, 2, 3], &mut sums)?;
//! assert_eq!(sums, [101, 103, 106]);
//! # Ok::<(), ringsmith_testbench::tools::ToolError>(())
//! ```

mod arrays;
mod cxx;
mod generated;
mod loops;
mod survey;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::IoContext;
use ringsmith_sim::progress::Progress;
use verilator_sys::glue;
pub use verilator_sys::{Bus, Clock, Cycle, Direction, Library, Model, PowerOn, Signal, Variable};

use self::generated::Generated;
pub use self::survey::Survey;
use crate::pattern::pattern;
use crate::tools::cache::{self, Key};
use crate::tools::{Tool, ToolError, Verilog, native};

const LIBRARY: &str = "model.so";
const SURVEY: &str = "survey.json";

const ARGUMENTS: &[&str] = &[
    "--cc",
    "-O3",
    "--no-timing",
    "--no-decoration",
    "-Wno-fatal",
    "-Wno-lint",
    "-Wno-style",
    "-Werror-INFINITELOOP",
    // Generate loops may run 16 times as long as this.
    "--unroll-count",
    "1100",
    "--output-split",
    "5000",
];

/// An iCE40 powers on as zeros, and our own Verilog leaves nothing else undefined.
const FOR_OUR_VERILOG: &[&str] = &["--x-initial", "0", "--x-assign", "0"];
/// The user's own checks apply, and [`survey`] decides which values are random.
const FOR_USERS_VERILOG: &[&str] = &[
    "--x-initial",
    "unique",
    "--x-assign",
    "unique",
    "--assert",
    "-Werror-USERERROR",
    "-Werror-USERFATAL",
];

const UNROLLED: &[&str] = &["--output-split-cfuncs", "500"];
/// A loop ends where its function does, and cannot reach into a module, a table or a local.
const ROLLED: &[&str] =
    &["--output-split-cfuncs", "0", "--inline-mult", "0", "-fno-table", "-fno-localize"];
/// More code is left only if it would not roll up. Whole functions of that take minutes to compile.
const MOST_ROLLED_BYTES: usize = 500_000;

/// How hard the C++ compiler works on a design.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// The shortest build, for a large design that runs briefly.
    QuickBuild,
    /// Most of the speed for a fraction of the build time.
    #[default]
    Balanced,
    /// The fastest run.
    FastRun,
}

/// What a build offers beyond the top module's ports.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    public: BTreeSet<(String, String)>,
    is_all_public: bool,
    is_rolled: bool,
    effort: Effort,
}

impl Options {
    /// Lets a register, wire or array be read and written, in every instance of `module`.
    ///
    /// Either name may hold `*`. Logic that depends on such a variable is evaluated more often.
    pub fn public(mut self, module: &str, variable: &str) -> Self {
        self.public.insert((module.to_owned(), variable.to_owned()));
        self
    }

    /// Lets every variable be read and written, which is slow to build and to run.
    pub fn all_public(mut self) -> Self {
        self.is_all_public = true;
        self
    }

    /// Runs the instances of an array in loops, which the compiler can vectorize. That needs each
    /// instance's inputs and outputs to be variables of their own, and not bits of a wide one.
    pub(crate) fn rolled(mut self) -> Self {
        self.is_rolled = true;
        self
    }

    /// Trades build time against speed.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.effort = effort;
        self
    }

    fn arguments(&self, design: &Verilog) -> impl Iterator<Item = &'static str> + use<> {
        let undefined = if design.is_users() { FOR_USERS_VERILOG } else { FOR_OUR_VERILOG };
        let form = if self.is_rolled { ROLLED } else { UNROLLED };
        let fixed = ARGUMENTS.iter().chain(undefined).chain(form).copied();
        fixed.chain(self.is_all_public.then_some("--public-flat-rw"))
    }

    /// The compiler's options for the code that runs in every cycle.
    fn optimization(&self) -> Vec<&'static str> {
        let vectors = if self.is_rolled { native::byte_vectors() } else { &[] };
        [&[self.effort.flag()], vectors].concat()
    }

    fn configuration(&self) -> String {
        // Versions of Verilator spell an unusual name in different ways.
        let unusual = pattern("[^0-9A-Za-z_*]|__+");
        let mut rules = self.public.iter().map(|(module, variable)| {
            let variable = match unusual.replace_all(variable, "*") {
                loose if loose == *variable => variable.clone(),
                loose => format!("*{loose}*"),
            };
            format!("public_flat_rw -module {module:?} -var {variable:?}\n")
        });
        format!("`verilator_config\n{}", rules.join(""))
    }
}

/// A compiled design, and what compiling it has shown.
#[derive(Clone, Debug)]
pub struct Build {
    /// The design.
    pub library: Library,
    /// Where its values come from nowhere. This is known only of a user's Verilog.
    pub survey: Survey,
    /// What Verilator was told about it.
    pub assumptions: Assumptions,
    /// A digest of the files that only Verilator could find, such as one that a macro names.
    pub outside_digest: String,
}

/// Compiles a design, unless the cache has it already, and loads it.
pub fn compile(design: &Verilog, options: &Options) -> Result<Library, ToolError> {
    Ok(build(design, options)?.library)
}

/// Like [`compile`], with all that is known of the design.
pub fn build(design: &Verilog, options: &Options) -> Result<Build, ToolError> {
    let key = Key::new("verilator").with_tool(Tool::Verilator)?.with_all(options.arguments(design));
    let key = cxx::add_settings(key, &options.optimization())?.with(options.configuration());
    let entry = design.add_to(key).folder(|folder| {
        let _progress = Progress::new(format!("compiling {}", design.top()), None);
        build_in(folder, design, options)
    })?;
    let (survey, assumptions) = serde_json::from_str(&cache::read(&entry, SURVEY)?)
        .map_err(std::io::Error::from)
        .cannot("read", entry.join(SURVEY))?;
    // SAFETY: the cache has checked that this is what was built above.
    #[allow(unsafe_code)]
    let library = unsafe { Library::open(&entry.join(LIBRARY)) }?;
    let outside = cache::outside_files(&entry).into_iter().filter_map(|file| fs::read(file).ok());
    let outside_digest = Key::new("outside").with_all(outside).digest();
    Ok(Build { library, survey, assumptions, outside_digest })
}

/// Fills a cache entry.
fn build_in(folder: &Path, design: &Verilog, options: &Options) -> Result<(), ToolError> {
    let work = folder.join("work");
    fs::create_dir(&work).cannot("make", &work)?;
    let kit = verilate(&work, design, options)?;

    let mut code = Generated::read(&work)?;
    let survey =
        if design.is_users() { survey::fill_undefined(&mut code) } else { Survey::default() };
    code.tell_arrays_from_vectors();
    if options.is_rolled {
        arrays::gather_instances(&mut code);
        code.rewrite(loops::roll);
        if code.texts().map(str::len).sum::<usize>() > MOST_ROLLED_BYTES {
            fs::remove_dir_all(&work).cannot("remove", &work)?;
            let unrolled =
                Options { is_rolled: false, effort: Effort::Balanced, ..options.clone() };
            return build_in(folder, design, &unrolled);
        }
    }
    code.write(&work)?;

    let findings = serde_json::json!([survey, design.assumptions(&work)]);
    cache::write(folder, SURVEY, findings.to_string())?;
    cache::depend_on(folder, cache::outside_files(&work))?;
    cxx::build(
        &work,
        &kit,
        &code,
        &options.optimization(),
        design.is_users(),
        &folder.join(LIBRARY),
    )?;
    Ok(fs::remove_dir_all(&work).cannot("remove", &work)?)
}

/// Fills `folder` with a design's C++, and returns the folder of Verilator's own headers.
fn verilate(folder: &Path, design: &Verilog, options: &Options) -> Result<PathBuf, ToolError> {
    cache::write(folder, "public.vlt", options.configuration())?;
    design.hand_to(folder, |files, parameters| {
        Tool::Verilator
            .job()?
            .args(options.arguments(design))
            .args(["--prefix", glue::CLASS, "--Mdir", ".", "--top-module", design.top()])
            .args(parameters.iter().map(|(name, value)| format!("-G{name}={value}")))
            .arg("public.vlt")
            .args(files)
            .in_folder(folder)
            .run()
    })?;
    let makefile = cache::read(folder, &format!("{}.mk", glue::CLASS))?;
    let root = makefile.lines().find_map(|line| line.strip_prefix("VERILATOR_ROOT = "));
    let root = root.ok_or_else(|| ToolError::Failed {
        tool: Tool::Verilator,
        message: "its makefile does not say where it is installed".to_owned(),
    })?;
    Ok(Path::new(root).join("include"))
}
