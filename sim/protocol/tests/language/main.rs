//! What the front end accepts, what it refuses, and what it makes of the built-in protocols.

use ringsmith_protocol::{Builtin, Program, Source};

fn parse(text: &str) -> Result<Program, String> {
    Program::parse(Source { name: "mine.rs".into(), text: text.into() }).map_err(|e| e.to_string())
}

fn refusal_of_body(body: &str) -> String {
    parse(&format!("fn main(id: Word) -> ! {{\n{body}\nrelay() }}")).expect_err(body)
}

#[test]
fn builtins_stay_small() {
    let sizes = Builtin::ALL.map(|builtin| {
        let program = builtin.program().optimized();
        let (steps, variables) = (program.steps.len(), program.variables);
        format!("{}: {steps} steps, {variables} variables", builtin.name())
    });
    insta::assert_snapshot!(sizes.join("\n"));
}

#[test]
fn errors_give_the_place_and_the_cause() {
    let bodies = [
        "let x = ;",
        "send(Right, idd);",
        "sned(Right, id);",
        "send(id, Right);",
        "send(Right);",
        "let x = 1; x = 2;",
        "let x;",
        "let x = 256;",
        "let x = id * 2;",
        "let x = \"a\";",
        "if id { }",
        "let x = if id < 1 { 1 } else { Left };",
        "match id { 0 => {} }",
        "match (id < 1, Left) { (true, _) => {} (_, Left) => {} }",
        "let 1 = id;",
        "let (a, a) = (1, 2);",
        "break;",
        "loop { send(Right, id); }",
        "for x in id { }",
        "let x: i32 = -1;",
        "let mut seen = Vec::new(); seen.push(id);",
        "let x = Some(id).map(|x| x);",
        "match id { 0..=9 => {} 11.. => {} }",
        "send(Left, (id, true));",
        "assert!({ #[cfg(any())] panic!(); true });",
        "let x = min(id, Left);",
        "println!(\"{idd} {}\");",
        "let f = |x| x;",
        "main(id);",
        "return;",
        "let x = (1;",
    ];
    let files = [
        "",
        "fn main(id: Word) {}",
        "fn main(id: f32) -> ! { relay() }",
        "fn main(id: Word) -> !",
        "#[oriented] fn main() -> ! { relay() }",
        "#![orientated] fn main() -> ! { relay() }",
        "use stage::*;",
        "struct A { b: Option<B> } struct B(A); fn main() { relay() }",
        "use std::collections::HashMap; static X: u8 = 0; fn main() { relay() }",
        "struct A { a: Word b: Word } fn main() { relay() }",
        "enum Message { A(Word, Word, Word, Word), B }",
        "enum Message { Ping, Pong } fn main() { match receive(Left) { Ping => {} Pnog => {} } }",
        "struct Message { a: Word, b: Word } fn main() { send(Left, Message { a: 1 }); }",
        "const A: Word = A; fn main() { announce(A) }",
        "fn f() {} fn f() {}",
    ];
    let bodies = bodies.map(|body| format!("{body}\n    {}", refusal_of_body(body)));
    let files = files.map(|file| format!("{file}\n    {}", parse(file).expect_err(file)));
    insta::assert_snapshot!([&bodies[..], &files[..]].concat().join("\n"));
}

#[test]
fn a_file_that_names_a_signed_type_cannot_subtract() {
    for body in [
        "let x: i32 = id; if x - 5 < 0 { announce(id) }",
        "let mut x = 0i32; x -= 1;",
        "assert!(id as i32 - 5 < 0);",
        "assert!((id - 5i32) < 0);",
        "let x = (id as i32).saturating_sub(5);",
        "let x = i32::checked_sub(id, 5);",
        "let x = 3i32.wrapping_sub(id);",
    ] {
        let refusal = refusal_of_body(body);
        assert!(refusal.contains("write `Word` for `i32` on line 2"), "{refusal}");
        assert_eq!(refusal.lines().count(), 1, "{refusal}");
        parse(&format!("fn main(id: Word) {{ {} relay() }}", body.replace("i32", "u32"))).unwrap();
    }
    parse("fn main(id: i32) { for x in (0..3).rev() { send(Left, id.abs_diff(x) + 1) } relay() }")
        .unwrap();
    parse("use hirschberg_sinclair::*; const UNUSED: i32 = 1;").unwrap();
}

#[test]
fn deep_nesting_is_refused_before_the_stack_overflows() {
    for depth in [400, 990, 5000] {
        for (open, close) in [
            ("(", ")"),
            ("{", "}"),
            ("!", ""),
            ("*", ""),
            ("1 + ", ""),
            ("id = ", ""),
            ("return ", ""),
            ("", ".other()"),
            ("", ".0 "),
        ] {
            let body = format!("let x = {}id{};", open.repeat(depth), close.repeat(depth));
            let refusal = refusal_of_body(&body);
            assert!(refusal.contains("nests too deeply"), "{open}{close} {depth}: {refusal}");
        }
        for open in ["|a, b| ", "&", "if ", "x as fn() -> ", "x as V<A, "] {
            refusal_of_body(&format!("let x = {}id;", open.repeat(depth)));
        }
    }
}

#[test]
fn programs_that_are_or_grow_too_large_are_refused() {
    assert!(refusal_of_body(&"// padding\n".repeat(7000)).contains("too large"));
    assert!(refusal_of_body(&"send(Left, id);".repeat(2100)).contains("too large"));
    let doubling: String =
        (0..40).map(|i| format!("fn f{i}() {{ f{0}(); f{0}(); }}", i + 1)).collect();
    let refusal = parse(&format!("{doubling} fn f40() {{}} fn main() {{ f0(); relay() }}"));
    assert!(refusal.unwrap_err().contains("too large"));
    let tuples = format!("let a = (); {}", "let a = (a, a);".repeat(60));
    assert!(refusal_of_body(&tuples).contains("at most 24 parts"));
}

#[test]
fn a_file_saved_on_windows_is_the_same_program() {
    let text = Builtin::named("min-max-plus").unwrap().source().text;
    assert_eq!(parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), parse(&text));
}

#[test]
fn all_errors_come_at_once_and_none_follows_from_another() {
    let text = "struct Message { id: Wrod, hops: u8 }
        fn unused(x: u8) -> u8 { x / 2 }
        fn main(id: u32) -> ! {
            let twice = id * 2;
            let broken = twice + ;
            let Message { id: other, hops } = recieve(Left);
            if other == broken && twice > hops {
                send(Rihgt, Message { id, hops });
            }
            let state = Some(3);
            match state { Some(n) => announce(n + true), Nome => {} }
            realy();
        }";
    let error = Program::parse(Source { name: "mine.rs".into(), text: text.into() }).unwrap_err();
    let lines: Vec<_> = error.all().map(|(position, _)| position.line).collect();
    assert_eq!(lines, [1, 2, 4, 5, 6, 8, 11, 11, 12], "{error}");
}

/// Going on after an error leads through states that a valid program never reaches.
#[test]
fn no_damaged_program_makes_the_front_end_panic() {
    let text = include_str!("student.rs");
    let words: Vec<_> = text.split_inclusive([' ', '(', '.', ',', ':']).collect();
    for at in (0..words.len()).filter(|&at| !words[at].trim().is_empty()) {
        for stand_in in ["", "nothing ", "None ", "panic!() ", words[at * 7 % words.len()]] {
            let _ = parse(&[&words[..at], &[stand_in], &words[at + 1..]].concat().concat());
        }
    }
    parse(text).unwrap();
}
