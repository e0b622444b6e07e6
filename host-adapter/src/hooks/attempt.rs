//! The host's attempts to get a reply from the model, and what follows when one fails.

use crate::{Millis, Model, Session, SessionId};

/// The host is about to ask the model for a step or a summary, over any transport.
///
/// The usage of the session's earlier steps has been reported by now.
#[derive(Clone, Debug, PartialEq)]
pub struct Attempt {
    /// The session that asks.
    pub session: Session,
    /// The model that is asked.
    pub model: Model,
    /// Whether it is for a summary, and not a step of the agent.
    pub is_summary: bool,
    /// Whether it repeats an attempt that failed.
    pub is_retry: bool,
}

/// An [`Attempt`] got an error status or no connection, and so no part of a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The session whose attempt failed.
    pub session: Session,
    /// The provider's name in the host.
    pub provider: String,
    /// The HTTP status; `None` if there was no connection.
    pub status: Option<u16>,
    /// The failure in the provider's words.
    pub error: String,
    /// The start of the error's whole body, which may hold codes that the words do not.
    pub body: String,
    /// How long the provider asked to be left alone.
    pub retry_after: Option<Millis>,
    /// A wait of less than this uses up none of the host's retries.
    pub free_wait: Millis,
    /// How many more retries the host will make. A longer wait uses one.
    pub retries_left: u32,
}

/// What becomes of a [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalVerdict {
    /// The request is sent again after this long. [`Plugin::retry`](crate::Plugin::retry) is not asked.
    Wait(Millis),
    /// A retry will be refused, so the host need not wait before it asks.
    NoRetry,
}

/// The host is about to repeat a failed [`Attempt`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retry {
    /// The session whose attempt failed.
    pub session: SessionId,
    /// The session that the user talks in, as in [`Session::root`].
    pub root: SessionId,
    /// 1 for the first retry in a row.
    pub number: u32,
    /// The HTTP status, if the failure was an error status.
    pub status: Option<u16>,
    /// The failure in the provider's words.
    pub error: String,
}

/// What becomes of a [`Retry`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RetryVerdict {
    /// The turn ends with an error.
    Stop {
        /// The error's text. A host may retry on words such as "overloaded", so never quote the provider.
        message: String,
    },
}
