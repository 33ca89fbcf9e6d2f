//! From text to a syntax tree, within limits that keep the recursive parser's stack bounded.

use std::sync::Arc;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::error::Result;

use crate::{Position, Source};

/// The longest source file.
pub const MAX_SOURCE_BYTES: usize = 64 * 1024;
const MAX_BRACKET_DEPTH: usize = 64;
/// Operators nest without brackets too, but never across a `;`.
const MAX_OPEN_TOKENS: usize = 1000;
pub(crate) fn file(source: &Arc<Source>) -> Result<syn::File> {
    if source.text.len() > MAX_SOURCE_BYTES {
        let reason = format!("the program is too large: the limit is {MAX_SOURCE_BYTES} bytes");
        return Err(Position::start(source).error(reason));
    }
    let tokens: TokenStream = source.text.parse().map_err(|error: proc_macro2::LexError| {
        Position::at(source, error.span())
            .error("unmatched bracket, unfinished quote or comment, or stray character")
    })?;
    check_nesting(source, tokens.clone(), 0, 0)?;
    syn::parse2(tokens).map_err(|error| syntax_error(source, &error))
}

pub(crate) fn syntax_error(source: &Arc<Source>, error: &syn::Error) -> crate::Error {
    let mut position = Position::at(source, error.span());
    // An error at the end of the file has an empty span at its start.
    if error.span().byte_range().end == 0 {
        position.line = source.text.lines().count().max(1);
        position.column = position.text().chars().count() + 1;
    }
    position.error(error.to_string())
}

fn check_nesting(
    source: &Arc<Source>,
    tokens: TokenStream,
    depth: usize,
    open_outside: usize,
) -> Result<()> {
    let mut open = open_outside;
    let mut after_hash = false;
    for token in tokens {
        let refuse = |reason: String| Err(Position::at(source, token.span()).error(reason));
        // Each line of a doc comment is an attribute, and those do not nest.
        let in_attribute = match &token {
            TokenTree::Punct(mark) => mark.as_char() == '#' || after_hash && mark.as_char() == '!',
            TokenTree::Group(group) => after_hash && group.delimiter() == Delimiter::Bracket,
            _ => false,
        };
        after_hash = in_attribute && matches!(token, TokenTree::Punct(_));
        open += usize::from(!in_attribute);
        match &token {
            _ if open > MAX_OPEN_TOKENS => {
                return refuse(format!(
                    "the program nests too deeply: more than {MAX_OPEN_TOKENS} tokens without a `;`"
                ));
            }
            TokenTree::Group(_) if depth == MAX_BRACKET_DEPTH => {
                return refuse(format!(
                    "the program nests too deeply: the limit is {MAX_BRACKET_DEPTH} brackets"
                ));
            }
            TokenTree::Group(group) => check_nesting(source, group.stream(), depth + 1, open)?,
            TokenTree::Punct(mark) if mark.as_char() == ';' => open = open_outside,
            _ => {}
        }
    }
    Ok(())
}
