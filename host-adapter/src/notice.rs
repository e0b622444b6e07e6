use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::SessionId;

/// How much a notice or log entry matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Level {
    /// Ordinary news.
    Info,
    /// Something was skipped or ignored.
    Warning,
    /// Something failed.
    Error,
}

/// A short message for the user, shown outside the transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Notice {
    /// How much it matters.
    pub level: Level,
    /// Who speaks.
    pub title: String,
    /// One or more lines.
    pub text: String,
}

impl Notice {
    /// A notice that is safe to put on a terminal.
    pub fn new(level: Level, title: &str, text: &str) -> Self {
        Self {
            level,
            title: printable(title),
            text: text.lines().map(printable).collect::<Vec<_>>().join("\n"),
        }
    }
}

/// News for a user who is away from the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    /// Its kind, such as `turn-failed`.
    pub event: &'static str,
    /// The session that the user talks in.
    pub session: SessionId,
    /// What happened.
    pub text: String,
}

/// One line of the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct LogEntry {
    /// Who speaks.
    pub service: String,
    /// How much it matters.
    pub level: Level,
    /// What happened.
    pub message: String,
}

/// `text` as one line that a terminal shows and does not obey.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        // Unicode has a picture of each of these, such as ␛.
        '\0'..' ' => char::from_u32(u32::from('␀') + u32::from(c)).unwrap_or(' '),
        // These reorder the text that follows them.
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    };
    text.chars().map(shown).collect()
}
