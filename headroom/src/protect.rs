//! Results that must reach the model whole, because they carry instructions or decisions.

use crate::conversation::{Call, ToolResult};

pub(crate) const RETRIEVE_TOOL: &str = "headroom_retrieve";
pub(crate) const SEARCH_TOOL: &str = "headroom_search";
pub(crate) const COMPRESS_TOOL: &str = "headroom_compress";
pub(crate) const STATUS_TOOL: &str = "headroom_status";
pub(crate) const FOLD_TOOL: &str = "acp_compress";

const PROTECTED_TOOLS: [&str; 8] =
    ["skill", "question", "todo*", "task", "subagent", "plan_*", RETRIEVE_TOOL, COMPRESS_TOOL];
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
const EDITING_TOOLS: [&str; 5] = ["edit", "multiedit", "write", "patch", "apply_patch"];

pub(crate) fn is_own_tool(tool: &str) -> bool {
    [RETRIEVE_TOOL, SEARCH_TOOL, COMPRESS_TOOL, STATUS_TOOL, FOLD_TOOL].contains(&tool)
}

pub(crate) fn is_protected(call: &Call, protected_tools: &[String]) -> bool {
    let mut patterns = PROTECTED_TOOLS.into_iter().chain(protected_tools.iter().map(String::as_str));
    patterns.any(|pattern| names(pattern, &call.tool))
        || reads_instructions(call)
        || call.carries_instructions
}

/// A trailing `*` stands for the rest of a name.
fn names(pattern: &str, tool: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => tool.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)),
        None => tool.eq_ignore_ascii_case(pattern),
    }
}

fn reads_instructions(call: &Call) -> bool {
    let mut words = call.subject.split(|c: char| c.is_whitespace() || "/\\'\";&|<>()".contains(c));
    !matches!(&*call.tool, "grep" | "glob")
        && words.any(|word| INSTRUCTION_FILES.iter().any(|file| word.eq_ignore_ascii_case(file)))
}

/// Whether `result` is the newest read of a file that one of `calls` changes. Edits are built from it.
pub(crate) fn is_working_copy(result: &ToolResult, later: &[ToolResult], calls: &[&Call]) -> bool {
    let Some(path) = read_path(&result.call) else { return false };
    calls.iter().any(|call| edits(call, path))
        && !later.iter().filter_map(|later| read_path(&later.call)).any(|other| is_same_file(other, path))
}

fn read_path(call: &Call) -> Option<&str> {
    (call.tool == "read" && !call.subject.is_empty()).then_some(&call.subject)
}

fn edits(call: &Call, path: &str) -> bool {
    if !EDITING_TOOLS.contains(&&*call.tool) {
        return false;
    }
    // A patch names its files inside a JSON string, each up to an escaped line break.
    let patched = call.input.split("*** Update File:").skip(1).filter_map(|rest| rest.split("\\n").next());
    let mut edited = patched.map(str::trim).chain([&*call.subject]);
    edited.any(|edited| !edited.is_empty() && is_same_file(edited, path))
}

/// One call may give a path in full, and another relative to the project.
fn is_same_file(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|path| std::path::Path::new(path.trim_start_matches("./")));
    a.ends_with(b) || b.ends_with(a)
}
