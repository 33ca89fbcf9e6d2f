//! Reading users' text files, and writing results without leaving half a file behind.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// A file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {}: {cause}", path.display())]
pub struct FileError {
    action: &'static str,
    /// The file, as the user named it.
    pub path: PathBuf,
    /// What the operating system said.
    pub cause: io::Error,
}

impl FileError {
    /// A failure to read `path`.
    pub fn reading(path: &Path, cause: io::Error) -> Self {
        Self { action: "read", path: path.into(), cause }
    }

    /// A failure to write `path`.
    pub fn writing(path: &Path, cause: io::Error) -> Self {
        Self { action: "write", path: path.into(), cause }
    }
}

/// Reads a text file of at most `limit` bytes, honouring a byte-order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|cause| FileError::reading(path, cause))?;
    if bytes.len() as u64 > limit {
        let cause = io::Error::other(format!("it is larger than the limit of {limit} bytes"));
        return Err(FileError::reading(path, cause));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Replaces the file at `path` with `contents`, or leaves it as it was.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
    OutputFile::create(path)?.commit_with(contents)
}

/// A buffered file that replaces its destination only on [`OutputFile::commit`].
///
/// Create it before a long job, so that an unwritable path is reported at once.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Replace(BufWriter<AtomicWriteFile>),
    /// A pipe or device, such as `/dev/stdout`, which a rename would destroy.
    Stream(BufWriter<File>),
}

const BUFFER_BYTES: usize = 1 << 16;

impl OutputFile {
    /// Opens `path` for writing. A symbolic link is followed, not replaced.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let sink = Self::open(path).map_err(|cause| FileError::writing(path, cause))?;
        Ok(Self { path: path.into(), sink })
    }

    fn open(path: &Path) -> io::Result<Sink> {
        let mut target = path.to_owned();
        if path.exists() {
            // Opening it first refuses folders and read-only files, as a plain write would.
            let existing = File::options().append(true).open(path)?;
            if !existing.metadata()?.is_file() {
                return Ok(Sink::Stream(BufWriter::with_capacity(BUFFER_BYTES, existing)));
            }
            target = fs::canonicalize(path)?;
        }
        Ok(Sink::Replace(BufWriter::with_capacity(BUFFER_BYTES, AtomicWriteFile::open(target)?)))
    }

    /// The destination, as the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes `contents` and puts the file in place.
    pub fn commit_with(mut self, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
        self.write_all(contents.as_ref()).map_err(|cause| FileError::writing(&self.path, cause))?;
        self.commit()
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<(), FileError> {
        match self.sink {
            Sink::Stream(mut stream) => stream.flush(),
            Sink::Replace(file) => {
                file.into_inner().map_err(io::Error::from).and_then(AtomicWriteFile::commit)
            }
        }
        .map_err(|cause| FileError::writing(&self.path, cause))
    }
}

impl Write for OutputFile {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.sink {
            Sink::Replace(file) => file.write(bytes),
            Sink::Stream(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Replace(file) => file.flush(),
            Sink::Stream(stream) => stream.flush(),
        }
    }
}

#[cfg(test)]
mod tests {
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
