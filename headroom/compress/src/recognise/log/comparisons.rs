//! Expected is never shown without actual, nor either without what says which is which.

use super::Log;
use crate::line::{self, Role};

/// The most lines of one value that are compared with the other side's.
const MAX_VALUE_LINES: usize = 60;
/// So many differences show how two values disagree.
const MAX_DIFFERENCES: usize = 4;
/// How far apart the two sides may be, and how far above them their legend.
const SIDE_REACH: usize = 3;
const LEGEND_REACH: usize = 12;

impl Log<'_> {
    /// The lines that complete the comparison that `line` is part of.
    pub(super) fn rest_of_comparison(&self, line: usize) -> Vec<usize> {
        let text = |line: usize| self.text(line);
        let compares = |line: &usize| self.traits[*line].role == Role::Comparison;
        if !compares(&line) {
            let breaks_off =
                [" but was", " but got", " to equal", " to be"].iter().any(|end| text(line).ends_with(end));
            return Vec::from_iter((line + 1..self.len()).take(usize::from(breaks_off)));
        }
        let first = (line.saturating_sub(SIDE_REACH)..line).find(compares).unwrap_or(line);
        let last = (line..self.len()).take(SIDE_REACH + 1).rfind(compares).unwrap_or(line);
        // A label such as `Got:` has its value on the next line.
        let is_label = line::announces(text(last)) && last + 1 < self.len();
        let mut lines =
            self.differences(line).unwrap_or_else(|| (first..=last + usize::from(is_label)).collect());
        let above = (0..first).rev().take(LEGEND_REACH);
        lines.extend(
            above.take_while(|&above| !self.opens_report(above)).find(|&above| line::is_legend(text(above))),
        );
        lines
    }

    /// The lines indented under a side that opens with a bracket.
    fn value_lines(&self, side: usize) -> Vec<usize> {
        let opens = self.traits[side].role == Role::Comparison
            && self.text(side).ends_with(['{', '[', '('])
            && line::body(self.text(side)).starts_with(char::is_alphabetic);
        let is_inside = |&line: &usize| opens && self.traits[line].indent > self.traits[side].indent;
        (side + 1..self.len()).take(MAX_VALUE_LINES).take_while(is_inside).collect()
    }

    /// Of two values that take several lines, their labels and the lines in which they differ.
    fn differences(&self, side: usize) -> Option<Vec<usize>> {
        let own = Some(self.value_lines(side)).filter(|own| !own.is_empty())?;
        let near = side.saturating_sub(MAX_VALUE_LINES)..self.len().min(side + own.len() + SIDE_REACH);
        let is_beside = |&other: &usize| {
            other != side && (other > side || other + self.value_lines(other).len() + SIDE_REACH > side)
        };
        let other = near.filter(is_beside).find(|&other| !self.value_lines(other).is_empty())?;
        let others = self.value_lines(other);
        let text = |line: usize| self.text(line).trim_end_matches(',');
        let only_in = |these: &[usize], those: &[usize]| -> Vec<usize> {
            let differs = |&line: &usize| those.iter().all(|&other| text(other) != text(line));
            these.iter().copied().filter(differs).take(MAX_DIFFERENCES).collect()
        };
        Some([vec![side, other], only_in(&own, &others), only_in(&others, &own)].concat())
    }
}
