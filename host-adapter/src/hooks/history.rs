use std::sync::Arc;

use serde::Deserialize;
use ts_rs::TS;

use crate::{Model, Session};

/// The request that a history is about to be sent in.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HistoryRequest {
    /// Whose request it is.
    pub session: Session,
    /// The session's model.
    pub model: Model,
    /// What the request is for.
    pub purpose: Purpose,
    /// About how many tokens [`Plugin::describe`](crate::Plugin::describe) has taken off its tools.
    #[serde(default)]
    pub spared_tokens: u64,
}

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// A step of the agent.
    Turn,
    /// A summary. The history may be only the older part, and must still fit the window.
    Compaction,
    /// A request beside the turns that repeats the conversation, such as one that keeps the cache warm. Its
    /// reply is not stored.
    Echo,
}

/// A session's messages as the host stores them, without any plugin's edits.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first.
    pub messages: Vec<Message>,
    /// How many leading messages are the same as in the previous call for this session.
    pub unchanged: usize,
}

/// One message. An assistant's message holds the results of its tool calls.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
pub struct Message {
    /// The host's id. A fork gives every message a new one.
    pub id: String,
    /// Who speaks.
    pub role: Role,
    /// Its content.
    pub parts: Vec<Part>,
}

/// Who speaks in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// The user, starting or steering a turn.
    User,
    /// The model.
    Assistant,
    /// The host, with instructions or news of its own. It starts no turn.
    Note,
    /// What stands for the messages that a compaction removed.
    Summary,
}

/// A piece of a message.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Part {
    /// Text that the model is sent.
    Text {
        /// The text.
        text: Arc<str>,
    },
    /// Text that the host adds to the newest prompt only, and so takes off again at the next.
    Reminder {
        /// The text.
        text: Arc<str>,
    },
    /// The model's reasoning, which may be left out but is never edited.
    Reasoning {
        /// Its length in UTF-16 units.
        length: u64,
        /// Whether it carries a signature, by which a provider may tie it to everything before it.
        signed: bool,
    },
    /// A tool call with its result.
    Tool(ToolUse),
    /// An image or a file.
    Attachment {
        /// Its file name, or else its kind.
        name: String,
    },
}

/// A tool call with its result.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolUse {
    /// The provider's id. It survives a fork, but some providers repeat it.
    pub call_id: String,
    /// The host's name for the tool.
    pub name: String,
    /// The arguments, as JSON.
    pub input: Arc<str>,
    /// The command, pattern, path or URL among the arguments; empty if there is none. The runtime fills it in.
    #[serde(skip)]
    pub subject: String,
    /// How the call went.
    pub status: ToolStatus,
    /// The result's text or error. Of a result in several blocks this is the longest, and edits leave the rest.
    pub output: Arc<str>,
    /// The text of those other blocks, such as an exit code.
    #[serde(default)]
    pub more_output: Arc<str>,
    /// Whether the host put project instructions, such as a nested `AGENTS.md`, inside `output`.
    pub carries_instructions: bool,
    /// Whether the result has an image or a file besides its text.
    #[serde(default)]
    pub has_attachments: bool,
    /// Whether the call carries the signature of its step's reasoning, as Gemini's do.
    #[serde(default)]
    pub signed: bool,
}

/// How a tool call went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ToolStatus {
    /// It returned a result.
    Completed,
    /// It returned a result, which the host now replaces by a placeholder unless an edit gives it another text.
    Cleared,
    /// It failed or was interrupted.
    Failed,
    /// It has no result, or the host does not send its message.
    Absent,
}

impl Message {
    /// The bytes of text that it holds.
    pub fn size(&self) -> usize {
        let size = |part: &Part| match part {
            Part::Text { text } | Part::Reminder { text } => text.len(),
            Part::Tool(tool) => tool.input.len() + tool.output.len(),
            Part::Reasoning { .. } | Part::Attachment { .. } => 0,
        };
        self.parts.iter().map(size).sum()
    }
}
