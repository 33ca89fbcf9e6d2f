//! A run as a waveform. Step `k` starts at `10k` ns, and its clock edge comes 5 ns later.

use std::io;
use std::path::Path;

use vcd::{IdCode, VarType};

use super::moment::indices;
use super::{Moment, Window};
use crate::bits::{bit, ones};
use crate::files::FileError;
use crate::ring::{Batch, RingModel};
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
    clock: Port,
    input: Port,
    output: Port,
    step: IdCode,
    cells: Vec<CellSignals>,
    /// The state last written, or nothing before the first.
    state: Vec<u64>,
}

struct Port {
    id: IdCode,
    width: usize,
    written: Vec<u64>,
}

struct CellSignals {
    fields: Vec<IdCode>,
    action: IdCode,
    written_action: Option<&'static str>,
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
        let mut port = |width, name| {
            declare(vcd, VarType::Wire, width, name).map(|id| Port {
                id,
                width,
                written: Vec::new(),
            })
        };
        let clock = port(ring.clocks(), "clk")?;
        let input = port(ring.n(), ring.input_name())?;
        let output = port(ring.n(), ring.output_name())?;
        let step = declare(vcd, VarType::Wire, 64, "step")?;
        let cell = |cell| {
            vcd.add_module(&format!("cell{cell}"))?;
            let fields = ring
                .fields()
                .iter()
                .map(|field| declare(vcd, VarType::Reg, field.bits, field.name));
            let fields = fields.collect::<io::Result<_>>()?;
            let action = declare(vcd, VarType::String, 1, "action")?;
            vcd.upscope().map(|()| CellSignals { fields, action, written_action: None })
        };
        let cells = (0..ring.n()).map(cell).collect::<io::Result<_>>()?;
        vcd.upscope()?;
        vcd.enddefinitions()?;
        Ok(Self { ring: ring.clone(), clock, input, output, step, cells, state: Vec::new() })
    }

    fn before_edge(
        &mut self,
        vcd: &mut Writer,
        batch: &Batch,
        index: usize,
        input: &[u64],
    ) -> io::Result<()> {
        let (words, planes) = (self.ring.plane_words(), self.ring.planes());
        let moment = Moment::at(&self.ring, batch, index, Some(&self.ring.stimulus(input)));
        vcd.timestamp(moment.step * PERIOD)?;
        let digits = moment.step.max(1).ilog2() as usize + 1;
        change(vcd, self.step, 0..digits.max(2), |at| bit(&[moment.step], at))?;
        self.clock.write(vcd, &vec![0; words])?;
        self.input.write(vcd, &input[..words])?;
        let frame = batch.frame_before(index);
        let output = match self.ring.is_arbiter() && index < batch.steps {
            true => &batch.frame(index)[(planes + 1) * words..],
            false => &frame[planes * words..][..words],
        };
        self.output.write(vcd, output)?;
        for (cell, signals) in self.cells.iter_mut().enumerate() {
            let action = moment.rule(cell).unwrap_or(NO_ACTION);
            if signals.written_action.replace(action) != Some(action) {
                vcd.change_string(signals.action, action)?;
            }
        }
        self.write_state(vcd, frame)
    }

    fn after_edge(&mut self, vcd: &mut Writer, input: &[u64], frame: &[u64]) -> io::Result<()> {
        let words = self.ring.plane_words();
        self.clock.write(vcd, if self.ring.has_own_clocks() { &input[words..] } else { &[1] })?;
        self.output.write(vcd, &frame[self.ring.planes() * words..][..words])?;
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
        frame[..self.ring.planes() * words].clone_into(&mut self.state);
        Ok(())
    }

    fn rows(&self) -> Vec<Row> {
        let name = |path: &str, width| shown_as(&format!("{TOP}.{path}"), width);
        let mut rows = vec![
            Row::Decimal(name("step", 64)),
            Row::Binary(name("clk", self.clock.width)),
            Row::Binary(name(self.ring.input_name(), self.input.width)),
            Row::Binary(name(self.ring.output_name(), self.output.width)),
        ];
        for cell in 0..self.ring.n().min(CELLS_SHOWN) {
            rows.push(Row::Heading(format!("cell {cell}")));
            rows.push(Row::Binary(name(&format!("cell{cell}.action"), 1)));
            let fields = self.ring.fields().iter();
            rows.extend(
                fields.map(|f| Row::Decimal(name(&format!("cell{cell}.{}", f.name), f.bits))),
            );
        }
        rows
    }
}

impl Port {
    fn write(&mut self, vcd: &mut Writer, plane: &[u64]) -> io::Result<()> {
        if self.written == plane {
            return Ok(());
        }
        plane.clone_into(&mut self.written);
        change(vcd, self.id, 0..self.width, |cell| bit(plane, cell))
    }
}
