//! Cuts plain noise from an output that the model has not seen yet, and nothing else.

use rustc_hash::FxHashSet;

use crate::{
    Hints,
    columns::MIN_ROWS,
    document::{Document, starts_with_any},
    log::{Log, describe_routine},
    shapes,
    signs::{self, Level, Role},
    view::{Style, View},
};

/// Fewer lines than this cost about as much as the note that would replace them.
const MIN_RUN: usize = 3;

/// How build tools and installers open a line that only shows progress.
const STEPS: &[&str] = &[
    "Compiling ",
    "Checking ",
    "Downloading ",
    "Downloaded ",
    "Collecting ",
    "Using cached ",
    "Unpacking ",
    "Requirement already satisfied",
    "Preparing to unpack ",
    "Selecting previously ",
    "Setting up ",
    "Get:",
    "npm http fetch GET 200",
    "go: downloading ",
    "Progress (",
];

pub(crate) fn trim<'a>(document: &'a Document<'a>, hints: Hints<'_>) -> Option<View<'a>> {
    if !shapes::is_run(document, hints) {
        return None;
    }
    let log = Log::new(document);
    let noise = find_noise(&log);
    let mut view = View::new(document, Style::Gaps);
    let mut start = 0;
    for run in noise.chunk_by(|a, b| a == b) {
        let lines = start..start + run.len();
        start = lines.end;
        if !run[0] || run.len() < MIN_RUN {
            lines.for_each(|line| view.keep(line, document.text(line).to_owned()));
        }
    }
    view.describe_gaps(|gap| {
        Some(describe_routine(&log, gap).map_or("routine lines".to_owned(), |routine| routine.1))
    });
    (!view.gaps().is_empty()).then_some(view)
}

fn find_noise(log: &Log<'_>) -> Vec<bool> {
    let odd: FxHashSet<_> = log.odd_lines().collect();
    let mut noise = vec![false; log.len()];
    // The latest report, while its details last, and the latest passing test, while its timing block lasts.
    let (mut report, mut passed) = (None::<usize>, None::<usize>);
    for (line, signs) in log.signs.iter().enumerate() {
        let text = log.document.text(line);
        let body = signs::body(text);
        report = report.filter(|&head| {
            let ends = matches!(signs.role, Role::Passing | Role::Announcement)
                && signs.indent <= log.signs[head].indent;
            let brief = log.signs[head].stamped || log.signs[head].level < Level::Failure;
            !ends && (!brief || log.continues_report(head, line) && !starts_with_any(body, STEPS))
        });
        if log.opens_report(line) && report.is_none_or(|head| log.signs[head].level <= signs.level) {
            report = Some(line);
        }
        passed = passed
            .filter(|_| matches!(body, "---" | "..." | "type: 'test'") || body.starts_with("duration_ms:"));
        let repeats = log.messages.peers(line);
        let is_inner_repeat = repeats.len() >= MIN_ROWS
            && repeats[0] as usize != line
            && repeats.last() != Some(&(line as u32));
        let repeated =
            is_inner_repeat && (signs.stamped || text == log.document.text(line - 1)) && !odd.contains(&line);
        let redrawn = log.document.lines[line].overwritten
            && signs.role != Role::Diagnostic
            && text.contains(|c: char| c.is_ascii_digit());
        noise[line] = signs.level == Level::Plain
            && match signs.role {
                Role::Passing => {
                    report.is_none() && !["SKIP", "TODO", "# skip"].iter().any(|mark| text.contains(mark))
                }
                Role::Announcement => log
                    .signs
                    .get(line + 1)
                    .is_some_and(|next| matches!(next.role, Role::Passing | Role::Announcement)),
                Role::Progress => {
                    redrawn
                        || log.signs.get(line + 1).is_some_and(|next| next.role == Role::Progress)
                        || starts_with_any(signs::body(log.document.text(line.saturating_sub(1))), STEPS)
                }
                Role::Text | Role::Decoration => {
                    redrawn
                        || passed.is_some()
                        || report.is_none() && (repeated || starts_with_any(body, STEPS))
                }
                _ => redrawn,
            };
        if signs.role == Role::Passing {
            passed = Some(line);
        }
    }
    noise
}
