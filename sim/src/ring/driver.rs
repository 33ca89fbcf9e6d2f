//! Who sets the first input port, and what follows from that for runs, proofs and reports.

use std::fmt;

use super::{PortRole, RingModel, Scheduler};

/// Who decides, in each step, which cells are let move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// A scheduler sets `go`.
    Scheduler(Scheduler),
    /// An arbiter's clients set `req` as they please. Proofs try all that they may do. A run draws
    /// clients that mostly wait for their grant, and a campaign ones that change their mind at random.
    Clients,
}

impl Driver {
    /// The scheduler, if one has a say.
    pub fn scheduler(self) -> Option<Scheduler> {
        match self {
            Self::Scheduler(scheduler) => Some(scheduler),
            Self::Clients => None,
        }
    }

    /// Whether the input is high in every cell at every step.
    pub fn ties_go_high(self) -> bool {
        self.scheduler().is_some_and(|scheduler| !scheduler.lets_cells_wait())
    }

    /// Whether more than one cell may move in a step.
    pub fn picks_several(self) -> bool {
        self.scheduler().is_none_or(Scheduler::picks_several)
    }

    /// What one unit of a recovery or a wait is called.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Scheduler(_) => "step",
            Self::Clients => "grant-free clock",
        }
    }

    /// What recovery takes for granted about it, beyond what each step allows.
    pub fn fairness(self) -> Option<&'static str> {
        match self {
            Self::Scheduler(_) => None,
            Self::Clients => Some("each client releases its grant sooner or later"),
        }
    }

    /// Its entry in a column of schedulers.
    pub fn name(self) -> &'static str {
        self.scheduler().map_or("any requests", Scheduler::name)
    }
}

impl fmt::Display for Driver {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Scheduler(scheduler) => write!(out, "{scheduler} scheduler"),
            Self::Clients => out.write_str(self.name()),
        }
    }
}

impl RingModel {
    /// Who drives it in a job that names `scheduler`.
    pub fn driver(&self, scheduler: Scheduler) -> Driver {
        if self.inputs()[0].role == PortRole::Request {
            Driver::Clients
        } else {
            Driver::Scheduler(scheduler)
        }
    }
}
