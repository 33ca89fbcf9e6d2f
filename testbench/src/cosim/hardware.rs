//! The Verilog under test, and the ring that it claims to be.

use ringsmith_hdl::ring::{Options, Ring, Style};
use ringsmith_sim::ring::{RingModel, Scenario};

use super::CosimError;
use crate::tools::{BitRange, StatePath, StatePathError, Verilog};

/// Verilog that is meant to behave as a given ring.
#[derive(Clone, Debug)]
pub struct Hardware {
    ring: RingModel,
    verilog: Verilog,
    state_path: Option<StatePath>,
    /// The style, if the Verilog is ours.
    style: Option<Style>,
}

/// One flip-flop of a ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StateBit {
    /// The cell.
    pub cell: usize,
    /// The plane that holds it in a state or a frame.
    pub plane: usize,
    /// The field's name.
    pub field: &'static str,
    /// Its position in the field.
    pub bit: usize,
    /// The field's width.
    pub width: usize,
}

impl StateBit {
    /// Its name in Verilog that has this state path.
    pub fn name(self, path: &StatePath) -> String {
        path.expand(self.cell, self.field, self.bit, self.width)
    }

    /// Finds it as [`StatePath::locate`] does.
    pub fn locate<T>(
        self,
        path: &StatePath,
        look_up: impl Fn(&str) -> Option<(T, BitRange)>,
    ) -> Result<(T, usize), StatePathError> {
        path.locate(self.cell, self.field, self.bit, self.width, look_up)
    }
}

impl Hardware {
    /// The very text that `ringsmith gen` prints for this ring, with this top module if one is named.
    pub fn generated(
        ring: &RingModel,
        style: Style,
        name: Option<&str>,
    ) -> Result<Self, ringsmith_hdl::Error> {
        Self::mutated(ring, style, name, |text| text)
    }

    /// Like [`Self::generated`], after `change` has planted a fault in the text. It must not add,
    /// remove or rename ports or registers.
    pub fn mutated(
        ring: &RingModel,
        style: Style,
        name: Option<&str>,
        change: impl FnOnce(String) -> String,
    ) -> Result<Self, ringsmith_hdl::Error> {
        let described = Ring::new(ring.name(), ring.n(), ring.states())?;
        let options = Options { name: name.map(str::to_owned), style, arbiter: ring.is_arbiter() };
        Ok(Self {
            ring: ring.clone(),
            verilog: Verilog::generated(
                &described.top_name(&options),
                change(described.verilog(&options)?),
            ),
            state_path: Some(style.state_path().parse().expect("each style has a valid path")),
            style: Some(style),
        })
    }

    /// A user's Verilog. If its top module has a parameter `N`, that is set to the ring's size.
    ///
    /// Without a state path only the ports can be compared, in runs from power-on.
    pub fn new(ring: &RingModel, verilog: Verilog, state_path: Option<StatePath>) -> Self {
        Self { ring: ring.clone(), verilog: verilog.with_size(ring.n()), state_path, style: None }
    }

    /// The ring.
    pub fn ring(&self) -> &RingModel {
        &self.ring
    }

    /// The sources.
    pub fn verilog(&self) -> &Verilog {
        &self.verilog
    }

    /// Where the sources keep the ring's state, if that is known.
    pub fn state_path(&self) -> Option<&StatePath> {
        self.state_path.as_ref()
    }

    /// The style, if Ringsmith generated the Verilog.
    pub fn style(&self) -> Option<Style> {
        self.style
    }

    /// Refuses a scenario for another ring, or one that needs flip-flops which are out of reach.
    pub fn ensure_it_can_run(&self, scenario: &Scenario) -> Result<(), CosimError> {
        if scenario.ring != self.ring {
            let (scenario, hardware) = (scenario.ring.to_string(), self.ring.to_string());
            return Err(CosimError::OtherRing { scenario, hardware });
        }
        let needs_state = scenario.start != self.ring.power_on() || !scenario.faults.is_empty();
        if needs_state && self.state_path.is_none() { Err(CosimError::NoStatePath) } else { Ok(()) }
    }

    /// Every flip-flop, plane by plane. A bit that a cell has as a constant is left out.
    pub fn state_bits(&self) -> impl Iterator<Item = StateBit> {
        let ring = &self.ring;
        let bits = ring.field_planes().flat_map(move |(field, planes)| {
            planes.enumerate().flat_map(move |(bit, plane)| {
                (0..ring.n()).map(move |cell| StateBit {
                    cell,
                    plane,
                    field: field.name,
                    bit,
                    width: field.bits,
                })
            })
        });
        bits.filter(|bit| ring.constant(bit.cell, bit.plane).is_none())
    }
}
