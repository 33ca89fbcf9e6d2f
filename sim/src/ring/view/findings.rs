//! The findings of several searches side by side, as tables and plots.

use itertools::Itertools;

use crate::plot::{Panel, Plot, Scale, Series};
use crate::ring::Scheduler;
use crate::ring::check::chance::rounded;
use crate::ring::check::{Finding, Measure};
use crate::table::Table;

/// A longer fraction would not fit in a table.
const LONGEST_FRACTION: usize = 24;

/// Findings about different rings, sizes, parameters or schedulers.
pub struct Findings<'a> {
    all: &'a [Finding],
    labels: Vec<String>,
    measure: Measure,
}

impl<'a> Findings<'a> {
    /// `measure` is what the searches counted.
    pub fn new(all: &'a [Finding], measure: Measure) -> Self {
        Self { all, labels: labels(all), measure }
    }

    fn labelled(&self) -> impl Iterator<Item = (&'a Finding, &String)> {
        self.all.iter().zip(&self.labels)
    }

    /// A row for each: the worst case of a ring with no coins, and the expected time of one with.
    pub fn table(&self) -> Table {
        let (some_toss, all_toss) =
            (self.all.iter().any(has_coins), self.all.iter().all(has_coins));
        let shown = |mut common: Vec<String>, worst: String, expected: [String; 2]| {
            common.extend((!all_toss).then_some(worst));
            common.extend(expected.into_iter().filter(|_| some_toss));
            common
        };
        let titles = ["design", "scheduler", "n", "states", "verdict"].map(String::from).into();
        let with_coins = ["expected_steps", "expected_exact"].map(String::from);
        let mut table = Table::new(shown(titles, format!("worst_{}", self.measure), with_coins));
        for (finding, label) in self.labelled() {
            let Finding { verdict, worst, states, witness, .. } = finding;
            let (scheduler, n) = (witness.scheduler.to_string(), witness.ring.n().to_string());
            let common =
                vec![label.clone(), scheduler, n, states.to_string(), verdict.name().into()];
            table.row(shown(common, worst.iter().join(""), expectation_cells(finding)));
        }
        table
    }

    /// The time to recover against N, with a panel for each scheduler.
    pub fn plot(&self) -> Plot {
        let (findings, measure) = (self.all, self.measure);
        let panel = |scheduler: Scheduler| {
            let findings = self.labelled().filter(|(it, _)| it.witness.scheduler == scheduler);
            let by_design = findings.chunk_by(|&(_, label)| label);
            let series = by_design.into_iter().map(|(label, findings)| {
                let point = |(found, _): (&Finding, _)| {
                    Some((found.witness.ring.n() as f64, steps(found)?))
                };
                Series {
                    name: label.into(),
                    points: findings.filter_map(point).collect(),
                    ..Series::default()
                }
            });
            Panel { title: format!("{scheduler} scheduler"), series: series.collect() }
        };
        let any = |worst| findings.iter().any(|finding| steps(finding) == worst);
        let gaps = [
            (Some(0.0), format!("bounds of 0 {measure}")),
            (None, "sizes that do not stabilize".into()),
        ];
        let gaps = gaps.into_iter().filter(|gap| any(gap.0)).map(|gap| gap.1).join(", and ");
        Plot {
            title: match findings.iter().any(has_coins) {
                true => "Worst-case stabilization time, as expected with coins".into(),
                false => "Exact worst-case stabilization time".into(),
            },
            footnote: if gaps.is_empty() { gaps } else { format!("Not drawn: {gaps}.") },
            x_label: "cells, N".into(),
            y_label: format!("{measure} to the first legal state"),
            x_scale: Scale::Linear,
            y_scale: Scale::Log,
            panels: findings
                .iter()
                .map(|finding| finding.witness.scheduler)
                .unique()
                .map(panel)
                .collect(),
        }
    }

    /// Each ring that has them, with its probabilities of recovery.
    fn curves(&self) -> Vec<(String, &'a [f64])> {
        let curve = |(finding, label): (&'a Finding, &String)| {
            let (n, scheduler) = (finding.witness.ring.n(), finding.witness.scheduler);
            let name = format!("{label} N={n} {scheduler}");
            Some((name, finding.expected.as_ref()?.recovered.as_slice()))
        };
        self.labelled().filter_map(curve).collect()
    }

    /// The probability of having recovered by each step, if the searches were asked for that.
    pub fn recovery_table(&self) -> Option<Table> {
        let curves = self.curves();
        let names =
            curves.iter().map(|(name, _)| if self.all.len() == 1 { "probability" } else { name });
        let mut table = Table::new(["within_steps"].into_iter().chain(names));
        let rows = curves.first()?.1.len();
        for steps in 0..rows {
            let chances = curves.iter().map(|(_, chances)| format!("{:.9}", chances[steps]));
            table.row([steps.to_string()].into_iter().chain(chances));
        }
        (rows > 0).then_some(table)
    }

    /// The same as a plot.
    pub fn recovery_plot(&self) -> Plot {
        const MAX_POINTS: usize = 100;
        let series = self.curves().into_iter().map(|(name, chances)| {
            let points =
                (0..).zip(chances).map(|(steps, chance)| (f64::from(steps), 100.0 * chance));
            let points = points.step_by(chances.len().div_ceil(MAX_POINTS + 1).max(1)).collect();
            Series { name, points, ..Series::default() }
        });
        Plot {
            title: "Probability of recovery".into(),
            footnote: "Each point is for its own worst start and scheduler.".into(),
            x_label: "steps".into(),
            y_label: "legal by then, per cent".into(),
            panels: vec![Panel { series: series.collect(), ..Panel::default() }],
            ..Plot::default()
        }
    }
}

/// Findings that differ in the value of one parameter.
pub struct ParameterSweep<'a> {
    parameter: &'a str,
    /// Each ring, size and scheduler, with the values at which it stabilizes and their steps.
    series: Vec<Series>,
}

impl<'a> ParameterSweep<'a> {
    /// The sweep that `findings` make, if they make one and some have coins.
    pub fn of(findings: &'a [Finding]) -> Option<Self> {
        let settings = findings.iter().flat_map(|it| &it.witness.ring.algorithm().overrides);
        let parameter = settings.unique().map(|it| it.0).duplicates().exactly_one().ok()?;
        let point = |finding: &Finding| {
            let (algorithm, scheduler) =
                (finding.witness.ring.algorithm(), finding.witness.scheduler);
            let name = format!("{} N={} {scheduler}", algorithm.name, algorithm.n);
            Some((name, (algorithm.param(parameter)? as f64, steps(finding)?)))
        };
        let points = findings.iter().filter_map(point).collect_vec();
        let series = points.iter().map(|(name, _)| name).unique().map(|name| Series {
            name: name.clone(),
            points: points.iter().filter(|it| it.0 == *name).map(|it| it.1).collect(),
            ..Series::default()
        });
        let is_of_use = findings.iter().any(|finding| finding.expected.is_some());
        is_of_use.then(|| Self { parameter, series: series.collect() })
    }

    /// The best values of each series. Those that the error bounds cannot tell apart are all named.
    pub fn best(&self) -> String {
        let line = |Series { name, points, .. }: &Series| {
            let least = points.iter().map(|point| point.1).fold(f64::INFINITY, f64::min);
            let best = points.iter().filter(|point| point.1 <= least * (1.0 + 1e-6));
            format!("{name}: quickest with {} = {}", self.parameter, best.map(|it| it.0).join(", "))
        };
        self.series.iter().map(line).join("\n")
    }

    /// The expected steps against the parameter.
    pub fn plot(self) -> Plot {
        Plot {
            title: "Expected stabilization time from the worst start".into(),
            x_label: self.parameter.into(),
            y_label: "steps to the first legal state".into(),
            panels: vec![Panel { series: self.series, ..Panel::default() }],
            ..Plot::default()
        }
    }
}

/// What tells each finding's design from the others: its name, or else its file, and the
/// parameters if several values were asked for.
fn labels(findings: &[Finding]) -> Vec<String> {
    let algorithms = || findings.iter().map(|finding| finding.witness.ring.algorithm());
    let label = |finding: &Finding| {
        let algorithm = finding.witness.ring.algorithm();
        let namesakes = || algorithms().filter(|other| other.name == algorithm.name);
        let is_clear =
            algorithm.file.is_builtin() || namesakes().all(|it| it.file == algorithm.file);
        let varies =
            namesakes().any(|it| it.file == algorithm.file && it.overrides != algorithm.overrides);
        let settings = algorithm
            .overrides
            .iter()
            .filter(|_| varies)
            .map(|(name, value)| format!(" {name}={value}"));
        format!(
            "{}{}",
            if is_clear { algorithm.name } else { algorithm.file.path() },
            settings.format("")
        )
    };
    findings.iter().map(label).collect()
}

fn has_coins(finding: &Finding) -> bool {
    !finding.witness.ring.algorithm().coins.is_empty()
}

/// The expected steps. A coin that can fall only one way leaves the worst case.
fn steps(finding: &Finding) -> Option<f64> {
    finding.expected.as_ref().map(|it| it.steps).or(finding.worst.map(|worst| worst as f64))
}

fn expectation_cells(finding: &Finding) -> [String; 2] {
    let Some(expected) = &finding.expected else { return Default::default() };
    let exact = expected.exact.as_ref().map(ToString::to_string);
    let exact = exact.filter(|text| text.len() <= LONGEST_FRACTION);
    [rounded(expected.steps), exact.unwrap_or_default()]
}
