//! Which pin of a pin file plays which role.
//!
//! A user's file is never handed to a tool: its pins are read, and a clean file is written.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::str::FromStr;

use itertools::Itertools;
use ringsmith_hdl::board::{Polarity, Role};

use super::pin_file::{Pin, PinFile, RESISTORS};
use super::pin_names::{names, resembles, role_named, suggested_options};

/// The most LEDs that a board may have.
pub(super) const MAX_LEDS: usize = 64;

/// What is wrong with a pin file, or with the names chosen from it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum PinError {
    #[error("line {0} is not of the form `set_io NAME PIN`")]
    Malformed(usize),
    #[error("line {0}: `-pullup` takes yes or no")]
    PullUp(usize),
    #[error("line {}: `-pullup_resistor` takes one of {}", .0, RESISTORS.join(", "))]
    Resistor(usize),
    #[error("line {0}: only the UP3K and the UP5K have a `-pullup_resistor`")]
    NoResistors(usize),
    #[error("line {line} names {role} a second time; choose one with `--pin {role}=NAME`")]
    RepeatedRole { line: usize, role: String },
    #[error("line {line} uses pin {pin} a second time")]
    RepeatedPin { line: usize, pin: String },
    #[error("`--pin` names {0} twice")]
    ChosenTwice(String),
    #[error("no pin is named `{}`. The names are {names}", .name.escape_debug())]
    NoSuchName { name: String, names: String },
    #[error("no pin is named {roles}. The names are {names}. Try `{options}`{alternatives}")]
    Missing { roles: String, names: String, options: String, alternatives: String },
    #[error("there are more than {MAX_LEDS} LEDs")]
    TooManyLeds,
    #[error(
        "write ROLE=NAME, where ROLE is clk, led0, led1, ..., rx, tx, button or a link's wire \
         such as left_phase, and ends in _n for an LED or button that is active low"
    )]
    Choice,
}

/// A pin file's name for a role, as in `led0=LED_R`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PinChoice {
    role: Role,
    polarity: Polarity,
    name: String,
}

impl FromStr for PinChoice {
    type Err = PinError;

    fn from_str(text: &str) -> Result<Self, PinError> {
        let (role, name) = text.split_once('=').ok_or(PinError::Choice)?;
        let (role, mut polarity) = role_named(role.trim()).ok_or(PinError::Choice)?;
        let name = name.trim();
        let stem = name.split('[').next().unwrap_or_default().to_lowercase();
        if matches!(role, Role::Led(_) | Role::Button) && stem.ends_with("_n") {
            polarity = Polarity::ActiveLow;
        }
        Ok(Self { role, polarity, name: name.into() })
    }
}

/// A board's pins, and the roles that some of them have.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pins {
    roles: BTreeMap<Role, (Pin, Polarity)>,
    all: Vec<Pin>,
    warnings: Vec<String>,
}

impl Pins {
    /// Reads a pin file. A role goes to the pin chosen for it, or else to the pin of its own name.
    pub fn parse(text: &str, choices: &[PinChoice]) -> Result<Self, PinError> {
        let PinFile { pins: all, warnings } = PinFile::parse(text)?;
        let mut roles = BTreeMap::new();
        for PinChoice { role, polarity, name } in choices {
            let exact = all.iter().find(|pin| pin.name == *name);
            let pin = exact.or_else(|| all.iter().find(|pin| pin.name.eq_ignore_ascii_case(name)));
            let unknown = || PinError::NoSuchName { name: name.clone(), names: names(&all) };
            if roles.insert(*role, (pin.ok_or_else(unknown)?.clone(), *polarity)).is_some() {
                return Err(PinError::ChosenTwice(role.to_string()));
            }
        }
        let chosen = roles.clone();
        for pin in &all {
            let Some((role, polarity)) = role_named(&pin.name) else { continue };
            // Many files give an LED or the clock a second name.
            let is_taken = roles.iter().any(|(other, (it, _))| {
                let is_alike = discriminant(other) == discriminant(&role)
                    && !matches!(role, Role::LinkIn(_) | Role::LinkOut(_));
                it.location == pin.location && (is_alike || chosen.contains_key(other))
            });
            if is_taken || chosen.contains_key(&role) {
                continue;
            }
            if roles.insert(role, (pin.clone(), polarity)).is_some() {
                return Err(PinError::RepeatedRole { line: pin.line, role: role.to_string() });
            }
        }
        let pins = Self { roles: renumber_leds(roles), all, warnings };
        if pins.leds().len() > MAX_LEDS { Err(PinError::TooManyLeds) } else { Ok(pins) }
    }

    /// Only the LEDs, the roles that are `needed`, and those of `welcome` that have a pin.
    ///
    /// `without` says how a design can do without a role.
    pub(super) fn narrowed(
        &self,
        needed: &[Role],
        welcome: &[Role],
        without: impl Fn(Role) -> Option<&'static str>,
    ) -> Result<Self, PinError> {
        let missing = needed.iter().copied().filter(|role| !self.roles.contains_key(role));
        let missing = missing.collect_vec();
        if !missing.is_empty() {
            return Err(PinError::Missing {
                roles: missing.iter().join(", "),
                names: names(&self.all),
                options: missing
                    .iter()
                    .flat_map(|&role| suggested_options(role, self.spare()))
                    .join(" "),
                alternatives: (missing.iter().filter_map(|&role| without(role)).unique())
                    .map(|advice| format!(". {advice}"))
                    .collect(),
            });
        }
        let mut pins = self.clone();
        pins.roles.retain(|role, _| {
            matches!(role, Role::Led(_)) || needed.contains(role) || welcome.contains(role)
        });
        // What no cable drives must read high.
        for (role, (pin, _)) in &mut pins.roles {
            pin.pull_up |= matches!(role, Role::LinkIn(_));
        }
        let in_order = pins.used().map(|(_, pin)| pin).sorted_by_key(|pin| pin.line);
        match in_order.duplicates_by(|pin| &pin.location).next() {
            Some(pin) => Err(PinError::RepeatedPin { line: pin.line, pin: pin.location.clone() }),
            None => Ok(pins),
        }
    }

    fn spare(&self) -> impl Iterator<Item = &Pin> {
        let is_spare = |pin: &&Pin| self.used().all(|(_, used)| used.location != pin.location);
        self.all.iter().filter(is_spare).unique_by(|pin| &pin.location)
    }

    /// The pins that have a role.
    pub fn used(&self) -> impl Iterator<Item = (Role, &Pin)> {
        self.roles.iter().map(|(&role, (pin, _))| (role, pin))
    }

    /// The pins that have no role, although their names look like an LED's.
    pub fn unused_leds(&self) -> impl Iterator<Item = &Pin> {
        self.spare().filter(|pin| resembles(&pin.name, Role::Led(0)))
    }

    /// What the file says that has no effect.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The polarity of each LED, in order.
    pub fn leds(&self) -> Vec<Polarity> {
        let leds = self.roles.iter().filter(|(role, _)| matches!(role, Role::Led(_)));
        leds.map(|(_, &(_, polarity))| polarity).collect()
    }

    /// The button's polarity, if there is one.
    pub fn button(&self) -> Option<Polarity> {
        self.roles.get(&Role::Button).map(|&(_, polarity)| polarity)
    }

    /// The package pin that has this role.
    pub fn location(&self, role: Role) -> Option<&str> {
        self.roles.get(&role).map(|(pin, _)| pin.location.as_str())
    }

    /// The name of the board design's port for this role.
    pub fn port(&self, role: Role) -> Option<String> {
        self.roles.get(&role).map(|&(_, polarity)| role.port(polarity))
    }

    /// The pin file that nextpnr is given.
    pub fn to_pcf(&self) -> String {
        let line = |(role, (pin, polarity)): (&Role, &(Pin, Polarity))| {
            let pull_up = if pin.pull_up { "-pullup yes " } else { "" };
            let resistor =
                pin.resistor.map_or(String::new(), |it| format!("-pullup_resistor {it} "));
            format!("set_io {pull_up}{resistor}{} {}\n", role.port(*polarity), pin.location)
        };
        self.roles.iter().map(line).collect()
    }
}

/// Counts the LEDs from 0 without gaps, since many pin files start from 1.
fn renumber_leds<T>(pins: BTreeMap<Role, T>) -> BTreeMap<Role, T> {
    let mut numbers = 0..;
    let renumber = |(role, pin)| match role {
        Role::Led(_) => (Role::Led(numbers.next().unwrap_or_default()), pin),
        _ => (role, pin),
    };
    pins.into_iter().map(renumber).collect()
}
