//! Gathering a user's source files, and the files that they name.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use ringsmith_sim::files;

use super::{MAX_FILE_BYTES, MAX_FILES, SourceFile, VerilogError, check_identifier};
use crate::pattern::{COMMENT, STRING, pattern};

const SOURCE_EXTENSIONS: [&str; 6] = ["v", "vh", "sv", "svh", "h", "inc"];
const DEFINES_FILE: &str = "defines.vh";

/// Places where a string may name a file. Comments are matched so that they are skipped.
static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let naming = r"`include|`define[ \t]+\w+|\$readmem[bh]\s*\(";
    pattern(&format!(r#"{COMMENT}|{STRING}|({naming})\s*"([^"\n]+)""#))
});

static COMMENT_OR_STRING: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!("{COMMENT}|{STRING}")));
/// Whatever looks like the name of a file, in a string or in a macro's argument. Comments, and
/// files that the design writes, are matched so that they are skipped.
static ANY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let written = r#"\$(?:dump|fopen|writemem)[a-z]*\s*\(\s*"[^"\n]*""#;
    let name = r#"["(,][ \t]*([0-9A-Za-z_./-]+\.[0-9A-Za-z]+)"#;
    pattern(&format!("{COMMENT}|{written}|{name}"))
});
/// A module's declaration, or else a name that may be that of an instantiated one.
static MODULE: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[A-Za-z_][0-9A-Za-z_]*";
    pattern(&format!(r"(?:module|interface)\s+({name})|({name})\s*(?:#|\s{name}\s*[(\[])"))
});

/// The text without its comments and strings.
pub(super) fn code_of(text: &str) -> Cow<'_, str> {
    COMMENT_OR_STRING.replace_all(text, " ")
}

/// The macros as a file, then `files`, then all that those include.
pub(super) fn read(
    top: &str,
    files: &[impl AsRef<Path>],
    include_folders: &[PathBuf],
    defines: &[String],
) -> Result<Vec<SourceFile>, VerilogError> {
    let folders_of_sources = files.iter().map(|file| folder_of(file.as_ref())).collect();
    let mut reader =
        Reader { include_folders, folders_of_sources, files: Vec::new(), paths: Vec::new() };
    reader.add_defines(defines)?;
    for file in files {
        reader.add(file.as_ref(), true)?;
    }
    let mut followed = 0;
    loop {
        reader.follow_references(followed)?;
        followed = reader.files.len();
        reader.add_library_modules(top)?;
        if reader.files.len() == followed {
            break;
        }
    }
    Ok(reader.files)
}

/// A memory's contents are read while the design runs, when the copy is long gone. So a string names
/// the original, and the copy serves only the cache key.
fn escaped_absolute(path: &Path) -> String {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).into(),
    };
    path.as_os_str().as_encoded_bytes().iter().map(escape).collect()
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
            text,
            is_compiled: true,
        });
        Ok(())
    }

    /// Reads a file unless it has been read in that role, and returns the name of its copy.
    fn add(&mut self, path: &Path, is_compiled: bool) -> Result<String, VerilogError> {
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
        let text = files::read_text(path, MAX_FILE_BYTES)?;
        if let Some(line) =
            (1..).zip(text.lines()).find_map(|(at, it)| it.contains('\0').then_some(at))
        {
            return Err(VerilogError::Nul { file: path.to_owned(), line });
        }
        let role = if is_compiled { "source" } else { "included" };
        let name = format!("{role}_{}.v", self.files.len());
        self.paths.push(canonical);
        self.files.push(SourceFile {
            name: name.clone(),
            origin: path.display().to_string(),
            text,
            is_compiled,
        });
        Ok(name)
    }

    /// Reads every file that another names, and points the reference at the copy. A name that
    /// leads nowhere is left for the tool to judge, since it may be inside a false `ifdef`.
    fn follow_references(&mut self, mut next: usize) -> Result<(), VerilogError> {
        while next < self.files.len() {
            let original = std::mem::take(&mut self.files[next].text);
            let (mut text, mut copied) = (String::new(), 0);
            for reference in FILE_NAME.captures_iter(&original) {
                let Some(name) = reference.get(2) else { continue };
                let Some(path) = self.find(name.as_str(), next) else {
                    continue;
                };
                text.push_str(&original[copied..name.start()]);
                let copy = self.add(&path, false)?;
                let is_source = &reference[1] == "`include"
                    || path
                        .extension()
                        .is_some_and(|it| SOURCE_EXTENSIONS.iter().any(|known| it == *known));
                text.push_str(&if is_source { copy } else { escaped_absolute(&path) });
                copied = name.end();
            }
            text.push_str(&original[copied..]);
            self.add_possible_references(&text, next)?;
            self.files[next].text = text;
            next += 1;
        }
        Ok(())
    }

    /// A name that reaches `include` or `$readmemh` through a macro or a parameter cannot be
    /// rewritten. So any file that the text may mean is copied under the name that it has there.
    fn add_possible_references(&mut self, text: &str, named_in: usize) -> Result<(), VerilogError> {
        for found in ANY_NAME.captures_iter(text).filter_map(|found| found.get(1)) {
            let name = found.as_str().trim_start_matches("./");
            let is_below =
                Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
            let is_new = || self.files.iter().all(|file| file.name != name);
            let Some(path) = self.find(name, named_in).filter(|_| is_below && is_new()) else {
                continue;
            };
            if self.files.len() > MAX_FILES {
                return Err(VerilogError::TooManyFiles);
            }
            self.files.push(SourceFile {
                name: name.to_owned(),
                origin: path.display().to_string(),
                text: files::read_text(&path, MAX_FILE_BYTES)?,
                is_compiled: false,
            });
            self.paths.push(PathBuf::new());
        }
        Ok(())
    }

    /// Finds the modules that no source declares, each in a file of its name in an include folder.
    fn add_library_modules(&mut self, top: &str) -> Result<(), VerilogError> {
        if self.include_folders.is_empty() {
            return Ok(());
        }
        let (mut declared, mut used) = (BTreeSet::new(), BTreeSet::from([top.to_owned()]));
        for file in &self.files {
            for found in MODULE.captures_iter(&code_of(&file.text)) {
                let names = if found.get(1).is_some() { &mut declared } else { &mut used };
                names.insert(found.extract::<1>().1[0].to_owned());
            }
        }
        for name in used.difference(&declared) {
            let in_folder =
                |folder: &PathBuf| ["v", "sv"].map(|it| folder.join(name).with_extension(it));
            if let Some(path) =
                self.include_folders.iter().flat_map(in_folder).find(|it| it.is_file())
            {
                self.add(&path, true)?;
            }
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
