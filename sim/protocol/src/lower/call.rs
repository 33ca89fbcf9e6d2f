//! Calls. A function is inlined at each.

use std::sync::Arc;

use syn::spanned::Spanned;
use syn::{Expr, FnArg, Pat};

use super::argument::Argument;
use super::operation::OPERATIONS;
use super::place::Place;
use super::{Exit, Frame, Lowering};
use crate::Operand;
use crate::error::{Result, unknown};
use crate::items::Function;
use crate::syntax::Defined;
use crate::types::{Type, Value};

/// The calls that give a signed number below zero in Rust.
const SUBTRACTIONS: [&str; 3] = ["wrapping_sub", "saturating_sub", "checked_sub"];

impl Lowering<'_> {
    pub(super) fn main(&mut self) -> Result<()> {
        let Some(main) = self.items.functions.get("main") else {
            return Err(self.here.clone().error("a protocol needs `fn main(id: Word) -> !`"));
        };
        self.frame = Frame::new(&main.source, None);
        let Function { signature, body, .. } = &main.item;
        if signature.inputs.len() > 2 {
            let reason = "`main` takes `id: Word, initiator: bool`";
            self.recover(self.refuse(&signature.inputs, reason), ())?;
        }
        let inputs =
            [Value::scalar(Type::Word, Operand::Id), Value::scalar(Type::Bool, Operand::Initiator)];
        if !self
            .inline("main", main, inputs.map(Place::fixed).into(), &signature.ident)?
            .may_diverge()
        {
            let reason = "`main` can reach its end, but a node must keep receiving until it hears \
                          of the leader; end with `relay()` or `announce(...)`";
            self.errors.add(self.position(body.brace_token.span.close()).error(reason));
        }
        // A mistake can hide the call of a function, and so the mistakes inside that.
        for (name, function) in &self.items.functions {
            let is_own = Arc::ptr_eq(&function.source, &self.items.source);
            if is_own && !self.errors.is_empty() && !self.expanded.contains(name) {
                self.inline(name, function, Vec::new(), &function.item.signature.ident)?;
            }
        }
        Ok(())
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Result<Value> {
        let Expr::Path(syn::ExprPath { path, .. }) = &*call.func else {
            return self.refuse(&call.func, "only a function's name can be called");
        };
        if let Some(constructor) = self.constructor(path, &Type::Refused) {
            let fields = call.args.iter().enumerate().map(|(index, field)| {
                (syn::Index { index: index as u32, span: field.span() }.into(), field)
            });
            return self.construct(constructor, fields.collect(), None, path);
        }
        let name = self.name_of(path);
        let name = name.strip_prefix("Word::").unwrap_or(&name);
        let arguments = call.args.iter().map(Argument::from).collect();
        if let Some(value) = self.call_named(name, arguments, path)? {
            return Ok(value);
        }
        call.args.iter().try_for_each(|argument| self.expression(argument).map(drop))?;
        self.no_such("function", path, self.function_names().map(String::from))
    }

    /// `a.f(b)` is a method of the type of `a`, or else `f(a, b)`.
    pub(super) fn method_call(&mut self, call: &syn::ExprMethodCall) -> Result<Value> {
        let (receiver, mut name) = (self.place(&call.receiver)?, call.method.to_string());
        let mut others: Vec<_> = call.args.iter().collect();
        match &receiver.ty {
            Type::Refused => return Ok(Value::REFUSED),
            Type::Data(data) if data.payload().is_some() && name == "expect" => {
                (name, others) = ("Option::unwrap".into(), Vec::new());
            }
            Type::Data(data) => {
                let method = format!("{}::{name}", data.name);
                name = if self.items.functions.contains_key(&method) { method } else { name };
            }
            _ => {}
        }
        let first = Argument { written: &call.receiver, found: Some(receiver) };
        let arguments = [first].into_iter().chain(others.into_iter().map(Argument::from));
        match self.call_named(&name, arguments.collect(), &call.method)? {
            Some(value) => Ok(value),
            None if call.args.iter().any(|argument| matches!(argument, Expr::Closure(_))) => self
                .refuse(&call.method, "there are no closures; write this with `match` or a loop"),
            None => {
                let known = self.function_names().filter_map(|name| name.rsplit("::").next());
                self.refuse(&call.method, unknown("method", &name, known))
            }
        }
    }

    fn function_names(&self) -> impl Iterator<Item = &str> {
        self.items.functions.keys().map(String::as_str).chain(OPERATIONS.map(|(name, _)| name))
    }

    /// It is `None` if there is nothing of that name.
    fn call_named(
        &mut self,
        name: &str,
        arguments: Vec<Argument>,
        at: &impl Spanned,
    ) -> Result<Option<Value>> {
        if SUBTRACTIONS.contains(&name) {
            self.admit_subtraction(at)?;
        }
        let items = self.items;
        if let Some(function) = items.functions.get(name) {
            let parameters = &function.item.signature.inputs;
            if parameters.len() != arguments.len() {
                let (wanted, given) = (parameters.len(), arguments.len());
                return self
                    .refuse(at, format!("`{name}` takes {wanted} argument(s), not {given}"));
            }
            let mut places = Vec::new();
            for (parameter, argument) in parameters.iter().zip(arguments) {
                places.push(self.argument(function, parameter, argument)?);
            }
            return self.inline(name, function, places, at).map(Some);
        }
        match OPERATIONS.iter().find(|(known, _)| *known == name) {
            Some((_, parameters)) if parameters.len() == arguments.len() => {
                self.operation(name, &arguments).map(Some)
            }
            Some((_, parameters)) => {
                self.refuse(at, format!("expected `{name}({})`", parameters.join(", ")))
            }
            None => Ok(None),
        }
    }

    pub(super) fn value_of(&mut self, argument: &Argument) -> Result<Value> {
        match &argument.found {
            Some(place) => Ok(self.read(place.clone())),
            None => self.expression(argument.written),
        }
    }

    /// The type that a parameter takes, unless it takes any, and whether it is `&mut`.
    fn parameter(&self, function: &Defined<Function>, parameter: &FnArg) -> (Option<Type>, bool) {
        let written = match parameter {
            FnArg::Receiver(receiver) => &*receiver.ty,
            FnArg::Typed(typed) => &*typed.ty,
        };
        let (written, is_mutable) = match written {
            syn::Type::Reference(reference) => (&*reference.elem, reference.mutability.is_some()),
            plain => (plain, false),
        };
        let owner = function.item.owner.as_deref();
        let takes_any = matches!(written, syn::Type::Infer(_))
            || matches!(parameter, FnArg::Receiver(_)) && owner == Some("Option");
        let resolve = || self.items.types.resolve(&function.source, written, owner);
        ((!takes_any).then(|| self.errors.or(resolve(), Type::Refused)), is_mutable)
    }

    /// Evaluates an argument in the caller's frame, so that errors point at the call.
    fn argument(
        &mut self,
        function: &Defined<Function>,
        parameter: &FnArg,
        argument: Argument,
    ) -> Result<Place> {
        let (ty, is_mutable) = self.parameter(function, parameter);
        if !is_mutable {
            let value = self.value_of(&argument)?;
            let ty = ty.unwrap_or_else(|| value.ty.clone());
            return Ok(Place::fixed(Value {
                words: self.expect(value, &ty, argument.written)?,
                ty,
            }));
        }
        let place = match (argument.found, argument.written) {
            (Some(place), _) => place,
            (None, Expr::Reference(reference)) => self.place(&reference.expr)?,
            (None, passed_on) => self.place(passed_on)?,
        };
        ty.map_or(Ok(()), |ty| self.fit(&place.ty, &ty, argument.written))?;
        self.changeable(place, argument.written)
    }

    /// Parameters past the last of the `arguments` are only checked, and get no value.
    fn inline(
        &mut self,
        name: &str,
        function: &Defined<Function>,
        arguments: Vec<Place>,
        at: &impl Spanned,
    ) -> Result<Value> {
        let Function { owner, signature, body } = &function.item;
        self.expand(name, Frame::new(&function.source, owner.clone()), at, |this| {
            let mut arguments = arguments.into_iter();
            for parameter in &signature.inputs {
                let (ty, _) = this.parameter(function, parameter);
                let place = arguments.next().unwrap_or_else(|| {
                    let ty = ty.clone().unwrap_or(Type::Refused);
                    this.mutable_place(Value { words: vec![Operand::Constant(0); ty.words()], ty })
                });
                this.recover(ty.map_or(Ok(()), |ty| this.fit(&place.ty, &ty, parameter)), ())?;
                this.bind_parameter(parameter, place)?;
            }
            let returns = match &signature.output {
                _ if name == "main" => None,
                syn::ReturnType::Default => Some(Type::UNIT),
                syn::ReturnType::Type(_, written) if matches!(**written, syn::Type::Infer(_)) => {
                    None
                }
                syn::ReturnType::Type(_, written) => Some(this.resolve(written)),
            };
            let end = this.join(returns);
            this.frame.exits.push(Exit { name: None, repeat: None, end });
            let value = this.block(body)?;
            let mut end = this.frame.exits.remove(0).end;
            match body.stmts.last() {
                Some(last) => this.arrive(&mut end, value, last)?,
                None => this.arrive(&mut end, value, body)?,
            }
            let never_returns = end.ty == Some(Type::Never);
            let value = this.meet(end);
            Ok(if never_returns { Value::NEVER } else { value })
        })
    }

    fn bind_parameter(&mut self, parameter: &FnArg, mut place: Place) -> Result<()> {
        let name = match parameter {
            FnArg::Receiver(receiver) => {
                if receiver.reference.is_none() && receiver.mutability.is_some() {
                    let value = self.read(place);
                    place = self.mutable_place(value);
                }
                "self".to_owned()
            }
            FnArg::Typed(typed) => match (&*typed.pat, &*typed.ty) {
                (Pat::Ident(name), syn::Type::Reference(_)) => name.ident.to_string(),
                _ => {
                    let value = self.read(place);
                    return self.bind_certain(&typed.pat, &value);
                }
            },
        };
        self.frame.names.push((name, place));
        Ok(())
    }

    pub(super) fn constant(
        &mut self,
        constant: &Defined<syn::ItemConst>,
        at: &impl Spanned,
    ) -> Result<Value> {
        let syn::ItemConst { ident, ty, expr, .. } = &constant.item;
        self.expand(&ident.to_string(), Frame::new(&constant.source, None), at, |this| {
            let ty = this.resolve(ty);
            Ok(Value { words: this.typed(expr, &ty)?, ty })
        })
    }

    /// Lowers an item's body in a frame of its own.
    fn expand(
        &mut self,
        name: &str,
        frame: Frame,
        at: &impl Spanned,
        lower: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        if self.inlining.iter().any(|outer| name == outer) {
            let reason = format!("`{name}` refers to itself, but a node has no stack; use a loop");
            return self.refuse(at, reason);
        }
        self.inlining.push(name.into());
        self.expanded.insert(name.into());
        let caller = std::mem::replace(&mut self.frame, frame);
        let value = lower(self);
        self.frame = caller;
        self.inlining.pop();
        value
    }
}
