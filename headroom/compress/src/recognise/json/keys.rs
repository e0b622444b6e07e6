//! What the keys of records usually mean.

use super::tree::{MAX_MEMBERS, ROOT, Tree};

/// In order of preference.
#[rustfmt::skip]
const IDENTITIES: &[&str] = &[
    "name", "Name", "title", "fullName", "Test", "filePath", "filename", "key", "id", "Id", "path", "url", "file",
];
/// Keys whose values say how something went, in any letter case.
#[rustfmt::skip]
const REPORTS: &[&str] = &[
    "status", "state", "level", "severity", "result", "outcome", "action", "conclusion", "reason", "msg", "message",
    "output", "phase", "health",
];
/// Keys that say in a line what an issue, a commit or the like is about, and those that are read with them.
pub(super) const TITLES: &[&str] = &["title", "summary", "subject"];
pub(super) const WITH_TITLES: &[&str] = &["number", "state"];
const ERRORS: &[&str] = &["err", "failure", "exception"];
pub(super) const PLACES: &[&str] = &["file", "file_name", "filename", "line", "line_start", "row"];
const MESSAGES: &[&str] = &[
    "msg", "message", "error", "err", "reason", "status", "state", "level", "version", "code", "line",
    "ruleId",
];
/// A key that ends like these, among a record's first few, names it.
const IDENTITY_ENDINGS: &[&str] = &["_id", "Id", "Name", "_name"];
const OPENING_MEMBERS: usize = 3;
/// A longer first value is content, and no name.
const MAX_NAME_BYTES: usize = 60;

pub(super) fn is_report(key: &str) -> bool {
    REPORTS.iter().any(|report| report.eq_ignore_ascii_case(key))
}

pub(super) fn is_error(key: &str) -> bool {
    ERRORS.iter().any(|error| key.get(..error.len()).is_some_and(|start| start.eq_ignore_ascii_case(error)))
}

/// Whether a reader of a record looks at this key first.
pub(super) fn is_informative(key: &str) -> bool {
    IDENTITIES.contains(&key) || MESSAGES.contains(&key)
}

/// The value that tells a record from the others. For want of a known key in it or one level in, its first.
pub(super) fn identity(tree: &Tree<'_>, record: usize) -> Option<usize> {
    let record = tree
        .member(record, "metadata")
        .filter(|&inner| tree.member(inner, "name").is_some())
        .unwrap_or(record);
    let inner = tree.children(record).take(OPENING_MEMBERS).filter(|&child| tree.is_object(child));
    let is_name = |&first: &usize| {
        tree.is_string(first) && tree.raw(first).len() < MAX_NAME_BYTES && tree.parent(record) != ROOT
    };
    let named = std::iter::once(record).chain(inner).find_map(|object| known_identity(tree, object));
    named.or_else(|| tree.children(record).next().filter(is_name))
}

fn known_identity(tree: &Tree<'_>, record: usize) -> Option<usize> {
    let leaves = tree.children(record).take(MAX_MEMBERS).filter(|&child| tree.is_leaf(child));
    let known = leaves
        .filter_map(|child| Some((IDENTITIES.iter().position(|key| *key == tree.key(child))?, child)))
        .min();
    let mut opening = tree.children(record).take(OPENING_MEMBERS).filter(|&child| tree.is_leaf(child));
    let has_ending = |&child: &usize| IDENTITY_ENDINGS.iter().any(|ending| tree.key(child).ends_with(ending));
    known.map(|known| known.1).or_else(|| opening.find(has_ending))
}
