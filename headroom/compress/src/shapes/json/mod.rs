//! JSON and JSON lines: the shape, the counts, and the values that stand out.

mod lists;
mod tree;
mod worth;

use std::{collections::BTreeMap, ops::Range};

use lists::List;
use tree::Node;
use worth::Appraisal;

use super::{Origin, keep_strays};
use crate::{
    document::{Document, starts_with_any},
    tokens,
    view::{Style, View},
};

/// How much of one value is shown.
const MAX_VALUE_BYTES: usize = 160;

pub(super) fn shorten<'a>(document: &'a Document<'a>, _: &Origin<'_>) -> Option<View<'a>> {
    let opens = |text: &str| {
        let text = text.trim_start();
        matches!(text, "{" | "[")
            || starts_with_any(text, &["{\"", "[{", "[\"", "[[", "{ ", "[ {", "{'", "['"])
            || text.starts_with('"') && text.ends_with(['{', '['])
            || text.starts_with('[') && text.ends_with(']') && text.len() > 400
    };
    if !document.texts().take(30).any(opens) {
        return None;
    }
    let text = document.texts().collect::<Vec<_>>().join("\n");
    let notices = (0..document.lines.len()).rev().take_while(|&line| document.is_notice(line));
    let notices: usize = notices.map(|line| document.text(line).len() + 1).sum();
    let nodes = tree::parse(&text[..text.len().saturating_sub(notices)])?;
    let outermost = &nodes[nodes[0].children.clone()];
    if outermost.iter().map(|node| node.span.len()).sum::<usize>() * 10 < text.len() * 7 {
        return None;
    }
    let starts: Vec<_> = document
        .texts()
        .scan(0, |next, text| Some(std::mem::replace(next, *next + text.len() + 1)))
        .collect();
    let mut view = View::new(document, if starts.len() < 4 { Style::Gaps } else { Style::Numbered });
    let is_outside = |line: usize| {
        let start = starts[line] + document.text(line).len() - document.text(line).trim_start().len();
        outermost
            .get(outermost.partition_point(|node| node.span.end <= start))
            .is_none_or(|node| node.span.start > start)
    };
    keep_strays(&mut view, (0..starts.len()).filter(|&line| is_outside(line)));

    let mut appraisal = Appraisal::new(&nodes);
    appraisal.lists.sort_by_key(|list| {
        std::cmp::Reverse(
            (nodes[list.node].raw.len() as f32 * list.worth) as usize
                + usize::from(list.node == 0) * text.len(),
        )
    });
    let notes = |extra: usize, budget: usize| {
        let note = |(place, list): (usize, &List<'_>)| {
            let is_main = place == 0 || nodes[list.node].raw.len() * 4 > text.len() && place == 1;
            let names = list.names(&nodes, budget / 5 + extra / 2).filter(|_| is_main);
            let counts = budget / 6 + if names.is_some() || place > 0 { 0 } else { extra };
            list.describe(&nodes, if is_main { counts } else { 0 })
                + &names.map_or(String::new(), |names| format!("; named {names}"))
        };
        appraisal.lists.iter().enumerate().take(4).map(note).collect::<Vec<_>>()
    };
    let reserved = notes(0, view.budget).iter().map(|note| tokens::estimate(note) + 2).sum();
    let mut picks =
        Picks { text: &text, starts: &starts, nodes: &nodes, spans: BTreeMap::new(), spent: reserved };
    let mut leaves: Vec<_> = (1..nodes.len()).filter(|&node| appraisal.worth[node] >= 0.15).collect();
    leaves.sort_by(|&a, &b| appraisal.worth[b].total_cmp(&appraisal.worth[a]));
    let mut unseen = 0;
    for (place, leaf) in leaves.into_iter().enumerate() {
        let worth = appraisal.worth[leaf];
        let kept = place < 1_000
            && picks.offer(&appraisal.with_identities(leaf), view.room((55.0 + 60.0 * worth) as usize));
        unseen += usize::from(!kept && worth >= 1.25);
    }
    notes(view.room(80).saturating_sub(picks.spent).min(200), view.budget)
        .into_iter()
        .for_each(|note| view.footer(note));
    if unseen > 0 {
        view.footer("more error values cut".to_owned());
    }
    picks.lines().into_iter().for_each(|(line, shown)| view.keep(line, shown));
    Some(view)
}

/// The parts of the text chosen so far.
struct Picks<'a> {
    text: &'a str,
    /// The offset of each line.
    starts: &'a [usize],
    nodes: &'a [Node<'a>],
    /// Ends by starts.
    spans: BTreeMap<usize, usize>,
    spent: usize,
}

impl Picks<'_> {
    fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset) - 1
    }

    fn line_end(&self, line: usize) -> usize {
        self.starts.get(line + 1).map_or(self.text.len(), |next| next - 1)
    }

    /// Picks values with the keys and brackets around them, if all that fits in `room` tokens.
    fn offer(&mut self, leaves: &[usize], room: usize) -> bool {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for index in leaves.iter().flat_map(|&leaf| tree::lineage(self.nodes, leaf)) {
            let Node { span, raw, children, cut_off, .. } = &self.nodes[index];
            if self.spans.contains_key(&span.start) || spans.iter().any(|other| other.start == span.start) {
                continue;
            }
            let (value, line_end) = (span.end - raw.len(), self.line_end(self.line(span.start)));
            let end = if children.is_empty() { span.end.min(value + MAX_VALUE_BYTES) } else { value + 1 };
            spans.push(
                span.start
                    ..self.text.floor_char_boundary(end.min(line_end).min(span.start + 2 * MAX_VALUE_BYTES)),
            );
            // Within one line, only the closing bracket shows where a value ends.
            if !children.is_empty() && span.end <= line_end && !cut_off {
                spans.push(span.end - 1..span.end);
            }
        }
        let framing = if self.starts.len() * 4 > self.nodes.len() { 4 } else { 1 };
        let cost: usize = spans.iter().map(|span| tokens::estimate(&self.text[span.clone()]) + framing).sum();
        let fits = self.spent + cost <= room;
        if fits {
            self.spent += cost;
            self.spans.extend(spans.into_iter().map(|span| (span.start, span.end)));
        }
        fits
    }

    fn lines(&self) -> Vec<(usize, String)> {
        let between = |range: Range<usize>| {
            let skipped = &self.text[range];
            if skipped.len() < 200 && skipped.bytes().all(|byte| b" \t,]}".contains(&byte)) {
                skipped
            } else if skipped.starts_with(',') {
                ",…"
            } else {
                "…"
            }
        };
        let spans: Vec<_> = self.spans.iter().map(|(&start, &end)| (self.line(start), start..end)).collect();
        let write = |spans: &[(usize, Range<usize>)]| {
            let line = spans[0].0;
            let (mut shown, mut at) = (String::new(), self.starts[line]);
            for (_, span) in spans {
                shown.extend([between(at..span.start), &self.text[span.clone()]]);
                at = span.end;
            }
            (line, shown + between(at..self.line_end(line)))
        };
        spans.chunk_by(|a, b| a.0 == b.0).map(write).collect()
    }
}
