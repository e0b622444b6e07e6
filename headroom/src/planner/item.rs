//! How the session's state names what was shortened.

use serde::{Deserialize, Serialize};

use crate::{
    Hash,
    conversation::{Key, ToolResult},
};

/// A part of the history that something shorter can stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Item {
    /// A result, with the hash of its original.
    Output(Key, Hash),
    /// A call together with its result.
    Call(Key),
    /// Folded turns, by the hash of their original.
    Fold(Hash),
}

impl Item {
    pub(super) fn is(self, result: &ToolResult) -> bool {
        match self {
            Self::Output(key, _) => key == result.key,
            Self::Call(key) => Some(key) == result.call_key,
            Self::Fold(_) => false,
        }
    }
}
