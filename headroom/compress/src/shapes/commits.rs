//! Commit logs with one line to a commit, in any layout: the newest commits.

use super::{Origin, keep_strays};
use crate::{
    crop,
    document::{Document, is_number},
    signs::{Level, Signs},
    tally::counted,
    view::{Style, View},
};

pub(super) const GRAPH: [char; 6] = ['*', '|', '/', '\\', '_', ' '];

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    // Other outputs also have ids among their fields, so only the command vouches for a hash further in.
    let is_commit = |text: &str| {
        opens_with_hash(text)
            || origin.lists_commits
                && text.split([' ', '|', '\t', ',', '(', ')', '[', ']']).take(16).any(is_hash)
    };
    let is_detail = |text: &str| {
        text.trim_matches(GRAPH).is_empty()
            || text.contains('\t')
            || text.starts_with(' ')
            || !text.contains(' ')
    };
    let is_log = document.share(|text| {
        is_commit(text) && text.split([' ', '|']).any(|word| is_hash(word) && !is_number(word))
    }) > if origin.lists_commits { 0.03 } else { 0.3 }
        && document.share(|text| is_commit(text) || is_detail(text)) > 0.8
        && !document
            .texts()
            .any(|text| text.starts_with("@@ -") || text.trim_start_matches(GRAPH).starts_with("commit "));
    if !is_log || document.path.is_some() {
        return None;
    }
    let (commits, others): (Vec<_>, Vec<_>) =
        (0..document.lines.len()).partition(|&line| is_commit(document.text(line)));
    let mut view = View::new(document, if others.is_empty() { Style::Gaps } else { Style::Numbered });
    let is_stray = |&line: &usize| {
        !is_detail(document.text(line)) || Signs::of(document.text(line)).level == Level::Failure
    };
    keep_strays(&mut view, others.iter().copied().filter(is_stray));
    view.footer(counted(commits.len(), "commit"));
    // After the subjects, the newest commits' details, none of which may fall under another commit.
    let cropped = |line: usize| (line, crop::line(document.text(line), 110));
    let shown = view.offer_each(100, commits.iter().copied().map(cropped));
    let horizon = commits.get(shown).copied().unwrap_or(usize::MAX);
    view.offer_each(100, others.into_iter().take_while(|&line| line < horizon).map(cropped));
    Some(view)
}

pub(super) fn is_hash(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn opens_with_hash(text: &str) -> bool {
    text.trim_start_matches(GRAPH).split_once(' ').is_some_and(|(hash, subject)| {
        is_hash(hash)
            && matches!(hash.len(), 7..=12 | 40)
            && !hash.starts_with("000")
            && !subject.starts_with(' ')
            && !subject.split_once(')').and_then(|blame| blame.0.rsplit(' ').next()).is_some_and(is_number)
    })
}
