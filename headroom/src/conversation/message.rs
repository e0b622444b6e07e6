//! The messages that a caller hands over. Texts are shared, not copied.

use std::sync::Arc;

/// Who speaks in a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The user, whose message starts a turn.
    User,
    /// The model, in one step with the calls that it made and their outcomes.
    Assistant,
    /// The host, with instructions of its own.
    Note,
    /// What a compaction left.
    Summary,
}

impl Role {
    /// What the host itself put in the history stays there.
    pub(crate) fn is_foldable(self) -> bool {
        matches!(self, Self::User | Self::Assistant)
    }
}

/// One message of the history.
#[derive(Clone, Debug)]
pub struct Message {
    /// The host's id. Nothing that is stored depends on it.
    pub id: String,
    /// Who speaks.
    pub role: Role,
    /// Its content, in order.
    pub parts: Vec<Part>,
}

/// Lets a caller hand over its own message type. Only new messages are converted.
pub trait ToMessage {
    /// The message as headroom reads it.
    fn to_message(&self) -> Message;
}

impl ToMessage for Message {
    fn to_message(&self) -> Message {
        self.clone()
    }
}

/// A piece of a message.
#[derive(Clone, Debug)]
pub enum Part {
    /// Plain text.
    Text(Arc<str>),
    /// Text that the host adds to the newest prompt only.
    Reminder(Arc<str>),
    /// The model's reasoning, which may be left out but is never edited.
    Reasoning {
        /// Its length in characters.
        length: u64,
        /// Whether it carries a signature.
        signed: bool,
    },
    /// A tool call with its outcome.
    Call(Arc<Call>),
    /// Says that a call of this message carries the signature of its reasoning.
    Signature,
    /// Text that came with a call's output but apart from it, such as an exit code. It is never edited.
    MoreOutput {
        /// The call's id.
        call: String,
        /// The text.
        text: Arc<str>,
    },
    /// An image or a file, by name. One that came with a result has none.
    Attachment(String),
}

/// A tool call with its outcome.
#[derive(Clone, Debug)]
pub struct Call {
    /// The provider's call id.
    pub id: String,
    /// The tool's name.
    pub tool: String,
    /// The arguments, as JSON.
    pub input: Arc<str>,
    /// The command, pattern, path or URL among the arguments.
    pub subject: String,
    /// How it ended.
    pub outcome: Outcome,
    /// Whether the host put project instructions inside the output.
    pub carries_instructions: bool,
}

/// How a call ended.
#[derive(Clone, Debug)]
pub enum Outcome {
    /// With this output, the only kind of text that is ever shortened.
    Completed(Arc<str>),
    /// With this output, which the host now replaces by a placeholder unless it is edited.
    Cleared(Arc<str>),
    /// With this error.
    Failed(Arc<str>),
    /// It has no result.
    Absent,
}

impl Outcome {
    pub(crate) fn text(&self) -> Option<&Arc<str>> {
        match self {
            Self::Completed(text) | Self::Cleared(text) | Self::Failed(text) => Some(text),
            Self::Absent => None,
        }
    }
}

impl Part {
    pub(crate) fn as_call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    pub(crate) fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}
