//! What a call's arguments say that it does.

use std::collections::HashMap;

use host_adapter::{Change, ChangeKind};
use serde_json::Value;
use serde_json::value::RawValue;

/// The arguments that say what a call is about, most telling first.
const SUBJECTS: [&str; 6] = ["command", "pattern", "filePath", "path", "url", "query"];

pub(super) fn subject(arguments: &str) -> String {
    first_text(arguments, &SUBJECTS).unwrap_or_default()
}

pub(super) fn working_folder(arguments: &str) -> Option<String> {
    first_text(arguments, &["workdir"])
}

fn first_text(arguments: &str, keys: &[&str]) -> Option<String> {
    let arguments: HashMap<String, &RawValue> = serde_json::from_str(arguments).ok()?;
    keys.iter().find_map(|key| serde_json::from_str(arguments.get(*key)?.get()).ok())
}

pub(super) fn changes(json: &str) -> Vec<Change> {
    let arguments: Value = serde_json::from_str(json).unwrap_or_default();
    if let Some(patch) = arguments["patchText"].as_str() {
        return patched_files(patch);
    }
    let path = subject(json);
    if path.is_empty() {
        return Vec::new();
    }
    let change = |kind, added: &Value, removed: &Value| {
        let [added, removed] = [added, removed].map(|text| text.as_str().unwrap_or_default().to_owned());
        Change { added, removed, ..Change::new(&path, kind) }
    };
    if arguments["content"].is_string() {
        return vec![change(ChangeKind::Write, &arguments["content"], &Value::Null)];
    }
    let edits = arguments["edits"].as_array().map_or(std::slice::from_ref(&arguments), Vec::as_slice);
    edits.iter().map(|edit| change(ChangeKind::Edit, &edit["newString"], &edit["oldString"])).collect()
}

fn patched_files(patch: &str) -> Vec<Change> {
    const HEADINGS: [(&str, ChangeKind); 3] = [
        ("*** Add File:", ChangeKind::Write),
        ("*** Update File:", ChangeKind::Edit),
        ("*** Delete File:", ChangeKind::Delete),
    ];
    let mut changes = Vec::new();
    for line in patch.lines() {
        let heading =
            HEADINGS.into_iter().find_map(|(heading, kind)| Some((line.strip_prefix(heading)?, kind)));
        if let Some((path, kind)) = heading {
            changes.push(Change::new(path.trim(), kind));
            continue;
        }
        let Some(change) = changes.last_mut() else { continue };
        if let Some(path) = line.strip_prefix("*** Move to:") {
            change.kind = ChangeKind::Move(path.trim().into());
        } else if let Some(text) = line.strip_prefix('+') {
            change.added.extend([text, "\n"]);
        } else if let Some(text) = line.strip_prefix('-') {
            change.removed.extend([text, "\n"]);
        } else if let Some(text) = line.strip_prefix(' ') {
            change.context.extend([text, "\n"]);
        }
    }
    changes
}
