//! Search results: how many hits each file has, and the hits that differ most.

use rustc_hash::FxHashSet;

use super::{Origin, commits::is_hash, definitions, keep_strays};
use crate::{
    crop,
    document::{Document, is_number},
    signs::{self, Level, Signs},
    tally::{counted, tally, under_common_folder, with_counts},
    view::{Style, View},
};

struct Hit<'a> {
    line: usize,
    file: &'a str,
    /// The line that names the file, when hits are grouped under one.
    heading: Option<usize>,
    content: &'a str,
}

pub(super) fn shorten<'a>(document: &'a Document<'a>, origin: &Origin<'_>) -> Option<View<'a>> {
    let from_host = document.text(0).starts_with("Found ") && document.text(2).starts_with("  Line ");
    // Compilers also print `file:line:`, but follow it with a column or a space and one word.
    let is_bare_hit = |text| {
        inline_hit(text).is_some_and(|(_, rest)| {
            rest.split_once(':').is_some_and(|(number, code)| {
                is_number(number)
                    && (code.starts_with("  ") || !code.starts_with(|c: char| c == ' ' || c.is_ascii_digit()))
            })
        })
    };
    if document.path.is_some()
        || !(origin.searches
            || from_host
            || document.share(is_bare_hit) > 0.7
                && document.share(|text| text.ends_with([']', ')']) && signs::rule(text).is_some()) < 0.5)
    {
        return None;
    }
    let (hits, strays) = read(document);
    let is_diagnostic =
        |hit: &&Hit<'_>| [": error", ": warning"].iter().any(|level| document.text(hit.line).contains(level));
    if hits.len() < 5
        || strays.len() > hits.len()
        || hits.iter().filter(is_diagnostic).count() * 2 > hits.len()
    {
        return None;
    }
    let mut view = View::new(document, if hits[0].heading.is_some() { Style::Gaps } else { Style::Numbered });
    keep_strays(&mut view, strays.into_iter());
    let (folder, counts) = under_common_folder(&tally(hits.iter().map(|hit| hit.file)));
    let by_file = with_counts(&counts, view.budget * 3 / 5);
    view.footer(format!(
        "{} in {}{folder}: {by_file}",
        counted(hits.len(), "hit"),
        counted(counts.len(), "file")
    ));

    let (mut files, mut contents) = (FxHashSet::default(), FxHashSet::default());
    let rank = |hit: &Hit<'a>| {
        let code = hit.content.trim_start();
        let defines = definitions::recognise(code, "", false, true).is_some();
        let alarms = hit.file.ends_with(".log") && Signs::of(code).level == Level::Failure;
        (!contents.insert(code), !defines && !alarms, !files.insert(hit.file))
    };
    let mut ranked: Vec<_> = hits.iter().take(5_000).map(rank).zip(&hits).collect();
    ranked.sort_by_key(|ranked| ranked.0);
    for (_, hit) in ranked.into_iter().take(200) {
        let lines = hit.heading.into_iter().chain([hit.line]);
        view.offer(100, lines.map(|line| (line, crop::line(document.text(line), 140))));
    }
    Some(view)
}

/// The file and the rest of `file:12:text` or `file:text`.
fn inline_hit(text: &str) -> Option<(&str, &str)> {
    // `git grep` puts the revision first.
    let revision = text.split_once(':').filter(|(revision, _)| *revision == "HEAD" || is_hash(revision));
    let text = revision.map_or(text, |revision| revision.1);
    let drive = if text.get(1..3) == Some(":\\") { 2 } else { 0 };
    let (file, rest) = text.split_at(drive + text[drive..].find(':')?);
    let spaced = file.contains(' ')
        && (file.contains("  ")
            || !signs::is_file(file)
            || !rest[1..].starts_with(|c: char| c.is_ascii_digit()));
    (!spaced && !file.starts_with([' ', '\t']) && (signs::is_file(file) || file.contains('/')))
        .then(|| (file, &rest[1..]))
}

fn read<'a>(document: &Document<'a>) -> (Vec<Hit<'a>>, Vec<usize>) {
    let (mut hits, mut strays, mut heading) = (Vec::new(), Vec::new(), None::<usize>);
    let numbered = |text: &'a str| {
        text.strip_prefix("  Line ")
            .unwrap_or(text)
            .split_once(':')
            .filter(|hit| is_number(hit.0))
            .map(|hit| hit.1)
    };
    let is_context = |text: &str| {
        text == "--"
            || text.split('-').take(8).any(is_number) && !text.split(':').nth(1).is_some_and(is_number)
    };
    for (line, text) in document.texts().enumerate() {
        let next = document.text(line + 1);
        if let Some((title, content)) = heading.zip(numbered(text)) {
            hits.push(Hit { line, file: document.text(title).trim_end_matches(':'), heading, content });
        } else if next.starts_with("  Line ")
            || !text.contains([' ', ':'])
                && signs::is_file(text)
                && next.starts_with(|c: char| c.is_ascii_digit())
        {
            heading = Some(line);
        } else if let Some((file, rest)) =
            inline_hit(text).filter(|(file, _)| !file.rsplit('.').next().is_some_and(is_context))
        {
            hits.push(Hit { line, file, heading: None, content: numbered(rest).unwrap_or(rest) });
        } else if !is_context(text) {
            strays.push(line);
        }
    }
    (hits, strays)
}
