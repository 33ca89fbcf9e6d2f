//! A folder of results, in which the user may keep files too.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::{FileError, IoContext, OutputFile};

/// Lists what we wrote, in the form that `sha256sum --check` reads.
const RECORD: &str = ".ringsmith-files";
const RECORD_HEADER: &str = "# Files that Ringsmith wrote here, and may replace. Version 1.";

/// A folder whose files we name. Only those that we wrote, and that are unchanged, are replaced.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    /// The lines of the record.
    ours: BTreeSet<Entry>,
    /// The folders that did not exist, outermost first. They go again if they stay empty.
    made: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    name: String,
    digest: String,
}

impl OutputFolder {
    /// Makes the folder, and checks that the files of those `names` that are already known could
    /// be written. Open it before a long job.
    pub fn open(
        path: &Path,
        names: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<Self, FileError> {
        let mut folder = Self { path: path.into(), ours: BTreeSet::new(), made: Vec::new() };
        folder.make(path)?;
        folder.read_record()?;
        OutputFile::create(&path.join(RECORD))?;
        for name in names {
            folder.create(name.as_ref())?;
        }
        Ok(folder)
    }

    /// Writes each file, by its path within the folder. None is put in place until all are written.
    pub fn write(
        mut self,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl AsRef<[u8]>)>,
    ) -> Result<(), FileError> {
        let (mut written, mut entries) = (Vec::new(), Vec::new());
        for (name, contents) in files {
            let mut file = self.create(name.as_ref())?;
            file.append(&contents)?;
            written.push(file);
            entries.push(Entry::new(name.as_ref(), Sha256::new_with_prefix(contents)));
        }
        // While the files change, the record has old and new, so that a crash disowns neither.
        self.ours.extend(entries.iter().cloned());
        self.write_record()?;
        written.into_iter().try_for_each(OutputFile::commit)?;
        self.ours.retain(|old| entries.iter().all(|new| new.name != old.name || new == old));
        self.write_record()
    }

    fn create(&mut self, name: &Path) -> Result<OutputFile, FileError> {
        let path = self.path.join(name);
        self.make(path.parent().unwrap_or(&path))?;
        let file = OutputFile::create(&path)?;
        if !path.is_file() {
            return Ok(file);
        }
        let mut hash = Sha256::new();
        File::open(&path)
            .and_then(|mut old| io::copy(&mut old, &mut hash))
            .cannot("read", &path)?;
        let found = Entry::new(name, hash);
        if self.ours.contains(&found) {
            return Ok(file);
        }
        let why = if self.ours.iter().any(|entry| entry.name == found.name) {
            "it has been changed since Ringsmith wrote it"
        } else {
            "Ringsmith has no record of writing it"
        };
        let cause = io::Error::other(format!("{why}; move it away, or choose another folder"));
        Err(cause).cannot("replace", path)
    }

    fn make(&mut self, folder: &Path) -> Result<(), FileError> {
        let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
        let missing = folder.ancestors().take_while(is_missing).collect_vec();
        if let Some(file) = folder.ancestors().nth(missing.len()).filter(|path| path.is_file()) {
            return Err(io::Error::other("it is not a folder")).cannot("write into", file);
        }
        self.made.extend(missing.into_iter().rev().map(PathBuf::from));
        fs::create_dir_all(folder).cannot("write", folder)
    }

    fn read_record(&mut self) -> Result<(), FileError> {
        let path = self.path.join(RECORD);
        if path.exists() {
            let text = fs::read_to_string(&path).cannot("read", &path)?;
            if text.lines().next() != Some(RECORD_HEADER) {
                let cause = io::Error::other("it is not version 1 of Ringsmith's list of files");
                return Err(cause).cannot("replace", path);
            }
            let entries = text.lines().filter_map(|line| line.split_once("  "));
            self.ours = entries
                .map(|(digest, name)| Entry { name: name.into(), digest: digest.into() })
                .collect();
        }
        Ok(())
    }

    fn write_record(&self) -> Result<(), FileError> {
        let lines = self.ours.iter().map(|Entry { name, digest }| format!("{digest}  {name}\n"));
        super::write(&self.path.join(RECORD), format!("{RECORD_HEADER}\n{}", lines.format("")))
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        for folder in self.made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

impl Entry {
    fn new(name: &Path, hash: Sha256) -> Self {
        Self { name: name.display().to_string(), digest: format!("{:x}", hash.finalize()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(folder: &Path, files: &[(&str, &str)]) -> Result<(), String> {
        let folder = OutputFolder::open(folder, [""; 0]).map_err(|error| error.to_string())?;
        folder.write(files.iter().copied()).map_err(|error| error.to_string())
    }

    #[test]
    fn only_our_own_unchanged_files_are_replaced() {
        let root = tempfile::tempdir().unwrap();
        let folder = &root.path().join("new/out");
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        write(folder, &[("a.v", "1"), ("formal/b.v", "1")]).unwrap();
        write(folder, &[("a.v", "2")]).unwrap();
        write(folder, &[("a.v", "3"), ("formal/b.v", "3")]).unwrap();

        fs::write(folder.join("mine.v"), "mine").unwrap();
        let refusal = write(folder, &[("a.v", "4"), ("mine.v", "4")]).unwrap_err();
        assert!(refusal.contains("mine.v: Ringsmith has no record"), "{refusal}");
        assert_eq!([read("a.v"), read("mine.v")], ["3", "mine"]);

        fs::write(folder.join("a.v"), "1").unwrap();
        assert!(write(folder, &[("a.v", "5")]).unwrap_err().contains("has been changed"));
    }

    #[test]
    fn a_job_that_fails_leaves_no_new_folder() {
        let root = tempfile::tempdir().unwrap();
        drop(OutputFolder::open(&root.path().join("new/out"), ["formal/a.v"]).unwrap());
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);
    }
}
