use lru::LruCache;

use crate::{History, Message, SessionId};

const MAX_SESSIONS: usize = 32;
const MAX_BYTES: usize = 12 << 20;

/// The runtime no longer holds the messages that an update builds on. Send the whole history.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the session's history is not in memory")]
pub struct UnknownHistory;

/// The latest history of recent sessions, so that a host sends each text once.
pub(crate) struct Histories(LruCache<SessionId, (History, usize)>);

impl Default for Histories {
    fn default() -> Self {
        Self(LruCache::unbounded())
    }
}

impl Histories {
    pub fn get(&self, session: &SessionId) -> Option<&History> {
        self.0.peek(session).map(|(history, _)| history)
    }

    pub fn update(
        &mut self,
        session: &SessionId,
        keep: usize,
        new: Vec<Message>,
    ) -> Result<(), UnknownHistory> {
        let (mut history, _) = self.0.pop(session).unwrap_or_default();
        if keep > history.messages.len() {
            return Err(UnknownHistory);
        }
        history.messages.truncate(keep);
        history.messages.extend(new);
        history.unchanged = keep;
        let size = history.messages.iter().map(Message::size).sum();
        self.0.push(session.clone(), (history, size));
        // The newest stays, however large: a request is waiting for it.
        while self.0.len() > MAX_SESSIONS || (self.0.len() > 1 && self.bytes() > MAX_BYTES) {
            self.0.pop_lru();
        }
        Ok(())
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.0.pop(session);
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|(_, (_, size))| size).sum()
    }
}
