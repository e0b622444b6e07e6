//! Reads a line's words for trouble, success and totals.

use std::ops::Range;

use super::{
    Level,
    vocabulary::{self, FOREIGN_WORDS, Word},
};
use crate::text::{first_bytes, is_number, is_wordless, starts_with_any};

/// How much of what follows a word is read with it.
const LOOKAHEAD: usize = 120;
/// A count further into a line than this is part of a sentence, and no total.
const TOTALS_REACH: usize = 60;

/// So many counts in a list are totals, whatever they count.
const MIN_LISTED_COUNTS: usize = 3;

/// Runs of letters and digits with their offsets. A path or a dotted name is one term.
pub(super) fn terms(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    static IN_TERM: [bool; 256] = {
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
            let mut start = at + bytes[at..].iter().position(|&byte| IN_TERM[byte as usize])?;
            // A row of dots leads from a name to its result.
            if bytes[start..].starts_with(b"...") {
                start += bytes[start..].iter().take_while(|&&byte| byte == b'.').count();
            }
            at = start;
            while at < bytes.len()
                && IN_TERM[bytes[at] as usize]
                && (bytes[at] != b'.' || !bytes[at..].starts_with(b"..."))
            {
                at += 1;
            }
            let stops = bytes[start..at].iter().rev().take_while(|byte| matches!(byte, b'.' | b'-')).count();
            if at - stops > start {
                return Some((start, &text[start..at - stops]));
            }
        }
    })
}

/// What a line's words say.
#[derive(Default)]
pub(super) struct Reading {
    pub level: Level,
    /// The word that set the level.
    pub word: Option<Range<usize>>,
    /// It counts tests, problems or the like.
    pub has_totals: bool,
    pub tells_success: bool,
    pub tells_skip: bool,
    pub tells_event: bool,
    pub tells_bad_exit: bool,
    /// It denies a success, as in `Not OK`.
    pub is_negated: bool,
    /// A failure word is in capitals or before a colon, so it is a verdict and no part of a name.
    pub is_shouted: bool,
    /// A failure word is a verb of the sentence, as in `the upload failed with`.
    pub is_stated: bool,
    /// A log level such as `INFO` vouches for the rest of the line.
    is_calm: bool,
    counts: usize,
}

/// A term in its line.
struct Term<'a> {
    text: &'a str,
    at: usize,
    previous: &'a str,
    before: &'a str,
    after: &'a str,
}

pub(super) fn read(text: &str) -> Reading {
    let mut reading = Reading::default();
    let (mut previous, mut awaits_status, mut awaits_exit_code) = ("", false, false);
    for (at, word) in terms(text) {
        let term = Term { text: word, at, previous, before: &text[..at], after: &text[at + word.len()..] };
        previous = word;
        if word.as_bytes()[0].is_ascii_alphabetic() {
            awaits_exit_code = matches!(word, "exit" | "Exit" | "exited" | "Exited" | "exiting")
                || awaits_exit_code && matches!(word, "with" | "code" | "status" | "value");
            awaits_status |= matches!(word, "GET" | "POST" | "PUT" | "PATCH" | "DELETE");
            reading.read_word(&term);
            reading.counts += usize::from(is_count_of_a_list(&term));
            reading.has_totals |= reading.counts >= MIN_LISTED_COUNTS;
            continue;
        }
        let is_request_status = awaits_status && is_number(word) && !term.before.ends_with(['=', ':']);
        if is_request_status || matches!(term.previous, "status" | "statusCode" | "status_code") {
            awaits_status = false;
            reading.raise(vocabulary::http_level(word), at..at + word.len());
        }
        if awaits_exit_code && word.parse::<u8>().is_ok_and(|code| code != 0) {
            reading.tells_bad_exit = true;
            reading.raise(Level::Trouble, term.before.rfind(term.previous).unwrap_or(at)..at + word.len());
        }
        awaits_exit_code = false;
    }
    if reading.level < Level::Failure
        && !text.is_ascii()
        && text.chars().any(|c| !c.is_ascii() && c.is_alphabetic())
    {
        for &(word, level) in FOREIGN_WORDS.iter().filter(|(word, _)| text.contains(word)) {
            let at = text.find(word).unwrap_or(0);
            reading.raise(level, at..at + word.len());
            reading.is_stated = true;
        }
    }
    reading
}

impl Reading {
    fn raise(&mut self, level: Level, word: Range<usize>) {
        if level > self.level {
            (self.level, self.word) = (level, Some(word));
        }
    }

    fn read_word(&mut self, term: &Term<'_>) {
        let pair = vocabulary::meaning_of_pair(term.previous, term.text);
        let word = pair.unwrap_or_else(|| vocabulary::meaning(term.text));
        if word == Word::Other || term.after.starts_with("::") || term.before.ends_with("::") {
            return;
        }
        let value = value_after(first_bytes(term.after, LOOKAHEAD));
        let follows_count =
            is_number(term.previous) && term.before.trim_end_matches(' ').ends_with(term.previous);
        let opens_count = is_wordless(first_bytes(term.before, TOTALS_REACH).trim_start_matches('ℹ'))
            && term.after.strip_prefix(' ').is_some_and(is_number);
        if pair.is_none()
            && matches!(word, Word::Failure | Word::Warning | Word::Success | Word::Skip | Word::Counted)
        {
            self.has_totals |=
                follows_count && term.at < TOTALS_REACH || opens_count || value.is_some_and(is_number);
        }
        let is_none = match value {
            Some(value) => !is_number(value) || value == "0",
            None => {
                follows_count && term.previous == "0"
                    || term.after.trim_start() == "0"
                    || pair.is_none() && matches!(term.previous, "no" | "No" | "without")
            }
        };
        let level = if is_none { Level::Plain } else { self.level_of(word, term) };
        self.is_calm |= word == Word::Calm && term.text.starts_with(char::is_uppercase)
            || word == Word::Warning && !self.has_totals;
        self.tells_event |= word == Word::Event;
        self.tells_success |= word == Word::Success;
        self.tells_skip |= word == Word::Skip;
        if level == Level::Failure {
            self.is_negated |= pair.is_some();
            self.is_shouted |=
                pair.is_some() || !term.text.contains(char::is_lowercase) || term.after.starts_with(": ");
            self.is_stated |= vocabulary::is_verb_of_failure(term.text) || term.after.is_empty();
        }
        let start =
            if pair.is_some() { term.before.rfind(term.previous).unwrap_or(term.at) } else { term.at };
        self.raise(level, start..term.at + term.text.len());
    }

    fn level_of(&self, word: Word, term: &Term<'_>) -> Level {
        let is_class_in_listing = term.text.contains('.') && term.after.starts_with("  ");
        let is_name_of_signal =
            term.text.starts_with("SIG") && !matches!(term.previous, "signal" | "by" | "with" | "");
        // Amid a sentence, the noun is as often a topic as a report.
        let is_topic = || {
            matches!(term.text, "error" | "errors" | "exception")
                && term.previous.starts_with(char::is_lowercase)
                && term.before.trim_end().ends_with(term.previous)
                && term.after.starts_with(' ')
                && !first_bytes(term.after, LOOKAHEAD).contains(':')
                && term.previous != "npm"
        };
        match word {
            Word::Failure if is_class_in_listing || is_name_of_signal => Level::Plain,
            Word::Failure if self.is_calm && !term.text.starts_with(char::is_uppercase) || is_topic() => {
                Level::Trouble
            }
            Word::Failure => Level::Failure,
            Word::Warning => Level::Warning,
            Word::Trouble => Level::Trouble,
            _ => Level::Plain,
        }
    }
}

/// Whether a word follows a number that opens an item of a list, as in `4 upgraded, 317 newly installed`.
fn is_count_of_a_list(term: &Term<'_>) -> bool {
    if !is_number(term.previous) {
        return false;
    }
    let before = term.before.strip_suffix(' ').and_then(|before| before.strip_suffix(term.previous));
    before.is_some_and(|before| {
        before.is_empty() || before.trim_end().ends_with([',', ':']) && before.ends_with(' ')
    })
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
