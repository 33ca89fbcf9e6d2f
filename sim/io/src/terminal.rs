//! The window that text is shown in. A library leaves it alone until [`attach`] is called.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use console::Term;
use itertools::Itertools;
use textwrap::{Options, WordSeparator, WordSplitter};

static ATTACHED: AtomicBool = AtomicBool::new(false);

/// Lets progress bars draw on standard error, and fits text to standard output's window.
pub fn attach() {
    ATTACHED.store(true, Relaxed);
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn shows_progress() -> bool {
    ATTACHED.load(Relaxed) && Term::stderr().is_term()
}

/// The columns of the window on standard output. A file or a pipe has none.
pub fn width() -> Option<usize> {
    ATTACHED.load(Relaxed).then(|| Term::stdout().size_checked())?.map(|size| size.1.into())
}

/// Breaks each line that is too long for the window at its spaces, and keeps its indent.
pub fn wrap(text: &str) -> String {
    let Some(width) = width() else { return text.into() };
    let fit = |line: &str| {
        let indent = &line[..line.len() - line.trim_start().len()];
        textwrap::fill(line, at_spaces(width).subsequent_indent(indent))
    };
    text.lines().map(fit).join("\n")
}

/// Names, paths and options stay whole, so that they can be copied.
pub(crate) fn at_spaces<'a>(width: usize) -> Options<'a> {
    Options::new(width)
        .break_words(false)
        .word_separator(WordSeparator::AsciiSpace)
        .word_splitter(WordSplitter::NoHyphenation)
}
