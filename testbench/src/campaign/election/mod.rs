//! Campaigns on elections.

mod lanes;
mod logic;
mod shrink;
mod signals;
mod wires;

use std::ops::Range;
use std::sync::OnceLock;

use rand::SeedableRng;
use rand::seq::index;
use rand_xoshiro::Xoshiro256PlusPlus;
use ringsmith_hdl::election::{IdWidth, Image, MAX_NODES, compile};
use ringsmith_sim::election::{Protocol, Scenario};
use ringsmith_sim::scenario;

use self::lanes::Lanes;
use self::logic::Logic;
use self::shrink::simpler;
use super::plan::{MAX_SCENARIOS, seed_of_part, within};
use super::workers::{Worker, poll_interrupt, share_out};
use super::{Campaign, CampaignError, Failure, Kind, Plan, Results, Shard, Tally};
use crate::election::{Report, Simulator, Stress};
use crate::tools::cache::Key;

/// Without a number of scenarios, a campaign has this many divided by the square of the size.
const USUAL_WORK: u64 = 1_000_000;
const MOST_SCENARIOS_BY_DEFAULT: u64 = 10_000;
/// Lanes stand idle as a batch ends, so batches are long. Progress shows only between them.
const LONGEST_BATCH: u64 = 2000;
const MOST_SHRINKING_RUNS: usize = 500;

/// The choices in an election's campaign.
#[derive(Clone, Copy, Debug)]
pub struct ElectionSettings {
    /// The number of nodes.
    pub n: usize,
    /// The width of IDs, or `None` for the narrower that has enough of them.
    pub id_bits: Option<usize>,
    /// The number of elections, or `None` for as many as take a few seconds.
    pub scenarios: Option<u64>,
    /// The seed of every random choice.
    pub seed: u64,
}

/// A campaign on a protocol and the node that runs it, compiled and ready to run.
pub struct ElectionCampaign {
    plan: Plan,
    protocol: Protocol,
    n: usize,
    width: IdWidth,
    image: Image,
    /// The node in the lanes of a kernel, or why it is not.
    logic: Result<Logic, String>,
    /// The node under Verilator, once that is needed.
    verilated: OnceLock<Simulator>,
}

impl ElectionCampaign {
    /// Checks the settings, and compiles what the cache does not hold.
    pub fn new(protocol: Protocol, settings: &ElectionSettings) -> Result<Self, CampaignError> {
        let n = within("the number of nodes", settings.n as u64, 2, MAX_NODES as u64)?;
        let largest = Scenario::new(protocol.clone(), (0..n as u32).collect()).largest_word();
        let width = IdWidth::choose(settings.id_bits, largest)?;
        let usual = (USUAL_WORK / (n * n)).clamp(1, MOST_SCENARIOS_BY_DEFAULT);
        let scenarios = settings.scenarios.unwrap_or(usual);
        let image = compile(protocol.program())?;
        let key = Key::new("plan").with(Simulator::blank_verilog(width));
        let plan = Plan {
            design: format!("{} on {n} nodes with {}-bit IDs", protocol.name(), width.bits()),
            hardware: key.with(format!("{:?}", protocol.program())).digest(),
            scenarios: within("the number of scenarios", scenarios, 1, MAX_SCENARIOS)?,
            seed: settings.seed,
            kind: Kind::Election,
        };
        let logic = Logic::new(image.inputs(), width);
        poll_interrupt()?;
        let logic = logic.map_err(|obstacle| obstacle.to_string());
        Ok(Self { plan, protocol, n: settings.n, width, image, logic, verilated: OnceLock::new() })
    }

    fn verilated(&self) -> Result<&Simulator, CampaignError> {
        if let Some(simulator) = self.verilated.get() {
            return Ok(simulator);
        }
        let simulator = Simulator::rtl(&self.image, self.width)?;
        Ok(self.verilated.get_or_init(|| simulator))
    }

    /// A random election, with IDs of the whole width.
    fn scenario(&self, number: u64) -> Scenario {
        let (n, bits) = (self.n, self.width.bits());
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed_of_part(self.plan.seed, number));
        let ids = index::sample(random, 1 << bits, n).into_iter().map(|id| id as u32).collect();
        Scenario::random(self.protocol.clone(), ids, bits as u32, random)
    }

    fn try_out(&self, scenario: &Scenario) -> Result<Report, CampaignError> {
        Ok(self.verilated()?.run_with(scenario, &hasty(), |_, _| {})?)
    }

    /// Takes any simpler scenario that fails too, until none does.
    fn shrink(&self, number: u64, clock: u64) -> Result<Failure, CampaignError> {
        let mut best = self.scenario(number);
        let mut report = self.try_out(&best)?;
        let mut runs = 0..MOST_SHRINKING_RUNS;
        'simplify: loop {
            for (candidate, _) in simpler(&best.clone()).zip(&mut runs) {
                let outcome = self.try_out(&candidate)?;
                if !outcome.passed() {
                    (best, report) = (candidate, outcome);
                    continue 'simplify;
                }
            }
            return Ok(Failure {
                scenario: number,
                step: clock,
                confirmed: !report.passed(),
                description: format!(
                    "IDs {:?}, initiators {:?}: {report}",
                    best.ids, best.initiators
                ),
                replay: scenario::to_value(&best),
                flips: Vec::new(),
            });
        }
    }
}

/// A run ends as soon as the protocol has failed, since the deadline is many elections away.
fn hasty() -> Stress {
    Stress { awaits_deadline: false, ..Stress::default() }
}

impl Campaign for ElectionCampaign {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn run(&self, shard: Shard) -> Result<Results, CampaignError> {
        let worker = || Counter { campaign: self, tally: Tally::default() };
        let share = shard.share_of(self.plan.scenarios);
        let each = (share.end - share.start).div_ceil(rayon::current_num_threads() as u64);
        let batch = match self.logic {
            Ok(_) => each.div_ceil(each.div_ceil(LONGEST_BATCH).max(1)).max(1),
            Err(_) => self.verilated().map(|_| 1)?,
        };
        let mut tally = share_out(share, batch, 1, worker)?;
        let failure = tally.first_failure.take().map(|(number, clock)| self.shrink(number, clock));
        Ok(Results {
            plan: self.plan.clone(),
            shard,
            one_at_a_time: self.logic.as_ref().err().cloned(),
            tally,
            exact_worst: None,
            failure: failure.transpose()?,
            premises: Default::default(),
        })
    }
}

struct Counter<'a> {
    campaign: &'a ElectionCampaign,
    tally: Tally,
}

impl Counter<'_> {
    fn count(&mut self, number: u64, report: &Report) {
        let tally = &mut self.tally;
        tally.scenarios += 1;
        tally.steps += report.clocks;
        if report.passed() {
            for (name, cost) in [("messages", report.messages), ("clocks", report.clocks)] {
                tally.costs.entry(name.to_owned()).or_default().record(cost, 1);
            }
            return;
        }
        *if report.mismatch.is_some() { &mut tally.mismatches } else { &mut tally.violations } += 1;
        tally.note_failure(number, report.clocks);
    }
}

impl Worker for Counter<'_> {
    fn run(&mut self, scenarios: Range<u64>) -> Result<(), CampaignError> {
        let (campaign, first) = (self.campaign, scenarios.start);
        let scenarios: Vec<_> = scenarios.map(|number| campaign.scenario(number)).collect();
        let mut count = |index: usize, report: Report| self.count(first + index as u64, &report);
        let Ok(logic) = &campaign.logic else {
            let mut each = scenarios.iter().enumerate();
            return each.try_for_each(|(index, it)| {
                campaign.try_out(it).map(|report| count(index, report))
            });
        };
        Lanes::new(logic, &campaign.image.words(), campaign.width, campaign.n).run(
            &scenarios,
            &hasty(),
            count,
        )
    }

    fn into_tally(self) -> Tally {
        self.tally
    }
}
