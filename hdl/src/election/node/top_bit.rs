//! A way for a description to name the last bit of a word of generic width.

use crate::primitives::*;

/// The constant `N - 1`. A description cannot read Rust's own constants.
pub struct TopBit<const N: usize>(Constant<Bits<8>>);

impl<const N: usize> TopBit<N> {
    pub fn val(&self) -> Bits<8> {
        self.0.val()
    }
}

impl<const N: usize> Default for TopBit<N> {
    fn default() -> Self {
        Self(Constant::new((N - 1).to_bits()))
    }
}

impl<const N: usize> Logic for TopBit<N> {
    fn update(&mut self) {}
}

impl<const N: usize> Block for TopBit<N> {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    fn accept(&self, name: &str, probe: &mut dyn Probe) {
        self.0.accept(name, probe);
    }
}
