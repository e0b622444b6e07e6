//! Settings, markup and trees: the outer levels, and the names and alarms within.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Origin, keep_strays};
use crate::{
    columns::Column,
    crop,
    document::{Document, indent, starts_with_any},
    log,
    signs::{Level, Role, Signs},
    tally::{listed, tally},
    view::{Style, View},
};

const BRANCHES: &[char] = &[' ', '\t', '\u{a0}', '│', '├', '└', '─', '┬', '|', '`', '+', '\\'];

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    let named = origin.shows(
        "yaml yml toml ini cfg conf xml html htm svg css scss less lock json jsonc Makefile mk Dockerfile",
    );
    let is_nested = |text: &str| {
        is_setting(text)
            || is_branch(text)
            || is_section(text)
            || text.trim_start().starts_with(['<', '}', ']', '{'])
    };
    if document.lines.len() < 12
        || !(named && document.path.is_some()) && document.share(is_nested) < if named { 0.4 } else { 0.85 }
    {
        return None;
    }
    let parents = parents(document);
    let has_levels = parents.iter().flatten().count() * 4 > parents.len();
    let is_test_run = document.share(|text| Signs::of(text).role == Role::Passing) > 0.03;
    let keys = tally(document.texts().take(400).filter_map(key)).len();
    if !named && (!has_levels || is_test_run || keys < 6 && document.share(|text| key(text).is_some()) > 0.5)
    {
        return None;
    }
    let mut view = View::new(document, Style::Numbered);
    if document.path.is_none() {
        let is_stray = |&line: &usize| {
            indent(document.text(line)) == 0
                && !is_nested(document.text(line))
                && !document.text(line).starts_with('#')
        };
        keep_strays(&mut view, (0..parents.len()).filter(is_stray));
    }
    let names = names(document, &parents);
    if let Some(&(first, _)) = names.first().filter(|_| names.len() >= 6) {
        let values = names
            .iter()
            .map(|name| crop::head(value(document.text(name.0)).trim_matches([' ', '"', ',']), 50));
        view.footer(format!(
            "{}× {}: {}",
            names.len(),
            key(document.text(first)).unwrap_or(""),
            listed(values, view.budget / 3)
        ));
    }
    let lineage = |line: usize| std::iter::successors(Some(line), |&line| parents[line]).take(12);
    let name_of: FxHashMap<_, _> = names.iter().map(|&(name, item)| (item, name)).collect();
    for (line, stands_out) in rank(document, &parents).into_iter().take(600) {
        // Without its item's name, a line would seem to belong to the item before.
        let name = lineage(line).find_map(|item| name_of.get(&item));
        let mut lines: Vec<_> = lineage(line)
            .chain(name.into_iter().flat_map(|&name| lineage(name)))
            .filter(|&line| !view.has(line))
            .collect();
        lines.sort_unstable();
        lines.dedup();
        view.offer(
            if stands_out { 130 } else { 90 },
            lines.into_iter().map(|line| (line, log::shown(document.text(line), 120))),
        );
    }
    Some(view)
}

fn key(text: &str) -> Option<&str> {
    let body = text.trim_start().trim_start_matches("- ");
    let (key, rest) = body.split_at(body.find([':', '='])?);
    let key = key.trim_end();
    let plain = key.len() <= 60
        && key.split(' ').count() <= 3
        && key.starts_with(|c: char| c.is_alphabetic() || "\"/_.".contains(c));
    let is_location =
        rest.strip_prefix(':').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit() || c == ':'));
    (plain && !is_location).then(|| key.trim_matches('"'))
}

fn value(text: &str) -> &str {
    text.split_once([':', '=']).map_or(text, |setting| setting.1)
}

/// The `name` lines at the outermost level that has several, each with the line that opens its item.
fn names(document: &Document<'_>, parents: &[Option<usize>]) -> Vec<(usize, usize)> {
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

/// Settings whose value is unlike the others under the same key.
fn odd_settings(document: &Document<'_>) -> FxHashSet<usize> {
    let mut by_key = FxHashMap::<&str, Vec<usize>>::default();
    for (line, key) in document.texts().enumerate().filter_map(|(line, text)| Some((line, key(text)?))) {
        by_key.entry(key).or_default().push(line);
    }
    let odd = |lines: Vec<usize>| {
        let cells: Vec<_> =
            lines.iter().map(|&line| value(document.text(line)).trim_matches([' ', ','])).collect();
        Column::study(&cells).odd.into_iter().filter(|odd| odd.1 > 0.8).map(move |odd| lines[odd.0])
    };
    by_key.into_values().flat_map(odd).collect()
}

fn is_setting(text: &str) -> bool {
    key(text).is_some() || text.trim_start().starts_with("- ")
}

fn is_section(text: &str) -> bool {
    text.starts_with('[') && text.ends_with(']') && !text.contains("] ")
}

fn is_branch(text: &str) -> bool {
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

fn parents(document: &Document<'_>) -> Vec<Option<usize>> {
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

/// The lines worth showing, best first, and whether each stands out.
fn rank(document: &Document<'_>, parents: &[Option<usize>]) -> Vec<(usize, bool)> {
    let (mut levels, mut repeats) = (vec![0.0f32; parents.len()], FxHashMap::<&str, f32>::default());
    let (mut ranked, odd) = (Vec::new(), odd_settings(document));
    for (line, text) in document.texts().enumerate() {
        levels[line] = parents[line].map_or(0.0, |parent| levels[parent] + 1.0);
        let body = text.trim_start_matches(BRANCHES);
        if !body.contains(char::is_alphanumeric)
            || starts_with_any(body, &["#", "//", ";", "</", "<!--", "/*", "* "]) && !body.ends_with('{')
        {
            continue;
        }
        let earlier = repeats.entry(body).or_default();
        let names = key(text).is_some_and(|key| {
            ["name", "kind", "id", "image", "version"].iter().any(|name| key.eq_ignore_ascii_case(name))
        });
        let said = if is_branch(text) || body.starts_with('<') { body } else { value(body) };
        let alarming = odd.contains(&line) || Signs::of(said).level > Level::Plain;
        let has_children = parents.get(line + 1) == Some(&Some(line));
        let bonus = if alarming {
            6.0
        } else if names {
            1.2
        } else if has_children {
            0.5
        } else {
            0.0
        };
        ranked.push((
            levels[line] + 1.5 * *earlier - bonus + body.len().min(120) as f32 / 80.0,
            line,
            alarming,
        ));
        *earlier += 1.0;
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().map(|(_, line, alarming)| (line, alarming)).collect()
}
