//! Which files this command has read, and which it is about to replace. None may be both.

#![cfg_attr(target_family = "wasm", expect(dead_code, reason = "no file is written"))]

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{FileError, IoContext};

const INPUT_AND_OUTPUT: &str = "this command also reads it; give the result another name";
const TWO_OUTPUTS: &str = "it is named for two results; give one another name";

/// Paths are canonical, so that a file is known under any of its names.
#[derive(Default)]
struct Ledger {
    inputs: BTreeSet<PathBuf>,
    outputs: BTreeSet<PathBuf>,
}

static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);

/// From now on, refuses to replace any file that this process reads, in whichever order.
///
/// That suits one command. A program that lives longer may mean to read a file and then update it.
pub fn protect_inputs() {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default();
}

/// Records an input. [`read`](super::read) does so itself; call this for a file that a tool reads.
pub fn note_input(path: &Path) -> Result<(), FileError> {
    // A pipe or a missing file has no such path, and cannot be lost.
    let Ok(file) = path.canonicalize() else { return Ok(()) };
    let noted = update(|ledger| {
        if ledger.outputs.contains(&file) {
            return Err(INPUT_AND_OUTPUT);
        }
        ledger.inputs.insert(file);
        Ok(())
    });
    noted.cannot("write", path)
}

/// The right to replace a file, until this is dropped.
#[derive(Debug)]
pub(super) struct Claim(PathBuf);

impl Claim {
    pub fn new(file: PathBuf) -> io::Result<Self> {
        update(|ledger| {
            if ledger.inputs.contains(&file) {
                return Err(INPUT_AND_OUTPUT);
            }
            ledger.outputs.insert(file.clone()).then_some(()).ok_or(TWO_OUTPUTS)
        })?;
        Ok(Self(file))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = update(|ledger| {
            ledger.outputs.remove(&self.0);
            Ok(())
        });
    }
}

fn update(change: impl FnOnce(&mut Ledger) -> Result<(), &'static str>) -> io::Result<()> {
    let mut ledger = LEDGER.lock().unwrap_or_else(PoisonError::into_inner);
    ledger.as_mut().map_or(Ok(()), change).map_err(io::Error::other)
}
