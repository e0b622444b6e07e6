//! Search results: how many hits each file has, and the hits that differ most.

use rustc_hash::FxHashSet;

use super::{Region, Search, definitions, strays};
use crate::{
    ToolKind,
    budget::part,
    crop::Crop,
    document::Lines,
    line::{self, Level},
    tally::{List, tally},
    text::{counted, first_bytes, is_hash, is_most, is_number, leading_digits, starts_with_digit},
    unit::{Class, Unit},
    view::Style,
};

/// Fewer hits need no counting.
const MIN_HITS: usize = 5;
/// How many lines must be laid out as hits when nothing says that this is a search.
const UNASKED_PERCENT: usize = 60;
/// Longer than any real path, so that long lines are not searched for one.
const MAX_PATH_BYTES: usize = 400;
/// Bounds the work; no budget holds a tenth of these.
const MAX_RANKED: usize = 5_000;
/// Wide enough for a path and the start of its line.
const CROP: Crop = Crop::Lean(140);

#[derive(Clone, Copy)]
enum Kind<'a> {
    Hit {
        file: &'a str,
        content: &'a str,
        heading: Option<u32>,
    },
    /// A file's name above its hits, a line around a hit, or the divider between such groups.
    Layout,
    Other,
}

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let origin = search.origin;
    if origin.is_content || !origin.searches() && lines.percent(is_unmistakable_hit) < UNASKED_PERCENT {
        return None;
    }
    let whole = read(lines);
    let belongs: Vec<_> = whole.iter().map(|kind| !matches!(kind, Kind::Other)).collect();
    let run = if origin.kind == ToolKind::Search {
        belongs.iter().position(|&is| is)?..belongs.iter().rposition(|&is| is)? + 1
    } else {
        strays::run_with_strays(lines, &belongs)
    };
    let lines = lines.slice(run);
    let kinds = if lines.len() == whole.len() { whole } else { read(lines) };
    let hits = kinds.iter().enumerate().filter_map(|(line, kind)| match *kind {
        Kind::Hit { file, content, heading } => Some(Hit { line, file, content, heading }),
        _ => None,
    });
    let hits: Vec<_> = hits.collect();
    let is_diagnostic =
        |hit: &&Hit<'_>| [": error", ": warning"].iter().any(|level| lines.text(hit.line).contains(level));
    if hits.len() < MIN_HITS
        || !search.is_enough(lines)
        || is_most(hits.iter().filter(is_diagnostic).count(), hits.len())
    {
        return None;
    }
    let mut region =
        Region::new(lines, if hits[0].heading.is_some() { Style::Gaps } else { Style::Numbered });
    strays::offer(&mut region, (0..lines.len()).filter(|&line| matches!(kinds[line], Kind::Other)));
    // `file:3` is a count or a line's number, and only the command says which.
    let is_bare_number =
        |hit: &Hit<'_>| is_number(hit.content) && lines.text(hit.line).matches(':').count() == 1;
    if !hits.iter().all(is_bare_number) {
        offer_hits(&mut region, &hits, search.budget());
    } else if origin.command.counts_matches {
        offer_counts(&mut region, &hits)?;
    } else {
        return None;
    }
    Some(region)
}

struct Hit<'a> {
    line: usize,
    file: &'a str,
    content: &'a str,
    /// The line that names the file, when hits are grouped under one.
    heading: Option<u32>,
}

fn offer_hits(region: &mut Region<'_>, hits: &[Hit<'_>], budget: usize) {
    let counts = tally(hits.iter().map(|hit| hit.file));
    let opening = format!("{} in {}", counted(hits.len(), "hit"), counted(counts.len(), "file"));
    region.offer(Class::Summary, Unit::list(List::of_paths(&opening, &counts, part::for_hits(budget))));
    let (mut files, mut contents) = (FxHashSet::default(), FxHashSet::default());
    let mut ranked: Vec<_> = hits.iter().take(MAX_RANKED).collect();
    ranked.sort_by_cached_key(|hit| {
        let code = first_bytes(hit.content.trim_start(), MAX_PATH_BYTES);
        let is_definition = definitions::recognise(code, "", false, true).is_some();
        let is_alarm = hit.file.ends_with(".log") && line::level(code) == Level::Failure;
        (!contents.insert(code), !is_definition && !is_alarm, !files.insert(hit.file))
    });
    let unit = |hit: &Hit<'_>| Unit::line(hit.line, CROP).with(hit.heading.map(|line| line as usize), CROP);
    region.offer_all(Class::Sample, ranked.into_iter().map(unit));
}

fn offer_counts(region: &mut Region<'_>, hits: &[Hit<'_>]) -> Option<()> {
    let counts = hits.iter().map(|hit| Some((hit.content.parse::<u32>().ok()? as usize, hit.line)));
    let mut counts: Vec<_> = counts.collect::<Option<_>>()?;
    counts.retain(|count| count.0 > 0);
    let total = counts.iter().map(|count| count.0).sum();
    let note = format!("{} in {} of {}", counted(total, "hit"), counts.len(), counted(hits.len(), "file"));
    region.offer(Class::Summary, Unit::footer(note));
    counts.sort_by_key(|count| std::cmp::Reverse(count.0));
    region.offer_all(Class::Context, counts.iter().map(|count| Unit::line(count.1, CROP)));
    Some(())
}

/// Compilers also print `file:line:`, but follow it with a column or a space, and linters add a rule.
fn is_unmistakable_hit(text: &str) -> bool {
    if numbered(text).is_some() {
        return text.trim_start().starts_with(char::is_alphabetic) && text.starts_with(' ');
    }
    let Some((number, code)) = inline_hit(text).and_then(|(_, rest)| rest.split_once(':')) else {
        return false;
    };
    is_number(number)
        && (code.starts_with("  ") || !code.starts_with(' ') && !starts_with_digit(code))
        && !(text.ends_with([']', ')']) && line::rule(text).is_some())
}

/// The file and the rest of `file:12:text` or `file:text`.
fn inline_hit(text: &str) -> Option<(&str, &str)> {
    // `git grep` puts the revision first.
    let revision = text.split_once(':').filter(|(revision, _)| *revision == "HEAD" || is_hash(revision));
    let text = revision.map_or(text, |revision| revision.1);
    let drive = if text.get(1..3) == Some(":\\") { 2 } else { 0 };
    let (file, rest) = text.split_at(drive + first_bytes(&text[drive..], MAX_PATH_BYTES).find(':')?);
    let rest = &rest[1..];
    let is_sentence =
        file.contains(' ') && (file.contains("  ") || !line::is_file(file) || !starts_with_digit(rest));
    let is_path = line::is_file(file)
        || file.contains('/')
        || leading_digits(rest) > 0
            && rest[leading_digits(rest)..].starts_with(':')
            && !file.contains(|c: char| c.is_ascii_digit());
    (is_path && !is_sentence && !file.starts_with([' ', '\t'])).then_some((file, rest))
}

/// The text of `12:text`, which may be indented and have a word before the number.
fn numbered(text: &str) -> Option<&str> {
    let (label, content) = text.trim_start().split_once(':')?;
    let (word, number) = label.split_once(' ').unwrap_or(("", label));
    (is_number(number) && word.chars().all(char::is_alphabetic)).then_some(content)
}

fn read<'a>(lines: Lines<'a>) -> Vec<Kind<'a>> {
    let files: FxHashSet<_> = lines.texts().filter_map(inline_hit).map(|hit| hit.0).collect();
    // Around a hit, a dash stands where the colon would. Paths have dashes too, so it must follow a known one.
    let is_context = |text: &str| {
        let path = first_bytes(text, MAX_PATH_BYTES).split(':').next().unwrap_or(text);
        let follows_file = |at: usize| {
            files.contains(&text[..at]) && (line::is_file(&text[..at]) || starts_with_digit(&text[at + 1..]))
        };
        text == "--" || path.match_indices('-').any(|(at, _)| follows_file(at))
    };
    let is_numbered_context =
        |text: &str| leading_digits(text) > 0 && text[leading_digits(text)..].starts_with('-');
    let mut heading = None::<usize>;
    let kind = |(line, text): (usize, &'a str)| {
        let next = lines.text(line + 1);
        let name = text.strip_suffix(':').unwrap_or(text);
        if let Some((title, content)) = heading.zip(numbered(text)) {
            Kind::Hit { file: lines.text(title).trim_end_matches(':'), content, heading: Some(title as u32) }
        } else if heading.is_some() && is_numbered_context(text) || is_context(text) {
            Kind::Layout
        } else if (numbered(next).is_some() || is_numbered_context(next))
            && (line::is_file(name) || name.contains(['/', '\\']))
            && !name.get(2..).unwrap_or(name).contains(':')
        {
            heading = Some(line);
            Kind::Layout
        } else if let Some((file, rest)) = inline_hit(text) {
            Kind::Hit {
                file,
                content: if starts_with_digit(rest) { numbered(rest).unwrap_or(rest) } else { rest },
                heading: None,
            }
        } else {
            Kind::Other
        }
    };
    lines.texts().enumerate().map(kind).collect()
}
