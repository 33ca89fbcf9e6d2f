//! A co-simulated election as a VCD: every node's pins, with its role and messages by name.

use std::io;
use std::path::Path;

use ringsmith_protocol::Port;
use ringsmith_sim::election::view::{event_word, node_rows, packet_word};
use ringsmith_sim::election::{Event, Scenario};
use ringsmith_sim::files::FileError;
use ringsmith_sim::waveform::{self, Waveform, Writer};
use vcd::{IdCode, Value, VarType};

use super::pins::Flag;
use super::{Pins, Sight};

const NANOSECONDS_PER_CLOCK: u64 = 10;
const SIGNALS_SHOWN: [&str; 7] =
    ["role", "sent_left", "left_tx_strobe", "sent_right", "right_tx_strobe", "done", "error"];

/// Streams what a run shows to a file. The messages are those decoded from the wires. The roles
/// are the model's, since a node keeps its own in software, except for `error`.
pub struct Trace<'a> {
    scenario: &'a Scenario,
    waveform: Waveform,
    scopes: Vec<Scope>,
    clock: u64,
    /// The first error, kept so that recording need not return one.
    written: Result<(), FileError>,
}

/// One node's variables.
struct Scope {
    role: IdCode,
    sent: [IdCode; 2],
    leader_id: IdCode,
    levels: Vec<IdCode>,
    shown: Pins,
}

impl<'a> Trace<'a> {
    /// Opens `path`, which is replaced only by [`finish`](Self::finish).
    pub fn create(path: &Path, scenario: &'a Scenario) -> Result<Self, FileError> {
        let mut waveform = Waveform::create(path)?;
        let scopes = waveform.write(|vcd| declare(vcd, scenario))?;
        Ok(Self { scenario, waveform, scopes, clock: 0, written: Ok(()) })
    }

    /// Adds the next thing seen.
    pub fn record(&mut self, clock: u64, sight: Sight) {
        if self.written.is_err() {
            return;
        }
        let (layout, bits) = (&self.scenario.protocol.program().message, self.scenario.word_bits());
        self.written = self.waveform.write(|vcd| {
            if std::mem::replace(&mut self.clock, clock) != clock {
                vcd.timestamp(clock * NANOSECONDS_PER_CLOCK)?;
            }
            match sight {
                Sight::Pins { node, pins } => self.scopes[node].show(vcd, pins, bits),
                Sight::Carried { node, port, packet } => {
                    let signal = self.scopes[node].sent[port as usize];
                    vcd.change_string(signal, &packet_word(packet, layout))
                }
                Sight::Model(event @ (Event::Woke { node } | Event::Became { node, .. })) => {
                    self.scopes[node].name_role(vcd, &event_word(event, layout))
                }
                Sight::Model(_) => Ok(()),
            }
        });
    }

    /// Puts the file in place, with a GTKWave save file beside it.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.written?;
        self.waveform.write(|vcd| vcd.timestamp((self.clock + 1) * NANOSECONDS_PER_CLOCK))?;
        self.waveform.finish(&node_rows(self.scenario, &SIGNALS_SHOWN))
    }
}

impl Scope {
    fn name_role(&self, vcd: &mut Writer, role: &str) -> io::Result<()> {
        if self.shown.outputs.get(Flag::Error) {
            Ok(())
        } else {
            vcd.change_string(self.role, role)
        }
    }

    fn show(&mut self, vcd: &mut Writer, pins: Pins, bits: u32) -> io::Result<()> {
        if pins.outputs.get(Flag::Error) {
            self.name_role(vcd, "error")?;
        }
        let before = std::mem::replace(&mut self.shown, pins);
        for (&code, now, before) in itertools::izip!(&self.levels, pins.levels(), before.levels()) {
            if now != before {
                vcd.change_scalar(code, now.1)?;
            }
        }
        if pins.leader_id != before.leader_id {
            vcd.change_vector(self.leader_id, word(pins.leader_id, bits))?;
        }
        Ok(())
    }
}

fn word(value: Option<u32>, bits: u32) -> impl Iterator<Item = Value> {
    (0..bits).rev().map(move |bit| value.map_or(Value::X, |value| (value >> bit & 1 != 0).into()))
}

fn declare(vcd: &mut Writer, scenario: &Scenario) -> io::Result<Vec<Scope>> {
    let bits = scenario.word_bits();
    let (mut scopes, mut ids) = (Vec::new(), Vec::new());
    vcd.add_module("election")?;
    for node in 0..scenario.ids.len() {
        vcd.add_module(&format!("node{node}"))?;
        let mut text = |name: &str| vcd.add_var(VarType::String, 1, name, None);
        let role = text("role")?;
        let [left, right] = Port::BOTH.map(|port| text(&format!("sent_{port}")));
        let mut word = |name| waveform::declare(vcd, VarType::Wire, bits as usize, name);
        ids.push(word("id")?);
        let leader_id = word("leader_id")?;
        let shown = Pins::default();
        let levels =
            shown.levels().map(|(name, _)| vcd.add_wire(1, name)).collect::<Result<_, _>>()?;
        scopes.push(Scope { role, sent: [left?, right?], leader_id, levels, shown });
        vcd.upscope()?;
    }
    vcd.upscope()?;
    vcd.enddefinitions()?;
    vcd.timestamp(0)?;
    for (scope, code, &id) in itertools::izip!(&scopes, ids, &scenario.ids) {
        vcd.change_string(scope.role, "asleep")?;
        scope.sent.iter().try_for_each(|&code| vcd.change_string(code, "-"))?;
        vcd.change_vector(code, word(Some(id), bits))?;
        vcd.change_vector(scope.leader_id, word(None, bits))?;
        scope.levels.iter().try_for_each(|&code| vcd.change_scalar(code, false))?;
    }
    Ok(scopes)
}
