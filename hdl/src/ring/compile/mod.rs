//! The cell of a rule file, with a wire for each name in it.

mod expression;

use itertools::Itertools;
use ringsmith_rules::{self as rules, Algorithm, Op, Side};

use self::expression::Compiler;
use crate::netlist::{Direction, Expr, Module};

/// A cell `for_an_arbiter` has the signal `enabled`, and no output but `token`.
pub(super) fn cell(algorithm: &Algorithm, for_an_arbiter: bool) -> Module {
    let mut compiler = Compiler::new(algorithm, Module::new("", "One process."));
    let clock = compiler.module.input("clk", 1, "");
    let go = compiler.module.input("go", 1, "");
    for coin in &algorithm.coins {
        let doc =
            format!("a fresh random bit at each edge, high in {} of {}", coin.times, coin.out_of);
        compiler.module.input(coin.port, 1, &doc);
    }

    let needs_enabled = |value| {
        let parts = algorithm.exprs.in_order([value], |expr| algorithm.exprs[expr].operands());
        parts.contains(&algorithm.enabled)
    };
    let (token, others) = algorithm.outputs.split_at(usize::from(algorithm.token.is_some()));
    let (mut late, early): (Vec<_>, Vec<_>) = token.iter().partition(|it| needs_enabled(it.value));
    late.extend(others.iter().filter(|_| !for_an_arbiter));
    early.into_iter().for_each(|output| compiler.output(output));
    let guards = algorithm.rules.iter().map(|rule| compiler.guard(rule)).collect_vec();

    // A rule that would change no value must not replace a spare code either.
    let has_spare_codes = algorithm.variables.iter().any(rules::Variable::has_spare_codes);
    if has_spare_codes || for_an_arbiter {
        compiler.value(algorithm.enabled, 1);
    }
    late.into_iter().for_each(|output| compiler.output(output));
    let moves = if has_spare_codes {
        compiler.module.wire("moves", go & Expr::net("enabled", 1))
    } else {
        go
    };

    for (index, variable) in algorithm.variables.iter().enumerate() {
        let stage = variable.follows.map(|source| match algorithm.exprs[source].op {
            Op::Variable(side, source) => compiler.register(side, source),
            _ => unreachable!("a stage follows a variable"),
        });
        let next = stage.unwrap_or_else(|| next_code(&mut compiler, index, &guards, &moves));
        let attribute = variable.follows.map(|_| "async_reg = \"true\"");
        compiler.module.register(variable.register, &clock, next).attribute = attribute;
    }
    let mut module = compiler.module;
    module.ports.sort_by_key(|port| match port.name.as_str() {
        "clk" => 0,
        "first" | "last" => 1,
        _ => 2 + usize::from(port.direction == Direction::Output),
    });
    module
}

/// What a variable's register takes at the next edge.
fn next_code(compiler: &mut Compiler, index: usize, guards: &[Expr], moves: &Expr) -> Expr {
    let algorithm = compiler.algorithm;
    let mut cases: Vec<(rules::Expr, Vec<Expr>)> = Vec::new();
    for (rule, guard) in algorithm.rules.iter().zip(guards) {
        let Some(value) = rule.assigns(index) else { continue };
        match cases.iter_mut().find(|(known, _)| *known == value) {
            Some((_, guards)) => guards.push(guard.clone()),
            None => cases.push((value, vec![guard.clone()])),
        }
    }
    let any = |bits: Vec<Expr>| {
        bits.into_iter().tree_reduce(|a, b| a | b).unwrap_or(Expr::bit_constant(false))
    };
    let cases = cases.into_iter().map(|(value, guards)| (any(guards), compiler.code(index, value)));
    let cases = cases.collect_vec();

    let old = compiler.register(Side::Own, index);
    if algorithm.variables[index].has_spare_codes() {
        let kept = compiler.sound_code(Side::Own, index);
        let new = cases.iter().rfold(kept, |rest, (applies, code)| applies.mux(code, &rest));
        return moves.mux(&new, &old);
    }
    // One bit is written without `if`, so that synthesis spends no clock enable on it.
    match cases.as_slice() {
        [(applies, code)] if old.width() == 1 && *code == !old.clone() => {
            old ^ (moves.clone() & applies.clone())
        }
        _ if old.width() == 1 => {
            let pulls = |level: fn(Expr) -> Expr| {
                let pulling =
                    cases.iter().map(|(applies, code)| applies.clone() & level(code.clone()));
                moves.clone() & any(pulling.collect())
            };
            pulls(|code| code) | (old & !pulls(|code| !code))
        }
        _ => moves.mux(
            &cases.iter().rfold(old.clone(), |rest, (applies, code)| applies.mux(code, &rest)),
            &old,
        ),
    }
}
