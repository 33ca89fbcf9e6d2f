//! The keyboard and the window.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use super::{Command, LiveRing, Session};
use crate::progress;
use crate::ring::{RingError, Scenario};

const FASTEST: Duration = Duration::from_millis(10);
const SLOWEST: Duration = Duration::from_millis(1280);

/// Why the live screen closed early.
#[derive(Debug, thiserror::Error)]
pub enum LiveError<E> {
    /// The ring could not be reached.
    #[error(transparent)]
    Ring(E),
    /// The scenario does not fit its ring.
    #[error(transparent)]
    Scenario(#[from] RingError),
    /// Input or output is a file or a pipe.
    #[error("the live screen needs a terminal")]
    NoTerminal,
    /// The terminal failed.
    #[error("cannot use the terminal: {0}")]
    Terminal(#[from] io::Error),
}

/// Shows `device` until the user quits, and returns how often it disagreed with the model.
///
/// It starts from the state that `device` holds. Unless the user chooses, `scenario` says who moves.
pub fn run<R: LiveRing>(device: &mut R, scenario: Scenario) -> Result<u64, LiveError<R::Error>> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Err(LiveError::NoTerminal);
    }
    let mut session = Session::new(device, scenario)?;
    let _screen = FullScreen::enter()?;
    let (mut running, mut pause) = (false, SLOWEST / 4);
    let mut shown = Vec::new();
    while !progress::interrupted() {
        let (width, height) = match terminal::size()? {
            // A serial console may not know its size.
            (0, _) | (_, 0) => (80, 24),
            size => size,
        };
        let screen = session.screen(width.into(), height.into());
        if screen != shown {
            draw(&screen)?;
            shown = screen;
        }
        let command = if event::poll(pause)? {
            let Event::Key(KeyEvent { code, modifiers, .. }) = event::read()? else {
                shown.clear();
                continue;
            };
            match code {
                KeyCode::Char('c' | 'd') if modifiers == KeyModifiers::CONTROL => break,
                KeyCode::Char('q') | KeyCode::Esc => break,
                KeyCode::Char('r') => running = !running,
                KeyCode::Char('+' | '=') => pause = (pause / 2).max(FASTEST),
                KeyCode::Char('-') => pause = (pause * 2).min(SLOWEST),
                KeyCode::Char(' ' | 's' | 'b') | KeyCode::Backspace => running = false,
                _ => {}
            }
            command_for(code)
        } else {
            running.then_some(Command::Step)
        };
        if let Some(command) = command {
            session.apply(command).map_err(LiveError::Ring)?;
        }
    }
    Ok(session.disagreements())
}

fn command_for(key: KeyCode) -> Option<Command> {
    Some(match key {
        KeyCode::Char(' ' | 's') => Command::Step,
        KeyCode::Char('b') | KeyCode::Backspace => Command::Back,
        KeyCode::Left | KeyCode::Char('h') => Command::MoveCell(-1),
        KeyCode::Right | KeyCode::Char('l') => Command::MoveCell(1),
        KeyCode::PageUp => Command::MoveCell(-16),
        KeyCode::PageDown => Command::MoveCell(16),
        KeyCode::Up | KeyCode::Char('k') => Command::MoveBit(-1),
        KeyCode::Down | KeyCode::Char('j') => Command::MoveBit(1),
        KeyCode::Char('f') | KeyCode::Enter => Command::Flip,
        KeyCode::Char('g') => Command::Choose,
        KeyCode::Char('a') => Command::Release,
        KeyCode::Char('x') => Command::Scramble,
        KeyCode::Char('0') => Command::PowerOn,
        _ => return None,
    })
}

fn draw(lines: &[String]) -> io::Result<()> {
    let mut text = Vec::new();
    for (row, line) in (0..).zip(lines) {
        queue!(text, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine))?;
        text.extend_from_slice(line.as_bytes());
    }
    io::stdout().write_all(&text)?;
    io::stdout().flush()
}

/// Gives the terminal back as it was, however the screen closes.
struct FullScreen;

impl FullScreen {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self;
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide).map(|()| screen)
    }
}

impl Drop for FullScreen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
