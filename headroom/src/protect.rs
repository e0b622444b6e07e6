//! Results that must reach the model whole, because they carry instructions or decisions.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};

use crate::{Call, Policy, ToolKind, conversation::FileUse, own_tools, text::one_line};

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

/// Globs such as `docs/*.md` or `specs/`. Each matches at any depth, and covers all within a folder that it names.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Vec<String>", try_from = "Vec<String>")]
pub struct PathPatterns {
    written: Vec<String>,
    globs: GlobSet,
}

/// A pattern that is no glob.
#[derive(Debug, thiserror::Error)]
#[error("{:?} is not a glob: {}", one_line(.0), .1)]
pub struct BadPattern(String, String);

impl TryFrom<Vec<String>> for PathPatterns {
    type Error = BadPattern;

    fn try_from(written: Vec<String>) -> Result<Self, BadPattern> {
        let mut globs = GlobSetBuilder::new();
        for pattern in &written {
            let slashed = pattern.replace('\\', "/");
            let bare = slashed.trim_start_matches("./").trim_start_matches("~/").trim_matches('/');
            if bare.is_empty() {
                return Err(BadPattern(pattern.clone(), "it names nothing".into()));
            }
            for glob in [format!("**/{bare}"), format!("**/{bare}/**")] {
                let glob = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
                globs.add(glob.map_err(|error| BadPattern(pattern.clone(), error.kind().to_string()))?);
            }
        }
        let globs = globs.build().map_err(|error| BadPattern(written.join(" "), error.kind().to_string()))?;
        Ok(Self { written, globs })
    }
}

impl From<PathPatterns> for Vec<String> {
    fn from(patterns: PathPatterns) -> Self {
        patterns.written
    }
}

impl PathPatterns {
    fn covers(&self, path: &str) -> bool {
        !self.globs.is_empty() && self.globs.is_match(path.replace('\\', "/"))
    }
}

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
