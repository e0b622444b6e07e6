//! What each line is worth to a reader, and which other lines it makes no sense without.

use super::{Log, kinds};
use crate::{
    document::starts_with_any,
    signs::{self, Level, Role},
};

/// Of the lines with one message, only this many and the last are considered.
const MAX_REPEATS: usize = 40;

/// The worth of a failure. Only final verdicts are worth more, and nothing under 0.5 is shown.
pub(super) const VITAL: f32 = 10.0;

#[derive(Clone, Copy, Default)]
pub(super) struct Worth {
    pub value: f32,
    /// The report or heading that this line belongs to.
    pub needs: Option<u32>,
    /// The line that gives this one's location.
    pub brings: Option<u32>,
}

pub(super) struct Appraisal<'a> {
    pub log: &'a Log<'a>,
    pub worth: Vec<Worth>,
}

pub(super) fn appraise(log: &Log<'_>) -> Vec<Worth> {
    let worth =
        (0..log.len()).map(|line| Worth { value: own_value(log, line), ..Worth::default() }).collect();
    let mut appraisal = Appraisal { log, worth };
    let odd = kinds::odd_lines(log.document, &log.signs, &log.families);
    let scarcity = (12.0 / odd.len() as f32).sqrt().clamp(0.5, 1.0);
    for (line, weight) in odd {
        appraisal.raise(line, 7.5 * weight * weight * scarcity);
    }

    appraisal.value_reports();
    appraisal.value_ends();
    appraisal.worth
}

fn own_value(log: &Log<'_>, line: usize) -> f32 {
    let (signs, text) = (log.signs[line], log.document.text(line));
    let (repeats, family) = (log.messages.peers(line), log.families.peers(line).len());
    let is_past = |limit: usize| repeats.get(limit).is_some_and(|&limit| line >= limit as usize);
    if is_past(MAX_REPEATS) && repeats.last() != Some(&(line as u32)) {
        return 0.0;
    }
    // The first of a kind stands for the rest, and for more the more there are.
    let standing = if is_past(1) { 0.85 } else { 1.0 + 0.06 * (repeats.len().min(30) as f32).ln() };
    let is_first_of_a_sentence =
        || repeats.len() >= 5 && !is_past(1) && !signs.stamped && kinds::words(text).count() >= 6;
    match (signs.role, signs.level) {
        (Role::Passing | Role::Announcement | Role::Progress, _) => 0.0,
        (Role::Decoration | Role::Quote | Role::Frame, _) => 0.0,
        _ if log.is_located_heading(line) => 0.0,
        (_, Level::Plain) if log.document.lines[line].overwritten => 0.0,
        (_, Level::Trouble | Level::Warning | Level::Failure) if is_advice(text) => 1.0,
        (Role::Text, Level::Failure) if signs::terms(signs::body(text)).nth(1).is_none() => {
            if signs::announces(text) {
                8.0
            } else {
                3.0
            }
        }
        (Role::Diagnostic, _) if signs.library => {
            0.7 * VITAL * if signs.level == Level::Failure { standing } else { 0.4 }
        }
        (Role::Diagnostic, Level::Failure) => VITAL * standing.min(1.0),
        (_, Level::Failure) => VITAL * if signs.located { 1.0 } else { 0.95 },
        (_, Level::Warning) => 6.0 * standing,
        (_, Level::Trouble) if log.signs.get(line + 1).is_some_and(|next| next.role == Role::Frame) => 8.5,
        (_, Level::Trouble) if log.is_routine(line) => 4.0,
        (_, Level::Trouble) => 6.5,
        (Role::Totals, _) if repeats.len() <= 3 && signs.success && !text.ends_with(" 0") => 8.5,
        (Role::Totals, _) if family <= 3 => 5.0,
        _ if log.is_routine(line) && signs.event && repeats.len() <= 2 && signs.stamped => 5.0,
        _ if log.is_routine(line) && is_first_of_a_sentence() => 5.0,
        _ if log.is_routine(line) => match log.families.rank(line) {
            0 if family * 2 >= log.len() => 4.5,
            0 if family * 5 >= log.len() => 3.0,
            0 => 1.5,
            rank if rank + 1 == family && family * 2 >= log.len() => 2.5,
            _ => 0.6,
        },
        _ => {
            let rarity =
                (2.0 + 3.8 * log.salience) / (1.0 + 0.15 * (family.min(repeats.len() + 2) - 1) as f32);
            let factors = [
                (signs.indent > 0, 0.7),
                (signs.library || text.contains("https://"), 0.6),
                (log.opens_paragraph(line), 1.2),
                (signs.event || signs.located && !signs.stamped, 1.5),
            ];
            factors.iter().filter(|factor| factor.0).fold(rarity, |value, factor| value * factor.1).min(7.0)
        }
    }
}

#[rustfmt::skip]
const ADVICE: &[&str] = &[
    "For more information", "To see the", "Re-run ", "note: run with", "= help:", "= note: `#[", "help:", "Run with",
    "> Run with", "Please ", "See ", "-> [Help", "[Help ", "A complete log", "Some errors have", "(use \"", "hint: ",
];

/// Boilerplate on how to learn more, which mentions errors without reporting one.
pub(super) fn is_advice(text: &str) -> bool {
    starts_with_any(signs::body(text), ADVICE)
}

impl Appraisal<'_> {
    pub fn raise(&mut self, line: usize, value: f32) {
        self.worth[line].value = self.worth[line].value.max(value);
    }

    /// Tools open with what they are doing, and close with how it went.
    fn value_ends(&mut self) {
        let log = self.log;
        let speaks = |&line: &usize| {
            !matches!(log.signs[line].role, Role::Decoration | Role::Quote | Role::Frame)
                && !log.document.lines[line].overwritten
                && !log.document.is_notice(line)
                && !is_advice(log.document.text(line))
        };
        let mut verdicts = 0;
        for (back, line) in (0..log.len()).rev().filter(speaks).take(14).enumerate() {
            let (signs, rare) = (log.signs[line], !log.is_routine(line));
            let fails = signs.level == Level::Failure;
            let counts = signs.role == Role::Totals && (rare || back == 0);
            let succeeds = signs.success && rare && back < 6 && signs.role != Role::Passing;
            if counts || succeeds {
                let is_verdict =
                    (fails || signs.success) && !log.document.text(line).ends_with(" 0") && verdicts < 3;
                verdicts += usize::from(is_verdict);
                let value = if is_verdict || back == 0 {
                    2.0 * VITAL
                } else if back < 6 {
                    7.0
                } else {
                    5.5
                };
                self.worth[line] = Worth { value, ..Worth::default() };
            } else if back == 0 && rare && signs.indent == 0 {
                self.worth[line] = Worth {
                    value: 1.2 * VITAL,
                    needs: self.worth[line].needs.filter(|_| fails),
                    ..self.worth[line]
                };
            } else if back < 3 && fails && rare || signs.bad_exit {
                self.raise(line, 1.5 * VITAL);
            } else if signs.role != Role::Diagnostic && (back == 0 || rare && back < 4) {
                let value = if rare && signs.indent == 0 { 7.0 } else { 4.0 };
                self.raise(line, value / (1.0 + 0.4 * back as f32));
            }
        }
        // Programs shrug off much trouble, but what stopped one comes last.
        if let Some(last) = (0..log.len())
            .rev()
            .filter(speaks)
            .find(|&line| log.signs[line].level > Level::Plain)
            .filter(|&line| log.signs[line].level == Level::Trouble)
        {
            self.raise(last, 0.9 * VITAL);
        }
        if let Some(first) = (0..log.len()).find(speaks).filter(|&line| log.signs[line].role != Role::Passing)
        {
            self.raise(first, 3.0);
        }
    }
}
