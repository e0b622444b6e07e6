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
const MIN_VALUE: f32 = 0.5;

pub(super) fn select(log: &Log<'_>, worth: Vec<Worth>, view: &mut View<'_>) {
    let mut candidates: Vec<_> = (0..log.len()).filter(|&line| worth[line].value >= MIN_VALUE).collect();
    candidates.sort_by(|&a, &b| worth[b].value.total_cmp(&worth[a].value));
    candidates.truncate(MAX_CANDIDATES);
    let mut selection = Selection {
        log,
        worth,
        seen: FxHashSet::default(),
        repeats: FxHashMap::default(),
        queue: BinaryHeap::new(),
    };
    for line in candidates {
        selection.enqueue(line, selection.worth[line].value);
    }
    // Values only fall as lines are kept, so a line's old place in the queue is an upper bound.
    while let Some((priority, Reverse(line))) = selection.queue.pop() {
        let least_cost = log.document.text(line).len().min(60) / 6;
        if view.has(line) || view.room(allowance(selection.worth[line].value)) <= least_cost {
            continue;
        }
        let value = selection.value(line, view);
        if value < MIN_VALUE {
            continue;
        }
        if selection.priority(line, value) < priority {
            selection.enqueue(line, value);
        } else {
            selection.take(line, value, view);
        }
    }
    widen(log, &selection.worth, view);
}

/// The percentage of the budget up to which a line of this value is still taken.
fn allowance(value: f32) -> usize {
    if value > VITAL { 400 } else { (35.0 + 11.0 * value) as usize }
}

/// Restores the cropped parts of the most valuable lines, if room is left.
fn widen(log: &Log<'_>, worth: &[Worth], view: &mut View<'_>) {
    let mut kept: Vec<_> = view.kept().filter(|&line| worth[line].value >= 7.0 || log.len() < 4).collect();
    kept.sort_by(|&a, &b| worth[b].value.total_cmp(&worth[a].value));
    for line in kept.into_iter().filter(|&line| log.document.text(line).len() > 200) {
        let text = log.document.text(line);
        let widths =
            [1_600, 800, 400].into_iter().filter(|_| !text.contains(" --") && !text.contains("\" \""));
        widths.into_iter().any(|width| view.offer(110, [(line, shown(text, width))]));
    }
}

struct Selection<'a> {
    log: &'a Log<'a>,
    worth: Vec<Worth>,
    /// The terms of the kept lines.
    seen: FxHashSet<&'a str>,
    /// How many lines with each message are kept.
    repeats: FxHashMap<u32, usize>,
    queue: BinaryHeap<(u32, Reverse<usize>)>,
}

impl<'a> Selection<'a> {
    fn enqueue(&mut self, line: usize, value: f32) {
        self.queue.push((self.priority(line, value), Reverse(line)));
    }

    /// Of two lines that say the same, the shorter goes first.
    fn priority(&self, line: usize, value: f32) -> u32 {
        let length = self.log.document.text(line).len().clamp(30, 240) as f32;
        (1_000.0 * value / length.powf(0.25)) as u32
    }

    fn terms(&self, line: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let text = self.log.document.text(line);
        let last_part = |(_, term): (usize, &'a str)| term.rsplit('/').next().unwrap_or(term);
        signs::terms(&text[..text.floor_char_boundary(400)]).map(last_part)
    }

    /// A line's worth, less what the kept lines have said already.
    fn value(&self, line: usize, view: &View<'_>) -> f32 {
        let (Worth { value, needs }, signs) = (self.worth[line], self.log.signs[line]);
        let (mut words, mut numbers) = (0.0f32, 0.0f32);
        for term in self.terms(line).filter(|term| !self.seen.contains(term)) {
            let digits = term.bytes().filter(u8::is_ascii_digit).count();
            if digits * 3 >= term.len() {
                numbers += 1.0;
            } else {
                words += if term.len() > 9 { 1.5 } else { 1.0 };
            }
        }
        let repeats = self.repeats.get(&self.log.messages.id(line)).copied().unwrap_or(0) as f32;
        let precise =
            signs.located || matches!(signs.role, Role::Comparison | Role::Totals) || repeats == 0.0;
        let number_weight = if precise && !signs.stamped { 0.7 } else { 0.15 };
        let novelty = (0.5 * words + number_weight * numbers.min(2.0)).min(1.0);
        let fading = match (signs.role, signs.level) {
            (Role::Diagnostic, Level::Failure) => 0.8,
            (_, Level::Failure) if !signs.stamped => 0.12,
            (_, Level::Warning) => 2.0,
            _ if needs.is_some() => 0.12,
            _ => 0.5,
        };
        let value =
            if value > VITAL && novelty > 0.0 { value } else { value * novelty / (1.0 + fading * repeats) };
        // A detail is worth no more than the report that it would bring in.
        match needs
            .map(|head| head as usize)
            .filter(|&head| self.worth[head].value > 0.0 && signs.level == Level::Plain)
        {
            Some(head) if !view.has(head) => value.min(self.value(head, view) * 1.2 + 1.0),
            _ => value,
        }
    }

    fn take(&mut self, line: usize, value: f32, view: &mut View<'_>) {
        let log = self.log;
        let chain =
            std::iter::successors(Some(line), |&line| self.worth[line].needs.map(|head| head as usize));
        let mut lines: Vec<_> =
            chain.take(4).chain(log.other_sides(line)).filter(|&line| !view.has(line)).collect();
        lines.sort_unstable();
        lines.dedup();
        let width = |line: usize| if self.worth[line].value >= 5.0 { 200 } else { 120 };
        let texts: Vec<_> =
            lines.iter().map(|&line| (line, shown(log.document.text(line), width(line)))).collect();
        if !view.offer(allowance(value), texts) {
            return;
        }
        for line in lines {
            self.seen.extend(self.terms(line));
            *self.repeats.entry(log.messages.id(line)).or_default() += 1;
        }
        if let Some(context) = log.context(line).filter(|&context| self.worth[context].value < value * 0.45) {
            self.worth[context].value = value * 0.45;
            self.enqueue(context, value * 0.45);
        }
    }
}
