//! Which names Verilog tools accept.

use crate::Error;
use crate::netlist::Design;

/// The longest name for a top module. Verilator hashes names past 128 characters.
pub const MAX_NAME_LENGTH: usize = 64;

/// IEEE 1800-2017, which includes Verilog-2005's: most tools read `.v` files with these reserved.
/// The last line holds what Icarus and Verilator reserve besides.
const KEYWORDS: &str = "\
accept_on alias always always_comb always_ff always_latch and assert assign assume automatic \
before begin bind bins binsof bit break buf bufif0 bufif1 byte case casex casez cell chandle \
checker class clocking cmos config const constraint context continue cover covergroup coverpoint \
cross deassign default defparam design disable dist do edge else end endcase endchecker endclass \
endclocking endconfig endfunction endgenerate endgroup endinterface endmodule endpackage \
endprimitive endprogram endproperty endspecify endsequence endtable endtask enum event eventually \
expect export extends extern final first_match for force foreach forever fork forkjoin function \
generate genvar global highz0 highz1 if iff ifnone ignore_bins illegal_bins implements implies \
import incdir include initial inout input inside instance int integer interconnect interface \
intersect join join_any join_none large let liblist library local localparam logic longint \
macromodule matches medium modport module nand negedge nettype new nexttime nmos nor \
noshowcancelled not notif0 notif1 null or output package packed parameter pmos posedge primitive \
priority program property protected pull0 pull1 pulldown pullup pulsestyle_ondetect \
pulsestyle_onevent pure rand randc randcase randsequence rcmos real realtime ref reg reject_on \
release repeat restrict return rnmos rpmos rtran rtranif0 rtranif1 s_always s_eventually \
s_nexttime s_until s_until_with scalared sequence shortint shortreal showcancelled signed small \
soft solve specify specparam static string strong strong0 strong1 struct super supply0 supply1 \
sync_accept_on sync_reject_on table tagged task this throughout time timeprecision timeunit tran \
tranif0 tranif1 tri tri0 tri1 triand trior trireg type typedef union unique unique0 unsigned \
until until_with untyped use uwire var vectored virtual void wait wait_order wand weak weak0 \
weak1 while wildcard wire with within wor xnor xor \
bool mailbox process semaphore std wone wreal";

/// Whether `name` has the form of a Verilog identifier that needs no escaping.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(crate) fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// `LinkState::Idle` as `LINK_STATE_IDLE`.
pub(crate) fn upper_snake(path: &str) -> String {
    let mut name = String::new();
    for letter in path.replace("::", "").chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_uppercase());
    }
    name
}

impl Design {
    /// Checks that the name which the user chose for the top module will work in every tool.
    pub fn check_name(&self, name: &str) -> Result<(), Error> {
        let clashes = |module: &crate::netlist::Module| {
            module.nets().any(|net| net.name() == Some(name))
                || module.instances.iter().any(|instance| instance.name == name)
        };
        let reason = if !is_identifier(name) {
            "it is not an identifier; use letters, digits and `_`, and do not start with a digit"
        } else if name.len() > MAX_NAME_LENGTH {
            "it is longer than 64 characters"
        } else if is_keyword(name) {
            "it is a Verilog keyword"
        } else if self.modules.iter().any(clashes) {
            "a signal inside the design has that name"
        } else {
            return Ok(());
        };
        let name = name.escape_debug().take(2 * MAX_NAME_LENGTH).collect();
        Err(Error::Name { name, reason })
    }
}
