//! A design's source text, copied out of the user's folders once and for all.
//!
//! Tools see only these copies, under plain names in their working folder. So a cache key covers
//! exactly what was built, and no path of the user's ever reaches a script or a command line.

mod reader;

use std::collections::BTreeMap;

use std::path::{Path, PathBuf};

use regex::Regex;
use ringsmith_hdl::is_identifier;
use ringsmith_sim::files::FileError;

use super::ToolError;
use super::cache::{self, Key};

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 4096;
const SIZE_PARAMETER: &str = "N";

/// Why some Verilog cannot be handed to a tool.
#[derive(Debug, thiserror::Error)]
pub enum VerilogError {
    /// A source file could not be read.
    #[error(transparent)]
    File(#[from] FileError),
    /// The design has more files than the limit.
    #[error("the design has more than the limit of {MAX_FILES} source files")]
    TooManyFiles,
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
    size: Option<usize>,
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
            size: None,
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
        let files = reader::read(files, include_folders, defines)?;
        Ok(Self {
            top: top.to_owned(),
            files,
            parameters: BTreeMap::new(),
            size: None,
            is_users: true,
        })
    }

    /// Sets a parameter of the top module to a Verilog number.
    pub fn with_parameter(mut self, name: &str, value: &str) -> Result<Self, VerilogError> {
        check_identifier("parameter", name)?;
        let number = Regex::new(r"(?i-u)^(\d[\d_]*|\d*'s?(b[01_]+|o[0-7_]+|d[\d_]+|h[\da-f_]+))$");
        if !number.expect("the pattern is fixed").is_match(value) {
            return Err(VerilogError::NotNumber { name: name.to_owned(), value: value.to_owned() });
        }
        self.parameters.insert(name.to_owned(), value.to_owned());
        Ok(self)
    }

    /// Sets the top module's parameter `N`, if it has one that is not set otherwise.
    #[must_use]
    pub fn with_size(mut self, size: usize) -> Self {
        self.size = Some(size);
        self
    }

    /// Adds text that we made, and makes its module `top` the top. Parameters then apply to that.
    #[must_use]
    pub fn wrapped(mut self, top: &str, text: impl Into<String>) -> Self {
        self.top = top.to_owned();
        self.files.push(SourceFile {
            name: format!("source_{}.v", self.files.len()),
            origin: format!("{top}.v"),
            text: text.into(),
            is_compiled: true,
        });
        self
    }

    /// The top module's name.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// Whether any of it was [read](Self::read) from a user's files.
    pub(crate) fn is_users(&self) -> bool {
        self.is_users
    }

    /// Adds all that a tool will see of the design to a cache key.
    pub fn add_to(&self, key: Key) -> Key {
        let settings = format!("{} {:?} {:?}", self.top, self.parameters, self.size);
        self.files
            .iter()
            .fold(key.with(settings), |key, file| key.with(&file.name).with(&file.text))
    }

    /// Copies the sources into `folder`, and calls `read` with the names of the files to compile
    /// and the parameters to set. Its errors come back with the user's own file names.
    pub(crate) fn hand_to<T>(
        &self,
        folder: &Path,
        read: impl Fn(&[&str], &BTreeMap<String, String>) -> Result<T, ToolError>,
    ) -> Result<T, ToolError> {
        for file in &self.files {
            cache::write(folder, &file.name, &file.text)?;
        }
        let compiled = self.files.iter().filter(|file| file.is_compiled);
        let names: Vec<&str> = compiled.map(|file| file.name.as_str()).collect();
        let mut sized = self.parameters.clone();
        if let Some(size) = self.size {
            sized.entry(SIZE_PARAMETER.to_owned()).or_insert(size.to_string());
        }
        // Only the tool can tell, after macros and includes, whether the top has that parameter.
        match read(&names, &sized) {
            Err(error) if sized != self.parameters && is_unknown_parameter(&error) => {
                read(&names, &self.parameters)
            }
            result => result,
        }
        .map_err(|error| match error {
            ToolError::Failed { tool, message } => {
                ToolError::Failed { tool, message: self.restore_names(&message) }
            }
            other => other,
        })
    }

    /// Puts the user's file names back into a tool's message.
    pub fn restore_names(&self, message: &str) -> String {
        let restore =
            |message: String, file: &SourceFile| message.replace(&file.name, &file.origin);
        self.files.iter().fold(message.to_owned(), restore)
    }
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
