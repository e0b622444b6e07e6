//! What one line says about itself, whichever tool wrote it.

mod diagnostics;
mod gutter;
mod places;
mod roles;
mod vocabulary;
mod words;

pub(crate) use diagnostics::{diagnostic_message, rule};
pub(crate) use places::{is_call_site, is_file, is_file_heading, place};
pub(crate) use roles::is_legend;
pub(crate) use words::terms;

use crate::document::{indent, starts_with_any};

const FAIL_MARKS: &[&str] = &["✗", "✘", "✕", "×", "✖", "❌", "● ", "E  ", "*** "];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Level {
    #[default]
    Plain,
    /// Words such as "denied" or "timeout", with no verdict.
    Trouble,
    Warning,
    Failure,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    #[default]
    Text,
    /// A test or check that passed.
    Passing,
    /// The start of a test, before its verdict.
    Announcement,
    Progress,
    /// Rules, carets and lone brackets.
    Decoration,
    /// Numbered source under a diagnostic.
    Quote,
    Frame,
    /// A message that opens with its location.
    Diagnostic,
    /// One side of an expected and actual pair.
    Comparison,
    /// Names the test or section that follows.
    Title,
    Totals,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Signs {
    pub level: Level,
    pub role: Role,
    /// It names a file and a line.
    pub located: bool,
    /// That file belongs to a runtime or a dependency.
    pub library: bool,
    /// It gives its level outright, and not amid a sentence.
    pub is_verdict: bool,
    pub success: bool,
    /// It tells of a change of state.
    pub event: bool,
    /// It gives an exit status other than 0.
    pub bad_exit: bool,
    /// It opens with a date or a time.
    pub stamped: bool,
    /// The indentation after any gutter.
    pub indent: u16,
}

impl Signs {
    pub fn of(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(2_000)];
        let (stamped, inner) = gutter::strip(text);
        let body = inner.trim_start();
        let reading = words::read(text);
        let place = place(body);
        let role = roles::role(body, &reading, place);
        let is_remark = place.is_some_and(|place| body[place.end..].starts_with(" note:"));
        // Such as a test's name in a runner's outline.
        let is_description = || {
            inner.starts_with("  ")
                && reading.focus > Some(text.len() - body.len())
                && body.bytes().all(|byte| byte == b' ' || byte.is_ascii_lowercase())
        };
        let level = match role {
            Role::Passing | Role::Announcement | Role::Quote | Role::Frame | Role::Decoration => Level::Plain,
            _ if starts_with_any(body, FAIL_MARKS) => Level::Failure,
            Role::Text if starts_with_any(body, &["⚠", "! "]) => reading.level.max(Level::Warning),
            Role::Diagnostic => reading.level.max(Level::Warning),
            Role::Text if is_remark || is_description() => Level::Plain,
            _ => reading.level,
        };
        Self {
            level,
            role,
            located: place.is_some(),
            library: (place.is_some() || role == Role::Frame) && places::is_library(body),
            is_verdict: starts_with_any(body, FAIL_MARKS)
                || reading.shouted && !body.starts_with('-')
                || level > Level::Plain
                    && !inner.starts_with("    ")
                    && !body.starts_with('-')
                    && reading.focus.is_some_and(|at| at < text.len() - body.len() + 12),
            success: reading.success,
            event: reading.event,
            bad_exit: reading.bad_exit,
            stamped,
            indent: indent(inner).min(200) as u16,
        }
    }
}

/// The offset of the word that best shows what went wrong.
pub(crate) fn focus(text: &str) -> Option<usize> {
    words::read(text).focus
}

/// A line without its gutter and indentation.
pub(crate) fn body(text: &str) -> &str {
    gutter::strip(text).1.trim_start()
}

/// Whether a line ends by promising more below.
pub(crate) fn announces(text: &str) -> bool {
    [":", ": |", ": |-", ": >-"].iter().any(|ending| text.ends_with(ending))
}
