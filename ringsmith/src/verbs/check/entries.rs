//! The designs that one `check` is given, when they are several: names, files and folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use itertools::Itertools;
use ringsmith_sim::files::IoContext;

use crate::context::Context;
use crate::options::design::{DesignOptions, Named};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Program,
    Rules,
}

/// One design among several. Its kind is `None` if it is a built-in's name.
pub struct Entry {
    pub path: PathBuf,
    kind: Option<Kind>,
}

/// The designs, if the command line names several, or a folder, or a file as DESIGN.
pub fn entries(context: &Context) -> Result<Option<Vec<Entry>>> {
    let is_path = |text: &String| text.contains(['.', '/', '\\']);
    let named = context.values::<String>("design").into_iter().map(|text| {
        let is_file =
            is_path(&text) || Path::new(&text).is_dir() && Named::built_in(&text).is_err();
        (is_file.then(|| kind_of(text.as_ref()).unwrap_or(Kind::Rules)), PathBuf::from(text), false)
    });
    let given = |option, kind| {
        context.values::<PathBuf>(option).into_iter().map(move |path| (Some(kind), path, true))
    };
    let all = named
        .chain(given("program", Kind::Program))
        .chain(given("rules", Kind::Rules))
        .collect_vec();
    match &all[..] {
        [] | [(None, ..)] => return Ok(None),
        [(_, path, true)] if !path.is_dir() => return Ok(None),
        _ => {}
    }
    let mut entries = Vec::new();
    for (kind, path, is_kind_given) in all {
        if kind.is_none() || !path.is_dir() {
            entries.push(Entry { path, kind });
            continue;
        }
        let before = entries.len();
        gather(&path, kind.filter(|_| is_kind_given), &mut entries)?;
        ensure!(
            entries.len() > before,
            "{} holds no `.rs` or `.ring` file to check",
            path.display()
        );
    }
    Ok(Some(entries))
}

fn kind_of(path: &Path) -> Option<Kind> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "rs" => Some(Kind::Program),
        "ring" => Some(Kind::Rules),
        _ => None,
    }
}

/// The files in a folder and in those below it, by name. Hidden ones are left out.
fn gather(folder: &Path, only: Option<Kind>, entries: &mut Vec<Entry>) -> Result<()> {
    let listing = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    for item in listing.cannot("read", folder)?.iter().sorted_by_key(|item| item.file_name()) {
        let (path, kind) = (item.path(), kind_of(&item.path()));
        if item.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if item.file_type().is_ok_and(|it| it.is_dir()) {
            // A folder that cannot be read gets a row that says so.
            if gather(&path, only, entries).is_err() {
                entries.push(Entry { path, kind: only.or(Some(Kind::Program)) });
            }
        } else if kind.is_some() && (only.is_none() || kind == only) {
            entries.push(Entry { path, kind });
        }
    }
    Ok(())
}

impl Entry {
    pub fn name(&self) -> String {
        self.path.to_string_lossy().replace(char::is_control, "?")
    }

    pub fn is_ring(&self) -> bool {
        self.kind.map_or_else(
            || matches!(Named::built_in(&self.name()), Ok(Named::Ring(_))),
            |it| it == Kind::Rules,
        )
    }

    /// The command line's options, for this design alone.
    pub fn design(&self, all: &DesignOptions) -> DesignOptions {
        let path_if = |kind| (self.kind == Some(kind)).then(|| self.path.clone());
        let mut design = all.clone();
        design.design = self.kind.is_none().then(|| self.name());
        (design.program, design.rules) = (path_if(Kind::Program), path_if(Kind::Rules));
        design
    }
}
