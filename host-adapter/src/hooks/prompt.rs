use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Session;

/// A message from the user.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct Prompt {
    /// The session that it belongs to.
    pub session: Session,
}

/// What becomes of a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum PromptVerdict {}

/// A change among a session's waiting messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum InboxEvent {}

/// Something to do with a session's waiting messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub enum InboxAction {}
