//! One design at one size, and the names of its flip-flops.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cell::Cell;
use super::interface::Interface;
use super::{
    Additions, Algorithm, Field, Legality, Params, Port, PortRole, RingError, RuleFile, Shown,
    StateBit, StepProgram, builtin, with_states,
};
use crate::typed;

/// The reference model of a ring of a given design and size. Copies are cheap.
#[derive(Clone)]
pub struct RingModel {
    ring: Arc<Bare>,
    form: Arc<Form>,
    additions: Additions,
}

/// What all forms of a ring share.
struct Bare {
    algorithm: Algorithm,
    legality: Legality,
    form: Arc<Form>,
    shown: OnceLock<Shown>,
}

/// The ring itself, or a transformation of it.
struct Form {
    cell: Cell,
    /// The form that this one was made from.
    inner: Option<Arc<Form>>,
    program: OnceLock<StepProgram>,
}

impl Form {
    fn new(cell: Cell, inner: Option<Arc<Form>>) -> Arc<Self> {
        Arc::new(Self { cell, inner, program: OnceLock::new() })
    }
}

impl RingModel {
    /// The built-in ring called `design` with `n` cells. `states` is K for `dijkstra-k`, by default `n`.
    pub fn new(design: &str, n: usize, states: Option<u32>) -> Result<Self, RingError> {
        let file = builtin(design)?;
        Self::from_rules(&file, n, &with_states(&file, &Params::new(), states)?)
    }

    /// The ring that `file` describes, with `n` cells and with `params` in place of its own values.
    ///
    /// ```
    /// use ringsmith_sim::ring::{Params, RingModel, RuleFile};
    ///
    /// let text = "ring relay  var x : 0..2  rule copy: x != left.x -> x := left.x  token enabled";
    /// let ring = RingModel::from_rules(&RuleFile::new("relay.ring", text), 5, &Params::new())?;
    /// assert_eq!(ring.state_bits().count(), 10);
    /// # Ok::<(), ringsmith_sim::ring::RingError>(())
    /// ```
    pub fn from_rules(file: &RuleFile, n: usize, params: &Params) -> Result<Self, RingError> {
        let algorithm = file.at(n, params)?;
        if algorithm.rules.is_empty() {
            return Err(RingError::Question(file.path().into()));
        }
        let form = Form::new(Cell::of(&algorithm), None);
        let (legality, shown) = (Legality::of(&algorithm), OnceLock::new());
        let ring = Arc::new(Bare { algorithm, legality, form: form.clone(), shown });
        Ok(Self { ring, form, additions: Additions::default() })
    }

    /// The same ring, made of `cell`, which is a transformation of its own.
    pub(super) fn made_of(self, cell: Cell) -> Self {
        Self { form: Form::new(cell, Some(self.form)), ..self }
    }

    /// The ring before its last transformation, if it has had one.
    pub(super) fn inner(&self) -> Option<Self> {
        Some(Self { form: self.form.inner.clone()?, ..self.clone() })
    }

    /// Records which transformations have made it.
    pub(super) fn named(self, additions: Additions) -> Self {
        Self { additions, ..self }
    }

    /// What has been added to the bare ring.
    pub fn additions(&self) -> Additions {
        self.additions
    }

    /// The ring with nothing added.
    pub fn bare(&self) -> Self {
        let (ring, form) = (self.ring.clone(), self.ring.form.clone());
        Self { ring, form, additions: Additions::default() }
    }

    /// The same file, parameters and additions with `n` cells.
    pub fn resized(&self, n: usize) -> Result<Self, RingError> {
        let Algorithm { file, overrides, .. } = self.algorithm();
        Self::from_rules(file, n, overrides)?.with(self.additions())
    }

    /// The design's name.
    pub fn name(&self) -> &'static str {
        self.algorithm().name
    }

    /// The rules.
    pub fn algorithm(&self) -> &Algorithm {
        &self.ring.algorithm
    }

    /// Which states are legal.
    pub fn legality(&self) -> &Legality {
        &self.ring.legality
    }

    /// What quick searches show about whether it stabilizes.
    pub fn shown(&self) -> &Shown {
        self.ring.shown.get_or_init(|| Shown::of(&self.bare()))
    }

    pub(super) fn cell(&self) -> &Cell {
        &self.form.cell
    }

    fn interface(&self) -> &Interface {
        &self.cell().interface
    }

    /// One step of a [`Run`](super::Run), as operations on planes.
    pub fn step_program(&self) -> &StepProgram {
        self.form.program.get_or_init(|| StepProgram::of(self))
    }

    /// The names of the rules.
    pub fn rule_names(&self) -> impl ExactSizeIterator<Item = &'static str> + '_ {
        self.algorithm().rules.iter().map(|rule| rule.name)
    }

    /// The number of cells.
    pub fn n(&self) -> usize {
        self.algorithm().n
    }

    /// What it is: `ring` or `arbiter`.
    pub fn noun(&self) -> &'static str {
        self.interface().noun
    }

    /// Whether the outputs follow the inputs within the clock, so that they are worth seeing
    /// before an edge as well as after it.
    pub fn has_early_outputs(&self) -> bool {
        self.output_plane(PortRole::Grant).is_some()
    }

    /// The first plane of the output that has this role, counted from the first output's.
    pub fn output_plane(&self, role: PortRole) -> Option<usize> {
        self.output_planes().find(|(port, _)| port.role == role).map(|(_, planes)| planes.start)
    }

    /// Whether each cell has a clock of its own.
    pub fn has_own_clocks(&self) -> bool {
        self.algorithm().has_own_clocks()
    }

    /// Whether a cell can hold a token.
    pub fn has_token(&self) -> bool {
        self.algorithm().token.is_some()
    }

    /// The width of the port `clk`.
    pub fn clocks(&self) -> usize {
        if self.has_own_clocks() { self.n() } else { 1 }
    }

    /// The input ports, of one bit a cell: `go` or `req`, then the coins.
    pub fn inputs(&self) -> &[Port] {
        &self.interface().inputs
    }

    /// The output ports, with `token` or `grant` first. There may be none.
    pub fn outputs(&self) -> &[Port] {
        &self.interface().outputs
    }

    /// Each output port with its planes, counted from the first output's.
    pub fn output_planes(&self) -> impl Iterator<Item = (Port, Range<usize>)> + '_ {
        spans(self.outputs(), |port| port.bits)
    }

    /// The number of output bits in a cell.
    pub fn output_bits(&self) -> usize {
        self.outputs().iter().map(|port| port.bits).sum()
    }

    /// The name of the port that lets cells move: `go`, or `req`.
    pub fn input_name(&self) -> &'static str {
        self.inputs()[0].name
    }

    /// The name of the first output, which in a ring with a token is `token` or `grant`.
    pub fn output_name(&self) -> &'static str {
        self.outputs().first().map_or("token", |port| port.name)
    }

    /// The registers of a cell, in the order of their planes.
    pub fn fields(&self) -> &[Field] {
        &self.interface().fields
    }

    /// Each field with the planes that hold it, least significant first.
    pub fn field_planes(&self) -> impl Iterator<Item = (Field, Range<usize>)> + '_ {
        spans(self.fields(), |field| field.bits)
    }

    /// Finds a field by its name, in any letter case unless that tells two apart.
    pub fn field(&self, name: &str) -> Result<(Field, Range<usize>), RingError> {
        let exact = self.field_planes().find(|(field, _)| field.name == name.trim());
        let name = typed::name("field", name, self.fields().iter().map(|field| field.name))?;
        let alike = || self.field_planes().find(|(field, _)| field.name == name);
        Ok(exact.or_else(alike).expect("it is one of these"))
    }

    /// The number of state bits in a cell.
    pub fn planes(&self) -> usize {
        self.cell().planes()
    }

    /// The number of words that hold one bit of every cell.
    pub fn plane_words(&self) -> usize {
        self.n().div_ceil(64)
    }

    /// The fields and then the outputs, each with the planes of a frame that hold it.
    pub fn signals(&self) -> impl Iterator<Item = (&'static str, Range<usize>)> + '_ {
        let after_the_state =
            |planes: Range<usize>| self.planes() + planes.start..self.planes() + planes.end;
        let outputs =
            self.output_planes().map(move |(port, planes)| (port.name, after_the_state(planes)));
        self.field_planes().map(|(field, planes)| (field.name, planes)).chain(outputs)
    }

    /// The name of a plane of one of the [`signals`](Self::signals), such as `t` or `x[1]`.
    ///
    /// # Panics
    /// If there is no such plane.
    pub fn plane_name(&self, plane: usize) -> String {
        let (name, planes) =
            self.signals().find(|(_, planes)| planes.contains(&plane)).expect("a plane");
        match planes.len() {
            1 => name.into(),
            _ => format!("{name}[{}]", plane - planes.start),
        }
    }

    /// The value of a bit that this cell has as a constant and not as a flip-flop.
    pub fn constant(&self, cell: usize, plane: usize) -> Option<bool> {
        if cell != 0 && cell != self.n() - 1 {
            return None;
        }
        let plane = plane % self.planes_of_a_copy();
        let variable = self.algorithm().variables.iter().find(|it| it.bits.contains(&plane))?;
        let code = variable.code(variable.fixed_in(cell, self.n())?);
        Some(code >> (plane - variable.bits.start) & 1 == 1)
    }

    /// Every flip-flop, plane by plane. A bit that a cell has as a constant is left out.
    pub fn state_bits(&self) -> impl Iterator<Item = StateBit> {
        let planes = self.field_planes().flat_map(|(field, planes)| {
            planes.enumerate().map(move |(position, plane)| (field, position, plane))
        });
        let bits = planes.flat_map(|(field, position, plane)| {
            (0..self.n()).map(move |cell| StateBit { cell, plane, field, position })
        });
        bits.filter(|bit| self.constant(bit.cell, bit.plane).is_none())
    }
}

/// Each item with its place when all are laid end to end.
fn spans<T: Copy>(items: &[T], bits: fn(&T) -> usize) -> impl Iterator<Item = (T, Range<usize>)> {
    items.iter().scan(0, move |end, item| {
        *end += bits(item);
        Some((*item, *end - bits(item)..*end))
    })
}

impl PartialEq for RingModel {
    fn eq(&self, other: &Self) -> bool {
        (self.algorithm(), self.additions()) == (other.algorithm(), other.additions())
    }
}

impl Eq for RingModel {}

impl fmt::Display for RingModel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let adjectives = self.additions.adjectives();
        write!(out, "{adjectives}{} {} of {}", self.name(), self.noun(), self.n())?;
        match (self.states(), self.algorithm().settings()) {
            (Some(states), _) => write!(out, " with {states} states"),
            (None, settings) if settings.is_empty() => Ok(()),
            (None, settings) => write!(out, " with {settings}"),
        }
    }
}

impl fmt::Debug for RingModel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
