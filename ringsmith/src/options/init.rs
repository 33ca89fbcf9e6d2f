//! `--init`: the state from which a ring starts.

use anyhow::{Context as _, Result, anyhow, ensure};
use ringsmith_sim::ring::{Field, RingModel, Scenario, Scheduler, State};
use ringsmith_sim::typed::{self, TypedError};

const RANDOM: &str = "random";
const WORST: &str = "worst";

/// Each `--init` as it was typed.
#[derive(Clone, Copy)]
pub struct Init<'a>(pub &'a [String]);

/// Whether the worst run may make a scenario longer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    Fixed,
    AtLeast,
}

impl Init<'_> {
    /// Whether it asks for a random start, and sets no field.
    pub fn is_all_random(self) -> bool {
        self.0.len() == 1 && self.has(RANDOM)
    }

    /// The state, if any `--init` was given.
    pub fn state(self, ring: &RingModel, scheduler: Scheduler, seed: u64) -> Result<Option<State>> {
        let mut scenario = Scenario { scheduler, seed, ..Scenario::new(ring.clone(), 0) };
        self.apply(&mut scenario, Length::Fixed)?;
        Ok((!self.0.is_empty()).then_some(scenario.start))
    }

    /// Sets the scenario's start, and for the worst run its schedule too.
    pub fn apply(self, scenario: &mut Scenario, length: Length) -> Result<()> {
        if self.has(WORST) {
            ensure!(self.0.len() == 1, "`--init worst` sets the whole start; give it alone");
            let finding = scenario.worst_case().context("`--init worst`")?;
            if length == Length::AtLeast {
                // A lap more shows that the ring stays legal.
                let with_a_lap = finding.witness.steps + scenario.ring.n() as u64;
                scenario.steps = scenario.steps.max(with_a_lap);
            }
            return Ok(scenario.follow(finding)?);
        }
        let ring = &scenario.ring;
        if self.has(RANDOM) {
            scenario.start = ring.random_state(scenario.seed);
        }
        // In the ring's order, a copy that is named for itself comes after its variable.
        let mut given = self.fields(ring)?;
        given.sort_by_key(|(field, _)| ring.fields().iter().position(|it| it == field));
        for (field, values) in given {
            for copy in ring.copies_of(field) {
                ring.set_field(&mut scenario.start, copy.name, &values)?;
            }
        }
        Ok(())
    }

    fn has(self, word: &str) -> bool {
        self.0.iter().any(|text| text.trim().eq_ignore_ascii_case(word))
    }

    fn fields(self, ring: &RingModel) -> Result<Vec<(Field, Vec<i64>)>> {
        let mut fields = Vec::new();
        for text in self.0 {
            let Some((name, list)) = text.split_once('=') else {
                typed::name("start", text, [RANDOM, WORST]).map_err(|_| {
                    anyhow!("`--init` takes FIELD=VALUES, `random` or `worst`, not `{text}`")
                })?;
                continue;
            };
            let (field @ Field { name, .. }, _) = ring.field(name)?;
            ensure!(fields.iter().all(|(set, _)| *set != field), "`--init` sets `{name}` twice");
            let values = values(list, ring.n()).with_context(|| format!("`--init {name}`"))?;
            fields.push((field, values));
        }
        Ok(fields)
    }
}

/// Reads a list of numbers, or a digit for each cell, which may be grouped as in `0110_1001`.
fn values(text: &str, n: usize) -> Result<Vec<i64>, TypedError> {
    let items: Vec<&str> = typed::items(text).collect();
    let digits = items.concat().replace('_', "");
    let is_run_of_digits =
        items.len() == 1 || (items.len() != n && digits.len() == n && !text.contains(','));
    if is_run_of_digits && digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return Ok(digits.bytes().map(|digit| i64::from(digit - b'0')).collect());
    }
    items.into_iter().map(typed::integer).collect()
}
