//! What V1 and V2 store alike, and how their JSON is read.

use std::borrow::Cow;

use host_adapter::{Millis, Usage};
use serde::Deserialize;
use serde_json::Value;
use serde_json::error::Category;
use serde_json::value::RawValue;

/// No request comes near these, so a larger figure is damage, and sums of smaller ones cannot overflow.
pub const MOST_TOKENS: f64 = 1e10;
const MOST_DOLLARS: f64 = 1e6;
/// The year 2200.
const LATEST_TIME: f64 = 7.26e12;
/// The length of an escape such as `\ud83d`.
const ESCAPE_LENGTH: usize = 6;

/// Why a session cannot be read. It never quotes the session.
#[derive(Debug, thiserror::Error)]
pub enum Damage {
    #[error("{0} is cut short")]
    CutShort(&'static str),
    #[error("{0} is not valid JSON (line {1}, column {2})")]
    NotJson(&'static str, usize, usize),
    #[error("{0} has a layout that this version does not know")]
    Unknown(&'static str),
    #[error("a message has an impossible {0}")]
    Impossible(&'static str),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
}

impl Damage {
    pub fn of(what: &'static str, error: &serde_json::Error) -> Self {
        match error.classify() {
            Category::Eof => Self::CutShort(what),
            Category::Data => Self::Unknown(what),
            Category::Syntax | Category::Io => Self::NotJson(what, error.line(), error.column()),
        }
    }
}

/// `what` names the JSON in an error.
pub fn parse<'a, T: Deserialize<'a>>(what: &'static str, json: &'a str) -> Result<T, Damage> {
    serde_json::from_str(json).map_err(|error| Damage::of(what, &error))
}

/// JavaScript can cut a text in the middle of an emoji, and then writes half of one, which `serde_json` refuses.
pub fn without_half_characters(mut json: Cow<str>) -> Cow<str> {
    let unit_at =
        |at: usize| u16::from_str_radix(json.get(at..at + ESCAPE_LENGTH)?.strip_prefix("\\u")?, 16).ok();
    let (mut halves, mut pair_end) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(json.as_bytes(), "\\u") {
        let Some(unit @ 0xD800..=0xDFFF) = unit_at(at).filter(|_| at >= pair_end) else { continue };
        let is_quoted =
            json.as_bytes()[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
        if is_quoted {
            continue;
        }
        match (unit, unit_at(at + ESCAPE_LENGTH)) {
            (..0xDC00, Some(0xDC00..=0xDFFF)) => pair_end = at + 2 * ESCAPE_LENGTH,
            _ => halves.push(at),
        }
    }
    for at in halves {
        json.to_mut().replace_range(at..at + ESCAPE_LENGTH, "\\ufffd");
    }
    json
}

#[derive(Clone, Copy, Deserialize)]
pub struct Time {
    created: f64,
}

impl Time {
    pub fn millis(self) -> Result<Millis, Damage> {
        (0.0..LATEST_TIME)
            .contains(&self.created)
            .then_some(self.created as Millis)
            .ok_or(Damage::Impossible("time"))
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Tokens {
    total: Option<f64>,
    input: Option<f64>,
    output: Option<f64>,
    reasoning: Option<f64>,
    cache: Option<Cache>,
}

#[derive(Clone, Copy, Default, Deserialize)]
struct Cache {
    read: Option<f64>,
    write: Option<f64>,
}

impl Tokens {
    /// Some releases recorded negative counts, which are taken as none.
    pub fn usage(self, cost: Option<f64>) -> Result<Usage, Damage> {
        let cache = self.cache.unwrap_or_default();
        let counts =
            [self.input, cache.read, cache.write, self.output, self.reasoning].map(|it| it.unwrap_or(0.0));
        let cost = cost.unwrap_or(0.0).max(0.0);
        if counts.iter().any(|count| *count > MOST_TOKENS) || cost > MOST_DOLLARS {
            return Err(Damage::Impossible("cost or count of tokens"));
        }
        let [input, cache_read, cache_write, output, reasoning] = counts.map(|count| count as u64);
        Ok(Usage { input, cache_read, cache_write, output, reasoning, cost })
    }

    /// Older releases of V1 left the reasoning in the output, which shows in their total.
    pub fn output_has_reasoning(self, usage: &Usage) -> bool {
        usage.output >= usage.reasoning && self.total == Some((usage.prompt() + usage.output) as f64)
    }
}

/// Both hosts end a fork's title with the likes of `(fork #2)`.
pub fn is_title_of_fork(title: &str) -> bool {
    title.ends_with(')') && title.contains(" (fork #")
}

/// What a host keeps with a tool's result.
#[derive(Default, Deserialize)]
struct ResultMetadata {
    #[serde(default)]
    loaded: Vec<Value>,
}

/// Whether the host has put instruction files into the result that has this metadata. A tool may put anything there.
pub fn carries_instructions(metadata: Option<&RawValue>) -> bool {
    let metadata = metadata.map(RawValue::get).filter(|json| json.contains("\"loaded\""));
    metadata
        .and_then(|json| serde_json::from_str(json).ok())
        .is_some_and(|it: ResultMetadata| !it.loaded.is_empty())
}

/// Whether what a provider has attached to reasoning or a call holds a signature, in any route's spelling.
pub fn is_signed(attached: Option<&RawValue>) -> bool {
    const SPELLINGS: [&str; 4] =
        ["ignature\"", "\"redactedData\"", "\"reasoningOpaque\"", "\"reasoning.encrypted\""];
    attached.is_some_and(|json| SPELLINGS.iter().any(|spelling| json.get().contains(spelling)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_is_replaced_and_nothing_else() {
        let json = r#"["a\ud83d", "\ude00\ud83d\ude00", "\\ud83d", "\\\uD83Dx", "\ud83d\ud83d\ude00é"]"#;
        let texts: Vec<String> = parse("it", &without_half_characters(json.into())).unwrap();
        assert_eq!(texts, ["a�", "�😀", "\\ud83d", "\\�x", "�😀é"]);
    }
}
