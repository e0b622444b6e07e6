//! Counts by name, for notes.

use std::{cmp::Reverse, hash::Hash, ops::Range};

use rustc_hash::FxHashMap;

use crate::{budget::estimate, crop, line, text::is_most};

/// No list has room for more items.
pub(crate) const MAX_ITEMS: usize = 300;
/// Long enough for nearly any path.
const MAX_NAME_BYTES: usize = 160;
/// A shorter folder is cheaper to repeat than to name apart.
const MIN_FOLDER_BYTES: usize = 12;
/// With more folders than this, they are counted by their outer levels.
const MAX_FOLDERS: usize = 14;
/// So many cells say whether a column holds paths.
const PATH_SAMPLE: usize = 40;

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

/// Counts how often each kind has come up.
pub(crate) struct Occurrences<K>(FxHashMap<K, usize>);

impl<K: Eq + Hash> Occurrences<K> {
    pub fn new() -> Self {
        Self(FxHashMap::default())
    }

    /// Counts one more of this kind, and gives how many came before it.
    pub fn take(&mut self, kind: K) -> usize {
        let count = self.0.entry(kind).or_default();
        *count += 1;
        *count - 1
    }
}

/// Reorders items so that each kind has its first before any has its second. Gives each its round, from 0.
pub(crate) fn round_robin<T, K: Eq + Hash>(
    items: impl IntoIterator<Item = T>,
    kind: impl Fn(&T) -> K,
) -> Vec<(usize, T)> {
    let mut seen = Occurrences::new();
    let mut rounds: Vec<_> = items.into_iter().map(|item| (seen.take(kind(&item)), item)).collect();
    rounds.sort_by_key(|round| round.0);
    rounds
}

/// Where each run of equal items lies.
pub(crate) fn runs<T: PartialEq>(items: &[T]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    items.chunk_by(|a, b| a == b).map(move |run| {
        end += run.len();
        end - run.len()..end
    })
}

/// `a, b, 5 more` of `total` items, in about `tokens` tokens.
pub(crate) fn listed(items: impl IntoIterator<Item = String>, total: usize, tokens: usize) -> String {
    let (mut shown, mut spent) = (Vec::new(), 0);
    for item in items {
        if spent > tokens {
            break;
        }
        spent += estimate(&item) + 1;
        shown.push(item);
    }
    if shown.len() < total {
        shown.push(format!("{} more", total - shown.len()));
    }
    shown.join(", ")
}

/// `a ×12`.
pub(crate) fn with_count(&(name, count): &(&str, usize)) -> String {
    let name = if name.is_empty() { "(empty)".to_owned() } else { crop::quoted(name, MAX_NAME_BYTES) };
    format!("{name} ×{count}")
}

/// A footer's items, of which as many are named as fit.
pub(crate) struct List {
    pub opening: String,
    /// The first items; there may be more.
    pub items: Vec<String>,
    pub total: usize,
    pub max_tokens: usize,
}

impl List {
    pub fn of_counts(opening: String, counts: &[(&str, usize)], max_tokens: usize) -> Self {
        let items = counts.iter().take(MAX_ITEMS).map(with_count).collect();
        Self { opening, items, total: counts.len(), max_tokens }
    }

    pub fn of_names<'a>(
        opening: String,
        names: impl ExactSizeIterator<Item = &'a str>,
        max_tokens: usize,
    ) -> Self {
        let total = names.len();
        let items = names.take(MAX_ITEMS).map(|name| crop::quoted(name, MAX_NAME_BYTES)).collect();
        Self { opening, items, total, max_tokens }
    }

    /// `OPENING in FOLDER/: a ×2, b ×1`, naming once the folder that all paths share.
    pub fn of_paths(opening: &str, counts: &[(&str, usize)], max_tokens: usize) -> Self {
        // The innermost shared folder stays on each path, so that it still reads as one.
        let shared = common_folder(counts.iter().map(|count| count.0));
        let folder = common_folder([shared.trim_end_matches(['/', '\\'])].into_iter());
        if folder.len() < MIN_FOLDER_BYTES || folder.len() > MAX_NAME_BYTES {
            return Self::of_counts(format!("{opening}: "), counts, max_tokens);
        }
        let inner: Vec<_> = counts.iter().map(|&(path, count)| (&path[folder.len()..], count)).collect();
        Self::of_counts(format!("{opening} in {folder}: "), &inner, max_tokens)
    }

    /// `by folder: src/ ×12, docs/ ×3`, if most of `cells` are paths of files.
    pub fn by_folder(cells: &[&str], max_tokens: usize) -> Option<Self> {
        let is_path =
            |cell: &&&str| cell.contains('/') && !cell.contains([' ', '@', ':']) && line::is_file(cell);
        if !is_most(cells.iter().take(PATH_SAMPLE).filter(is_path).count(), cells.len().min(PATH_SAMPLE)) {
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
        let deeper = [usize::MAX, 2].into_iter().map(count).find(|folders| folders.len() <= MAX_FOLDERS);
        let folders = deeper.unwrap_or_else(|| count(1));
        (folders.len() > 1).then(|| Self::of_counts("by folder: ".to_owned(), &folders, max_tokens))
    }
}

/// The longest prefix of all paths that ends in a separator.
fn common_folder<'a>(mut paths: impl Iterator<Item = &'a str>) -> &'a str {
    let first = paths.next().unwrap_or("");
    let shared = paths.fold(first.len(), |shared, path| {
        first.bytes().zip(path.bytes()).take(shared).take_while(|(a, b)| a == b).count()
    });
    &first[..first.as_bytes()[..shared].iter().rposition(|byte| b"/\\".contains(byte)).map_or(0, |at| at + 1)]
}
