//! Counts by name, for computed notes.

use std::{cmp::Reverse, hash::Hash};

use rustc_hash::FxHashMap;

use crate::{crop, signs, tokens};

/// Each distinct item with its count: most frequent first, then in order of appearance.
pub(crate) fn tally<T: Copy + Eq + Hash>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut places = FxHashMap::default();
    let mut counts: Vec<(T, usize)> = Vec::new();
    for item in items {
        let place = *places.entry(item).or_insert(counts.len());
        match counts.get_mut(place) {
            Some(count) => count.1 += 1,
            None => counts.push((item, 1)),
        }
    }
    counts.sort_by_key(|count| Reverse(count.1));
    counts
}

/// `a, b, 5 more`, in about `budget` tokens.
pub(crate) fn listed(items: impl ExactSizeIterator<Item = String>, budget: usize) -> String {
    let (total, mut spent) = (items.len(), 0);
    let within_budget = |item: &String| {
        let fits = spent <= budget;
        spent += tokens::estimate(item) + 1;
        fits
    };
    let mut shown: Vec<_> = items.take_while(within_budget).collect();
    if shown.len() < total {
        shown.push(format!("{} more", total - shown.len()));
    }
    shown.join(", ")
}

/// `a ×12, b ×3, 5 more`, in about `budget` tokens.
pub(crate) fn with_counts(counts: &[(&str, usize)], budget: usize) -> String {
    let name = |name: &str| if name.is_empty() { "(empty)".to_owned() } else { crop::ends(name, 80, None) };
    listed(counts.iter().map(|&(item, count)| format!("{} ×{count}", name(item))), budget)
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Takes the folder that all paths share out of them, and words it as ` in FOLDER/`.
pub(crate) fn under_common_folder<'a>(counts: &[(&'a str, usize)]) -> (String, Vec<(&'a str, usize)>) {
    // The innermost shared folder stays on each path, so that it still reads as one.
    let shared = common_folder(counts.iter().map(|count| count.0));
    let folder = common_folder([shared.trim_end_matches(['/', '\\'])].into_iter());
    if folder.len() < 12 {
        return (String::new(), counts.to_vec());
    }
    (
        format!(" in {}", crop::ends(folder, 200, None)),
        counts.iter().map(|&(path, count)| (&path[folder.len()..], count)).collect(),
    )
}

/// The longest prefix of all paths that ends in a separator.
fn common_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> &'a str {
    let first = paths.next().unwrap_or("");
    let shared = paths.fold(first.len(), |shared, path| {
        first.bytes().zip(path.bytes()).take(shared).take_while(|(a, b)| a == b).count()
    });
    &first[..first.as_bytes()[..shared].iter().rposition(|byte| b"/\\".contains(byte)).map_or(0, |at| at + 1)]
}

/// `by folder: src/ ×12, docs/ ×3`, if most of `cells` are paths. Many folders are counted by their outer levels.
pub(crate) fn by_folder(cells: &[&str], budget: usize) -> Option<String> {
    let is_path = |cell: &&&str| {
        cell.contains('/')
            && !cell.contains(' ')
            && cell.split('/').next().is_none_or(|top| top.rfind('@') <= Some(0))
            && signs::is_file(cell)
    };
    if cells.iter().take(40).filter(is_path).count() * 2 <= cells.len().min(40) {
        return None;
    }
    let shared = common_folder(cells.iter().copied()).len();
    let count = |depth: usize| {
        tally(cells.iter().map(|path| match path[shared..].match_indices('/').take(depth).last() {
            Some((at, _)) => &path[..=shared + at],
            None if shared == 0 => "./",
            None => &path[..shared],
        }))
    };
    let folders =
        [8, 2].into_iter().map(count).find(|folders| folders.len() <= 14).unwrap_or_else(|| count(1));
    (folders.len() > 1).then(|| format!("by folder: {}", with_counts(&folders, budget)))
}
