//! Shows how far a report has come.

use std::io::Write;
use std::time::{Duration, Instant};

/// A terminal's line is redrawn in place, and a log gets a line now and then. A quick report shows nothing.
const TERMINAL_INTERVAL: Duration = Duration::from_millis(200);
const LOG_INTERVAL: Duration = Duration::from_secs(2);

pub struct Progress<W> {
    out: W,
    is_terminal: bool,
    last_shown: Instant,
    /// The length of the line on the terminal.
    drawn: usize,
}

impl<W: Write> Progress<W> {
    pub fn new(out: W, is_terminal: bool, now: Instant) -> Self {
        Self { out, is_terminal, last_shown: now, drawn: 0 }
    }

    pub fn show(&mut self, things: &str, done: usize, total: usize, now: Instant) {
        if now - self.last_shown < if self.is_terminal { TERMINAL_INTERVAL } else { LOG_INTERVAL } {
            return;
        }
        self.last_shown = now;
        let line = format!("Read {done} of {total} {things} ({}%)", 100 * done / total);
        if self.is_terminal {
            self.drawn = self.drawn.max(line.len());
            write!(self.out, "\r{line:0$}", self.drawn).ok();
        } else {
            writeln!(self.out, "{line}").ok();
        }
    }

    pub fn clear(&mut self) {
        if self.drawn > 0 {
            write!(self.out, "\r{:1$}\r", "", self.drawn).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_is_left_clean_and_a_log_gets_few_lines() {
        let shown = [true, false].map(|is_terminal| {
            let start = Instant::now();
            let mut progress = Progress::new(Vec::new(), is_terminal, start);
            for (done, millis) in [(1, 50), (2, 300), (3, 2100), (4, 2150)] {
                progress.show("files", done, 4, start + Duration::from_millis(millis));
            }
            progress.clear();
            String::from_utf8(progress.out).unwrap()
        });
        let on_terminal = format!("\rRead 2 of 4 files (50%)\rRead 3 of 4 files (75%)\r{:23}\r", "");
        assert_eq!(shown, [&on_terminal, "Read 3 of 4 files (75%)\n"]);
    }
}
