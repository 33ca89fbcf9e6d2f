//! Keeping the scenario of a run that failed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ringsmith_sim::files::{self, FileError, OutputFile};
use ringsmith_sim::scenario::{Stored, to_json};
use ringsmith_testbench::tools::cache::Key;
use serde_json::Value;

use crate::options::run::RunOptions;

/// The file that replays a mismatch in `run`: one that the options name, or else a new one with
/// just `failing`, its part up to the mismatch.
pub fn file<S: Stored + PartialEq>(
    run: &S,
    failing: &S,
    options: &RunOptions,
) -> Result<PathBuf, FileError> {
    // Options such as `--steps` make another run of a saved one.
    let unchanged = options.stored::<S>().is_ok_and(|saved| saved.as_ref() == Some(run));
    match options.save_scenario.as_ref().or(options.scenario.as_ref().filter(|_| unchanged)) {
        Some(path) => Ok(path.clone()),
        None => save(&to_json(failing)),
    }
}

/// Saves a scenario in the current folder. It is named after its contents, so it replaces no other.
pub fn save(scenario: &str) -> Result<PathBuf, FileError> {
    let name = format!("mismatch-{}.json", &Key::new("scenario").with(scenario).digest()[..8]);
    files::write(Path::new(&name), scenario).map(|()| name.into())
}

/// Saves a scenario in the file that the user has named, or else as [`save`] does.
pub fn save_to(named: Option<OutputFile>, scenario: &str) -> Result<PathBuf, FileError> {
    let Some(file) = named else { return save(scenario) };
    let path = file.path().to_owned();
    file.commit_with(scenario).map(|()| path)
}

/// Names the file in `json`, and returns a line that says how to use it.
pub fn advice(saved: Result<PathBuf, FileError>, json: &mut Value) -> Result<String> {
    advice_with_flips(saved, &[], json)
}

/// Like [`advice`], for a run that also needs flip-flops off the state path to be flipped.
pub fn advice_with_flips(
    saved: Result<PathBuf, FileError>,
    flips: &[String],
    json: &mut Value,
) -> Result<String> {
    let path = match saved {
        Ok(path) => path.display().to_string(),
        // The verdict stands even where nothing can be written.
        Err(error) => return Ok(format!("The scenario was not saved: {error}")),
    };
    json["scenario"] = path.as_str().into();
    let mut options = format!("--scenario {}", shlex::try_quote(&path)?);
    for flip in flips {
        json["flips"] = flips.into();
        options += &format!(" --flip {}", shlex::try_quote(flip)?);
    }
    Ok(format!("Replay it on the same hardware with `{options}`."))
}
