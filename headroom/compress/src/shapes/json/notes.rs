//! What to say about a long list whose items are cut.

use super::{
    tree::{Node, lineage},
    worth::Appraisal,
};
use crate::{
    columns::{self, Column},
    crop,
    tally::listed,
};

impl<'a> Appraisal<'a> {
    /// `.data: 110 items; status: shipped ×73, paid ×36`, in about `budget` tokens.
    pub fn describe(&self, list: usize, budget: usize) -> String {
        let nodes = self.nodes;
        let step = |node: usize| {
            if nodes[node].key.is_empty() {
                format!("[{}]", node - nodes[nodes[node].parent].children.start)
            } else {
                format!(".{}", nodes[node].key)
            }
        };
        let mut path: Vec<_> = lineage(nodes, list)
            .filter(|&node| nodes[node].parent != 0 || nodes[0].children.len() > 1)
            .map(step)
            .collect();
        path.reverse();
        let label = if path.is_empty() {
            String::new()
        } else {
            format!("{}: ", crop::ends(&path.concat(), 80, None))
        };
        let mut note = format!("{label}{} items", nodes[list].children.len());
        if budget > 0 {
            // Only the first item of an inner list is compared, so counts of it would not be true of the rest.
            let is_one_of_several = |node: usize| {
                lineage(nodes, node)
                    .skip(1)
                    .take_while(|&outer| outer != list)
                    .any(|outer| !nodes[outer].is_object() && nodes[outer].children.len() > 1)
            };
            let study = |(key, field): &(&'a str, Vec<usize>)| {
                (
                    if key.is_empty() { "values" } else { *key },
                    self.cells(field),
                    Column::study(&self.cells(field)),
                )
            };
            let columns: Vec<_> = self
                .fields(list)
                .iter()
                .filter(|field| field.1.iter().filter(|&&node| node != 0).count() * 2 > field.1.len())
                .filter(|field| !field.1.iter().any(|&node| is_one_of_several(node)))
                .map(study)
                .collect();
            note += &columns::describe(&columns, budget);
        }
        note
    }

    /// The names of a list's items, with their versions, in about `budget` tokens.
    pub fn names(&self, list: usize, budget: usize) -> Option<String> {
        let nodes = self.nodes;
        let name = |item: usize| match &nodes[item] {
            Node { key: "", .. } if nodes[item].is_leaf() => nodes[item].value(),
            Node { key: "", .. } => self.identity(item).map_or("", |identity| nodes[identity].value()),
            Node { key, .. } => key,
        };
        let items = nodes[list].children.clone();
        let version = |item| {
            self.member(item, "version")
                .map_or(String::new(), |version| format!(" {}", crop::head(nodes[version].value(), 30)))
        };
        columns::are_names(&items.clone().take(60).map(name).collect::<Vec<_>>())
            .then(|| listed(items.map(|item| crop::ends(name(item), 60, None) + &version(item)), budget))
    }
}
