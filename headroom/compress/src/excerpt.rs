//! Part of an original, so that one detail does not cost the whole.

use crate::{Error, Output, document::without_colour, tally::counted};

const OPENING: &str = "[[Excerpt of the original: ";
/// Under both hosts' limits of 51,200 bytes and 2,000 lines.
const MAX_BYTES: usize = 40_000;
const MAX_LINES: usize = 1_900;
const MAX_MATCH_BYTES: usize = 12_000;
/// How much of a long line is shown on each side of a match.
const WINDOW: usize = 200;

/// Which part of an original to return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    /// Lines `from` to `to`, both included, numbered as in the short form.
    Lines {
        /// The first line.
        from: usize,
        /// The last line; it may lie past the end.
        to: usize,
    },
    /// The lines that contain this text, in any letter case. It is not a regular expression.
    Pattern(String),
}

impl Selection {
    /// Reads `12`, `12-40`, or `12-` for everything from line 12.
    pub fn lines(range: &str) -> Result<Self, Error> {
        let (from, to) = range.split_once(['-', '–', ':', ',']).unwrap_or((range, range));
        let to = if to.trim().is_empty() { Ok(usize::MAX) } else { to.trim().parse() };
        match (from.trim().parse(), to) {
            (Ok(from), Ok(to)) if (1..=to).contains(&from) => Ok(Self::Lines { from, to }),
            _ => Err(Error::BadRange(range.chars().take(40).collect())),
        }
    }
}

/// Whether `text` is an answer from [`Output::excerpt`].
pub fn is_excerpt(text: &str) -> bool {
    text.trim_start().starts_with(OPENING)
}

pub(crate) fn select(original: Output<'_>, selection: &Selection) -> Result<String, Error> {
    let plain: Vec<_> =
        original.numbered_lines().map(|(number, line)| (number, without_colour(line))).collect();
    let lines: Vec<_> = plain.iter().map(|(number, line)| (*number, &**line)).collect();
    match *selection {
        Selection::Lines { from, to } => range(&lines, from, to),
        Selection::Pattern(ref pattern) => matches(&lines, pattern),
    }
}

fn range(lines: &[(usize, &str)], from: usize, to: usize) -> Result<String, Error> {
    if from > to {
        return Err(Error::BadRange(format!("{from}-{to}")));
    }
    let (first, last) = (lines.first().map_or(0, |line| line.0), lines.last().map_or(0, |line| line.0));
    let (from, to) = (from.max(first), to.min(last));
    if from > to || lines.is_empty() {
        return Err(Error::OutOfRange { first, last });
    }
    let (mut body, mut reached) = (String::new(), from);
    for &(number, text) in &lines[from - first..=to - first] {
        if number > from && (body.len() + text.len() > MAX_BYTES || number - from == MAX_LINES) {
            body += &format!("\n[[Size limit reached; ask for lines {number}-{to} next]]");
            break;
        }
        let shown = &text[..text.floor_char_boundary(MAX_BYTES)];
        body += &format!("\n{number}: {shown}");
        if shown.len() < text.len() {
            body += &format!("… [[{} more bytes; a pattern reaches any part]]", text.len() - shown.len());
        }
        reached = number;
    }
    Ok(format!("{OPENING}lines {from}-{reached} of {last}]]{body}"))
}

fn matches(lines: &[(usize, &str)], pattern: &str) -> Result<String, Error> {
    if pattern.trim().is_empty() {
        return Err(Error::EmptyPattern);
    }
    let needle = fold_case(pattern.trim_matches(['\r', '\n']));
    let (mut body, mut found, mut next) = (String::new(), 0, None);
    for &(number, text) in lines {
        let folded = fold_case(text);
        if !folded.contains(&needle) {
            continue;
        }
        found += 1;
        if body.len() < MAX_MATCH_BYTES {
            body += &format!("\n{number}: {}", around_matches(text, &folded, &needle));
        } else {
            next.get_or_insert((number, found - 1));
        }
    }
    if let Some((number, shown)) = next {
        body += &format!("\n[[Size limit reached; {} more from line {number} on]]", found - shown);
    }
    let advice = if found == 0 { "; a pattern is plain text within one line, not a regex" } else { "" };
    Ok(format!("{OPENING}{} of {}{advice}]]{body}", counted(found, "matching line"), lines.len()))
}

/// Lower case wherever that keeps byte offsets, which is everywhere but for a few rare letters.
fn fold_case(text: &str) -> String {
    let lower =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(lower).collect() }
}

fn around_matches(text: &str, folded: &str, needle: &str) -> String {
    if text.len() <= 5 * WINDOW {
        return text.to_owned();
    }
    let (mut shown, mut end, mut unseen) = (String::new(), 0, 0);
    for (at, _) in folded.match_indices(needle) {
        if shown.len() >= MAX_MATCH_BYTES {
            unseen += usize::from(at >= end);
            continue;
        }
        let start = text.floor_char_boundary(at.saturating_sub(WINDOW)).max(end);
        shown += if start > end { "…" } else { "" };
        end = text.floor_char_boundary(at + needle.len().min(MAX_MATCH_BYTES) + WINDOW);
        shown += &text[start..end];
    }
    shown += if end < text.len() { "…" } else { "" };
    if unseen > 0 {
        shown += &format!(" [[{unseen} more in this line; a longer pattern narrows it]]");
    }
    shown
}
