//! The parts chosen for a short form, and how they are written.

use std::{collections::BTreeMap, ops::Range};

use crate::{
    Hash,
    budget::estimate,
    document::Document,
    marker,
    text::{counted, has_layout},
};

/// What `[[3-71 cut]]` costs.
const GAP_TOKENS: usize = 7;
/// What `12: ` costs.
const NUMBER_TOKENS: usize = 2;
/// A longer gap is never cheaper to show than to mark.
const MAX_SMALL_GAP_LINES: usize = 3;
/// Longer runs of spaces and closing brackets within a line are cropped like any text.
const MAX_BRIDGE_BYTES: usize = 200;
const DATE: &str = "0000-00-00";

/// How a reader sees that lines are missing.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Style {
    /// A note such as `[[3-71 cut]]` stands in for them.
    Gaps,
    /// Every line carries its number, which is cheaper when few are neighbours.
    Numbered,
}

/// Bytes of one of the document's lines.
pub(crate) struct Pick {
    pub line: usize,
    pub bytes: Vec<Range<usize>>,
}

pub(crate) struct View<'a> {
    document: &'a Document<'a>,
    style: Style,
    /// The bytes shown of each line, in order and apart.
    shown: BTreeMap<usize, Vec<Range<usize>>>,
    remarks: BTreeMap<usize, String>,
    /// By the index of the gap's first line.
    gap_notes: BTreeMap<usize, String>,
    /// Each with the lines that it covers.
    footers: Vec<(Range<usize>, String)>,
}

impl<'a> View<'a> {
    /// A view of the host's notices alone. A file that was read keeps its line numbers.
    pub fn new(document: &'a Document<'a>, style: Style) -> Self {
        let mut view = Self {
            document,
            style: if document.path.is_some() { Style::Numbered } else { style },
            shown: BTreeMap::new(),
            remarks: BTreeMap::new(),
            gap_notes: BTreeMap::new(),
            footers: Vec::new(),
        };
        for (index, line) in document.lines.iter().enumerate() {
            if document.is_notice(line.number as usize) {
                view.show_whole(index);
            }
        }
        view
    }

    pub fn style(&self) -> Style {
        self.style
    }

    pub fn shows(&self, line: usize) -> bool {
        self.shown.contains_key(&line)
    }

    /// The tokens that showing `picks`, which are in order, would add.
    pub fn cost(&self, picks: &[Pick]) -> usize {
        let (mut cost, mut saving) = (0, 0);
        let mut previous = None;
        for &Pick { line, ref bytes } in picks {
            cost += bytes.iter().map(|range| self.cost_of_bytes(line, range)).sum::<usize>();
            if !self.shows(line) && previous != Some(line) {
                let joins_above = line == 0 || previous == Some(line - 1) || self.shows(line - 1);
                let joins_below = line + 1 == self.document.lines.len() || self.shows(line + 1);
                match self.style {
                    Style::Numbered => cost += NUMBER_TOKENS,
                    Style::Gaps if joins_above && joins_below => saving += GAP_TOKENS,
                    Style::Gaps if joins_above || joins_below => {}
                    Style::Gaps => cost += GAP_TOKENS,
                }
            }
            previous = Some(line);
        }
        cost.saturating_sub(saving)
    }

    /// Each part of a line costs one more token, for its line break or its `…`.
    fn cost_of_bytes(&self, line: usize, bytes: &Range<usize>) -> usize {
        let cost = |bytes: Range<usize>| estimate(&self.document.lines[line].text[bytes]) + 1;
        let shown = self.shown.get(&line).into_iter().flatten();
        let overlaps = shown.map(|old| old.start.max(bytes.start)..old.end.min(bytes.end));
        cost(bytes.clone()).saturating_sub(overlaps.filter(|both| !both.is_empty()).map(cost).sum())
    }

    pub fn show(&mut self, pick: Pick) {
        let ranges = self.shown.entry(pick.line).or_default();
        ranges.reserve_exact(pick.bytes.len());
        ranges.extend(pick.bytes);
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
    }

    pub fn show_whole(&mut self, line: usize) {
        self.show(Pick { line, bytes: Vec::from_iter(Some(0..self.document.lines[line].text.len())) });
    }

    pub fn remark(&mut self, line: usize, note: String) {
        self.remarks.insert(line, note);
    }

    pub fn footer(&mut self, lines: Range<usize>, note: String) {
        self.footers.push((lines, note));
    }

    pub fn describe_gap(&mut self, gap: &Range<usize>, note: String) {
        self.gap_notes.insert(gap.start, note);
    }

    /// The runs of lines that are not shown.
    pub fn gaps(&self) -> Vec<Range<usize>> {
        let starts = std::iter::once(0).chain(self.shown.keys().map(|line| line + 1));
        let ends = self.shown.keys().copied().chain([self.document.lines.len()]);
        starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
    }

    /// Shows lines that cost no more than the note that would replace them.
    pub fn close_small_gaps(&mut self) {
        if self.style == Style::Numbered || self.document.is_thinned {
            return;
        }
        for gap in self.gaps().into_iter().filter(|gap| gap.len() <= MAX_SMALL_GAP_LINES) {
            let cost: usize = gap.clone().map(|line| estimate(self.document.lines[line].text) + 1).sum();
            if cost <= GAP_TOKENS {
                gap.for_each(|line| self.show_whole(line));
            }
        }
    }

    pub fn render(&self, hash: Hash) -> String {
        let Document { lines, trailer, .. } = self.document;
        let mut footers: Vec<_> = self.footers.iter().collect();
        footers.sort_by_key(|(covered, _)| covered.end);
        let mut footers = footers.into_iter().peekable();
        let mut out = vec![marker::describing(&self.extent(), hash)];
        let mut previous = None;
        for &line in self.shown.keys() {
            out.extend(self.write_gap(previous.map_or(0, |previous| previous + 1)..line));
            while let Some(footer) = footers.next_if(|(covered, _)| covered.end <= line) {
                out.push(self.write_footer(footer));
            }
            out.push(self.write_line(line, previous));
            previous = Some(line);
        }
        out.extend(self.write_gap(previous.map_or(0, |previous| previous + 1)..lines.len()));
        out.extend(footers.map(|footer| self.write_footer(footer)));
        out.extend(trailer.iter().map(|&line| line.to_owned()));
        out.join("\n")
    }

    fn extent(&self) -> String {
        let (first, last) = self.document.extent;
        let lines = if first == 1 { counted(last, "line") } else { format!("lines {first}-{last}") };
        let extent = match (self.style, self.document.path) {
            (Style::Gaps, _) => lines,
            (Style::Numbered, Some(_)) => format!("{lines}, numbered"),
            // Part of a file that a command printed must not seem to carry the file's own numbers.
            (Style::Numbered, None) => format!("{}, numbered", counted(last, "output line")),
        };
        if self.document.is_stamped { extent + ", timestamps and repeated prefixes cut" } else { extent }
    }

    fn write_line(&self, index: usize, previous: Option<usize>) -> String {
        let Document { lines, .. } = self.document;
        let line = lines[index];
        let mut out =
            if self.style == Style::Numbered { format!("{}: ", line.number) } else { String::new() };
        let label = self.document.label(line.number);
        if label != previous.map_or("", |previous| self.document.label(lines[previous].number)) {
            out.extend([label, "…"]);
        } else if index > 0 && lines[index - 1].is_overwritten && !self.shows(index - 1) {
            out.push('…');
        }
        let repeated = previous.map_or(0, |previous| self.repeated_date(lines[previous].text, line.text));
        let mut at = 0;
        for range in self.shown[&index].iter().filter(|range| range.end > repeated) {
            let start = range.start.max(repeated);
            bridge(&mut out, &line.text[at..start]);
            out += &line.text[start..range.end];
            at = range.end;
        }
        bridge(&mut out, &line.text[at..]);
        if line.is_overwritten && !self.shows(index + 1) && !out.ends_with('…') {
            out.push('…');
        }
        if let Some(note) = self.remarks.get(&index) {
            out += &format!(" [[{note}]]");
        }
        out
    }

    /// How many bytes of a log line's start are the date of the line shown above it.
    fn repeated_date(&self, above: &str, text: &str) -> usize {
        let is_dated = has_layout(text, "0000-00-00 00:00") || has_layout(text, "0000-00-00T00:00");
        let is_repeated = is_dated && self.style == Style::Gaps && above.starts_with(&text[..DATE.len()]);
        if is_repeated { DATE.len() + 1 } else { 0 }
    }

    /// What stands between two shown lines: a note, a blank line or nothing.
    fn write_gap(&self, gap: Range<usize>) -> Option<String> {
        let Document { lines, extent, is_thinned, .. } = self.document;
        let from = gap.start.checked_sub(1).map_or(extent.0, |before| lines[before].number as usize + 1);
        let to = lines.get(gap.end).map_or(extent.1, |after| after.number as usize - 1);
        if from > to {
            return None;
        }
        let range = if from == to { from.to_string() } else { format!("{from}-{to}") };
        if let Some(note) = self.gap_notes.get(&gap.start) {
            Some(format!("[[{range} cut: {note}]]"))
        } else if self.style == Style::Numbered {
            None
        } else if gap.is_empty() && !is_thinned {
            (gap.start > 0 && gap.end < lines.len()).then(String::new)
        } else {
            Some(format!("[[{range} cut]]"))
        }
    }

    /// A note on part of an output says which part.
    fn write_footer(&self, (covered, note): &(Range<usize>, String)) -> String {
        let Document { lines, .. } = self.document;
        let mut outside = lines[..covered.start].iter().chain(&lines[covered.end..]);
        if outside.all(|line| self.document.is_hosts(line.number as usize)) {
            return format!("[[{note}]]");
        }
        format!("[[{}-{}: {note}]]", lines[covered.start].number, lines[covered.end - 1].number)
    }
}

/// Writes what stands for the bytes between two shown parts of a line.
fn bridge(out: &mut String, skipped: &str) {
    if skipped.len() < MAX_BRIDGE_BYTES && skipped.bytes().all(|byte| b" \t,]}".contains(&byte)) {
        *out += skipped;
    } else if skipped.starts_with(',') {
        *out += ",…";
    } else if !out.ends_with('…') {
        out.push('…');
    }
}
