//! What the language accepts, and what it says about the rest.

use ringsmith_rules::{
    Algorithm, CATALOGUE, Error, MAX_BYTES, MAX_NESTING, Params, RuleFile, names,
};

const THREE_BIT: &str = CATALOGUE[0].text;

fn read(text: &str) -> Result<Algorithm, Error> {
    RuleFile::new("f", text).at(4, &Params::new())
}

#[track_caller]
fn refuses(text: &str, messages: &[&str]) {
    let error = read(text).map(drop).unwrap_err().to_string();
    let lines: Vec<_> = error.lines().collect();
    let agree = lines.iter().zip(messages).all(|(line, message)| line.starts_with(message));
    assert!(agree && lines.len() == messages.len(), "{text}\n{error}");
}

#[test]
fn every_built_in_file_has_its_name_and_a_summary() {
    for &builtin in CATALOGUE {
        let algorithm = RuleFile::from(builtin).at(5, &Params::new()).unwrap();
        assert_eq!(algorithm.name, builtin.name);
        assert!(algorithm.file.summary().ends_with('.'));
    }
}

#[test]
fn mistakes_come_together_each_at_its_place() {
    refuses(
        "ring r\nvar x : 0..2\nvar y bool\nlet a = x +\nrule r: x = 1 -> x := 0\n\
         rule s: lft.x == 1 -> x := 1\nrule t: y && xx == 0 -> x := 1\ngoal quiet\n",
        &[
            "f:3:7: expected `,` or `:`, but found `bool`",
            "f:4:12: expected a value, but found the end of the statement",
            "f:5:11: expected `->` or an operator, but found `=`; `==` compares",
            "f:6:12: expected `->` or an operator, but found `.`",
            "f:7:14: `xx` is not defined above this; did you mean `x`?",
            "f:8:6: expected `circulates`, `silent`, `live` or `closed`, but found `quiet`",
        ],
    );
}

#[test]
fn rules_at_fault_are_shown_with_a_neighbourhood() {
    let file = |rules: &str| format!("var x : 0..2\n{rules}\ntoken enabled");
    refuses(
        &file("rule a: first && x == left.x && right.x == 1 -> x := x + 1"),
        &[
            "f:2:54: rule `a` sets `x` to 3, outside its range 0..2, in cell 0 of 4 with left.x = 2, x = 2, right.x = 1",
        ],
    );
    refuses(
        &file("rule a: x == 0 -> x := 1\nrule b: x == 0 && last -> x := 0"),
        &["f:3:6: rules `a` and `b` both apply, and leave `x` at 1 and 0, in cell 3 of 4 with"],
    );
    refuses(
        &file("let q = 2 / left.x\nrule a: x == 0 -> x := q"),
        &["f:2:11: this divides by zero, in cell"],
    );
    refuses(
        &file("fixed x = 1 in last\nrule a: x != left.x -> x := left.x"),
        &["f:3:29: rule `a` sets `x` to "],
    );
    for sound in [
        "let q = 2 / left.x\nrule a: left.x != 0 && q != x -> x := q",
        "rule a: x < 2 -> x := x + 1\nrule b: x == 0 -> x := 1",
        "rule a: first && last -> x := 7",
    ] {
        read(&file(sound)).unwrap();
    }
}

#[test]
fn statements_that_make_no_sense_are_named() {
    for (rest, message) in [
        ("var x : bool", "f:2:5: `x` is already defined, on line 1"),
        ("var first : bool", "f:2:5: `first` is reserved"),
        ("var y : 3..N-2", "f:2:9: the range 3..2 is empty"),
        ("var y : 0..x", "f:2:12: expected a constant"),
        ("var y : 0..2000000000", "f:2:5: this makes 33 flip-flops"),
        ("param K = 1 / (N - 4)", "f:2:11: this divides by zero"),
        ("param K = 99999999999999999999", "f:2:11: a value here may be further than"),
        ("rule a: x -> x := 1", "f:2:9: expected a bool, but this is a number in 0..2"),
        ("rule a: 0 < x < 2 -> x := 0", "f:2:15: comparisons do not chain"),
        ("rule a: enabled -> x := 0", "f:2:9: the rules decide `enabled`"),
        ("rule a: any(x == 0) -> x := 0", "f:2:9: only `legal` can use"),
        ("rule a: true -> x := 0, x := 0", "f:2:25: this rule assigns `x` twice"),
        ("let y = x + 1 rule a: left.y == 1 -> x := 0", "f:2:23: a cell can read only"),
        ("coin c output o = c", "f:2:19: only a rule can read a coin"),
        ("coin c = 1 - 1/3", "f:2:10: write a probability as one fraction"),
        ("coin c = 5/4", "f:2:10: 5/4 is not a probability"),
        ("legal x == 0", "f:2:7: `legal` is about the whole ring"),
        ("legal count(x == 0) == x", "f:2:7: this mixes one cell's values"),
        ("legal all(count(first) == 1)", "f:2:11: `all`, `any` and `count` do not nest"),
        ("legal N / count(x == 0) == 1", "f:2:9: this divides by zero, for some counts"),
        ("reads left rule a: right.x == 0 -> x := 0", "f:2:17: this reads `right`"),
        ("stage s = left.x rule a: left.x == 0 -> x := 0", "f:2:23: with stages each cell"),
    ] {
        refuses(&format!("var x : 0..2\n{rest}\ntoken x == 0"), &[message]);
    }
    refuses("", &["f:1:1: the file has no variable"]);
    refuses("var x : bool", &["f:1:13: nothing says which states are legal"]);
    refuses("var x : bool legal true goal circulates", &["f:1:25: only a token circulates"]);
}

#[test]
fn only_the_keywords_are_reserved() {
    let text = "var always, kind, stage, bool, min, count, left, live : bool  param in = 1
                rule token: kind && min(min, count) == in -> stage := left.left, live := bool
                legal always all(always)  output fixed = kind";
    let algorithm = read(text).unwrap();
    assert!(
        algorithm.legal.always && algorithm.variables.len() == 8 && !algorithm.has_own_clocks()
    );
    assert!(!read("param always = 1 var x : bool legal always").unwrap().legal.always);
}

#[test]
fn a_requirement_comes_before_what_follows_from_it() {
    let file = RuleFile::new("f", "param K = N\nvar x : 0..K-5\nrequire K > 4\ntoken x == 0");
    let error = file.at(4, &Params::new()).unwrap_err().to_string();
    assert_eq!(error, "f:3: `require K > 4` does not hold for N = 4, K = 4");
    assert_eq!(file.at(4, &[("K".into(), 9)].into()).unwrap().variables[0].codes(), 5);
    assert!(matches!(file.at(5, &[("k".into(), 9)].into()), Err(Error::Param { .. })));
}

#[test]
fn the_digest_follows_the_meaning_and_not_the_layout() {
    let digest = |text: &str| read(text).unwrap().digest();
    let original = digest(THREE_BIT);
    for same in [
        format!("\u{feff}{}", THREE_BIT.replace('\n', "\r\n")),
        THREE_BIT.replace('\n', "\r").replace(' ', "\t\u{a0}"),
        THREE_BIT.replace("ready", "armed").replace("kind t\n", "").replace("false\n", "false;\n"),
    ] {
        assert_eq!(digest(&same), original);
    }
    for (old, new) in
        [("ready := true", "ready := false"), ("kind t", "goal live"), ("(t || ready)", "t")]
    {
        assert_ne!(digest(&THREE_BIT.replace(old, new)), original);
    }
}

#[test]
fn limits_hold_and_long_flat_text_is_within_them() {
    let with = |term: String| format!("var x : bool\ntoken {term}");
    let nested = |depth| with(format!("{}x{}", "(".repeat(depth), ")".repeat(depth)));
    read(&nested(MAX_NESTING)).unwrap();
    for deep in [
        nested(MAX_NESTING + 1),
        nested(100_000),
        with("!".repeat(100_000)),
        with("x ? ".repeat(9_999)),
    ] {
        assert!(read(&deep).unwrap_err().to_string().contains("nests more than 64"));
    }
    read(&with("x != first ? x : ".repeat(5_000) + "x")).unwrap();
    read(&with("x".to_owned() + &" + 1".repeat(20_000) + " > 20000")).unwrap();
    refuses(&" ".repeat(MAX_BYTES + 1), &["f:1:1: a rule file has at most"]);
}

#[test]
fn no_cut_or_damaged_text_panics() {
    for builtin in CATALOGUE {
        for (at, _) in builtin.text.char_indices().step_by(3) {
            let (before, after) = builtin.text.split_at(at);
            let texts =
                [before.to_owned(), format!("{before}é{after}"), format!("{before}\n){after}")];
            assert!(texts.iter().all(|text| {
                read(text).map_or_else(|it| it.to_string().starts_with("f:"), |_| true)
            }));
        }
    }
}

#[test]
fn hardware_names_keep_clear_of_each_other() {
    let algorithm =
        read("var x : 0..3 var x1, reg, go, left_x : bool output x = x legal true").unwrap();
    let registers: Vec<_> = algorithm.variables.iter().map(|it| it.register).collect();
    assert_eq!(
        (algorithm.outputs[0].port, registers),
        ("x", vec!["x_v", "x1_v", "reg_v", "go_v", "own_left_x"])
    );
    assert_eq!(names::module_prefix("3-state"), "ring_3_state");
}

/// One solver that kept every rule's arithmetic took minutes over this.
#[test]
fn many_rules_with_arithmetic_are_checked_one_by_one() {
    let rule =
        |at| format!("rule r{at}: x == {at} -> x := left.x, y := (y * {at} + left.y) % 1000\n");
    let rules: String = (0..300).map(rule).collect();
    let text = format!("ring big  var x : 0..1023  var y : 0..999  token enabled\n{rules}");
    let at_five = |text: &str| RuleFile::new("big.ring", text).at(5, &Params::new());
    assert_eq!(at_five(&text).unwrap().rules.len(), 300);
    let twice = format!("{text}rule again: x == 7 -> x := left.x, y := (y * 7 + left.y) % 1000");
    assert_eq!(at_five(&twice).unwrap().rules.len(), 301);
    let clash = at_five(&format!("{text}rule other: x == 207 -> x := left.x")).unwrap_err();
    assert!(clash.to_string().contains("rules `r207` and `other` both apply"), "{clash}");
    let faulty = format!("{text}rule last: x == 300 -> y := y + 1");
    assert!(at_five(&faulty).unwrap_err().to_string().contains("sets `y` to 1000"));
}
