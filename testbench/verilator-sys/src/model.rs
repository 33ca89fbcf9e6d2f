//! A running instance of a compiled design.

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_void};
use std::iter::repeat;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::bus::Storage;
use crate::ffi::{Description, Functions, Instance, RisingCycles};
use crate::{Bus, Direction, Error, Signal, Variable, glue};

/// A compiled design. Clones share it, and threads may each make their own models from it.
#[derive(Clone, Debug)]
pub struct Library(Arc<Functions>);

/// One instance of a design.
#[derive(Debug)]
pub struct Model {
    library: Library,
    instance: Instance,
    /// Tells this model's buses, which hold its addresses, from any other's.
    identity: u64,
    variables: Vec<(Variable, Storage)>,
    /// Where a public variable has a port's name, this holds the variable.
    by_name: HashMap<String, usize>,
    stopped: Option<String>,
}

// SAFETY: the instance is owned, and each use first binds it to the calling thread.
unsafe impl Send for Model {}

/// How [`Model::run`] clocks the design in each cycle.
#[derive(Clone, Debug)]
pub enum Clock {
    /// These clocks fall and then rise.
    Every(Bus),
    /// These clocks fall, and then those rise whose bits are set in the words that follow each
    /// frame of inputs.
    Chosen(Bus),
    /// This clock only ever rises, which halves the evaluations. See [`Model::rising_clock`].
    Rising {
        /// The clock, which stays high.
        clock: Bus,
        /// Where the model remembers the clock's last level.
        last_levels: Bus,
    },
}

/// What [`Model::run`] does for each frame: set the inputs, lower the clock, read `before_edge`,
/// raise the clock and read `outputs`.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// The clock.
    pub clock: Clock,
    /// The signals that each frame of inputs sets.
    pub inputs: Bus,
    /// The signals at the start of each frame of outputs.
    pub outputs: Bus,
    /// The signals at the end of each frame of outputs.
    pub before_edge: Option<Bus>,
}

impl Cycle {
    /// The number of words that one cycle takes.
    pub fn input_words(&self) -> usize {
        match &self.clock {
            Clock::Chosen(clocks) => self.inputs.words() + clocks.words(),
            Clock::Every(_) | Clock::Rising { .. } => self.inputs.words(),
        }
    }

    /// The number of words that one cycle gives.
    pub fn output_words(&self) -> usize {
        self.outputs.words() + self.before_edge.as_ref().map_or(0, Bus::words)
    }
}

/// How a [`Model`] starts.
#[derive(Clone, Debug, Default)]
pub struct PowerOn {
    /// The inputs that are not low. A name that is no input is passed over.
    pub inputs: Vec<(String, u64)>,
    /// Values that the design leaves undefined are all zeros for 0, all ones for 1, and otherwise
    /// random with this seed. That needs the calls that `hooks.h` describes.
    pub undefined: u64,
}

impl Library {
    /// Loads a library.
    ///
    /// # Safety
    /// Loading runs the library's code, which must have been built as [`crate::glue`] describes.
    pub unsafe fn open(path: &Path) -> Result<Self, Error> {
        // SAFETY: the caller vouches for the library.
        Ok(Self(Arc::new(unsafe { Functions::load(path) }?)))
    }

    /// Powers on a new model, with every input low, and runs its `initial` blocks.
    pub fn instantiate(&self) -> Result<Model, Error> {
        self.power_on(&PowerOn::default())
    }

    /// Like [`instantiate`](Self::instantiate), with another start.
    pub fn power_on(&self, start: &PowerOn) -> Result<Model, Error> {
        static NEXT_IDENTITY: AtomicU64 = AtomicU64::new(0);
        let mut variables: Vec<(Variable, Storage)> = Vec::new();
        // SAFETY: `collect` is given the vector that it expects, and only a live instance is used.
        let instance = unsafe {
            let instance = (self.0.create)(start.undefined);
            if instance.is_null() {
                return Err(Error::Create);
            }
            (self.0.describe)(instance, collect, (&raw mut variables).cast());
            instance
        };
        let names = variables.iter().map(|(variable, _)| variable.name.clone());
        let mut model = Model {
            library: self.clone(),
            instance,
            identity: NEXT_IDENTITY.fetch_add(1, Ordering::Relaxed),
            by_name: names.zip(0..).collect(),
            variables,
            stopped: None,
        };
        for (name, value) in &start.inputs {
            let is_input =
                |&port: &Signal| model.variable(port).direction == Some(Direction::Input);
            if let Some(port) = model.port(name).ok().filter(is_input) {
                model.set(port, *value);
            }
        }
        model.settle()?;
        Ok(model)
    }
}

unsafe extern "C" fn collect(variables: *mut c_void, description: *const Description) {
    // SAFETY: `power_on` passes its vector, and the bridge a description with C strings.
    let (variables, description, scope, name) = unsafe {
        let description = &*description;
        let text = |pointer| CStr::from_ptr(pointer).to_string_lossy();
        let scope = (!description.scope.is_null()).then(|| text(description.scope));
        let variables = &mut *variables.cast::<Vec<(Variable, Storage)>>();
        (variables, description, scope, text(description.name))
    };
    // A scope's name starts with the model's, `TOP`, and then the top module's.
    let name =
        match scope.as_deref().map(|scope| scope.splitn(3, '.').collect::<Vec<_>>()).as_deref() {
            None => name.into_owned(),
            Some([_] | [_, "TOP"]) => return,
            Some([_, _, path]) => format!("{path}.{name}"),
            Some(_) => name.into_owned(),
        };
    // Newer versions of Verilator keep the backslash and the space around an escaped name.
    let name = if name.contains('\\') { name.replace(['\\', ' '], "") } else { name };
    let first_word = i64::from(description.first_word);
    let variable = Variable {
        name,
        direction: match description.direction {
            1 => Some(Direction::Input),
            2 => Some(Direction::Output),
            3 => Some(Direction::Inout),
            _ => None,
        },
        left: description.left.into(),
        right: description.right.into(),
        words: (description.words > 0)
            .then(|| first_word..first_word + i64::from(description.words)),
    };
    let storage = Storage {
        address: description.data as usize,
        bytes: description.word_bytes,
        width: variable.width(),
    };
    if storage.width <= 8 * storage.bytes {
        variables.push((variable, storage));
    }
}

impl Model {
    /// The ports, and then the public variables.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().map(|(variable, _)| variable)
    }

    /// The declaration behind a signal.
    pub fn variable(&self, signal: Signal) -> &Variable {
        &self.variables[signal.variable].0
    }

    /// A port of the top module.
    pub fn port(&self, name: &str) -> Result<Signal, Error> {
        let mut ports = self.variables().take_while(|variable| variable.direction.is_some());
        let index = ports.position(|port| port.name == name);
        Ok(self.whole(index.ok_or_else(|| Error::NoSignal(name.to_owned()))?, 0))
    }

    /// A public vector or port (`core.pc`), or a word of a public array (`ram.memory[7]`).
    pub fn signal(&self, name: &str) -> Result<Signal, Error> {
        let vector = || {
            let index = *self.by_name.get(name)?;
            self.variables[index].0.words.is_none().then(|| self.whole(index, 0))
        };
        let word = || {
            let (array, address) = name.strip_suffix(']')?.rsplit_once('[')?;
            let (index, address) = (*self.by_name.get(array)?, address.parse().ok()?);
            let words = self.variables[index].0.words.as_ref()?;
            words.contains(&address).then(|| self.whole(index, (address - words.start) as usize))
        };
        vector().or_else(word).ok_or_else(|| Error::NoSignal(name.to_owned()))
    }

    /// Every word of a public array, from the lowest address up.
    pub fn array(&self, name: &str) -> Result<Vec<Signal>, Error> {
        let words = self.by_name.get(name).and_then(|&index| {
            let words = self.variables[index].0.words.clone()?.count();
            Some((0..words).map(|word| self.whole(index, word)).collect())
        });
        words.ok_or_else(|| Error::NoSignal(name.to_owned()))
    }

    fn whole(&self, variable: usize, word: usize) -> Signal {
        Signal { variable, word, lowest: 0, width: self.variables[variable].1.width }
    }

    /// Lays out groups of signals as a frame. The bus is good for this model only.
    pub fn bus(&self, groups: impl IntoIterator<Item: IntoIterator<Item = Signal>>) -> Bus {
        Bus::new(self.identity, groups, |signal| {
            let (variable, storage) = &self.variables[signal.variable];
            let words = variable.words.clone().map_or(1, Iterator::count);
            assert!(signal.word < words, "the signal belongs to another design");
            Storage { address: storage.address + signal.word * storage.bytes, ..*storage }
        })
    }

    /// A quicker [`Clock::Every`], for a design that uses nothing of this port but its rising edge.
    ///
    /// The model is told that the clock was low, in place of being evaluated with it low. So
    /// [`Cycle::before_edge`] cannot be used with it.
    pub fn rising_clock(&self, port: &str) -> Result<Clock, Error> {
        let (clock, name) = (self.bus([[self.port(port)?]]), format!("{port}{}", glue::LAST_LEVEL));
        let found = self.variables().enumerate().filter(|(_, variable)| variable.name == name);
        let last_levels = self.bus(found.map(|(index, _)| [self.whole(index, 0)]));
        // Another version of Verilator may find edges in another way.
        Ok(if last_levels.words() == 0 {
            Clock::Every(clock)
        } else {
            Clock::Rising { clock, last_levels }
        })
    }

    /// The low 64 bits of a signal. A [`Bus`] is much faster for repeated use.
    pub fn get(&self, signal: Signal) -> u64 {
        let mut value = [0];
        self.read(&self.bus([[signal]]), &mut value);
        value[0]
    }

    /// Sets an input, or deposits a value in a register. Logic follows at the next evaluation.
    pub fn set(&mut self, signal: Signal, value: u64) {
        let bus = self.bus([[signal]]);
        // SAFETY: the bus is this model's.
        unsafe { bus.write([value].into_iter().chain(repeat(0))) }
    }

    /// Reads one frame, or as much of it as `frame` holds.
    pub fn read(&self, bus: &Bus, frame: &mut [u64]) {
        self.check(bus);
        // SAFETY: the bus is this model's.
        unsafe { bus.read(frame) }
    }

    /// Sets or deposits one frame, or as much of it as `frame` holds.
    pub fn write(&mut self, bus: &Bus, frame: &[u64]) {
        self.check(bus);
        // SAFETY: the bus is this model's.
        unsafe { bus.write(frame.iter().copied()) }
    }

    /// Turns the design's assertions on, as they are at first, or off.
    pub fn check_assertions(&mut self, on: bool) {
        // SAFETY: the instance is alive.
        unsafe { (self.library.0.check_assertions)(self.instance, on) }
    }

    /// Evaluates the design once, so that all logic follows from what has been set.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.enter()?;
        self.evaluate()
    }

    /// Runs `cycles` cycles, each of which takes a frame of `inputs` and fills one of `outputs`.
    ///
    /// # Panics
    /// If either slice is too short, or a bus is another model's.
    pub fn run(
        &mut self,
        cycle: &Cycle,
        cycles: usize,
        inputs: &[u64],
        outputs: &mut [u64],
    ) -> Result<(), Error> {
        if cycles == 0 {
            return Ok(());
        }
        [&cycle.inputs, &cycle.outputs]
            .into_iter()
            .chain(&cycle.before_edge)
            .for_each(|bus| self.check(bus));

        self.enter()?;
        // SAFETY: every bus is checked to be this model's.
        unsafe {
            match &cycle.clock {
                Clock::Rising { clock, last_levels } => {
                    assert!(cycle.before_edge.is_none(), "this clock is never low");
                    [clock, last_levels].into_iter().for_each(|bus| self.check(bus));
                    clock.write(repeat(1));
                    if let Some(bytes) = cycle.inputs.integer_bytes()
                        && cycle.outputs.integer_bytes() == Some(bytes)
                        && last_levels.integer_bytes() == Some(1)
                    {
                        return self.run_in_library(cycle, last_levels, cycles, inputs, outputs);
                    }
                    self.each_cycle(cycle, cycles, inputs, outputs, |_, _, _| {
                        last_levels.write(repeat(0));
                        Ok(())
                    })
                }
                Clock::Every(clock) | Clock::Chosen(clock) => {
                    self.check(clock);
                    self.each_cycle(cycle, cycles, inputs, outputs, |model, chosen, before_edge| {
                        clock.write(repeat(0));
                        model.evaluate()?;
                        cycle.before_edge.iter().for_each(|bus| bus.read(before_edge));
                        clock.write(chosen.iter().copied().chain(repeat(u64::MAX)));
                        Ok(())
                    })
                }
            }
        }
    }

    /// Has the library loop by itself, which halves the time of a small design's cycle.
    ///
    /// # Safety
    /// The buses must be this model's, and the cycle's two must hold integers of the same size.
    unsafe fn run_in_library(
        &mut self,
        cycle: &Cycle,
        last_levels: &Bus,
        count: usize,
        inputs: &[u64],
        outputs: &mut [u64],
    ) -> Result<(), Error> {
        let has_room = |words: usize, bus: &Bus| words / bus.words() >= count;
        assert!(has_room(inputs.len(), &cycle.inputs), "the inputs are too few");
        assert!(has_room(outputs.len(), &cycle.outputs), "the outputs have no room");
        let cycles = RisingCycles {
            inputs: cycle.inputs.alike[..].into(),
            last_levels: last_levels.alike[..].into(),
            outputs: cycle.outputs.alike[..].into(),
            count,
            input_words: inputs.as_ptr(),
            output_words: outputs.as_mut_ptr(),
        };
        // SAFETY: the instance is alive, and each slice has a frame for every cycle.
        unsafe { self.outcome((self.library.0.run)(self.instance, &cycles)) }
    }

    /// `edge` makes the clock rise. It is given the words that follow each frame's inputs, and
    /// those that follow its outputs.
    ///
    /// # Safety
    /// The cycle's buses must be this model's.
    #[inline(always)]
    unsafe fn each_cycle(
        &mut self,
        cycle: &Cycle,
        cycles: usize,
        mut inputs: &[u64],
        mut outputs: &mut [u64],
        mut edge: impl FnMut(&mut Self, &[u64], &mut [u64]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (input_words, output_words) = (cycle.input_words(), cycle.output_words());
        for _ in 0..cycles {
            let (input, output);
            (input, inputs) = inputs.split_at(input_words);
            (output, outputs) = outputs.split_at_mut(output_words);
            // SAFETY: the caller vouches for the buses.
            unsafe {
                cycle.inputs.write(input.iter().copied());
                edge(self, &input[cycle.inputs.words()..], &mut output[cycle.outputs.words()..])?;
                self.evaluate()?;
                cycle.outputs.read(output);
            }
        }
        Ok(())
    }

    fn check(&self, bus: &Bus) {
        assert_eq!(bus.model, self.identity, "the bus belongs to another model");
    }

    /// Binds the instance to this thread. One that has stopped half-way must not run again.
    fn enter(&mut self) -> Result<(), Error> {
        if let Some(reason) = &self.stopped {
            return Err(Error::Stopped(reason.clone()));
        }
        // SAFETY: the instance is alive.
        unsafe { (self.library.0.enter)(self.instance) };
        Ok(())
    }

    #[inline(always)]
    fn evaluate(&mut self) -> Result<(), Error> {
        // SAFETY: the instance is alive.
        unsafe { self.outcome((self.library.0.evaluate)(self.instance)) }
    }

    /// # Safety
    /// `failure` must be null or a C string, as the library returns.
    #[inline(always)]
    unsafe fn outcome(&mut self, failure: *const c_char) -> Result<(), Error> {
        // SAFETY: the caller vouches for the string.
        if failure.is_null() { Ok(()) } else { Err(self.stop(unsafe { CStr::from_ptr(failure) })) }
    }

    #[cold]
    fn stop(&mut self, reason: &CStr) -> Error {
        let reason = reason.to_string_lossy().into_owned();
        self.stopped = Some(reason.clone());
        Error::Stopped(reason)
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the instance is alive, and nothing can reach it afterwards.
        unsafe { (self.library.0.destroy)(self.instance) }
    }
}
