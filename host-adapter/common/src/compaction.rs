//! When a host replaces a history by a summary.

use serde::{Deserialize, Serialize};

/// A host's automatic compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Compaction {
    /// The size of prompt that sets it off.
    pub at_tokens: u64,
    /// How much of the newest history stays beside the summary, at most.
    pub keeps_tokens: u64,
    /// Whether its request extends the conversation, and so is read from the cache.
    pub is_cached: bool,
}
