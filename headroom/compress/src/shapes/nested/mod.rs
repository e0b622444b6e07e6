//! Settings, records, markup and trees: the outer levels, and the names and alarms within.

mod structure;

use rustc_hash::{FxHashMap, FxHashSet};
use structure::{BRANCHES, is_branch, is_section, is_setting, key, names, parents, records, value};

use super::{Origin, keep_strays, prose::is_sentence};
use crate::{
    columns::{self, MIN_ROWS, Named},
    crop,
    document::{Document, indent, starts_with_any},
    log,
    signs::{self, Level, Role, Signs},
    tally::{listed, tally, with_counts},
    view::{Style, View},
};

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
    if document.lines.len() < 12 {
        return None;
    }
    let records = records(document);
    let is_flat = records.is_some();
    if !(named && document.path.is_some())
        && document.share(is_nested) < if named || is_flat { 0.4 } else { 0.85 }
    {
        return None;
    }
    let parents = records.unwrap_or_else(|| parents(document));
    let has_levels = parents.iter().flatten().count() * 4 > parents.len();
    let is_test_run = document.share(|text| Signs::of(text).role == Role::Passing) > 0.03;
    let keys = tally(document.texts().take(400).filter_map(key)).len();
    if !named
        && (!has_levels
            || is_test_run
            || !is_flat && keys < 6 && document.share(|text| key(text).is_some()) > 0.5)
    {
        return None;
    }
    let mut view = View::new(document, Style::Numbered);
    if document.path.is_none() {
        let is_stray = |&line: &usize| {
            let text = document.text(line);
            indent(text) == 0 && !is_nested(text) && !text.starts_with('#') && !is_flat
                || is_flat && line + 1 == parents.len() && document.follows_blank(line)
                || line + 12 > parents.len() && is_final_count(text)
        };
        keep_strays(&mut view, (0..parents.len()).filter(is_stray));
    }
    let names = names(document, &parents);
    if let Some(&(first, _)) = names.first().filter(|_| names.len() >= if is_flat { 20 } else { 6 }) {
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
    let columns = settings(document);
    let varied = columns.iter().map(|setting| &setting.1).filter(|column| column.2.counts.len() > 1);
    let tags = tally(
        document
            .texts()
            .filter_map(|text| text.trim_start().strip_prefix('<')?.split([' ', '>']).next())
            .filter(|tag| tag.starts_with(char::is_alphabetic)),
    );
    let mut counts = columns::describe(varied, view.budget / 8);
    if is_flat {
        counts.insert_str(0, &format!("; {} records", tally(parents.iter().flatten()).len()));
    }
    if tags.first().is_some_and(|tag| tag.1 >= MIN_ROWS) {
        counts += &format!("; elements: {}", with_counts(&tags, 16));
    }
    if let Some(counts) = counts.strip_prefix("; ") {
        view.footer(counts.to_owned());
    }
    let odd = columns
        .iter()
        .flat_map(|(lines, column)| column.2.odd.iter().filter(|odd| odd.1 > 0.8).map(|odd| lines[odd.0]))
        .collect();
    let lineage = |line: usize| std::iter::successors(Some(line), |&line| parents[line]).take(12);
    let name_of: FxHashMap<_, _> = names.iter().map(|&(name, item)| (item, name)).collect();
    for (line, stands_out) in rank(document, &parents, &odd).into_iter().take(600) {
        if is_flat
            && parents[line].is_some()
            && !stands_out
            && (key(document.text(line)).is_none() || value(document.text(line)).is_empty())
        {
            continue;
        }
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

/// The lines and values of each key, in order of appearance.
fn settings<'a>(document: &Document<'a>) -> Vec<(Vec<usize>, Named<'a>)> {
    let mut by_key = FxHashMap::<&str, Vec<usize>>::default();
    for (line, key) in document.texts().enumerate().filter_map(|(line, text)| Some((line, key(text)?))) {
        by_key.entry(key).or_default().push(line);
    }
    let study = |(key, lines): (&'a str, Vec<usize>)| {
        let cells =
            lines.iter().map(|&line| value(document.text(line)).trim_matches([' ', '\t', ','])).collect();
        (lines, columns::named(key, cells))
    };
    let mut settings: Vec<_> = by_key.into_iter().map(study).collect();
    settings.sort_by_key(|setting| setting.0[0]);
    settings
}

fn is_final_count(text: &str) -> bool {
    let signs = Signs::of(text.trim_start().trim_start_matches("<!-- ").trim_end_matches(" -->"));
    signs.role == Role::Totals && (signs.success || signs.level == Level::Failure)
}

/// The lines worth showing, best first, and whether each stands out.
fn rank(document: &Document<'_>, parents: &[Option<usize>], odd: &FxHashSet<usize>) -> Vec<(usize, bool)> {
    let (mut levels, mut repeats) = (vec![0.0f32; parents.len()], FxHashMap::<&str, f32>::default());
    let has_few_items = parents.iter().filter(|parent| parent.is_none()).count() <= 30;
    let (mut ranked, mut uses) = (Vec::new(), FxHashMap::<&str, f32>::default());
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
            ["name", "kind", "image", "version"].iter().any(|name| key.eq_ignore_ascii_case(name))
        });
        let said = if is_branch(text) || body.starts_with('<') { body } else { value(body) };
        // A description may speak of errors without reporting one.
        let alarming = odd.contains(&line) && !said.trim().is_empty()
            || signs::focus(&said[..said.floor_char_boundary(400)])
                .is_some_and(|at| at <= 24 || !is_sentence(said));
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
        // One record in full says more than one key of every record.
        let worn = key(text)
            .filter(|_| !(alarming || has_children && parents[line].is_none() && has_few_items))
            .map_or(0.0, |key| {
                let uses = uses.entry(key).or_default();
                *uses += 1.0;
                (*uses - 1.0).min(12.0) * if names { 0.1 } else { 0.3 }
            });
        ranked.push((
            levels[line] + worn + 1.5 * *earlier - bonus + body.len().min(120) as f32 / 80.0,
            line,
            alarming,
        ));
        *earlier += 1.0;
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    ranked.into_iter().map(|(_, line, alarming)| (line, alarming)).collect()
}
