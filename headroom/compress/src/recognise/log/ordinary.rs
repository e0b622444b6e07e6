//! What is offered of the lines that report nothing: headings, what is rare, and examples of the routine.

use std::net::Ipv4Addr;

use rustc_hash::FxHashSet;

use super::{
    Report, UnitMaker,
    headings::{LABEL_STYLE, PARENT_STYLE, RECORD_STYLE},
    reports::from_both_ends,
    templates,
};
use crate::{
    budget::Outcome,
    columns::Contrast,
    line::{self, Level, Role, Traits},
    tally::{round_robin, tally},
    text::{is_most, is_share},
    unit::{Class, Unit},
    view::Style,
};

/// Lines outside the routine are events if the routine is this much of the output, and they are this few.
const ROUTINE_PERCENT: usize = 60;
const MAX_EVENTS: usize = 24;
/// With more lines that differ clearly, none of them is remarkable.
const MAX_CLEAR_OUTLIERS: usize = 12;
/// So many lines that differ only faintly may use spare room.
const FAINT_OUTLIERS: usize = 2;
/// So few lines are a remark on the regions beside them, and each counts.
const FEW_LINES: usize = 8;
/// A family with this share of the lines is what the output is about.
const MAIN_FAMILY_PERCENT: usize = 15;
/// A repeated line of this many words is a remark in its own right.
const SENTENCE_WORDS: usize = 6;
const MIN_REMARK_REPEATS: usize = 5;
/// With more headings than this, numbers are cheaper than a note on each gap.
const MAX_HEADINGS_WITH_GAPS: usize = 10;
/// How many lines under a heading say what its part is.
const OPENING_LINES: usize = 2;
/// So many first lines show what a list is like.
const ROUTINE_EXAMPLES: usize = 3;
/// So many places show what the threads were doing.
const MAX_FRAMES: usize = 6;
/// No budget holds more lines of one sort.
const MAX_OFFERED: usize = 400;

impl UnitMaker<'_, '_> {
    pub(super) fn ordinary(&mut self, reports: &[Report]) {
        let log = self.log;
        self.removals();
        self.headings();
        let outliers = log.outliers();
        let are_few =
            outliers.iter().filter(|outlier| outlier.0 == Contrast::Clear).count() <= MAX_CLEAR_OUTLIERS;
        let firm = outliers.iter().filter(|outlier| outlier.0 != Contrast::Faint).count();
        for (contrast, line) in outliers.into_iter().take(firm.min(2 * MAX_CLEAR_OUTLIERS) + FAINT_OUTLIERS) {
            let class = match contrast {
                Contrast::Clear if are_few => Class::Unusual,
                Contrast::Clear | Contrast::Repeated => Class::Context,
                Contrast::Faint => Class::Filler,
            };
            self.offer_line(class, line);
        }
        let suspect_passes = (0..log.len())
            .filter(|&line| log.role(line) == Role::Passing && log.traits[line].level > Level::Plain);
        suspect_passes.take(MAX_CLEAR_OUTLIERS).for_each(|line| self.offer_line(Class::Context, line));
        self.frames();
        self.examples();
        self.rare_lines(reports);
    }

    /// In a plan or a dry run, each of the few items that are lost matters more than any of the rest.
    fn removals(&mut self) {
        let log = self.log;
        if self.region.outcome != Outcome::Clean {
            return;
        }
        let is_removal = |&line: &usize| {
            matches!(log.role(line), Role::Text | Role::Heading)
                && !log.traits[line].is_timed
                && log.traits[line].level < Level::Warning
                && line::tells_removal(log.text(line))
        };
        let removals: Vec<_> = (0..log.len()).filter(is_removal).take(MAX_OFFERED).collect();
        // Advice may have such a word too, but is long or the same each time.
        let uses = tally(removals.iter().map(|&line| log.text(line)));
        let is_item = |&&line: &&usize| {
            uses.contains(&(log.text(line), 1)) && templates::words(log.text(line)).count() <= SENTENCE_WORDS
        };
        if removals.len() <= FEW_LINES || !is_most(removals.len(), log.len()) {
            let class = if removals.len() <= MAX_EVENTS { Class::Heading } else { Class::Context };
            removals.iter().filter(is_item).for_each(|&line| self.offer_line(class, line));
        }
    }

    fn offer_line(&mut self, class: Class, line: usize) {
        let parent = self.log.headings.parent(line).filter(|&parent| line::announces(self.log.text(parent)));
        self.region.offer(class, self.headed(line, self.narrow).with(parent, self.narrow));
    }

    /// Where nothing failed, the headings are the outline. Where something did, they say what else ran.
    fn headings(&mut self) {
        let log = self.log;
        let mut headings: Vec<_> = (0..log.len()).filter(|&line| log.role(line) == Role::Heading).collect();
        let names: Vec<_> =
            headings.iter().copied().filter(|&line| log.traits[line].heading_style == RECORD_STYLE).collect();
        // One record in full says more than the names of all.
        if let [first, second, ..] = names[..] {
            self.region.offer(Class::Context, Unit::lines((first..second).take(FEW_LINES), self.narrow));
            self.region.items = Some(("record", names));
        }
        let is_clean = self.region.outcome == Outcome::Clean;
        let has_reports =
            log.traits.iter().any(|traits| traits.level > Level::Plain && traits.role != Role::Heading);
        if is_clean && !has_reports && headings.len() > MAX_HEADINGS_WITH_GAPS {
            self.region.style = Style::Numbered;
        }
        let are_few = headings.len() <= MAX_HEADINGS_WITH_GAPS;
        headings
            .sort_by_key(|&line| (log.traits[line].level == Level::Plain, log.headings.above(line).count()));
        let subject =
            |&line: &usize| (log.messages.id(line), line::place(log.text(line)).map(|place| place.file));
        let is_short = headings.len() <= MAX_HEADINGS_WITH_GAPS / 2;
        for (round, line) in round_robin(headings, subject).into_iter().take(MAX_OFFERED) {
            let (own, opening) = match (log.traits[line].level, is_clean) {
                _ if log.traits[line].heading_style == LABEL_STYLE => (Class::Heading, Class::Context),
                _ if log.traits[line].heading_style == RECORD_STYLE => (Class::Filler, Class::Filler),
                (Level::Trouble, true) => (Class::Outline, Class::Filler),
                (Level::Trouble | Level::Failure, _) => (Class::Context, Class::Filler),
                (_, true) if are_few || round == 0 && log.traits[line].heading_style != PARENT_STYLE => {
                    (Class::Heading, Class::Context)
                }
                (_, true) if !has_reports => (Class::Context, Class::Filler),
                (_, false) if is_short => (Class::Unusual, Class::Context),
                (_, false) if are_few => (Class::Filler, Class::Filler),
                // Many headings around a few reports add nothing to those that the reports bring.
                _ if round > 0 => continue,
                _ => (Class::Filler, Class::Filler),
            };
            self.region.offer(own, self.headed(line, self.narrow).if_new());
            let is_label = log.traits[line].heading_style == LABEL_STYLE;
            let is_opening = |&below: &usize| {
                matches!(log.role(below), Role::Text | Role::Totals) && (is_label || !log.is_routine(below))
            };
            for below in (line + 1..log.len()).take(OPENING_LINES).take_while(is_opening) {
                self.region.offer(opening, Unit::line(below, self.narrow).only_with(line));
            }
        }
    }

    /// The program's own frames that no report accounts for, as in a dump of its threads.
    fn frames(&mut self) {
        let log = self.log;
        let is_own = |&line: &usize| {
            log.role(line) == Role::Frame && log.traits[line].is_located && !log.traits[line].is_in_library
        };
        let mut seen = FxHashSet::default();
        let is_new = |&line: &usize| seen.insert(log.place_text(line));
        for line in (0..log.len()).filter(is_own).take(MAX_OFFERED).filter(is_new).take(MAX_FRAMES) {
            // Without the line that opens its trace, a frame would seem part of the trace before.
            let is_of_trace = |above: usize| {
                log.role(above) == Role::Frame || log.traits[above].indent > log.traits[line].indent
            };
            let opening = (0..line).rev().take(MAX_OFFERED).find(|&above| !is_of_trace(above));
            self.region.offer(
                Class::Sample,
                self.headed(line, self.narrow)
                    .with(log.companions(line).into_iter().chain(opening), self.narrow)
                    .if_new(),
            );
        }
    }

    /// The first line, and one line of each large family, so that the ordinary case is seen.
    fn examples(&mut self) {
        let log = self.log;
        if !matches!(log.role(0), Role::Decoration | Role::Passing) {
            self.offer_line(
                if self.region.outcome == Outcome::Clean { Class::Heading } else { Class::Context },
                0,
            );
        }
        // Where the first line's key recurs, it opens each record of several.
        let key = log.text(0).split_once(": ").map(|(key, _)| key);
        let opens_record =
            |&line: &usize| log.text(line).split_once(": ").is_some_and(|(own, _)| Some(own) == key);
        let openings: Vec<_> = if key.is_some() && self.region.outcome == Outcome::Clean {
            (1..log.len()).filter(opens_record).collect()
        } else {
            Vec::new()
        };
        if openings.len() * FEW_LINES < log.len() {
            self.region.offer_all(
                Class::Context,
                openings
                    .into_iter()
                    .map(|line| Unit::lines(line..log.len().min(line + OPENING_LINES), self.narrow)),
            );
        }
        for members in
            log.families.all().filter(|members| log.is_routine(members[0] as usize)).take(MAX_OFFERED)
        {
            let first = members[0] as usize;
            if log.traits[first].level == Level::Plain
                && matches!(log.role(first), Role::Text | Role::Totals | Role::Skipped)
            {
                let is_main = is_share(members.len(), log.len(), MAIN_FAMILY_PERCENT);
                self.offer_line(if is_main { Class::Context } else { Class::Filler }, first);
            }
        }
        for members in
            log.messages.all().filter(|members| members.len() >= MIN_REMARK_REPEATS).take(MAX_OFFERED)
        {
            let (first, traits) = (members[0] as usize, log.traits[members[0] as usize]);
            if traits.role == Role::Text
                && !traits.is_timed
                && templates::words(log.text(first)).count() >= SENTENCE_WORDS
            {
                self.offer_line(Class::Context, first);
            }
        }
    }

    fn rare_lines(&mut self, reports: &[Report]) {
        let log = self.log;
        let mut is_detail = vec![false; log.len()];
        reports
            .iter()
            .filter(|report| report.is_failure)
            .for_each(|report| is_detail[report.lines.clone()].fill(true));
        let is_event = |line: usize| {
            match log.traits[line] {
                Traits { tells_event: false, .. } => false,
                Traits { is_timed: true, .. } => log.messages.peers(line).len() <= 2,
                // Such as the few rows of a plan that delete something.
                _ => {
                    log.families.peers(line).len() <= MAX_EVENTS
                        && !is_most(log.families.peers(line).len(), log.len())
                }
            }
        };
        let is_plain = |&line: &usize| {
            matches!(log.role(line), Role::Text | Role::Skipped | Role::Change | Role::Comparison)
                && log.traits[line].level == Level::Plain
                && !is_detail[line]
                && !log.lines.line(line).is_overwritten
        };
        let (routine, rare): (Vec<_>, Vec<_>) =
            (0..log.len()).filter(is_plain).partition(|&line| log.is_routine(line) && !is_event(line));
        let is_name = |line: usize| log.traits[line].heading_style == RECORD_STYLE;
        let all_routine = (0..log.len()).filter(|&line| log.is_routine(line) || is_name(line)).count();
        let are_events = rare.len() <= MAX_EVENTS && is_share(all_routine, log.len(), ROUTINE_PERCENT)
            || log.len() <= FEW_LINES;
        let is_clean = self.region.outcome == Outcome::Clean;
        let mut rounds = round_robin(from_both_ends(rare), |&line| log.messages.id(line));
        rounds.sort_by_cached_key(|&(round, line)| {
            let traits = log.traits[line];
            (
                round,
                !(traits.tells_event
                    || traits.tells_success
                    || traits.is_located
                    || traits.role == Role::Change
                    || has_address(log.text(line))),
                has_no_value(log.text(line)),
                traits.indent > 0,
                !log.lines.follows_blank(line),
            )
        });
        for (place, (round, line)) in rounds.into_iter().enumerate().take(MAX_OFFERED) {
            let is_informative =
                place < FEW_LINES / 2 && (has_address(log.text(line)) || log.role(line) == Role::Change);
            let class = match (are_events && round < 2 || is_informative, is_clean) {
                (true, true) => Class::Unusual,
                (true, false) => Class::Context,
                (false, true) => Class::Sample,
                (false, false) => Class::Filler,
            };
            self.offer_line(class, line);
            if log.len() < OPENING_LINES + 2 {
                self.offer_whole(line, Class::Filler);
            }
        }
        // Where nothing stands out, the ends are the best guess.
        let names: Vec<_> = routine
            .into_iter()
            .filter(|&line| log.role(line) == Role::Text && !log.traits[line].is_timed)
            .collect();
        if is_clean && reports.is_empty() {
            for &line in names.iter().take(ROUTINE_EXAMPLES).chain(names.last()) {
                self.region.offer(Class::Filler, self.headed(line, self.narrow).if_new());
            }
        }
    }
}

/// Whether a line gives an IPv4 address, which is what most reports on a network are asked for.
fn has_address(text: &str) -> bool {
    let is_address = |word: &str| {
        word.parse::<Ipv4Addr>().is_ok_and(|address| !address.is_loopback() && !address.is_unspecified())
    };
    text.matches('.').nth(2).is_some() && text.split([' ', '/', ':', '=', '(']).any(is_address)
}

/// Whether a line is a setting that is empty or left at its default.
fn has_no_value(text: &str) -> bool {
    [" --", " N/A", " no", " none", " 0", "(default)", " \"\"", " null"]
        .iter()
        .any(|ending| text.ends_with(ending))
}
