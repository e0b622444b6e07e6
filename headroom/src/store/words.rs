//! Splits text into words for the index. Queries go the same way, so none of their text is ever syntax.

use std::collections::BTreeSet;

use crate::Hash;

/// Indexing takes about 50 ms a megabyte, and a hook must not wait long.
const MOST_INDEXED: usize = 8 << 20;
/// Longer runs are encoded data, not names.
const LONGEST_NAME: usize = 48;

/// Scripts without spaces are indexed by character, and found as phrases.
fn stands_alone(c: char) -> bool {
    matches!(c, '\u{0E00}'..='\u{0EFF}' | '\u{2E80}'..='\u{D7FF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let first = rest.chars().next()?;
        let end = match stands_alone(first) {
            true => first.len_utf8(),
            false => rest.find(|c: char| !c.is_alphanumeric() || stands_alone(c)).unwrap_or(rest.len()),
        };
        let word;
        (word, rest) = rest.split_at(end);
        Some(word)
    })
}

/// SQLite folds the case of ASCII itself.
fn push(out: &mut String, word: &str) {
    match word.is_ascii() {
        true => out.push_str(word),
        false => out.extend(word.chars().flat_map(char::to_lowercase)),
    }
    out.push(' ');
}

/// A word that only this project's originals hold.
pub(super) fn project_word(project: &str) -> String {
    format!("\u{E000}{}", Hash::of(project))
}

/// The words of `text`, then the later humps of its camel-case names, so that `Queue` finds `RetryQueue`.
pub(super) fn to_index(project: &str, text: &str) -> String {
    let text = plain(&text[..text.floor_char_boundary(MOST_INDEXED)]);
    let mut out = String::with_capacity(text.len());
    let mut humps = BTreeSet::new();
    push(&mut out, &project_word(project));
    for word in words(&text) {
        push(&mut out, word);
        let pairs = word.as_bytes().windows(2).enumerate();
        let starts = pairs.filter(|(_, pair)| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        if word.len() <= LONGEST_NAME {
            humps.extend(starts.map(|(at, _)| &word[at + 1..]));
        }
    }
    humps.into_iter().for_each(|hump| push(&mut out, hump));
    out
}

/// Without colour codes, whose letters would join the word after them. Control characters become spaces.
pub(super) fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for piece in text.split(['\0', '\r']) {
        out.extend(anstream::adapter::strip_str(piece));
        out.push(' ');
    }
    out
}

/// `term` as a quoted phrase, unless it holds no word.
pub(super) fn phrase(term: &str) -> Option<String> {
    let mut out = String::new();
    words(term).for_each(|word| push(&mut out, word));
    (!out.is_empty()).then(|| format!("\"{out}\""))
}
