//! Checks types and turns the syntax tree into steps, inlining every call.
//!
//! This module holds the state and the helpers that emit steps. Its children each handle one
//! part of the syntax.

mod call;
mod condition;
mod control;
mod expression;
mod pattern;
mod place;

use std::sync::Arc;

use proc_macro2::Span;
use syn::spanned::Spanned;

use crate::error::Result;
use crate::items::Items;
use crate::types::{Type, Value};
use crate::{Operand, Position, Program, Source, Step, Variable};
use place::Place;

const MAX_STEPS: usize = 2000;
const MAX_EXPRESSIONS: usize = 20_000;
const MAX_DEPTH: usize = 200;

pub(crate) fn program(items: &Items) -> Result<Program> {
    let mut lowering = Lowering {
        items,
        steps: Vec::new(),
        positions: Vec::new(),
        labels: Vec::new(),
        variables: 0,
        frame: Frame::new(&items.source),
        here: Position::start(&items.source),
        inlining: Vec::new(),
        depth: 0,
        expressions: 0,
    };
    lowering.main()?;
    // Labels in unreachable code may point past the last step.
    lowering.emit(Step::Fail);
    let Lowering { mut steps, positions, labels, variables, .. } = lowering;
    steps.iter_mut().for_each(|step| step.retarget(|label| labels[label]));
    let (message, oriented, unordered) = (items.layout.clone(), items.oriented, items.unordered);
    let mut program = Program { steps, positions, variables, message, oriented, unordered };
    program.remove_unreachable();
    match program.endless_step() {
        Some(step) => Err(program.positions[step]
            .clone()
            .error("this loop spins for ever: nothing in it receives or leaves it")),
        None => Ok(program),
    }
}

struct Lowering<'a> {
    items: &'a Items,
    /// Until the end, a target in these steps is an index into `labels`.
    steps: Vec<Step>,
    positions: Vec<Position>,
    labels: Vec<usize>,
    variables: usize,
    frame: Frame,
    /// The position given to the steps emitted next.
    here: Position,
    /// The functions and constants being expanded, outermost first.
    inlining: Vec<String>,
    depth: usize,
    expressions: usize,
}

/// What is in scope in the function being inlined.
struct Frame {
    source: Arc<Source>,
    names: Vec<(String, Place)>,
    /// The function's own exit, then the enclosing loops.
    exits: Vec<Exit>,
}

impl Frame {
    fn new(source: &Arc<Source>) -> Self {
        Self { source: source.clone(), names: Vec::new(), exits: Vec::new() }
    }
}

/// Where `return`, or one loop's `break` and `continue`, lead.
struct Exit {
    name: Option<String>,
    repeat: Option<Label>,
    end: Join,
}

#[derive(Clone, Copy)]
struct Label(usize);

/// A point where paths meet, each bringing a value.
#[derive(Clone)]
struct Join {
    label: Label,
    /// The type that the paths must bring, once known.
    ty: Option<Type>,
    /// The variables that hold the value, once a path has arrived.
    words: Option<Vec<Operand>>,
}

impl Lowering<'_> {
    fn position(&self, span: Span) -> Position {
        Position::at(&self.frame.source, span)
    }

    fn refuse<T>(&self, at: &impl Spanned, reason: impl Into<String>) -> Result<T> {
        Err(self.position(at.span()).error(reason))
    }

    /// Lowers one node of the syntax tree, within the limits.
    fn descend<T>(
        &mut self,
        node: &impl Spanned,
        lower: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        // Finding a span takes time in proportion to its length, so long ones count for more.
        let span = node.span();
        self.expressions += 1 + span.byte_range().len() / 200;
        if self.depth == MAX_DEPTH {
            let limit = format!("the limit is {MAX_DEPTH} levels of calls and expressions");
            return self.refuse(node, format!("the program nests too deeply: {limit}"));
        }
        if self.steps.len() > MAX_STEPS || self.expressions > MAX_EXPRESSIONS {
            let limit = format!("the limit is {MAX_STEPS} steps and {MAX_EXPRESSIONS} expressions");
            let reason = format!("the program is too large with its calls expanded: {limit}");
            return self.refuse(node, reason);
        }
        // A user has no copy of the prelude, so its steps are placed at their call.
        let in_prelude = Arc::ptr_eq(&self.frame.source, &self.items.prelude);
        let position = if in_prelude { self.here.clone() } else { self.position(span) };
        let outer = std::mem::replace(&mut self.here, position);
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        self.here = outer;
        result
    }

    /// Forgets afterwards the names that `lower` binds.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.frame.names.len();
        let result = lower(self);
        self.frame.names.truncate(outer);
        result
    }

    fn emit(&mut self, step: Step) {
        self.steps.push(step);
        self.positions.push(self.here.clone());
    }

    fn variable(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    fn fresh_words(&mut self, count: usize) -> Vec<Operand> {
        (0..count).map(|_| Operand::Variable(self.variable())).collect()
    }

    fn assign(&mut self, to: &[Operand], from: &[Operand]) {
        for (to, &value) in to.iter().zip(from) {
            let &Operand::Variable(to) = to else { unreachable!("only variables are mutable") };
            self.emit(Step::Assign { to, value });
        }
    }

    fn copy(&mut self, from: &[Operand]) -> Vec<Operand> {
        let to = self.fresh_words(from.len());
        self.assign(&to, from);
        to
    }

    fn label(&mut self) -> Label {
        self.labels.push(usize::MAX);
        Label(self.labels.len() - 1)
    }

    fn mark(&mut self, label: Label) {
        self.labels[label.0] = self.steps.len();
    }

    fn jump(&mut self, label: Label) {
        self.emit(Step::Jump { target: label.0 });
    }

    fn join(&mut self, ty: Option<Type>) -> Join {
        Join { label: self.label(), ty, words: None }
    }

    fn arrive(&mut self, join: &mut Join, value: Value, at: &impl Spanned) -> Result<()> {
        if !value.is_never() {
            let ty = join.ty.get_or_insert_with(|| value.ty.clone());
            let from = self.expect(value, ty, at)?;
            let to = join.words.get_or_insert_with(|| self.fresh_words(from.len()));
            self.assign(to, &from);
            self.jump(join.label);
        }
        Ok(())
    }

    fn meet(&mut self, join: Join) -> Value {
        self.mark(join.label);
        join.ty.zip(join.words).map_or(Value::NEVER, |(ty, words)| Value { ty, words })
    }

    /// The words of a value that must be of this type.
    fn expect(&self, value: Value, ty: &Type, at: &impl Spanned) -> Result<Vec<Operand>> {
        if value.ty == *ty {
            Ok(value.words)
        } else if value.is_never() {
            self.check_size(ty, at)?;
            Ok(vec![Operand::Constant(0); ty.words()])
        } else if *ty == Type::Never {
            self.refuse(at, "this function is declared `-> !`, but can return here")
        } else {
            self.refuse(at, format!("expected `{ty}`, found `{}`", value.ty))
        }
    }

    fn check_size(&self, ty: &Type, at: &impl Spanned) -> Result<()> {
        const MAX_PARTS: usize = 24;
        if ty.parts() > MAX_PARTS {
            return self.refuse(at, format!("a value has at most {MAX_PARTS} parts"));
        }
        Ok(())
    }

    fn typed(&mut self, expr: &syn::Expr, ty: &Type) -> Result<Vec<Operand>> {
        let value = self.expression(expr)?;
        self.expect(value, ty, expr)
    }

    fn scalar(&mut self, expr: &syn::Expr, ty: Type) -> Result<Operand> {
        Ok(self.typed(expr, &ty)?[0])
    }

    fn resolve(&self, written: &syn::Type) -> Result<Type> {
        let ty = self.items.resolve(&self.frame.source, written)?;
        self.check_size(&ty, written)?;
        Ok(ty)
    }
}
