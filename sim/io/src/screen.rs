//! A whole terminal window driven by keys, with a run that can be started, paused and hurried.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

pub use crossterm::event::KeyCode;
use crossterm::event::{self, Event, KeyEvent, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType};
use crossterm::{cursor, execute, queue};

use crate::progress;

const FASTEST: Duration = Duration::from_millis(10);
const SLOWEST: Duration = Duration::from_millis(1280);

/// Whether both input and output are a terminal.
pub fn is_available() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// It gives the terminal back as it was when it is dropped.
pub struct Screen {
    shown: Vec<String>,
    running: bool,
    pause: Duration,
}

impl Screen {
    /// Takes the terminal over.
    pub fn open() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let screen = Self { shown: Vec::new(), running: false, pause: SLOWEST / 4 };
        execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide).map(|()| screen)
    }

    /// Shows `lines(width, height)` until the next key, or until the user quits. A run presses
    /// the space bar again and again.
    pub fn next_key(
        &mut self,
        lines: impl Fn(usize, usize) -> Vec<String>,
    ) -> io::Result<Option<KeyCode>> {
        while !progress::interrupted() {
            let (width, height) = match terminal::size()? {
                // A serial console may not know its size.
                (0, _) | (_, 0) => (80, 24),
                size => size,
            };
            self.draw(lines(width.into(), height.into()))?;
            if !event::poll(self.pause)? {
                if self.running {
                    return Ok(Some(KeyCode::Char(' ')));
                }
                continue;
            }
            let Event::Key(KeyEvent { code, modifiers, .. }) = event::read()? else {
                self.shown.clear();
                continue;
            };
            match code {
                KeyCode::Char('c' | 'd') if modifiers == KeyModifiers::CONTROL => break,
                KeyCode::Char('q') | KeyCode::Esc => break,
                KeyCode::Char('r') => self.running = !self.running,
                KeyCode::Char('+' | '=') => self.pause = (self.pause / 2).max(FASTEST),
                KeyCode::Char('-') => self.pause = (self.pause * 2).min(SLOWEST),
                KeyCode::Char(' ' | 's' | 'b') | KeyCode::Backspace => self.running = false,
                _ => {}
            }
            return Ok(Some(code));
        }
        Ok(None)
    }

    fn draw(&mut self, lines: Vec<String>) -> io::Result<()> {
        if lines == self.shown {
            return Ok(());
        }
        let mut text = Vec::new();
        for (row, line) in (0..).zip(&lines) {
            queue!(text, cursor::MoveTo(0, row), Clear(ClearType::CurrentLine))?;
            text.extend_from_slice(line.as_bytes());
        }
        self.shown = lines;
        io::stdout().write_all(&text)?;
        io::stdout().flush()
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), cursor::Show, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}
