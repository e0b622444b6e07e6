//! Questions and permission prompts that wait for the user, and when to raise an alert about each.

use std::collections::{HashMap, HashSet};

use host_adapter::{Alert, Millis, SessionId};

use crate::protocol::{AskKind, Asked};

/// `opencode run`, and a TUI that accepts everything, answer well within this. So does a user who is watching.
const GRACE: Millis = 2000;

#[derive(Default)]
pub(super) struct PromptsForUser {
    /// By id, with the time of the alert.
    open: HashMap<String, (Asked, Millis)>,
    /// The questions that a plugin may still answer.
    with_plugin: HashSet<String>,
}

impl PromptsForUser {
    pub fn open(&mut self, asked: Asked, now: Millis) {
        self.open.insert(asked.id.clone(), (asked, now + GRACE));
    }

    pub fn close(&mut self, id: &str) {
        self.open.remove(id);
    }

    /// V1 says nothing of a prompt whose turn was aborted.
    pub fn close_all_of(&mut self, session: &SessionId) {
        self.open.retain(|_, (asked, _)| asked.session.id != *session);
    }

    pub fn plugin_takes(&mut self, id: String) {
        self.with_plugin.insert(id);
    }

    /// Unless the plugin's answer closes it soon, the question is the user's after all.
    pub fn plugin_leaves(&mut self, id: &str, now: Millis) {
        self.with_plugin.remove(id);
        if let Some((_, due)) = self.open.get_mut(id) {
            *due = now + GRACE;
        }
    }

    pub fn deadline(&self) -> Option<Millis> {
        self.open.iter().filter(|(id, _)| !self.with_plugin.contains(*id)).map(|(_, (_, due))| *due).min()
    }

    pub fn take_due(&mut self, now: Millis) -> Vec<Alert> {
        let due = self.open.extract_if(|id, (_, due)| *due <= now && !self.with_plugin.contains(id));
        let alert = |Asked { session, kind, text, .. }| {
            let event = match kind {
                AskKind::Question => "question",
                AskKind::Permission => "permission",
            };
            Alert { event, session: session.root().clone(), text }
        };
        due.map(|(_, (asked, _))| alert(asked)).collect()
    }
}
