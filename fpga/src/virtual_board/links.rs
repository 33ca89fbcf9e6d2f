//! The pins that lead to other boards. Bit i of a word of levels is the ith of [`link_roles`].

use itertools::Itertools;
use ringsmith_hdl::board::{Polarity, Role, link_roles};
use ringsmith_testbench::tools::ToolError;
use ringsmith_testbench::verilator::{Bus, Model, Signal};

use crate::board::Assembly;

pub(super) struct Links {
    inputs: Bus,
    /// The bit that each of the inputs has in a word of levels.
    input_bits: Vec<usize>,
    /// Every link pin and then the first LED, which a referee needs at every clock too.
    watched: Bus,
    count: usize,
    led_polarity: Polarity,
    sampled: u32,
}

impl Links {
    pub fn new(
        model: &Model,
        assembly: &Assembly,
        pin: impl Fn(Role) -> Result<Option<Signal>, ToolError>,
    ) -> Result<Self, ToolError> {
        let bus = |roles: Vec<Role>| {
            let pins = roles.into_iter().filter_map(|role| pin(role).transpose());
            Ok::<_, ToolError>(model.bus([pins.collect::<Result<Vec<_>, _>>()?]))
        };
        let roles = link_roles(assembly.contents().cable()).collect_vec();
        let input_bits =
            roles.iter().positions(|role| matches!(role, Role::LinkIn(_))).collect_vec();
        Ok(Self {
            inputs: bus(input_bits.iter().map(|&bit| roles[bit]).collect())?,
            input_bits,
            watched: bus([&roles[..], &[Role::Led(0)]].concat())?,
            count: roles.len(),
            led_polarity: assembly.board().pins.leds()[0],
            sampled: 0,
        })
    }

    pub fn drive(&self, model: &mut Model, levels: u32) {
        let bits = self.input_bits.iter().rev();
        let packed = bits.fold(0, |word, bit| word << 1 | u64::from(levels >> bit & 1));
        model.write(&self.inputs, &[packed]);
    }

    pub fn sample(&mut self, model: &Model) {
        let mut word = [0];
        model.read(&self.watched, &mut word);
        self.sampled = word[0] as u32;
    }

    pub fn levels(&self) -> u32 {
        self.sampled & !(1 << self.count)
    }

    pub fn is_led_lit(&self) -> bool {
        (self.sampled >> self.count == 1) == (self.led_polarity == Polarity::ActiveHigh)
    }
}
