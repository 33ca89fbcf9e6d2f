//! Regular expressions that are part of the program.

use regex::Regex;

/// A comment in Verilog. A pattern that starts with it as one choice skips comments.
pub(crate) const COMMENT: &str = r"//[^\n]*|/\*(?s:.*?)\*/";
/// A string in Verilog.
pub(crate) const STRING: &str = r#""(?:\\(?s:.)|[^"\\\n])*""#;

pub(crate) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}
