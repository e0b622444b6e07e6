//! An output as numbered lines.

use std::borrow::Cow;

use crate::{FileView, Frame, Output, tokens};

/// A line that is not blank, or one state of a line that was redrawn with `\r`.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub text: &'a str,
    pub number: usize,
    /// A later state of the same line follows.
    pub overwritten: bool,
}

pub(crate) struct Document<'a> {
    pub lines: Vec<Line<'a>>,
    /// The first and last line numbers, blank lines included.
    pub extent: (usize, usize),
    /// The file's path, when this is the read tool's output.
    pub path: Option<&'a str>,
    /// The host's lines after a file's content.
    pub trailer: Vec<&'a str>,
    /// The original's estimated size.
    pub tokens: usize,
    frame: &'a Frame,
}

impl<'a> Document<'a> {
    /// `body` is the output without colour: of a file, only its lines.
    pub fn new(output: Output<'a>, body: &'a str) -> Self {
        let (frame, tokens) = (output.frame, tokens::estimate(output.text));
        let mut document =
            Self { lines: Vec::new(), extent: (1, 0), path: None, trailer: Vec::new(), tokens, frame };
        let Some(file) = &frame.file else {
            (1..).zip(body.lines()).for_each(|line| document.push(line));
            return document;
        };
        document.extent.0 = file.lines.start;
        document.path = Some(&file.path);
        let notices =
            output.text.lines().enumerate().filter(|(at, _)| frame.notices.binary_search(at).is_ok());
        document.trailer = notices.map(|(_, line)| line).collect();
        FileView { span: 0..body.len(), ..file.clone() }.numbered(body).for_each(|line| document.push(line));
        document
    }

    /// Whether the host wrote this line, to say that the output is partial or how the command ended.
    pub fn is_notice(&self, index: usize) -> bool {
        self.path.is_none() && self.frame.notices.binary_search(&(self.lines[index].number - 1)).is_ok()
    }

    /// Whether the host wrote this line, and it says nothing.
    pub fn is_wrapping(&self, index: usize) -> bool {
        self.frame.wrapping.binary_search(&(self.lines[index].number - 1)).is_ok()
    }

    fn push(&mut self, (number, line): (usize, &'a str)) {
        self.extent.1 = number;
        let states = line.trim_start_matches('\u{feff}').split('\r').map(str::trim_end);
        for text in states.filter(|text| !text.is_empty()) {
            if let Some(last) = self.lines.last_mut() {
                last.overwritten = last.number == number;
            }
            self.lines.push(Line { text, number, overwritten: false });
        }
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.lines.get(index).map_or("", |line| line.text)
    }

    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &'a str> + ExactSizeIterator + Clone {
        self.lines.iter().map(|line| line.text)
    }

    /// Whether a blank line, or the start of the output, comes before this line.
    pub fn follows_blank(&self, index: usize) -> bool {
        index == 0 || self.lines.get(index).is_none_or(|line| line.number > self.lines[index - 1].number + 1)
    }

    /// The share of lines that pass `test`, judged from a few hundred.
    pub fn share(&self, test: impl Fn(&'a str) -> bool) -> f32 {
        // An odd step does not fall in with output that comes in pairs of lines.
        let sample = self.texts().step_by((self.lines.len() / 200) | 1);
        sample.clone().filter(|text| test(text)).count() as f32 / sample.len() as f32
    }
}

/// Strips line by line, so that an unfinished escape sequence cannot swallow the lines after it.
pub(crate) fn without_colour(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return Cow::Borrowed(text);
    }
    let mut plain = String::with_capacity(text.len());
    for line in text.split('\n') {
        plain.extend(anstream::adapter::strip_str(line));
        plain.push('\n');
    }
    plain.pop();
    Cow::Owned(plain)
}

pub(crate) fn indent(text: &str) -> usize {
    text.bytes()
        .map_while(|byte| [(b' ', 1), (b'\t', 4)].iter().find(|pad| pad.0 == byte))
        .map(|pad| pad.1)
        .sum()
}

pub(crate) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
