//! What the names in a pin file say about their pins' roles.

use itertools::Itertools;
use ringsmith_hdl::board::{CELL_CABLE, NODE_CABLE, Polarity, Role, link_roles};

use super::{MAX_LEDS, Pin};

/// A refusal spells out this many of a file's names.
const NAMES_LISTED: usize = 256;

/// The names, as a refusal lists them.
pub(super) fn names(pins: &[Pin]) -> String {
    let listed = pins.iter().take(NAMES_LISTED).map(|pin| pin.name.escape_debug()).join(", ");
    match pins.len() {
        0 => "none, as it has no `set_io` line".into(),
        1..=NAMES_LISTED => listed,
        all => format!("{listed} and {} more", all - NAMES_LISTED),
    }
}

/// Accepts `led3`, `led_3`, `led[3]`, `led3_n` and `led_n[3]`, in either case.
pub(super) fn role_named(name: &str) -> Option<(Role, Polarity)> {
    let name = name.to_lowercase();
    let mut links = link_roles(CELL_CABLE).chain(link_roles(NODE_CABLE));
    if let Some(link) = links.find(|role| role.to_string() == name) {
        return Some((link, Polarity::ActiveHigh));
    }
    let digits: String = name.chars().filter(char::is_ascii_digit).collect();
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let led = || digits.parse().ok().or(digits.is_empty().then_some(0)).map(Role::Led);
    match (letters.as_str(), digits.is_empty()) {
        ("led" | "leds", _) => Some((led()?, Polarity::ActiveHigh)),
        ("ledn" | "ledsn", _) => Some((led()?, Polarity::ActiveLow)),
        ("clk" | "clock", true) => Some((Role::Clock, Polarity::ActiveHigh)),
        ("rx", true) => Some((Role::Rx, Polarity::ActiveHigh)),
        ("tx", true) => Some((Role::Tx, Polarity::ActiveHigh)),
        ("button" | "btn", true) => Some((Role::Button, Polarity::ActiveHigh)),
        ("buttonn" | "btnn", true) => Some((Role::Button, Polarity::ActiveLow)),
        _ => None,
    }
}

/// Good enough for advice, but not for choosing: a wrong guess could set two outputs on one wire.
pub(super) fn resembles(name: &str, role: Role) -> bool {
    let name = name.to_lowercase();
    let (marks, others): (&[&str], &[&str]) = match role {
        Role::Clock => (
            &["clk", "clock", "osc", "xtal", "mhz"],
            &["spi", "flash", "ram", "sd", "lcd", "vga", "ps2", "i2s", "out"],
        ),
        Role::Led(_) => (&["led", "rgb"], &["oled", "enabled"]),
        Role::Rx => (&["rx"], &["ir"]),
        Role::Tx => (&["tx"], &["ir"]),
        Role::Button => (&["btn", "button"], &[]),
        Role::LinkIn(_) | Role::LinkOut(_) => return false,
    };
    marks.iter().any(|it| name.contains(it)) && !others.iter().any(|it| name.contains(it))
}

/// The `--pin` options that would give `role` the likeliest of the spare pins.
pub(super) fn suggested_options<'a>(
    role: Role,
    spare: impl Iterator<Item = &'a Pin>,
) -> Vec<String> {
    let alike = spare.filter(|pin| resembles(&pin.name, role));
    let names = match role {
        Role::Led(_) => alike.take(MAX_LEDS).collect_vec(),
        _ => alike.min_by_key(|pin| pin.name.len()).into_iter().collect(),
    };
    if names.is_empty() {
        return vec![format!("--pin {role}=NAME")];
    }
    let option = |(index, pin): (usize, &Pin)| {
        let role = if let Role::Led(_) = role { Role::Led(index) } else { role };
        let is_plain = pin.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let quote = if is_plain { "" } else { "'" };
        format!("--pin {quote}{role}={}{quote}", pin.name.escape_debug())
    };
    names.into_iter().enumerate().map(option).collect()
}
