//! A netlist as Verilog-2005.

mod expression;
mod storage;
mod unread;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::netlist::{Design, Direction, Expr, ExprKind, Instance, Module};
use expression::{literal, statement};

const COLUMNS: usize = 100;

/// A `timescale` or `default_nettype` would leak into whichever file is compiled next, so there is
/// neither. The modules have no delays, and so do not care which time scale they inherit.
const OPENING: &str = "\
// The modules share this file, and have no delays, so any time scale or none suits them.
/* verilator lint_save */
/* verilator lint_off DECLFILENAME */
/* verilator lint_off TIMESCALEMOD */
";
const CLOSING: &str = "/* verilator lint_restore */\n";

impl Design {
    /// The design as one Verilog file. Equal designs give equal bytes.
    pub fn verilog(&self) -> String {
        let header = self.header.iter().map(|paragraph| comment(0, paragraph)).join("//\n");
        let modules = self.modules.iter().map(|it| module(self, it));
        sections([header, OPENING.into()].into_iter().chain(modules).chain([CLOSING.into()]))
    }
}

fn sections(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).join("\n")
}

fn comment(indent: usize, text: &str) -> String {
    let margin = format!("{}// ", " ".repeat(indent));
    let options = textwrap::Options::new(COLUMNS)
        .initial_indent(&margin)
        .subsequent_indent(&margin)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    if text.is_empty() { String::new() } else { textwrap::fill(text, options) + "\n" }
}

fn range(width: usize) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

fn attribute(attribute: Option<&str>) -> String {
    attribute.map(|text| format!("(* {text} *) ")).unwrap_or_default()
}

fn module(design: &Design, module: &Module) -> String {
    let (declared_early, wires) = wires(module);
    let body = [constants(module), storage::declarations(module) + &declared_early, wires]
        .into_iter()
        .chain([storage::power_on(module)])
        .chain(storage::updates(module))
        .chain(module.rams.iter().map(storage::ram))
        .chain(module.instances.iter().map(instance))
        .chain([unused(design, module)]);
    let (doc, name, ports) = (comment(0, &module.doc), &module.name, ports(module));
    format!("{doc}module {name} (\n{ports});\n{}endmodule\n", sections(body))
}

fn ports(module: &Module) -> String {
    let range_width = module.ports.iter().map(|port| range(port.width).len()).max().unwrap_or(0);
    let name_width = module.ports.iter().map(|port| port.name.len() + 1).max().unwrap_or(0);
    let mut text = String::new();
    for (index, port) in module.ports.iter().enumerate() {
        let register = module.registers.iter().find(|register| register.name == port.name);
        let kind = match (port.direction, register) {
            (Direction::Input, _) => "input  wire",
            (Direction::Output, None) => "output wire",
            (Direction::Output, Some(_)) => "output reg ",
        };
        if let Some(attributed) = register.filter(|register| register.attribute.is_some()) {
            text += &format!("  {}\n", attribute(attributed.attribute).trim_end());
        }
        let name = port.name.clone() + if index + 1 < module.ports.len() { "," } else { "" };
        let line = format!("  {kind} {:range_width$}{name:name_width$}", range(port.width));
        text += &if port.doc.is_empty() || line.len() + port.doc.len() + 5 > COLUMNS {
            format!("{}{}\n", comment(2, &port.doc), line.trim_end())
        } else {
            format!("{line}  // {}\n", port.doc)
        };
    }
    text
}

fn constants(module: &Module) -> String {
    let connections = module.instances.iter().flat_map(|instance| &instance.connections);
    let mut named = BTreeMap::new();
    for value in module.logic().chain(connections.map(|(_, value)| value)) {
        value.leaves(&mut |leaf| {
            if let ExprKind::Constant(number, Some(name)) = leaf.kind() {
                // Keeps an enum's variants together, in the order of their codes.
                named.insert((name.split('_').next(), *number, name), leaf.width());
            }
        });
    }
    let line = |((_, number, name), width): (_, usize)| {
        format!("  localparam [{}:0] {name} = {};\n", width - 1, literal(number, width))
    };
    named.into_iter().map(line).collect()
}

/// The wires that must be declared ahead of their use, and the assignments.
fn wires(module: &Module) -> (String, String) {
    let (mut early, mut assignments) = (String::new(), String::new());
    let mut read = BTreeSet::new();
    for wire in &module.wires {
        if let Some(value) = &wire.value {
            value.leaves(&mut |leaf| read.extend(leaf.operands().first().unwrap_or(&leaf).name()));
        }
        let is_port = module.port(&wire.name).is_some();
        let is_early = !is_port && (wire.value.is_none() || read.contains(wire.name.as_str()));
        let declaration = format!("wire {}{}", range(wire.width), wire.name);
        if is_early {
            early += &format!("  {declaration};\n");
        }
        if let Some(value) = &wire.value {
            if !wire.doc.is_empty() && !assignments.is_empty() {
                assignments.push('\n');
            }
            let target =
                if is_port || is_early { format!("assign {}", wire.name) } else { declaration };
            assignments += &comment(2, &wire.doc);
            assignments += &statement(2, &format!("{target} = "), value, ";");
        }
    }
    (early, assignments)
}

fn instance(instance: &Instance) -> String {
    let array = instance.count.map(|count| format!("[{}:0] ", count - 1)).unwrap_or_default();
    let width = instance.connections.iter().map(|(port, _)| port.len()).max().unwrap_or(0);
    let mut text = format!("  {} {} {array}(\n", instance.module, instance.name);
    for (index, (port, value)) in instance.connections.iter().enumerate() {
        let end = if index + 1 < instance.connections.len() { ")," } else { ")" };
        text += &statement(4, &format!(".{port:width$} ("), value, end);
    }
    text + "  );\n"
}

fn unused(design: &Design, module: &Module) -> String {
    let bits = unread::unread_bits(design, module);
    if bits.is_empty() {
        return String::new();
    }
    let all = Expr::concat([Expr::bit_constant(false)].into_iter().chain(bits));
    comment(2, "Not needed here; lint tools know this name.")
        + &statement(2, "wire unused = &", &all, ";")
}
