//! Model requests on their way out, and the replies that come back.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Session;

/// A model request that is about to be sent. Its body and credentials stay with the host.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ModelRequest {
    /// Names this request in the [`ModelResponse`]s that follow.
    pub id: u64,
    /// The session that asks.
    pub session: Session,
    /// What the host wants from the model.
    pub kind: RequestKind,
    /// Whether this repeats a request that failed.
    #[serde(skip_deserializing)]
    #[ts(skip)]
    pub retry: bool,
    /// Equal for two requests only if endpoint, account and body are, per-session cache keys aside.
    /// Absent for asides and subagents, if the body cannot be read, or if it is left to
    /// [`ModelResponse::digest`] because no earlier request was of this size.
    pub digest: Option<String>,
    /// Present after [`RequestVerdict::NeedsCircumstances`].
    pub circumstances: Option<Circumstances>,
}

/// Facts about a request that take time to find out, and so are looked up only on demand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Circumstances {
    /// Whether a terminal interface has just said that it shows the session.
    pub is_shown: bool,
    /// Whether the body sets the temperature to 0.
    pub has_zero_temperature: bool,
}

/// What the host wants from the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RequestKind {
    /// A step of a turn or a summary. A session has one of these under way at a time.
    Conversation,
    /// A title, or other work that runs beside the conversation.
    Aside,
}

/// What becomes of a [`ModelRequest`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum RequestVerdict {
    /// The request goes to the provider, unless another plugin answers it.
    Send {
        /// Report the reply in [`ModelResponse`]s.
        watch: bool,
    },
    /// The provider is not called, and the host reads this event stream instead.
    Reply {
        /// Server-sent events in the provider's format.
        stream: Arc<str>,
    },
    /// Ask again, with the [`ModelRequest::circumstances`] as they are now.
    NeedsCircumstances,
}

/// The next piece of the reply to a watched request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ModelResponse {
    /// The [`ModelRequest::id`] that this answers.
    pub id: u64,
    /// What arrived since the last piece. It may stop anywhere in an event.
    pub text: String,
    /// Whether more is to come.
    pub state: ResponseState,
    /// The request's digest, if it went out without one. It comes before any request that may equal it.
    pub digest: Option<String>,
}

/// How far a reply has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ResponseState {
    /// More is to come.
    Streaming,
    /// The provider or the host closed the stream. Only the text tells whether the reply is whole.
    Closed,
    /// An error status, a broken connection or an abort, or a reply that cannot be watched.
    Failed,
}
