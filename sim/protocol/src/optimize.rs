//! Shortens a program for a core with little memory, whatever its instruction set.

use std::collections::BTreeSet;

use crate::{Operand, Program, Step, Variable};

impl Program {
    /// A program that sends the same messages with fewer steps and variables, and no notes.
    ///
    /// The reference model does not use it, so co-simulation tests these rewrites too.
    pub fn optimized(&self) -> Self {
        let mut program = self.clone();
        let keep: Vec<_> = self.steps.iter().map(|step| !matches!(step, Step::Note(_))).collect();
        program.retain(&keep);
        program.simplify();
        program.share_variables();
        program.simplify();
        program
    }

    fn simplify(&mut self) {
        loop {
            let before = self.steps.len();
            self.shorten_jumps();
            self.remove_unreachable();
            self.invert_branches_over_jumps();
            self.remove_useless_steps();
            if self.steps.len() == before {
                return;
            }
        }
    }

    fn shorten_jumps(&mut self) {
        for index in 0..self.steps.len() {
            let Some(mut target) = self.steps[index].target() else { continue };
            // Bounded, since jumps may form a circle.
            for _ in 0..self.steps.len() {
                let Step::Jump { target: onward } = self.steps[target] else { break };
                target = onward;
            }
            self.steps[index].retarget(|_| target);
            if let Step::Branch { a: Operand::Constant(a), test, b: Operand::Constant(b), .. } =
                self.steps[index]
            {
                let holds = test.holds(a.into(), b.into());
                self.steps[index] = Step::Jump { target: if holds { target } else { index + 1 } };
            }
        }
    }

    fn invert_branches_over_jumps(&mut self) {
        let predecessors = self.predecessors();
        let mut keep = vec![true; self.steps.len()];
        for next in 1..self.steps.len() {
            if let [Step::Branch { test, target, .. }, Step::Jump { target: far }] =
                &mut self.steps[next - 1..=next]
                && *target == next + 1
                && predecessors[next].len() == 1
            {
                (*test, *target, keep[next]) = (test.negated(), *far, false);
            }
        }
        self.retain(&keep);
    }

    fn remove_useless_steps(&mut self) {
        let live = self.live_variables();
        let useful = |(index, step): (usize, &Step)| match step {
            Step::Assign { to, value } if *value == Operand::Variable(*to) => false,
            Step::Assign { to, .. } | Step::Add { to, .. } | Step::Subtract { to, .. } => {
                live[index + 1].contains(to)
            }
            _ => step.target() != Some(index + 1),
        };
        let keep: Vec<_> = self.steps.iter().enumerate().map(useful).collect();
        self.retain(&keep);
    }

    /// Colours the variables as Chaitin does: first those that are copied to each other, so that
    /// the copies vanish, then the rest.
    fn share_variables(&mut self) {
        let mut groups = Groups { of: (0..self.variables).collect(), conflicts: self.conflicts() };
        let mut used = BTreeSet::new();
        for step in &self.steps {
            if let Step::Assign { to, value: Operand::Variable(from) } = step {
                groups.merge(to.0, from.0);
            }
            used.extend(step.writes());
        }
        let mut shared: Vec<usize> = Vec::new();
        let mut renamed = vec![Variable(0); self.variables];
        for Variable(variable) in used {
            let joined = shared.iter().position(|&other| groups.of[other] == groups.of[variable]);
            let slot = joined.or_else(|| shared.iter().position(|&to| groups.merge(to, variable)));
            renamed[variable] = Variable(slot.unwrap_or_else(|| {
                shared.push(variable);
                shared.len() - 1
            }));
        }
        self.variables = shared.len();
        for step in &mut self.steps {
            let (reads, mut variables) = step.accesses_mut();
            for operand in reads {
                if let Operand::Variable(variable) = operand {
                    variables.push(variable);
                }
            }
            variables.into_iter().for_each(|variable| *variable = renamed[variable.0]);
        }
    }

    /// For each variable, those that may hold another value at the same time.
    fn conflicts(&self) -> Vec<BTreeSet<usize>> {
        let live = self.live_variables();
        let mut conflicts = vec![BTreeSet::new(); self.variables];
        for (index, step) in self.steps.iter().enumerate() {
            let written = step.writes();
            let mut others = written.clone();
            others.extend(self.successors(index).flat_map(|next| &live[next]));
            match step {
                Step::Assign { value, .. } => others.retain(|&v| Operand::Variable(v) != *value),
                // A core may need the port again for each word that it stores.
                Step::Receive { .. } => others.extend(&live[index]),
                _ => {}
            }
            for (a, b) in itertools::iproduct!(&written, &others).filter(|(a, b)| a != b) {
                conflicts[a.0].insert(b.0);
                conflicts[b.0].insert(a.0);
            }
        }
        conflicts
    }
}

/// Sets of variables that can share storage.
struct Groups {
    /// The member that stands for each variable's group.
    of: Vec<usize>,
    /// For that member, the variables that conflict with any in its group.
    conflicts: Vec<BTreeSet<usize>>,
}

impl Groups {
    /// Puts two variables in one group, unless their groups conflict.
    fn merge(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.of[a], self.of[b]);
        if self.conflicts[a].iter().any(|&other| self.of[other] == b) {
            return false;
        }
        let moved = std::mem::take(&mut self.conflicts[b]);
        self.conflicts[a].extend(moved);
        self.of.iter_mut().filter(|group| **group == b).for_each(|group| *group = a);
        true
    }
}
