//! Macros: assertions, panics and `matches!`.

use syn::Expr;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;

use super::{Label, Lowering};
use crate::declarations::instead_of;
use crate::error::Result;
use crate::items::meaningful_attribute;
use crate::syntax::path_text;
use crate::types::Value;
use crate::{Step, Test, parse};

impl Lowering<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Result<Value> {
        let name = path_text(&call.path);
        match name.strip_prefix("debug_").unwrap_or(&name) {
            "matches" => self.truth(|this, no| this.jump_when_matches(call, false, no)),
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                self.emit(Step::Fail);
                Ok(Value::NEVER)
            }
            assertion @ ("assert" | "assert_eq" | "assert_ne") => {
                let holds = self.label();
                match (assertion, &self.expressions_in(call)?[..]) {
                    ("assert", [condition, ..]) => self.jump_when(condition, true, holds)?,
                    ("assert_eq", [a, b, ..]) => self.compare(a, Test::Equal, b, false, holds)?,
                    ("assert_ne", [a, b, ..]) => {
                        self.compare(a, Test::NotEqual, b, false, holds)?
                    }
                    _ => return self.refuse(call, format!("`{name}!` lacks an argument")),
                }
                self.emit(Step::Fail);
                self.mark(holds);
                Ok(Value::UNIT)
            }
            "println" | "print" | "eprintln" | "eprint" => self.print(call),
            parse::UNPARSED => {
                self.bind_refused(call.tokens.clone());
                Ok(Value::REFUSED)
            }
            other => self.refuse(
                call,
                instead_of(other).unwrap_or(
                    "the macros are `matches!`, `println!`, `assert!`, `assert_eq!`, `assert_ne!`, \
                     `panic!`, `unreachable!` and `todo!`",
                ),
            ),
        }
    }

    pub(super) fn jump_when_matches(
        &mut self,
        call: &syn::Macro,
        outcome: bool,
        label: Label,
    ) -> Result<()> {
        let (expr, pattern, guard) = self.macro_arguments(call, |input: ParseStream| {
            let expr: Expr = input.parse()?;
            input.parse::<syn::Token![,]>()?;
            let pattern = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input.parse::<Option<syn::Token![if]>>()?.map(|_| input.parse::<Expr>());
            input.parse::<Option<syn::Token![,]>>()?;
            Ok((expr, pattern, guard.transpose()?))
        })?;
        guard.iter().chain([&expr]).try_for_each(|expr| self.refuse_attributes(expr))?;
        let value = self.expression(&expr)?;
        let pattern = self.pattern(&pattern, &value.ty)?;
        let Some(guard) = guard else {
            self.jump_on_match(&pattern, &value, outcome, label);
            return Ok(());
        };
        let end = self.label();
        self.jump_on_match(&pattern, &value, false, if outcome { end } else { label });
        self.scoped(|this| {
            this.bind(&pattern, &value);
            this.jump_when(&guard, outcome, label)
        })?;
        self.mark(end);
        Ok(())
    }

    pub(super) fn expressions_in(&self, call: &syn::Macro) -> Result<Vec<Expr>> {
        let list = Punctuated::<Expr, syn::Token![,]>::parse_terminated;
        let arguments: Vec<_> = self.macro_arguments(call, list)?.into_iter().collect();
        arguments.iter().try_for_each(|expr| self.refuse_attributes(expr))?;
        Ok(arguments)
    }

    /// A macro's arguments are parsed only now, so the survey of the file has not seen them.
    fn refuse_attributes(&self, expr: &Expr) -> Result<()> {
        meaningful_attribute(expr)
            .map_or(Ok(()), |it| self.refuse(it, "this attribute has no meaning here"))
    }

    fn macro_arguments<P: Parser>(&self, call: &syn::Macro, parser: P) -> Result<P::Output> {
        call.parse_body_with(parser)
            .map_err(|error| parse::syntax_error(&self.frame.source, &error))
    }
}
