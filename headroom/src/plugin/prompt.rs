//! Everything that the model is told. Each request pays for the instruction and the tools.

use host_adapter::ToolSpec;
use serde_json::{Value, json};

use crate::{Policy, own_tools};

const INSTRUCTION: &str = "In results marked `Retrieve original`, [[…]], … and skipped line numbers show cuts. Use \
    headroom_retrieve before relying on a cut part; to edit one, read the file again.";
const SPARSE_NUMBERS: &str = "Other reads number only some lines.";

pub(super) fn instruction(policy: &Policy) -> String {
    if policy.lean_results { format!("{INSTRUCTION} {SPARSE_NUMBERS}") } else { INSTRUCTION.into() }
}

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
            own_tools::RETRIEVE,
            "Get a shortened result's original: all, `lines` (\"1-5,40-60\") or lines containing `pattern`.",
            strings(&["hash"], &["lines", "pattern"]),
        ),
        ToolSpec::new(
            own_tools::SEARCH,
            "Search earlier tool output and dropped turns.",
            strings(&["query"], &[]),
        ),
        ToolSpec::new(own_tools::COMPRESS, "Shorten and store text.", strings(&["text"], &[])),
        ToolSpec::new(
            own_tools::STATUS,
            "Show context use and finished turns' refs.",
            json!({ "type": "object", "properties": {} }),
        ),
        ToolSpec::new(
            own_tools::FOLD,
            "Replace finished turns (refs from headroom_status) with your summaries when context is tight.",
            json!({ "type": "object", "properties": { "ranges": ranges }, "required": ["ranges"] }),
        ),
    ]
}
