//! Results that must reach the model whole, because they carry instructions or decisions.

use super::{Call, FileUse};
use crate::{Policy, ToolKind, own_tools};

const INSTRUCTION_FILES: [&str; 8] = [
    "agents.md",
    "agents.override.md",
    "claude.md",
    "context.md",
    "gemini.md",
    "skill.md",
    "copilot-instructions.md",
    ".cursorrules",
];

/// What may be done to a call and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Protection {
    /// Anything.
    None,
    /// Its layout may change, but nothing may be left out.
    Whole,
    /// Nothing.
    Verbatim,
}

impl Protection {
    pub fn of(call: &Call, kind: ToolKind, files: &[FileUse], policy: &Policy) -> Self {
        let is_listed = policy.protected_tools.iter().any(|pattern| names_tool(pattern, &call.tool));
        if is_listed
            || kind == ToolKind::Guidance
            || [own_tools::RETRIEVE, own_tools::COMPRESS].contains(&&*call.tool)
        {
            return Self::Verbatim;
        }
        let shows_content = !matches!(kind, ToolKind::Search | ToolKind::List);
        let concerns_instructions = shows_content && names_instructions(&call.subject)
            || files
                .iter()
                .any(|file| names_instructions(&file.path) || policy.protected_paths.covers(&file.path));
        if concerns_instructions || call.carries_instructions { Self::Whole } else { Self::None }
    }
}

/// A trailing `*` stands for the rest of a name.
fn names_tool(pattern: &str, tool: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => tool.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)),
        None => tool.eq_ignore_ascii_case(pattern),
    }
}

fn names_instructions(path_or_command: &str) -> bool {
    let mut words = path_or_command.split(|c: char| c.is_whitespace() || "/\\'\";&|<>()".contains(c));
    words.any(|word| INSTRUCTION_FILES.iter().any(|file| word.eq_ignore_ascii_case(file)))
}
