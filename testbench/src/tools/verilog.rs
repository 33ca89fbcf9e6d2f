//! A design's source text, copied out of the user's folders once and for all.
//!
//! Tools see only these copies, under plain names in their working folder. So a cache key covers
//! exactly what was built, and no path of the user's ever reaches a script or a command line.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::ToolError;
use super::cache::{self, Key};

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 4096;
const DEFINES_FILE: &str = "defines.vh";
const SIZE_PARAMETER: &str = "N";

/// Places where a string may name a file. Comments are matched so that they are skipped.
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s-u)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|(`include|`define[ \t]+\w+|\$readmem[bh]\s*\()\s*"([^"\n]+)""#;
    Regex::new(pattern).expect("the pattern is fixed")
});

/// Why some Verilog cannot be handed to a tool.
#[derive(Debug, thiserror::Error)]
pub enum VerilogError {
    /// A source file could not be read.
    #[error("cannot read {}: {cause}", .path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A source file is past the size limit.
    #[error("{} is larger than the limit of {} MiB for a source file", .0.display(), MAX_FILE_BYTES >> 20)]
    TooLarge(PathBuf),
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
}

#[derive(Clone, Debug)]
struct SourceFile {
    /// The name of the copy.
    name: String,
    /// The name to use in messages.
    origin: String,
    text: Vec<u8>,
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
        let mut reader = Reader {
            include_folders,
            folders_of_sources: files.iter().map(|file| folder_of(file.as_ref())).collect(),
            files: Vec::new(),
            paths: Vec::new(),
        };
        reader.add_defines(defines)?;
        for file in files {
            reader.add(file.as_ref(), true)?;
        }
        reader.follow_references()?;
        Ok(Self {
            top: top.to_owned(),
            files: reader.files,
            parameters: BTreeMap::new(),
            size: None,
        })
    }

    /// Sets a parameter of the top module to a Verilog number.
    pub fn with_parameter(mut self, name: &str, value: &str) -> Result<Self, VerilogError> {
        check_identifier("parameter", name)?;
        let number = Regex::new(r"(?i-u)^(\d[\d_]*|\d*'s?(b[01_]+|o[0-7_]+|d[\d_]+|h[\da-f_]+))$");
        if !number.expect("the pattern is fixed").is_match(value.as_bytes()) {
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
            text: text.into().into_bytes(),
            is_compiled: true,
        });
        self
    }

    /// The top module's name.
    pub fn top(&self) -> &str {
        &self.top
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

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

fn check_identifier(role: &'static str, name: &str) -> Result<(), VerilogError> {
    is_identifier(name)
        .then_some(())
        .ok_or_else(|| VerilogError::NotIdentifier { role, name: name.to_owned() })
}

fn folder_of(file: &Path) -> PathBuf {
    file.parent().unwrap_or(file).to_owned()
}

/// Gathers a user's files.
struct Reader<'a> {
    include_folders: &'a [PathBuf],
    folders_of_sources: Vec<PathBuf>,
    files: Vec<SourceFile>,
    /// Where each of `files` came from.
    paths: Vec<PathBuf>,
}

impl Reader<'_> {
    fn add_defines(&mut self, defines: &[String]) -> Result<(), VerilogError> {
        let mut text = String::new();
        for define in defines {
            let (name, value) = define.split_once('=').unwrap_or((define, "1"));
            check_identifier("macro", name)?;
            if value.contains(['\n', '\r']) || value.ends_with('\\') {
                return Err(VerilogError::MultilineMacro(name.to_owned()));
            }
            text += &format!("`define {name} {value}\n");
        }
        self.paths.push(PathBuf::new());
        self.files.push(SourceFile {
            name: DEFINES_FILE.to_owned(),
            origin: "-D".to_owned(),
            text: text.into_bytes(),
            is_compiled: true,
        });
        Ok(())
    }

    /// Reads a file unless it has been read in that role, and returns the name of its copy.
    fn add(&mut self, path: &Path, is_compiled: bool) -> Result<String, VerilogError> {
        let unreadable = |cause| VerilogError::Unreadable { path: path.to_owned(), cause };
        // A pipe, as from a shell's `<(...)`, has no canonical path.
        let canonical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut known = self.paths.iter().zip(&self.files);
        if let Some((_, file)) =
            known.find(|(path, file)| **path == canonical && file.is_compiled == is_compiled)
        {
            return Ok(file.name.clone());
        }
        if self.files.len() > MAX_FILES {
            return Err(VerilogError::TooManyFiles);
        }
        let mut text = Vec::new();
        let mut file = File::open(path).map_err(unreadable)?.take(MAX_FILE_BYTES + 1);
        if file.read_to_end(&mut text).map_err(unreadable)? as u64 > MAX_FILE_BYTES {
            return Err(VerilogError::TooLarge(path.to_owned()));
        }
        let role = if is_compiled { "source" } else { "included" };
        let name = format!("{role}_{}.v", self.files.len());
        self.paths.push(canonical);
        self.files.push(SourceFile {
            name: name.clone(),
            origin: path.display().to_string(),
            text: text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text).to_vec(),
            is_compiled,
        });
        Ok(name)
    }

    /// Reads every file that another names, and points the reference at the copy. A name that
    /// leads nowhere is left for the tool to judge, since it may be inside a false `ifdef`.
    fn follow_references(&mut self) -> Result<(), VerilogError> {
        let mut next = 0;
        while next < self.files.len() {
            let original = std::mem::take(&mut self.files[next].text);
            let (mut text, mut copied) = (Vec::new(), 0);
            for reference in FILE_NAME.captures_iter(&original) {
                let Some(name) = reference.get(2) else { continue };
                let Some(path) = self.find(&String::from_utf8_lossy(name.as_bytes()), next) else {
                    continue;
                };
                text.extend(&original[copied..name.start()]);
                text.extend(self.add(&path, false)?.bytes());
                copied = name.end();
            }
            text.extend(&original[copied..]);
            self.files[next].text = text;
            next += 1;
        }
        Ok(())
    }

    fn find(&self, name: &str, named_in: usize) -> Option<PathBuf> {
        let beside = folder_of(Path::new(&self.files[named_in].origin));
        let current = PathBuf::new();
        let folders = [&beside].into_iter().chain(self.include_folders).chain([&current]);
        let mut candidates =
            folders.chain(&self.folders_of_sources).map(|folder| folder.join(name));
        candidates.find(|path| path.is_file())
    }
}
