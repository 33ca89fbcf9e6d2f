//! One file of results.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use super::ledger::Claim;
use super::{FileError, IoContext};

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
    Replace(BufWriter<AtomicWriteFile>, Claim),
    /// A pipe, a device or a file that the shell has opened, which a rename would destroy.
    Stream(BufWriter<File>),
}

const BUFFER_BYTES: usize = 1 << 16;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;

impl OutputFile {
    /// Opens `path` for writing. A symbolic link is followed, not replaced.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let sink = Self::open(path).cannot("write", path)?;
        Ok(Self { path: path.into(), sink })
    }

    fn open(path: &Path) -> io::Result<Sink> {
        let stream = |file| Ok(Sink::Stream(BufWriter::with_capacity(BUFFER_BYTES, file)));
        if let Some(own) = standard_stream_at(path) {
            return stream(own);
        }
        let destination = follow_links(path)?;
        if path.exists() {
            // Opening it first refuses folders and read-only files, as a plain write would.
            let existing = File::options().append(true).open(path)?;
            if !existing.metadata()?.is_file() || is_descriptor(&destination) {
                return stream(existing);
            }
        }
        let claim = Claim::new(destination.canonicalize().unwrap_or(destination))?;
        let file = AtomicWriteFile::open(claim.path())?;
        Ok(Sink::Replace(BufWriter::with_capacity(BUFFER_BYTES, file), claim))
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
            Sink::Replace(file, _claim) => {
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
            Sink::Replace(file, _) => file.write(bytes),
            Sink::Stream(stream) => stream.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.sink {
            Sink::Replace(file, _) => file.flush(),
            Sink::Stream(stream) => stream.flush(),
        }
    }
}

/// The absolute path that `path` leads to, which need not exist. A descriptor is not followed.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(path) };
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let folder = folder.canonicalize()?;
        let entry = folder.join(name);
        match fs::read_link(&entry) {
            Ok(target) if !is_descriptor(&entry) => path = folder.join(target),
            _ => return Ok(entry),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Whether `path` is like `/dev/fd/3`, which Linux keeps under `/proc`.
fn is_descriptor(path: &Path) -> bool {
    path.parent().is_some_and(|folder| {
        folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd"))
    })
}

/// Standard output or error, if it goes to `path`. Opened anew, the file would have a position of
/// its own, and the report would be written over the result.
#[cfg(unix)]
fn standard_stream_at(path: &Path) -> Option<File> {
    use std::os::fd::AsFd;
    use std::os::unix::fs::MetadataExt;

    let identity = |facts: fs::Metadata| (facts.dev(), facts.ino());
    let wanted = identity(path.metadata().ok()?);
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let mut files = streams.into_iter().flatten().map(File::from);
    files.find(|file| file.metadata().is_ok_and(|facts| identity(facts) == wanted))
}

#[cfg(not(unix))]
fn standard_stream_at(_: &Path) -> Option<File> {
    None
}
