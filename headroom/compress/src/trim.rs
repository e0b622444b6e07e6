//! Cuts plain noise from an output that the model has not seen yet, and nothing else.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    columns::{self, MIN_ROWS},
    document::{Document, Lines},
    line::{self, Level, Role},
    origin::Origin,
    recognise::log::{Log, notes},
    regions,
    tally::runs,
    text::{HALF_PERCENT, starts_with_any},
    view::{Style, View},
};

/// Fewer lines than this cost about as much as the note that would replace them.
const MIN_RUN: usize = 3;
/// A runner's next result may be indented this much more than a failure.
const RESULT_INDENT: u16 = 4;
/// Pino and Bunyan number their levels, from 10 for trace to 30 for info.
const CALM_LEVEL_NUMBERS: std::ops::RangeInclusive<u64> = 10..=30;

pub(crate) fn trim<'a>(document: &'a Document<'a>, origin: &Origin) -> Option<View<'a>> {
    let lines = document.all();
    if !is_run(origin) || document.is_thinned || lines.texts().any(|text| text.starts_with("@@ -")) {
        return None;
    }
    let is_json_log = lines.percent(|text| calm_record(text).is_some()) > HALF_PERCENT;
    let mut is_noise = if is_json_log { repeated_records(lines) } else { vec![true; lines.len()] };
    let mut whole_log = None;
    if !is_json_log && !document.is_stamped {
        for region in regions::split(document, origin) {
            match region.log {
                // Data, code and listings were asked for, however much they repeat themselves.
                None => is_noise[region.range()].fill(false),
                Some(log) if log.len() == lines.len() => whole_log = Some(log),
                Some(_) => {}
            }
        }
        is_noise.iter().find(|&&is| is)?;
    }
    let log = whole_log.unwrap_or_else(|| Log::new(lines, origin));
    if !is_json_log {
        is_noise.iter_mut().zip(Noise::find(&log)).for_each(|(is_noise, is)| *is_noise &= is);
    }
    let mut view = View::new(document, Style::Gaps);
    for run in runs(&is_noise).filter(|run| !is_noise[run.start] || run.len() < MIN_RUN) {
        run.for_each(|line| view.show_whole(line));
    }
    notes::describe_gaps(&log, &mut view, MIN_RUN);
    (!view.gaps().is_empty()).then_some(view)
}

/// Whether a command or an unknown tool gave what a program printed as it ran, and no file, search or original that was asked for.
fn is_run(origin: &Origin) -> bool {
    !origin.is_content && !origin.searches() && !origin.command.prints_files && !origin.command.is_our_own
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
    let is_calm = level.as_u64().is_some_and(|level| CALM_LEVEL_NUMBERS.contains(&level))
        || level.as_str().is_some_and(|level| matches!(&*level.to_lowercase(), "info" | "debug" | "trace"));
    let is_fine = error.is_null() && line::trouble_at(text).is_none();
    msg.retain(|c| !c.is_ascii_digit());
    (is_calm && is_fine).then_some(msg)
}

fn repeated_records(lines: Lines<'_>) -> Vec<bool> {
    let mut kinds = FxHashMap::<String, Vec<u32>>::default();
    for (line, text) in (0..).zip(lines.texts()) {
        calm_record(text).into_iter().for_each(|kind| kinds.entry(kind).or_default().push(line));
    }
    let mut noise = vec![false; lines.len()];
    for repeats in kinds.values() {
        repeats.iter().for_each(|&line| noise[line as usize] = is_inner(repeats, line as usize));
        // Records with one message come from one place in the code, so their values are in one order.
        let values = |&line: &u32| {
            lines
                .text(line as usize)
                .split(',')
                .map(|member| member.rsplit(':').next().unwrap_or(member).trim_matches([' ', '}', '"']))
        };
        for (_, row) in columns::outliers_by_field(repeats.iter().map(values).collect()) {
            noise[repeats[row] as usize] = false;
        }
    }
    noise
}

struct Noise<'a> {
    log: &'a Log<'a>,
    outliers: FxHashSet<usize>,
    /// The latest report, while its details last.
    report: Option<usize>,
    /// Whether this is the timing block of a test that passed.
    is_after_pass: bool,
}

impl<'a> Noise<'a> {
    fn find(log: &'a Log<'a>) -> impl Iterator<Item = bool> {
        let outliers = log.outliers().into_iter().map(|outlier| outlier.1).collect();
        let mut noise = Self { log, outliers, report: None, is_after_pass: false };
        (0..log.len()).map(move |line| {
            noise.advance(line);
            noise.is_noise(line)
        })
    }

    fn advance(&mut self, line: usize) {
        let log = self.log;
        let (traits, body) = (log.traits[line], line::body(log.text(line)));
        self.report = self.report.filter(|&head| {
            let top = log.traits[head];
            let is_next_test = matches!(traits.role, Role::Passing | Role::Announcement)
                && traits.indent <= top.indent + RESULT_INDENT;
            let is_routine = traits.is_timed && log.is_routine(line) || traits.role == Role::Step;
            // All that a failed test printed is a detail of its failure.
            !is_next_test && (top.role == Role::Title || !is_routine)
        });
        if log.opens_report(line) && self.report.is_none_or(|head| log.role(head) != Role::Title) {
            self.report = Some(line);
        }
        let is_timing = matches!(body, "---" | "...") || starts_with_any(body, &["duration_ms:", "type: '"]);
        self.is_after_pass = traits.role == Role::Passing || self.is_after_pass && is_timing;
    }

    fn is_noise(&self, line: usize) -> bool {
        let log = self.log;
        let (traits, next) = (log.traits[line], log.role(line + 1));
        if traits.level > Level::Plain {
            return false;
        }
        if log.lines.line(line).is_overwritten && (traits.role == Role::Progress || log.is_routine(line)) {
            return true;
        }
        let is_ordinary = self.report.is_none() && !self.outliers.contains(&line);
        let precedes_failure = log.traits.get(line + 1).is_some_and(|next| next.level == Level::Failure);
        match traits.role {
            Role::Passing => is_ordinary,
            Role::Announcement => matches!(next, Role::Passing | Role::Announcement),
            Role::Progress => next == Role::Progress || line > 0 && log.role(line - 1) == Role::Step,
            Role::Step => self.report.is_none() && !precedes_failure,
            Role::Text | Role::Decoration => {
                let is_repeated = is_inner(log.messages.peers(line), line)
                    && (traits.is_timed || log.text(line) == log.text(line - 1));
                self.is_after_pass || is_ordinary && is_repeated && !precedes_failure
            }
            _ => false,
        }
    }
}
