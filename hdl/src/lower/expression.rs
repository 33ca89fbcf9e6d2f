//! Gives rust-hdl's expressions exact widths, so that Verilog wraps them just where Rust does.

use rust_hdl_core::ast::{VerilogExpression as Source, VerilogOp, VerilogOpUnary};

use super::Lowering;
use super::scope::literal_value;
use super::statement::Assignments;
use crate::netlist::{BinaryOp, Expr, ReduceOp};

impl Lowering {
    /// A signal's path as it was declared: `cells[i]$d$next` becomes `cells$3$d`.
    pub(super) fn path(&self, source: &str) -> String {
        let path = source.trim_end_matches("$next").replace('[', "$").replace(']', "");
        let part = |part: &str| self.loop_indices.get(part).map_or(part.into(), u128::to_string);
        match path.split_once('$') {
            Some((root, rest)) => rest.split('$').fold(root.into(), |a, b| a + "$" + &part(b)),
            None => path,
        }
    }

    pub(super) fn sized(&mut self, source: &Source, width: usize, state: &mut Assignments) -> Expr {
        let value = self.expression(source, Some(width), state);
        if value.width() > width { self.slice(value, 0, width) } else { value.resize(width) }
    }

    /// `context` is the width that a bare number takes.
    pub(super) fn expression(
        &mut self,
        source: &Source,
        context: Option<usize>,
        state: &mut Assignments,
    ) -> Expr {
        if let Some(number) = self.number(source) {
            let needed = (u128::BITS - number.leading_zeros()).max(1) as usize;
            return Expr::constant(number, context.unwrap_or(needed));
        }
        match source {
            Source::Signal(name) => {
                let path = self.path(name);
                state.note_read(&path);
                let symbol = self.symbols.get(&path).cloned();
                symbol.unwrap_or_else(|| panic!("`{path}` is no signal; make it a `Constant`"))
            }
            Source::Paren(inner) => self.expression(inner, context, state),
            Source::Cast(inner, width) => self.sized(inner, *width, state),
            Source::Unary(op, inner) => {
                let value = self.expression(inner, context, state);
                match op {
                    VerilogOpUnary::Not => !value,
                    VerilogOpUnary::Neg => Expr::constant(0, value.width()) - value,
                    VerilogOpUnary::All => value.reduce(ReduceOp::All),
                    VerilogOpUnary::Any => value.reduce(ReduceOp::Any),
                    VerilogOpUnary::Xor => value.reduce(ReduceOp::Parity),
                }
            }
            Source::Binary(left, op, right) => {
                self.binary(left, operator(op), right, context, state)
            }
            Source::Index(value, index) => self.select(value, index, 1, state),
            Source::Slice(value, width, low) => self.select(value, low, *width, state),

            other => panic!("this expression is not supported: {other:?}"),
        }
    }

    /// The value of arithmetic on literals and loop indices, which has no width of its own.
    fn number(&self, source: &Source) -> Option<u128> {
        match source {
            Source::Literal(literal) => Some(literal_value(literal)),
            Source::Signal(name) => self.loop_indices.get(name).copied(),
            Source::Paren(inner) => self.number(inner),
            Source::Binary(left, op, right) => {
                let (left, right) = (self.number(left)?, self.number(right)?);
                match op {
                    VerilogOp::Add => Some(left + right),
                    VerilogOp::Sub => Some(left - right),
                    VerilogOp::Mul => Some(left * right),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn binary(
        &mut self,
        left: &Source,
        op: BinaryOp,
        right: &Source,
        context: Option<usize>,
        state: &mut Assignments,
    ) -> Expr {
        if self.number(left).is_some() && !op.is_shift() {
            let right = self.expression(right, context, state);
            return self.sized(left, right.width(), state).binary(op, &right);
        }
        let left = self.expression(left, context, state);
        let right = self.expression(right, (!op.is_shift()).then_some(left.width()), state);
        left.binary(op, &right)
    }

    fn select(
        &mut self,
        from: &Source,
        low: &Source,
        width: usize,
        state: &mut Assignments,
    ) -> Expr {
        let value = self.expression(from, None, state);
        if let Some(low) = self.expression(low, None, state).value() {
            return self.slice(value, low as usize, width);
        }
        let index_width = value.width().next_power_of_two().ilog2().max(1);
        let low = self.sized(low, index_width as usize, state);
        self.on_a_wire(value).select(&low, width)
    }

    fn slice(&mut self, value: Expr, low: usize, width: usize) -> Expr {
        value.try_slice(low, width).unwrap_or_else(|| self.on_a_wire(value).slice(low, width))
    }

    fn on_a_wire(&mut self, value: Expr) -> Expr {
        if value.name().is_some() {
            return value;
        }
        let wires = &self.module.wires;
        match wires.iter().find(|wire| wire.value.as_ref() == Some(&value)) {
            Some(wire) => Expr::net(&wire.name, wire.width),
            None => self.module.wire(&format!("term_{}", wires.len()), value),
        }
    }
}

fn operator(op: &VerilogOp) -> BinaryOp {
    match op {
        VerilogOp::Add => BinaryOp::Add,
        VerilogOp::Sub => BinaryOp::Subtract,
        VerilogOp::LogicalAnd | VerilogOp::BitAnd => BinaryOp::And,
        VerilogOp::LogicalOr | VerilogOp::BitOr => BinaryOp::Or,
        VerilogOp::BitXor => BinaryOp::Xor,
        VerilogOp::Shl => BinaryOp::ShiftLeft,
        VerilogOp::Shr => BinaryOp::ShiftRight,
        VerilogOp::Eq => BinaryOp::Equal,
        VerilogOp::Ne => BinaryOp::NotEqual,
        VerilogOp::Lt => BinaryOp::Less,
        VerilogOp::Le => BinaryOp::LessOrEqual,
        VerilogOp::Gt => BinaryOp::Greater,
        VerilogOp::Ge => BinaryOp::GreaterOrEqual,
        VerilogOp::Mul => panic!("multiplication is not supported"),
    }
}
