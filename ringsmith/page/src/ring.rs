//! A run of a ring of cells.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use ringsmith_hdl::ring::{Options, Ring};
use ringsmith_sim::assumptions::Assumptions;
use ringsmith_sim::ring::view::{Diagram, Moment, Window};
use ringsmith_sim::ring::{
    Batch, CATALOGUE, CellSet, Fault, RingModel, RuleFile, Run, Scenario, Scheduler, Stimulus,
    check,
};
use ringsmith_sim::scenario::to_json;
use ringsmith_sim::typed;
use serde_json::{Value, json};

use crate::view::{Kind, Standing, Verdict, View, counted};
use crate::{Lab, MAX_STEPS, Touch, WrittenDesign, ensure_drawable, too_long};

/// The steps that the diagram on the screen looks back.
const STEPS_SHOWN: u64 = 34;

pub struct RingRun {
    scenario: Scenario,
    /// The whole run.
    batches: Vec<Batch>,
    at: u64,
}

impl RingRun {
    pub fn new(scenario: Scenario) -> Result<Self> {
        ensure_drawable(scenario.ring.n())?;
        if scenario.steps > MAX_STEPS {
            return too_long();
        }
        let (mut run, mut batch, mut batches) =
            (Run::new(scenario.clone())?, Batch::default(), vec![]);
        while run.next_batch(&mut batch, usize::MAX) {
            batches.push(std::mem::take(&mut batch));
        }
        Ok(Self { scenario, batches, at: 0 })
    }

    pub fn of(design: &WrittenDesign, last: Option<&Scenario>) -> Result<Self> {
        let builtin = CATALOGUE.iter().find(|it| it.text == design.text);
        let file = builtin.map_or_else(|| RuleFile::new("rules", &design.text), |&it| it.into());
        let n = typed::number(&design.size)?;
        ensure_drawable(n)?;
        let sized = |n| RingModel::from_rules(&file, n, &design.params);
        // A ring that was just chosen may `require` another size, such as an odd one.
        let mut others = [n.saturating_sub(1), n + 1].into_iter().filter(|_| !design.is_edit);
        let ring = sized(n).or_else(|error| others.find_map(|n| sized(n).ok()).ok_or(error))?;
        let mut start = ring.random_state(1);
        for (field, values) in last.iter().flat_map(|last| last.ring.values(&last.start)) {
            // A variable that is gone, or has no room for these values, is not kept.
            ring.set_field(&mut start, field, &values).ok();
        }
        Self::new(Scenario {
            start,
            scheduler: design.scheduler.parse()?,
            ..Scenario::new(ring, 0)
        })
    }

    fn ring(&self) -> &RingModel {
        &self.scenario.ring
    }

    fn last_batch(&self) -> &Batch {
        self.batches.last().expect("a run has a first batch")
    }

    fn length(&self) -> u64 {
        self.last_batch().first_step + self.last_batch().steps as u64
    }

    fn moment(&self, step: u64) -> Moment {
        let window = step..=step;
        let mut found =
            self.batches.iter().flat_map(|it| Moment::of_batch(self.ring(), it, &window));
        found.next().unwrap_or_else(|| Moment::after(self.ring(), self.last_batch()))
    }

    /// The scenario with nothing ahead but the flips that are already on the screen.
    fn so_far(&self) -> Scenario {
        let mut scenario = self.scenario.first_steps(self.at + 1);
        scenario.schedule.truncate(self.at as usize);
        scenario
    }

    /// Like [`Self::so_far`], with the scheduler's choices written out.
    fn written_out(&self) -> Scenario {
        let steps = self.batches.iter().flat_map(|it| (0..it.steps).map(|index| it.input(index)));
        let schedule = steps.take(self.at as usize).map(|input| self.ring().stimulus(input));
        Scenario { schedule: schedule.collect(), ..self.so_far() }
    }

    /// Carries on from here with `scenario`. A flip belongs to the next step, which is then kept.
    fn branch(&mut self, mut scenario: Scenario) -> Result<()> {
        scenario.steps = self.at + u64::from(scenario.faults.iter().any(|it| it.step == self.at));
        *self = Self { at: self.at, ..Self::new(scenario)? };
        Ok(())
    }

    /// Takes the last step of `scenario`.
    fn advance(&mut self, scenario: Scenario) -> Result<()> {
        let longer = Self { at: self.at + 1, ..Self::new(scenario)? };
        ensure!(longer.at <= longer.length(), "no cell is enabled");
        *self = longer;
        Ok(())
    }

    fn flip(&mut self, cell: usize, field: usize) -> Result<()> {
        let (field, planes) = self.ring().field_planes().nth(field).context("no such field")?;
        let old = self.moment(self.at).state.value(cell, planes.clone());
        let new = if old + 1 < field.values { old + 1 } else { 0 };
        let mut scenario = self.so_far();
        for (_, plane) in
            planes.enumerate().filter(|(position, _)| (old ^ new) >> position & 1 == 1)
        {
            let is_free = self.ring().constant(cell, plane).is_none();
            ensure!(is_free, "`{}` is a constant in P{cell}", field.name);
            let fault = Fault { step: self.at, cell, plane };
            match scenario.faults.iter().position(|it| *it == fault) {
                Some(index) => drop(scenario.faults.remove(index)),
                None if self.at == 0 => scenario.start.flip(cell, plane),
                None => scenario.faults.push(fault),
            }
        }
        self.branch(scenario)
    }

    fn move_cell(&mut self, cell: usize) -> Result<()> {
        ensure!(self.can_move(&self.moment(self.at), cell), "P{cell} is not enabled");
        let only = CellSet::from_fn(self.ring().n(), |it| it == cell);
        let ticks = self.ring().has_own_clocks().then(|| only.clone());
        let mut scenario = self.written_out();
        scenario.schedule.push(Stimulus { ticks, ..only.into() });
        self.advance(scenario)
    }

    /// A cell's own clock can always tick, and a client can always ask.
    fn can_move(&self, now: &Moment, cell: usize) -> bool {
        now.enabled.contains(cell)
            || self.ring().has_own_clocks()
            || self.scenario.driver().scheduler().is_none()
    }

    fn status(&self, now: &Moment) -> (Standing, String) {
        let algorithm = self.ring().algorithm();
        let is_still = !(0..self.ring().n()).any(|cell| self.can_move(now, cell));
        let standing = if now.is_legal() { Standing::Good } else { Standing::Open };
        let status = match now.is_legal() {
            legal if is_still && (!legal || algorithm.goal.keeps_moving()) => {
                return (Standing::Bad, "stuck".into());
            }
            _ if is_still => "silent".into(),
            _ if algorithm.legal.is_one_token => counted(now.token_count as u64, "token"),
            true => "legal".into(),
            false => "not legal".into(),
        };
        (standing, status)
    }

    fn note(&self, now: &Moment, before: Option<&Moment>) -> String {
        let field_of = |plane| self.ring().field_planes().find(|it| it.1.contains(&plane));
        let flips = now.faults.iter().filter_map(|it| Some((field_of(it.plane)?.0.name, it.cell)));
        let flips =
            flips.unique().map(|(name, cell)| format!("A fault changed `{name}` of P{cell}."));
        let Some(before) = before.filter(|_| now.faults.is_empty()) else {
            return flips.format(" ").to_string();
        };
        let moves = (0..self.ring().n()).filter_map(|cell| Some((before.rule(cell)?, cell)));
        let by_rule = moves.sorted().chunk_by(|it| it.0);
        let moves = by_rule.into_iter().map(|(rule, cells)| {
            format!("{} moved by `{rule}`.", cells.map(|it| format!("P{}", it.1)).join(", "))
        });
        moves.format(" ").to_string()
    }

    fn cell(&self, cell: usize, now: &Moment, before: Option<&Moment>) -> Value {
        let fields = self.ring().field_planes().map(|(field, planes)| {
            let code = now.state.value(cell, planes.clone());
            json!({
                "name": field.name,
                "value": field.low + i64::from(code),
                "share": f64::from(code) / f64::from(field.values.max(2) - 1),
                "isSpare": code >= field.values,
                "isFixed": self.ring().constant(cell, planes.start).is_some(),
                "isFlipped": now.faults.iter().any(|it| it.cell == cell && planes.contains(&it.plane)),
            })
        });
        let kind = now.is_t_token(cell).map_or("plain", |is_t| if is_t { "T" } else { "F" });
        json!({
            "fields": fields.collect_vec(),
            "token": now.tokens.contains(cell).then_some(kind),
            "isInFlight": now.in_flight.contains(cell),
            "isEnabled": now.enabled.contains(cell),
            "hasCollided": before.is_some_and(|it| it.collisions.contains(cell)),
        })
    }

    fn diagram(&self, window: Window) -> Result<String> {
        let mut diagram = Diagram::new(&self.scenario, Some(window))?;
        self.batches.iter().for_each(|batch| diagram.record(batch));
        Ok(diagram.finish())
    }
}

impl Lab for RingRun {
    fn view(&self) -> Result<View> {
        let (ring, algorithm, now) = (self.ring(), self.ring().algorithm(), self.moment(self.at));
        let before = self.at.checked_sub(1).map(|step| self.moment(step));
        let (standing, status) = self.status(&now);
        Ok(View {
            kind: Kind::Ring,
            name: ring.name().into(),
            is_builtin: algorithm.file.is_builtin(),
            text: algorithm.file.text().into(),
            size: ring.n().to_string(),
            params: algorithm.params.clone(),
            scheduler: self.scenario.scheduler.name(),
            schedulers: Scheduler::ALL.map(Scheduler::name).into(),
            scenario: to_json(&self.scenario),
            at: self.at,
            length: self.length(),
            standing,
            status,
            note: self.note(&now, before.as_ref()),
            diagram: self.diagram(self.at.saturating_sub(STEPS_SHOWN)..=self.at)?,
            listing: String::new(),
            members: (0..ring.n()).map(|cell| self.cell(cell, &now, before.as_ref())).collect(),
        })
    }

    fn seek(&mut self, at: u64) {
        self.at = at.min(self.length());
    }

    fn step(&mut self) -> Result<()> {
        if self.at == self.length() {
            return self.advance(self.so_far());
        }
        self.at += 1;
        Ok(())
    }

    fn schedule(&mut self, scheduler: &str) -> Result<()> {
        self.branch(Scenario { scheduler: scheduler.parse()?, ..self.written_out() })
    }

    fn scramble(&mut self, seed: u64) -> Result<()> {
        let start = self.ring().random_state(seed);
        *self = Self::new(Scenario { start, seed, ..self.scenario.first_steps(0) })?;
        Ok(())
    }

    fn touch(&mut self, touch: Touch) -> Result<()> {
        match touch {
            Touch::Flip { cell, field } if cell < self.ring().n() => self.flip(cell, field),
            Touch::Move { cell } if cell < self.ring().n() => self.move_cell(cell),
            _ => bail!("the ring has no such cell"),
        }
    }

    fn check(&self) -> Result<Verdict> {
        let scheduler = self.scenario.scheduler;
        let finding = check::check(self.ring(), scheduler)?;
        let worst = finding.worst.map(|worst| format!("Worst case: {}.", counted(worst, "step")));
        let expected =
            finding.expected.as_ref().map(|it| format!("Expected from the worst start: {it}."));
        let searched = format!("Searched all {} states under every schedule.", finding.states);
        Ok(Verdict {
            passed: finding.verdict.stabilizes(),
            verdict: finding.verdict.name(),
            subject: format!("{}, {scheduler} scheduler", self.ring()),
            paragraphs: worst
                .into_iter()
                .chain(expected)
                .chain([finding.moral(), searched])
                .collect(),
            assumptions: Assumptions::default(),
            is_by_chance: finding.expected.is_some(),
            witness: Some(to_json(&finding.witness)),
        })
    }

    fn verilog(&self) -> Result<String> {
        let ring = Ring::of(self.ring());
        ring.ensure_assumptions_hold()?;
        Ok(ring.verilog(&Options::default())?)
    }

    fn picture(&self) -> Result<String> {
        self.diagram(0..=self.at)
    }

    fn ring_scenario(&self) -> Option<&Scenario> {
        Some(&self.scenario)
    }
}
