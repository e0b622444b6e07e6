use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Session;

/// A request that is about to go to the provider.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct ModelRequest {
    /// The session that it belongs to.
    pub session: Session,
}

/// What becomes of a request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum RequestVerdict {}

/// How a request ended.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct ModelResponse {
    /// The session that it belongs to.
    pub session: Session,
}

/// A retry that the host wants to make.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct Retry {
    /// The session that it belongs to.
    pub session: Session,
}

/// What becomes of a retry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum RetryVerdict {}
