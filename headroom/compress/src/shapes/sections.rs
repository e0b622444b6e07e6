//! Plain text that is divided by layout alone, such as a manual or code in an unknown language: the titles of its sections.

use super::{
    Origin,
    prose::{self, is_sentence},
    source::is_report,
};
use crate::{
    crop,
    document::{Document, indent, is_number},
    signs::{Level, Role, Signs},
    tally::counted,
    view::{Style, View},
};

const MIN_TITLES: usize = 4;

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    let mut titles: Vec<_> = (0..document.lines.len()).filter(|&line| is_title(document, line)).collect();
    if titles.len() < MIN_TITLES || is_run(document, origin.only_prints && origin.shows_document()) {
        return None;
    }
    let mut view = View::new(document, Style::Numbered);
    let opening = |line: usize| {
        let text = document.text(line);
        (
            line,
            if is_sentence(text) { prose::opening(text, 64) } else { crop::line(&crop::unpadded(text), 72) },
        )
    };
    view.offer(100, [opening(0)]);
    titles.sort_by_key(|&line| indent(document.text(line)));
    let shown = view.offer_each(115, titles.iter().copied().map(opening));
    if shown < titles.len() {
        view.footer(format!("{} cut", counted(titles.len() - shown, "more heading")));
    }
    view.offer_each(
        80,
        titles
            .into_iter()
            .filter(|&title| !document.text(title + 1).trim_start().starts_with('#'))
            .map(|title| opening(title + 1)),
    );
    Some(view)
}

/// A line that stands apart, and is numbered or has its section indented below it.
fn is_title(document: &Document<'_>, line: usize) -> bool {
    let (text, next) = (document.text(line), document.text(line + 1));
    let body = text.trim_start();
    let is_numbered = || {
        body.split_once(". ")
            .is_some_and(|(number, rest)| is_number(number) && rest.starts_with(char::is_uppercase))
    };
    let opens_section = || {
        indent(next) > indent(text)
            && body.starts_with(char::is_alphabetic)
            && text.len() < 72
            && (text.ends_with(':') || !is_sentence(text))
    };
    (document.follows_blank(line) || indent(text) == 0 && document.text(line - 1).starts_with('#'))
        && indent(text) <= 4
        && !next.is_empty()
        && (is_numbered() || opens_section())
}

/// A manual mentions errors in passing, but has none of the verdicts, locations and times of a run.
fn is_run(document: &Document<'_>, is_file: bool) -> bool {
    let is_of_a_run = |text: &str| {
        let signs = Signs::of(text);
        signs.located
            || signs.stamped
            || matches!(signs.role, Role::Passing | Role::Frame | Role::Diagnostic | Role::Comparison)
    };
    let is_verdict = |text: &str| {
        let signs = Signs::of(text);
        signs.level >= Level::Warning && (signs.role != Role::Text || signs.is_verdict || is_report(text))
    };
    document.share(is_of_a_run) > if is_file { 0.2 } else { 0.04 }
        || !is_file && document.texts().any(is_verdict)
}
