//! A long list as a table, and what to say about it when its items are cut.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    keys,
    tree::{MAX_MEMBERS, ROOT, Tree},
};
use crate::{
    columns::{self, Column, Contrast},
    crop,
    tally::{self, MAX_ITEMS},
    text::is_share,
};

/// An object is a map if this many of its members are records that open with one key.
const ALIKE_PERCENT: usize = 66;
/// A shorter list is shown item by item.
const MIN_ITEMS: usize = 5;
/// A key that few items have is an event in a log, but means little where more keys than this are optional.
const MAX_OPTIONAL_KEYS: usize = 8;
/// Long enough for a scoped package with its version.
const MAX_NAME_BYTES: usize = 80;

pub(super) struct List<'a> {
    pub node: usize,
    /// `.data.orders: `, or nothing for the outermost list.
    path: String,
    /// Those that are whole.
    pub items: Vec<usize>,
    is_cut_off: bool,
    /// The keys that each item has once at most, and so can be counted.
    columns: Vec<(String, Column<'a>)>,
    /// The values that stand out among those under the same key.
    pub outliers: Vec<(Contrast, usize)>,
}

/// One key of a list's items.
#[derive(Default)]
struct Field {
    /// The rows that have it, each with its node.
    cells: Vec<(u32, u32)>,
    /// Only the first of an item's several values is compared, so counts would not be true of the rest.
    is_sampled: bool,
}

/// Whether these children of `node` are many of one kind, as in an array or a map from names to records.
pub(super) fn is_list(tree: &Tree<'_>, node: usize, children: &[usize]) -> bool {
    if children.len() < MIN_ITEMS {
        return false;
    }
    let Some(&last) = children.last() else { return false };
    let first_key = |child: usize| {
        if tree.is_object(child) { tree.children(child).next().map(|first| tree.key(first)) } else { None }
    };
    let alike = || {
        children
            .iter()
            .filter(|&&child| first_key(child).is_some() && first_key(child) == first_key(last))
            .count()
    };
    !tree.is_object(node) || children.len() > MAX_MEMBERS || is_share(alike(), children.len(), ALIKE_PERCENT)
}

impl<'a> List<'a> {
    pub fn new(tree: &Tree<'a>, node: usize, mut items: Vec<usize>, outermost: &[usize]) -> Self {
        // An item that breaks off would seem to lack its last keys.
        let is_cut_off = items.pop_if(|last| tree.is_cut_off(*last)).is_some() || tree.is_cut_off(node);
        let fields = fields(tree, &items);
        let is_sparse = |field: &Field| field.cells.len() * 2 <= items.len();
        let has_many_optional = fields.iter().filter(|field| is_sparse(&field.1)).count() > MAX_OPTIONAL_KEYS;
        let (mut columns, mut outliers) = (Vec::new(), Vec::new());
        for (name, field) in fields.into_iter().filter(|field| !(has_many_optional && is_sparse(&field.1))) {
            let mut cells = vec![""; items.len()];
            field.cells.iter().for_each(|&(row, node)| cells[row as usize] = tree.value(node as usize));
            let column = Column::analysis(&cells);
            for &(contrast, row) in &column.outliers {
                let found = field.cells.binary_search_by_key(&row, |cell| cell.0 as usize).ok();
                let node = found
                    .map(|at| field.cells[at].1 as usize)
                    .filter(|&node| !matches!(tree.raw(node), "[]" | "{}"));
                outliers.extend(node.map(|node| (contrast, node)));
            }
            if !is_sparse(&field) && !field.is_sampled {
                columns.push((name, column));
            }
        }
        Self { node, path: path(tree, node, outermost), items, is_cut_off, columns, outliers }
    }

    /// `.data: 110 items; status: shipped ×73, paid ×36`, with about `tokens` tokens for the columns.
    pub fn describe(&self, tokens: usize) -> String {
        let mut note = format!("{}{} items", self.path, self.items.len());
        if self.is_cut_off {
            note += " before the text breaks off";
        }
        if tokens > 0 {
            note +=
                &columns::describe(self.columns.iter().map(|(name, column)| (name.as_str(), column)), tokens);
        }
        note
    }

    /// The names of the items, with their versions.
    pub fn names(&self, tree: &Tree<'a>, max_tokens: usize) -> Option<tally::List> {
        let name = |&item: &usize| match tree.key(item) {
            "" if tree.is_leaf(item) => tree.value(item),
            "" => keys::identity(tree, item).map_or("", |identity| tree.value(identity)),
            key => key,
        };
        let names: Vec<_> = self.items.iter().take(MAX_ITEMS).map(name).collect();
        if !columns::are_names(&names) || names.contains(&"") {
            return None;
        }
        let with_version = |(&item, name): (&usize, &str)| match tree
            .member(item, "version")
            .filter(|&node| tree.is_leaf(node))
        {
            Some(version) => crop::quoted(&format!("{name} {}", tree.value(version)), MAX_NAME_BYTES),
            None => crop::quoted(name, MAX_NAME_BYTES),
        };
        let items = self.items.iter().zip(names).map(with_version).collect();
        Some(tally::List {
            opening: format!("{}named ", self.path),
            items,
            total: self.items.len(),
            max_tokens,
        })
    }
}

fn path(tree: &Tree<'_>, list: usize, outermost: &[usize]) -> String {
    let step = |node: usize| match (tree.key(node), tree.parent(node)) {
        ("", ROOT) if outermost.len() == 1 => String::new(),
        ("", ROOT) => format!("[{}]", outermost.partition_point(|&value| value < node)),
        ("", parent) if tree.raw(parent).starts_with('"') => String::new(),
        ("", parent) => format!("[{}]", tree.children(parent).take_while(|&child| child != node).count()),
        (key, _) => format!(".{}", crop::quoted(key, MAX_NAME_BYTES)),
    };
    let steps: Vec<_> = tree.lineage(list).map(step).collect();
    match steps.into_iter().rev().collect::<String>().trim_start_matches('.') {
        "" => String::new(),
        path => format!(".{path}: "),
    }
}

/// The items' values by key, in order of appearance. A nested key is named with the one that it is under.
fn fields(tree: &Tree<'_>, items: &[usize]) -> Vec<(String, Field)> {
    let (mut places, mut fields, mut pending) =
        (FxHashMap::default(), Vec::<(String, Field)>::new(), Vec::new());
    let mut containers = FxHashSet::default();
    for (row, &item) in (0..).zip(items) {
        pending.push((item, false));
        while let Some((node, is_sampled)) = pending.pop() {
            let outer =
                if node == item || tree.parent(node) == item { "" } else { tree.key(tree.parent(node)) };
            let key = if node == item { "" } else { tree.key(node) };
            if !tree.is_leaf(node) && node != item && containers.len() < MAX_MEMBERS * MAX_MEMBERS {
                containers.insert((outer, key));
            }
            if tree.is_object(node) && !tree.is_leaf(node) {
                let first = pending.len();
                pending.extend(tree.children(node).map(|child| (child, is_sampled)));
                pending[first..].reverse();
                continue;
            }
            if !tree.is_leaf(node) {
                // In a pair such as `["pass", {…}]`, the first value is the item's kind.
                let second = tree.children(node).nth(1);
                let is_tagged = node == item
                    && tree.is_string(node + 1)
                    && second.is_some_and(|second| tree.is_object(second));
                pending.push((node + 1, is_sampled || !is_tagged));
                continue;
            }
            if fields.len() == MAX_MEMBERS && !places.contains_key(&(outer, key)) {
                continue;
            }
            let place = *places.entry((outer, key)).or_insert_with(|| {
                let name =
                    [outer, key].into_iter().filter(|name| !name.is_empty()).collect::<Vec<_>>().join(".");
                fields.push((if name.is_empty() { "values".to_owned() } else { name }, Field::default()));
                fields.len() - 1
            });
            let field = &mut fields[place].1;
            let is_repeated = field.cells.last().is_some_and(|cell| cell.0 == row);
            field.is_sampled |= is_sampled || is_repeated;
            if !is_repeated {
                field.cells.push((row, node as u32));
            }
        }
    }
    // Where other items have an object or a list, they are not without a value.
    let has_containers = items.iter().any(|&item| !tree.is_leaf(item) && tree.is_object(item));
    for (name, place) in places {
        fields[place].1.is_sampled |= containers.contains(&name) || name == ("", "") && has_containers;
    }
    fields
}
