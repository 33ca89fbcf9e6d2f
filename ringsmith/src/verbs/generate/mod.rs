//! The `gen` verb.

mod args;
mod board;
mod election;

use anyhow::Result;
use ringsmith_hdl::board::TOP;
use ringsmith_hdl::ring::Ring;
use ringsmith_sim::files;
use serde_json::{Value, json};

pub use self::args::Args;
use self::args::ElectionOptions;
use crate::context::{Context, Outcome};
use crate::options::design::Named;

/// What `gen` has made.
struct Product {
    text: String,
    /// What it is, in a few words.
    summary: String,
    /// Its facts for `--json`, and the name there of the text.
    json: Value,
    field: &'static str,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome> {
    let Product { text, summary, mut json, field } = match args.design.required()? {
        _ if board::is_wanted(context) => module(TOP, board::verilog(args, context)?),
        Named::Ring(_) => {
            context.refuse_election_options::<ElectionOptions>()?;
            ring(args)?
        }
        _ if args.election.listing => {
            let image = election::image(args)?;
            let words = image.used_words();
            let summary = format!("a listing of {words} words");
            Product {
                text: image.listing(),
                summary,
                json: json!({ "words": words }),
                field: "listing",
            }
        }
        _ => election::verilog(args).map(|(top, text)| module(top, text))?,
    };
    match &args.output {
        Some(path) => {
            files::write(path, text)?;
            json["file"] = path.to_string_lossy().into();
            context.print(&json, format_args!("wrote {summary} to {}", path.display()))?;
        }
        None => {
            json[field] = text.as_str().into();
            context.print_verbatim(&json, text)?;
        }
    }
    Ok(Outcome::Passed)
}

fn ring(args: &Args) -> Result<Product> {
    let ring = Ring::of(&args.design.ring()?);
    ring.ensure_assumptions_hold()?;
    let options = args.hardware.for_ring()?;
    Ok(module(&ring.top_name(&options), ring.verilog(&options)?))
}

fn module(top: &str, text: String) -> Product {
    Product {
        text,
        summary: format!("module {top}"),
        json: json!({ "top": top }),
        field: "verilog",
    }
}
