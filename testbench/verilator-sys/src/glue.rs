//! The C++ that turns Verilator's output into a library that this crate can load.
//!
//! Run Verilator with `--cc --prefix Vmodel`. Put [`FILES`], and [`facts`] as `facts.h`, on
//! the include path. Compile the generated code, Verilator's runtime, `bridge.cpp` and `model.cpp`
//! with `-include hooks.h`, and link them as one shared library.

/// The name of the model's class.
pub const CLASS: &str = "Vmodel";

/// A header that stops a loop which would never end. It costs a little time in every evaluation.
/// To use it, include it before `model.cpp` and each generated file.
pub const LOOP_LIMIT: &str = "loop_limit.h";

/// The name and text of each C++ file.
pub const FILES: [(&str, &str); 5] = [
    (LOOP_LIMIT, include_str!("../cpp/loop_limit.h")),
    ("hooks.h", include_str!("../cpp/hooks.h")),
    ("bridge.h", include_str!("../cpp/bridge.h")),
    ("bridge.cpp", include_str!("../cpp/bridge.cpp")),
    ("model.cpp", include_str!("../cpp/model.cpp")),
];

/// The function that does the work of `eval`, in the versions of Verilator that have just one.
const ROOT_EVALUATOR: &str = "Vmodel___024root___eval";

/// The text of `facts.h`, from that of `Vmodel.h` and `Vmodel.cpp`.
pub fn facts(header: &str, source: &str) -> String {
    let ports: String = header.lines().filter_map(port).collect();
    let mut facts = format!("#define PORTS {ports}\n");
    if source.contains(&format!("{ROOT_EVALUATOR}(&(vlSymsp->TOP));")) {
        facts += &format!("#define ROOT_EVALUATOR {ROOT_EVALUATOR}\n");
    }
    facts
}

/// Translates a declaration such as `VL_INW(&go,127,0,4);`.
fn port(declaration: &str) -> Option<String> {
    let (kind, arguments) = declaration.trim().strip_prefix("VL_")?.split_once("(&")?;
    let direction = match kind.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'W') {
        "IN" => 1,
        "OUT" => 2,
        "INOUT" => 3,
        _ => return None,
    };
    let mut arguments = arguments.split([',', ')']);
    let (member, left, right) = (arguments.next()?, arguments.next()?, arguments.next()?);
    // Verilator marks names that C++ reserves, and escapes the second of two underscores.
    let name = member.trim_start_matches("__SYM__").replace("__05F", "_");
    Some(format!("PORT({member}, \"{name}\", {direction}, {left}, {right}) "))
}
