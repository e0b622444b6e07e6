//! Recounts what is said of a JSON list, with a strict parser.

use serde_json::Value;

use super::{Check, Scope, ensure, notes::leading_count, same, summaries};

/// `.data.orders: 110 items; status: shipped ×73, paid ×37`.
pub fn check(note: &str, scope: &Scope<'_>) -> Check {
    let (path, note) =
        if note.starts_with('.') { note.split_once(": ").ok_or("no path")? } else { ("", note) };
    let (count, _, rest) = leading_count(note).ok_or("no count")?;
    let text = scope.texts().collect::<Vec<_>>().join("\n");
    let whole = serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<Vec<Value>, _>>();
    let by_line = || {
        scope
            .texts()
            .filter(|line| line.starts_with(['{', '[']))
            .map(serde_json::from_str)
            .collect::<Result<Vec<Value>, _>>()
    };
    let mut values = match whole.or_else(|_| by_line()) {
        Ok(values) if !values.is_empty() => values,
        _ => return check_loosely(rest, &text),
    };
    let root = if values.len() == 1 { values.remove(0) } else { Value::Array(values) };
    let items = match follow(root, path).ok_or("no such path")? {
        Value::Array(items) => items,
        Value::Object(members) => members.into_iter().map(|member| member.1).collect(),
        _ => return Err("no list".into()),
    };
    same(count, items.len(), "the number of items")?;
    summaries::columns(rest).try_for_each(|(name, summary)| {
        let cells: Vec<_> = items.iter().map(|item| cell(item, name, "", "").unwrap_or_default()).collect();
        summaries::check_column(summary, &cells).map_err(|error| format!("{name}: {error}"))
    })
}

/// Of JSON that is cut off or is not strict, only that each value occurs as often as is said.
fn check_loosely(rest: &str, text: &str) -> Check {
    let values = summaries::columns(rest)
        .filter(|column| !column.1.contains(" to "))
        .flat_map(|column| summaries::counts(column.1).0);
    values.filter(|value| !["(empty)", "other"].contains(&value.0)).try_for_each(|(value, count)| {
        ensure(text.matches(value).count() >= count, || format!("{value} occurs less often"))
    })
}

fn follow(value: Value, path: &str) -> Option<Value> {
    let value = match value {
        Value::String(text) => serde_json::from_str(&text).ok()?,
        value => value,
    };
    match (value, path.strip_prefix('.').unwrap_or(path)) {
        (value, "") => Some(value),
        (Value::Array(items), path) => {
            let (index, rest) = path.strip_prefix('[')?.split_once(']')?;
            follow(items.into_iter().nth(index.parse().ok()?)?, rest)
        }
        // A key may have dots in it.
        (Value::Object(members), path) => members.into_iter().find_map(|(key, value)| {
            follow(
                value,
                path.strip_prefix(&key).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']))?,
            )
        }),
        _ => None,
    }
}

/// The first value whose key, after the key that it is under, is `name`.
fn cell(value: &Value, name: &str, outer: &str, key: &str) -> Option<String> {
    match value {
        Value::Object(members) if !members.is_empty() => {
            members.iter().find_map(|(inner, value)| cell(value, name, key, inner))
        }
        Value::Array(items) if !items.is_empty() && key.is_empty() => cell(&items[0], name, "", ""),
        scalar => {
            let own = [outer, key].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".");
            let text = scalar.to_string();
            let text = if scalar.is_string() { text[1..text.len() - 1].to_owned() } else { text };
            (own == name || own.is_empty() && name == "values").then_some(text)
        }
    }
}
