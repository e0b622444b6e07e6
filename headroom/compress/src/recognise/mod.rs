//! The shapes that an output's lines can have. Each recogniser finds its region, and offers units of it.

mod commits;
mod definitions;
mod diff;
mod json;
mod listing;
pub(crate) mod log;
mod nested;
mod prose;
mod search;
mod sections;
mod source;
mod strays;
mod table;

use crate::{budget::Outcome, document::Lines, origin::Origin, unit::Region};

/// Finds the largest stretch of the lines that has its shape, if that is large enough.
pub(crate) type Recogniser = for<'a> fn(Lines<'a>, &Search<'_>) -> Option<Region<'a>>;

/// From the most distinctive shape to the least.
pub(crate) const ALL: &[Recogniser] = &[
    json::recognise,
    commits::recognise,
    diff::recognise,
    search::recognise,
    prose::recognise,
    source::recognise,
    table::recognise,
    listing::recognise,
    nested::recognise,
    sections::recognise,
];

/// In a CI job, lists and data are part of a tool's report, and are best left in it.
pub(crate) const IN_JOBS: &[Recogniser] = &[diff::recognise];

/// The extensions of files that may hold what a program printed.
pub(crate) const LOGS: &[&str] = &["log", "out", "txt", "jsonl", "ndjson"];
/// The extensions of prose.
const DOCUMENTS: &[&str] = &["md", "mdx", "markdown", "rst", "adoc", "pod"];

/// What a recogniser is told.
pub(crate) struct Search<'a> {
    pub origin: &'a Origin,
    /// The size of the smallest region that it may claim.
    pub min_bytes: usize,
}

impl Search<'_> {
    pub fn is_enough(&self, lines: Lines<'_>) -> bool {
        lines.len() > 0 && lines.bytes() >= self.min_bytes
    }

    fn budget(&self) -> usize {
        self.origin.budget(Outcome::Clean)
    }
}
