//! Blocks, `let`, `if`, `match` and loops.

use syn::spanned::Spanned;
use syn::{Expr, Stmt};

use super::pattern::covers_all;
use super::{Exit, Label, Lowering};
use crate::error::Result;
use crate::types::{Type, Value};

impl Lowering<'_> {
    pub(super) fn block(&mut self, block: &syn::Block) -> Result<Value> {
        self.scoped(|this| {
            let mut last = Value::UNIT;
            for statement in &block.stmts {
                last = this.descend(statement, |this| this.statement(statement))?;
                if last.is_never() {
                    break;
                }
            }
            Ok(last)
        })
    }

    fn statement(&mut self, statement: &Stmt) -> Result<Value> {
        let (value, semicolon) = match statement {
            Stmt::Local(local) => return self.declare(local),
            Stmt::Expr(expr, semicolon) => (self.expression(expr)?, semicolon),
            Stmt::Macro(call) => (self.macro_call(&call.mac)?, &call.semi_token),
            Stmt::Item(item) => return self.refuse(item, "declare this outside the function"),
        };
        Ok(if semicolon.is_some() && !value.is_never() { Value::UNIT } else { value })
    }

    fn declare(&mut self, local: &syn::Local) -> Result<Value> {
        let Some(init) = &local.init else {
            return self.refuse(local, "a variable needs a value where it is declared");
        };
        let value = self.expression(&init.expr)?;
        if value.is_never() {
            return Ok(value);
        }
        let Some((_, otherwise)) = &init.diverge else {
            return self.bind_certain(&local.pat, &value).map(|()| Value::UNIT);
        };
        let pattern = self.pattern(&local.pat, &value.ty)?;
        let matched = self.label();
        self.jump_on_match(&pattern, &value, true, matched);
        if !self.expression(otherwise)?.is_never() {
            return self.refuse(otherwise, "the `else` of a `let` must not reach its end");
        }
        self.mark(matched);
        self.bind(&pattern, &value);
        Ok(Value::UNIT)
    }

    pub(super) fn if_else(&mut self, expr: &syn::ExprIf) -> Result<Value> {
        let mut end = self.join(expr.else_branch.is_none().then_some(Type::UNIT));
        let otherwise = self.label();
        let value = self.scoped(|this| {
            this.guard(&expr.cond, otherwise)?;
            this.block(&expr.then_branch)
        })?;
        self.arrive(&mut end, value, &expr.then_branch)?;
        self.mark(otherwise);
        match &expr.else_branch {
            Some((_, branch)) => {
                let value = self.expression(branch)?;
                self.arrive(&mut end, value, branch)?;
            }
            None => end.words = Some(Vec::new()),
        }
        Ok(self.meet(end))
    }

    pub(super) fn match_arms(&mut self, expr: &syn::ExprMatch) -> Result<Value> {
        let value = self.expression(&expr.expr)?;
        let mut end = self.join(None);
        let mut unguarded = Vec::new();
        for arm in &expr.arms {
            let pattern = self.pattern(&arm.pat, &value.ty)?;
            if arm.guard.is_none() {
                unguarded.push(pattern.clone());
            }
            let complete = covers_all(&unguarded);
            let next = self.label();
            let result = self.descend(arm, |this| {
                this.scoped(|this| {
                    if !complete {
                        this.jump_on_match(&pattern, &value, false, next);
                    }
                    this.bind(&pattern, &value);
                    if let Some((_, condition)) = &arm.guard {
                        this.guard(condition, next)?;
                    }
                    this.expression(&arm.body)
                })
            })?;
            self.arrive(&mut end, result, &arm.body)?;
            self.mark(next);
        }
        if !covers_all(&unguarded) {
            return self.refuse(expr, "this `match` does not cover every case; add `_ => ...`");
        }
        Ok(self.meet(end))
    }

    pub(super) fn repeat(
        &mut self,
        name: &Option<syn::Label>,
        condition: Option<&Expr>,
        body: &syn::Block,
    ) -> Result<Value> {
        let top = self.label();
        self.mark(top);
        self.scoped(|this| {
            let mut end = this.join(None);
            if let Some(condition) = condition {
                (end.ty, end.words) = (Some(Type::UNIT), Some(Vec::new()));
                this.guard(condition, end.label)?;
            }
            let end = this.loop_body(name, top, end, body)?;
            this.jump(top);
            Ok(this.meet(end))
        })
    }

    /// A `for` over an array, which is unrolled.
    pub(super) fn for_each(&mut self, expr: &syn::ExprForLoop) -> Result<Value> {
        let Expr::Array(array) = &*expr.expr else {
            let reason = "`for` goes over a list such as `[Left, Right]`; to count, use `while`";
            return self.refuse(&expr.expr, reason);
        };
        let values: Vec<_> =
            array.elems.iter().map(|element| self.expression(element)).collect::<Result<_>>()?;
        let mut end = self.join(Some(Type::UNIT));
        for value in values {
            let next = self.label();
            end = self.scoped(|this| {
                this.bind_certain(&expr.pat, &value)?;
                this.loop_body(&expr.label, next, end, &expr.body)
            })?;
            self.mark(next);
        }
        self.mark(end.label);
        Ok(Value::UNIT)
    }

    fn loop_body(
        &mut self,
        name: &Option<syn::Label>,
        repeat: Label,
        end: super::Join,
        body: &syn::Block,
    ) -> Result<super::Join> {
        let name = name.as_ref().map(|label| label.name.to_string());
        self.frame.exits.push(Exit { name, repeat: Some(repeat), end });
        let value = self.block(body)?;
        self.expect(value, &Type::UNIT, body)?;
        Ok(self.frame.exits.pop().expect("pushed above").end)
    }

    /// The index among the exits of the loop that a `break` or `continue` means.
    pub(super) fn enclosing_loop(&self, name: &Option<syn::Lifetime>, at: &Expr) -> Result<usize> {
        let name = name.as_ref().map(ToString::to_string);
        let meant = |exit: &Exit| exit.repeat.is_some() && (name.is_none() || exit.name == name);
        match (self.frame.exits.iter().rposition(meant), &name) {
            (Some(exit), _) => Ok(exit),
            (None, Some(name)) => {
                self.refuse(at, format!("no loop around this is called `{name}`"))
            }
            (None, None) => self.refuse(at, "this is not inside a loop"),
        }
    }

    /// `break` or `return`.
    pub(super) fn leave(
        &mut self,
        exit: usize,
        with: Option<&Expr>,
        at: &impl Spanned,
    ) -> Result<Value> {
        let value = with.map_or(Ok(Value::UNIT), |expr| self.expression(expr))?;
        let mut end = self.frame.exits[exit].end.clone();
        self.arrive(&mut end, value, at)?;
        self.frame.exits[exit].end = end;
        Ok(Value::NEVER)
    }
}
