//! One module for each verb. A verb turns options into a library call, and prints the result.

mod board;
mod build;
mod campaign;
mod check;
mod compare;
mod completions;
mod cosim;
mod doctor;
mod equiv;
mod export;
mod generate;
mod invent;
mod list;
mod merge;
mod monitor;
mod prove;
mod sim;
mod upsets;

use anyhow::Result;

use crate::context::{Context, Outcome};

/// Declares each verb, by its module's `Args` and `run`, under the task that `--help` lists it for.
macro_rules! verbs {
    ($($task:literal: $($verb:ident($module:ident)),+;)+) => {
        #[derive(clap::Subcommand)]
        pub enum Verb {
            $($($verb(Box<$module::Args>),)+)+
        }

        /// Each task, and how many verbs it has. Those follow each other in [`Verb`].
        pub const TASKS: &[(&str, usize)] = &[$(($task, [$(stringify!($verb)),+].len())),+];

        impl Verb {
            pub fn run(&self, context: &Context) -> Result<Outcome> {
                match self {
                    $($(Self::$verb(args) => $module::run(args, context),)+)+
                }
            }
        }
    };
}

verbs! {
    "Study an algorithm": List(list), Sim(sim), Check(check), Compare(compare), Invent(invent);
    "Make hardware": Gen(generate), Export(export);
    "Check Verilog, yours or ours":
        Cosim(cosim), Campaign(campaign), Merge(merge), Equiv(equiv), Prove(prove), Upsets(upsets);
    "Use a board": Build(build), Monitor(monitor), Board(board);
    "Set up": Doctor(doctor), Completions(completions);
}
