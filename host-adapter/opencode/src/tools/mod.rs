//! OpenCode's built-in tools: their names, arguments and result formats, on V1 and V2.

mod arguments;
mod descriptions;
mod frame;

use host_adapter::{Change, Dialect, Frame, ToolKind};
use serde_json::Value;

/// The [`Dialect`] of OpenCode V1 and V2.
#[derive(Clone, Copy, Debug)]
pub struct OpenCode;

impl Dialect for OpenCode {
    fn kind(&self, tool: &str) -> ToolKind {
        match tool {
            "read" => ToolKind::Read,
            "grep" => ToolKind::Search,
            "glob" | "list" => ToolKind::List,
            "bash" | "shell" => ToolKind::Shell,
            "webfetch" | "websearch" | "codesearch" => ToolKind::Web,
            "write" | "edit" | "multiedit" | "patch" | "apply_patch" => ToolKind::Change,
            "skill" | "question" | "task" | "subagent" => ToolKind::Guidance,
            _ if tool.starts_with("todo") || tool.starts_with("plan_") => ToolKind::Guidance,
            _ => ToolKind::Other,
        }
    }

    fn subject(&self, arguments: &str) -> String {
        arguments::subject(arguments)
    }

    fn working_folder(&self, arguments: &str) -> Option<String> {
        arguments::working_folder(arguments)
    }

    fn changes(&self, tool: &str, arguments: &str) -> Vec<Change> {
        if self.kind(tool) == ToolKind::Change { arguments::changes(arguments) } else { Vec::new() }
    }

    fn frame(&self, result: &str) -> Frame {
        frame::find(result)
    }

    fn shorten_description(&self, tool: &str, description: &str, schema: &Value) -> Option<(String, Value)> {
        descriptions::shorten(tool, description, schema)
    }

    fn descriptions_revision(&self) -> u64 {
        *descriptions::REVISION
    }

    fn is_restriction(&self, reminder: &str) -> bool {
        !reminder.contains("Your operational mode has changed")
    }
}
