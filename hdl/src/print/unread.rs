//! Finds the bits that nothing reads, so that the Verilog can say so and lint stays quiet.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::netlist::{Design, Direction, Expr, ExprKind, Module};

pub(super) fn unread_bits(design: &Design, module: &Module) -> Vec<Expr> {
    let mut read: BTreeMap<&str, Vec<Range<usize>>> = BTreeMap::new();
    for port in module.ports.iter().filter(|port| port.direction == Direction::Output) {
        read.entry(&port.name).or_default().push(0..port.width);
    }
    let instance_inputs = module.instances.iter().flat_map(|instance| {
        let inner = design.module(&instance.module);
        instance.connections.iter().filter_map(move |(port, value)| {
            let direction = inner.and_then(|inner| inner.port(port)).map(|port| port.direction);
            (direction != Some(Direction::Output)).then_some(value)
        })
    });
    for value in module.logic().chain(instance_inputs) {
        value.leaves(&mut |leaf| {
            let (net, low) = match leaf.kind() {
                ExprKind::Slice(net, low) => (net, *low),
                _ => (leaf, 0),
            };
            if let Some(name) = net.name() {
                read.entry(name).or_default().push(low..low + leaf.width());
            }
        });
    }

    let mut unread = Vec::new();
    for net in module.nets() {
        let mut ranges = net.name().and_then(|name| read.remove(name)).unwrap_or_default();
        ranges.push(net.width()..net.width());
        ranges.sort_by_key(|range| range.start);
        let mut covered = 0;
        for range in ranges {
            if range.start > covered {
                unread.push(net.slice(covered, range.start - covered));
            }
            covered = covered.max(range.end);
        }
    }
    unread
}
