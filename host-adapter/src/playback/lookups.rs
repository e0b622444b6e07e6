//! What a recorded model copied from its context, and so would have had to look up had it been left out.

use serde_json::Value;

use crate::{Dialect, ToolStatus, ToolUse};

/// Anything shorter could be written without having been seen.
const SHORTEST_LINE: usize = 16;
const SHORTEST_NAME: usize = 8;
const LONGEST_EXTENSION: usize = 4;

/// The compound names among a call's argument `values`, and the lines that it had to match in a file.
pub(super) fn copied_by(tool: &ToolUse, values: &str, dialect: &dyn Dialect) -> Vec<String> {
    let mut copied: Vec<_> = compound_names(values).map(str::to_owned).collect();
    if tool.status == ToolStatus::Completed {
        for change in dialect.changes(&tool.name, &tool.input) {
            let matched = change.removed.lines().chain(change.context.lines()).map(str::trim);
            copied.extend(matched.filter(|line| line.len() >= SHORTEST_LINE).map(str::to_owned));
        }
    }
    copied
}

/// The words that are made of several, such as `retryQueue`, `retry_queue` and `settings.json`.
fn compound_names(text: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    let is_compound = |name: &&str| {
        let bytes = name.as_bytes();
        bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            || bytes[1..bytes.len() - 1].iter().any(|byte| b"_-.".contains(byte))
    };
    let names = text.split(move |c| !is_in_name(c) && c != '.').flat_map(|dotted| {
        let starts = [0].into_iter().chain(dotted.match_indices('.').map(|(at, _)| at + 1));
        starts.filter_map(move |start| {
            let rest = dotted[start..].trim_start_matches(|c: char| c.is_numeric() || c == '-');
            let mut words = rest.split('.');
            let stem = words.next().filter(|stem| stem.len() >= SHORTEST_NAME)?;
            let is_extension = |word: &&str| {
                (1..=LONGEST_EXTENSION).contains(&word.len())
                    && word.bytes().all(|byte| byte.is_ascii_lowercase())
            };
            Some(
                &rest[..stem.len()
                    + words.next().filter(is_extension).map_or(0, |extension| 1 + extension.len())],
            )
        })
    });
    names.filter(is_compound)
}

/// The values in a call's JSON arguments, one after another and unescaped.
pub(super) fn values_of(arguments: &str) -> String {
    fn add(value: &Value, out: &mut String) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| add(item, out)),
            Value::Object(fields) => fields.values().for_each(|field| add(field, out)),
            Value::String(text) => out.extend([text, "\n"]),
            _ => {}
        }
    }
    let mut out = String::new();
    add(&serde_json::from_str(arguments).unwrap_or_default(), &mut out);
    out
}
