//! A VCD file that is streamed to disk, and the GTKWave save file that goes with it.

use std::fmt::Write as _;
use std::io;
use std::ops::Range;
use std::path::Path;

use vcd::{IdCode, ReferenceIndex, VarType};

use crate::files::{self, FileError, IoContext, OutputFile};

/// A comment, which GTKWave replaces with its own when it saves the file.
const SAVE_FILE_MARK: &str = "[*] Ringsmith\n";

/// What the text of a [`Waveform`] is written through.
pub type Writer<'a> = vcd::Writer<&'a mut OutputFile>;

/// Declares a bit, or a vector `[width-1:0]`.
pub fn declare(vcd: &mut Writer, kind: VarType, width: usize, name: &str) -> io::Result<IdCode> {
    let range = (width > 1).then(|| ReferenceIndex::Range(width as i32 - 1, 0));
    vcd.add_var(kind, width as u32, name, range)
}

/// What GTKWave calls a signal that was [declared](declare) with this width.
pub fn shown_as(path: &str, width: usize) -> String {
    if width == 1 { path.into() } else { format!("{path}[{}:0]", width - 1) }
}

/// Gives a signal of as many bits as `bits` has the value of their levels, the first lowest.
pub fn change(
    vcd: &mut Writer,
    signal: IdCode,
    bits: Range<usize>,
    level: impl Fn(usize) -> bool,
) -> io::Result<()> {
    if bits.len() == 1 {
        return vcd.change_scalar(signal, level(bits.start));
    }
    vcd.change_vector(signal, bits.rev().map(|at| level(at).into()))
}

/// A row of GTKWave's display. Signals go by their full names, such as `ring.cell0.x[2:0]`.
#[derive(Clone, Debug)]
pub enum Row {
    /// A caption.
    Heading(String),
    /// A bit, a vector shown bit by bit, or a string.
    Binary(String),
    /// A vector shown as a number.
    Decimal(String),
}

/// A VCD that replaces its destination only when it is [finished](Self::finish).
pub struct Waveform {
    file: OutputFile,
}

impl Waveform {
    /// Opens `path`, and writes the header up to the first scope. Time is in nanoseconds.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let mut waveform = Self { file: OutputFile::create(path)? };
        waveform.write(|vcd| {
            vcd.version(concat!("Ringsmith ", env!("CARGO_PKG_VERSION")))?;
            vcd.timescale(1, vcd::TimescaleUnit::NS)
        })?;
        Ok(waveform)
    }

    /// Writes to the VCD, naming the file in any error. Declare all variables in one call.
    pub fn write<T>(
        &mut self,
        write: impl FnOnce(&mut Writer) -> io::Result<T>,
    ) -> Result<T, FileError> {
        let written = write(&mut vcd::Writer::new(&mut self.file));
        written.cannot("write", self.file.path())
    }

    /// Puts the VCD in place, with a `.gtkw` file beside it that shows `rows`.
    ///
    /// A `.gtkw` file that the user has saved from GTKWave is kept.
    pub fn finish(self, rows: &[Row]) -> Result<(), FileError> {
        let path = self.file.path().to_owned();
        self.file.commit()?;
        let save_path = path.with_extension("gtkw");
        // A device or a link to one, such as /dev/stdout, has no place beside it.
        if save_path == path || !path.symlink_metadata().is_ok_and(|entry| entry.is_file()) {
            return Ok(());
        }
        let is_ours = |text: String| text.starts_with(SAVE_FILE_MARK);
        if save_path.exists() && !std::fs::read_to_string(&save_path).is_ok_and(is_ours) {
            return Ok(());
        }
        files::write(&save_path, save_file(&path, &save_path, rows))
    }
}

fn save_file(vcd: &Path, own: &Path, rows: &[Row]) -> String {
    // From the two names GTKWave learns that the files lie side by side, wherever it is started.
    let [vcd, own] = [vcd, own].map(|path| {
        path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "?")
    });
    let mut text = format!("{SAVE_FILE_MARK}[dumpfile] \"{vcd}\"\n[savefile] \"{own}\"\n");
    for row in rows {
        // The flags are GTKWave's: right-justified binary, right-justified decimal, and blank.
        let _ = match row {
            Row::Binary(signal) => writeln!(text, "@28\n{signal}"),
            Row::Decimal(signal) => writeln!(text, "@24\n{signal}"),
            Row::Heading(caption) => writeln!(text, "@200\n-{caption}"),
        };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_save_file_is_replaced_and_the_user_s_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let (vcd, gtkw) = (folder.path().join("run.vcd"), folder.path().join("run.gtkw"));
        let save_file_after = |signal: &str| {
            Waveform::create(&vcd).unwrap().finish(&[Row::Binary(signal.into())]).unwrap();
            std::fs::read_to_string(&gtkw).unwrap()
        };
        assert!(save_file_after("first").contains("first"));
        assert!(save_file_after("second").contains("second"));
        files::write(&gtkw, "[*]\nmine\n").unwrap();
        assert_eq!(save_file_after("third"), "[*]\nmine\n");
    }
}
