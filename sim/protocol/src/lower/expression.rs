//! Expressions that compute a value: literals, names, arithmetic, tuples and messages.

use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};

use super::Lowering;
use super::place::path_text;
use crate::error::Result;
use crate::items::is_two;
use crate::types::{Type, Value};
use crate::{Operand, Step};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.descend(expr, |this| this.dispatch(expr))?;
        self.check_size(&value.ty, expr)?;
        Ok(value)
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
            Expr::Array(_) | Expr::Repeat(_) => {
                self.refuse(expr, "an array has two elements, one for each port")
            }
            Expr::Struct(literal) => self.message_literal(literal),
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
            syn::Lit::Int(int) if int.suffix().is_empty() => match int.base10_parse() {
                Ok(number) => Ok(Value::scalar(Type::Word, Operand::Constant(number))),
                Err(_) => self.refuse(
                    int,
                    "a number must fit the narrowest word, from 0 to 255; `Word::MAX` is the \
                     largest of any width",
                ),
            },
            _ => self.refuse(literal, "the literals are plain whole numbers, `true` and `false`"),
        }
    }

    /// The value of a name that is not a variable.
    pub(super) fn named_value(&mut self, path: &syn::Path) -> Result<Option<Value>> {
        let name = path_text(path);
        let items = self.items;
        Ok(Some(match name.as_str() {
            "Left" | "Port::Left" => Value::scalar(Type::Port, Operand::Constant(0)),
            "Right" | "Port::Right" => Value::scalar(Type::Port, Operand::Constant(1)),
            "Word::MAX" => Value::scalar(Type::Word, Operand::Max),
            _ => match (items.constants.get(&name), self.kind_named(path)) {
                (Some(constant), _) => self.constant(constant, path)?,
                (None, Some(kind)) => self.message(kind, Vec::new(), None, path)?,
                (None, None) => return Ok(None),
            },
        }))
    }

    /// The kind of message that a path names, with or without `Message::`.
    pub(super) fn kind_named(&self, path: &syn::Path) -> Option<usize> {
        let text = path_text(path);
        let name = text.strip_prefix("Message::").unwrap_or(&text);
        let kind = self.items.layout.kinds.iter().position(|kind| kind.name == name);
        kind.filter(|_| self.items.message != Type::Word)
    }

    pub(super) fn declared_kind(&self, path: &syn::Path) -> Result<usize> {
        match self.kind_named(path) {
            Some(kind) => Ok(kind),
            None => {
                let known = self.items.layout.kinds.iter().map(|kind| kind.name.as_str());
                self.refuse(path, crate::error::unknown("kind of message", &path_text(path), known))
            }
        }
    }

    fn message_literal(&mut self, literal: &syn::ExprStruct) -> Result<Value> {
        let kind = self.declared_kind(&literal.path)?;
        let fields = literal.fields.iter().map(|field| (field.member.clone(), &field.expr));
        self.message(kind, fields.collect(), literal.rest.as_deref(), &literal.path)
    }

    pub(super) fn message(
        &mut self,
        kind: usize,
        fields: Vec<(syn::Member, &Expr)>,
        rest: Option<&Expr>,
        at: &impl Spanned,
    ) -> Result<Value> {
        let (layout, ty) = (&self.items.layout, &self.items.message);
        let mut words = vec![None; layout.words()];
        for (member, expr) in fields {
            let offset = self.field_offset(kind, &member)?;
            if words[offset].replace(self.scalar(expr, Type::Word)?).is_some() {
                return self.refuse(&member, "this field is given twice");
            }
        }
        if layout.kinds.len() > 1 {
            words[0] = Some(Operand::Constant(kind as u8));
        } else if let Some(rest) = rest {
            for (word, default) in words.iter_mut().zip(self.typed(rest, ty)?) {
                word.get_or_insert(default);
            }
        }
        let mut declared = layout.kinds[kind].fields.iter().zip(&words[layout.first_field()..]);
        if let Some((name, _)) = declared.find(|(_, word)| word.is_none()) {
            return self.refuse(at, format!("the field `{name}` is missing"));
        }
        let words = words.into_iter().map(|word| word.unwrap_or(Operand::Constant(0))).collect();
        Ok(Value { ty: ty.clone(), words })
    }

    fn binary(&mut self, expr: &Expr, binary: &syn::ExprBinary) -> Result<Value> {
        use BinOp::*;
        match binary.op {
            Add(_) | Sub(_) => {
                let a = self.scalar(&binary.left, Type::Word)?;
                let b = self.scalar(&binary.right, Type::Word)?;
                Ok(Value::scalar(Type::Word, self.arithmetic(binary.op, a, b)))
            }
            AddAssign(_) | SubAssign(_) => {
                let b = self.scalar(&binary.right, Type::Word)?;
                let place = self.writable(&binary.left)?;
                let before = self.read(place.clone());
                let a = self.expect(before, &Type::Word, &binary.left)?[0];
                let after = self.arithmetic(binary.op, a, b);
                self.write(&place, &[after]);
                Ok(Value::UNIT)
            }
            And(_) | Or(_) | Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                self.truth(|this, otherwise| this.jump_when(expr, false, otherwise))
            }
            _ => self.refuse(
                &binary.op,
                "the core only adds, subtracts and compares; write `x + x` to double, and keep a \
                 `bool` for odd and even",
            ),
        }
    }

    fn arithmetic(&mut self, op: BinOp, a: Operand, b: Operand) -> Operand {
        let to = self.variable();
        self.emit(match op {
            BinOp::Add(_) | BinOp::AddAssign(_) => Step::Add { to, a, b },
            _ => Step::Subtract { to, a, b },
        });
        Operand::Variable(to)
    }

    /// The other boolean, or the other port.
    pub(super) fn opposite(&mut self, word: Operand) -> Operand {
        match word {
            Operand::Constant(constant) => Operand::Constant(1 - constant),
            _ => self.arithmetic(BinOp::Sub(Default::default()), Operand::Constant(1), word),
        }
    }
}
