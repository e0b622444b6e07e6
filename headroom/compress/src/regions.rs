//! Splits an output into regions, each of one shape. Agents chain commands, and CI logs nest tools.

use std::ops::Range;

use crate::{
    budget::Outcome,
    crop::Crop,
    document::{Document, Line, Lines},
    origin::Origin,
    recognise::{self, Recogniser, Region, Search, log},
    steps::{self, FailedStep},
    unit::{Class, Unit},
    view::Style,
};

/// A shape with less of the output than this is left among the lines around it, which it may explain.
const MIN_REGION_PERCENT: usize = 12;
/// One file or page has one shape, so another must be most of it.
const MIN_CONTENT_PERCENT: usize = 70;
/// Each part shows its own verdict, and no budget holds more of those.
const MAX_PARTS: usize = 8;
/// A label is the agent's own words, and seldom longer.
const LABEL_CROP: Crop = Crop::Start(160);

pub(crate) fn split<'a>(document: &'a Document<'a>, origin: &Origin) -> Vec<Region<'a>> {
    let lines = document.all();
    let is_one_file = origin.only_shows_files() && origin.command.printed.len() <= 1;
    let percent = if is_one_file { MIN_CONTENT_PERCENT } else { MIN_REGION_PERCENT };
    let mut splitter =
        Splitter { search: Search { origin, min_bytes: lines.bytes() * percent / 100 }, regions: Vec::new() };
    let may_be_job = document.is_stamped || !origin.only_shows_files() || origin.shows(recognise::LOGS);
    let failed_steps = if may_be_job { steps::failed_steps(document) } else { Vec::new() };
    if document.is_thinned {
        splitter.split(lines, &[], Outcome::Clean);
    } else if !failed_steps.is_empty() {
        splitter.split_job(lines, &failed_steps);
    } else if steps::ends_in_failure(lines) {
        splitter.split(lines, recognise::IN_JOBS, Outcome::FailedJob);
    } else if document.is_stamped {
        splitter.split(lines, recognise::IN_JOBS, Outcome::Clean);
    } else {
        splitter.split_at_labels(lines.slice(without_hosts_lines(document)));
    }
    splitter.regions
}

/// The host's lines at either end are no part of any shape.
fn without_hosts_lines(document: &Document<'_>) -> Range<usize> {
    let is_own = |line: &Line<'_>| !document.is_hosts(line.number as usize);
    let end = document.lines.iter().rposition(is_own).map_or(0, |last| last + 1);
    document.lines.iter().position(is_own).unwrap_or(end)..end
}

struct Splitter<'a, 'o> {
    search: Search<'o>,
    /// In the output's order.
    regions: Vec<Region<'a>>,
}

impl<'a> Splitter<'a, '_> {
    /// Each recogniser claims only the lines that it understands. What none claims is read as a log.
    fn split(&mut self, lines: Lines<'a>, recognisers: &[Recogniser], outcome: Outcome) {
        if lines.len() == 0 {
            return;
        }
        let recognisers = if self.search.is_enough(lines) { recognisers } else { &[] };
        let Some(region) = recognisers.iter().find_map(|recognise| recognise(lines, &self.search)) else {
            return self.regions.push(log::recognise(lines, self.search.origin, outcome));
        };
        let start = region.lines.offset - lines.offset;
        let end = start + region.lines.len();
        self.split(lines.slice(0..start), recognisers, outcome);
        self.regions.push(region);
        self.split(lines.slice(end..lines.len()), recognisers, outcome);
    }

    /// What a command echoed between its parts divides them for certain. A loop's many parts are better compared.
    fn split_at_labels(&mut self, lines: Lines<'a>) {
        let is_label = |&line: &usize| self.search.origin.command.is_label(lines.text(line));
        let mut labels: Vec<_> = (0..lines.len()).filter(is_label).take(MAX_PARTS + 1).collect();
        if labels.len() > MAX_PARTS {
            labels.clear();
        }
        let mut start = 0;
        for label in labels {
            self.split(lines.slice(start..label), recognise::ALL, Outcome::Clean);
            let mut region = Region::new(lines.slice(label..label + 1), Style::Gaps);
            region.offer(Class::Verdict, Unit::line(0, LABEL_CROP));
            self.regions.push(region);
            start = label + 1;
        }
        self.split(lines.slice(start..lines.len()), recognise::ALL, Outcome::Clean);
    }

    fn split_job(&mut self, lines: Lines<'a>, failed_steps: &[FailedStep]) {
        let mut start = 0;
        for FailedStep { header, output } in failed_steps {
            self.add_other_steps(lines.slice(start..header.start), true);
            if !header.is_empty() {
                self.regions.push(steps::header_region(lines.slice(header.clone())));
            }
            self.search.min_bytes = lines.slice(output.clone()).bytes() * MIN_REGION_PERCENT / 100;
            self.split(lines.slice(output.clone()), recognise::IN_JOBS, Outcome::FailedJob);
            start = output.end;
        }
        self.add_other_steps(lines.slice(start..lines.len()), false);
    }

    fn add_other_steps(&mut self, lines: Lines<'a>, precedes_failure: bool) {
        if lines.len() > 0 {
            let mut region = log::recognise_aside(lines, self.search.origin, precedes_failure);
            if precedes_failure {
                steps::offer_names(&mut region);
            }
            self.regions.push(region);
        }
    }
}
