//! The C++ that Verilator has made of a design, held in memory while we change it.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use ringsmith_sim::files::IoContext;
use verilator_sys::glue;

use crate::pattern::pattern;
use crate::tools::{ToolError, cache};

/// Verilator 5.006 describes an array of single bits just as it does a vector.
static VECTOR_OR_ARRAY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(&\(([^()]+)\), false, VLVT_UINT8,[A-Z_|]+),1 ,(-?[0-9]+),(-?[0-9]+)\);")
});

/// The files, by name and in its order.
pub(super) struct Generated {
    pub sources: Vec<(String, String)>,
    /// Declares the top module's ports.
    pub header: String,
    /// Declares the variables of the top module, and of those that were inlined in it.
    pub root_header: String,
}

impl Generated {
    pub(super) fn read(folder: &Path) -> Result<Self, ToolError> {
        let mut sources = Vec::new();
        for file in fs::read_dir(folder).cannot("read", folder)? {
            let name = file.cannot("read", folder)?.file_name().to_string_lossy().into_owned();
            if name.starts_with(glue::CLASS) && name.ends_with(".cpp") {
                let text = cache::read(folder, &name)?;
                sources.push((name, text));
            }
        }
        sources.sort();
        let header = cache::read(folder, glue::HEADER)?;
        Ok(Self { sources, header, root_header: cache::read(folder, glue::ROOT_HEADER)? })
    }

    /// Replaces the files, and adds what the glue must know of them.
    pub(super) fn write(&self, folder: &Path) -> Result<(), ToolError> {
        let source = cache::read(folder, glue::SOURCE)?;
        cache::write(folder, "facts.h", glue::facts(&self.header, &source, &self.root_header))?;
        cache::write(folder, glue::ROOT_HEADER, &self.root_header)?;
        self.sources.iter().try_for_each(|(name, text)| cache::write(folder, name, text))
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = &str> {
        self.sources.iter().map(|(_, text)| text.as_str())
    }

    pub(super) fn rewrite(&mut self, mut change: impl FnMut(&str) -> String) {
        self.sources.iter_mut().for_each(|(_, text)| *text = change(text));
    }

    pub(super) fn tell_arrays_from_vectors(&mut self) {
        let describe = |found: &Captures| {
            let (_, [start, member, left, right]) = found.extract();
            let either = |array, vector| format!("sizeof({member}) > 1 ? {array} : {vector}");
            let dimensions = [either("2", "1"), either("0", left), either("0", right)].join(", ");
            format!("{start}, {dimensions}, {left}, {right});")
        };
        self.rewrite(|text| VECTOR_OR_ARRAY.replace_all(text, describe).into_owned());
    }
}
