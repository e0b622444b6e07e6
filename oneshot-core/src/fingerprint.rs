//! A short name for a conversation.

use std::fmt;

use sha2::{Digest, Sha256};

/// The first 64 bits of a conversation's SHA-256, shown as 16 hex digits.
///
/// It ignores model, tools and account, so it tells of a repeat but never justifies a replay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 8]);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Hashes `(role, text)` messages, with text trimmed, roles lower-cased and empty messages dropped.
///
/// ```
/// use oneshot_core::fingerprint;
///
/// assert_eq!(fingerprint([("User", " Hi\n"), ("assistant", "")]), fingerprint([("user", "Hi")]));
/// ```
pub fn fingerprint(messages: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Fingerprint {
    let mut hasher = Sha256::new();
    for (role, text) in messages {
        let text = text.as_ref().trim();
        if text.is_empty() {
            continue;
        }
        // Lengths keep one message from passing for two.
        for field in [&role.as_ref().to_lowercase(), text] {
            hasher.update((field.len() as u64).to_le_bytes());
            hasher.update(field);
        }
    }
    let digest = hasher.finalize();
    Fingerprint(std::array::from_fn(|index| digest[index]))
}
