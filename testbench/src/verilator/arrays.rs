//! Keeping the same variable of every instance in one array, so that [loops](super::loops) can run
//! over them. This only renames: each variable gets an element of its own, of its own type.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};

use super::generated::Generated;
use crate::pattern::pattern;

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m-u)^ *([CSIQ]Data)/\*\d+:\d+\*/ (\w+);\n"));
static INSTANCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^(\w*__BRA__)(\d+)(__KET__\w*)$"));
static MEMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)(?:->|\.)\w+"));
static SHARED_TERM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m-u)^ *vlSelf(?:->|Ref\.)(\w*__Vdfg\w+)\s+=((?u:[^;])+);"));

/// An array, by number, and an index.
type Element = (usize, usize);

#[derive(Default)]
struct Arrays<'a> {
    /// The number of the array for each type and kind of variable.
    numbers: FxHashMap<(&'a str, String), usize>,
    places: FxHashMap<&'a str, Element>,
    taken: FxHashSet<Element>,
}

pub(super) fn gather_instances(code: &mut Generated) {
    let declarations = code.root_header.clone();
    let variables = DECLARATION.captures_iter(&declarations).map(|found| {
        let (_, [data_type, name]) = found.extract();
        (name, data_type)
    });
    let variables = variables.collect_vec();
    let mut arrays = Arrays::default();
    for &(name, data_type) in &variables {
        if let Some((_, [before, index, after])) = INSTANCE.captures(name).map(|it| it.extract())
            && let Ok(index) = index.parse()
        {
            arrays.place(name, data_type, [before, after].concat(), index);
        }
    }
    let types: FxHashMap<_, _> = variables.into_iter().collect();
    for term in code.texts().flat_map(|text| SHARED_TERM.captures_iter(text)) {
        let (_, [name, value]) = term.extract();
        if let Some((name, data_type)) = types.get_key_value(name) {
            arrays.place_term(name, data_type, value);
        }
    }
    code.root_header = arrays.declare(&declarations);
    code.rewrite(|text| arrays.rename(text, |index| index as isize));
}

impl<'a> Arrays<'a> {
    /// Returns false if the element belongs to another variable.
    fn place(&mut self, name: &'a str, data_type: &'a str, kind: String, index: usize) -> bool {
        let next = self.numbers.len();
        let element = (*self.numbers.entry((data_type, kind)).or_insert(next), index);
        let is_free = self.taken.insert(element);
        self.places.extend(is_free.then_some((name, element)));
        is_free
    }

    /// Verilator names a term that is used twice after no instance. So it goes with the last
    /// instance that it reads, among the terms that are computed in the same way.
    fn place_term(&mut self, name: &'a str, data_type: &'a str, value: &str) {
        if self.places.contains_key(name) {
            return;
        }
        let read = MEMBER.find_iter(value).filter_map(|it| self.places.get(split(it.as_str()).1));
        let index = read.map(|&(_, index)| index).max().unwrap_or(0);
        let kind = self.rename(value, |other| other as isize - index as isize);
        if !self.place(name, data_type, kind.split_whitespace().collect(), index) {
            self.place(name, data_type, name.to_owned(), 0);
        }
    }

    fn rename(&self, text: &str, index: impl Fn(usize) -> isize) -> String {
        let rename = |found: &Captures| {
            let (access, name) = split(&found[0]);
            match self.places.get(name) {
                Some(&(array, at)) => format!("{access}instances_{array}[{}]", index(at)),
                None => found[0].to_owned(),
            }
        };
        MEMBER.replace_all(text, rename).into_owned()
    }

    /// Declares each array in place of the first of its variables.
    fn declare(&self, header: &str) -> String {
        let mut last_indices = self.taken.iter().copied().into_grouping_map().max();
        let declare = |found: &Captures| match self.places.get(&found[2]) {
            None => found[0].to_owned(),
            Some((array, _)) => match last_indices.remove(array) {
                Some(last) => format!("    {} instances_{array}[{}];\n", &found[1], last + 1),
                None => String::new(),
            },
        };
        DECLARATION.replace_all(header, declare).into_owned()
    }
}

/// `->` or `.`, and the name after it.
fn split(member: &str) -> (&str, &str) {
    member.split_at(if member.starts_with('.') { 1 } else { 2 })
}
