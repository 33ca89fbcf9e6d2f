//! The Verilog under test, and the ring that it claims to be.

mod power;
pub(crate) mod probe;

use ringsmith_hdl::ring::{Options, Ring, Style};
use ringsmith_sim::ring::RingModel;

pub use self::power::HardwareError;
use crate::tools::{Members, Port, PortError, PortMap, StatePath, Verilog};

/// Verilog that is meant to behave as a given ring.
#[derive(Clone, Debug)]
pub struct Hardware {
    ring: RingModel,
    verilog: Verilog,
    state_path: Option<StatePath>,
    ports: PortMap,
    /// The style, if the Verilog is ours.
    style: Option<Style>,
    /// Whether `ring` is only the votes of the protected ring that the Verilog is.
    is_voted: bool,
}

/// A ring that has a reset has it on the port `reset`, unless another is named.
fn with_own_reset(ring: &RingModel, ports: PortMap) -> Result<PortMap, PortError> {
    let is_unnamed = ring.has_reset() && ports.reset().is_none();
    if is_unnamed { ports.with_port("reset", "reset") } else { Ok(ports) }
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
        let described = Ring::of(ring);
        let options = Options { name: name.map(str::to_owned), style, ..Options::default() };
        Ok(Self {
            ring: ring.clone(),
            verilog: Verilog::generated(
                &described.top_name(&options),
                change(described.verilog(&options)?),
            ),
            state_path: Some(style.state_path().parse().expect("each style has a valid path")),
            ports: with_own_reset(ring, PortMap::default()).expect("no port has a name yet"),
            style: Some(style),
            is_voted: false,
        })
    }

    /// A user's Verilog. If its top module has a parameter `N`, that is set to the ring's size.
    ///
    /// Without a state path only the ports can be compared, in runs from power-on.
    pub fn new(ring: &RingModel, verilog: Verilog, state_path: Option<StatePath>) -> Self {
        let ports = with_own_reset(ring, PortMap::default()).expect("no port has a name yet");
        let verilog = verilog.with_size(ring.n());
        Self { ring: ring.clone(), verilog, state_path, ports, style: None, is_voted: false }
    }

    /// Gives the ports other names, a reset or tied inputs.
    pub fn with_ports(self, ports: PortMap) -> Result<Self, PortError> {
        ports.check_roles(&self.roles())?;
        Ok(Self { ports: with_own_reset(&self.ring, ports)?, ..self })
    }

    /// Protected hardware as the plain ring that its votes are, which is far easier to prove things
    /// about. Reading that as gates first proves that nothing but the votes matters.
    ///
    /// Any other hardware, and any whose copies cannot be found, stays as it is.
    #[must_use]
    pub fn through_votes(&self) -> Self {
        if !self.ring.is_protected() || self.state_path.is_none() {
            return self.clone();
        }
        Self { ring: self.ring.unprotected(), is_voted: true, ..self.clone() }
    }

    /// What [`Self::through_votes`] was given, if that was protected.
    pub fn behind_votes(&self) -> Option<Self> {
        let ring = || self.ring.clone().with_protection().expect("it had that");
        self.is_voted.then(|| Self { ring: ring(), is_voted: false, ..self.clone() })
    }

    pub(crate) fn with_members(&self, members: Members) -> Self {
        let state_path = self.state_path.clone().map(|path| path.with_members(members));
        Self { state_path, ..self.clone() }
    }

    /// What the top module calls its ports.
    pub fn ports(&self) -> &PortMap {
        &self.ports
    }

    /// Checks that a top module with these ports can be driven as the ring.
    pub fn check_ports(&self, found: &[Port]) -> Result<(), PortError> {
        self.ports.check(self.verilog.top(), &self.roles(), found)
    }

    /// The ring's ports, named by their roles.
    pub(crate) fn roles(&self) -> Vec<Port> {
        let ring = &self.ring;
        let inputs = ring.inputs().iter().map(|port| Port::input(port.name, ring.n()));
        let outputs =
            ring.outputs().iter().map(|port| Port::output(port.name, port.bits * ring.n()));
        [Port::input("clk", ring.clocks())].into_iter().chain(inputs).chain(outputs).collect()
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

    /// Whether the Verilog was compiled from the same rules as the model, so that agreeing with the
    /// model says nothing about those rules.
    pub fn shares_source_with_model(&self) -> bool {
        self.style.is_some() && Ring::of(&self.ring).is_compiled()
    }

    /// The style, if Ringsmith generated the Verilog.
    pub fn style(&self) -> Option<Style> {
        self.style
    }
}
