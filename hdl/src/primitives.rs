//! What descriptions are written with: rust-hdl's prelude, and our own register and RAM.
//!
//! rust-hdl's own flip-flop and RAM are opaque Verilog strings, which a back end cannot transform.
//! In a description, a `clk` that is left unassigned is the block's own clock, and a register whose
//! `d` is left unassigned holds its value.

pub(crate) use rust_hdl_core::prelude::*;

/// Puts a comment above the next assignment in the Verilog. Two forms are special:
/// `"module NAME: text"` names and describes the module, and `"port NAME: text"` describes a port.
macro_rules! comment {
    ($text:literal) => {};
}
pub(crate) use comment;

/// How lowering tells the primitives from other blocks.
pub(crate) mod tag {
    pub const REGISTER: &str = "register";
    pub const SYNCHRONIZER: &str = "synchronizer";
    pub const RAM: &str = "ram";
}

/// Flip-flops with no reset. They power on as zero.
#[derive(LogicBlock)]
pub(crate) struct Register<T: Synth> {
    pub clk: Signal<In, Clock>,
    pub d: Signal<In, T>,
    pub q: Signal<Out, T>,

    _tag: &'static str,
}

impl<T: Synth> Register<T> {
    /// A stage of a clock-domain crossing, marked so that tools keep it beside the next.
    pub fn synchronizer(self) -> Self {
        Self { _tag: tag::SYNCHRONIZER, ..self }
    }
}

impl<T: Synth> Default for Register<T> {
    fn default() -> Self {
        Self {
            clk: Signal::default(),
            d: Signal::default(),
            q: Signal::new_with_default(T::default()),
            _tag: tag::REGISTER,
        }
    }
}

impl<T: Synth> Logic for Register<T> {
    fn update(&mut self) {
        if self.clk.pos_edge() {
            self.q.next = self.d.val();
        }
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom(self._tag.into())
    }
}

/// A block RAM of `2^A` words. See [`crate::netlist::Ram`].
#[derive(LogicBlock, Default)]
pub(crate) struct Ram<D: Synth, const A: usize> {
    pub clk: Signal<In, Clock>,
    pub read_address: Signal<In, Bits<A>>,
    pub read_enable: Signal<In, Bit>,
    pub read_data: Signal<Out, D>,
    pub write_address: Signal<In, Bits<A>>,
    pub write_data: Signal<In, D>,
    pub write_enable: Signal<In, Bit>,
    contents: Vec<Constant<D>>,
}

impl<D: Synth, const A: usize> Ram<D, A> {
    /// A RAM whose first words power on as `contents`, and the rest as zero.
    pub fn new(contents: impl IntoIterator<Item = D>) -> Self {
        Self { contents: contents.into_iter().map(Constant::new).collect(), ..Self::default() }
    }
}

impl<D: Synth, const A: usize> Logic for Ram<D, A> {
    fn update(&mut self) {
        if self.clk.pos_edge() {
            self.contents.resize(1 << A, Constant::new(D::default()));
            if self.read_enable.val() {
                self.read_data.next = self.contents[self.read_address.val().index()].val();
            }
            if self.write_enable.val() {
                let word = Constant::new(self.write_data.val());
                self.contents[self.write_address.val().index()] = word;
            }
        }
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom(tag::RAM.into())
    }
}
