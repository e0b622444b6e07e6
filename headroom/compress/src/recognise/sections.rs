//! Plain text that is divided by layout alone, such as a manual or code in an unknown language.

use super::{LOGS, Region, Search, prose::is_sentence, strays};
use crate::{
    crop::Crop,
    document::Lines,
    line::{Level, Role, Traits},
    text::{indent, is_number},
    unit::{Class, Unit},
    view::Style,
};

/// Fewer titles make no outline.
const MIN_TITLES: usize = 4;
/// A longer line fills a terminal, and so is text.
const MAX_TITLE_BYTES: usize = 72;
/// Titles stand at the margin or one level in.
const MAX_TITLE_INDENT: usize = 4;
/// How many lines may look like a run's: in a file, and in what a program printed.
const FILE_RUN_PERCENT: usize = 20;
const OUTPUT_RUN_PERCENT: usize = 4;
const CROP: Crop = Crop::Lean(MAX_TITLE_BYTES);

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let origin = search.origin;
    let is_file = origin.only_shows_files() && origin.shows_any_file() && !origin.shows(LOGS);
    (0..lines.len()).filter(|&line| is_title(lines, line)).nth(MIN_TITLES - 1)?;
    let lines = strays::content(lines, search, is_file, strays::is_report)?;
    let mut titles: Vec<_> = (0..lines.len()).filter(|&line| is_title(lines, line)).collect();
    if titles.len() < MIN_TITLES || is_run(lines, is_file) {
        return None;
    }
    titles.sort_by_key(|&line| indent(lines.text(line)));
    let mut region = Region::new(lines, Style::Numbered);
    region.offer(Class::Heading, Unit::line(0, CROP));
    region.offer_all(Class::Member, titles.iter().map(|&title| Unit::line(title, CROP)));
    let with_openings = titles.iter().filter(|&&title| !lines.text(title + 1).trim_start().starts_with('#'));
    region.offer_all(Class::Sample, with_openings.map(|&title| Unit::line(title + 1, CROP).only_with(title)));
    region.items = Some(("heading", titles));
    Some(region)
}

/// A line that stands apart, and is numbered or has its section indented below it.
fn is_title(lines: Lines<'_>, line: usize) -> bool {
    let (text, next) = (lines.text(line), lines.text(line + 1));
    let stands_apart =
        lines.follows_blank(line) || indent(text) == 0 && lines.text(line - 1).starts_with('#');
    if !stands_apart || indent(text) > MAX_TITLE_INDENT || next.is_empty() {
        return false;
    }
    let body = text.trim_start();
    let is_numbered = body
        .split_once(". ")
        .is_some_and(|(number, rest)| is_number(number) && rest.starts_with(char::is_uppercase));
    is_numbered
        || indent(next) > indent(text)
            && body.starts_with(char::is_alphabetic)
            && text.len() < MAX_TITLE_BYTES
            && (text.ends_with(':') || !is_sentence(text))
}

/// A manual mentions errors in passing, but has none of the verdicts, locations and times of a run.
fn is_run(lines: Lines<'_>, is_file: bool) -> bool {
    let is_of_a_run = |text: &str| {
        let traits = Traits::of(text);
        traits.is_located
            || traits.is_timed
            || matches!(traits.role, Role::Passing | Role::Frame | Role::Diagnostic | Role::Comparison)
    };
    let is_verdict = |text: &str| {
        let traits = Traits::of(text);
        let is_amid_text = traits.role == Role::Text
            && (!traits.is_outright || text.trim_start().starts_with('-') || indent(text) > MAX_TITLE_INDENT);
        traits.level >= Level::Warning && !is_amid_text
    };
    if is_file {
        return lines.percent(is_of_a_run) > FILE_RUN_PERCENT;
    }
    lines.percent(is_of_a_run) > OUTPUT_RUN_PERCENT || lines.texts().any(is_verdict)
}
