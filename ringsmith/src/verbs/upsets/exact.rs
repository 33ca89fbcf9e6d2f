//! `upsets` with exact answers.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use itertools::Itertools;
use ringsmith_sim::assumptions::{Assumptions, some_of};
use ringsmith_sim::files::{OutputFile, OutputFolder};
use ringsmith_sim::table::Table;
use ringsmith_testbench::gates::{Block, Level, Roles};
use ringsmith_testbench::limits::Limits;
use ringsmith_testbench::tools::{Verilog, ice40};
use ringsmith_testbench::upsets::{self, Change, Finding, Outcome, Replay, Report, Start, picture};
use serde_json::{Value, json};

use super::Args;
use crate::context::{self, Context};

/// After this long, a sample is more use than waiting.
const DEFAULT_TIME: Duration = Duration::from_secs(60);

/// Any of these rules out a sample in place of the exact answers.
#[derive(clap::Args)]
#[command(next_help_heading = "Exact answers")]
pub struct ExactOptions {
    /// Give up, and do not sample, if the block is too large; any option below implies this
    #[arg(long)]
    exact: bool,
    /// Also start from every state of the flip-flops, as `prove` does
    #[arg(long)]
    every_state: bool,
    /// The block has recovered once this signal stays high [default: once its state is normal]
    #[arg(long, value_name = "SIGNAL")]
    pub legal: Option<String>,
    /// The folder for the waveforms of failures, and their testbench [default: upsets-TOP]
    #[arg(long, value_name = "DIR")]
    waveforms: Option<PathBuf>,
}

/// What synthesis did, and the verdict before it if that was found in time.
struct Synthesis {
    netlist: Verilog,
    changes: Vec<Change>,
    before: Option<Outcome>,
}

impl Synthesis {
    /// None if `block` was read as it is written.
    fn of(
        verilog: &Verilog,
        block: &Block,
        roles: &Roles,
        start: Start,
        limits: Limits,
    ) -> Result<Option<Self>> {
        let Level::Gates(options) = roles.level else { return Ok(None) };
        let netlist = ice40::synthesize_with(verilog, options)?;
        let written = Block::read(verilog, &Roles { level: Level::Rtl, ..roles.clone() })?;
        Ok(Some(Self {
            netlist: netlist.simulation()?,
            changes: upsets::changes(&written, block, &netlist.log()?),
            before: upsets::analyse(&written, start, limits).ok().map(|report| report.worst()),
        }))
    }

    fn describe(&self) -> String {
        let before = self.before.map(|it| format!("\nBefore synthesis, it {}.\n", in_words(it)));
        before
            .into_iter()
            .chain(self.changes.iter().map(|it| format!("{}\n", it.advice())))
            .collect()
    }
}

pub fn run(
    verilog: &Verilog,
    block: &Block,
    roles: &Roles,
    args: &Args,
    context: &Context,
) -> Result<context::Outcome> {
    let (options, top) = (&args.exact, verilog.top());
    let svg = OutputFile::create_if_named(args.svg.as_deref())?;
    if let Some(folder) = &options.waveforms {
        OutputFolder::open(folder, ["replay.v"])?;
    }
    let start = if options.every_state { Start::Anywhere } else { Start::Normal };
    let limits = args.limits.limits(DEFAULT_TIME);
    let report = upsets::analyse(block, start, limits)?;
    let synthesis = Synthesis::of(verilog, block, roles, start, limits)?;

    let (stage, suffix) =
        synthesis.as_ref().map_or(("", ""), |_| (" after `synth_ice40`", "-gates"));
    let folder = options.waveforms.clone().unwrap_or(format!("upsets-{top}{suffix}").into());
    let sources = synthesis.as_ref().map_or(verilog, |it| &it.netlist).with_primitives()?;
    let mut replay = Replay::new(block, &sources, &roles.ports, &report);
    let saving = save(&mut replay, &folder);
    let title =
        format!("{top}{stage}: one upset in any of {} flip-flops (exact)", report.findings.len());
    if let Some(file) = svg {
        file.commit_with(picture::tiles(&title.replace('`', ""), block, &report).to_svg())?;
    }

    let waveform = |flip_flop| {
        replay
            .runs
            .get(&flip_flop)
            .map(|run| folder.join(format!("{run}.vcd")).display().to_string())
    };
    let flip_flops = report.findings.iter().map(|finding| {
        let mut entry = figures(finding.outcome);
        entry["name"] = block.circuit.flip_flops[finding.flip_flop].name().into();
        entry["masked"] = finding.masked.into();
        entry["vcd"] = waveform(Some(finding.flip_flop)).into();
        entry
    });
    let worst = report.worst();
    let summary = json!({
        "verdict": if worst.worst_clocks().is_some() { "recovers" } else { "fails" },
        "evidence": "exact",
        "top": top,
        "level": args.level,
        "worst_clocks": worst.worst_clocks(),
        "flip_flops": flip_flops.collect_vec(),
        "every_state": report.from_anywhere.as_ref().map(|(outcome, _)| figures(*outcome)),
        "without_upset": report.without_upset.map(figures),
        "synthesis": synthesis.as_ref().map(|it| json!({ "changes": it.changes, "before": it.before.map(figures) })),
    });
    let mut text =
        format!("{title}\n\n{}\n{}\n", table(block, &report), picture::text(block, &report));
    text += &verdict(&report)?;
    text.extend(synthesis.as_ref().map(Synthesis::describe));
    text += &saving;
    context.conclude(summary, text, &assumptions(block, roles))?;
    Ok(context::Outcome::passed_if(worst.worst_clocks().is_some()))
}

/// Writes the runs, and says how to use them. A failure stands even where nothing can be written.
fn save(replay: &mut Replay, folder: &Path) -> String {
    let Some(first) = replay.files.first().and_then(|(name, _)| name.file_stem()) else {
        return String::new();
    };
    let (first, shown) = (first.display().to_string(), folder.display());
    let names = replay.files.iter().map(|(name, _)| name);
    match OutputFolder::open(folder, names)
        .and_then(|it| it.write(replay.files.iter().map(|(name, bytes)| (name, bytes))))
    {
        Ok(()) => format!(
            "\nThe shortest way to each failure is a waveform, such as {shown}/{first}.vcd. To replay it, run in {shown}:\n  \
             {}\n  obj_dir/Vreplay +run={first}\n",
            Replay::BUILD
        ),
        Err(error) => {
            replay.runs.clear();
            format!("\nThe waveforms were not saved: {error}\n")
        }
    }
}

fn figures(outcome: Outcome) -> Value {
    json!({ "outcome": outcome.name(), "worst_clocks": outcome.worst_clocks() })
}

fn in_words(outcome: Outcome) -> String {
    match outcome {
        Outcome::Recovers(1) => "recovers within 1 clock".into(),
        Outcome::Recovers(clocks) => format!("recovers within {clocks} clocks"),
        Outcome::Lingers => "can linger for as long as its inputs let it".into(),
        Outcome::LocksUp => "can lock up".into(),
    }
}

/// Neighbouring bits of a register that fare alike share a row.
fn table(block: &Block, report: &Report) -> Table {
    let of = |finding: &Finding| &block.circuit.flip_flops[finding.flip_flop];
    let alike = |a: &Finding, b: &Finding| {
        (a.outcome, a.masked, &of(a).register) == (b.outcome, b.masked, &of(b).register)
            && of(a).index.map(|index| index + 1) == of(b).index
    };
    let mut table = Table::new(["flip-flop", "outcome", "worst clocks", "masked"]);
    for run in report.findings.chunk_by(alike) {
        let (first, last) = (of(&run[0]), of(&run[run.len() - 1]));
        let name = picture::slice_name(&first.register, first.index, last.index);
        let clocks = run[0].outcome.worst_clocks().map_or("-".into(), |clocks| clocks.to_string());
        table.row([
            name.as_str(),
            run[0].outcome.name(),
            &clocks,
            if run[0].masked { "yes" } else { "no" },
        ]);
    }
    table
}

fn verdict(report: &Report) -> Result<String> {
    let count = |kind| report.findings.iter().filter(|finding| finding.outcome == kind).count();
    let (locking, lingering, all) =
        (count(Outcome::LocksUp), count(Outcome::Lingers), report.findings.len());
    let masked = report.findings.iter().filter(|finding| finding.masked).count();
    let mut text = match report.worst() {
        worst @ Outcome::Recovers(_) => {
            format!("recovers: whatever the inputs, it {}", in_words(worst))
        }
        _ => format!(
            "fails: of {all} flip-flops, {locking} can lock it up and {lingering} can linger"
        ),
    };
    text.push('\n');
    if masked > 0 {
        writeln!(
            text,
            "Upsets are masked in {masked} of the {all} flip-flops: no output ever shows them."
        )?;
    }
    if let Some((outcome, _)) = &report.from_anywhere {
        writeln!(text, "From any state at all, it {}.", in_words(*outcome))?;
    }
    if let Some(outcome) = report.without_upset {
        writeln!(
            text,
            "It is not always legal from the start: with no upset at all, it {}.",
            in_words(outcome)
        )?;
    }
    Ok(text)
}

fn assumptions(block: &Block, roles: &Roles) -> Assumptions {
    let mut notes = block.circuit.assumptions.clone();
    notes.add(match &block.reset {
        Some((reset, _)) => format!(
            "normal states are those after a long `{}`, which then stays inactive",
            reset.name
        ),
        None => "it has no reset, so normal states are those after power-on".into(),
    });
    if let Some(legal) = roles.legal {
        notes.add(format!("it has recovered once `{legal}` stays high, whatever the inputs"));
    }
    notes.add("recovery means a state that it could have had, not the right one: data may be lost");
    if !block.circuit.inputs.is_empty() {
        let inputs = some_of(&block.circuit.inputs.keys().collect_vec());
        notes.add(format!("the inputs may be anything at any clock: {inputs}"));
    }
    for origin in block.circuit.undefined.iter().map(|undefined| &undefined.origin).unique() {
        notes.add(format!("{origin}; it may be anything at any clock, so a replay can differ"));
    }
    if roles.level == Level::Rtl {
        notes.add("synthesis can change these answers; `--level gates` shows how");
    }
    notes.add("upsets in an FPGA's configuration memory are not covered");
    notes
}
