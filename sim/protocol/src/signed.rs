//! Signed types. Each is only a name for `Word`, which is right as long as nothing is subtracted.

use std::sync::Arc;

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::visit::Visit;

use crate::{Position, Source};

pub(crate) const SIGNED: [&str; 6] = ["i8", "i16", "i32", "i64", "i128", "isize"];

/// The first place where a file names a signed type.
pub(crate) struct SignedType {
    name: String,
    position: Position,
}

impl SignedType {
    pub fn first_in(source: &Arc<Source>, items: &[syn::Item]) -> Option<Self> {
        let mut search = Search(None);
        items.iter().for_each(|item| search.visit_item(item));
        search.0.map(|(name, span)| Self { name, position: Position::at(source, span) })
    }

    /// Why the file may not subtract.
    pub fn objection(&self) -> String {
        let Self { name, position: Position { line, .. } } = self;
        format!(
            "no word is negative, so a file that names a signed type cannot subtract; write `Word` \
             for `{name}` on line {line} and elsewhere, and `a < b` for `a - b < 0`"
        )
    }
}

struct Search(Option<(String, Span)>);

impl Search {
    fn note(&mut self, name: &str, span: Span) {
        if SIGNED.contains(&name) {
            self.0.get_or_insert((name.into(), span));
        }
    }
}

impl Visit<'_> for Search {
    fn visit_ident(&mut self, name: &syn::Ident) {
        self.note(&name.to_string(), name.span());
    }

    fn visit_lit_int(&mut self, number: &syn::LitInt) {
        self.note(number.suffix(), number.span());
    }

    /// The arguments of a macro.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        for token in tokens.clone() {
            match token {
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                TokenTree::Ident(name) => self.visit_ident(&name),
                TokenTree::Literal(literal) => {
                    self.note(syn::Lit::new(literal.clone()).suffix(), literal.span())
                }
                TokenTree::Punct(_) => {}
            }
        }
    }
}
