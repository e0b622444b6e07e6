//! JSON values with their places in the text, so that what is shown can be verbatim.

use std::{fmt, ops::Range};

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Deeper values stay unopened. Each level reads its text again, so this keeps the time linear.
const MAX_DEPTH: usize = 10;
const MAX_NODES: usize = 2_000_000;
const MAX_BROKEN_VALUES: usize = 20;

pub(super) struct Node<'a> {
    /// Without its quotes; empty in an array.
    pub key: &'a str,
    pub raw: &'a str,
    /// From the key to the end of the value.
    pub span: Range<usize>,
    pub parent: usize,
    pub children: Range<usize>,
}

impl<'a> Node<'a> {
    pub fn is_object(&self) -> bool {
        self.raw.starts_with('{')
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }

    /// A scalar without its quotes.
    pub fn value(&self) -> &'a str {
        self.raw.strip_prefix('"').and_then(|raw| raw.strip_suffix('"')).unwrap_or(self.raw)
    }
}

/// A node and the values that contain it, innermost first.
pub(super) fn lineage(nodes: &[Node<'_>], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| Some(nodes[node].parent)).take_while(|&node| node != 0)
}

struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Node 0 stands for the whole text, and its children are the objects and arrays that begin a line.
pub(super) fn parse(text: &str) -> Option<Vec<Node<'_>>> {
    let offset = |part: &str| part.as_ptr().addr() - text.as_ptr().addr();
    let node = |key: Option<&'_ str>, raw, parent| {
        let key_span = key.map(|key| offset(key)..offset(key) + key.len());
        let span = key_span.as_ref().map_or(offset(raw), |key| key.start)..offset(raw) + str::len(raw);
        Node {
            key: key_span.map_or("", |key| &text[key.start + 1..key.end - 1]),
            raw,
            span,
            parent,
            children: 0..0,
        }
    };
    let mut nodes = vec![Node { key: "", raw: "", span: 0..0, parent: 0, children: 0..0 }];
    nodes.extend(outermost(text).into_iter().map(|raw| node(None, raw, 0)));
    nodes[0].children = 1..nodes.len();
    let mut level = 1..nodes.len();
    for _ in 0..MAX_DEPTH {
        for parent in level.clone() {
            let (raw, first) = (nodes[parent].raw, nodes.len());
            if raw.starts_with('{') {
                let members = serde_json::from_str::<Members<'_>>(raw).ok()?.0;
                nodes.extend(
                    members.into_iter().map(|(key, value)| node(Some(key.get()), value.get(), parent)),
                );
            } else if raw.starts_with('[') {
                let items = serde_json::from_str::<Vec<&RawValue>>(raw).ok()?;
                nodes.extend(items.into_iter().take(MAX_NODES).map(|item| node(None, item.get(), parent)));
            }
            nodes[parent].children = first..nodes.len();
            if nodes.len() > MAX_NODES {
                return None;
            }
        }
        level = level.end..nodes.len();
    }
    Some(nodes)
}

fn outermost(text: &str) -> Vec<&str> {
    let (mut values, mut rest, mut broken) = (Vec::new(), text, 0);
    while !rest.is_empty() && broken < MAX_BROKEN_VALUES {
        if rest.starts_with(['{', '[']) {
            match serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>().next() {
                Some(Ok(value))
                    if rest[value.get().len()..].chars().next().is_none_or(|next| next == '\n') =>
                {
                    values.push(value.get());
                    rest = &rest[value.get().len()..];
                }
                _ => broken += 1,
            }
        }
        rest = rest.split_once('\n').map_or("", |lines| lines.1);
    }
    values
}
