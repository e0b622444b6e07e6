//! Which line belongs to which, by indentation, branches, sections or repeating keys.

use crate::{
    document::{Document, indent, starts_with_any},
    signs::Signs,
    tally::tally,
};

pub(super) const BRANCHES: &[char] = &[' ', '\t', '\u{a0}', '│', '├', '└', '─', '┬', '|', '`', '+', '\\'];

pub(super) fn key(text: &str) -> Option<&str> {
    let body = text.trim_start().trim_start_matches("- ");
    let (key, rest) = body.split_at(body.find([':', '=', '|'])?);
    let key = key.trim_end();
    let plain = key.len() <= 60
        && key.split(' ').count() <= 3
        && key.starts_with(|c: char| c.is_alphabetic() || "\"/_.".contains(c));
    let is_location =
        rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == ':'));
    (plain && !is_location).then(|| key.trim_matches('"'))
}

pub(super) fn value(text: &str) -> &str {
    text.split_once([':', '=', '|']).map_or(text, |setting| setting.1)
}

/// The `name` lines at the outermost level that has several, each with the line that opens its item.
pub(super) fn names(document: &Document<'_>, parents: &[Option<usize>]) -> Vec<(usize, usize)> {
    let lines: Vec<_> = (0..parents.len())
        .filter(|&line| matches!(key(document.text(line)), Some("name" | "Name")))
        .collect();
    let depths = tally(lines.iter().map(|&line| depth(document.text(line))));
    let outermost = depths.iter().filter(|depth| depth.1 >= 3).map(|depth| depth.0).min();
    let item = |line: usize| match parents[line] {
        Some(parent) if key(document.text(parent)) == Some("metadata") => parents[parent].unwrap_or(parent),
        Some(parent) if !document.text(line).trim_start().starts_with("- ") => parent,
        _ => line,
    };
    lines
        .into_iter()
        .filter(|&line| Some(depth(document.text(line))) == outermost)
        .map(|line| (line, item(line)))
        .collect()
}

/// Where records are runs of settings that open with the same key, each line's parent is that opening.
pub(super) fn records(document: &Document<'_>) -> Option<Vec<Option<usize>>> {
    let key_at = |line: usize| key(document.text(line));
    let first = (0..3).find(|&line| key_at(line).is_some())?;
    let next = (first + 4..first + 60).find(|&line| key_at(line) == key_at(first))?;
    let keys = tally((first..next).filter_map(key_at));
    if keys.len() < 4
        || keys[0].1 > 2
        || key_at(first + 1).is_none()
        || value(document.text(first)).is_empty()
    {
        return None;
    }
    let mut openings: Vec<_> =
        (0..document.lines.len()).filter(|&line| key_at(line) == key_at(first)).collect();
    let count = openings
        .iter()
        .filter(|&&line| key_at(line + 1) == key_at(first + 1) && !value(document.text(line + 1)).is_empty())
        .count();
    let is_run = document.share(|text| Signs::of(text).stamped) > 0.7;
    // A record may have a heading of its own.
    let is_headed = |line: usize| {
        line > 0
            && key_at(line - 1).is_none()
            && indent(document.text(line - 1)) < indent(document.text(line))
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
    (count >= 5 && count * 10 >= openings.len() * 7 && !is_run)
        .then(|| (0..document.lines.len()).map(parent).collect())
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

pub(super) fn parents(document: &Document<'_>) -> Vec<Option<usize>> {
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
    document.texts().enumerate().map(parent).collect()
}
