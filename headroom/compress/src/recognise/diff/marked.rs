//! Word and context diffs. Their changed lines can be shown, but not counted as added or removed.

use super::{MAX_CHANGE_BYTES, read::Diff};
use crate::{
    crop::Crop,
    document::Lines,
    recognise::{Region, commits::CROP, strays},
    text::{counted, starts_with_any},
    unit::{Class, Unit},
    view::Style,
};

/// Such a diff is known by a header among its first lines.
const HEADER_REACH: usize = 8;
const HUNK_OPENINGS: &[&str] = &["@@ -", "***************"];

pub(super) fn has_changed_word(text: &str) -> bool {
    let holds = |open, close| text.split_once(open).is_some_and(|(_, rest): (_, &str)| rest.contains(close));
    holds("[-", "-]") || holds("{+", "+}")
}

/// A changed line of a context diff, or the range that says which side it is on.
pub(super) fn is_context_change(text: &str) -> bool {
    starts_with_any(text, &["! ", "+ ", "- "]) || text.ends_with(" ****") || text.ends_with(" ----")
}

/// A unified diff may quote such marks, but only within its hunks, and it nearly always adds a line.
pub(super) fn is_word_diff(lines: Lines<'_>, diff: &Diff<'_>) -> bool {
    let adds_nothing = diff.files.iter().all(|file| file.added == 0);
    let is_unexplained =
        |(text, belongs): (&str, &bool)| (adds_nothing || !belongs) && has_changed_word(text);
    lines.texts().any(|text| text.starts_with("@@ -")) && lines.texts().zip(&diff.belongs).any(is_unexplained)
}

/// Offers the files' names, and then each hunk's marked lines together, the smallest first.
pub(super) fn recognise<'a>(
    lines: Lines<'a>,
    diff: &Diff<'_>,
    is_marked: fn(&str) -> bool,
) -> Option<Region<'a>> {
    let first_header = diff.commits.first().map_or(diff.files.first()?.title, |commit| commit.line);
    if first_header >= HEADER_REACH || lines.texts().any(strays::is_report) {
        return None;
    }
    let mut region = Region::new(lines, Style::Numbered);
    region.offer(Class::Summary, Unit::footer(counted(diff.files.len(), "file diff")));
    diff.offer_commits(&mut region);
    let titles = diff.files.iter().map(|file| Unit::line(file.title, CROP).only_with(diff.commit_of(file)));
    region.offer_all(Class::Outline, titles);

    let ends = diff.files.iter().skip(1).map(|file| file.title).chain([lines.len()]);
    let mut hunks = Vec::new();
    for (file, end) in diff.files.iter().zip(ends) {
        let body = Vec::from_iter(file.title..end);
        for hunk in body.chunk_by(|_, next| !starts_with_any(lines.text(*next), HUNK_OPENINGS)) {
            let marked = Vec::from_iter(hunk.iter().copied().filter(|line| is_marked(lines.text(*line))));
            let bytes: usize = marked.iter().map(|line| lines.text(*line).len()).sum();
            if starts_with_any(lines.text(hunk[0]), HUNK_OPENINGS) && (1..MAX_CHANGE_BYTES).contains(&bytes) {
                hunks.push((
                    bytes,
                    Unit::lines(marked, Crop::Whole).with([hunk[0]], CROP).only_with(file.title),
                ));
            }
        }
    }
    hunks.sort_by_key(|(bytes, _)| *bytes);
    region.offer_all(Class::Sample, hunks.into_iter().map(|(_, unit)| unit));
    Some(region)
}
