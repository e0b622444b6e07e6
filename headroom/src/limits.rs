//! How much the store keeps.

use std::time::Duration;

/// Room for many long sessions, and little of a disk.
const DEFAULT_BYTES: u64 = 1 << 30;
/// A session is seldom resumed after a month.
const DEFAULT_UNUSED: Duration = Duration::from_hours(30 * 24);

/// How much the store keeps, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most that originals and their index may take. The least recently used go first.
    pub bytes: u64,
    /// How long an unused original is kept.
    pub unused: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self { bytes: DEFAULT_BYTES, unused: DEFAULT_UNUSED }
    }
}

impl Limits {
    pub(crate) fn admits(&self, text: &str) -> bool {
        weight(text) <= self.bytes
    }
}

/// The index takes up to about half as much as the text.
pub(crate) fn weight(text: &str) -> u64 {
    text.len() as u64 * 3 / 2
}
