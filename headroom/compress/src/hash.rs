//! The name under which an original is stored and retrieved.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Error;

/// Enough that a project's originals do not collide, and few tokens in a marker.
const BYTES: usize = 8;
/// Enough of a bad hash to recognise it in the error.
const MAX_QUOTED_CHARS: usize = 40;

/// The first 64 bits of a text's SHA-256, written as 16 hex digits.
///
/// Among a million originals, the chance that any two share a hash is about 1 in 37 million.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, std::hash::Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash([u8; BYTES]);

impl Hash {
    /// The hash of `text`.
    pub fn of(text: &str) -> Self {
        let digest = Sha256::digest(text);
        Self(std::array::from_fn(|i| digest[i]))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for Hash {
    type Err = Error;

    /// Takes the digits in either case, with or without the marker's `hash=`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let digits = text.trim().trim_start_matches("hash=");
        let mut bytes = [0; BYTES];
        hex::decode_to_slice(digits, &mut bytes)
            .map_err(|_| Error::BadHash(text.chars().take(MAX_QUOTED_CHARS).collect()))?;
        Ok(Self(bytes))
    }
}

impl TryFrom<String> for Hash {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        hash.to_string()
    }
}
