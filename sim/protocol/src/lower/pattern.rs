//! Patterns: which words they test, and which names they bind.

use syn::Pat;
use syn::spanned::Spanned;

use super::place::Place;
use super::{Label, Lowering};
use crate::error::Result;
use crate::types::{Type, Value};
use crate::{Operand, Test};

const MAX_ALTERNATIVES: usize = 64;

#[derive(Clone)]
pub(super) struct Pattern {
    /// The value matches if it passes every check of one of these.
    alternatives: Vec<Vec<Check>>,
    bindings: Vec<Binding>,
}

#[derive(Clone, Copy)]
struct Check {
    offset: usize,
    equals: Operand,
    /// How many values the word can have, unless it is a number.
    cases: Option<u8>,
}

#[derive(Clone, PartialEq)]
struct Binding {
    name: String,
    mutable: bool,
    ty: Type,
    offset: usize,
}

impl Pattern {
    fn anything() -> Self {
        Self { alternatives: vec![Vec::new()], bindings: Vec::new() }
    }

    fn checking(offset: usize, equals: Operand, cases: Option<u8>) -> Self {
        Self { alternatives: vec![vec![Check { offset, equals, cases }]], bindings: Vec::new() }
    }
}

/// Whether every value matches one of these patterns. Numbers are never taken to be all listed.
pub(super) fn covers_all(patterns: &[Pattern]) -> bool {
    fn cover(rows: Vec<Vec<Check>>) -> bool {
        let Some(shortest) = rows.iter().min_by_key(|row| row.len()) else { return false };
        let Some(&Check { offset, cases, .. }) = shortest.first() else { return true };
        (0..cases.unwrap_or(0)).all(|case| {
            let passes =
                |check: &Check| check.offset != offset || check.equals == Operand::Constant(case);
            let rest =
                |row: &Vec<Check>| row.iter().filter(|c| c.offset != offset).copied().collect();
            cover(rows.iter().filter(|row| row.iter().all(passes)).map(rest).collect())
        })
    }
    let rows = patterns.iter().flat_map(|pattern| &pattern.alternatives);
    cover(rows.filter(|row| row.iter().all(|check| check.cases.is_some())).cloned().collect())
}

impl Lowering<'_> {
    pub(super) fn pattern(&mut self, pattern: &Pat, ty: &Type) -> Result<Pattern> {
        self.pattern_at(pattern, ty, 0)
    }

    fn pattern_at(&mut self, pattern: &Pat, ty: &Type, offset: usize) -> Result<Pattern> {
        self.descend(pattern, |this| match pattern {
            Pat::Wild(_) => Ok(Pattern::anything()),
            Pat::Paren(inner) => this.pattern_at(&inner.pat, ty, offset),
            Pat::Type(annotated) => {
                this.fits(&this.resolve(&annotated.ty)?, ty, pattern)?;
                this.pattern_at(&annotated.pat, ty, offset)
            }
            Pat::Ident(syn::PatIdent { ident, mutability, by_ref: None, subpat: None, .. }) => {
                let name = ident.to_string();
                // As in Rust, a capital marks a constant. A misspelt one must not match everything.
                if name.starts_with(char::is_uppercase) {
                    return this.named_pattern(&ident.clone().into(), ty, offset);
                }
                let binding =
                    Binding { name, mutable: mutability.is_some(), ty: ty.clone(), offset };
                Ok(Pattern { bindings: vec![binding], ..Pattern::anything() })
            }
            Pat::Path(path) => this.named_pattern(&path.path, ty, offset),
            Pat::Lit(literal) => {
                this.constant_pattern(this.literal(&literal.lit)?, ty, offset, pattern)
            }
            Pat::Tuple(tuple) => this.tuple_pattern(tuple, ty, offset),
            Pat::Struct(message) => {
                let fields = message.fields.iter().map(|field| (field.member.clone(), &*field.pat));
                this.message_pattern(&message.path, fields.collect(), ty, offset)
            }
            Pat::TupleStruct(message) => {
                let mut fields: Vec<_> = message.elems.iter().collect();
                fields.pop_if(|last| matches!(last, Pat::Rest(_)));
                let fields = fields.into_iter().enumerate().map(|(index, field)| {
                    (syn::Index { index: index as u32, span: field.span() }.into(), field)
                });
                this.message_pattern(&message.path, fields.collect(), ty, offset)
            }
            Pat::Or(cases) => this.or_pattern(cases, ty, offset),
            _ => this.refuse(pattern, "this kind of pattern is not part of the protocol language"),
        })
    }

    fn fits(&self, pattern: &Type, value: &Type, at: &impl Spanned) -> Result<()> {
        if pattern != value {
            return self.refuse(at, format!("expected `{pattern}`, found `{value}`"));
        }
        Ok(())
    }

    fn named_pattern(&mut self, path: &syn::Path, ty: &Type, offset: usize) -> Result<Pattern> {
        if self.kind_named(path).is_none()
            && let Some(value) = self.named_value(path)?
        {
            return self.constant_pattern(value, ty, offset, path);
        }
        self.message_pattern(path, Vec::new(), ty, offset)
    }

    fn constant_pattern(
        &self,
        value: Value,
        ty: &Type,
        offset: usize,
        at: &impl Spanned,
    ) -> Result<Pattern> {
        self.fits(&value.ty, ty, at)?;
        match (ty, value.words.first()) {
            (Type::Word, Some(&word)) => Ok(Pattern::checking(offset, word, None)),
            (Type::Bool | Type::Port, Some(&word)) => Ok(Pattern::checking(offset, word, Some(2))),
            _ => self.refuse(at, format!("a constant `{ty}` cannot be a pattern; use `==`")),
        }
    }

    fn tuple_pattern(
        &mut self,
        tuple: &syn::PatTuple,
        ty: &Type,
        offset: usize,
    ) -> Result<Pattern> {
        let parts = match ty {
            Type::Tuple(parts) if parts.len() == tuple.elems.len() => parts,
            _ => return self.refuse(tuple, format!("this tuple does not fit `{ty}`")),
        };
        let (mut whole, mut offset) = (Pattern::anything(), offset);
        for (pattern, ty) in tuple.elems.iter().zip(parts) {
            whole = self.and_pattern(whole, pattern, ty, offset)?;
            offset += ty.words();
        }
        Ok(whole)
    }

    fn message_pattern(
        &mut self,
        path: &syn::Path,
        fields: Vec<(syn::Member, &Pat)>,
        ty: &Type,
        offset: usize,
    ) -> Result<Pattern> {
        let kind = self.declared_kind(path)?;
        self.fits(&self.items.message, ty, path)?;
        let mut whole = match self.items.layout.kinds.len() {
            1 => Pattern::anything(),
            kinds => Pattern::checking(offset, Operand::Constant(kind as u8), Some(kinds as u8)),
        };
        for (member, pattern) in fields {
            let offset = offset + self.field_offset(kind, &member)?;
            whole = self.and_pattern(whole, pattern, &Type::Word, offset)?;
        }
        Ok(whole)
    }

    fn and_pattern(&mut self, a: Pattern, b: &Pat, ty: &Type, offset: usize) -> Result<Pattern> {
        let Pattern { alternatives, bindings } = self.pattern_at(b, ty, offset)?;
        if let Some(twice) = bindings.iter().find(|b| a.bindings.iter().any(|a| a.name == b.name)) {
            return self.refuse(b, format!("`{}` is bound twice", twice.name));
        }
        let both = itertools::iproduct!(a.alternatives, alternatives).map(|(a, b)| [a, b].concat());
        let bindings = [a.bindings, bindings].concat();
        self.limited(Pattern { alternatives: both.collect(), bindings }, b)
    }

    fn or_pattern(&mut self, cases: &syn::PatOr, ty: &Type, offset: usize) -> Result<Pattern> {
        let mut whole = self.pattern_at(&cases.cases[0], ty, offset)?;
        for case in cases.cases.iter().skip(1) {
            let Pattern { alternatives, bindings } = self.pattern_at(case, ty, offset)?;
            let same = bindings.iter().all(|binding| whole.bindings.contains(binding));
            if !same || bindings.len() != whole.bindings.len() {
                let reason =
                    "each alternative must bind the same names to the same field positions";
                return self.refuse(case, reason);
            }
            whole.alternatives.extend(alternatives);
        }
        self.limited(whole, cases)
    }

    fn limited(&self, pattern: Pattern, at: &impl Spanned) -> Result<Pattern> {
        if pattern.alternatives.len() > MAX_ALTERNATIVES {
            return self
                .refuse(at, format!("a pattern has at most {MAX_ALTERNATIVES} alternatives"));
        }
        Ok(pattern)
    }

    /// Jumps to `label` if whether the value matches comes out as `outcome`.
    pub(super) fn jump_on_match(
        &mut self,
        pattern: &Pattern,
        value: &Value,
        outcome: bool,
        label: Label,
    ) {
        let pairs = |checks: &[Check]| -> Vec<_> {
            checks.iter().map(|check| (value.words[check.offset], check.equals)).collect()
        };
        let (last, others) = pattern.alternatives.split_last().expect("a pattern can match");
        let end = self.label();
        for checks in others {
            self.jump_if_all_equal(pairs(checks), if outcome { label } else { end });
        }
        if outcome {
            self.jump_if_all_equal(pairs(last), label);
        } else {
            pairs(last).into_iter().for_each(|(a, b)| self.branch(a, Test::NotEqual, b, label));
        }
        self.mark(end);
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, value: &Value) {
        for Binding { name, mutable, ty, offset } in pattern.bindings.iter().cloned() {
            let part = Value { words: value.words[offset..offset + ty.words()].to_vec(), ty };
            let place = if mutable { self.mutable_place(part) } else { Place::fixed(part) };
            self.frame.names.push((name, place));
        }
    }

    /// Binds a pattern that must match whatever the value is.
    pub(super) fn bind_certain(&mut self, written: &Pat, value: &Value) -> Result<()> {
        let pattern = self.pattern(written, &value.ty)?;
        if !covers_all(std::slice::from_ref(&pattern)) {
            return self
                .refuse(written, "this pattern may not match; use `match` or `let ... else`");
        }
        self.bind(&pattern, value);
        Ok(())
    }
}
