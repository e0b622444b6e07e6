//! Outputs with a structure of their own, recognised by content.

mod changes;
mod commits;
mod definitions;
mod json;
mod listing;
mod nested;
mod prose;
mod search;
mod sections;
mod source;
mod table;

use crate::{
    Output, ToolKind,
    document::Document,
    log,
    signs::{Level, Role, Signs},
    view::View,
};

/// Shortens a document if it has the shape.
type Shape = for<'a> fn(&'a Document<'a>, &Origin<'_>) -> Option<View<'a>>;

/// From the most distinctive to the least.
const SHAPES: [Shape; 10] = [
    json::shorten,
    commits::shorten,
    changes::shorten,
    search::shorten,
    prose::shorten,
    source::shorten,
    listing::shorten,
    table::shorten,
    nested::shorten,
    sections::shorten,
];

pub(crate) fn shorten<'a>(document: &'a Document<'a>, output: Output<'_>) -> View<'a> {
    let origin = Origin::new(document, output);
    SHAPES.iter().find_map(|shape| shape(document, &origin)).unwrap_or_else(|| log::shorten(document))
}

/// Whether this is what a program printed as it ran, and no file, diff, search or data that was asked for.
/// `is_log` vouches for content that would otherwise pass for data.
pub(crate) fn is_run(document: &Document<'_>, output: Output<'_>, is_log: bool) -> bool {
    let origin = Origin::new(document, output);
    document.path.is_none()
        && !matches!(output.kind, ToolKind::Read | ToolKind::Web | ToolKind::List | ToolKind::Change)
        && !origin.searches
        && !origin.shows_document()
        && !document.texts().any(|text| text.starts_with("@@ -"))
        && (is_log || SHAPES.iter().all(|shape| shape(document, &origin).is_none()))
}

/// What the hints suggest.
struct Origin<'a> {
    /// Of the files that were read or printed.
    extensions: Vec<&'a str>,
    searches: bool,
    lists_commits: bool,
    fetched: bool,
    /// The command does nothing but print files.
    only_prints: bool,
}

impl<'a> Origin<'a> {
    fn new(document: &Document<'a>, output: Output<'a>) -> Self {
        let extension = |path: &'a str| path.trim_matches(['"', '\'']).rsplit(['.', '/']).next();
        let mut origin = Self {
            extensions: Vec::new(),
            searches: output.kind == ToolKind::Search,
            lists_commits: false,
            only_prints: true,
            fetched: output.kind == ToolKind::Web,
        };
        if let Some(path) = document.path.or((output.kind == ToolKind::Read).then_some(output.subject)) {
            origin.extensions.extend(extension(path));
            return origin;
        }
        for command in output.subject.split(['|', ';', '&', '\n']) {
            let words: Vec<_> = command.split_whitespace().take(64).collect();
            match words.as_slice() {
                ["grep" | "egrep" | "rg" | "ag" | "ack", ..] | ["git" | "xargs", "grep", ..] => {
                    origin.searches = true
                }
                ["cat" | "head" | "tail" | "sed" | "nl" | "bat", arguments @ ..]
                | ["git", "show", arguments @ ..] => {
                    let files = arguments.iter().filter(|word| word.contains('.') || word.ends_with("file"));
                    origin.extensions.extend(files.filter_map(|file| extension(file)));
                }
                ["git", arguments @ ..] if arguments.contains(&"log") => origin.lists_commits = true,
                [] | ["cd" | "echo", ..] => {}
                _ => origin.only_prints = false,
            }
        }
        origin
    }

    /// Whether a file was read or printed that is not named like a log.
    fn shows_document(&self) -> bool {
        self.extensions
            .iter()
            .any(|extension| !matches!(*extension, "log" | "out" | "txt" | "jsonl" | "ndjson"))
    }

    /// Whether a file with one of these space-separated extensions was read or printed.
    fn shows(&self, extensions: &str) -> bool {
        extensions.split(' ').any(|known| self.extensions.contains(&known))
    }
}

/// Keeps what matters among lines that are no part of the shape, as when two commands ran in one call.
fn keep_strays(view: &mut View<'_>, strays: impl DoubleEndedIterator<Item = usize>) {
    let document = view.document;
    let mut ranked: Vec<_> = strays
        .rev()
        .map(|line| (Signs::of(document.text(line)), line))
        .filter(|(signs, line)| !matches!(signs.role, Role::Decoration | Role::Passing) && !view.has(*line))
        .map(|(signs, line)| match (signs.level, signs.role) {
            (Level::Failure | Level::Trouble, _) | (_, Role::Totals | Role::Comparison) => (0, line),
            _ if line == 0 => (1, line),
            _ => (2, line),
        })
        .collect();
    ranked.sort_by_key(|stray| stray.0);
    let mut unseen = 0;
    for (place, (rank, line)) in ranked.into_iter().enumerate() {
        let allowance = if place == 0 {
            200
        } else if rank == 0 {
            80
        } else {
            50
        };
        let kept = place < 100 && view.offer(allowance, [(line, log::shown(document.text(line), 160))]);
        unseen += usize::from(!kept && rank == 0);
    }
    if unseen > 0 {
        view.footer(format!("{unseen} more lines with errors or totals cut"));
    }
}

/// Whether lines outside a shape tell of a failure at such length that the general path serves better.
fn is_mostly_a_report(document: &Document<'_>, strays: impl Iterator<Item = usize> + Clone) -> bool {
    strays.clone().count() > 12
        && strays.into_iter().any(|line| Signs::of(document.text(line)).level == Level::Failure)
}
