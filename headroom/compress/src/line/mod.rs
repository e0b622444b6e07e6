//! What one line says about itself, whichever tool wrote it.

mod diagnostics;
mod pattern;
mod places;
mod prefix;
mod roles;
mod tools;
mod vocabulary;
mod words;

use std::ops::Range;

pub(crate) use diagnostics::{diagnostic_message, is_code, rule};
pub(crate) use places::{is_call_site, is_file, is_file_heading, place};
pub(crate) use roles::is_legend;
pub(crate) use tools::JobMark;
use vocabulary::Word;

use crate::text::{first_bytes, indent, starts_with_any};

/// A longer line is judged by this much of its start.
const READ_BYTES: usize = 2_000;
/// A word this near the start of a line is what the line is about.
const OPENING_BYTES: usize = 12;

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
    /// It reads as a test or check that passed.
    Passing,
    Skipped,
    /// The start of a test, before its verdict.
    Announcement,
    /// One of a build's or an installer's many steps.
    Step,
    /// A progress bar.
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
    /// A line that a diff adds or removes.
    Change,
    /// Names a failed test, whose details may follow.
    Title,
    /// Names the part of the output that follows.
    Heading,
    Totals,
    /// Boilerplate on how to learn more, which mentions errors without reporting one.
    Advice,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Traits {
    pub level: Level,
    pub role: Role,
    /// It names a file and a line.
    pub is_located: bool,
    /// That file belongs to a runtime or a dependency.
    pub is_in_library: bool,
    /// It gives its level outright, and not amid a sentence.
    pub is_outright: bool,
    pub tells_success: bool,
    /// It tells of a change of state.
    pub tells_event: bool,
    /// It gives an exit status other than 0.
    pub tells_bad_exit: bool,
    /// It opens with a date or a time.
    pub is_timed: bool,
    /// The indentation after any prefix.
    pub indent: u16,
    /// Headings of one style are at one level of an outline.
    pub heading_style: u16,
}

impl Traits {
    pub fn of(text: &str) -> Self {
        let text = first_bytes(text, READ_BYTES);
        let (is_timed, inner) = prefix::strip(text);
        let body = inner.trim_start();
        let reading = words::read(text);
        let place = place(body);
        let (role, heading_style) = roles::role(body, &reading, place);
        let has_mark = |marks| starts_with_any(body, marks) || starts_with_any(text, marks);
        let is_marked = has_mark(tools::FAIL_MARKS) && role != Role::Heading
            || role == Role::Diagnostic && body.contains(" ✖ ");
        // The word may lie in the prefix, as in `[ERROR] …`.
        let opens_with_word = reading
            .word
            .as_ref()
            .is_some_and(|word| word.start < text.len() - inner.len() + indent(inner) + OPENING_BYTES);
        let level = match role {
            // A test's name may speak of errors, but a word that is shouted is more than a name.
            Role::Passing if reading.is_shouted => Level::Trouble,
            Role::Passing | Role::Skipped | Role::Announcement | Role::Advice => Level::Plain,
            Role::Quote | Role::Frame | Role::Decoration | Role::Change => Level::Plain,
            _ if is_marked => Level::Failure,
            Role::Text if has_mark(tools::WARNING_MARKS) => reading.level.max(Level::Warning),
            Role::Diagnostic => reading.level.max(Level::Warning),
            Role::Text if place.is_some_and(|place| body[place.end..].starts_with(" note:")) => Level::Plain,
            Role::Text if is_description(inner) && !starts_with_word(text, body, &reading.word) => {
                Level::Plain
            }
            _ => reading.level,
        };
        Self {
            level,
            role,
            is_located: place.is_some(),
            is_in_library: (place.is_some() || role == Role::Frame) && places::is_library(body),
            is_outright: is_marked
                || role == Role::Diagnostic
                || reading.tells_bad_exit
                || (reading.is_shouted || reading.is_stated || opens_with_word) && !body.starts_with("--"),
            tells_success: reading.tells_success,
            tells_event: reading.tells_event,
            tells_bad_exit: reading.tells_bad_exit,
            is_timed,
            indent: indent(inner).min(READ_BYTES) as u16,
            heading_style,
        }
    }
}

/// Indented words in lower case, such as a test's name in a runner's outline.
fn is_description(inner: &str) -> bool {
    inner.starts_with("  ") && inner.bytes().all(|byte| byte == b' ' || byte.is_ascii_lowercase())
}

fn starts_with_word(text: &str, body: &str, word: &Option<Range<usize>>) -> bool {
    word.as_ref().is_some_and(|word| word.start <= text.len() - body.len())
}

/// How grave a text's words are, whatever its layout.
pub(crate) fn level(text: &str) -> Level {
    words::read(first_bytes(text, READ_BYTES)).level
}

/// The offset of the word that best shows what went wrong.
pub(crate) fn trouble_at(text: &str) -> Option<usize> {
    words::read(text).word.map(|word| word.start)
}

/// The word or mark by which a line tells of trouble.
pub(crate) fn trouble_word(text: &str) -> Option<&str> {
    let text = first_bytes(text, READ_BYTES);
    let mark =
        || tools::FAIL_MARKS.iter().find(|mark| body(text).starts_with(**mark)).map(|mark| mark.trim_end());
    words::read(text).word.map(|word| &text[word]).or_else(mark)
}

/// The word or mark by which a line says that a test passed, or that it was skipped.
pub(crate) fn result_word(text: &str, role: Role) -> Option<&str> {
    let wanted = if role == Role::Skipped { Word::Skip } else { Word::Success };
    let body = body(first_bytes(text, READ_BYTES));
    let mark =
        body.chars().next().filter(|c| !c.is_ascii() && !c.is_alphanumeric()).map(|c| &body[..c.len_utf8()]);
    mark.or_else(|| words::terms(body).map(|term| term.1).find(|term| vocabulary::meaning(term) == wanted))
}

/// A line without its prefix and indentation.
pub(crate) fn body(text: &str) -> &str {
    prefix::strip(text).1.trim_start()
}

pub(crate) fn job_mark(text: &str) -> Option<JobMark> {
    tools::JOB_MARKS.find(text).map(|found| found.0)
}

/// Whether a line ends by promising more below.
pub(crate) fn announces(text: &str) -> bool {
    [":", ": |", ": |-", ": >-"].iter().any(|ending| text.ends_with(ending))
}

/// Whether a line or a cell says that something is deleted or replaced, by a word that is no part of a name.
pub(crate) fn tells_removal(text: &str) -> bool {
    let mut fields = first_bytes(text, READ_BYTES).split_ascii_whitespace();
    fields.any(|field| vocabulary::is_removal(field.trim_matches(['*', ':', '[', ']', '(', ')'])))
}
