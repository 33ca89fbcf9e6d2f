//! A rust-hdl block, copied into a plain tree.

use rust_hdl_core::prelude::{
    Atom, AtomKind, Block, Probe, TypeKind, Verilog, VerilogLiteral, ast::VerilogBlock,
};

use crate::primitives::tag;

/// A block with its signals and the blocks inside it.
pub(super) struct Scope {
    pub name: String,
    pub body: Body,
    pub signals: Vec<Signal>,
    pub children: Vec<Scope>,
}

pub(super) enum Body {
    Logic(VerilogBlock),
    Register { synchronizer: bool },
    Ram,
}

pub(super) struct Signal {
    /// As rust-hdl spells it, with `$` between the parts of a path.
    pub name: String,
    pub kind: AtomKind,
    pub width: usize,
    pub is_clock: bool,
    pub value: u128,
    /// For an enum, each `Type::Variant` in the order of its code.
    pub variants: Vec<String>,
}

impl Scope {
    pub fn of(block: &dyn Block) -> Self {
        let mut reader = Reader::default();
        block.accept("top", &mut reader);
        reader.open.pop().expect("a block opens a scope")
    }
}

/// rust-hdl keeps a literal's digits private, but prints them.
pub(super) fn literal_value(literal: &VerilogLiteral) -> u128 {
    let text = format!("{literal:x}");
    let (_, digits) = text.split_once("'h").expect("rust-hdl prints a sized literal");
    u128::from_str_radix(digits, 16).expect("constants have at most 128 bits")
}

#[derive(Default)]
struct Reader {
    open: Vec<Scope>,
    namespaces: Vec<String>,
}

impl Probe for Reader {
    fn visit_start_scope(&mut self, name: &str, node: &dyn Block) {
        let body = match node.hdl() {
            Verilog::Combinatorial(block) => Body::Logic(block),
            Verilog::Custom(text) if text == tag::RAM => Body::Ram,
            Verilog::Custom(text) if text == tag::REGISTER || text == tag::SYNCHRONIZER => {
                Body::Register { synchronizer: text == tag::SYNCHRONIZER }
            }
            _ => panic!("`{name}` is neither a primitive nor described with #[hdl_gen]"),
        };
        self.open.push(Scope { name: name.into(), body, signals: vec![], children: vec![] });
    }

    fn visit_start_namespace(&mut self, name: &str, _: &dyn Block) {
        self.namespaces.push(format!("{name}$"));
    }

    fn visit_atom(&mut self, name: &str, atom: &dyn Atom) {
        let descriptor = atom.descriptor();
        let signal = Signal {
            name: self.namespaces.concat() + name,
            kind: atom.kind(),
            width: atom.bits(),
            is_clock: descriptor.name.eq_ignore_ascii_case("clock"),
            value: literal_value(&atom.verilog()),
            variants: if let TypeKind::Enum(variants) = descriptor.kind {
                variants
            } else {
                vec![]
            },
        };
        self.open.last_mut().expect("signals are inside a block").signals.push(signal);
    }

    fn visit_end_namespace(&mut self, _: &str, _: &dyn Block) {
        self.namespaces.pop();
    }

    fn visit_end_scope(&mut self, _: &str, _: &dyn Block) {
        if let [.., _, _] = self.open[..] {
            let child = self.open.pop().expect("two scopes are open");
            self.open.last_mut().expect("two scopes were open").children.push(child);
        }
    }
}
