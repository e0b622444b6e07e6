use std::fmt;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{InboxEvent, Millis, ModelRequest, QuestionEvent, SessionId};

/// Something that happened in a session. Events can arrive a little after the hooks that followed them.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Event {
    /// A new message was sent to the agent.
    Prompted,
    /// A run began. It alternates with [`Self::Idle`], and is repeated after a restart of the runtime.
    Busy,
    /// Why a top-level session's run is about to end as [`Outcome::Failed`]. It comes once at most.
    Failed(Failure),
    /// The run ended.
    Idle(Outcome),
    /// A request went to the provider, or was answered without it. Only heard while some plugin declares
    /// [`Hook::Request`](crate::Hook::Request).
    #[serde(skip)]
    #[ts(skip)]
    Requested {
        /// The request.
        request: ModelRequest,
        /// The plugin that answered it. The usage that follows then says nothing.
        #[serde(skip)]
        answered_by: Option<&'static str>,
    },
    /// The provider turned the latest request away, and it is sent again after a wait.
    #[serde(skip)]
    #[ts(skip)]
    Postponed {
        /// When it is sent again.
        until: Millis,
    },
    /// A request of a turn was answered.
    StepEnded {
        /// The id of the reply, as in [`Message::id`](crate::Message::id).
        message: String,
        /// The session that the user talks in, as in [`Session::root`](crate::Session::root).
        root: SessionId,
        /// What the provider reported.
        usage: Usage,
    },
    /// The request for a summary was answered.
    Summarised {
        /// The session that the user talks in.
        root: SessionId,
        /// What the provider reported.
        usage: Usage,
    },
    /// The request for a title, or other work beside the conversation, was answered. Only heard while some plugin
    /// declares [`Hook::Request`](crate::Hook::Request).
    AsideEnded {
        /// The session that the user talks in.
        root: SessionId,
        /// What the provider reported.
        usage: Usage,
    },
    /// The user took back one or more turns.
    Undone,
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
    /// The user pressed a key, pasted or clicked while a [`Panel`](crate::Panel) watched for it, or sent a message,
    /// whether or not that is held.
    Input,
    /// The session's waiting messages changed.
    Inbox(InboxEvent),
    /// A question was settled.
    Question(QuestionEvent),
}

impl Event {
    /// If this reports the usage of any kind of request: the session that the user talks in, and that usage.
    pub fn usage(&self) -> Option<(&SessionId, &Usage)> {
        match self {
            Self::StepEnded { root, usage, .. }
            | Self::Summarised { root, usage }
            | Self::AsideEnded { root, usage } => Some((root, usage)),
            _ => None,
        }
    }
}

/// Why a run failed.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Failure {
    /// The provider's HTTP status, if it answered with an error.
    pub status: Option<u16>,
    /// The words of the provider, the host or the plugin. Do not log them.
    pub error: String,
    /// Whether a plugin [vetoed](crate::Plugin::veto_request) the next request.
    #[serde(skip)]
    #[ts(skip)]
    pub is_veto: bool,
}

impl fmt::Display for Failure {
    /// One short line.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_CHARS: usize = 240;
        if let Some(status) = self.status {
            write!(f, "HTTP {status}: ")?;
        }
        f.write_str(&crate::printable(&format!("{:.MAX_CHARS$}", self.error.trim())))
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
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
