//! Cuts plain noise from an output that the model has not seen yet, and nothing else.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    Output,
    columns::{self, MIN_ROWS},
    document::{Document, starts_with_any},
    log::{Log, describe_routine},
    shapes,
    signs::{self, Level, Role},
    tally::counted,
    view::{Style, View},
};

/// Fewer lines than this cost about as much as the note that would replace them.
const MIN_RUN: usize = 3;

/// How build tools and installers open a line that only shows progress.
#[rustfmt::skip]
const STEPS: &[&str] = &[
    "Compiling ", "Checking ", "Fresh ", "Downloading ", "Downloaded ", "Collecting ", "Using cached ", "Unpacking ",
    "Requirement already satisfied", "Preparing to unpack ", "Selecting previously ", "Setting up ", "Get:",
    "npm http fetch GET 200", "npm http cache", "go: downloading ", "Progress (",
];

pub(crate) fn trim<'a>(document: &'a Document<'a>, output: Output<'_>) -> Option<View<'a>> {
    let is_json_log = document.share(|text| calm_record(text).is_some()) > 0.5;
    if !shapes::is_run(document, output, is_json_log) {
        return None;
    }
    let log = Log::new(document);
    let noise = if is_json_log { repeated_records(document) } else { Noise::find(&log) };
    let mut view = View::new(document, Style::Gaps);
    let mut start = 0;
    for run in noise.chunk_by(|a, b| a == b) {
        let lines = start..start + run.len();
        start = lines.end;
        if !run[0] || run.len() < MIN_RUN {
            lines.for_each(|line| view.keep(line, document.text(line).to_owned()));
        }
    }
    let plainly = |gap: Range<usize>| counted(gap.len(), "routine line");
    view.describe_gaps(|gap| {
        Some(describe_routine(&log, gap.clone()).map_or_else(|| plainly(gap), |routine| routine.1))
    });
    (!view.gaps().is_empty()).then_some(view)
}

/// Whether `line` is one of many, and neither the first nor the last.
fn is_inner(repeats: &[u32], line: usize) -> bool {
    repeats.len() >= MIN_ROWS && repeats[1..repeats.len() - 1].binary_search(&(line as u32)).is_ok()
}

/// What a JSON log line at a calm level says, without its numbers.
fn calm_record(text: &str) -> Option<String> {
    #[derive(Deserialize)]
    struct Record {
        #[serde(alias = "severity")]
        level: Value,
        #[serde(alias = "message", alias = "event")]
        msg: String,
        #[serde(default, alias = "err")]
        error: Value,
    }
    let Record { level, mut msg, error } = serde_json::from_str(text).ok()?;
    // Pino and Bunyan number their levels, with 30 for info.
    let calm = level.as_u64().is_some_and(|level| (10..=30).contains(&level))
        || level.as_str().is_some_and(|level| matches!(&*level.to_lowercase(), "info" | "debug" | "trace"));
    let fine = error.is_null() && signs::focus(text).is_none();
    msg.retain(|c| !c.is_ascii_digit());
    (calm && fine).then_some(msg)
}

fn repeated_records(document: &Document<'_>) -> Vec<bool> {
    let mut kinds = FxHashMap::<String, Vec<u32>>::default();
    for (line, text) in (0..).zip(document.texts()) {
        calm_record(text).into_iter().for_each(|kind| kinds.entry(kind).or_default().push(line));
    }
    let mut noise = vec![false; document.lines.len()];
    for repeats in kinds.values() {
        repeats.iter().for_each(|&line| noise[line as usize] = is_inner(repeats, line as usize));
        // Records with one message come from one place in the code, so their values are in one order.
        let values = |&line: &u32| {
            document
                .text(line as usize)
                .split(',')
                .map(|member| member.rsplit(':').next().unwrap_or(member).trim_matches([' ', '}']))
        };
        for (row, _) in columns::odd_rows(repeats.iter().map(values).collect()) {
            noise[repeats[row] as usize] = false;
        }
    }
    noise
}

struct Noise<'a> {
    log: &'a Log<'a>,
    odd: FxHashSet<usize>,
    /// The latest report, while its details last.
    report: Option<usize>,
    /// Whether this is the timing block of a test that passed.
    after_pass: bool,
}

impl<'a> Noise<'a> {
    fn find(log: &'a Log<'a>) -> Vec<bool> {
        let mut noise = Self { log, odd: log.odd_lines().collect(), report: None, after_pass: false };
        let judge = |line| {
            noise.advance(line);
            noise.is_noise(line)
        };
        (0..log.len()).map(judge).collect()
    }

    fn advance(&mut self, line: usize) {
        let log = self.log;
        let (signs, body) = (log.signs[line], signs::body(log.document.text(line)));
        self.report = self.report.filter(|&head| {
            let top = log.signs[head];
            let is_next_test =
                matches!(signs.role, Role::Passing | Role::Announcement) && signs.indent <= top.indent + 4;
            let is_routine = signs.stamped && log.is_routine(line) || starts_with_any(body, STEPS);
            // All that a failed test printed is a detail of its failure.
            !is_next_test && (top.role == Role::Title || !is_routine)
        });
        if log.opens_report(line) && self.report.is_none_or(|head| log.signs[head].role != Role::Title) {
            self.report = Some(line);
        }
        let is_timing = matches!(body, "---" | "...") || starts_with_any(body, &["duration_ms:", "type: '"]);
        self.after_pass = signs.role == Role::Passing || self.after_pass && is_timing;
    }

    fn is_noise(&self, line: usize) -> bool {
        let log = self.log;
        let (signs, text) = (log.signs[line], log.document.text(line));
        let next = log.signs.get(line + 1).map(|next| next.role);
        let is_step = |line: usize| starts_with_any(signs::body(log.document.text(line)), STEPS);
        let redrawn =
            log.document.lines[line].overwritten && (signs.role == Role::Progress || log.is_routine(line));
        let repeated = || {
            is_inner(log.messages.peers(line), line) && (signs.stamped || text == log.document.text(line - 1))
        };
        signs.level == Level::Plain
            && match signs.role {
                _ if redrawn => true,
                Role::Passing => {
                    self.report.is_none()
                        && !["SKIP", "TODO", "# skip"].iter().any(|mark| text.contains(mark))
                }
                Role::Announcement => matches!(next, Some(Role::Passing | Role::Announcement)),
                Role::Progress => next == Some(Role::Progress) || is_step(line.saturating_sub(1)),
                Role::Text | Role::Decoration => {
                    let is_routine = is_step(line) || repeated() && !self.odd.contains(&line);
                    let precedes_failure =
                        log.signs.get(line + 1).is_some_and(|next| next.level == Level::Failure);
                    self.after_pass || self.report.is_none() && is_routine && !precedes_failure
                }
                _ => false,
            }
    }
}
