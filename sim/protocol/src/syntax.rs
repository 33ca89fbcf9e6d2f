//! Rust's own names, and small questions about its syntax.

use std::sync::Arc;

use crate::Source;
use crate::signed::SIGNED;

/// The modules of Rust's library whose items the prelude has under their own names.
pub(crate) const MODULES: [&str; 7] = ["std", "core", "self", "crate", "cmp", "mem", "option"];

/// An item and the file that it came from.
pub(crate) struct Defined<T> {
    pub source: Arc<Source>,
    pub item: T,
}

/// Each is a name for `Word`.
const UNSIGNED: [&str; 7] = ["Word", "u8", "u16", "u32", "u64", "u128", "usize"];

pub(crate) fn is_integer(name: &str) -> bool {
    UNSIGNED.contains(&name) || SIGNED.contains(&name)
}

/// A path as the prelude knows it: `std::cmp::max` is `max`, and `u32::MAX` is `Word::MAX`.
pub(crate) fn path_text(path: &syn::Path) -> String {
    let mut names: Vec<_> = path.segments.iter().map(|it| it.ident.to_string()).collect();
    while names.len() > 1 && MODULES.contains(&names[0].as_str()) {
        names.remove(0);
    }
    if let [integer, item] = &mut names[..]
        && is_integer(integer)
        && !(SIGNED.contains(&integer.as_str()) && item == "MIN")
    {
        *integer = "Word".into();
    }
    names.join("::")
}

pub(crate) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name.to_string(),
        syn::Member::Unnamed(index) => index.index.to_string(),
    }
}

pub(crate) fn is_two(length: &syn::Expr) -> bool {
    matches!(length, syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(int), .. })
        if int.base10_digits() == "2")
}
