//! What each line is worth to a reader, and which other line it makes no sense without.

use super::{Log, kinds};
use crate::{
    columns::MIN_ROWS,
    signs::{self, Level, Role},
};

/// How far below a failure its details are looked for.
const REACH: usize = 60;
/// Of the lines with one message, only this many and the last are considered.
const MAX_REPEATS: usize = 40;

pub(super) const VITAL: f32 = 10.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Worth {
    pub value: f32,
    /// An earlier line that has to be shown with this one.
    pub needs: Option<u32>,
}

pub(super) fn appraise(log: &Log<'_>) -> Vec<Worth> {
    let mut appraisal = Appraisal {
        log,
        worth: (0..log.len()).map(|line| Worth { value: own_value(log, line), needs: None }).collect(),
    };
    for (line, weight) in kinds::odd_lines(log.document, &log.signs, &log.families) {
        appraisal.raise(line, 7.0 * weight * weight);
    }
    appraisal.link_to_headings();
    for line in 0..log.len() {
        if log.opens_report(line) && appraisal.worth[line].value > 0.0 {
            appraisal.value_details(line);
        }
    }
    appraisal.value_ends();
    appraisal.worth
}

fn own_value(log: &Log<'_>, line: usize) -> f32 {
    let signs = log.signs[line];
    let (repeats, family) = (log.messages.peers(line), log.families.peers(line));
    if repeats.get(MAX_REPEATS).is_some_and(|&limit| line >= limit as usize)
        && repeats.last() != Some(&(line as u32))
    {
        return 0.0;
    }
    let few_words = || signs::terms(signs::body(log.document.text(line))).nth(1).is_none();
    match (signs.role, signs.level) {
        (
            Role::Passing
            | Role::Announcement
            | Role::Progress
            | Role::Decoration
            | Role::Quote
            | Role::Frame,
            _,
        ) => 0.0,
        (_, Level::Plain) if log.document.lines[line].overwritten => 0.0,
        (_, Level::Failure) if is_advice(log.document.text(line)) => 1.0,
        (Role::Text, Level::Failure) if few_words() => 3.0,
        (_, Level::Failure) => VITAL,
        (Role::Diagnostic, _) if signs.library => 3.0,
        (_, Level::Warning) => 5.5,
        (_, Level::Trouble) => {
            if family.len() > MIN_ROWS {
                4.0
            } else {
                6.0
            }
        }
        (Role::Totals, _) if family.len() <= 3 => 5.0,
        _ if family.len() >= MIN_ROWS => match log.families.rank(line) {
            0 if family.len() * 5 >= log.len() => 3.0,
            0 => 1.5,
            rank if rank + 1 == family.len() && family.len() * 2 >= log.len() => 2.5,
            _ => 0.6,
        },
        _ => {
            // The more of an output is routine, the more a line outside the routine means.
            let rarity = (2.0 + 3.5 * log.routine_share.powi(2)) / (1.0 + 0.15 * (family.len() - 1) as f32);
            rarity * if signs.indent > 0 { 0.7 } else { 1.0 } * if signs.library { 0.5 } else { 1.0 }
        }
    }
}

/// Boilerplate on how to learn more, which mentions errors without reporting one.
fn is_advice(text: &str) -> bool {
    let openings = [
        "For more information",
        "To see the",
        "Re-run ",
        "note: run with",
        "= help:",
        "= note: `#[",
        "help:",
        "Run with",
        "> Run with",
        "Please ",
        "See ",
        "-> [Help",
        "[Help ",
        "A complete log",
    ];
    crate::document::starts_with_any(signs::body(text), &openings)
}

struct Appraisal<'a> {
    log: &'a Log<'a>,
    worth: Vec<Worth>,
}

impl Appraisal<'_> {
    fn raise(&mut self, line: usize, value: f32) {
        self.worth[line].value = self.worth[line].value.max(value);
    }

    fn attach(&mut self, line: usize, head: usize, value: f32) {
        self.raise(line, value);
        self.worth[line].needs = Some(head as u32);
    }

    /// A message under a test's title or a file's name must not appear to belong to an earlier one.
    fn link_to_headings(&mut self) {
        let log = self.log;
        let (mut title, mut file) = (None, None);
        for (line, signs) in log.signs.iter().enumerate() {
            let text = log.document.text(line);
            match signs.role {
                Role::Title => title = Some(line),
                Role::Passing | Role::Totals => title = None,
                Role::Diagnostic if !signs.located => self.worth[line].needs = file,
                _ if signs.indent == 0 && !text.contains(' ') && signs::is_file(text) => {
                    file = Some(line as u32)
                }
                _ if text.starts_with("====") => title = None,
                _ => {}
            }
            if let Some(title) =
                title.filter(|&title| title < line && line - title < REACH && signs.level == Level::Failure)
            {
                self.worth[line].needs = Some(title as u32);
                self.raise(title, 7.0);
            }
        }
    }

    /// Values what explains the report at `head`: its message, the values compared, and where it happened.
    fn value_details(&mut self, head: usize) {
        let log = self.log;
        let top = log.signs[head];
        let scale = self.worth[head].value / VITAL;
        let (mut texts, mut places, mut comparisons) = (0, usize::from(top.located), 0);
        for line in (head + 1..log.len()).take(REACH).take_while(|&line| log.continues_report(head, line)) {
            let signs = log.signs[line];
            let text = log.document.text(line);
            let value = match signs.role {
                Role::Comparison => {
                    comparisons += 1;
                    if comparisons <= 6 { 8.5 } else { 3.0 }
                }
                Role::Decoration => continue,
                Role::Quote if text.contains("expected") && text.contains("found") => 6.0,
                Role::Quote if text.trim_start().starts_with('>') => 2.5,
                Role::Quote => continue,
                _ if signs.library || is_advice(text) => {
                    self.worth[line].value = self.worth[line].value.min(1.0);
                    continue;
                }
                _ if signs.located => {
                    places += 1;
                    [9.0, 5.0, 3.0].get(places - 1).copied().unwrap_or(1.0)
                }
                Role::Frame => {
                    if line == head + 1 {
                        3.0
                    } else {
                        continue;
                    }
                }
                _ if log.families.peers(line).len() >= MIN_ROWS
                    && log.messages.peers(line).len() > 2 * log.messages.peers(head).len() =>
                {
                    continue;
                }
                _ => {
                    texts += 1;
                    let announced = line == head + 1 && log.document.text(head).ends_with(':');
                    let quoted_code = top.role == Role::Diagnostic
                        && log.signs.get(line + 1).is_some_and(|next| next.role == Role::Decoration);
                    if announced {
                        9.5
                    } else if quoted_code {
                        2.5
                    } else {
                        6.5 / (texts as f32).powf(0.7)
                    }
                }
            };
            self.attach(line, head, value * scale);
            if signs.role == Role::Frame
                && signs.located
                && log.signs[line - 1].role == Role::Frame
                && !log.signs[line - 1].located
                && text.trim_start().starts_with("at ")
                && signs.indent > log.signs[line - 1].indent
            {
                // The function's name stands on the line above its location.
                self.worth[line - 1].needs = Some(head as u32);
                self.worth[line].needs = Some(line as u32 - 1);
            }
        }
        self.value_frames_above(head, scale);
    }

    /// Python puts the innermost frame last, just above the exception.
    fn value_frames_above(&mut self, head: usize, scale: f32) {
        let log = self.log;
        let inside = |&line: &usize| log.signs[line].indent > log.signs[head].indent;
        let is_own_frame = |&line: &usize| {
            log.signs[line].role == Role::Frame
                && !log.signs[line].library
                && signs::body(log.document.text(line)).starts_with("File ")
        };
        for (line, value) in
            (0..head).rev().take(REACH).take_while(inside).filter(is_own_frame).zip([9.0, 5.0, 2.5])
        {
            self.raise(line, value * scale);
            if line + 1 < head && log.signs[line + 1].role != Role::Frame {
                self.attach(line + 1, line, value * scale * 0.4);
            }
        }
    }

    /// Tools open with what they are doing, and close with how it went.
    fn value_ends(&mut self) {
        let log = self.log;
        let speaks = |&line: &usize| {
            !matches!(log.signs[line].role, Role::Decoration | Role::Quote | Role::Frame)
                && !log.document.lines[line].overwritten
                && !crate::host::is_notice(log.document.text(line))
        };
        for (back, line) in (0..log.len()).rev().filter(speaks).take(14).enumerate() {
            let signs = log.signs[line];
            let rare = log.families.peers(line).len() < MIN_ROWS;
            if is_advice(log.document.text(line)) {
                continue;
            }
            if signs.role == Role::Totals && (rare || back == 0)
                || signs.success && rare && back < 6 && signs.role != Role::Passing
            {
                let verdict = signs.level == Level::Failure || signs.success;
                self.worth[line] = Worth { value: if verdict { 2.0 * VITAL } else { 7.0 }, needs: None };
            } else if back < 3 && signs.level == Level::Failure {
                self.raise(line, 1.5 * VITAL);
            } else if back == 0 || rare && back < 4 {
                self.raise(
                    line,
                    if rare && signs.indent == 0 { 7.0 } else { 4.0 } / (1.0 + 0.4 * back as f32),
                );
            }
        }
        if let Some(first) = (0..log.len()).find(speaks).filter(|&line| log.signs[line].role != Role::Passing)
        {
            self.raise(first, 3.5);
        }
    }
}
