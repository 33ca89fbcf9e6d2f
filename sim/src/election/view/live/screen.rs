//! A session in a terminal.

use std::io;

use console::{style, truncate_str};
use itertools::Itertools;
use ringsmith_protocol::Port;

use super::Session;
use crate::election::view::Listing;
use crate::election::{Action, ElectionError, Role, Waiting};
use crate::screen::{self, KeyCode, Screen};
use crate::table::Table;

const KEYS: [&str; 2] = [
    "arrows choose   enter do the chosen   space next of the run   b back   0 start",
    "r run   + - speed   q quit",
];
const PACKETS_SHOWN: usize = 3;

/// Why the live screen closed early.
#[derive(Debug, thiserror::Error)]
pub enum LiveError {
    /// Input or output is a file or a pipe.
    #[error("the live screen needs a terminal")]
    NoTerminal,
    /// The terminal failed.
    #[error("cannot use the terminal: {0}")]
    Terminal(#[from] io::Error),
}

/// Lets the user move `session` until they quit.
pub fn run(session: &mut Session) -> Result<(), LiveError> {
    if !screen::is_available() {
        return Err(LiveError::NoTerminal);
    }
    let (mut screen, mut view) = (Screen::open()?, View { session, cursor: 0, error: None });
    while let Some(key) = screen.next_key(|width, height| view.lines(width, height))? {
        view.error = view.press(key).err();
    }
    Ok(())
}

struct View<'a> {
    session: &'a mut Session,
    /// An index into the session's choices.
    cursor: usize,
    error: Option<ElectionError>,
}

impl View<'_> {
    fn press(&mut self, key: KeyCode) -> Result<(), ElectionError> {
        let choices = self.session.choices();
        match key {
            KeyCode::Char(' ' | 's') => _ = self.session.step()?,
            KeyCode::Char('b') | KeyCode::Backspace => _ = self.session.back(1),
            KeyCode::Char('0') => _ = self.session.back(usize::MAX),
            KeyCode::Down | KeyCode::Right | KeyCode::Tab | KeyCode::Char('j' | 'l') => {
                self.cursor += 1
            }
            KeyCode::Up | KeyCode::Left | KeyCode::Char('k' | 'h') => {
                self.cursor += choices.len().saturating_sub(1);
            }
            KeyCode::Enter | KeyCode::Char('f') => {
                choices.get(self.cursor).map_or(Ok(()), |&chosen| self.session.act(chosen))?;
            }
            _ => {}
        }
        self.cursor %= self.session.choices().len().max(1);
        Ok(())
    }

    fn lines(&self, width: usize, height: usize) -> Vec<String> {
        let (session, scenario) = (&*self.session, self.session.scenario());
        let chosen = session.choices().get(self.cursor).copied();
        let (name, n, actions) =
            (scenario.protocol.name(), scenario.ids.len(), scenario.schedule.len());
        let status = match (&self.error, session.ending()) {
            (Some(error), _) => style(error.to_string()).red(),
            (_, Some(Err(failure))) => style(format!("fail: {failure}")).red(),
            (_, Some(Ok(leader))) => {
                style(format!("pass: node {} is the leader, with ID {}", leader.index, leader.id))
                    .green()
            }
            (None, None) => style("[chosen]; * marks what else can happen".into()).dim(),
        };
        let heading = format!(
            "{}, {n} nodes: action {actions}, {} messages",
            style(name).bold(),
            session.messages()
        );
        let mut lines = vec![heading, status.to_string(), String::new()];

        let room = height.saturating_sub(lines.len() + KEYS.len() + 1);
        let rows = n.min((room * 2 / 3).max(1));
        let focus = chosen.map_or(0, Action::node);
        let first = focus.saturating_sub(rows / 2).min(n - rows);
        lines.extend(self.nodes(first..first + rows, chosen).to_string().lines().map(String::from));

        let listed = room.saturating_sub(rows + 2);
        if listed > 0 && actions > 0 {
            let mut listing = Listing::new(scenario, listed);
            let recent =
                session.events().iter().filter(|(time, _)| *time as usize + listed >= actions);
            recent.for_each(|&(time, event)| listing.record(time, event));
            lines.extend(format!("\n{listing}").lines().map(String::from));
        }
        lines.resize(height.saturating_sub(KEYS.len()), String::new());
        lines.extend(KEYS.map(|keys| style(keys).dim().to_string()));
        lines.iter().take(height).map(|line| truncate_str(line, width, "").into()).collect()
    }

    fn nodes(&self, nodes: std::ops::Range<usize>, chosen: Option<Action>) -> Table {
        let (scenario, choices) = (self.session.scenario(), self.session.choices());
        let marked = |action: Action, text: String| match choices.contains(&action) {
            true if chosen == Some(action) => format!("[{text}]"),
            true => format!("*{text}"),
            false => text,
        };
        let mut table =
            Table::new(["node", "ID", "role", "waits for", "from left", "from right"]).all_left();
        for node in nodes {
            let view = &self.session.nodes()[node];
            let role = match view.role {
                Role::Candidate(stage) => format!("stage {stage}"),
                other => marked(Action::Wake(node), other.to_string()),
            };
            let waits = match view.waiting {
                Waiting::Port(port) => port.name(),
                Waiting::Either => "either",
                _ => "",
            };
            let [left, right] = Port::BOTH.map(|port| {
                let take = |overtakes| Action::Take { node, port, overtakes };
                let inbox = &view.inboxes[port as usize];
                let shown =
                    (0..inbox.len()).filter(|&at| at < PACKETS_SHOWN || chosen == Some(take(at)));
                let layout = &scenario.protocol.program().message;
                let packets = shown.map(|at| marked(take(at), inbox[at].describe(layout)));
                packets
                    .chain(
                        (inbox.len() > PACKETS_SHOWN).then(|| format!("({} in all)", inbox.len())),
                    )
                    .join("; ")
            });
            table.row([
                node.to_string(),
                scenario.ids[node].to_string(),
                role,
                waits.into(),
                left,
                right,
            ]);
        }
        table
    }
}
