//! Checks types and turns the syntax tree into steps, inlining every call.
//!
//! This module holds the state and the helpers that emit steps. Its children each handle one
//! part of the syntax.

mod argument;
mod call;
mod condition;
mod control;
mod coverage;
mod data;
mod expression;
mod loops;
mod macros;
mod operation;
mod pattern;
mod place;
mod print;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use proc_macro2::Span;
use syn::spanned::Spanned;

use crate::declarations::sized;
use crate::error::{Errors, Result};
use crate::items::Items;
use crate::types::{Site, Type, Value};
use crate::{Operand, Position, Print, Program, Source, Step, Variable};
use place::Place;

const MAX_STEPS: usize = 2000;
const MAX_EXPRESSIONS: usize = 20_000;
const MAX_DEPTH: usize = 200;
const MAX_PASSES: usize = 8;

/// What a `None` holds may show only later, so a pass that learns of one is done again.
pub(crate) fn program(items: &Items, errors: &mut Errors) -> Result<Program> {
    let (payloads, mut passes) = (RefCell::default(), 1..MAX_PASSES);
    loop {
        let mut lowering = Lowering::new(items, errors.clone(), &payloads);
        let known = payloads.borrow().len();
        let lowered = lowering.main();
        if payloads.borrow().len() == known || passes.next().is_none() {
            *errors = std::mem::take(&mut lowering.errors);
            lowered?;
            return if errors.is_empty() {
                lowering.finish()
            } else {
                Err(errors.already_reported())
            };
        }
    }
}

struct Lowering<'a> {
    items: &'a Items,
    errors: Errors,
    /// What each `None` has been found to hold.
    payloads: &'a RefCell<BTreeMap<Site, Type>>,
    /// Until the end, a target in these steps is an index into `labels`.
    steps: Vec<Step>,
    positions: Vec<Position>,
    prints: Vec<Print>,
    labels: Vec<usize>,
    variables: usize,
    frame: Frame,
    /// The position given to the steps emitted next.
    here: Position,
    /// The functions and constants being expanded, outermost first.
    inlining: Vec<String>,
    /// Those that have been expanded at all.
    expanded: BTreeSet<String>,
    depth: usize,
    expressions: usize,
    /// A limit has been passed, so that nothing more is checked.
    is_exhausted: bool,
}

/// What is in scope in the function being inlined.
struct Frame {
    source: Arc<Source>,
    /// What `Self` stands for.
    owner: Option<String>,
    names: Vec<(String, Place)>,
    /// The function's own exit, then the enclosing loops.
    exits: Vec<Exit>,
}

impl Frame {
    fn new(source: &Arc<Source>, owner: Option<String>) -> Self {
        Self { source: source.clone(), owner, names: Vec::new(), exits: Vec::new() }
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
    /// A path that was refused might have arrived.
    is_doubtful: bool,
}

impl<'a> Lowering<'a> {
    fn new(items: &'a Items, errors: Errors, payloads: &'a RefCell<BTreeMap<Site, Type>>) -> Self {
        Self {
            items,
            errors,
            payloads,
            steps: Vec::new(),
            positions: Vec::new(),
            prints: Vec::new(),
            labels: Vec::new(),
            variables: 0,
            frame: Frame::new(&items.source, None),
            here: Position::start(&items.source),
            inlining: Vec::new(),
            expanded: BTreeSet::new(),
            depth: 0,
            expressions: 0,
            is_exhausted: false,
        }
    }

    fn finish(mut self) -> Result<Program> {
        // Labels in unreachable code may point past the last step.
        self.emit(Step::Fail);
        let Self { items, mut steps, positions, prints, labels, variables, .. } = self;
        steps.iter_mut().for_each(|step| step.retarget(|label| labels[label]));
        let (message, &Items { oriented, unordered, anonymous, .. }) =
            (items.layout.clone(), items);
        let mut program = Program {
            steps,
            positions,
            variables,
            message,
            prints,
            oriented,
            unordered,
            anonymous,
        };
        program.remove_unreachable();
        match program.endless_step() {
            Some(step) => Err(program.positions[step]
                .clone()
                .error("this loop spins for ever: nothing in it receives or leaves it")),
            None => Ok(program),
        }
    }

    fn is_in_prelude(&self) -> bool {
        Arc::ptr_eq(&self.frame.source, &self.items.prelude)
    }

    /// A user has no copy of the prelude, so what happens there is placed at its call.
    fn position(&self, span: Span) -> Position {
        if self.is_in_prelude() {
            self.here.clone()
        } else {
            Position::at(&self.frame.source, span)
        }
    }

    /// Notes an error and goes on with `fallback`, unless a limit has been passed.
    fn recover<T>(&self, result: Result<T>, fallback: T) -> Result<T> {
        if self.is_exhausted { result } else { Ok(self.errors.or(result, fallback)) }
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
        let is_large = self.steps.len() > MAX_STEPS || self.expressions > MAX_EXPRESSIONS;
        self.is_exhausted |= self.depth == MAX_DEPTH || is_large;
        if self.depth == MAX_DEPTH {
            let limit = format!("the limit is {MAX_DEPTH} levels of calls and expressions");
            return self.refuse(node, format!("the program nests too deeply: {limit}"));
        }
        if is_large {
            let limit = format!("the limit is {MAX_STEPS} steps and {MAX_EXPRESSIONS} expressions");
            let reason = format!("the program is too large with its calls expanded: {limit}");
            return self.refuse(node, reason);
        }
        let position = self.position(span);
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
        Join { label: self.label(), ty, words: None, is_doubtful: false }
    }

    fn arrive(&mut self, join: &mut Join, value: Value, at: &impl Spanned) -> Result<()> {
        join.is_doubtful |= value.ty == Type::Refused;
        if !value.may_diverge() {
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
        let unreached = if join.is_doubtful { Value::REFUSED } else { Value::NEVER };
        join.ty.zip(join.words).map_or(unreached, |(ty, words)| Value { ty, words })
    }

    /// The words of a value that must be of this type.
    fn expect(&self, value: Value, ty: &Type, at: &impl Spanned) -> Result<Vec<Operand>> {
        if value.ty == *ty {
            return Ok(value.words);
        }
        if !value.is_never() {
            self.recover(self.fit(&value.ty, ty, at), ())?;
        }
        Ok(vec![Operand::Constant(0); ty.words()])
    }

    fn fit(&self, found: &Type, wanted: &Type, at: &impl Spanned) -> Result<()> {
        if found == wanted || found.is_refused() || wanted.is_refused() {
            return Ok(());
        }
        self.learn(found, wanted);
        match wanted {
            Type::Never => self.refuse(at, "this function is declared `-> !`, but can return here"),
            _ => self.refuse(at, format!("expected `{wanted}`, found `{found}`")),
        }
    }

    fn check_size(&self, ty: &Type, at: &impl Spanned) -> Result<()> {
        sized(&self.frame.source, ty.clone(), at).map(drop).or_else(|it| self.refuse(at, it.reason))
    }

    fn typed(&mut self, expr: &syn::Expr, ty: &Type) -> Result<Vec<Operand>> {
        let value = self.expression(expr)?;
        self.expect(value, ty, expr)
    }

    fn scalar(&mut self, expr: &syn::Expr, ty: Type) -> Result<Operand> {
        Ok(self.typed(expr, &ty)?[0])
    }

    fn resolve(&self, written: &syn::Type) -> Type {
        let ty = self.items.types.resolve(&self.frame.source, written, self.frame.owner.as_deref());
        self.errors.or(ty, Type::Refused)
    }
}
