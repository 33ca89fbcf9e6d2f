//! A design's source text, copied out of the user's folders once and for all.
//!
//! Tools see these copies, under plain names in their working folder. So a cache key covers what
//! was built, and no path of the user's ever reaches a script or a command line. A file whose name
//! only a tool can work out is read where it lies, and the cache entry then depends on it.

mod file_list;
mod keywords;
mod reader;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ringsmith_hdl::is_identifier;
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::files::{FileError, IoContext};

pub use self::file_list::FileList;
use super::ToolError;
use super::cache::{self, Key};
use crate::pattern::pattern;

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 4096;
const SIZE_PARAMETER: &str = "N";
/// A file in a tool's folder, which lists the offered parameters that the top module had.
const OFFERS_TAKEN: &str = "offers-taken.txt";

/// Why some Verilog cannot be handed to a tool.
#[derive(Debug, thiserror::Error)]
pub enum VerilogError {
    /// A source file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The design has more files than the limit.
    #[error("the design has more than the limit of {MAX_FILES} source files")]
    TooManyFiles,
    /// A file list holds something that cannot be followed.
    #[error("in the file list {}: {reason}", .list.display())]
    FileList {
        /// The list.
        list: PathBuf,
        /// What is wrong.
        reason: String,
    },
    /// A source holds a NUL, after which Yosys drops text without a word.
    #[error("{}:{line}: the Verilog has a NUL character, which the tools read in different ways", .file.display())]
    Nul {
        /// The source.
        file: PathBuf,
        /// The line of the first.
        line: usize,
    },
    /// An include folder does not exist.
    #[error("the include folder {} does not exist", .0.display())]
    NoFolder(PathBuf),
    /// The name of a module, macro or parameter is not an identifier.
    #[error("the {role} `{name}` is not a plain Verilog identifier")]
    NotIdentifier {
        /// What it should name.
        role: &'static str,
        /// The text given.
        name: String,
    },
    /// A macro's value spans lines.
    #[error("the value of the macro `{0}` must be one line")]
    MultilineMacro(String),
    /// A parameter's value is no number.
    #[error(
        "`{value}` is no value for the parameter `{name}`: give a number, such as 8 or 4'b0101"
    )]
    NotNumber {
        /// The parameter.
        name: String,
        /// The text given.
        value: String,
    },
}

/// Verilog sources with their top module and its parameters.
#[derive(Clone, Debug)]
pub struct Verilog {
    top: String,
    files: Vec<SourceFile>,
    parameters: BTreeMap<String, String>,
    /// Parameters that are set only if the top module has them.
    offered: BTreeMap<String, String>,
    is_users: bool,
}

#[derive(Clone, Debug)]
struct SourceFile {
    /// The name of the copy.
    name: String,
    /// The name to use in messages.
    origin: String,
    text: String,
    /// False for a file that only another one reads.
    is_compiled: bool,
}

impl Verilog {
    /// Text that we made, whose top module is `top`.
    pub fn generated(top: &str, text: impl Into<String>) -> Self {
        let empty = Self {
            top: top.to_owned(),
            files: Vec::new(),
            parameters: BTreeMap::new(),
            offered: BTreeMap::new(),
            is_users: false,
        };
        empty.wrapped(top, text)
    }

    /// Reads a user's files, and those that they include.
    ///
    /// An included file is looked for beside the file that includes it, then in `include_folders`,
    /// then in the current folder. Each of `defines` is `NAME` or `NAME=VALUE`.
    pub fn read(
        top: &str,
        files: &[impl AsRef<Path>],
        include_folders: &[PathBuf],
        defines: &[String],
    ) -> Result<Self, VerilogError> {
        check_identifier("top module", top)?;
        if let Some(missing) = include_folders.iter().find(|folder| !folder.is_dir()) {
            return Err(VerilogError::NoFolder(missing.clone()));
        }
        let files = reader::read(top, files, include_folders, defines)?;
        Ok(Self {
            top: top.to_owned(),
            files,
            parameters: BTreeMap::new(),
            offered: BTreeMap::new(),
            is_users: true,
        })
    }

    /// Sets a parameter of the top module to a Verilog number.
    pub fn with_parameter(mut self, name: &str, value: &str) -> Result<Self, VerilogError> {
        check_identifier("parameter", name)?;
        let number = pattern(r"(?i-u)^(\d[\d_]*|\d*'s?(b[01_]+|o[0-7_]+|d[\d_]+|h[\da-f_]+))$");
        if !number.is_match(value) {
            return Err(VerilogError::NotNumber { name: name.to_owned(), value: value.to_owned() });
        }
        self.parameters.insert(name.to_owned(), value.to_owned());
        Ok(self)
    }

    /// Sets the top module's parameter `N`, if it has one that is not set otherwise.
    #[must_use]
    pub fn with_size(self, size: usize) -> Self {
        match self.offered.contains_key(SIZE_PARAMETER) {
            true => self,
            false => self.offering(SIZE_PARAMETER, size as i64),
        }
    }

    /// Sets a parameter of the top module, if it has one of this name that is not set otherwise.
    #[must_use]
    pub fn offering(mut self, name: &str, value: i64) -> Self {
        if is_identifier(name) {
            self.offered.insert(name.to_owned(), value.to_string());
        }
        self
    }

    /// Adds text that we made, and makes its module `top` the top. Parameters then apply to that.
    #[must_use]
    pub fn wrapped(mut self, top: &str, text: impl Into<String>) -> Self {
        self.top = top.to_owned();
        self.files.push(SourceFile {
            name: format!("source_{}.v", self.files.len()),
            // Next to a user's files, ours must not be taken for one of them.
            origin: if self.is_users {
                "(added by Ringsmith)".to_owned()
            } else {
                format!("{top}.v")
            },
            text: text.into(),
            is_compiled: true,
        });
        self
    }

    /// Adds the modules of `library`, which this design instantiates.
    #[must_use]
    pub(crate) fn with_library(self, library: &Self) -> Self {
        let top = self.top.clone();
        library.files.iter().fold(self, |design, file| design.wrapped(&top, &file.text))
    }

    /// The top module's name.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// The parameters that were set by name.
    pub(crate) fn parameters(&self) -> &BTreeMap<String, String> {
        &self.parameters
    }

    /// The name and text of each file as a tool gets it, and whether it is compiled or only included.
    pub(crate) fn copies(&self) -> impl Iterator<Item = (&str, &str, bool)> {
        self.files.iter().map(|file| (&*file.name, &*file.text, file.is_compiled))
    }

    /// Whether any of it was [read](Self::read) from a user's files.
    pub(crate) fn is_users(&self) -> bool {
        self.is_users
    }

    /// Whether the pattern occurs in the sources, outside comments and strings.
    pub(crate) fn mentions(&self, sought: &str) -> bool {
        let sought = pattern(sought);
        self.files.iter().any(|file| sought.is_match(&reader::code_of(&file.text)))
    }

    /// What a tool that filled the cache entry `folder` was told about the design, beyond its text.
    pub fn assumptions(&self, folder: &Path) -> Assumptions {
        let taken = cache::read(folder, OFFERS_TAKEN).unwrap_or_default();
        let taken = self.offered.iter().filter(|(name, _)| taken.lines().contains(name.as_str()));
        let top = &self.top;
        taken
            .map(|(name, value)| format!("the parameter `{name}` of `{top}` was set to {value}"))
            .collect()
    }

    /// Adds all that a tool will see of the design to a cache key.
    pub fn add_to(&self, key: Key) -> Key {
        let settings = format!("{} {:?} {:?}", self.top, self.parameters, self.offered);
        self.files
            .iter()
            .fold(key.with(settings), |key, file| key.with(&file.name).with(&file.text))
    }

    /// Copies the sources into `folder`, and calls `read` with the names of the files to compile
    /// and the parameters to set. Its errors come back with the user's own file names.
    ///
    /// The tool should list the files that it read in a makefile `*.d` in that folder.
    pub(crate) fn hand_to<T>(
        &self,
        folder: &Path,
        read: impl Fn(&[&str], &BTreeMap<String, String>) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        for file in &self.files {
            file.copy_to(folder, &file.text)?;
        }
        let result = match self.read_with_offers(folder, &read) {
            // Many a `.v` file is SystemVerilog, so only a syntax error shows that it is not.
            Err(first) if is_syntax_error(&first) && self.escape_keywords(folder)? => self
                .read_with_offers(folder, &read)
                .map_err(|second| if is_syntax_error(&second) { first } else { second }),
            result => result,
        };
        let value = result.map_err(|error| match error {
            ToolError::Failed { tool, message } => {
                ToolError::Failed { tool, message: self.restore_names(&message) }
            }
            other => other,
        })?;
        if self.is_users {
            cache::depend_on(folder, files_read(folder)?)?;
        }
        Ok(value)
    }

    /// Only the tool can tell, after macros and includes, which parameters the top has.
    fn read_with_offers<T>(
        &self,
        folder: &Path,
        read: &impl Fn(&[&str], &BTreeMap<String, String>) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        let compiled = self.files.iter().filter(|file| file.is_compiled);
        let names: Vec<&str> = compiled.map(|file| file.name.as_str()).collect();
        let may_exist = |name: &String| self.mentions(&format!(r"\b{name}\b"));
        let offered =
            self.offered.iter().filter(|it| !self.parameters.contains_key(it.0) && may_exist(it.0));
        let offered = offered.collect_vec();
        // Not every tool says which one is missing, so the largest choice that works is sought.
        for taken in (1..=offered.len()).rev().flat_map(|count| offered.iter().combinations(count))
        {
            let mut all = self.parameters.clone();
            all.extend(taken.iter().map(|&&(name, value)| (name.clone(), value.clone())));
            let list = taken.iter().map(|it| it.0).join("\n");
            match read(&names, &all) {
                Ok(value) => return cache::write(folder, OFFERS_TAKEN, list).map(|()| value),
                Err(error) if is_unknown_parameter(&error) => {}
                Err(error) => return Err(error),
            }
        }
        read(&names, &self.parameters)
    }

    /// Rewrites the copies of a user's plain Verilog files, and tells whether any changed.
    fn escape_keywords(&self, folder: &Path) -> Result<bool, ToolError> {
        let mut any_changed = false;
        let is_plain =
            |file: &&SourceFile| [".v", ".vh"].iter().any(|it| file.origin.ends_with(it));
        for file in self.files.iter().filter(is_plain).filter(|_| self.is_users) {
            let escaped = keywords::escape(&file.text);
            any_changed |= escaped != file.text;
            file.copy_to(folder, &escaped)?;
        }
        Ok(any_changed)
    }

    /// Puts the user's file names back into a tool's message.
    pub fn restore_names(&self, message: &str) -> String {
        let restore =
            |message: String, file: &SourceFile| message.replace(&file.name, &file.origin);
        let renamed = self.files.iter().filter(|file| !file.origin.ends_with(&file.name));
        renamed.fold(message.to_owned(), restore)
    }
}

impl SourceFile {
    fn copy_to(&self, folder: &Path, text: &str) -> Result<(), ToolError> {
        let path = folder.join(&self.name);
        let parent = path.parent().unwrap_or(folder);
        fs::create_dir_all(parent).cannot("make", parent)?;
        cache::write(folder, &self.name, text)
    }
}

/// The files outside `folder` that a tool lists in its makefiles. Tools differ in whether they
/// escape a space in a name, so every run of words that names a file counts.
fn files_read(folder: &Path) -> Result<Vec<PathBuf>, ToolError> {
    const MOST_WORDS_IN_A_NAME: usize = 16;
    let mut found = Vec::new();
    for item in fs::read_dir(folder).cannot("read", folder)?.flatten() {
        let name = item.file_name().to_string_lossy().into_owned();
        if name.ends_with(".d") {
            let text = cache::read(folder, &name)?.replace("\\ ", " ");
            let words: Vec<&str> = text.split([' ', '\n']).collect();
            for first in (0..words.len()).filter(|&first| words[first].starts_with('/')) {
                let lasts = (first..words.len()).take(MOST_WORDS_IN_A_NAME);
                found.extend(lasts.map(|last| PathBuf::from(words[first..=last].join(" "))));
            }
        }
    }
    let is_tool = |path: &Path| path.file_name().is_some_and(|name| name == "verilator_bin");
    found.retain(|path| path.is_file() && !path.starts_with(folder) && !is_tool(path));
    Ok(found)
}

fn is_syntax_error(error: &ToolError) -> bool {
    let complaints =
        ["syntax error", "SystemVerilog keyword", "Unsupported: SystemVerilog", "error: expected"];
    matches!(error, ToolError::Failed { message, .. }
        if complaints.iter().any(|complaint| message.contains(complaint)))
}

fn is_unknown_parameter(error: &ToolError) -> bool {
    let complaints = [
        "Parameters from the command line were not found",
        "Can't find object for defparam",
        "does not have a parameter named",
    ];
    matches!(error, ToolError::Failed { message, .. }
        if complaints.iter().any(|complaint| message.contains(complaint)))
}

fn check_identifier(role: &'static str, name: &str) -> Result<(), VerilogError> {
    is_identifier(name)
        .then_some(())
        .ok_or_else(|| VerilogError::NotIdentifier { role, name: name.to_owned() })
}
