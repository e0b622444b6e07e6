//! What one line says about itself, whichever tool wrote it.

mod places;
mod words;

pub(crate) use places::{is_file, is_file_heading, place};
pub(crate) use words::terms;

use crate::{
    crop,
    document::{indent, is_number, starts_with_any},
};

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
    pub success: bool,
    /// It tells of a change of state.
    pub event: bool,
    /// It opens with a date or a time.
    pub stamped: bool,
    /// The indentation after any gutter.
    pub indent: u16,
}

impl Signs {
    pub fn of(text: &str) -> Self {
        let text = &text[..text.floor_char_boundary(2_000)];
        let (stamped, inner) = without_gutter(text);
        let body = inner.trim_start();
        let reading = words::read(text);
        let place = place(body);
        let marked_failed = starts_with_any(body, &["✗", "✘", "✕", "×", "✖", "❌", "● ", "E  ", "*** "]);
        let mut level = if marked_failed { Level::Failure } else { reading.level };
        let role = if is_passing(body, &reading) && !marked_failed {
            Role::Passing
        } else if starts_with_any(body, &["Subtest: ", "=== RUN", "=== CONT", "=== PAUSE", "[ RUN "]) {
            Role::Announcement
        } else if !body.contains(char::is_alphanumeric) {
            Role::Decoration
        } else if is_quote(body) {
            Role::Quote
        } else if places::is_frame(body, place.is_some()) {
            Role::Frame
        } else if message(body, place).is_some() {
            Role::Diagnostic
        } else if is_comparison(body) {
            Role::Comparison
        } else if is_verdict(body) && !reading.totals {
            Role::Title
        } else if reading.totals {
            Role::Totals
        } else if level == Level::Plain && is_progress(body) {
            Role::Progress
        } else if is_title(body) {
            Role::Title
        } else {
            Role::Text
        };
        match role {
            Role::Passing | Role::Announcement | Role::Quote | Role::Frame | Role::Decoration => {
                level = Level::Plain
            }
            Role::Diagnostic => level = level.max(Level::Warning),
            // A remark on an earlier diagnostic, or a bare description such as a test's name.
            Role::Text if place.is_some_and(|place| body[place.end..].starts_with(" note:")) => {
                level = Level::Plain
            }
            Role::Text
                if inner.starts_with("  ")
                    && body.split(' ').all(|word| word.bytes().all(|byte| byte.is_ascii_lowercase()))
                    && reading.focus > Some(text.len() - body.len()) =>
            {
                level = Level::Plain
            }
            _ => {}
        }
        Self {
            level,
            role,
            located: place.is_some(),
            library: (place.is_some() || role == Role::Frame) && places::is_library(body),
            success: reading.success,
            event: reading.event,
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
    without_gutter(text).1.trim_start()
}

/// What a diagnostic says after its location.
pub(crate) fn diagnostic_message(text: &str) -> Option<&str> {
    message(body(text), place(body(text)))
}

/// A linter's name for a message: a code such as `E402`, or a tag at the end such as `[-Wformat]`.
pub(crate) fn rule(text: &str) -> Option<&str> {
    let is_code = |field: &&str| {
        let digits = field.trim_start_matches(|c: char| c.is_ascii_uppercase());
        digits.len() < field.len() && digits.len() >= 3 && is_number(digits)
    };
    let message = diagnostic_message(text).unwrap_or(text);
    let (sentence, last) = message.rsplit_once(' ')?;
    let tag = last
        .strip_prefix('[')
        .and_then(|tag| tag.strip_suffix(']'))
        .or(sentence.ends_with(' ').then_some(last));
    let tag = tag.filter(|tag| tag.len() > 3 && tag.len() < 60 && tag.contains(char::is_alphabetic));
    message.split([' ', ':', '[', ']']).take(4).find(is_code).or(tag)
}

fn message<'a>(body: &'a str, place: Option<places::Place<'a>>) -> Option<&'a str> {
    let rest = match place {
        Some(place) if place.start == 0 => &body[place.end..],
        _ => {
            let (position, rest) = body.split_once("  ")?;
            let (line, column) = position.split_once(':')?;
            (is_number(line)
                && is_number(column)
                && starts_with_any(rest.trim_start(), &["error", "warning"]))
            .then_some(rest)?
        }
    };
    Some(rest.trim_start()).filter(|rest| rest.contains(' ') && !starts_with_any(rest, &["in ", "note:"]))
}

/// Drops what a wrapper puts before every line, and says whether that held a time.
fn without_gutter(text: &str) -> (bool, &str) {
    let mut rest = text;
    if let Some((service, _)) = rest[..rest.floor_char_boundary(32)].split_once(" | ")
        && service.starts_with(char::is_alphabetic)
        && !service.trim_end().contains(' ')
    {
        rest = &rest[service.len() + 3..];
    }
    let stamp = rest.bytes().take_while(|byte| byte.is_ascii_digit() || b"-:.,/TZ+[]".contains(byte)).count();
    let opening = &rest.as_bytes()[..rest.len().min(48)];
    let stamped = opening
        .windows(7)
        .any(|w| w[1] == b':' && w[4] == b':' && [0, 2, 3, 5, 6].iter().all(|&i| w[i].is_ascii_digit()));
    if stamped && stamp >= 8 {
        rest = rest[stamp..].strip_prefix(' ').unwrap_or(rest);
    }
    let tags = ["[ERROR] ", "[WARNING] ", "[INFO] ", "npm error ", "npm ERR! ", "# "];
    if let Some(after) = tags.iter().find_map(|tag| rest.strip_prefix(tag)) {
        rest = after;
    } else if matches!(rest, "[ERROR]" | "[WARNING]" | "[INFO]" | "npm error" | "npm ERR!" | "E") {
        rest = "";
    } else if let Some((pid, after)) = rest.strip_prefix("==").and_then(|rest| rest.split_once("=="))
        && is_number(pid)
    {
        rest = after.strip_prefix(' ').unwrap_or(after);
    } else if let Some(after) = rest.trim_start().strip_prefix("# Subtest") {
        rest = &rest[rest.len() - after.len() - "Subtest".len()..];
    }
    (stamped, rest)
}

fn is_passing(body: &str, reading: &words::Reading) -> bool {
    if starts_with_any(
        body,
        &["✓", "✔", "√", "ok ", "ok\t", "PASS ", "PASS: ", "PASSED ", "--- PASS", "[       OK ]", "(pass)"],
    ) {
        return !(reading.totals && reading.level == Level::Failure && body.starts_with("PASS"));
    }
    if !reading.success || reading.shouted {
        return false;
    }
    let ending = |field: &&str| {
        field.contains(char::is_alphabetic)
            && !field.contains(|c: char| c.is_ascii_digit())
            && *field != "sec"
    };
    let mut fields = body.rsplit(' ').filter(ending);
    let verdict = fields.next().unwrap_or("").trim_matches(['.', '[', ']']);
    body.contains(' ') && matches!(verdict, "ok" | "OK" | "PASSED" | "PASS" | "Passed")
}

fn is_quote(body: &str) -> bool {
    let code = body.strip_prefix("> ").unwrap_or(body);
    let rest = code.trim_start_matches(|c: char| c.is_ascii_digit()).trim_start_matches(' ');
    rest.starts_with(['|', '│']) && rest.matches(['|', '│']).count() < 3
}

/// Whether a line ends by promising more below.
pub(crate) fn announces(text: &str) -> bool {
    [":", ": |", ": |-", ": >-"].iter().any(|ending| text.ends_with(ending))
}

/// A line such as `- Expected` or `+ actual - expected`.
pub(crate) fn is_legend(text: &str) -> bool {
    let is_side =
        |word: &str| ["expected", "actual", "received"].iter().any(|side| word.eq_ignore_ascii_case(side));
    let mut words =
        text.split([' ', '+', '-']).filter(|word| !word.is_empty() && !is_number(word)).peekable();
    text.trim_start().starts_with(['+', '-']) && words.peek().is_some() && words.all(is_side)
}

fn is_comparison(body: &str) -> bool {
    let body = body
        .strip_prefix("E ")
        .or(body.strip_prefix("= note:"))
        .unwrap_or(body)
        .trim_start_matches(['#', ' ']);
    let body = body.trim_start_matches('$');
    let label = body.split([':', ' ', '-']).next().unwrap_or(body);
    let sides = [
        "expected", "actual", "received", "left", "right", "got", "want", "found", "required", "but",
        "wanted", "which",
    ];
    let signed = body
        .strip_prefix(['+', '-'])
        .is_some_and(|rest| !rest.starts_with(['-', '+']) && !rest.starts_with(char::is_alphabetic));
    signed && !body.starts_with("->")
        || is_legend(body)
        || body.len() > label.len()
            && sides.iter().any(|side| label.eq_ignore_ascii_case(side))
            && !body.starts_with("Found ")
}

fn is_progress(body: &str) -> bool {
    let drawn = || body.chars().filter(|&c| crop::is_drawn(c)).count() >= 8 && body.contains('/');
    body.contains('%') && ["%|", "==>", "####", "█", "....."].iter().any(|bar| body.contains(bar))
        || !body.is_ascii() && !body.starts_with(['│', '├', '└']) && drawn()
}

/// A failed test's name, under which its details may follow.
fn is_verdict(body: &str) -> bool {
    starts_with_any(body, &["FAIL ", "FAIL: ", "--- FAIL", "not ok ", "[  FAILED  ]"])
        || body.starts_with("ERROR: test")
}

fn is_title(body: &str) -> bool {
    let numbered = body.split_once(") ").is_some_and(|(number, _)| number.len() < 4 && is_number(number));
    numbered
        || body.starts_with("● ")
        || [("__", "__"), ("---- ", " ----")]
            .iter()
            .any(|(open, close)| body.starts_with(open) && body.ends_with(close) && body.contains(' '))
}
