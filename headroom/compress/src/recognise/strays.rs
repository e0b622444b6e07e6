//! Where a shape ends, and what becomes of the odd line within it.

use std::ops::Range;

use super::{
    Region, Search,
    definitions::{self, looks_like_code},
};
use crate::{
    crop::Crop,
    document::Lines,
    line::{self, Level, Role, Traits},
    text::{is_share, starts_with_any},
    unit::{Class, Unit},
};

/// Wide enough for an error message.
const CROP: Crop = Crop::Lean(200);
/// No budget holds more.
const MAX_STRAYS: usize = 200;
/// After a command that only prints files, the shell's complaints come within this many lines of an end.
const END_LINES: usize = 3;
/// With no file's name to go by, a shape that layout alone suggests must be nearly all of the lines.
const UNNAMED_PERCENT: usize = 80;

/// The longest run of lines that belong, which a single other line does not break.
pub(super) fn run_with_strays(lines: Lines<'_>, belongs: &[bool]) -> Range<usize> {
    lines.longest_run(|line| {
        belongs[line] || line > 0 && belongs[line - 1] && belongs.get(line + 1) == Some(&true)
    })
}

/// Offers lines that lie within a region but are not of its shape.
pub(super) fn offer(region: &mut Region<'_>, strays: impl IntoIterator<Item = usize>) {
    for (place, line) in strays.into_iter().take(MAX_STRAYS).enumerate() {
        let traits = Traits::of(region.lines.text(line));
        let class = match (traits.level, traits.role) {
            (_, Role::Decoration | Role::Step) => continue,
            (Level::Failure | Level::Trouble, _) | (_, Role::Totals) if place < END_LINES => Class::Failure,
            (Level::Failure | Level::Trouble | Level::Warning, _) | (_, Role::Totals | Role::Heading) => {
                Class::Unusual
            }
            _ if line::tells_removal(region.lines.text(line)) => Class::Heading,
            _ => Class::Sample,
        };
        region.offer(class, Unit::line(line, CROP));
    }
}

/// The lines that may be a file's content, without what other commands reported around them.
///
/// `is_named` says that a file of the wanted kind is known to have been printed.
pub(super) fn content<'a>(
    lines: Lines<'a>,
    search: &Search<'_>,
    is_named: bool,
    is_report: impl Fn(&'a str) -> bool,
) -> Option<Lines<'a>> {
    if search.origin.is_content {
        return Some(lines);
    }
    let is_near_an_end = |line: usize| line < END_LINES || line + END_LINES >= lines.len();
    let may_report = |line: usize| !search.origin.only_shows_files() || is_near_an_end(line);
    let breaks = |line: usize| may_report(line) && is_report(lines.text(line));
    // One report far from both ends settles it, which saves reading most of a run.
    let margin = lines.len() - lines.len() * UNNAMED_PERCENT / 100;
    if !is_named && (margin..lines.len() - margin).rev().any(breaks) {
        return None;
    }
    let run = lines
        .longest_run(|line| (!is_named && (margin..lines.len() - margin).contains(&line)) || !breaks(line));
    // Code under a failed test's title is part of its report.
    let is_quoted = run.start > 0 && Traits::of(lines.text(run.start - 1)).role == Role::Title;
    let content = lines.slice(run);
    let is_large = if is_named {
        search.is_enough(content)
    } else {
        is_share(content.len(), lines.len(), UNNAMED_PERCENT)
    };
    (is_large && !is_quoted && content.len() > 0).then_some(content)
}

/// Whether a line is a program's verdict or error, and no code or prose.
pub(super) fn is_report(text: &str) -> bool {
    if !text.starts_with(|c: char| c.is_alphabetic() || matches!(c, '=' | '_' | '.' | '/'))
        && !text.starts_with("--- FAIL")
        || looks_like_code(text) && !text.starts_with("--- FAIL")
        || text.contains(" = ")
        || definitions::recognise(text, "", true, false).is_some() && !text.contains(": ")
        || starts_with_any(text, &["from ", "except", "raise "])
    {
        return false;
    }
    let traits = Traits::of(text);
    matches!(traits.role, Role::Totals | Role::Diagnostic | Role::Title)
        || traits.level >= Level::Trouble && (text.contains(": ") || text.contains("FAIL"))
}
