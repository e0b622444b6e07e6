//! The first line of every short form.

use crate::Hash;

const OPENING: &str = "[[Only this view is shortened";
const RETRIEVE: &str = "Retrieve original: hash=";

pub(crate) fn describing(extent: &str, hash: Hash) -> String {
    format!("{OPENING}; {extent}. {RETRIEVE}{hash}]]")
}

/// Whether `text` opens with a marker. An output that merely quotes one further down does not count.
pub fn is_short_form(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(OPENING) && text.lines().next().is_some_and(|line| line.contains(RETRIEVE))
}
