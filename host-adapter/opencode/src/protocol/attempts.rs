//! What the shims report of the host's attempts to get a reply, and what they are told to do about it.

use host_adapter::{Millis, Model, Session, SessionId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The host is about to ask the model.
#[derive(Deserialize, TS)]
pub(crate) struct AttemptStart {
    pub session: Session,
    pub model: Model,
    pub work: Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Work {
    Step,
    Summary,
    Aside,
}

/// An error status, or a connection that failed, as the shim saw it below the host.
#[derive(Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub(crate) struct HttpFailure {
    pub status: Option<u16>,
    /// The start of the body, or without a status the error's codes and message.
    pub text: String,
    /// The headers `retry-after-ms` and `retry-after`.
    pub retry_after_ms: Option<String>,
    pub retry_after: Option<String>,
    /// For how much longer the shim can send the request again by itself.
    pub free_wait_ms: Millis,
}

/// V2's retry hook.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub(crate) struct HostRetry {
    pub session: SessionId,
    /// 1 for the step's first retry.
    pub number: u32,
    pub will_retry: bool,
    pub status: Option<u16>,
    pub error: String,
    pub body: String,
    pub retry_after_ms: Option<f64>,
}

/// V1 has no retry hook. These events of a step show whether its next request is a retry.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum StepEvent {
    Retrying { number: u32, error: String },
    BeganReply,
    CalledTool,
    Finished { reason: String },
}

/// What the shim is to do with an attempt or a failure. Without one, the host does as it would.
#[derive(Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Direction {
    /// End the turn with this error.
    Stop(String),
    /// Send the request again after this long, below the host.
    Resend(Millis),
    /// Have the host ask after this long.
    Delay(Millis),
}
