//! Compiling for this very processor: its vector units, and functions of our own making.

use super::cache::{self, Key};
use super::{Tool, ToolError};

const SOURCE: &str = "kernel.cpp";
const LIBRARY: &str = "kernel.so";
const OPTIONS: [&str; 6] = ["-O2", "-shared", "-fPIC", "-fno-exceptions", "-Wno-psabi", "-pipe"];

/// The words in this processor's widest vectors, and the compiler options that reach them. The
/// options are named outright, so that they are part of the cache key, as `-march=native` is not.
pub fn vector_unit() -> (usize, &'static [&'static str]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512f") {
        return (8, &["-mavx512f"]);
    } else if is_x86_feature_detected!("avx2") {
        return (4, byte_vectors());
    }
    (2, &[])
}

/// The same options for vectors of bytes, which AVX-512's foundation does not have.
pub fn byte_vectors() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // Tuned for no processor in particular, GCC may move each vector in two halves.
        return &["-mavx2", "-mtune=skylake"];
    }
    &[]
}

/// Compiles C++ that keeps the promises of a [`verilator_sys::Kernel`], for this processor.
pub fn compile(source: &str, options: &[&str]) -> Result<verilator_sys::Kernel, ToolError> {
    let options = [&OPTIONS, vector_unit().1, options].concat();
    let key = Key::new("kernel").with_tool(Tool::Cxx)?.with(std::env::consts::ARCH);
    let folder = key.with_all(&options).with(source).folder(|folder| {
        cache::write(folder, SOURCE, source)?;
        let job = Tool::Cxx.job()?.in_folder(folder);
        job.args(&options).args([SOURCE, "-o", LIBRARY]).run().map(drop)
    })?;
    // SAFETY: the cache has checked that this is what the compiler made of our source.
    #[allow(unsafe_code)]
    Ok(unsafe { verilator_sys::Kernel::load(&folder.join(LIBRARY)) }?)
}
