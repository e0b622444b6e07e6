//! Ties each failure to what explains it: its test, its message, the values compared and its location.

use super::{
    Log,
    worth::{Appraisal, VITAL, is_advice},
};
use crate::{
    crop,
    signs::{self, Level, Role},
};

/// How far from a failure its details are looked for.
const REACH: usize = 120;

impl Appraisal<'_> {
    pub(super) fn value_reports(&mut self) {
        self.link_to_headings();
        self.link_to_first_marked();
        for head in 0..self.log.len() {
            if self.log.opens_report(head) && self.worth[head].value > 0.0 {
                let scale = (self.worth[head].value / VITAL).min(1.0);
                self.value_lines_below(head, scale);
                self.value_frames_above(head, scale);
                self.value_output_above(head);
                self.find_location_above(head);
            }
        }
    }

    fn attach(&mut self, line: usize, head: usize, value: f32) {
        // A line that is worth more on its own is not tied to a report that may be cut as a repeat.
        if value >= self.worth[line].value || self.log.signs[line].indent > self.log.signs[head].indent {
            self.worth[line].needs = Some(head as u32);
        }
        self.raise(line, value);
    }

    /// A message under a test's title or a file's name must not appear to belong to an earlier one.
    fn link_to_headings(&mut self) {
        let log = self.log;
        let (mut title, mut file, mut has_failed) = (None::<usize>, None::<usize>, false);
        let mut running = None;
        for (line, signs) in log.signs.iter().enumerate() {
            let text = log.document.text(line);
            has_failed |= signs.level == Level::Failure;
            let is_next_entry = signs.stamped && title.is_some_and(|title| log.signs[title].stamped);
            running = match signs.role {
                Role::Announcement => Some(line),
                Role::Passing | Role::Title | Role::Totals => None,
                _ => running.filter(|&start| line - start < 12),
            };
            let names_file =
                signs::is_file_heading(text.trim_start()) && !signs.located || log.is_located_heading(line);
            match signs.role {
                Role::Title => {
                    title = Some(line);
                    // Runners list their failures under titles once something has failed.
                    self.raise(line, if has_failed { 0.85 * VITAL } else { 0.0 });
                }
                Role::Passing | Role::Announcement => {
                    title = title.filter(|&title| {
                        signs.indent > log.signs[title].indent && log.signs[title].level == Level::Plain
                    })
                }
                Role::Totals if signs.indent == 0 => title = None,
                Role::Diagnostic if !signs.located => self.worth[line].needs = file.map(|file| file as u32),
                Role::Diagnostic if signs.indent > 0 => {
                    self.worth[line].needs = running.map(|test| test as u32)
                }
                Role::Text if names_file && (signs.indent == 0 || log.document.follows_blank(line)) => {
                    file = Some(line)
                }
                _ if text.starts_with("====") || is_next_entry => title = None,
                _ => {}
            }
            let Some(title) = title.filter(|&title| title < line && line - title < REACH) else { continue };
            if signs.level == Level::Failure {
                let name =
                    signs::terms(log.document.text(title)).map(|term| term.1).max_by_key(|term| term.len());
                let repeats_name =
                    name.is_some_and(|name| name.len() > 4 && text.contains(name) && signs.located);
                if !repeats_name && signs.indent + 2 >= log.signs[title].indent {
                    self.worth[line].needs = Some(title as u32);
                    self.raise(title, 0.9 * VITAL);
                }
            }
        }
    }

    /// Where every line of a failure carries a mark, the first says what failed and the rest explain it.
    fn link_to_first_marked(&mut self) {
        let mut first = None;
        for (line, text) in self.log.document.texts().enumerate() {
            first = (text == "E" || text.starts_with("E  ")).then(|| first.unwrap_or(line));
            if let Some(first) = first.filter(|&first| first < line) {
                self.worth[line].needs = Some(first as u32);
                self.worth[line].value = self.worth[line].value.min(match text {
                    _ if text.contains(" != ") => VITAL,
                    _ if text.contains(" -v") || text.contains("'-v") => 1.0,
                    _ => 8.0,
                });
            }
        }
    }

    fn value_lines_below(&mut self, head: usize, scale: f32) {
        let log = self.log;
        let top = log.signs[head];
        let (mut texts, mut places, mut comparisons) = (0.0f32, usize::from(top.located), 0);
        for line in (head + 1..log.len()).take(REACH).take_while(|&line| log.continues_report(head, line)) {
            let (signs, text) = (log.signs[line], log.document.text(line));
            let value = match signs.role {
                Role::Comparison if signs::is_legend(text) => continue,
                Role::Comparison => {
                    comparisons += 1;
                    if comparisons <= 6 { 8.5 } else { 3.0 }
                }
                Role::Quote if text.contains("expected") && text.contains("found") => 6.5,
                Role::Quote if signs::body(text).starts_with('>') => 3.0,
                Role::Quote if signs::body(text).starts_with('❱') => 7.0,
                Role::Quote | Role::Decoration => continue,
                _ if signs.level == Level::Failure && top.level == Level::Warning => {
                    // A grave detail makes its report as grave, at least for the first of its kind.
                    self.raise(head, if log.messages.rank(head) == 0 { VITAL } else { 0.0 });
                    0.0
                }
                _ if signs.level == Level::Failure || is_python_frame(log, line) => continue,
                _ if is_listed(log, head, line) => 0.98 * VITAL / scale,
                _ if signs.library
                    || is_advice(text)
                    || is_python_frame(log, line - 1)
                    || text.contains("https://") && line > head + 1 =>
                {
                    self.worth[line].value = self.worth[line].value.min(1.0);
                    continue;
                }
                _ if signs.located => {
                    places += 1;
                    if places == 1 && line - head < 20 {
                        self.worth[head].brings = Some(line as u32);
                    }
                    let is_outermost = log.signs.get(line + 2).is_none_or(|next| next.role != Role::Frame);
                    [9.0, 6.5, 3.5, 3.5].get(places - 1).copied().unwrap_or(if is_outermost {
                        3.5
                    } else {
                        0.0
                    })
                }
                Role::Frame if line == head + 1 => 4.0,
                Role::Frame => continue,
                _ if is_routine_beside(log, head, line) => continue,
                _ if is_announced(log, line) => 9.5,
                _ if log.signs.get(line + 1).is_some_and(|next| next.role == Role::Decoration)
                    && top.located =>
                {
                    3.0
                }
                _ => {
                    texts += 1.0;
                    7.0 / texts.powf(0.6)
                }
            };
            self.attach(line, head, value * scale);
            if is_location_of_line_above(log, line) {
                self.attach(line - 1, head, value * scale);
                self.worth[line].needs = Some(line as u32 - 1);
            }
        }
    }

    /// Python puts the innermost frame last, just above the exception.
    fn value_frames_above(&mut self, head: usize, scale: f32) {
        let log = self.log;
        let is_drawn = |line: usize| log.document.text(line).trim_start().starts_with(crop::is_drawn);
        let inside = |&line: &usize| log.signs[line].indent > log.signs[head].indent || is_drawn(line);
        let frames =
            (0..head).rev().take(REACH).take_while(inside).filter(|&line| is_python_frame(log, line));
        for (line, value) in frames.filter(|&line| !log.signs[line].library).zip([9.0, 6.0, 2.5]) {
            self.attach(line, head, value * scale);
            if line + 1 < head
                && !matches!(log.signs[line + 1].role, Role::Frame | Role::Quote)
                && !is_drawn(line + 1)
            {
                self.attach(line + 1, line, value * scale * 0.35);
            }
        }
    }

    /// Some linters give the location first, on a line of its own that opens a paragraph.
    fn find_location_above(&mut self, head: usize) {
        let log = self.log;
        let opening = (0..=head).rev().take(8).find(|&line| log.document.follows_blank(line));
        let is_location = |&line: &usize| {
            log.signs[line].located
                && (log.signs[line].role == Role::Text
                    || is_python_frame(log, line) && log.signs[line].indent == 0)
                && log.signs[line].level == Level::Plain
                && log.document.text(line).split(' ').count() <= 6
        };
        if head > 0
            && signs::body(log.document.text(head)).starts_with("^ ")
            && self.worth[head].brings.is_none()
        {
            // A caret points into the line above.
            self.worth[head].brings = Some(head as u32 - 1);
        } else if !log.signs[head].located && self.worth[head].brings.is_none() {
            let quotes_above = (0..head)
                .rev()
                .take(8)
                .find(|&line| !matches!(log.signs[line].role, Role::Quote | Role::Decoration));
            let above = quotes_above
                .filter(|&line| log.is_location_heading(line))
                .or(head.checked_sub(1).filter(is_location));
            let title = self.worth[head]
                .needs
                .map(|title| title as usize)
                .filter(|&title| log.signs[title].role == Role::Title);
            let in_test = || {
                (title? + 1..head).rev().take(4).find(|line| is_location(line) && !log.signs[*line].library)
            };
            self.worth[head].brings =
                above.or(opening.filter(is_location)).or_else(in_test).map(|line| line as u32);
        }
    }

    /// Some runners print a test's messages between its announcement and its verdict.
    fn value_output_above(&mut self, verdict: usize) {
        let log = self.log;
        let is_boundary =
            |&line: &usize| matches!(log.signs[line].role, Role::Announcement | Role::Passing | Role::Title);
        let start = (0..verdict)
            .rev()
            .take(12)
            .find(is_boundary)
            .filter(|&line| log.signs[line].role == Role::Announcement);
        if let Some(start) = start.filter(|_| log.signs[verdict].role == Role::Title) {
            (start + 1..verdict)
                .for_each(|line| self.attach(line, verdict, 9.0 - 0.5 * (line - start) as f32));
        }
    }
}

/// Whether the line before ends by promising this one.
fn is_announced(log: &Log<'_>, line: usize) -> bool {
    let (above, signs) = (log.document.text(line - 1), log.signs[line - 1]);
    signs::announces(above)
        && (signs.level > Level::Plain
            || signs.role == Role::Comparison
            || above.split_whitespace().count() > 3)
}

/// Whether `line` is a one-word item of a list that `head` announces, such as the names of failed tests.
fn is_listed(log: &Log<'_>, head: usize, line: usize) -> bool {
    let is_item = |item: usize| {
        log.signs[item].indent > log.signs[head].indent && !log.document.text(item).trim_start().contains(' ')
    };
    signs::announces(log.document.text(head)) && (head + 1..=line).all(is_item)
}

/// A frame of a traceback, innermost last. Python's crash dumps run the other way and lack the comma.
fn is_python_frame(log: &Log<'_>, line: usize) -> bool {
    let text = log.document.text(line);
    let is_classic =
        || signs::body(text).starts_with("File ") && text.contains(", in ") == text.contains(" in ");
    log.signs[line].role == Role::Frame && (is_classic() || signs::is_call_site(signs::body(text)))
}

/// Rust puts a frame's function on one line and its location on the next.
fn is_location_of_line_above(log: &Log<'_>, line: usize) -> bool {
    let (above, signs) = (log.signs[line - 1], log.signs[line]);
    let is_pair = above.role == Role::Frame && !above.located && signs.role == Role::Frame && signs.located;
    is_pair && signs.indent > above.indent
}

/// Whether `line` goes with successes as well, and so says nothing about this failure.
fn is_routine_beside(log: &Log<'_>, head: usize, line: usize) -> bool {
    log.is_routine(line) && log.families.peers(line).len() > 2 * log.families.peers(head).len() + 8
}
