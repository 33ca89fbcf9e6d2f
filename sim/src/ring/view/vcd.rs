//! A run as a waveform. Step `k` starts at `10k` ns, and its clock edge comes 5 ns later.

use std::io;
use std::path::Path;

use vcd::{IdCode, VarType};

use super::Window;
use super::moment::indices;
use crate::bits::{bit, ones};
use crate::files::FileError;
use crate::ring::{Batch, CellSet, RingModel};
use crate::waveform::{Row, Waveform, Writer, change, declare, shown_as};

const PERIOD: u64 = 10;
const TOP: &str = "ring";
/// The cells that the GTKWave save file opens.
const CELLS_SHOWN: usize = 16;
const NO_ACTION: &str = "-";

/// Streams the ports, every cell's registers and every cell's action to a VCD.
///
/// Registers and outputs are the frames' own values. `action` is the model's name for what the
/// cell does, given those values.
pub struct RingVcd {
    waveform: Waveform,
    signals: Signals,
    window: Window,
    /// The time at which the last step written ends.
    end: u64,
}

struct Signals {
    ring: RingModel,
    clock: Bus,
    inputs: Vec<Bus>,
    outputs: Vec<Bus>,
    step: IdCode,
    cells: Vec<CellSignals>,
    /// For each rule, the cells whose action it was last written as. There is none before the first.
    fired: Option<Vec<CellSet>>,
    /// The state last written, or nothing before the first.
    state: Vec<u64>,
}

struct Bus {
    name: &'static str,
    id: IdCode,
    cells: usize,
    /// The bits for each cell, which are as many planes.
    bits: usize,
    written: Vec<u64>,
}

struct CellSignals {
    fields: Vec<IdCode>,
    action: IdCode,
}

impl RingVcd {
    /// Opens `path` for the steps in `window`.
    pub fn create(path: &Path, ring: &RingModel, window: Window) -> Result<Self, FileError> {
        let mut waveform = Waveform::create(path)?;
        let signals = waveform.write(|vcd| Signals::declare(vcd, ring))?;
        Ok(Self { waveform, signals, window, end: 0 })
    }

    /// Writes the next batch.
    pub fn record(&mut self, batch: &Batch) -> Result<(), FileError> {
        let Self { waveform, signals, window, end } = self;
        waveform.write(|vcd| {
            if batch.steps == 0 && window.contains(&batch.first_step) {
                *end = batch.first_step * PERIOD + PERIOD / 2;
                signals.before_edge(vcd, batch, 0, &vec![0; signals.ring.input_words()])?;
            }
            indices(batch, window).try_for_each(|index| {
                *end = (batch.first_step + index as u64 + 1) * PERIOD;
                signals.before_edge(vcd, batch, index, batch.input(index))?;
                vcd.timestamp(*end - PERIOD / 2)?;
                signals.after_edge(vcd, batch.input(index), batch.frame(index))
            })
        })
    }

    /// Completes the file, and writes a GTKWave save file beside it.
    pub fn finish(mut self) -> Result<(), FileError> {
        self.waveform.write(|vcd| vcd.timestamp(self.end))?;
        self.waveform.finish(&self.signals.rows())
    }
}

impl Signals {
    fn declare(vcd: &mut Writer, ring: &RingModel) -> io::Result<Self> {
        vcd.add_module(TOP)?;
        let mut port = |name, cells, bits| {
            let id = declare(vcd, VarType::Wire, cells * bits, name)?;
            Ok(Bus { name, id, cells, bits, written: Vec::new() })
        };
        let clock = port("clk", ring.clocks(), 1)?;
        let [inputs, outputs] = [ring.inputs(), ring.outputs()].map(|ports| {
            ports.iter().map(|it| port(it.name, ring.n(), it.bits)).collect::<io::Result<_>>()
        });
        let (inputs, outputs) = (inputs?, outputs?);
        let step = declare(vcd, VarType::Wire, 64, "step")?;
        let cell = |cell| {
            vcd.add_module(&format!("cell{cell}"))?;
            let fields = ring
                .fields()
                .iter()
                .map(|field| declare(vcd, VarType::Reg, field.bits, field.register));
            let fields = fields.collect::<io::Result<_>>()?;
            let action = declare(vcd, VarType::String, 1, "action")?;
            vcd.upscope().map(|()| CellSignals { fields, action })
        };
        let cells = (0..ring.n()).map(cell).collect::<io::Result<_>>()?;
        vcd.upscope()?;
        vcd.enddefinitions()?;
        Ok(Self {
            ring: ring.clone(),
            clock,
            inputs,
            outputs,
            step,
            cells,
            fired: None,
            state: Vec::new(),
        })
    }

    fn before_edge(
        &mut self,
        vcd: &mut Writer,
        batch: &Batch,
        index: usize,
        input: &[u64],
    ) -> io::Result<()> {
        let layout = self.ring.frame_layout();
        let (step, frame) = (batch.first_step + index as u64, batch.frame_before(index));
        vcd.timestamp(step * PERIOD)?;
        let digits = step.max(1).ilog2() as usize + 1;
        change(vcd, self.step, 0..digits.max(2), |at| bit(&[step], at))?;
        self.clock.write(vcd, &vec![0; self.clock.cells.div_ceil(64)])?;
        Bus::write_all(&mut self.inputs, vcd, input)?;
        let output = match self.ring.has_early_outputs() && index < batch.steps {
            true => &batch.frame(index)[layout.early_outputs],
            false => &frame[layout.outputs],
        };
        Bus::write_all(&mut self.outputs, vcd, output)?;
        let (state, stimulus) = (self.ring.state_from_words(frame), self.ring.stimulus(input));
        self.write_actions(vcd, self.ring.survey(&state, Some(&stimulus)).fired)?;
        self.write_state(vcd, frame)
    }

    /// A cell's action is the first rule by which it moves.
    fn write_actions(&mut self, vcd: &mut Writer, fired: Vec<CellSet>) -> io::Result<()> {
        let action = |fired: &[CellSet], cell| fired.iter().position(|cells| cells.contains(cell));
        let (old, rules) = (self.fired.as_deref(), &self.ring.algorithm().rules);
        let changed = CellSet::from_word_fn(self.ring.n(), |word| {
            let Some(old) = old else { return u64::MAX };
            old.iter()
                .zip(&fired)
                .fold(0, |any, (old, new)| any | old.words()[word] ^ new.words()[word])
        });
        for cell in changed.iter() {
            let new = action(&fired, cell);
            if old.is_none_or(|old| action(old, cell) != new) {
                let name = new.map_or(NO_ACTION, |rule| rules[rule].name);
                vcd.change_string(self.cells[cell].action, name)?;
            }
        }
        self.fired = Some(fired);
        Ok(())
    }

    fn after_edge(&mut self, vcd: &mut Writer, input: &[u64], frame: &[u64]) -> io::Result<()> {
        let words = self.ring.plane_words();
        self.clock.write(
            vcd,
            if self.ring.has_own_clocks() { &input[self.inputs.len() * words..] } else { &[1] },
        )?;
        Bus::write_all(&mut self.outputs, vcd, &frame[self.ring.frame_layout().outputs])?;
        self.write_state(vcd, frame)
    }

    fn write_state(&mut self, vcd: &mut Writer, frame: &[u64]) -> io::Result<()> {
        let (n, words) = (self.ring.n(), self.ring.plane_words());
        for (field, (_, planes)) in self.ring.field_planes().enumerate() {
            for word in 0..words {
                let differs =
                    |at: usize| self.state.get(at).map_or(u64::MAX, |old| old ^ frame[at]);
                let changed =
                    planes.clone().fold(0, |any, plane| any | differs(plane * words + word));
                for cell in ones(changed).map(|lane| 64 * word + lane).take_while(|&cell| cell < n)
                {
                    let id = self.cells[cell].fields[field];
                    change(vcd, id, planes.clone(), |plane| bit(&frame[plane * words..], cell))?;
                }
            }
        }
        frame[self.ring.frame_layout().state].clone_into(&mut self.state);
        Ok(())
    }

    fn rows(&self) -> Vec<Row> {
        let name = |path: &str, width| shown_as(&format!("{TOP}.{path}"), width);
        let mut rows = vec![Row::Decimal(name("step", 64))];
        let ports = [&self.clock].into_iter().chain(&self.inputs).chain(&self.outputs);
        rows.extend(ports.map(|port| Row::Binary(name(port.name, port.cells * port.bits))));
        for cell in 0..self.ring.n().min(CELLS_SHOWN) {
            rows.push(Row::Heading(format!("cell {cell}")));
            rows.push(Row::Binary(name(&format!("cell{cell}.action"), 1)));
            let fields = self.ring.fields().iter();
            rows.extend(
                fields.map(|f| Row::Decimal(name(&format!("cell{cell}.{}", f.register), f.bits))),
            );
        }
        rows
    }
}

impl Bus {
    /// Writes ports whose planes lie one after the other.
    fn write_all(ports: &mut [Self], vcd: &mut Writer, mut planes: &[u64]) -> io::Result<()> {
        ports.iter_mut().try_for_each(|port| {
            let own;
            (own, planes) = planes.split_at(port.bits * port.cells.div_ceil(64));
            port.write(vcd, own)
        })
    }

    fn write(&mut self, vcd: &mut Writer, planes: &[u64]) -> io::Result<()> {
        if self.written == planes {
            return Ok(());
        }
        planes.clone_into(&mut self.written);
        let Self { cells, bits, .. } = *self;
        change(vcd, self.id, 0..cells * bits, |at| {
            bit(&planes[at % bits * cells.div_ceil(64)..], at / bits)
        })
    }
}
