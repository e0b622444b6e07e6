//! Lists of files, as `find`, `glob`, `ls` and `du` print them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Region, Search, strays};
use crate::{
    crop::{self, Crop},
    document::Lines,
    line::{self, Level},
    quantity,
    tally::{List, MAX_ITEMS, tally},
    text::{counted, is_share, starts_with_any, starts_with_digit},
    unit::{Class, Note, Unit},
    view::Style,
};

/// Fewer entries need no counting.
const MIN_ENTRIES: usize = 8;
/// Any word could be a file's name, so this many entries must have a folder, an extension or a size.
const MIN_PATHS_PERCENT: usize = 30;
/// With fewer entries that have an extension, counting those says little.
const MIN_FILES_PERCENT: usize = 10;
/// Longer than any real path.
const MAX_PATH_BYTES: usize = 400;
/// Room for the few commonest extensions.
const KINDS_TOKENS: usize = 25;
/// A kind of file with no more entries than this is named, since its count says little.
const RARE_KIND: usize = 3;
/// No budget holds the names in more folders.
const MAX_NAMED_FOLDERS: usize = 24;
/// The fields of `ls -l` before the name, the last of which is a time or a year.
const LONG_FIELDS: usize = 8;
/// Wide enough for a line of `ls -l` with a path.
const CROP: Crop = Crop::Lean(200);

struct Entry<'a> {
    line: usize,
    folder: &'a str,
    name: &'a str,
    size: Option<f64>,
    is_folder: bool,
}

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let is_path = |text| {
        entry(0, text).is_some_and(|entry| {
            entry.size.is_some() || !entry.folder.is_empty() || entry.is_folder || line::is_file(entry.name)
        })
    };
    if search.origin.is_content && search.origin.shows_any_file() && !search.origin.shows(&["txt"])
        || lines.percent(is_path) == 0
    {
        return None;
    }
    let belongs: Vec<_> = lines
        .texts()
        .map(|text| entry(0, text).is_some() || is_heading(text) || is_block_count(text))
        .collect();
    let lines = lines.slice(strays::run_with_strays(lines, &belongs));
    if !search.is_enough(lines) || lines.percent(is_path) < MIN_PATHS_PERCENT {
        return None;
    }
    let (mut entries, mut others, mut heading) = (Vec::new(), Vec::new(), None);
    let mut odd_names = 0;
    for (line, text) in lines.texts().enumerate() {
        match entry(line, text) {
            _ if is_heading(text) => heading = text.strip_suffix(':'),
            Some(Entry { name: "." | ".." | "./" | "../", is_folder: true, .. }) => {}
            Some(entry) => entries.push(Entry { folder: heading.unwrap_or(entry.folder), ..entry }),
            None if is_block_count(text) => {}
            // Among bare names, a line that reports nothing is a name with odd symbols in it.
            None if line::level(text) == Level::Plain
                && !text.contains(": ")
                && !line::tells_removal(text)
                && entries.last().is_some_and(|last: &Entry<'_>| last.size.is_none()) =>
            {
                let entry = Entry::new(line, text, None, false);
                entries.push(Entry { folder: heading.unwrap_or(entry.folder), ..entry });
                odd_names += 1;
            }
            None => others.push(line),
        }
    }
    // With many other lines between them, the names are those lines' headings.
    if entries.len() < MIN_ENTRIES.max((others.len() + odd_names) * MIN_ENTRIES) {
        return None;
    }
    let mut region = Region::new(lines, Style::Numbered);
    strays::offer(&mut region, others);
    summarise(&mut region, &entries, search.budget());
    Some(region)
}

fn is_heading(text: &str) -> bool {
    text.ends_with(':') && (!text.contains(' ') || starts_with_any(text, &["/", "./"]))
}

fn is_block_count(text: &str) -> bool {
    text.strip_prefix("total ").is_some_and(|size| quantity::read(size).is_some())
}

fn entry(line: usize, text: &str) -> Option<Entry<'_>> {
    let mode = text
        .get(.."-rw-r--r--".len())
        .filter(|mode| mode.bytes().all(|byte| b"-dlcbpsrwxtST".contains(&byte)) && text.contains(' '));
    let (size, path) =
        if mode.is_some() { long_entry(text)? } else { sized_entry(text).or_else(|| bare_entry(text))? };
    Some(Entry::new(line, path, size, mode.is_some_and(|mode| mode.starts_with('d'))))
}

impl<'a> Entry<'a> {
    fn new(line: usize, path: &'a str, size: Option<f64>, is_folder: bool) -> Self {
        let (folder, name) =
            path.split_at(path.trim_end_matches('/').rfind(['/', '\\']).map_or(0, |at| at + 1));
        Self { line, folder, name, size, is_folder: is_folder || path.ends_with('/') }
    }
}

/// A line of `ls -l`. The size is the last number before the date, which takes two or three fields.
fn long_entry(text: &str) -> Option<(Option<f64>, &str)> {
    let fields: Vec<_> = text.split_ascii_whitespace().take(LONG_FIELDS).collect();
    let clock = fields
        .iter()
        .position(|field| field.contains(':') && starts_with_digit(field))
        .unwrap_or(LONG_FIELDS - 1);
    let name = (0..=clock).try_fold(text, |rest, _| Some(rest.split_once(' ')?.1.trim_start()))?;
    let date = clock.checked_sub(if fields.get(clock.checked_sub(1)?)?.contains('-') { 1 } else { 2 })?;
    let size = quantity::read(fields[date.checked_sub(1)?]).map(|size| size.value);
    Some((size, name.split(" -> ").next()?))
}

/// A line of `du` or `wc`.
fn sized_entry(text: &str) -> Option<(Option<f64>, &str)> {
    let (size, path) = text.trim_start().split_once(['\t', ' '])?;
    let is_path = path.contains(['/', '.']) && !path.contains([' ', '\t']);
    if !is_path {
        return None;
    }
    Some((Some(quantity::read(size)?.value), path))
}

fn bare_entry(text: &str) -> Option<(Option<f64>, &str)> {
    let after_drive = if text.get(1..3) == Some(":\\") { &text[2..] } else { text };
    let may_have_spaces =
        (starts_with_any(text, &["/", "./"]) || after_drive.len() < text.len()) && !text.contains("  ");
    let is_name = text.len() < MAX_PATH_BYTES
        && !after_drive.contains([':', ',', '=', '<', '\t', '"', ';', '|'])
        && (may_have_spaces || !text.contains(' '))
        && text.contains(char::is_alphanumeric)
        && (text.contains(char::is_lowercase) || line::level(text) == Level::Plain);
    is_name.then_some((None, text))
}

fn extension(name: &str) -> Option<&str> {
    name.rfind('.').filter(|&at| at > 0 && line::is_file(name)).map(|at| &name[at..])
}

fn summarise(region: &mut Region<'_>, entries: &[Entry<'_>], budget: usize) {
    let kinds = tally(entries.iter().filter_map(|entry| extension(entry.name)));
    // Among folders, a dot in a few names marks no kind of file.
    let are_files = is_share(kinds.iter().map(|kind| kind.1).sum(), entries.len(), MIN_FILES_PERCENT);
    let listed = if are_files { &kinds[..] } else { &[] };
    let opening = format!("{} entries{}", entries.len(), if listed.is_empty() { "" } else { ": " });
    region.offer(Class::Summary, Unit::list(List::of_counts(opening, listed, KINDS_TOKENS)));

    let mut sized: Vec<_> = entries.iter().filter(|entry| entry.size.is_some()).collect();
    sized.sort_by_key(|entry| Reverse(entry.size.map(|size| size as u64)));
    let has_only_sizes =
        sized.first().is_some_and(|entry| region.lines.text(entry.line).split_whitespace().count() == 2);
    for (place, entry) in sized.iter().enumerate().take(if has_only_sizes { MAX_ITEMS } else { 2 }) {
        let unit = Unit::line(entry.line, CROP);
        match place {
            0 if sized.len() == entries.len() => {
                let note = Note::Footer(format!("largest: {}", crop::quoted(entry.name, MAX_PATH_BYTES)));
                region.offer(Class::Unusual, Unit { note: Some(note), ..unit })
            }
            0 => region.offer(Class::Unusual, unit),
            _ => region.offer(
                if has_only_sizes { Class::Sample } else { Class::Filler },
                unit.only_with(sized[place - 1].line),
            ),
        }
    }
    if has_only_sizes {
        return;
    }
    let folders =
        tally(entries.iter().map(|entry| if entry.folder.is_empty() { "./" } else { entry.folder }));
    if folders.len() > 1 {
        region.offer(
            Class::Context,
            Unit::list(List::of_paths(&counted(folders.len(), "folder"), &folders, budget)),
        );
    }
    name_some(region, entries, &kinds.into_iter().collect(), budget);
}

/// Names what the counts do not: folders, rare kinds of file, and whatever is near the top.
fn name_some(region: &mut Region<'_>, entries: &[Entry<'_>], kinds: &FxHashMap<&str, usize>, budget: usize) {
    let mut ranked: Vec<_> = entries.iter().collect();
    ranked.sort_by_cached_key(|entry| {
        let is_common = extension(entry.name).is_some_and(|kind| kinds[kind] > RARE_KIND);
        (!entry.is_folder, is_common, entry.folder.matches('/').count())
    });
    let mut folders: Vec<(&str, Vec<&str>)> = Vec::new();
    for entry in ranked {
        let is_full = folders.len() == MAX_NAMED_FOLDERS;
        match folders.iter_mut().find(|folder| folder.0 == entry.folder) {
            Some(folder) => folder.1.push(entry.name),
            None if is_full => {}
            None => folders.push((entry.folder, vec![entry.name])),
        }
    }
    let tokens = budget / folders.len().min(RARE_KIND * 2);
    for (folder, names) in folders {
        let opening = if folder.is_empty() {
            "named ".to_owned()
        } else {
            format!("in {}: ", crop::quoted(folder, MAX_PATH_BYTES))
        };
        region.offer(Class::Sample, Unit::list(List::of_names(opening, names.into_iter(), tokens)));
    }
}
