//! File lists, as Verilator's `-f` reads them.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use ringsmith_sim::files;

use super::{MAX_FILE_BYTES, MAX_FILES, VerilogError};
use crate::pattern::pattern;

const MAX_NESTING: usize = 16;
/// Options that change nothing in how a design is read here.
const IGNORED: [&str; 9] = [
    "-W",
    "+libext+",
    "-sv",
    "--sv",
    "+systemverilogext+",
    "+1800-",
    "+1364-",
    "--assert",
    "--no-timing",
];

/// A comment, or a word, of which any part may be in double quotes.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?s)//[^\n]*|#[^\n]*|/\*.*?\*/|((?:"[^"]*"|\S)+)"#));
static VARIABLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$(?:(\w+)|\{(\w+)\}|\((\w+)\))"));

/// A user's sources and how to read them, from the command line or from file lists.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileList {
    /// The files to compile, in order.
    pub files: Vec<PathBuf>,
    /// Where to look for included files, and for modules in files of their own name.
    pub folders: Vec<PathBuf>,
    /// Macros, each `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Parameters of the top module, each `NAME=VALUE`.
    pub parameters: Vec<String>,
    /// The top module, if a list names one.
    pub top: Option<String>,
}

impl FileList {
    /// Adds what the list at `path` holds. Its paths start from the current folder or, where they
    /// lead nowhere from there, from the list's own.
    pub fn read(&mut self, path: &Path) -> Result<(), VerilogError> {
        self.read_nested(path, false, 0)
    }

    fn read_nested(
        &mut self,
        list: &Path,
        is_relative: bool,
        depth: usize,
    ) -> Result<(), VerilogError> {
        let refuse = |reason: String| VerilogError::FileList { list: list.to_owned(), reason };
        if depth > MAX_NESTING {
            return Err(refuse(format!("lists name each other more than {MAX_NESTING} deep")));
        }
        let text = files::read_text(list, MAX_FILE_BYTES)?;
        let words = WORD.captures_iter(&text).filter_map(|found| found.get(1));
        let words: Result<Vec<_>, _> = words.map(|word| expand(word.as_str())).collect();
        let mut words = words.map_err(refuse)?.into_iter();
        let place = |name: &str| {
            let beside = list.parent().unwrap_or(list).join(name);
            let is_beside = is_relative || !Path::new(name).exists() && beside.exists();
            if is_beside { beside } else { name.into() }
        };
        let parts = |text: &'_ str| -> Vec<String> {
            text.split('+').filter(|part| !part.is_empty()).map(str::to_owned).collect()
        };
        while let Some(word) = words.next() {
            let mut value = || words.next().ok_or_else(|| refuse(format!("`{word}` has no value")));
            match word.as_str() {
                "-f" | "-F" => self.read_nested(&place(&value()?), word == "-F", depth + 1)?,
                "-v" => self.files.push(place(&value()?)),
                "-y" => self.folders.push(place(&value()?)),
                "--top-module" | "-top-module" | "--top" | "-top" => self.top = Some(value()?),
                _ if IGNORED.iter().any(|option| word.starts_with(option)) => {}
                _ => {
                    if let Some(folders) = word.strip_prefix("+incdir+") {
                        self.folders.extend(parts(folders).iter().map(|folder| place(folder)));
                    } else if let Some(defines) = word.strip_prefix("+define+") {
                        self.defines.extend(parts(defines));
                    } else if let Some(folder) = word.strip_prefix("-I") {
                        self.folders.push(place(folder));
                    } else if let Some(define) = word.strip_prefix("-D") {
                        self.defines.push(define.to_owned());
                    } else if let Some(setting) = word.strip_prefix("-G") {
                        self.parameters.push(setting.to_owned());
                    } else if word.starts_with(['-', '+']) {
                        return Err(refuse(format!(
                            "`{word}` is not understood; a list holds files, +incdir+, +define+, \
                             -I, -D, -G, -f, -F, -v, -y and --top-module"
                        )));
                    } else {
                        self.files.push(place(&word));
                    }
                }
            }
            if self.files.len() > MAX_FILES {
                return Err(VerilogError::TooManyFiles);
            }
        }
        Ok(())
    }
}

/// Puts in the environment's variables, and takes out the quotes.
fn expand(word: &str) -> Result<String, String> {
    let (mut text, mut copied) = (String::new(), 0);
    for found in VARIABLE.captures_iter(word) {
        let (whole, (_, [name])) = (found.get(0).expect("it matched"), found.extract());
        text += &word[copied..whole.start()];
        text += &std::env::var(name).map_err(|_| format!("the variable `{name}` is not set"))?;
        copied = whole.end();
    }
    Ok((text + &word[copied..]).replace("\\\"", "\0").replace('"', "").replace('\0', "\""))
}
