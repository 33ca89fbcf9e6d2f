//! Upsets: one flip-flop inverted before one step.

use super::{RingError, RingModel};

/// A flip of one flip-flop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    /// The step before which it happens, counted from 0.
    pub step: u64,
    /// The cell.
    pub cell: usize,
    /// The bit of the cell; see [`RingModel::plane_name`].
    pub plane: usize,
}

impl Fault {
    /// Reads `STEP:CELL.FIELD`, such as `40:3.t` or `40:3.x[1]`.
    pub fn parse(text: &str, ring: &RingModel) -> Result<Self, RingError> {
        let parts = || {
            let (step, place) = text.split_once(':')?;
            let (cell, signal) = place.split_once('.')?;
            let (name, position) = match signal.trim().split_once('[') {
                Some((name, rest)) => (name, Some(number(rest.strip_suffix(']')?)?)),
                None => (signal, None),
            };
            Some((number(step)?, number(cell)?, name.trim(), position))
        };
        let (step, cell, name, position) =
            parts().ok_or_else(|| RingError::FaultSyntax(text.into()))?;
        let (field, mut planes) = ring.field(name)?;
        let plane = match (field.bits, position) {
            (1, None | Some(0)) => planes.start,
            (1, Some(_)) => return Err(RingError::SingleBit(field.name)),
            (bits, _) => position
                .and_then(|position| planes.nth(position as usize))
                .ok_or(RingError::NoSuchBit { field: field.name, bits })?,
        };
        let fault = Self { step, cell: cell as usize, plane };
        fault.check_place(ring).map(|()| fault)
    }

    /// The form that [`parse`](Self::parse) reads.
    pub fn describe(&self, ring: &RingModel) -> String {
        format!("{}:{}.{}", self.step, self.cell, ring.plane_name(self.plane))
    }

    pub(super) fn check_place(&self, ring: &RingModel) -> Result<(), RingError> {
        let Self { cell, plane, .. } = *self;
        if cell >= ring.n() {
            return Err(RingError::NoSuchCell { cell, n: ring.n() });
        }
        match ring.constant(cell, plane) {
            Some(_) => Err(RingError::ConstantBit { cell, field: ring.plane_name(plane) }),
            None => Ok(()),
        }
    }
}

fn number(text: &str) -> Option<u64> {
    crate::typed::number(text).ok()
}
