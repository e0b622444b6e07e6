//! The general path, for any output of no special shape: test runs, builds, logs and traces.
//!
//! It knows no tool. Lines are read for signs of failure, grouped by template to find what is rare,
//! valued together with what explains them, and then picked while they add something new.

mod kinds;
mod notes;
mod select;
mod worth;

use std::ops::Range;

use kinds::Groups;
pub(crate) use notes::describe_routine;

use crate::{
    columns::MIN_ROWS,
    crop,
    document::Document,
    signs::{self, Level, Role, Signs},
    view::{Style, View},
};

pub(crate) struct Log<'a> {
    pub document: &'a Document<'a>,
    pub signs: Vec<Signs>,
    pub messages: Groups,
    pub families: Groups,
    /// The share of lines that are in large families.
    routine_share: f32,
}

pub(crate) fn shorten<'a>(document: &'a Document<'a>) -> View<'a> {
    let log = Log::new(document);
    let mut view = View::new(document, Style::Gaps);
    notes::count_by_file(&log, &mut view);
    select::select(&log, worth::appraise(&log), &mut view);
    view.close_small_gaps();
    notes::count_cuts(&log, &mut view);
    view
}

/// A line in about `width` bytes, with the words that report trouble among them.
pub(crate) fn shown(text: &str, width: usize) -> String {
    if text.len() > 4_000 {
        return crop::ends(text, width, signs::focus(text));
    }
    let text = crop::bulk(text);
    crop::ends(&text, width, (text.len() > width).then(|| signs::focus(&text)).flatten())
}

impl<'a> Log<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        let mut signs: Vec<_> = document.texts().map(Signs::of).collect();
        settle_by_neighbours(document, &mut signs);
        let messages = kinds::messages(document, &signs);
        let families = kinds::families(document, &signs, &messages);
        let routine = (0..signs.len()).filter(|&line| families.peers(line).len() >= MIN_ROWS).count();
        Self { document, routine_share: routine as f32 / signs.len() as f32, signs, messages, families }
    }

    pub fn len(&self) -> usize {
        self.signs.len()
    }

    pub fn odd_lines(&self) -> impl Iterator<Item = usize> {
        kinds::odd_lines(self.document, &self.signs, &self.families).into_keys()
    }

    /// Whether details may follow this line.
    pub fn opens_report(&self, line: usize) -> bool {
        let signs = self.signs[line];
        signs.level > Level::Plain && !matches!(signs.role, Role::Comparison | Role::Totals)
            || signs.role == Role::Title
    }

    /// Whether `line` still belongs to the report at `head`, given that the lines between them do.
    pub fn continues_report(&self, head: usize, line: usize) -> bool {
        let (top, signs) = (self.signs[head], self.signs[line]);
        let is_next_report = self.opens_report(line)
            && (signs.level >= top.level.min(Level::Warning) || signs.role == Role::Title);
        let is_next_entry = top.stamped
            && signs.stamped
            && signs.indent <= top.indent
            && signs.role == Role::Text
            && self.families.peers(line).len() >= MIN_ROWS;
        let is_next_paragraph = self.document.follows_blank(line)
            && signs.indent == 0
            && signs.role == Role::Text
            && !signs.located
            && line > head + 1;
        !(is_next_report
            || is_next_entry
            || is_next_paragraph
            || matches!(signs.role, Role::Passing | Role::Announcement | Role::Progress | Role::Totals))
    }

    /// The rest of the comparison that `line` is part of: expected is never shown without actual.
    fn other_sides(&self, line: usize) -> Range<usize> {
        let compares = |line: &usize| self.signs[*line].role == Role::Comparison;
        if !compares(&line) {
            return line..line;
        }
        let first = (line.saturating_sub(3)..line).find(compares).unwrap_or(line);
        let last = (line..self.len()).take(4).filter(compares).last().unwrap_or(line);
        first..last + 1
    }

    /// The line that says what `line` is about: the one it is nested in, or the statement that it answers.
    fn context(&self, line: usize) -> Option<usize> {
        let signs = self.signs[line];
        let context = if signs.indent > 0 {
            (0..line).rev().take(200).find(|&above| self.signs[above].indent < signs.indent)
        } else {
            line.checked_sub(1).filter(|_| {
                signs.level == Level::Failure && !signs.stamped && !self.document.follows_blank(line)
            })
        };
        context.filter(|&context| {
            self.signs[context].role == Role::Text
                && signs.role != Role::Frame
                && self.signs[context].indent <= signs.indent
        })
    }
}

/// Corrects what a line alone gets wrong: quoted code may say "error", and a bullet is no diff.
fn settle_by_neighbours(document: &Document<'_>, signs: &mut [Signs]) {
    let opens_with = |line: usize, sign: char| {
        signs::body(document.text(line)).trim_start_matches(['E', ' ']).starts_with(sign)
    };
    for line in 0..signs.len() {
        let under_frame =
            line > 0 && signs[line - 1].role == Role::Frame && signs[line].indent > signs[line - 1].indent;
        let code = ["raise ", "throw ", "except ", "catch ", "def ", "return ", "if ", "with ", "self."];
        let is_code = || {
            signs[line].indent > 0
                && crate::document::starts_with_any(
                    signs::body(document.text(line)).trim_start_matches(['>', ' ']),
                    &code,
                )
        };
        if signs[line].level > Level::Plain && (under_frame || is_code()) {
            signs[line].level = Level::Plain;
        }
        if signs[line].role == Role::Comparison {
            let near = line.saturating_sub(4)..line + 5;
            let lone =
                |own, other| opens_with(line, own) && !near.clone().any(|near| opens_with(near, other));
            if lone('-', '+') || lone('+', '-') {
                signs[line].role = Role::Text;
            }
        }
    }
}
