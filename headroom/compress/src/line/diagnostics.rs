//! Messages of compilers and linters.

use super::{
    body,
    places::{Place, place},
};
use crate::text::{is_number, starts_with_any};

/// Brackets with less or more in them hold no rule's name.
const RULE_BYTES: std::ops::Range<usize> = 4..60;
/// A rule's code is among the first fields of a message.
const OPENING_FIELDS: usize = 4;
/// With fewer digits it may be a name such as `S3` or `UTF8`.
const MIN_CODE_DIGITS: usize = 3;

/// What a diagnostic says after its location.
pub(crate) fn diagnostic_message(text: &str) -> Option<&str> {
    message(body(text), place(body(text)))
}

/// A linter's name for a message: `E402` or `Style/Alias` at the start, or `[-Wformat]` at the end.
pub(crate) fn rule(text: &str) -> Option<&str> {
    let message = diagnostic_message(text).unwrap_or(text);
    // A rank may follow the name.
    let message = message
        .rsplit_once(" [")
        .filter(|(_, rank)| is_number(rank.trim_end_matches(']')))
        .map_or(message, |ranked| ranked.0);
    let (sentence, last) = message.rsplit_once(' ')?;
    let tag = last
        .strip_prefix('[')
        .and_then(|tag| tag.strip_suffix(']'))
        .or(last.strip_prefix('(').and_then(|tag| tag.strip_suffix(')')).filter(|tag| is_compound(tag)))
        .or(sentence.ends_with(' ').then_some(last));
    let tag = tag.filter(|tag| RULE_BYTES.contains(&tag.len()) && tag.contains(char::is_alphabetic));
    let is_path = |field: &&str| {
        field.contains('/')
            && field.starts_with(char::is_alphabetic)
            && field.chars().all(|c| c.is_alphabetic() || "/-".contains(c))
    };
    let mut opening = message.split([' ', ':', '[', ']']).take(OPENING_FIELDS);
    opening
        .clone()
        .filter_map(|field| field.split('/').next())
        .find(|field| is_code(field))
        .or(tag)
        .or_else(|| opening.find(is_path))
}

pub(super) fn message<'a>(body: &'a str, place: Option<Place<'a>>) -> Option<&'a str> {
    let rest = match place {
        Some(place) if matches!(&body[..place.start], "" | "file:") => &body[place.end..],
        None if is_coded(body) => body,
        _ => {
            let (position, rest) = body.split_once("  ")?;
            let (line, column) = position.split_once(':')?;
            (is_number(line)
                && is_number(column)
                && starts_with_any(rest.trim_start(), &["error", "warning", "info", "✖", "⚠"]))
            .then_some(rest)?
        }
    };
    let rest = rest.trim_start();
    let rest = rest
        .strip_prefix("col ")
        .map_or(rest, |rest| rest.trim_start_matches(|c: char| !c.is_alphabetic() && c != '\''));
    Some(rest).filter(|rest| rest.contains(' ') && !starts_with_any(rest, &["in ", "note:", "at module"]))
}

/// Capitals and then digits, as in `E402`.
pub(crate) fn is_code(field: &str) -> bool {
    let digits = field.trim_start_matches(|c: char| c.is_ascii_uppercase());
    digits.len() < field.len() && digits.len() >= MIN_CODE_DIGITS && is_number(digits)
}

/// A message whose location is on another line: it opens with a rule's code, or hangs from a caret.
fn is_coded(body: &str) -> bool {
    let is_position = |rest: &str| {
        rest.split(' ')
            .next()
            .and_then(|field| field.split_once(':'))
            .is_some_and(|(line, column)| is_number(line) && is_number(column))
    };
    let opens_with_code = |(code, rest): (&str, &str)| {
        is_code(code.trim_end_matches(':')) && (code.ends_with(':') || is_position(rest))
    };
    body.starts_with(char::is_uppercase) && body.split_once(' ').is_some_and(opens_with_code)
        || body.starts_with('^') && body.split(' ').nth(1).is_some_and(is_code)
        || body.starts_with("^ ") && body.ends_with(')') && body.contains(" (")
}

/// A name of several words, as in `no-shadow` or `reportReturnType`.
fn is_compound(name: &str) -> bool {
    let is_camel_case = name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
    name.contains('-') || is_camel_case && name.chars().all(char::is_alphabetic)
}
