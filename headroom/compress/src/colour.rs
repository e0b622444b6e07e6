//! Removes colour codes.

use std::borrow::Cow;

/// How `cat -v` and some CI services write the start of an escape sequence.
const SPELLED_ESCAPE: &str = "^[[";

/// Strips line by line, so that an unfinished escape sequence cannot swallow the lines after it.
pub(crate) fn without_colour(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for line in text.split('\n') {
        if line.contains('\x1b') {
            plain.extend(anstream::adapter::strip_str(line));
        } else {
            plain.push_str(line);
        }
        plain.push('\n');
    }
    // A last line that was only colour is still a line.
    if text.ends_with('\n') || !plain.ends_with("\n\n") {
        plain.pop();
    }
    Cow::Owned(plain)
}

/// Also removes codes that are spelled out, as in `^[[31m`. In a file those are content.
pub(crate) fn without_any_colour(text: &str) -> Cow<'_, str> {
    let text = without_colour(text);
    if !text.contains(SPELLED_ESCAPE) {
        return text;
    }
    let mut pieces = text.split(SPELLED_ESCAPE);
    let mut plain = String::with_capacity(text.len());
    plain.extend(pieces.next());
    for piece in pieces {
        let after_numbers = piece.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';');
        match after_numbers.strip_prefix(['m', 'K']) {
            Some(rest) => plain.push_str(rest),
            None => plain.extend([SPELLED_ESCAPE, piece]),
        }
    }
    Cow::Owned(plain)
}
