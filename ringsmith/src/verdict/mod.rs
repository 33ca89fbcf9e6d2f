//! The reports that several verbs print alike, whatever ran: model, RTL, bitstream or board.

pub mod election;
pub mod replay;
pub mod ring;
pub mod steps;

use std::io::{self, Write};

use ringsmith_fpga::monitor::Traffic;
use serde_json::Value;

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
        let _ = writeln!(
            io::stderr(),
            "warning: frames lost or damaged, and sent again: {}",
            traffic.retries
        );
    }
}
