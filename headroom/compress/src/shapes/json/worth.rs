//! Which values of a JSON text are worth showing.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{
    lists::List,
    tree::{IDENTITIES, MAX_MEMBERS, Node, identity, lineage},
};
use crate::{
    columns::Column,
    document::starts_with_any,
    signs::{Level, Signs},
};

/// A shorter list is shown item by item.
const MIN_LIST: usize = 5;
#[rustfmt::skip]
const REPORTS: &[&str] = &[
    "status", "state", "level", "severity", "result", "outcome", "action", "conclusion", "reason", "msg", "message",
    "output", "phase",
];
const PLACES: &[&str] = &["file", "file_name", "filename", "line", "line_start", "row"];
const MESSAGES: &[&str] = &[
    "msg", "message", "error", "err", "reason", "status", "state", "level", "version", "code", "line",
    "ruleId",
];

pub(super) struct Appraisal<'a> {
    pub nodes: &'a [Node<'a>],
    pub worth: Vec<f32>,
    pub lists: Vec<List<'a>>,
}

impl<'a> Appraisal<'a> {
    pub fn new(nodes: &'a [Node<'a>]) -> Self {
        let mut appraisal = Self { nodes, worth: vec![0.0; nodes.len()], lists: Vec::new() };
        appraisal.spread(0, 1.0);
        appraisal.value_alarms();
        appraisal.value_scattered();
        appraisal
    }

    fn raise(&mut self, node: usize, worth: f32) {
        self.worth[node] = self.worth[node].max(worth);
    }

    fn is_list(&self, node: usize) -> bool {
        let Node { children, .. } = &self.nodes[node];
        let first_key = |child: &Node<'a>| {
            child.is_object().then(|| self.nodes.get(child.children.start).map(|first| first.key))
        };
        let is_like_last = |child: &&Node<'a>| {
            first_key(child).is_some() && first_key(child) == first_key(&self.nodes[children.end - 1])
        };
        let is_map =
            || self.nodes[children.clone()].iter().filter(is_like_last).count() * 3 >= children.len() * 2;
        children.len() >= MIN_LIST && (!self.nodes[node].is_object() || children.len() > 60 || is_map())
    }

    /// Hands `worth` down: most to names, less with each level, and in a list only to the first item.
    fn spread(&mut self, node: usize, worth: f32) {
        let nodes = self.nodes;
        let Node { children, key, raw, .. } = &nodes[node];
        if children.is_empty() {
            let says_little = matches!(*raw, "null" | "false" | "[]" | "{}" | "\"\"");
            let factor = if says_little {
                0.35
            } else if IDENTITIES.contains(key) || MESSAGES.contains(key) {
                1.0
            } else {
                0.7
            };
            return self.raise(node, worth * factor / (1.0 + raw.len().min(200) as f32 / 150.0));
        }
        if self.is_list(node) {
            self.spread(children.start, worth * 0.7);
            return self.value_odd_items(node, worth);
        }
        for (place, child) in children.clone().enumerate().take(60) {
            let fading = if nodes[node].is_object() { 0.02 } else { 0.25 };
            let nested = !nodes[child].is_leaf() && nodes[node].is_object();
            if let Some(name) =
                identity(nodes, child).filter(|_| !nodes[node].is_object() && nodes[child].is_object())
            {
                self.raise(name, if node == 0 { worth } else { 0.6 * worth });
            }
            // A key says that its part is there, even if nothing in it is shown.
            if nested {
                self.raise(child, 0.65 * worth);
            }
            self.spread(child, worth * if nested { 0.8 } else { 1.0 } / (1.0 + fading * place as f32));
        }
    }

    fn value_odd_items(&mut self, node: usize, worth: f32) {
        let list = List::new(self.nodes, node, worth);
        // A key that few items have is an event in a log, but means little where most keys are optional.
        let has_many_optional = list.fields.iter().filter(|field| field.is_sparse()).count() > 8;
        for field in list.fields.iter().filter(|field| !has_many_optional || !field.is_sparse()) {
            for &(row, weight) in &field.column.2.odd {
                let odd = field.nodes[row];
                if odd != 0 && !matches!(self.nodes[odd].raw, "[]" | "{}") {
                    self.raise_with_record(odd, 1.05 * worth * weight);
                }
            }
        }
        self.lists.push(list);
    }

    /// Compares values under the same key across all of the small lists that a report is split into.
    fn value_scattered(&mut self) {
        let nodes = self.nodes;
        let mut fields = BTreeMap::<&str, Vec<usize>>::new();
        for (index, node) in
            nodes.iter().enumerate().filter(|(_, node)| node.is_leaf() && REPORTS.contains(&node.key))
        {
            fields.entry(node.key).or_default().push(index);
        }
        for field in fields.values() {
            let cells: Vec<_> = field.iter().map(|&node| nodes[node].value()).collect();
            let column = Column::study(&cells);
            for &(row, weight) in column.odd.iter().filter(|_| !column.counts.is_empty()) {
                self.raise_with_record(field[row], weight);
            }
            for (value, _) in column.counts.iter().take(5).filter(|count| count.0.contains(' ')) {
                let first = cells.iter().position(|cell| cell == value).unwrap_or(0);
                self.raise_with_record(field[first], 0.6);
            }
        }
    }

    /// Reports of failure count wherever they lie.
    fn value_alarms(&mut self) {
        let (mut levels, mut meanings) = (FxHashMap::default(), FxHashMap::default());
        let mut repeats = FxHashMap::<(&str, &str), f32>::default();
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.is_string()) {
            let key = if node.key.is_empty() { self.nodes[node.parent].key } else { node.key };
            let (is_error_key, reports) = *meanings.entry(key).or_insert_with(|| {
                let lower = key.to_ascii_lowercase();
                (starts_with_any(&lower, &["err", "failure", "exception"]), REPORTS.contains(&lower.as_str()))
            });
            let holds_error = is_error_key && node.raw.len() > 2;
            let level = if holds_error {
                Level::Failure
            } else if reports {
                *levels.entry(node.raw).or_insert_with(|| Signs::of(node.value()).level)
            } else {
                continue;
            };
            if level > Level::Plain {
                let earlier = repeats.entry((key, node.raw)).or_default();
                let fading = if node.raw.contains(' ') { 1.0 } else { 0.12 };
                self.raise_with_record(
                    index,
                    if level == Level::Failure { 1.3 } else { 0.8 } / (1.0 + fading * *earlier),
                );
                *earlier += 1.0;
            }
        }
    }

    /// A value alone is no use: also raises what the rest of its record says.
    fn raise_with_record(&mut self, node: usize, worth: f32) {
        self.raise(node, worth);
        let nodes = self.nodes;
        let record = &nodes[nodes[node].parent];
        let nested = record.children.clone().take(MAX_MEMBERS).filter_map(|child| match &nodes[child] {
            list if list.raw.starts_with('[') => list.children.clone().next(),
            _ => Some(child),
        });
        let places = nested
            .flat_map(|child| nodes[child].children.clone().take(MAX_MEMBERS))
            .filter(|&inner| PLACES.contains(&nodes[inner].key) && nodes[inner].is_leaf());
        for place in places.take(2).filter(|_| record.is_object()) {
            self.raise(place, worth * 0.8);
        }
        let has_value =
            |&sibling: &usize| record.is_object() && nodes[sibling].is_leaf() && nodes[sibling].raw != "null";
        for sibling in record.children.clone().take(MAX_MEMBERS).filter(has_value) {
            let key = &nodes[sibling].key;
            self.raise(
                sibling,
                worth * if MESSAGES.contains(key) || IDENTITIES.contains(key) { 0.9 } else { 0.4 },
            );
        }
    }

    /// A value and the names of the records around it, without which it would seem to be another's.
    pub fn with_identities(&self, leaf: usize) -> Vec<usize> {
        let is_item = |&node: &usize| self.nodes[node].is_object() && self.nodes[node].key.is_empty();
        lineage(self.nodes, leaf)
            .filter(is_item)
            .filter_map(|record| identity(self.nodes, record))
            .chain([leaf])
            .collect()
    }
}
