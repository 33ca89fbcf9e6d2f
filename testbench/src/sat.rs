//! Questions about a [`Graph`], answered by the SAT solver CaDiCaL.
//!
//! A [`Solver`] is incremental: its graph may grow between questions, and only the gates that a
//! clause or a question reaches become clauses.
//!
//! ```
//! use ringsmith_testbench::gates::Graph;
//! use ringsmith_testbench::limits::Deadline;
//! use ringsmith_testbench::sat::Solver;
//!
//! let (mut graph, mut solver) = (Graph::default(), Solver::new(Deadline::NEVER));
//! let (a, b) = (graph.input(), graph.input());
//! let differ = graph.xor(a, b);
//! let example = solver.solve(&graph, &[differ, a])?.expect("a is 1 and b is 0");
//! assert!(!example.value(b));
//! solver.add_clause(&graph, [b]);
//! assert!(solver.solve(&graph, &[differ, a])?.is_none());
//! # Ok::<(), ringsmith_testbench::limits::Stop>(())
//! ```

use cadical_sys::{CaDiCal, Status, Terminator};
use ringsmith_sim::gates::{Gate, Graph, Wire};

use crate::limits::{Deadline, Stop};

/// CaDiCaL, with a variable for each gate that it has been shown. Every call must be given the
/// same graph.
pub struct Solver {
    engine: CaDiCal,
    deadline: Deadline,
    /// By gate, or 0 for one that has no clauses yet.
    variables: Vec<i32>,
}

/// A value for every gate that the graph had when the solver found it.
#[derive(Clone, Debug)]
pub struct Assignment(Vec<bool>);

impl Assignment {
    /// Evaluates a graph. `input` gives the value of the input gate at that position.
    pub fn new(graph: &Graph, mut input: impl FnMut(usize) -> bool) -> Self {
        let mut values = Self(Vec::with_capacity(graph.gates().len()));
        for (index, gate) in graph.gates().iter().enumerate() {
            let value = match *gate {
                Gate::Low => false,
                Gate::Input => input(index),
                Gate::And(a, b) => values.value(a) & values.value(b),
                Gate::Xor(a, b) => values.value(a) ^ values.value(b),
            };
            values.0.push(value);
        }
        values
    }

    /// What a wire carries.
    pub fn value(&self, wire: Wire) -> bool {
        self.of_gate(wire.gate()) != wire.is_inverted()
    }

    /// The output of the gate at this position.
    pub fn of_gate(&self, gate: usize) -> bool {
        self.0[gate]
    }
}

impl Solver {
    /// A solver with no clauses, which gives up at `deadline` and on Ctrl-C.
    pub fn new(deadline: Deadline) -> Self {
        Self::around(CaDiCal::new(), deadline)
    }

    /// Like [`Self::new`], for an engine that the caller has configured, say to write a proof.
    pub fn around(mut engine: CaDiCal, deadline: Deadline) -> Self {
        engine.connect_terminator(deadline);
        Self { engine, deadline, variables: Vec::new() }
    }

    /// From now on, at least one of `wires` is high.
    pub fn add_clause(&mut self, graph: &Graph, wires: impl IntoIterator<Item = Wire>) {
        let literals: Vec<_> = wires.into_iter().map(|wire| self.literal(graph, wire)).collect();
        self.clause(&literals);
    }

    /// Inputs that satisfy every clause and make all of `assumed` high, if there are any. An input
    /// that nothing has reached is 0.
    pub fn solve(&mut self, graph: &Graph, assumed: &[Wire]) -> Result<Option<Assignment>, Stop> {
        let found = self.is_possible(graph, assumed)?;
        Ok(found.then(|| {
            Assignment::new(graph, |gate| match self.variables.get(gate) {
                None | Some(0) => false,
                Some(&variable) => self.engine.val(variable) > 0,
            })
        }))
    }

    /// Whether [`Self::solve`] would find inputs. This spares the pass over the whole graph.
    pub fn is_possible(&mut self, graph: &Graph, assumed: &[Wire]) -> Result<bool, Stop> {
        if let Some(stopped) = self.deadline.reached() {
            return Err(stopped);
        }
        let literals: Vec<_> = assumed.iter().map(|&wire| self.literal(graph, wire)).collect();
        literals.into_iter().for_each(|literal| self.engine.assume(literal));
        match self.engine.solve() {
            Status::SATISFIABLE => Ok(true),
            Status::UNSATISFIABLE => Ok(false),
            Status::UNKNOWN => Err(self.deadline.reached().unwrap_or(Stop::Time)),
        }
    }

    /// The wire's number in the engine, and so in DIMACS. Its gates become clauses if need be.
    pub fn literal(&mut self, graph: &Graph, wire: Wire) -> i32 {
        self.variables.resize(graph.gates().len(), 0);
        let mut pending = vec![wire.gate()];
        while let Some(&index) = pending.last() {
            let gate = graph.gates()[index];
            if self.variables[index] != 0 {
                pending.pop();
            } else if let Some(new) = gate.operands().find(|it| self.variables[it.gate()] == 0) {
                pending.push(new.gate());
            } else {
                self.variables[index] = self.define(gate);
            }
        }
        self.known(wire)
    }

    /// The engine itself, for its options, phases and proofs.
    pub fn engine(&mut self) -> &mut CaDiCal {
        &mut self.engine
    }

    fn known(&self, wire: Wire) -> i32 {
        let variable = self.variables[wire.gate()];
        if wire.is_inverted() { -variable } else { variable }
    }

    /// Tseitin's encoding of one gate, whose operands are known.
    fn define(&mut self, gate: Gate) -> i32 {
        let y = self.engine.declare_one_more_variable();
        match gate {
            Gate::Input => {}
            Gate::Low => self.clause(&[-y]),
            Gate::And(a, b) => {
                let (a, b) = (self.known(a), self.known(b));
                for clause in [&[-y, a][..], &[-y, b], &[y, -a, -b]] {
                    self.clause(clause);
                }
            }
            Gate::Xor(a, b) => {
                let (a, b) = (self.known(a), self.known(b));
                for clause in [[-y, a, b], [-y, -a, -b], [y, -a, b], [y, a, -b]] {
                    self.clause(&clause);
                }
            }
        }
        y
    }

    fn clause(&mut self, literals: &[i32]) {
        literals.iter().chain(&[0]).for_each(|&literal| self.engine.add(literal));
    }
}

/// The first of `wires` that some inputs make high, with such inputs.
///
/// A few at a time go to a new solver, since most read only a small part of a large graph.
pub fn first_possible(
    graph: &Graph,
    wires: &[Wire],
    deadline: Deadline,
) -> Result<Option<(usize, Assignment)>, Stop> {
    const WIRES_PER_SOLVER: usize = 256;
    let open: Vec<_> = wires.iter().enumerate().filter(|&(_, &wire)| wire != Wire::LOW).collect();
    for batch in open.chunks(WIRES_PER_SOLVER) {
        let mut solver = Solver::new(deadline);
        for &(index, &wire) in batch {
            match solver.solve(graph, &[wire])? {
                Some(example) => return Ok(Some((index, example))),
                None => solver.add_clause(graph, [!wire]),
            }
        }
    }
    Ok(None)
}

impl Terminator for Deadline {
    fn terminated(&mut self) -> bool {
        self.reached().is_some()
    }
}
