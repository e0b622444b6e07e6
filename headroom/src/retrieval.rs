//! Hashes as models and people write them, and why one may find nothing.

use std::{fmt, fs, path::Path, str::FromStr, sync::Arc};

use crate::{Hash, StoreError, text::one_line};

/// Covers our own hashes, the proxy's and those of the plugin that this replaces.
const HASH_DIGITS: std::ops::RangeInclusive<usize> = 12..=24;

/// A hash from a marker: ours, the Headroom proxy's or the replaced plugin's. It is safe in a path or URL.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reference(String);

/// Why an original was not found, and what to do.
#[derive(Debug, thiserror::Error)]
pub enum Miss {
    /// The text is not a [`Reference`].
    #[error("{0:?} is not a hash: give the 12 to 24 hex digits after `hash=` in a marker")]
    Malformed(String),
    /// No session is known to have had it.
    #[error(
        "no original is stored under {0}: the hash is mistyped or from another project, or its session was deleted. \
         Check it against the marker, search for words from the output, or run the tool again"
    )]
    Unknown(Reference),
    /// It was stored once.
    #[error(
        "the original {0} was evicted (unused too long, over the size cap, or purged), and this history does not \
         hold it. Run the tool again, or resume the session that it came from"
    )]
    Evicted(Reference),
    /// The store could not be read.
    #[error("the store cannot be read: {0}. Run the tool again, and see `frugal doctor`")]
    Store(StoreError),
}

impl FromStr for Reference {
    type Err = Miss;

    fn from_str(text: &str) -> Result<Self, Miss> {
        let digits = text.trim().trim_start_matches("hash=");
        match HASH_DIGITS.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            true => Ok(Self(digits.to_ascii_lowercase())),
            false => Err(Miss::Malformed(one_line(text))),
        }
    }
}

impl From<Hash> for Reference {
    fn from(hash: Hash) -> Self {
        Self(hash.to_string())
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Reference {
    /// The hex digits, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn hash(&self) -> Option<Hash> {
        self.0.parse().ok()
    }
}

pub(crate) fn read_legacy(folder: &Path, reference: &Reference) -> Option<Arc<str>> {
    let bytes = fs::read(folder.join(format!("{reference}.txt"))).ok()?;
    Some(String::from_utf8_lossy(&bytes).into())
}
