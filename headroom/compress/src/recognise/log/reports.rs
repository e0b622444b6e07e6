//! Finds the failures and warnings, and offers one of each kind before any repeat.

use rustc_hash::FxHashMap;

use super::{Log, Report, UnitMaker, details::Need, templates};
use crate::{
    budget::{self, Outcome},
    line::{self, Level, Role},
    tally::{Occurrences, round_robin},
    text::is_wordless,
    unit::{Class, Unit},
};

/// What follows further below its first line is no part of a report.
const MAX_REPORT_LINES: usize = 120;
/// A failed test may quote its source and all that it printed.
const MAX_TEST_REPORT_LINES: usize = 600;
/// A runner's next result may be indented this much more than a failed test's title.
const RESULT_INDENT: u16 = 4;
/// What failed this near the end is probably what stopped the run.
const NEAR_THE_END: usize = 40;
/// About what one failure takes with its cause. The budget says how many can lead.
const TOKENS_PER_FAILURE: usize = 70;
/// So many failures lead however small the budget is.
const MIN_LEADING: usize = 6;
/// So few repeats of one message are each likely to need their own fix.
const FEW_REPEATS: usize = 3;
/// Messages that share this many first words are nearly one kind.
const OPENING_WORDS: usize = 4;
/// Beyond this many tests that fail alike, their count says more than their names.
const MANY_REPEATS: usize = 16;
/// No budget holds the details of more reports.
const MAX_DETAILED: usize = 80;
/// Nor the first lines of more.
const MAX_OFFERED: usize = 600;

pub(super) fn find(log: &Log<'_>) -> Vec<Report> {
    let (mut reports, mut head) = (Vec::<Report>::new(), 0);
    while head < log.len() {
        if !log.opens_report(head) {
            head += 1;
            continue;
        }
        let traits = log.traits[head];
        let (start, reach) = match traits.role {
            Role::Title => (start_of_test(log, head), MAX_TEST_REPORT_LINES),
            _ => (head, MAX_REPORT_LINES),
        };
        while reports.pop_if(|report| report.head >= start).is_some() {}
        let below =
            (head + 1..log.len()).take(reach).take_while(|&line| log.continues_report(head, line)).count();
        let has_trace = log.role(head + 1) == Role::Frame;
        let is_failure = traits.role == Role::Title
            || has_trace && traits.level != Level::Warning
            || traits.level == Level::Failure && traits.is_outright;
        reports.push(Report { head, lines: start..head + 1 + below, is_failure });
        head += 1 + below;
    }
    reports
}

/// Some runners print a test's messages between its announcement and its result.
fn start_of_test(log: &Log<'_>, title: usize) -> usize {
    let is_boundary = |&line: &usize| {
        matches!(log.role(line), Role::Announcement | Role::Passing | Role::Skipped | Role::Title)
    };
    let boundary = (0..title).rev().take(MAX_REPORT_LINES).find(is_boundary);
    boundary.filter(|&line| log.role(line) == Role::Announcement).map_or(title, |line| line + 1)
}

impl Log<'_> {
    /// Whether details may follow this line.
    pub fn opens_report(&self, line: usize) -> bool {
        let traits = self.traits[line];
        match traits.role {
            Role::Title => true,
            Role::Comparison | Role::Totals | Role::Passing => false,
            Role::Heading => traits.level == Level::Failure,
            _ => traits.level > Level::Plain,
        }
    }

    /// Whether `line` still belongs to the report at `head`, given that the lines between them do.
    fn continues_report(&self, head: usize, line: usize) -> bool {
        let (top, traits) = (self.traits[head], self.traits[line]);
        let is_nested = traits.indent > top.indent && !traits.is_timed;
        let is_next_entry = top.is_timed && traits.is_timed && traits.indent <= top.indent;
        match traits.role {
            Role::Title | Role::Step | Role::Progress => false,
            Role::Passing | Role::Skipped | Role::Announcement => {
                top.role == Role::Title && traits.indent > top.indent + RESULT_INDENT
            }
            Role::Totals => is_nested && top.role == Role::Title,
            // Dashes head what a test printed.
            Role::Heading => {
                top.role == Role::Title && (is_nested || line::body(self.text(line)).starts_with('-'))
            }
            _ if top.role == Role::Title => !is_next_entry && line::job_mark(self.text(line)).is_none(),
            _ if self.opens_report(line) => {
                let explains_warning = is_nested
                    && top.level == Level::Warning
                    && !traits.is_located
                    && traits.role != Role::Diagnostic;
                let continues_message = is_nested
                    && top.role == Role::Diagnostic
                    && traits.role == Role::Text
                    && !traits.is_located;
                explains_warning
                    || continues_message
                    || traits.level < top.level.min(Level::Warning) && !is_next_entry
            }
            Role::Text if is_next_entry && self.is_routine(line) => false,
            Role::Text => !self.opens_next_paragraph(head, line),
            _ => true,
        }
    }

    /// Whether this line is the file or location that the next report is about.
    fn opens_next_paragraph(&self, head: usize, line: usize) -> bool {
        let (traits, text) = (self.traits[line], self.text(line));
        let is_location = traits.is_located && traits.indent == 0 && text.ends_with(':');
        if is_location && self.role(line + 1) == Role::Quote {
            return true;
        }
        self.lines.follows_blank(line)
            && traits.indent == 0
            && !self.text(line - 1).ends_with(':')
            && line > head + 1
            && traits.is_located == text.ends_with(':')
    }

    /// The last title of each failed test. Runners name a test as it runs, in its report and in a closing list.
    fn last_mentions(&self, failures: &[&Report]) -> FxHashMap<&str, usize> {
        let titles = failures.iter().map(|report| report.head).filter(|&head| self.role(head) == Role::Title);
        titles.map(|title| (self.test_name(title), title)).collect()
    }

    /// The most informative part of a title: its longest word if that is a name, and otherwise all of it.
    fn test_name(&self, title: usize) -> &str {
        let body = line::body(self.text(title));
        let subject = if body.contains("::") { body.split(" - ").next().unwrap_or(body) } else { body };
        let longest =
            subject.split_ascii_whitespace().filter(|word| !is_wordless(word)).max_by_key(|word| word.len());
        let Some(name) = longest.filter(|word| word.contains([':', '_', '/', '.'])) else { return body };
        // Python's runners give a test's file and class in one place, and not in another.
        match name.rfind("test_") {
            Some(at) if name.contains('.') && !name.ends_with(".py") => &name[at..],
            _ => name,
        }
    }

    /// The line under a title that names the test again and says where it failed, which makes the title needless.
    fn restated_title(&self, report: &Report) -> Option<usize> {
        let next = report.head + 1;
        let restates = self.role(report.head) == Role::Title
            && report.lines.contains(&next)
            && self.traits[next].level == Level::Failure
            && self.traits[next].is_located
            && self.text(next).contains(self.test_name(report.head));
        restates.then_some(next)
    }

    /// Reports with one kind say the same thing. A failed test is of the kind of its message.
    fn kind(&self, report: &Report) -> usize {
        let is_message = |&line: &usize| line != report.head && self.traits[line].level == Level::Failure;
        let message =
            if self.role(report.head) == Role::Title { report.lines.clone().find(is_message) } else { None };
        self.messages.id(message.unwrap_or(report.head))
    }
}

/// The first, the last, the second, the last but one and so on.
pub(super) fn from_both_ends<T>(items: Vec<T>) -> impl Iterator<Item = T> {
    let (mut items, mut is_front) = (items.into_iter(), false);
    std::iter::from_fn(move || {
        is_front = !is_front;
        if is_front { items.next() } else { items.next_back() }
    })
}

impl UnitMaker<'_, '_> {
    pub(super) fn reports(&mut self, reports: &[Report]) {
        let log = self.log;
        let has_outright_failure = reports.iter().any(|report| report.is_failure);
        let fails = |report: &&Report| {
            report.is_failure || !has_outright_failure && log.traits[report.head].level == Level::Failure
        };
        let (failures, others): (Vec<_>, Vec<_>) = reports.iter().partition(fails);
        self.failures(failures);
        self.warnings(others);
    }

    fn failures(&mut self, failures: Vec<&Report>) {
        let log = self.log;
        let last_mentions = log.last_mentions(&failures);
        let is_named_again = |report: &Report| {
            log.role(report.head) == Role::Title && last_mentions[log.test_name(report.head)] > report.head
        };
        // A bare result adds nothing to a later mention, where the names stand together.
        let (echoes, failures): (Vec<&Report>, _) =
            failures.into_iter().partition(|report| report.lines.len() == 1 && is_named_again(report));
        // Programs shrug off many errors. A test, a compiler, a trace or the end of the run vouches for one.
        let is_vouched_for = |(_, report): &(usize, &Report)| {
            matches!(log.role(report.head), Role::Title | Role::Diagnostic)
                || report.head + NEAR_THE_END >= log.len()
                || report.lines.clone().any(|line| log.traits[line].is_located)
        };
        let is_job = self.region.outcome == Outcome::FailedJob;
        let mut ordered = Vec::new();
        for round in self.round_robin_by_kind(failures).chunk_by(|a, b| a.0 == b.0) {
            let (vouched, others): (Vec<(usize, &Report)>, _) =
                round.iter().copied().partition(is_vouched_for);
            if is_job {
                ordered.extend(from_both_ends(vouched).chain(from_both_ends(others)));
            } else {
                // In one tool's output, later errors tend to follow from the first.
                ordered.extend(vouched.into_iter().chain(others));
            }
        }
        let leading = MIN_LEADING.max(self.budget / TOKENS_PER_FAILURE);
        for (place, (round, report)) in ordered.into_iter().enumerate().take(MAX_OFFERED) {
            let traits = log.traits[report.head];
            // Each failed test has a name of its own to show. A compiler or a server mostly repeats itself.
            let (leading_rounds, further_rounds) = match traits.role {
                Role::Title => (FEW_REPEATS, MANY_REPEATS),
                Role::Diagnostic => (1, FEW_REPEATS),
                _ if traits.is_timed => (1, FEW_REPEATS),
                _ => (2, 2 * FEW_REPEATS),
            };

            let classes = if traits.role == Role::Diagnostic && round == 0 && place >= FEW_REPEATS {
                // Such a line is whole in itself, so the variety of them says more than the details of one.
                [
                    if place < 2 * leading { Class::Failure } else { Class::FurtherFailure },
                    Class::FurtherCause,
                    Class::Context,
                    Class::Sample,
                ]
            } else if round < leading_rounds && place < leading {
                [Class::Failure, Class::Cause, Class::FurtherCause, Class::Context]
            } else if round > 0 && is_named_again(report) {
                [Class::Context, Class::Context, Class::Filler, Class::Filler]
            } else if round < further_rounds && round > 0 && traits.role == Role::Diagnostic {
                [Class::FurtherCause, Class::Context, Class::Filler, Class::Filler]
            } else if round < further_rounds {
                [Class::FurtherFailure, Class::FurtherCause, Class::Sample, Class::Filler]
            } else if traits.is_timed || traits.role == Role::Diagnostic && !is_job {
                [Class::Filler; 4]
            } else {
                [Class::Context, Class::Filler, Class::Filler, Class::Filler]
            };
            self.report(report, classes, round, place < MAX_DETAILED);
        }
        for echo in echoes.into_iter().take(MAX_DETAILED) {
            self.region.offer(Class::Sample, self.headed(echo.head, self.wide).if_new());
        }
    }

    fn warnings(&mut self, warnings: Vec<&Report>) {
        let log = self.log;
        // What stopped a program comes last, whatever its words.
        let last = warnings
            .last()
            .filter(|last| log.traits[last.lines.end..].iter().all(|below| below.level == Level::Plain));
        if let Some(last) = last.filter(|last| log.traits[last.head].level != Level::Warning) {
            self.report(last, [Class::Cause, Class::Warning, Class::Sample, Class::Filler], 0, true);
        }
        let mut rounds = self.round_robin_by_kind(warnings);
        // The gravest say most about what to do. Next come the commonest, or in a job those nearest its failure.
        let is_job = self.region.outcome == Outcome::FailedJob;
        rounds.sort_by_cached_key(|&(round, report)| {
            let gravest = report.lines.clone().map(|line| log.traits[line].level).max();
            let weight =
                if is_job { report.head } else { log.messages.peers(report.head).len().min(2 * FEW_REPEATS) };
            (round, std::cmp::Reverse((gravest, weight)))
        });
        for (place, (round, report)) in rounds.into_iter().enumerate().take(MAX_OFFERED) {
            let classes = match round {
                0 => [Class::Warning, Class::Context, Class::Sample, Class::Filler],
                _ if round < FEW_REPEATS
                    || log.role(report.head) == Role::Diagnostic && round < MANY_REPEATS =>
                {
                    [Class::Sample, Class::Filler, Class::Filler, Class::Filler]
                }
                _ if round < 2 * FEW_REPEATS => [Class::Filler; 4],
                _ => break,
            };
            self.report(report, classes, round, place < MAX_DETAILED && round < FEW_REPEATS);
        }
    }

    /// Within a kind, each file has its first report before any has its second.
    fn round_robin_by_kind<'r>(&self, reports: Vec<&'r Report>) -> Vec<(usize, &'r Report)> {
        let log = self.log;
        let file = |report: &Report| {
            let place =
                if log.traits[report.head].is_located { line::place(log.text(report.head)) } else { None };
            place.map(|place| place.file)
        };
        let kinds = reports.into_iter().map(|report| (log.kind(report), report));
        let by_file =
            round_robin(kinds, |&(kind, report)| (kind, file(report))).into_iter().map(|round| round.1);
        let mut rounds: Vec<_> = round_robin(by_file, |&(kind, _)| kind)
            .into_iter()
            .map(|(round, (_, report))| (round, report))
            .collect();
        // Messages that quote names in plain words look like many kinds, but still open alike.
        let mut openings = Occurrences::new();
        for (round, report) in
            rounds.iter_mut().filter(|(round, report)| *round == 0 && log.role(report.head) != Role::Title)
        {
            let text = log.text(report.head);
            let opening: Vec<_> = templates::words(line::diagnostic_message(text).unwrap_or(text))
                .take(OPENING_WORDS)
                .collect();
            if opening.len() == OPENING_WORDS {
                *round = openings.take(opening) / FEW_REPEATS;
            }
        }
        rounds.sort_by_key(|&(round, report)| (round, report.head));
        rounds
    }

    /// Offers a report's head and then its details, in the classes for the head and for each `Need`.
    fn report(
        &mut self,
        report: &Report,
        [head_class, main, side, rest]: [Class; 4],
        round: usize,
        with_details: bool,
    ) {
        let log = self.log;
        let head = log.restated_title(report).unwrap_or(report.head);
        let parent = log.headings.parent(report.head);
        let unit =
            self.headed(head, self.wide).with(parent.into_iter().chain(log.location_of(report)), self.narrow);
        let unit = unit.with(log.rest_of_comparison(head), self.wide);
        // The same words under another heading, or at another place, are another failure.
        let is_set_apart = unit.spans.len() > 1 || log.role(head) == Role::Title && report.lines.len() > 1;
        self.region.offer(
            head_class,
            if is_set_apart && (round == 0 || head_class <= Class::FurtherFailure) {
                unit
            } else {
                unit.if_new()
            },
        );
        if !with_details {
            return;
        }
        for (place, (need, line)) in log.details(report).into_iter().enumerate() {
            let (class, crop) = match need {
                Need::Main => (main, self.wide),
                Need::Name => (main.max(Class::FurtherFailure), self.wide),
                Need::Side => (side, self.narrow),
                Need::Rest if budget::is_ample(self.budget) => (rest, self.narrow),
                Need::Rest => continue,
            };
            let unit = Unit::line(line, crop).with(log.companions(line), crop).only_with(head);
            // Values reuse the words of their message, and later details make no sense without the first.
            let is_needed = log.role(line) == Role::Comparison && round < FEW_REPEATS
                || place == 0 && class == Class::Cause && round == 0;
            self.region.offer(class, if is_needed { unit } else { unit.if_new() });
            if need == Need::Main && round == 0 {
                self.offer_whole(line, side);
            }
        }
        self.offer_whole(head, side);
    }
}
