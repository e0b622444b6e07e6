//! Messages as plain text, which is how folded and compacted turns and left-out calls are stored.

use std::{fmt::Write, ops::Range};

use serde_json::{Map, Value};

use super::{Conversation, Part, Role, ToolResult};

impl Conversation {
    /// Writes out `messages`, with a hash in place of each result that is `stored_apart`.
    pub fn transcript(&self, messages: Range<usize>, stored_apart: impl Fn(&ToolResult) -> bool) -> String {
        let mut results = self.results_in(&messages).iter().peekable();
        let mut out = String::new();
        for index in messages {
            let message = &self.entries[index].message;
            let speaker = match message.role {
                Role::User => "user",
                Role::Assistant => "assistant",
                Role::Note => "host",
                Role::Summary => "summary",
            };
            for (position, part) in message.parts.iter().enumerate() {
                let result = results.next_if(|result| (result.message, result.part) == (index, position));
                let _ = match (part, result) {
                    (Part::Reasoning { .. } | Part::Signature | Part::Reminder(_), _) => Ok(()),
                    (Part::MoreOutput { call, text }, _) => {
                        writeln!(out, "[[more output of {}]]\n{text}", self.label_of(index, call))
                    }
                    (Part::Attachment(name), _) if name.is_empty() => Ok(()),
                    (Part::Attachment(name), _) => writeln!(out, "[[attachment, not stored: {name}]]"),
                    (Part::Text(text), _) if text.is_empty() => Ok(()),
                    (Part::Text(text), _) => writeln!(out, "[[{speaker}]]\n{text}"),
                    (Part::Call(call), Some(result)) if stored_apart(result) => {
                        writeln!(out, "[[{} {}]]\n[[Output: hash={}]]", call.tool, call.input, result.hash)
                    }
                    (Part::Call(call), _) => {
                        let output = call.outcome.text().map_or("[[no output]]", |text| text);
                        writeln!(out, "[[{} {}]]\n{output}", call.tool, call.input)
                    }
                };
            }
        }
        out
    }

    fn label_of(&self, message: usize, call: &str) -> &str {
        let result = self.results_in(&(message..message + 1)).iter().find(|result| result.call.id == call);
        result.map_or("a call", |result| &result.label)
    }

    /// Writes out one call with what its step said. Arguments keep their line breaks, so that they can be
    /// searched and retrieved by line.
    pub fn call_transcript(&self, result: &ToolResult) -> String {
        let mut out = String::new();
        for text in self
            .parts(result.message..result.message + 1)
            .filter_map(Part::as_text)
            .filter(|text| !text.is_empty())
        {
            let _ = writeln!(out, "[[assistant]]\n{text}");
        }
        let _ = writeln!(out, "[[call of {}]]", result.call.tool);
        let arguments = serde_json::from_str(&result.call.input)
            .unwrap_or_else(|_| Map::from_iter([("arguments".to_owned(), Value::from(&*result.call.input))]));
        for (name, value) in arguments {
            let _ = match value {
                Value::String(text) => writeln!(out, "[[{name}]]\n{text}"),
                other => writeln!(out, "[[{name}]]\n{other:#}"),
            };
        }
        out + if result.has_failed { "[[error]]\n" } else { "[[result]]\n" } + &result.text
    }
}
