//! Runs a description's statements symbolically, so that each signal ends up with one expression.

use std::collections::{BTreeMap, BTreeSet};

use rust_hdl_core::ast::{
    VerilogBlockOrConditional as Otherwise, VerilogCase, VerilogExpression,
    VerilogStatement as Statement,
};

use super::Lowering;
use super::scope::literal_value;
use crate::netlist::Expr;

/// What each target holds at one point in the description.
#[derive(Clone, Default)]
pub(super) struct Assignments {
    /// `None` where only some paths to this point assign it.
    values: BTreeMap<String, Option<Expr>>,
    read: BTreeSet<String>,
}

impl Assignments {
    pub fn set(&mut self, path: &str, value: Expr) {
        // A read becomes the net's final value, which must be the one that the reader saw.
        let overwrites_what_was_read = self.was_read(path) && self.values.contains_key(path);
        assert!(!overwrites_what_was_read, "`{path}` is assigned again after it was read");
        self.values.insert(path.into(), Some(value));
    }

    pub fn value(&self, path: &str) -> Expr {
        let value = self.values.get(path).cloned().flatten();
        value.unwrap_or_else(|| panic!("`{path}` is not assigned on every path"))
    }

    pub fn replace(&mut self, path: &str, value: Expr) -> Expr {
        let old = self.value(path);
        self.values.insert(path.into(), Some(value));
        old
    }

    pub fn note_read(&mut self, path: &str) {
        self.read.insert(path.into());
    }

    pub fn was_read(&self, path: &str) -> bool {
        self.read.contains(path)
    }

    /// Joins the branch `then`, taken when `condition` holds, with this one.
    fn join(&mut self, condition: &Expr, mut then: Self) {
        for (path, otherwise) in &mut self.values {
            let both = then.values.remove(path).flatten().zip(otherwise.take());
            *otherwise = both.map(|(then, otherwise)| condition.mux(&then, &otherwise));
        }
        self.values.extend(then.values.into_keys().map(|path| (path, None)));
        self.read.extend(then.read);
    }
}

impl Lowering {
    pub(super) fn block(&mut self, block: &[Statement], state: &mut Assignments) {
        block.iter().for_each(|statement| self.statement(statement, state));
    }

    fn statement(&mut self, statement: &Statement, state: &mut Assignments) {
        match statement {
            Statement::Assignment(VerilogExpression::Signal(target), value) => {
                let path = self.path(target);
                let width = self.targets.get(&path);
                let width = *width.unwrap_or_else(|| panic!("`{path}` cannot be assigned"));
                let value = self.sized(value, width, state);
                if self.assigned.iter().all(|(target, _)| *target != path) {
                    self.assigned.push((path.clone(), std::mem::take(&mut self.pending_comment)));
                }
                state.set(&path, value);
            }
            Statement::If(branch) => {
                let condition = self.sized(&branch.test, 1, state);
                let mut then = state.clone();
                self.block(&branch.then, &mut then);
                match &branch.otherwise {
                    Otherwise::Block(block) => self.block(block, state),
                    Otherwise::Conditional(next) => self.statement(next, state),
                    Otherwise::None => {}
                }
                state.join(&condition, then);
            }
            Statement::Match(choice) => {
                let subject = self.expression(&choice.test, None, state);
                self.cases(&subject, &choice.cases, state);
            }
            Statement::Loop(repeat) => {
                for index in literal_value(&repeat.from)..literal_value(&repeat.to) {
                    self.loop_indices.insert(repeat.index.clone(), index);
                    self.block(&repeat.block, state);
                }
                self.loop_indices.remove(&repeat.index);
            }
            Statement::Comment(invocation) => self.comment(invocation),
            other => panic!("this statement is not supported: {other:?}"),
        }
    }

    /// Rust has checked that the arms are exhaustive, so the last one takes every other code.
    fn cases(&mut self, subject: &Expr, cases: &[VerilogCase], state: &mut Assignments) {
        let (case, rest) = cases.split_first().expect("a match has an arm");
        if rest.is_empty() {
            return self.block(&case.block, state);
        }
        let pattern = self.pattern(&case.condition, subject.width());
        let mut then = state.clone();
        self.block(&case.block, &mut then);
        self.cases(subject, rest, state);
        state.join(&subject.equals(&pattern), then);
    }

    fn pattern(&self, text: &str, width: usize) -> Expr {
        let number = text.parse().ok().or(text.parse::<bool>().ok().map(u128::from));
        (number.map(|number| Expr::constant(number, width)))
            .or_else(|| self.symbols.get(text).cloned())
            .unwrap_or_else(|| panic!("`{text}` is not a decimal number or a known variant"))
    }

    /// rust-hdl hands over the macro call's source text, less whichever ends it recognized.
    fn comment(&mut self, invocation: &str) {
        let text = invocation.strip_prefix("comment").and_then(|call| call.split_once('"'));
        let text = text.map_or(invocation, |(_, text)| text);
        let text = text.rsplit_once('"').map_or(text, |(text, _)| text);
        let text = text.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>();
        match text[..] {
            ["module", name, ..] if name.ends_with(':') => {
                self.module.name = name.trim_end_matches(':').into();
                self.module.doc = text[2..].join(" ");
            }
            ["port", name, ..] if name.ends_with(':') => {
                let name = name.trim_end_matches(':');
                let port = self.module.ports.iter_mut().find(|port| port.name == name);
                port.unwrap_or_else(|| panic!("no port `{name}`")).doc = text[2..].join(" ");
            }
            _ => self.pending_comment = text.join(" "),
        }
    }
}
