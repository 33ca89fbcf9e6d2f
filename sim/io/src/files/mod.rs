//! Reading users' files, and writing results so that nothing is lost.
//!
//! Whatever goes through here gets three guarantees: no half-written file, no result in place of
//! an input (after [`protect_inputs`]), and no stranger's file replaced in an [`OutputFolder`].

#[cfg(not(target_family = "wasm"))]
mod folder;
mod ledger;
#[cfg(not(target_family = "wasm"))]
mod output;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[cfg(not(target_family = "wasm"))]
pub use self::folder::OutputFolder;
pub use self::ledger::{note_input, protect_inputs};
#[cfg(not(target_family = "wasm"))]
pub use self::output::OutputFile;

/// A file or folder could not be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What the operating system said.
    pub cause: io::Error,
}

/// Adds the action and the path to an I/O error.
pub trait IoContext<T> {
    /// Turns an error into "cannot `action` `path`".
    fn cannot(self, action: &'static str, path: impl AsRef<Path>) -> Result<T, FileError>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn cannot(self, action: &'static str, path: impl AsRef<Path>) -> Result<T, FileError> {
        self.map_err(|cause| FileError { action, path: path.as_ref().to_owned(), cause })
    }
}

/// Reads a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    note_input(path)?;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.cannot("read", path)? as u64 > limit {
        let cause = io::Error::other(format!("it is larger than the limit of {limit} bytes"));
        return Err(cause).cannot("read", path);
    }
    Ok(bytes)
}

/// Reads a text file of at most `limit` bytes, honouring a byte-order mark and CR-only line ends.
pub fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    let text = encoding_rs::UTF_8.decode(&read(path, limit)?).0.into_owned();
    // Among other line ends a stray CR ends no line, as the tools that read the same file agree.
    Ok(if text.trim_end().contains('\n') {
        text
    } else {
        text.replace("\r\n", "\n").replace('\r', "\n")
    })
}

/// Replaces the file at `path` with `contents`, or leaves it as it was.
#[cfg(not(target_family = "wasm"))]
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    OutputFile::create(path)?.commit_with(contents)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    #[test]
    fn an_abandoned_file_leaves_the_old_one_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("ring.v");
        write(&path, "old").unwrap();
        OutputFile::create(&path).unwrap().write_all(b"new").unwrap();
        assert_eq!(read_text(&path, 3).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_link_is_followed() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        write(&real, "old").unwrap();
        std::os::unix::fs::symlink(&real, &link).unwrap();
        write(&link, "new").unwrap();
        assert_eq!(read_text(&real, 3).unwrap(), "new");
        fs::remove_file(&real).unwrap();
        write(&link, "3rd").unwrap();
        assert_eq!(read_text(&real, 3).unwrap(), "3rd");
    }

    #[test]
    fn a_carriage_return_ends_a_line_only_where_nothing_else_does() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("text");
        for (saved, read) in [("a\rb\r", "a\nb\n"), ("a\rb\n", "a\nb\n"), ("a\rb\nc", "a\rb\nc")] {
            write(&path, saved).unwrap();
            assert_eq!(read_text(&path, 9).unwrap(), read);
        }
    }

    #[test]
    fn byte_order_marks_are_honoured_and_the_limit_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("text");
        for bytes in [&b"\xef\xbb\xbfok"[..], b"\xff\xfeo\0k\0"] {
            write(&path, bytes).unwrap();
            assert_eq!(read_text(&path, 6).unwrap(), "ok");
        }
        assert!(read_text(&path, 5).unwrap_err().to_string().contains("limit of 5 bytes"));
    }
}
