//! State that both ports have, behind logic that they share.

use crate::primitives::*;

/// One register for each port. The two change places on every clock, so the logic around them
/// serves left and right in turn, and needs no multiplexer to do so.
#[derive(LogicBlock, Default)]
pub struct PerPort<const N: usize> {
    pub clk: Signal<In, Clock>,
    pub reset: Signal<In, Bit>,
    /// The next value for the port that is being served.
    pub d: Signal<In, Bits<N>>,
    /// That port's present value.
    pub q: Signal<Out, Bits<N>>,

    served: Register<Bits<N>>,
    waiting: Register<Bits<N>>,
}

impl<const N: usize> Logic for PerPort<N> {
    #[hdl_gen]
    fn update(&mut self) {
        comment!("module per_port: A register for each port. The two swap on every clock.");
        self.q.next = self.served.q.val();
        if self.reset.val() {
            self.served.d.next = 0.into();
            self.waiting.d.next = 0.into();
        } else {
            self.served.d.next = self.waiting.q.val();
            self.waiting.d.next = self.d.val();
        }
    }
}
