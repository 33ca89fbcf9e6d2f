//! Expressions that compute a value: literals, names, arithmetic, tuples and casts.

use std::sync::Arc;

use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};

use super::Lowering;
use crate::error::Result;
use crate::syntax::{is_integer, is_two};
use crate::types::{Type, Value};
use crate::{Operand, Step};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.descend(expr, |this| this.dispatch(expr));
        let value = value.and_then(|value| self.check_size(&value.ty, expr).map(|()| value));
        self.recover(value, Value::REFUSED)
    }

    fn dispatch(&mut self, expr: &Expr) -> Result<Value> {
        match expr {
            Expr::Lit(literal) => self.literal(&literal.lit),
            Expr::Paren(inner) => self.expression(&inner.expr),
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                let place = self.place(expr)?;
                Ok(self.read(place))
            }
            Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                let word = self.scalar(expr, Type::Bool)?;
                Ok(Value::scalar(Type::Bool, self.opposite(word)))
            }
            Expr::Binary(binary) => self.binary(expr, binary),
            Expr::Assign(assign) => {
                let value = self.expression(&assign.right)?;
                self.store(&assign.left, value, &assign.right)?;
                Ok(Value::UNIT)
            }
            Expr::Tuple(tuple) => {
                let parts: Vec<Value> =
                    tuple.elems.iter().map(|part| self.expression(part)).collect::<Result<_>>()?;
                let words = parts.iter().flat_map(|part| &part.words).copied().collect();
                Ok(Value { ty: Type::Tuple(parts.into_iter().map(|p| p.ty).collect()), words })
            }
            Expr::Array(array) if array.elems.len() == 2 => {
                let Value { ty, mut words } = self.expression(&array.elems[0])?;
                words.extend(self.typed(&array.elems[1], &ty)?);
                Ok(Value { ty: Type::PerPort(Box::new(ty)), words })
            }
            Expr::Repeat(repeat) if is_two(&repeat.len) => {
                let Value { ty, words } = self.expression(&repeat.expr)?;
                Ok(Value { ty: Type::PerPort(Box::new(ty)), words: words.repeat(2) })
            }
            Expr::Array(_) | Expr::Repeat(_) => self.refuse(
                expr,
                "an array has two elements, one for each port; use a struct for more",
            ),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Call(call) => self.call(call),
            Expr::MethodCall(call) => self.method_call(call),
            Expr::Macro(call) => self.macro_call(&call.mac),
            Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            Expr::If(branches) => self.if_else(branches),
            Expr::Match(arms) => self.match_arms(arms),
            Expr::Loop(repeat) => self.repeat(&repeat.label, None, &repeat.body),
            Expr::While(repeat) => self.repeat(&repeat.label, Some(&repeat.cond), &repeat.body),
            Expr::ForLoop(repeat) => self.for_each(repeat),
            Expr::Break(leave) => {
                let exit = self.enclosing_loop(&leave.label, expr)?;
                self.leave(exit, leave.expr.as_deref(), expr)
            }
            Expr::Continue(next) => {
                let exit = self.enclosing_loop(&next.label, expr)?;
                self.jump(self.frame.exits[exit].repeat.expect("a loop can repeat"));
                Ok(Value::NEVER)
            }
            Expr::Return(leave) if !self.frame.exits.is_empty() => {
                self.leave(0, leave.expr.as_deref(), expr)
            }
            Expr::Cast(cast) => self.cast(cast),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), .. }) => {
                self.refuse(expr, "a word cannot be negative; for \"nothing yet\", use an `Option`")
            }
            Expr::Closure(_) => self.refuse(expr, "there are no closures; write a `fn`"),
            Expr::Try(_) => self.refuse(expr, "there is no `?`; write `let Some(x) = ... else`"),
            Expr::Range(_) => {
                self.refuse(expr, "a range can only follow `for ... in`, or be a pattern")
            }
            // Nothing can change a value while it is shared, so a copy is as good.
            Expr::Reference(shared) if shared.mutability.is_none() => self.expression(&shared.expr),
            Expr::Reference(_) => {
                self.refuse(expr, "a reference can only be passed to a parameter of type `&mut T`")
            }
            _ => self.refuse(expr, "this kind of expression is not part of the protocol language"),
        }
    }

    pub(super) fn literal(&self, literal: &syn::Lit) -> Result<Value> {
        match literal {
            syn::Lit::Bool(flag) => {
                Ok(Value::scalar(Type::Bool, Operand::Constant(flag.value.into())))
            }
            syn::Lit::Int(int) if int.suffix().is_empty() || is_integer(int.suffix()) => {
                match int.base10_parse() {
                    Ok(number) => Ok(Value::scalar(Type::Word, Operand::Constant(number))),
                    Err(_) => self.refuse(
                        int,
                        "a number must fit the narrowest word, from 0 to 255; `Word::MAX` is the \
                     largest of any width",
                    ),
                }
            }
            _ => self.refuse(
                literal,
                "the literals are whole numbers, `true` and `false`; text goes in `println!`",
            ),
        }
    }

    /// The value of a name that is not a variable.
    pub(super) fn named_value(&mut self, path: &syn::Path) -> Result<Option<Value>> {
        let name = self.name_of(path);
        let items = self.items;
        Ok(Some(match name.as_str() {
            "Left" | "Port::Left" => Value::scalar(Type::Port, Operand::Constant(0)),
            "Right" | "Port::Right" => Value::scalar(Type::Port, Operand::Constant(1)),
            "Word::MAX" => Value::scalar(Type::Word, Operand::Max),
            "Word::MIN" => Value::scalar(Type::Word, Operand::Constant(0)),
            _ => match (items.constants.get(&name), self.constructor(path, &Type::Refused)) {
                (Some(constant), _) => self.constant(constant, path)?,
                (None, Some(kind)) => self.construct(kind, Vec::new(), None, path)?,
                (None, None) => return Ok(None),
            },
        }))
    }

    /// Whatever one word holds can be taken as a number.
    fn cast(&mut self, cast: &syn::ExprCast) -> Result<Value> {
        let (value, to) = (self.expression(&cast.expr)?, self.resolve(&cast.ty));
        let is_number = match &value.ty {
            Type::Data(data) => data.kinds.len() > 1 && value.words.len() == 1,
            other => matches!(other, Type::Word | Type::Bool | Type::Port),
        };
        match &value.ty {
            _ if is_number && to == Type::Word => Ok(Value { ty: to, ..value }),
            from if from.is_refused() || to.is_refused() => Ok(Value::REFUSED),
            from => self.refuse(cast, format!("`{from}` cannot be cast to `{to}`; use `match`")),
        }
    }

    fn binary(&mut self, expr: &Expr, binary: &syn::ExprBinary) -> Result<Value> {
        use BinOp::*;
        match binary.op {
            Add(_) | Sub(_) => {
                let a = self.scalar(&binary.left, Type::Word)?;
                let b = self.scalar(&binary.right, Type::Word)?;
                Ok(Value::scalar(Type::Word, self.arithmetic(binary.op, a, b)?))
            }
            AddAssign(_) | SubAssign(_) => {
                let b = self.scalar(&binary.right, Type::Word)?;
                let place = self.writable(&binary.left)?;
                let before = self.read(place.clone());
                let a = self.expect(before, &Type::Word, &binary.left)?[0];
                let after = self.arithmetic(binary.op, a, b)?;
                self.write(&place, &[after]);
                Ok(Value::UNIT)
            }
            And(_) | Or(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                self.truth(|this, otherwise| this.jump_when(expr, false, otherwise))
            }
            _ => {
                self.expression(&binary.left)?;
                self.expression(&binary.right)?;
                let advice = match binary.op {
                    Mul(_) | MulAssign(_) | Shl(_) | ShlAssign(_) => "write `x + x` to double",
                    Div(_) | DivAssign(_) | Shr(_) | ShrAssign(_) => {
                        "subtract in a loop, or keep the smaller value from before it was doubled"
                    }
                    Rem(_) | RemAssign(_) => {
                        "keep a `bool` for odd and even, or a counter that starts again"
                    }
                    _ => "on a `bool`, write `&&`, `||` or `!=`",
                };
                self.refuse(
                    &binary.op,
                    format!("the core only adds, subtracts and compares; {advice}"),
                )
            }
        }
    }

    fn arithmetic(&mut self, op: BinOp, a: Operand, b: Operand) -> Result<Operand> {
        if let BinOp::Add(_) | BinOp::AddAssign(_) = op {
            return Ok(self.sum(a, b));
        }
        self.admit_subtraction(&op)?;
        Ok(self.difference(a, b))
    }

    /// A difference that wraps would pass for a negative number, and then compare as a large one.
    pub(super) fn admit_subtraction(&self, at: &impl Spanned) -> Result<()> {
        match &self.items.signed {
            Some(signed) if Arc::ptr_eq(&self.frame.source, &self.items.source) => {
                self.refuse(at, signed.objection())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn sum(&mut self, a: Operand, b: Operand) -> Operand {
        let to = self.variable();
        self.emit(Step::Add { to, a, b });
        Operand::Variable(to)
    }

    pub(super) fn difference(&mut self, a: Operand, b: Operand) -> Operand {
        let to = self.variable();
        self.emit(Step::Subtract { to, a, b });
        Operand::Variable(to)
    }

    /// The other boolean, or the other port.
    pub(super) fn opposite(&mut self, word: Operand) -> Operand {
        match word {
            Operand::Constant(constant) => Operand::Constant(1 - constant),
            _ => self.difference(Operand::Constant(1), word),
        }
    }
}
