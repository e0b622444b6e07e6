//! Lists of files, as `find`, `glob`, `ls` and `du` print them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Origin, keep_strays};
use crate::{
    columns::quantity,
    crop,
    document::{Document, starts_with_any},
    signs,
    tally::{counted, listed, tally, under_common_folder, with_counts},
    view::{Style, View},
};

struct Entry<'a> {
    line: usize,
    folder: &'a str,
    name: &'a str,
    size: Option<f64>,
    is_folder: bool,
}

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    let names_file = |text| {
        entry(0, text).is_some_and(|entry| {
            entry.size.is_some() || !entry.folder.is_empty() || entry.is_folder || signs::is_file(entry.name)
        })
    };
    if !origin.extensions.is_empty() && document.path.is_some()
        || document.share(|text| entry(0, text).is_some() || is_heading(text) || text.starts_with("total "))
            < 0.85
        || document.share(names_file) < 0.3
    {
        return None;
    }
    let (mut entries, mut strays, mut heading) = (Vec::new(), Vec::new(), "");
    for (line, text) in document.texts().enumerate() {
        match entry(line, text) {
            _ if is_heading(text) => heading = text.trim_end_matches(':'),
            Some(Entry { name: "." | "..", is_folder: true, .. }) => {}
            Some(entry) if heading.is_empty() => entries.push(entry),
            Some(entry) => entries.push(Entry { folder: heading, ..entry }),
            None if text.starts_with("total ") || document.is_wrapping(line) => {}
            None => strays.push(line),
        }
    }
    let mut view = View::new(document, Style::Numbered);
    keep_strays(&mut view, strays.into_iter());
    summarise(&mut view, &entries);
    Some(view)
}

fn is_heading(text: &str) -> bool {
    text.ends_with(':') && !text.contains(' ')
}

fn entry(line: usize, text: &str) -> Option<Entry<'_>> {
    let mode = text
        .get(..10)
        .filter(|mode| mode.bytes().all(|byte| b"-dlcbpsrwxtST".contains(&byte)) && mode.contains('r'));
    let (size, path) = if mode.is_some() {
        let fields: Vec<_> = text.split_ascii_whitespace().take(9).collect();
        let clock = fields
            .iter()
            .position(|field| field.contains(':') && field.starts_with(|c: char| c.is_ascii_digit()))
            .unwrap_or(7);
        let name = (0..=clock).try_fold(text, |rest, _| Some(rest.split_once(' ')?.1.trim_start()))?;
        (
            fields.iter().take(5).skip(2).filter_map(|field| quantity(field)).next_back(),
            name.split(" -> ").next()?,
        )
    } else if let Some((size, path)) = text.trim_start().split_once(['\t', ' ']).filter(|(size, path)| {
        quantity(size).is_some()
            && (*path == "total" || path.contains(['/', '.']) && !path.contains([' ', '\t']))
    }) {
        (quantity(size), path)
    } else if text.len() < 400
        && !text.contains([':', ',', '=', '<', '\t', '"', ';', '|'])
        && (!text.contains(' ') || starts_with_any(text, &["/", "./"]))
    {
        (None, text)
    } else {
        return None;
    };
    let (folder, name) = path.split_at(path.trim_end_matches('/').rfind('/').map_or(0, |at| at + 1));
    Some(Entry {
        line,
        folder,
        name,
        size,
        is_folder: path.ends_with('/') || mode.is_some_and(|mode| mode.starts_with('d')),
    })
}

fn summarise(view: &mut View<'_>, entries: &[Entry<'_>]) {
    let document = view.document;
    let folders = tally(entries.iter().map(|entry| entry.folder));
    let extension = |name: &str| name.rfind('.').filter(|&at| at > 0 && signs::is_file(name));
    let kinds = tally(entries.iter().filter_map(|entry| Some(&entry.name[extension(entry.name)?..])));
    let total = format!("{} entries", entries.len());
    view.footer(if kinds.is_empty() { total } else { format!("{total}: {}", with_counts(&kinds, 25)) });

    let mut sized: Vec<_> = entries.iter().filter(|entry| entry.size.is_some()).collect();
    sized.sort_by_key(|entry| Reverse(entry.size.map(|size| size as u64)));
    let only_sizes =
        sized.first().is_some_and(|entry| document.text(entry.line).split_whitespace().count() == 2);
    let largest = sized.iter().map(|entry| (entry.line, crop::bulk(document.text(entry.line))));
    if only_sizes {
        view.offer_each(65, largest);
        return view.footer("the largest are shown".to_owned());
    }
    if view.offer_each(60, largest.take(2)) > 0 {
        view.remark(sized[0].line, "largest".to_owned());
    }
    if folders.len() > 1 {
        let named: Vec<_> = folders
            .iter()
            .map(|&(folder, count)| (if folder.is_empty() { "./" } else { folder }, count))
            .collect();
        let (parent, counts) = under_common_folder(&named);
        view.footer(format!(
            "{}{parent}: {}",
            counted(folders.len(), "folder"),
            with_counts(&counts, view.room(95))
        ));
    }
    name_some(view, entries, &folders.into_iter().collect(), &kinds.into_iter().collect());
}

/// Names what the counts do not: folders, rare kinds of file, and whatever is near the top.
fn name_some(
    view: &mut View<'_>,
    entries: &[Entry<'_>],
    folders: &FxHashMap<&str, usize>,
    kinds: &FxHashMap<&str, usize>,
) {
    let kind_size = |name: &str| name.rfind('.').and_then(|at| kinds.get(&name[at..])).copied().unwrap_or(1);
    let mut ranked: Vec<_> = entries.iter().filter(|entry| !view.has(entry.line)).collect();
    ranked.sort_by_cached_key(|entry| {
        (!entry.is_folder, kind_size(entry.name) > 3, entry.folder.matches('/').count())
    });
    ranked.truncate(400);
    let mut groups: Vec<(&str, Vec<&str>)> = Vec::new();
    let mut room = view.room(80);
    for entry in ranked {
        let known = groups.iter().position(|group| group.0 == entry.folder);
        let cost = crate::tokens::estimate(entry.name)
            + 1
            + known.map_or(crate::tokens::estimate(entry.folder) + 8, |_| 0);
        let Some(left) = room.checked_sub(cost) else { break };
        room = left;
        match known {
            Some(known) => groups[known].1.push(entry.name),
            None => groups.push((entry.folder, vec![entry.name])),
        }
    }
    for (folder, names) in groups {
        let shown = listed(names.iter().map(|&name| name.to_owned()), usize::MAX);
        let place = if folder.is_empty() { String::new() } else { format!(" in {}", crop::bulk(folder)) };
        view.footer(format!("{} of {}{place}: {shown}", names.len(), folders[folder]));
    }
}
