//! Commit logs with one line to a commit, in any layout: the first commits.

use super::{Region, Search, strays};
use crate::{
    crop::Crop,
    document::Lines,
    text::{counted, is_hash, is_number},
    unit::{Class, Unit},
    view::Style,
};

pub(super) const GRAPH: [char; 6] = ['*', '|', '/', '\\', '_', ' '];
/// Wide enough for a short hash, a date and a subject.
pub(super) const CROP: Crop = Crop::Lean(110);
/// Fewer commits need no counting.
const MIN_COMMITS: usize = 3;
/// How many lines must be commits, unless the command says that this is a log.
const MIN_COMMITS_PERCENT: usize = 30;
/// A custom format has the hash among its first fields.
const HASH_REACH: usize = 16;

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let is_asked_for = search.origin.command.lists_commits;
    // Other outputs also have ids among their fields, so only the command vouches for a hash further in.
    let is_commit = |text: &str| {
        let has_hash = || text.split([' ', '|', '\t', ',', '(', ')', '[', ']']).take(HASH_REACH).any(is_hash);
        opens_with_hash(text) || is_asked_for && !text.starts_with(' ') && has_hash()
    };
    if search.origin.is_content || !is_asked_for && lines.percent(is_commit) < MIN_COMMITS_PERCENT {
        return None;
    }
    let is_of_long_format =
        |text: &str| text.starts_with("diff --git") || text.trim_start_matches(GRAPH).starts_with("commit ");
    let belongs: Vec<_> =
        lines.texts().map(|text| !is_of_long_format(text) && (is_commit(text) || is_detail(text))).collect();
    let run = lines.longest_run(|line| belongs[line]);
    let first = run.clone().find(|&line| is_commit(lines.text(line)))?;
    let lines = lines.slice(first..run.end);
    let (commits, details): (Vec<_>, Vec<_>) =
        (0..lines.len()).partition(|&line| is_commit(lines.text(line)));
    let has_letters =
        |&line: &usize| lines.text(line).split([' ', '|']).any(|word| is_hash(word) && !is_number(word));
    if commits.len() < MIN_COMMITS || !commits.iter().any(has_letters) || !search.is_enough(lines) {
        return None;
    }
    let mut region = Region::new(lines, if details.is_empty() { Style::Gaps } else { Style::Numbered });
    region.offer(Class::Summary, Unit::footer(counted(commits.len(), "commit")));
    let newer = |place: usize| place.checked_sub(1).map(|place| commits[place]);
    let subjects =
        commits.iter().enumerate().map(|(place, &line)| Unit::line(line, CROP).only_with(newer(place)));
    region.offer_all(Class::Context, subjects);
    let owner = |line: usize| newer(commits.partition_point(|&commit| commit < line));
    let (reports, details): (Vec<_>, Vec<_>) =
        details.into_iter().partition(|&line| strays::is_report(lines.text(line)));
    strays::offer(&mut region, reports);
    region.offer_all(
        Class::Sample,
        details.into_iter().map(|line| Unit::line(line, CROP).only_with(owner(line))),
    );
    Some(region)
}

/// A line of the graph, of a commit's message or of its list of files.
fn is_detail(text: &str) -> bool {
    text.trim_matches(GRAPH).is_empty() || text.contains('\t') || text.starts_with(' ') || !text.contains(' ')
}

fn opens_with_hash(text: &str) -> bool {
    let Some((hash, subject)) = text.trim_start_matches(GRAPH).split_once(' ') else { return false };
    let is_blame =
        || subject.split_once(')').and_then(|blame| blame.0.rsplit(' ').next()).is_some_and(is_number);
    // Hex dumps count from zero, and checksums and tables leave two spaces.
    is_hash(hash)
        && matches!(hash.len(), 7..=12 | 40)
        && !hash.starts_with("000")
        && !subject.starts_with(' ')
        && !is_blame()
}
