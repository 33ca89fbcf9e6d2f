//! Calls: to the node's own operations, to macros, and to functions, which are inlined.

use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Expr, FnArg, Pat};

use super::place::{Place, path_text};
use super::{Exit, Frame, Lowering};
use crate::error::{Result, unknown};
use crate::items::Defined;
use crate::types::{Type, Value};
use crate::{Inlet, Note, Operand, Step, parse};

/// What the node itself can do, with the parameters of each.
const OPERATIONS: [(&str, &[&str]); 7] = [
    ("send", &["port", "message"]),
    ("receive", &["port"]),
    ("receive_either", &[]),
    ("announce", &["leader"]),
    ("next_stage", &[]),
    ("enter_stage", &["stage"]),
    ("defeated", &[]),
];

impl Lowering<'_> {
    pub(super) fn main(&mut self) -> Result<()> {
        let Some(main) = self.items.functions.get("main") else {
            return Err(self.here.clone().error("a protocol needs `fn main(id: Word) -> !`"));
        };
        self.frame = Frame::new(&main.source);
        let signature = &main.item.sig;
        if signature.inputs.len() > 2 {
            return self.refuse(&signature.inputs, "`main` takes `id: Word, initiator: bool`");
        }
        let inputs = [(Type::Word, Operand::Id), (Type::Bool, Operand::Initiator)];
        let inputs = inputs.map(|(ty, word)| Place::fixed(Value::scalar(ty, word)));
        if !self.inline(main, inputs.into(), &signature.ident)?.is_never() {
            let reason = "`main` can reach its end, but a node must keep receiving until it hears \
                          of the leader; end with `relay()` or `announce(...)`";
            return Err(self.position(main.item.block.brace_token.span.close()).error(reason));
        }
        Ok(())
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Result<Value> {
        let Expr::Path(syn::ExprPath { path, .. }) = &*call.func else {
            return self.refuse(&call.func, "only a function's name can be called");
        };
        if let Some(kind) = self.kind_named(path) {
            let fields = call.args.iter().enumerate().map(|(index, field)| {
                (syn::Index { index: index as u32, span: field.span() }.into(), field)
            });
            return self.message(kind, fields.collect(), None, path);
        }
        self.call_named(&path_text(path), &call.args.iter().collect::<Vec<_>>(), path)
    }

    /// `a.f(b)` is `f(a, b)`, except for a port's `other()`.
    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Result<Value> {
        if call.method == "other" && call.args.is_empty() {
            let port = self.scalar(&call.receiver, Type::Port)?;
            return Ok(Value::scalar(Type::Port, self.opposite(port)));
        }
        let arguments: Vec<_> = std::iter::once(&*call.receiver).chain(&call.args).collect();
        self.call_named(&call.method.to_string(), &arguments, &call.method)
    }

    fn call_named(&mut self, name: &str, arguments: &[&Expr], at: &impl Spanned) -> Result<Value> {
        let items = self.items;
        if let Some(function) = items.functions.get(name) {
            let parameters = &function.item.sig.inputs;
            if parameters.len() != arguments.len() {
                let (wanted, given) = (parameters.len(), arguments.len());
                return self
                    .refuse(at, format!("`{name}` takes {wanted} argument(s), not {given}"));
            }
            let mut places = Vec::new();
            for (parameter, argument) in parameters.iter().zip(arguments) {
                places.push(self.argument(function, parameter, argument)?);
            }
            return self.inline(function, places, at);
        }
        match OPERATIONS.iter().find(|(known, _)| *known == name) {
            Some((_, parameters)) if parameters.len() == arguments.len() => {
                self.operation(name, arguments)
            }
            Some((_, parameters)) => {
                self.refuse(at, format!("expected `{name}({})`", parameters.join(", ")))
            }
            None => {
                let defined = items.functions.keys().map(String::as_str);
                let known = defined.chain(OPERATIONS.map(|(name, _)| name)).chain(["other"]);
                self.refuse(at, unknown("function", name, known))
            }
        }
    }

    fn operation(&mut self, name: &str, arguments: &[&Expr]) -> Result<Value> {
        let message = &self.items.message;
        let (step, value) = match name {
            "send" => {
                let port = self.scalar(arguments[0], Type::Port)?;
                (Step::Send { port, words: self.typed(arguments[1], message)? }, Value::UNIT)
            }
            "receive" | "receive_either" => {
                let words: Vec<_> = (0..message.words()).map(|_| self.variable()).collect();
                let operands = words.iter().copied().map(Operand::Variable).collect();
                let mut value = Value { ty: message.clone(), words: operands };
                let from = match arguments.first() {
                    Some(port) => Inlet::Port(self.scalar(port, Type::Port)?),
                    None => {
                        let port = self.variable();
                        value.ty = Type::Tuple(vec![Type::Port, value.ty]);
                        value.words.insert(0, Operand::Variable(port));
                        Inlet::Either(port)
                    }
                };
                (Step::Receive { from, words }, value)
            }
            "announce" => {
                (Step::Announce { leader: self.scalar(arguments[0], Type::Word)? }, Value::NEVER)
            }
            "enter_stage" => {
                (Step::Note(Note::EnterStage(self.scalar(arguments[0], Type::Word)?)), Value::UNIT)
            }
            "next_stage" => (Step::Note(Note::NextStage), Value::UNIT),
            "defeated" => (Step::Note(Note::Defeated), Value::UNIT),
            _ => unreachable!("`{name}` is not in the list of operations"),
        };
        self.emit(step);
        Ok(value)
    }

    /// Evaluates an argument in the caller's frame, so that errors point at the call.
    fn argument(
        &mut self,
        function: &Defined<syn::ItemFn>,
        parameter: &FnArg,
        argument: &Expr,
    ) -> Result<Place> {
        let FnArg::Typed(parameter) = parameter else {
            return self.refuse(argument, "a function cannot take `self`");
        };
        let syn::Type::Reference(reference) = &*parameter.ty else {
            let ty = self.items.resolve(&function.source, &parameter.ty)?;
            return Ok(Place::fixed(Value { words: self.typed(argument, &ty)?, ty }));
        };
        let target = match argument {
            Expr::Reference(reference) => &reference.expr,
            passed_on => passed_on,
        };
        let ty = self.items.resolve(&function.source, &reference.elem)?;
        self.check_size(&ty, argument)?;
        if reference.mutability.is_none() {
            return Ok(Place::fixed(Value { words: self.typed(target, &ty)?, ty }));
        }
        let place = self.writable(target)?;
        if place.ty != ty {
            return self.refuse(argument, format!("expected `{ty}`, found `{}`", place.ty));
        }
        Ok(place)
    }

    fn inline(
        &mut self,
        function: &Defined<syn::ItemFn>,
        arguments: Vec<Place>,
        at: &impl Spanned,
    ) -> Result<Value> {
        let syn::ItemFn { sig: signature, block, .. } = &function.item;
        self.expand(function, &signature.ident, at, |this| {
            for (parameter, place) in signature.inputs.iter().zip(arguments) {
                this.bind_parameter(parameter, place)?;
            }
            let returns = match &signature.output {
                _ if signature.ident == "main" => None,
                syn::ReturnType::Default => Some(Type::UNIT),
                syn::ReturnType::Type(_, written) => Some(this.resolve(written)?),
            };
            let end = this.join(returns);
            this.frame.exits.push(Exit { name: None, repeat: None, end });
            let value = this.block(block)?;
            let mut end = this.frame.exits.remove(0).end;
            match block.stmts.last() {
                Some(last) => this.arrive(&mut end, value, last)?,
                None => this.arrive(&mut end, value, block)?,
            }
            Ok(this.meet(end))
        })
    }

    fn bind_parameter(&mut self, parameter: &FnArg, place: Place) -> Result<()> {
        let FnArg::Typed(typed) = parameter else {
            return self.refuse(parameter, "a function cannot take `self`");
        };
        match (&*typed.pat, &*typed.ty) {
            (Pat::Ident(name), syn::Type::Reference(_)) => {
                self.frame.names.push((name.ident.to_string(), place));
                Ok(())
            }
            _ => {
                let value = self.read(place);
                self.bind_certain(&Pat::Type(typed.clone()), &value)
            }
        }
    }

    pub(super) fn constant(
        &mut self,
        constant: &Defined<syn::ItemConst>,
        at: &impl Spanned,
    ) -> Result<Value> {
        let syn::ItemConst { ident, ty, expr, .. } = &constant.item;
        self.expand(constant, ident, at, |this| {
            let (ty, steps_before) = (this.resolve(ty)?, this.steps.len());
            let words = this.typed(expr, &ty)?;
            if this.steps.len() != steps_before {
                return this.refuse(expr, "a constant is written out, not computed");
            }
            Ok(Value { ty, words })
        })
    }

    /// Lowers an item's body in a frame of its own.
    fn expand<T>(
        &mut self,
        item: &Defined<T>,
        name: &syn::Ident,
        at: &impl Spanned,
        lower: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        if self.inlining.iter().any(|outer| name == outer) {
            let reason = format!("`{name}` refers to itself, but a node has no stack; use a loop");
            return self.refuse(at, reason);
        }
        self.inlining.push(name.to_string());
        let caller = std::mem::replace(&mut self.frame, Frame::new(&item.source));
        let value = lower(self);
        self.frame = caller;
        self.inlining.pop();
        value
    }

    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Result<Value> {
        match path_text(&call.path).as_str() {
            "matches" => self.truth(|this, no| this.jump_when_matches(call, false, no)),
            "panic" | "unreachable" | "todo" => {
                self.emit(Step::Fail);
                Ok(Value::NEVER)
            }
            "assert" => {
                let list = Punctuated::<Expr, syn::Token![,]>::parse_separated_nonempty;
                let (arguments, holds) = (self.macro_arguments(call, list)?, self.label());
                self.jump_when(&arguments[0], true, holds)?;
                self.emit(Step::Fail);
                self.mark(holds);
                Ok(Value::UNIT)
            }
            _ => self.refuse(
                call,
                "the macros are `matches!`, `assert!`, `panic!`, `unreachable!` and `todo!`",
            ),
        }
    }

    pub(super) fn macro_arguments<P: syn::parse::Parser>(
        &self,
        call: &syn::Macro,
        parser: P,
    ) -> Result<P::Output> {
        call.parse_body_with(parser)
            .map_err(|error| parse::syntax_error(&self.frame.source, &error))
    }
}
