//! Names that are safe in Verilog, and in the C++ that Verilator makes of it.

use rustc_hash::FxHashSet;

use crate::intern;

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

/// Verilator warns of these, because C++ or SystemC has a use for them.
const CXX_WORDS: &str = "\
NULL abort alignas alignof and_eq asm atomic_cancel atomic_commit atomic_noexcept auto \
bit_vector bitand bitor catch cdecl char char16_t char32_t char8_t co_await co_return co_yield \
compl complex concept const_cast const_iterator const_reference consteval constexpr constinit \
decltype delete deque double dynamic_cast explicit false far float friend goto huge inline \
interrupt iterator list long map mutable namespace near noexcept not_eq nullptr operator or_eq \
override pascal private public queue reference register reinterpret_cast requires sc_clock sc_in \
sc_inout sc_out sc_signal sensitive sensitive_neg sensitive_pos set short sizeof stack \
static_assert static_cast switch synchronized template thread_local throw transaction_safe \
transaction_safe_dynamic true try type_info typeid typename uint16_t uint32_t uint8_t using \
vector volatile wchar_t xor_eq";

/// What the class that Verilator makes of a top module has, beside the module's ports.
const MODEL_MEMBERS: &str = "\
contextp eval eval_end_step eval_step eventsPending hierName modelName name nextTimeSlot rootp \
threads trace vlSelf vlSymsp";

/// The signals that a ring adds to a cell's own.
const RING_SIGNALS: &str = "\
cells clk enabled first flip go grant granted last moves req reset state tick token unused upset";

/// Whether Verilog or SystemVerilog reserves `name`.
pub fn is_keyword(name: &str) -> bool {
    KEYWORDS.split(' ').any(|keyword| keyword == name)
}

/// A ring's name as the start of a module's.
pub fn module_prefix(ring: &str) -> String {
    let prefix = plain(ring);
    if prefix.starts_with(|c: char| c.is_ascii_alphabetic()) {
        prefix
    } else {
        format!("ring_{prefix}")
    }
}

/// Letters and digits, with single `_` between them. Verilator gives `__` a meaning.
fn plain(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_")
}

/// The names that are taken in a ring's Verilog.
#[derive(Clone, Debug)]
pub struct Names(FxHashSet<String>);

impl Names {
    pub(crate) fn for_ring(ring: &str) -> Self {
        let modules = ["ring", "arbiter"].map(|kind| format!("{}_{kind}", module_prefix(ring)));
        let words = [KEYWORDS, CXX_WORDS, MODEL_MEMBERS, RING_SIGNALS].into_iter();
        Self(words.flat_map(|list| list.split(' ')).map(str::to_owned).chain(modules).collect())
    }

    /// Like [`signal`](Self::signal). An arbiter has no other output, so one may be `grant`.
    pub(crate) fn output(&mut self, wanted: &'static str, width: usize) -> &'static str {
        if wanted == "grant" && width == 1 { wanted } else { self.signal(wanted, width) }
    }

    /// Takes a name for a signal of `width` bits: `wanted` if that does no harm, and otherwise
    /// that with `_v` after it, or `_v2` and so on.
    ///
    /// The names that are made from it are taken too: those of its bits in the vector style, and
    /// of its next value.
    pub fn signal(&mut self, wanted: &str, width: usize) -> &'static str {
        let mut stem = plain(wanted);
        // A cell's ports are wired by the prefixes `left_` and `right_`.
        let names_a_side =
            ["left", "right"].iter().any(|side| stem.split('_').next() == Some(side));
        if names_a_side || !stem.starts_with(|c: char| c.is_ascii_alphabetic()) {
            stem = plain(&format!("own_{stem}"));
        }
        let family = |name: &str| -> Vec<String> {
            let bits = (0..width).filter(|_| width > 1).map(|bit| bit.to_string());
            let bits = bits.chain([String::new()]);
            bits.flat_map(|bit| [format!("{name}{bit}"), format!("{name}_next{bit}")]).collect()
        };
        let numbered = (2..).map(|number| format!("{stem}_v{number}"));
        let name = [stem.clone(), format!("{stem}_v")]
            .into_iter()
            .chain(numbered)
            .find(|name| family(name).iter().all(|name| !self.0.contains(name)))
            .expect("there is no end of numbers");
        self.0.extend(family(&name));
        intern(&name)
    }
}
