//! Small things that are done to text in several places.

pub(crate) use host_adapter_common::counted;

use crate::Hash;

/// Leaves room on a terminal's line for a hash or a number.
const LIST_ITEM_CHARS: usize = 60;
/// Any usual path fits, and a script does not.
const PATH_CHARS: usize = 300;

/// Comes before the hash in every marker.
pub(crate) const BEFORE_HASH: &str = "hash=";

/// About how many tokens `text` takes. The ledger scales this by what the provider reports.
pub(crate) fn tokens(text: &str) -> u64 {
    host_adapter_common::estimate_tokens(text) as u64
}

/// `text` on one line that is safe to show on a terminal, and cropped to `most_chars`.
pub(crate) fn cropped(text: &str, most_chars: usize) -> String {
    let mut chars = text.trim().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(most_chars).collect();
    if chars.next().is_some() { start + "…" } else { start }
}

/// The start of `text`, short enough for a list.
pub(crate) fn one_line(text: &str) -> String {
    cropped(text, LIST_ITEM_CHARS)
}

/// A path or a command, as a note names it.
pub(crate) fn path(text: &str) -> String {
    cropped(text, PATH_CHARS)
}

/// A note that says `what` has become of an original, and how to get it back.
pub(crate) fn marker(what: &str, hash: Hash) -> String {
    format!("[[{what}. Retrieve original: {BEFORE_HASH}{hash}]]")
}

/// Every hash that `text` gives after `hash=`.
pub(crate) fn quoted_hashes(text: &str) -> impl Iterator<Item = Hash> {
    let digits = |rest: &str| rest.split(|c: char| !c.is_ascii_hexdigit()).next()?.parse().ok();
    text.split(BEFORE_HASH).skip(1).filter_map(digits)
}
