//! Everything that the model is told. Each request pays for the instruction and the tools.

use host_adapter::ToolSpec;
use serde_json::{Value, json};

use crate::protect::{COMPRESS_TOOL, FOLD_TOOL, RETRIEVE_TOOL, SEARCH_TOOL, STATUS_TOOL};

pub(super) const INSTRUCTION: &str = "Tool results marked `Retrieve original` with a hash are shortened; [[…]] and … \
    show cuts. Use headroom_retrieve before you rely on or edit a cut part.";

pub(super) const COMPACTION_NOTE: &str = "Some tool results and turns are shortened, and marked `Retrieve \
    original: hash=<hex>`. Keep each hash that may still matter, exactly, with what it holds. State that \
    headroom_retrieve returns these originals, and that headroom_search finds whatever this summary leaves out.";

fn strings(required: &[&str], optional: &[&str]) -> Value {
    let names = required.iter().chain(optional);
    let properties = Value::from_iter(names.map(|name| (*name, json!({ "type": "string" }))));
    json!({ "type": "object", "properties": properties, "required": required })
}

pub(super) fn tools() -> Vec<ToolSpec> {
    let ranges = json!({ "type": "array", "items": strings(&["from", "to", "summary"], &[]) });
    vec![
        ToolSpec::new(
            RETRIEVE_TOOL,
            "Get a shortened result's original: all, or only `lines` (\"10-40\") or lines containing `pattern`.",
            strings(&["hash"], &["lines", "pattern"]),
        ),
        ToolSpec::new(SEARCH_TOOL, "Search earlier tool output and dropped turns.", strings(&["query"], &[])),
        ToolSpec::new(COMPRESS_TOOL, "Shorten and store text.", strings(&["text"], &[])),
        ToolSpec::new(
            STATUS_TOOL,
            "Show context use and finished turns' refs.",
            json!({ "type": "object", "properties": {} }),
        ),
        ToolSpec::new(
            FOLD_TOOL,
            "Replace finished turns (refs m1, m2…) with your summaries. Use when context is tight.",
            json!({ "type": "object", "properties": { "ranges": ranges }, "required": ["ranges"] }),
        ),
    ]
}

/// The tool as a provider is sent it, for the ledger.
pub(super) fn on_the_wire(tool: &ToolSpec) -> String {
    let function = json!({ "name": tool.name, "description": tool.description, "parameters": tool.input });
    json!({ "type": "function", "function": function }).to_string()
}
