//! Replies kept for replay, bounded in number, age and bytes.

use std::collections::HashSet;
use std::sync::Arc;

use lru::LruCache;

/// The most that the stored replies take together, and so the longest reply that is recorded.
pub const MAX_CACHE_BYTES: usize = 8 * 1024 * 1024;

#[derive(Debug)]
struct Entry {
    reply: Arc<str>,
    expires_at: u64,
    /// Sessions that have had an answer to this request. If they ask again, they want another.
    answered: HashSet<String>,
}

impl Entry {
    fn bytes(&self) -> usize {
        self.reply.len() + self.answered.iter().map(String::len).sum::<usize>()
    }
}

#[derive(Debug)]
pub(crate) struct ReplyCache {
    entries: LruCache<String, Entry>,
    bytes: usize,
    max_entries: usize,
    ttl_ms: u64,
}

impl ReplyCache {
    pub(crate) fn new(max_entries: usize, ttl_ms: u64) -> Self {
        // Unbounded, because a bounded one allocates its whole table at once.
        Self { entries: LruCache::unbounded(), bytes: 0, max_entries, ttl_ms }
    }

    /// Whether [`Self::replay`] would give a reply.
    pub(crate) fn has_reply(&self, digest: &str, session: &str, now: u64) -> bool {
        self.entries
            .peek(digest)
            .is_some_and(|entry| now < entry.expires_at && !entry.answered.contains(session))
    }

    /// The stored reply, unless it is too old or `session` has had an answer already.
    pub(crate) fn replay(&mut self, digest: &str, session: &str, now: u64) -> Option<Arc<str>> {
        let mut entry = self.take(digest).filter(|entry| now < entry.expires_at)?;
        let reply = entry.answered.insert(session.to_owned()).then(|| Arc::clone(&entry.reply));
        self.put(digest, entry);
        reply
    }

    /// Keeps `reply`, which `sessions` were given, in place of any older one.
    pub(crate) fn store(&mut self, digest: &str, reply: Arc<str>, sessions: &[String], now: u64) {
        let mut answered = self.take(digest).map(|older| older.answered).unwrap_or_default();
        answered.extend(sessions.iter().cloned());
        self.put(digest, Entry { reply, expires_at: now.saturating_add(self.ttl_ms), answered });
    }

    fn take(&mut self, digest: &str) -> Option<Entry> {
        self.entries.pop(digest).inspect(|entry| self.bytes -= entry.bytes())
    }

    fn put(&mut self, digest: &str, entry: Entry) {
        self.bytes += entry.bytes();
        self.entries.put(digest.to_owned(), entry);
        while (self.entries.len() > self.max_entries || self.bytes > MAX_CACHE_BYTES)
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.bytes();
        }
    }
}
