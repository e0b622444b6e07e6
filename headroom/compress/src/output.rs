//! A tool's output, with what is known of where it came from.

use host_adapter_common::{Frame, ToolKind};

use crate::{Hash, command::Command, marker, text::counted};

static NO_FRAME: Frame = Frame { file: None, notices: Vec::new(), wrapping: Vec::new() };

/// A tool's output. The content decides how it is shortened; the rest settles close calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Output<'a> {
    /// The text, as the model would be sent it.
    pub text: &'a str,
    /// The kind of tool that gave it.
    pub kind: ToolKind,
    /// The shell command, or the path, pattern or URL that another tool was given.
    pub subject: &'a str,
    /// The host's part of `text`.
    pub frame: &'a Frame,
}

/// Where an output came from, for a caller without a host's [`Dialect`](host_adapter_common::Dialect).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints<'a> {
    /// The tool's name. One with `read`, `grep`, `glob` or `fetch` in it is taken for that kind of tool.
    pub tool: &'a str,
    /// The shell command, or the path, pattern or URL that another tool was given.
    pub command: &'a str,
}

impl<'a> Hints<'a> {
    /// Whether the output is an original that was asked for, and so must stay whole.
    pub fn is_retrieval(self) -> bool {
        self.tool.ends_with("headroom_retrieve")
    }

    pub(crate) fn describe(self, text: &'a str) -> Output<'a> {
        const WORDS: [(&str, ToolKind); 4] = [
            ("read", ToolKind::Read),
            ("grep", ToolKind::Search),
            ("glob", ToolKind::List),
            ("fetch", ToolKind::Web),
        ];
        let kind = WORDS.iter().find(|(word, _)| self.tool.contains(word)).map(|(_, kind)| *kind);
        Output { kind: kind.unwrap_or_default(), subject: self.command, ..Output::plain(text) }
    }
}

impl<'a> Output<'a> {
    /// A text of which nothing more is known.
    pub fn plain(text: &'a str) -> Self {
        Self::framed(text, &NO_FRAME)
    }

    /// A text of which only the frame is known, such as a stored original.
    pub fn framed(text: &'a str, frame: &'a Frame) -> Self {
        Self { text, kind: ToolKind::Other, subject: "", frame }
    }

    /// Whether it is a file's content: a view of a file, or the output of a command that only prints files.
    pub fn shows_file(self) -> bool {
        let command = self.command();
        self.frame.file.is_some() || command.prints_files && !command.does_more
    }

    /// The files whose content it holds, as the host or the command names them, with nothing expanded.
    ///
    /// A command may print more than these; [`Self::shows_file`] says whether it does not.
    pub fn printed_files(self) -> Vec<String> {
        match &self.frame.file {
            Some(file) => vec![file.path.clone()],
            None => self.command().printed,
        }
    }

    /// Its lines under the numbers that short forms and excerpts use.
    ///
    /// For a view of a file these are the file's own lines and numbers. Otherwise they count from 1.
    pub fn numbered_lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        let of_file = self.frame.file.as_ref().map(|file| file.numbered(self.text));
        let plain = of_file.is_none().then(|| (1..).zip(self.text.lines()));
        let of_file =
            of_file.into_iter().flatten().map(|(number, line)| (number, line.trim_end_matches('\r')));
        of_file.chain(plain.into_iter().flatten())
    }

    /// The line to put first in a text that something else has shortened from this one.
    pub fn marker(self) -> String {
        marker::describing(&counted(self.numbered_lines().count(), "line"), Hash::of(self.text))
    }

    pub(crate) fn command(self) -> Command {
        match self.kind {
            ToolKind::Shell | ToolKind::Other => Command::read(self.subject),
            _ => Command::default(),
        }
    }
}
