use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Session;

/// The system prompt of a request, before any plugin of this runtime added to it.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct SystemRequest {
    /// Whose request it is.
    pub session: Session,
    /// The prompt's blocks, the primary one first.
    pub segments: Vec<String>,
}

/// An addition to the system prompt. It never becomes a system message of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Instruction {
    /// What the model reads.
    pub text: String,
    /// Whether it directly follows the primary block, and not the last.
    pub after_primary: bool,
}

impl Instruction {
    /// An instruction that directly follows the primary block.
    pub fn after_primary(text: impl Into<String>) -> Self {
        Self { text: text.into(), after_primary: true }
    }

    /// An instruction that follows the last block.
    pub fn at_end(text: impl Into<String>) -> Self {
        Self { text: text.into(), after_primary: false }
    }
}
