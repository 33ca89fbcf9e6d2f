//! A ring as N-bit registers: each bit of the cell becomes a vector with one bit for each cell.

use super::wiring::{self, Role};
use crate::netlist::{BinaryOp, Direction, Expr, ExprKind, Module, Port, ReduceOp};

pub(super) fn widen(mut top: Module, cell: &Module, cells: usize) -> Module {
    let clock = top.input("clk", 1, "");
    let spread = |bit: &Expr| spread(bit, cells);
    for port in &cell.ports {
        if wiring::leaves_the_ring(cell, port) {
            wiring::add_bus(&mut top, port, cells);
            if port.width > 1 {
                join_planes(&mut top, port, cells);
            }
        }
        for bit in 0..port.width {
            let plane = |name: &str| Expr::net(plane_name(name, port.width, bit), cells);
            if let Some(value) = wiring::feed(Role::of(port), cells, plane) {
                top.wire(&plane_name(&port.name, port.width, bit), value);
            }
        }
    }
    for wire in &cell.wires {
        let value = wire.value.as_ref().expect("a cell has no instances");
        let first = top.wires.len();
        for (bit, value) in bits(value).iter().enumerate() {
            top.wire(&plane_name(&wire.name, wire.width, bit), spread(value));
        }
        top.wires[first].doc = wire.doc.clone();
    }
    for register in &cell.registers {
        let first = top.registers.len();
        assert_eq!(register.power_on, 0, "a ring powers on as zeros");
        for (bit, next) in bits(&register.next).iter().enumerate() {
            let name = plane_name(&register.name, register.next.width(), bit);
            top.register(&name, &clock, spread(next)).attribute = register.attribute;
        }
        top.registers[first].doc = register.doc.clone();
    }
    top
}

/// Ties a wide port's planes to its bus, in which they lie one after the other.
fn join_planes(top: &mut Module, port: &Port, cells: usize) {
    let names = (0..port.width).map(|bit| plane_name(&port.name, port.width, bit));
    if port.direction == Direction::Output {
        top.wire(&port.name, Expr::concat(names.rev().map(|name| Expr::net(name, cells))));
    } else {
        let bus = Expr::net(&port.name, port.width * cells);
        for (bit, name) in names.enumerate() {
            top.wire(&name, bus.slice(bit * cells, cells));
        }
    }
}

fn plane_name(name: &str, width: usize, bit: usize) -> String {
    if width == 1 { name.into() } else { format!("{name}{bit}") }
}

/// One cell's gate, for every cell at once.
fn spread(bit: &Expr, cells: usize) -> Expr {
    match bit.kind() {
        ExprKind::Net(name) => Expr::net(name, cells),
        ExprKind::Constant(0, _) => Expr::constant(0, cells),
        ExprKind::Constant(..) => !Expr::constant(0, cells),
        ExprKind::Not(inner) => !spread(inner, cells),
        ExprKind::Binary(op, a, b) => spread(a, cells).binary(*op, &spread(b, cells)),
        other => unreachable!("{other:?} is not a gate"),
    }
}

/// Each bit of `value`, lowest first, in terms of and, or, xor and not alone.
fn bits(value: &Expr) -> Vec<Expr> {
    let width = value.width();
    match value.kind() {
        ExprKind::Net(name) => {
            (0..width).map(|at| Expr::net(plane_name(name, width, at), 1)).collect()
        }
        ExprKind::Constant(number, _) => {
            (0..width).map(|at| Expr::bit_constant(number >> at & 1 == 1)).collect()
        }
        ExprKind::Slice(net, low) => bits(net)[*low..low + width].into(),
        ExprKind::Not(inner) => bits(inner).into_iter().map(|bit| !bit).collect(),
        ExprKind::Reduce(op, inner) => vec![fold(*op, bits(inner))],
        ExprKind::Mux(condition, then, otherwise) => {
            let condition = bits(condition).remove(0);
            let choose = |(then, otherwise): (Expr, Expr)| match (then.value(), otherwise.value()) {
                (Some(1), _) => condition.clone() | otherwise,
                (_, Some(1)) => !condition.clone() | then,
                _ => (condition.clone() & then) | (!condition.clone() & otherwise),
            };
            bits(then).into_iter().zip(bits(otherwise)).map(choose).collect()
        }
        ExprKind::Concat(parts) => parts.iter().rev().flat_map(bits).collect(),
        ExprKind::Repeat(count, inner) => vec![bits(inner); *count].concat(),
        ExprKind::Binary(op, a, b) => binary(*op, a, b),
        ExprKind::Select(..) => panic!("a cell may not use a computed bit index"),
    }
}

fn binary(op: BinaryOp, a: &Expr, b: &Expr) -> Vec<Expr> {
    let bitwise =
        |op| bits(a).iter().zip(bits(b)).map(|(a, b)| a.binary(op, &b)).collect::<Vec<_>>();
    let at_least = |a: &Expr, b: &Expr| add(a, &!b.clone(), true).1;
    match op {
        BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => bitwise(op),
        BinaryOp::Add => add(a, b, false).0,
        BinaryOp::Subtract => add(a, &!b.clone(), true).0,
        BinaryOp::Equal => {
            vec![fold(ReduceOp::All, bitwise(BinaryOp::Xor).into_iter().map(|bit| !bit).collect())]
        }
        BinaryOp::NotEqual => vec![fold(ReduceOp::Any, bitwise(BinaryOp::Xor))],
        BinaryOp::GreaterOrEqual => vec![at_least(a, b)],
        BinaryOp::LessOrEqual => vec![at_least(b, a)],
        BinaryOp::Less => vec![!at_least(a, b)],
        BinaryOp::Greater => vec![!at_least(b, a)],
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
            let distance = b.value().expect("a cell may shift only by a constant") as usize;
            let zeros = vec![Expr::bit_constant(false); distance];
            let low = if op == BinaryOp::ShiftLeft { 0 } else { 2 * distance };
            [zeros.clone(), bits(a), zeros].concat()[low..low + a.width()].into()
        }
    }
}

/// A ripple adder's sum and carry.
fn add(a: &Expr, b: &Expr, carry: bool) -> (Vec<Expr>, Expr) {
    let (mut sum, mut carry) = (Vec::new(), Expr::bit_constant(carry));
    for (a, b) in bits(a).into_iter().zip(bits(b)) {
        sum.push(a.clone() ^ b.clone() ^ carry.clone());
        carry = match (a.value(), b.value()) {
            (Some(1), _) => b | carry,
            (_, Some(1)) => a | carry,
            _ => (a.clone() & b.clone()) | ((a | b) & carry),
        };
    }
    (sum, carry)
}

fn fold(op: ReduceOp, bits: Vec<Expr>) -> Expr {
    let op = match op {
        ReduceOp::All => BinaryOp::And,
        ReduceOp::Any => BinaryOp::Or,
        ReduceOp::Parity => BinaryOp::Xor,
    };
    bits.into_iter().reduce(|a, b| a.binary(op, &b)).expect("every value has a bit")
}
