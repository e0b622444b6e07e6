//! Reads a line's words for trouble, success and totals.

use super::{
    Level,
    vocabulary::{FAILURE_WORDS, Word, meaning},
};
use crate::document::{is_number, starts_with_any};

/// Runs of letters and digits with their offsets. A path or a dotted name is one term.
pub(crate) fn terms(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    const IN_TERM: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/' | b'\\');
            byte += 1;
        }
        table
    };
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(|&byte| IN_TERM[byte as usize])?;
            at = start + bytes[start..].iter().take_while(|&&byte| IN_TERM[byte as usize]).count();
            let dots = bytes[start..at].iter().rev().take_while(|byte| matches!(byte, b'.' | b'-')).count();
            if at - dots > start {
                return Some((start, &text[start..at - dots]));
            }
        }
    })
}

/// How much of what follows a word is read with it.
const LOOKAHEAD: usize = 120;

/// What a line's words say.
#[derive(Default)]
pub(super) struct Reading {
    pub level: Level,
    /// The offset of the word that set the level.
    pub focus: Option<usize>,
    /// It counts tests, problems or the like.
    pub totals: bool,
    /// It says that something succeeded.
    pub success: bool,
    pub event: bool,
    pub bad_exit: bool,
    /// The failure word is in capitals or before a colon, so it is a verdict and no part of a name.
    pub shouted: bool,
}

impl Reading {
    fn raise(&mut self, level: Level, at: usize) {
        if level > self.level {
            (self.level, self.focus) = (level, Some(at));
        }
    }
}

fn http_level(status: &str) -> Level {
    match status {
        "500" | "501" | "502" | "503" | "504" => Level::Warning,
        "400" | "401" | "403" | "404" | "408" | "409" | "422" | "429" => Level::Trouble,
        _ => Level::Plain,
    }
}

pub(super) fn read(text: &str) -> Reading {
    let mut reading = Reading::default();
    let (mut previous, mut calm, mut awaits_status, mut exits) = ("", false, false, false);
    for (at, term) in terms(text) {
        let before = std::mem::replace(&mut previous, term);
        if !term.as_bytes()[0].is_ascii_alphabetic() {
            if awaits_status && is_number(term) && !text[..at].ends_with(['=', ':'])
                || matches!(before, "status" | "statusCode" | "status_code")
            {
                awaits_status = false;
                reading.raise(http_level(term), at);
            }
            reading.bad_exit |= exits && is_number(term) && term.len() <= 3 && term != "0";
            exits = false;
            continue;
        }
        exits = matches!(term, "exit" | "Exit" | "exited" | "Exited")
            || exits && matches!(term, "with" | "code" | "status");
        awaits_status |= matches!(term, "GET" | "POST" | "PUT" | "PATCH" | "DELETE");
        let word = match (before, term) {
            ("not" | "NOT", "ok" | "OK") | ("Severity" | "severity", "High" | "high" | "HIGH") => {
                Word::Failure
            }
            ("", "Issue") => Word::Warning,
            ("not" | "Not", "found" | "Found" | "defined" | "exist" | "permitted")
            | ("No" | "no", "such" | "space")
            | ("Could" | "could", "not")
            | ("Can" | "can", "t")
            | ("of", "memory") => Word::Trouble,
            _ => meaning(term),
        };
        let after = &text[at + term.len()..];
        let after = &after[..after.floor_char_boundary(LOOKAHEAD)];
        if word == Word::Other || after.starts_with("::") || text[..at].ends_with("::") {
            continue;
        }
        let value = value_after(after);
        let leading_count = is_number(before) && text[..at].trim_end_matches(' ').ends_with(before);
        let counts = matches!(word, Word::Failure | Word::Warning | Word::Success | Word::Counted);
        let bare_count = after.strip_prefix(' ').is_some_and(is_number) && at <= 4;
        reading.totals |= counts && (leading_count && at < 60 || bare_count || value.is_some_and(is_number));
        let none = match value {
            Some(value) => !is_number(value) || value == "0",
            None => {
                leading_count && before == "0" || after == " 0" || matches!(before, "no" | "No" | "without")
            }
        };
        let level = match word {
            _ if none => Level::Plain,
            // A class's name in a column of a listing.
            Word::Failure if term.contains('.') && after.starts_with("  ") => Level::Plain,
            Word::Failure if calm && !term.starts_with(char::is_uppercase) => Level::Trouble,
            Word::Failure if term.starts_with("SIG") && !matches!(before, "signal" | "by" | "with" | "") => {
                Level::Plain
            }
            // Amid a sentence, the noun is as often a topic as a report.
            Word::Failure
                if matches!(term, "error" | "errors" | "exception")
                    && before.starts_with(char::is_lowercase)
                    && text[..at].trim_end().ends_with(before)
                    && after.starts_with(' ')
                    && !after.contains(':')
                    && !before.starts_with("npm") =>
            {
                Level::Trouble
            }
            Word::Failure => Level::Failure,
            Word::Warning => Level::Warning,
            Word::Trouble => Level::Trouble,
            _ => Level::Plain,
        };
        calm |= word == Word::Calm && term.starts_with(char::is_uppercase)
            || word == Word::Warning && !reading.totals;
        reading.event |= word == Word::Event;
        reading.success |= word == Word::Success;
        reading.shouted |= level == Level::Failure
            && (term == "ok" || !term.contains(char::is_lowercase) || after.starts_with(": "));
        reading.raise(level, at);
    }
    if reading.level < Level::Failure
        && !text.is_ascii()
        && text.chars().any(|c| !c.is_ascii() && c.is_alphabetic())
    {
        if let Some(at) =
            FAILURE_WORDS.iter().find(|word| text.contains(**word)).and_then(|word| text.find(word))
        {
            (reading.level, reading.focus) = (Level::Failure, Some(at));
        } else if text.contains("警告") {
            reading.level = Level::Warning;
        }
    }
    reading
}

/// The count or empty value in `Failures: 0`, `errors=2` or `"error": null`.
fn value_after(after: &str) -> Option<&str> {
    let rest = after.trim_start_matches('"').strip_prefix([':', '='])?.trim_start();
    if starts_with_any(rest, &["\"\"", "[]", "{}", "<nil>"]) {
        return Some("");
    }
    let (value, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_alphanumeric).count());
    let opens_sentence = rest.strip_prefix(' ').is_some_and(|rest| {
        let next = rest.split(' ').next().unwrap_or(rest);
        next.starts_with(char::is_alphabetic) && !next.contains([':', '='])
    });
    let is_value = is_number(value) || matches!(value, "null" | "nil" | "None" | "none" | "false");
    (is_value && !opens_sentence).then_some(value)
}
