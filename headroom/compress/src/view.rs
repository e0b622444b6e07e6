//! The lines chosen for a short form, and how they are written.

use std::{collections::BTreeMap, ops::Range};

use crate::{Hash, document::Document, marker, tally::counted, tokens};

const MARKER_TOKENS: usize = 28;
const GAP_TOKENS: usize = 6;
const NUMBER_TOKENS: usize = 2;

/// How a reader sees that lines are missing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// A note such as `[[3-71 cut]]` stands in for them.
    Gaps,
    /// Every kept line carries its number, which is cheaper when few are neighbours.
    Numbered,
}

pub(crate) struct View<'a> {
    pub document: &'a Document<'a>,
    pub budget: usize,
    style: Style,
    kept: BTreeMap<usize, String>,
    remarks: BTreeMap<usize, String>,
    /// By the index of the gap's first line.
    gap_notes: BTreeMap<usize, String>,
    footers: Vec<String>,
    spent: usize,
}

impl<'a> View<'a> {
    /// A view of the host's notices alone. A file that was read keeps its line numbers.
    pub fn new(document: &'a Document<'a>, style: Style) -> Self {
        let mut view = Self {
            document,
            budget: tokens::budget(document.tokens),
            style: if document.path.is_some() { Style::Numbered } else { style },
            kept: BTreeMap::new(),
            remarks: BTreeMap::new(),
            gap_notes: BTreeMap::new(),
            footers: Vec::new(),
            spent: 0,
        };
        for index in (0..document.lines.len()).filter(|&index| document.is_notice(index)) {
            view.keep(index, document.text(index).to_owned());
        }
        view.spent = MARKER_TOKENS + GAP_TOKENS;
        view
    }

    pub fn has(&self, index: usize) -> bool {
        self.kept.contains_key(&index)
    }

    pub fn kept(&self) -> impl Iterator<Item = usize> {
        self.kept.keys().copied()
    }

    /// The tokens that keeping a line would add.
    pub fn cost(&self, index: usize, shown: &str) -> usize {
        let own = tokens::estimate(shown);
        match (self.kept.get(&index), self.style) {
            (Some(before), _) => own.saturating_sub(tokens::estimate(before)),
            (None, Style::Numbered) => own + 1 + NUMBER_TOKENS,
            (None, Style::Gaps) => {
                let joins = index == 0 || self.has(index - 1) || self.has(index + 1);
                own + 1 + if joins { 0 } else { GAP_TOKENS }
            }
        }
    }

    /// The tokens left of `percent` of the budget.
    pub fn room(&self, percent: usize) -> usize {
        (self.budget * percent / 100).saturating_sub(self.spent)
    }

    pub fn keep(&mut self, index: usize, shown: String) {
        self.spent += self.cost(index, &shown);
        self.kept.insert(index, shown);
    }

    pub fn remove(&mut self, index: usize) {
        self.kept.remove(&index);
    }

    /// Keeps all of `lines` if they fit in `percent` of the budget, and otherwise none.
    pub fn offer(&mut self, percent: usize, lines: impl IntoIterator<Item = (usize, String)>) -> bool {
        let lines: Vec<_> = lines.into_iter().collect();
        let mut cost = 0;
        for (place, (index, shown)) in lines.iter().enumerate() {
            let joins = self.style == Style::Gaps && place > 0 && lines[place - 1].0 + 1 == *index;
            cost += if joins { tokens::estimate(shown) + 1 } else { self.cost(*index, shown) };
        }
        let fits = cost <= self.room(percent);
        if fits {
            lines.into_iter().for_each(|(index, shown)| self.keep(index, shown));
        }
        fits
    }

    /// Keeps `lines` in turn until one does not fit, and says how many did.
    pub fn offer_each(&mut self, percent: usize, lines: impl IntoIterator<Item = (usize, String)>) -> usize {
        lines.into_iter().map_while(|line| self.offer(percent, [line]).then_some(())).count()
    }

    /// A computed note at the end of a kept line.
    pub fn remark(&mut self, index: usize, note: String) {
        self.spent += tokens::estimate(&note) + 2;
        self.remarks.insert(index, note);
    }

    /// A computed note at the end of the view.
    pub fn footer(&mut self, note: String) {
        self.spent += tokens::estimate(&note) + 2;
        self.footers.push(note);
    }

    /// The runs of lines that are not kept.
    pub fn gaps(&self) -> Vec<Range<usize>> {
        let starts = std::iter::once(0).chain(self.kept().map(|index| index + 1));
        let ends = self.kept().chain([self.document.lines.len()]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// Says what each gap holds. To be called once no more lines will be kept.
    pub fn describe_gaps(&mut self, describe: impl Fn(Range<usize>) -> Option<String>) {
        self.gap_notes =
            self.gaps().into_iter().filter_map(|gap| Some((gap.start, describe(gap)?))).collect();
    }

    /// Keeps lines that are cheaper than the note that would replace them, or little dearer and `wanted`.
    pub fn close_small_gaps(&mut self, wanted: impl Fn(usize) -> bool) {
        let document = self.document;
        for gap in self
            .gaps()
            .into_iter()
            .filter(|gap| gap.len() <= 3 && self.style == Style::Gaps)
            .collect::<Vec<_>>()
        {
            let cost: usize = gap.clone().map(|index| tokens::estimate(document.text(index)) + 1).sum();
            let is_inner = gap.start > 0 && gap.end < document.lines.len();
            let extra = if is_inner && gap.clone().all(&wanted) { self.room(120).min(10) } else { 0 };
            if cost <= GAP_TOKENS + extra {
                self.spent += cost.saturating_sub(GAP_TOKENS);
                self.kept.extend(gap.map(|index| (index, document.text(index).to_owned())));
            }
        }
    }

    pub fn render(&self, hash: Hash) -> String {
        let Document { lines, extent: (first, last), trailer, .. } = self.document;
        let extent = if *first == 1 { counted(*last, "line") } else { format!("lines {first}-{last}") };
        let extent = match (self.style, self.document.path) {
            (Style::Gaps, _) => extent,
            (Style::Numbered, Some(_)) => format!("{extent}, numbered"),
            // Part of a file that a command printed must not seem to carry the file's own numbers.
            (Style::Numbered, None) => format!("{}, numbered", counted(*last, "output line")),
        };
        let mut out = vec![marker::describing(&extent, hash)];
        let mut next = 0;
        for (&index, shown) in &self.kept {
            out.extend(self.gap(next..index));
            let line = lines[index];
            let mut text = match self.style {
                Style::Numbered => format!("{}: ", line.number),
                Style::Gaps => String::new(),
            };
            text += if index > next && lines[index - 1].overwritten { "…" } else { "" };
            text += shown;
            text +=
                if line.overwritten && !self.has(index + 1) && !shown.ends_with('…') { "…" } else { "" };
            text.extend(self.remarks.get(&index).map(|note| format!(" [[{note}]]")));
            out.push(text);
            next = index + 1;
        }
        out.extend(self.gap(next..lines.len()));
        out.extend(self.footers.iter().map(|note| format!("[[{note}]]")));
        out.extend(trailer.iter().map(|&line| line.to_owned()));
        out.join("\n")
    }

    /// What stands between two kept lines: a note, a blank line or nothing.
    fn gap(&self, gap: Range<usize>) -> Option<String> {
        let Document { lines, extent, .. } = self.document;
        let from = gap.start.checked_sub(1).map_or(extent.0, |before| lines[before].number + 1);
        let to = lines.get(gap.end).map_or(extent.1, |after| after.number - 1);
        if from > to {
            return None;
        }
        let range = if from == to { from.to_string() } else { format!("{from}-{to}") };
        match self.gap_notes.get(&gap.start) {
            Some(note) => Some(format!("[[{range} cut: {note}]]")),
            None if self.style == Style::Numbered => None,
            None if gap.is_empty() => (gap.start > 0 && gap.end < lines.len()).then(String::new),
            None => Some(format!("[[{range} cut]]")),
        }
    }
}
