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
        let unnumbered = |line: &'a str| line.split_once(Self::SEPARATOR).map_or("", |(_, text)| text);
        self.lines.clone().zip(result[self.span.clone()].split('\n').map(unnumbered))
    }
}
