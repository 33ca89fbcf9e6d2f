//! The node's own operations, which are called like functions.

use super::Lowering;
use super::argument::Argument;
use crate::error::Result;
use crate::types::{Type, Value};
use crate::{Inlet, Note, Operand, Step, Variable};

/// What the node itself can do, with the parameters of each.
pub(super) const OPERATIONS: [(&str, &[&str]); 12] = [
    ("send", &["port", "message"]),
    ("receive", &["port"]),
    ("receive_either", &[]),
    ("announce", &["leader"]),
    ("random", &[]),
    ("ring_size", &[]),
    ("next_stage", &[]),
    ("enter_stage", &["stage"]),
    ("defeated", &[]),
    ("other", &["port"]),
    ("wrapping_add", &["a", "b"]),
    ("wrapping_sub", &["a", "b"]),
];

impl Lowering<'_> {
    pub(super) fn operation(&mut self, name: &str, arguments: &[Argument]) -> Result<Value> {
        let message = self.items.message();
        let mut scalar = |index: usize, ty: Type| {
            let value = self.value_of(&arguments[index])?;
            Ok(self.expect(value, &ty, arguments[index].written)?[0])
        };
        let (step, value) = match name {
            "send" => {
                let (port, value) = (scalar(0, Type::Port)?, self.value_of(&arguments[1])?);
                if *message == Type::Word && matches!(value.ty, Type::Data(_) | Type::Tuple(_)) {
                    let reason = format!("to send a `{0}`, add `type Message = {0};`", value.ty);
                    return self.refuse(arguments[1].written, reason);
                }
                let words = self.expect(value, message, arguments[1].written)?;
                (Step::Send { port, words }, Value::UNIT)
            }
            "receive" => {
                let from = Inlet::Port(scalar(0, Type::Port)?);
                let (words, value) = self.fresh_message();
                (Step::Receive { from, words }, value)
            }
            "receive_either" => {
                let ((words, message), port) = (self.fresh_message(), self.variable());
                let pair = Value {
                    ty: Type::Tuple(vec![Type::Port, message.ty]),
                    words: [vec![Operand::Variable(port)], message.words].concat(),
                };
                (Step::Receive { from: Inlet::Either(port), words }, pair)
            }
            "announce" => (Step::Announce { leader: scalar(0, Type::Word)? }, Value::NEVER),
            "enter_stage" => (Step::Note(Note::EnterStage(scalar(0, Type::Word)?)), Value::UNIT),
            "next_stage" => (Step::Note(Note::NextStage), Value::UNIT),
            "defeated" => (Step::Note(Note::Defeated), Value::UNIT),
            "random" => {
                let to = self.variable();
                (Step::Draw { to }, Value::scalar(Type::Word, Operand::Variable(to)))
            }
            "ring_size" => return Ok(Value::scalar(Type::Word, Operand::RingSize)),
            "other" => {
                let port = scalar(0, Type::Port)?;
                return Ok(Value::scalar(Type::Port, self.opposite(port)));
            }
            "wrapping_add" | "wrapping_sub" => {
                let (a, b) = (scalar(0, Type::Word)?, scalar(1, Type::Word)?);
                let word =
                    if name == "wrapping_add" { self.sum(a, b) } else { self.difference(a, b) };
                return Ok(Value::scalar(Type::Word, word));
            }
            _ => unreachable!("`{name}` is not in the list of operations"),
        };
        self.emit(step);
        Ok(value)
    }

    /// Variables for a message, and its value once they hold it.
    fn fresh_message(&mut self) -> (Vec<Variable>, Value) {
        let ty = self.items.message().clone();
        let variables: Vec<_> = (0..ty.words()).map(|_| self.variable()).collect();
        let words = variables.iter().copied().map(Operand::Variable).collect();
        (variables, Value { ty, words })
    }
}
