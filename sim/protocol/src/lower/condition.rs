//! Boolean expressions as jumps, so that `&&` and `||` stop early and need no variable.

use syn::{BinOp, Expr};

use super::{Label, Lowering};
use crate::error::Result;
use crate::types::{Type, Value};
use crate::{Operand, Step, Test};

impl Lowering<'_> {
    pub(super) fn branch(&mut self, a: Operand, test: Test, b: Operand, label: Label) {
        self.emit(Step::Branch { a, test, b, target: label.0 });
    }

    /// The condition of an `if`, a `while` or an arm, which may bind names with `let`.
    pub(super) fn guard(&mut self, condition: &Expr, otherwise: Label) -> Result<()> {
        self.descend(condition, |this| match condition {
            Expr::Let(binding) => {
                let value = this.expression(&binding.expr)?;
                let pattern = this.pattern(&binding.pat, &value.ty)?;
                this.jump_on_match(&pattern, &value, false, otherwise);
                this.bind(&pattern, &value);
                Ok(())
            }
            Expr::Binary(syn::ExprBinary { op: BinOp::And(_), left, right, .. }) => {
                this.guard(left, otherwise)?;
                this.guard(right, otherwise)
            }
            _ => this.jump_when(condition, false, otherwise),
        })
    }

    /// Jumps to `label` if the condition comes out as `outcome`.
    pub(super) fn jump_when(
        &mut self,
        condition: &Expr,
        outcome: bool,
        label: Label,
    ) -> Result<()> {
        self.descend(condition, |this| match condition {
            Expr::Paren(inner) => this.jump_when(&inner.expr, outcome, label),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Not(_), expr, .. }) => {
                this.jump_when(expr, !outcome, label)
            }
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_) | BinOp::Or(_)) => {
                let decisive = matches!(binary.op, BinOp::Or(_));
                let end = this.label();
                let decided = if decisive == outcome { label } else { end };
                this.jump_when(&binary.left, decisive, decided)?;
                this.jump_when(&binary.right, outcome, label)?;
                this.mark(end);
                Ok(())
            }
            Expr::Binary(binary) if let Some(order) = comparison(binary.op) => {
                this.compare(binary, order, outcome, label)
            }
            Expr::Macro(call) if call.mac.path.is_ident("matches") => {
                this.jump_when_matches(&call.mac, outcome, label)
            }
            _ => {
                let word = this.scalar(condition, Type::Bool)?;
                let test = if outcome { Test::NotEqual } else { Test::Equal };
                this.branch(word, test, Operand::Constant(0), label);
                Ok(())
            }
        })
    }

    fn compare(
        &mut self,
        binary: &syn::ExprBinary,
        (test, sides): (Test, Sides),
        outcome: bool,
        label: Label,
    ) -> Result<()> {
        let left = self.expression(&binary.left)?;
        let ordering = matches!(test, Test::Less | Test::NotLess);
        let ty = if ordering { Type::Word } else { left.ty.clone() };
        let left = self.expect(left, &ty, &binary.left)?;
        let right = self.typed(&binary.right, &ty)?;
        let (a, b) = match sides {
            Sides::AsWritten => (left, right),
            Sides::Exchanged => (right, left),
        };
        let test = if outcome { test } else { test.negated() };
        let pairs: Vec<_> = a.into_iter().zip(b).collect();
        if test == Test::Equal {
            self.jump_if_all_equal(pairs, label);
        } else {
            pairs.into_iter().for_each(|(a, b)| self.branch(a, test, b, label));
        }
        Ok(())
    }

    pub(super) fn jump_if_all_equal(&mut self, mut pairs: Vec<(Operand, Operand)>, label: Label) {
        let Some((last_a, last_b)) = pairs.pop() else {
            return self.jump(label);
        };
        let differ = self.label();
        pairs.into_iter().for_each(|(a, b)| self.branch(a, Test::NotEqual, b, differ));
        self.branch(last_a, Test::Equal, last_b, label);
        self.mark(differ);
    }

    pub(super) fn jump_when_matches(
        &mut self,
        call: &syn::Macro,
        outcome: bool,
        label: Label,
    ) -> Result<()> {
        let (expr, pattern) = self.macro_arguments(call, |input: syn::parse::ParseStream| {
            let expr: Expr = input.parse()?;
            input.parse::<syn::Token![,]>()?;
            Ok((expr, syn::Pat::parse_multi(input)?))
        })?;
        let value = self.expression(&expr)?;
        let pattern = self.pattern(&pattern, &value.ty)?;
        self.jump_on_match(&pattern, &value, outcome, label);
        Ok(())
    }

    /// A `bool` that is true unless `test` jumps to the label that it is given.
    pub(super) fn truth(
        &mut self,
        test: impl FnOnce(&mut Self, Label) -> Result<()>,
    ) -> Result<Value> {
        let (words, otherwise) = (self.copy(&[Operand::Constant(0)]), self.label());
        test(self, otherwise)?;
        self.assign(&words, &[Operand::Constant(1)]);
        self.mark(otherwise);
        Ok(Value { ty: Type::Bool, words })
    }
}

enum Sides {
    AsWritten,
    Exchanged,
}

fn comparison(op: BinOp) -> Option<(Test, Sides)> {
    Some(match op {
        BinOp::Eq(_) => (Test::Equal, Sides::AsWritten),
        BinOp::Ne(_) => (Test::NotEqual, Sides::AsWritten),
        BinOp::Lt(_) => (Test::Less, Sides::AsWritten),
        BinOp::Ge(_) => (Test::NotLess, Sides::AsWritten),
        BinOp::Gt(_) => (Test::Less, Sides::Exchanged),
        BinOp::Le(_) => (Test::NotLess, Sides::Exchanged),
        _ => return None,
    })
}
