//! Which parts of a tool's result the host wrote.

use std::ops::Range;

/// What a host has put around a tool's own output. By default, nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Present if the result shows lines of a file.
    pub file: Option<FileView>,
    /// The host's lines that matter, by index from 0 and in order: that the output is partial, where to go
    /// on, how a command ended, and attached instructions.
    pub notices: Vec<usize>,
    /// The host's lines that only wrap the output, by index from 0 and in order. Around a [`FileView`] they are
    /// not listed: there, every line outside it that is no notice is wrapping.
    pub wrapping: Vec<usize>,
}

impl Frame {
    /// The text of its notices, from the `result` that it was found in.
    pub fn notices_in<'a>(&self, result: &'a str) -> impl Iterator<Item = &'a str> {
        let lines = result.lines().take(self.notices.last().map_or(0, |last| last + 1));
        lines.enumerate().filter(|(index, _)| self.notices.binary_search(index).is_ok()).map(|(_, line)| line)
    }
}

/// Consecutive lines of a file, each shown after its number and [`Self::SEPARATOR`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileView {
    /// The file, in full or relative to the host's folder.
    pub path: String,
    /// The numbers of the lines, counted from 1. It is never empty.
    pub lines: Range<usize>,
    /// Whether the file ends with them.
    pub reaches_end: bool,
    /// The bytes of the result that they take, without the last line break.
    pub span: Range<usize>,
}

impl FileView {
    /// Stands between a line's number and its text.
    pub const SEPARATOR: &str = ": ";

    /// Each line's number and exact text, from the `result` that this view was found in.
    pub fn numbered<'a>(&self, result: &'a str) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let unnumbered = |line: &'a str| {
            let digits = line.bytes().take_while(u8::is_ascii_digit).count();
            line[digits..].strip_prefix(Self::SEPARATOR).unwrap_or_default()
        };
        self.lines.clone().zip(split_lines(&result[self.span.clone()]).map(unnumbered))
    }
}

/// The same as `text.split('\n')`, and several times as fast.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}
