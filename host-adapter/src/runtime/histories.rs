use std::collections::HashSet;

use lru::LruCache;

use crate::{History, Message, SessionId};

/// Limits for the histories that no request needs at present.
const MAX_SESSIONS: usize = 32;
const MAX_BYTES: usize = 12 << 20;

/// The runtime no longer holds the messages that an update builds on. Send the whole history.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the session's history is not in memory")]
pub struct UnknownHistory;

#[derive(Default)]
struct Stored {
    history: History,
    bytes: usize,
    /// How many of the messages the latest update has left as they were.
    unchanged: usize,
    /// How many plugins have been asked since that update.
    asked: usize,
    is_awaited: bool,
}

/// The latest history of recent sessions, so that a host sends each text once.
pub(crate) struct Histories {
    recent: LruCache<SessionId, Stored>,
    busy: HashSet<SessionId>,
}

impl Default for Histories {
    fn default() -> Self {
        Self { recent: LruCache::unbounded(), busy: HashSet::new() }
    }
}

impl Histories {
    pub fn get(&self, session: &SessionId) -> Option<&History> {
        self.recent.peek(session).map(|stored| &stored.history)
    }

    pub fn update(
        &mut self,
        session: &SessionId,
        keep: usize,
        new: Vec<Message>,
    ) -> Result<(), UnknownHistory> {
        let mut history = self.recent.pop(session).unwrap_or_default().history;
        if keep > history.messages.len() {
            return Err(UnknownHistory);
        }
        history.messages.truncate(keep);
        history.messages.extend(new);
        let bytes = history.messages.iter().map(Message::size).sum();
        self.recent
            .push(session.clone(), Stored { history, bytes, unchanged: keep, asked: 0, is_awaited: true });
        self.evict();
        Ok(())
    }

    /// Readies the history for the plugin at this place in the order. One that is asked again has seen all of it.
    pub fn present_to(&mut self, session: &SessionId, place: usize) {
        if let Some(stored) = self.recent.peek_mut(session) {
            stored.history.unchanged =
                if place < stored.asked { stored.history.messages.len() } else { stored.unchanged };
            stored.asked = stored.asked.max(place + 1);
        }
    }

    /// Notes that the session's request has its answer.
    pub fn release(&mut self, session: &SessionId) {
        if let Some(stored) = self.recent.peek_mut(session) {
            stored.is_awaited = false;
        }
    }

    pub fn set_busy(&mut self, session: &SessionId, is_busy: bool) {
        if is_busy {
            self.busy.insert(session.clone());
        } else {
            self.busy.remove(session);
            self.evict();
        }
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.recent.pop(session);
        self.busy.remove(session);
    }

    /// The newest stays, however large, as does any that a request waits for or a run will soon extend.
    fn evict(&mut self) {
        let mut bytes: usize = self.recent.iter().map(|(_, stored)| stored.bytes).sum();
        let spare =
            self.recent.iter().skip(1).filter(|(id, stored)| !stored.is_awaited && !self.busy.contains(id));
        for id in spare.map(|(id, _)| id.clone()).collect::<Vec<_>>().iter().rev() {
            if self.recent.len() <= MAX_SESSIONS && bytes <= MAX_BYTES {
                break;
            }
            bytes -= self.recent.pop(id).map_or(0, |stored| stored.bytes);
        }
    }
}
