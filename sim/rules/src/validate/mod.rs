//! Checking the rules in every neighbourhood that a cell can have.

mod search;

use itertools::Itertools;
use ringsmith_gates::TooHard;
use rustc_hash::FxHashMap;

use self::search::Search;
use crate::error::Mistake;
use crate::{Algorithm, Binary, Expr, MAX_OUTPUT_BITS, Rule, Side};

const CLASHES_SHOWN: usize = 5;

/// Where the parts of an algorithm are in its text.
#[derive(Default)]
pub struct Places {
    pub rules: Vec<RulePlaces>,
    pub outputs: Vec<usize>,
    pub divisions: FxHashMap<Expr, usize>,
}

pub struct RulePlaces {
    pub name: usize,
    /// The value of each assignment.
    pub values: Vec<usize>,
}

/// Finds what is wrong with the rules. If nothing is, it defines `enabled` and sizes the outputs.
pub fn finish(algorithm: &mut Algorithm, places: &Places) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    if check_all(algorithm, places, &mut mistakes).is_err() {
        let reason = "the rules are too hard to check for clashes and ranges; use narrower \
                      variables, or less multiplication and division";
        mistakes.push(Mistake::new(places.rules.first().map_or(0, |rule| rule.name), reason));
    }
    mistakes.extend(algorithm.exprs.excess.take().map(|excess| Mistake::new(0, excess)));
    mistakes
}

fn check_all(
    algorithm: &mut Algorithm,
    places: &Places,
    mistakes: &mut Vec<Mistake>,
) -> Result<(), TooHard> {
    let conditions = (0..algorithm.rules.len()).map(|rule| applies_and_changes(algorithm, rule));
    let conditions = conditions.collect_vec();

    let mut search = Search::new(algorithm, places);
    let mut sound = Vec::new();
    for rule in 0..algorithm.rules.len() {
        match search.fault_in_rule(rule)? {
            Some(mistake) => mistakes.push(mistake),
            None => sound.push(rule),
        }
    }
    for _ in 0..CLASHES_SHOWN {
        let Some((later, mistake)) = search.clash(&sound)? else { break };
        sound.retain(|&rule| rule != later);
        mistakes.push(mistake);
    }
    if !mistakes.is_empty() {
        return Ok(());
    }
    // Most rules always change the cell, and their guards alone make for far less logic.
    let simplest = |(applies, changes)| {
        let idles = search.example(|gates| gates.bit(applies) & !gates.bit(changes))?;
        Ok(if idles.is_some() { changes } else { applies })
    };
    let enabling: Vec<_> = conditions.into_iter().map(simplest).try_collect()?;
    let enabled = algorithm.exprs.any(enabling);
    algorithm.exprs.define(algorithm.enabled, enabled);

    let mut search = Search::new(algorithm, places);
    let counted = algorithm.exprs.counts(algorithm.legal.predicate).into_iter().map(|(of, _)| of);
    let shown = algorithm.outputs.iter().map(|output| output.value).chain(algorithm.kind);
    for expr in shown.chain(counted).chain(algorithm.transits.clone()) {
        mistakes.extend(search.division_by_zero(expr)?);
    }
    mistakes.extend(search.division_by_zero_in_predicate()?);
    let widths: Vec<_> = algorithm.outputs.iter().map(|it| search.width(it.value)).try_collect()?;
    let mut total = 0;
    for ((output, width), &at) in algorithm.outputs.iter_mut().zip(widths).zip(&places.outputs) {
        (output.bits, output.signed) = width;
        total += output.bits;
        if total > MAX_OUTPUT_BITS {
            mistakes.push(Mistake::new(
                at,
                format!("the outputs have more than {MAX_OUTPUT_BITS} bits"),
            ));
        }
    }
    Ok(())
}

/// Whether, for some fall of the coins, a rule applies; and whether it also changes the cell.
fn applies_and_changes(algorithm: &mut Algorithm, rule: usize) -> (Expr, Expr) {
    let Algorithm { exprs, rules, variables, coins, .. } = algorithm;
    let Rule { guard, assignments, .. } = &rules[rule];
    let differs = assignments.iter().map(|&(index, value)| {
        let old = exprs.variable(Side::Own, index, variables[index].values);
        exprs.binary(Binary::NotEqual, old, value)
    });
    let differs = differs.collect_vec();
    let differs = exprs.any(differs);
    let changes = exprs.binary(Binary::And, *guard, differs);
    let mut for_some_fall = |expr| {
        let falls = (0..1 << coins.len()).map(|fall| exprs.with_fall(expr, fall));
        let falls = falls.unique().collect_vec();
        exprs.any(falls)
    };
    (for_some_fall(*guard), for_some_fall(changes))
}
