//! Names that survive a fork.

use std::fmt;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::Hash;

/// Names a result, prompt or turn by its content, since forks give every message a new id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, std::hash::Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Key {
    pub(super) digest: Hash,
    /// Tells apart things with equal content, such as a call that a provider repeats with its id.
    occurrence: u32,
}

impl Key {
    pub(super) fn of(content: &str) -> Self {
        Self { digest: Hash::of(content), occurrence: 0 }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.digest, self.occurrence)
    }
}

impl From<Key> for String {
    fn from(key: Key) -> Self {
        key.to_string()
    }
}

impl TryFrom<String> for Key {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let key = text.split_once('.').and_then(|(digest, occurrence)| {
            Some(Self { digest: digest.parse().ok()?, occurrence: occurrence.parse().ok()? })
        });
        key.ok_or("expected a hash, a dot and a number")
    }
}

/// Numbers the occurrences of each content.
#[derive(Default)]
pub(super) struct Keys(FxHashMap<Hash, u32>);

impl Keys {
    pub fn with_room(contents: usize) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(contents, FxBuildHasher))
    }

    pub fn next(&mut self, digest: Hash) -> Key {
        let occurrence = *self.0.entry(digest).and_modify(|seen| *seen += 1).or_default();
        Key { digest, occurrence }
    }
}
