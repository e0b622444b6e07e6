//! What is known of an output before its content is read.

use crate::{
    Output, ToolKind,
    budget::{self, Outcome},
    command::Command,
    document::Document,
    line,
};

pub(crate) struct Origin {
    pub kind: ToolKind,
    pub command: Command,
    /// The whole output is the content of files or of a page, so no line of it is a program's report.
    pub is_content: bool,
    /// Of the files that were read or printed; the whole name of one that has none.
    extensions: Vec<String>,
    /// The original's estimated size.
    tokens: usize,
}

impl Origin {
    pub fn new(document: &Document<'_>, output: Output<'_>) -> Self {
        let command = output.command();
        // A read that the host has not framed as a file may be of a folder.
        let is_unframed_read = output.kind == ToolKind::Read && line::is_file(output.subject);
        let read = document.path.or(is_unframed_read.then_some(output.subject));
        let paths = read.into_iter().chain(command.printed.iter().map(String::as_str));
        Self {
            kind: output.kind,
            is_content: read.is_some() || output.kind == ToolKind::Web,
            extensions: paths
                .filter_map(|path| path.rsplit(['.', '/', '\\']).next())
                .map(str::to_owned)
                .collect(),
            tokens: document.tokens,
            command,
        }
    }

    /// The tokens that the short form aims at if this is the outcome.
    pub fn budget(&self, outcome: Outcome) -> usize {
        budget::for_output(self.tokens, outcome)
    }

    pub fn searches(&self) -> bool {
        self.kind == ToolKind::Search || self.command.searches
    }

    pub fn only_shows_files(&self) -> bool {
        self.is_content || self.command.prints_files && !self.command.does_more
    }

    pub fn shows_any_file(&self) -> bool {
        !self.extensions.is_empty()
    }

    /// Whether a file with one of these extensions was read or printed.
    pub fn shows(&self, extensions: &[&str]) -> bool {
        self.extensions.iter().any(|extension| extensions.contains(&extension.as_str()))
    }
}
