//! A long list as a table, and what to say about it when its items are cut.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tree::{MAX_MEMBERS, Node, identity, lineage, member};
use crate::{
    columns::{self, Column, Named},
    crop,
    tally::listed,
};

pub(super) struct List<'a> {
    pub node: usize,
    pub worth: f32,
    pub fields: Vec<Field<'a>>,
}

/// One key of a list's items.
pub(super) struct Field<'a> {
    /// The node that each item has under the key, or 0.
    pub nodes: Vec<usize>,
    pub column: Named<'a>,
    /// Only the first item of an inner list is compared, so counts of it would not be true of the rest.
    is_sampled: bool,
}

impl Field<'_> {
    pub fn is_sparse(&self) -> bool {
        self.nodes.iter().filter(|&&node| node != 0).count() * 2 <= self.nodes.len()
    }
}

/// An item that breaks off would seem to lack its last keys.
fn whole_items(nodes: &[Node<'_>], list: usize) -> Range<usize> {
    let Range { start, end } = nodes[list].children;
    start..end - usize::from(nodes[end - 1].cut_off)
}

impl<'a> List<'a> {
    pub fn new(nodes: &[Node<'a>], list: usize, worth: f32) -> Self {
        let items = whole_items(nodes, list);
        let (mut places, mut fields, mut pending) = (FxHashMap::default(), Vec::new(), Vec::new());
        for (row, item) in items.clone().enumerate() {
            pending.push((item, false));
            while let Some((node, is_sampled)) = pending.pop() {
                let Node { key, parent, children, .. } = &nodes[node];
                if !children.is_empty() {
                    let taken = if nodes[node].is_object() { MAX_MEMBERS } else { 1 };
                    // In a pair such as `["pass", {…}]`, the first value is the item's kind.
                    let is_tagged = nodes[children.start].is_string() && nodes[children.end - 1].is_object();
                    let is_sampled = is_sampled || taken == 1 && children.len() > 1 && !is_tagged;
                    pending.extend(children.clone().take(taken).rev().map(|child| (child, is_sampled)));
                    continue;
                }
                let outer = if node == item || *parent == item { "" } else { nodes[*parent].key };
                let key = if node == item { "" } else { *key };
                let place = match places.get(&(outer, key)) {
                    Some(&place) => place,
                    None if fields.len() == MAX_MEMBERS => continue,
                    None => {
                        let name = [key, outer].into_iter().find(|name| !name.is_empty()).unwrap_or("values");
                        let column = (name, vec![""; items.len()], Column::default());
                        places.insert((outer, key), fields.len());
                        fields.push(Field { nodes: vec![0; items.len()], column, is_sampled });
                        fields.len() - 1
                    }
                };
                let field = &mut fields[place];
                (field.nodes[row], field.column.1[row]) = (node, nodes[node].value());
                field.is_sampled |= is_sampled;
            }
        }
        fields.iter_mut().for_each(|field| field.column.2 = Column::study(&field.column.1));
        Self { node: list, worth, fields }
    }

    /// `.data: 110 items; status: shipped ×73, paid ×36`, in about `budget` tokens.
    pub fn describe(&self, nodes: &[Node<'a>], budget: usize) -> String {
        let step = |node: usize| match nodes[node].key {
            "" => format!("[{}]", node - nodes[nodes[node].parent].children.start),
            key => format!(".{key}"),
        };
        let is_told = |&node: &usize| {
            nodes[node].parent != 0 || nodes[0].children.len() > 1 || !nodes[node].key.is_empty()
        };
        let mut path: Vec<_> = lineage(nodes, self.node).filter(is_told).map(step).collect();
        path.reverse();
        let mut note = match path.concat().trim_start_matches('.') {
            "" => String::new(),
            path => format!(".{}: ", crop::ends(path, 80, None)),
        };
        note += &format!("{} items", whole_items(nodes, self.node).len());
        note += if nodes[self.node].cut_off || nodes[nodes[self.node].children.end - 1].cut_off {
            " before the text breaks off"
        } else {
            ""
        };
        if budget > 0 {
            let counted = self.fields.iter().filter(|field| !field.is_sparse() && !field.is_sampled);
            note += &columns::describe(counted.map(|field| &field.column), budget);
        }
        note
    }

    /// The names of the items, with their versions, in about `budget` tokens.
    pub fn names(&self, nodes: &[Node<'a>], budget: usize) -> Option<String> {
        let name = |item: usize| match &nodes[item] {
            Node { key: "", .. } if nodes[item].is_leaf() => nodes[item].value(),
            Node { key: "", .. } => identity(nodes, item).map_or("", |identity| nodes[identity].value()),
            Node { key, .. } => key,
        };
        let items = nodes[self.node].children.clone();
        let version = |item| {
            member(nodes, item, "version")
                .map_or(String::new(), |version| format!(" {}", crop::head(nodes[version].value(), 30)))
        };
        columns::are_names(&items.clone().take(60).map(name).collect::<Vec<_>>())
            .then(|| listed(items.map(|item| crop::ends(name(item), 60, None) + &version(item)), budget))
    }
}
