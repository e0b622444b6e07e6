//! The limit on retries in a row.

use std::num::NonZeroUsize;

use lru::LruCache;

const MAX_FAILING_SESSIONS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// Counts each session's retries in a row.
///
/// ```
/// let mut cap = oneshot_core::RetryCap::new(1);
/// assert!(cap.allow("session"));
/// assert!(!cap.allow("session"));
/// cap.reset("session");
/// assert!(cap.allow("session"));
/// ```
#[derive(Debug)]
pub struct RetryCap {
    max_retries: u32,
    used: LruCache<String, u32>,
}

impl RetryCap {
    /// Allows each session `max_retries` retries in a row.
    pub fn new(max_retries: u32) -> Self {
        Self { max_retries, used: LruCache::new(MAX_FAILING_SESSIONS) }
    }

    /// Takes one of the session's retries, if any is left.
    pub fn allow(&mut self, session: &str) -> bool {
        let allowed = !self.is_spent(session);
        if allowed {
            *self.used.get_or_insert_mut_ref(session, || 0) += 1;
        }
        allowed
    }

    /// Whether the session's next retry would be refused.
    pub fn is_spent(&self, session: &str) -> bool {
        self.used.peek(session).copied().unwrap_or(0) >= self.max_retries
    }

    /// Starts the count again, after a success or a new prompt.
    pub fn reset(&mut self, session: &str) {
        self.used.pop(session);
    }
}
