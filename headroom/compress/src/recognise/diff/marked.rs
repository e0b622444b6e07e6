//! Word and context diffs. Their changed lines can be shown, but not counted as added or removed.

use super::{MAX_CHANGE_BYTES, read::Diff};
use crate::{
    command::Command,
    crop::Crop,
    document::Lines,
    recognise::{Region, commits::CROP, strays},
    text::{counted, starts_with_any},
    unit::{Class, Unit},
    view::Style,
};

/// Such a diff is known by a header among its first lines.
const HEADER_REACH: usize = 8;
const WORD_HUNK: &str = "@@ -";
const CONTEXT_HUNK: &str = "***************";

/// Whether the hunks fail to read as unified ones, and something says that they mark words instead.
pub(super) fn is_word_diff(lines: Lines<'_>, diff: &Diff<'_>, command: &Command) -> bool {
    if command.compares_words && diff.sound_hunks == 0 {
        return !diff.files.is_empty();
    }
    if diff.unsound_hunks <= diff.sound_hunks {
        return false;
    }
    // Where only colours marked the words, an item of a list passes for a removed line, but none for an added one.
    command.compares_words
        || diff.files.iter().all(|file| file.added == 0)
        || lines.texts().skip_while(|text| !text.starts_with(WORD_HUNK)).any(has_changed_word)
}

fn has_changed_word(text: &str) -> bool {
    let holds = |open, close| text.split_once(open).is_some_and(|(_, rest): (_, &str)| rest.contains(close));
    holds("[-", "-]") || holds("{+", "+}")
}

/// A changed line of a context diff, or the range that says which side it is on.
fn is_context_change(text: &str) -> bool {
    starts_with_any(text, &["! ", "+ ", "- "]) || text.ends_with(" ****") || text.ends_with(" ----")
}

/// Offers the files' names, and then each hunk's marked lines together, the smallest first.
pub(super) fn recognise<'a>(lines: Lines<'a>, diff: &Diff<'_>, command: &Command) -> Option<Region<'a>> {
    let first_header = diff.commits.first().map_or(diff.files.first()?.title, |commit| commit.line);
    if first_header >= HEADER_REACH && !command.compares_words || lines.texts().any(strays::is_report) {
        return None;
    }
    let mut region = Region::new(lines, Style::Numbered);
    region.offer(Class::Summary, Unit::footer(counted(diff.files.len(), "file diff")));
    diff.offer_commits(&mut region);
    region.offer_all(Class::Outline, diff.files.iter().map(|file| diff.title_of(file)));

    let ends = diff.files.iter().skip(1).map(|file| file.title).chain([lines.len()]);
    let mut hunks = Vec::new();
    for (file, end) in diff.files.iter().zip(ends) {
        let body = Vec::from_iter(file.title..end);
        for hunk in body.chunk_by(|_, next| !starts_with_any(lines.text(*next), &[WORD_HUNK, CONTEXT_HUNK])) {
            let is_marked = match lines.text(hunk[0]) {
                text if text.starts_with(WORD_HUNK) => has_changed_word,
                text if text.starts_with(CONTEXT_HUNK) => is_context_change,
                _ => continue,
            };
            let marked = Vec::from_iter(hunk.iter().copied().filter(|line| is_marked(lines.text(*line))));
            let bytes: usize = marked.iter().map(|line| lines.text(*line).len()).sum();
            if (1..MAX_CHANGE_BYTES).contains(&bytes) {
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
