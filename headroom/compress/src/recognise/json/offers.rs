//! Which values of a JSON text are offered, and with what around them.

use std::{cmp::Reverse, collections::VecDeque, ops::Range};

use rustc_hash::FxHashMap;

use super::{
    keys,
    lists::{self, List},
    tree::{MAX_MEMBERS, ROOT, Tree},
};
use crate::{
    budget::part,
    columns::{Column, Contrast},
    crop::{self, Crop},
    line::{self, Level, Traits},
    recognise::Region,
    tally::round_robin,
    text::{first_bytes, is_share},
    unit::{Class, Span, Unit},
};

/// A second list is described in full only if it is this much of the text.
const SECOND_LIST_PERCENT: usize = 25;
/// Deeper than this, even a name or a state is a detail.
const INFORMATIVE_DEPTH: usize = 4;
/// Wide enough for an error message.
const MAX_VALUE_BYTES: usize = 160;
/// A longer value waits until the short ones are shown.
const SHORT_VALUE_BYTES: usize = 80;
/// The walk from the outside in stops after this many values.
const MAX_VISITED: usize = 500;
/// The counts of further, smaller lists would crowd out the values.
const MAX_DESCRIBED_LISTS: usize = 4;
/// Bounds the work on a log of nothing but errors.
const MAX_ALARMS: usize = 2_000;
/// How many records that report the same thing are each offered with their other values.
const FEW_REPEATS: usize = 4;
/// No budget holds more records.
const MAX_DETAILED: usize = 40;

pub(super) struct UnitMaker<'r, 'a, 't> {
    pub tree: &'r Tree<'t>,
    /// The offset in the tree's text of each of the region's lines.
    pub starts: &'r [u32],
    pub region: &'r mut Region<'a>,
}

impl<'t> UnitMaker<'_, '_, 't> {
    pub fn offer_all(mut self, values: Vec<usize>, budget: usize) {
        let tree = self.tree;
        let bytes = tree.span(values[0]).start..tree.span(values[values.len() - 1]).end;
        let nodes = values[0]
            ..(values[0]..tree.len()).find(|&node| tree.span(node).start >= bytes.end).unwrap_or(tree.len());
        self.offer_alarms(nodes.clone());
        let (outer, mut lists) = self.walk(&values);
        lists.sort_by_key(|list| (list.node != ROOT, Reverse(tree.span(list.node).len())));
        for (place, list) in lists.iter().enumerate().take(MAX_DESCRIBED_LISTS) {
            let is_main = place == 0
                || place == 1 && is_share(tree.span(list.node).len(), bytes.len(), SECOND_LIST_PERCENT);
            let note = list.describe(if is_main { part::for_columns(budget) } else { 0 });
            self.region.offer(if is_main { Class::Summary } else { Class::Member }, Unit::footer(note));
            if is_main {
                let names = list.names(tree, part::for_list(budget));
                self.region.offer_all(Class::Member, names.map(Unit::list));
            }
        }
        let mut outliers: Vec<_> = lists.iter().flat_map(|list| list.outliers.iter().copied()).collect();
        outliers.extend(self.scattered_outliers(nodes));
        outliers.sort_by_key(|outlier| outlier.0);
        for (contrast, node) in outliers.into_iter().take(MAX_DETAILED) {
            match contrast {
                Contrast::Faint => self.offer(Class::Filler, node),
                _ => self.offer_with_record(node, [Class::Unusual, Class::Context, Class::Filler]),
            }
        }
        if let Some(list) =
            lists.first().filter(|list| list.node == ROOT || tree.span(list.node).len() * 2 > bytes.len())
        {
            list.items.iter().take(MAX_DETAILED).for_each(|&item| self.offer_title(item));
        }
        outer.into_iter().for_each(|(class, node)| self.offer(class, node));
    }

    /// A list of issues or the like is read for its titles, which may lie one level in.
    fn offer_title(&mut self, item: usize) {
        let tree = self.tree;
        let mut records = std::iter::once(item).chain(tree.children(item).take(MAX_MEMBERS));
        let title = records.find_map(|record| keys::TITLES.iter().find_map(|key| tree.member(record, key)));
        if let Some(title) = title.filter(|&title| tree.is_string(title)) {
            let mut unit = self.unit(title);
            let beside = keys::WITH_TITLES
                .iter()
                .filter_map(|key| tree.member(item, key))
                .filter(|&value| tree.is_leaf(value));
            unit.spans.extend(beside.map(|value| self.span(tree.span(value))));
            self.region.offer(Class::Context, unit);
        }
    }

    /// Goes from the outside in, and in a list only into the first item. Gives the values met and the lists.
    fn walk(&self, values: &[usize]) -> (Vec<(Class, usize)>, Vec<List<'t>>) {
        let tree = self.tree;
        let (mut met, mut lists) = (Vec::new(), Vec::new());
        let mut pending = VecDeque::from([(ROOT, values.to_vec(), 0)]);
        while let Some((node, children, depth)) = pending.pop_front()
            && met.len() < MAX_VISITED
        {
            let is_list = lists::is_list(tree, node, &children);
            let visited = if is_list { 1 } else { MAX_MEMBERS };
            for &child in children.iter().take(visited) {
                let is_outer = depth <= 1;
                if !tree.is_leaf(child) {
                    // A key says that its part is there, even if nothing in it is shown.
                    met.extend(
                        (!tree.key(child).is_empty())
                            .then_some((if is_outer { Class::Context } else { Class::Sample }, child)),
                    );
                    pending.push_back((
                        child,
                        tree.children(child).collect(),
                        depth + usize::from(!tree.key(child).is_empty() || is_list || depth == 0),
                    ));
                    continue;
                }
                let says_little = matches!(tree.raw(child), "null" | "false" | "[]" | "{}" | "\"\"");
                let is_informative = keys::is_informative(tree.key(child));
                let class = if says_little || !is_informative && tree.raw(child).len() > SHORT_VALUE_BYTES {
                    if is_outer { Class::Sample } else { Class::Filler }
                } else if is_outer || is_informative && depth <= INFORMATIVE_DEPTH {
                    Class::Context
                } else {
                    Class::Sample
                };
                met.push((class, child));
            }
            if is_list {
                lists.push(List::new(tree, node, children, values));
            }
        }
        (met, lists)
    }

    /// Reports of failure count wherever they lie.
    fn offer_alarms(&mut self, nodes: Range<usize>) {
        let tree = self.tree;
        let mut alarms = Vec::new();
        let mut last = ("", Level::Plain);
        for node in nodes.filter(|&node| tree.is_string(node) && !tree.value(node).is_empty()) {
            let key = if tree.key(node).is_empty() { tree.key(tree.parent(node)) } else { tree.key(node) };
            let value = tree.value(node);
            if value.len() > MAX_VALUE_BYTES && value.contains("\\n") {
                self.offer_lines_of_text(node);
            }
            let level = if keys::is_error(key) {
                Level::Failure
            } else if !keys::is_report(key) {
                continue;
            } else {
                last = if last.0 == value { last } else { (value, Traits::of(value).level) };
                last.1
            };
            if level > Level::Plain && alarms.len() < MAX_ALARMS {
                alarms.push((level, key, value, node));
            }
        }
        for (place, (round, (level, _, value, node))) in
            round_robin(alarms, |alarm| (alarm.1, alarm.2)).into_iter().enumerate()
        {
            // One word is the state of each record that has it. A repeated sentence says nothing new.
            let is_leading = round == 0 || round < FEW_REPEATS && !value.contains(' ');
            match level {
                Level::Failure if is_leading && place < MAX_DETAILED => {
                    self.offer_with_record(node, [Class::FurtherFailure, Class::Unusual, Class::Sample])
                }
                Level::Failure if !value.contains(' ') => self.offer(Class::Warning, node),
                _ if round == 0 && place < MAX_DETAILED => {
                    self.offer_with_record(node, [Class::Warning, Class::FurtherCause, Class::Filler])
                }
                _ => self.offer(Class::Filler, node),
            }
        }
    }

    /// A string may hold a whole log, of which the start would show nothing.
    fn offer_lines_of_text(&mut self, node: usize) {
        let mut start = self.tree.value_start(node);
        let mut found = 0;
        for text in self.tree.raw(node).split("\\n") {
            if found < MAX_DETAILED
                && !self.region.is_full(Class::Context)
                && line::level(text) == Level::Failure
            {
                let mut unit = self.unit(node);
                unit.spans.push(self.span(start..start + first_bytes(text, MAX_VALUE_BYTES).len()));
                self.region.offer(Class::Context, unit);
                found += 1;
            }
            start += text.len() + "\\n".len();
        }
    }

    /// Compares values under the same key across all of the small lists that a report is split into.
    fn scattered_outliers(&self, nodes: Range<usize>) -> Vec<(Contrast, usize)> {
        let tree = self.tree;
        let mut fields = FxHashMap::<&str, Vec<usize>>::default();
        for node in nodes.filter(|&node| tree.is_leaf(node) && keys::is_report(tree.key(node))) {
            fields.entry(tree.key(node)).or_default().push(node);
        }
        let mut outliers = Vec::new();
        for field in fields.values() {
            let column = Column::analysis(&field.iter().map(|&node| tree.value(node)).collect::<Vec<_>>());
            if !column.counts.is_empty() {
                outliers.extend(column.outliers.iter().map(|&(contrast, row)| (contrast, field[row])));
            }
        }
        outliers.sort_unstable();
        outliers
    }

    /// A value alone is no use. Offers it, then what its record says and where, then the record's other values.
    fn offer_with_record(&mut self, node: usize, [own, informative, other]: [Class; 3]) {
        let tree = self.tree;
        self.offer(own, node);
        let record = tree.parent(node);
        if !tree.is_object(record) {
            return;
        }
        let (leaves, nested): (Vec<_>, Vec<_>) =
            tree.children(record).take(MAX_MEMBERS).partition(|&child| tree.is_leaf(child));
        let inner = nested.into_iter().map(|child| if tree.is_object(child) { child } else { child + 1 });
        let members = inner.flat_map(|inner| tree.children(inner).take(MAX_MEMBERS));
        let places = members
            .filter(|&member| tree.is_leaf(member) && keys::PLACES.contains(&tree.key(member)))
            .take(2);
        for value in leaves.into_iter().filter(|&leaf| leaf != node && tree.raw(leaf) != "null").chain(places)
        {
            let is_informative =
                keys::is_informative(tree.key(value)) || keys::PLACES.contains(&tree.key(value));
            let unit = self.unit(value).only_with(self.span(tree.span(node)).line);
            self.region.offer(if is_informative { informative } else { other }, unit);
        }
    }

    fn offer(&mut self, class: Class, node: usize) {
        if !self.region.is_full(class) {
            let unit = self.unit(node);
            self.region.offer(class, unit);
        }
    }

    /// A value with the keys and brackets around it, and the names of the records that it is in.
    fn unit(&self, node: usize) -> Unit {
        let tree = self.tree;
        let records = tree.lineage(node).filter(|&outer| tree.is_object(outer) && tree.key(outer).is_empty());
        let names = records.filter_map(|record| keys::identity(tree, record));
        let mut nodes: Vec<_> = names.chain([node]).flat_map(|value| tree.lineage(value)).collect();
        nodes.sort_unstable();
        nodes.dedup();
        let mut spans = Vec::new();
        for node in nodes {
            let (Range { start, end }, value) = (tree.span(node), tree.value_start(node));
            let shown = if tree.is_leaf(node) { crop::start_end(tree.raw(node), MAX_VALUE_BYTES) } else { 1 };
            let opening = self.span(start..value + shown);
            spans.push(opening);
            // Within one line, only the closing bracket shows where a value ends.
            if !tree.is_leaf(node) && !tree.is_cut_off(node) {
                spans.extend(Some(self.span(end - 1..end)).filter(|closing| closing.line == opening.line));
            }
        }
        Unit { spans, ..Unit::default() }
    }

    /// As much of these bytes of the tree's text as lies on one line.
    fn span(&self, bytes: Range<usize>) -> Span {
        let line = self.starts.partition_point(|&start| start as usize <= bytes.start) - 1;
        let (start, length) = (self.starts[line] as usize, self.region.lines.text(line).len());
        Span { line, crop: Crop::Bytes(bytes.start - start, length.min(bytes.end - start)) }
    }
}
