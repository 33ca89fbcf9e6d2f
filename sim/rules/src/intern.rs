//! Names that last for the life of the program.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashSet;

/// `name` for the life of the program, so that it can be copied freely. Equal names share memory.
pub fn intern(name: &str) -> &'static str {
    static KNOWN: Mutex<Option<FxHashSet<&'static str>>> = Mutex::new(None);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let known = known.get_or_insert_default();
    known.get(name).copied().unwrap_or_else(|| {
        let name: &'static str = name.to_owned().leak();
        known.insert(name);
        name
    })
}
