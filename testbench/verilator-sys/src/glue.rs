//! The C++ that turns Verilator's output into a library that this crate can load.
//!
//! Run Verilator with `--cc --prefix Vmodel`. Put [`FILES`], and [`facts`] as `facts.h`, on
//! the include path. Compile the generated code, Verilator's runtime, `bridge.cpp` and `model.cpp`
//! with `-include hooks.h`, and link them as one shared library.

/// The name of the model's class.
pub const CLASS: &str = "Vmodel";
/// The generated file that declares that class.
pub const HEADER: &str = "Vmodel.h";
/// The generated file that defines it.
pub const SOURCE: &str = "Vmodel.cpp";
/// The generated file that declares the top module's variables.
pub const ROOT_HEADER: &str = "Vmodel___024root.h";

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

/// Follows a port's name in that of a variable in which the model remembers the port's last level.
pub(crate) const LAST_LEVEL: &str = "$last";

/// The text of `facts.h`, from that of [`HEADER`], [`SOURCE`] and [`ROOT_HEADER`].
pub fn facts(header: &str, source: &str, root_header: &str) -> String {
    let ports = header.lines().filter_map(port);
    let ports: String = ports.chain(root_header.lines().filter_map(last_level)).collect();
    let mut facts = format!("#define PORTS {ports}\n");
    if source.contains(&format!("{ROOT_EVALUATOR}(&(vlSymsp->TOP));")) {
        facts += &format!("#define ROOT_EVALUATOR {ROOT_EVALUATOR}\n");
    }
    facts
}

/// Translates the declaration of a variable by which Verilator finds the edges of a one-bit port.
/// It is called `__Vtrigrprev__TOP__clk` in 5.006, and `__Vtrigprevexpr___TOP__clk__0` later.
fn last_level(declaration: &str) -> Option<String> {
    let member = declaration.trim().strip_prefix("CData/*0:0*/ ")?.strip_suffix(';')?;
    let port = match member.strip_prefix("__Vtrigprevexpr___TOP__") {
        Some(numbered) => numbered.rsplit_once("__")?.0,
        None => member.strip_prefix("__Vtrigrprev__TOP__")?,
    };
    Some(format!("PORT(rootp->{member}, \"{port}{LAST_LEVEL}\", 0, 0, 0) "))
}

/// The members of the model's class that `Vmodel.h` declares as ports.
pub fn port_members(header: &str) -> impl Iterator<Item = &str> {
    header.lines().filter_map(|line| Some(parse_port(line)?.1[0]))
}

/// The Verilog name that Verilator has turned into this C++ one.
pub fn decode(member: &str) -> String {
    const MARKS: [(&str, &str); 5] =
        [("__SYM__", ""), ("__PVT__", ""), ("__DOT__", "."), ("__BRA__", "["), ("__KET__", "]")];
    let marked =
        MARKS.iter().fold(member.to_owned(), |name, (mark, text)| name.replace(mark, text));
    // Any other character, and the second of two underscores, is `__0` and two hex digits.
    let mut parts = marked.split("__0");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |name, part| match part.get(..2).map(|hex| u8::from_str_radix(hex, 16)) {
        Some(Ok(code)) => format!("{name}{}{}", char::from(code), &part[2..]),
        _ => format!("{name}__0{part}"),
    })
}

fn port(declaration: &str) -> Option<String> {
    let (direction, [member, left, right]) = parse_port(declaration)?;
    Some(format!("PORT({member}, {:?}, {direction}, {left}, {right}) ", decode(member)))
}

/// The direction, the member and its range, from a declaration such as `VL_INW(&go,127,0,4);`.
fn parse_port(declaration: &str) -> Option<(u32, [&str; 3])> {
    let (kind, arguments) = declaration.trim().strip_prefix("VL_")?.split_once("(&")?;
    let direction = match kind.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'W') {
        "IN" => 1,
        "OUT" => 2,
        "INOUT" => 3,
        _ => return None,
    };
    let mut arguments = arguments.split([',', ')']);
    Some((direction, [arguments.next()?, arguments.next()?, arguments.next()?]))
}
