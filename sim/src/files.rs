//! Reading users' text files, and writing results without leaving half a file behind.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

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
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    if read.cannot("read", path)? as u64 > limit {
        let cause = io::Error::other(format!("it is larger than the limit of {limit} bytes"));
        return Err(cause).cannot("read", path);
    }
    Ok(bytes)
}

/// Reads a text file of at most `limit` bytes, honouring a byte-order mark.
pub fn read_text(path: &Path, limit: u64) -> Result<String, FileError> {
    Ok(encoding_rs::UTF_8.decode(&read(path, limit)?).0.into_owned())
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
        let sink = Self::open(path).cannot("write", path)?;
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

    /// Opens `path`, if one is given.
    pub fn create_if_named(path: Option<&Path>) -> Result<Option<Self>, FileError> {
        path.map(Self::create).transpose()
    }

    /// Adds `contents` to the file, which is not yet put in place.
    pub fn append(&mut self, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
        self.write_all(contents.as_ref()).cannot("write", &self.path)
    }

    /// Writes `contents` and puts the file in place.
    pub fn commit_with(mut self, contents: impl AsRef<[u8]>) -> Result<(), FileError> {
        self.append(contents)?;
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
        .cannot("write", &self.path)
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
