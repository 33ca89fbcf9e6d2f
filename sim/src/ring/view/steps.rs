//! A ring's run, listed step by step.

use std::io::{self, Write};

use super::{Listing, Moment, WHOLE_RUN, Window};
use crate::ring::{Batch, RingModel, Scenario};
use crate::terminal;

/// A longer run is listed only at its start and at powers of ten, unless `--window` is given.
const LISTED_IN_FULL: u64 = 1000;
const LISTED_START: Window = 0..=99;
const PIPE_WIDTH: usize = 120;

/// Lists the steps of a run as they come.
pub struct StepPrinter<W> {
    out: W,
    ring: RingModel,
    listing: Listing,
    window: Window,
    /// Whether the window is our choice, for a run too long to list.
    abridged: bool,
    was_legal: bool,
}

impl<W: Write> StepPrinter<W> {
    /// Writes the legend and the titles.
    pub fn start(mut out: W, scenario: &Scenario, window: Option<Window>) -> io::Result<Self> {
        let abridged = window.is_none() && scenario.steps > LISTED_IN_FULL;
        let window = window.unwrap_or(if abridged { LISTED_START } else { WHOLE_RUN });
        let listing =
            Listing::new(&scenario.ring, scenario.steps, terminal::width().unwrap_or(PIPE_WIDTH));

        listing.legend().lines().try_for_each(|line| writeln!(out, "{line}"))?;
        writeln!(out, "\n{}", listing.header())?;
        let was_legal = *window.start() > 0;
        Ok(Self { out, ring: scenario.ring.clone(), listing, window, abridged, was_legal })
    }

    /// Where the lines go.
    pub fn destination(&self) -> &W {
        &self.out
    }

    /// Writes the steps of the next batch.
    pub fn record(&mut self, batch: &Batch) -> io::Result<()> {
        for moment in Moment::of_batch(&self.ring, batch, &self.window) {
            let was_legal = std::mem::replace(&mut self.was_legal, moment.is_legal());
            let legal_at = (moment.is_legal() && !was_legal).then_some(moment.step);
            writeln!(self.out, "{}", self.listing.row(&moment, legal_at))?;
        }
        if self.abridged {
            for step in (2..=u64::MAX.ilog10()).map(|power| 10u64.pow(power)) {
                for moment in Moment::of_batch(&self.ring, batch, &(step..=step)) {
                    writeln!(self.out, "{}\n...", self.listing.row(&moment, None))?;
                }
            }
        }
        self.out.flush()
    }

    /// Adds the state after `last`, the run's last batch.
    pub fn finish(mut self, last: &Batch) -> io::Result<()> {
        let end = (!last.start.is_empty()).then(|| Moment::after(&self.ring, last));
        if let Some(end) = end.filter(|end| self.abridged || self.window.contains(&end.step)) {
            let recovers = end.is_legal() && !self.was_legal && !self.abridged;
            writeln!(self.out, "{}", self.listing.row(&end, recovers.then_some(end.step)))?;
        }
        if self.abridged {
            writeln!(self.out, "`--window FROM..TO` lists the steps left out.")?;
        }
        writeln!(self.out)?;
        self.out.flush()
    }
}
