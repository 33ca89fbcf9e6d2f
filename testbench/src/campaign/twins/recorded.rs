//! A block's inputs, clock by clock, as a waveform recorded them.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;

use itertools::Itertools;
use ringsmith_sim::assumptions::some_of;
use ringsmith_sim::bits;
use ringsmith_sim::files::{self, FileError, IoContext};
use vcd::{Command, IdCode, ScopeItem, Value, Var};

use crate::gates::Block;

/// The most bits that a waveform's inputs may have, over all of its clocks.
const MAX_BITS: usize = 1 << 32;

/// What a block's inputs were just before each rising edge of its clock.
#[derive(Clone, Debug)]
pub struct RecordedInputs {
    /// For each clock, whether the reset is active and then each bit of the free inputs.
    rows: Vec<u64>,
    row_words: usize,
    /// The inputs that were `x` or `z` at some edge.
    pub(super) undefined: Vec<String>,
}

/// Where a variable's bits go in a row, and whether they are inverted on the way.
struct Target<'a> {
    name: &'a str,
    first: usize,
    width: usize,
    inverted: bool,
}

impl Target<'_> {
    fn write(&self, digits: &[Value], row: &mut [u64]) {
        for position in 0..self.width {
            let level = digits.iter().nth_back(position) == Some(&Value::V1);
            if bits::bit(row, self.first + position) != (level != self.inverted) {
                bits::flip(row, self.first + position);
            }
        }
    }
}

/// Which of a waveform's variables are the block's ports.
struct Wiring<'a> {
    clock: IdCode,
    targets: Vec<Target<'a>>,
    /// The indices of each variable's targets.
    by_code: HashMap<IdCode, Vec<usize>>,
    row_words: usize,
}

impl<'a> Wiring<'a> {
    fn find(variables: &BTreeMap<&str, &Var>, block: &'a Block) -> io::Result<Self> {
        let reset = block.reset.iter().map(|(it, _)| Target {
            name: &it.name,
            first: 0,
            width: 1,
            inverted: !it.active_high,
        });
        let (mut targets, mut row_bits) = (reset.collect_vec(), 1);
        for (name, wires) in &block.circuit.inputs {
            targets.push(Target { name, first: row_bits, width: wires.len(), inverted: false });
            row_bits += wires.len();
        }
        let code = |name: &str, width| {
            variables.get(name).filter(|it| it.size as usize == width).map(|it| it.code)
        };
        let Some(clock) = code(&block.clock, 1) else {
            return Err(io::Error::other(format!("it has no clock `{}`", block.clock)));
        };
        let (codes, missing): (Vec<_>, Vec<_>) =
            targets.iter().map(|it| code(it.name, it.width).ok_or(it.name)).partition_result();
        if !missing.is_empty() {
            let names = some_of(&missing);
            return Err(io::Error::other(format!(
                "it lacks {names}, or has another width; record every input that is not tied"
            )));
        }
        let by_code = codes.into_iter().zip(0..).into_group_map();
        Ok(Self { clock, targets, by_code, row_words: row_bits.div_ceil(64) })
    }
}

/// A row, and which of its targets are undefined.
#[derive(Clone)]
struct Levels {
    row: Vec<u64>,
    undefined: Vec<bool>,
}

impl RecordedInputs {
    /// Reads the clock, the reset and the free inputs from the scope that has most of the block's
    /// ports. An input that changes at the very time of an edge is taken to change after it.
    pub fn read(path: &Path, block: &Block) -> Result<Self, FileError> {
        files::note_input(path)?;
        File::open(path)
            .and_then(|file| Self::parse(file, block))
            .cannot("take the inputs from", path)
    }

    fn parse(file: File, block: &Block) -> io::Result<Self> {
        let mut parser = vcd::Parser::new(BufReader::new(file));
        let header = parser.parse_header()?;
        let wiring = Wiring::find(&best_scope(&header.items, block), block)?;
        let Wiring { clock, targets, by_code, row_words } = wiring;

        let mut recorded = Self { rows: Vec::new(), row_words, undefined: Vec::new() };
        let mut now = Levels { row: vec![0; row_words], undefined: vec![true; targets.len()] };
        let (mut before_timestamp, mut clock_was_low) = (now.clone(), false);
        let mut ever_undefined = vec![false; targets.len()];
        for command in parser {
            let (code, digits) = match command? {
                Command::Timestamp(_) => {
                    before_timestamp.clone_from(&now);
                    continue;
                }
                Command::ChangeScalar(code, value) => (code, vec![value]),
                Command::ChangeVector(code, vector) => (code, vector.iter().collect()),
                _ => continue,
            };
            if code == clock {
                let level = digits.last().copied();
                if clock_was_low && level == Some(Value::V1) {
                    let Levels { row, undefined } = &before_timestamp;
                    recorded.rows.extend(row);
                    ever_undefined.iter_mut().zip(undefined).for_each(|(ever, now)| *ever |= now);
                }
                clock_was_low = level == Some(Value::V0);
            }
            for &index in by_code.get(&code).into_iter().flatten() {
                now.undefined[index] = digits.iter().any(|it| matches!(it, Value::X | Value::Z));
                targets[index].write(&digits, &mut now.row);
            }
            if recorded.rows.len() * 64 > MAX_BITS {
                return Err(io::Error::other("its inputs take more than the limit of 512 MiB"));
            }
        }
        let undefined = targets.iter().zip(ever_undefined).filter(|(_, ever)| *ever);
        recorded.undefined = undefined.map(|(it, _)| it.name.to_owned()).collect();
        if recorded.out_of_reset().is_empty() {
            return Err(io::Error::other(format!(
                "`{}` never rises in it while the block is out of reset",
                block.clock
            )));
        }
        Ok(recorded)
    }

    /// The number of rising edges.
    pub fn clocks(&self) -> u64 {
        (self.rows.len() / self.row_words) as u64
    }

    /// Bit 0 is the reset. After the last clock, the last row stays.
    pub(super) fn row(&self, clock: u64) -> &[u64] {
        &self.rows[clock.min(self.clocks() - 1) as usize * self.row_words..][..self.row_words]
    }

    /// The clocks before which an upset may fall.
    pub(super) fn out_of_reset(&self) -> Vec<u64> {
        (0..self.clocks()).filter(|&clock| self.row(clock)[0] & 1 == 0).collect()
    }

    pub(super) fn bytes(&self) -> Vec<u8> {
        self.rows.iter().flat_map(|word| word.to_le_bytes()).collect()
    }
}

/// The variables of the outermost scope among those that have most of the block's ports.
fn best_scope<'a>(items: &'a [ScopeItem], block: &Block) -> BTreeMap<&'a str, &'a Var> {
    let (circuit, mut scopes, mut best) = (&block.circuit, vec![items], BTreeMap::new());
    let reset = block.reset.iter().map(|(reset, _)| &reset.name);
    let inputs = circuit.inputs.keys().chain(reset).chain([&block.clock]).collect_vec();
    let score = |variables: &BTreeMap<&str, &Var>| {
        let has = |name: &&String| variables.contains_key(name.as_str());
        (inputs.iter().copied().filter(has).count(), circuit.outputs.keys().filter(has).count())
    };
    let mut next = 0;
    while let Some(&items) = scopes.get(next) {
        let mut variables = BTreeMap::new();
        for item in items {
            match item {
                ScopeItem::Scope(scope) => scopes.push(&scope.items),
                ScopeItem::Var(it) => _ = variables.insert(plain_name(&it.reference), it),
                _ => {}
            }
        }
        if score(&variables) > score(&best) {
            best = variables;
        }
        next += 1;
    }
    best
}

/// Some simulators join a vector's range to its name.
fn plain_name(reference: &str) -> &str {
    let name = reference.rsplit_once('[').filter(|(_, range)| range.contains(':'));
    name.map_or(reference, |(name, _)| name).trim_start_matches('\\')
}
