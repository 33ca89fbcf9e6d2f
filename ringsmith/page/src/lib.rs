//! What the web page asks of the models. It sends one [request](Request) at a time, as JSON.
//!
//! A run is a scenario and a place in it. Going back moves the place, and a change by hand drops
//! what lay ahead, so what is on the screen can always be saved and replayed by the command.

mod election;
mod ring;
mod view;
#[cfg(target_family = "wasm")]
mod wasm;

use anyhow::{Context, Result, bail, ensure};
use ringsmith_protocol::Builtin;
use ringsmith_sim::election::Port;
use ringsmith_sim::ring::{CATALOGUE, Params, RuleFile, Scenario};
use ringsmith_sim::scenario::ScenarioFile;
use serde::Deserialize;
use serde_json::{Value, json};

use self::election::ElectionRun;
use self::ring::RingRun;
use self::view::{Refusal, Verdict, View};

/// The most cells or nodes that can be told apart on a screen.
const MAX_SIZE: usize = 32;
/// The longest run that is kept.
const MAX_STEPS: u64 = 10_000;

/// Something that the page asks for. The answer is the new view, unless stated.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    /// List the built-in designs.
    Catalogue,
    /// Start a run of a design.
    Design(WrittenDesign),
    /// Take up a saved run.
    Open {
        /// The text of a scenario file.
        scenario: String,
        /// The steps already taken.
        at: u64,
    },
    /// Go to another step of the run.
    Seek {
        /// The steps before it.
        at: u64,
    },
    /// Go one step on, as recorded or else as the scheduler chooses.
    Step,
    /// Change who chooses from here on.
    Schedule {
        /// One of the view's schedulers.
        scheduler: String,
    },
    /// Start again from a random state or order of IDs.
    Scramble {
        /// Decides which.
        seed: u64,
    },
    /// Change the run by hand.
    Touch(Touch),
    /// Search all runs of the design. The answer is a verdict.
    Check,
    /// The answer is the design's Verilog.
    Verilog,
    /// The answer is the diagram of the run so far, in SVG.
    Picture,
}

/// A ring or an election, as the user has written it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WrittenDesign {
    kind: view::Kind,
    text: String,
    /// The number of cells, or the list of IDs.
    size: String,
    params: Params,
    scheduler: String,
    /// Whether it was made from the last design. A ring then keeps what it can of its start.
    is_edit: bool,
}

/// A click on the ring.
#[derive(Clone, Copy, Deserialize)]
#[serde(tag = "to", rename_all = "camelCase")]
#[expect(missing_docs, reason = "the fields are described with their variants")]
pub enum Touch {
    /// Give this field of a cell its next value.
    Flip { cell: usize, field: usize },
    /// Let only this cell move.
    Move { cell: usize },
    /// Start this node's program.
    Wake { node: usize },
    /// Give a node the packet at this port that has `overtakes` older ones before it.
    Deliver { node: usize, port: Port, overtakes: usize },
}

/// A run that can be looked at and changed. What fails leaves it as it was.
trait Lab {
    fn view(&self) -> Result<View>;
    fn seek(&mut self, at: u64);
    fn step(&mut self) -> Result<()>;
    fn schedule(&mut self, scheduler: &str) -> Result<()>;
    fn scramble(&mut self, seed: u64) -> Result<()>;
    fn touch(&mut self, touch: Touch) -> Result<()>;
    fn check(&self) -> Result<Verdict>;
    fn verilog(&self) -> Result<String>;
    fn picture(&self) -> Result<String>;

    /// The scenario, if it is a ring's.
    fn ring_scenario(&self) -> Option<&Scenario> {
        None
    }
}

/// The run that one page has open.
#[derive(Default)]
pub struct Page(Option<Box<dyn Lab>>);

impl Page {
    /// Carries out a [`Request`], and returns `{"answer": ..}` or `{"refusal": ..}`.
    pub fn answer(&mut self, request: &[u8]) -> String {
        let request = serde_json::from_slice(request).map_err(Into::into);
        match request.and_then(|request| self.carry_out(request)) {
            Ok(answer) => json!({ "answer": answer }),
            Err(error) => json!({ "refusal": Refusal::from(error) }),
        }
        .to_string()
    }

    fn carry_out(&mut self, request: Request) -> Result<Value> {
        match request {
            Request::Catalogue => return Ok(catalogue()),
            Request::Check => return Ok(json!(self.lab()?.check()?)),
            Request::Verilog => return Ok(self.lab()?.verilog()?.into()),
            Request::Picture => return Ok(self.lab()?.picture()?.into()),
            Request::Design(design) => self.0 = Some(self.design(&design)?),
            Request::Open { scenario, at } => self.0.insert(open(&scenario)?).seek(at),
            Request::Seek { at } => self.lab()?.seek(at),
            Request::Step => self.lab()?.step()?,
            Request::Schedule { scheduler } => self.lab()?.schedule(&scheduler)?,
            Request::Scramble { seed } => self.lab()?.scramble(seed)?,
            Request::Touch(touch) => self.lab()?.touch(touch)?,
        }
        Ok(json!(self.lab()?.view()?))
    }

    fn lab(&mut self) -> Result<&mut Box<dyn Lab>> {
        self.0.as_mut().context("choose a ring or an election first")
    }

    fn design(&self, design: &WrittenDesign) -> Result<Box<dyn Lab>> {
        let last = self.0.as_ref().and_then(|lab| lab.ring_scenario());
        Ok(match design.kind {
            view::Kind::Ring => Box::new(RingRun::of(design, last.filter(|_| design.is_edit))?),
            view::Kind::Election => Box::new(ElectionRun::of(design)?),
        })
    }
}

fn open(text: &str) -> Result<Box<dyn Lab>> {
    let file = ScenarioFile::parse(text)?;
    Ok(match file.holds::<Scenario>() {
        true => Box::new(RingRun::new(file.scenario()?)?),
        false => Box::new(ElectionRun::new(file.scenario()?)?),
    })
}

fn catalogue() -> Value {
    let rings = CATALOGUE.iter().map(|&it| {
        let summary = RuleFile::from(it).summary();
        json!({ "kind": view::Kind::Ring, "name": it.name, "summary": summary, "text": it.text })
    });
    let elections = Builtin::ALL.into_iter().map(|it| {
        let (kind, text) = (view::Kind::Election, it.source().text);
        json!({ "kind": kind, "name": it.name(), "summary": it.summary(), "text": text })
    });
    rings.chain(elections).collect()
}

fn ensure_drawable(n: usize) -> Result<()> {
    ensure!(
        n <= MAX_SIZE,
        "the page draws rings of up to {MAX_SIZE}, not {n}; the command takes more"
    );
    Ok(())
}

fn too_long<T>() -> Result<T> {
    bail!("the page keeps runs of up to {MAX_STEPS} steps; `ringsmith sim` takes longer ones")
}
