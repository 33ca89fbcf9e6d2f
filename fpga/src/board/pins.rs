//! Pin files, in the `set_io` form that nextpnr reads.
//!
//! A user's file is never handed to a tool: its pins are read, and a clean file is written.

use std::collections::BTreeMap;
use std::fmt::Write;

use ringsmith_hdl::board::{Polarity, Role};

/// The most LEDs that a board may have.
pub const MAX_LEDS: usize = 64;

/// What is wrong with a pin file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum PinError {
    #[error("line {0} is not of the form `set_io NAME PIN`")]
    Malformed(usize),
    #[error("line {line} names {name} a second time")]
    RepeatedName { line: usize, name: String },
    #[error("line {line} uses pin {pin} a second time")]
    RepeatedPin { line: usize, pin: String },
    #[error(
        "no pin is named {0}; a pin file names clk, led0, led1, ..., and may name rx, tx and button"
    )]
    Missing(&'static str),
    #[error("there are more than {MAX_LEDS} LEDs")]
    TooManyLeds,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Pin {
    location: String,
    polarity: Polarity,
    pull_up: bool,
}

/// The pins that the board design can use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pins(BTreeMap<Role, Pin>);

impl Pins {
    /// Reads a pin file. Names that the design has no use for are passed over.
    pub fn parse(text: &str) -> Result<Self, PinError> {
        let mut pins = BTreeMap::new();
        for (line, content) in (1..).zip(text.lines()) {
            let content = content.split('#').next().unwrap_or_default().to_lowercase();
            let words: Vec<&str> = content.split_whitespace().collect();
            let arguments = match words.split_first() {
                None | Some((&"set_frequency", _)) => continue,
                Some((&"set_io", arguments)) => arguments,
                Some(_) => return Err(PinError::Malformed(line)),
            };
            let (name, location, pull_up) = set_io(arguments).ok_or(PinError::Malformed(line))?;
            let Some((role, polarity)) = role(name) else { continue };
            let location = location.to_uppercase();
            if pins.values().any(|pin: &Pin| pin.location == location) {
                return Err(PinError::RepeatedPin { line, pin: location });
            }
            if pins.insert(role, Pin { location, polarity, pull_up }).is_some() {
                return Err(PinError::RepeatedName { line, name: name.into() });
            }
            if pins.keys().filter(|role| matches!(role, Role::Led(_))).count() > MAX_LEDS {
                return Err(PinError::TooManyLeds);
            }
        }
        let pins = Self(renumber_leds(pins));
        let required = [(Role::Clock, "clk"), (Role::Led(0), "led0")];
        match required.into_iter().find(|(role, _)| !pins.0.contains_key(role)) {
            Some((_, name)) => Err(PinError::Missing(name)),
            None => Ok(pins),
        }
    }

    /// Whether both `rx` and `tx` are wired.
    pub fn has_serial(&self) -> bool {
        self.0.contains_key(&Role::Rx) && self.0.contains_key(&Role::Tx)
    }

    /// The polarity of each LED, in order.
    pub fn leds(&self) -> Vec<Polarity> {
        let leds = self.0.iter().filter(|(role, _)| matches!(role, Role::Led(_)));
        leds.map(|(_, pin)| pin.polarity).collect()
    }

    /// The button's polarity, if there is one.
    pub fn button(&self) -> Option<Polarity> {
        self.0.get(&Role::Button).map(|pin| pin.polarity)
    }

    /// The package pin that has this role.
    pub fn location(&self, role: Role) -> Option<&str> {
        self.0.get(&role).map(|pin| pin.location.as_str())
    }

    /// The name of the board design's port for this role.
    pub fn port(&self, role: Role) -> Option<String> {
        self.0.get(&role).map(|pin| role.port(pin.polarity))
    }

    /// The same pins without `rx` and `tx`, for a design that has no monitor.
    pub(crate) fn without_serial(&self) -> Self {
        let mut pins = self.clone();
        pins.0.retain(|role, _| !matches!(role, Role::Rx | Role::Tx));
        pins
    }

    /// The pin file that nextpnr is given.
    pub fn to_pcf(&self) -> String {
        self.0.iter().fold(String::new(), |mut text, (role, pin)| {
            let pull_up = if pin.pull_up { "-pullup yes " } else { "" };
            let _ = writeln!(text, "set_io {pull_up}{} {}", role.port(pin.polarity), pin.location);
            text
        })
    }
}

/// The name, the pin and whether it is pulled up.
fn set_io<'a>(arguments: &[&'a str]) -> Option<(&'a str, &'a str, bool)> {
    let mut pull_up = false;
    let mut plain = Vec::new();
    let mut words = arguments.iter().copied();
    while let Some(word) = words.next() {
        match word {
            "-nowarn" | "--warn-no-port" => {}
            "-pullup" => pull_up = matches!(words.next()?, "yes" | "1"),
            "-pullup_resistor" => _ = words.next()?,
            _ => plain.push(word),
        }
    }
    let [name, pin] = plain[..] else { return None };
    pin.chars().all(|c| c.is_ascii_alphanumeric()).then_some((name, pin, pull_up))
}

/// Accepts `led3`, `led_3`, `led[3]`, `led3_n` and `led_n[3]`.
fn role(name: &str) -> Option<(Role, Polarity)> {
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

/// Counts the LEDs from 0 without gaps, since many pin files start from 1.
fn renumber_leds(pins: BTreeMap<Role, Pin>) -> BTreeMap<Role, Pin> {
    let mut numbers = 0..;
    let renumber = |(role, pin)| match role {
        Role::Led(_) => (Role::Led(numbers.next().unwrap_or_default()), pin),
        _ => (role, pin),
    };
    pins.into_iter().map(renumber).collect()
}
