//! Divides a CI job's log at its steps, so that the one that failed gets the room.

use std::ops::Range;

use crate::{
    budget::Outcome,
    crop::Crop,
    document::{Document, Lines},
    line::{self, JobMark},
    recognise::Region,
    unit::{Class, Unit},
    view::Style,
};

/// A matrix of jobs may fail in more steps than can each be shown.
const MAX_FAILED_STEPS: usize = 12;
/// An error's own text may go on for this many lines.
const MAX_ERROR_LINES: usize = 20;
/// How far the end of a step's header is looked for.
const MAX_SCRIPT_LINES: usize = 300;
/// The first lines of a script say what the step is for.
const MAIN_SCRIPT_LINES: usize = 4;
/// So many titles show what the job had done.
const EARLIER_STEPS: usize = 3;
/// An action lists the inputs that it was given first, and then its defaults.
const MAX_INPUTS: usize = 8;
/// Wide enough for a command with its options.
const SCRIPT_CROP: Crop = Crop::Gist(240);

pub(crate) struct FailedStep {
    /// Its title, script and settings. Empty if the log does not have them.
    pub header: Range<usize>,
    pub output: Range<usize>,
}

pub(crate) fn failed_steps(document: &Document<'_>) -> Vec<FailedStep> {
    let lines = document.all();
    let label = |index: usize| document.label(lines.line(index).number);
    let mut steps = Vec::new();
    let (mut start, mut last_error) = (0, None);
    for index in 0..=lines.len() {
        let mark = line::job_mark(lines.text(index));
        let is_next_step = index == lines.len()
            || mark == Some(JobMark::Step)
            || mark == Some(JobMark::Script) && has_settings(lines, index)
            || document.is_stamped && index > 0 && label(index) != label(index - 1);
        if is_next_step {
            if let Some(error) = last_error.take() {
                let output = end_of_header(lines, start..error);
                steps.push(FailedStep {
                    header: start..output,
                    output: output..index.min(error + MAX_ERROR_LINES),
                });
            }
            start = index;
        }
        if mark == Some(JobMark::StepFailure) {
            last_error = Some(index);
        }
    }
    steps.truncate(MAX_FAILED_STEPS);
    steps
}

/// Whether the log ends as that of a failed job does, on a service that does not mark the failed step.
pub(crate) fn ends_in_failure(lines: Lines<'_>) -> bool {
    lines.texts().rev().take(MAX_ERROR_LINES).any(|text| line::job_mark(text) == Some(JobMark::JobFailure))
}

/// A step's own tools may open groups with titles like a step's, but no settings follow those.
fn has_settings(lines: Lines<'_>, title: usize) -> bool {
    let mut marks = (title + 1..lines.len())
        .take(MAX_SCRIPT_LINES)
        .filter_map(|index| Some((index, line::job_mark(lines.text(index))?)));
    marks.next().is_some_and(|(index, mark)| {
        mark == JobMark::Settings || mark == JobMark::Output && index == title + 1
    })
}

fn end_of_header(lines: Lines<'_>, step: Range<usize>) -> usize {
    let mark = |index: usize| line::job_mark(lines.text(index));
    match mark(step.start) {
        Some(JobMark::Script) if has_settings(lines, step.start) => {
            let end = step.clone().take(MAX_SCRIPT_LINES).find(|&index| mark(index) == Some(JobMark::Output));
            end.unwrap_or(step.start) + 1
        }
        Some(JobMark::Step) => step.start + 1,
        _ => step.start,
    }
}

/// A failed step's title and script. They may speak of errors, but report none.
pub(crate) fn header_region(lines: Lines<'_>) -> Region<'_> {
    let mut region = Region::new(lines, Style::Gaps);
    region.outcome = Outcome::FailedJob;
    region.offer(Class::Verdict, Unit::line(0, SCRIPT_CROP));
    for index in (1..lines.len()).take_while(|&index| line::job_mark(lines.text(index)).is_none()) {
        let class = if index <= MAIN_SCRIPT_LINES { Class::LastWords } else { Class::Context };
        if !lines.text(0).ends_with(lines.text(index)) {
            region.offer(class, Unit::line(index, SCRIPT_CROP));
        }
    }
    // An action has inputs in place of a script.
    let inputs = (1..lines.len()).skip_while(|&index| lines.text(index) != "with:").take(MAX_INPUTS);
    region.offer_all(Class::Filler, inputs.map(|index| Unit::line(index, SCRIPT_CROP)));
    region
}

/// The job's name, and where room is left the steps that came last before a failed one.
pub(crate) fn offer_names(region: &mut Region<'_>) {
    let lines = region.lines;
    let marked =
        |mark| (0..lines.len()).rev().filter(move |&index| line::job_mark(lines.text(index)) == Some(mark));
    region.offer_all(
        Class::LastWords,
        marked(JobMark::Name).take(1).map(|index| Unit::line(index, SCRIPT_CROP)),
    );
    region.offer_all(
        Class::Filler,
        marked(JobMark::Script).take(EARLIER_STEPS).map(|index| Unit::line(index, SCRIPT_CROP)),
    );
}
