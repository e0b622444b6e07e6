//! Follows a reply's server-sent events, and keeps them if they may be replayed.

mod formats;

use std::sync::Arc;

use serde_json::Value;

use self::formats::Progress;
use crate::MAX_CACHE_BYTES;

/// A reply being received, in the OpenAI chat, OpenAI Responses, Anthropic or Gemini stream format.
///
/// It may be replayed only if it has text, calls no tool and ends normally. Anything that is not
/// understood counts against it.
#[derive(Debug, Default)]
pub struct Recording {
    recorded: String,
    unfinished_line: String,
    /// The last data line still needs the blank line that makes a client act on it.
    event_open: bool,
    progress: Progress,
    spoiled: bool,
}

impl Recording {
    /// Adds the next piece of the stream, which may stop anywhere.
    pub fn push(&mut self, text: &str) {
        if self.spoiled {
            return;
        }
        let fits = self.recorded.len() + self.unfinished_line.len() + text.len() <= MAX_CACHE_BYTES;
        if !fits || text.split_inclusive('\n').try_for_each(|part| self.push_line_part(part)).is_none() {
            *self = Self { spoiled: true, ..Self::default() };
        }
    }

    /// Whether the reply is already known to be unfit for replay.
    pub fn is_spoiled(&self) -> bool {
        self.spoiled
    }

    /// The stream to replay, if it is fit. Its usage reads zero, because a replay costs nothing.
    pub fn finish(self) -> Option<Arc<str>> {
        let cut = self.event_open || !self.unfinished_line.trim().is_empty();
        (self.progress.is_whole() && !cut).then(|| self.recorded.into())
    }

    fn push_line_part(&mut self, part: &str) -> Option<()> {
        self.unfinished_line.push_str(part);
        if !part.ends_with('\n') {
            return Some(());
        }
        let line = std::mem::take(&mut self.unfinished_line);
        let content = line.trim_end_matches(['\r', '\n']);
        match content.split_once(':').unwrap_or((content, "")) {
            ("data", data) => {
                if let Some(free) = self.read_event(data.trim())? {
                    self.recorded.extend(["data: ", &free.to_string(), &line[content.len()..]]);
                    return Some(());
                }
            }
            ("event", name) if name.trim() == "error" => return None,
            _ if content.is_empty() => self.event_open = false,
            ("" | "event" | "id" | "retry", _) => {}
            _ => return None,
        }
        self.recorded.push_str(&line);
        Some(())
    }

    /// `None` spoils the reply. Otherwise gives the event back if it had usage to be zeroed.
    fn read_event(&mut self, data: &str) -> Option<Option<Value>> {
        self.event_open = true;
        if data == "[DONE]" {
            self.progress.done();
            return Some(None);
        }
        let mut event = serde_json::from_str(data).ok()?;
        self.progress.read(&event)?;
        Some(zero_usage(&mut event, false).then_some(event))
    }
}

/// Zeroes the numbers under every key such as `usage`, `usageMetadata`, `copilot_usage` or `cost`.
fn zero_usage(value: &mut Value, in_usage: bool) -> bool {
    match value {
        Value::Number(number) if in_usage => {
            *number = 0.into();
            true
        }
        Value::Array(items) => items.iter_mut().fold(false, |found, item| found | zero_usage(item, in_usage)),
        Value::Object(fields) => fields.iter_mut().fold(false, |found, (key, field)| {
            found | zero_usage(field, in_usage || key.contains("usage") || key == "cost")
        }),
        _ => false,
    }
}
