//! Tells the undefined values that matter from those that do not.
//!
//! Yosys leaves an `x` on every branch that is never taken, and engineers write one where they do
//! not care. One is harmless if, in every state and for all inputs, nothing that is watched or
//! stored depends on it.

use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::{Circuit, Substitution, Undefined, Wire};
use crate::limits::{Deadline, Stop};
use crate::sat::{self, Assignment};

const TIME_LIMIT: Duration = Duration::from_secs(120);

impl Circuit {
    /// Replaces the harmless undefined values with 0. Those of one origin stay or go together.
    pub(super) fn clear_harmless(&mut self, watched: &[Wire]) -> Result<(), Stop> {
        if self.undefined.is_empty() {
            return Ok(());
        }
        let deadline = Deadline::after(TIME_LIMIT);
        let next_state = self.flip_flops.iter().map(|flip_flop| flip_flop.d);
        let mut roots: Vec<_> = watched.iter().copied().chain(next_state).collect();
        let mut harmful = FxHashSet::<Arc<str>>::default();
        loop {
            let suspects: Vec<_> =
                self.undefined.iter().filter(|it| !harmful.contains(&it.origin)).collect();
            let mut graph = self.graph.clone();
            let zeroed =
                Substitution::new(&mut graph, suspects.iter().map(|it| (it.wire, Wire::LOW)));
            let differences: Vec<_> =
                roots.iter().map(|&root| graph.xor(root, zeroed.of(root))).collect();
            let Some((index, example)) = sat::first_possible(&graph, &differences, deadline)?
            else {
                break;
            };
            harmful.insert(Arc::clone(&self.culprit(&suspects, roots[index], &example).origin));
            roots.drain(..index);
        }
        let harmless = self.undefined.extract_if(.., |it| !harmful.contains(&it.origin));
        let zeros: Vec<_> = harmless.map(|it| (it.wire, Wire::LOW)).collect();
        self.replace(zeros);
        Ok(())
    }

    /// One of `suspects` that changes `root` by itself, given that clearing all of them in
    /// `example` does.
    fn culprit<'a>(
        &self,
        suspects: &[&'a Undefined],
        root: Wire,
        example: &Assignment,
    ) -> &'a Undefined {
        let changes = |cleared: usize| {
            let cleared: FxHashSet<_> =
                suspects[..cleared].iter().map(|it| it.wire.gate()).collect();
            let input = |gate| example.of_gate(gate) && !cleared.contains(&gate);
            Assignment::new(&self.graph, input).value(root) != example.value(root)
        };
        let (mut same, mut changed) = (0, suspects.len());
        while changed - same > 1 {
            let middle = same.midpoint(changed);
            *(if changes(middle) { &mut changed } else { &mut same }) = middle;
        }
        suspects[same]
    }
}
