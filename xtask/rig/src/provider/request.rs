use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use super::Wire;
use crate::string;

/// Why the host made a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A step of an agent's turn.
    Turn,
    /// Naming the session.
    Title,
    /// Compaction.
    Summary,
    /// V2 keeping the cache warm.
    KeepAlive,
}

/// Who a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Role {
    System,
    User,
    Assistant,
    Tool,
}

/// A piece of a message, the same in every wire format.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Part {
    Text(String),
    Reasoning {
        text: String,
        signature: String,
    },
    /// Gemini pairs calls and results by tool name, so there `id` is that name.
    Call {
        id: String,
        name: String,
        arguments: String,
    },
    Result {
        id: String,
        text: String,
    },
    /// An image, a file or anything else, as JSON.
    Other(String),
}

/// A message, the same in every wire format. Each tool result is a message of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// Who it is from.
    pub role: Role,
    /// What it holds.
    pub parts: Vec<Part>,
}

impl Message {
    /// Its text parts and tool results, joined by newlines.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) | Part::Result { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

/// One request that the provider received.
pub struct Request {
    /// The id of the session that made it.
    pub session: String,
    /// Why it was made.
    pub kind: Kind,
    /// Its format.
    pub wire: Wire,
    /// The model's id on the wire.
    pub model: String,
    /// Its headers, with names in lower case.
    pub headers: BTreeMap<String, String>,
    /// Its body as sent.
    pub body: Value,
    /// Its system messages.
    pub system_messages: Vec<Message>,
    /// Its tool definitions, each with a `name` and a `description`.
    pub tools: Vec<Value>,
    /// Its other messages.
    pub messages: Vec<Message>,
    pub(super) home: String,
    pub(super) disconnected: Arc<AtomicBool>,
}

impl Request {
    /// All system text, joined by newlines.
    pub fn system(&self) -> String {
        self.system_messages.iter().map(Message::text).collect::<Vec<_>>().join("\n")
    }

    /// The names of the tools on offer.
    pub fn tool_names(&self) -> Vec<String> {
        self.tools.iter().map(|tool| string(&tool["name"])).collect()
    }

    /// The parts of all messages, system text aside.
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.messages.iter().flat_map(|message| &message.parts)
    }

    /// The text of each message with this role.
    pub fn texts(&self, role: Role) -> Vec<String> {
        self.messages.iter().filter(|message| message.role == role).map(Message::text).collect()
    }

    /// The text of each user message.
    pub fn prompts(&self) -> Vec<String> {
        self.texts(Role::User)
    }

    /// The text of each tool result.
    pub fn results(&self) -> Vec<String> {
        self.texts(Role::Tool)
    }

    /// The last message: the prompt or tool result that the model is to answer.
    pub fn last(&self) -> &Message {
        self.messages.last().expect("the request has no messages")
    }

    /// How often `text` occurs in the text of the messages, system text aside.
    pub fn count(&self, text: &str) -> usize {
        self.messages.iter().map(|message| message.text().matches(text).count()).sum()
    }

    /// Whether `text` occurs in the text of the messages, system text aside.
    pub fn contains(&self, text: &str) -> bool {
        self.count(text) > 0
    }

    /// The parent's id, if a subagent made the request.
    pub fn parent(&self) -> Option<&str> {
        self.headers.get("x-opencode-parent-session-id").map(String::as_str)
    }

    /// Whether the client closed the connection before the reply was complete.
    pub fn disconnected(&self) -> bool {
        self.disconnected.load(Ordering::SeqCst)
    }

    /// The messages as a numbered list for snapshots, without the host's system text and tools. Long
    /// texts are cropped, and the throwaway home reads `~`.
    pub fn outline(&self) -> String {
        let mut outline = String::new();
        for (index, message) in self.messages.iter().enumerate() {
            writeln!(outline, "{}. {:?}", index + 1, message.role).ok();
            for part in &message.parts {
                let text = part.to_string();
                let text = if self.home.is_empty() { text } else { text.replace(&self.home, "~") };
                let lines: Vec<_> = text.lines().collect();
                for (number, line) in lines.iter().enumerate() {
                    if number < 30 || number + 10 >= lines.len() {
                        let end = line.floor_char_boundary(240);
                        writeln!(outline, "   {}{}", &line[..end], if end < line.len() { "…" } else { "" })
                            .ok();
                    } else if number == 30 {
                        writeln!(outline, "   … {} lines", lines.len() - 40).ok();
                    }
                }
            }
        }
        outline
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} request of {} to {}:\n{}", self.kind, self.session, self.model, self.outline())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Reasoning { text, signature } => write!(f, "[reasoning {signature}] {text}"),
            Self::Call { id, name, arguments } => write!(f, "[call {id}] {name} {arguments}"),
            Self::Result { id, text } => write!(f, "[result {id}]\n{text}"),
            Self::Other(json) => write!(f, "[other] {json}"),
        }
    }
}
