//! The checks that engineers write for a simulator, in the one form that every Yosys reads.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern::{COMMENT, STRING, pattern};

/// Comments and strings are matched so that they are skipped.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{COMMENT}|{STRING}|[$\w]+|\S")));

/// Whether Yosys stumbled over such a check.
pub(super) fn is_complaint(message: &str) -> bool {
    ["resolve task name", "unexpected TOK_ELSE", "unsupported system task", "outside initial"]
        .iter()
        .any(|complaint| message.contains(complaint))
}

/// Drops the report from `assert (...) else $error(...)`, and turns any other `$error`, `$fatal` or
/// `$stop` into an assertion that fails. Every line keeps its number.
pub(super) fn as_assertions(text: &str) -> String {
    let is_comment = |token: &str| token.starts_with("//") || token.starts_with("/*");
    let tokens: Vec<_> = TOKEN.find_iter(text).filter(|it| !is_comment(it.as_str())).collect();
    let word = |at: usize| tokens.get(at).map_or("", |token| token.as_str());
    // The position after the brackets that open at `at`, if any do.
    let after_brackets = |at: usize| {
        let mut depth = 0;
        let closes = |&at: &usize| {
            depth += i32::from(word(at) == "(") - i32::from(word(at) == ")");
            depth == 0
        };
        if word(at) == "(" { (at..tokens.len()).find(closes).map_or(at, |end| end + 1) } else { at }
    };

    let (mut result, mut copied, mut at) = (String::new(), 0, 0);
    while at < tokens.len() {
        let after = after_brackets(at + 1).max(at + 1);
        let (first, end, replacement) = match word(at) {
            "assert" if word(after) == "else" && word(after + 1).starts_with('$') => {
                (after, after_brackets(after + 2), "")
            }
            "$error" | "$fatal" | "$stop" => (at, after, "assert (1'b0)"),
            _ => {
                at += 1;
                continue;
            }
        };
        let replaced = tokens[first].start()..tokens[end - 1].end();
        result += &text[copied..replaced.start];
        result += replacement;
        result.extend(text[replaced.clone()].matches('\n'));
        (copied, at) = (replaced.end, end);
    }
    result + &text[copied..]
}
