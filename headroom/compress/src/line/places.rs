//! Source locations and stack frames.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{
    tools::{LIBRARY_PACKAGES, LIBRARY_PATHS},
    words::terms,
};
use crate::text::{is_number, starts_with_any};

/// As long as `graphql`; what is longer is a member's name.
const MAX_EXTENSION_BYTES: usize = 7;

/// A file with a line number: `a.rs:12:5`, `a.ts(12,5)`, `A.java:[12,5]`, `"a.py", line 12` or `a.pl line 12`.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub file: &'a str,
    pub start: usize,
    /// The offset after the line and column numbers.
    pub end: usize,
}

pub(crate) fn place(text: &str) -> Option<Place<'_>> {
    // Most lines have no number after any of the symbols that could join it to a name.
    let is_joint = |pair: &[u8]| pair[1].is_ascii_digit() && matches!(pair[0], b':' | b'(' | b'[' | b' ');
    if !text.as_bytes().windows(2).any(is_joint) {
        return None;
    }
    terms(text).find_map(|(start, file)| {
        let after = &text[start + file.len()..];
        if !after.starts_with([':', '(', '"']) && !after.starts_with(" line ") {
            return None;
        }
        let numbers = [":[", ":line ", ": line ", ":", "(", "\", line ", " line "]
            .iter()
            .find_map(|joint| after.strip_prefix(joint))?;
        let length =
            numbers.bytes().take_while(|byte| byte.is_ascii_digit() || b":,)]".contains(byte)).count();
        let found = numbers.starts_with(|c: char| c.is_ascii_digit())
            && is_file(file)
            && !text[..start].ends_with("http:");
        let whole = start_of_path(text, start);
        found.then(|| Place {
            file: &text[whole..start + file.len()],
            start: whole,
            end: text.len() - numbers.len() + length,
        })
    })
}

/// Symbols such as those of `c++/` and `@scope/` end a term, but not a path.
fn start_of_path(text: &str, term: usize) -> usize {
    let before = text[..term].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "+@~/._-".contains(c));
    let has_drive = before.len() == "C:".len() && before.ends_with(':') && text[term..].starts_with('\\');
    if has_drive { 0 } else { before.len() }
}

pub(crate) fn is_file(name: &str) -> bool {
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.len() <= MAX_EXTENSION_BYTES
            && extension.starts_with(char::is_alphabetic)
            && extension.chars().all(char::is_alphanumeric)
    });
    has_extension && !name.starts_with("//")
        || name.starts_with("///")
        || name.ends_with("akefile")
        || name.ends_with("Dockerfile")
}

/// A line with only a file's name, as linters put above its messages.
pub(crate) fn is_file_heading(text: &str) -> bool {
    !text.contains(' ') && is_file(text)
}

/// `a.py:12 in load`, as Python's tracebacks are redrawn by libraries.
pub(crate) fn is_call_site(body: &str) -> bool {
    body.split_once(' ').is_some_and(|(place, rest)| {
        place.ends_with(|c: char| c.is_ascii_digit())
            && rest.strip_prefix("in ").is_some_and(|name| !name.contains(' '))
    })
}

/// Whether `body`, without its indentation, is a frame of a stack trace.
pub(super) fn is_frame(body: &str, has_place: bool) -> bool {
    let (first, rest) = body.split_once(' ').unwrap_or((body, ""));
    let rest = rest.trim_start();
    match first {
        "at" | "by" | "from" => {
            has_place
                || rest.starts_with("0x")
                || rest.ends_with(')')
                || rest.contains(':') && !rest.contains(": ")
        }
        "File" | "❯" => has_place,
        _ if has_place && is_call_site(body) => true,
        "..." => rest.ends_with(" more") || rest.ends_with(" omitted"),
        _ if first.strip_prefix('#').is_some_and(is_number) => has_place || rest.starts_with("0x"),
        _ if first.strip_suffix(':').is_some_and(is_number) => rest.starts_with("0x") || rest.contains("::"),
        _ => {
            has_place
                && (rest.starts_with("+0x")
                    || body.ends_with(')') && rest.starts_with('(')
                    || body.contains(":in ") && body.ends_with('\'') && !body.contains("': "))
        }
    }
}

pub(super) fn is_library(body: &str) -> bool {
    static LIBRARY_FINDER: LazyLock<Option<AhoCorasick>> =
        LazyLock::new(|| AhoCorasick::new(LIBRARY_PATHS).ok());
    LIBRARY_FINDER.as_ref().is_some_and(|finder| finder.is_match(body))
        || body
            .strip_prefix("at ")
            .is_some_and(|name| starts_with_any(name.trim_start_matches("app//"), LIBRARY_PACKAGES))
}
