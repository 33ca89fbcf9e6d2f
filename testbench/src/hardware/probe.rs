//! Asking Verilator itself which bits a state path means.
//!
//! A compiled model knows a packed struct only as one vector, and Verilator 5.006 also forgets
//! which way a range runs. So a module that reads each name is bound into the design, and patterns
//! that are put into the variables show where it reads them from.

use std::fmt::Write;

use itertools::Itertools;
use ringsmith_sim::ring::StateBit;

use super::{Hardware, HardwareError};
use crate::tools::{BitRange, Members, StatePath, StatePathError, split_index};
use crate::verilator::{self, Effort, Model, Options, Signal};

const PROBE: &str = "ringsmith_probe";

/// What the probe has found.
#[derive(Clone, Debug, Default)]
pub(crate) struct Placing {
    pub members: Members,
    /// The ring's ports whose lowest index is on the left.
    pub ascending: Vec<String>,
}

impl Hardware {
    /// The same hardware, with the members of packed structs and arrays in its state path found.
    /// This takes a build by Verilator.
    pub fn with_state_located(&self) -> Result<Self, HardwareError> {
        Ok(self.with_members(place(self)?.members))
    }

    /// Whether the Verilog seems to have a packed array that counts upwards, such as
    /// `logic [0:N-1][1:0] x`. Tools flatten it to a vector, in which its elements run backwards.
    pub fn has_ascending_packed_array(&self) -> bool {
        let followed_by =
            |next| self.verilog.mentions(&format!(r"\[\s*[01]\s*:\s*[^0\s][^\]]*\]\s*{next}"));
        self.style.is_none()
            && (followed_by(r"\[[^;]*:")
                || self.verilog.mentions(r"\b(typedef|struct|enum)\b") && followed_by("[A-Za-z_]"))
    }
}

/// One name that the probe reads: the bit that stands for it, and the range that it selects from.
struct Reading {
    bit: StateBit,
    name: String,
    has_range: bool,
}

pub(crate) fn place(hardware: &Hardware) -> Result<Placing, HardwareError> {
    let (ring, ports) = (hardware.ring(), hardware.ports());
    let mut readings = Vec::new();
    if let Some(path) = hardware.state_path() {
        let reading = |bit| {
            let name = path.in_verilog(bit);
            Reading { bit, has_range: name.ends_with(']') && !is_escaped(&name), name }
        };
        readings.extend(ring.state_bits().map(reading).unique_by(|reading| reading.name.clone()));
    }
    let roles = hardware.roles();
    let ports = roles.iter().map(|role| ports.name(&role.name)).collect_vec();
    let top = hardware.verilog().top();
    let probed = hardware.verilog().clone().wrapped(top, text(top, &readings, &ports));
    let options = Options::default().all_public().effort(Effort::QuickBuild);
    let library = verilator::compile(&*probed.with_primitives()?, &options)?;
    let mut probe = Probe { model: hardware.at_rest(&library)? };

    let [lefts, rights] = [probe.read("left")?, probe.read("right")?];
    let range = |at: usize| BitRange { left: lefts[at] as i64, right: rights[at] as i64 };
    let ascending =
        ports.iter().zip(readings.len()..).filter(|&(_, at)| range(at).left < range(at).right);
    let ascending = ascending.map(|(&port, _)| port.to_owned()).collect();
    let mut members = Members::new();
    if let Some(path) = hardware.state_path() {
        let (widths, places) = (probe.read("width")?, probe.trace(path, &readings)?);
        for (at, (reading, (whole, lowest))) in readings.iter().zip(places).enumerate() {
            let (name, (_, needed)) = (path.expand(reading.bit), path.position(reading.bit));
            let lowest = match widths[at] as usize {
                found if found == needed => Some(lowest),
                1 if reading.has_range => slice(&name, range(at), needed, lowest),
                found => {
                    return Err(StatePathError::WrongWidth { path: name, found, needed }.into());
                }
            };
            let lowest = lowest.ok_or_else(|| StatePathError::NotFound(name.clone()))?;
            let each = (0..needed).map(|bit| ((name.clone(), bit), (whole.clone(), lowest + bit)));
            members.extend(each);
        }
    }
    Ok(Placing { members, ascending })
}

/// Whether the name ends inside an escaped one.
fn is_escaped(name: &str) -> bool {
    name.rsplit(' ').next().is_some_and(|last| last.contains('\\'))
}

/// Where the i-th `width` bits of a vector start, given where its bit `name`, or `vector[i]`, is.
fn slice(name: &str, range: BitRange, width: usize, place_of_bit: usize) -> Option<usize> {
    let (_, index) = split_index(name)?;
    Some(place_of_bit.checked_sub(range.position(index)?)? + range.slice(index, width)?)
}

fn text(top: &str, readings: &[Reading], ports: &[&str]) -> String {
    let mut body = String::new();
    let mut set = |array: &str, at: usize, value: String| {
        let _ = writeln!(body, "    {array}[{at}] = 64'({value});");
    };
    let mut ranges = Vec::new();
    for (at, Reading { name, has_range, .. }) in readings.iter().enumerate() {
        set("value", at, format!("$unsigned({top}.{name} )"));
        set("width", at, format!("$bits({top}.{name} )"));
        let vector = name.rsplit_once('[').filter(|_| *has_range);
        ranges.extend(vector.map(|(vector, _)| (at, vector.to_owned())));
    }
    ranges.extend((readings.len()..).zip(ports.iter().map(|port| format!("\\{port}"))));
    for (at, vector) in ranges {
        set("left", at, format!("$left({top}.{vector} )"));
        set("right", at, format!("$right({top}.{vector} )"));
    }
    let last = readings.len() + ports.len();
    format!(
        "module {PROBE};
  logic strobe = 0;
  logic [63:0] value [0:{last}], width [0:{last}], left [0:{last}], right [0:{last}];
  always @(posedge strobe) begin
{body}  end
endmodule
bind {top} {PROBE} {PROBE} ();
"
    )
}

struct Probe {
    model: Model,
}

impl Probe {
    fn read(&mut self, array: &str) -> Result<Vec<u64>, HardwareError> {
        let strobe = self.model.signal(&format!("{PROBE}.strobe"))?;
        for level in [0, 1] {
            self.model.set(strobe, level);
            self.model.settle()?;
        }
        let words = self.model.array(&format!("{PROBE}.{array}"))?;
        Ok(words.into_iter().map(|word| self.model.get(word)).collect())
    }

    /// For each reading, the variable or word that holds it, and the position of its lowest bit.
    fn trace(
        &mut self,
        path: &StatePath,
        readings: &[Reading],
    ) -> Result<Vec<(String, usize)>, HardwareError> {
        let mut wholes: Vec<(String, Signal)> = Vec::new();
        for reading in readings {
            let name = path.expand(reading.bit);
            let ends = name.match_indices(['.', '[']).map(|(at, _)| at).chain([name.len()]);
            let mut found = ends.filter_map(|end| {
                Some((name[..end].to_owned(), self.model.signal(&name[..end]).ok()?))
            });
            wholes.push(found.next_back().ok_or_else(|| StatePathError::NotFound(name.clone()))?);
        }
        let signals = wholes.iter().map(|&(_, signal)| signal).unique().collect_vec();
        let widest = signals.iter().map(|signal| signal.width()).max().unwrap_or(1);
        let mut lowest_bits = |level: &dyn Fn(usize) -> bool| -> Result<Vec<bool>, HardwareError> {
            for signal in &signals {
                for position in 0..signal.width() {
                    self.model.set(signal.bit(position), level(position).into());
                }
            }
            Ok(self.read("value")?.iter().map(|value| value & 1 == 1).collect())
        };
        // A wire loses what is put into it to its driver.
        for level in [true, false] {
            let seen = lowest_bits(&|_| level)?;
            if let Some((reading, _)) = readings.iter().zip(seen).find(|(_, bit)| *bit != level) {
                return Err(StatePathError::NotRegister(path.expand(reading.bit)).into());
            }
        }
        let mut places = wholes.into_iter().map(|(name, _)| (name, 0)).collect_vec();
        for digit in 0..=widest.ilog2() {
            let seen = lowest_bits(&|position| position >> digit & 1 == 1)?;
            for ((_, position), bit) in places.iter_mut().zip(seen) {
                *position |= usize::from(bit) << digit;
            }
        }
        Ok(places)
    }
}
