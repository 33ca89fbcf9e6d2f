//! Small questions about a graph, answered by a SAT solver in plain Rust, which runs anywhere.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};

use rustc_hash::FxHashSet;

use crate::{Gate, Graph, Wire};

/// The clauses that a solver may learn in all: some seconds' worth.
const BUDGET: u32 = 150_000;
/// A clause takes longer to find in a large circuit, and counts once more for each so many gates.
const GATES_PER_COST: u32 = 10_000;

/// A solver of fewer gates than this is never worth starting afresh.
const FEW_GATES: usize = 2000;

/// The solver's budget ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooHard;

#[derive(Clone, Copy)]
struct Budget {
    left: u32,
    per_clause: u32,
}

impl Callbacks for Budget {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.left = self.left.saturating_sub(self.per_clause);
        }
    }

    fn stop(&self) -> bool {
        self.left == 0
    }
}

/// Finds inputs that make wires high. It serves one graph, which may grow between questions.
pub struct Solver {
    solver: batsat::Solver<Budget>,
    /// The literal of each gate that a question has needed.
    literals: Vec<Option<Lit>>,
}

impl Default for Solver {
    fn default() -> Self {
        Self::with(Budget { left: BUDGET, per_clause: 1 })
    }
}

impl Solver {
    fn with(budget: Budget) -> Self {
        Self { solver: batsat::Solver::new(SolverOpts::default(), budget), literals: Vec::new() }
    }

    /// Whether some inputs make `wire` high. If so, [`level`](Self::level) shows them.
    pub fn can_be_high(&mut self, graph: &Graph, wire: Wire) -> Result<bool, TooHard> {
        if wire == Wire::LOW {
            return Ok(false);
        }
        // The solver works on every gate that it knows, so many small questions would add up to
        // the square of their number.
        let known = self.solver.num_vars() as usize;
        if known > FEW_GATES && needs_fewer_than(known / 2, graph, wire) {
            *self = Self::with(*self.solver.cb());
        }
        self.encode(graph, wire);
        self.solver.cb_mut().per_clause = 1 + self.solver.num_vars() / GATES_PER_COST;
        match self.solver.solve_limited(&[self.literal(wire)]) {
            answer if answer == lbool::UNDEF => Err(TooHard),
            answer => Ok(answer == lbool::TRUE),
        }
    }

    /// The level of an input in the last answer. One that played no part is low.
    pub fn level(&self, input: Wire) -> bool {
        let literal = self.literals.get(input.gate()).copied().flatten();
        literal.is_some_and(|it| self.solver.value_lit(it) == lbool::TRUE) != input.is_inverted()
    }

    fn literal(&self, wire: Wire) -> Lit {
        self.literals[wire.gate()].expect("operands are encoded first") ^ wire.is_inverted()
    }

    fn encode(&mut self, graph: &Graph, root: Wire) {
        self.literals.resize(graph.gates().len(), None);
        let mut pending = vec![root.gate()];
        while let Some(&index) = pending.last() {
            let gate = graph.gates()[index];
            let missing = gate.operands().find(|wire| self.literals[wire.gate()].is_none());
            if let Some(operand) = missing {
                pending.push(operand.gate());
                continue;
            }
            pending.pop();
            if self.literals[index].is_none() {
                let output = Lit::new(self.solver.new_var_default(), true);
                self.literals[index] = Some(output);
                for mut clause in gate.clauses(output, |wire| self.literal(wire)) {
                    self.solver.add_clause_reuse(&mut clause);
                }
            }
        }
    }
}

/// Whether fewer than `limit` gates drive `root`.
fn needs_fewer_than(limit: usize, graph: &Graph, root: Wire) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![root.gate()]);
    while let Some(index) = pending.pop().filter(|_| seen.len() < limit) {
        if seen.insert(index) {
            pending.extend(graph.gates()[index].operands().map(Wire::gate));
        }
    }
    seen.len() < limit
}

impl Gate {
    /// Tseitin's clauses, which hold when `output` is this gate's value.
    fn clauses(self, output: Lit, literal: impl Fn(Wire) -> Lit) -> Vec<Vec<Lit>> {
        match self {
            Self::Input => vec![],
            Self::Low => vec![vec![!output]],
            Self::And(a, b) => {
                let (a, b) = (literal(a), literal(b));
                vec![vec![!output, a], vec![!output, b], vec![output, !a, !b]]
            }
            Self::Xor(a, b) => {
                let (a, b) = (literal(a), literal(b));
                let rows = [(a, b, !output), (!a, !b, !output), (!a, b, output), (a, !b, output)];
                rows.map(|(a, b, output)| vec![a, b, output]).into()
            }
        }
    }
}
