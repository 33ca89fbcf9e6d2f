//! From a rust-hdl description to a netlist.
//!
//! Descriptions are part of this crate, so a mistake in one is a bug, and panics with its cause.

mod expression;
mod scope;
mod statement;

use std::collections::BTreeMap;

use rust_hdl_core::prelude::{AtomKind, Block};

use crate::identifier::{is_keyword, upper_snake};
use crate::netlist::{Design, Direction, Expr, Module, Ram};
use scope::{Body, Scope, Signal};
use statement::Assignments;

impl Design {
    /// Adds a description and the blocks inside it, and returns its module's name.
    ///
    /// The top of the description is called `name`, and the modules inside start with `prefix`.
    pub(crate) fn describe(&mut self, block: &dyn Block, prefix: &str, name: &str) -> String {
        let module = self.lower(block, prefix);
        self.add(Module { name: name.into(), ..module })
    }

    /// Adds the blocks inside a description, and returns its own module for further work.
    pub(crate) fn lower(&mut self, block: &dyn Block, prefix: &str) -> Module {
        lower_scope(&Scope::of(block), prefix, self)
    }
}

/// One module under construction.
#[derive(Default)]
struct Lowering {
    module: Module,
    /// What each rust-hdl path reads as.
    symbols: BTreeMap<String, Expr>,
    /// The width of each path that can be assigned.
    targets: BTreeMap<String, usize>,
    /// Each target in the order of its first assignment, with its comment.
    assigned: Vec<(String, String)>,
    pending_comment: String,
    loop_indices: BTreeMap<String, u128>,
}

fn verilog_name(path: &str) -> String {
    let name = path.replace('$', "_");
    if is_keyword(&name) { name + "_" } else { name }
}

fn lower_scope(scope: &Scope, prefix: &str, design: &mut Design) -> Module {
    let Body::Logic(body) = &scope.body else { panic!("`{}` is only a primitive", scope.name) };
    let mut lowering = Lowering::default();
    lowering.module.name = verilog_name(&scope.name);
    let mut assignments = Assignments::default();
    scope.signals.iter().for_each(|signal| lowering.declare_own(signal));
    let clock = scope.signals.iter().find(|signal| signal.is_clock);
    let clock = clock.map(|signal| lowering.symbols[&signal.name].clone());
    for child in &scope.children {
        lowering.declare_child(child, clock.as_ref(), &mut assignments);
    }
    lowering.block(body, &mut assignments);

    for (path, doc) in lowering.assigned.clone() {
        // A child's input needs a wire of its own only if something else reads it.
        let own = scope.signals.iter().any(|signal| signal.name == path);
        if own || assignments.was_read(&path) {
            let net = lowering.symbols[&path].clone();
            let name = net.name().expect("targets read as nets");
            lowering.module.wire(name, assignments.replace(&path, net.clone()));
            lowering.module.wires.last_mut().expect("it was just added").doc = doc;
        }
    }
    for signal in scope.signals.iter().filter(|signal| signal.kind == AtomKind::OutputParameter) {
        assignments.value(&signal.name);
    }
    for child in &scope.children {
        lowering.connect(child, &assignments, prefix, design);
    }
    lowering.module.name = format!("{prefix}_{}", lowering.module.name);
    lowering.module
}

impl Lowering {
    fn declare_own(&mut self, signal: &Signal) {
        self.declare_variants(signal);
        let name = verilog_name(&signal.name);
        let mut symbol = Expr::net(&name, signal.width);
        match signal.kind {
            AtomKind::Constant => {
                symbol = Expr::named_constant(name.to_uppercase(), signal.value, signal.width);
            }
            AtomKind::InputParameter => drop(self.module.input(&name, signal.width, "")),
            AtomKind::OutputParameter => self.module.expose(&symbol, ""),
            AtomKind::LocalSignal => {}
            other => panic!("`{name}` is {other:?}, which is not supported"),
        }
        self.targets.insert(signal.name.clone(), signal.width);
        self.symbols.insert(signal.name.clone(), symbol);
    }

    fn declare_variants(&mut self, signal: &Signal) {
        for (code, variant) in (0..).zip(&signal.variants) {
            let constant = Expr::named_constant(upper_snake(variant), code, signal.width);
            self.symbols.insert(variant.replace("::", "$"), constant);
        }
    }

    fn declare_child(&mut self, child: &Scope, clock: Option<&Expr>, defaults: &mut Assignments) {
        let is_register = matches!(child.body, Body::Register { .. });
        for signal in &child.signals {
            let is_input = signal.kind == AtomKind::InputParameter;
            if !is_input && signal.kind != AtomKind::OutputParameter {
                continue;
            }
            self.declare_variants(signal);
            let path = format!("{}${}", child.name, signal.name);
            let name = if is_register && !is_input { &child.name } else { &path };
            let net = Expr::net(self.unused_name(&verilog_name(name)), signal.width);
            if is_input {
                self.targets.insert(path.clone(), signal.width);
            } else if is_register {
                defaults.set(&format!("{}$d", child.name), net.clone());
            }
            if let (true, Some(clock)) = (signal.is_clock, clock) {
                defaults.set(&path, clock.clone());
            }
            self.symbols.insert(path, net);
        }
    }

    fn unused_name(&self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}_{number}"));
        let taken = |name: &String| self.symbols.values().any(|net| net.name() == Some(name));
        std::iter::once(wanted.into()).chain(numbered).find(|name| !taken(name)).expect("endless")
    }

    fn connect(&mut self, child: &Scope, values: &Assignments, prefix: &str, design: &mut Design) {
        let path = |port: &str| format!("{}${port}", child.name);
        let input = |port: &str| values.value(&path(port));
        match child.body {
            Body::Register { synchronizer } => {
                let name = self.symbols[&path("q")].name().expect("`q` reads as a net");
                let doc = self.assigned.iter().find(|(target, _)| *target == path("d"));
                let register = self.module.register(name, &input("clk"), input("d"));

                register.attribute = synchronizer.then_some("async_reg = \"true\"");
                register.doc = doc.map(|(_, doc)| doc.clone()).unwrap_or_default();
            }
            Body::Ram => {
                let words = child.signals.iter().filter(|word| word.kind == AtomKind::Constant);
                self.module.rams.push(Ram {
                    name: verilog_name(&child.name),
                    clock: input("clk"),
                    read_address: input("read_address"),
                    read_enable: input("read_enable"),
                    write_address: input("write_address"),
                    write_data: input("write_data"),
                    write_enable: input("write_enable"),
                    contents: words.map(|word| word.value).collect(),
                });
            }
            Body::Logic(_) => {
                let module = lower_scope(child, prefix, design);
                let signals = child.signals.iter().filter(|signal| signal.kind.is_parameter());
                let mut connections = Vec::new();
                for (signal, port) in signals.zip(&module.ports) {
                    let net = &self.symbols[&path(&signal.name)];
                    let value = match port.direction {
                        Direction::Input => input(&signal.name),
                        Direction::Output => {
                            self.module.net(net.name().expect("a net"), port.width)
                        }
                    };
                    connections.push((port.name.as_str(), value));
                }
                let name = format!("u_{}", child.name.replace('$', "_"));
                self.module.instance(&design.add(module.clone()), &name, connections);
            }
        }
    }
}
