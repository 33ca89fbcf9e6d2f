//! Runs the commands that the manual shows, and checks the output that it quotes.
//!
//! The commands of a page's `console` blocks run in order, in a folder that holds only a copy of
//! `examples`. A command must succeed unless it ends in `# exits N`. Each quoted line of output,
//! other than `...`, must appear in what the command prints.

#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use support::{Folder, Run};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|it| it == "md"));
    pages.chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name))).collect()
}

/// Each command, with the lines of output quoted after it.
fn commands(page: &str) -> Vec<(String, Vec<String>)> {
    let mut commands: Vec<(String, Vec<String>)> = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.split("```").next().unwrap().replace("\\\n", "").lines() {
            match line.strip_prefix("$ ") {
                Some(command) => commands.push((command.into(), Vec::new())),
                None if line.trim() == "..." => {}
                None => commands.last_mut().unwrap().1.push(line.trim().into()),
            }
        }
    }
    commands
}

fn faults_in(page: &Path) -> Vec<String> {
    let folder = Folder::new();
    Run::of(folder.tool("cp").arg("-r").arg(root().join("ringsmith/examples")).arg(".")).exits(0);
    let binaries = Path::new(env!("CARGO_BIN_EXE_ringsmith")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let mut faults = Vec::new();
    for (command, quoted) in commands(&fs::read_to_string(page).unwrap()) {
        let status = command.rsplit_once("# exits ").map_or(0, |(_, it)| it.parse().unwrap());
        let run = Run::of(
            folder.tool("bash").args(["-o", "pipefail", "-c", &command]).env("PATH", &path),
        );
        let printed = run.stdout + &run.stderr;
        let missing = quoted.iter().find(|line| !printed.contains(*line));
        if run.status != Some(status) || missing.is_some() {
            let (page, status) = (page.display(), run.status);
            faults.push(format!(
                "{page}: `{command}` exits {status:?}, lacks {missing:?}:\n{printed}"
            ));
        }
    }
    faults
}

#[test]
fn the_commands_do_what_the_pages_say() {
    let shown = pages().into_iter().map(|page| commands(&fs::read_to_string(page).unwrap()).len());
    assert!(shown.sum::<usize>() > 30);
    let faults: Vec<String> = pages().par_iter().flat_map(|page| faults_in(page)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The anchors that a page's headings get on GitHub.
fn anchors(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let is_kept = |c: &char| c.is_alphanumeric() || *c == '-';
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .chars()
            .filter(is_kept)
            .collect()
    };
    headings.map(anchor).collect()
}

#[test]
fn links_lead_somewhere() {
    let link = regex::Regex::new(r"\]\(([^):#]*)#?([^):]*)\)").unwrap();
    for page in pages() {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let (text, [file, anchor]) = found.extract();
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor =
                || anchors(&fs::read_to_string(&target).unwrap()).contains(&anchor.into());
            assert!(
                target.exists() && (anchor.is_empty() || has_anchor()),
                "{}: {text}",
                page.display()
            );
        }
    }
}
