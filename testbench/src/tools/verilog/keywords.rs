//! Verilog-2005 that uses SystemVerilog's keywords as names.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::pattern::{COMMENT, STRING, pattern};

/// What IEEE 1800-2017 reserves beyond IEEE 1364-2005.
const SYSTEM_VERILOG_ONLY: &str = "\
accept_on alias always_comb always_ff always_latch assert assume before bind bins binsof bit break \
byte chandle checker class clocking const constraint context continue cover covergroup coverpoint \
cross dist do endchecker endclass endclocking endgroup endinterface endpackage endprogram \
endproperty endsequence enum eventually expect export extends extern final first_match foreach \
forkjoin global iff ignore_bins illegal_bins implements implies import inside int interconnect \
interface intersect join_any join_none let local logic longint matches modport nettype new \
nexttime null package packed priority program property protected pure rand randc randcase \
randsequence ref reject_on restrict return s_always s_eventually s_nexttime s_until s_until_with \
sequence shortint shortreal soft solve static string strong struct super sync_accept_on \
sync_reject_on tagged this throughout timeprecision timeunit type typedef union unique unique0 \
until until_with untyped var virtual void wait_order weak wildcard with within";

/// Comments, strings and escaped names are matched so that they are skipped.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"{COMMENT}|{STRING}|\\\S+|[`$']?[0-9A-Za-z_$]+")));

/// Escapes each such keyword, which leaves the same name, but one that every tool accepts.
pub(super) fn escape(text: &str) -> String {
    let escape = |found: &Captures| match &found[0] {
        word if SYSTEM_VERILOG_ONLY.split(' ').any(|keyword| keyword == word) => {
            format!("\\{word} ")
        }
        other => other.to_owned(),
    };
    WORD.replace_all(text, escape).into_owned()
}
