//! Shorter descriptions of the built-in tools, from the files in `descriptions/`.
//!
//! A file sets each of the host's rules beside our wording, so that a lost one shows in review:
//!
//! | Line | Meaning |
//! | --- | --- |
//! | `== NAME` | A tool's description begins |
//! | `@ NAME` | The description of one of its arguments begins |
//! | `< TEXT` | The host's words. `{name}` stands for a value that differs between machines |
//! | `> TEXT` | Ours, with those values filled in. `⏎` is a line break |
//! | `# TEXT` | A comment, such as where a rule has gone |
//!
//! A description is replaced only if all of the host's words are found in a row. Text before and after them stays.

use std::sync::LazyLock;

use serde_json::Value;
use sha2::{Digest, Sha256};

/// JavaScript's largest safe integer, which V1 states as the bound of every integer.
const UNBOUNDED: u64 = (1 << 53) - 1;

const FILES: [&str; 2] =
    [include_str!("../../descriptions/v1.txt"), include_str!("../../descriptions/v2.txt")];

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| FILES.into_iter().flat_map(parse).collect());

pub(super) static REVISION: LazyLock<u64> = LazyLock::new(|| {
    let ours = FILES.into_iter().flat_map(str::lines).filter(|line| line.starts_with('>'));
    let digest = ours.fold(Sha256::new(), Sha256::chain_update).finalize();
    digest.iter().take(8).fold(0, |number, byte| number << 8 | u64::from(*byte))
});

struct Tool {
    description: Rewording,
    arguments: Vec<Rewording>,
}

#[derive(Default)]
struct Rewording {
    name: &'static str,
    host_words: Vec<&'static str>,
    our_lines: Vec<&'static str>,
}

fn parse(file: &'static str) -> Vec<Tool> {
    let mut tools: Vec<Tool> = Vec::new();
    for (prefix, text) in file.lines().filter_map(|line| line.split_once(' ')) {
        let named = Rewording { name: text, ..Rewording::default() };
        if prefix == "==" {
            tools.push(Tool { description: named, arguments: Vec::new() });
            continue;
        }
        let Some(tool) = tools.last_mut() else { continue };
        let open = tool.arguments.last_mut().unwrap_or(&mut tool.description);
        match prefix {
            "<" => open.host_words.extend(text.split_whitespace()),
            ">" => open.our_lines.push(text),
            "@" => tool.arguments.push(named),
            _ => {}
        }
    }
    tools
}

/// The tool in our words, if its description is one that we know.
pub(super) fn shorten(tool: &str, description: &str, schema: &Value) -> Option<(String, Value)> {
    let mut namesakes = TOOLS.iter().filter(|known| known.description.name == tool);
    let (known, description) =
        namesakes.find_map(|known| Some((known, known.description.apply(description)?)))?;
    let mut schema = schema.clone();
    shorten_schema(&mut schema, "", &known.arguments);
    Some((description, schema))
}

fn shorten_schema(schema: &mut Value, name: &str, arguments: &[Rewording]) {
    let Some(schema) = schema.as_object_mut() else { return };
    let mut namesakes = arguments.iter().filter(|argument| argument.name == name);
    let description = schema.get("description").and_then(Value::as_str);
    match description.and_then(|text| namesakes.find_map(|argument| argument.apply(text))) {
        Some(shorter) if shorter.is_empty() => drop(schema.shift_remove("description")),
        Some(shorter) => drop(schema.insert("description".into(), shorter.into())),
        None => {}
    }
    schema.retain(|key, value| match key.as_str() {
        "$schema" => false,
        "minimum" | "maximum" => value.as_i64().map(i64::unsigned_abs) != Some(UNBOUNDED),
        _ => true,
    });
    for (name, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten()
    {
        shorten_schema(property, name, arguments);
    }
    if let Some(items) = schema.get_mut("items") {
        shorten_schema(items, name, arguments);
    }
}

impl Rewording {
    fn apply(&self, text: &str) -> Option<String> {
        let words: Vec<_> = text.split_whitespace().collect();
        let (found, values) =
            words.windows(self.host_words.len()).find_map(|words| Some((words, self.values_in(words)?)))?;
        let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
        let (first, last) = (found.first()?, found.last()?);
        let mut ours = self.our_lines.join(" ").replace(" ⏎", "⏎").replace("⏎ ", "⏎").replace('⏎', "\n");
        for (placeholder, value) in values {
            ours = ours.replace(placeholder, value);
        }
        Some(format!("{}{ours}{}", &text[..offset(first)], text[offset(last) + last.len()..].trim_end()))
    }

    /// What stands for each placeholder, if `words` are the host's.
    fn values_in<'a>(&self, words: &[&'a str]) -> Option<Vec<(&'static str, &'a str)>> {
        let mut values = Vec::new();
        for (expected, word) in self.host_words.iter().zip(words).filter(|(expected, word)| expected != word)
        {
            let (before, placeholder, after) = split_at_placeholder(expected)?;
            values.push((placeholder, word.strip_prefix(before)?.strip_suffix(after)?));
        }
        Some(values)
    }
}

fn split_at_placeholder(word: &str) -> Option<(&str, &str, &str)> {
    let (start, end) = (word.find('{')?, word.find('}')? + 1);
    let is_name = word.get(start + 1..end - 1)?.bytes().all(|byte| byte.is_ascii_lowercase());
    is_name.then(|| (&word[..start], &word[start..end], &word[end..]))
}
