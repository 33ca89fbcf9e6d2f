//! The election node's Verilog, and the compiler's output.

use ringsmith_hdl::election::{IdWidth, PROGRAM_WORDS, Ring, compile};
use ringsmith_protocol::{Builtin, Program, Source};

fn stages() -> Program {
    Builtin::named("stages").unwrap().program()
}

#[test]
fn verilog() {
    let ring = Ring::new(&compile(&stages()).unwrap(), IdWidth::Eight, 4).unwrap();
    insta::assert_snapshot!(ring.design("election").unwrap().verilog());
}

#[test]
fn listing() {
    insta::assert_snapshot!(compile(&stages()).unwrap().listing());
}

#[test]
fn every_protocol_fits() {
    let size = |builtin: Builtin| {
        format!("{} {}\n", builtin.name(), compile(&builtin.program()).unwrap().used_words())
    };
    insta::assert_snapshot!(Builtin::ALL.map(size).concat());
}

#[test]
fn a_program_may_fill_the_ram_but_not_overflow_it() {
    let compiled = |sends: usize| {
        let text = format!(
            "fn main(id: Word) -> ! {{\n{}announce(id)\n}}",
            "send(Right, id);\n".repeat(sends)
        );
        compile(&Program::parse(Source { name: "long.rs".into(), text }).unwrap())
    };
    let largest = (1..).map_while(|sends| compiled(sends).ok()).last().unwrap();
    assert!((PROGRAM_WORDS - 1..=PROGRAM_WORDS).contains(&largest.used_words()));
    let refusal = compiled(200).unwrap_err().to_string();
    assert!(refusal.starts_with("long.rs:88:1: the program is too large"), "{refusal}");
}

#[test]
fn the_narrower_width_is_chosen_if_it_fits() {
    assert_eq!(IdWidth::choose(None, 255), Ok(IdWidth::Eight));
    assert_eq!(IdWidth::choose(None, 256), Ok(IdWidth::Sixteen));
    assert_eq!(IdWidth::choose(Some(16), 0), Ok(IdWidth::Sixteen));
    for (bits, id) in [(Some(8), 256), (None, 65_536), (Some(12), 0)] {
        assert!(IdWidth::choose(bits, id).is_err());
    }
}
