//! Where the values of a user's design come from nowhere, as Verilator's C++ shows.
//!
//! Verilator can make every variable start random, but a register with no initial value should
//! start at 0, as on an iCE40. So only those that nothing ever writes are made random: a net with
//! no driver, an input that is not connected, and what stands in for an `x`.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use verilator_sys::glue;

use super::generated::Generated;
use crate::pattern::pattern;

static RANDOM_START: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"VL_(?:SCOPED_)?RAND_RESET_(?:ASSIGN_)?([IQW])\("));
/// The variable that a statement assigns, after the instance that holds it.
static TARGET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^\s*(?:\w+(?:->|\.))*(\w+)(?:\[[[:ascii:]]*\])? = "));
static MEMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)(?:->|\.)(\w+)"));
static FUNCTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^(?:VL_\w+ )*(?:void|bool) (\w+)\([[:ascii:]]*\{\s*$"));

/// Where a design's values come from nowhere.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Survey {
    /// Nets that nothing drives, and `x` for any such constant.
    pub undefined: BTreeSet<String>,
    /// Registers that have no initial value.
    pub uninitialized: BTreeSet<String>,
}

#[derive(Default)]
struct Writes {
    on_an_edge: HashSet<String>,
    otherwise: HashSet<String>,
}

/// Surveys the design, and has it take its undefined values from the bridge.
pub(super) fn fill_undefined(code: &mut Generated) -> Survey {
    let mut writes = Writes::default();
    writes.otherwise.extend(glue::port_members(&code.header).map(str::to_owned));
    code.texts().for_each(|text| writes.note(text));

    let mut survey = Survey::default();
    let registers = writes.on_an_edge.difference(&writes.otherwise);
    survey.uninitialized.extend(registers.filter_map(|member| verilog_name(member)));
    code.rewrite(|text| {
        text.split_inclusive('\n').map(|line| writes.fill(line, &mut survey)).collect()
    });
    survey
}

impl Writes {
    fn note(&mut self, text: &str) {
        let mut is_on_an_edge = false;
        for line in text.lines().filter(|line| !line.contains("RAND_RESET")) {
            if let Some(function) = FUNCTION.captures(line) {
                is_on_an_edge = function[1].contains("_nba");
            } else if let Some(target) = TARGET.captures(line) {
                let writes = if is_on_an_edge { &mut self.on_an_edge } else { &mut self.otherwise };
                writes.insert(target[1].to_owned());
            } else if line.trim_start().starts_with("VL_") || line.contains(".commit(") {
                // A call may write any of its arguments.
                self.otherwise.extend(MEMBER.captures_iter(line).map(|found| found[1].to_owned()));
            }
        }
    }

    /// Makes a line that starts an undefined value take it from the bridge.
    fn fill(&self, line: &str, survey: &mut Survey) -> String {
        if !line.contains("RAND_RESET") {
            return line.to_owned();
        }
        let member = MEMBER.captures(line).map(|found| found.extract::<1>().1[0]);
        let is_written = |it| self.on_an_edge.contains(it) || self.otherwise.contains(it);
        let name = match member {
            None => Some("x".to_owned()),
            Some(member) if member.contains("__Vxrand") => Some("x".to_owned()),
            Some(member) => verilog_name(member).filter(|_| !is_written(member)),
        };
        let Some(name) = name else { return line.to_owned() };
        survey.undefined.insert(name);
        RANDOM_START.replace_all(line, "undefined_$1(").into_owned()
    }
}

/// The name below the top module, unless the variable is one of Verilator's own.
fn verilog_name(member: &str) -> Option<String> {
    let below_top = member.split_once("__DOT__").map_or(member, |(_, below)| below);
    (!member.contains("__V")).then(|| glue::decode(below_top))
}
