//! Has Yosys turn Verilog into a [`Circuit`].

use super::flatten::flatten;
use super::{Circuit, GatesError, Level, Obstacle};
use crate::tools::{ToolError, Verilog, yosys};

/// The most words that a memory may have. Each of its bits becomes a flip-flop.
const MOST_WORDS: usize = 4096;

/// Nothing here merges, re-encodes or drops a flip-flop, or picks an undefined value. `insbuf`
/// keeps each assignment apart, so that a second driver shows and a register keeps its own name.
fn script(verilog: &Verilog) -> String {
    format!(
        "write_file undefined.v <<END\n{}END
         {}
         hierarchy -check
         proc -norom -noopt
         opt_expr -keepdc t:$meminit*
         memory_collect
         select -assert-none t:$mem_v2 r:SIZE>{MOST_WORDS} %i
         memory_map
         tribuf
         setundef -anyseq
         techmap -max_iter 1 -map undefined.v a:parallel_case t:$shiftx t:$div t:$mod
         techmap
         insbuf
         write_json gates.json",
        include_str!("undefined.v"),
        yosys::open_primitives(verilog)
    )
}

impl Circuit {
    /// Has Yosys turn `verilog` into gates.
    pub fn read(verilog: &Verilog, level: Level) -> Result<Self, GatesError> {
        if let Level::Gates(options) = level {
            return Self::synthesized(verilog, options);
        }
        let folder = yosys::run(verilog, &script(verilog)).map_err(|error| match error {
            ToolError::Failed { message, .. } if message.contains("r:SIZE") => {
                GatesError::from(Obstacle::LargeMemory(MOST_WORDS))
            }
            error => error.into(),
        })?;
        let netlist = yosys::read_netlist(&folder, "gates.json", verilog.top())?;
        let circuit = flatten(&netlist, verilog, &yosys::unresolved_names(&folder)?)?;
        Ok(Self { assumptions: verilog.assumptions(&folder), ..circuit })
    }
}
