//! The note that stands for a call which is left out together with its result.
//!
//! A call is never shown with cut arguments: models imitate that, and write the placeholder into files.

use super::forms::{Form, FormKind};
use crate::{
    Change, ChangeKind, Config, Hash, ToolKind,
    conversation::{Protection, ToolResult},
    names,
    text::{self, counted},
};

/// The share of a change's tokens that its record may spend on names, the least and the most.
const NAMES_SHARE: f64 = 0.06;
const NAME_TOKENS: (f64, f64) = (16.0, 200.0);
/// What the two markers around a quoted result take.
const QUOTING_TOKENS: u64 = 14;

/// `transcript` is the original that the record points to.
pub(super) fn describe(result: &ToolResult, transcript: &str, config: &Config) -> Option<Form> {
    if result.protection != Protection::None {
        return None;
    }
    let tool = &result.call.tool;
    let what = match result.kind {
        ToolKind::Change => format!("{tool} {}", describe_changes(result, config)?),
        _ => format!("{tool} {}", text::path(&result.call.subject)),
    };
    Some(Form::new(
        FormKind::Record,
        &text::marker(&format!("Call left out: {}", what.trim_end()), Hash::of(transcript)),
    ))
}

/// Whether its result stays with its record: an error may hold the user's reasons, and any other call goes only
/// because its step does.
pub(super) fn quotes(result: &ToolResult) -> bool {
    result.has_failed || result.kind != ToolKind::Change
}

/// A record followed by its call's result, as that would have been `shown`.
pub(super) fn with_result(record: &Form, result: &ToolResult, shown: Option<&Form>) -> Form {
    let (text, tokens) = shown.map_or((&result.text, result.tokens), |form| (&form.text, form.tokens));
    let what = if result.has_failed { "error" } else { "result" };
    let text = format!("{}\n[[That call's {what}:]]\n{text}\n[[End of that {what}]]", record.text);
    Form { kind: FormKind::Record, text: text.into(), tokens: record.tokens + tokens + QUOTING_TOKENS }
}

fn describe_changes(result: &ToolResult, config: &Config) -> Option<String> {
    let changes = config.dialect.changes(&result.call.tool, &result.call.input);
    let mut clauses: Vec<_> = changes.iter().map(describe_change).collect();
    if clauses.is_empty() {
        return None;
    }
    if result.has_failed {
        clauses.push("it FAILED".into());
        return Some(clauses.join("; "));
    }
    let added: Vec<_> = changes.iter().map(|change| change.added.as_str()).collect();
    let budget = (result.argument_tokens as f64 * NAMES_SHARE).clamp(NAME_TOKENS.0, NAME_TOKENS.1);
    clauses.extend(
        names::missing_from("", &added.join("\n"), budget as u64).map(|names| format!("names: {names}")),
    );
    // Beyond a confirmation and a line for each file, a result has something to say, such as diagnostics.
    let result_lines = result.text.lines().count();
    if result_lines > changes.len() + 1 {
        clauses.push(format!("its result had {}", counted(result_lines, "line")));
    }
    Some(clauses.join("; "))
}

fn describe_change(change: &Change) -> String {
    let path = text::path(&change.path);
    let (added, removed) = (counted(change.added.lines().count(), "line"), change.removed.lines().count());
    match &change.kind {
        ChangeKind::Write => format!("{path} ({added})"),
        ChangeKind::Edit => format!("{path} ({added} for {removed})"),
        ChangeKind::Move(to) => {
            format!("{path} (move to {}, {added} for {removed})", text::path(to))
        }
        ChangeKind::Delete => format!("{path} (delete)"),
    }
}
