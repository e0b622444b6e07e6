//! JSON and JSON lines: the shape, the counts, and the values that stand out.

mod keys;
mod lists;
mod offers;
mod tree;

use offers::UnitMaker;
use tree::{ROOT, Tree};

use super::{Region, Search, strays};
use crate::{
    document::Lines,
    text::{is_share, starts_with_any},
    view::Style,
};

/// Values must be this much of the lines from the first to the last, or only the largest is claimed.
const MIN_JSON_PERCENT: usize = 70;
/// A line in brackets that is shorter than this is more likely a log's tag than an array.
const MIN_BARE_ARRAY_BYTES: usize = 400;
/// So few lines leave no gaps for numbers to show.
const MIN_NUMBERED_LINES: usize = 4;

pub(super) fn recognise<'a>(lines: Lines<'a>, search: &Search<'_>) -> Option<Region<'a>> {
    let first = lines.texts().position(may_open)?;
    let lines = lines.slice(first..lines.len());
    let mut text = String::with_capacity(lines.bytes() + lines.len());
    let mut starts = Vec::with_capacity(lines.len());
    for line in lines.texts() {
        starts.push(text.len() as u32);
        text.extend([line, "\n"]);
    }
    text.pop();
    let tree = Tree::parse(&text);
    let values = outermost(&tree)?;
    let line_of = |offset: usize| starts.partition_point(|&start| start as usize <= offset) - 1;
    let lines_of = |value: usize| line_of(tree.span(value).start)..line_of(tree.span(value).end - 1) + 1;
    let claimed = lines_of(values[0]).start..lines_of(values[values.len() - 1]).end;
    let own = lines.slice(claimed.clone());
    // Amid other output, an indented value is part of a message.
    let is_quoted = tree.indent(values[0]) > 0 && !is_share(own.bytes(), text.len(), MIN_JSON_PERCENT);
    if !search.is_enough(own) || is_quoted {
        return None;
    }
    let mut region =
        Region::new(own, if own.len() < MIN_NUMBERED_LINES { Style::Gaps } else { Style::Numbered });
    let between = values.windows(2).flat_map(|pair| lines_of(pair[0]).end..lines_of(pair[1]).start);
    strays::offer(&mut region, between.map(|line| line - claimed.start));
    UnitMaker { tree: &tree, starts: &starts[claimed], region: &mut region }
        .offer_all(values, search.budget());
    Some(region)
}

fn may_open(text: &str) -> bool {
    let text = text.trim_start();
    matches!(text, "{" | "[")
        || starts_with_any(text, &["{\"", "[{", "[\"", "[[", "{ ", "[ {", "{'", "['"])
        || text.starts_with('"') && text.ends_with(['{', '['])
        || text.starts_with('[') && text.ends_with(']') && text.len() > MIN_BARE_ARRAY_BYTES
}

/// The values that the region is made of.
fn outermost(tree: &Tree<'_>) -> Option<Vec<usize>> {
    let largest = tree.children(ROOT).max_by_key(|&value| tree.span(value).len())?;
    // Where the start is cut off, the rest of a value at another depth is no item of the list.
    let depth = tree.indent(largest);
    let values: Vec<_> = tree.children(ROOT).filter(|&value| tree.indent(value) == depth).collect();
    let extent = tree.span(*values.last()?).end - tree.span(values[0]).start;
    let bytes = values.iter().map(|&value| tree.span(value).len()).sum();
    Some(if is_share(bytes, extent, MIN_JSON_PERCENT) { values } else { vec![largest] })
}
