//! What a tool call does.

/// The kind of work that a tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ToolKind {
    /// Shows a file, or the entries of a folder.
    Read,
    /// Finds lines in files.
    Search,
    /// Finds files by name.
    List,
    /// Runs a command.
    Shell,
    /// Fetches or searches the web.
    Web,
    /// Writes, edits, moves or deletes files.
    Change,
    /// Brings instructions or decisions: a skill, an answer, a task list, a plan or a subagent's report.
    Guidance,
    /// Anything else, such as a plugin's or an MCP server's tool.
    #[default]
    Other,
}

/// What a call does to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The file, in full or relative to the host's folder.
    pub path: String,
    /// What happens to it.
    pub kind: ChangeKind,
    /// The text that goes in.
    pub added: String,
    /// The text that comes out, as far as the arguments quote it.
    pub removed: String,
    /// The lines that a patch quotes to find its place.
    pub context: String,
}

impl Change {
    /// A change that quotes no text.
    pub fn new(path: &str, kind: ChangeKind) -> Self {
        Self { path: path.into(), kind, added: String::new(), removed: String::new(), context: String::new() }
    }
}

/// What happens to a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// It is created, or all of it is replaced.
    Write,
    /// Part of it is replaced.
    Edit,
    /// It is moved to this path, and perhaps edited too.
    Move(String),
    /// It is deleted.
    Delete,
}
