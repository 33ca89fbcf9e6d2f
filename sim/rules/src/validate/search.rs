//! Looking for a neighbourhood in which something goes wrong.
//!
//! There can be 2^93 of those, so a SAT solver looks for a bad one, and the interpreter then says
//! what goes wrong in it.

use itertools::Itertools;
use ringsmith_gates::{Counter, Graph, Lanes, Solver, TooHard, Wire, Word};
use rustc_hash::FxHashMap;

use super::Places;
use crate::error::Mistake;
use crate::{Algorithm, Expr, Gates, Interpreter, Interval, Leaves, Neighbourhood, Side};

/// After this many, all rules are taken to overlap.
const OVERLAPS_SOUGHT: usize = 16;
const SIDES: [Side; 3] = [Side::Left, Side::Own, Side::Right];

pub(super) struct Search<'a> {
    algorithm: &'a Algorithm,
    places: &'a Places,
    graph: Graph,
    solver: Solver,
    gates: Gates<'a>,
    /// The bits of the number of the cell.
    cell: Vec<Wire>,
    /// Whether the leaves are those of some cell of the ring.
    possible: Wire,
}

impl<'a> Search<'a> {
    pub fn new(algorithm: &'a Algorithm, places: &'a Places) -> Self {
        let (mut graph, n) = (Graph::default(), algorithm.n);
        let mut inputs = |count: usize| (0..count).map(|_| graph.input()).collect_vec();
        let mut leaves = Leaves::new(algorithm, &inputs(Leaves::wires(algorithm)));
        let count_bits = Interval { low: 0, high: n as i64 }.width();
        let counts = algorithm.exprs.counts(algorithm.legal.predicate).into_iter();
        leaves.counts = counts.map(|(of, _)| (of, Word::unsigned(inputs(count_bits)))).collect();
        let cell = inputs(count_bits);
        if n == 2 {
            leaves.bits[Side::Right as usize] = leaves.bits[Side::Left as usize].clone();
        }
        let possible = graph.record(|| {
            let is = |bits: &[Wire], value: i64| {
                Word::unsigned(bits.to_vec()).equals(&Word::constant(value))
            };
            let is_cell = |at: usize| {
                let around = SIDES.into_iter().zip([at + n - 1, at, at + 1]);
                let constants = around.cartesian_product(&algorithm.variables).filter_map(
                    |((side, at), variable)| {
                        let value = variable.fixed_in(at % n, n)?;
                        Some(is(leaves.code(side, variable), variable.code(value).into()))
                    },
                );
                let ends = leaves.first.inverted_if(at != 0) & leaves.last.inverted_if(at != n - 1);
                Wire::all(constants) & ends & is(&cell, at as i64)
            };
            // The cells further from the ends are like cell 2.
            let cells = [0, 1, 2.min(n - 1), n - 2, n - 1].map(is_cell);
            let too_many =
                leaves.counts.iter().map(|(_, count)| Word::constant(n as i64).less_than(count));
            Wire::any(cells) & !Wire::any(too_many)
        });
        let gates = Gates::new(algorithm, leaves);
        Self { algorithm, places, graph, solver: Solver::default(), gates, cell, possible }
    }

    /// A neighbourhood in which `condition` is high.
    pub fn example(
        &mut self,
        condition: impl FnOnce(&mut Gates) -> Wire,
    ) -> Result<Option<Neighbourhood>, TooHard> {
        let wire = self.graph.record(|| condition(&mut self.gates) & self.possible);
        if !self.solver.can_be_high(&self.graph, wire)? {
            return Ok(None);
        }
        let (leaves, variables) = (&self.gates.leaves, &self.algorithm.variables);
        let values = SIDES.map(|side| {
            variables.iter().map(|it| it.value(self.number(leaves.code(side, it)) as u32)).collect()
        });
        Ok(Some(Neighbourhood {
            values,
            cell: self.number(&self.cell),
            fall: self.number(&leaves.coins),
        }))
    }

    fn number(&self, bits: &[Wire]) -> usize {
        bits.iter().rev().fold(0, |number, &bit| number << 1 | usize::from(self.solver.level(bit)))
    }

    pub fn fault_in_rule(&mut self, index: usize) -> Result<Option<Mistake>, TooHard> {
        let Algorithm { rules, variables, exprs, n, .. } = self.algorithm;
        let rule = &rules[index];
        let example = self.example(|gates| {
            let faults = rule.assignments.iter().map(|&(target, value)| {
                let (word, variable) = (gates.word(value), &variables[target]);
                let Interval { low, high } = variable.values;
                let outside = match variable.values.join(exprs[value].values) == variable.values {
                    true => Wire::LOW,
                    false => {
                        word.less_than(&Word::constant(low)) | Word::constant(high).less_than(&word)
                    }
                };
                let ends = [gates.leaves.first, gates.leaves.last].into_iter().zip(variable.fixed);
                let unfixes = ends
                    .filter_map(|(here, fixed)| Some(here & !word.equals(&Word::constant(fixed?))));
                outside | Wire::any(unfixes) | gates.divides_by_zero(value)
            });
            Wire::any(faults) & gates.bit(rule.guard) | gates.divides_by_zero(rule.guard)
        })?;
        Ok(example.map(|around| {
            let values = match Interpreter::new(self.algorithm, &around).after(rule) {
                Ok(values) => values.expect("the rule applies"),
                Err(division) => return self.blame(division, self.describe(&around)),
            };
            let mut assignments = rule.assignments.iter().zip(&self.places.rules[index].values);
            let mistake = assignments.find_map(|(&(target, _), &at)| {
                let (variable, value) = (&variables[target], values[target]);
                let Interval { low, high } = variable.values;
                let fault = match variable.fixed_in(around.cell, *n) {
                    Some(fixed) if fixed != value => format!("where it is fixed at {fixed}"),
                    _ if !variable.values.contains(value) => {
                        format!("outside its range {low}..{high}")
                    }
                    _ => return None,
                };
                let (rule, name, example) = (rule.name, variable.name, self.describe(&around));
                Some(Mistake::new(
                    at,
                    format!("rule `{rule}` sets `{name}` to {value}, {fault}, {example}"),
                ))
            });
            mistake.expect("gates and interpreter agree")
        }))
    }

    /// At least those of `among` that can apply together with another. Most rules exclude each
    /// other, which their guards show without any of their arithmetic.
    fn overlapping(&mut self, among: &[usize]) -> Result<Vec<usize>, TooHard> {
        let (rules, mut alone) = (&self.algorithm.rules, among.to_vec());
        for _ in 0..OVERLAPS_SOUGHT {
            let example = self.example(|gates| {
                let mut guards = |of: &[usize]| {
                    of.iter().map(|&rule| gates.bit(rules[rule].guard)).collect_vec()
                };
                Counter::to_two(guards(among)).several() & Wire::any(guards(&alone))
            })?;
            let Some(around) = example else {
                return Ok(among.iter().copied().filter(|rule| !alone.contains(rule)).collect());
            };
            let cell = Interpreter::new(self.algorithm, &around);
            alone.retain(|&rule| cell.value(rules[rule].guard) == 0);
        }
        Ok(among.to_vec())
    }

    /// Two of `among` that apply together and disagree. Returns the later one.
    pub fn clash(&mut self, among: &[usize]) -> Result<Option<(usize, Mistake)>, TooHard> {
        let Algorithm { rules, variables, .. } = self.algorithm;
        let among = self.overlapping(among)?;
        let example = self.example(|gates| {
            let mut pulled = vec![(Wire::LOW, Wire::LOW); self.algorithm.bits()];
            for rule in among.iter().map(|&index| &rules[index]) {
                let guard = gates.bit(rule.guard);
                let bits = (0..variables.len()).flat_map(|index| gates.code_after(rule, index));
                for ((up, down), bit) in pulled.iter_mut().zip(bits) {
                    (*up, *down) = (*up | guard & bit, *down | guard & !bit);
                }
            }
            Wire::any(pulled.into_iter().map(|(up, down)| up & down))
        })?;
        Ok(example.map(|around| {
            let cell = Interpreter::new(self.algorithm, &around);
            let mut results =
                among.iter().filter_map(|&rule| Some((rule, cell.after(&rules[rule]).ok()??)));
            let (first, one) = results.next().expect("a rule applies");
            let (second, other) =
                results.find(|(_, other)| *other != one).expect("another disagrees");
            let at = one.iter().zip(&other).position(|(a, b)| a != b).expect("they differ");
            let reason = format!(
                "rules `{}` and `{}` both apply, and leave `{}` at {} and {}, {}",
                rules[first].name,
                rules[second].name,
                variables[at].name,
                one[at],
                other[at],
                self.describe(&around)
            );
            (second, Mistake::new(self.places.rules[second].name, reason))
        }))
    }

    pub fn division_by_zero(&mut self, expr: Expr) -> Result<Option<Mistake>, TooHard> {
        Ok(self.example(|gates| gates.divides_by_zero(expr))?.map(|around| {
            let division = Interpreter::new(self.algorithm, &around).try_value(expr);
            self.blame(division.expect_err("gates and interpreter agree"), self.describe(&around))
        }))
    }

    pub fn division_by_zero_in_predicate(&mut self) -> Result<Option<Mistake>, TooHard> {
        let predicate = self.algorithm.legal.predicate;
        Ok(self.example(|gates| gates.divides_by_zero(predicate))?.map(|around| {
            let counts = self.gates.leaves.counts.iter();
            let counts: FxHashMap<_, _> = counts
                .map(|(of, count)| {
                    (*of, self.number(&count.bits(self.cell.len()).collect_vec()) as i64)
                })
                .collect();
            let count = |of| counts.get(&of).copied().unwrap_or(0);
            let division =
                Interpreter::with(self.algorithm, &around, false, &count).try_value(predicate);
            self.blame(division.expect_err("gates and interpreter agree"), "for some counts".into())
        }))
    }

    /// The fewest bits that hold every value of `expr`, and whether one is a sign.
    pub fn width(&mut self, expr: Expr) -> Result<(usize, bool), TooHard> {
        let signed = self.example(|gates| gates.word(expr).bit(usize::MAX))?.is_some();
        let mut bits = self.algorithm.exprs[expr].values.width();
        while bits > 1 {
            let needed = |gates: &mut Gates| {
                let word = gates.word(expr);
                !word.narrowed(bits - 1, signed).equals(&word)
            };
            if self.example(needed)?.is_some() {
                break;
            }
            bits -= 1;
        }
        Ok((bits, signed))
    }

    fn blame(&self, division: Expr, example: String) -> Mistake {
        let at = self.places.divisions.get(&division).copied().unwrap_or(0);
        Mistake::new(at, format!("this divides by zero, {example}"))
    }

    /// Such as `in cell 0 with left.x = 2, x = 1, right.x = 0`.
    fn describe(&self, around: &Neighbourhood) -> String {
        let Algorithm { variables, coins, n, .. } = self.algorithm;
        let sides = ["left.", "", "right."].into_iter().zip(&around.values);
        let values = sides.flat_map(|(side, values)| {
            variables
                .iter()
                .zip(values)
                .map(move |(it, value)| format!("{side}{} = {value}", it.name))
        });
        let coins = coins
            .iter()
            .enumerate()
            .map(|(at, it)| format!("{} = {}", it.name, around.fall >> at & 1));
        format!("in cell {} of {n} with {}", around.cell, values.chain(coins).join(", "))
    }
}
