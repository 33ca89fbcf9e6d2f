//! The C interface of `cpp/bridge.cpp`.

use std::ffi::{c_char, c_void};
use std::ops::Range;
use std::path::Path;

use crate::Error;
use crate::bus::Piece;

/// Mirrors `Description` in `cpp/bridge.h`.
#[repr(C)]
pub struct Description {
    pub scope: *const c_char,
    pub name: *const c_char,
    pub data: *mut u8,
    pub word_bytes: usize,
    pub left: i32,
    pub right: i32,
    pub first_word: i32,
    pub words: u32,
    pub direction: u32,
}

/// Mirrors `Pieces` in `cpp/bridge.h`.
#[repr(C)]
pub struct Pieces(*const Piece, *const Piece);

impl From<&[Piece]> for Pieces {
    fn from(pieces: &[Piece]) -> Self {
        let Range { start, end } = pieces.as_ptr_range();
        Self(start, end)
    }
}

/// Mirrors `RisingCycles` in `cpp/bridge.h`.
#[repr(C)]
pub struct RisingCycles {
    pub inputs: Pieces,
    pub last_levels: Pieces,
    pub outputs: Pieces,
    pub count: usize,
    pub input_words: *const u64,
    pub output_words: *mut u64,
}

pub type Instance = *mut c_void;
pub type Visitor = unsafe extern "C" fn(*mut c_void, *const Description);

#[derive(Debug)]
pub struct Functions {
    pub create: unsafe extern "C" fn(u64) -> Instance,
    pub check_assertions: unsafe extern "C" fn(Instance, bool),
    pub enter: unsafe extern "C" fn(Instance),
    pub destroy: unsafe extern "C" fn(Instance),
    pub evaluate: unsafe extern "C" fn(Instance) -> *const c_char,
    pub run: unsafe extern "C" fn(Instance, *const RisingCycles) -> *const c_char,
    pub describe: unsafe extern "C" fn(Instance, Visitor, *mut c_void),
    _library: libloading::Library,
}

impl Functions {
    /// # Safety
    /// As for [`crate::Library::open`].
    pub unsafe fn load(path: &Path) -> Result<Self, Error> {
        // SAFETY: the signatures are those of bridge.cpp, and `_library` keeps the code mapped.
        unsafe {
            let library = libloading::Library::new(path)?;
            Ok(Self {
                create: *library.get(b"verilator_sys_create")?,
                check_assertions: *library.get(b"verilator_sys_check_assertions")?,
                enter: *library.get(b"verilator_sys_enter")?,
                destroy: *library.get(b"verilator_sys_destroy")?,
                evaluate: *library.get(b"verilator_sys_evaluate")?,
                run: *library.get(b"verilator_sys_run")?,
                describe: *library.get(b"verilator_sys_describe")?,
                _library: library,
            })
        }
    }
}
