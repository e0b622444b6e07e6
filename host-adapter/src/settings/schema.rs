//! What a setting's JSON Schema says about the values that people write.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::Value;

const MAX_QUOTED_CHARS: usize = 60;

/// The JSON Schema (draft 7) of `T`, without references.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// The schema of the setting at `path`, or which name is unknown.
pub fn field_of<'a>(schema: &'a Value, path: &[&str]) -> Result<&'a Value, String> {
    path.iter().try_fold(schema, |schema, name| {
        schema["properties"].get(name).ok_or_else(|| unknown_key(name, keys(schema)))
    })
}

/// Typed text as a value of `field`, or what was expected.
pub fn read_value(text: &str, field: &Value) -> Result<Value, String> {
    let value = read_text(text, field);
    check(&value, field).map(|()| value)
}

pub(super) fn keys(schema: &Value) -> Vec<&str> {
    schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str()).collect()
}

pub(super) fn unknown_key(key: &str, known: Vec<&str>) -> String {
    let likeness = |other: &str| strsim::jaro_winkler(&key.to_lowercase(), &other.to_lowercase());
    match known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) => format!("unknown key; the nearest known one is {nearest:?}"),
        None => "unknown key".into(),
    }
}

/// Checks type, choices and range, so that the message can speak the user's language and not Rust's.
pub(super) fn check(value: &Value, field: &Value) -> Result<(), String> {
    if fits(value, field) { Ok(()) } else { Err(mismatch(&expectation(field), value)) }
}

pub(super) fn mismatch(expected: &str, value: &Value) -> String {
    let found = value.to_string();
    let cut = if found.chars().count() > MAX_QUOTED_CHARS { "…" } else { "" };
    format!("expected {expected}, found {found:.MAX_QUOTED_CHARS$}{cut}")
}

/// JSON has one kind of number, so `30000.0` and `3e4` are whole numbers.
pub(super) fn whole_if_possible(value: Value) -> Value {
    match value.as_f64() {
        Some(number) if value.is_f64() && number == (number as i64) as f64 => (number as i64).into(),
        _ => value,
    }
}

/// Text as the kind of value that `field` takes.
pub(super) fn read_text(text: &str, field: &Value) -> Value {
    let switch = match text.to_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Some(Value::Bool(true)),
        "0" | "false" | "no" | "off" => Some(Value::Bool(false)),
        _ => None,
    };
    // Text in brackets is JSON or a slip, and no list of words.
    let is_list = !text.trim_start().starts_with('[');
    let mut is_in_braces = false;
    let is_separator = |c| {
        is_in_braces = c == '{' || is_in_braces && c != '}';
        c == ',' && !is_in_braces
    };
    let list = is_list.then(|| Value::from_iter(text.split(is_separator).map(str::trim)));
    [Some(text.into()), Some(text.to_lowercase().into()), serde_json::from_str(text).ok(), switch, list]
        .into_iter()
        .flatten()
        .find(|reading| fits(reading, field))
        .unwrap_or_else(|| text.into())
}

fn alternatives(field: &Value) -> Option<&Vec<Value>> {
    field["oneOf"].as_array().or(field["anyOf"].as_array())
}

fn choices(field: &Value) -> Option<&[Value]> {
    field["enum"].as_array().map(Vec::as_slice).or(field.get("const").map(std::slice::from_ref))
}

fn types(field: &Value) -> Vec<&str> {
    match &field["type"] {
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        name => name.as_str().into_iter().collect(),
    }
}

fn fits(value: &Value, field: &Value) -> bool {
    if let Some(alternatives) = alternatives(field) {
        return alternatives.iter().any(|alternative| fits(value, alternative));
    }
    if let Some(choices) = choices(field) {
        return choices.contains(value);
    }
    let in_range = |number: f64| {
        field["minimum"].as_f64().is_none_or(|least| number >= least)
            && field["maximum"].as_f64().is_none_or(|most| number <= most)
    };
    let is = |name: &&str| match (*name, value) {
        ("null", Value::Null) | ("boolean", Value::Bool(_)) => true,
        ("string", Value::String(_)) | ("object", Value::Object(_)) => true,
        ("integer", Value::Number(number)) if number.is_f64() => false,
        ("integer" | "number", Value::Number(number)) => number.as_f64().is_some_and(in_range),
        ("array", Value::Array(items)) => items.iter().all(|item| fits(item, &field["items"])),
        _ => false,
    };
    let types = types(field);
    types.is_empty() || types.iter().any(is)
}

fn expectation(field: &Value) -> String {
    let range = match (field.get("minimum"), field.get("maximum")) {
        (Some(least), Some(most)) => format!(" from {least} to {most}"),
        (Some(least), None) => format!(" of {least} or more"),
        (None, Some(most)) => format!(" of {most} or less"),
        (None, None) => String::new(),
    };
    let describe = |name: &str| match name {
        "boolean" => "true or false".into(),
        "integer" => format!("a whole number{range}"),
        "number" => format!("a number{range}"),
        "string" => "text in quotes".into(),
        "array" => format!("a list, each item {}", expectation(&field["items"])),
        "object" => "an object".into(),
        _ => String::new(),
    };
    let mut all: Vec<String> = match (alternatives(field), choices(field)) {
        (Some(alternatives), _) => alternatives.iter().map(expectation).collect(),
        (None, Some(choices)) => choices.iter().map(Value::to_string).collect(),
        (None, None) => types(field).into_iter().map(describe).collect(),
    };
    all.retain(|text| !text.is_empty() && text != "null");
    all.join(" or ")
}
