//! Spends the budget on the lines that add most to what is already shown.

use std::{cmp::Reverse, collections::BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Log, shown,
    worth::{VITAL, Worth},
};
use crate::{
    signs::{self, Level, Role},
    view::View,
};

const MAX_CANDIDATES: usize = 1_500;
/// Where nothing failed, no line stands out, so ordinary lines may fill this many tokens.
const SPREAD_TOKENS: usize = 290;
const MIN_VALUE: f32 = 0.5;

/// Returns the terms of the kept lines.
pub(super) fn select<'a>(log: &'a Log<'a>, worth: Vec<Worth>, view: &mut View<'_>) -> FxHashSet<&'a str> {
    let mut candidates: Vec<_> = (0..log.len()).filter(|&line| worth[line].value >= MIN_VALUE).collect();
    candidates.sort_by(|&a, &b| worth[b].value.total_cmp(&worth[a].value));
    candidates.truncate(MAX_CANDIDATES);
    let has_failure = log.signs.iter().any(|signs| signs.level == Level::Failure);
    let mut selection = Selection {
        log,
        worth,
        seen: FxHashSet::default(),
        compared: FxHashSet::default(),
        contexts: FxHashSet::default(),
        repeats: FxHashMap::default(),
        queue: BinaryHeap::new(),
        least_allowance: if has_failure {
            0
        } else {
            100 * view.budget.min(SPREAD_TOKENS) / view.budget.max(1)
        },
    };
    for line in candidates {
        selection.enqueue(line, selection.worth[line].value);
    }

    selection.take_down_to(5.0, view);
    widen(log, &selection.worth, view);
    selection.take_down_to(MIN_VALUE, view);
    selection.seen
}

fn is_command_line(text: &str) -> bool {
    text.contains(" --") || text.contains("\" \"")
}

/// Restores the cropped parts of the most valuable lines, if room is left.
fn widen(log: &Log<'_>, worth: &[Worth], view: &mut View<'_>) {
    let mut kept: Vec<_> = view.kept().filter(|&line| worth[line].value > VITAL || log.len() < 4).collect();
    kept.sort_by(|&a, &b| worth[b].value.total_cmp(&worth[a].value));
    for line in kept.into_iter().filter(|&line| log.document.text(line).len() > 200) {
        let text = log.document.text(line);
        let widths = [1_600, 800, 400].into_iter().filter(|_| !is_command_line(text));
        widths.into_iter().any(|width| view.offer(150, [(line, shown(text, width))]));
    }
}

/// The terms by which lines are compared. A file counts by its name alone, and an address not at all.
pub(super) fn telling_terms(text: &str) -> impl Iterator<Item = &str> {
    let terms = signs::terms(&text[..text.floor_char_boundary(400)]).map(|term| term.1);
    let terms = terms.filter(|term| !term.starts_with("0x"));
    terms.map(|term| term.rsplit('/').next().filter(|name| name.contains('.')).unwrap_or(term))
}

fn location(text: &str) -> Option<&str> {
    signs::place(&text[..text.floor_char_boundary(400)]).map(|place| &text[place.start..place.end])
}

struct Selection<'a> {
    log: &'a Log<'a>,
    worth: Vec<Worth>,
    /// The terms of the kept lines.
    seen: FxHashSet<&'a str>,
    /// The kept sides of comparisons, which reuse the words of their messages.
    compared: FxHashSet<&'a str>,
    /// Lines that say what a kept line is about.
    contexts: FxHashSet<usize>,
    /// How many lines with each message are kept.
    repeats: FxHashMap<u32, usize>,
    least_allowance: usize,
    queue: BinaryHeap<(u32, Reverse<usize>)>,
}

impl<'a> Selection<'a> {
    /// The percentage of the budget up to which a line of this value is still taken.
    fn allowance(&self, value: f32) -> usize {
        let earned = if value > VITAL { 400 } else { (45.0 + 13.0 * value) as usize };
        if value > 1.0 { earned.max(self.least_allowance) } else { earned }
    }

    fn enqueue(&mut self, line: usize, value: f32) {
        self.queue.push((self.priority(line, value), Reverse(line)));
    }

    fn take_down_to(&mut self, least: f32, view: &mut View<'_>) {
        let mut deferred = Vec::new();
        // Values only fall as lines are kept, so a line's old place in the queue is an upper bound.
        while let Some((priority, Reverse(line))) = self.queue.pop() {
            let least_cost = self.log.document.text(line).len().min(60) / 6;
            if view.has(line) || view.room(self.allowance(self.worth[line].value)) <= least_cost {
                continue;
            }
            let value =
                if self.worth[line].value < least { self.worth[line].value } else { self.value(line, view) };
            if value < least {
                deferred.push((self.priority(line, value), Reverse(line)));
            } else if self.priority(line, value) < priority {
                self.enqueue(line, value);
            } else {
                self.take(line, value, view);
            }
        }
        self.queue.extend(deferred);
    }

    /// Of two lines that say the same, the shorter goes first.
    fn priority(&self, line: usize, value: f32) -> u32 {
        let first = self.log.messages.peers(line)[0] as usize;
        let length = self.log.document.text(first).len().clamp(40, 200) as f32;
        (1_000.0 * value / length.powf(0.2)) as u32
    }

    /// A line's worth, less what the kept lines have said already.
    fn value(&self, line: usize, view: &View<'_>) -> f32 {
        let (Worth { value, needs, .. }, signs) = (self.worth[line], self.log.signs[line]);
        let (mut words, mut numbers) = (0.0f32, 0.0f32);
        for term in telling_terms(self.log.document.text(line)).filter(|term| !self.seen.contains(term)) {
            let digits = term.bytes().filter(u8::is_ascii_digit).count();
            if digits * 3 >= term.len()
                && term.bytes().filter(|byte| (b'g'..=b'z').contains(byte)).count() < 4
            {
                numbers += 1.0;
            } else {
                words += if term.len() > 9 { 1.5 } else { 1.0 };
            }
        }
        let repeats = self.repeats.get(&self.log.messages.id(line)).copied().unwrap_or(0) as f32;
        // Other lines may have used the numbers of a location by chance.
        let is_new = words + numbers > 0.0
            || signs.role == Role::Frame
                && value > 8.0
                && location(self.log.document.text(line)).is_some_and(|place| !self.seen.contains(place));
        if is_new && self.contexts.contains(&line)
            || value > VITAL && !self.repeats.contains_key(&self.log.messages.id(line))
        {
            return value;
        }
        let novelty = match signs.role {
            Role::Comparison if self.compared.contains(self.log.document.text(line).trim_start()) => 0.25,
            Role::Comparison => 1.0,
            Role::Frame if words == 0.0 && value < 4.0 => 0.0,
            _ if is_new && needs.is_some() && (signs.located || value > 9.4) => 0.95,
            _ if is_new && repeats == 0.0 && (signs.level > Level::Plain || needs.is_some()) => {
                (0.7 + 0.1 * (words + numbers)).min(1.0)
            }
            _ if (signs.located
                || signs.role == Role::Totals
                || repeats == 0.0
                || self.log.messages.peers(line).len() <= 6)
                && !signs.stamped =>
            {
                (0.5 * words + 0.6 * numbers.min(2.0)).min(1.0)
            }
            _ => (0.6 * words + 0.15 * numbers.min(2.0)).min(1.0),
        };
        let fading = match (signs.role, signs.level) {
            (Role::Diagnostic, Level::Failure) => 0.8,
            (_, Level::Failure) if !signs.stamped => 0.12,
            (_, Level::Failure) => 0.3,
            (_, Level::Warning) => 2.0,
            _ if needs.is_some() => {
                if value > 9.4 {
                    0.03
                } else {
                    0.12
                }
            }
            _ => 0.5,
        };
        let value =
            if value > VITAL && novelty > 0.0 { value } else { value * novelty / (1.0 + fading * repeats) };
        // A detail is worth no more than the report that it would bring in, unless that is only a heading.
        let is_of_shown_test = |head: usize| {
            self.worth[head].needs.is_some_and(|title| {
                self.log.signs[title as usize].role == Role::Title && view.has(title as usize)
            })
        };
        let is_heading = |head: usize| {
            is_of_shown_test(head)
                || self.log.signs[head].role == Role::Title
                || signs::announces(self.log.document.text(head))
        };
        let report = needs
            .map(|head| head as usize)
            .filter(|&head| self.worth[head].value > 0.0 && !view.has(head) && !is_heading(head));
        match report {
            Some(head) if signs.level == Level::Plain => value.min(self.value(head, view) * 1.2 + 1.0),
            _ => value,
        }
    }

    fn take(&mut self, line: usize, value: f32, view: &mut View<'_>) {
        let log = self.log;
        let chain = |line| {
            std::iter::successors(Some(line), |&line: &usize| {
                self.worth[line].needs.map(|head| head as usize)
            })
            .take(4)
        };
        let place = self.worth[line].brings.filter(|_| log.signs[line].role != Role::Title);
        let mut lines: Vec<_> = chain(line)
            .chain(place.into_iter().flat_map(|line| chain(line as usize)))
            .chain(log.rest_of_comparison(line))
            .collect();
        lines.retain(|&line| !view.has(line));
        lines.sort_unstable();
        lines.dedup();
        let width = |line: usize| if self.worth[line].value >= 7.4 { 200 } else { 140 };
        let texts: Vec<_> =
            lines.iter().map(|&line| (line, shown(log.document.text(line), width(line)))).collect();
        if !view.offer(self.allowance(value), texts) {
            return;
        }
        for line in lines {
            if log.signs[line].role == Role::Comparison {
                self.compared.insert(log.document.text(line).trim_start());
            }
            self.seen.extend(telling_terms(log.document.text(line)).chain(location(log.document.text(line))));
            *self.repeats.entry(log.messages.id(line)).or_default() += 1;
        }
        let value = value * if log.signs[line].role == Role::Title { 0.75 } else { 0.5 };
        if let Some(context) = log.context(line).filter(|&context| self.worth[context].value < value) {
            self.worth[context].value = value;
            self.contexts.insert(context);
            self.enqueue(context, value);
        }
    }
}
