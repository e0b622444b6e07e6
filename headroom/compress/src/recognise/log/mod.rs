//! Any output of no special shape: test runs, builds, logs and traces.
//!
//! Lines are read for evidence of failure and grouped by template to find what is rare. Each failure is offered
//! with its headings, and then what explains it.

mod comparisons;
mod details;
mod endings;
mod headings;
mod neighbours;
pub(crate) mod notes;
mod ordinary;
mod reports;
mod templates;

use std::ops::Range;

use headings::Headings;
use templates::Groups;

use crate::{
    budget::{self, Outcome},
    columns::{Contrast, MIN_ROWS},
    crop::Crop,
    document::Lines,
    line::{self, Role, Traits},
    origin::Origin,
    recognise::Region,
    unit::{Class, Unit},
    view::Style,
};

/// Wide enough for nearly any message that a person is meant to read.
const MESSAGE_BYTES: usize = 220;
/// Wide enough to recognise any other line.
const OTHER_BYTES: usize = 150;
/// So many lines hold the closing summary of the step before a failed one.
const EARLIER_TAIL_LINES: usize = 12;

pub(crate) struct Log<'a> {
    pub lines: Lines<'a>,
    pub traits: Vec<Traits>,
    /// Lines that say the same thing about different names and numbers.
    pub messages: Groups,
    /// Lines that open alike.
    families: Groups,
    /// How many different messages each family has.
    variety: Vec<u32>,
    headings: Headings,
}

/// Reads `lines` as a log. `known` is what the lines around them say of how the run ended.
pub(crate) fn recognise<'a>(lines: Lines<'a>, origin: &Origin, known: Outcome) -> Region<'a> {
    let log = Log::new(lines, origin);
    let reports = reports::find(&log);
    let has_failed = reports.iter().any(|report| report.is_failure) && !origin.is_content;
    let outcome = known.max(if has_failed { Outcome::FailedRun } else { Outcome::Clean });
    let mut offers = UnitMaker::new(&log, outcome, origin.budget(outcome));
    offers.verdicts();
    offers.reports(&reports);
    offers.last_words();
    offers.ordinary(&reports);
    notes::count_files(&log, &mut offers.region, offers.budget);
    let region = offers.region;
    Region { log: Some(log), ..region }
}

/// Reads the steps of a failed job that did not fail. Their failures may explain it, but more often are noise.
pub(crate) fn recognise_aside<'a>(lines: Lines<'a>, origin: &Origin, precedes_failure: bool) -> Region<'a> {
    let log = Log::new(lines, origin);
    let mut offers = UnitMaker::new(&log, Outcome::Clean, origin.budget(Outcome::FailedJob));
    offers.reports(&reports::find(&log));
    if precedes_failure {
        // One step may print a result that the next only fails on.
        offers.tail(Class::LastWords, EARLIER_TAIL_LINES);
    }
    let mut region = Region::new(lines, Style::Gaps);
    for (class, lower) in [
        (Class::Failure, Class::Sample),
        (Class::Cause, Class::Sample),
        (Class::LastWords, Class::Filler),
        (Class::FurtherFailure, Class::Filler),
    ] {
        region.offer_all(lower, std::mem::take(&mut offers.region.units[class as usize]));
    }
    region
}

impl<'a> Log<'a> {
    pub fn new(lines: Lines<'a>, origin: &Origin) -> Self {
        let mut traits: Vec<_> = lines.texts().map(Traits::of).collect();
        neighbours::settle(lines, &mut traits);
        let messages = templates::messages(lines, &traits);
        let families = templates::families(lines, &traits, &messages);
        let headings = Headings::find(lines, &mut traits, &messages, &origin.command);
        Self { lines, variety: families.variety(&messages), traits, messages, families, headings }
    }

    pub fn len(&self) -> usize {
        self.traits.len()
    }

    pub fn text(&self, line: usize) -> &'a str {
        self.lines.text(line)
    }

    /// `Text` past the end.
    pub fn role(&self, line: usize) -> Role {
        self.traits.get(line).map_or(Role::Text, |traits| traits.role)
    }

    /// The file and position that a line names, as it writes them.
    fn place_text(&self, line: usize) -> Option<&'a str> {
        let text = self.text(line);
        line::place(text).map(|place| &text[place.start..place.end])
    }

    /// Whether many lines are like this one. In a family that repeats a few messages, a lone one is not routine.
    pub fn is_routine(&self, line: usize) -> bool {
        /// How often its messages must recur, on average.
        const MIN_REPEATS: usize = 3;
        let family = self.families.peers(line).len();
        let repeats_itself = self.variety[self.families.id(line)] as usize * MIN_REPEATS <= family;
        family >= MIN_ROWS && !(repeats_itself && self.messages.peers(line).len() == 1)
    }

    /// The lines that differ from their family in one field, such as a 500 among 200s.
    pub fn outliers(&self) -> Vec<(Contrast, usize)> {
        templates::outliers(self.lines, &self.traits, &self.families)
    }
}

/// A line that tells of trouble, with the lines that belong to it.
struct Report {
    head: usize,
    /// They include the head, and may start above it.
    lines: Range<usize>,
    /// It says outright that something failed.
    is_failure: bool,
}

/// Turns a log's lines into units.
struct UnitMaker<'l, 'a> {
    log: &'l Log<'a>,
    region: Region<'a>,
    budget: usize,
    /// How a message is cropped, and how any other line is.
    wide: Crop,
    narrow: Crop,
}

impl<'l, 'a> UnitMaker<'l, 'a> {
    fn new(log: &'l Log<'a>, outcome: Outcome, budget: usize) -> Self {
        let (wide, narrow) = if budget::is_ample(budget) && outcome > Outcome::Clean {
            (Crop::Gist(2 * MESSAGE_BYTES), Crop::Gist(MESSAGE_BYTES))
        } else {
            (Crop::Lean(MESSAGE_BYTES), Crop::Lean(OTHER_BYTES))
        };
        Self { log, region: Region { outcome, ..Region::new(log.lines, Style::Gaps) }, budget, wide, narrow }
    }

    /// A line with the headings that say what it is about.
    fn headed(&self, line: usize, crop: Crop) -> Unit {
        Unit::line(line, crop).with(self.log.headings.above(line), self.narrow)
    }
}
