//! Rolling statements that differ only in their indices into a loop.
//!
//! Verilator writes out the logic of each instance. That outgrows the processor's cache of
//! instructions, and the compiler does not vectorize it. Here each statement still runs once, as
//! Verilator wrote it, and two change places only if neither writes what the other uses.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::str::Lines;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::pattern::pattern;

static ELEMENT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)(vlSelf(?:->|Ref\.)\w+) ?\[(0x[0-9a-f]+|\d+)U?\]"));
/// All that may stand between the elements of a statement that we move: no other variable, no
/// jump, and no call but those of Verilator's arithmetic.
static HARMLESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?-u)^(?:[-+*&|^~!<>=?:(){};, ]|\b(?:if|else|[CSIQ]Data|\d\w*|VL_(?:REDXOR_\d+|(?:SHIFT[LR]|EXTEND|[LG]TE?|MUL|DIV|MODDIV)S?_[IQ]+))\b)*$",
    )
});

/// Rolls up what it can in every block of a file of Verilator's C++.
pub(super) fn roll(text: &str) -> String {
    let mut lines = text.lines().peekable();
    let mut rolled = block(&mut lines);
    rolled.extend(lines.map(|line| format!("{line}\n")));
    rolled
}

/// The statements up to the brace that closes their block.
fn block(lines: &mut Peekable<Lines>) -> String {
    let (mut rolled, mut movable) = (String::new(), Vec::new());
    while let Some(text) = next_statement(lines) {
        match Statement::parse(&text) {
            Some(statement) => movable.push(statement),
            None => rolled += &(in_loops(std::mem::take(&mut movable)) + &text),
        }
    }
    rolled + &in_loops(movable)
}

/// Verilator starts each statement on a line, ends a line with a brace that opens a block, and
/// starts one with the brace that closes it.
fn next_statement(lines: &mut Peekable<Lines>) -> Option<String> {
    let mut text = String::new();
    let mut line = lines.next_if(|line| !line.trim_start().starts_with('}'));
    while let Some(this) = line {
        text.extend([this, "\n"]);
        line = match this.trim() {
            opening if opening.ends_with('{') => {
                text += &block(lines);
                lines.next()
            }
            last if last.is_empty() || last.ends_with([';', '}']) => None,
            aside if aside.starts_with('#') || aside.contains("//") => None,
            _ => lines.next_if(|line| !line.trim_start().starts_with('}')),
        };
    }
    Some(text).filter(|text| !text.is_empty())
}

/// An assignment, or an `if` around some, that touches only fixed elements of arrays.
struct Statement {
    text: String,
    /// The text with its indices counted from `i`.
    shape: String,
    /// The value of `i`: the index of the first element.
    index: i64,
    accesses: Vec<Access>,
}

struct Access {
    element: (String, i64),
    is_write: bool,
}

impl Statement {
    fn parse(text: &str) -> Option<Self> {
        if !["vlSelf", "if ("].iter().any(|start| text.trim_start().starts_with(start)) {
            return None;
        }
        let line = text.split_whitespace().join(" ");
        let (mut shape, mut accesses, mut first, mut end) = (String::new(), Vec::new(), None, 0);
        for found in ELEMENT.captures_iter(&line) {
            let (whole, (_, [array, index])) = (found.get(0)?, found.extract());
            let index = match index.strip_prefix("0x") {
                Some(digits) => i64::from_str_radix(digits, 16).ok()?,
                None => index.parse().ok()?,
            };
            let before = Some(&line[end..whole.start()]).filter(|it| HARMLESS.is_match(it))?;
            let is_write = whole.start() == 0 || before.trim_end().ends_with(['{', '}', ';']);
            shape += &format!("{before}{array}[i + {}]", index - *first.get_or_insert(index));
            accesses.push(Access { element: (array.to_owned(), index), is_write });
            end = whole.end();
        }
        let rest = &line[end..];
        let last = if line.starts_with("if") { '}' } else { ';' };
        (HARMLESS.is_match(rest) && rest.ends_with(last)).then_some(())?;
        Some(Self { text: text.to_owned(), shape: shape + rest, index: first?, accesses })
    }
}

/// Consecutive statements, as loops where that saves any.
fn in_loops(statements: Vec<Statement>) -> String {
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (statement, wave) in statements.iter().zip(waves(&statements)) {
        alike.entry((wave, &statement.shape)).or_default().push(statement);
    }
    alike.values_mut().for_each(|alike| alike.sort_by_key(|statement| statement.index));
    let runs = alike.values().flat_map(|alike| alike.chunk_by(|a, b| a.index + 1 == b.index));
    let runs = runs.map(|run| match run {
        [first, .., last] => {
            format!(
                "for (int i = {}; i <= {}; ++i) {{ {} }}\n",
                first.index, last.index, last.shape
            )
        }
        _ => run[0].text.clone(),
    });
    let runs = runs.collect_vec();
    if runs.len() < statements.len() {
        runs.concat()
    } else {
        statements.into_iter().map(|statement| statement.text).collect()
    }
}

/// Numbers each statement above every earlier one that it must follow. Those of one number may
/// then run in any order.
fn waves(statements: &[Statement]) -> Vec<usize> {
    #[derive(Clone, Copy, Default)]
    struct Latest {
        write: usize,
        access: usize,
    }
    let mut latest: FxHashMap<_, Latest> = FxHashMap::default();
    let mut waves = Vec::new();
    for Statement { accesses, .. } in statements {
        let must_follow = accesses.iter().filter_map(|Access { element, is_write }| {
            latest.get(element).map(|it| if *is_write { it.access } else { it.write })
        });
        let wave = must_follow.max().unwrap_or(0) + 1;
        for Access { element, is_write } in accesses {
            let latest = latest.entry(element).or_default();
            latest.access = latest.access.max(wave);
            latest.write = if *is_write { wave } else { latest.write };
        }
        waves.push(wave);
    }
    waves
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Rolls a function's body, in which `@` stands for the model.
    fn rolled(body: &[&str]) -> Vec<String> {
        let text = format!("void f() {{\n{}\n}}\n", body.join("\n").replace('@', "vlSelf->"));
        let rolled = roll(&text).replace("vlSelf->", "@");
        rolled.lines().skip(1).take(rolled.lines().count() - 2).map(str::to_owned).collect()
    }

    #[test]
    fn interleaved_statements_become_loops_in_the_order_of_their_dependence() {
        let body = [
            "@z[0xbU] = (@y[11]\n ^ @y[10]);",
            "if (@z[11]) {\n@a[11] = 1U;\n}",
            "@z[10] = (@y[10] ^ @y[9]);",
            "if (@z[10]) {\n@a[10] = 1U;\n}",
        ];
        let loops = [
            "for (int i = 10; i <= 11; ++i) { @z[i + 0] = (@y[i + 0] ^ @y[i + -1]); }",
            "for (int i = 10; i <= 11; ++i) { if (@z[i + 0]) { @a[i + 0] = 1U; } }",
        ];
        assert_eq!(rolled(&body), loops);
    }

    #[test]
    fn statements_that_depend_on_their_order_keep_it() {
        for body in [
            &["@a[2] = @a[1];", "@a[1] = @a[0];"][..],
            &["@a[1] = @a[2];", "@a[0] = @a[1];"],
            &["@a[1] = 0U;", "@b[0] = @a[0];", "@a[0] = 0U;"],
            &["@a[1] = 0U;", "@a[0] = 1U;", "@a[0] = 0U;"],
            &["@b[1] = @a[1];", "if (@c[0]) {", "@a[0] = 1U;", "}", "@b[0] = @a[0];"],
            &["@b[1] = @a[1];", "@a[@k] = 1U;", "@b[0] = @a[0];"],
            &["@b[1] = @a[1];", "@a = @c;", "@b[0] = @a[0];"],
            &["@b[1] = @a[1];", "change(vlSelf);", "@b[0] = @a[0];"],
            &["@b[1] = VL_RANDOM_I();", "@b[0] = VL_RANDOM_I();"],
            &["if (@c[0])", "@b[0] = 0U;", "@b[1] = 0U;"],
        ] {
            assert_eq!(rolled(body), body);
        }
    }
}
