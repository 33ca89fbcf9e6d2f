//! `println!`. Every value is shown in full, so a width or any other option of a `{}` is ignored.

use std::mem::take;

use syn::{Expr, LitStr};

use super::Lowering;
use crate::error::Result;
use crate::syntax::path_text;
use crate::types::Value;
use crate::{MAX_PRINT_WORDS, Note, Print, Step};

#[derive(Clone)]
enum Printed {
    Text(String),
    Value(Value),
}

/// A part of a format string.
enum Piece<'a> {
    Text(&'a str),
    /// The name or the number of an argument.
    Hole(String),
}

impl Lowering<'_> {
    pub(super) fn print(&mut self, call: &syn::Macro) -> Result<Value> {
        let arguments = self.expressions_in(call)?;
        let format = match arguments.first() {
            None => return Ok(Value::UNIT),
            Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(format), .. })) => format,
            Some(other) => return self.refuse(other, "start with a string: `println!(\"{}\", x)`"),
        };
        let mut given = Vec::new();
        for argument in &arguments[1..] {
            given.push(match argument {
                Expr::Assign(named) if let Expr::Path(name) = &*named.left => {
                    (path_text(&name.path), self.printed(&named.right)?)
                }
                _ => (given.len().to_string(), self.printed(argument)?),
            });
        }
        let (text, mut print) = (format.value(), Print::default());
        let Some(pieces) = pieces(&text) else {
            return self.refuse(format, "a brace in this string has no partner; write it twice");
        };
        for piece in pieces {
            match piece {
                Piece::Text(text) => print.end += text,
                Piece::Hole(name) => match self.filling(&name, &given, format)? {
                    Printed::Text(text) => print.end += &text,
                    Printed::Value(value) => self.add_value(&mut print, value),
                },
            }
        }
        self.emit_print(print);
        Ok(Value::UNIT)
    }

    /// The argument of this name, or else the variable.
    fn filling(
        &mut self,
        name: &str,
        given: &[(String, Printed)],
        format: &LitStr,
    ) -> Result<Printed> {
        if let Some((_, printed)) = given.iter().find(|(given, _)| given == name) {
            return Ok(printed.clone());
        }
        let Ok(mut name) = syn::parse_str::<syn::Ident>(name) else {
            return self.refuse(format, "this string has a `{}` with no value for it");
        };
        name.set_span(format.span());
        self.printed(&Expr::Path(syn::ExprPath {
            attrs: Vec::new(),
            qself: None,
            path: name.into(),
        }))
    }

    fn printed(&mut self, expr: &Expr) -> Result<Printed> {
        Ok(match expr {
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => Printed::Text(text.value()),
            _ => Printed::Value(self.expression(expr)?),
        })
    }

    /// A value that does not fit `print` starts the next one.
    fn add_value(&mut self, print: &mut Print, Value { ty, words }: Value) {
        let text_before = take(&mut print.end);
        if !print.words.is_empty() && print.words.len() + words.len() > MAX_PRINT_WORDS {
            self.emit_print(take(print));
        }
        print.values.push((text_before, ty));
        print.words.extend(words.into_iter().take(MAX_PRINT_WORDS));
    }

    fn emit_print(&mut self, print: Print) {
        self.emit(Step::Note(Note::Print(self.prints.len())));
        self.prints.push(print);
    }
}

/// It is `None` if a brace has no partner.
fn pieces(mut rest: &str) -> Option<Vec<Piece<'_>>> {
    let (mut pieces, mut numbers) = (Vec::new(), 0_usize..);
    while let Some(brace) = rest.find(['{', '}']) {
        let (text, from_brace) = rest.split_at(brace);
        pieces.push(Piece::Text(text));
        if from_brace.starts_with("{{") || from_brace.starts_with("}}") {
            pieces.push(Piece::Text(&from_brace[..1]));
            rest = &from_brace[2..];
            continue;
        }
        let (hole, after) = from_brace.strip_prefix('{')?.split_once('}')?;
        pieces.push(Piece::Hole(match hole.split(':').next()?.trim() {
            "" => numbers.next()?.to_string(),
            name => name.to_owned(),
        }));
        rest = after;
    }
    pieces.push(Piece::Text(rest));
    Some(pieces)
}
