//! The reports that several verbs print alike, whatever ran: model, RTL, bitstream or board.

pub mod campaign;
pub mod election;
pub mod replay;
pub mod ring;

pub mod traces;

use ringsmith_fpga::monitor::Traffic;
use serde_json::Value;

use crate::output;

/// What was run against the model.
pub struct Subject {
    /// A line or two for the report.
    pub text: String,
    /// An object whose fields join those of the verdict.
    pub json: Value,
}

impl Subject {
    fn add_to(&self, json: &mut Value) {
        for (name, value) in self.json.as_object().into_iter().flatten() {
            json[name] = value.clone();
        }
    }
}

pub fn warn_of_retries(traffic: Traffic) {
    if traffic.retries > 0 {
        output::note(format_args!(
            "warning: frames lost or damaged, and sent again: {}",
            traffic.retries
        ));
    }
}
