//! Compiling and linking Verilator's C++.
//!
//! Verilator's makefile cannot work under a path with a space, and compiles the runtime anew for
//! each design. So we call the compiler ourselves, and keep the runtime in the cache.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::{env, thread};

use itertools::Itertools;
use verilator_sys::glue;

use super::Effort;
use super::generated::Generated;
use crate::tools::cache::{self, Key};
use crate::tools::{Tool, ToolError};

const FLAGS: &[&str] = &[
    "-std=gnu++17",
    "-fPIC",
    "-fvisibility=hidden",
    "-faligned-new",
    "-w",
    "-pipe",
    "-include",
    "hooks.h",
    "-DVM_COVERAGE=0",
    "-DVM_SC=0",
    "-DVM_TRACE=0",
    // Wide loads of flags that were just stored one by one stall the processor.
    "-fno-tree-slp-vectorize",
];

const RUNTIME_FILES: [&str; 4] =
    ["verilated.cpp", "verilated_dpi.cpp", "verilated_threads.cpp", "bridge.cpp"];
const RUNTIME_OPTIMIZATION: &str = "-O1";

/// Each compiler spends about as long on Verilator's headers as on this much generated code.
const BYTES_WORTH_A_COMPILER: u64 = 200_000;

/// Generated files that one run of the compiler takes together.
struct Unit {
    name: String,
    files: Vec<String>,
    optimization: Vec<&'static str>,
}

impl Effort {
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::QuickBuild => "-O0",
            Self::Balanced => "-O1",
            Self::FastRun => "-O3",
        }
    }
}

/// Adds all that decides how the C++ is compiled to a cache key.
pub fn add_settings(key: Key, optimization: &[&str]) -> Result<Key, ToolError> {
    let key = key.with_tool(Tool::Cxx)?.with(env::consts::ARCH).with(env::consts::OS);
    Ok(key.with_all(FLAGS).with_all(optimization).with_all(glue::FILES.map(|(_, text)| text)))
}

/// Builds the generated code in `folder` as the shared library `output`.
pub fn build(
    folder: &Path,
    kit: &Path,
    code: &Generated,
    optimization: &[&'static str],
    limits_loops: bool,
    output: &Path,
) -> Result<(), ToolError> {
    write_glue(folder)?;
    let mut units = plan(code, optimization);
    if limits_loops {
        units.iter_mut().for_each(|unit| unit.files.insert(0, glue::LOOP_LIMIT.into()));
    }
    let objects: Vec<PathBuf> = thread::scope(|scope| {
        let mut compilers = vec![scope.spawn(|| runtime(kit))];
        compilers.extend(units.iter().map(|unit| scope.spawn(|| unit.compile(folder, kit))));
        let finished = compilers.into_iter().map(|compiler| compiler.join());
        finished.map(|result| result.expect("running a compiler does not panic")).try_collect()
    })?;
    let link = Tool::Cxx.job()?.args(["-shared", "-pthread", "-o"]).arg(output);
    link.args(objects).run().map(drop)
}

/// The object file of Verilator's runtime and our bridge, which every design shares.
fn runtime(kit: &Path) -> Result<PathBuf, ToolError> {
    let unit = Unit {
        name: "runtime".to_owned(),
        files: RUNTIME_FILES.map(str::to_owned).into(),
        optimization: vec![RUNTIME_OPTIMIZATION],
    };
    let key = Key::new("runtime").with_tool(Tool::Verilator)?;
    let key = add_settings(key, &unit.optimization)?.with_all(&unit.files);
    let entry = key.with(kit.as_os_str().as_encoded_bytes()).folder(|folder| {
        write_glue(folder)?;
        unit.compile(folder, kit).map(drop)
    })?;
    Ok(entry.join("runtime.o"))
}

fn write_glue(folder: &Path) -> Result<(), ToolError> {
    glue::FILES.iter().try_for_each(|(name, text)| cache::write(folder, name, text))
}

/// Shares the generated files among the cores. Code that runs only once is not optimized.
fn plan(code: &Generated, optimization: &[&'static str]) -> Vec<Unit> {
    let mut files = vec![("model.cpp".to_owned(), 0)];
    files.extend(code.sources.iter().map(|(name, text)| (name.clone(), text.len() as u64)));
    files.sort();
    if total_bytes(&files) < BYTES_WORTH_A_COMPILER / 4 {
        return share("all", files, optimization);
    }
    let runs_once = |name: &str| name.contains("__Slow") || name.contains("__Syms");
    let (slow, fast) = files.into_iter().partition(|(name, _)| runs_once(name));
    let mut units = share("fast", fast, optimization);
    units.extend(share("slow", slow, &[Effort::QuickBuild.flag()]));
    units
}

fn share(label: &str, files: Vec<(String, u64)>, optimization: &[&'static str]) -> Vec<Unit> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get) as u64;
    let total = total_bytes(&files);
    let bytes_each = total / (total / BYTES_WORTH_A_COMPILER).clamp(1, cores) + 1;
    let mut before = 0;
    let shares = files.into_iter().chunk_by(|(_, bytes)| {
        before += bytes;
        (before - bytes.div_ceil(2)) / bytes_each
    });
    let unit = |(index, files): (u64, Vec<String>)| Unit {
        name: format!("{label}_{index}"),
        files,
        optimization: optimization.to_vec(),
    };
    let shares = shares.into_iter();
    shares.map(|(index, files)| (index, files.map(|(name, _)| name).collect())).map(unit).collect()
}

fn total_bytes(files: &[(String, u64)]) -> u64 {
    files.iter().map(|(_, bytes)| bytes).sum()
}

impl Unit {
    fn compile(&self, folder: &Path, kit: &Path) -> Result<PathBuf, ToolError> {
        let (source, object) = (format!("{}.cpp", self.name), format!("{}.o", self.name));
        let mut includes = self.files.iter().map(|file| format!("#include \"{file}\"\n"));
        cache::write(folder, &source, includes.join(""))?;
        let job = Tool::Cxx.job()?.args(FLAGS).args(&self.optimization);
        let job = job.arg("-I").arg(kit).arg("-I").arg(kit.join("vltstd"));
        job.args(["-c", &source, "-o", &object]).in_folder(folder).run()?;
        Ok(folder.join(object))
    }
}
