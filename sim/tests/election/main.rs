//! The election model, against known answers, the textbook's claims and broken programs.

mod chance;
mod check;
mod language;
mod live;
mod model;

use ringsmith_protocol::{Builtin, Source};
use ringsmith_sim::election::{Protocol, Report, Scenario};

fn builtin(name: &str) -> Protocol {
    Protocol::named(name).unwrap()
}

fn written(text: &str) -> Protocol {
    let source = Source { name: "mine.rs".into(), text: text.into() };
    Protocol::parse(source).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

/// A built-in protocol with one change to its text.
fn edited(name: &str, from: &str, to: &str) -> Protocol {
    let text = Builtin::named(name).unwrap().source().text;
    assert!(text.contains(from), "{name} has no `{from}`");
    written(&text.replace(from, to))
}

fn run(scenario: &Scenario) -> Report {
    scenario.run(|_, _| {}).unwrap()
}
