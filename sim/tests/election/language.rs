use ringsmith_protocol::Builtin;
use ringsmith_sim::election::view::Listing;
use ringsmith_sim::election::{Event, Packet, Protocol, Scenario, random_source, shuffled_ids};

use crate::written;

/// Every packet sent, with its time, sender and port.
fn traffic(scenario: &Scenario) -> Vec<(u64, usize, u8, Packet)> {
    let mut sent = Vec::new();
    let see = |time, event| {
        if let Event::Sent { node, port, packet, .. } = event {
            sent.push((time, node, port as u8, packet));
        }
    };
    scenario.run(see).unwrap().leader.unwrap();
    sent
}

/// The word that `body` gives on the node with ID 7.
fn value_of(items: &str, body: &str) -> u32 {
    let protocol = written(&format!(
        "{items} fn main(id: Word) {{ let result = {{ {body} }}; if id == 7 {{ announce(result) }} relay() }}"
    ));
    let results = [protocol.optimized(), protocol].map(|protocol| {
        let mut result = None;
        let see = |_, event| {
            if let Event::Sent { packet: Packet::Notification(word), .. } = event {
                result = Some(word);
            }
        };
        Scenario::new(protocol, vec![7, 8]).run(see).unwrap();
        result.unwrap()
    });
    assert_eq!(results[0], results[1], "{body}");
    results[0]
}

/// Has the Rust compiler say what each piece of code means.
macro_rules! same_as_rust {
    ({ $($item:item)* } $($body:block)*) => {
        $($item)*
        let items = concat!($(stringify!($item)),*);
        $(let expected: u8 = $body;
        assert_eq!(value_of(items, stringify!($body)), u32::from(expected), "{}", stringify!($body));)*
    };
}

#[test]
#[allow(clippy::all, unused, reason = "the code under test is odd on purpose")]
fn code_means_what_it_means_in_rust() {
    type Word = u8;
    use Message::*;
    same_as_rust! {
        {
            #[derive(Clone, Copy, PartialEq)]
            enum Message { A(Word, Word), B { x: Word }, C }
            #[derive(Clone, Copy, PartialEq, PartialOrd)]
            enum State { Idle, Busy(Point), Gone { why: bool } }
            #[derive(Clone, Copy, PartialEq, PartialOrd)]
            struct Point { x: u8, up: bool }
            impl Point {
                fn new(x: u8) -> Self { Self { x, up: false } }
                fn raise(&mut self, by: u8) -> u8 { self.x += by; self.up = true; self.x }
                fn doubled(mut self) -> u8 { self.x += self.x; self.x }
            }
            fn positive(x: u8) -> Option<Point> { if x == 0 { return None; } Some(Point::new(x)) }
            use std::cmp::{max, Ordering};
            const LIMIT: Word = 9;
            fn bump(x: &mut Word) -> Word { *x += 1; *x }
            fn first(pair: (Word, bool)) -> Word { if pair.1 { return pair.0; } 99 }
        }
        { let mut x = 1; let y = x; x = 5; x + y }
        { let mut x = 1; x + bump(&mut x) + x }
        { let (mut a, mut b) = (1, 2); (a, b) = (b, a); a + a + b }
        { let mut x = 0; if x == 1 && bump(&mut x) == 1 { 50 } else { x } }
        { let mut x = 0; if !(x == 0 || bump(&mut x) == 1) { 50 } else { x } }
        { let x = 1; let y = { let x = x + 1; x + 1 }; x + y }
        { first((3, true)) + first((3, 2 >= 3)) }
        { let mut n = 0; 'outer: loop { loop { n += 1; if n > 3 { break 'outer n + 10; } continue 'outer; } } }
        { let mut sum = 0; for x in [1, 2, 3, 4] { if x == 2 { continue; } if x == 4 { break; } sum += x; } sum }
        { match A(4, 5) { A(3, y) => y, A(x, 5) if x > 4 => 1, A(x, _) | B { x } => x + 20, C => 0 } }
        { match (C, 1 <= 1) { (A(..), _) => 1, (_, false) => 2, (B { .. } | C, true) => 3 } }
        { match 9 { 8 | 10 => 1, LIMIT => 2, _ => 3 } }
        { let m = B { x: 6 }; if let B { x } = m && x > 5 && m != C && (m, 1) == (B { x }, 1) { x } else { 0 } }
        { let flag = matches!(C, A(..) | B { .. }); if flag == false { 1 } else { 2 } }
        { let x: Word = 200; x.saturating_add(100) - x.min(3).saturating_sub(9) - x.max(201) }
        { let mut p = Point::new(3); p.raise(4) + p.doubled() + p.x + p.up as u8 }
        { let s = State::Busy(Point { up: true, ..Point::new(5) }); match s { State::Busy(Point { x: 0..5, .. }) => 1, State::Busy(Point { x, up: true }) => x, _ => 2 } }
        { (State::Idle < State::Gone { why: false }) as u8 + (State::Busy(Point::new(9)) >= State::Gone { why: false }) as u8 }
        { let mut n = 0; for a in 0..3 { for b in 0..3 { if (a, b) < (1, 2) { n += 1; } if (a, b) >= (2, 1) { n += 10; } if (b, a) > (1, 1) { n += 30; } } } n }
        { let (a, b) = max((3, 9), (4, 1)); a + a + b + std::cmp::min(2u8, u8::MAX) }
        { let mut n = 0; for i in (2..=5).rev() { if i == 3 { continue; } n = n + n + i; } n }
        { let mut n = 0u8; for i in 250..=255u8 { n += 1; } for i in 4..4 { n = 99; } for i in 5..=4 { n = 98; } n }
        { let mut end = 3; let mut n = 0; for mut i in 0..end { end += 1; i += 1; n += i; } n }
        { let mut n = 0; for i in 7.. { if i > 9 { break; } n += i; } n }
        { let mut best = None; for x in [3, 0, 8] { if let Some(Point { x: old, .. }) = best { if old > x { continue; } } best = positive(x); } best.unwrap().x }
        { let mut o = Some((1, 2)); let old = o.take(); o.unwrap_or((5, 6)).1 + old.expect("set").0 + o.is_none() as u8 + (o == None) as u8 }
        { let mut n = 0; for x in [0u8, 9, 10, 99, 100, 255] { n += match x { 0 => 1, v @ 1..=9 => v, 10..100 => 20, 100..=255 => 50 }; } n }
        { matches!(Some(4), Some(x) if x > 4) as u8 + if matches!((1, 7), (.., 5..) | (0, _) if true,) { 10 } else { 20 } }
        { assert_eq!((1, true), (1, true), "why"); assert_ne!(Some(1), None); match 3u8.cmp(&4) { Ordering::Less => 1, Ordering::Equal => 2, Ordering::Greater => 3 } }
        { let mut pair = [1u8, 2]; let i = 1; pair[i] += 5; let [mut a, mut b] = pair; std::mem::swap(&mut a, &mut b); a - b + 3u8.checked_sub(4).unwrap_or(40) + 2u8.abs_diff(9) + 1u8.wrapping_sub(255) }
    }
}

#[test]
fn words_wrap_and_ports_index_pairs() {
    assert_eq!(value_of("", "250 + id"), 1);
    assert_eq!(value_of("", "5 - id"), 254);
    let pairs = "let mut port = Left; let mut pair = [1, 2]; port = port.other(); pair[port] += id; \
                 pair[Right] - pair[port.other()]";
    assert_eq!(value_of("", pairs), 8);
}

#[test]
fn optimizing_changes_no_message() {
    let random = (0..300).map(|seed| written(&random_source(seed)));
    for (seed, protocol) in (0..).zip(Builtin::ALL.map(Protocol::from).into_iter().chain(random)) {
        let mut plain = Scenario::new(protocol.clone(), shuffled_ids(13, seed).unwrap());
        plain.initiators.retain(|node| node % 3 != 1);
        let optimized = Scenario { protocol: protocol.optimized(), ..plain.clone() };
        assert_eq!(traffic(&plain), traffic(&optimized), "{seed}");
    }
}

#[test]
fn a_student_s_program_elects_and_its_notes_are_listed() {
    let protocol = written(include_str!("../../protocol/tests/language/student.rs"));
    let scenario = Scenario::new(protocol, vec![4, 6]);
    let mut listing = Listing::new(&scenario, 20);
    let report = scenario.run(|time, event| listing.record(time, event)).unwrap();
    assert_eq!((report.leader.unwrap().id, report.bits), (6, 3 * 9));
    let text = listing.to_string();
    assert!(text.contains(r#""4 has Some((6, true))"; sends id=6, fresh=false right"#), "{text}");
}
