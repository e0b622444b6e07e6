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

use std::ops::Range;

use self::log::Log;
use crate::{
    budget::Outcome,
    document::Lines,
    origin::Origin,
    unit::{Class, Unit},
    view::Style,
};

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

/// No budget holds more of one class, so the rest need not be remembered.
const MAX_UNITS_PER_CLASS: usize = 600;

/// Lines of one shape, and what their recogniser offers of them. Units index the region's own lines.
pub(crate) struct Region<'a> {
    pub lines: Lines<'a>,
    pub style: Style,
    pub outcome: Outcome,
    /// By class, best first.
    pub units: [Vec<Unit>; Class::ALL.len()],
    /// The name of the region's items and the line of each, so that those cut can be counted.
    pub items: Option<(&'static str, Vec<usize>)>,
    /// Runs of lines with one item to a line, which are counted if they are cut short.
    pub lists: Vec<Range<usize>>,
    /// Present if the lines were read as a log, whose cut lines can be counted by their words.
    pub log: Option<Log<'a>>,
}

impl<'a> Region<'a> {
    pub fn new(lines: Lines<'a>, style: Style) -> Self {
        Self {
            lines,
            style,
            outcome: Outcome::Clean,
            units: Default::default(),
            items: None,
            lists: Vec::new(),
            log: None,
        }
    }

    /// The region's place among the document's lines.
    pub fn range(&self) -> Range<usize> {
        self.lines.offset..self.lines.offset + self.lines.len()
    }

    pub fn is_full(&self, class: Class) -> bool {
        self.units[class as usize].len() >= MAX_UNITS_PER_CLASS
    }

    pub fn offer(&mut self, class: Class, unit: Unit) {
        if !self.is_full(class) {
            self.units[class as usize].push(unit);
        }
    }

    pub fn offer_all(&mut self, class: Class, units: impl IntoIterator<Item = Unit>) {
        let offered = &mut self.units[class as usize];
        offered.extend(units.into_iter().take(MAX_UNITS_PER_CLASS.saturating_sub(offered.len())));
    }
}
