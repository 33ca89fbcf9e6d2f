//! Random protocols, for testing a compiler and a core against the model.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The source of a small random protocol that elects the smallest ID on any oriented ring.
///
/// It first computes at random and trades the results with both neighbours, so that a wrong value
/// shows on a link. Some of the values depend on timing.
pub fn random_source(seed: u64) -> String {
    let mut writer = Writer { random: Xoshiro256PlusPlus::seed_from_u64(seed) };
    let (before, after) = (writer.statement(2), writer.statement(1));
    let first = writer.pick(&[
        "let first = receive(port);",
        "let (from, first) = receive_either(); port = from;",
    ]);
    let (rounds, start) = (writer.random.random_range(1..=3), writer.constant());
    format!(
        "#![oriented]

enum Message {{ Data(Word, Word), Claim(Word) }}

fn main(id: Word, initiator: bool) -> ! {{
    let (mut x, mut y, mut port) = (id, {start}, Right);
    let mut rounds = {rounds};
    while rounds != 0 {{
        {before}
        send(port, Data(x, y));
        send(port.other(), Data(y, x));
        {first}
        let Data(a, _) = first else {{ unreachable!() }};
        let Data(_, b) = receive(port.other()) else {{ unreachable!() }};
        (x, y) = (y + a, b);
        {after}
        rounds -= 1;
    }}
    send(Right, Data(x, y));
    send(Right, Claim(id));
    loop {{
        match receive(Left) {{
            Claim(other) if other == id => announce(id),
            Claim(other) if other < id => send(Right, Claim(other)),
            _ => {{}}
        }}
    }}
}}
"
    )
}

struct Writer {
    random: Xoshiro256PlusPlus,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices.choose(&mut self.random).expect("there is a choice")
    }

    /// One of `forms` choices, of which only the first `leaves` are allowed at depth 0.
    fn form(&mut self, depth: u32, leaves: u32, forms: u32) -> u32 {
        self.random.random_range(0..if depth == 0 { leaves } else { forms })
    }

    fn constant(&mut self) -> &'static str {
        self.pick(&["0", "1", "2", "7", "127", "128", "200", "255", "Word::MAX"])
    }

    fn word(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match self.form(depth, 3, 8) {
            0 => self.constant().into(),
            1 | 2 => self.pick(&["x", "y", "id", "x", "y", "rounds"]).into(),
            3..=5 => format!("({} {} {})", self.word(below), self.pick(&["+", "-"]), self.word(0)),
            6 => {
                let function = self.pick(&["min", "max", "saturating_add", "saturating_sub"]);
                format!("{function}({}, {})", self.word(0), self.word(below))
            }
            _ => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.condition(0),
                self.word(0),
                self.word(0)
            ),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let below = depth.saturating_sub(1);
        match self.form(depth, 4, 7) {
            0 => self.pick(&["initiator", "port == Left", "port != Left"]).into(),
            1..=3 => {
                let test = self.pick(&["==", "!=", "<", "<=", ">", ">="]);
                format!("{} {test} {}", self.word(depth), self.word(0))
            }
            4 => format!("!({})", self.condition(below)),
            _ => {
                let joint = self.pick(&["&&", "||"]);
                format!("({} {joint} {})", self.condition(below), self.condition(below))
            }
        }
    }

    fn statement(&mut self, depth: u32) -> String {
        let (below, target) = (depth.saturating_sub(1), self.pick(&["x", "y"]));
        match self.form(depth, 4, 10) {
            0 | 1 => format!("{target} {} {};", self.pick(&["=", "+=", "-="]), self.word(1)),
            2 => format!("(x, y) = ({}, x);", self.word(1)),
            3 => self.pick(&["port = port.other();", "port = Left;", "(x, y) = (y, x);"]).into(),
            4 | 5 => {
                let condition = self.condition(1);
                format!(
                    "if {condition} {{ {} }} else {{ {} }}",
                    self.statement(below),
                    self.statement(0)
                )
            }
            6 => format!("{} {}", self.statement(below), self.statement(below)),
            7 => format!("{{ let old = {target}; {} {target} -= old; }}", self.statement(below)),
            8 => format!(
                "{{ let mut pair = [x, y]; pair[port] = {}; (x, y) = (pair[Left], pair[Right]); }}",
                self.word(1)
            ),
            _ => {
                let (stop, body) = (self.condition(0), self.statement(below));
                format!(
                    "{{ let mut i = 3; while i > 0 {{ i -= 1; if {stop} {{ break; }} {body} }} }}"
                )
            }
        }
    }
}
