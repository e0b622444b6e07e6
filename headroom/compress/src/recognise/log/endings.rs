//! Tools close with how it went.

use super::UnitMaker;
use crate::{
    budget::Outcome,
    crop::Crop,
    line::{Level, Role},
    tally::{Occurrences, round_robin},
    unit::{Class, Unit},
};

/// Totals are looked for among this many last lines, and a bare success or failure among fewer.
const TOTALS_REACH: usize = 14;
const RESULT_REACH: usize = 5;
/// A run ends with its totals, its result and its exit status.
const MAX_VERDICTS: usize = 3;
/// A failed job's last lines are its author's own account, whatever their words.
const LAST_WORDS: usize = 8;
/// How many last lines are offered: of a job, where they are most of the account, and of any other run.
const JOB_TAIL_LINES: usize = 120;
const RUN_TAIL_LINES: usize = 3;
/// How many lines with one message the tail may hold.
const TAIL_REPEATS: usize = 4;
/// So many lines with one message are a list, of which a few say enough.
const LONG_LIST_LINES: usize = 20;
const LIST_SAMPLES: usize = 2;
/// The most that is shown of one line, where room is left.
const WHOLE_LINE_BYTES: usize = 700;
/// A line with more options than this is a command, and no message.
const MAX_OPTIONS: usize = 12;

/// Whether such a line only says that the run goes on.
fn is_noise(role: Role) -> bool {
    matches!(role, Role::Passing | Role::Skipped | Role::Announcement | Role::Step | Role::Progress)
}

impl<'l, 'a> UnitMaker<'l, 'a> {
    /// The lines that say something, from the last up.
    fn closing_lines(&self) -> impl Iterator<Item = usize> + use<'l, 'a> {
        let log = self.log;
        let speaks = |&line: &usize| {
            !matches!(log.role(line), Role::Decoration | Role::Quote | Role::Frame | Role::Advice)
                && !log.lines.line(line).is_overwritten
        };
        (0..log.len()).rev().filter(speaks)
    }

    /// Passes only the first few lines of each long list, so that a teardown or a table cannot use up the reach.
    fn without_long_lists(&self) -> impl FnMut(&usize) -> bool + use<'l, 'a> {
        let (log, mut repeats) = (self.log, Occurrences::new());
        move |&line| {
            repeats.take(log.messages.id(line)) < LIST_SAMPLES
                || log.role(line) != Role::Text
                || log.messages.peers(line).len() < LONG_LIST_LINES
        }
    }

    pub(super) fn verdicts(&mut self) {
        let log = self.log;
        let mut verdicts = 0;
        for (back, line) in self.closing_lines().take(TOTALS_REACH).enumerate() {
            let (traits, is_rare) = (log.traits[line], !log.is_routine(line));
            let is_total = traits.role == Role::Totals && (is_rare || back == 0);
            // One of many passes is no verdict, but a lone one is.
            let tells_success = if traits.role == Role::Passing {
                log.messages.peers(line).len() <= MAX_VERDICTS
            } else {
                traits.tells_success
            };
            let is_result = (traits.level == Level::Failure || tells_success)
                && !log.text(line).ends_with(" 0")
                && (is_total || is_rare && back < RESULT_REACH && traits.role != Role::Diagnostic);
            let is_last_word = back == 0 && (is_total || is_rare && traits.indent == 0);
            let is_of_whole_run = is_total && log.messages.peers(line).len() == 1;
            let unit =
                if is_of_whole_run { Unit::line(line, self.wide) } else { self.headed(line, self.wide) };
            if (is_result || traits.tells_bad_exit) && verdicts < MAX_VERDICTS + usize::from(is_total)
                || is_last_word
            {
                verdicts += usize::from(is_result);
                self.region.offer(Class::Verdict, unit);
                if is_result {
                    self.offer_whole(line, Class::Unusual);
                }
            } else if is_total {
                self.region.offer(if back < RESULT_REACH { Class::Unusual } else { Class::Context }, unit);
            }
        }
        self.earlier_totals();
    }

    /// A run of several suites or tools has totals all along.
    fn earlier_totals(&mut self) {
        let log = self.log;
        let totals = (0..log.len()).rev().filter(|&line| log.role(line) == Role::Totals);
        for (round, line) in round_robin(totals, |&line| log.messages.id(line)) {
            let (traits, is_rare) = (log.traits[line], log.messages.peers(line).len() <= MAX_VERDICTS);
            let class = match traits.level {
                Level::Failure if round == 0 => Class::Cause,
                Level::Failure => Class::FurtherCause,
                _ if !is_rare || log.text(line).ends_with(" 0") => continue,
                _ if traits.tells_success
                    && round == 0
                    && log.role(line + 1) == Role::Totals
                    && log.traits[line + 1].level == Level::Failure =>
                {
                    Class::Cause
                }
                _ if traits.tells_success || traits.level > Level::Plain => Class::Warning,
                _ => Class::Context,
            };
            if !self.region.is_full(class) {
                self.region.offer(class, self.headed(line, self.wide));
            }
        }
    }

    pub(super) fn last_words(&mut self) {
        let log = self.log;
        let is_job = self.region.outcome == Outcome::FailedJob;
        let mut repeats = Occurrences::new();
        let mut place = 0;
        let mut is_sample = self.without_long_lists();
        let lines = self.closing_lines().filter(|line| !is_job || is_sample(line));
        for line in lines.take(if is_job { JOB_TAIL_LINES } else { RUN_TAIL_LINES }) {
            let is_repeat =
                repeats.take(log.messages.id(line)) >= TAIL_REPEATS || !is_job && log.is_routine(line);
            // What a job was doing when it was stopped may be any line.
            if (is_noise(log.role(line)) || is_repeat) && place > if is_job { RUN_TAIL_LINES } else { 0 } {
                continue;
            }
            let is_of_list = log.messages.peers(line).len() >= LONG_LIST_LINES;
            let class = if is_job && place < LAST_WORDS && (place <= RUN_TAIL_LINES || !is_of_list) {
                Class::LastWords
            } else {
                Class::Context
            };
            self.region.offer(class, self.headed(line, self.narrow).if_new());
            // Samples of a list must not take the places of the lines that are said once.
            place += usize::from(place <= RUN_TAIL_LINES || !is_of_list);
        }
        if is_job {
            self.tail(Class::Sample, JOB_TAIL_LINES);
        }
    }

    /// The last lines as they come, quoted code and frames too, since a reader of a job's log starts there.
    pub(super) fn tail(&mut self, class: Class, count: usize) {
        let log = self.log;
        let says_little = |line: usize| {
            is_noise(log.role(line))
                || log.role(line) == Role::Decoration
                || log.traits[line].is_in_library
                || log.lines.line(line).is_overwritten
                || log.messages.peers(line).len() > count
        };
        for line in (0..log.len())
            .rev()
            .filter(|&line| !says_little(line))
            .filter(self.without_long_lists())
            .take(count)
        {
            self.region.offer(class, self.headed(line, self.narrow).if_new());
        }
    }

    /// Offers more of a long line that is shown. A command line's many options are not worth it.
    pub(super) fn offer_whole(&mut self, line: usize, class: Class) {
        let text = self.log.text(line);
        let is_command_line = || text.matches(" -").nth(MAX_OPTIONS).is_some() || text.contains("\" \"");
        if text.len() > super::OTHER_BYTES && !is_command_line() {
            self.region.offer(class, Unit::line(line, Crop::Gist(WHOLE_LINE_BYTES)).only_with(line));
        }
    }
}
