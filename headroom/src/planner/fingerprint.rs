//! Lets the next request notice that it differs from what was sent.

use serde::{Deserialize, Serialize};

use super::view::View;
use crate::{
    Edit, Hash,
    conversation::{Conversation, Key},
};

/// All that we did to a request, in a few bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    pub preamble: Hash,
    pub root: Key,
    pub messages: usize,
    pub edits: u64,
}

impl Fingerprint {
    pub fn of(preamble: Hash, conversation: &Conversation, view: &View) -> Self {
        let messages = conversation.entries.len();
        Self { preamble, root: conversation.root(), messages, edits: digest(view, messages) }
    }
}

/// Covers the place and size of each edit to the first `messages`. Hashing their texts would take milliseconds.
pub(super) fn digest(view: &View, messages: usize) -> u64 {
    const FNV_PRIME: u64 = 0x100_0000_01b3;
    let (mut digest, mut reminded) = (0_u64, None);
    for edit in view.edits.iter().take_while(|edit| edit.message() < messages) {
        let (kind, place, size) = match edit {
            // The host sent this one itself.
            Edit::Append { message, .. }
                if view.host_reminders.contains(message) && reminded.replace(*message) != Some(*message) =>
            {
                continue;
            }
            Edit::Output { part, text, .. } => (1, *part, text.len()),
            Edit::Annotate { part, text, .. } => (2, *part, text.len()),
            Edit::Omit { part, .. } => (3, *part, 0),
            Edit::Append { text, .. } => (4, 0, text.len()),
            Edit::Fold { messages, summary, .. } => (5, messages.end, summary.len()),
            Edit::Remove(messages) => (6, messages.end, 0),
        };
        for number in [kind, edit.message(), place, size] {
            digest = (digest ^ number as u64).wrapping_mul(FNV_PRIME);
        }
    }
    digest
}
