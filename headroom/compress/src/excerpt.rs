//! Part of an original, so that one detail does not cost the whole.

use std::{borrow::Cow, ops::RangeInclusive};

use crate::{
    Error, Output,
    colour::without_colour,
    text::{counted, first_bytes},
};

const OPENING: &str = "[[Excerpt of the original: ";
/// Under both hosts' limits of 51,200 bytes and 2,000 lines.
const MAX_BYTES: usize = 40_000;
const MAX_LINES: usize = 1_900;
/// More matches than this call for a narrower pattern.
const MAX_MATCH_BYTES: usize = 12_000;
/// How much of a long line is shown on each side of a match.
const WINDOW: usize = 200;
/// More ranges or alternatives than anyone writes, and few enough to name in an answer.
const MAX_PARTS: usize = 100;
/// Enough of a bad range to recognise it in the error.
const MAX_QUOTED_CHARS: usize = 40;
/// Windows around the matches of a shorter line would save little.
const MAX_WHOLE_LINE_BYTES: usize = 5 * WINDOW;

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
    /// The lines in any of these ranges, each once and in the original's order.
    Ranges(Vec<RangeInclusive<usize>>),
    /// The lines that contain this text, in any letter case. It is not a regular expression, but if no line
    /// contains `A|B`, the lines that contain `A` or `B` are selected.
    Pattern(String),
}

impl Selection {
    /// Reads `12`, `12-40`, `12-` for everything from line 12, or several such as `1-5,518-520`.
    pub fn lines(ranges: &str) -> Result<Self, Error> {
        let parts = ranges.trim().trim_end_matches(',').split(',');
        let parsed: Option<Vec<_>> = parts.take(MAX_PARTS + 1).map(parse_range).collect();
        match parsed.as_deref() {
            Some([only]) => Ok(Self::Lines { from: *only.start(), to: *only.end() }),
            Some(several) if several.len() <= MAX_PARTS => Ok(Self::Ranges(several.to_vec())),
            _ => Err(Error::BadRange(ranges.chars().take(MAX_QUOTED_CHARS).collect())),
        }
    }
}

fn parse_range(range: &str) -> Option<RangeInclusive<usize>> {
    let (from, to) = range.split_once("..").or(range.split_once(['-', '–', ':'])).unwrap_or((range, range));
    let to = if to.trim().is_empty() { usize::MAX } else { to.trim().parse().ok()? };
    let from = from.trim().parse().ok()?;
    (1..=to).contains(&from).then_some(from..=to)
}

/// Whether `text` is an answer from [`Output::excerpt`].
pub fn is_excerpt(text: &str) -> bool {
    text.trim_start().starts_with(OPENING)
}

impl Output<'_> {
    /// The selected lines, numbered and without colour codes, in at most about 40 kB.
    ///
    /// An answer that had to stop early says where.
    pub fn excerpt(self, selection: &Selection) -> Result<String, Error> {
        select(self, selection)
    }
}

fn select(original: Output<'_>, selection: &Selection) -> Result<String, Error> {
    match selection {
        Selection::Lines { from, to } => by_ranges(original, &[*from..=*to]),
        Selection::Ranges(ranges) => by_ranges(original, ranges),
        Selection::Pattern(pattern) => by_pattern(original, pattern),
    }
}

fn by_ranges(original: Output<'_>, asked: &[RangeInclusive<usize>]) -> Result<String, Error> {
    if asked.is_empty() || asked.len() > MAX_PARTS || asked.iter().any(RangeInclusive::is_empty) {
        return Err(Error::BadRange(write_ranges(asked).chars().take(MAX_QUOTED_CHARS).collect()));
    }
    let first = original.numbered_lines().next().map_or(0, |line| line.0);
    let last = original.numbered_lines().last().map_or(0, |line| line.0);
    let ranges = merged(asked, first..=last);
    if ranges.is_empty() || last == 0 {
        return Err(Error::OutOfRange { first, last });
    }
    let wanted =
        original.numbered_lines().filter(|(number, _)| ranges.iter().any(|range| range.contains(number)));
    let (mut body, mut reached) = (String::new(), first);
    for (count, (number, text)) in wanted.enumerate() {
        let text = without_colour(text);
        if count > 0 && (body.len() + text.len() > MAX_BYTES || count == MAX_LINES) {
            let rest = write_ranges(&merged(&ranges, number..=last));
            body += &format!("\n[[Size limit reached; ask for lines {rest} next]]");
            break;
        }
        let shown = first_bytes(&text, MAX_BYTES);
        body += &format!("\n{number}: {shown}");
        if shown.len() < text.len() {
            body += &format!("… [[{} more bytes; a pattern reaches any part]]", text.len() - shown.len());
        }
        reached = number;
    }
    Ok(format!("{OPENING}lines {} of {last}]]{body}", write_ranges(&merged(&ranges, first..=reached))))
}

/// The parts of `ranges` that lie `within`, in order and apart.
fn merged(ranges: &[RangeInclusive<usize>], within: RangeInclusive<usize>) -> Vec<RangeInclusive<usize>> {
    let clip =
        |range: &RangeInclusive<usize>| *range.start().max(within.start())..=*range.end().min(within.end());
    let mut ranges: Vec<_> = ranges.iter().map(clip).filter(|range| !range.is_empty()).collect();
    ranges.sort_by_key(|range| *range.start());
    ranges.dedup_by(|next, last| {
        let touches = *next.start() <= last.end() + 1;
        if touches {
            *last = *last.start()..=*last.end().max(next.end());
        }
        touches
    });
    ranges
}

fn write_ranges(ranges: &[RangeInclusive<usize>]) -> String {
    ranges.iter().map(|range| format!("{}-{}", range.start(), range.end())).collect::<Vec<_>>().join(",")
}

fn by_pattern(original: Output<'_>, pattern: &str) -> Result<String, Error> {
    if pattern.trim().is_empty() {
        return Err(Error::EmptyPattern);
    }
    let literal = fold_case(pattern.trim_matches(['\r', '\n']));
    let (mut found, mut body) = matching_lines(original, &[&literal]);
    let mut remark = "";
    if found == 0 && literal.contains('|') {
        let parts =
            literal.split('|').map(|part| part.trim_end_matches('\\').trim()).filter(|part| !part.is_empty());
        let parts: Vec<_> = parts.take(MAX_PARTS).map(without_escapes).collect();
        (found, body) = matching_lines(original, &Vec::from_iter(parts.iter().map(|part| &**part)));
        remark = ", taking | for \"or\"";
    }
    if found == 0 {
        remark = "; a pattern is plain text within one line, not a regex";
    }
    let total = original.numbered_lines().count();
    Ok(format!("{OPENING}{} of {total}{remark}]]{body}", counted(found, "matching line")))
}

/// Whoever writes `A|B` may also write `\.` for a dot.
fn without_escapes(part: &str) -> Cow<'_, str> {
    let is_escape =
        |&(at, c): &(usize, char)| c == '\\' && part[at + 1..].starts_with(['.', '(', ')', '[', ']']);
    if part.contains('\\') {
        part.char_indices().filter(|c| !is_escape(c)).map(|c| c.1).collect()
    } else {
        part.into()
    }
}

/// How many lines contain any of `needles`, and as many of them as fit.
fn matching_lines(original: Output<'_>, needles: &[&str]) -> (usize, String) {
    let (mut body, mut found, mut first_unshown) = (String::new(), 0, None);
    for (number, text) in original.numbered_lines() {
        let text = without_colour(text);
        let folded = fold_case(&text);
        if !needles.iter().any(|needle| folded.contains(needle)) {
            continue;
        }
        if body.len() < MAX_MATCH_BYTES && found < MAX_LINES {
            body += &format!("\n{number}: {}", around_matches(&text, &folded, needles));
        } else {
            first_unshown.get_or_insert((number, found));
        }
        found += 1;
    }
    if let Some((number, shown)) = first_unshown {
        body += &format!("\n[[Size limit reached; {} more from line {number} on]]", found - shown);
    }
    (found, body)
}

/// Lower case wherever that keeps byte offsets, which is everywhere but for a few rare letters.
fn fold_case(text: &str) -> String {
    let lower =
        |c: char| c.to_lowercase().next().filter(|lower| lower.len_utf8() == c.len_utf8()).unwrap_or(c);
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.chars().map(lower).collect() }
}

fn around_matches(text: &str, folded: &str, needles: &[&str]) -> String {
    if text.len() <= MAX_WHOLE_LINE_BYTES {
        return text.to_owned();
    }
    let (mut shown, mut end, mut unseen) = (String::new(), 0, 0);
    let mut matches: Vec<_> = needles.iter().map(|needle| folded.match_indices(needle).peekable()).collect();
    let mut earliest = || {
        let starts = matches.iter_mut().enumerate().filter_map(|(which, rest)| Some((rest.peek()?.0, which)));
        starts.min().and_then(|(_, which)| matches[which].next())
    };
    while let Some((at, needle)) = earliest() {
        if shown.len() >= MAX_MATCH_BYTES {
            unseen += usize::from(at >= end);
            continue;
        }
        let start = text.floor_char_boundary(at.saturating_sub(WINDOW)).max(end);
        shown += if start > end { "…" } else { "" };
        end = text.floor_char_boundary(at + needle.len().min(MAX_MATCH_BYTES) + WINDOW).max(start);
        shown += &text[start..end];
    }
    shown += if end < text.len() { "…" } else { "" };
    if unseen > 0 {
        shown += &format!(" [[{unseen} more in this line; a longer pattern narrows it]]");
    }
    shown
}
