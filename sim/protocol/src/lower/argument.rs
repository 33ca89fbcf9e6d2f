//! What a call is given.

use syn::Expr;

use super::place::Place;

/// An argument. That before the dot of a method has been found already, to learn its type.
pub(super) struct Argument<'e> {
    pub written: &'e Expr,
    pub found: Option<Place>,
}

impl<'e> From<&'e Expr> for Argument<'e> {
    fn from(written: &'e Expr) -> Self {
        Self { written, found: None }
    }
}
