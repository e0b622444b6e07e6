//! Which line belongs to which, by indentation, branches, sections or repeating keys.

use crate::{
    document::Lines,
    line::Traits,
    tally::tally,
    text::{indent, is_share, starts_with_any},
};

/// What is longer or wordier before a colon is a sentence.
const MAX_KEY_BYTES: usize = 60;
const MAX_KEY_WORDS: usize = 4;
/// A flat record has between these many lines, and the first starts within `MIN_RECORD_LINES` of the top.
const MIN_RECORD_LINES: usize = 4;
const MAX_RECORD_LINES: usize = 60;
/// Fewer runs of like keys may be chance.
const MIN_RECORDS: usize = 5;
/// Some records may lack a key, and some lines of a log its time.
const MOST_PERCENT: usize = 70;
/// Fewer names at one level are settings, and no list of items.
const MIN_NAMES: usize = 3;

pub(super) const BRANCHES: &[char] = &[' ', '\t', '\u{a0}', '│', '├', '└', '─', '┬', '|', '`', '+', '\\'];

pub(super) fn key(text: &str) -> Option<&str> {
    let body = text.trim_start().trim_start_matches("- ");
    let (key, rest) = body.split_at(body.find([':', '=', '|'])?);
    // Dots may lead from a key to its value.
    let key = key.trim_end_matches([' ', '\t', '.']);
    let is_plain = key.len() <= MAX_KEY_BYTES
        && key.split(' ').count() <= MAX_KEY_WORDS
        && key.starts_with(|c: char| c.is_alphabetic() || "\"/_.".contains(c));
    let is_location =
        rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == ':'));
    (is_plain && !is_location).then(|| key.trim_matches('"'))
}

pub(super) fn value(text: &str) -> &str {
    text.split_once([':', '=', '|']).map_or(text, |setting| setting.1).trim_matches([' ', '\t', ','])
}

/// The `name` lines at the outermost level that has several, each with the line that opens its item.
pub(super) fn names(lines: Lines<'_>, parents: &[Option<usize>]) -> Vec<(usize, usize)> {
    let named: Vec<_> =
        (0..parents.len()).filter(|&line| matches!(key(lines.text(line)), Some("name" | "Name"))).collect();
    let depths = tally(named.iter().map(|&line| depth(lines.text(line))));
    let outermost = depths.iter().filter(|depth| depth.1 >= MIN_NAMES).map(|depth| depth.0).min();
    let item = |line: usize| match parents[line] {
        Some(parent) if key(lines.text(parent)) == Some("metadata") => parents[parent].unwrap_or(parent),
        Some(parent) if !lines.text(line).trim_start().starts_with("- ") => parent,
        _ => line,
    };
    named
        .into_iter()
        .filter(|&line| Some(depth(lines.text(line))) == outermost)
        .map(|line| (line, item(line)))
        .collect()
}

/// Where records are runs of settings that open with the same key, each line's parent is that opening.
pub(super) fn records(lines: Lines<'_>) -> Option<Vec<Option<usize>>> {
    let key_at = |line: usize| key(lines.text(line));
    let first = (0..MIN_RECORD_LINES).find(|&line| key_at(line).is_some())?;
    let next =
        (first + MIN_RECORD_LINES..first + MAX_RECORD_LINES).find(|&line| key_at(line) == key_at(first))?;
    let keys = tally((first..next).filter_map(key_at));
    if keys.len() < MIN_RECORD_LINES
        || keys[0].1 > 2
        || key_at(first + 1).is_none()
        || value(lines.text(first)).is_empty()
    {
        return None;
    }
    let mut openings: Vec<_> = (0..lines.len()).filter(|&line| key_at(line) == key_at(first)).collect();
    let count = openings
        .iter()
        .filter(|&&line| key_at(line + 1) == key_at(first + 1) && !value(lines.text(line + 1)).is_empty())
        .count();
    let is_run = lines.percent(|text| Traits::of(text).is_timed) > MOST_PERCENT;
    // A record may have a heading of its own.
    let is_headed = |line: usize| {
        line > 0 && key_at(line - 1).is_none() && indent(lines.text(line - 1)) < indent(lines.text(line))
    };
    if openings.iter().all(|&line| is_headed(line)) {
        openings.iter_mut().for_each(|line| *line -= 1);
    }
    let parent = |line: usize| {
        openings[..openings.partition_point(|&opening| opening <= line)]
            .last()
            .copied()
            .filter(|&opening| opening != line)
    };
    (count >= MIN_RECORDS && is_share(count, openings.len(), MOST_PERCENT) && !is_run)
        .then(|| (0..lines.len()).map(parent).collect())
}

pub(super) fn is_setting(text: &str) -> bool {
    key(text).is_some() || text.trim_start().starts_with("- ")
}

pub(super) fn is_section(text: &str) -> bool {
    text.starts_with('[') && text.ends_with(']') && !text.contains("] ")
}

pub(super) fn is_branch(text: &str) -> bool {
    let drawing = &text[..text.len() - text.trim_start_matches(BRANCHES).len()];
    drawing.contains(['├', '└'])
        || drawing.ends_with(['|', '`', '+', '\\']) && text[drawing.len()..].starts_with('-')
}

fn depth(text: &str) -> usize {
    match text {
        _ if is_section(text) => 0,
        _ if is_branch(text) => 2 + text.chars().take_while(|c| BRANCHES.contains(c)).count(),
        _ => 1 + indent(text) + usize::from(text.trim_start().starts_with("- ")),
    }
}

pub(super) fn parents(lines: Lines<'_>) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, usize)> = Vec::new();
    let parent = |(line, text): (usize, &str)| {
        if starts_with_any(text.trim_start(), &["#", "//", ";"]) {
            return None;
        }
        let depth = depth(text);
        while open.pop_if(|last| last.0 >= depth).is_some() {}
        let parent = open.last().map(|last| last.1);
        open.push((depth, line));
        parent
    };
    lines.texts().enumerate().map(parent).collect()
}
