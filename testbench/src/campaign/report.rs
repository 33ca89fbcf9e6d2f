//! A campaign's results in words.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use ringsmith_sim::ring::Scheduler;
use ringsmith_sim::table::Table;

use super::{Cause, Distribution, ExactWorst, Failure, Kind, Results, Shard, Starts, Tally};

const HISTOGRAM_ROWS: u64 = 12;
const BAR_COLUMNS: u128 = 40;
const STATISTICS: [&str; 5] = ["mean", "median", "90%", "99%", "worst seen"];

impl Display for Results {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if let Kind::Twins { .. } = self.plan.kind {
            return self.write_exposures(out);
        }
        self.write_plan(out)?;
        self.write_recovery(out)?;
        write_costs(out, &self.tally)?;
        write_rules(out, &self.tally)?;
        self.write_verdict(out)
    }
}

impl Results {
    fn write_plan(&self, out: &mut Formatter) -> fmt::Result {
        let (design, seed, scenarios) =
            (&self.plan.design, self.plan.seed, grouped(self.plan.scenarios));
        match self.plan.kind {
            Kind::Twins { .. } => {}
            Kind::Election => {
                writeln!(out, "{design}, seed {seed}\n{scenarios} elections with random IDs")?
            }
            Kind::Ring { scheduler, steps, starts, .. } => {
                let schedule = scheduler
                    .map_or("random requests".to_owned(), |name| format!("{name} scheduler"));
                writeln!(out, "{design}, {schedule}, seed {seed}")?;
                let steps = grouped(steps);
                match starts {
                    Starts::Random { upsets } => writeln!(
                        out,
                        "{scenarios} scenarios of {steps} steps from random states; upsets in each, once it is legal: {upsets}"
                    ),
                    Starts::Given { upsets } => writeln!(
                        out,
                        "{scenarios} scenarios of {steps} steps from that state; upsets in each, once it is legal: {upsets}"
                    ),
                    Starts::PowerOn
                        if scheduler == Some(Scheduler::Synchronous)
                            && self.plan.scenarios == 1 =>
                    {
                        writeln!(
                            out,
                            "{steps} steps from power-on, which is the only such run; without a state path, only the ports are compared"
                        )
                    }
                    Starts::PowerOn => writeln!(
                        out,
                        "{scenarios} scenarios of {steps} steps from power-on; without a state path, only the ports are compared"
                    ),
                    Starts::EveryUpset { legal_states } => writeln!(
                        out,
                        "{scenarios} scenarios: every single and double upset of the {} legal states that power-on leads to,\n\
                         each under one schedule, until it recovers or for {steps} steps",
                        grouped(legal_states)
                    ),
                }?;
            }
        }
        if self.shard != Shard::WHOLE {
            writeln!(
                out,
                "this is shard {}, with {} of them",
                self.shard,
                grouped(self.tally.scenarios)
            )?;
        }
        match &self.one_at_a_time {
            Some(reason) => writeln!(
                out,
                "run one scenario at a time under Verilator, because the design cannot be widened: {reason}"
            ),
            None => Ok(()),
        }
    }

    fn write_recovery(&self, out: &mut Formatter) -> fmt::Result {
        let (Kind::Ring { scheduler, starts, .. }, Some((&first, charted))) =
            (self.plan.kind, self.tally.recovery.first_key_value())
        else {
            return Ok(());
        };
        let is_arbiter = scheduler.is_none();
        let header = ["steps to recover from", "recovered"].into_iter().chain(STATISTICS);
        let mut table =
            Table::new(header.chain(["ended first"]).chain(is_arbiter.then_some("double grants")));
        for (&cause, recovery) in &self.tally.recovery {
            let row =
                [name_of(cause, starts).to_owned(), recovery.times.count().to_string()].into_iter();
            let row =
                row.chain(statistics(&recovery.times)).chain([recovery.unrecovered.to_string()]);
            table.row(row.chain(is_arbiter.then(|| recovery.double_grants.to_string())));
        }
        writeln!(out, "\n{}", table.to_string().trim_end())?;
        if self.tally.recovery.values().any(|recovery| recovery.unrecovered > 0) {
            let can_recover = self.exact_worst != Some(ExactWorst::Never) && self.tally.stuck == 0;
            let advice = if can_recover { "; more --steps gives them longer" } else { "" };
            writeln!(out, "Runs that ended first are in no other column{advice}.")?;
        }
        if is_arbiter {
            writeln!(out, "Clocks in which a grant is held are not counted.")?;
        }
        if let Starts::Random { .. } = starts {
            writeln!(
                out,
                "These figures are sampled, and random starts are far easier than the worst ones."
            )?;
        }
        let start = name_of(first, starts);
        self.write_exact_worst(out, scheduler, start, &charted.times)?;
        write_histogram(out, &format!("steps to recover from {start}"), &charted.times)
    }

    /// What a search says, beside the sampled `times` from `start`.
    fn write_exact_worst(
        &self,
        out: &mut Formatter,
        scheduler: Option<Scheduler>,
        start: &str,
        times: &Distribution,
    ) -> fmt::Result {
        match self.exact_worst {
            Some(ExactWorst::Steps(steps)) => writeln!(
                out,
                "The exact worst case, over every start and schedule, is {steps} steps."
            ),
            Some(ExactWorst::Expected { worst, same_start }) => {
                if let Some((mean, margin)) = times.mean().zip(times.margin()) {
                    writeln!(
                        out,
                        "From {start} the mean is {mean:.4} +- {margin:.4} steps, with 95% confidence."
                    )?;
                }
                // A campaign's scheduler is random, and a search's is the worst.
                let bound =
                    if scheduler.is_none_or(Scheduler::lets_cells_wait) { "at most " } else { "" };
                if let Some(steps) = same_start {
                    writeln!(out, "An exhaustive search expects {bound}{steps:.4} from there.")?;
                }
                match worst {
                    Some(steps) => writeln!(
                        out,
                        "The worst start and schedule are expected to take {steps:.4}."
                    ),
                    None => writeln!(
                        out,
                        "`ringsmith check` finds the expected steps of a smaller ring."
                    ),
                }
            }
            Some(ExactWorst::Never) => writeln!(
                out,
                "An exhaustive search shows that this ring does not stabilize under this scheduler."
            ),
            None => {
                writeln!(out, "`ringsmith check` and `ringsmith prove` find the exact worst case.")
            }
        }
    }

    fn write_verdict(&self, out: &mut Formatter) -> fmt::Result {
        let Tally { scenarios, steps, mismatches, violations, stuck, too_slow, further, .. } =
            self.tally;
        let [scenarios, steps] = [scenarios, steps].map(grouped);
        let unit = if self.plan.kind == Kind::Election { "clocks" } else { "steps" };
        writeln!(out)?;
        if stuck > 0 {
            writeln!(out, "{} scenarios ended early, with no cell able to move", grouped(stuck))?;
        }
        if further.scenarios > 0 {
            let [runs, steps, wrong] =
                [further.scenarios, further.steps, further.mismatches].map(grouped);
            writeln!(
                out,
                "{runs} further runs of {steps} steps tried what these leave out; {wrong} mismatched"
            )?;
        }
        let Some(failure) = &self.failure else {
            return writeln!(
                out,
                "pass: {steps} {unit} of {scenarios} scenarios compared, with no mismatch"
            );
        };
        if failure.scenario >= self.plan.scenarios {
            write!(out, "FAIL: a further run mismatched, after {} {unit}", failure.step)?;
            return write_failure(out, failure);
        }
        write!(out, "FAIL: {} of {scenarios} scenarios mismatched", grouped(mismatches))?;
        if too_slow > 0 {
            write!(out, ", and {} recovered too slowly or never", grouped(too_slow))?;
        }
        if violations > 0 {
            write!(out, ", and {} broke a safety property", grouped(violations))?;
        }
        writeln!(out, ", in {steps} {unit} compared")?;
        write!(
            out,
            "The first to fail is scenario {}, after {} {unit}",
            failure.scenario, failure.step
        )?;
        write_failure(out, failure)
    }
}

fn write_failure(out: &mut Formatter, failure: &Failure) -> fmt::Result {
    if failure.confirmed {
        writeln!(out, ". Shrunk, and run again under Verilator:\n{}", failure.description)
    } else {
        writeln!(out, ": {}.", failure.description)
    }
}

fn name_of(cause: Cause, starts: Starts) -> &'static str {
    match cause {
        Cause::Start if matches!(starts, Starts::Given { .. }) => "the given start",
        Cause::Start => "a random start",
        Cause::SingleUpset => "a single upset",
        Cause::DoubleUpset => "a double upset",
    }
}

fn statistics(values: &Distribution) -> impl Iterator<Item = String> {
    let mean = values.mean().map(|mean| format!("{mean:.1}"));
    let ranks =
        [50, 90, 99, 100].map(|percent| values.percentile(percent).map(|value| value.to_string()));
    [mean].into_iter().chain(ranks).map(Option::unwrap_or_default)
}

fn write_costs(out: &mut Formatter, tally: &Tally) -> fmt::Result {
    let Some(messages) = tally.costs.get("messages") else { return Ok(()) };
    let mut table = Table::new(["sampled"].into_iter().chain(STATISTICS));
    for (name, values) in &tally.costs {
        table.row([name.clone()].into_iter().chain(statistics(values)));
    }
    writeln!(out, "\n{}", table.to_string().trim_end())?;
    writeln!(out, "Random IDs are easier than the worst order, which `ringsmith check` finds.")?;
    write_histogram(out, "messages", messages)
}

fn write_rules(out: &mut Formatter, tally: &Tally) -> fmt::Result {
    if tally.rules.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["rule", "exercised in scenarios"]);
    for (rule, scenarios) in &tally.rules {
        table.row([rule.clone(), scenarios.to_string()]);
    }
    writeln!(out, "\n{}", table.to_string().trim_end())?;
    match tally.unused_rules().iter().join(", ") {
        unused if unused.is_empty() => Ok(()),
        unused => writeln!(out, "Never exercised: {unused}"),
    }
}

fn write_histogram(out: &mut Formatter, title: &str, values: &Distribution) -> fmt::Result {
    let counts = values.histogram().collect_vec();
    let (Some(&(least, _)), Some(&(most, _))) = (counts.first(), counts.last()) else {
        return Ok(());
    };
    let width = (most - least) / HISTOGRAM_ROWS + 1;
    let mut rows = vec![0u128; ((most - least) / width + 1) as usize];
    for (value, times) in counts {
        rows[((value - least) / width) as usize] += u128::from(times);
    }
    let tallest = rows.iter().copied().fold(1, u128::max);
    let (digits, count_digits) = (most.to_string().len(), tallest.to_string().len());
    writeln!(out, "\n{title}")?;
    for (row, times) in (0..).zip(rows) {
        let low = least + row * width;
        write!(out, "  {low:>digits$}")?;
        if width > 1 {
            write!(out, " to {:>digits$}", low.saturating_add(width - 1).min(most))?;
        }
        let bar = "#".repeat((times * BAR_COLUMNS).div_ceil(tallest) as usize);
        writeln!(out, "{}", format!("  {times:>count_digits$}  {bar}").trim_end())?;
    }
    Ok(())
}

fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
