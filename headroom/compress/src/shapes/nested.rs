//! Settings, markup and trees: the outer levels, and the names and alarms within.

use rustc_hash::FxHashMap;

use super::{Origin, keep_strays};
use crate::{
    document::{Document, indent, starts_with_any},
    log,
    signs::{Level, Role, Signs},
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
    if !named && (!has_levels || is_test_run) {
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
    for (line, alarming) in rank(document, &parents).into_iter().take(600) {
        let mut lines: Vec<_> = std::iter::successors(Some(line), |&line| parents[line])
            .take(12)
            .filter(|&line| !view.has(line))
            .collect();
        lines.reverse();
        view.offer(
            if alarming { 115 } else { 95 },
            lines.into_iter().map(|line| (line, log::shown(document.text(line), 120))),
        );
    }
    Some(view)
}

fn key(text: &str) -> Option<&str> {
    let body = text.trim_start().trim_start_matches("- ");
    let key = body[..body.find([':', '='])?].trim_end();
    let plain = key.len() <= 60
        && key.split(' ').count() <= 3
        && key.starts_with(|c: char| c.is_alphabetic() || "\"/_.".contains(c));
    let is_location = body[key.len() + 1..].starts_with(|c: char| c.is_ascii_digit() || c == ':')
        && body[key.len()..].starts_with(':');
    (plain && !is_location).then(|| key.trim_matches('"'))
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

/// The lines worth showing, best first, and whether each reports trouble.
fn rank(document: &Document<'_>, parents: &[Option<usize>]) -> Vec<(usize, bool)> {
    let (mut levels, mut repeats) = (vec![0.0f32; parents.len()], FxHashMap::<&str, f32>::default());
    let mut ranked = Vec::new();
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
        let value = if is_branch(text) || body.starts_with('<') {
            body
        } else {
            body.split_once([':', '=']).map_or(body, |setting| setting.1)
        };
        let alarming = Signs::of(value).level > Level::Plain;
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
