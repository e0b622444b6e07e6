//! Messages as plain text, which is how folded and compacted turns are stored.

use std::{fmt::Write, ops::Range};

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
                    (Part::Reasoning { .. }, _) => Ok(()),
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
}
