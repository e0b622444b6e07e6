//! Notices a conversation that has been seen before.

use std::num::NonZeroUsize;

use host_adapter::{History, HistoryRequest, Message, Part, Purpose, Role};
use lru::LruCache;

use crate::{Fingerprint, fingerprint};

const MAX_FINGERPRINTS: NonZeroUsize = NonZeroUsize::new(1000).unwrap();
/// About a million tokens. A request would wait for a longer text to be hashed, for the sake of a log line.
const MAX_TEXT_BYTES: usize = 4 << 20;

#[derive(Debug)]
pub(super) struct Repeats(LruCache<Fingerprint, ()>);

impl Default for Repeats {
    fn default() -> Self {
        Self(LruCache::new(MAX_FINGERPRINTS))
    }
}

impl Repeats {
    /// The conversation's fingerprint, if it is a repeat.
    pub(super) fn note(&mut self, request: &HistoryRequest, history: &History) -> Option<Fingerprint> {
        let spoken = || history.messages.iter().filter(|message| message.role != Role::Note);
        // Later steps of a turn may add only tool calls, and would all look alike.
        if request.purpose != Purpose::Turn || spoken().next_back()?.role != Role::User {
            return None;
        }
        let role = |message: &Message| if message.role == Role::User { "user" } else { "assistant" };
        let texts = spoken().flat_map(|message| {
            message.parts.iter().filter_map(move |part| match part {
                Part::Text { text } => Some((role(message), text)),
                _ => None,
            })
        });
        if texts.clone().map(|(_, text)| text.len()).sum::<usize>() > MAX_TEXT_BYTES {
            return None;
        }
        let found = fingerprint(texts);
        self.0.put(found, ()).map(|()| found)
    }
}
