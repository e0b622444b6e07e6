//! An output as numbered lines, without colour codes, blank lines and CI timestamps.

use std::ops::Range;

use crate::{
    FileView, Frame, Output, budget,
    line::{self, Level},
    stamp,
};

/// Studying a line takes some 200 bytes, so memory stays in proportion to the input if lines average this.
const MIN_BYTES_PER_LINE: usize = 32;
/// This many lines are studied however short they are.
const ALWAYS_STUDIED: usize = 20_000;
/// What a thinned document retains of each end.
const END_LINES: usize = 1_000;
/// How many lines `Lines::percent` looks at.
const SAMPLE: usize = 60;

/// A line that is not blank, or one state of a line that was redrawn with `\r`.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub number: u32,
    /// A later state of the same line follows.
    pub is_overwritten: bool,
}

pub(crate) struct Document<'a> {
    pub lines: Vec<Line<'a>>,
    /// The first and last line numbers, blank lines included.
    pub extent: (usize, usize),
    /// The file's path, when this is a host's view of a file.
    pub path: Option<&'a str>,
    /// The host's lines after a file's content.
    pub trailer: Vec<&'a str>,
    /// The original's estimated size.
    pub tokens: usize,
    /// Timestamps were taken off the lines.
    pub is_stamped: bool,
    /// There were too many lines to study, so only the ends and the alarming ones are here.
    pub is_thinned: bool,
    /// The job and step that stood before the timestamp, from each line number on.
    labels: Vec<(u32, &'a str)>,
    frame: &'a Frame,
}

impl<'a> Document<'a> {
    /// `body` is the output without colour: of a file, only its lines.
    pub fn new(output: Output<'a>, body: &'a str) -> Self {
        let frame = output.frame;
        let mut document = Self {
            lines: Vec::new(),
            extent: (1, 0),
            path: None,
            trailer: Vec::new(),
            tokens: budget::estimate(output.text),
            is_stamped: frame.file.is_none() && stamp::is_stamped(body),
            is_thinned: false,
            labels: Vec::new(),
            frame,
        };
        let Some(file) = &frame.file else {
            document.fill(body.len(), || (1..).zip(body.lines()));
            return document;
        };
        document.extent.0 = file.lines.start;
        document.path = Some(&file.path);
        document.trailer = frame.notices_in(output.text).collect();
        let file = FileView { span: 0..body.len(), ..file.clone() };
        document.fill(body.len(), || file.numbered(body));
        document
    }

    fn fill<I: Iterator<Item = (usize, &'a str)>>(&mut self, bytes: usize, numbered: impl Fn() -> I) {
        let limit = ALWAYS_STUDIED.max(bytes / MIN_BYTES_PER_LINE);
        if numbered().all(|(number, line)| self.push(number, line, limit)) {
            return;
        }
        self.is_thinned = true;
        self.lines.clear();
        self.labels.clear();
        let (first, count) = (self.extent.0, numbered().count());
        for (number, line) in numbered() {
            let is_near_an_end = number - first < END_LINES || number - first + END_LINES >= count;
            let has_room = self.lines.len() + END_LINES < ALWAYS_STUDIED;
            if is_near_an_end || self.is_notice(number) || has_room && line::level(line) > Level::Plain {
                self.push(number, line, self.lines.len() + 1);
            }
        }
    }

    /// Adds the states of a line. Past `limit` lines, each replaces the one before, and the answer is no.
    fn push(&mut self, number: usize, mut line: &'a str, limit: usize) -> bool {
        self.extent.1 = number;
        let number = number as u32;
        if self.is_stamped
            && let Some((label, rest)) = stamp::split(line)
        {
            line = rest;
            if self.labels.last().map_or("", |last| last.1) != label {
                self.labels.push((number, label));
            }
        }
        let mut fits = true;
        for text in line.trim_start_matches('\u{feff}').split('\r').map(str::trim_end) {
            if text.is_empty() {
                continue;
            }
            let is_full = self.lines.len() > limit;
            fits &= !is_full;
            if let Some(last) = self.lines.last_mut().filter(|last| last.number == number) {
                last.is_overwritten = true;
                if is_full {
                    self.lines.pop();
                }
            }
            self.lines.push(Line { text, number, is_overwritten: false });
        }
        fits
    }

    /// Whether the host wrote the line with this number, to say that the output is partial or how it ended.
    pub fn is_notice(&self, number: usize) -> bool {
        self.path.is_none() && self.frame.notices.binary_search(&(number - 1)).is_ok()
    }

    /// Whether the host wrote the line with this number, whatever it says.
    pub fn is_hosts(&self, number: usize) -> bool {
        self.is_notice(number)
            || self.path.is_none() && self.frame.wrapping.binary_search(&(number - 1)).is_ok()
    }

    /// The job and step of the line with this number.
    pub fn label(&self, number: u32) -> &'a str {
        self.labels[..self.labels.partition_point(|label| label.0 <= number)]
            .last()
            .map_or("", |label| label.1)
    }

    pub fn all(&self) -> Lines<'_> {
        Lines { lines: &self.lines, offset: 0 }
    }
}

/// Consecutive lines of a document, indexed from 0.
#[derive(Clone, Copy)]
pub(crate) struct Lines<'a> {
    lines: &'a [Line<'a>],
    /// The index in the document of the first.
    pub offset: usize,
}

impl<'a> Lines<'a> {
    pub fn len(self) -> usize {
        self.lines.len()
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        Self { offset: self.offset + range.start, lines: &self.lines[range] }
    }

    pub fn line(self, index: usize) -> Line<'a> {
        self.lines[index]
    }

    /// Empty past the end.
    pub fn text(self, index: usize) -> &'a str {
        self.lines.get(index).map_or("", |line| line.text)
    }

    pub fn texts(self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        self.lines.iter().map(|line| line.text)
    }

    pub fn bytes(self) -> usize {
        self.texts().map(str::len).sum()
    }

    /// How many blank lines come just before this one.
    pub fn blanks_before(self, index: usize) -> usize {
        match self.lines.get(index) {
            Some(line) if index > 0 => {
                (line.number - self.lines[index - 1].number).saturating_sub(1) as usize
            }
            _ => 0,
        }
    }

    /// Whether a blank line, or either end, comes before this line.
    pub fn follows_blank(self, index: usize) -> bool {
        index == 0 || index >= self.len() || self.blanks_before(index) > 0
    }

    /// The percentage of lines that pass `test`, judged from a sample.
    pub fn percent(self, test: impl Fn(&'a str) -> bool) -> usize {
        // One line of each stretch, at a place that varies, so as not to fall in with output that comes in rounds.
        let stretches = self.lines.chunks(self.len() / SAMPLE + 1).enumerate();
        let sample =
            stretches.map(|(place, stretch)| stretch[(place + place / stretch.len()) % stretch.len()].text);
        100 * sample.clone().filter(|text| test(text)).count() / sample.len().max(1)
    }

    /// The longest run of lines that pass `test`.
    pub fn longest_run(self, mut test: impl FnMut(usize) -> bool) -> Range<usize> {
        let (mut longest, mut start) = (0..0, 0);
        for index in 0..self.len() {
            if !test(index) {
                start = index + 1;
            } else if index + 1 - start > longest.len() {
                longest = start..index + 1;
            }
        }
        longest
    }
}
