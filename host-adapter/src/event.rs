use serde::Deserialize;
use ts_rs::TS;

use crate::{InboxEvent, QuestionEvent, SessionId};

/// Something that happened in a session. Events can arrive a little after the hooks that followed them.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Event {
    /// A new message was sent to the agent.
    Prompted,
    /// A run began. It alternates with [`Self::Idle`], and is repeated after a restart of the runtime.
    Busy,
    /// The run ended.
    Idle(Outcome),
    /// A request of a turn was answered. Titles and summaries are left out.
    StepEnded {
        /// The id of the reply, as in [`Message::id`](crate::Message::id).
        message: String,
        /// What the provider reported.
        usage: Usage,
    },
    /// The request for a summary was answered, and this is what the provider reported.
    Summarised(Usage),
    /// The history was replaced by a summary.
    Compacted,
    /// The session is gone. It need not be one that the plugin has seen.
    Deleted,
    /// The host was [asked](crate::Context::look_up) about the session.
    LookedUp {
        /// Whether this host has it; `None` if it gave no clear answer.
        exists: Option<bool>,
    },
    /// The session was made as a copy of another. It may be announced again, with fewer sources.
    Forked {
        /// The sessions that it may be a copy of; empty if that could be any.
        sources: Vec<SessionId>,
    },
    /// The user pressed a key, pasted or clicked, while a [`Panel`](crate::Panel) watched for it.
    Input,
    /// The session's waiting messages changed.
    Inbox(InboxEvent),
    /// A question was settled.
    Question(QuestionEvent),
    /// From a plugin: the current request is answered without the provider, so its usage says nothing.
    Replayed,
    /// From a plugin: it ended the turn by refusing a retry.
    RetriesStopped,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Outcome {
    /// The agent finished.
    Completed,
    /// An error ended it.
    Failed,
    /// It was interrupted.
    Aborted,
}

/// The tokens and cost of one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input: u64,
    /// Prompt tokens read from the cache.
    pub cache_read: u64,
    /// Prompt tokens written to the cache.
    pub cache_write: u64,
    /// Tokens of the reply, without reasoning.
    pub output: u64,
    /// Tokens of reasoning.
    pub reasoning: u64,
    /// Dollars, as the host priced it.
    pub cost: f64,
}

impl Usage {
    /// The size of the whole prompt.
    pub fn prompt(&self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }
}
